"""export and decode."""

from pathlib import Path
from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    FILE,
    PuzzleCommand,
    budget_flags,
    choice,
    json_flag,
    puzzle_arguments,
    together,
)
from fourops.display import results
from fourops.display.terminal import Activity, say, say_json
from fourops.models.puzzle import Puzzle

_EXITS = {True: Exit.YES, False: Exit.NO, None: Exit.UNFINISHED}

_model_flag = together(
    click.option(
        "--backend",
        default="auto",
        metavar="NAME",
        help="Whose model: z3 or cpsat, with any options, as in z3:model=steps.",
    ),
    click.option(
        "--distinct",
        type=choice(["written"]),
        help="One model for each written solution, for a model counter.",
    ),
)


@click.command(cls=PuzzleCommand)
@puzzle_arguments
@click.option(
    "--to", type=choice(["smt2", "cpsat", "dimacs"]), help="Default: smt2; with --distinct, dimacs."
)
@click.option(
    "--relaxed", is_flag=True, help="Write it even if it may be satisfiable without a solution."
)
@together(_model_flag, budget_flags)
def export(numbers: tuple[str, ...], **flags: Any) -> Exit:
    """Print the model, for another solver."""
    with Activity(lambda: "exporting"):
        model = fourops.export(" ".join(numbers), **flags)
    print(model, end="", flush=True)
    return Exit.YES


@click.command(cls=PuzzleCommand)
@click.argument("file", type=FILE)
@puzzle_arguments
@together(_model_flag, budget_flags, json_flag)
def decode(file: Path, numbers: tuple[str, ...], as_json: bool, **flags: Any) -> Exit:
    """Check another solver's answer to an export.

    Give the puzzle, rules and back end of the export. With - as FILE, read standard input.
    """
    decoded = fourops.decode(file, " ".join(numbers), **flags)
    if as_json:
        say_json(decoded.as_dict())
        return _EXITS[decoded.is_solvable]
    results.show_puzzle(Puzzle(decoded.numbers, decoded.target, decoded.rules))
    if decoded.status == "solved":
        say(f"{decoded.expression} = {decoded.target}", "green")
    elif decoded.status == "near_miss":
        say(f"near miss {decoded.expression}: {decoded.message}", "yellow")
        say("unknown: a near miss says nothing about the puzzle", "yellow")
    else:
        say(f"{decoded.status}: {decoded.message}", "yellow")
    return _EXITS[decoded.is_solvable]
