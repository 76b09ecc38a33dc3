"""Other ways to write a step, for rules that limit the spelling: `1+2+3` for `1+(2+3)`."""

from collections import Counter
from collections.abc import Iterator

from fourops.models.expression import Expression, Negation, Operation, chain, family_of, steps
from fourops.models.operators import OPERATORS, SUM
from fourops.models.rules import Rules

_Link = tuple[bool, Expression]


def rewritings(node: Expression, rules: Rules) -> Iterator[Expression]:
    """The node, and then the others. They have its value, but need not obey the rules.

    >>> from fourops.notation.printing import show
    >>> difference = Operation("-", 9, Operation("-", 5, 2))
    >>> [show(each) for each in rewritings(difference, Rules())]
    ['9-(5-2)', '9-5+2', '9+2-5', '2+9-5']
    """
    yield node
    for other in _others(node, rules):
        # An operator that the player has taken from the stock stays taken.
        if rules.stock is None or _operators_of(other) == _operators_of(node):
            yield other


def _others(node: Expression, rules: Rules) -> Iterator[Expression]:
    if rules.left_to_right:
        # This rule is about the steps themselves, so they may not be regrouped.
        if isinstance(node, Operation) and OPERATORS[node.operator].commutes:
            yield Operation(node.operator, node.right, node.left)
        return
    if isinstance(node, Negation) and family_of(node.operand):
        yield _negated(node.operand)
    if (family := family_of(node)) is None:
        return
    links = chain(node, family)
    yield _line_of(links, family)
    if rules.order == "any":
        # Adding before subtracting keeps steps positive, as multiplying first keeps them whole.
        links.sort(key=lambda link: link[0])
        for at, (is_inverted, _) in enumerate(links):
            if not is_inverted:
                yield _line_of([links[at], *links[:at], *links[at + 1 :]], family)


def _line_of(links: list[_Link], family: str) -> Expression:
    (_, line), *rest = links
    for is_inverted, operand in rest:
        line = Operation(family[is_inverted], line, operand)
    return line


def _negated(node: Expression) -> Expression:
    """With the minus on its first number."""
    if isinstance(node, Negation):
        return node.operand
    if not isinstance(node, Operation) or family_of(node) is None:
        return Negation(node)
    operator = SUM.replace(node.operator, "") if node.operator in SUM else node.operator
    return Operation(operator, _negated(node.left), node.right)


def _operators_of(node: Expression) -> Counter[str]:
    return Counter(step.operator for step in steps(node) if isinstance(step, Operation))
