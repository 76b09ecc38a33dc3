"""Search against published figures."""

import pytest
from support import json_lines, published_counts, published_table, slow

import fourops

TANEJA = {"game": "komachi", "brackets": True, "ops": "+-*/^", "unary": "minus"}


@pytest.mark.parametrize(
    ("count", "missing"), [(1, 2), (2, 4), (3, 11), (4, 34), (5, 178), slow(6, 926)]
)
def test_first_missing_with_powers(count, missing):
    options = {"use": "any", "ops": "+-*/^", "targets": "1..1"}
    assert fourops.reach(range(1, count + 1), **options).first_missing == missing


@pytest.mark.parametrize(("decimal", "missing"), [("point", 73), ("repeating", 113)])
def test_first_missing_of_four_fours(decimal, missing):
    assert fourops.reach(game="four-fours", decimal=decimal).first_missing == missing


@pytest.mark.slow
@pytest.mark.skipif(not fourops.has_kernels(), reason="the kernels settle most of the table")
def test_only_10958_is_missing_from_tanejas_table():
    table = fourops.reach(targets="0..11111", solutions=True, timeout=0, **TANEJA)
    assert set(range(11112)) - set(table.solutions) == {table.first_missing} == {10958}


@pytest.mark.parametrize(
    ("deck", "solvable", "puzzles"),
    [
        slow({"game": "make10", "max_brackets": 1}, 549, 715),
        pytest.param(
            {"game": "make10", "order": "fixed", "left_to_right": True},
            4209,
            10_000,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"cards": "1..25", "size": 5, "targets": "1..25", "steps": "integer"},
            2_968_875 - 61_910,
            2_968_875,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_published_sweeps(deck, solvable, puzzles):
    sweep = fourops.sweep(**deck)
    assert (sweep.solvable, sweep.puzzles, sweep.unknown) == (solvable, puzzles, 0)


def test_published_first_missing_values():
    assert fourops.reach([1, 2, 3, 4]).first_missing == 29
    assert fourops.reach(game="komachi", negation=True, targets="1..2").first_missing == 1071
    assert fourops.reach(game="komachi", negation=True, ops="+-").first_missing == 211


@pytest.mark.slow
def test_project_euler_259(kernels):
    values = fourops.reach(game="komachi", brackets=True, targets="1..123456789").values
    assert sum(values) == 20_101_196_798


@pytest.mark.slow
def test_essential_counts_match_the_published_table():
    table = published_counts("distinct-24.tsv")
    ours = {
        hand: fourops.count(hand, 24, distinct="essential", backend="search").count
        for hand in table
    }
    assert {hand: (ours[hand], table[hand]) for hand in table if ours[hand] != table[hand]} == {}
    assert sum(count for hand, count in ours.items() if 0 not in hand) == 3017


def test_sweeps_match_the_published_tables(tmp_path):
    def solvable_hands(game):
        fourops.sweep(game=game, output=(book := tmp_path / "book.jsonl"))
        return {tuple(row["numbers"]) for row in json_lines(book.read_text()) if row["solutions"]}

    ranked = [line.split(",")[1] for line in published_table("ranked-24.csv").splitlines()[1:]]
    assert solvable_hands("24") == {tuple(map(int, hand.split())) for hand in ranked}
    tens = published_counts("solvable-10.tsv")
    assert solvable_hands("make10") == {hand for hand in tens if max(hand) <= 9}
