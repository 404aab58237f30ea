import pytest
import torch
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from helpers import SHARED, SWEEP, cli

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# Tests run side by side, where these libraries' threads would spin against each other.
torch.set_num_threads(1)
threadpool_limits(1)
# A program that the Slurm tests run, not a module.
collect_ignore = ["cli/standin_slurm.py"]


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public recordings are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def sweep(tmp_path_factory):
    """The folder of one real sweep, and what it printed."""
    out = tmp_path_factory.mktemp("sweep") / "my résults, 1"
    return out, cli(*SWEEP, f"out={out}")
