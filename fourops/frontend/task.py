"""What is asked about a puzzle, apart from the puzzle itself."""

import math
import os
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, get_args

from fourops.backends.registry import Programs, require_backend, require_free_names
from fourops.models.errors import InputError, require_count
from fourops.models.puzzle import Puzzle, Support
from fourops.models.rules import Distinct, require_choice
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT, Budget, Sharing, read_memory

if TYPE_CHECKING:
    import psutil

# `auto`: the constraint solver where it answers in about a second, and search beyond.
#
# `python benchmarks/solvers.py auto` measures the puzzles at these thresholds.

_MEASURED = Support(
    rules=frozenset(("use", "order", "steps", "ops", "brackets", "concat", "negation"))
)
"""What the thresholds below were measured on. Search takes all else."""
_MOST_DIGITS_IN_A_LINE = 9
_MOST_BY_PARTS = {"any": 6, "fixed": 8}
_MOST_BY_STEPS = {"any": 5, "fixed": 6}
_MOST_WEIGHTED_TREES = 3_000_000


def choose_backend(puzzle: Puzzle, distinct: Distinct | None) -> str:
    """`distinct` is None when one solution is enough."""
    rules, numbers = puzzle.rules, puzzle.numbers
    if _MEASURED.lacks(rules, numbers):
        return "search"
    if rules.order == "fixed" and rules.use == "all" and not rules.brackets:
        digits = len("".join(map(str, numbers)))
        return "cpsat" if digits <= _MOST_DIGITS_IN_A_LINE else "search"
    # Each burden costs the solver about as much as one more number.
    is_listing, is_written = distinct is not None, distinct == "written"
    burdens = [is_listing, 0 in numbers and (len(numbers) > 4 or is_written)]
    if rules.brackets and not rules.concat and not rules.negation:
        most = _MOST_BY_PARTS[rules.order]
        burdens += is_listing and rules.order == "fixed", is_written, rules.use == "any"
    else:
        most = _MOST_BY_STEPS[rules.order]
        has_floor = rules.least_step is not None
        burdens += rules.concat, rules.use == "any" or rules.negation or has_floor
    if len(numbers) + sum(burdens) > most:
        return "search"
    return "z3" if rules.brackets else "cpsat"


def second_witness(puzzle: Puzzle) -> str | None:
    """The solver that can confirm search's refutation within a few seconds, if there is one."""
    rules, numbers = puzzle.rules, puzzle.numbers
    if not _MEASURED.lacks(rules, numbers):
        solver = choose_backend(puzzle, None)
        return None if solver == "search" else solver
    # Imported here because no other puzzle that search takes needs the encoders.
    from fourops.encoders.formula import SUPPORT, uses_parts, weighted_trees

    if SUPPORT.lacks(rules, numbers):
        return None
    if uses_parts(puzzle):
        is_quick = len(numbers) <= _MOST_BY_PARTS[rules.order]
    else:
        is_quick = weighted_trees(puzzle) <= _MOST_WEIGHTED_TREES
    return "z3" if is_quick else None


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
    sharing: Sharing | None = None

    def __post_init__(self) -> None:
        require_choice("distinct", self.distinct, _DISTINCT)
        if not isinstance(self.backend, str):
            raise InputError.about_value("backend", self.backend, "give its name")
        require_free_names(self.programs)
        if self.backend == "auto" and self.programs:
            # Whoever names a program means it to run.
            object.__setattr__(self, "backend", self.programs[0].name)
        if self.backend != "auto":
            require_backend(self.backend, self.programs)
        require_count("limit", self.limit)
        timeout = 0 if self.timeout is None else self.timeout
        if not isinstance(timeout, int | float) or math.isnan(timeout) or timeout < 0:
            raise InputError.about_value("timeout", timeout, "give seconds, or 0 for none")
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
        budget = Budget(self.timeout, read_memory(self.memory), _resident_bytes)
        if self.sharing is not None:
            budget.sharing = self.sharing
        return budget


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
