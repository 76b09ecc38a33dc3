"""Solving for a person: the easiest solution first, or only its first steps."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.distinct import EssentialClasses
from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression, Step, steps
from fourops.models.puzzle import Puzzle
from fourops.models.records import in_json
from fourops.models.result import Closest, Result, Status, fields_of
from fourops.notation.printer import show
from fourops.runtime.budget import Budget
from fourops.teaching.listing import full_listing, listed, listing_to_rate
from fourops.teaching.ways import Ways, by_cost_as_written, can_rate, require_ratable_size
from fourops.teaching.working import Join, line_of


@dataclass(frozen=True)
class Hint(Result):
    """A result that keeps its solution back: `solutions` and `trees` are empty."""

    steps: tuple[str, ...] = ()
    """The first steps, and never the last."""
    steps_left: int | None = None
    step_trees: tuple[Step | Join, ...] = in_json("never", default=(), compare=False, repr=False)
    """What each of the `steps` has built."""


def hints_at_easiest(prefer: str | None, size: int) -> bool:
    return prefer == "easiest" or (prefer is None and can_rate(size))


def hint_from(
    result: Result, most_steps: int, working: Sequence[Step | Join] | None = None
) -> Hint:
    """`working` is the steps that lead to the solution, if those are not just its own."""
    withheld = fields_of(replace(result, solutions=(), trees=()))
    if not result.trees:
        return Hint(**withheld)
    if working is None:
        working = list(steps(result.trees[0]))
    shown = working[:-1][:most_steps]
    return Hint(
        **withheld,
        steps=tuple(map(line_of, shown)),
        steps_left=len(working) - len(shown),
        step_trees=tuple(shown),
    )


def easiest_result(puzzle: Puzzle, task: Task) -> Result:
    """What `Run` would give, but with the easiest solutions first, each in its easiest order."""
    require_ratable_size(len(puzzle.numbers))
    task = task.for_bulk()
    budget = task.new_budget()
    # The verdict, and the nearest miss if that is wanted.
    result = Run(puzzle, replace(task, goal="one", limit=None), budget).result()
    try:
        if result.status is Status.SOLVED:
            result = _with_easiest(result, puzzle, task, budget)
        elif result.status is Status.UNSOLVABLE and task.goal != "one":
            result = replace(result, count=0)
        if result.closest is not None:
            result = replace(result, closest=_easiest_miss(result, puzzle, task, budget))
    except UnfinishedError as error:
        result = replace(
            result,
            status=Status.UNSOLVABLE if result.status is Status.UNSOLVABLE else Status.UNKNOWN,
            solutions=(),
            trees=(),
            closest=None,
            complete=False,
            message=str(error),
            stopped_by=error.stopped_by,
        )
    return replace(result, seconds=budget.elapsed)


def easiest_solution(puzzle: Puzzle, task: Task, budget: Budget) -> Expression:
    """For a puzzle that is known to have a solution."""
    return next(Ways(puzzle, listing_to_rate(puzzle, task, budget), budget).easiest_first())


def _with_easiest(result: Result, puzzle: Puzzle, task: Task, budget: Budget) -> Result:
    is_listing = task.goal != "one"
    most = min(task.limit or sys.maxsize, sys.maxsize) if is_listing else 1
    trees = tuple(islice(in_easiest_order(puzzle, task, budget), most))
    is_cut_short = len(trees) == task.limit
    return replace(
        result,
        solutions=tuple(map(show, trees)),
        trees=trees,
        count=len(trees) if is_listing else None,
        complete=not is_cut_short,
        stopped_by="limit" if is_cut_short else None,
    )


def in_easiest_order(puzzle: Puzzle, task: Task, budget: Budget) -> Iterable[Expression]:
    """If only one solution is wanted, these may be just the plainer ones."""
    if task.goal == "one":
        return Ways(puzzle, listing_to_rate(puzzle, task, budget), budget).easiest_first()
    if task.distinct == "written":
        trees = listed(puzzle, task, "written", budget)
        return [tree for _, tree in by_cost_as_written(trees, budget)]
    ways = Ways(puzzle, full_listing(puzzle, task, budget), budget)
    if task.distinct == "algebraic":
        return ways.easiest_first()
    classes = EssentialClasses(puzzle.rules, budget.check)
    for tree in ways.easiest_first():
        classes.add(tree)
    return [group[0] for group in classes.groups()]


def _easiest_miss(result: Result, puzzle: Puzzle, task: Task, budget: Budget) -> Closest:
    assert result.closest is not None
    if result.trees:
        tree = result.trees[0]
    else:
        tree = easiest_solution(replace(puzzle, target=result.closest.value), task, budget)
    return replace(result.closest, solution=show(tree), tree=tree)
