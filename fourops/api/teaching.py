"""For people: how hard a puzzle is, and a sheet of puzzles to print."""

from collections.abc import Iterable
from typing import Unpack

from fourops.apps.play.rating import Rating, rating_of
from fourops.frontend.task import task_for
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.models.result import Result, Status
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT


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
