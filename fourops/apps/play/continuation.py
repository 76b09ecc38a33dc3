"""Going on from some steps: the solutions that are left, or where an attempt became hopeless."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby

from fourops.apps.grading.equations import lines_of, pieces_of, read_sides
from fourops.apps.grading.judge import Judge
from fourops.apps.grading.offers import require_harmless
from fourops.apps.grading.position import Move, Position, Tile, start_of
from fourops.apps.grading.steps import Replay, WrittenStep, steps_of
from fourops.apps.grading.verdict import Check
from fourops.apps.play.rating import (
    Hint,
    hint_from,
    hints_at_easiest,
    in_easiest_order,
    require_ratable_size,
)
from fourops.frontend.run import Run
from fourops.frontend.stream import Stream
from fourops.frontend.task import Goal, Task
from fourops.models.arithmetic import evaluate
from fourops.models.errors import InputError, UnfinishedError, UnsupportedError, quoted, reads
from fourops.models.expression import Expression, Leaf, Operation, is_minus, leaf_for, steps
from fourops.models.puzzle import NUMBER_DIGITS, Hand, Number, Puzzle, require_solvable_size
from fourops.models.records import AsJson
from fourops.models.result import Closest, Result, finished
from fourops.models.rules import MOST_NUMBERS, Distinct, Rules
from fourops.notation.parser import MOST_CHARACTERS, Parsed, plain_signs, read_solution
from fourops.notation.printer import Join
from fourops.runtime.budget import Budget
from fourops.search.engine import Search
from fourops.search.ranges import Ranges

# Reads working that leads to a position. Unlike a reply, it may hold nothing that is no step.

Working = str | Sequence[str]

_IN_TURN = re.compile(r"\b(?:first|next|lastly|try|do)\b", re.IGNORECASE)
_JOIN = re.compile(
    r"\b(?:join|write)((?:[ ,]+(?:\d+|and)){1,40}) (?:as|into|=) (\d*\.\(\d+\)|\d*\.?\d+)",
    re.IGNORECASE,
)


def replay_of(working: Working, puzzle: Puzzle, start: Position | None = None) -> Replay:
    """Raises InputError for working that cannot be read. A forbidden step is its `fault`."""
    equations = list(_equations(working))
    # `2*3=6*1=6` is one step or two, so the first reading that is allowed counts.
    replays = []
    for prefer_chain in (False, True):
        steps = [step for sides in equations for step in steps_of(sides, prefer_chain=prefer_chain)]
        replays.append(Replay(steps, puzzle, start))
        if replays[-1].fault is None:
            return replays[-1]
    return replays[0]


def _equations(working: Working) -> Iterator[list[Parsed]]:
    parts = [working] if isinstance(working, str) else working
    if not isinstance(parts, Sequence) or not all(isinstance(part, str) for part in parts):
        raise InputError(
            f"after cannot be {quoted(working)}; give steps as text, or a list of them"
        )
    text = "\n".join(parts)
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the steps are over {MOST_CHARACTERS:,} characters long")
    lines = [line for part in parts for line in lines_of(plain_signs(part), are_steps=True)]
    if text.strip() and not lines:
        raise _no_step(text)
    for line in lines:
        pieces = pieces_of(_JOIN.sub(_joined, line), may_be_listed=len(lines) > 1)
        maths = [piece.math for piece in pieces if piece.math]
        if not maths:
            raise _no_step(line)
        # Only an equation says all that it does. "Add 3" is a step too, which must not be lost.
        for piece in pieces:
            if not piece.is_equation:
                require_harmless(_IN_TURN.sub("", piece.words))
        for math in maths:
            try:
                yield read_sides(math)
            except InputError as error:
                raise InputError(f"the step {quoted(math)} cannot be read: {error}") from None


def _joined(join: re.Match[str]) -> str:
    """As a step, a join is just the number that it writes."""
    if re.findall(r"\d", join[1]) != re.findall(r"\d", join[2]):
        raise InputError(f"{quoted(join[0])} is false, as the digits differ")
    return f"; {join[2]}"


def _no_step(text: str) -> InputError:
    return InputError(f"{quoted(text.strip())} is no step; write one such as 8/3 or 6*4=24")


# Finds the ways to go on from a position.
#
# The tiles are the numbers of a smaller puzzle, which any back end can solve. Its rules cannot see
# inside a result, so it may have more solutions than the position has, but never fewer. The judge
# of steps keeps those that can be played.

# Whatever obeys one of these as a whole obeys it too with each result as one number.
_HOLD_OF_TILES = {
    *("use", "order", "steps", "ops", "brackets", "concat", "negation", "unary", "magnitude"),
    *("decimal", "left_to_right", "stock", "max_brackets"),
}
_LEFT_TO_THE_JUDGE = {"require", "length"}


class _Onward:
    """For one puzzle and one budget. Each method raises UnfinishedError once that is spent."""

    def __init__(self, puzzle: Puzzle, task: Task, budget: Budget) -> None:
        self._puzzle = puzzle
        self._task = task.for_bulk()
        self._budget = budget
        self._judge = Judge(puzzle, budget.check)
        self.model: str | None = None
        """On a solver, the encoding that ran last."""

    def live_among(self, positions: Iterable[Position]) -> Position | None:
        """The first from which the target can be made."""
        return next((position for position in positions if self.first(position)), None)

    def first(self, position: Position) -> Move | None:
        """A way to the target in one move, with the fewest tiles if the back end can tell."""
        may_restart = self._puzzle.rules.use == "repeat" and position.latest is not None
        # With repeats, a player can always start afresh, and that is far quicker to refute.
        if may_restart and self.first(start_of(self._puzzle.numbers)) is None:
            return None
        found = self._one_of(self._smaller(position)).trees
        if not found:
            return None
        return next(self._endings(position, found), None) or next(self.every(position), None)

    def every(self, position: Position) -> Iterator[Move]:
        """Every way, some more than once."""
        task = _task_for(self._task, "all", self._distinct, False)
        run = Run(self._smaller(position), task, self._budget)
        try:
            with closing(run.each()) as trees:
                yield from self._endings(position, trees)
        finally:
            self.model = run.model

    def easiest_first(self, position: Position) -> Iterator[Move]:
        task = replace(self._task, distinct=self._distinct)
        trees = in_easiest_order(self._smaller(position), task, self._budget)
        yield from self._endings(position, trees)
        yield from self.every(position)

    def nearest(self, position: Position) -> Move | None:
        """From a dead end, the nearest miss; of two, that with fewer tiles, then the lower."""
        repeats = self._puzzle.rules.use == "repeat"
        smaller = self._puzzle if repeats else self._smaller(position)
        miss = self._one_of(smaller, closest=True).closest
        if miss is None:
            return None
        trees = [] if repeats or miss.tree is None else [miss.tree]
        if move := next(self.aimed_at(miss.value)._endings(position, trees), None):
            return move
        for values in [[miss.value]] if repeats else self._values_by_distance(smaller):
            moves = [move for value in values if (move := self.aimed_at(value).first(position))]
            if moves:
                return min(moves, key=lambda move: (sum(map(len, move.places)), move.tile.value))
        return None

    def aimed_at(self, target: Fraction) -> "_Onward":
        return _Onward(replace(self._puzzle, target=target), self._task, self._budget)

    @property
    def _distinct(self) -> Distinct:
        """Where only values matter, one member of a class can be played if any can."""
        is_written = self._task.goal != "one" and self._task.distinct == "written"
        return "written" if is_written or self._judge.trees_matter else "algebraic"

    def _smaller(self, position: Position) -> Puzzle:
        if position.latest is None:
            return self._puzzle
        numbers = tuple(map(_number_for, position.tiles))
        return Puzzle(numbers, self._puzzle.target, _rules_for_tiles(self._puzzle.rules))

    def _endings(self, position: Position, trees: Iterable[Expression]) -> Iterator[Move]:
        return (move for tree in trees for move in self._judge.endings(position, tree))

    def _values_by_distance(self, smaller: Puzzle) -> Iterator[list[Fraction]]:
        with closing(Search(smaller.numbers, smaller.rules, self._budget)) as search:
            values = set(Ranges(search).values(None))

        def distance(value: Fraction) -> Fraction:
            self._budget.check()
            return abs(value - smaller.target)

        return (list(tied) for _, tied in groupby(sorted(values, key=distance), key=distance))

    def _one_of(self, smaller: Puzzle, *, closest: bool = False) -> Result:
        task = _task_for(self._task, "one", self._distinct, closest)
        result = Run(smaller, task, self._budget).result()
        self.model = result.model
        return finished(result)


@lru_cache(maxsize=64)
def _task_for(task: Task, goal: Goal, distinct: Distinct, closest: bool) -> Task:
    return replace(task, goal=goal, distinct=distinct, limit=None, closest=closest)


@lru_cache(maxsize=64)
def _rules_for_tiles(rules: Rules) -> Rules:
    if unknown := set(rules.in_effect) - _HOLD_OF_TILES - _LEFT_TO_THE_JUDGE:
        rule = min(unknown)
        raise UnsupportedError(f"there is no going on from a position under `{rule}`", field=rule)
    most = rules.lengths[-1] if rules.use == "repeat" and rules.lengths else None
    return replace(rules, require=(), length=f"1..{most}" if most else None)


def _number_for(tile: Tile) -> Number:
    """A result may be longer than any given number. As a fraction, it is never taken for one."""
    is_long = abs(tile.value) >= 10**NUMBER_DIGITS and not isinstance(tile.tree, Leaf)
    return tile.value if is_long else tile.number


# Solving from a position: its solutions, a hint, the nearest miss, or how far to go back.

History = list[list[Position]]
"""At the start and after each step: the position, and any other that the steps may mean."""


@dataclass(frozen=True)
class Continuation(Result):
    """A result from a position. Its solutions are whole, and hold the steps that were taken."""

    left: Hand = ()
    """The position."""
    undo: int | None = None
    """At a dead end, the fewest steps to take back. None if even all of them would not help."""


@dataclass(frozen=True)
class ContinuationHint(Hint, Continuation):
    """A hint from a position."""


def continued(
    puzzle: Puzzle,
    working: Working,
    task: Task,
    prefer: str | None,
    hint: int | None,
    on_solution: Callable[[str], object] | None,
) -> Result:
    """`solve` after some steps."""
    require_solvable_size(puzzle.numbers)
    history = _history_of(working, puzzle)
    if hint is None:
        return Continuing(puzzle, history, task, easiest=prefer == "easiest").result(on_solution)
    easiest = hints_at_easiest(prefer, len(history[-1][0].tiles))
    continuing = Continuing(puzzle, history, task, easiest=easiest)
    result = continuing.result()
    rest = (step for move in continuing.moves for step in move.single_steps())
    return hint_from(result, hint, rest, ContinuationHint)


@reads("after")
def _history_of(working: Working, puzzle: Puzzle) -> History:
    """Raises InputError for a step that is false, forbidden or unreadable."""
    replay = replay_of(working, puzzle)
    if replay.fault is not None:
        raise InputError(replay.verdict().message)
    later = ([move.after for move in readings] for readings in replay.played())
    return [[start_of(puzzle.numbers)], *later]


class Continuing(Stream):
    """The solutions from the last position of a history."""

    def __init__(self, puzzle: Puzzle, history: History, task: Task, *, easiest: bool) -> None:
        *self._earlier, self._positions = history
        if easiest:
            require_ratable_size(len(self._positions[0].tiles))
        task = task.for_bulk()
        super().__init__(puzzle, task, task.backend, task.new_budget())
        self._easiest = easiest
        self._onward = _Onward(puzzle, task, self.budget)
        self._moves: dict[Expression, Move] = {}
        self._undo: int | None = None

    @property
    def moves(self) -> list[Move]:
        """For each solution of the result, all that leads from the position to it."""
        return [self._moves[tree] for tree in self.trees]

    def result(self, on_solution: Callable[[str], object] | None = None) -> Continuation:
        result = super().result(on_solution)
        position = self._moves[self.trees[0]].before if self.trees else self._positions[0]
        return Continuation(**vars(result), left=position.left, undo=self._undo)

    def _source(self) -> Iterator[Expression]:
        for move in self._ways_on():
            self._moves.setdefault(move.tile.tree, move)
            yield move.tile.tree

    def _ways_on(self) -> Iterable[Move]:
        onward, positions = self._onward, self._positions
        if self.task.goal == "one":
            return filter(None, [self._best(onward, positions)])
        ways = onward.easiest_first if self._easiest else onward.every
        return (move for position in positions if onward.first(position) for move in ways(position))

    def _best(self, onward: _Onward, positions: Iterable[Position]) -> Move | None:
        for position in positions:
            if (first := onward.first(position)) is not None:
                ways = onward.easiest_first(position)
                if not self._easiest:
                    ways = chain([first], onward.every(position))
                return next((move for move in ways if not _goes_round(move)), first)
        return None

    def _conclude(self) -> None:
        for count, positions in enumerate(reversed(self._earlier), 1):
            if self._onward.live_among(positions) is not None:
                self._undo = count
                break
        super()._conclude()

    def _nearest_miss(self) -> Closest | None:
        misses = filter(None, map(self._onward.nearest, self._positions))
        move = min(misses, key=lambda move: abs(move.tile.value - self.puzzle.target), default=None)
        if move is None:
            return None
        if self._easiest:
            move = self._best(self._onward.aimed_at(move.tile.value), [move.before]) or move
        return self._as_closest(move.tile.tree, move.tile.value)

    def _close(self) -> None:
        self.model = self._onward.model


def _goes_round(move: Move) -> bool:
    """Whether it takes a minus off again, or makes what is there. Such hints might never end."""
    there = [tile for tile in move.before.tiles if not tile.is_given]
    negated = {tile.face for tile in there if is_minus(tile.tree)}
    made = {tile.tree for tile in there}
    return any(
        (is_minus(step) and step.operand in negated)
        or (step.number if isinstance(step, Join) else step) in made
        for step in move.single_steps()
    )


# Follows an answer step by step, to find where it became hopeless.

_FEW_TILES = 4


@dataclass(frozen=True, slots=True)
class TracedStep(AsJson):
    text: str
    left: Hand
    """The position after it."""
    solvable: bool | None
    """Whether the target can be made from there; None if that was not known in time."""


@dataclass(frozen=True)
class Trace(Check):
    """A verdict, with each step up to the first that is false or forbidden."""

    trace: tuple[TracedStep, ...] = ()
    dead_end: int | None = None
    """The first step, from 1, after which the target is known to be out of reach."""


def traced(check: Check, puzzle: Puzzle, task: Task) -> Trace:
    """The task gives the back end, and one budget for all of the steps."""
    try:
        played = check.played or Replay(list(_steps_of(check, puzzle)), puzzle).played()
    except InputError:
        return Trace(**vars(check))
    moves = [readings[0] for readings in played]
    lefts = [move.after.left for move in moves]
    solvable: list[bool | None] = [True if check.correct else None] * len(lefts)
    if not check.correct:
        onward = _Onward(puzzle, task, task.new_budget())
        with suppress(UnfinishedError):
            for at in _order_to_ask(lefts):
                if solvable[at] is not None:
                    continue
                # What leads to a live position is live, and what follows a dead end is dead.
                if (live := onward.live_among(move.after for move in played[at])) is not None:
                    lefts[at], solvable[: at + 1] = live.left, [True] * (at + 1)
                else:
                    solvable[at:] = [False] * len(solvable[at:])
    trace = tuple(map(TracedStep, (move.line() for move in moves), lefts, solvable))
    dead_end = solvable.index(False) + 1 if False in solvable else None
    return Trace(**vars(check), trace=trace, dead_end=dead_end)


def _order_to_ask(lefts: list[Hand]) -> list[int]:
    """Most attempts fail early, so small positions go in turn. Large ones may take all the time."""
    small = [at for at, left in enumerate(lefts) if len(left) <= _FEW_TILES]
    large = [at for at, left in enumerate(lefts) if _FEW_TILES < len(left) <= MOST_NUMBERS]
    return small + large[::-1]


def _steps_of(check: Check, puzzle: Puzzle) -> Iterator[WrittenStep]:
    """Those of an answer that is one expression, as far as they have values."""
    if check.expression is None:
        return
    with suppress(ArithmeticError):
        for step in steps(read_solution(check.expression, puzzle)):
            work: Expression
            if isinstance(step, Operation):
                work = Operation(step.operator, _as_number(step.left), _as_number(step.right))
            else:
                work = step._replace(operand=_as_number(step.operand))
            yield WrittenStep(Parsed(work), ())


def _as_number(node: Expression) -> Leaf:
    if isinstance(node, Leaf):
        return node
    value = evaluate(node)
    return leaf_for(value.numerator if value.denominator == 1 else value)
