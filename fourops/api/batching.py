"""A file of puzzles."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Unpack

from fourops.api.many import File
from fourops.apps.data.output import BatchTask
from fourops.apps.data.summary import BatchSummary
from fourops.apps.grading.verdict import Extract
from fourops.backends.registry import read_programs
from fourops.frontend.task import Task
from fourops.models.games import RuleOptions, game_of
from fourops.models.rules import Distinct
from fourops.notation.puzzle_text import Target
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from fourops.runtime.executors import Placement, Progress


def batch(
    file: File,
    *,
    output: File | None = None,
    task: BatchTask = "solve",
    resume: bool = False,
    closest: bool = False,
    distinct: Distinct = "algebraic",
    target: Target | None = None,
    numbers_column: str | None = None,
    target_column: str | None = None,
    answer_column: str | None = None,
    prompt_column: str | None = None,
    extract: Extract | None = None,
    trace: bool = False,
    group_by: str | None = None,
    against: File | None = None,
    certificates: File | None = None,
    encoding: str = "utf-8",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    reword: Callable[[str], str] | None = None,
    **rules: Unpack[RuleOptions],
) -> BatchSummary:
    """Solve, count, grade, rate or prove each row of a file.

    Args:
        file: Plain lines, CSV, TSV, JSON, JSON Lines, .xlsx, Parquet, a folder of Parquet files,
            or Arrow; "-" is standard input.
        output: A .jsonl, .csv, .xlsx, .parquet or .arrow file. With None or "-", the rows go to
            standard output.
        task: "solve", "count", "check", "rate" or "prove".
        resume: Finish an `output` that was cut short.
        closest: Give the nearest miss where there is no solution.
        distinct: When two solutions count as the same.
        target: The value to make, whatever the rows say.
        numbers_column: Where the numbers are: a dotted path, or several with commas between.
        target_column: Where the target is; "last" for the last of the numbers.
        answer_column: Where the answer to grade is.
        prompt_column: Where the puzzle is in prose, as a text or a chat. Any column of numbers
            or targets outranks it.
        extract: Accept an answer only in this place: "tag", "box" or "label".
        trace: In grading, follow each answer step by step, to find where it became hopeless.
        group_by: A column for each of whose values the summary has counts.
        against: Another file of puzzles. A row that it has too gets `also_in`.
        certificates: In proving, a folder in which to keep each certificate, as `ROW.json`.
        encoding: Any name that Python knows.
        backend: "auto", which is search here, or a back end's name.
        programs: Installed solvers to use as back ends, as for `solve`.
        timeout: Seconds for one puzzle; 0 or None for no limit.
        memory: Memory for one puzzle, in bytes or as text such as "4G".
        jobs: How many processes to use; all cores by default.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the amount done, and the total if that is known.
        reword: Applied to each message in the rows and each warning. It must be picklable.
        **rules: `game`, `rules=Rules(...)`, or single rules such as `steps="integer"`.
            They override the rules that a row states.

    Returns:
        The counts, with the columns and rules that were used. A bad row counts as an error.

    Raises:
        InputError: An option is bad, or the file as a whole is unreadable or ambiguous.
        UnfinishedError: The disk is full, or the workers are lost.
    """
    # The readers and grading are slow to load, and a sweep needs neither.
    from fourops.apps.data.batch import BatchRequest, run_batch
    from fourops.apps.data.layout import Reading

    columns = numbers_column, target_column, answer_column, prompt_column
    request = BatchRequest(
        path=Path(file),
        output=None if output is None else Path(output),
        kind=task,
        task=Task(
            "one", backend, distinct, None, closest, timeout, memory, read_programs(programs)
        ),
        reading=Reading(game_of(**rules), target, *columns, encoding=encoding),
        resume=resume,
        extract=extract,
        trace=trace,
        group_by=group_by,
        against=None if against is None else Path(against),
        certificates=None if certificates is None else Path(certificates),
        reword=reword,
    )
    return run_batch(request, Placement(jobs, scheduler), progress)
