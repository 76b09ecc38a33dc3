"""The `line` model, and the choice between it and the clauses, which are CP-SAT's two relaxations.

A bracket-free line in fixed order, such as komachi, is a path of signed terms over spans of the
numbers. A span's variable ranges over the values that joining, `*` and `/` give it, rounded to
fixed point, and one linear constraint holds their sum within the rounding error of the target. That
loses no solution and admits a rare near miss. Every bound is computed from the values.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any, Protocol

from fourops.encoders.clauses import Lit
from fourops.encoders.formats import CpSatText, as_cpsat, from_cnf, intervals
from fourops.encoders.formula import Formula, formulas_in_turn, primes_without_reals
from fourops.encoders.options import Options
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression, Negation, Operation
from fourops.models.operators import SUM, OperatorTable
from fourops.models.puzzle import Puzzle, Support, join
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

_SUPPORT = Support(rules=frozenset(("order", "steps", "ops", "brackets", "concat", "negation")))
_SHORT_TERM = 9
_LONGEST_LINE_AS_A_TREE = 12
# CP-SAT needs the widths of all its domains to sum to less than 2^63.
_TOTAL_MAGNITUDE = 2**60
_FINEST_SCALE = 2**24

Span = tuple[int, int]
_Term = tuple[Expression, int, int]
"""A spelling with its numerator and denominator."""

_SCALINGS: OperatorTable[Callable[[int, int, int], tuple[int, int]]] = OperatorTable(
    "the term model", {"*": lambda a, b, n: (a * n, b), "/": lambda a, b, n: (a, b * n)}
)
"""What each operator within a term makes of a/b and the number n."""


def _spans(size: int, longest: int) -> Iterator[Span]:
    for start in range(size):
        yield from ((start, end) for end in range(start + 1, min(start + longest, size) + 1))


class Terms:
    """The terms that each span can spell with joining, `*` and `/`, for all models of one line."""

    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        self.puzzle = puzzle
        self._budget = budget
        self._terms: dict[Span, list[_Term]] = {}
        self._scalings = [(op, _SCALINGS[op]) for op in puzzle.rules.ops if op not in SUM]

    def by_value(self, span: Span, scale: int) -> dict[int, list[tuple[str, Expression]]]:
        """For each fixed-point value that the span can add, its signs and spellings."""
        rules = self.puzzle.rules
        if span[0] == 0:
            signs = "+-" if rules.negation else "+"
        else:
            signs = "".join(sign for sign in "+-" if sign in rules.ops)
        spellings: dict[int, list[tuple[str, Expression]]] = {}
        if not signs:
            return spellings
        for term, numerator, denominator in self._of(span):
            self._budget.check()
            value = (2 * numerator * scale + denominator) // (2 * denominator)
            for sign in signs:
                spellings.setdefault(value if sign == "+" else -value, []).append((sign, term))
        return spellings

    def _of(self, span: Span) -> list[_Term]:
        if span not in self._terms:
            self._terms[span] = list(self._spell(*span))
        return self._terms[span]

    def _spell(self, start: int, end: int) -> Iterator[_Term]:
        rules = self.puzzle.rules
        for cut in range(start if rules.concat else end - 1, end):
            number = join(self.puzzle.numbers[cut:end])
            if number is None:
                continue
            if cut == start:
                yield number, number, 1
                continue
            for term, numerator, denominator in self._of((start, cut)):
                self._budget.check()
                for operator, scale in self._scalings:
                    top, bottom = scale(numerator, denominator, number)
                    if bottom and rules.allows_step(top, bottom):
                        yield Operation(operator, term, number), top, bottom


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
        scale = _scale_for(terms.puzzle, longest[-1])
        for span in _spans(size, longest[-1]):
            if spellings := terms.by_value(span, scale):
                name = f"term_{span[0] + 1}_to_{span[1]}"
                used = self._used[span] = model.variable(f"{name}_used")
                value = self._value[span] = model.variable(name, intervals({0, *spellings}))
                self._spellings[span] = spellings
                model.linear({value: 1}, (0, 0), only_if=[~used])
                if 0 not in spellings:
                    nonzero = (-_TOTAL_MAGNITUDE, -1, 1, _TOTAL_MAGNITUDE)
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
            others = (-2 * _TOTAL_MAGNITUDE, value - 1, value + 1, 2 * _TOTAL_MAGNITUDE)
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
        beyond = 2 * _TOTAL_MAGNITUDE
        target = max(-beyond, min(beyond, round(puzzle.target * scale)))
        self.text.linear(dict.fromkeys(self._value.values(), 1), (target - slack, target + slack))


def _scale_for(puzzle: Puzzle, longest_term: int) -> int:
    """The fixed-point unit that keeps the model within 64 bits; 0 if none does."""
    numbers = list(map(int, puzzle.numbers))

    def largest_term(span: Sequence[int]) -> int:
        if puzzle.rules.concat:
            return int(10 ** len("".join(map(str, span))))
        return prod(max(number, 1) for number in span)

    total = sum(
        largest_term(numbers[start:end]) for start, end in _spans(len(numbers), longest_term)
    )
    return min(_TOTAL_MAGNITUDE // total, _FINEST_SCALE)


def _negate_first_number(term: Expression) -> Expression:
    if isinstance(term, Operation):
        return term._replace(left=_negate_first_number(term.left))
    return Negation(term)


class CpSatModel(Protocol):
    """A relaxation, in CP-SAT's text format."""

    model_name: str
    text: CpSatText

    def chosen(self, value_of: Callable[[int], int]) -> Any:
        """What `decode` and `block` need to know of a solution."""

    def decode(self, chosen: Any) -> Iterator[Expression]: ...

    def block(self, chosen: Any) -> None: ...

    def statistics(self) -> dict[str, float]: ...


class _TreeModel:
    """The clauses that z3's first stage holds. Residues alone stand in for arithmetic."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self._choices = formula.choices
        self.model_name = formula.model_name
        self.statistics = formula.statistics
        budget.reserve(formula.cnf.loaded_bytes())
        self.text = from_cnf(formula.cnf, budget)

    def chosen(self, value_of: Callable[[int], int]) -> list[Lit]:
        return self._choices.chosen(lambda variable: value_of(variable - 1) == 1)

    def decode(self, chosen: list[Lit]) -> Iterator[Expression]:
        yield self._choices.decode(chosen)

    def block(self, chosen: list[Lit]) -> None:
        self.text.clause(as_cpsat(-literal for literal in chosen))


def cpsat_models(
    puzzle: Puzzle, distinct: Distinct | None, options: Options, budget: Budget, numbers: int | None
) -> Iterator[CpSatModel]:
    """Models that together hold every solution. Each is built when it is asked for."""
    if uses_terms(puzzle):
        terms = Terms(puzzle, budget)
        yield TermModel(terms, range(1, _SHORT_TERM + 1))
        for length in range(_SHORT_TERM + 1, len(puzzle.numbers) + 1):
            yield TermModel(terms, range(length, length + 1))
    else:
        primes = primes_without_reals(puzzle)
        for formula in formulas_in_turn(puzzle, distinct, options, budget, numbers, primes):
            yield _TreeModel(formula, budget)


def uses_terms(puzzle: Puzzle) -> bool:
    """Whether the puzzle is a bracket-free line whose terms fit in CP-SAT's integers."""
    rules, size = puzzle.rules, len(puzzle.numbers)
    if _SUPPORT.lacks(rules, puzzle.numbers) or rules.order != "fixed" or rules.brackets:
        return False
    if not (fits := _scale_for(puzzle, size) > 0) and size > _LONGEST_LINE_AS_A_TREE:
        raise UnsupportedError(
            'CP-SAT\'s 64-bit integers cannot hold a line this long; use `backend="search"`'
        )
    return fits
