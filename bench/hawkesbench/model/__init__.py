"""Networks, events, hints, the simulators and exact moments."""
