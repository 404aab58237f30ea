"""How hard the edges of `wild` and `spiking` are for an oracle: the figures in docs/scenarios.md.

python scripts/oracle.py [TRIALS]
"""

import sys

import numpy as np

import hawkesbench as hb
from hawkesbench.model.mechanism import Version
from hawkesbench.theory.loose_genie import Row, unit_trains

D = 16
WILD_T = 20_000.0
SPIKING_T = 1800.0
_BIN = 1e-3


def wild_information(instance: hb.Instance) -> list[float]:
    """For each edge, the log likelihood that is lost in unit time if a refitted background takes its place."""
    mechanism = instance.mechanism
    assert mechanism is not None
    trains = unit_trains(mechanism)
    losses = []
    for target in range(instance.events.d):
        row = Row(mechanism, trains, target, points=8)
        for truth, *_ in mechanism.contests(target):
            without = [Version(truth.terms[:0], factor) for factor in np.geomspace(0.55, 3.3, 30)]
            losses.append(-row.gains(truth, without).max() / mechanism.process.end)
    return losses


def spiking_z_scores(instance: hb.Instance) -> list[tuple[int, float]]:
    """For each synapse, its sign, and how far the best stretch of its correlogram stands out from the mirrored lags."""
    assert instance.signs is not None
    trains = instance.events.by_node()
    signs = instance.signs.tocoo()
    scores = []
    for target, source, sign in zip(signs.row, signs.col, signs.data, strict=True):
        lags = np.arange(0, 30) * _BIN
        below = [[trains[target].searchsorted(trains[source] + side * lag).sum() for lag in lags] for side in (1, -1)]
        after, before = (np.abs(np.subtract.outer(counts, counts)) for counts in below)
        scores.append((sign, (sign * (after - before) / np.sqrt(after + before + 1)).max()))
    return scores


def quantiles(values: list[float], scale: float = 1.0) -> str:
    return ", ".join(f"{value:.2g}" for value in scale * np.quantile(values, [0.05, 0.5, 0.95]))


def main(trials: int) -> None:
    print("5%, 50% and 95% points")
    wild = hb.load_scenario("wild")
    draws = [wild_information(wild.draw(D, WILD_T, np.random.default_rng(seed))) for seed in range(trials)]
    print(
        "wild, thousandths of a nat in unit time, all edges:", quantiles([one for draw in draws for one in draw], 1e3)
    )
    print("  the weakest edge of each draw:", quantiles([min(draw) for draw in draws if draw], 1e3))
    spiking = hb.load_scenario("spiking")
    instances = (spiking.draw(D, SPIKING_T, np.random.default_rng(seed)) for seed in range(max(trials // 4, 1)))
    scores = [score for instance in instances for score in spiking_z_scores(instance)]
    for name, wanted in (("excitatory", 1), ("inhibitory", -1)):
        print(f"spiking, z-scores in {SPIKING_T:g} s, {name}:", quantiles([z for sign, z in scores if sign == wanted]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
