"""The quick ways past unsolvable deals change nothing that a seed deals."""

import random

import pytest

import fourops
from fourops.apps.data import deal, deck
from fourops.search.engine import HAS_KERNELS


def outcome(options):
    try:
        return fourops.generate(seed=1, jobs=1, **options)
    except fourops.InputError as error:
        return str(error)


@pytest.mark.skipif(not HAS_KERNELS, reason="the kernels were not built")
@pytest.mark.parametrize(
    "options",
    [
        {"n": 200, "cards": "1..12", "size": "2..3", "targets": "1..40"},
        {"n": 200, "cards": "1..12", "size": 3, "targets": "1..40", "unsolvable": 0.1},
        {"n": 50, "cards": "1..9", "size": 3, "targets": "1..60", "unique": True},
        {"n": 30, "cards": "1..9", "size": 3, "targets": "1..60", "level": "2..3"},
        {"n": 60, "cards": "1..6", "size": 3, "targets": "-9..30", "order": "fixed"},
        {"n": 50, "cards": "1,1,2,5,12,37", "size": 3, "targets": "1..50", "use": "any"},
        {"n": 50, "cards": "1..5", "size": 2, "targets": "20..9000", "unique": True},
    ],
)
def test_the_same_puzzles_come_as_when_each_deal_is_solved(options, monkeypatch):
    settled, settle = [], deck._settled
    monkeypatch.setattr(deck, "_settled", lambda *given: settled.append(1) or settle(*given))
    quick = outcome(options)
    assert settled
    for module in (deck, deal):
        monkeypatch.setattr(module, "has_quick_verdicts", lambda *_: False)
    settled.clear()
    assert (outcome(options), settled) == (quick, [])


@pytest.mark.skipif(not HAS_KERNELS, reason="the kernels were not built")
def test_no_run_is_set_up_for_a_deal_that_is_refuted(monkeypatch):
    results, run = [], deal.Run
    monkeypatch.setattr(
        deal, "Run", lambda *given: results.append(run(*given).result()) or run(*given)
    )
    fourops.generate(20, cards="1..100", size=4, targets="1..100", seed=1, jobs=1)
    assert {result.status for result in results} == {fourops.Status.SOLVED}


@pytest.mark.parametrize("most_in_arrays", [0, 1000])
def test_the_shuffle_is_that_of_a_whole_list(most_in_arrays, monkeypatch):
    monkeypatch.setattr(deck, "_MOST_PUZZLES_IN_ARRAYS", most_in_arrays)
    positions = list(range(500))
    random.Random("deal 7").shuffle(positions)
    assert list(deck.shuffled(500, 7)) == positions[::-1]
