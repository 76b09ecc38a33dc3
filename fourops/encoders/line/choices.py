"""The CP-SAT model of a bracket-free line in fixed order, such as komachi.

A line is a path of signed terms over spans of the numbers. A span's variable ranges over the
values that joining, `*` and `/` give it, rounded to fixed point, and one linear constraint holds
their sum within the rounding error of the target. That loses no solution and admits a rare near
miss, so the model is a relaxation. Every bound is computed from the values, never assumed.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product

from fourops.encoders.formats.cpsat_text import CpSatText, intervals
from fourops.encoders.line.bounds import TOTAL_MAGNITUDE, scale_for
from fourops.encoders.line.terms import Span, Terms, spans
from fourops.models.expression import Expression, Negation, Operation
from fourops.models.puzzle import Puzzle
from fourops.models.support import Support

_SUPPORT = Support(rules=frozenset(("order", "steps", "ops", "brackets", "concat", "negation")))


def is_line(puzzle: Puzzle) -> bool:
    rules = puzzle.rules
    if _SUPPORT.lacks(rules, puzzle.numbers):
        return False
    return rules.order == "fixed" and not rules.brackets


class TermModel:
    """The lines whose longest term spans a number of given numbers that is in `longest`.

    Domains grow threefold with each number in a term, so a long line is split into several
    models, and its rare long terms are not built until the short ones are exhausted.
    """

    model_name = "line"

    def __init__(self, terms: Terms, longest: range) -> None:
        self.text = model = CpSatText()
        size = len(terms.puzzle.numbers)
        self._spellings: dict[Span, dict[int, list[tuple[str, Expression]]]] = {}
        self._used: dict[Span, int] = {}
        self._value: dict[Span, int] = {}
        scale = scale_for(terms.puzzle, longest[-1])
        for span in spans(size, longest[-1]):
            if spellings := terms.by_value(span, scale):
                name = f"term_{span[0] + 1}_to_{span[1]}"
                used = self._used[span] = model.variable(f"{name}_used")
                value = self._value[span] = model.variable(name, intervals({0, *spellings}))
                self._spellings[span] = spellings
                model.linear({value: 1}, (0, 0), only_if=[~used])
                if 0 not in spellings:
                    nonzero = (-TOTAL_MAGNITUDE, -1, 1, TOTAL_MAGNITUDE)
                    model.linear({value: 1}, nonzero, only_if=[used])
        self._cover_each_number_once(size)
        model.clause(used for (start, end), used in self._used.items() if end - start in longest)
        self._sum_to_target(terms.puzzle, scale)

    def chosen(self, value_of: Callable[[int], int]) -> list[tuple[Span, int]]:
        """The spans that a solution uses, from the left, with their values."""
        return [
            (span, value_of(self._value[span]))
            for span, used in self._used.items()
            if value_of(used)
        ]

    def decode(self, chosen: list[tuple[Span, int]]) -> Iterator[Expression]:
        """Several spellings of a term may share one value, so one solution may be many lines."""
        for (sign, first), *rest in product(*(self._spellings[s][v] for s, v in chosen)):
            start = _negate_first_number(first) if sign == "-" else first
            yield reduce(lambda line, term: Operation(term[0], line, term[1]), rest, start)

    def block(self, chosen: list[tuple[Span, int]]) -> None:
        differs: list[int] = []
        for span, value in chosen:
            same = self.text.variable("same")
            others = (-2 * TOTAL_MAGNITUDE, value - 1, value + 1, 2 * TOTAL_MAGNITUDE)
            self.text.linear({self._value[span]: 1}, others, only_if=[~same])
            differs += ~same, ~self._used[span]
        self.text.clause(differs)

    def statistics(self) -> dict[str, float]:
        return {"terms": len(self._used)}

    def _cover_each_number_once(self, size: int) -> None:
        for position in range(size):
            covering = [used for span, used in self._used.items() if position in range(*span)]
            self.text.linear(dict.fromkeys(covering, 1), (1, 1))

    def _sum_to_target(self, puzzle: Puzzle, scale: int) -> None:
        # Each term is off by at most half a unit, and so is the target.
        slack = len(puzzle.numbers) // 2 + 1
        # No sum comes near this bound, so clamping a huge target changes nothing.
        beyond = 2 * TOTAL_MAGNITUDE
        target = max(-beyond, min(beyond, round(puzzle.target * scale)))
        self.text.linear(dict.fromkeys(self._value.values(), 1), (target - slack, target + slack))


def _negate_first_number(term: Expression) -> Expression:
    if isinstance(term, Operation):
        return term._replace(left=_negate_first_number(term.left))
    return Negation(term)
