"""Remarks on a puzzle that may have been meant otherwise."""

import pytest
from support import cli

from fourops.display.remarks import remark_on_puzzle
from fourops.models.games import game_of


def test_a_list_of_targets_is_one_number_with_a_remark():
    done = cli("solve 1 2 3 4 --target 101,103,107 --backend search")
    assert (done.returncode, "101103107" in done.stdout) == (1, True)
    assert "reach --targets 101..107" in done.stderr


@pytest.mark.parametrize(
    ("text", "target", "span"),
    [("1 2 = 5,100", None, "5..100"), ("1 2", "-2,100", "-2..100"), ("1 2", "36,24", "24..36")],
)
def test_any_target_that_could_be_a_list_gets_it(text, target, span):
    assert remark_on_puzzle(text, target, game_of()).endswith(f"reach --targets {span}")


@pytest.mark.parametrize("target", ["1,000", "12,345,067", "1,234.5", "2,05", "101", 101])
def test_a_target_that_is_no_list_gets_none(target):
    assert remark_on_puzzle("1 2", target, game_of()) is None
