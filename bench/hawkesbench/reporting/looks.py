"""One colour and one marker for each method, the same in every figure."""

import zlib
from typing import NamedTuple

from hawkesbench.analysis.curves import Curve, grouped
from hawkesbench.plugins.registry import installed

# Okabe and Ito's six, and then each colour as far as can be from all before it, in CIELAB, for normal sight and
# for each of the three kinds of colour blindness. Black is kept for the limits.
BUILT_IN_COLOURS = (
    *("#553366", "#aacc77", "#0072b2", "#990044", "#ddaaaa", "#885577", "#009e73", "#ff4477"),
    *("#6655cc", "#cc79a7", "#ff8844", "#56b4e9", "#663311", "#9977ff", "#e69f00"),
)
PLUGIN_COLOURS = ("#d55e00", "#332299", "#aa1199", "#dd0044", "#665500")
# By plotly's names.
MARKERS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")
DASHES = ("solid", "dash", "dashdot", "dot")


class Look(NamedTuple):
    colour: str
    marker: str = "circle"
    dash: str = "solid"


CEILING_LOOK = Look("#000000", "circle", "dash")
FLOOR_LOOK = Look("#000000", dash="dot")
GUIDE_LOOK = Look("#888888", dash="dot")


def looks_of(curves: list[Curve]) -> dict[str, Look]:
    """By variant. Variants of one method share its colour, and differ in dash and marker."""
    methods = grouped((curve for curve in curves if not curve.is_ceiling), lambda curve: curve.method)
    palette = BUILT_IN_COLOURS + PLUGIN_COLOURS
    looks = {curve.variant: CEILING_LOOK for curve in curves if curve.is_ceiling}
    for method, slot in _slots(sorted(methods)).items():
        variants = sorted({(curve.method_options, curve.cut != "own", curve.variant) for curve in methods[method]})
        for number, (*_, variant) in enumerate(variants):
            marker = MARKERS[(slot + number) % len(MARKERS)]
            looks[variant] = Look(palette[slot % len(palette)], marker, DASHES[number % len(DASHES)])
    return looks


def _slots(methods: list[str]) -> dict[str, int]:
    """A built-in method's slot is fixed. A plugin's follows from its name, unless another has taken that."""
    ours = [name for name, points in installed("method").items() if points[0].module.startswith("hawkesbench_methods.")]
    slots = {name: ours.index(name) for name in methods if name in ours}
    spare = list(range(len(BUILT_IN_COLOURS), len(BUILT_IN_COLOURS) + len(PLUGIN_COLOURS)))
    unused = [slot for slot in range(len(BUILT_IN_COLOURS)) if slot not in slots.values()]
    for name in methods:
        if name not in slots:
            number = zlib.crc32(name.encode())
            start = number % len(spare)
            free = [slot for slot in spare[start:] + spare[:start] + unused if slot not in slots.values()]
            slots[name] = free[0] if free else number
    return slots
