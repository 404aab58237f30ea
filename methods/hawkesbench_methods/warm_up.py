"""Loading compiled code before a clock starts."""

import numpy as np

import hawkesbench as hb


def warm_up(method: hb.Method) -> None:
    """Run the method once on a tiny network, which imports and compiles all that it uses."""
    events = hb.simulate(hb.Network(0.2, 0.6 * np.eye(12, k=-1), 1.0), 300.0, seed=0)
    method.recover(events, hb.Hints(1.0, 1, 0.6))
