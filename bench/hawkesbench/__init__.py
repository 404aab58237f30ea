"""How long must you watch d event streams to recover exactly who triggers whom?

Every matrix is ``[target, source]``. Names load on first use, so that importing this package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hawkesbench import kernels as kernels
    from hawkesbench.data.recording import read_events as read_events
    from hawkesbench.errors import InputError as InputError
    from hawkesbench.errors import Skip as Skip
    from hawkesbench.experiment.contract import assert_contract as assert_contract
    from hawkesbench.experiment.method import Estimate as Estimate
    from hawkesbench.experiment.method import Method as Method
    from hawkesbench.experiment.planning import plan as plan
    from hawkesbench.experiment.recovery import recover as recover
    from hawkesbench.experiment.registry import load_method as load_method
    from hawkesbench.experiment.registry import load_scenario as load_scenario
    from hawkesbench.experiment.store import load_results as load_results
    from hawkesbench.model.events import Events as Events
    from hawkesbench.model.hints import Hints as Hints
    from hawkesbench.model.moments import stationary_covariance as stationary_covariance
    from hawkesbench.model.moments import stationary_mean as stationary_mean
    from hawkesbench.model.network import Network as Network
    from hawkesbench.model.scenario import Instance as Instance
    from hawkesbench.model.scenario import Scenario as Scenario
    from hawkesbench.model.simulation import simulate as simulate

_NAMES = {
    "data.recording": ["read_events"],
    "errors": ["InputError", "Skip"],
    "experiment.contract": ["assert_contract"],
    "experiment.method": ["Estimate", "Method"],
    "experiment.planning": ["plan"],
    "experiment.recovery": ["recover"],
    "experiment.registry": ["load_method", "load_scenario"],
    "experiment.store": ["load_results"],
    "model.events": ["Events"],
    "model.hints": ["Hints"],
    "model.moments": ["stationary_covariance", "stationary_mean"],
    "model.network": ["Network"],
    "model.scenario": ["Instance", "Scenario"],
    "model.simulation": ["simulate"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted([*_HOMES, "kernels"])


def __getattr__(name: str) -> Any:
    if name == "kernels":
        return import_module("hawkesbench.kernels")
    if name not in _HOMES:
        raise AttributeError(f"module 'hawkesbench' has no attribute {name!r}")
    return getattr(import_module(f"hawkesbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
