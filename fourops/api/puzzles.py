"""One puzzle at a time: solve, count, list, rate and check."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

from fourops.apps.grading.answers import grade
from fourops.apps.grading.verdict import Check, Extract
from fourops.apps.play.rating import Rating, rating_of
from fourops.backends.registry import read_programs
from fourops.frontend.run import Run
from fourops.frontend.task import Goal, Task, task_for
from fourops.models.arithmetic import NoValueError
from fourops.models.errors import InputError, require_count
from fourops.models.expression import Expression
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.result import Reach, Result, Status
from fourops.models.rules import Distinct, require_choice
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
    takes_last_as_target,
)
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT

# One puzzle at a time: solve, count and list.

Prefer = Literal["fewest", "easiest"]


def solve(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    all: bool = False,
    limit: int | None = None,
    closest: bool = False,
    prefer: Prefer | None = None,
    hint: int | None = None,
    after: str | Sequence[str] | None = None,
    distinct: Distinct = "algebraic",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    on_solution: Callable[[str], object] | None = None,
    **rules: Unpack[RuleOptions],
) -> Result:
    """Find an expression that makes the target, or every one.

    Args:
        numbers: A list of numbers, or a line of text such as "3 3 8 8 = 24".
        target: The value to make. Without it, that after `=`, the game's, or the last number.
        all: List every distinct solution.
        limit: List up to this many distinct solutions.
        closest: If there is no solution, find the nearest miss.
        prefer: "fewest" gives a solution with the fewest numbers, as auto and search always do.
            "easiest" puts those first that are easiest for a person; it takes up to six numbers.
        hint: Give only this many steps, and never the last. They are those of the easiest
            solution, unless `prefer` says otherwise or the hand has more than six numbers.
        after: Steps that have been taken, as text or a list, such as "8/3; 3-8/3 = 1/3". The
            search goes on from the position that they leave.
        distinct: When two solutions are the same: "algebraic", "written" or "essential".
        backend: "auto", "z3", "cpsat", "sat", "search", an installed one, or one of `programs`.
        programs: Installed solvers to use as back ends: {"cadical": "dimacs:cadical -q"}.
        timeout: Seconds for the puzzle; 0 or None for no limit.
        memory: Bytes for the puzzle, or a size such as "512M".
        on_solution: Called with each solution as soon as it has been found and re-checked.
        **rules: `game`, `rules` (a `Rules`), and any single rule, which overrides both.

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
            "`hint` keeps the solution back, but `all`, `limit` and `closest` show it; give one"
        )
    if after is not None:
        from fourops.apps.play.continuation import continued

        return continued(puzzle, after, task, prefer, hint, on_solution)
    if hint is not None:
        return _hint(puzzle, task, prefer, hint)
    if prefer == "easiest":
        return _easiest(puzzle, task, on_solution)
    run = Run(puzzle, task)
    return run.result() if on_solution is None else _result_as_it_comes(run, on_solution)


def count(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    limit: int | None = None,
    distinct: Distinct = "algebraic",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    on_solution: Callable[[str], object] | None = None,
    progress: Callable[[int, int | None], None] | None = None,
    **rules: Unpack[RuleOptions],
) -> Result:
    """Count the distinct solutions.

    Args:
        numbers: A list of numbers, or a line of text such as "3 3 8 8 = 24".
        target: The value to make. Without it, that after `=`, the game's, or the last number.
        limit: Stop counting at this many.
        distinct: When two solutions are the same: "algebraic", "written" or "essential".
        backend: "auto", "z3", "cpsat", "sat", "search", an installed one, or one of `programs`.
        programs: Installed solvers to use as back ends: {"cadical": "dimacs:cadical -q"}.
        timeout: Seconds for the puzzle; 0 or None for no limit.
        memory: Bytes for the puzzle, or a size such as "512M".
        on_solution: Called with the one solution that the result shows, as soon as it is found.
        progress: Called now and then with the count so far, and None for the unknown total.
        **rules: `game`, `rules` (a `Rules`), and any single rule, which overrides both.

    Returns:
        The `count`, with at most one solution. It is the whole count only if `complete` is true.

    Raises:
        InputError: The puzzle or an option cannot be read.
        UnsupportedError: The back end cannot do what was asked.
        SolverError: A solution failed its re-check.
    """
    task = task_for(
        "count", backend, distinct, limit, False, timeout, memory, read_programs(programs)
    )
    on_count = None if progress is None else lambda so_far: progress(so_far, None)
    run = Run(read_puzzle(numbers, target, game_of(**rules)), task, on_count=on_count)
    return run.result() if on_solution is None else _result_as_it_comes(run, on_solution)


def solutions(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    limit: int | None = None,
    distinct: Distinct = "algebraic",
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Iterator[str]:
    """List the distinct solutions lazily. The clock stops while the caller holds one.

    Args:
        numbers: A list of numbers, or a line of text such as "3 3 8 8 = 24".
        target: The value to make. Without it, that after `=`, the game's, or the last number.
        limit: Stop after this many.
        distinct: When two solutions are the same: "algebraic", "written" or "essential".
        backend: "auto", "z3", "cpsat", "sat", "search", an installed one, or one of `programs`.
        programs: Installed solvers to use as back ends: {"cadical": "dimacs:cadical -q"}.
        timeout: Seconds for the puzzle; 0 or None for no limit.
        memory: Bytes for the puzzle, or a size such as "512M".
        **rules: `game`, `rules` (a `Rules`), and any single rule, which overrides both.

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


def show(solution: str | Expression, format: Format = "ascii") -> str:
    """Write an expression in another notation.

    Args:
        solution: The expression, or one of a result's `trees`. Only a tree can tell a given
            number such as (1/2) from a step.
        format: "ascii", "unicode", "latex" or "rpn".

    Returns:
        The same tree, with the fewest brackets that read back to it.

    Raises:
        InputError: The text is no expression, or there is no such format.
    """
    require_choice("format", format, get_args(Format))
    return printer.show(_tree_of(solution), format)


def explain(solution: str | Expression, format: Format = "ascii") -> list[str]:
    """Work an expression out step by step.

    Args:
        solution: The expression, or one of a result's `trees`. Only a tree can tell a given
            number such as (1/2) from a step.
        format: "ascii", "unicode", "latex" or "rpn".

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


def has_kernels() -> bool:
    """Tell whether the compiled kernels were built when fourops was installed.

    Returns:
        False if search runs in plain Python, which gives the same verdicts far more slowly.
    """
    from fourops.search.engine import HAS_KERNELS

    return HAS_KERNELS


def _tree_of(solution: str | Expression) -> Expression:
    from fourops.notation.parser import parse_expression

    return solution if isinstance(solution, Expression) else parse_expression(solution)


def _easiest(puzzle: Puzzle, task: Task, on_solution: Callable[[str], object] | None) -> Result:
    from fourops.apps.play.rating import easiest_result

    result = easiest_result(puzzle, task)
    if on_solution is not None:
        for solution in result.solutions:
            on_solution(solution)
    return result


def _hint(puzzle: Puzzle, task: Task, prefer: Prefer | None, most_steps: int) -> Result:
    from fourops.apps.play.rating import easiest_result, hint_from, hints_at_easiest

    if hints_at_easiest(prefer, len(puzzle.numbers)):
        return hint_from(easiest_result(puzzle, task), most_steps)
    return hint_from(Run(puzzle, task).result(), most_steps)


def _result_as_it_comes(run: Run, on_solution: Callable[[str], object]) -> Result:
    with closing(run.solutions()) as found:
        for solution in found:
            on_solution(solution)
    return run.result()


# Every value that a hand makes.


def reach(
    numbers: Numbers | None = None,
    *,
    targets: Span | None = None,
    solutions: bool = False,
    prefer: Prefer | None = None,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Reach:
    """List every value that the numbers make.

    Args:
        numbers: A list of numbers, or a line of text, with no target.
        targets: Keep only the whole values in this range: "100..999", (100, 999) or a `range`.
            Under "four-fours", "year" and "nctm" it is the game's range, unless it is given.
        solutions: Also find an expression for each value.
        prefer: Which expression: "fewest" (the default) has the fewest numbers. "easiest" is the
            easiest for a person; it takes up to six numbers.
        backend: "auto" or "search"; no other can list values.
        timeout: Seconds for the whole list; 0 or None for no limit.
        memory: Bytes for the whole list, or a size such as "512M".
        **rules: `game`, `rules` (a `Rules`), and any single rule, which overrides both.

    Returns:
        The values and the first missing one. It is not `complete` if time or memory ran out.

    Raises:
        InputError: The numbers or an option cannot be read.
        UnsupportedError: Another back end was named.
        SolverError: A solution failed its re-check.
    """
    from fourops.frontend.reach import reach_of

    game = marked_game(numbers, game_of(**rules))
    usual = game.targets if game.reaches_targets else None
    span = usual if targets is None else read_range("targets", targets)
    task = task_for(backend=backend, timeout=timeout, memory=memory)
    hand, preferred = read_hand(numbers, game), None
    if prefer is not None:
        require_choice("prefer", prefer, get_args(Prefer))
        if not solutions:
            raise InputError("`prefer` chooses among solutions; add `solutions=True`")
    if prefer == "easiest":
        from fourops.apps.play.rating import easiest_solution, require_ratable_size

        require_ratable_size(len(hand))
        preferred = easiest_solution
    return reach_of(hand, game.rules, span, task, with_solutions=solutions, preferred=preferred)


# Grading an answer.

_NO_GAME = game_of()


def check(
    answer: str | Sequence[Any],
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    extract: Extract | None = None,
    trace: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Check:
    """Find the answer in a reply, and grade it. Nothing in the reply is ever executed.

    Args:
        answer: The reply: text, a list of chat messages, or a list of steps.
        numbers: The given numbers, as a list or a line such as "3 3 8 8 = 24".
        target: The value to make. By default it is the one after "=", the game's, or the last
            number.
        extract: Accept an answer only in this place: "tag", "box" or "label".
        trace: Follow the answer step by step, to find where it became hopeless.
        timeout: Seconds for the trace; 0 or None for no limit.
        memory: Bytes for the trace, or a size such as "512M".
        **rules: `game`, `rules=Rules(...)`, or single rules such as `steps="integer"`.

    Returns:
        The verdict, which is true if the answer is correct; if it is `undecided`, `bool` raises
        `UnfinishedError`. With `trace`, it is a `Trace`.

    Raises:
        InputError: The puzzle or an option is bad. Where the target is stated, no answer raises.
    """
    if extract is not None:
        require_choice("extract", extract, get_args(Extract))
    game = game_of(**rules) if rules else _NO_GAME
    puzzle = read_puzzle(numbers, target, game)
    graded = grade(answer, puzzle, extract)
    if graded.reason == "wrong_numbers" and takes_last_as_target(numbers, target, game):
        _require_target_was_meant(answer, puzzle, extract)
    if trace:
        from fourops.apps.play.continuation import traced
        from fourops.frontend.task import task_for

        return traced(graded, puzzle, task_for(backend="search", timeout=timeout, memory=memory))
    return graded


def _require_target_was_meant(answer: object, puzzle: Puzzle, extract: Extract | None) -> None:
    """An answer that makes another value from all of the numbers shows that the last is one."""
    if puzzle.target.denominator != 1:
        return
    whole_hand = (*puzzle.numbers, puzzle.target.numerator)
    as_hand = Puzzle(whole_hand, puzzle.target, replace(puzzle.rules, use="all"))
    if grade(answer, as_hand, extract).reason == "wrong_value":
        listed = " ".join(map(str, puzzle.numbers))
        raise InputError(
            f"{puzzle.target} could be the target, or one of the numbers with no target given; "
            f"write '{listed} = {puzzle.target}', or '{listed} {puzzle.target} = TARGET'"
        )


# For people: how hard a puzzle is, and a sheet of puzzles to print.


def rate(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Rating:
    """Say how hard a puzzle is for a person, and give its easiest solution.

    Args:
        numbers: Up to six numbers as a list, or a line of text such as "3 3 8 8 = 24".
        target: The value to make. Without it, that after `=`, the game's, or the last number.
        timeout: Seconds for the puzzle; 0 or None for no limit.
        memory: Bytes for the puzzle, or a size such as "512M".
        **rules: `game`, `rules` (a `Rules`), and any single rule, which overrides both.

    Returns:
        The difficulty, the level, the easiest solution with its steps, and the reasons. There are
        none if the status is `unsolvable`, or `unknown` because time or memory ran out.

    Raises:
        InputError: The puzzle or an option cannot be read, or there are over six numbers.
        SolverError: A solution failed its re-check.
    """
    task = task_for(backend="search", timeout=timeout, memory=memory)
    return rating_of(read_puzzle(numbers, target, game_of(**rules)), task)


def sheet(
    puzzles: Iterable[Result],
    *,
    title: str | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
) -> str:
    """Lay puzzles out as a sheet to print, the easy ones first, with the answers on a new page.

    Args:
        puzzles: Results of `generate` or `solve`, all under the same rules. The answers show the
            steps of those that were dealt with `explain`.
        title: The heading.
        timeout: Seconds for rating one puzzle; 0 or None for no limit.
        memory: Bytes for rating one puzzle, or a size such as "512M".

    Returns:
        The text of an HTML file that needs no other.

    Raises:
        InputError: There are no puzzles, they are no results, or their rules differ.
        UnfinishedError: A puzzle has no verdict, or could not be rated in time.
    """
    from fourops.apps.data.deal import with_ratings
    from fourops.display.sheet import sheet_of
    from fourops.runtime.executors import Placement

    results = list(puzzles)
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError("a sheet needs puzzles; give it the results of generate or solve")
    if any(result.status is Status.SOLVED and not result.trees for result in results):
        raise InputError("a sheet needs the solutions for its answers; solve without `hint`")
    if len({result.rules for result in results}) > 1:
        raise InputError("a sheet states one set of rules; give it puzzles that share them")
    task = task_for(backend="search", timeout=timeout, memory=memory)
    return sheet_of(with_ratings(results, task, Placement(jobs=1)), title)
