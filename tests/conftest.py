import gc
import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from serving import Server
from solvers import BACKENDS, SOLVERS, TEXTBOOKS
from support import mostly_slow

import fourops
from fourops.frontend.task import Task
from fourops.runtime.budget import DEFAULT_TIMEOUT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules are loaded, so the examples would
# depend on the tests that ran before. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants
# A job in the background ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As the command does. The collector would else rescan every test and library again and again.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def patience():
    """In this process, a limit that no test has asked for is there only to end a hang."""
    seconds, new_budget = 600, Task.new_budget

    def patient_budget(task):
        budget = new_budget(task)
        if task.timeout == DEFAULT_TIMEOUT:
            budget.timeout = seconds
        return budget

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Task, "new_budget", patient_budget)
        patch.setattr("fourops.apps.grading.answers._SECONDS", seconds)
        yield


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
