"""Dealing for the page, where a player picks no more than a game, a level and a year."""

import re
import secrets
from dataclasses import dataclass, replace
from datetime import date

from fourops.api.many import as_span
from fourops.api.teaching import sheet
from fourops.apps.data.deal import Request, generate_puzzles
from fourops.apps.data.deck import Deck
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.games import Game, game_of
from fourops.models.records import AsJson
from fourops.models.result import Result
from fourops.notation.puzzle_text import Span, read_range
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from fourops.runtime.executors import Placement, Progress


@dataclass(frozen=True, slots=True)
class Deal(AsJson):
    puzzles: tuple[Result, ...]
    """As many as were asked for, or all that there are."""
    sheet: str | None


def takes_a_year(game: Game) -> bool:
    return game.reaches_targets and game.numbers is None


def deal(
    game: str,
    n: int = 1,
    *,
    level: int | Span | None = None,
    year: int | str | None = None,
    another: bool = False,
    as_sheet: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    progress: Progress | None = None,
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
        raise InputError("there is no puzzle of this `level`; pick another")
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
        raise InputError(f"year cannot be {quoted(year)}; give four digits")
    return tuple(map(int, text))
