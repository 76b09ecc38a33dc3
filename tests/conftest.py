import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["z3", "cpsat", "search"])
def backend(request):
    return request.param


@pytest.fixture
def kernels(monkeypatch):
    """Small hands go to the kernels at once, as they do late in bulk work."""
    monkeypatch.setattr("fourops.search.engine._Rent.due_at_seconds", 0.0)
