"""Numbered steps that form a tree over some leaves, whatever those leaves stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from fourops.encoders.choices import Subtree, label_of
from fourops.encoders.cnf import Cnf, Literal
from fourops.models.expression import Operation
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


class Shape:
    """Operands are numbered from 0: the leaves, and then the steps."""

    def __init__(self, cnf: Cnf, leaves: list[str], operators: list[str], budget: Budget) -> None:
        self._cnf = cnf
        self._budget = budget
        self.size = len(leaves)
        self.root = 2 * self.size - 2
        self.operand_names = leaves.copy()
        self.steps = [self._new_step(index, operators) for index in range(self.size - 1)]

    def nested(self, side: int) -> Iterator[tuple[NumberedStep, Literal, int]]:
        """Each (step, the literal that it picks a step on this side, the index of that step)."""
        for step in self.steps:
            for inner, pick in enumerate(step.picks[side][self.size :]):
                yield step, pick, inner

    def form_a_tree(self) -> Holdings:
        """Returns which leaves each side of each step holds."""
        self._use_each_operand_once()
        self._number_steps_in_post_order()
        return self._define_leaves_held()

    def keep_order(self, holds: Holdings, *, skips_none: bool) -> None:
        for step, (left, right) in zip(self.steps, holds, strict=True):
            for low, high in combinations(range(self.size), 2):
                self._cnf.add(-left[high], -right[low], *step.among(DROP))
            if skips_none:
                # Implied, but it saves finding out late that a leaf was skipped.
                for low, high in pairwise(range(self.size)):
                    self._cnf.add(-left[low], left[high], right[high])
                    self._cnf.add(-right[high], right[low], left[low])

    def drop_leaves_last(self) -> None:
        """Unused leaves go in the final steps, in order, so there is one way to leave them."""
        cnf = self._cnf
        for index, step in enumerate(self.steps):
            cnf.add(-step.operators[DROP], *step.picks[RIGHT][: self.size])
            if index:
                cnf.add(-step.operators[DROP], step.picks[LEFT][-1])
        for step, following in pairwise(self.steps):
            drop = step.operators[DROP]
            cnf.add(-drop, following.operators[DROP])
            for low, high in combinations(range(self.size), 2):
                cnf.add(-drop, -step.picks[RIGHT][high], -following.picks[RIGHT][low])

    def _new_step(self, index: int, operators: list[str]) -> NumberedStep:
        cnf, name = self._cnf, f"s{index + 1}"
        picks = tuple(
            [cnf.variable(f"{name}_{side}_{operand}") for operand in self.operand_names]
            for side in SIDE_NAMES
        )
        labels = {op: op if op in (JOIN, DROP) else label_of(op) for op in operators}
        chosen = {op: cnf.variable(f"{name}_{label}") for op, label in labels.items()}
        for options in (*picks, chosen.values()):
            cnf.exactly_one(options)
        self.operand_names.append(name)
        return NumberedStep(name, picks, chosen)

    def _use_each_operand_once(self) -> None:
        for operand in range(self.root):
            self._cnf.exactly_one(
                picks[operand]
                for step in self.steps
                for picks in step.picks
                if operand < len(picks)
            )

    def _number_steps_in_post_order(self) -> None:
        """One numbering for each tree: a step's last sub-step is the step just before it."""
        cnf, n = self._cnf, self.size
        for index, step in enumerate(self.steps):
            left, right = step.picks
            for earlier in range(n, n + index - 1):
                cnf.add(-right[earlier])
                cnf.add(-left[earlier], right[-1])
        for first, second in combinations(range(len(self.steps)), 2):
            for outer, inner in combinations(range(first), 2):
                # `first` spans step `inner`, so no later step can reach it.
                cnf.add(
                    -self.steps[first].picks[LEFT][n + outer],
                    -self.steps[second].picks[LEFT][n + inner],
                )

    def _define_leaves_held(self) -> Holdings:
        cnf, n = self._cnf, self.size
        names = self.operand_names[:n]
        holds: Holdings = []
        for step in self.steps:
            self._budget.check()
            sides = []
            for side_name, picks in zip(SIDE_NAMES, step.picks, strict=True):
                held = [cnf.variable(f"{step.name}_{side_name}_holds_{name}") for name in names]
                for leaf, has in enumerate(held):
                    cnf.add(-picks[leaf], has)
                    cnf.add(-has, picks[leaf], *picks[n:])
                    for pick, (inner_left, inner_right) in zip(picks[n:], holds, strict=True):
                        cnf.add(-pick, -inner_left[leaf], has)
                        cnf.add(-pick, -inner_right[leaf], has)
                        cnf.add(-pick, -has, inner_left[leaf], inner_right[leaf])
                sides.append(held)
            holds.append(sides)
        return holds
