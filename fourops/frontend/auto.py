"""`auto`: the constraint solver where it answers in about a second, and search beyond.

`python benchmarks/run.py auto` measures the puzzles at these thresholds.
"""

from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct

_MOST_DIGITS_IN_A_LINE = 9
_MOST_IN_FIXED_ORDER = 6
_MOST_IN_FREE_ORDER = 5


def choose_backend(puzzle: Puzzle, distinct: Distinct | None) -> str:
    """`distinct` is None when one solution is enough."""
    rules, numbers = puzzle.rules, puzzle.numbers
    if rules.order == "fixed" and rules.use == "all" and not rules.brackets:
        digits = len("".join(map(str, numbers)))
        return "cpsat" if digits <= _MOST_DIGITS_IN_A_LINE else "search"
    # Each of these costs the solver about as much as one more number.
    burdens = (
        distinct is not None,
        rules.concat,
        rules.use == "any" or rules.negation or rules.least_step is not None,
        0 in numbers and len(numbers) > 4,
    )
    most = _MOST_IN_FIXED_ORDER if rules.order == "fixed" else _MOST_IN_FREE_ORDER
    if len(numbers) + sum(burdens) > most:
        return "search"
    return "z3" if rules.brackets else "cpsat"
