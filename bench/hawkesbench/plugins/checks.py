"""The checks that every method should pass, built-in or not."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network
from hawkesbench.model.simulation import simulate
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.method import Method

# A problem so easy that any working method solves it.
_HINTS = Hints(beta=1.0, k=2, theta_min=0.35)
_T = 6000.0


class Breach(Exception):
    """A check failed."""


def _recover(method: Method, events: Events) -> Estimate:
    return checked_recover(method, events, _HINTS)[0]


def _simulate(method: Method, theta: Any, seed: int) -> Events:
    return simulate(Network(0.5, theta, 1.0), _T * method.check_length, seed)


def _easy_graph(method: Method) -> np.ndarray:
    """A cycle, a self-loop, a node with two parents and a node alone, as far as the method can see them."""
    edges = np.zeros((7, 7), bool)
    edges[[1, 2, 4, 4], [0, 1, 3, 5]] = True
    edges[0, 2], edges[3, 3] = method.finds_cycles, method.finds_self_loops
    return edges


def _easy(method: Method) -> Events:
    return _simulate(method, 0.35 * _easy_graph(method), seed=1)


def _expect(estimate: Estimate, truth: np.ndarray, what: str) -> None:
    found = estimate.edges.toarray()
    if not np.array_equal(found, truth):
        advice = "; it is the transpose, but matrices are [target, source]" if np.array_equal(found.T, truth) else ""
        raise Breach(f"{(found > truth).sum()} extra and {(found < truth).sum()} missing edges against {what}{advice}")


def _orientation(method: Method) -> None:
    edges = np.array([[False, False], [True, False]])
    _expect(_recover(method, _simulate(method, 0.6 * edges, seed=2)), edges, "source 0 driving target 1")


def _easy_recovery(method: Method) -> None:
    _expect(_recover(method, _easy(method)), _easy_graph(method), "an easy network")


def _relabelled_nodes(method: Method) -> None:
    events, order = _easy(method), np.array([4, 6, 0, 5, 2, 1, 3])
    assert events.x0 is not None
    moved = Events(events.times, np.argsort(order)[events.nodes], events.d, events.T, events.x0[order])
    _expect(
        _recover(method, moved), _recover(method, events).edges.toarray()[np.ix_(order, order)], "the same, relabelled"
    )


def _determinism(method: Method) -> None:
    # Little data, so that the answer is in doubt and any randomness shows.
    events = simulate(Network(0.5, 0.35 * _easy_graph(method), 1.0), 150.0, seed=3)
    first, second = _recover(method, events), _recover(method, events)
    _expect(second, first.edges.toarray(), "its own first answer")
    if not np.allclose(first.scores.toarray(), second.scores.toarray(), rtol=1e-5, atol=1e-9):
        raise Breach("the scores differ between two runs with one seed")


def _input_unchanged(method: Method) -> None:
    _recover(method, simulate(Network(0.5, 0.35 * _easy_graph(method), 1.0), 150.0, seed=1))


def _silent_nodes(method: Method) -> None:
    events = _easy(method)
    found = _recover(method, Events(events.times, events.nodes + 1, events.d + 2, events.T)).edges.toarray()
    if found[[0, -1]].any() or found[:, [0, -1]].any():
        raise Breach("a node with no events has an edge")


def _tiny_input(method: Method) -> None:
    _expect(_recover(method, Events([], [], 2, 10.0)), np.zeros((2, 2), bool), "no events at all")
    _recover(method, Events([1.0], [0], 1, 10.0))
    _recover(method, Events([0.5, 2.0, 2.0, 7.0, 10.0], [0, 1, 0, 2, 0], 3, 10.0))


def _no_edges_on_noise(method: Method) -> None:
    fooled = sum(_recover(method, _simulate(method, np.zeros((6, 6)), seed)).edges.nnz > 0 for seed in range(4))
    if fooled > 1:
        raise Breach(f"it found edges in {fooled} of 4 sets of independent Poisson streams")


def _options_matter(method: Method) -> None:
    """An option that changes nothing would make a tuned method look as good as it can be."""
    tracks = {"informed": Hints(beta=1.0, k=3, theta_min=0.2)}
    if set(method.needs) <= {"beta"}:
        tracks["blind"] = Hints(beta=1.0)
    for track, hints in tracks.items():
        for option, values in method.search_space(hints).items():
            if not any(_changes(method, option, values, _doubtful(seed), hints) for seed in range(5)):
                raise Breach(f"every value of {option} in search_space gives the same result with hints={track}")


def _doubtful(seed: int) -> Events:
    """Weights from far too weak to clear, so that any bar has pairs on both sides of it and near it."""
    rng = np.random.default_rng(seed)
    theta = rng.uniform(0, 0.5, (12, 12)) * (rng.random((12, 12)) < 0.25)
    theta /= np.maximum(theta.sum(axis=1, keepdims=True) / 0.7, 1)
    return simulate(Network(0.2, theta, 1.0), 500.0, seed)


def _changes(method: Method, option: str, values: list[Any], events: Events, hints: Hints) -> bool:
    def result(value: Any) -> list[np.ndarray]:
        estimate = checked_recover(replace(method, **{option: value}), events, hints)[0]
        return [
            matrix.toarray() for matrix in (estimate.edges, estimate.scores, estimate.weights) if matrix is not None
        ]

    first = result(values[0])
    return any(not np.array_equal(first, result(value)) for value in reversed(values[1:]))


CHECKS: dict[str, Callable[[Method], None]] = {
    "orientation": _orientation,
    "easy recovery": _easy_recovery,
    "relabelled nodes": _relabelled_nodes,
    "determinism": _determinism,
    "input unchanged": _input_unchanged,
    "silent nodes": _silent_nodes,
    "tiny input": _tiny_input,
    "no edges on noise": _no_edges_on_noise,
    "options matter": _options_matter,
}
