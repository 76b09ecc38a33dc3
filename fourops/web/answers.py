"""Each command of the HTTP API as a call of the library. These run in the workers."""

import io
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from fourops.api import (
    comparing,
    dealing,
    grading,
    many,
    playing,
    proving,
    reaching,
    solving,
    teaching,
)
from fourops.models.errors import InputError, UnfinishedError
from fourops.models.records import json_value
from fourops.models.result import Result, Status
from fourops.web import trees
from fourops.web.reading import reading
from fourops.web.replies import Reply

Keywords = dict[str, Any]
Tell = Callable[[dict[str, Any]], None]
"""Passes an update to a client that has asked for them."""

_SECONDS_BETWEEN_UPDATES = 0.1


def _solve(keywords: Keywords, tell: Tell) -> object:
    wants_trees = keywords.pop("trees", False)
    result = solving.solve(**keywords)
    return _with_trees(result) if wants_trees else result.as_dict()


def _count(keywords: Keywords, tell: Tell) -> object:
    return solving.count(**keywords, progress=_progress(tell)).as_dict()


def _reach(keywords: Keywords, tell: Tell) -> object:
    return reaching.reach(**keywords).as_dict()


def _rate(keywords: Keywords, tell: Tell) -> object:
    wants_trees = keywords.pop("trees", False)
    rating = teaching.rate(**keywords)
    if wants_trees and rating.tree is not None:
        return rating.as_dict() | {"tree": trees.as_json(rating.tree)}
    return rating.as_dict()


def _check(keywords: Keywords, tell: Tell) -> object:
    return grading.check(**keywords).as_dict()


def _prove(keywords: Keywords, tell: Tell) -> object:
    return proving.prove(**keywords).as_dict()


def _certificate(keywords: Keywords, tell: Tell) -> object:
    with redirect_stdout(io.StringIO()) as written:
        proof = proving.prove(**keywords, certificate="-", backend="search")
    if proof.status is Status.SOLVED:
        raise InputError(f"there is nothing to certify: {proof.solutions[0]} is a solution")
    if not proof.proved:
        raise (InputError if proof.stopped_by == "other" else UnfinishedError)(proof.message)
    return Reply(written.getvalue().encode())


def _compare(keywords: Keywords, tell: Tell) -> object:
    def on_result(result: Result) -> None:
        tell({"finished": result.as_dict() | {"statistics": dict(result.statistics)}})

    return comparing.compare(**keywords, on_result=on_result).as_dict()


def _generate(keywords: Keywords, tell: Tell) -> object:
    puzzles = many.generate(**keywords, jobs=1, progress=_progress(tell))
    return [puzzle.as_dict() for puzzle in puzzles]


def _sheet(keywords: Keywords, tell: Tell) -> object:
    title = keywords.pop("title", None)
    puzzles = many.generate(**keywords, jobs=1)
    page = teaching.sheet(
        puzzles, title=title, timeout=keywords["timeout"], memory=keywords["memory"]
    )
    return Reply(page.encode(), media_type="text/html")


def _play(keywords: Keywords, tell: Tell) -> object:
    return playing.play(**keywords).as_dict()


def _deal(keywords: Keywords, tell: Tell) -> object:
    return dealing.deal(**keywords, progress=_progress(tell)).as_dict()


def _read(keywords: Keywords, tell: Tell) -> object:
    return reading(**keywords).as_dict()


def _with_trees(result: Result) -> dict[str, Any]:
    record = result.as_dict()
    record["trees"] = list(map(trees.as_json, result.trees))
    if result.closest is not None and result.closest.tree is not None:
        record["closest"]["tree"] = trees.as_json(result.closest.tree)
    return record


def _progress(tell: Tell) -> Callable[[int, int | None], None]:
    due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def report(done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            tell({"progress": json_value({"done": done, "total": total})})

    return report


ANSWERS: dict[str, Callable[[Keywords, Tell], object]] = {
    "solve": _solve,
    "count": _count,
    "reach": _reach,
    "rate": _rate,
    "check": _check,
    "prove": _prove,
    "certificate": _certificate,
    "compare": _compare,
    "generate": _generate,
    "sheet": _sheet,
    "read": _read,
    "play": _play,
    "deal": _deal,
}
"""Each gives what to send as JSON, or a whole `Reply`."""
