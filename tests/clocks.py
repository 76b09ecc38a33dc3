"""Limits, tested without the wall clock."""

from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from fourops.models.errors import UnfinishedError
from fourops.runtime.budget import Budget


@contextmanager
def time_up_after(looks):
    """Every budget runs out once the budgets have been looked at this often."""
    counter = count()

    def check(budget):
        if next(counter) >= looks:
            raise UnfinishedError("out of time; raise `timeout`", "time")

    with patch.object(Budget, "check", check):
        yield


def ticking(seconds):
    """The clock of every budget moves only when it is looked at, by so much."""
    clock = SimpleNamespace(monotonic=count(step=seconds).__next__)
    return patch("fourops.runtime.budget.time", clock)
