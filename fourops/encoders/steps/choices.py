"""The `steps` model's choices: each numbered step chooses its operands and its operator.

n numbers take n-1 steps. Each step picks a left operand, a right operand and an operator, one-hot.
An operand is a given number or an earlier step, and each is used once. Two more "operators" let
one formula cover every rule: JOIN writes a given number after the digits so far, and DROP passes
its left operand on and leaves a given number unused.
"""

from collections.abc import Callable
from itertools import combinations, pairwise, product

from fourops.encoders.choices import Subtree
from fourops.encoders.cnf import Literal
from fourops.encoders.steps.shape import DROP, JOIN, LEFT, RIGHT, StepShape
from fourops.models.expression import Expression, Negation
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget


class StepChoices(StepShape):
    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        rules = puzzle.rules
        names = [f"n{index + 1}" for index in range(len(puzzle.numbers))]
        super().__init__(puzzle, names, budget, joins=rules.concat, drops=rules.use == "any")
        cnf = self.cnf
        self.names = names
        self.ranks = self.numbers
        self.negated: dict[int, Literal] = {}
        """For each operand that could be the first number written, whether it has the minus."""
        if rules.negation and rules.steps != "positive":
            writable = self.operand_names if rules.concat else self.operand_names[: self.size]
            self.negated = {i: cnf.variable(f"{name}_negated") for i, name in enumerate(writable)}
        self.decisions = list(range(1, len(cnf.names) + 1))

        self._use_each_operand_once()
        self._number_steps_in_post_order()
        self.holds = self._define_numbers_held()
        self.leads = self._define_lead()
        if rules.use == "any":
            self._drop_numbers_last()
        if rules.concat:
            self._join_only_digits()
        if rules.order == "fixed":
            self._keep_order(self.holds, skips_none=rules.use == "all")
        if not rules.brackets:
            self._follow_precedence()

    @property
    def signs(self) -> dict[int, Literal]:
        return self.negated | ({} if self.turned is None else {self.root: self.turned})

    def chosen(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        literals = [v if is_true(v) else -v for v in self.signs.values()]
        return literals + self._chosen_by_steps(is_true)

    def subtrees(self, chosen: list[Literal]) -> list[Subtree]:
        true = set(chosen)
        found: list[Subtree] = []

        def add(expression: Expression, literals: list[Literal]) -> None:
            if negated := self.negated.get(len(found)):
                expression = Negation(expression) if negated in true else expression
                literals.append(negated if negated in true else -negated)
            found.append(Subtree(expression, literals))

        for number in self.numbers:
            add(number, [])
        for step in self.steps:
            add(*step.subtree(true, found))
        return found

    def _define_lead(self) -> list[Literal]:
        if not self.negated:
            return []
        cnf, n = self.cnf, self.size
        leads = [self.negated[number] for number in range(n)]
        for step in self.steps:
            left, right = step.picks
            paths = [
                cnf.all_of(f"{step.name}_led_by_{name}", [pick, lead])
                for name, pick, lead in zip(self.operand_names, left, leads, strict=False)
            ]
            for pick, lead in zip(right, leads, strict=True):
                cnf.add(-pick, -lead)
            if JOIN in step.operators:
                # The minus goes on a joined number as a whole.
                join, negated = step.operators[JOIN], self.negated[len(leads)]
                cnf.add(-negated, join)
                cnf.clauses.extend((-join, -path) for path in paths)
                paths.append(negated)
            leads.append(cnf.any_of(f"{step.name}_leads", paths))
        if self.rules.steps == "nonnegative":
            for operand, negated in self.negated.items():
                if operand >= n or self.numbers[operand] != 0:
                    cnf.add(-negated)
        return leads

    def _drop_numbers_last(self) -> None:
        """Unused numbers go in the final steps, in order, so there is one way to leave them."""
        n = self.size
        for index, step in enumerate(self.steps):
            self.cnf.add(-step.operators[DROP], *step.picks[RIGHT][:n])
            if index:
                self.cnf.add(-step.operators[DROP], step.picks[LEFT][-1])
        for step, following in pairwise(self.steps):
            drop = step.operators[DROP]
            self.cnf.add(-drop, following.operators[DROP])
            for low, high in combinations(range(n), 2):
                self.cnf.add(-drop, -step.picks[RIGHT][high], -following.picks[RIGHT][low])

    def _join_only_digits(self) -> None:
        for step in self.steps:
            join = step.operators[JOIN]
            self.cnf.add(-join, *step.picks[RIGHT][: self.size])
            for pick, number in zip(step.picks[LEFT], self.numbers, strict=False):
                if number == 0:
                    self.cnf.add(-join, -pick)
        for step, pick, inner in self.nested(LEFT):
            self.cnf.add(-step.operators[JOIN], -pick, inner.operators[JOIN])

    def _follow_precedence(self) -> None:
        for step, pick, inner in self.nested(LEFT):
            for outer_op, inner_op in product(step.among("*", "/"), inner.among("+", "-")):
                self.cnf.add(-pick, -outer_op, -inner_op)
        for step, pick, inner in self.nested(RIGHT):
            self.cnf.clauses.extend((-pick, -inner_op) for inner_op in inner.among("+", "-"))
            for outer_op, inner_op in product(step.among("*", "/"), inner.among("*", "/")):
                self.cnf.add(-pick, -outer_op, -inner_op)
