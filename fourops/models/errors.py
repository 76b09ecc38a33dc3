"""What can go wrong, one class for each exit code.

A message names an option as the library's keyword, in backticks: `timeout`, `backend="search"`.
The command turns those into its flags.
"""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

StoppedBy = Literal["limit", "time", "memory", "other"]
"""Why work ended early. "other" is a solver that gave up, a full disk or a lost worker."""


class FouropsError(Exception):
    """The base of every error that fourops raises on purpose."""


class InputError(FouropsError, ValueError):
    """Bad input. The message is one line that names the cause and the mend."""

    field: str | None = None
    """The keyword that is at fault, where that is known. A form shows the message beside it."""

    def __init__(self, *arguments: object, field: str | None = None) -> None:
        super().__init__(*arguments)
        self.field = field or self.field

    @staticmethod
    def about_value(name: str, value: object, mend: str) -> "InputError":
        """`name` is the keyword as the message shows it."""
        return InputError(f"{name} cannot be {quoted(value)}; {mend}", field=name.strip("`"))

    @staticmethod
    def about_file(action: str, path: object, error: OSError) -> "InputError":
        cause = error.strerror or error
        return InputError(f"cannot {action} {quoted(path, 200)}: {cause}; check the path")

    @staticmethod
    def missing_extra(feature: str, extra: str) -> "InputError":
        return InputError(
            f'{feature} needs an extra; in the checkout, run pip install ".[{extra}]"'
        )


class UnsupportedError(InputError):
    """The chosen back end cannot do what was asked; the message names one that can."""

    field: str | None = "backend"


class UnfinishedError(FouropsError):
    """Time or memory ran out. It says nothing about whether a solution exists."""

    def __init__(self, message: object = "", stopped_by: StoppedBy = "other") -> None:
        super().__init__(message)
        self.stopped_by = stopped_by


class SolverError(FouropsError):
    """A back end gave a wrong solution or an invalid model: a fault in the software."""


class ProgramError(UnfinishedError):
    """An outside solver crashed, or printed no answer. In `compare`, its row is an error."""


def quoted(text: object, width: int = 40) -> str:
    """User text made safe for a one-line message: escaped, and cut if long."""
    shown = str(text)
    cut = shown if len(shown) <= width else shown[: width - 3] + "..."
    # Backticks would let it pass for a keyword.
    return repr(cut).replace("`", r"\x60")


def require_count(name: str, value: int | None) -> None:
    """For an option that may be left out. `name` is as the message shows it."""
    if value is not None and not (isinstance(value, int) and value >= 1):
        raise InputError.about_value(name, value, "give a whole number from 1")


def reads(field: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Marks the reader of a keyword: its errors have this `field`, unless they name another."""

    def mark(reader: Callable[P, T]) -> Callable[P, T]:
        @wraps(reader)
        def read(*arguments: P.args, **keywords: P.kwargs) -> T:
            try:
                return reader(*arguments, **keywords)
            except InputError as error:
                error.field = error.field or field
                raise

        return read

    return mark
