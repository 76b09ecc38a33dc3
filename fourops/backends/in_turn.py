"""One session made of several, whose models together hold every solution."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from fourops.backends.protocol import Session
from fourops.models.expression import Expression

_ADDED_UP = (
    "trees proposed",
    "refuted by",
    "models",
    "runs",
    "conflicts",
    "branches",
    "final checks",
)


class InTurn(Session):
    """Each is opened when the one before it has no model left."""

    def __init__(self, sessions: Iterator[Session]) -> None:
        self._sessions = sessions
        self._session = next(sessions)
        self._earlier: Counter[str] = Counter()
        self.exact = self._session.exact

    @property
    def model_name(self) -> str | None:  # type: ignore[override]
        return self._session.model_name

    def next_model(self) -> Iterable[Expression] | None:
        while (model := self._session.next_model()) is None:
            if (following := next(self._sessions, None)) is None:
                break
            finished, self._session = self._session, following
            finished.close()
            self._earlier.update(_effort(finished))
        return model

    def block(self) -> None:
        self._session.block()

    def statistics(self) -> Mapping[str, float]:
        """The size of the latest model, and the effort spent on all."""
        effort = self._earlier.copy()
        effort.update(_effort(self._session))
        return {**self._session.statistics(), **effort}

    def close(self) -> None:
        self._session.close()


def _effort(session: Session) -> dict[str, int]:
    return {name: int(n) for name, n in session.statistics().items() if name.startswith(_ADDED_UP)}
