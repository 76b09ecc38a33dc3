"""`auto`: the constraint solver where it answers in about a second, and search beyond.

`python benchmarks/solvers.py auto` measures the puzzles at these thresholds.
"""

from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.models.support import Support

_MEASURED = Support(
    rules=frozenset(("use", "order", "steps", "ops", "brackets", "concat", "negation"))
)
"""What the thresholds below were measured on. Search takes all else."""
_MOST_DIGITS_IN_A_LINE = 9
_MOST_BY_PARTS = {"any": 6, "fixed": 8}
_MOST_BY_STEPS = {"any": 5, "fixed": 6}
_MOST_WEIGHTED_TREES = 3_000_000


def choose_backend(puzzle: Puzzle, distinct: Distinct | None) -> str:
    """`distinct` is None when one solution is enough."""
    rules, numbers = puzzle.rules, puzzle.numbers
    if _MEASURED.lacks(rules, numbers):
        return "search"
    if rules.order == "fixed" and rules.use == "all" and not rules.brackets:
        digits = len("".join(map(str, numbers)))
        return "cpsat" if digits <= _MOST_DIGITS_IN_A_LINE else "search"
    # Each burden costs the solver about as much as one more number.
    is_listing, is_written = distinct is not None, distinct == "written"
    burdens = [is_listing, 0 in numbers and (len(numbers) > 4 or is_written)]
    if rules.brackets and not rules.concat and not rules.negation:
        most = _MOST_BY_PARTS[rules.order]
        burdens += is_listing and rules.order == "fixed", is_written, rules.use == "any"
    else:
        most = _MOST_BY_STEPS[rules.order]
        has_floor = rules.least_step is not None
        burdens += rules.concat, rules.use == "any" or rules.negation or has_floor
    if len(numbers) + sum(burdens) > most:
        return "search"
    return "z3" if rules.brackets else "cpsat"


def second_witness(puzzle: Puzzle) -> str | None:
    """The solver that can confirm search's refutation within a few seconds, if there is one."""
    rules, numbers = puzzle.rules, puzzle.numbers
    if not _MEASURED.lacks(rules, numbers):
        solver = choose_backend(puzzle, None)
        return None if solver == "search" else solver
    # Imported here because no other puzzle that search takes needs the encoders.
    from fourops.encoders.formula import SUPPORT, uses_parts
    from fourops.encoders.steps.sizes import weighted_trees

    if SUPPORT.lacks(rules, numbers):
        return None
    if uses_parts(puzzle):
        is_quick = len(numbers) <= _MOST_BY_PARTS[rules.order]
    else:
        is_quick = weighted_trees(puzzle) <= _MOST_WEIGHTED_TREES
    return "z3" if is_quick else None
