"""An input that nobody listed, and that reaches each node at its own latency.

It makes a pair's curve one-sided, as an edge does. But at each frequency the pairs' cross-spectra are then the products
``g_i conj(g_j)`` of the nodes' responses, so the other pairs tell what each curve would be with no edge.
"""

from dataclasses import dataclass, replace

import numpy as np

from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.lags import two_sided
from hawkesbench_methods.bayes.pairs.waves import Window

# Fewer nodes than this that all follow each other could be a few edges.
_FEWEST_NODES = 5
# The input may last longer than the edges that it was taken for.
_LONGER = (1, 2, 4)
# The least factor by which the input must lower the typical pair's one-sided energy. Faint stimuli gave 1.03.
_LEAST_GAIN = 1.01
# Of alternating least squares.
_STEPS = 30
# The leading eigenvalue of noise alone is up to this many times what Wigner's law gives for a large matrix.
_BEYOND_NOISE = 1.3
# A sharp response reaches about this many times the highest frequency at which it stands out by itself.
_BAND = 2
# An input adds to a node's own Poisson noise. If it seems to be most of that noise, the input is that node.
_LEAST_OWN_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class Latent:
    """The responses are read off each node's curves with the ``anchors``, which are sorted.

    Attributes:
        among: (anchors, anchors, bins) the covariance that the input gives them.
    """

    data: Correlograms
    anchors: np.ndarray
    window: Window
    among: np.ndarray

    def taken_out(self, d: int) -> Correlograms:
        """The correlograms without it. It counts as a repeated response, of which a share may be left as misfit."""
        data = self.data
        explained = np.zeros(data.covariance.shape, np.float32)
        explained[:d, :d] = _explained(data, np.arange(d), self.anchors, self.window)
        locked = explained * data.exposure.astype(np.float32)
        if data.locked is not None:
            locked += data.locked
        return replace(data, covariance=data.covariance - explained, locked=locked)


def find_latents(data: Correlograms, anchors: np.ndarray, reach: float) -> list[Latent]:
    """Guesses at such an input, best first. ``reach`` is the longest lag of the supposed edges, in ticks."""
    if len(anchors) < _FEWEST_NODES:
        return []
    windows = [Window(data.lags, reach * factor) for factor in _LONGER]
    bins, among = slice(windows[-1].bins), np.ix_(anchors, anchors)
    seen = data.covariance[among][..., bins]
    noise = (data.chance + data.chance.T)[among][..., None] / data.exposure[bins]

    def lopsidedness(curves: np.ndarray) -> float:
        energies = ((curves - curves.swapaxes(0, 1)) ** 2 / noise).mean(axis=-1)
        return float(np.log1p(energies).mean())

    def left_by(latent: Latent) -> float:
        return lopsidedness(seen - latent.among[..., bins])

    guesses = [Latent(data, anchors, window, _explained(data, anchors, anchors, window)) for window in windows]
    return sorted((one for one in guesses if lopsidedness(seen) - left_by(one) > np.log(_LEAST_GAIN)), key=left_by)


def _explained(data: Correlograms, nodes: np.ndarray, anchors: np.ndarray, window: Window) -> np.ndarray:
    """(nodes, nodes, bins) the covariance that the input gives these nodes, which include the anchors."""
    places = nodes.searchsorted(anchors)
    scale = np.sqrt(np.maximum(data.rates[nodes], 1e-100))
    covariance = data.covariance[..., : window.bins]
    curves = two_sided(covariance[np.ix_(nodes, anchors)], covariance[np.ix_(anchors, nodes)].swapaxes(0, 1))
    curves = window.levelled(curves / np.outer(scale, scale[places])[..., None])
    responses, weights = _responses(curves, places, window)
    own_spectra = window.spectra(curves[places, np.arange(len(places))]).real
    own_noise = own_spectra - np.abs(responses[places]) ** 2
    explained = np.zeros((len(nodes), len(nodes), len(data.lags)), np.float32)
    if own_noise[:, responses.any(axis=0)].min(initial=1) < _LEAST_OWN_NOISE:
        return explained
    responses *= scale[:, None]
    for place, response in enumerate(responses):
        explained[place, :, : window.bins] = window.curves(response * responses.conj())[:, window.bins - 1 :]

    # The input's own rhythm relates each pair at all lags, in proportion to the areas of their responses.
    areas, among = np.outer(responses[:, 0], responses[:, 0].conj()).real, np.ix_(places, places)
    rest = (data.covariance[np.ix_(anchors, anchors)] - explained[among])[..., 1:]
    pulls = weights[places] * areas[among] / np.outer(scale[places], scale[places]) ** 2
    rhythm = np.tensordot(pulls, rest) / max(np.sum(pulls * areas[among]), 1e-300)
    explained[..., 1:] += areas[..., None] * rhythm
    return explained


def _responses(curves: np.ndarray, anchors: np.ndarray, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """(nodes, frequencies), and each pair's weight in their fit. A pair with an edge fits badly, and counts less."""
    is_pair = np.arange(len(curves))[:, None] != anchors
    guess = _first_guess(window.spectra(curves[anchors]) * is_pair[anchors, :, None])
    responses = np.zeros((len(curves), guess.shape[1]), complex)
    responses[anchors] = guess
    weights = is_pair * 1.0
    for _ in range(_STEPS if guess.any() else 0):
        misfit = window.spectra(curves - window.curves(responses[:, None] * responses[anchors].conj()))
        energies = np.sum(np.abs(misfit) ** 2, axis=-1)
        weights = is_pair / (1 + energies / max(np.median(energies[is_pair]), 1e-100)) ** 2
        pull = np.einsum("ia,iaf,af->if", weights, misfit, responses[anchors])
        # Both nodes of a pair move at once, so each goes half of the way.
        responses += pull / np.maximum(weights @ np.abs(responses[anchors]) ** 2, 1e-300) / 2
    return responses, weights


def _first_guess(spectra: np.ndarray) -> np.ndarray:
    """The leading eigenvector at each frequency; 0 far above those at which it stands out from noise and edges."""
    sizes = np.abs(spectra)
    # Under a quarter of the pairs have an edge, and none may count for more than the rest.
    capped = spectra * np.minimum(np.quantile(sizes, 0.75, axis=(0, 1)) / np.maximum(sizes, 1e-100), 1)
    values, vectors = np.linalg.eigh(capped.transpose(2, 0, 1))
    standing_out = np.flatnonzero(values[:, -1] > _BEYOND_NOISE * 2 * values[:, :-1].std(axis=1))
    in_band = np.arange(len(values)) < _BAND * (standing_out.max(initial=-1) + 1)
    return (vectors[..., -1] * np.sqrt(values[:, -1:] * in_band[:, None])).T
