"""A puzzle's difficulty and level, with its easiest solution and the reasons."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from math import exp, log

from fourops.frontend.task import Task
from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson, in_json
from fourops.models.result import IS_SOLVABLE, Status, truth_of
from fourops.models.rules import Rules
from fourops.notation.printer import explain, show
from fourops.teaching.effort import WEIGHTS, cost_of_copying
from fourops.teaching.listing import listing_to_rate
from fourops.teaching.reasons import reasons
from fourops.teaching.ways import Ways, require_ratable_size

LEVELS = range(1, 6)

# Longer hands take more steps, so on one scale nearly every Countdown round would be at level 5.
_LEVEL_STARTS = {4: (6.0, 7.5, 9.0, 10.0), 5: (9.0, 11.0, 12.5, 14.0), 6: (12.0, 14.0, 16.0, 18.0)}


@dataclass(frozen=True, slots=True)
class Rating(AsJson):
    """How hard a puzzle is. Only a `solved` one has a difficulty, a level and a solution."""

    numbers: Hand
    target: Fraction
    rules: Rules
    status: Status
    difficulty: float | None = None
    """Higher is harder."""
    level: int | None = None
    """From 1 to 5, among hands of this size."""
    solution: str | None = None
    """The easiest."""
    steps: tuple[str, ...] = ()
    """Its steps, in the order that a person would take them."""
    why: tuple[str, ...] = ()
    count: int | None = None
    """How many `algebraic` solutions there are; None if only the plainer ones were weighed."""
    seconds: float = 0.0
    message: str | None = in_json("if set", default=None)
    """Why the status is `unknown`."""
    tree: Expression | None = in_json("never", default=None, compare=False, repr=False)
    """The `solution` as a tree."""

    def __bool__(self) -> bool:
        return truth_of(IS_SOLVABLE.get(self.status), self.message)


def rating_of(puzzle: Puzzle, task: Task) -> Rating:
    """Only the task's back end and budget count.

    Raises:
        InputError: The hand is too large.
    """
    require_ratable_size(len(puzzle.numbers))
    budget = task.new_budget()
    stated = puzzle.numbers, puzzle.target, puzzle.rules
    try:
        listing = listing_to_rate(puzzle, task, budget)
        ways = Ways(puzzle, listing, budget)
        tree = next(ways.easiest_first(), None)
    except UnfinishedError as error:
        return Rating(*stated, Status.UNKNOWN, seconds=budget.elapsed, message=str(error))
    if tree is None:
        return Rating(*stated, Status.UNSOLVABLE, count=0, seconds=budget.elapsed)
    difficulty = round(difficulty_of(puzzle.numbers, ways.costs) - cost_of_copying(tree), 2)
    count = len(ways.costs) if listing.puzzle == puzzle else None
    return Rating(
        *stated,
        Status.SOLVED,
        difficulty=difficulty,
        level=level_of(difficulty, len(puzzle.numbers)),
        solution=show(tree),
        steps=tuple(explain(tree)),
        why=tuple(reasons(puzzle, tree, count)),
        count=count,
        seconds=budget.elapsed,
        tree=tree,
    )


def difficulty_of(hand: Hand, costs: list[float]) -> float:
    """The least cost, lowered by each other way as far as that is nearly as easy.

    Different numbers add to it, since they give more first steps to try.
    """
    least = min(costs)
    help_of_others = log(sum(exp(least - cost) for cost in costs))
    return least - help_of_others + WEIGHTS["different numbers"] * len(set(hand))


def level_of(difficulty: float, size: int) -> int:
    return LEVELS[bisect_right(_LEVEL_STARTS[max(size, min(_LEVEL_STARTS))], difficulty)]
