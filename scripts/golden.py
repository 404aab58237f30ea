"""Rewrite the golden trials, which pin the edges, weights and metrics behind each declared version.

    python scripts/golden.py

It refuses if an outcome changed although no version that covers it was raised. Methods and scenarios that have no
trial yet are given one.
"""

import copy
import json
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hawkesbench.analysis.records import CEILING, Record
from hawkesbench.errors import Skip
from hawkesbench.plugins.registry import Kind, installed, load_method, load_scenario
from hawkesbench.running.draws import Trial
from hawkesbench.running.fitting import fit, judge
from hawkesbench.running.versions import CEILING_VERSION, SCORING
from hawkesbench.theory.ceiling import ceiling_rows

FILE = Path(__file__).resolve().parents[1] / "tests" / "running" / "golden.json"
# Small, since slow methods must stay cheap. The scenarios are pinned through a quick method, at a size that all allow.
_QUICK_METHOD = "correlation"
_NODES, _QUICK_NODES = 6, 12
# Multiples of a scenario's first guess at T50, tried until a trial is exact or takes this much processor time.
_LADDER = (0.25, 0.5, 1.0, 2.0)
_COSTLY_SECONDS = 0.4
# Shrinking the times by this share changes the last bits of every float32 state, as another processor might.
_NUDGE = 1e-9
# A trial's tolerance is this many times what the nudge moves, but no less than float32 sums need.
_SAFETY = 30
_LEAST_TOLERANCE = 5e-5
# Past this, a method amplifies rounding, as a long training does. Without vector instructions, one such trial's
# weights moved by 1%, which was 60 times what the nudge did.
_CALM_TOLERANCE = 1e-3
_CHAOTIC_TOLERANCE = 0.1
# Metrics are stored rounded, some to four decimals.
_ROUNDING = 1.5e-4
# Which versions may account for a change in each part of an outcome, if no earlier part changed.
_COVERED_BY = {"data": ["scenario"], "answer": ["method", "scoring"], "metrics": ["scoring"]}


class Case(NamedTuple):
    method: str
    scenario: str = "weak"
    hints: Any = "informed"
    cut: Any = "own"

    @property
    def name(self) -> str:
        return " ".join(self)


def built_in(kind: Kind) -> list[str]:
    return [name for name, points in installed(kind).items() if points[0].dist and points[0].dist.name == "hawkesbench"]


def cases() -> list[Case]:
    """Every method, every simulated scenario, each track, the shared refit and both kinds of ceiling."""
    simulated = [name for name in built_in("scenario") if load_scenario(name).lengths() is None]
    found = [Case(method) for method in built_in("method")]
    found += [Case(_QUICK_METHOD, scenario, "blind") for scenario in simulated]
    found += [Case("bayes", "mixed", "blind"), Case("bayes", "weak", "none"), Case("bayes", "delayed", "none")]
    found += [Case("two_stage", "mixed"), Case("lasso_ls", "mixed", "none"), Case("lasso_ls", "rounded", "blind")]
    found += [Case("correlation", cut="refit"), Case("lasso_ls", "mixed", "blind", "refit")]
    return found + [Case(CEILING, scenario) for scenario in ("weak", "mixed", "strong", "inhibition")]


def versions(case: Case) -> dict[str, int]:
    scenario = load_scenario(case.scenario).version
    if case.method == CEILING:
        return {"method": CEILING_VERSION, "scenario": scenario, "scoring": 0}
    return {"method": load_method(case.method).version, "scenario": scenario, "scoring": SCORING}


def observe(case: Case, T_over_log_d: float, number: int, nudge: float = 0) -> dict[str, Record]:
    """The outcome of one trial, in the parts of `_COVERED_BY`."""
    trial, scenario = Trial("main", 0, T_over_log_d, number), load_scenario(case.scenario)
    instance = trial.draw(scenario, case.scenario, _QUICK_NODES if case.method == _QUICK_METHOD else _NODES)
    events = instance.events
    data = {"counts": events.counts.tolist(), "mean_time": events.times.mean(), "truth": _pairs(instance.edges)}
    if nudge and events.sequences == 1:
        events = copy.copy(events)
        vars(events)["times"] = events.times * (1 - nudge)
        events.times.flags.writeable = False
        instance = replace(instance, events=events)
    if case.method == CEILING:
        right = ceiling_rows(scenario, instance)
        return {"data": data, "answer": {"rows": right.tolist(), "exact": bool(right.all())}, "metrics": {}}
    method = load_method(case.method, seed=trial.method_seed(case.scenario, events.d))
    estimate, _ = fit(method, scenario, instance, case.hints, case.cut)
    metrics = judge(estimate, instance, scenario.hints().on_track(case.hints))
    metrics.pop("diagnostics", None)
    answer = {"edges": _pairs(estimate.edges), "scores": _digits(estimate.scores.toarray().ravel())}
    if estimate.weights is not None:
        answer["weights"] = _digits(estimate.weights.toarray()[estimate.edges.toarray()])
    return {"data": data, "answer": answer, "metrics": metrics}


def differences(old: dict[str, Record], new: dict[str, Record], tolerance: float) -> list[tuple[str, str]]:
    """The part and the name of each field that differs, earliest part first."""
    return [(part, name) for part, name, gap in _gaps(old, new) if gap > tolerance]


def objection(case: Case, entry: Record, outcome: dict[str, Record]) -> str:
    """Why today's outcome may not replace a stored one; empty if it may."""
    changed = differences(entry["outcome"], outcome, entry["tolerance"])
    if not changed:
        return ""
    parts = list(_COVERED_BY)
    covering = [name for part in parts[: parts.index(changed[0][0]) + 1] for name in _COVERED_BY[part]]
    if any(versions(case)[name] > entry["versions"][name] for name in covering):
        return ""
    owners = {
        "scenario": f"`version` of the scenario {case.scenario}",
        "method": "CEILING_VERSION" if case.method == CEILING else f"`version` of the method {case.method}",
        "scoring": "SCORING (in running/versions.py)",
    }
    wanted = " or ".join(owners[name] for name in _COVERED_BY[changed[0][0]])
    return f"{case.name}: {', '.join(name for _, name in changed)} changed; raise {wanted}"


def choose(case: Case) -> Record:
    """A trial just short of exact, whose outcome does not hang on the last bits of its arithmetic."""
    length = _near_transition(case)
    for number in range(6):
        outcome = observe(case, length, number)
        moved = max(gap for _, _, gap in _gaps(outcome, observe(case, length, number, _NUDGE)))
        if (tolerance := max(_LEAST_TOLERANCE, _SAFETY * moved)) <= _CHAOTIC_TOLERANCE:
            tolerance = tolerance if tolerance <= _CALM_TOLERANCE else _CHAOTIC_TOLERANCE
            place = {"T_over_log_d": length, "trial": number, "tolerance": float(f"{tolerance:.1g}")}
            return {**place, "versions": versions(case), "outcome": outcome}
    raise SystemExit(f"{case.name}: no trial is stable when its times move by {_NUDGE:g} of their size")


def rewritten(stored: dict[str, Record], wanted: list[Case]) -> dict[str, Record]:
    """Trials whose versions stand are kept as they are, so that small changes cannot add up unnoticed."""
    entries, objections = {}, []
    for case in wanted:
        entry = stored.get(case.name)
        try:
            if entry and (problem := objection(case, entry, observe(case, entry["T_over_log_d"], entry["trial"]))):
                objections.append(problem)
            elif not entry or entry["versions"] != versions(case):
                entry = choose(case)
        except Skip as skip:
            print(f"{case.name} cannot run here: {skip}", file=sys.stderr)
        if entry:
            entries[case.name] = entry
    if objections:
        raise SystemExit("\n".join([*objections, "Nothing was written."]))
    return entries


def read() -> dict[str, Record]:
    return json.loads(FILE.read_text()) if FILE.exists() else {}


def _near_transition(case: Case) -> float:
    if case.method != CEILING:
        load_method(case.method).prepare()
    lengths = [round(share * load_scenario(case.scenario).first_guess(), 1) for share in _LADDER]
    for place, length in enumerate(lengths):
        start = time.process_time()
        outcome = observe(case, length, 0)
        if outcome["metrics"].get("exact") or outcome["answer"].get("exact"):
            return lengths[max(place - 1, 0)]
        if time.process_time() - start > _COSTLY_SECONDS and outcome["answer"].get("edges") != "":
            return length
    return lengths[-2]


def _gaps(old: dict[str, Record], new: dict[str, Record]) -> Iterator[tuple[str, str, float]]:
    for part in _COVERED_BY:
        for name in sorted({*old[part], *new[part]}):
            slack = _ROUNDING if part == "metrics" else 0
            yield part, name, _gap(old[part].get(name, "absent"), new[part].get(name, "absent"), slack)


def _gap(old: Any, new: Any, slack: float) -> float:
    """Between floats, as a share of the largest; infinite between any other values that differ."""
    first, second = np.asarray(old), np.asarray(new)
    if first.shape != second.shape or first.dtype.kind != "f" or second.dtype.kind != "f":
        return 0 if old == new else np.inf
    excess = np.abs(first - second).max(initial=0) - slack
    return max(excess, 0) / max(np.abs(first).max(initial=0), 1e-12)


def _pairs(matrix: Any) -> str:
    return " ".join(f"{source}>{target}" for target, source in sorted(zip(*matrix.nonzero(), strict=True)))


def _digits(values: np.ndarray) -> list[float]:
    return [float(f"{value:.7g}") for value in values]


def main() -> None:
    entries = rewritten(read(), cases())
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Wrote {len(entries)} trials to {FILE}")


if __name__ == "__main__":
    main()
