"""The evidence on one pair: the target's rate around the source's events, beside what the model expects."""

from dataclasses import dataclass

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.recovery.findings import Findings, time_scales

# Enough for a kernel's shape, with counts that are not all noise.
_BINS_A_SIDE = 20
# With more pairs of events than this in reach, every so many of the source's events do.
_MOST_PAIRS = 2e6
# In standard errors: half of a recording is noisier than the whole, and the sign is given.
_HOLDS_FROM = 2.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rates of the target in each bin of lag after an event of the source; a negative lag is before it.

    Attributes:
        lags: The edges of the bins.
        counts, exposure: (2, bins) the target's events, and the time watched, in each half of the source's events.
        without: (2, bins) the rate that the model expects with no edge, in each half.
        fitted: The rate that it expects as it was fitted.
        kernel: The rate that one event of the source adds.
        z: In each half, the excess over ``without`` at the kernel's lags, in standard errors; negative for a deficit.
        sign: That of the edge; 0 for a pair that is none.
    """

    lags: np.ndarray
    counts: np.ndarray
    exposure: np.ndarray
    without: np.ndarray
    fitted: np.ndarray
    kernel: np.ndarray
    z: np.ndarray
    sign: float

    @property
    def rate(self) -> np.ndarray:
        return _ratio(self.counts.sum(axis=0), self.exposure.sum(axis=0))

    @property
    def rate_without(self) -> np.ndarray:
        return _ratio(np.nansum(self.without * self.exposure, axis=0), self.exposure.sum(axis=0))

    @property
    def halves(self) -> str:
        """In which halves of the recording the effect shows."""
        first, second = self.z * (self.sign or np.sign(self.z.sum())) >= _HOLDS_FROM
        return "both" if first and second else "first only" if first else "second only" if second else "neither"


def weigh(findings: Findings, target: int, source: int, sample: int = 4000) -> Evidence:
    """The model's expectations are averaged over ``sample`` of the source's events; the counts use them all."""
    events, pair = findings.events, (np.array([target]), np.array([source]))
    latency, duration = (float(values[0]) for values in time_scales(findings.estimate, findings.beta, pair))
    lags = _bins(
        min(2 * latency + 5 * duration, events.T / 2), float(findings.mended.resolutions[[target, source]].max())
    )
    sources, targets = findings.trains[source], findings.trains[target]
    pairs = len(sources) * len(targets) * np.ptp(lags) / events.T
    sources = np.ascontiguousarray(sources[:: int(pairs // _MOST_PAIRS) + 1])
    counts, exposure = _count(sources, targets, events.bounds, lags)
    if target == source:
        counts[:, np.searchsorted(lags, 0) - 1] -= [len(sources) // 2, len(sources) - len(sources) // 2]
    kernel = _kernel(findings, target, source, lags)
    middles = (lags[1:] + lags[:-1]) / 2
    shape = np.abs(kernel) if kernel.any() else (lags[:-1] >= 0) * np.exp(-np.abs(middles - latency) / duration)
    without, fitted, sampling_variance = _expected(findings, (target, source), sources, lags, shape, sample)
    expected = np.nan_to_num(without * exposure)
    # Where next to nothing is expected, one event is not yet evidence.
    variance = expected @ shape**2 + shape.max() ** 2 + sampling_variance
    z = np.nan_to_num(_ratio((counts - expected) @ shape, np.sqrt(variance)))
    sign = float(np.sign(findings.weights[target, source]))
    return Evidence(lags, counts, exposure, without, fitted, kernel, z, sign)


def _kernel(findings: Findings, target: int, source: int, lags: np.ndarray) -> np.ndarray:
    """Its mean within each bin."""
    kernel, after = np.zeros(len(lags) - 1), lags[:-1] >= 0
    if findings.estimate.edges[target, source]:
        points = (lags[:-1, None] + np.diff(lags)[:, None] * np.linspace(0.1, 0.9, 5))[after]
        kernel[after] = findings.model.kernel(target, source, points.ravel()).reshape(points.shape).mean(axis=1)
    return kernel


def _bins(reach: float, step: float) -> np.ndarray:
    """On a clock with a step, each bin holds the same number of steps, and ties get a bin of their own if it shows."""
    width = reach / _BINS_A_SIDE
    width = step * np.ceil(width / step) if step else width
    after = step / 2 + width * np.arange(max(np.ceil(reach / width - 1e-9), 4) + 1)
    return np.concatenate([-after[::-1] if step > width / 10 else step - after[:0:-1], after])


def _expected(
    findings: Findings, pair: tuple[int, int], sources: np.ndarray, lags: np.ndarray, shape: np.ndarray, sample: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rates with no edge and as fitted; and the variance from sampling of each half's weighted count."""
    (target, source), bounds = pair, findings.events.bounds
    chosen = np.unique(np.linspace(0, len(sources) - 1, min(sample, len(sources))).astype(int))
    sequence = np.searchsorted(bounds[1:-1], sources[chosen], side="right")
    times = np.clip(sources[chosen, None] + lags, bounds[sequence, None], bounds[sequence + 1, None])
    order = np.argsort(times.ravel(), kind="stable")
    in_half = np.array([chosen < len(sources) // 2, chosen >= len(sources) // 2], float)

    def expected_counts(without: int | None) -> np.ndarray:
        integrals = np.empty(times.size)
        integrals[order] = findings.model.compensator(target, times.ravel()[order], without) if times.size else 0
        return np.maximum(np.diff(integrals.reshape(times.shape), axis=1), 0)

    watched, fitted = in_half @ np.diff(times, axis=1), expected_counts(None)
    has_weight = findings.estimate.edges[pair] or any({*pair} == {*own.nodes} for own in findings.duplicates)
    without = expected_counts(source) if has_weight else fitted
    spread = np.array([np.var(without[half > 0] @ shape) if half.any() else 0.0 for half in in_half])
    variance = spread * len(sources) / 2 * (len(sources) / max(len(chosen), 1) - 1)
    return _ratio(in_half @ without, watched), _ratio(fitted.sum(axis=0), watched.sum(axis=0)), variance


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


@compiled()
def _count(
    sources: np.ndarray, targets: np.ndarray, bounds: np.ndarray, lags: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each half of the sources and each bin, the targets and the time that lie in the source's own sequence."""
    bins = len(lags) - 1
    counts, exposure = np.zeros((2, bins)), np.zeros((2, bins))
    first, sequence = 0, 0
    for number, time in enumerate(sources):
        half = int(number >= len(sources) // 2)
        while sequence + 2 < len(bounds) and bounds[sequence + 1] <= time:
            sequence += 1
        earliest, latest = max(lags[0], bounds[sequence] - time), min(lags[-1], bounds[sequence + 1] - time)
        for place in range(bins):
            exposure[half, place] += max(min(lags[place + 1], latest) - max(lags[place], earliest), 0.0)
        while first < len(targets) and targets[first] - time < earliest:
            first += 1
        place, other = 0, first
        while other < len(targets) and targets[other] - time <= latest:
            while targets[other] - time > lags[place + 1]:
                place += 1
            counts[half, place] += 1
            other += 1
    return counts, exposure
