"""Many puzzles at a time: a file, a whole deck, a new set, or back ends side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args, overload

from fourops.apps.data.deck import Cards, Deck
from fourops.apps.data.output import BatchTask, format_of, open_output
from fourops.apps.data.renderer import Renderer
from fourops.apps.data.rows import require_apart
from fourops.apps.data.summary import BatchSummary
from fourops.apps.data.sweep import Sweep, run_sweep
from fourops.apps.grading.verdict import Extract
from fourops.backends.registry import read_programs
from fourops.frontend.comparison import Comparer as Comparer
from fourops.frontend.comparison import Comparison, read_backends
from fourops.frontend.task import Task
from fourops.models.errors import InputError, require_count
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.result import Result
from fourops.models.rules import Distinct, require_choice
from fourops.notation.puzzle_text import Numbers, Span, Target, read_puzzle, read_range
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from fourops.runtime.drafts import replacing
from fourops.runtime.executors import Placement, Progress

if TYPE_CHECKING:
    from fourops.apps.data.study import Study

# Many puzzles at a time: a whole deck, or a new set.

File = str | PathLike[str]

_ROWS_AT_ONCE = 5000


def sweep(
    *,
    cards: Cards | None = None,
    size: int | None = None,
    target: Target | None = None,
    targets: Span | None = None,
    count: bool = False,
    distinct: Distinct | None = None,
    rate: bool = False,
    output: File | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **rules: Unpack[RuleOptions],
) -> Sweep:
    """Settle every puzzle of a deck, which is the game's unless the options describe another.

    Args:
        cards: The cards, as a range such as "1..13", each of which may repeat; or as a list such
            as "1,1,2,12", each dealt as often as it stands. A pair of numbers is a range.
        size: How many cards a hand has.
        target: The one value to make.
        targets: A range of values to make, such as "100..999".
        count: Count the solutions too.
        distinct: When two solutions count as the same. Giving it implies `count`.
        rate: Rate each puzzle. The totals gain `levels`, and the answer book has a rating a row.
        output: A file for the answer book, in a format that `batch` writes; "-" is standard output.
        backend: "auto", which is search here, or a back end's name.
        programs: Installed solvers to use as back ends, as for `solve`.
        timeout: Seconds for one puzzle; 0 or None for no limit.
        memory: Memory for one puzzle, in bytes or as text such as "4G".
        jobs: How many processes to use; all cores by default.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the amount done, and the total if that is known.
        **rules: `game`, `rules=Rules(...)`, or single rules such as `steps="integer"`.

    Returns:
        The totals. Puzzles that ran out of time or memory count as `unknown`.

    Raises:
        InputError: An option is bad, or the deck is missing or too large.
        UnfinishedError: The disk is full, or the workers are lost.
    """
    deck = Deck(game_of(**rules), cards, size, target, targets)
    task = Task(
        "count" if count or distinct else "one",
        backend,
        distinct or "algebraic",
        timeout=timeout,
        memory=memory,
        programs=read_programs(programs),
    )
    path = None if output is None else Path(output)
    return run_sweep(deck, task, path, Placement(jobs, scheduler), progress, rates=rate)


def generate(
    n: int = 10,
    *,
    seed: int | None = None,
    unsolvable: float = 0.0,
    level: int | Span | None = None,
    unique: bool = False,
    shuffle: bool = False,
    explain: bool = False,
    prompt: str | None = None,
    chat: bool = False,
    exclude: File | Iterable[File] = (),
    cards: Cards | None = None,
    size: int | Span | None = None,
    target: Target | None = None,
    targets: Span | None = None,
    output: File | None = None,
    title: str | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **rules: Unpack[RuleOptions],
) -> list[Result]:
    """Deal different puzzles from a deck, which is the game's unless the options describe another.

    Args:
        n: How many.
        seed: The same seed deals the same puzzles.
        unsolvable: The share of them, from 0 to 1, that has no solution.
        level: Deal solvable puzzles only of this level, from 1 to 5, or range such as "1..2".
        unique: Deal solvable puzzles only if they have exactly one `algebraic` solution.
        shuffle: Put each hand in random order, and not in ascending order.
        explain: Give the `steps` of each solution.
        prompt: A template for each puzzle's `prompt`, in which {numbers}, {target} and {rules} are
            filled in; "default" is one that asks for <answer> tags.
        chat: Make each prompt a list of messages. Without `prompt`, it is the default one.
        exclude: Files whose puzzles are left out.
        cards: The cards, as a range such as "1..13", each of which may repeat; or as a list such
            as "1,1,2,12", each dealt as often as it stands. A pair of numbers is a range.
        size: How many cards a hand has. A range such as "3..5" deals each size about equally.
        target: The one value to make.
        targets: A range of values to make, such as "100..999".
        output: A file for them, in a format that `batch` writes; "-" is standard output.
            A name that ends in .html gets a sheet to print.
        title: The heading of the sheet.
        backend: "auto", which is search here, or a back end's name.
        programs: Installed solvers to use as back ends, as for `solve`.
        timeout: Seconds for one puzzle; 0 or None for no limit.
        memory: Memory for one puzzle, in bytes or as text such as "4G".
        jobs: How many processes to use; all cores by default.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the amount done, and the total if that is known.
        **rules: `game`, `rules=Rules(...)`, or single rules such as `steps="integer"`.

    Returns:
        The result of each puzzle. With `level` or `explain` each is a `Dealt`, which has the
        easiest solution, its difficulty and its level if the hand has up to six numbers. With
        `prompt` or `chat` each is a `Dealt` that has its `prompt`.

    Raises:
        InputError: An option or an excluded file is bad, or the deck has too few such puzzles.
        UnfinishedError: A puzzle got no verdict, the disk is full, or the workers are lost.
    """
    import secrets

    from fourops.apps.data.deal import (
        DEFAULT_TEMPLATE,
        Prompter,
        Request,
        generate_puzzles,
        puzzles_in,
        with_ratings,
    )
    from fourops.apps.data.summary import remembering
    from fourops.notation.wording import plain_rules

    game = game_of(**rules)
    sizes = [size] if size is None or isinstance(size, int) else read_range("size", size)
    prompter = None
    if prompt is not None or chat:
        template = DEFAULT_TEMPLATE if prompt is None or prompt == "default" else prompt
        prompter = Prompter(template, " ".join(plain_rules(game.rules)), chat)
    request = Request(
        decks=[Deck(game, cards, each, target, targets) for each in sizes],
        count=n,
        seed=secrets.randbits(32) if seed is None else seed,
        unsolvable=unsolvable,
        levels=None if level is None else read_range("level", as_span(level)),
        unique=unique,
        shuffle=shuffle,
        explain=explain,
        task=Task(
            backend=backend, timeout=timeout, memory=memory, programs=read_programs(programs)
        ).for_bulk(),
        placement=Placement(jobs, scheduler),
        prompter=prompter,
    )
    excluded = [Path(exclude)] if isinstance(exclude, str | PathLike) else list(map(Path, exclude))
    path = None if output is None else Path(output)
    is_sheet = path is not None and path.suffix.lower() in (".html", ".htm")
    if title is not None and not is_sheet:
        raise InputError("only a sheet has a `title`; give an `output` that ends in .html")
    if prompter is not None and is_sheet:
        raise InputError("a sheet has no `prompt`; give another `output`, such as a .jsonl file")
    renderer = Renderer(format_of(None if is_sheet else path), request.columns)
    require_apart(path, *excluded)

    def deal() -> list[Result]:
        with remembering() as seen:
            seen.add_other_file(puzzles_in(excluded, request.decks, game))
            return generate_puzzles(request, seen if excluded else None, progress)

    if path is None:
        return deal()
    # The file is claimed first, so that no work is done that could not be written.
    if is_sheet:
        from fourops.display.sheet import sheet_of

        with replacing(path) as file:
            results = deal()
            page = sheet_of(with_ratings(results, request.task, request.placement), title)
            file.write(page.encode())
        return results
    with open_output(path, renderer) as table:
        results = deal()
        for start in range(0, len(results), _ROWS_AT_ONCE):
            rows = results[start : start + _ROWS_AT_ONCE]
            table.append([renderer.render(result.as_dict()) for result in rows])
    return results


def as_span(given: int | Span) -> Span:
    return str(given) if isinstance(given, int) else given


# A file of puzzles.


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


# Back ends side by side.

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
