"""Back ends side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args, overload

from fourops.backends.registry import read_programs
from fourops.frontend.comparison import Comparer as Comparer
from fourops.frontend.comparison import Comparison, read_backends
from fourops.frontend.task import Task
from fourops.models.errors import InputError, require_count
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.result import Result
from fourops.models.rules import Distinct, require_choice
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from fourops.apps.data.study import Study

File = str | PathLike[str]
PlotKind = Literal["cactus", "scatter", "scaling"]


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
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Comparison: ...


@overload
def compare(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    file: File | None = None,
    output: File | None = None,
    repeat: int | None = None,
    **options: Any,
) -> "Study": ...


def compare(  # type: ignore[misc]
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    backends: str | Iterable[str] | None = None,
    programs: Mapping[str, str] | None = None,
    count: bool = False,
    distinct: Distinct = "algebraic",
    file: File | None = None,
    output: File | None = None,
    repeat: int | None = None,
    plot: File | None = None,
    plot_kind: PlotKind | None = None,
    jobs: int | None = None,
    numbers_column: str | None = None,
    target_column: str | None = None,
    prompt_column: str | None = None,
    encoding: str = "utf-8",
    on_result: Callable[[Result], None] = lambda _: None,
    on_comparison: Callable[[Comparison, int, int], None] = lambda *_: None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> "Comparison | Study":
    """Run back ends side by side, each in a process of its own, and look for disagreement.

    Args:
        numbers: The given numbers, as a sequence or as text such as "3 3 8 8 = 24".
        target: The value to make. With `file`, it is the target of every puzzle.
        backends: Names, in a sequence or with commas between, such as "z3,z3:model=steps".
            The default is z3, cpsat, search and the `programs`.
        programs: Installed solvers to use as back ends: {"cadical": "dimacs:cadical -q"}.
        count: Compare the whole sets of solutions, and not only the verdicts.
        distinct: When two solutions are the same.
        file: A suite of puzzles in place of `numbers`, in any format that `batch` reads.
        output: Where to write a row for each puzzle, back end and repeat: a .jsonl, .csv or
            .parquet file, or "-" for standard output.
        repeat: How often each back end runs each puzzle.
        plot: Where to draw the suite's plot: a .png, .svg or .pdf file.
        plot_kind: "cactus" (the default), "scatter" for two back ends, or "scaling".
        jobs: How many runs go on at a time. The default is one for each core.
        numbers_column: Where the file has its numbers, if their column has no usual name.
        target_column: Where the file has its targets, if their column has no usual name.
        prompt_column: Where the file has its puzzles in prose, as a text or a chat.
        encoding: The file's encoding, if it is not UTF-8 or UTF-16.
        on_result: Outside a study, it is called with each back end's result as soon as that ends.
        on_comparison: In a study, it is called with each comparison, how many are done and how
            many there are.
        timeout: Seconds for each run; None or 0 for no limit. Imports and warm-up do not count.
        memory: How much each process may grow in a run, in bytes or as a size such as "512M".
        **rules: `game`, `rules`, or single fields of `Rules`.

    Returns:
        A `Study` if `file`, `output` or `repeat` is given, and else a `Comparison`. A back end that
        fails or runs out of time has a result that says so.

    Raises:
        InputError: A puzzle, a back end's name or an option is bad, or a file cannot be opened.
        UnfinishedError: Writing the rows failed, as on a full disk.
    """
    task = _task(count, programs, distinct=distinct, timeout=timeout, memory=memory)
    names = read_backends(backends, task.programs)
    _require_plot_kind(plot_kind, plot, names)
    require_count("`repeat`", repeat)
    if file is None and plot is not None:
        raise InputError("`plot` draws a suite; give one with `file`")
    if file is not None and numbers is not None:
        raise InputError("numbers and `file` exclude each other; give one")
    with Comparer(names, task, jobs) as comparer:
        if file is None:
            puzzles = [read_puzzle(numbers, target, game_of(**rules))]
            if output is None and repeat is None:
                return comparer.compare(puzzles[0], on_result)
        else:
            _require_outputs(Path(file), output, plot)
            columns = numbers_column, target_column, prompt_column, encoding
            puzzles = _read_suite(Path(file), target, *columns, rules)
        for puzzle in puzzles:
            require_solvable_size(puzzle.numbers)
        from fourops.apps.data.study import run_study

        rows = None if output is None else Path(output)
        study = run_study(comparer, puzzles, repeat or 1, rows, on_comparison)
    if file is not None and plot is not None:
        from fourops.display.plot import draw

        draw(study, plot_kind or "cactus", Path(file).name, Path(plot))
    return study


@contextmanager
def side_by_side(
    backends: str | Iterable[str] | None,
    *,
    count: bool,
    jobs: int | None,
    programs: Mapping[str, str] | None = None,
    **options: Any,
) -> Iterator[Comparer]:
    """`compare` for puzzles that come one by one: the processes are kept between them.

    Args:
        backends: As for `compare`, and so are `count`, `jobs` and `programs`.
        **options: `distinct`, `timeout` and `memory`.

    Raises:
        InputError: A back end's name or an option is bad.
    """
    task = _task(count, programs, **options)
    with Comparer(read_backends(backends, task.programs), task, jobs) as comparer:
        yield comparer


def _task(count: bool, programs: Mapping[str, str] | None, **options: Any) -> Task:
    return Task("all" if count else "one", programs=read_programs(programs), **options)


def _require_plot_kind(kind: PlotKind | None, plot: File | None, backends: tuple[str, ...]) -> None:
    if kind is None:
        return
    require_choice("plot_kind", kind, get_args(PlotKind))
    if plot is None:
        raise InputError("`plot_kind` has nothing to draw in; give a file with `plot`")
    if kind == "scatter" and len(backends) != 2:
        raise InputError(
            "a scatter plot sets two back ends against each other; give two `backends`"
        )


def _require_outputs(file: Path, output: File | None, plot: File | None) -> None:
    from fourops.apps.data.rows import require_apart

    if plot is not None:
        from fourops.display.plot import require_plottable

        require_plottable(Path(plot))
    for path in filter(None, (output, plot)):
        require_apart(Path(path), file)


def _read_suite(
    file: Path,
    target: Target | None,
    numbers_column: str | None,
    target_column: str | None,
    prompt_column: str | None,
    encoding: str,
    rules: RuleOptions,
) -> list[Puzzle]:
    from fourops.apps.data.layout import Reading
    from fourops.apps.data.source import read_puzzles

    reading = Reading(
        game_of(**rules),
        target,
        numbers_column,
        target_column,
        prompt_column=prompt_column,
        encoding=encoding,
    )
    return list(read_puzzles(file, reading))
