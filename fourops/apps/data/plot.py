"""The plots of a study, as solver competitions draw them. Matplotlib is loaded on first use."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, get_args

from fourops.models.errors import InputError, quoted
from fourops.models.result import Result, Status
from fourops.models.rules import require_choice
from fourops.options import PlotKind
from fourops.runtime.drafts import claiming, is_stream, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Runs = Sequence[Sequence[Result]]
"""For each back end, its run of each puzzle."""

_SUFFIXES = (".png", ".svg", ".pdf")
_MARKERS = "os^DvPX<>"


def require_kind(keyword: str, kind: PlotKind, backends: int) -> None:
    require_choice(keyword, kind, get_args(PlotKind))
    if kind == "scatter" and backends != 2:
        raise InputError(
            "a scatter plot sets two back ends against each other; give two `backends`"
        )


def require_plottable(path: Path) -> None:
    """Checked before the suite runs, so that its time is not lost."""
    _new_figure()
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot draw {quoted(path, 200)}; end its name in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {quoted(path.parent, 200)}; create it first")
    if not is_stream(path):
        with claiming(path):
            pass


def draw(runs: _Runs, timeout: float | None, kind: PlotKind, title: str) -> Figure:
    require_kind("kind", kind, len(runs))
    figure = _new_figure()
    axes = figure.subplots()
    {"cactus": _cactus, "scatter": _scatter, "scaling": _scaling}[kind](axes, runs, timeout)
    axes.set_title(title)
    axes.grid(alpha=0.3)
    legend = figure.legend(loc="outside right upper", fontsize="small")
    for text in (axes.title, axes.xaxis.label, axes.yaxis.label, *legend.get_texts()):
        text.set_parse_math(False)
    # Without this, Jupyter shows a figure only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(_image, figure, "png")
    return figure


def save(figure: Figure, path: Path) -> None:
    # In memory first, since the PDF writer turns a full disk into an error of another kind.
    image = _image(figure, path.suffix.lower().removeprefix("."))
    with replacing(path) as file:
        file.write(image)


def _new_figure() -> Figure:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError.missing_extra("`plot`", "plot") from None
    return Figure(figsize=(9, 4.5), dpi=110, layout="constrained")


def _image(figure: Figure, format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=format)
    return image.getvalue()


def _cactus(axes: Axes, runs: _Runs, timeout: float | None) -> None:
    """How many puzzles each back end decides, and how soon."""
    for own, marker in zip(runs, cycle(_MARKERS), strict=False):
        seconds = sorted(run.seconds for run in own if run.complete)
        label = f"{own[0].backend} ({len(seconds)} of {len(own)})"
        axes.plot(range(1, len(seconds) + 1), seconds, marker=marker, markersize=4, label=label)
    axes.set(xlabel="puzzles decided", ylabel="seconds allowed for each", yscale="log")
    axes.set_xlim(0, len(runs[0]) + 1)
    axes.locator_params("x", integer=True)


def _scatter(axes: Axes, runs: _Runs, timeout: float | None) -> None:
    """A point for each puzzle. Below the diagonal, the second back end is the faster."""
    first, second = runs
    groups: dict[str, list[list[float]]] = defaultdict(list)
    for pair in zip(first, second, strict=True):
        is_decided = all(run.complete for run in pair)
        verdict = pair[0].status.value if is_decided else "undecided by one or both"
        groups[verdict].append([_charged(run, timeout) for run in pair])
    for (verdict, points), marker in zip(sorted(groups.items()), _MARKERS, strict=False):
        axes.scatter(*zip(*points, strict=True), marker=marker, alpha=0.7, label=verdict)
    times = [time for points in groups.values() for point in points for time in point]
    ends = min(times, default=1) / 2, max(times, default=1) * 2
    axes.plot(ends, ends, color="grey", linewidth=1, label="equal times")
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect="equal")
    axes.set(xlabel=f"{first[0].backend}: seconds", ylabel=f"{second[0].backend}: seconds")


def _scaling(axes: Axes, runs: _Runs, timeout: float | None) -> None:
    """The median time by the size of the hand, over the puzzles that each back end takes."""
    for own, marker in zip(runs, cycle(_MARKERS), strict=False):
        by_size = defaultdict(list)
        for run in own:
            if run.status is not Status.UNSUPPORTED:
                by_size[len(run.numbers)].append(_charged(run, timeout))
        sizes = sorted(by_size)
        medians = [median(by_size[size]) for size in sizes]
        axes.plot(sizes, medians, marker=marker, markersize=4, label=own[0].backend)
    if timeout is not None:
        axes.axhline(timeout, color="grey", linestyle=":", label="timeout")
    axes.set(xlabel="numbers in the hand", ylabel="median seconds", yscale="log")
    axes.locator_params("x", integer=True)


def _charged(run: Result, timeout: float | None) -> float:
    """An undecided run stands at the timeout, however soon it failed. A log scale has no 0."""
    return max(run.seconds if run.complete else timeout or run.seconds, 1e-5)
