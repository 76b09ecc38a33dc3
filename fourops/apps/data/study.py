"""A suite of puzzles on several back ends: a row for each run, and a summary."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

from fourops.apps.data.output import TEXT_FORMATS, SideFile, format_of, keep_old_file, open_output
from fourops.apps.data.plot import draw
from fourops.apps.data.renderer import Kind, Renderer, columns_of, to_json
from fourops.backends.registry import Programs, solver_version
from fourops.frontend.comparison import Comparer, Comparison
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson, in_json
from fourops.models.result import Result, Status, truth_of
from fourops.models.rules import Rules
from fourops.options import PlotKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS: dict[str, Kind] = {
    "puzzle": "int",
    **columns_of(Result, only="numbers target rules backend"),
    "repeat": "int",
    **columns_of(Result, only="status count distinct complete"),
    "agree": "bool",
    **columns_of(Result, only="solution seconds"),
    **dict.fromkeys(("build_seconds", "solve_seconds", "timeout"), "float"),
    **columns_of(Result, only="statistics"),
    "solver_version": "text",
    **columns_of(Result, only="message model cpu_seconds"),
}


@dataclass(frozen=True, slots=True)
class Undecided(AsJson):
    """A puzzle on which some back ends did not finish."""

    puzzle: int
    """Its position in the suite, from 1."""
    numbers: Hand
    target: Fraction
    rules: Rules
    backends: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class BackendSummary(AsJson):
    """One back end over a suite. Of a puzzle's repeats, the run with the median time counts."""

    backend: str
    solver_version: str | None
    solved: int
    unsolvable: int
    unknown: int
    failed: int
    """Errors, and puzzles that it does not take."""
    total_seconds: float
    """Over all puzzles, decided or not."""
    median_seconds: float | None
    """Over the puzzles that it decided, as is `longest_seconds`."""
    longest_seconds: float | None
    par2: float | None
    """The mean time, with twice the timeout for an undecided puzzle. None if that is endless."""
    times: tuple[float, ...] = in_json("never", repr=False)
    """Of the puzzles that it decided, in ascending order."""
    runs: tuple[Result, ...] = in_json("never", default=(), repr=False)
    """The run that counts, for each puzzle in turn."""


@dataclass(frozen=True, slots=True)
class Study(AsJson):
    """Back ends side by side over a suite, as `compare` returns them for a `file`.

    Each of its `backends` sums one up, with its `solved`, `median_seconds`, `par2` and so on.
    It is true if they agree, and false if they disagree. If `agree` is None, `bool` raises.
    """

    agree: bool | None
    """False if they disagreed on any puzzle; None if some puzzle got fewer than two verdicts."""
    puzzles: int
    agreed: int
    disagreed: int
    repeat: int
    timeout: float | None
    rules: tuple[Rules, ...]
    """Each set of rules that the puzzles have."""
    backends: tuple[BackendSummary, ...]
    undecided: tuple[Undecided, ...]
    comparisons: tuple[Comparison, ...] = in_json("never", repr=False)
    """Puzzle by puzzle, and each puzzle's repeats in turn."""

    def __bool__(self) -> bool:
        return truth_of(self.agree, "fewer than two back ends finished on some puzzle")

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each run, ready for `pandas.DataFrame`.

        The columns are those of a CSV `output`, and `size`, the count of numbers. Each of the
        `statistics` is a column of its own, such as `statistics.conflicts`.
        """
        versions = {each.backend: each.solver_version for each in self.backends}
        rows = [
            _flat(row)
            for at, comparison in enumerate(self.comparisons)
            for row in _rows(comparison, at, self.repeat, self.timeout, versions.get)
        ]
        blank = dict.fromkeys(name for row in rows for name in row)
        return [blank | row for row in rows]

    def plot(self, kind: PlotKind = "cactus", title: str = "") -> "Figure":
        """The plot as a Matplotlib figure. It needs the extra `plot`.

        Args:
            kind: "cactus", "scaling", or "scatter", which is for two back ends.
            title: Its heading, as plain text.

        Raises:
            InputError: There is no such kind, it does not fit the study, or the extra is missing.
        """
        return draw([each.runs for each in self.backends], self.timeout, kind, title)


def run_study(
    comparer: Comparer,
    puzzles: Sequence[Puzzle],
    repeat: int,
    output: Path | None,
    on_comparison: Callable[[Comparison, int, int], None],
) -> Study:
    timeout, programs = comparer.task.timeout or None, comparer.task.programs
    version_of = partial(solver_version, programs=programs)
    comparisons: list[Comparison] = []
    runs = (puzzle for puzzle in puzzles for _ in range(repeat))
    renderer = Renderer(format_of(output), _COLUMNS)
    is_text = renderer.format in TEXT_FORMATS
    with open_output(output, renderer, has_side_file=is_text) if output else nullcontext() as table:
        for comparison in comparer.compare_each(runs):
            if table is not None:
                rows = _rows(comparison, len(comparisons), repeat, timeout, version_of)
                table.append(list(map(renderer.render, rows)))
            comparisons.append(comparison)
            on_comparison(comparison, len(comparisons), len(puzzles) * repeat)
        study = summed_up(puzzles, comparisons, repeat, timeout, programs)
        if table is not None:
            require_verdict(study, output, table.side)
    return study


def require_verdict(study: Study, path: Path | None, side: SideFile | None = None) -> None:
    """A study in which no run got a verdict replaces no file."""
    results = [result for comparison in study.comparisons for result in comparison.results]
    if not any(result.status in (Status.SOLVED, Status.UNSOLVABLE) for result in results):
        keep_old_file(path, side, f"{results[0].backend}: {results[0].message}")


def _rows(
    comparison: Comparison,
    position: int,
    repeat: int,
    timeout: float | None,
    version_of: Callable[[str], str | None],
) -> list[dict[str, Any]]:
    index, turn = divmod(position, repeat)
    shared = {"puzzle": index + 1, "repeat": turn + 1, "agree": comparison.agree}
    return [shared | _row(run, timeout, version_of(run.backend)) for run in comparison.results]


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    cells = {name: row.get(name) for name in _COLUMNS if name != "statistics"}
    cells |= {name: to_json(row[name]) for name in ("numbers", "rules")}
    cells |= {"solution": next(iter(row["solutions"]), None), "size": len(row["numbers"])}
    return cells | {f"statistics.{name}": value for name, value in row["statistics"].items()}


def _row(result: Result, timeout: float | None, version: str | None) -> dict[str, Any]:
    statistics = dict(result.statistics)
    # A run that has no build time was stopped before its model was ready.
    build = statistics.pop("build seconds", result.seconds)
    return result.as_dict() | {
        "build_seconds": round(build, 6),
        "solve_seconds": round(result.seconds - build, 6),
        "timeout": timeout,
        "statistics": statistics,
        "solver_version": version,
        "model": result.model,
        "cpu_seconds": None if result.cpu_seconds is None else round(result.cpu_seconds, 6),
    }


def summed_up(
    puzzles: Sequence[Puzzle],
    comparisons: list[Comparison],
    repeat: int,
    timeout: float | None,
    programs: Programs = (),
) -> Study:
    agreements, typical_runs, undecided = [], [], []
    for index, puzzle in enumerate(puzzles):
        repeats = comparisons[index * repeat : (index + 1) * repeat]
        verdicts = [each.agree for each in repeats if each.agree is not None]
        agreements.append(all(verdicts) if verdicts else None)
        by_backend = zip(*(each.results for each in repeats), strict=True)
        typical_runs.append([sorted(runs, key=_time_to_decide)[repeat // 2] for runs in by_backend])
        if names := tuple(run.backend for run in typical_runs[-1] if not run.complete):
            undecided.append(
                Undecided(index + 1, puzzle.numbers, puzzle.target, puzzle.rules, names)
            )
    is_undecided = None in agreements and False not in agreements
    return Study(
        agree=None if is_undecided else all(agreements),
        puzzles=len(puzzles),
        agreed=agreements.count(True),
        disagreed=agreements.count(False),
        repeat=repeat,
        timeout=timeout,
        rules=tuple(dict.fromkeys(puzzle.rules for puzzle in puzzles)),
        backends=tuple(
            _summary(runs, timeout, programs) for runs in zip(*typical_runs, strict=True)
        ),
        undecided=tuple(undecided),
        comparisons=tuple(comparisons),
    )


def _time_to_decide(result: Result) -> float:
    return result.seconds if result.complete else math.inf


def _summary(
    results: Sequence[Result], timeout: float | None, programs: Programs
) -> BackendSummary:
    decided = [result for result in results if result.complete]
    times = sorted(result.seconds for result in decided)
    solved = sum(result.status is Status.SOLVED for result in decided)
    failed = sum(result.status in (Status.ERROR, Status.UNSUPPORTED) for result in results)
    par2 = fmean(times + [2 * (timeout or math.inf)] * (len(results) - len(decided)))
    return BackendSummary(
        backend=results[0].backend,
        solver_version=solver_version(results[0].backend, programs),
        solved=solved,
        unsolvable=len(decided) - solved,
        unknown=len(results) - len(decided) - failed,
        failed=failed,
        total_seconds=sum(result.seconds for result in results),
        median_seconds=median(times) if times else None,
        longest_seconds=max(times, default=None),
        par2=par2 if math.isfinite(par2) else None,
        times=tuple(times),
        runs=tuple(results),
    )
