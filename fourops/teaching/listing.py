"""Which solutions are weighed: all of them, unless the rules make them countless."""

import sys
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fourops.frontend.run import Run
from fourops.frontend.task import Goal, Task, task_for
from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression, leaves
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import counts_of_copies
from fourops.models.result import Result
from fourops.models.rules import Distinct, Rules
from fourops.runtime.budget import Budget
from fourops.teaching.ordering import may_reorder

# Anything can hide in 1^x, x^0 or 0*x, so it is the easiest puzzles that have so many more.
MOST_SOLUTIONS_WEIGHED = 1000


class Listing(NamedTuple):
    puzzle: Puzzle
    """These are all of its solutions. Its rules may be narrower than those that were given."""
    solutions: tuple[Expression, ...]
    reorders: bool
    """Whether each stands for its algebraic class. Otherwise they are every written tree."""


def full_listing(puzzle: Puzzle, task: Task, budget: Budget, limit: int = sys.maxsize) -> Listing:
    # Reordering cannot move a sign from one chain to another, as negative numbers may need.
    reorders = may_reorder(puzzle.rules) and puzzle.target >= 0 and min(puzzle.numbers) >= 0
    distinct: Distinct = "algebraic" if reorders else "written"
    return Listing(puzzle, listed(puzzle, task, distinct, budget, limit), reorders)


def listing_to_rate(puzzle: Puzzle, task: Task, budget: Budget) -> Listing:
    """Where there are countless solutions, only the plainer ones, as a person would look for."""
    if puzzle.rules.use == "repeat":
        puzzle = _kept_short(puzzle, budget)
    for rules in _plainer_rules(puzzle.rules):
        listing = full_listing(puzzle, task, budget, MOST_SOLUTIONS_WEIGHED + 1)
        if len(listing.solutions) <= MOST_SOLUTIONS_WEIGHED:
            return listing
        plainer = replace(puzzle, rules=rules)
        if not listed(plainer, task, "algebraic", budget, limit=1):
            break
        puzzle = plainer
    return full_listing(puzzle, task, budget)


def listed(
    puzzle: Puzzle, task: Task, distinct: Distinct, budget: Budget, limit: int = sys.maxsize
) -> tuple[Expression, ...]:
    # A count up to a limit lists and re-checks too, but does not print or tidy. Tidying is needed
    # only to turn negative steps round.
    goal: Goal = "all" if puzzle.rules.least_step is None else "count"
    run = Run(puzzle, task_for(goal, task.for_bulk().backend, distinct, limit), budget)
    _finished(run)
    return tuple(run.classes.values())


def _kept_short(puzzle: Puzzle, budget: Budget) -> Puzzle:
    # Only search finds the solution with the fewest numbers.
    found = _finished(Run(puzzle, task_for("one", "search"), budget)).trees
    if not found:
        return puzzle
    counts = counts_of_copies(puzzle.numbers, leaves(found[0]), puzzle.rules)
    fewest = min(counts.intersection(puzzle.rules.lengths or counts))
    return replace(puzzle, rules=replace(puzzle.rules, length=str(fewest)))


@lru_cache(maxsize=64)
def _plainer_rules(rules: Rules) -> list[Rules]:
    """With no minus and only the four binary operators; then without decimals or any unary one."""
    ops, stock = _among_the_four(rules.ops), rules.stock and _among_the_four(rules.stock)
    if not ops or stock == "":
        ops, stock = rules.ops, rules.stock
    unary = ",".join(name for name in rules.unary_names if name != "minus")
    plainer = replace(rules, ops=ops, stock=stock, unary=unary)
    plainest = replace(plainer, unary="", decimal="none")
    return [each for each in dict.fromkeys((plainer, plainest)) if each != rules]


def _among_the_four(symbols: str) -> str:
    return "".join(symbol for symbol in symbols if symbol in FOUR_OPERATORS)


def _finished(run: Run) -> Result:
    """A solution that was not listed in time might have been the easiest."""
    result = run.result()
    if result.message is not None:
        raise UnfinishedError(result.message, result.stopped_by or "other")
    return result
