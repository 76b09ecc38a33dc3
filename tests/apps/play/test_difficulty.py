"""The difficulty model against players' times."""

import runpy

import numpy as np
import pytest
from support import ROOT, published_table

from fourops.apps.play.effort import FITTED_WEIGHTS

SCRIPT = runpy.run_path(ROOT / "benchmarks" / "difficulty.py")


def test_ratings_agree_with_the_times_that_they_were_not_fitted_to():
    to_fit, held_out = SCRIPT["halves"](published_table("ranked-24.csv"))
    assert len(to_fit) == len(held_out) == 681
    assert not dict(to_fit).keys() & dict(held_out).keys()
    assert SCRIPT["agreement"](held_out) >= 0.77


@pytest.mark.slow
def test_the_weights_are_those_that_the_script_fits():
    hands, _ = SCRIPT["halves"](published_table("ranked-24.csv"))
    seconds = np.array([seconds for _, seconds in hands])
    weights = SCRIPT["fitted"](SCRIPT["Trees"](hands), seconds, np.full(len(hands), True))
    assert list(weights) == pytest.approx(list(FITTED_WEIGHTS.values()), abs=0.006)


def test_equal_values_share_a_rank():
    assert list(SCRIPT["ranks"]([5, 1, 5, 9])) == [1.5, 0, 1.5, 3]
