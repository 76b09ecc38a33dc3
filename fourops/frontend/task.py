"""What is asked about a puzzle, apart from the puzzle itself."""

import math
import os
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, get_args

from fourops.backends.programs import Programs
from fourops.backends.registry import require_backend, require_free_names
from fourops.frontend.auto import choose_backend
from fourops.models.errors import InputError, quoted, require_count
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct, require_choice
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT, Budget, read_memory

if TYPE_CHECKING:
    import psutil

Goal = Literal["one", "all", "count"]

_DISTINCT = get_args(Distinct)


@dataclass(frozen=True, slots=True)
class Task:
    goal: Goal = "one"
    backend: str = "auto"
    distinct: Distinct = "algebraic"
    limit: int | None = None
    closest: bool = False
    timeout: float | None = DEFAULT_TIMEOUT
    memory: int | str = DEFAULT_MEMORY
    programs: Programs = ()
    fewest: bool = False
    """Whether the solutions with the fewest numbers must come first, whoever finds them."""

    def __post_init__(self) -> None:
        require_choice("distinct", self.distinct, _DISTINCT)
        if not isinstance(self.backend, str):
            raise InputError(f"backend cannot be {quoted(self.backend)}; give its name")
        require_free_names(self.programs)
        if self.backend == "auto" and self.programs:
            # Whoever names a program means it to run.
            object.__setattr__(self, "backend", self.programs[0].name)
        if self.backend != "auto":
            require_backend(self.backend, self.programs)
        require_count("limit", self.limit)
        timeout = 0 if self.timeout is None else self.timeout
        if not isinstance(timeout, int | float) or math.isnan(timeout) or timeout < 0:
            raise InputError(f"timeout cannot be {quoted(timeout)}; give seconds, or 0 for none")
        object.__setattr__(self, "memory", read_memory(self.memory))

    def backend_for(self, puzzle: Puzzle) -> str:
        if self.backend != "auto":
            return self.backend
        # Only search finds the nearest miss, and the solution with the fewest numbers.
        if self.closest or (self.goal == "one" and puzzle.rules.use == "any"):
            return "search"
        return choose_backend(puzzle, None if self.goal == "one" else self.distinct)

    def for_bulk(self) -> "Task":
        """In bulk work `auto` is always search."""
        return replace(self, backend="search") if self.backend == "auto" else self

    def new_budget(self) -> Budget:
        """A budget whose clock starts now."""
        return Budget(self.timeout, read_memory(self.memory), _resident_bytes)


_checked_task = lru_cache(maxsize=64, typed=True)(Task)


def task_for(*arguments: Any, **options: Any) -> Task:
    """A `Task`. Loops ask for the same one again and again, so it is checked only once."""
    try:
        return _checked_task(*arguments, **options)
    except TypeError:
        # An unhashable value: uncached, it gets a message of its own.
        return Task(*arguments, **options)


def _resident_bytes() -> int:
    return int(_process(os.getpid()).memory_info().rss)


@cache
def _process(pid: int) -> "psutil.Process":
    import psutil

    return psutil.Process(pid)
