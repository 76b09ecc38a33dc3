"""solve and count."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, cast

import click

import fourops
from fourops.commands.exits import Exit, exit_for
from fourops.commands.options import (
    PuzzleCommand,
    backend_flag,
    budget_flags,
    choice,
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
from fourops.models.puzzle import Puzzle
from fourops.models.result import Result, Status
from fourops.notation.printer import Format, show_value
from fourops.notation.wording import plural

format_flag = click.option(
    "--format", type=choice(Format), default="ascii", help="Notation for text."
)
prefer_flag = click.option(
    "--prefer",
    type=choice(["fewest", "easiest"]),
    help="The fewest numbers (default on auto and search), or easiest for a person.",
)
_listing_flags = together(
    click.option("--limit", type=int, metavar="N", help="Stop after N solutions."),
    distinct_flag(),
    click.option("--explain", is_flag=True, help="Show a line for each step."),
    format_flag,
    backend_flag,
    program_flag,
    budget_flags,
    json_flag,
)


@click.command(cls=PuzzleCommand)
@puzzle_arguments
@click.option("--all", "list_all", is_flag=True, help="List every distinct solution.")
@click.option("--closest", is_flag=True, help="If there is no solution, give the nearest miss.")
@prefer_flag
@click.option("--hint", type=int, metavar="N", help="Show only the first N steps, never the last.")
@click.option("--after", metavar="STEPS", help="Go on from these steps, such as '8/3; 3-8/3'.")
@_listing_flags
def solve(list_all: bool, **flags: Any) -> Exit:
    """Find an expression that makes the target.

    The last number is the target, unless --target, "= 24" or the game gives one. With no numbers,
    each line of standard input is a puzzle.
    """
    return _answer_each(_solve, all=list_all, **flags)


@click.command(cls=PuzzleCommand)
@puzzle_arguments
@_listing_flags
def count(**flags: Any) -> Exit:
    """Count the distinct solutions."""
    return _answer_each(_count, **flags)


class _Listing:
    """Prints one puzzle's solutions as they come, and keeps the count for the progress bar."""

    def __init__(self, puzzle: Puzzle, format: Format, explain: bool, as_json: bool) -> None:
        self.puzzle = puzzle
        self.activity = Activity(lambda: plural(max(self._listed, self._counted), "solution"))
        self._format = format
        self._explain = explain
        self._as_json = as_json
        self._listed = self._counted = 0
        self._is_restated = False

    def add(self, solution: str) -> None:
        self._listed += 1
        if not self._as_json:
            with self.activity.aside():
                self._restate()
                self._show(solution, self.puzzle.target)

    def set_count(self, found: int, _: int | None) -> None:
        self._counted = found

    def finish(self, result: Result, *, is_hint: bool = False, is_continued: bool = False) -> None:
        if self._as_json:
            say_json(result.as_dict())
            return
        self._restate()
        continuation = cast("fourops.Continuation", result) if is_continued else None
        if continuation is not None:
            results.show_position(continuation, self._format)
        if is_hint and result.status is Status.SOLVED:
            assert isinstance(result, fourops.Hint)
            results.show_hint(result, self._format)
        if continuation is not None and result.status is Status.UNSOLVABLE:
            results.show_dead_end(continuation)
        else:
            results.show_verdict(result)
        if result.closest is not None and result.status is Status.UNSOLVABLE:
            results.show_closest(result.closest)
            self._show(result.closest.solution, result.closest.value)

    def _restate(self) -> None:
        # Not sooner, so that a refusal leaves nothing on standard output.
        if not self._is_restated:
            results.show_puzzle(self.puzzle)
            self._is_restated = True

    def _show(self, solution: str, value: Fraction) -> None:
        format = self._format
        text, steps = solution, []
        if self._explain or format != "ascii":
            from fourops.notation.parser import read_solution

            tree = read_solution(solution, self.puzzle)
            text = fourops.show(tree, format)
            steps = fourops.explain(tree, format) if self._explain else []
        results.show_solution(text, show_value(value, format), steps)


def _answer_each(
    answer: Callable[..., Exit],
    numbers: tuple[str, ...],
    target: str | None,
    explain: bool,
    format: Format,
    as_json: bool,
    **flags: Any,
) -> Exit:
    game = take_game(flags)

    def handle(puzzle: Puzzle) -> Exit:
        listing = _Listing(puzzle, format, explain, as_json)
        # As a list and without the game, so that the numbers are not read a second time.
        stated = {"numbers": list(puzzle.numbers), "target": puzzle.target, "rules": puzzle.rules}
        return answer(listing, **stated, **flags)

    return for_each_puzzle(numbers, target, game, handle)


def _solve(listing: _Listing, **options: Any) -> Exit:
    with listing.activity:
        result = fourops.solve(on_solution=listing.add, **options)
    listing.finish(
        result, is_hint=options["hint"] is not None, is_continued=options["after"] is not None
    )
    return exit_for(result)


def _count(listing: _Listing, **options: Any) -> Exit:
    with listing.activity.estimating():
        result = fourops.count(on_solution=listing.add, progress=listing.set_count, **options)
    listing.finish(result)
    return Exit.YES if result.message is None else exit_for(result)
