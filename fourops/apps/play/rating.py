"""How hard a puzzle is for a person and why, its easiest solution, and hints."""

import sys
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

from fourops.apps.play.effort import (
    LONG,
    WEIGHTS,
    cost_as_written,
    cost_of_copying,
    leaf_traits,
    steps_of,
)
from fourops.apps.play.order import Orders, may_reorder
from fourops.frontend.run import Run
from fourops.frontend.stream import Stream, rechecked
from fourops.frontend.task import Goal, Task, task_for
from fourops.models.distinct import class_key
from fourops.models.errors import InputError, UnfinishedError
from fourops.models.expression import Expression, Step, leaves, steps
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.recheck import counts_of_copies
from fourops.models.records import AsJson, in_json
from fourops.models.result import IS_SOLVABLE, Closest, Result, Status, aside, finished, truth_of
from fourops.models.rules import Distinct, Rules
from fourops.notation.printer import Join, explain, line_of, show, show_value
from fourops.runtime.budget import Budget

# Which solutions are weighed: all of them, unless the rules make them countless.

# Anything can hide in 1^x, x^0 or 0*x, so it is the easiest puzzles that have so many more.
MOST_SOLUTIONS_WEIGHED = 1000


class _Listing(NamedTuple):
    puzzle: Puzzle
    """These are all of its solutions. Its rules may be narrower than those that were given."""
    solutions: tuple[Expression, ...]
    reorders: bool
    """Whether each stands for its algebraic class. Otherwise they are every written tree."""


def _full_listing(puzzle: Puzzle, task: Task, budget: Budget, limit: int = sys.maxsize) -> _Listing:
    # Reordering cannot move a sign from one chain to another, as negative numbers may need.
    reorders = may_reorder(puzzle.rules) and puzzle.target >= 0 and min(puzzle.numbers) >= 0
    distinct: Distinct = "algebraic" if reorders else "written"
    return _Listing(puzzle, listed(puzzle, task, distinct, budget, limit), reorders)


def _listing_to_rate(puzzle: Puzzle, task: Task, budget: Budget) -> _Listing:
    """Where there are countless solutions, only the plainer ones, as a person would look for."""
    if puzzle.rules.use == "repeat":
        puzzle = _kept_short(puzzle, budget)
    for rules in _plainer_rules(puzzle.rules):
        listing = _full_listing(puzzle, task, budget, MOST_SOLUTIONS_WEIGHED + 1)
        if len(listing.solutions) <= MOST_SOLUTIONS_WEIGHED:
            return listing
        plainer = replace(puzzle, rules=rules)
        if not listed(plainer, task, "algebraic", budget, limit=1):
            break
        puzzle = plainer
    return _full_listing(puzzle, task, budget)


def listed(
    puzzle: Puzzle, task: Task, distinct: Distinct, budget: Budget, limit: int = sys.maxsize
) -> tuple[Expression, ...]:
    # A count up to a limit lists and re-checks too, but does not print or tidy. Tidying is needed
    # only to turn negative steps round.
    goal: Goal = "all" if puzzle.rules.least_step is None else "count"
    run = Run(puzzle, task_for(goal, task.for_bulk().backend, distinct, limit), budget)
    # A solution that was not listed in time might have been the easiest.
    finished(run.result())
    return tuple(run.classes.values())


def _kept_short(puzzle: Puzzle, budget: Budget) -> Puzzle:
    # Only search finds the solution with the fewest numbers.
    found = finished(Run(puzzle, task_for("one", "search"), budget).result()).trees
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


# The ways to solve a puzzle: each algebraic class of solutions, in its easiest order.

MOST_NUMBERS_RATED = 6


def can_rate(size: int) -> bool:
    return size <= MOST_NUMBERS_RATED


def require_ratable_size(size: int) -> None:
    if not can_rate(size):
        raise InputError(
            f"difficulty is known only for hands of up to {MOST_NUMBERS_RATED} numbers, "
            f"and this has {size}; give fewer",
            field="numbers",
        )


class _Ways:
    """The listed solutions by cost. They are re-checked against `puzzle`, as it was given."""

    def __init__(self, puzzle: Puzzle, listing: _Listing, budget: Budget) -> None:
        self._puzzle = puzzle
        self._budget = budget
        self._orders = Orders(listing.puzzle.rules, budget) if listing.reorders else None
        self._ranked = sorted(self._costed(listing.solutions), key=itemgetter(0))
        self.costs = [cost for cost, _ in self._ranked]
        """Of each way, the least first."""

    def easiest_first(self) -> Iterator[Expression]:
        """Each is re-checked. Ties go by the text, so no back end's order shows through."""
        for _, tied in groupby(self._ranked, key=itemgetter(0)):
            yield from sorted((self._checked(solution) for _, solution in tied), key=_plainness)

    def _costed(self, solutions: tuple[Expression, ...]) -> Iterator[tuple[float, Expression]]:
        if self._orders is not None:
            for solution in solutions:
                self._budget.check()
                yield round(self._orders.least_cost(solution), 6), solution
            return
        classes: dict[Hashable, tuple[float, Expression]] = {}
        for cost, solution in _by_cost_as_written(solutions, self._budget):
            self._budget.check()
            key = class_key(solution, "algebraic", self._puzzle.rules)
            classes.setdefault(key, (cost, solution))
        yield from classes.values()

    def _checked(self, solution: Expression) -> Expression:
        self._budget.check()
        twin = solution if self._orders is None else self._orders.easiest(solution)
        return rechecked(twin, self._puzzle, "reordering", tidy=False)


def _by_cost_as_written(
    solutions: tuple[Expression, ...], budget: Budget
) -> list[tuple[float, Expression]]:
    ranked = []
    for solution in solutions:
        budget.check()
        ranked.append(((round(cost_as_written(solution), 6), _plainness(solution)), solution))
    return [(rank[0], solution) for rank, solution in sorted(ranked, key=itemgetter(0))]


def _plainness(solution: Expression) -> tuple[int, str]:
    text = show(solution)
    return len(text), text


# Why a puzzle is as hard as it is, in sentences that follow the model's weights.

_SENTENCE_BY_TRAIT = {
    "fraction": "It passes through a fraction, {result}, which few people try.",
    "negative": "It passes through a negative number, {result}.",
    "division": "It needs a division.",
    "beyond tables": "It goes beyond the times tables.",
    "power": "It needs a power.",
    "root": "It needs a root.",
    "factorial": "It needs a factorial.",
}
_LARGE = 100


def _reasons(puzzle: Puzzle, easiest: Expression, count: int | None) -> Iterator[str]:
    """`count` is how many solutions there are, or None if only the plainer were weighed."""
    hand, steps = puzzle.numbers, list(steps_of(easiest))
    if count is None:
        kind = "shortest" if puzzle.rules.use == "repeat" else "plainer"
        yield f"Only the {kind} solutions were weighed."
    else:
        yield "There is only one solution." if count == 1 else f"There are {count:,} solutions."
    subject = "It" if count == 1 else "The easiest"
    if not steps:
        yield f"{subject} takes no step: the target can be written down as it is."
        return
    light = sum("working" not in step.traits for step in steps)
    taken = f"{subject} takes {len(steps)} {'steps' if len(steps) > 1 else 'step'}"
    if light == len(steps):
        yield f"{taken}, with next to no arithmetic."
    else:
        yield f"{taken}, {light} of them with next to no arithmetic." if light else f"{taken}."
    *on_the_way, last = steps
    for trait, sentence in _SENTENCE_BY_TRAIT.items():
        # The target is no surprise, whatever kind of number it is.
        among = on_the_way if "{result}" in sentence else steps
        if step := next((step for step in among if trait in step.traits), None):
            yield sentence.format(result=show_value(Fraction(step.result)))
    if decimal := next(filter(leaf_traits, leaves(easiest)), None):
        yield f"It needs a decimal number, {show(decimal)}."
    largest = max((step.result for step in on_the_way), default=0)
    if largest > _LARGE and largest > 2 * last.result:
        yield f"It goes far past the target, to {show_value(Fraction(largest))}."
    elif light < len(steps) and any(abs(step.result.numerator) > LONG for step in steps):
        yield "It works with long numbers."
    if len(set(hand)) < len(hand):
        yield "Equal numbers leave fewer first steps to try."


# A puzzle's difficulty and level, with its easiest solution and the reasons.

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
    tree: Expression | None = aside(default=None)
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
        listing = _listing_to_rate(puzzle, task, budget)
        ways = _Ways(puzzle, listing, budget)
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
        level=_level_of(difficulty, len(puzzle.numbers)),
        solution=show(tree),
        steps=tuple(explain(tree)),
        why=tuple(_reasons(puzzle, tree, count)),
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


def _level_of(difficulty: float, size: int) -> int:
    return LEVELS[bisect_right(_LEVEL_STARTS[max(size, min(_LEVEL_STARTS))], difficulty)]


# Solving for a person: the easiest solution first, or only its first steps.


@dataclass(frozen=True)
class Hint(Result):
    """A result that keeps its solution back: `solutions` and `trees` are empty."""

    steps: tuple[str, ...] = ()
    """The first steps, and never the last."""
    steps_left: int | None = None
    step_trees: tuple[Step | Join, ...] = aside(default=())
    """What each of the `steps` has built."""


def hints_at_easiest(prefer: str | None, size: int) -> bool:
    return prefer == "easiest" or (prefer is None and can_rate(size))


def hint_from(
    result: Result,
    most_steps: int,
    working: Iterable[Step | Join] | None = None,
    kind: type[Hint] = Hint,
) -> Hint:
    """`working` is the steps that lead to the solution, if those are not just its own."""
    withheld = vars(replace(result, solutions=(), trees=()))
    if not result.trees:
        return kind(**withheld)
    whole = list(steps(result.trees[0]) if working is None else working)
    shown = tuple(whole[:-1][:most_steps])
    lines = tuple(map(line_of, shown))
    return kind(**withheld, steps=lines, steps_left=len(whole) - len(shown), step_trees=shown)


def hinted(puzzle: Puzzle, task: Task, prefer: str | None, most_steps: int) -> Hint:
    stream = Easiest if hints_at_easiest(prefer, len(puzzle.numbers)) else Run
    return hint_from(stream(puzzle, task).result(), most_steps)


class Easiest(Stream):
    """What `Run` would give, but with the easiest solutions first, each in its easiest order."""

    def __init__(self, puzzle: Puzzle, task: Task) -> None:
        require_ratable_size(len(puzzle.numbers))
        task = task.for_bulk()
        super().__init__(puzzle, task, task.backend, task.new_budget())

    def _source(self) -> Iterator[Expression]:
        one = replace(self.task, goal="one", limit=None)
        verdict = self._verdict = Run(self.puzzle, one, self.budget).result()
        self.model, self.statistics = verdict.model, dict(verdict.statistics)
        if verdict.status is not Status.UNSOLVABLE:
            finished(verdict)
            yield from in_easiest_order(self.puzzle, self.task, self.budget)

    def _nearest_miss(self) -> Closest | None:
        if (miss := finished(self._verdict).closest) is None:
            return None
        tree = easiest_solution(replace(self.puzzle, target=miss.value), self.task, self.budget)
        return self._as_closest(tree, miss.value)


def easiest_solution(puzzle: Puzzle, task: Task, budget: Budget) -> Expression:
    """For a puzzle that is known to have a solution."""
    return next(_Ways(puzzle, _listing_to_rate(puzzle, task, budget), budget).easiest_first())


def in_easiest_order(puzzle: Puzzle, task: Task, budget: Budget) -> Iterable[Expression]:
    """If only one solution is wanted, these may be just the plainer ones."""
    if task.goal != "one" and task.distinct == "written":
        trees = listed(puzzle, task, "written", budget)
        return [tree for _, tree in _by_cost_as_written(trees, budget)]
    listing = _listing_to_rate if task.goal == "one" else _full_listing
    return _Ways(puzzle, listing(puzzle, task, budget), budget).easiest_first()
