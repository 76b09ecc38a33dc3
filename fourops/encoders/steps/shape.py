"""Numbered steps that form a tree over some leaves, whatever those leaves stand for."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

from fourops.encoders.choices import OPERATOR_NAMES, Choices, Subtree
from fourops.encoders.cnf import Literal
from fourops.models.expression import Operation
from fourops.models.puzzle import Number, Puzzle
from fourops.runtime.budget import Budget

Holdings = list[list[list[Literal]]]
"""For each step and side, a literal for each thing that may be somewhere in that operand."""

JOIN = "join"
DROP = "drop"
LEFT, RIGHT = SIDES = 0, 1
SIDE_NAMES = "left", "right"


@dataclass
class NumberedStep:
    name: str
    picks: tuple[list[Literal], ...]
    """For each side, a literal for each operand: the leaves, then the earlier steps."""
    operators: dict[str, Literal]
    wrapped: list[Literal] = field(default_factory=list)
    """One of these is true if a unary operator stands on its result."""

    def among(self, *operators: str) -> list[Literal]:
        return [self.operators[operator] for operator in operators if operator in self.operators]

    def subtree(self, true: set[Literal], operands: list[Subtree]) -> Subtree:
        picks = [next(filter(true.__contains__, side)) for side in self.picks]
        left, right = (operands[self.picks[side].index(picks[side])] for side in SIDES)
        operator = next(op for op, literal in self.operators.items() if literal in true)
        literals = [*picks, self.operators[operator], *left.literals, *right.literals]
        if operator == JOIN:
            return Subtree(int(f"{left.expression}{right.expression}"), literals)
        if operator == DROP:
            return Subtree(left.expression, literals)
        return Subtree(Operation(operator, left.expression, right.expression), literals)


class StepShape(Choices):
    holds: Holdings
    ranks: Sequence[Number]
    """For each thing in `holds`, the key by which the operands of a sum or product are sorted."""
    leads: list[Literal]
    """For each operand, whether the negated number is its first. Empty without `negation`."""

    def __init__(
        self, puzzle: Puzzle, leaves: list[str], budget: Budget, *, joins: bool, drops: bool
    ) -> None:
        super().__init__(puzzle)
        self.size = len(leaves)
        self.budget = budget
        self.operand_names = leaves.copy()
        labels = {operator: OPERATOR_NAMES[operator] for operator in self.rules.ops}
        labels |= {JOIN: JOIN} if joins else {}
        labels |= {DROP: DROP} if drops else {}
        self.steps = [self._new_step(index, labels) for index in range(self.size - 1)]

    @property
    def root(self) -> int:
        return 2 * self.size - 2

    @property
    @abstractmethod
    def signs(self) -> dict[int, Literal]:
        """For each operand that may count as its negative, whether it does."""

    def nested(self, side: int) -> Iterator[tuple[NumberedStep, Literal, NumberedStep]]:
        """Each (step, the literal that it picks a step on this side, that step)."""
        for step in self.steps:
            for pick, inner in zip(step.picks[side][self.size :], self.steps, strict=False):
                yield step, pick, inner

    def _chosen_by_steps(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        return [
            next(filter(is_true, options))
            for step in self.steps
            for options in (*step.picks, step.operators.values())
        ]

    def _new_step(self, index: int, labels: dict[str, str]) -> NumberedStep:
        cnf, name = self.cnf, f"s{index + 1}"
        picks = tuple(
            [cnf.variable(f"{name}_{side}_{operand}") for operand in self.operand_names]
            for side in SIDE_NAMES
        )
        operators = {op: cnf.variable(f"{name}_{label}") for op, label in labels.items()}
        step = NumberedStep(name, picks, operators)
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

    def _define_numbers_held(self) -> Holdings:
        cnf, n = self.cnf, self.size
        names = self.operand_names[:n]
        holds: Holdings = []
        for step in self.steps:
            self.budget.check()
            sides = []
            for side_name, picks in zip(SIDE_NAMES, step.picks, strict=True):
                held = [cnf.variable(f"{step.name}_{side_name}_holds_{name}") for name in names]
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

    def _keep_order(self, holds: Holdings, *, skips_none: bool) -> None:
        n = self.size
        for step, (left, right) in zip(self.steps, holds, strict=True):
            for low, high in combinations(range(n), 2):
                self.cnf.add(-left[high], -right[low], *step.among(DROP))
            if skips_none:
                # Implied, but it saves finding out late that a number was skipped.
                for low, high in pairwise(range(n)):
                    self.cnf.add(-left[low], left[high], right[high])
                    self.cnf.add(-right[high], right[low], left[low])
