"""Writes an expression with the fewest brackets that read back to that very tree."""

from fractions import Fraction
from typing import Literal, NamedTuple

from fourops.models.arithmetic import evaluate, value_text
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Operation,
    Step,
    Unary,
    is_minus,
    steps,
)
from fourops.models.operators import (
    NEGATION,
    OPERATORS,
    POWER,
    UNARY,
    OperatorTable,
)
from fourops.models.recheck import Violation

Format = Literal["ascii", "unicode", "latex", "rpn"]
_Signs = OperatorTable[tuple[str, int, int, int]]
"""For each operator: its sign, its precedence, and how tightly it binds on the left and right."""


def _signs(template: str) -> _Signs:
    entries = {
        symbol: (
            POWER if symbol == POWER else template.format(operator),
            operator.precedence,
            operator.binding(on_right=False),
            operator.binding(on_right=True),
        )
        for symbol, operator in OPERATORS.items()
    }
    return OperatorTable("the printer", entries)


_ASCII, _UNICODE, _LATEX = _signs("{.symbol}"), _signs(" {.unicode} "), _signs(" {.latex} ")


def show(expression: Expression, format: Format = "ascii") -> str:
    if format == "ascii":
        return _infix(expression, _ASCII, NEGATION.symbol, 0)
    if format == "latex":
        return _latex(expression)
    if format == "rpn":
        return _rpn(expression)
    return _infix(expression, _UNICODE, NEGATION.unicode, 0)


def show_value(value: Fraction, format: Format = "ascii") -> str:
    if format == "latex" and value.denominator != 1:
        top, bottom = value_text(abs(value)).split("/")
        return rf"{'-' * (value < 0)}\frac{{{top}}}{{{bottom}}}"
    return value_text(value).replace("-", "−") if format == "unicode" else value_text(value)


def explain(expression: Expression, format: Format = "ascii") -> list[str]:
    """One line a step, such as `3 - (8/3) = 1/3`."""
    return [line_of(step, format) for step in steps(expression)]


class Join(NamedTuple):
    """Given numbers written side by side, or with a point."""

    pieces: tuple[Leaf, ...]
    number: int | DecimalNumber


def line_of(step: Step | Join, format: Format = "ascii") -> str:
    """One line of working, with each operand as its value.

    >>> line_of(Join((2, 3, 4), 234)), line_of(Join((4,), DecimalNumber("", "4")))
    ('join 2 3 4 as 234', 'write 4 as .4')
    """
    if isinstance(step, Join):
        verb = "join" if len(step.pieces) > 1 else "write"
        return f"{verb} {' '.join(map(str, step.pieces))} as {show(step.number, format)}"
    notation: Format = "ascii" if format == "rpn" else format
    if is_minus(step):
        work = f"{'−' if format == 'unicode' else '-'}({_operand(step.operand, notation)})"
    elif isinstance(step, Unary):
        work = show(Unary(step.operator, _as_number(step.operand)), notation)
    elif step.operator == POWER and format == "latex":
        work = show(Operation(POWER, _as_number(step.left), _as_number(step.right)), notation)
    else:
        left, right = _operand(step.left, notation), _operand(step.right, notation)
        work = f"{left} {_sign(step.operator, format)} {right}"
    return f"{work} = {show_value(evaluate(step), format)}"


def describe(fault: Violation) -> str:
    """Why an expression is no solution, in words."""
    return fault.wording if fault.step is None else f"{show(fault.step)} {fault.wording}"


def _sign(operator: str, format: Format) -> str:
    return {"latex": _LATEX, "unicode": _UNICODE}.get(format, _ASCII)[operator][0].strip()


def _as_number(node: Expression) -> Leaf:
    if isinstance(node, DecimalNumber):
        return node
    value = evaluate(node)
    return value.numerator if value >= 0 and value.denominator == 1 else value


def _operand(node: Expression, format: Format) -> str:
    if isinstance(node, DecimalNumber):
        return show(node, format)
    value = evaluate(node)
    text = show_value(value, format)
    reads_as_one = value >= 0 and (value.denominator == 1 or format == "latex")
    return text if reads_as_one else f"({text})"


def _infix(node: Expression, signs: _Signs, minus: str, binding: int) -> str:
    """The node's text, in brackets if it binds less tightly than `binding`."""
    if isinstance(node, int):
        return str(node)
    if isinstance(node, Operation):
        sign, precedence, left_binding, right_binding = signs[node.operator]
        right_text = _infix(node.right, signs, minus, right_binding)
        if right_text[0] == minus:
            right_text = f"({right_text})"
        text = _infix(node.left, signs, minus, left_binding) + sign + right_text
    elif not isinstance(node, Unary):
        return str(node) if isinstance(node, DecimalNumber) else f"({node})".replace("-", minus)
    elif (unary := UNARY[node.operator]).notation == "prefix":
        precedence = unary.precedence
        text = minus + _infix(node.operand, signs, minus, precedence)
    elif unary.notation == "postfix":
        precedence = unary.precedence
        text = _infix(node.operand, signs, minus, unary.binding())
        text += unary.symbol if signs is _ASCII else unary.unicode
    else:
        operand = _infix(node.operand, signs, minus, 0)
        if signs is _ASCII:
            return unary.symbol + (operand if type(node.operand) is Fraction else f"({operand})")
        # The sign has no bar to show how far it reaches, so `√4!` and `√4^2` are never written.
        precedence = NEGATION.precedence
        text = unary.unicode + (operand if isinstance(node.operand, Leaf) else f"({operand})")
    return f"({text})" if precedence < binding else text


def _latex(node: Expression, binding: int = 0) -> str:
    if isinstance(node, int):
        return str(node)
    if isinstance(node, DecimalNumber):
        return rf"{node.whole}.\overline{{{node.decimals}}}" if node.repeats else str(node)
    if isinstance(node, Fraction):
        return rf"\left({show_value(node, 'latex')}\right)"
    if isinstance(node, Unary):
        unary = UNARY[node.operator]
        if unary.notation == "prefix":
            precedence, text = unary.precedence, unary.latex + _latex(node.operand, unary.binding())
        elif unary.notation == "postfix":
            precedence, text = unary.precedence, _latex(node.operand, unary.binding()) + unary.latex
        else:
            precedence, text = NEGATION.precedence, f"{unary.latex}{{{_latex(node.operand)}}}"
    elif node.operator == "/":
        precedence = NEGATION.precedence
        text = rf"\frac{{{_latex(node.left)}}}{{{_latex(node.right)}}}"
    else:
        sign, precedence, left_binding, right_binding = _LATEX[node.operator]
        is_raised = node.operator == POWER
        right = f"{{{_latex(node.right)}}}" if is_raised else _latex(node.right, right_binding)
        text = _latex(node.left, left_binding) + sign + right
    return rf"\left({text}\right)" if precedence < binding else text


def _rpn(node: Expression) -> str:
    if isinstance(node, Operation):
        return f"{_rpn(node.left)} {_rpn(node.right)} {node.operator}"
    if isinstance(node, Unary):
        # Here `-` takes two operands, so a minus goes by its name.
        unary = UNARY[node.operator]
        return f"{_rpn(node.operand)} {unary.name if unary is NEGATION else unary.symbol}"
    return show(node)
