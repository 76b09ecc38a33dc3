"""What is needed to write a back end. See docs/backends.md."""

from fourops.frontend.protocol import Backend, Enumeration, Session
from fourops.models.budget import Budget
from fourops.models.expression import Expression, Negation, Operation
from fourops.models.puzzle import Puzzle

__all__ = [
    "Backend",
    "Budget",
    "Enumeration",
    "Expression",
    "Negation",
    "Operation",
    "Puzzle",
    "Session",
]
