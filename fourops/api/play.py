"""For the page: dealing puzzles, and the board of a round."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Unpack

from fourops import options as opt
from fourops.api.bulk import Level, as_span, sheet
from fourops.apps.data.deal import Request, generate_puzzles
from fourops.apps.data.deck import Deck
from fourops.apps.play.board import Board, board_of
from fourops.apps.play.round import Round
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.games import Game, RuleOptions, game_of
from fourops.models.records import AsJson
from fourops.models.result import Result
from fourops.notation.puzzle_text import read_puzzle, read_range
from fourops.options import Option
from fourops.runtime.executors import Placement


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
    task = Task(backend="search", timeout=timeout, memory=memory)
    round = Round(read_puzzle(numbers, target, game_of(**rules)), task)
    round.replay(moves)
    if typed is not None:
        round.type(typed)
    if key is not None:
        round.tap(key, tiles)
    return board_of(round, declared, advise=advise)
