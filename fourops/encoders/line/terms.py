"""The terms that each span of a line's numbers can spell, with joining, `*` and `/`."""

from collections.abc import Callable, Iterator

from fourops.models.expression import Expression, Operation
from fourops.models.joining import join
from fourops.models.operators import SUM, OperatorTable
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget

Span = tuple[int, int]
_Term = tuple[Expression, int, int]
"""A spelling with its numerator and denominator."""

_SCALINGS: OperatorTable[Callable[[int, int, int], tuple[int, int]]] = OperatorTable(
    "the term model", {"*": lambda a, b, n: (a * n, b), "/": lambda a, b, n: (a, b * n)}
)
"""What each operator within a term makes of a/b and the number n."""


def spans(size: int, longest: int) -> Iterator[Span]:
    for start in range(size):
        yield from ((start, end) for end in range(start + 1, min(start + longest, size) + 1))


class Terms:
    """The terms of each span, shared by all the models of one line."""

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
