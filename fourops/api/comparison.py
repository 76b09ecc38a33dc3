"""Back ends side by side."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack, overload

from fourops import options as opt
from fourops.backends.registry import read_programs
from fourops.frontend.comparison import Comparer, Comparison, read_backends
from fourops.frontend.task import Task
from fourops.models.errors import InputError, require_count
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import require_solvable_size
from fourops.models.result import Result
from fourops.models.rules import Distinct
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.options import File, Option, PlotKind, Rows, documented, optional_path

if TYPE_CHECKING:
    from fourops.apps.data.study import Study


@overload
def compare(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    backends: str | Iterable[str] | None = None,
    programs: Mapping[str, str] | None = None,
    count: bool = False,
    distinct: Distinct = "algebraic",
    jobs: int | None = None,
    on_result: Callable[[Result], None] = ...,
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Comparison: ...


@overload
def compare(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    file: File | Rows | None = None,
    output: File | None = None,
    repeat: int | None = None,
    **options: Any,
) -> "Study": ...


@documented  # type: ignore[misc]
def compare(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    backends: Annotated[
        str | Iterable[str] | None,
        Option(
            "Their names, with any options: z3,z3:seed=3. The default is z3, cpsat, search and "
            "any programs.",
            "A,B",
            "They may be a list.",
            http=True,
        ),
    ] = None,
    programs: opt.Programs = None,
    count: Annotated[
        bool, Option("Compare the whole sets of solutions, not only the verdicts.", http=True)
    ] = False,
    distinct: opt.Distinct = "algebraic",
    file: Annotated[
        File | Rows | None,
        Option(
            "A suite of puzzles, in any format that batch reads.",
            "PATH",
            "It may be rows in memory, as for `batch`. With it, `target` is that of every puzzle.",
        ),
    ] = None,
    output: Annotated[
        File | None,
        Option(
            "Write a row for each run: .jsonl, .csv, .parquet, or - for standard output.", "FILE"
        ),
    ] = None,
    repeat: Annotated[int | None, Option("How often each back end runs each puzzle.", "N")] = None,
    plot: Annotated[
        File | None, Option("Draw the suite's plot: .png, .svg or .pdf.", "FILE")
    ] = None,
    plot_kind: Annotated[
        PlotKind | None, Option("The default is cactus; scatter is for two back ends.")
    ] = None,
    jobs: opt.Jobs = None,
    numbers_column: opt.NumbersColumn = None,
    target_column: opt.TargetColumn = None,
    prompt_column: opt.PromptColumn = None,
    encoding: opt.Encoding = "utf-8",
    on_result: Annotated[
        Callable[[Result], None],
        Option("Outside a study, called with each back end's result as soon as that ends."),
    ] = lambda _: None,
    on_comparison: Annotated[
        Callable[[Comparison, int, int], None],
        Option("In a study, called with each comparison, how many are done, and the total."),
    ] = lambda *_: None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> "Comparison | Study":
    """Run back ends side by side, each in a process of its own, and look for disagreement.

    The `timeout` and `memory` are for each run. Imports and warm-up do not count.

    Returns:
        A `Study` if `file`, `output` or `repeat` is given, and else a `Comparison`. A back end that
        fails or runs out of time has a result that says so.

    Raises:
        InputError: A puzzle, a back end's name or an option is bad, or a file cannot be opened.
        UnfinishedError: Writing the rows failed, as on a full disk.
    """
    comparer = comparer_for(backends, programs, count, distinct, jobs, timeout, memory)
    rows, image = optional_path("output", output), optional_path("plot", plot)
    if plot_kind is not None:
        from fourops.apps.data.plot import require_kind

        if image is None:
            raise InputError("`plot_kind` has nothing to draw in; give a file with `plot`")
        require_kind("plot_kind", plot_kind, len(comparer.backends))
    require_count("`repeat`", repeat)
    if file is None and plot is not None:
        raise InputError("`plot` draws a suite; give one with `file`")
    if file is not None and numbers is not None:
        raise InputError("numbers and `file` exclude each other; give one")
    title = ""
    with comparer:
        if file is None:
            puzzles = [read_puzzle(numbers, target, game_of(**rules))]
            if output is None and repeat is None:
                return comparer.compare(puzzles[0], on_result)
        else:
            from fourops.apps.data.layout import Reading
            from fourops.apps.data.memory import path_or_rows
            from fourops.apps.data.plot import require_plottable
            from fourops.apps.data.rows import require_apart
            from fourops.apps.data.source import read_puzzles

            suite = path_or_rows(file)
            if image is not None:
                require_plottable(image)
            if isinstance(suite, Path):
                title = suite.name
                require_apart(rows, suite)
                require_apart(image, suite)
            columns = numbers_column, target_column, None, prompt_column
            reading = Reading(game_of(**rules), target, *columns, encoding=encoding)
            puzzles = list(read_puzzles(suite, reading))
        for puzzle in puzzles:
            require_solvable_size(puzzle.numbers)
        from fourops.apps.data.study import require_verdict, run_study

        study = run_study(comparer, puzzles, repeat or 1, rows, on_comparison)
    if image is not None:
        from fourops.apps.data.plot import save

        require_verdict(study, image)
        save(study.plot(plot_kind or "cactus", title), image)
    return study


def comparer_for(
    backends: str | Iterable[str] | None,
    programs: Mapping[str, str] | None,
    count: bool,
    distinct: Distinct,
    jobs: int | None,
    timeout: float | None,
    memory: int | str,
) -> Comparer:
    """`compare` for puzzles that come one by one: inside `with`, the processes are kept."""
    task = Task(
        "all" if count else "one",
        distinct=distinct,
        timeout=timeout,
        memory=memory,
        programs=read_programs(programs),
    )
    return Comparer(read_backends(backends, task.programs), task, jobs)
