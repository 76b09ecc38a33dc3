"""Runs back ends side by side, each in a process of its own, and looks for disagreement."""

import gc
import os
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from time import monotonic, process_time
from typing import Any, NamedTuple, Self

from fourops.backends.registry import (
    BUILT_IN,
    DEFAULT_BACKENDS,
    Programs,
    load_backend,
    require_backend,
    split_name,
)
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import (
    FouropsError,
    InputError,
    SolverError,
    UnsupportedError,
    require_count,
)
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.records import AsJson
from fourops.models.result import Result, Status, truth_of
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.runtime.budget import usable_cores
from fourops.runtime.threads import as_finished, result_of
from fourops.runtime.workers import WorkerPool, WorkerTimeoutError

_GRACE_SECONDS = 0.75
_SECONDS_TO_START = 20
_PUZZLES_AHEAD_FOR_EACH_JOB = 16
_WARM_UP = Puzzle((1, 2, 3), Fraction(7), Rules())
_NEVER = 2**30

_kept: list[Run] = []
"""In a worker, the run that has just ended. Even to free its classes could overrun the deadline."""


@dataclass(frozen=True, slots=True)
class Difference(AsJson):
    """Solutions that one back end has, and that another says do not exist."""

    found_by: str
    missed_by: str
    solutions: tuple[str, ...]
    """Empty if it did not finish its listing, but has already counted more."""


@dataclass(frozen=True, slots=True)
class Comparison(AsJson):
    """Back ends side by side on one puzzle, with a `Result` for each.

    It is true if they agree, and false if they disagree. If `agree` is None, `bool` raises.
    """

    agree: bool | None
    """None when fewer than two back ends finished."""
    results: tuple[Result, ...]
    differences: tuple[Difference, ...]

    def __bool__(self) -> bool:
        return truth_of(self.agree, "fewer than two back ends finished")

    def as_dict(self) -> dict[str, Any]:
        """Here, and only here, each result shows its `statistics`."""
        record = AsJson.as_dict(self)
        for shown, result in zip(record["results"], self.results, strict=True):
            shown["statistics"] = dict(result.statistics)
        return record


class _Entry(NamedTuple):
    result: Result
    classes: dict[Hashable, str]
    """Empty unless it has listed them all."""
    failed_recheck: bool = False


def read_backends(backends: str | Iterable[str] | None, programs: Programs = ()) -> tuple[str, ...]:
    every = (*DEFAULT_BACKENDS, *(program.name for program in programs))
    listed = backends.split(",") if isinstance(backends, str) else backends or every
    names = tuple(dict.fromkeys(name.strip() for name in listed if name.strip()))
    if not names:
        raise InputError('no back end is named; give some, as in `backends="z3,search"`')
    for name in names:
        require_backend(name, programs)
    return names


class Comparer:
    """Has `jobs` runs going at a time. A back end's processes are kept unless they die."""

    def __init__(self, backends: Sequence[str], task: Task, jobs: int | None = None) -> None:
        require_count("`jobs`", jobs)
        self.backends = backends
        self.task = task
        self._jobs = jobs or usable_cores()
        self._pool = WorkerPool(self._jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def compare(
        self, puzzle: Puzzle, on_result: Callable[[Result], None] = lambda _: None
    ) -> Comparison:
        futures = self._start(puzzle)
        for future in as_finished(futures):
            on_result(future.result().result)
        return _judge(futures)

    def compare_each(self, puzzles: Iterable[Puzzle]) -> Iterator[Comparison]:
        """In order. Later puzzles start while a slow run is still going."""
        started: deque[list[Future[_Entry]]] = deque()
        for puzzle in puzzles:
            started.append(self._start(puzzle))
            if len(started) > self._jobs * _PUZZLES_AHEAD_FOR_EACH_JOB:
                yield _judge(started.popleft())
        while started:
            yield _judge(started.popleft())

    def _start(self, puzzle: Puzzle) -> list[Future[_Entry]]:
        require_solvable_size(puzzle.numbers)
        # Search is nearly always the quickest, so it soonest frees a core for one that waits.
        futures = {
            name: self._pool.submit(self._entry, puzzle, name)
            for name in sorted(self.backends, key=lambda name: name != "search")
        }
        return [futures[name] for name in self.backends]

    def _entry(self, puzzle: Puzzle, name: str) -> _Entry:
        task = replace(self.task, backend=name)
        started = None
        try:
            with self._pool.borrowed(name) as worker:
                worker.call(_warm_up, name, task.programs, timeout=_SECONDS_TO_START)
                started = monotonic()
                limit = task.timeout and task.timeout + _GRACE_SECONDS
                result = worker.call(_solve, puzzle, task, timeout=limit)
                if task.goal != "one":
                    if result.complete:
                        return _Entry(result, worker.call(_take_classes))
                    # That is the quickest way to free all that it has listed.
                    worker.kill()
                return _Entry(result, {})
        except FouropsError as error:
            statuses = {WorkerTimeoutError: Status.UNKNOWN, UnsupportedError: Status.UNSUPPORTED}
            result = Result(
                puzzle.numbers,
                puzzle.target,
                puzzle.rules,
                name,
                statuses.get(type(error), Status.ERROR),
                distinct=task.distinct,
                seconds=0.0 if started is None else monotonic() - started,
                message=str(error),
                stopped_by="time" if isinstance(error, WorkerTimeoutError) else "other",
            )
            return _Entry(result, {}, failed_recheck=isinstance(error, SolverError))


@cache
def _warm_up(name: str, programs: Programs) -> None:
    """Imports and first calls are no part of a back end's time."""
    load_backend(name, programs)
    task = Task(backend=name, programs=programs)
    task.new_budget().reserve(0)
    # A plug-in or a program might hang on a puzzle that nobody gave it.
    if split_name(name, programs)[0] in BUILT_IN:
        Run(_WARM_UP, task).result()


def _solve(puzzle: Puzzle, task: Task) -> Result:
    started = _processor_seconds()
    _kept[:] = [Run(puzzle, task)]
    with _without_full_collections():
        result = _kept[0].result()
    result = replace(result, solutions=result.solutions[:1], trees=result.trees[:1])
    return replace(result, cpu_seconds=_processor_seconds() - started)


def _take_classes() -> dict[Hashable, str]:
    return {key: show(member) for key, member in _kept.pop().classes.items()}


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """One pass over millions of classes would outlast the grace after the deadline."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)


def _processor_seconds() -> float:
    """Of all threads, and of the programs that have ended."""
    times = os.times()
    return process_time() + times.children_user + times.children_system


def _judge(futures: list[Future[_Entry]]) -> Comparison:
    entries = [result_of(future) for future in futures]
    differences = []
    for finder, denier in permutations(entries, 2):
        if denier.result.status is Status.UNSOLVABLE:
            only = tuple(finder.classes.values()) or finder.result.solutions
        elif denier.result.complete:
            only = tuple(text for key, text in finder.classes.items() if key not in denier.classes)
        else:
            continue
        # An unfinished listing has no set to compare, but its count is a lower bound.
        if only or (finder.result.count or 0) > (denier.result.count or 0):
            differences.append(Difference(finder.result.backend, denier.result.backend, only))
    agree: bool | None = not (differences or any(entry.failed_recheck for entry in entries))
    if agree and sum(entry.result.complete for entry in entries) < 2:
        agree = None
    return Comparison(agree, tuple(entry.result for entry in entries), tuple(differences))
