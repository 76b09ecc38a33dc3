"""The one decorator that every kernel wears."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """`cache=True`, less the loading of Numba's whole compiler that it does before a look-up.

    That is nearly half of the start-up time, and code that allocates nothing needs none of it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception:
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk costs the next run its compilation, but not this run its answer.
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(signature: str, *, inline: bool = False) -> Callable[[F], F]:
    """Compile at import, for these types only, and keep the machine code on disk.

    Kernels allocate nothing, so Numba's reference counting is off: it would cost more than the
    arithmetic in the inner loops.
    """

    def compile_function(function: F) -> F:
        options = {"nogil": True, "error_model": "numpy", "forceinline": inline, "_nrt": False}
        compiled = numba.njit(**options)(function)
        # It fails where no cache can be written, as in a read-only container.
        with suppress(RuntimeError, OSError):
            compiled._cache = _QuickCache(function)
        compiled.compile(signature)
        compiled.disable_compile()
        return cast(F, compiled)

    return compile_function
