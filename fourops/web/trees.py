"""Solutions as JSON trees, from which a page can draw them with no parser and no arithmetic."""

from typing import Any

from fourops.models.arithmetic import evaluate, value_text
from fourops.models.expression import Expression, Negation, Operation, Unary
from fourops.models.operators import NEGATION, OPERATORS, UNARY
from fourops.notation.printer import show


def as_json(node: Expression) -> dict[str, Any]:
    """Each node has its `value`. A step has its `operator` and `operands`; a leaf, its `text`."""
    operands: tuple[Expression, ...]
    if isinstance(node, Operation):
        operator, operands = OPERATORS[node.operator], (node.left, node.right)
    elif isinstance(node, Unary):
        operator, operands = UNARY[node.operator], (node.operand,)
    elif isinstance(node, Negation):
        operator, operands = NEGATION, (node.operand,)
    else:
        return {"value": value_text(evaluate(node)), "text": show(node)}
    return {
        "value": value_text(evaluate(node)),
        "operator": operator.name,
        "operands": list(map(as_json, operands)),
    }
