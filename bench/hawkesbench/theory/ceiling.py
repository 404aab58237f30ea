"""The ceiling's outcome on one trial."""

from typing import Literal

import numpy as np

from hawkesbench.plugins.scenario import Instance, Scenario


def ceiling_kind(scenario: Scenario) -> Literal["tight", "loose"] | None:
    """The bound that a scenario has, if any. The loose genie is told more than the tight one."""
    if scenario.law() is not None:
        return "tight"
    return "loose" if scenario.states_mechanism else None


def has_ceiling(scenario: Scenario) -> bool:
    return ceiling_kind(scenario) is not None


def ceiling_rows(scenario: Scenario, instance: Instance) -> np.ndarray:
    """(d,) for each row, whether the genie's decoder can be right."""
    from hawkesbench.theory.genie import genie_rows
    from hawkesbench.theory.loose_genie import loose_rows

    law = scenario.law()
    if law is not None:
        return genie_rows(instance, law)
    assert instance.mechanism is not None
    return loose_rows(instance.mechanism, instance.events.d)
