"""What is shown of a result, as one line of text and as HTML for a notebook.

All text is escaped here, whoever wrote it. Mathematics is written only from a tree.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from itertools import islice
from typing import NamedTuple

from fourops.models.errors import InputError
from fourops.models.expression import Expression
from fourops.notation.parser import parse_expression
from fourops.notation.printer import show, show_value

MOST_ROWS = 20
_LONGEST_PART = 160
_LONGEST_CELL = 300


def cut(text: str, width: int) -> str:
    """On one line, and with no character that could drive a terminal or reorder a page."""
    text = "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


def number(value: Fraction | int) -> str:
    return cut(show_value(Fraction(value)), 30)


class Equation(NamedTuple):
    expression: str
    value: Fraction
    tree: Expression | None = None

    def __str__(self) -> str:
        return f"{cut(self.expression, 60)} = {number(self.value)}"

    def latex(self) -> str | None:
        """None if it is too long to typeset, or is no expression."""
        value = show_value(self.value, "latex")
        if len(self.expression) + len(value) > _LONGEST_CELL:
            return None
        try:
            tree = parse_expression(self.expression) if self.tree is None else self.tree
        except InputError:
            return None
        return rf"$\displaystyle {show(tree, 'latex')} = {value}$"


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Iterable[Sequence[object]]
    """Lazy, since only the first are shown."""
    length: int

    def html(self) -> str:
        rows = [_row("td", row) for row in islice(self.rows, MOST_ROWS)]
        left_out = self.length - len(rows)
        more = f"<p>and {left_out:,} more</p>" if left_out else ""
        head = _row("th", self.headings)
        return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>{more}"


class View(NamedTuple):
    answer: str | Equation
    about: str = ""
    """The question that it answers."""
    tables: Sequence[Table] = ()
    caveat: str | None = None
    """Why the work stopped short."""
    name: str = ""
    """The type of the result. Without it, the answer is the whole `repr`."""

    def text(self) -> str:
        parts = " | ".join(cut(part, _LONGEST_PART) for part in (str(self.answer), *self._notes()))
        return f"<{self.name}: {parts}>" if self.name else cut(str(self.answer), 3 * _LONGEST_PART)

    def html(self) -> str:
        """One block on one line, in which Markdown sees nothing of its own after an export."""
        notes = "".join(f"<br><small>{_markup(note)}</small>" for note in self._notes())
        tables = "".join(table.html() for table in self.tables if table.length)
        return f"<div><p><strong>{_markup(self.answer)}</strong>{notes}</p>{tables}</div>"

    def latex(self) -> str | None:
        """Only where an equation is all that there is to say."""
        if isinstance(self.answer, Equation) and not self.caveat:
            return self.answer.latex()
        return None

    def _notes(self) -> list[str]:
        return list(filter(None, (self.caveat and f"unfinished: {self.caveat}", self.about)))


def _row(tag: str, cells: Sequence[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_markup(cell)}</{tag}>' for cell in cells)}</tr>"


def _markup(cell: object) -> str:
    if isinstance(cell, Equation) and (latex := cell.latex()):
        return escape(latex)
    if isinstance(cell, float):
        return f"{cell:.3f}"
    text = number(cell) if isinstance(cell, Fraction) else "" if cell is None else str(cell)
    text = escape(cut(text, _LONGEST_CELL))
    # MathJax reads a page after its entities are resolved, but it leaves code alone.
    return f"<code>{text}</code>" if "$" in text or "\\" in text else text
