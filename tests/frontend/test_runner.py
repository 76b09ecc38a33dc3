"""One runner for many puzzles."""

from fractions import Fraction

import pytest

import fourops
from fourops.backends import Support
from fourops.backends.search_backend import SearchBackend
from fourops.frontend.run import Runner
from fourops.frontend.task import Task


def test_each_result_is_that_of_a_run_of_its_own():
    runner = Runner(Task("all"), fourops.Rules())
    for hand in (3, 3, 8, 8), (1, 1, 1, 1), (1, 2, 3, 4), (3, 3, 8, 8):
        alone = fourops.solve(hand, 24, all=True, backend="search").as_dict()
        assert runner.result(hand, Fraction(24)).as_dict() | {"seconds": 0} == alone | {
            "seconds": 0
        }


def test_a_hand_that_the_back_end_does_not_support_is_still_declined(monkeypatch):
    monkeypatch.setattr(SearchBackend, "supports", Support())
    runner = Runner(Task(), fourops.Rules())
    assert runner.result((4, 6), Fraction(24))
    with pytest.raises(fourops.UnsupportedError, match="fractions"):
        runner.result((Fraction(1, 2), 48), Fraction(24))
