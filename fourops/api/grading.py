"""Grading an answer. It loads no solver unless the answer needs one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack, get_args

from fourops import options as opt
from fourops.apps.grading.answers import grade
from fourops.apps.grading.verdict import Check, Extract
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.rules import require_choice
from fourops.notation.puzzle_text import read_puzzle, takes_last_as_target
from fourops.options import Option, documented


@documented
def check(
    answer: Annotated[
        str | Sequence[Any],
        Option("The reply: text, a list of chat messages, or a list of steps.", http=True),
    ],
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    extract: Annotated[Extract | None, opt.EXTRACT] = None,
    trace: opt.Trace = False,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Check:
    """Find the answer in a reply, and grade it. Nothing in the reply is ever executed.

    The `timeout` and `memory` are for the `trace`.

    Returns:
        The verdict, which is true if the answer is correct; if it is `undecided`, `bool` raises
        `UnfinishedError`. With `trace`, it is a `Trace`.

    Raises:
        InputError: The puzzle or an option is bad. Where the target is stated, no answer raises.
    """
    if extract is not None:
        require_choice("extract", extract, get_args(Extract))
    game = game_of(**rules)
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
            f"write '{listed} = {puzzle.target}', or '{listed} {puzzle.target} = TARGET'",
            field="numbers",
        )
