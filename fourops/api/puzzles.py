"""One puzzle at a time: solve, count, list and rate it, and show a solution."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Literal, Unpack, get_args, overload

from fourops import options as opt
from fourops.backends.registry import read_programs
from fourops.frontend.run import Run
from fourops.frontend.task import Goal, Task, task_for
from fourops.models.arithmetic import NoValueError
from fourops.models.errors import InputError, require_count
from fourops.models.expression import Expression
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Hand
from fourops.models.result import CountTable, FirstMissing, Reach, Result
from fourops.models.rules import Distinct, Rules, require_choice
from fourops.notation import printer
from fourops.notation.printer import Format
from fourops.notation.puzzle_text import (
    Numbers,
    Span,
    Target,
    marked_game,
    read_hand,
    read_puzzle,
    read_range,
)
from fourops.options import Option, documented

if TYPE_CHECKING:
    from fourops.apps.play.rating import Rating

Prefer = Literal["fewest", "easiest"]
_Prefer = Annotated[
    Prefer | None,
    Option(
        "Which solution comes first: one with the fewest numbers, as auto and search always"
        " give, or the easiest for a person, for up to six numbers.",
        http=True,
    ),
]
_Threads = Annotated[
    int | None, Option("How many cores search may use on a large hand; all by default.", "N")
]
_Checkpoint = Annotated[
    opt.File | None,
    Option("Keep finished work in this file, and go on from what it holds.", "FILE"),
]
_Solution = Annotated[
    str | Expression,
    Option(
        "The expression, or one of a result's `trees`. Only a tree can tell a given number "
        "such as (1/2) from a step."
    ),
]


@documented
def solve(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    all: Annotated[bool, Option("List every distinct solution.", http=True)] = False,
    limit: opt.Limit = None,
    closest: opt.Closest = False,
    prefer: _Prefer = None,
    hint: Annotated[
        int | None,
        Option(
            "Show only the first steps, this many, and never the last.",
            "N",
            "They are those of the easiest solution, unless `prefer` says otherwise or the hand"
            " has more than six numbers.",
            http=True,
        ),
    ] = None,
    after: Annotated[
        str | Sequence[str] | None,
        Option(
            "Go on from these steps, such as '8/3; 3-8/3'.",
            "STEPS",
            "They may be a list.",
            http=True,
        ),
    ] = None,
    distinct: opt.Distinct = "algebraic",
    backend: opt.Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    jobs: _Threads = None,
    scheduler: opt.Scheduler = None,
    checkpoint: _Checkpoint = None,
    on_solution: Annotated[
        Callable[[str], object] | None,
        Option("Called with each solution as soon as it is found and re-checked."),
    ] = None,
    **rules: Unpack[RuleOptions],
) -> Result:
    """Find an expression that makes the target, or every one.

    Returns:
        The verdict and the solutions. Running out of time or memory is no error: the result is
        then not `complete`, and its status is `unknown` unless a solution had been found.
        The easiest is known only once all are, so that search is then `unknown` too.
        With `hint`, the result is a `Hint`, which has `steps` and no solutions.
        With `after`, it is a `Continuation`, which has the position in `left`, and `undo`.

    Raises:
        InputError: The puzzle or an option cannot be read, or a step is false or forbidden.
        UnsupportedError: The back end cannot do what was asked.
        SolverError: A solution failed its re-check.
    """
    goal: Goal = "all" if all or limit is not None else "one"
    task = task_for(
        goal,
        backend,
        distinct,
        limit,
        closest,
        timeout,
        memory,
        read_programs(programs),
        prefer == "fewest",
    )
    puzzle = read_puzzle(numbers, target, game_of(**rules))
    if prefer is not None:
        require_choice("prefer", prefer, get_args(Prefer))
    require_count("hint", hint)
    if hint is not None and (task.goal != "one" or task.closest):
        raise InputError(
            "`hint` keeps the solution back, but `all`, `limit` and `closest` show it; give one",
            field="hint",
        )
    if (goal != "one" or after is not None) and (scheduler, checkpoint) != (None, None):
        raise InputError(
            "`scheduler` and `checkpoint` are for one solution of the whole puzzle; "
            "leave out `all`, `limit` and `after`"
        )
    with _shared(
        task, puzzle.numbers, puzzle.rules, puzzle.target, jobs, scheduler, checkpoint
    ) as task:
        if after is not None:
            from fourops.apps.play.continuation import continued

            return continued(puzzle, after, task, prefer, hint, on_solution)
        if hint is not None:
            from fourops.apps.play.rating import hinted

            return hinted(puzzle, task, prefer, hint)
        if prefer == "easiest":
            from fourops.apps.play.rating import Easiest

            return Easiest(puzzle, task).result(on_solution)
        return Run(puzzle, task).result(on_solution)


def _shared(
    task: Task,
    numbers: Hand,
    rules: Rules,
    target: Fraction | None,
    jobs: int | None,
    scheduler: str | None,
    checkpoint: opt.File | None,
) -> AbstractContextManager[Task]:
    if jobs is None and scheduler is None and checkpoint is None:
        return nullcontext(task)
    from fourops.frontend.long_runs import long_run

    path = opt.optional_path("checkpoint", checkpoint)
    return long_run(task, numbers, rules, target, jobs, scheduler, path)


@overload
def count(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    targets: None = None,
    limit: int | None = None,
    distinct: Distinct = "algebraic",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    on_solution: Callable[[str], object] | None = None,
    progress: Callable[[int, int | None], None] | None = None,
    **rules: Unpack[RuleOptions],
) -> Result: ...


@overload
def count(
    numbers: Numbers | None = None,
    *,
    targets: Span,
    distinct: Distinct = "algebraic",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> CountTable: ...


@documented
def count(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    targets: Annotated[
        Span | None,
        Option(
            "Give a count for each whole number in this range.",
            "A..B",
            "It may be a pair or a `range`. `timeout` is for the whole table.",
            http=True,
        ),
    ] = None,
    limit: opt.Limit = None,
    distinct: opt.Distinct = "algebraic",
    backend: opt.Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    on_solution: Annotated[
        Callable[[str], object] | None,
        Option("Called with the one solution that is shown, as soon as it is found."),
    ] = None,
    progress: opt.Progress = None,
    **rules: Unpack[RuleOptions],
) -> Result | CountTable:
    """Count the distinct solutions.

    Returns:
        The `count`, with at most one solution. It is the whole count only if `complete` is true.
        With `targets`, a `CountTable`, which has the `counts` by value.

    Raises:
        InputError: The puzzle or an option cannot be read.
        UnsupportedError: The back end cannot do what was asked.
        SolverError: A solution failed its re-check.
    """
    task = task_for(
        "count", backend, distinct, limit, False, timeout, memory, read_programs(programs)
    )
    if targets is not None:
        from fourops.frontend.reach import count_table_of

        if target is not None:
            raise InputError("give `target` or `targets`, not both", field="target")
        if limit is not None:
            raise InputError("a table holds whole counts; leave out `limit`", field="limit")
        game = marked_game(numbers, game_of(**rules))
        span = read_range("targets", targets)
        return count_table_of(read_hand(numbers, game), game.rules, span, task)
    on_count = None if progress is None else lambda so_far: progress(so_far, None)
    run = Run(read_puzzle(numbers, target, game_of(**rules)), task, on_count=on_count)
    return run.result(on_solution)


@documented
def solutions(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    limit: opt.Limit = None,
    distinct: opt.Distinct = "algebraic",
    backend: opt.Backend = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Iterator[str]:
    """List the distinct solutions lazily. The clock stops while the caller holds one.

    Returns:
        Each solution as it is found. A quiet end before the limit means that there are no more.

    Raises:
        InputError: The puzzle or an option cannot be read.
        UnsupportedError: The back end cannot do what was asked.
        UnfinishedError: Time or memory ran out during the listing.
        SolverError: A solution failed its re-check.
    """
    task = task_for(
        "all", backend, distinct, limit, False, timeout, memory, read_programs(programs)
    )
    return Run(read_puzzle(numbers, target, game_of(**rules)), task).lazily()


@overload
def reach(
    numbers: Numbers | None = None,
    *,
    targets: Span | None = None,
    solutions: bool = False,
    prefer: Prefer | None = None,
    first_missing: Literal[False] = False,
    backend: str = "auto",
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    jobs: int | None = None,
    **rules: Unpack[RuleOptions],
) -> Reach: ...


@overload
def reach(
    numbers: Numbers | None = None,
    *,
    first_missing: Literal[True],
    backend: str = "auto",
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: opt.File | None = None,
    **rules: Unpack[RuleOptions],
) -> FirstMissing: ...


@documented
def reach(
    numbers: Annotated[
        Numbers | None, Option("A list of numbers, or a line of text, with no target.", http=True)
    ] = None,
    *,
    targets: Annotated[
        Span | None,
        Option(
            "Only the whole values in this range, such as 100..999.",
            "A..B",
            "It may be a pair or a `range`. Under four-fours, year and nctm it is the game's "
            "range, unless it is given.",
            http=True,
        ),
    ] = None,
    solutions: Annotated[bool, Option("Give an expression for each value.", http=True)] = False,
    prefer: _Prefer = None,
    first_missing: Annotated[
        bool, Option("Find only the least positive whole number that is not made.", http=True)
    ] = False,
    backend: Annotated[
        str, Option("auto or search; no other can list values.", "NAME", http=True)
    ] = "auto",
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    jobs: _Threads = None,
    scheduler: opt.Scheduler = None,
    checkpoint: _Checkpoint = None,
    **rules: Unpack[RuleOptions],
) -> Reach | FirstMissing:
    """List every value that the numbers make.

    Returns:
        The values and the first missing one. It is not `complete` if time or memory ran out.
        With `first_missing`, a `FirstMissing`. Only that takes `scheduler` and `checkpoint`.

    Raises:
        InputError: The numbers or an option cannot be read.
        UnsupportedError: Another back end was named.
        SolverError: A solution failed its re-check.
    """
    from fourops.frontend.reach import first_missing_of, reach_of, require_search

    game = marked_game(numbers, game_of(**rules))
    usual = game.targets if game.reaches_targets else None
    span = usual if targets is None else read_range("targets", targets)
    task = task_for(backend=backend, timeout=timeout, memory=memory)
    hand, preferred = read_hand(numbers, game), None
    require_search(hand, game.rules, task)
    if first_missing:
        if targets is not None or solutions or prefer is not None:
            raise InputError(
                "`first_missing` lists no values; leave out `targets`, `solutions` and `prefer`",
                field="first_missing",
            )
        with _shared(task, hand, game.rules, None, jobs, scheduler, checkpoint) as task:
            return first_missing_of(hand, game.rules, task)
    if (scheduler, checkpoint) != (None, None):
        raise InputError("`scheduler` and `checkpoint` need `first_missing=True`; add it")
    if prefer is not None:
        require_choice("prefer", prefer, get_args(Prefer))
        if not solutions:
            raise InputError(
                "`prefer` chooses among solutions; add `solutions=True`", field="prefer"
            )
    if prefer == "easiest":
        from fourops.apps.play.rating import easiest_solution, require_ratable_size

        require_ratable_size(len(hand))
        preferred = easiest_solution
    with _shared(task, hand, game.rules, None, jobs, None, None) as task:
        return reach_of(hand, game.rules, span, task, with_solutions=solutions, preferred=preferred)


@documented
def rate(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> "Rating":
    """Say how hard a puzzle is for a person, and give its easiest solution.

    Returns:
        The difficulty, the level, the easiest solution with its steps, and the reasons. There are
        none if the status is `unsolvable`, or `unknown` because time or memory ran out.

    Raises:
        InputError: The puzzle or an option cannot be read, or there are over six numbers.
        SolverError: A solution failed its re-check.
    """
    from fourops.apps.play.rating import rating_of

    task = task_for(backend="search", timeout=timeout, memory=memory)
    return rating_of(read_puzzle(numbers, target, game_of(**rules)), task)


@documented
def show(solution: _Solution, format: opt.Format = "ascii") -> str:
    """Write an expression in another notation.

    Returns:
        The same tree, with the fewest brackets that read back to it.

    Raises:
        InputError: The text is no expression, or there is no such format.
    """
    require_choice("format", format, get_args(Format))
    return printer.show(_tree_of(solution), format)


@documented
def explain(solution: _Solution, format: opt.Format = "ascii") -> list[str]:
    """Work an expression out step by step.

    Returns:
        A line for each step, such as "3 - (8/3) = 1/3".

    Raises:
        InputError: The text is no expression or has no exact value, or there is no such format.
    """
    require_choice("format", format, get_args(Format))
    try:
        return printer.explain(_tree_of(solution), format)
    except ZeroDivisionError:
        raise InputError("the expression divides by zero, so it has no steps to show") from None
    except NoValueError as error:
        raise InputError(f"a step of the expression {error}, so it cannot be shown") from None


def _tree_of(solution: str | Expression) -> Expression:
    from fourops.notation.parser import parse_expression

    return solution if isinstance(solution, Expression) else parse_expression(solution)


def has_kernels() -> bool:
    """Tell whether the compiled kernels were built when fourops was installed.

    Returns:
        False if search runs in plain Python, which gives the same verdicts far more slowly.
    """
    from fourops.search.engine import HAS_KERNELS

    return HAS_KERNELS
