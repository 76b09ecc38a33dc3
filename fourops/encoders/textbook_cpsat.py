"""The `textbook` model of a tree on CP-SAT: exact fractions in integer variables.

A value is a numerator over a positive denominator, unreduced. Call |p| + q the *weight* of p/q. No
step outweighs the product of its operands' weights, and nor does any product of their terms. Step k
holds at most k + 1 numbers, so the product of the k + 1 largest weights bounds all its variables.
"""

from fractions import Fraction
from itertools import accumulate, combinations, pairwise
from operator import mul
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import CpModel

from fourops.encoders.clauses import label_of
from fourops.encoders.textbook import Operand, Step, Textbook, Tree
from fourops.models.errors import UnsupportedError
from fourops.models.operators import OPERATORS
from fourops.models.puzzle import Hand, Number
from fourops.models.rules import Rules

# CP-SAT needs every sum, and the widths of all domains together, to stay within this.
_LARGEST = 2**62
_WIDTHS_IN_A_STEP = 24


class Ratio(NamedTuple):
    numerator: Any
    denominator: Any


class CpSatTextbook(Textbook):
    """A model whose answer is a `Ratio`."""

    _bound: int
    """Neither the answer's numerator nor its denominator is larger."""

    def block(self, chosen: list[Any]) -> None:
        self.solver.add_bool_or([~choice for choice in chosen])

    def require_between(self, low: Fraction, high: Fraction) -> None:
        """The answer lies strictly between the two."""
        top, bottom = self.answer
        bound = Fraction(self._bound)
        for sign, end in ((1, max(low, -bound)), (-1, min(high, bound))):
            require_fit(2 * weight(end) * self._bound)
            self.solver.add(sign * (top * end.denominator - bottom * end.numerator) > 0)


class CpSatTree(Tree, CpSatTextbook):
    """
    >>> from ortools.sat.python.cp_model import CpSolver
    >>> model, solver = CpSatTree((6, 8), Rules()), CpSolver()
    >>> model.require_value(Fraction(3, 4))
    >>> solver.solve(model.solver).name, [solver.value(term) for term in model.answer]
    ('OPTIMAL', [6, 8])
    """

    def __init__(self, numbers: Hand, rules: Rules) -> None:
        super().__init__(numbers, rules)
        bounds = list(accumulate(sorted(map(weight, numbers), reverse=True), mul))
        require_fit(_WIDTHS_IN_A_STEP * sum(bounds))
        self._bound = bounds[-1]
        self.solver = CpModel()
        self._pool = [Ratio(*number.as_integer_ratio()) for number in numbers]
        self._taken: list[Any] = []
        """The member of the pool that each operand is: left, right, left, and so on."""
        for index, (before, bound) in enumerate(pairwise(bounds), 1):
            self.steps.append(step := self._new_step(f"s{index}", before, bound))
            self._pool.append(step.value)
        self.solver.add_all_different(self._taken)
        self._put_unused_steps_last()
        if rules.order == "fixed":
            self._keep_order()
        self.answer = self._pool[-1]

    def require_value(self, target: Fraction) -> None:
        if weight(target) > self._bound:
            self.solver.add(False)
            return
        factor = self.solver.new_int_var(1, self._bound // weight(target), "factor")
        self.solver.add(self.answer.numerator == target.numerator * factor)
        self.solver.add(self.answer.denominator == target.denominator * factor)

    def require_numbers(self, count: int) -> None:
        for k, step in enumerate(self.steps, 1):
            self.solver.add(step.unused == (k >= count))

    def _new_step(self, name: str, before: int, bound: int) -> Step:
        model, rules = self.solver, self._rules
        left, right = (self._new_operand(f"{name}_{side}", before) for side in ("left", "right"))
        (a, b), (c, d), value = left.value, right.value, self._new_ratio(name, bound)
        ac, ad, bc, bd = (self._product(x, y, bound) for x in (a, b) for y in (c, d))
        operator = {op: model.new_bool_var(f"{name}_{label_of(op)}") for op in rules.ops}
        unused = model.new_int_var(0, rules.use == "any", f"{name}_unused")
        model.add_exactly_one([*operator.values(), unused])
        is_positive = model.new_bool_var(f"{name}_right_is_positive")
        model.add(c > 0).only_enforce_if(is_positive)
        model.add(c <= 0).only_enforce_if(~is_positive)

        def gives(numerator: Any, denominator: Any, *conditions: Any) -> None:
            model.add(value.numerator == numerator).only_enforce_if(conditions)
            model.add(value.denominator == denominator).only_enforce_if(conditions)

        # A denominator is 1 or more, so no step divides by 0.
        cases: dict[str, list[tuple[Any, ...]]] = {
            "+": [(ad + bc, bd)],
            "-": [(ad - bc, bd)],
            "*": [(ac, bd)],
            "/": [(ad, bc, is_positive), (-ad, -bc, ~is_positive)],
        }
        for symbol, chosen in operator.items():
            for case in cases[symbol]:
                gives(*case, chosen)
        gives(a, b, unused)
        if rules.whole:
            least = -bound if rules.least_step is None else rules.least_step
            whole = model.new_int_var(least, bound, f"{name}_whole")
            multiple = self._product(whole, value.denominator, bound)
            model.add(value.numerator == multiple).only_enforce_if(~unused)
        return Step(left, right, operator, unused, value)

    def _new_operand(self, name: str, bound: int) -> Operand:
        model = self.solver
        member = model.new_int_var(0, len(self._pool) - 1, f"{name}_member")
        picks = [model.new_bool_var(f"{name}_is_{index}") for index in range(len(self._pool))]
        model.add_map_domain(member, picks)
        value = self._new_ratio(name, bound)
        model.add_element(member, [each.numerator for each in self._pool], value.numerator)
        model.add_element(member, [each.denominator for each in self._pool], value.denominator)
        self._taken.append(member)
        return Operand(picks, value)

    def _put_unused_steps_last(self) -> None:
        for step, following in pairwise(self.steps):
            self.solver.add_implication(step.unused, following.unused)
            self.solver.add_implication(following.unused, following.left.picks[-1])
            takes_a_number = following.right.picks[: len(self.numbers)]
            self.solver.add_bool_or(takes_a_number).only_enforce_if(following.unused)

    def _keep_order(self) -> None:
        """Each member spans some positions, and a left operand ends before the right one starts."""
        model, size = self.solver, len(self.numbers)
        firsts: list[Any] = list(range(size))
        lasts = firsts.copy()

        def element(member: Any, positions: list[Any]) -> Any:
            model.add_element(member, positions, position := model.new_int_var(0, size - 1, ""))
            return position

        for step, (left, right) in zip(self.steps, self._pairs(), strict=True):
            model.add(element(left, lasts) < element(right, firsts)).only_enforce_if(~step.unused)
            firsts.append(element(left, firsts))
            lasts.append(element(right, lasts))

    def break_symmetries(self, *, keep_every_tree: bool) -> None:
        model = self.solver
        # A step's later pick comes after that of the step before it.
        later_picks = [model.new_int_var(0, len(self._pool), "") for _ in self.steps]
        for pick, pair in zip(later_picks, self._pairs(), strict=True):
            model.add_max_equality(pick, pair)
        for pick, following in pairwise(later_picks):
            model.add(pick < following)
        if self._rules.order == "fixed":
            return
        # Equal numbers are taken in turn.
        operands = [operand for step in self.steps for operand in (step.left, step.right)]
        for first, second in combinations(range(len(self.numbers)), 2):
            if self.numbers[first] == self.numbers[second]:
                for earlier, later in combinations(operands, 2):
                    model.add_implication(earlier.picks[second], ~later.picks[first])
        if keep_every_tree:
            return
        # The operands of + and * stand in the order of the pool.
        for step, (left, right) in zip(self.steps, self._pairs(), strict=True):
            for chosen in (v for symbol, v in step.operator.items() if OPERATORS[symbol].commutes):
                model.add(left < right).only_enforce_if(chosen)

    def _pairs(self) -> list[tuple[Any, Any]]:
        return list(zip(self._taken[::2], self._taken[1::2], strict=True))

    def _new_ratio(self, name: str, bound: int) -> Ratio:
        top = self.solver.new_int_var(-bound, bound, f"{name}_numerator")
        return Ratio(top, self.solver.new_int_var(1, bound, f"{name}_denominator"))

    def _product(self, x: Any, y: Any, bound: int) -> Any:
        product = self.solver.new_int_var(-bound, bound, "")
        self.solver.add_multiplication_equality(product, x, y)
        return product


def weight(number: Number) -> int:
    return abs(number.numerator) + number.denominator


def require_fit(size: int) -> None:
    if size >= _LARGEST:
        raise UnsupportedError(
            "the bounds of the textbook model would not fit in CP-SAT's 62 bits for these numbers; "
            'use `backend="z3"` or search'
        )
