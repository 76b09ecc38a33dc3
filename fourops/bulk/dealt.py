"""Dealt puzzles with what a teacher needs: the easiest solution, its level and its steps."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from fourops.frontend.task import Task
from fourops.models.errors import UnfinishedError
from fourops.models.puzzle import Puzzle
from fourops.models.records import in_json
from fourops.models.result import Result, Status, fields_of
from fourops.notation.printer import explain
from fourops.runtime.executors import Placement, map_chunks
from fourops.teaching.rating import rating_of
from fourops.teaching.ways import can_rate

AnyResult = TypeVar("AnyResult", bound=Result)


@dataclass(frozen=True)
class Dealt(Result):
    """A puzzle from `generate`. One with no solution, or over six numbers, has no difficulty."""

    difficulty: float | None = None
    level: int | None = None
    steps: tuple[str, ...] | None = in_json("if set", default=None)
    """Those of the solution, if they were asked for."""
    prompt: str | list[dict[str, str]] | None = in_json("if set", default=None, hash=False)
    """If it was asked for: a text, or a list of chat messages."""


def as_dealt(result: Result) -> Dealt:
    return result if isinstance(result, Dealt) else Dealt(**fields_of(result))


def rated(result: Result, task: Task) -> Dealt:
    """With its easiest solution. It has a `message` if time or memory ran out."""
    if isinstance(result, Dealt):
        return result
    dealt = as_dealt(result)
    if result.status is not Status.SOLVED or result.message or not can_rate(len(result.numbers)):
        return dealt
    rating = rating_of(Puzzle(result.numbers, result.target, result.rules), task)
    if rating.solution is None or rating.tree is None:
        return replace(dealt, complete=False, message=rating.message)
    return replace(
        dealt,
        solutions=(rating.solution,),
        trees=(rating.tree,),
        count=rating.count or result.count,
        difficulty=rating.difficulty,
        level=rating.level,
    )


def with_ratings(results: Sequence[Result], task: Task, placement: Placement) -> list[Dealt]:
    with closing(map_chunks(partial(_rate_each, task), results, placement)) as chunks:
        return [require_verdict(dealt) for chunk in chunks for dealt in chunk]


def with_steps(dealt: Dealt) -> Dealt:
    return replace(dealt, steps=tuple(explain(dealt.trees[0])) if dealt.trees else ())


def require_verdict(result: AnyResult) -> AnyResult:
    """Skipping a puzzle that ran out of time would make a set depend on the machine's speed."""
    if result.message is not None:
        puzzle = Puzzle(result.numbers, result.target, result.rules)
        raise UnfinishedError(f"no verdict on {puzzle.in_words()}: {result.message}")
    return result


def _rate_each(task: Task, results: list[Result]) -> list[Dealt]:
    return [rated(result, task) for result in results]
