import pytest
from hypothesis import HealthCheck, settings

from helpers import SHARED

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public recordings are not in ../shared/data")
    return SHARED
