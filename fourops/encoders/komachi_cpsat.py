"""The `textbook` model of a line on CP-SAT: one choice for each gap, and exact fractions.

Read from the left, a line is worth (S + T)/D: a finished sum S and an open term T, over one
denominator D. It starts as (0, 0, 1). Each written number x changes that by the sign before it:

    +   (S + T,  xD,  D)
    -   (S + T, -xD,  D)
    *   (S,      xT,  D)
    /   (xS,     T,   xD)

The first k given numbers are a line too, and have a state of their own. Their last written number
starts at the last gap that does not join. For each such start x is a constant, so all is linear.

In each case, |S| + |T| and D grow by a factor of x + 1 at most, and x + 1 is at most 10 to the
number of its digits. So both stay within 10 to the number of digits read or, where nothing joins,
within the product of each x + 1. These bounds are the domains, which therefore lose no line.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import CHOOSE_FIRST, SELECT_MAX_VALUE, CpModel

from fourops.encoders.textbook import JOIN, Line
from fourops.encoders.textbook_cpsat import CpSatTextbook, Ratio, require_fit, weight
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules

# S and T range from -B to B, and D from 1 to B.
_WIDTHS_IN_A_STATE = 5


class State(NamedTuple):
    total: Any
    term: Any
    denominator: Any

    def followed_by(self, sign: str, x: int) -> "State":
        s, t, d = self
        return {
            "+": State(s + t, x * d, d),
            "-": State(s + t, -x * d, d),
            "*": State(s, x * t, d),
            "/": State(x * s, t, x * d),
        }[sign]


class CpSatKomachi(Line, CpSatTextbook):
    """
    >>> from ortools.sat.python.cp_model import CpSolver
    >>> model = CpSatKomachi((1, 2, 8), Rules(order="fixed", brackets=False, concat=True))
    >>> model.require_value(Fraction(3, 2))
    >>> (solver := CpSolver()).solve(model.solver).name, model.read(solver.boolean_value)[0]
    ('OPTIMAL', Operation(operator='/', left=12, right=8))
    """

    def __init__(self, numbers: Hand, rules: Rules) -> None:
        self.solver = model = CpModel()
        super().__init__(numbers, rules, model.new_bool_var)
        self._joins = rules.concat
        growth = [10 ** len(each) if rules.concat else int(each) + 1 for each in self.digits]
        bounds = list(accumulate(growth, mul))
        require_fit(_WIDTHS_IN_A_STATE * sum(bounds))
        self._bound = bounds[-1]

        for signs in self.signs:
            model.add_exactly_one(signs.values())
        model.add_bool_and(~choice for choice in self.barred)
        # `05` is no number: a 0 joins what follows only if it is itself joined on.
        for digits, before, after in zip(self.digits, self.signs, self.gaps, strict=False):
            if digits == "0":
                model.add_implication(after[JOIN], before.get(JOIN, False))

        self._states = [State(0, 0, 1)]
        for end, bound in enumerate(bounds, 1):
            state = State(
                model.new_int_var(-bound, bound, f"sum{end}"),
                model.new_int_var(-bound, bound, f"term{end}"),
                # It is 1 or more, so no line divides by 0.
                model.new_int_var(1, bound, f"denominator{end}"),
            )
            for chosen, result in self._endings(end):
                for variable, value in zip(state, result, strict=True):
                    model.add(variable == value).only_enforce_if(chosen)
            self._states.append(state)
        self.answer = Ratio(state.total + state.term, state.denominator)
        # Chosen from the left, each gap fixes the next state.
        model.add_decision_strategy(self.choices, CHOOSE_FIRST, SELECT_MAX_VALUE)

    def require_value(self, target: Fraction) -> None:
        """(S + T)/D = p/q. Said of each ending, it rules last gaps out before they are tried."""
        p, q = target.as_integer_ratio()
        if max(abs(p), q) > self._bound:
            self.solver.add(False)
            return
        require_fit(2 * weight(target) * self._bound)
        for chosen, (s, t, d) in self._endings(len(self.digits)):
            self.solver.add(q * (s + t) == p * d).only_enforce_if(chosen)

    def _endings(self, end: int) -> Iterator[tuple[list[Any], State]]:
        """Each sign and written number that the first `end` numbers may end in, and their state."""
        for start in range(end) if self._joins else [end - 1]:
            x = int("".join(self.digits[start:end]))
            joins = [signs[JOIN] for signs in self.signs[start + 1 : end]]
            for sign, chosen in self.signs[start].items():
                if sign != JOIN:
                    yield [chosen, *joins], self._states[start].followed_by(sign, x)
