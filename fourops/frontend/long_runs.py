"""One hard puzzle as a long run: on several cores or a cluster, and with a checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from fourops.frontend.task import Task
from fourops.models.errors import UnsupportedError, require_count
from fourops.models.puzzle import Hand
from fourops.models.records import json_value
from fourops.models.rules import Rules
from fourops.runtime.budget import Sharing
from fourops.runtime.checkpoint import checkpointing
from fourops.runtime.executors import require_cluster
from fourops.search.engine import has_tasks


@contextmanager
def long_run(
    task: Task,
    numbers: Hand,
    rules: Rules,
    target: Fraction | None,
    jobs: int | None,
    scheduler: str | None,
    checkpoint: Path | None,
) -> Iterator[Task]:
    """The task, for search. With no target, the run is for the first missing value.

    Whatever would make the run fail, or keep nothing, is refused before any work is done.
    """
    require_count("jobs", jobs)
    if task.backend not in ("auto", "search"):
        raise UnsupportedError(
            f'{task.backend} takes no `jobs`, `scheduler` or `checkpoint`; use `backend="search"`'
        )
    needs_tasks = scheduler is not None or (checkpoint is not None and target is not None)
    if needs_tasks and not has_tasks(numbers, rules):
        name = "checkpoint" if scheduler is None else "scheduler"
        raise UnsupportedError(
            f"`{name}` needs the compiled kernels, which take + - * / on whole numbers; "
            "leave it out",
            field=name,
        )
    if scheduler is not None:
        require_cluster(scheduler)
    hand = numbers if rules.order == "fixed" else sorted(numbers)
    puzzle = json_value({"numbers": hand, "target": target, "rules": rules})
    with nullcontext() if checkpoint is None else checkpointing(checkpoint, puzzle) as kept:
        yield replace(task, backend="search", sharing=Sharing(jobs, scheduler, kept))
