"""Networks, events, the simulator, exact moments and scenarios."""
