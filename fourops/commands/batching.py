"""batch."""

import sys
from pathlib import Path
from typing import Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.grading import extract_flag, trace_flag
from fourops.commands.help import GroupedCommand
from fourops.commands.many import bulk_flags, has_output_file
from fourops.commands.options import (
    FILE_OR_FOLDER,
    choice,
    column_flags,
    distinct_flag,
    together,
)
from fourops.display.results import summary_lines
from fourops.display.terminal import Activity, remark, say_json
from fourops.notation.wording import with_flags


@click.command(cls=GroupedCommand)
@click.argument("file", type=FILE_OR_FOLDER)
@click.option("--task", type=choice(["solve", "count", "check", "rate", "prove"]), default="solve")
@click.option("--resume", is_flag=True, help="Finish an --output that was cut short.")
@click.option("--closest", is_flag=True, help="Give the nearest miss where there is no solution.")
@click.option("--answer-column", metavar="PATH", help="Where the answer to grade is.")
@click.option("--group-by", metavar="PATH", help="Give the counts for each value of this column.")
@click.option("--against", type=FILE_OR_FOLDER, help="Mark the puzzles that this file has too.")
@click.option(
    "--certificates",
    type=FILE_OR_FOLDER,
    metavar="DIR",
    help="With --task prove, keep each certificate here, as ROW.json.",
)
@together(extract_flag, trace_flag, column_flags, distinct_flag(), bulk_flags)
def batch(file: Path, as_json: bool, **flags: Any) -> Exit:
    """Solve, count, grade, rate or prove a file of puzzles.

    FILE holds plain lines, CSV, TSV, JSON, JSON Lines, .xlsx, Parquet or Arrow; - is standard
    input.
    """
    activity = Activity(lambda: "rows")
    # Rows that scroll past on the screen are progress enough.
    activity.is_shown &= has_output_file(flags) or not sys.stdout.isatty()
    with activity:
        summary = fourops.batch(
            file,
            progress=activity.advance if activity.is_shown else None,
            reword=with_flags,
            **flags,
        )
    if as_json and has_output_file(flags):
        say_json(summary.as_dict())
    for line in summary_lines(summary, graded=flags["task"] == "check"):
        remark(line)
    if summary.errors:
        return Exit.BAD_INPUT
    return Exit.UNFINISHED if summary.unknown else Exit.YES
