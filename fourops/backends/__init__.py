"""What is needed to write a back end. See docs/backends.md."""

from fourops.backends.protocol import Backend, Enumeration, Session
from fourops.models.expression import DecimalNumber, Expression, Negation, Operation, Unary
from fourops.models.puzzle import Puzzle, Support
from fourops.runtime.budget import Budget

__all__ = [
    "Backend",
    "Budget",
    "DecimalNumber",
    "Enumeration",
    "Expression",
    "Negation",
    "Operation",
    "Puzzle",
    "Session",
    "Support",
    "Unary",
]
