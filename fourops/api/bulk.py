"""Many puzzles at a time: a whole deck, a new set, a sheet of them, or a file."""

from collections.abc import Iterable, Mapping
from io import IOBase
from pathlib import Path
from typing import Annotated, Unpack

from fourops import options as opt
from fourops.apps.data.deck import Cards, Deck
from fourops.apps.data.output import BatchTask, format_of, open_output
from fourops.apps.data.renderer import Renderer
from fourops.apps.data.rows import require_apart
from fourops.apps.data.summary import BatchSummary
from fourops.apps.data.sweep import Sweep, run_sweep
from fourops.apps.grading.verdict import Extract
from fourops.backends.registry import read_programs
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.models.result import Result, Status
from fourops.models.rules import Distinct
from fourops.notation.puzzle_text import Span, Target, read_range
from fourops.notation.wording import plain_rules
from fourops.options import File, Option, Rows, documented, optional_path, read_path
from fourops.runtime.drafts import replacing
from fourops.runtime.executors import Placement

_Cards = Annotated[
    Cards | None,
    Option(
        "A range, whose cards may repeat, or the very cards: 1,1,2,12.",
        "A..B|LIST",
        "A pair of numbers is a range.",
        http=True,
    ),
]
_Target = Annotated[Target | None, Option("The one value to make.", "VALUE", http=True)]
_Targets = Annotated[Span | None, Option("A range of targets.", "A..B", http=True)]
Level = Annotated[
    int | Span | None, Option("Only these levels, from 1 (easy) to 5.", "A..B", http=True)
]
_Output = Annotated[
    File | None,
    Option("A .jsonl, .csv, .xlsx, .parquet or .arrow file; - is standard output.", "FILE"),
]
_Backend = Annotated[
    str, Option("auto, which is search here, or the name of a back end.", "NAME", http=True)
]

_ROWS_AT_ONCE = 5000


@documented
def sweep(
    *,
    cards: _Cards = None,
    size: Annotated[int | None, Option("The cards in a hand.", "N")] = None,
    target: _Target = None,
    targets: _Targets = None,
    count: Annotated[bool, Option("Count the solutions too.")] = False,
    distinct: Annotated[
        Distinct | None, Option("When two solutions are the same. It implies `count`.")
    ] = None,
    rate: Annotated[bool, Option("Rate each puzzle, and count those at each level.")] = False,
    output: _Output = None,
    backend: _Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    progress: opt.Progress = None,
    **rules: Unpack[RuleOptions],
) -> Sweep:
    """Settle every puzzle of a deck, which is the game's unless the options describe another.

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
    path = optional_path("output", output)
    return run_sweep(deck, task, path, Placement(jobs, scheduler), progress, rates=rate)


@documented
def generate(
    n: Annotated[int, Option("How many puzzles.", "N", http=True)] = 10,
    *,
    seed: Annotated[
        int | None, Option("The same seed deals the same puzzles.", "S", http=True)
    ] = None,
    unsolvable: Annotated[
        float, Option("The share of them, from 0 to 1, that has no solution.", "SHARE", http=True)
    ] = 0.0,
    level: Level = None,
    unique: Annotated[bool, Option("Only puzzles with one solution.", http=True)] = False,
    shuffle: Annotated[bool, Option("Put each hand in random order.", http=True)] = False,
    explain: Annotated[bool, Option("Give the steps of each solution.", http=True)] = False,
    prompt: Annotated[
        str | None,
        Option(
            "Add a prompt: a text in which {numbers}, {target} and {rules} are filled in, or "
            '"default", which asks for <answer> tags.',
            "TEMPLATE",
        ),
    ] = None,
    chat: Annotated[
        bool, Option("Make the prompt, or else the default one, a list of messages.")
    ] = False,
    exclude: Annotated[
        File | Iterable[File], Option("Files whose puzzles are left out.", "PATH")
    ] = (),
    cards: _Cards = None,
    size: Annotated[
        int | Span | None,
        Option("The cards in a hand. A range deals each size about equally.", "A..B", http=True),
    ] = None,
    target: _Target = None,
    targets: _Targets = None,
    output: _Output = None,
    title: opt.Title = None,
    backend: _Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    progress: opt.Progress = None,
    **rules: Unpack[RuleOptions],
) -> list[Result]:
    """Deal different puzzles from a deck, which is the game's unless the options describe another.

    An `output` that ends in .html gets a sheet to print. `level` and `unique` choose among the
    solvable puzzles, and `unique` counts `algebraic` solutions.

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
    excluded = _read_paths("exclude", exclude)
    path = optional_path("output", output)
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


def _read_paths(keyword: str, given: object) -> list[Path]:
    """One path, or several."""
    if isinstance(given, str | bytes | Mapping | IOBase) or not isinstance(given, Iterable):
        return [read_path(keyword, given)]
    return [read_path(keyword, each) for each in given]


def as_span(given: int | Span) -> Span:
    return str(given) if isinstance(given, int) else given


@documented
def sheet(
    puzzles: Annotated[
        Iterable[Result],
        Option(
            "Results of `generate` or `solve`, all under the same rules. The answers show the "
            "steps of those that were dealt with `explain`."
        ),
    ],
    *,
    title: opt.Title = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
) -> str:
    """Lay puzzles out as a sheet to print, the easy ones first, with the answers on a new page.

    Returns:
        The text of an HTML file that needs no other.

    Raises:
        InputError: There are no puzzles, they are no results, or their rules differ.
        UnfinishedError: A puzzle has no verdict, or could not be rated in time.
    """
    from fourops.apps.data.deal import with_ratings
    from fourops.apps.play.continuation import Continuation
    from fourops.display.sheet import sheet_of

    results = list(puzzles) if isinstance(puzzles, Iterable) else []
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError("a sheet needs puzzles; give it the results of generate or solve")
    if any(isinstance(result, Continuation) for result in results):
        raise InputError("a sheet shows whole puzzles; solve without `after`")
    if any(result.status is Status.SOLVED and not result.trees for result in results):
        raise InputError("a sheet needs the solutions for its answers; solve without `hint`")
    if len({result.rules for result in results}) > 1:
        raise InputError("a sheet states one set of rules; give it puzzles that share them")
    task = Task(backend="search", timeout=timeout, memory=memory)
    return sheet_of(with_ratings(results, task, Placement(jobs=1)), title)


@documented
def batch(
    file: Annotated[
        File | Rows,
        Option(
            "Plain lines, CSV, TSV, JSON, JSON Lines, .xlsx, Parquet, a folder of Parquet "
            'files, or Arrow; "-" is standard input.',
            python="Or rows in memory: an iterable of mappings or of puzzle lines, a data frame, "
            "or what `generate` returns.",
        ),
    ],
    *,
    output: _Output = None,
    task: Annotated[BatchTask, Option("What to do with each row.")] = "solve",
    resume: Annotated[bool, Option("Finish an `output` that was cut short.")] = False,
    closest: opt.Closest = False,
    distinct: opt.Distinct = "algebraic",
    target: Annotated[
        Target | None, Option("The value to make, whatever the rows say.", "VALUE")
    ] = None,
    numbers_column: opt.NumbersColumn = None,
    target_column: opt.TargetColumn = None,
    answer_column: Annotated[str | None, Option("Where the answer to grade is.", "PATH")] = None,
    prompt_column: opt.PromptColumn = None,
    extract: Annotated[Extract | None, opt.EXTRACT] = None,
    trace: opt.Trace = False,
    group_by: Annotated[
        str | None, Option("Give the counts for each value of this column.", "PATH")
    ] = None,
    against: Annotated[
        File | None, Option("Mark the puzzles that this file has too, as also_in.", "PATH")
    ] = None,
    certificates: Annotated[
        File | None, Option('With `task="prove"`, keep each certificate here, as ROW.json.', "DIR")
    ] = None,
    encoding: opt.Encoding = "utf-8",
    backend: _Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    progress: opt.Progress = None,
    **rules: Unpack[RuleOptions],
) -> BatchSummary:
    """Solve, count, grade, rate or prove each row of a file, or of a table in memory.

    Without an `output`, the rows of a file go to standard output, and rows in memory come back as
    the summary's `results`. Rules that are given here override those that a row states.

    Returns:
        The counts, with the columns and rules that were used. A bad row counts as an error.

    Raises:
        InputError: An option is bad, or the file as a whole is unreadable or ambiguous.
        UnfinishedError: The disk is full, or the workers are lost.
    """
    # The readers and grading are slow to load, and a sweep needs neither.
    from fourops.apps.data.batch import BatchRequest, run_batch
    from fourops.apps.data.layout import Reading
    from fourops.apps.data.memory import path_or_rows
    from fourops.apps.data.tasks import Question

    columns = numbers_column, target_column, answer_column, prompt_column
    question = Question(
        kind=task,
        task=Task(
            "one", backend, distinct, None, closest, timeout, memory, read_programs(programs)
        ),
        reading=Reading(game_of(**rules), target, *columns, encoding=encoding),
        extract=extract,
        trace=trace,
        certificates=optional_path("certificates", certificates),
    )
    request = BatchRequest(
        question,
        file=path_or_rows(file),
        output=optional_path("output", output),
        resume=resume,
        group_by=group_by,
        against=optional_path("against", against),
    )
    return run_batch(request, Placement(jobs, scheduler), progress)
