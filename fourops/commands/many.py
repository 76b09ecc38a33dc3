"""sweep and generate, and the flags that batch shares with them."""

from pathlib import Path
from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.help import GroupedCommand
from fourops.commands.options import (
    FILE,
    FILE_OR_FOLDER,
    backend_flag,
    budget_flags,
    distinct_flag,
    json_flag,
    program_flag,
    rule_flags,
    target_flag,
    together,
)
from fourops.display import results
from fourops.display.terminal import Activity, remark, say, say_json

bulk_flags = together(
    click.option("--output", type=FILE, help="A .jsonl, .csv, .xlsx, .parquet or .arrow file."),
    target_flag,
    rule_flags,
    backend_flag,
    program_flag,
    budget_flags,
    click.option("--jobs", type=int, metavar="N", help="Processes to use (default: all cores)."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    json_flag,
)
_deck_flags = together(
    click.option(
        "--cards",
        metavar="A..B|LIST",
        help="A range, whose cards may repeat, or the very cards: 1,1,2,12.",
    ),
    click.option("--targets", metavar="A..B", help="A range of targets."),
)


@click.command(cls=GroupedCommand)
@_deck_flags
@click.option("--size", type=int, metavar="N", help="The cards in a hand.")
@click.option("--count", is_flag=True, help="Count the solutions too.")
@click.option("--rate", is_flag=True, help="Rate each puzzle, and count those at each level.")
@together(distinct_flag(None), bulk_flags)
def sweep(as_json: bool, **flags: Any) -> Exit:
    """Settle every puzzle of a deck."""
    with Activity(lambda: "hands") as activity:
        swept = fourops.sweep(progress=activity.advance, **flags)
    if flags["output"] is not None and not has_output_file(flags):
        remark(results.sweep_line(swept))
    elif as_json:
        say_json(swept.as_dict())
    else:
        say(results.sweep_line(swept), "bold")
    return Exit.UNFINISHED if swept.unknown else Exit.YES


@click.command(cls=GroupedCommand)
@click.option("-n", type=int, default=10, metavar="N", help="How many (default: 10).")
@click.option("--seed", type=int, metavar="S", help="The same seed deals the same puzzles.")
@click.option("--unsolvable", type=float, default=0.0, metavar="SHARE", help="From 0 to 1.")
@click.option(
    "--exclude", type=FILE_OR_FOLDER, multiple=True, help="Leave out the puzzles in this file."
)
@click.option("--level", metavar="A..B", help="Only these levels, from 1 (easy) to 5.")
@click.option("--unique", is_flag=True, help="Only puzzles with exactly one solution.")
@click.option("--shuffle", is_flag=True, help="Put each hand in random order.")
@click.option("--explain", is_flag=True, help="Give the steps of each solution.")
@click.option(
    "--prompt",
    metavar="TEMPLATE",
    help="Add a prompt: default, or a text with {numbers}, {target} and {rules}.",
)
@click.option("--chat", is_flag=True, help="Make the prompt a list of messages.")
@click.option("--title", metavar="TEXT", help="The heading of a sheet.")
@click.option("--size", metavar="A..B", help="The cards in a hand: a number or a range.")
@together(_deck_flags, bulk_flags)
def generate(seed: int | None, as_json: bool, **flags: Any) -> Exit:
    """Deal new puzzles, as JSON Lines.

    With --output sheet.html, they become a sheet to print, with the answers on a page of their own.
    """
    import secrets

    chosen_seed = secrets.randbits(32) if seed is None else seed
    with Activity(lambda: "puzzles") as activity:
        dealt = fourops.generate(seed=chosen_seed, progress=activity.advance, **flags)
    if flags["output"] is None:
        for result in dealt:
            say_json(result.as_dict())
    if seed is None:
        remark(f"--seed {chosen_seed} deals these again")
    return Exit.YES


def has_output_file(flags: dict[str, Any]) -> bool:
    """Otherwise rows may go to standard output, and nothing else should."""
    return flags["output"] not in (None, Path("-"))
