"""For the page: dealing puzzles, and the board of a round."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from typing import Annotated, Unpack

from fourops import options as opt
from fourops.api.bulk import Level, as_span, sheet
from fourops.apps.data.deal import Request, generate_puzzles
from fourops.apps.data.deck import Deck
from fourops.apps.grading.position import Tile
from fourops.apps.grading.verdict import fault_of
from fourops.apps.play.round import Round, keys_under, stored
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.expression import Leaf
from fourops.models.games import Game, RuleOptions, game_of
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson
from fourops.models.result import Result, Status
from fourops.models.rules import Rules
from fourops.notation.printer import line_of, show, show_value
from fourops.notation.puzzle_text import read_puzzle, read_range
from fourops.notation.wording import plain_rules, plural
from fourops.options import Option
from fourops.runtime.executors import Placement

# Dealing for the page, where a player picks no more than a game, a level and a year.


@dataclass(frozen=True, slots=True)
class Deal(AsJson):
    puzzles: tuple[Result, ...]
    """As many as were asked for, or all that there are."""
    sheet: str | None


def takes_a_year(game: Game) -> bool:
    return game.reaches_targets and game.numbers is None


def deal(
    game: Annotated[str, Option("The game to play.", http=True)],
    n: Annotated[int, Option("How many puzzles.", http=True)] = 1,
    *,
    level: Level = None,
    year: Annotated[
        int | str | None,
        Option("For games with the digits of a year; by default, this one.", http=True),
    ] = None,
    another: Annotated[
        bool, Option("In a game that is one puzzle, deal another target.", http=True)
    ] = False,
    as_sheet: Annotated[
        bool, Option("Add the puzzles as a sheet to print, in HTML.", http=True)
    ] = False,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    progress: opt.Progress = None,
) -> Deal:
    """Deal solvable puzzles of a game, to play or as a sheet to print.

    Raises:
        InputError: An option is bad, or the game has no such puzzle.
        UnfinishedError: A puzzle got no verdict.
    """
    chosen = game_of(game=game)
    digits = (
        _digits_of(date.today().year if year is None else year) if takes_a_year(chosen) else None
    )
    deck = Deck(chosen, digits, targets=_targets_of(chosen, n, another))
    request = Request(
        decks=[deck],
        count=min(n, deck.puzzle_count),
        takes_fewer=True,
        seed=secrets.randbits(32),
        unsolvable=0,
        levels=None if level is None else read_range("level", as_span(level)),
        unique=False,
        shuffle=deck.hand_count > 1,
        explain=as_sheet,
        task=Task(backend="search", timeout=timeout, memory=memory),
        placement=Placement(jobs=1),
    )
    puzzles = generate_puzzles(request, None, progress)
    if not puzzles:
        raise InputError("there is no puzzle of this `level`; pick another", field="level")
    if digits is not None:
        puzzles = [replace(puzzle, numbers=digits) for puzzle in puzzles]
    page = sheet(puzzles, timeout=timeout, memory=memory) if as_sheet else None
    return Deal(tuple(puzzles), page)


def _targets_of(game: Game, n: int, another: bool) -> range | None:
    """A game that is one puzzle gives more by taking lower targets."""
    if game.numbers is None or game.target is None:
        return None
    if another:
        return range(1, game.target)
    return range(1, game.target + 1) if n > 1 else None


def _digits_of(year: int | str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{4}", text := str(year).strip()):
        raise InputError.about_value("year", year, "give four digits")
    return tuple(map(int, text))


# A round of a game, for the page: it sends the moves so far, and draws what comes back.


@dataclass(frozen=True, slots=True)
class ShownTile(AsJson):
    text: str
    is_result: bool
    is_answer: bool
    """Whether it obeys the rules as a whole expression, so that it can be declared."""


@dataclass(frozen=True, slots=True)
class ShownKey(AsJson):
    name: str
    sign: str
    spoken: str
    arity: int


@dataclass(frozen=True, slots=True)
class Advice(AsJson):
    text: str
    moves: tuple[str, ...] | None = None
    """The moves of the round once it has been followed."""


@dataclass(frozen=True, slots=True)
class Board(AsJson):
    numbers: Hand
    target: Fraction
    rules: Rules
    plain_rules: tuple[str, ...]
    keys: tuple[ShownKey, ...]
    moves: tuple[str, ...]
    lines: tuple[str, ...]
    """The moves as people write them."""
    tiles: tuple[ShownTile, ...]
    latest: int | None
    """The place of the tile that was made or declared last."""
    is_won: bool
    remark: str | None
    advice: Advice | None


def play(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    moves: Annotated[
        Sequence[str], Option("The moves so far, as the last reply gave them.", http=True)
    ] = (),
    typed: Annotated[
        str | None, Option("A step to play, or several, as `solve` reads `after`.", http=True)
    ] = None,
    key: Annotated[
        str | None,
        Option("The name of one of the reply's `keys`, to play on the `tiles`.", http=True),
    ] = None,
    tiles: Annotated[
        Sequence[int], Option("The places of the tiles for the `key`, from 0.", http=True)
    ] = (),
    declared: Annotated[
        int | None, Option("The place of the tile that the player stops at.", http=True)
    ] = None,
    advise: Annotated[
        bool, Option("Give the next step, or at a dead end how far to go back.", http=True)
    ] = False,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Board:
    """The board after the moves so far, and after one more if that is typed or tapped.

    Raises:
        InputError: The puzzle is bad, or a move is false, forbidden or unreadable.
    """
    puzzle = read_puzzle(numbers, target, game_of(**rules))
    task = Task(backend="search", timeout=timeout, memory=memory)
    round = Round(puzzle, task)
    round.replay(moves)
    if typed is not None:
        round.type(typed)
    if key is not None:
        round.tap(key, tiles)
    latest = round.position.latest if declared is None else declared
    tile = None if latest is None else round.tile_at(latest)
    is_won = tile is not None and round.judge.wins(tile)
    if is_won:
        remark: str | None = f"You made {_value(puzzle.target)}. Well done!"
    elif tile is not None and declared is not None:
        remark = _outcome(tile, puzzle, task)
    else:
        remark = None if tile is None else _remark(tile, round)
    return Board(
        puzzle.numbers,
        puzzle.target,
        puzzle.rules,
        tuple(plain_rules(puzzle.rules)),
        keys=tuple(ShownKey(k.name, k.sign, k.spoken, k.arity) for k in keys_under(puzzle.rules)),
        moves=_moves_of(round),
        lines=tuple(move.line("unicode") for move in round.moves),
        tiles=tuple(_shown(each, puzzle) for each in round.position.tiles),
        latest=latest,
        is_won=is_won,
        remark=remark,
        advice=_advice(round) if advise and not is_won else None,
    )


def _moves_of(round: Round) -> tuple[str, ...]:
    return tuple(stored(move.work, move.taken) for move in round.moves)


def _value(value: Fraction) -> str:
    return show_value(value, "unicode")


def _shown(tile: Tile, puzzle: Puzzle) -> ShownTile:
    is_written = isinstance(tile.tree, Leaf) and not isinstance(tile.tree, Fraction)
    text = show(tile.tree) if is_written else _value(tile.value)
    return ShownTile(text, not isinstance(tile.tree, Leaf), _is_answer(tile, puzzle))


def _is_answer(tile: Tile, puzzle: Puzzle) -> bool:
    return fault_of(tile.tree, replace(puzzle, target=tile.value)) is None


def _remark(tile: Tile, round: Round) -> str | None:
    """On the latest result, which does not win."""
    puzzle = round.puzzle
    if tile.value == puzzle.target:
        fault = fault_of(tile.tree, puzzle)
        assert fault is not None
        is_early = puzzle.rules.use == "all" and len(round.position.tiles) > 1
        why = "every number must be used" if is_early else fault.wording
        return f"That is {_value(tile.value)}, but {why}."
    if len(round.position.tiles) == 1:
        return f"That makes {_value(tile.value)}, not {_value(puzzle.target)}."
    return None


def _outcome(tile: Tile, puzzle: Puzzle, task: Task) -> str:
    if not _is_answer(tile, puzzle):
        raise InputError(f"{_value(tile.value)} cannot be declared, as it is no whole answer")
    distance = abs(tile.value - puzzle.target)
    declared = f"You declared {_value(tile.value)}, which is {_value(distance)} away."
    best = Run(puzzle, replace(task, closest=True)).result().closest
    if best is None or best.tree is None:
        return f"{declared} The best possible was not found in time."
    if best.distance == distance:
        return f"{declared} Nothing comes closer."
    return f"{declared} The best possible is {show(best.tree, 'unicode')} = {_value(best.value)}."


def _advice(round: Round) -> Advice:
    result, rest = round.way_on()
    moves = _moves_of(round)
    if rest is not None and (first := rest.first_step()) is not None:
        step = next(rest.single_steps())
        return Advice(f"Next: {line_of(step, 'unicode')}", (*moves, stored(*first)))
    if rest is not None:
        text = f"{_value(rest.tile.value)} is there already."
        return Advice(text, (*moves, stored(rest.work, rest.taken)))
    if result.undo is not None:
        text = f"This is a dead end. Take back {plural(result.undo, 'step')}."
        return Advice(text, moves[: -result.undo])
    if result.complete:
        return Advice("This puzzle has no solution.")
    if result.status is Status.UNSOLVABLE:
        return Advice("This is a dead end. How far to go back was not found in time.")
    return Advice("No hint was found in time.")
