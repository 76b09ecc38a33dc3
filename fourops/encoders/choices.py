"""The choices that make an expression: tree shape, permutation and operators.

n numbers take n-1 steps. Each step picks a left operand, a right operand and an operator, one-hot.
An operand is a given number or an earlier step, and each is used once. Two more "operators" let
one formula cover every rule: JOIN writes a given number after the digits so far, and DROP passes
its left operand on and leaves a given number unused.

Every variable is fixed by the expression, so a solver that enumerates sees no repeats.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from fourops.encoders.cnf import Cnf, Literal
from fourops.models.expression import Expression, Negation, Operation, steps
from fourops.models.puzzle import Puzzle

JOIN = "join"
DROP = "drop"
LEFT, RIGHT = SIDES = 0, 1
SIDE_NAMES = "left", "right"
OPERATOR_NAMES = {"+": "add", "-": "sub", "*": "mul", "/": "div", JOIN: JOIN, DROP: DROP}


@dataclass
class Step:
    name: str
    picks: tuple[list[Literal], ...]
    """For each side, a literal for each operand: the n numbers, then the earlier steps."""
    operators: dict[str, Literal]

    def among(self, *operators: str) -> list[Literal]:
        return [self.operators[operator] for operator in operators if operator in self.operators]


class Choices:
    """The variables and the clauses under which they spell a rule-abiding tree, values aside."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.rules = rules = puzzle.rules
        self.cnf = cnf = Cnf()
        self.numbers = puzzle.numbers if rules.order == "fixed" else tuple(sorted(puzzle.numbers))
        self.size = len(self.numbers)
        self.operand_names = [f"n{index + 1}" for index in range(self.size)]
        self.steps = [self._new_step(index) for index in range(self.size - 1)]
        self.negated: dict[int, Literal] = {}
        """For each operand that could be the first number written, whether it has the minus."""
        if rules.negation and rules.steps != "positive":
            writable = self.operand_names if rules.concat else self.operand_names[: self.size]
            self.negated = {i: cnf.variable(f"{name}_negated") for i, name in enumerate(writable)}
        self.decisions = list(range(1, len(cnf.names) + 1))
        """The variables above: together they fix all the others."""

        self._use_each_operand_once()
        self._number_steps_in_post_order()
        self.holds = self._define_numbers_held()
        """holds[step][side][number]: whether the number is somewhere in that operand."""
        self.leads = self._define_lead()
        """For each operand, whether the negated number is its first. Empty without negation."""
        if rules.use == "any":
            self._drop_numbers_last()
        if rules.concat:
            self._join_only_digits()
        if rules.order == "fixed":
            self._keep_order()
        if not rules.brackets:
            self._follow_precedence()

    @property
    def root(self) -> int:
        return 2 * self.size - 2

    def nested(self, side: int) -> Iterator[tuple[Step, Literal, Step]]:
        """Each (step, the literal that it picks a step on this side, that step)."""
        for step in self.steps:
            for pick, inner in zip(step.picks[side][self.size :], self.steps, strict=False):
                yield step, pick, inner

    def allow_either_sign(self) -> None:
        """Let the tree make minus the target, if it has a difference to turn round."""
        turned = self.negated[self.root] = self.cnf.variable("answer_turned_round")
        self.decisions.append(turned)
        self.cnf.add(-turned, *(step.operators["-"] for step in self.steps))

    def chosen(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        """The literals that spell a model's expression. Their negation blocks it."""
        literals = [v if is_true(v) else -v for v in self.negated.values()]
        for step in self.steps:
            for options in (*step.picks, step.operators.values()):
                literals.append(next(option for option in options if is_true(option)))
        return literals

    def decode(self, chosen: list[Literal]) -> Expression:
        true = set(chosen)
        unsigned: list[Expression] = list(self.numbers)

        def operand(index: int) -> Expression:
            return Negation(unsigned[index]) if self.negated.get(index) in true else unsigned[index]

        for step in self.steps:
            left, right = (
                next(index for index, pick in enumerate(picks) if pick in true)
                for picks in step.picks
            )
            operator = next(op for op, literal in step.operators.items() if literal in true)
            if operator == JOIN:
                unsigned.append(int(f"{unsigned[left]}{unsigned[right]}"))
            elif operator == DROP:
                unsigned.append(operand(left))
            else:
                unsigned.append(Operation(operator, operand(left), operand(right)))
        root = operand(self.root)
        if isinstance(root, Negation) and not self.rules.negation:
            return _turned_round(root.operand)
        return root

    def _new_step(self, index: int) -> Step:
        cnf, name = self.cnf, f"s{index + 1}"
        picks = tuple(
            [cnf.variable(f"{name}_{side}_{operand}") for operand in self.operand_names]
            for side in SIDE_NAMES
        )
        operators = [*self.rules.ops, *[JOIN] * self.rules.concat]
        operators += [DROP] * (self.rules.use == "any")
        step = Step(
            name, picks, {op: cnf.variable(f"{name}_{OPERATOR_NAMES[op]}") for op in operators}
        )
        for options in (*picks, step.operators.values()):
            cnf.exactly_one(options)
        self.operand_names.append(name)
        return step

    def _use_each_operand_once(self) -> None:
        for operand in range(self.root):
            self.cnf.exactly_one(
                picks[operand]
                for step in self.steps
                for picks in step.picks
                if operand < len(picks)
            )

    def _number_steps_in_post_order(self) -> None:
        """One numbering for each tree: a step's last sub-step is the step just before it."""
        n = self.size
        for index, step in enumerate(self.steps):
            left, right = step.picks
            for earlier in range(n, n + index - 1):
                self.cnf.add(-right[earlier])
                self.cnf.add(-left[earlier], right[-1])
        for first, second in combinations(range(len(self.steps)), 2):
            for outer, inner in combinations(range(first), 2):
                # `first` spans step `inner`, so no later step can reach it.
                self.cnf.add(
                    -self.steps[first].picks[LEFT][n + outer],
                    -self.steps[second].picks[LEFT][n + inner],
                )

    def _define_numbers_held(self) -> list[list[list[Literal]]]:
        cnf, n = self.cnf, self.size
        holds: list[list[list[Literal]]] = []
        for step in self.steps:
            sides = []
            for side_name, picks in zip(SIDE_NAMES, step.picks, strict=True):
                held = [cnf.variable(f"{step.name}_{side_name}_holds_n{i + 1}") for i in range(n)]
                for number, has in enumerate(held):
                    cnf.add(-picks[number], has)
                    cnf.add(-has, picks[number], *picks[n:])
                    for pick, (inner_left, inner_right) in zip(picks[n:], holds, strict=True):
                        cnf.add(-pick, -inner_left[number], has)
                        cnf.add(-pick, -inner_right[number], has)
                        cnf.add(-pick, -has, inner_left[number], inner_right[number])
                sides.append(held)
            holds.append(sides)
        return holds

    def _define_lead(self) -> list[Literal]:
        if not self.negated:
            return []
        cnf, n = self.cnf, self.size
        leads = [self.negated[number] for number in range(n)]
        for step in self.steps:
            left, right = step.picks
            paths = [
                cnf.both(f"{step.name}_led_by_{name}", pick, lead)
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

    def _keep_order(self) -> None:
        n = self.size
        for step, (left, right) in zip(self.steps, self.holds, strict=True):
            for low, high in combinations(range(n), 2):
                self.cnf.add(-left[high], -right[low], *step.among(DROP))
            if self.rules.use == "all":
                # Implied, but it saves finding out late that a number was skipped.
                for low, high in pairwise(range(n)):
                    self.cnf.add(-left[low], left[high], right[high])
                    self.cnf.add(-right[high], right[low], left[low])

    def _follow_precedence(self) -> None:
        for step, pick, inner in self.nested(LEFT):
            for outer_op, inner_op in product(step.among("*", "/"), inner.among("+", "-")):
                self.cnf.add(-pick, -outer_op, -inner_op)
        for step, pick, inner in self.nested(RIGHT):
            self.cnf.clauses.extend((-pick, -inner_op) for inner_op in inner.among("+", "-"))
            for outer_op, inner_op in product(step.among("*", "/"), inner.among("*", "/")):
                self.cnf.add(-pick, -outer_op, -inner_op)


def _turned_round(node: Expression) -> Expression:
    """Minus the expression, written by reversing one of its differences."""
    assert isinstance(node, Operation)
    operator, left, right = node
    if operator == "-":
        return Operation("-", right, left)
    on_left = any(step[0] == "-" for step in steps(left))
    if operator == "+":
        turned, other = (left, right) if on_left else (right, left)
        return Operation("-", _turned_round(turned), other)
    if on_left:
        return Operation(operator, _turned_round(left), right)
    return Operation(operator, left, _turned_round(right))
