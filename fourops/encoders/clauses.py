"""Clauses that belong to no solver, and the Boolean choices that spell a tree in them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from math import isqrt
from typing import NamedTuple

from fourops.models.expression import Expression, Operation, steps
from fourops.models.operators import FAMILIES, NEGATION, OPERATORS, UNARY, Law
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget

Lit = int
"""A variable's number, from 1; negative for its negation."""
Clause = Sequence[Lit]

_MOST_IN_PAIRS = 8
_VARIABLES_BETWEEN_CHECKS = 1000
_BYTES_FOR_A_LOADED_CLAUSE = 550


class Cnf:
    def __init__(self, check_budget: Callable[[], None] = lambda: None) -> None:
        self._check_budget = check_budget
        self.names: list[str] = []
        """The name of variable v is at v - 1."""
        self.clauses: list[Clause] = []

    def variable(self, name: str) -> Lit:
        self.names.append(name)
        if len(self.names) % _VARIABLES_BETWEEN_CHECKS == 0:
            self._check_budget()
        return len(self.names)

    def loaded_bytes(self) -> int:
        """About what z3 or CP-SAT needs to load it. Neither stops in time while it does."""
        return _BYTES_FOR_A_LOADED_CLAUSE * len(self.clauses)

    def name(self, variable: Lit) -> str:
        return self.names[variable - 1]

    def add(self, *literals: Lit) -> None:
        self.clauses.append(literals)

    def at_most_one(self, literals: Iterable[Lit]) -> None:
        self.clauses.extend((-a, -b) for a, b in combinations(literals, 2))

    def at_most_one_of_many(self, name: str, literals: Sequence[Lit]) -> None:
        """Sets them out in a grid with at most one row and one column in use, for fewer clauses."""
        if len(literals) <= _MOST_IN_PAIRS:
            self.at_most_one(literals)
            return
        width = isqrt(len(literals) - 1) + 1
        rows = [literals[start : start + width] for start in range(0, len(literals), width)]
        columns = [literals[start::width] for start in range(width)]
        for kind, lines in (("row", rows), ("column", columns)):
            used = [self.any_of(f"{name}_{kind}{i}", line) for i, line in enumerate(lines)]
            self.at_most_one_of_many(f"{name}_{kind}s", used)

    def exactly_one(self, literals: Iterable[Lit]) -> None:
        choices = tuple(literals)
        self.add(*choices)
        self.at_most_one(choices)

    def any_of(self, name: str, literals: Sequence[Lit]) -> Lit:
        """A literal that is true exactly when one of these is.

        >>> cnf = Cnf()
        >>> cnf.any_of("a_or_b", [cnf.variable("a"), cnf.variable("b")]), cnf.clauses
        (3, [(-3, 1, 2), (-1, 3), (-2, 3)])
        """
        if len(literals) == 1:
            return literals[0]
        either = self.variable(name)
        self.add(-either, *literals)
        self.clauses.extend((-literal, either) for literal in literals)
        return either

    def tally(self, name: str, literals: Sequence[Lit], most: int) -> list[Lit]:
        """Literals for "at least 1 of these is true", "at least 2" and so on, up to `most`."""
        counts: list[Lit] = []
        for index, literal in enumerate(literals):
            prefix = f"{name}_up_to{index + 1}"
            raised = [literal] + [
                self.all_of(f"{prefix}_reach{count}", [fewer, literal])
                for count, fewer in enumerate(counts[: most - 1], 2)
            ]
            counts = [
                self.any_of(f"{prefix}_least{count + 1}", [reached, *counts[count : count + 1]])
                for count, reached in enumerate(raised)
            ]
        return counts

    def between(self, name: str, literals: Sequence[Lit], least: int, most: int | None) -> None:
        """From `least` to `most` of these are true."""
        if most is not None and most >= len(literals):
            most = None
        if least == 0 and most is None:
            return
        counts = self.tally(name, literals, max(least, 0 if most is None else most + 1))
        if least:
            self.add(*counts[least - 1 : least])
        if most is not None:
            self.add(-counts[most])

    def all_of(self, name: str, literals: Sequence[Lit]) -> Lit:
        """A literal that is true exactly when all of these are."""
        every = self.variable(name)
        self.add(every, *(-literal for literal in literals))
        self.clauses.extend((-every, literal) for literal in literals)
        return every


# What the `parts` and `steps` models have in common.

_SHORT_LABELS = {"-": "sub", "*": "mul", "/": "div", "^": "pow"}


def label_of(symbol: str) -> str:
    """What the names of variables call a binary operator."""
    return _SHORT_LABELS.get(symbol) or OPERATORS[symbol].name


class Subtree(NamedTuple):
    expression: Expression
    literals: list[Lit]
    """Wherever all of these are true, the tree holds this expression."""


class Choices(ABC):
    """The variables, and the clauses under which they spell a rule-abiding tree, values aside.

    Every variable is fixed by the decisions, so a solver that enumerates sees no repeats.
    """

    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        self.puzzle = puzzle
        self.rules = rules = puzzle.rules
        self.budget = budget
        self.cnf = Cnf(budget.check)
        self.numbers = puzzle.numbers if rules.order == "fixed" else tuple(sorted(puzzle.numbers))
        self.size = len(self.numbers)
        self.decisions: list[Lit] = []
        self.root_negated: Lit | None = None
        """Where signs are free: the tree makes minus the target."""

    @property
    @abstractmethod
    def legend(self) -> Iterator[tuple[str, object]]:
        """What the names of variables call each number, with that number."""

    @abstractmethod
    def chosen(self, is_true: Callable[[Lit], bool]) -> list[Lit]:
        """The literals that spell a model's expression. Their negation blocks it."""

    @abstractmethod
    def subtrees(self, chosen: list[Lit]) -> list[Subtree]:
        """Each after those inside it. The last is the whole tree, before it is turned round."""

    @abstractmethod
    def require_numbers(self, count: int) -> None:
        """The tree uses just so many of the given numbers."""

    def decode(self, chosen: list[Lit]) -> Expression:
        tree = self.subtrees(chosen)[-1].expression
        return _turned_round(tree) if self.root_negated in chosen else tree

    def allow_either_sign(self, differences: list[Lit]) -> None:
        """Let the tree make minus the target, if it has a difference to turn round."""
        self.root_negated = self.cnf.variable("answer_turned_round")
        self.decisions.append(self.root_negated)
        self.cnf.add(-self.root_negated, *differences)

    def root_values(self) -> list[tuple[Fraction, list[Lit]]]:
        """Each value that the tree must make, unless one of the literals beside it is true."""
        target, negated = self.puzzle.target, self.root_negated
        return [(target, [])] if negated is None else [(target, [negated]), (-target, [-negated])]

    def _chosen_sign(self, is_true: Callable[[Lit], bool]) -> list[Lit]:
        negated = self.root_negated
        return [] if negated is None else [negated if is_true(negated) else -negated]


def may_rearrange(puzzle: Puzzle, laws: Law) -> bool:
    """Whether the terms of a sum, or the factors of a product, may move as these laws say.

    `1/2+1/2+3` has whole steps where `3+1/2+1/2` has not. And `-a+b` has fewer brackets than
    `b+(-a)`: so it is with any operator that binds no tighter than a minus.
    """
    language, rules = puzzle.language, puzzle.rules
    if not language.keeps(laws) or (rules.whole and not language.has_plain_numbers):
        return False
    others = [op for op in language.binary if op.symbol not in FAMILIES] + [*language.unary]
    counts_brackets = rules.max_brackets is not None or not rules.brackets
    return not counts_brackets or all(op.precedence > NEGATION.precedence for op in others)


def signs_are_free(puzzle: Puzzle) -> bool:
    """Whether any difference may be turned round, with the sign moved out to the root."""
    return puzzle.language.keeps(Law.FREE_SIGNS) and {"+", "-"} <= set(puzzle.rules.ops)


def _turned_round(node: Expression) -> Expression:
    """Minus the expression, written by reversing one of its differences.

    >>> _turned_round(Operation("*", 2, Operation("-", 3, 8)))
    Operation(operator='*', left=2, right=Operation(operator='-', left=8, right=3))
    """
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


# The limits on how a tree is written: `stock`, `left_to_right`, `brackets` and `max_brackets`.


class Edge(NamedTuple):
    """If all the conditions are true, the child is an operand of this operator."""

    conditions: list[Lit]
    operator: str
    on_right: bool
    child: "Node"


@dataclass(eq=False)
class Node:
    """A number or a step that a model's tree may have."""

    name: str
    operators: list[tuple[str, Lit]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    unary: list[tuple[str, Lit]] = field(default_factory=list)
    """The unary operators that may stand on it, from the inside out."""


def limits_spelling(rules: Rules) -> bool:
    return bool(rules.stock) or rules.left_to_right or most_brackets(rules) is not None


def most_brackets(rules: Rules) -> int | None:
    return rules.max_brackets if rules.brackets else 0


def limit_spelling(cnf: Cnf, nodes: list[Node], rules: Rules, budget: Budget) -> None:
    """Each node comes after its children."""
    if rules.stock is not None:
        for symbol in rules.ops:
            uses = [use for node in nodes for used, use in node.operators if used == symbol]
            cnf.between(label_of(symbol), uses, 0, rules.stock.count(symbol))
    if rules.left_to_right:
        for node in nodes:
            budget.check()
            for edge in (edge for edge in node.edges if edge.on_right):
                for _, literal in edge.child.operators + edge.child.unary:
                    cnf.add(*(-condition for condition in edge.conditions), -literal)
    if (most := most_brackets(rules)) is not None:
        cnf.between("brackets", _BracketPairs(cnf, nodes, budget).pairs, 0, most)


class _BracketPairs:
    """A literal for each pair of brackets that the ASCII text may have."""

    def __init__(self, cnf: Cnf, nodes: list[Node], budget: Budget) -> None:
        self._cnf = cnf
        self.pairs: list[Lit] = []
        self._outermost: dict[Node, list[tuple[int, Lit]]] = {}
        """The precedence of each operator, and whether it is the last that the node applies."""
        self._starts_with_minus: dict[Node, list[Lit]] = {}
        reasons: dict[Node, list[Lit]] = defaultdict(list)
        for node in nodes:
            budget.check()
            minus_from_left = []
            for edge in node.edges:
                binding = OPERATORS[edge.operator].binding(on_right=edge.on_right)
                loose = self._looser(edge.child, binding)
                minus = self._starts_with_minus[edge.child]
                if edge.on_right:
                    loose += minus
                elif minus:
                    unbracketed = [*edge.conditions, *(-literal for literal in loose)]
                    minus_from_left += self._all_and_any(f"{node.name}_minus", unbracketed, minus)
                reasons[edge.child] += self._all_and_any(node.name, edge.conditions, loose)
            self._apply_unary(node, minus_from_left)
        for node, literals in reasons.items():
            if literals:
                self.pairs.append(cnf.any_of(f"{node.name}_in_brackets", literals))

    def _apply_unary(self, node: Node, minus_from_left: list[Lit]) -> None:
        self._outermost[node] = [(OPERATORS[op].precedence, used) for op, used in node.operators]
        for name, applies in node.unary:
            operator = UNARY[name]
            if operator.notation == "function":
                self.pairs.append(applies)
            else:
                loose = self._looser(node, operator.binding())
                self.pairs += self._all_and_any(node.name, [applies], loose)
            self._outermost[node] = [
                (precedence, self._all_and_any(node.name, [-applies], [literal])[0])
                for precedence, literal in self._outermost[node]
            ] + [(operator.precedence, applies)]
        bare = [-applies for _, applies in node.unary]
        self._starts_with_minus[node] = self._all_and_any(node.name, bare, minus_from_left) + [
            literal for rank, literal in self._outermost[node] if rank == NEGATION.precedence
        ]

    def _looser(self, node: Node, binding: int) -> list[Lit]:
        return [literal for precedence, literal in self._outermost[node] if precedence < binding]

    def _all_and_any(self, name: str, every: list[Lit], some: list[Lit]) -> list[Lit]:
        """One literal for "all of `every`, and one of `some`"; none if that cannot be."""
        if not some:
            return []
        cnf = self._cnf
        name = f"{name}_text{len(cnf.names)}"
        return [cnf.all_of(name, [*every, cnf.any_of(f"{name}_any", some)])]
