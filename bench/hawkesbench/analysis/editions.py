"""Curves that were measured by different code: which of them are current, and labels that tell them apart."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from hawkesbench.analysis.curves import Curve, grouped, in_order
from hawkesbench.analysis.records import is_first_release


def latest(curves: list[Curve], current: Collection[str] = ()) -> list[Curve]:
    """The curves of each plugin's latest code, and one for each cell. Those with a key in ``current`` always stay.

    Published results, and those of the first release, are no earlier edits of what is run here today.
    """

    def is_asked_for(curve: Curve) -> bool:
        # A method that gives scores alone makes one and the same curve under both cuts.
        return curve.key in current and curve.cut == curve.identity["cut"]

    def recency(curve: Curve) -> tuple[bool, bool, bool, float]:
        return curve.key in current, is_asked_for(curve), not _is_published(curve), curve.finished

    stale = set()
    edited = [curve for curve in curves if not _is_published(curve)]
    for kind in ("method", "scenario"):
        for group in grouped(edited, lambda curve: _lineage(curve, kind)).values():  # noqa: B023
            newest = _code(max(group, key=recency), kind)
            stale |= {curve.key for curve in group if _code(curve, kind) != newest}
    remaining = [curve for curve in curves if curve.key not in stale]
    kept = {max(group, key=recency).key for group in grouped(remaining, _place).values()}
    # The few trials of a quick local run must not replace a published ceiling.
    for group in grouped([curve for curve in remaining if curve.is_ceiling], _place).values():
        fullest = max(group, key=lambda curve: len(curve.trials))
        if _is_published(fullest):
            kept = kept - {curve.key for curve in group} | {fullest.key}
    return [curve for curve in curves if curve.key in kept or is_asked_for(curve)]


def told_apart(curves: list[Curve]) -> list[Curve]:
    """The curves, with an edition among their options wherever one name stands for more than one."""
    method_marks: dict[str, str] = {}
    for group in grouped((curve for curve in curves if not curve.is_ceiling), lambda curve: curve.method).values():
        method_marks |= _method_marks(group)
    scenario_marks: dict[str, str] = {}
    for group in grouped(curves, lambda curve: curve.scenario).values():
        if len({_code(curve, "scenario") for curve in group}) > 1:
            scenario_marks |= {curve.key: f"code={_code(curve, 'scenario')[:6]}" for curve in group}
    marked = [_marked(curve, method_marks.get(curve.key, ""), scenario_marks.get(curve.key, "")) for curve in curves]
    # What still collides differs in code that is not the plugins', such as a kernel.
    names = Counter((curve.variant, curve.cell) for curve in marked)
    return in_order(
        _marked(curve, f"build={curve.key[:6]}", "") if names[curve.variant, curve.cell] > 1 else curve
        for curve in marked
    )


def _method_marks(curves: list[Curve]) -> dict[str, str]:
    later = [curve for curve in curves if not is_first_release(curve.identity)]
    newest_version = max((curve.identity.get("method_version", 1) for curve in later), default=None)
    local = [curve for curve in curves if not _is_published(curve)]
    codes = {
        lineage: {_code(curve, "method") for curve in group}
        for lineage, group in grouped(local, lambda curve: _lineage(curve, "method")).items()
    }
    marks = {}
    for curve in curves:
        parts = []
        version = curve.identity.get("method_version", 1)
        if is_first_release(curve.identity):
            parts += ["release=0.1"] if later else []
        elif version != newest_version:
            parts.append(f"version={version}")
        if not _is_published(curve) and len(codes[_lineage(curve, "method")]) > 1:
            parts.append(f"code={_code(curve, 'method')[:6]}")
        marks[curve.key] = " ".join(parts)
    return marks


def _marked(curve: Curve, method_mark: str, scenario_mark: str) -> Curve:
    if not method_mark and not scenario_mark:
        return curve
    return replace(
        curve,
        method_options=f"{curve.method_options} {method_mark}".strip(),
        scenario_options=f"{curve.scenario_options} {scenario_mark}".strip(),
    )


def _lineage(curve: Curve, kind: str) -> tuple[Any, ...]:
    """Codes within one lineage are edits of one plugin."""
    imported = kind == "method" and bool(curve.identity.get("imported"))
    # A ceiling is the same bound whoever's run measured it last.
    own = curve.key if kind == "method" and curve.is_ceiling else ""
    # A plugin's code includes the files that it declares, so an option that names another file is no edit.
    options = curve.identity.get(f"{kind}_options", {}).values()
    files = tuple(value for value in options if isinstance(value, str) and ("." in value or "/" in value))
    return getattr(curve, kind), is_first_release(curve.identity), imported, own, files


def _place(curve: Curve) -> tuple[Any, ...]:
    apart = is_first_release(curve.identity) and not curve.is_ceiling and not _is_published(curve)
    return curve.variant, curve.cell, _code(curve, "scenario"), apart


def _code(curve: Curve, kind: str) -> str:
    return str(curve.identity.get(f"{kind}_code", ""))


def _is_published(curve: Curve) -> bool:
    return bool(curve.identity.get("published"))
