"""check."""

from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    PuzzleCommand,
    budget_flags,
    choice,
    json_flag,
    puzzle_arguments,
    together,
)
from fourops.display import results
from fourops.display.terminal import say_json
from fourops.models.games import game_of
from fourops.notation.puzzle_text import read_puzzle

extract_flag = click.option(
    "--extract", type=choice(["tag", "box", "label"]), help="Accept an answer only in this place."
)
trace_flag = click.option(
    "--trace", is_flag=True, help="Say after which step the target was out of reach."
)


@click.command(cls=PuzzleCommand)
@click.argument("answer")
@together(puzzle_arguments, extract_flag, trace_flag, budget_flags, json_flag)
def check(
    answer: str,
    numbers: tuple[str, ...],
    target: str | None,
    extract: Any,
    trace: bool,
    timeout: float,
    memory: str,
    as_json: bool,
    **rules: Any,
) -> Exit:
    """Grade ANSWER to a puzzle. With - as the answer, read it from standard input.

    ANSWER is an expression, working in steps, "no solution", or a whole reply that holds one.
    """
    line = " ".join(numbers)
    puzzle = read_puzzle(line, target, game_of(**rules))
    if answer == "-":
        from fourops.apps.data.rows import STANDARD_INPUT, read_lines

        answer = "".join(read_lines(STANDARD_INPUT))
    graded = fourops.check(
        answer, line, target, extract=extract, trace=trace, timeout=timeout, memory=memory, **rules
    )
    if as_json:
        say_json(graded.as_dict())
    else:
        results.show_check(graded, puzzle)
        if trace:
            assert isinstance(graded, fourops.Trace)
            results.show_trace(graded)
    if graded.reason == "undecided":
        return Exit.UNFINISHED
    return Exit.YES if graded.correct else Exit.NO
