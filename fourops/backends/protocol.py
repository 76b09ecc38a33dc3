"""What a back end offers. The front end owns the loop, the re-check, duplicates and the verdict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle, Support
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget


class Session(ABC):
    """One back end at work on one puzzle. fourops calls `next_model` and `block` in turn."""

    exact = True
    """False for a relaxation, whose near misses are dropped. From an exact model one is a fault."""
    model_name: str | None = None
    """The encoding that is running, if the back end has any."""

    @abstractmethod
    def next_model(self) -> Iterable[Expression] | None:
        """The expressions of a model not yet blocked; None if it is proved that none is left.

        Where the solver cannot tell, raise UnfinishedError: None is a verdict.
        """

    @abstractmethod
    def block(self) -> None:
        """Rule out the model last returned."""

    def statistics(self) -> Mapping[str, float]:
        """The back end's own figures by name, such as its conflicts so far."""
        return {}

    def close(self) -> None:  # noqa: B027
        """Stop any work in the background."""


class FindsClosest:
    """An optional capability of a session."""

    def closest(self) -> Expression | None:
        """The nearest miss, once there is known to be no solution; None if nothing is made."""
        raise NotImplementedError


class Counts:
    """An optional capability of a session."""

    def count(self, on_count: Callable[[int], None]) -> int | None:
        """How many solutions there are, or None if they have to be listed after all.

        `on_count` is told of lower bounds on the way.
        """
        raise NotImplementedError


class Enumeration(Session):
    """The session of a back end that lists its solutions natively, so has nothing to block."""

    def __init__(self, expressions: Iterable[Expression]) -> None:
        self._expressions: Iterator[Expression] = iter(expressions)

    def next_model(self) -> Iterable[Expression] | None:
        expression = next(self._expressions, None)
        return None if expression is None else (expression,)

    def block(self) -> None:
        pass


class Backend(ABC):
    """A way to solve puzzles. A subclass says what it `supports`, and opens a `Session`.

    fourops does the rest: it runs the loop, re-checks each expression, drops duplicates and gives
    the verdict.
    """

    supports = Support()
    """The front end declines any other operator or rule before it calls `open`."""

    @abstractmethod
    def open(self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget) -> Session:
        """Build the model, or raise UnsupportedError.

        It must hold a rule-abiding member of every `distinct` class, and may hold more.
        With `distinct` None, only one solution is wanted.
        """


class ConstraintSolver(Backend):
    """A back end whose model takes further bounds, so that it can optimise."""

    @abstractmethod
    def open(
        self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget, numbers: int | None = None
    ) -> Session:
        """With `numbers`, it holds only the solutions that use just so many given numbers."""

    def ever_nearer(self, puzzle: Puzzle, budget: Budget) -> Iterator[Fraction]:
        """Values that can be made, each nearer the target than the last, until none is."""
        raise UnsupportedError(
            'this back end has no exact values, so it cannot find the closest; use `backend="z3"`, '
            "cpsat or search"
        )


class Program(NamedTuple):
    """An installed solver, which is run as a command."""

    name: str
    format: str
    command: tuple[str, ...]
    """The formula's file follows it as one more argument."""
