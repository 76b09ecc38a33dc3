"""The `parts` model's choices: each sub-hand chooses how it splits, and its operator.

A part is a set of the given numbers, named by a letter for each position. If it is a node of the
tree, it picks a split into a low side and a high side, which holds its last position, and an
operator, which may take the sides swapped. Or it is a leaf: one number, or several joined, with or
without the leading minus. What a solver learns about a part holds wherever in the tree it stands.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, groupby, permutations, product
from string import ascii_lowercase
from typing import NamedTuple

from fourops.encoders.clauses import (
    Choices,
    Edge,
    Lit,
    Node,
    Subtree,
    label_of,
    limit_spelling,
    limits_spelling,
    may_rearrange,
    signs_are_free,
)
from fourops.models.expression import Expression, Negation, Operation, is_minus, leaf_for
from fourops.models.operators import FAMILIES, Law
from fourops.models.puzzle import Number, Puzzle, are_plain, join
from fourops.runtime.budget import Budget

Positions = tuple[int, ...]


class Directed(NamedTuple):
    """An operator with the order of its operands."""

    operator: str
    swapped: bool = False
    """Whether the high side is the left operand."""


class Split(NamedTuple):
    literal: Lit
    low: "Part"
    high: "Part"

    def operands(self, directed: Directed) -> tuple["Part", "Part"]:
        return (self.high, self.low) if directed.swapped else (self.low, self.high)


class _PartLeaf(NamedTuple):
    literal: Lit
    expression: Expression
    value: Number


@dataclass(eq=False)
class Part:
    positions: Positions
    name: str
    node: Lit
    splits: list[Split] = field(default_factory=list)
    operators: dict[Directed, Lit] = field(default_factory=dict)
    leaves: list[_PartLeaf] = field(default_factory=list)

    @property
    def chooses(self) -> bool:
        """If not, it is one bare number, whose literal is `node`."""
        return bool(self.splits) or len(self.leaves) > 1

    @property
    def negations(self) -> list[Lit]:
        return [leaf.literal for leaf in self.leaves if is_minus(leaf.expression)]

    def among(self, operators: str) -> list[Lit]:
        return [v for directed, v in self.operators.items() if directed.operator in operators]


class PartChoices(Choices):
    def __init__(
        self, puzzle: Puzzle, operators: list[Directed], budget: Budget, *, equals_in_turn: bool
    ) -> None:
        """With `equals_in_turn`, a root or a low side takes the first copies of equal numbers.

        That loses no tree, because copies can be handed out that way from the root down.
        """
        super().__init__(puzzle, budget)
        self._letters = ascii_lowercase[: self.size]
        self.operators = operators
        self._equals_in_turn = equals_in_turn
        self._parts: dict[Positions, Part] = {}
        everything = tuple(range(self.size))
        tops = self._subsets(everything) if self.rules.use == "any" else [everything]
        self.roots: dict[Part, Lit] = {}
        for part in [self._part(positions) for positions in tops if self._may_be_root(positions)]:
            self.roots[part] = self._decision(f"{part.name}_root")
        self.parts = sorted(self._parts.values(), key=lambda part: len(part.positions))
        """Smallest first."""
        self.cnf.add(*self.roots.values())
        self.cnf.at_most_one_of_many("root", list(self.roots.values()))
        self._define_nodes()
        if self.rules.negation:
            self._keep_the_minus_in_front()
        if limits_spelling(self.rules):
            limit_spelling(self.cnf, self._nodes(), self.rules, budget)

    @property
    def legend(self) -> Iterator[tuple[str, object]]:
        return zip(self._letters, self.numbers, strict=True)

    def chosen(self, is_true: Callable[[Lit], bool]) -> list[Lit]:
        top = next(part for part, root in self.roots.items() if is_true(root))
        literals, pending = [self.roots[top], *self._chosen_sign(is_true)], [top]
        for part in pending:
            if not part.chooses:
                continue
            if leaves := [leaf.literal for leaf in part.leaves if is_true(leaf.literal)]:
                literals += leaves
            else:
                split = next(split for split in part.splits if is_true(split.literal))
                literals += split.literal, next(filter(is_true, part.operators.values()))
                pending += split.low, split.high
        return literals

    def subtrees(self, chosen: list[Lit]) -> list[Subtree]:
        true = set(chosen)
        found: list[Subtree] = []

        def build(part: Part) -> Subtree:
            for literal, expression, _ in part.leaves:
                if literal in true or not part.chooses:
                    found.append(Subtree(expression, [literal] if part.chooses else []))
                    return found[-1]
            split = next(split for split in part.splits if split.literal in true)
            directed = next(each for each, literal in part.operators.items() if literal in true)
            left, right = map(build, split.operands(directed))
            literals = [split.literal, part.operators[directed], *left.literals, *right.literals]
            step = Operation(directed.operator, left.expression, right.expression)
            found.append(Subtree(step, literals))
            return found[-1]

        build(next(part for part, root in self.roots.items() if root in true))
        return found

    def require_numbers(self, count: int) -> None:
        self.cnf.add(*(root for part, root in self.roots.items() if len(part.positions) == count))

    def _may_be_root(self, positions: Positions) -> bool:
        lengths = self.rules.lengths or range(1, self.size + 1)
        used = Counter(self.numbers[position] for position in positions)
        return len(positions) in lengths and Counter(self.rules.require) <= used

    def _nodes(self) -> list[Node]:
        nodes = {part: Node(part.name) for part in self.parts}
        for part, node in nodes.items():
            self.budget.check()
            node.operators = [(each.operator, chosen) for each, chosen in part.operators.items()]
            node.unary = [("minus", literal) for literal in part.negations]
            node.edges = [
                Edge([split.literal, chosen], directed.operator, on_right, nodes[child])
                for split in part.splits
                for directed, chosen in part.operators.items()
                for child, on_right in zip(split.operands(directed), (False, True), strict=True)
            ]
        return list(nodes.values())

    def _part(self, positions: Positions) -> Part:
        if positions in self._parts:
            return self._parts[positions]
        self.budget.check()
        name = "".join(self._letters[position] for position in positions)
        part = self._parts[positions] = Part(positions, name, self.cnf.variable(f"{name}_node"))
        for low_positions in self._low_sides(positions):
            low = self._part(low_positions)
            high = self._part(tuple(p for p in positions if p not in low_positions))
            literal = self._decision(f"{name}_split_{low.name}_{high.name}")
            part.splits.append(Split(literal, low, high))
        if part.splits:
            for directed in self.operators:
                label = label_of(directed.operator) + ("_swapped" if directed.swapped else "")
                part.operators[directed] = self._decision(f"{name}_{label}")
        leaves = list(self._leaves(positions))
        if part.splits or len(leaves) > 1:
            for index, leaf in enumerate(leaves, 1):
                part.leaves.append(_PartLeaf(self._decision(f"{name}_leaf{index}"), *leaf))
        else:
            part.leaves.append(_PartLeaf(part.node, *leaves[0]))
        return part

    def _leaves(self, positions: Positions) -> Iterator[tuple[Expression, Number]]:
        rules, numbers = self.rules, tuple(self.numbers[position] for position in positions)
        values: list[Number] = []
        if len(numbers) == 1:
            values = [numbers[0]]
        elif rules.concat and are_plain(numbers):
            orders = permutations(numbers) if rules.order == "any" else [numbers]
            values = [joined for joined in dict.fromkeys(map(join, orders)) if joined is not None]
        may_lead = rules.order == "any" or rules.use == "any" or positions[0] == 0
        for value in values:
            yield leaf_for(value), value
            if rules.negation and may_lead and rules.allows_step(*(-value).as_integer_ratio()):
                yield Negation(leaf_for(value)), -value

    def _decision(self, name: str) -> Lit:
        self.decisions.append(self.cnf.variable(name))
        return self.decisions[-1]

    def _low_sides(self, positions: Positions) -> list[Positions]:
        if self.rules.order == "fixed":
            return [positions[:cut] for cut in range(1, len(positions))]
        return [low for low in self._subsets(positions[:-1]) if low]

    def _subsets(self, positions: Positions) -> Iterator[Positions]:
        if not self._equals_in_turn:
            for size in range(len(positions) + 1):
                yield from combinations(positions, size)
            return
        runs = [tuple(run) for _, run in groupby(positions, self.numbers.__getitem__)]
        for taken in product(*([run[:size] for size in range(len(run) + 1)] for run in runs)):
            yield sum(taken, ())

    def _define_nodes(self) -> None:
        """A part is a node just if it is the root or a side of a chosen split. A node chooses."""
        cnf = self.cnf
        reasons = {part: [self.roots[part]] if part in self.roots else [] for part in self.parts}
        for part in reversed(self.parts):
            self.budget.check()
            cnf.add(-part.node, *reasons[part])
            cnf.clauses.extend((-reason, part.node) for reason in reasons[part])
            if part.chooses:
                leaves = [leaf.literal for leaf in part.leaves]
                is_leaf = [cnf.any_of(f"{part.name}_is_leaf", leaves)] if leaves else []
                cnf.at_most_one_of_many(f"{part.name}_leaves", leaves)
                for options in ([s.literal for s in part.splits], part.operators.values()):
                    cnf.add(-part.node, *options, *is_leaf)
                    cnf.clauses.extend((-option, part.node) for option in (*options, *is_leaf))
                    cnf.at_most_one([*options, *is_leaf])
            for split in part.splits:
                reasons[split.low].append(split.literal)
                reasons[split.high].append(split.literal)

    def _keep_the_minus_in_front(self) -> None:
        """No step has the negated number in its right operand."""
        cnf = self.cnf
        holders: dict[Part, set[Part]] = {}
        for part in self.parts:
            self.budget.check()
            sides = (side for split in part.splits for side in (split.low, split.high))
            holders[part] = set().union(*map(holders.__getitem__, sides))
            if part.negations:
                holders[part].add(part)
        negated = {p: cnf.any_of(f"{p.name}_negated", p.negations) for p in holders if p.negations}
        has_minus = {
            part: cnf.any_of(f"{part.name}_has_minus", [negated[p] for p in negated if p in inner])
            for part, inner in holders.items()
            if inner
        }
        for part in self.parts:
            for split, (directed, chosen) in product(part.splits, part.operators.items()):
                if minus := has_minus.get(split.operands(directed)[1]):
                    cnf.add(-split.literal, -chosen, -minus)


# Symmetry breaking: fewer trees, but still a rule-abiding member of every class.
#
# In free order, a sum is kept as (what is added) - (what is subtracted), and a product as
# (the factors) / (the divisors). Each bracket takes on its operands in one order, the one with the
# last position last. If any arrangement has whole or positive steps, this one has: the brackets
# only add or multiply, and the last step gives the value of the whole chain.


def has_part_symmetries(puzzle: Puzzle) -> bool:
    """Whether the rules allow the one arrangement of a chain wherever they allow a twin of it."""
    in_any_order = Law.REGROUPS | Law.SORTS | Law.SWAPS
    return may_rearrange(puzzle, in_any_order if puzzle.rules.order == "any" else Law.REGROUPS)


def directed_operators(puzzle: Puzzle, *, keep_every_tree: bool) -> list[Directed]:
    operators = [Directed(symbol) for symbol in puzzle.rules.ops]
    if puzzle.rules.order == "any":
        for operator in puzzle.language.binary:
            faces_one_way = operator.commutes or (operator.symbol == "-" and signs_are_free(puzzle))
            if keep_every_tree or not faces_one_way:
                operators.append(Directed(operator.symbol, swapped=True))
    return operators


def break_part_symmetries(choices: PartChoices) -> None:
    rules = choices.rules
    for both in dict.fromkeys(FAMILIES.values()):
        direct, inverse = both[0], both[1]
        # Rearranging could make a step of 0+0 out of given zeros, or need a missing operator.
        zeros_could_meet = rules.steps == "positive" and choices.numbers.count(0) > 1
        if direct not in rules.ops or (direct == "+" and zeros_could_meet):
            continue
        if rules.order == "any":
            _forbid_nesting(choices, both, low=inverse, high=inverse)
        elif not rules.whole:
            _forbid_nesting(choices, both, high=both)
            continue
        _forbid_nesting(choices, direct, high=direct)
    if signs_are_free(choices.puzzle):
        choices.allow_either_sign([v for part in choices.parts for v in part.among("-")])


def _forbid_nesting(choices: PartChoices, outer: str, *, low: str = "", high: str = "") -> None:
    """Under the `outer` operators, neither side may have an operator that is listed for it."""
    for part in choices.parts:
        outer_literals = part.among(outer)
        for split in part.splits:
            inner_literals = split.low.among(low) + split.high.among(high)
            choices.cnf.clauses.extend(
                (-split.literal, -above, -below)
                for above, below in product(outer_literals, inner_literals)
            )
