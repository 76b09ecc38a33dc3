"""What the page draws of a round: its tiles and keys, a remark on the latest, and advice."""

from dataclasses import dataclass, replace
from fractions import Fraction

from fourops.apps.grading.position import Tile
from fourops.apps.grading.verdict import fault_of
from fourops.apps.play.round import Round, keys_under, stored
from fourops.frontend.run import Run
from fourops.models.errors import InputError
from fourops.models.expression import Leaf
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson
from fourops.models.result import Status
from fourops.models.rules import Rules
from fourops.notation.printer import line_of, show, show_value
from fourops.notation.wording import plain_rules, plural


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


def board_of(round: Round, declared: int | None, *, advise: bool) -> Board:
    """`declared` is the place of the tile that the player stops at."""
    puzzle = round.puzzle
    latest = round.position.latest if declared is None else declared
    tile = None if latest is None else round.tile_at(latest)
    is_won = tile is not None and round.judge.wins(tile)
    remark = None
    if is_won:
        remark = f"You made {_value(puzzle.target)}. Well done!"
    elif tile is not None:
        remark = _remark(tile, round) if declared is None else _outcome(tile, round)
    return Board(
        puzzle.numbers,
        puzzle.target,
        puzzle.rules,
        tuple(plain_rules(puzzle.rules)),
        keys=tuple(ShownKey(k.name, k.sign, k.spoken, k.arity) for k in keys_under(puzzle.rules)),
        moves=round.stored_moves(),
        lines=tuple(move.line("unicode") for move in round.moves),
        tiles=tuple(_shown(each, puzzle) for each in round.position.tiles),
        latest=latest,
        is_won=is_won,
        remark=remark,
        advice=_advice(round) if advise and not is_won else None,
    )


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


def _outcome(tile: Tile, round: Round) -> str:
    """On a tile that is declared, and does not win."""
    puzzle = round.puzzle
    if not _is_answer(tile, puzzle):
        raise InputError(f"{_value(tile.value)} cannot be declared, as it is no whole answer")
    distance = abs(tile.value - puzzle.target)
    declared = f"You declared {_value(tile.value)}, which is {_value(distance)} away."
    best = Run(puzzle, replace(round.task, closest=True)).result().closest
    if best is None or best.tree is None:
        return f"{declared} The best possible was not found in time."
    if best.distance == distance:
        return f"{declared} Nothing comes closer."
    return f"{declared} The best possible is {show(best.tree, 'unicode')} = {_value(best.value)}."


def _advice(round: Round) -> Advice:
    result, rest = round.way_on()
    moves = round.stored_moves()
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
