import gc
import signal

import pytest
from hypothesis import HealthCheck, settings
from serving import Server
from solvers import BACKENDS, SOLVERS, TEXTBOOKS
from support import mostly_slow

import fourops

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A job in the background ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As the command does. The collector would else rescan every test and library again and again.
gc.set_threshold(50_000)


# Of those that start a process for each solution, the default run takes only CaDiCaL.
@pytest.fixture(params=mostly_slow(BACKENDS, *SOLVERS, *TEXTBOOKS, "sat", "cadical", "search"))
def backend(request):
    return request.param


@pytest.fixture
def kernels():
    """For a test of the kernels themselves. CI makes sure that they are built."""
    if not fourops.has_kernels():
        pytest.skip("the kernels were not built")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(params=["kernels", "plain"])
def either_build(request, monkeypatch):
    if request.param == "kernels":
        request.getfixturevalue("kernels")
    else:
        monkeypatch.setattr("fourops.search.engine.HAS_KERNELS", False)
    return request.param
