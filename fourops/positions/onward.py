"""Finds the ways to go on from a position.

The tiles are the numbers of a smaller puzzle, which any back end can solve. Its rules cannot see
inside a result, so it may have more solutions than the position has, but never fewer. The judge
of steps keeps those that can be played.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from fourops.frontend.run import Run
from fourops.frontend.task import Goal, Task
from fourops.grading.judge import Judge
from fourops.grading.position import Move, Position, Tile, start_of
from fourops.models.errors import UnfinishedError, UnsupportedError
from fourops.models.expression import Expression, Leaf
from fourops.models.puzzle import NUMBER_DIGITS, Number, Puzzle
from fourops.models.result import Result
from fourops.models.rules import Distinct, Rules
from fourops.runtime.budget import Budget
from fourops.search.engine import Search
from fourops.teaching.solving import in_easiest_order

# Whatever obeys one of these as a whole obeys it too with each result as one number.
_HOLD_OF_TILES = {
    *("use", "order", "steps", "ops", "brackets", "concat", "negation", "unary", "magnitude"),
    *("decimal", "left_to_right", "stock", "max_brackets"),
}
_LEFT_TO_THE_JUDGE = {"require", "length"}


class Onward:
    """For one puzzle and one budget. Each method raises UnfinishedError once that is spent."""

    def __init__(self, puzzle: Puzzle, task: Task, budget: Budget) -> None:
        self._puzzle = puzzle
        self._task = task = task.for_bulk()
        self._budget = budget
        self._judge = Judge(puzzle, budget.check)
        self.backend = task.backend
        """The one that answered last."""

    def live_among(self, positions: Iterable[Position]) -> Position | None:
        """The first from which the target can be made."""
        return next((position for position in positions if self.first(position)), None)

    def first(self, position: Position) -> Move | None:
        """A way to the target in one move, with the fewest tiles if the back end can tell."""
        may_restart = self._puzzle.rules.use == "repeat" and position.latest is not None
        # With repeats, a player can always start afresh, and that is far quicker to refute.
        if may_restart and self.first(start_of(self._puzzle.numbers)) is None:
            return None
        found = self._finished(self._run(self._smaller(position), "one")).trees
        if not found:
            return None
        return next(self._endings(position, found), None) or next(self.every(position), None)

    def every(self, position: Position) -> Iterator[Move]:
        """Every way, some more than once."""
        return self._endings(position, self._listed(self._smaller(position)))

    def easiest_first(self, position: Position) -> Iterator[Move]:
        task = replace(self._task, distinct=self._distinct)
        trees = in_easiest_order(self._smaller(position), task, self._budget)
        yield from self._endings(position, trees)
        yield from self.every(position)

    def nearest(self, position: Position) -> Move | None:
        """From a dead end, the nearest miss; of two, that with fewer tiles, then the lower."""
        repeats = self._puzzle.rules.use == "repeat"
        smaller = self._puzzle if repeats else self._smaller(position)
        miss = self._finished(self._run(smaller, "one", closest=True)).closest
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

    def aimed_at(self, target: Fraction) -> "Onward":
        return Onward(replace(self._puzzle, target=target), self._task, self._budget)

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

    def _listed(self, smaller: Puzzle) -> Iterator[Expression]:
        run = self._run(smaller, "all")
        with closing(run.solutions()) as solutions:
            for _ in solutions:
                yield next(reversed(run.classes.values()))
        self._finished(run)

    def _values_by_distance(self, smaller: Puzzle) -> Iterator[list[Fraction]]:
        with closing(Search(smaller.numbers, smaller.rules, self._budget)) as search:
            values = set(search.values(None))

        def distance(value: Fraction) -> Fraction:
            self._budget.check()
            return abs(value - smaller.target)

        return (list(tied) for _, tied in groupby(sorted(values, key=distance), key=distance))

    def _run(self, smaller: Puzzle, goal: Goal, *, closest: bool = False) -> Run:
        run = Run(smaller, _task_for(self._task, goal, self._distinct, closest), self._budget)
        self.backend = run.backend
        return run

    def _finished(self, run: Run) -> Result:
        result = run.result()
        if result.message is not None:
            raise UnfinishedError(result.message, result.stopped_by or "other")
        return result


@lru_cache(maxsize=64)
def _task_for(task: Task, goal: Goal, distinct: Distinct, closest: bool) -> Task:
    return replace(task, goal=goal, distinct=distinct, limit=None, closest=closest)


@lru_cache(maxsize=64)
def _rules_for_tiles(rules: Rules) -> Rules:
    if unknown := set(rules.in_effect) - _HOLD_OF_TILES - _LEFT_TO_THE_JUDGE:
        raise UnsupportedError(f"there is no going on from a position under `{min(unknown)}`")
    most = rules.lengths[-1] if rules.use == "repeat" and rules.lengths else None
    return replace(rules, require=(), length=f"1..{most}" if most else None)


def _number_for(tile: Tile) -> Number:
    """A result may be longer than any given number. As a fraction, it is never taken for one."""
    is_long = abs(tile.value) >= 10**NUMBER_DIGITS and not isinstance(tile.tree, Leaf)
    return tile.value if is_long else tile.number
