"""The `textbook` model of a line on z3: one choice for each gap, and exact reals.

Read from the left, a line is worth S + T: a finished sum and an open term, both 0 at first. Each
written number x changes them by the sign before it:

    +   (S + T,  x)
    -   (S + T, -x)
    *   (S,      xT)
    /   (S,      T/x), and x is not 0

The first k given numbers are a line too, and have a state of their own. Their last written number
starts at the last gap that does not join. For each such start x is a constant, so all is linear.
"""

from functools import partial
from typing import Any

import z3
from z3 import And, Implies, Not

from fourops.encoders.textbook import JOIN, Line
from fourops.encoders.textbook_z3 import Z3Textbook
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules


class Z3Komachi(Line, Z3Textbook):
    """
    >>> from fractions import Fraction
    >>> model = Z3Komachi((1, 2, 8), Rules(order="fixed", brackets=False, concat=True))
    >>> model.require_value(Fraction(3, 2))
    >>> model.solver.check(), model.solver.model()[model.gaps[1]["/"]]
    (sat, True)
    """

    def __init__(self, numbers: Hand, rules: Rules, context: Any = None) -> None:
        Line.__init__(self, numbers, rules, partial(z3.Bool, ctx=context))
        Z3Textbook.__init__(self, context)
        add = self.solver.add

        for signs in self.signs:
            self._exactly_one(list(signs.values()))
        add([Not(choice) for choice in self.barred])

        states = [(self._real(0), self._real(0))]
        for end in range(1, len(numbers) + 1):
            total, term = z3.Real(f"sum{end}", context), z3.Real(f"term{end}", context)
            for start in range(end) if rules.concat else [end - 1]:
                digits = "".join(self.digits[start:end])
                (s, t), x = states[start], self._real(int(digits))
                meanings = {
                    "+": And(total == s + t, term == x),
                    "-": And(total == s + t, term == -x),
                    "*": And(total == s, term == x * t),
                    # z3 gives t/0 an arbitrary value, so division is a guarded product.
                    "/": And(x != 0, total == s, x * term == t),
                }
                is_number = digits == str(int(digits))  # `05` is none.
                joins = [signs[JOIN] for signs in self.signs[start + 1 : end]]
                for sign, chosen in self.signs[start].items():
                    if sign != JOIN:
                        ending = And(chosen, *joins) if joins else chosen
                        add(Implies(ending, meanings[sign]) if is_number else Not(ending))
            states.append((total, term))
        self.answer = total + term
