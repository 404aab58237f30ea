"""Small effects that a wrong model fakes, and that enough data would otherwise turn into certain edges."""

import numpy as np

from hawkesbench.kernels import thread_map
from hawkesbench_methods.bayes.pairs.evidence import Evidence

# A kind of misfit has a share of each of three sizes: the pair's indirect paths, which the regression explains only as
# far as it is linear; a typical edge; and the shared input, of which the regression takes up an uneven part.
# How common each kind is, is learned, so all but the first fade where the model fits.
_KINDS = ((0, 0, 0), (0.1, 0, 0.1), (0.3, 0, 0.3), (0.8, 0, 0), (0.1, 1 / 40, 0.1), (0.3, 1 / 15, 0.3), (0.1, 0, 1))
# An edge leaves about this much on the other side of its curve, as a path would.
_REVERSE_ECHO = 0.2
# A listed input is a path too, but a response is spread over several times the lags of an edge.
_INPUT_ECHO = 0.3


def misfit_nats(
    evidence: Evidence, found: np.ndarray, inputs: np.ndarray, rates: np.ndarray, shape_prior: np.ndarray
) -> np.ndarray:
    """(pairs, kinds) the evidence of an effect of any shape whose size is normal around 0.

    ``found`` holds the (d, d) branching ratios of the edges so far, and ``inputs`` those of the listed inputs, whose
    ``rates`` follow the nodes'.
    """
    targets, sources = evidence.targets, evidence.sources
    roots, input_roots = np.split(np.sqrt(np.maximum(rates, 1e-300)), [len(found)])
    # Scaled so, an edge's ratio is a correlation, and those along a path multiply.
    strengths = np.minimum(np.abs(found) * roots / roots[:, None], 1)
    np.fill_diagonal(strengths, 0)
    squares = np.maximum(strengths, strengths.T) ** 2
    echoes = (squares @ squares)[targets, sources] + (_REVERSE_ECHO * strengths[sources, targets]) ** 2
    responses = np.minimum(np.abs(inputs) * input_roots / roots[:, None], 1)
    echoes += np.sum((_INPUT_ECHO * responses[targets] * responses[sources]) ** 2, axis=1)
    typical = np.median(strengths[strengths > 0]) if strengths.any() else 0.0
    as_ratio = (roots[targets] / roots[sources]) ** 2
    fitted = ((evidence.ratios / evidence.errors) ** 2 / 2).astype(np.float32)
    relative_shared = ((evidence.shared / evidence.errors) ** 2).astype(np.float32)
    precisions = (evidence.errors**-2).astype(np.float32)

    def nats_of(kind: tuple[float, float, float]) -> np.ndarray:
        of_paths, of_edge, of_shared = kind
        variances = (of_paths**2 * echoes + (of_edge * typical) ** 2) * as_ratio
        shrinkage = 1 / (1 + variances[:, None].astype(np.float32) * precisions + of_shared**2 * relative_shared)
        nats = evidence.nats - fitted * shrinkage
        peaks = nats.max(axis=1)
        heights = np.exp(nats - peaks[:, None], dtype=np.float32) * np.sqrt(shrinkage)
        return peaks + np.log(heights @ shape_prior + 1e-300)

    return np.column_stack([np.zeros(len(targets)), *thread_map(nats_of, _KINDS[1:])])
