"""A round that is being played: one position after another, each exactly known.

A typed step may stand for several moves, since tiles may be equal. So a round stores each move
with the places of the tiles that it takes, as in `6*4@3,2`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fourops.apps.grading.judge import Fault, Judge
from fourops.apps.grading.position import Move, Position, Tile, start_of
from fourops.apps.grading.steps import WrittenStep, readings_of
from fourops.apps.play.continuation import Continuation, Continuing, replay_of
from fourops.apps.play.effort import cost_as_written
from fourops.apps.play.rating import MOST_SOLUTIONS_WEIGHED, can_rate
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.expression import Expression, Operation, Unary
from fourops.models.operators import NEGATION, OPERATORS, UNARY
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.rules import Rules
from fourops.notation.parser import MOST_NUMBERS, parse
from fourops.notation.printer import show

# With powers, roots or many tiles, the easiest solution can take long to find. Then any will do.
_SECONDS_FOR_THE_EASIEST = 2
_STORED = re.compile(r"(.+)@(\d{1,2}(?:,\d{1,2})*)")
# A player has no rules to set.
_SETTING = re.compile(r" without `[^`]*`")


class Key(NamedTuple):
    """Something to do with one tile or two."""

    name: str
    sign: str
    spoken: str
    arity: int
    spell: Callable[..., str]
    """Gives the step as text, from the tiles."""


def keys_under(rules: Rules) -> list[Key]:
    keys = [*map(_binary_key, rules.ops), *map(_unary_key, rules.unary_names)]
    if rules.negation and "minus" not in rules.unary_names:
        keys.append(_unary_key("minus"))
    if rules.concat:
        keys.append(_writing_key("join", "Join", "join digits", "{}{}"))
    if rules.decimal != "none":
        keys.append(_writing_key("point", ".n", "decimal point", ".{}"))
    if rules.decimal != "none" and rules.concat:
        keys.append(_writing_key("point-between", "n.n", "point between digits", "{}.{}"))
    if rules.decimal == "repeating":
        keys.append(_writing_key("repeating", ".(n)", "repeating decimal", ".({})"))
    return keys


def stored(work: Expression, places: Iterable[int]) -> str:
    return f"{show(work)}@{','.join(map(str, places))}"


class Round:
    """Whatever raises InputError leaves the round as it was."""

    def __init__(self, puzzle: Puzzle, task: Task) -> None:
        require_solvable_size(puzzle.numbers)
        self.puzzle = puzzle
        self.judge = Judge(puzzle, task.new_budget().check)
        self.moves: list[Move] = []
        self.task = task
        self._start = start_of(puzzle.numbers)

    @property
    def position(self) -> Position:
        return self.moves[-1].after if self.moves else self._start

    def stored_moves(self) -> tuple[str, ...]:
        return tuple(stored(move.work, move.taken) for move in self.moves)

    def tile_at(self, place: int) -> Tile:
        if place not in range(len(self.position.tiles)):
            raise InputError(f"there is no tile at place {place}")
        return self.position.tiles[place]

    def replay(self, moves: Sequence[str]) -> None:
        for number, move in enumerate(moves, 1):
            try:
                if not (match := _STORED.fullmatch(move)):
                    raise InputError("it is not written as in 6*4@3,2")
                self._play(match[1], tuple(map(int, match[2].split(","))))
            except InputError as error:
                raise InputError(
                    f"move {number}, {quoted(move)}, cannot be played: {error}"
                ) from None

    def tap(self, name: str, places: Sequence[int]) -> None:
        keys = {key.name: key for key in keys_under(self.puzzle.rules)}
        if name not in keys or keys[name].arity != len(places):
            raise InputError(f"these rules have no key {quoted(name)} for so many tiles")
        self._play(keys[name].spell(*map(self.tile_at, places)), tuple(places))

    def type(self, text: str) -> None:
        """One step or several. They may start afresh if they win, or repeat the moves so far."""
        replay, kept = replay_of(text, self.puzzle, self.position), self.moves
        if replay.fault is not None:
            afresh = replay_of(text, self.puzzle)
            # A slip is named in the reading that gets further.
            slips_later = afresh.fault is not None and len(afresh.moves) > len(replay.moves)
            if slips_later or afresh.verdict() or self._is_continued_by(afresh.moves):
                replay, kept = afresh, []
        if replay.fault is not None:
            where = f"in step {len(replay.moves) + 1}, " if replay.moves else ""
            raise InputError(where + _worded(replay.fault))
        moves = [move for move in replay.moves if move.first_step() or self.judge.wins(move.tile)]
        if not moves:
            raise InputError(
                "that is no step; type numbers from the tiles, with signs between them"
            )
        self._keep([*kept, *moves])

    def way_on(self) -> tuple[Continuation, Move | None]:
        """The verdict on the position, and all that is left to do if it is live."""
        history = [[self._start], *([move.after] for move in self.moves)]
        brief = replace(self.task, timeout=_SECONDS_FOR_THE_EASIEST)
        # Where there are too many tiles to rate, each way is listed and weighed as it is written.
        listing = replace(brief, goal="all", limit=MOST_SOLUTIONS_WEIGHED)
        plainest = (brief, True) if can_rate(len(self.position.tiles)) else (listing, False)
        for task, easiest in plainest, (self.task, False):
            continuing = Continuing(self.puzzle, history, task, easiest=easiest)
            if (result := continuing.result()).complete:
                break
        return result, min(continuing.moves, key=_cost_of, default=None)

    def _is_continued_by(self, moves: Sequence[Move]) -> bool:
        played, typed = ([move.tile.tree for move in each] for each in (self.moves, moves))
        return len(typed) > len(played) and typed[: len(played)] == played

    def _play(self, text: str, places: tuple[int, ...]) -> None:
        fault = None
        for reading in readings_of(WrittenStep(parse(text), ()), self.position, self.judge, places):
            if isinstance(reading, Fault):
                fault = fault or reading
            elif reading.taken == places:
                self._keep([*self.moves, reading])
                return
        raise InputError("it does not fit those tiles" if fault is None else _worded(fault))

    def _keep(self, moves: list[Move]) -> None:
        if len(moves) > MOST_NUMBERS:
            raise InputError(f"a round has at most {MOST_NUMBERS} steps; take some back")
        self.moves = moves


def _cost_of(move: Move) -> tuple[float, str]:
    """Ties go by the text, so that the order of the search does not show."""
    return round(cost_as_written(move.work), 6), show(move.work)


def _worded(fault: Fault) -> str:
    return _SETTING.sub("", fault.in_words("unicode"))


def _binary_key(symbol: str) -> Key:
    def spell(left: Tile, right: Tile) -> str:
        return show(Operation(symbol, left.face, right.face))

    operator = OPERATORS[symbol]
    return Key(symbol, operator.unicode, (*operator.words, operator.name)[0], 2, spell)


def _unary_key(name: str) -> Key:
    operator = UNARY[name]

    def spell(tile: Tile) -> str:
        return show(Unary(name, tile.face))

    # Its own sign would look like the key that subtracts.
    sign = "±" if operator is NEGATION else operator.unicode
    return Key(name, sign, (*operator.words, operator.name)[0], 1, spell)


def _writing_key(name: str, sign: str, spoken: str, template: str) -> Key:
    def spell(*tiles: Tile) -> str:
        if any(type(tile.tree) is not int for tile in tiles):
            raise InputError("that works only on digits as they were dealt")
        if re.match(r"0\d", text := template.format(*(tile.tree for tile in tiles))):
            raise InputError("a joined number cannot begin with 0")
        return text

    return Key(name, sign, spoken, template.count("{}"), spell)
