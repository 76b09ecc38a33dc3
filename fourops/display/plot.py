"""The plots of a study, as solver competitions draw them."""

import io
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from statistics import median

from fourops.apps.data.study import Study, require_verdict
from fourops.models.errors import InputError, quoted
from fourops.models.result import Result, Status
from fourops.runtime.drafts import claiming, is_stream, replacing

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
except ImportError:
    raise InputError.missing_extra("`plot`", "plot") from None

_SUFFIXES = (".png", ".svg", ".pdf")
_MARKERS = "os^DvPX<>"


def require_plottable(path: Path) -> None:
    """Checked before the suite runs, so that its time is not lost."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot draw {quoted(path, 200)}; end its name in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {quoted(path.parent, 200)}; create it first")
    if not is_stream(path):
        with claiming(path):
            pass


def draw(study: Study, kind: str, title: str, path: Path) -> None:
    require_verdict(study, path)
    figure = Figure(figsize=(9, 4.5), dpi=110, layout="constrained")
    axes = figure.subplots()
    {"cactus": _cactus, "scatter": _scatter, "scaling": _scaling}[kind](axes, study)
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside right upper", fontsize="small")
    # In memory first, since the PDF writer turns a full disk into an error of another kind.
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix.lower().removeprefix("."))
    with replacing(path) as file:
        file.write(image.getvalue())


def _cactus(axes: Axes, study: Study) -> None:
    """How many puzzles each back end decides, and how soon."""
    for summary, marker in zip(study.backends, cycle(_MARKERS), strict=False):
        seconds = summary.times
        label = f"{summary.backend} ({len(seconds)} of {study.puzzles})"
        axes.plot(range(1, len(seconds) + 1), seconds, marker=marker, markersize=4, label=label)
    axes.set(xlabel="puzzles decided", ylabel="seconds allowed for each", yscale="log")
    axes.set_xlim(0, study.puzzles + 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _scatter(axes: Axes, study: Study) -> None:
    """A point for each puzzle. Below the diagonal, the second back end is the faster."""
    first, second = study.backends
    groups: dict[str, list[list[float]]] = defaultdict(list)
    for runs in zip(first.runs, second.runs, strict=True):
        is_decided = all(run.complete for run in runs)
        verdict = runs[0].status.value if is_decided else "undecided by one or both"
        groups[verdict].append([_charged(run, study) for run in runs])
    for (verdict, points), marker in zip(sorted(groups.items()), _MARKERS, strict=False):
        axes.scatter(*zip(*points, strict=True), marker=marker, alpha=0.7, label=verdict)
    times = [time for points in groups.values() for point in points for time in point]
    ends = min(times, default=1) / 2, max(times, default=1) * 2
    axes.plot(ends, ends, color="grey", linewidth=1, label="equal times")
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect="equal")
    axes.set(xlabel=f"{first.backend}: seconds", ylabel=f"{second.backend}: seconds")


def _scaling(axes: Axes, study: Study) -> None:
    """The median time by the size of the hand, over the puzzles that each back end takes."""
    for summary, marker in zip(study.backends, cycle(_MARKERS), strict=False):
        by_size = defaultdict(list)
        for run in summary.runs:
            if run.status is not Status.UNSUPPORTED:
                by_size[len(run.numbers)].append(_charged(run, study))
        sizes = sorted(by_size)
        medians = [median(by_size[size]) for size in sizes]
        axes.plot(sizes, medians, marker=marker, markersize=4, label=summary.backend)
    if study.timeout is not None:
        axes.axhline(study.timeout, color="grey", linestyle=":", label="timeout")
    axes.set(xlabel="numbers in the hand", ylabel="median seconds", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _charged(run: Result, study: Study) -> float:
    """An undecided run stands at the timeout, however soon it failed. A log scale has no 0."""
    return max(run.seconds if run.complete else study.timeout or run.seconds, 1e-5)
