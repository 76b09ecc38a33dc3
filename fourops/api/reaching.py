"""Every value that a hand makes."""

from typing import Unpack, get_args

from fourops.api.solving import Prefer
from fourops.frontend.task import task_for
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.models.result import Reach
from fourops.models.rules import require_choice
from fourops.notation.puzzle_text import Numbers, Span, marked_game, read_hand, read_range
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT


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
