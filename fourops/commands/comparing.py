"""compare."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fourops
from fourops.commands.exits import Exit
from fourops.commands.options import (
    FILE,
    FILE_OR_FOLDER,
    PuzzleCommand,
    budget_flags,
    choice,
    column_flags,
    distinct_flag,
    for_each_puzzle,
    json_flag,
    program_flag,
    puzzle_arguments,
    take_game,
    together,
)
from fourops.display import results
from fourops.display.terminal import Activity, say_json
from fourops.models.games import game_of
from fourops.models.puzzle import Puzzle, require_solvable_size

if TYPE_CHECKING:
    from fourops.api.bulk import Comparer

_EXIT_FOR_AGREEMENT = {True: Exit.YES, False: Exit.FAULT, None: Exit.UNFINISHED}
_STUDY_FLAGS = ("file", "output", "repeat", "plot", "plot_kind")
_COLUMN_FLAGS = ("numbers_column", "target_column", "prompt_column", "encoding")


@click.command(cls=PuzzleCommand)
@puzzle_arguments
@click.option(
    "--backends", metavar="A,B", help="Default: z3,cpsat,search. With options: z3:seed=3."
)
@click.option("--count", is_flag=True, help="Compare the whole sets of solutions.")
@click.option("--file", type=FILE_OR_FOLDER, help="Run a suite of puzzles.")
@click.option("--output", type=FILE, help="Write a row for each run (.jsonl, .csv, .parquet).")
@click.option("--repeat", type=int, metavar="N", help="Run each puzzle N times.")
@click.option("--jobs", type=int, metavar="N", help="Runs at a time (default: all cores).")
@click.option("--plot", type=FILE, help="Draw the suite's plot (.png, .svg, .pdf).")
@click.option("--plot-kind", type=choice(["cactus", "scatter", "scaling"]), help="Default: cactus.")
@together(program_flag, distinct_flag(), column_flags, budget_flags, json_flag)
def compare(numbers: tuple[str, ...], as_json: bool, **flags: Any) -> Exit:
    """Run back ends side by side."""
    from fourops.api.bulk import side_by_side
    from fourops.apps.data.rows import STANDARD_INPUT

    if any(flags[name] is not None for name in _STUDY_FLAGS):
        is_piped = numbers == ("-",) or not (numbers or game_of(game=flags["game"]).numbers)
        if is_piped and flags["file"] is None and flags["plot"] is None:
            numbers, flags["file"] = (), STANDARD_INPUT
        return _study(" ".join(numbers) or None, as_json, flags)
    for name in (*_STUDY_FLAGS, *_COLUMN_FLAGS):
        del flags[name]
    game, target = take_game(flags), flags.pop("target")
    with side_by_side(**flags) as comparer:
        return for_each_puzzle(numbers, target, game, partial(_compare_one, comparer, as_json))


def _compare_one(comparer: "Comparer", as_json: bool, puzzle: Puzzle) -> Exit:
    from fourops.display.comparison import live_table, show_agreement

    require_solvable_size(puzzle.numbers)
    if as_json:
        with Activity(lambda: "comparing"):
            comparison = comparer.compare(puzzle)
        say_json(comparison.as_dict())
    else:
        results.show_puzzle(puzzle)
        with live_table(comparer.backends) as fill:
            comparison = comparer.compare(puzzle, fill)
        show_agreement(comparison)
    return _EXIT_FOR_AGREEMENT[comparison.agree]


def _study(numbers: str | None, as_json: bool, flags: dict[str, Any]) -> Exit:
    """With --json, it prints each comparison, or the summary if the rows go to --output."""
    from fourops.display.comparison import show_agreement, show_study

    has_rows = flags["output"] is not None
    rows_take_stdout = flags["output"] == Path("-")
    for_people = partial(redirect_stdout, sys.stderr if rows_take_stdout else sys.stdout)
    activity = Activity(lambda: "puzzles")
    activity.is_shown &= not (rows_take_stdout and sys.stdout.isatty())

    def report(comparison: "fourops.Comparison", done: int, total: int) -> None:
        activity.advance(done, total)
        if as_json and not has_rows:
            with activity.aside():
                say_json(comparison.as_dict())
        elif comparison.agree is False and not as_json:
            result = comparison.results[0]
            with activity.aside(), for_people():
                results.show_puzzle(Puzzle(result.numbers, result.target, result.rules))
                show_agreement(comparison)

    with activity:
        study = fourops.compare(numbers, on_comparison=report, **flags)
    with for_people():
        if not as_json:
            show_study(study)
        elif has_rows:
            say_json(study.as_dict())
    return _EXIT_FOR_AGREEMENT[study.agree]
