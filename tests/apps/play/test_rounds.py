"""Rounds as the page plays them, and its deals."""

from itertools import permutations
from random import Random

import pytest
from random_puzzles import random_case
from support import shares

import fourops
from fourops.api.play import deal, play
from fourops.models.games import GAMES


def texts(board):
    return [tile.text for tile in board.tiles]


def taps(board, puzzle):
    """The board after each tap that is allowed."""
    for key in board.keys:
        for places in permutations(range(len(board.tiles)), key.arity):
            try:
                yield play(**puzzle, moves=board.moves, key=key.name, tiles=places)
            except fourops.InputError:
                continue


def follow_advice(puzzle, moves):
    """It goes back at most once, and then wins."""
    for count in range(30):
        board = play(**puzzle, moves=moves, advise=True)
        if board.is_won:
            return
        assert count == 0 or len(board.advice.moves) > len(moves), (puzzle, moves)
        moves = board.advice.moves
    pytest.fail(f"the hints never end: {puzzle}, {moves}")


@pytest.mark.parametrize("game", GAMES)
def test_after_any_taps_the_hints_win(game):
    chance, count = Random(game), 1 if GAMES[game].rules.concat else 4
    for dealt in fourops.generate(count, game=game, seed=1, jobs=1):
        puzzle = {"numbers": dealt.numbers, "target": dealt.target, "game": game}
        board = play(**puzzle)
        for _ in range(2):
            board = chance.choice(list(taps(board, puzzle)))
        follow_advice(puzzle, board.moves)


def can_win(board, puzzle):
    """By trying every tap."""
    if board.is_won:
        return True
    places = (place for place, tile in enumerate(board.tiles) if tile.is_answer)
    if any(play(**puzzle, moves=board.moves, declared=at).is_won for at in places):
        return True
    return any(can_win(after, puzzle) for after in taps(board, puzzle))


@pytest.mark.parametrize("seeds", shares(60, 300))
def test_under_limits_on_the_spelling_a_dead_end_is_one_for_every_tap(seeds):
    outlooks = []
    for seed in seeds:
        numbers, target, rules, _ = random_case(seed)
        # Otherwise there is no end to the taps.
        if {"unary", "negation", "decimal"} & set(rules) or rules.get("use") == "repeat":
            continue
        puzzle = {"numbers": numbers, "target": target, **rules}
        if boards := list(taps(play(**puzzle), puzzle)):
            board = Random(seed).choice(boards)
            advice = play(**puzzle, moves=board.moves, advise=True).advice
            is_live = advice is None or len(advice.moves or ()) > 1
            assert is_live == can_win(board, puzzle), (seed, board.moves)
            outlooks.append(is_live)
    assert set(outlooks) == {True, False}


def test_a_tap_takes_the_very_tiles_that_were_picked():
    board = play("1 2 1 2 = 6", game="komachi", key="+", tiles=[2, 3])
    assert (texts(board), board.moves) == (["1", "2", "3"], ("1+2@2,3",))
    assert play("1 2 1 2 = 6", game="komachi", moves=board.moves) == board


@pytest.mark.parametrize(
    ("puzzle", "moves", "typed"),
    [
        ({"numbers": "2 3 4 6", "game": 24}, [], "24 = 6*4*(3-2)"),
        ({"numbers": "2 3 4 6", "game": 24}, ["2+3@0,1"], "6*4*(3-2)"),
        ({"game": "komachi"}, [], "8*9; 7+72; 6+79; 5+85; 4+90; 3+94; 2+97; 1+99"),
        ({"numbers": "100 3 = 100", "game": "countdown"}, [], "100"),
        ({"numbers": "2026 = 85", "game": "nctm"}, [], "60+.2^(-2)"),
    ],
)
def test_typed_wins_are_stored_as_moves_that_win_again(puzzle, moves, typed):
    board = play(**puzzle, moves=moves, typed=typed)
    assert board.is_won
    assert play(**puzzle, moves=board.moves) == board


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ({"typed": "2"}, "that is no step"),
        ({"typed": ""}, "that is no step"),
        ({"key": "join", "tiles": [1, 2]}, "cannot begin with 0"),
        ({"key": "join", "tiles": [0, 1], "moves": ["2+6@0,3"]}, "only on digits"),
        ({"key": "+", "tiles": [0, 0]}, "there is no other 2 to use"),
        ({"key": "+", "tiles": [0, 9]}, "no tile at place 9"),
        ({"key": "%", "tiles": [0, 1]}, "no key '%'"),
        ({"key": "sqrt", "tiles": [0]}, "√2 holds a step that is not"),
        ({"moves": ["2+0@0,1,2"]}, "does not fit"),
        ({"declared": 0}, "no whole answer"),
    ],
)
def test_a_move_that_is_refused_is_named(move, words):
    with pytest.raises(fourops.InputError, match=words):
        play("2026 = 85", game="year", **move)


def test_a_hint_in_komachi_shows_the_join_first():
    advice = play("1 2 3 = 36", game="komachi", advise=True).advice
    assert (advice.text, advice.moves) == ("Next: join 1 2 as 12", ("12@0,1",))


def test_a_sheet_of_komachi_has_other_targets():
    dealt = deal("komachi", 5, as_sheet=True)
    assert len({puzzle.target for puzzle in dealt.puzzles}) == 5
    assert dealt.sheet.count('class="puzzle"') == 5


def test_a_year_has_four_digits():
    with pytest.raises(fourops.InputError, match="year cannot be '26'"):
        deal("year", year=26)


@pytest.mark.parametrize(
    ("played", "typed", "message"),
    [
        ("6*4; 24+3", "27-3=24", "there is no 3 to use; the numbers left are 2 and 27"),
        ("6*4", "3*3", "there is no other 3 to use; the numbers left are 2, 3 and 24"),
        ("6*4", "6*4", "there is no 6 to use; the numbers left are 2, 3 and 24"),
        ("6*4+3+2", "29-5", "there is no 5 to use; the only number left is 29"),
        ("6*4", "6*4=24; 3-2=2; 24*2=24", "in step 2, 3 − 2 is 1, not 2"),
        ("6*2", "4/3=1.33", "4 ÷ 3 is 4/3, not 1.33"),
        ("6*2", "3-4=-1.5", "3 − 4 is -1, not -1.5"),
    ],
)
def test_a_typed_slip_is_named_as_the_player_sees_it(played, typed, message):
    moves = play("2 3 4 6 = 24", typed=played).moves
    with pytest.raises(fourops.InputError) as refusal:
        play("2 3 4 6 = 24", moves=moves, typed=typed)
    assert str(refusal.value) == message


def test_typed_steps_may_repeat_the_moves_so_far():
    board = play("2 3 4 6 = 24", moves=["6*4@3,2"], typed="6*4=24; 3-2=1")
    assert texts(board) == ["1", "24"]


def test_the_hints_of_komachi_follow_the_plainest_line(monkeypatch):
    monkeypatch.setattr("fourops.apps.play.round._SECONDS_FOR_THE_EASIEST", None)
    board = play(game="komachi", advise=True)
    while board.advice:
        board = play(game="komachi", moves=board.advice.moves, advise=True)
    steps = [line for line in board.lines if not line.startswith("join")]
    assert steps == ["123 − 45 = 78", "78 − 67 = 11", "11 + 89 = 100"]


def test_komachi_deals_100_unless_another_target_is_wanted():
    assert deal("komachi").puzzles[0].target == 100
    assert deal("komachi", another=True).puzzles[0].target < 100
    assert {puzzle.target for puzzle in deal("komachi", 100).puzzles} == set(range(1, 101))
