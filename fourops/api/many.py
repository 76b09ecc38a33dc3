"""Many puzzles at a time: a whole deck, or a new set."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Unpack

from fourops.apps.data.deck import Cards, Deck
from fourops.apps.data.output import format_of, open_output
from fourops.apps.data.renderer import Renderer
from fourops.apps.data.rows import require_apart
from fourops.apps.data.sweep import Sweep, run_sweep
from fourops.backends.registry import read_programs
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.models.result import Result
from fourops.models.rules import Distinct
from fourops.notation.puzzle_text import Span, Target, read_range
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from fourops.runtime.drafts import replacing
from fourops.runtime.executors import Placement, Progress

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
