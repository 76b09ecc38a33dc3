"""How a result shows itself: as a short `repr`, and in Jupyter."""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol


class Display(Protocol):
    def text(self) -> str: ...
    def html(self) -> str | None: ...
    def latex(self) -> str | None: ...


class Shown:
    __slots__ = ()

    _display_of: ClassVar[Callable[[Any], Display]]
    """The package sets it, so that results need not know the layers that word and typeset them."""

    def __init_subclass__(cls) -> None:
        # A dataclass writes a `repr` over one that it inherits, but not over its own.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Shown.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return Shown._display_of(self).text()

    def _repr_html_(self) -> str | None:
        return Shown._display_of(self).html()

    def _repr_latex_(self) -> str | None:
        return Shown._display_of(self).latex()
