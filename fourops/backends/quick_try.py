"""A short try on one model, with another to fall back on if the solver gives up."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from time import monotonic

from fourops.backends.protocol import Session
from fourops.encoders.formula import is_slow_to_build
from fourops.encoders.options import Options
from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct

# Enough for a puzzle with many solutions. Conflicts and not seconds, so that runs repeat exactly.
_CONFLICTS = 4000

Opener = Callable[[Options, int | None], Session]
"""Opens a session with these options, which gives up after so many conflicts."""


class GaveUpError(UnfinishedError):
    """The solver stopped with no verdict, though time and memory were left."""


def open_faster_model(
    puzzle: Puzzle, distinct: Distinct | None, options: Options, opener: Opener
) -> Session:
    """`steps` goes first where `parts` would take seconds to build."""
    if options.model == "auto" and distinct is None and is_slow_to_build(puzzle):
        steps = partial(opener, options._replace(model="steps"), _CONFLICTS)
        return FirstTry(steps, partial(opener, options, None), "on steps")
    return opener(options, None)


class FirstTry(Session):
    """The second model starts afresh, and the front end drops what it repeats."""

    def __init__(
        self, first: Callable[[], Session], second: Callable[[], Session], how: str
    ) -> None:
        self._second: Callable[[], Session] | None = second
        self._how = how
        self._figures = {"build seconds": 0.0}
        self._open(first)

    def next_model(self) -> Iterable[Expression] | None:
        try:
            return self._session.next_model()
        except GaveUpError:
            if self._second is None:
                raise
        second, self._second = self._second, None
        self._session.close()
        conflicts = self._session.statistics().get("conflicts", 0)
        self._figures[f"conflicts {self._how} first"] = conflicts
        self._open(second)
        return self._session.next_model()

    def block(self) -> None:
        self._session.block()

    def statistics(self) -> Mapping[str, float]:
        return {**self._session.statistics(), **self._figures}

    def close(self) -> None:
        self._session.close()

    def _open(self, opener: Callable[[], Session]) -> None:
        started = monotonic()
        try:
            self._session: Session = opener()
        finally:
            self._figures["build seconds"] += monotonic() - started
        self.exact, self.model_name = self._session.exact, self._session.model_name
