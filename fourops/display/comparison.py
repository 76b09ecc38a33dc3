"""Back ends side by side, as tables."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from fourops.display.terminal import console, harmless, say
from fourops.frontend.comparison import Comparison
from fourops.models.puzzle import Puzzle
from fourops.models.result import Result, Status
from fourops.notation.wording import plural, with_flags

if TYPE_CHECKING:
    from fourops.apps.data.study import BackendSummary, Study

_HEADINGS = (
    "back end",
    "verdict",
    "count",
    "build s",
    "solve s",
    "model",
    "statistics",
    "solution",
)
_STUDY_HEADINGS = (
    *("back end", "solved", "unsolvable", "unknown", "failed", "total s"),
    *("median s (decided)", "longest s (decided)", "PAR-2 s"),
)
_MOST_DIFFERENCES_SHOWN = 20


@contextmanager
def live_table(backends: Sequence[str]) -> Iterator[Callable[[Result], None]]:
    """A function that fills in a back end's row. A pipe gets the table once, at the end."""
    rows = {name: [name, "...", *[""] * (len(_HEADINGS) - 2)] for name in backends}

    def fill(result: Result) -> None:
        rows[result.backend] = _row(result)

    def table() -> Table:
        return _table(_HEADINGS, list(rows.values()))

    if sys.stdout.isatty():
        with Live(console=console(), get_renderable=table):
            yield fill
    else:
        yield fill
        _print(table())


def show_agreement(comparison: Comparison) -> None:
    if any(result.status in (Status.SOLVED, Status.UNSOLVABLE) for result in comparison.results):
        say(f"rules: {comparison.results[0].rules.in_words()}")
    if comparison.agree is None:
        say("undecided: fewer than two back ends finished", "yellow")
    elif comparison.agree:
        say("the back ends that reached a verdict agree", "green")
    else:
        say("DISAGREEMENT: a back end is wrong", "bold red")
    for difference in comparison.differences:
        say(f"found by {difference.found_by} but not by {difference.missed_by}:", "red")
        if not difference.solutions:
            say("  some, since it has counted more")
        for solution in difference.solutions[:_MOST_DIFFERENCES_SHOWN]:
            say(f"  {solution}")
        if (more := len(difference.solutions) - _MOST_DIFFERENCES_SHOWN) > 0:
            say(f"  and {more} more; --json lists them all")


def show_study(study: "Study") -> None:
    for rules in study.rules:
        say(f"rules: {rules.in_words()}")
    limit = "no timeout" if study.timeout is None else f"timeout {study.timeout:g} s"
    say(f"{limit}; each puzzle's median of {study.repeat} runs" if study.repeat > 1 else limit)
    _print(_table(_STUDY_HEADINGS, list(map(_summary_row, study.backends))))
    for each in study.undecided:
        puzzle = Puzzle(each.numbers, each.target, each.rules)
        say(f"undecided by {', '.join(each.backends)}: puzzle {each.puzzle}, {puzzle}", "yellow")
    say(
        f"{plural(study.puzzles, 'puzzle')}: {study.agreed} agreed, {study.disagreed} disagreed, "
        f"{study.puzzles - study.agreed - study.disagreed} undecided",
        "bold red" if study.disagreed else "bold",
    )


def _summary_row(summary: "BackendSummary") -> list[str]:
    counts = summary.solved, summary.unsolvable, summary.unknown, summary.failed
    times = summary.total_seconds, summary.median_seconds, summary.longest_seconds, summary.par2
    seconds = ("-" if time is None else f"{time:.3f}" for time in times)
    return [summary.backend, *map(str, counts), *seconds]


def _row(result: Result) -> list[str]:
    statistics = dict(result.statistics)
    build = statistics.pop("build seconds", result.seconds)
    count = "" if result.count is None else f"{result.count}{'' if result.complete else '+'}"
    return [
        result.backend,
        result.status.value,
        count,
        f"{build:.3f}",
        f"{result.seconds - build:.3f}",
        result.model or "",
        ", ".join(f"{name} {value:,}" for name, value in statistics.items()),
        "; ".join(filter(None, [*result.solutions, with_flags(result.message or "")])),
    ]


def _table(headings: Sequence[str], rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD if sys.stdout.isatty() else None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    return table


def _print(table: Table) -> None:
    if sys.stdout.isatty():
        console().print(table)
        return
    wide = Console(width=10_000, color_system=None)
    with wide.capture() as capture:
        wide.print(table)
    for line in capture.get().splitlines():
        say(line.rstrip())
