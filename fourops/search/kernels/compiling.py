"""The one decorator that every kernel wears."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(signature: str, *, inline: bool = False) -> Callable[[F], F]:
    """Compile at import, for these types only, and keep the machine code on disk.

    Kernels allocate nothing, so Numba's reference counting is off: it would cost more than the
    arithmetic in the inner loops.
    """

    def compile_function(function: F) -> F:
        options = {"nogil": True, "error_model": "numpy", "forceinline": inline, "_nrt": False}
        try:
            compiled = numba.njit(signature, cache=True, **options)(function)
        except (RuntimeError, OSError):
            # There is nowhere to write a cache, as in a read-only container.
            compiled = numba.njit(signature, **options)(function)
        return cast(F, compiled)

    return compile_function
