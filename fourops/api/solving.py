"""One puzzle at a time: solve, count and list."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Literal, Unpack, get_args

from fourops.backends.registry import read_programs
from fourops.frontend.run import Run
from fourops.frontend.task import Goal, Task, task_for
from fourops.models.arithmetic import NoValueError
from fourops.models.errors import InputError, require_count
from fourops.models.expression import Expression
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.result import Result
from fourops.models.rules import Distinct, require_choice
from fourops.notation import printer
from fourops.notation.printer import Format
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT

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
