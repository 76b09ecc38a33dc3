"""The `textbook` model of a tree on z3: one formula of Booleans and exact reals."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

import z3
from z3 import And, Implies, Not, Or

from fourops.encoders.clauses import label_of
from fourops.encoders.textbook import Operand, Step, Textbook, Tree
from fourops.models.operators import OPERATORS
from fourops.models.puzzle import Hand, Number
from fourops.models.rules import Rules


class Z3Textbook(Textbook):
    """A model whose answer is a real."""

    def __init__(self, context: Any) -> None:
        self._context = context
        # Unlike the default solver, it stops as soon as it is told to.
        self.solver = z3.SimpleSolver(ctx=context)

    def require_value(self, target: Fraction) -> None:
        self.solver.add(self.answer == self._real(target))

    def block(self, chosen: list[Any]) -> None:
        self.solver.add(Not(And(*chosen, self.solver.ctx)))

    def _exactly_one(self, choices: Sequence[Any]) -> None:
        self.solver.add(Or(choices))
        self.solver.add([Or(Not(a), Not(b)) for a, b in combinations(choices, 2)])

    def _real(self, number: Number) -> Any:
        # As text, since z3 would round a Fraction.
        return z3.RealVal(str(number), self._context)


class Z3Tree(Tree, Z3Textbook):
    """
    >>> model = Z3Tree((3, 8), Rules())
    >>> model.require_value(Fraction(3, 8))
    >>> model.solver.check(), model.solver.model()[model.steps[0].operator["/"]]
    (sat, True)
    """

    def __init__(self, numbers: Hand, rules: Rules, context: Any = None) -> None:
        Tree.__init__(self, numbers, rules)
        Z3Textbook.__init__(self, context)
        self._pool = [self._real(number) for number in numbers]
        for index in range(1, len(numbers)):
            self.steps.append(step := self._new_step(f"s{index}"))
            self._pool.append(step.value)
        for member in range(len(self._pool) - 1):
            self._exactly_one(self._picks_of(member))
        self._put_unused_steps_last()
        if rules.order == "fixed":
            self._keep_order()
        self.answer = self._pool[-1]

    def require_numbers(self, count: int) -> None:
        self.solver.add([step.unused == (k >= count) for k, step in enumerate(self.steps, 1)])

    def _new_step(self, name: str) -> Step:
        rules, add = self._rules, self.solver.add
        left, right = self._new_operand(f"{name}_left"), self._new_operand(f"{name}_right")
        a, b, value = left.value, right.value, z3.Real(name, self._context)
        meanings = {
            "+": value == a + b,
            "-": value == a - b,
            "*": value == a * b,
            # z3 gives x/0 an arbitrary value, so division is a guarded product.
            "/": And(b != 0, value * b == a),
        }
        operator = {op: z3.Bool(f"{name}_{label_of(op)}", self._context) for op in rules.ops}
        unused = z3.Bool(f"{name}_unused", self._context)
        self._exactly_one([*operator.values(), unused])
        add([Implies(chosen, meanings[symbol]) for symbol, chosen in operator.items()])
        add(Implies(unused, value == a) if rules.use == "any" else Not(unused))
        if rules.whole:
            add(Or(unused, z3.IsInt(value)))
        if rules.least_step is not None:
            add(Or(unused, value >= rules.least_step))
        return Step(left, right, operator, unused, value)

    def _new_operand(self, name: str) -> Operand:
        value = z3.Real(name, self._context)
        picks = [z3.Bool(f"{name}_is_{index}", self._context) for index in range(len(self._pool))]
        self._exactly_one(picks)
        for pick, member in zip(picks, self._pool, strict=True):
            self.solver.add(Implies(pick, value == member))
        return Operand(picks, value)

    def _put_unused_steps_last(self) -> None:
        for step, following in pairwise(self.steps):
            self.solver.add(Implies(step.unused, following.unused))
            takes_a_number = Or(following.right.picks[: len(self.numbers)])
            self.solver.add(
                Implies(following.unused, And(following.left.picks[-1], takes_a_number))
            )

    def _keep_order(self) -> None:
        """Each member spans some positions, and a left operand ends before the right one starts."""
        spans = [(self._real(position),) * 2 for position in range(len(self.numbers))]
        for step in self.steps:
            first, end, start, last = (
                z3.Real(f"{step.value}_{name}", self._context)
                for name in ("first", "left_end", "right_start", "last")
            )
            for left, right, (low, high) in zip(step.left.picks, step.right.picks, spans):  # noqa: B905
                self.solver.add(Implies(left, And(first == low, end == high)))
                self.solver.add(Implies(right, And(start == low, last == high)))
            self.solver.add(Or(step.unused, end < start))
            spans.append((first, last))

    def break_symmetries(self, *, keep_every_tree: bool) -> None:
        add = self.solver.add
        # A step's later pick comes after that of the step before it.
        for step, following in pairwise(self.steps):
            for member in range(len(step.left.picks)):
                beyond = following.left.picks[member + 1 :] + following.right.picks[member + 1 :]
                add(Implies(self._takes(step, member), Or(beyond)))
        if self._rules.order == "fixed":
            return
        # Equal numbers are taken in turn.
        for first, second in combinations(range(len(self.numbers)), 2):
            if self.numbers[first] == self.numbers[second]:
                for earlier, later in combinations(self._operands(), 2):
                    add(Not(And(earlier.picks[second], later.picks[first])))
        if keep_every_tree:
            return
        # The operands of + and * stand in the order of the pool.
        for step in self.steps:
            for chosen in (v for symbol, v in step.operator.items() if OPERATORS[symbol].commutes):
                for low, high in combinations(range(len(step.left.picks)), 2):
                    add(Not(And(chosen, step.left.picks[high], step.right.picks[low])))

    def _operands(self) -> list[Operand]:
        return [operand for step in self.steps for operand in (step.left, step.right)]

    def _picks_of(self, member: int) -> list[Any]:
        return [each.picks[member] for each in self._operands() if member < len(each.picks)]

    def _takes(self, step: Step, member: int) -> Any:
        return Or(step.left.picks[member], step.right.picks[member])
