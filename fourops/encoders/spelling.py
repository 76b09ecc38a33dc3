"""The limits on how a tree is written: `stock`, `left_to_right`, `brackets` and `max_brackets`."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from fourops.encoders.choices import label_of
from fourops.encoders.cnf import Cnf, Literal
from fourops.models.operators import NEGATION, OPERATORS, UNARY
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget


class Edge(NamedTuple):
    """If all the conditions are true, the child is an operand of this operator."""

    conditions: list[Literal]
    operator: str
    on_right: bool
    child: "Node"


@dataclass(eq=False)
class Node:
    """A number or a step that a model's tree may have."""

    name: str
    operators: list[tuple[str, Literal]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    unary: list[tuple[str, Literal]] = field(default_factory=list)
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
        self.pairs: list[Literal] = []
        self._outermost: dict[Node, list[tuple[int, Literal]]] = {}
        """The precedence of each operator, and whether it is the last that the node applies."""
        self._starts_with_minus: dict[Node, list[Literal]] = {}
        reasons: dict[Node, list[Literal]] = defaultdict(list)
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

    def _apply_unary(self, node: Node, minus_from_left: list[Literal]) -> None:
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

    def _looser(self, node: Node, binding: int) -> list[Literal]:
        return [literal for precedence, literal in self._outermost[node] if precedence < binding]

    def _all_and_any(self, name: str, every: list[Literal], some: list[Literal]) -> list[Literal]:
        """One literal for "all of `every`, and one of `some`"; none if that cannot be."""
        if not some:
            return []
        cnf = self._cnf
        name = f"{name}_text{len(cnf.names)}"
        return [cnf.all_of(name, [*every, cnf.any_of(f"{name}_any", some)])]
