"""The log-likelihood of one row, ``sum_e log(w . f_e) - w . integrals``, and its maximum within a box.

``features`` is (columns, events of the target), float32, with no negative entry; column 0 is the constant 1.
`States.design` builds it. These functions are compiled, so other compiled code may call them.
"""

import numpy as np

from hawkesbench.compiling import compiled

# As a share of the mean rate. It keeps the logarithm finite at an event that no source precedes.
LEAST_BACKGROUND = 1e-7
_CHUNK = 512
# Logs are summed as products of eight intensities each, which no float64 overflows.
_LANES = 64
# Keeps the log and the inverse of an intensity finite in float32.
_LEAST_INTENSITY = np.float32(1e-12)
_MANTISSA = (1 << 52) - 1
# The log-likelihood where negative weights leave an event no intensity. Fast arithmetic has no infinity.
_IMPOSSIBLE = -1e300


@compiled(fastmath=True, error_model="numpy")
def _accumulate(
    features: np.ndarray, integrals: np.ndarray, columns: np.ndarray, weights: np.ndarray, derivatives: np.bool_
) -> tuple[float, np.ndarray, np.ndarray]:
    p, n = len(columns), features.shape[1]
    unit = integrals[0] / max(n, 1)  # Intensities relative to the mean rate suit float32 in any unit of time.
    scaled = (weights * unit).astype(np.float32)
    gradient, information = np.zeros(p), np.zeros((p, p))
    intensity, ratios = np.empty(_CHUNK, np.float32), np.empty((p, _CHUNK), np.float32)
    products = np.empty(_LANES)
    bits = products.view(np.int64)
    value, inhibited = -n * np.log(unit), weights.min() < 0
    for start in range(0, n, _CHUNK):
        size = min(_CHUNK, n - start)
        intensity[:size], intensity[size:] = _LEAST_INTENSITY, 1
        for a in range(p):
            if scaled[a] != 0:
                column, weight = features[columns[a], start : start + size], scaled[a]
                for e in range(size):
                    intensity[e] += weight * column[e]
        if inhibited:
            starved = 0
            for e in range(size):
                starved += intensity[e] < _LEAST_INTENSITY
            if starved:
                return _IMPOSSIBLE, gradient, information
        # One logarithm for the whole chunk: multiply, then add the exponents and multiply the mantissas.
        products[:] = 1
        for group in range(_CHUNK // _LANES):
            for lane in range(_LANES):
                products[lane] *= intensity[group * _LANES + lane]
        exponent, mantissa = 0, 1.0
        for lane in range(_LANES):
            exponent += (bits[lane] >> 52) - 1023
            mantissa *= 1 + (bits[lane] & _MANTISSA) * 2.0**-52
        value += exponent * np.log(2) + np.log(mantissa)
        if not derivatives:
            continue
        for e in range(size):
            intensity[e] = np.float32(1) / intensity[e]
        for a in range(p):
            column, total = features[columns[a], start : start + size], np.float32(0)
            for e in range(size):
                ratios[a, e] = column[e] * intensity[e]
                total += ratios[a, e]
            gradient[a] += total
            for b in range(a + 1):
                total = np.float32(0)
                for e in range(size):
                    total += ratios[a, e] * ratios[b, e]
                information[a, b] += total
    for a in range(p):
        value -= scaled[a] / unit * integrals[columns[a]]
        gradient[a] = gradient[a] * unit - integrals[columns[a]]
        for b in range(a + 1):
            information[a, b] = information[b, a] = information[a, b] * unit**2
    return value, gradient, information


@compiled()
def log_likelihood(features: np.ndarray, integrals: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> float:
    """The log-likelihood with ``weights`` on ``columns``."""
    return _accumulate(features, integrals, columns, weights, np.bool_(False))[0]


@compiled(inline="always")
def row_derivatives(
    features: np.ndarray, integrals: np.ndarray, columns: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-likelihood, its gradient, and the observed information (minus the Hessian)."""
    return _accumulate(features, integrals, columns, weights, np.bool_(True))


@compiled(error_model="numpy")
def free_covariance(information: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of the ``free`` block, with 0 elsewhere, and the pivots of its elimination in order.

    A slight ridge gives collinear columns a huge variance instead of an error.
    """
    p = len(free)
    inverse, pivots = np.zeros((p, p)), np.ones(p)
    for a in range(p):
        for b in range(p):
            if free[a] and free[b]:
                inverse[a, b] = information[a, b] * (1 + 2e-6 * (a == b))
    for a in range(p):
        if not free[a]:
            continue
        pivots[a] = max(inverse[a, a], 1e-6 * information[a, a], 1e-100)
        inverse[a, a] = 1
        for c in range(p):
            inverse[a, c] /= pivots[a]
        for b in range(p):
            if b != a and free[b]:
                factor, inverse[b, a] = inverse[b, a], 0.0
                for c in range(p):
                    inverse[b, c] -= factor * inverse[a, c]
    return inverse, pivots


@compiled(error_model="numpy")
def _newton_target(
    gradient: np.ndarray, information: np.ndarray, weights: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, float]:
    """Climb the quadratic model, pinning each weight that meets its bound. Returns the point and its gain."""
    p = len(weights)
    target, slope, free = weights.copy(), gradient.copy(), np.empty(p, np.bool_)
    for a in range(p):
        free[a] = (weights[a] > lower[a] or slope[a] > 0) and (weights[a] < upper[a] or slope[a] < 0)
    gain, step = 0.0, np.empty(p)
    while True:
        covariance = free_covariance(information, free)[0]
        length, blocked = 1.0, -1
        for a in range(p):
            step[a] = 0
            for b in range(p):
                step[a] += covariance[a, b] * slope[b]
            if step[a] != 0:
                room = ((upper[a] if step[a] > 0 else lower[a]) - target[a]) / step[a]
                if room < length:
                    length, blocked = room, a
        for a in range(p):
            gain += slope[a] * step[a] * length * (1 - length / 2)
            target[a] = min(max(target[a] + length * step[a], lower[a]), upper[a])
        if blocked < 0:
            return target, gain
        for a in range(p):
            for b in range(p):
                slope[a] -= length * information[a, b] * step[b]
        free[blocked], target[blocked] = False, upper[blocked] if step[blocked] > 0 else lower[blocked]


@compiled(error_model="numpy")
def fit_row(
    features: np.ndarray,
    integrals: np.ndarray,
    columns: np.ndarray,
    start: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Maximise by Newton's method within ``[lower, upper]``. Returns weights, log-likelihood and information.

    The last step is taken on the quadratic model, once it promises under 0.02 nats.
    """
    weights = np.minimum(np.maximum(start, lower), upper)
    value, gradient, information = row_derivatives(features, integrals, columns, weights)
    for _ in range(200):
        target, gain = _newton_target(gradient, information, weights, lower, upper)
        if gain < 0.02:
            return target, value + gain, information
        for _ in range(30):
            reached, slope, curvature = row_derivatives(features, integrals, columns, target)
            if reached > value:
                break
            target = (weights + target) / 2
        else:
            break
        weights, value, gradient, information = target, reached, slope, curvature
    return weights, value, information


@compiled(error_model="numpy")
def fit_nonnegative(
    features: np.ndarray, integrals: np.ndarray, columns: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """`fit_row` with no weight below 0, and the background, which comes first, just above it."""
    lower = np.zeros(len(columns))
    lower[0] = LEAST_BACKGROUND * features.shape[1] / integrals[0]
    return fit_row(features, integrals, columns, start, lower, lower + np.inf)


def fit_signed(
    features: np.ndarray, integrals: np.ndarray, columns: np.ndarray, may_inhibit: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """`fit_row` from the constant rate, in which the weights marked in ``may_inhibit`` may be negative.

    One event can at most take away the mean rate. The integral is not rectified, so without that bound a source
    that merely never precedes the target would gain without limit.
    """
    rate = features.shape[1] / integrals[0]
    start, lower = np.zeros(len(columns)), np.where(may_inhibit, -rate, 0.0)
    start[0], lower[0] = rate, LEAST_BACKGROUND * rate
    return fit_row(features, integrals, columns, start, lower, np.full(len(columns), np.inf))
