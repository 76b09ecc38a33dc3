"""Solving from a position: its solutions, a hint, the nearest miss, or how far to go back."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from fourops.frontend.task import Task
from fourops.grading.position import Move, Position, start_of
from fourops.models.distinct import EssentialClasses, class_key
from fourops.models.errors import InputError, UnfinishedError
from fourops.models.expression import Expression, Negation
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.records import in_json
from fourops.models.result import Closest, Result, Status, fields_of
from fourops.notation.printer import show
from fourops.positions.onward import Onward
from fourops.positions.reading import Working, replay_of
from fourops.teaching.solving import Hint, hint_from, hints_at_easiest
from fourops.teaching.ways import require_ratable_size
from fourops.teaching.working import Join

History = list[list[Position]]
"""At the start and after each step: the position, and any other that the steps may mean."""


@dataclass(frozen=True)
class Continuation(Result):
    """A result from a position. Its solutions are whole, and hold the steps that were taken."""

    left: Hand = in_json("always", default=(), kw_only=True)
    """The position."""
    undo: int | None = in_json("always", default=None, kw_only=True)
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
) -> Continuation:
    """`solve` after some steps."""
    history = _history_of(working, puzzle)
    if hint is None:
        return Continuing(puzzle, history, task, easiest=prefer == "easiest").result(on_solution)
    easiest = hints_at_easiest(prefer, len(history[-1][0].tiles))
    return Continuing(puzzle, history, task, easiest=easiest).hint(hint)


def _history_of(working: Working, puzzle: Puzzle) -> History:
    """Raises InputError for a step that is false, forbidden or unreadable."""
    require_solvable_size(puzzle.numbers)
    replay = replay_of(working, puzzle)
    if replay.fault is not None:
        raise InputError(replay.verdict().message)
    later = ([move.after for move in readings] for readings in replay.played())
    return [[start_of(puzzle.numbers)], *later]


class Continuing:
    """One task from the last position of a history."""

    def __init__(self, puzzle: Puzzle, history: History, task: Task, *, easiest: bool) -> None:
        if easiest:
            require_ratable_size(len(history[-1][0].tiles))
        self._puzzle = puzzle
        self._history = history
        self._task = task
        self._easiest = easiest
        self._budget = task.new_budget()
        self._onward = Onward(puzzle, task, self._budget)
        self._is_dead_end = False
        self._closest: Closest | None = None
        self._undo: int | None = None
        self.moves: list[Move] = []
        """For each solution of the result, all that leads from the position to it."""

    def result(self, on_solution: Callable[[str], object] | None = None) -> Continuation:
        task, stopped = self._task, None
        try:
            for move in islice(self._solutions(), 1 if task.goal == "one" else task.limit):
                self.moves.append(move)
                if on_solution is not None:
                    on_solution(show(move.tile.tree))
            if not self.moves:
                self._is_dead_end = True
                self._undo = self._steps_to_take_back()
            if task.closest:
                self._closest = self._nearest_miss()
        except UnfinishedError as error:
            stopped = error
        return self._result(stopped)

    def hint(self, most_steps: int) -> ContinuationHint:
        result = self.result()
        working = list(self.moves[0].single_steps()) if self.moves else []
        hint = hint_from(result, most_steps, working)
        return ContinuationHint(
            **fields_of(hint),
            steps=hint.steps,
            steps_left=hint.steps_left,
            step_trees=hint.step_trees,
            left=result.left,
            undo=result.undo,
        )

    def _solutions(self) -> Iterator[Move]:
        onward, positions = self._onward, self._history[-1]
        if self._task.goal == "one":
            if (move := self._best(onward, positions)) is not None:
                yield move
            return
        ways = onward.easiest_first if self._easiest else onward.every
        live = (position for position in positions if onward.first(position))
        moves = self._without_twins(move for position in live for move in ways(position))
        yield from self._essential(moves) if self._task.distinct == "essential" else moves

    def _best(self, onward: Onward, positions: Iterable[Position]) -> Move | None:
        for position in positions:
            if (first := onward.first(position)) is not None:
                ways = onward.easiest_first(position)
                if not self._easiest:
                    ways = chain([first], onward.every(position))
                return next((move for move in ways if not _goes_round(move)), first)
        return None

    def _without_twins(self, moves: Iterable[Move]) -> Iterator[Move]:
        seen: set[Hashable] = set()
        for move in moves:
            key = class_key(move.tile.tree, self._task.distinct, self._puzzle.rules)
            if key not in seen:
                seen.add(key)
                yield move

    def _essential(self, moves: Iterable[Move]) -> Iterator[Move]:
        classes = EssentialClasses(self._puzzle.rules, self._budget.check)
        by_tree: dict[Expression, Move] = {}
        for move in moves:
            classes.add(move.tile.tree)
            by_tree[move.tile.tree] = move
        return (by_tree[group[0]] for group in classes.groups())

    def _steps_to_take_back(self) -> int | None:
        for count, positions in enumerate(reversed(self._history[:-1]), 1):
            if self._onward.live_among(positions) is not None:
                return count
        return None

    def _nearest_miss(self) -> Closest | None:
        target = self._puzzle.target
        misses = self.moves[:1] or filter(None, map(self._onward.nearest, self._history[-1]))
        move = min(misses, key=lambda move: abs(move.tile.value - target), default=None)
        if move is None:
            return None
        if self._easiest and not self.moves:
            move = self._best(self._onward.aimed_at(move.tile.value), [move.before]) or move
        value, tree = move.tile.value, move.tile.tree
        return Closest(value, abs(value - target), show(tree), tree=tree)

    def _result(self, stopped: UnfinishedError | None) -> Continuation:
        puzzle, task = self._puzzle, self._task
        trees = tuple(move.tile.tree for move in self.moves)
        unsolved = Status.UNSOLVABLE if self._is_dead_end else Status.UNKNOWN
        is_counted = task.goal != "one" and (bool(trees) or self._is_dead_end)
        result = Continuation(
            numbers=puzzle.numbers,
            target=puzzle.target,
            rules=puzzle.rules,
            backend=self._onward.backend,
            status=Status.SOLVED if trees else unsolved,
            solutions=tuple(map(show, trees)),
            count=len(trees) if is_counted else None,
            distinct=task.distinct,
            complete=True,
            seconds=self._budget.elapsed,
            closest=self._closest,
            trees=trees,
            left=(self.moves[0].before if trees else self._history[-1][0]).left,
            undo=self._undo,
        )
        if stopped is not None:
            return replace(
                result, complete=False, message=str(stopped), stopped_by=stopped.stopped_by
            )
        if len(trees) == task.limit:
            return replace(result, complete=False, stopped_by="limit")
        return result


def _goes_round(move: Move) -> bool:
    """Whether it takes a minus off again, or makes what is there. Such hints might never end."""
    there = [tile for tile in move.before.tiles if not tile.is_given]
    negated = {tile.face for tile in there if isinstance(tile.tree, Negation)}
    made = {tile.tree for tile in there}
    return any(
        (isinstance(step, Negation) and step.operand in negated)
        or (step.number if isinstance(step, Join) else step) in made
        for step in move.single_steps()
    )
