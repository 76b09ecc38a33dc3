"""A program that uses z3 itself may have changed its settings for the whole process."""

import gc
import weakref

import pytest
import z3
from support import wait_until

import fourops


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("parallel.enable", "true"),
        ("auto_config", "false"),
        ("proof", "true"),
        ("model", "false"),
        ("timeout", "1"),
        ("solver.timeout", "1"),
        ("rlimit", "10"),
        ("sat.max_conflicts", "1"),
        ("smt.max_conflicts", "1"),
        ("sat.local_search", "true"),
    ],
)
def test_the_callers_settings_change_nothing_and_are_kept(setting, value):
    default = z3.get_param(setting)
    z3.set_param(setting, value)
    try:
        assert fourops.solve([2, 3, 5, 7, 9], 100, backend="z3").status == "solved"
        assert fourops.solve([2, 3, 5, 7], 97, backend="z3:reals=after").status == "unsolvable"
        for backend in ("z3:reals=inside", "z3:model=textbook"):
            assert fourops.count([1, 2, 3], 6, backend=backend).count == 3
        assert z3.get_param(setting) == value
    finally:
        z3.set_param(setting, default)


@pytest.mark.parametrize("backend", ["z3", "z3:reals=after", "z3:model=textbook"])
def test_a_context_is_freed_without_the_collector(monkeypatch, backend):
    """Each holds 17 MB, so a loop of small puzzles would take gigabytes between collections."""
    contexts, new_context = [], z3.Context

    def noted(**settings):
        contexts.append(weakref.ref(context := new_context(**settings)))
        return context

    monkeypatch.setattr(z3, "Context", noted)
    gc.disable()
    try:
        assert fourops.solve([1, 2, 3], 7, backend=backend)
        assert contexts
        wait_until(lambda: not any(context() for context in contexts), seconds=30)
    finally:
        gc.enable()
