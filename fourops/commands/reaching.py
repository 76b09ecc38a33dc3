"""reach."""

from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    PuzzleCommand,
    backend_flag,
    budget_flags,
    json_flag,
    rule_flags,
    together,
)
from fourops.commands.solving import prefer_flag
from fourops.display import results
from fourops.display.terminal import Activity, say_json


@click.command(cls=PuzzleCommand)
@click.argument("numbers", nargs=-1)
@click.option("--targets", metavar="A..B", help="Only the whole values in this range.")
@click.option("--solutions", is_flag=True, help="Show an expression for each value.")
@together(prefer_flag, rule_flags, backend_flag, budget_flags, json_flag)
def reach(numbers: tuple[str, ...], as_json: bool, **flags: Any) -> Exit:
    """List every value that the numbers make."""
    with Activity(lambda: "tabulating values").estimating():
        reached = fourops.reach(" ".join(numbers), **flags)
    if as_json:
        say_json(reached.as_dict())
    else:
        results.show_reach(reached)
    return Exit.YES if reached.complete else Exit.UNFINISHED
