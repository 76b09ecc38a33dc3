"""rate."""

from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    PuzzleCommand,
    budget_flags,
    for_each_puzzle,
    json_flag,
    puzzle_arguments,
    take_game,
    together,
)
from fourops.commands.solving import format_flag
from fourops.display import results
from fourops.display.terminal import Activity, say_json
from fourops.models.puzzle import Puzzle
from fourops.models.result import Status
from fourops.notation.printer import Format

_EXITS = {Status.SOLVED: Exit.YES, Status.UNSOLVABLE: Exit.NO, Status.UNKNOWN: Exit.UNFINISHED}


@click.command(cls=PuzzleCommand)
@together(puzzle_arguments, format_flag, budget_flags, json_flag)
def rate(
    numbers: tuple[str, ...], target: str | None, format: Format, as_json: bool, **flags: Any
) -> Exit:
    """Say how hard a puzzle is for a person, and why.

    It gives a level from 1 to 5 and the easiest solution, for a hand of up to six numbers.
    """
    game = take_game(flags)

    def handle(puzzle: Puzzle) -> Exit:
        with Activity(lambda: "weighing the solutions"):
            rating = fourops.rate(list(puzzle.numbers), puzzle.target, rules=puzzle.rules, **flags)
        if as_json:
            say_json(rating.as_dict())
        else:
            results.show_puzzle(puzzle)
            results.show_rating(rating, format)
        return _EXITS[rating.status]

    return for_each_puzzle(numbers, target, game, handle)
