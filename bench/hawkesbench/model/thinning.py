"""An exact simulator for nonlinear intensities, which have no cluster representation."""

import numpy as np

from hawkesbench.compiling import compiled


@compiled()
def thin(
    rng: np.random.Generator, mu: np.ndarray, theta: np.ndarray, beta: float, cap: float, window: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Ogata's thinning for ``lambda = clip(mu + theta X, 0, cap)``, from rest; returns the events after 0.

    ``theta`` is dense and may be negative. Each proposal costs O(d).
    """
    time, end = window
    drive = np.zeros(len(mu))
    times, nodes = [0.0], [0]
    while True:
        # The drive only decays towards 0 until the next event, so this bounds the total intensity.
        bound = 0.0
        for i in range(len(mu)):
            bound += min(mu[i] + max(drive[i], 0.0), cap)
        wait = rng.standard_exponential() / bound
        time += wait
        if time > end:
            return np.array(times)[1:], np.array(nodes)[1:]
        drive *= np.exp(-beta * wait)
        position = rng.random() * bound
        for i in range(len(mu)):
            position -= min(max(mu[i] + drive[i], 0.0), cap)
            if position < 0:
                drive += theta[:, i]
                if time > 0:
                    times.append(time)
                    nodes.append(i)
                break
