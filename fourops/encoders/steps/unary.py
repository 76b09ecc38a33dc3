"""The unary operators that may stand on an operand of the `steps` model.

Every chain of them that the rules allow is: a minus, square roots, factorials of either kind, and a
minus, each optional. docs/encoding.md says why.
"""

from itertools import pairwise
from typing import NamedTuple

from fourops.encoders.cnf import Cnf, Literal
from fourops.encoders.steps.bounds import Bounds, Table
from fourops.models.rules import Rules


class Nest(NamedTuple):
    """A unary operator that may be applied several times over."""

    operator: str
    name: str
    times: list[Literal]
    """Whether it is applied at least once, at least twice, and so on."""
    table: Table | None = None
    """For a factorial: what it makes of each argument that it can have here."""

    def unless_applied(self, times: int) -> list[Literal]:
        """One of these is true unless it is applied just so often."""
        return ([-self.times[times - 1]] if times else []) + self.times[times : times + 1]


def new_chain(
    cnf: Cnf, name: str, rules: Rules, bounds: Bounds, *, numbers: int, has_minus: bool
) -> list[Nest]:
    """From the inside out, for an operand of so many numbers. `has_minus` is for the first."""

    def nest(operator: str, label: str, table: Table | None = None) -> Nest:
        return Nest(operator, f"{name}_{label}", [cnf.variable(f"{name}_{label}")], table)

    first = [nest("minus", "negated")] if has_minus else []
    functions = []
    if "sqrt" in rules.unary_names and (most := bounds.most_roots(numbers)):
        times = [cnf.variable(f"{name}_sqrt{count + 1}") for count in range(most)]
        cnf.clauses.extend((fewer, -more) for fewer, more in pairwise(times))
        functions.append(Nest("sqrt", f"{name}_sqrt", times))
    inner: list[Literal] = []
    for depth, tables in enumerate(bounds.factorials, 1):
        layer = [nest(op, f"{op.replace('-', '_')}{depth}", table) for op, table in tables.items()]
        applies = [each.times[0] for each in layer]
        cnf.at_most_one(applies)
        if inner:
            cnf.clauses.extend((-literal, *inner) for literal in applies)
        functions, inner = functions + layer, applies
    # A root or a factorial is positive, so a floor on steps leaves it no minus.
    if not (functions and "minus" in rules.unary_names and rules.least_step is None):
        return first + functions
    last = nest("minus", "outer_minus")
    cnf.add(-last.times[0], *(function.times[0] for function in functions))
    return [*first, *functions, last]
