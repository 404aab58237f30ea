"""The ceiling's outcome on one trial."""

import numpy as np

from hawkesbench.plugins.scenario import Instance, Scenario


def has_ceiling(scenario: Scenario) -> bool:
    return scenario.law() is not None


def ceiling_rows(scenario: Scenario, instance: Instance) -> np.ndarray:
    """(d,) for each row, whether the genie's decoder can be right."""
    from hawkesbench.theory.genie import genie_rows

    law = scenario.law()
    assert law is not None
    return genie_rows(instance, law)
