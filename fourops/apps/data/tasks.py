"""What a batch can do with each row: the one table of its tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, get_args

from fourops.apps.data.layout import Layout, Reading
from fourops.apps.data.output import BatchTask
from fourops.apps.data.renderer import Kind, columns_of
from fourops.apps.data.rows import Record
from fourops.apps.grading.answers import grade, samples_of
from fourops.apps.grading.verdict import Check, Extract
from fourops.apps.play.continuation import Trace, traced
from fourops.apps.play.rating import Rating, rating_of
from fourops.frontend.run import Runner
from fourops.frontend.task import Goal, Task
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.models.result import Closest, Result
from fourops.models.rules import require_choice
from fourops.notation.puzzle_text import read_target
from fourops.proof.evidence import FileName, Proof, prove_puzzle


@dataclass(slots=True)
class Case:
    """A row whose puzzle has been read."""

    number: int
    columns: Record
    layout: Layout
    """By which this row was read."""
    puzzle: Puzzle
    certificate: tuple[bytes, FileName] | None = None
    """For the main process to save, since a cluster's workers need not share its disk."""


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked of every row."""

    kind: BatchTask
    task: Task
    reading: Reading
    extract: Extract | None
    trace: bool
    certificates: Path | None

    def __post_init__(self) -> None:
        require_choice("task", self.kind, tuple(TASKS))
        work = TASKS[self.kind]
        if self.task.closest and "closest" not in work.options:
            raise InputError(
                f'`closest` has no use in {work.doing}; drop it, or use `task="solve"`'
            )
        if self.extract is not None:
            require_choice("extract", self.extract, get_args(Extract))
        if self.reading.target is not None:
            read_target(self.reading.target)
        for kind, other in TASKS.items():
            for option in other.options:
                if option not in (*work.options, "closest") and getattr(self, option):
                    raise InputError(
                        f'`{option}` is for {other.doing}; drop it, or use `task="{kind}"`'
                    )

    @property
    def columns(self) -> dict[str, Kind]:
        columns = dict(TASKS[self.kind].columns)
        if self.task.closest:
            columns |= {f"closest_{name}": kind for name, kind in columns_of(Closest).items()}
        return columns | columns_of(Trace, only="dead_end trace") if self.trace else columns


class Answer(Protocol):
    def as_dict(self) -> Record: ...


class Work(NamedTuple):
    doing: str
    answer: Callable[[Case, Question], Answer]
    columns: Mapping[str, Kind]
    options: tuple[str, ...] = ()
    """Those that it takes, and some other tasks do not."""
    goal: Goal = "one"
    wants_answer: bool = False


# Each worker makes its own, for each set of rules that the rows have.
_runner_for = lru_cache(maxsize=64)(Runner)


def _solve(case: Case, question: Question) -> Result:
    puzzle = case.puzzle
    return _runner_for(question.task, puzzle.rules).result(puzzle.numbers, puzzle.target)


def _rate(case: Case, question: Question) -> Rating:
    return rating_of(case.puzzle, question.task)


def _prove(case: Case, question: Question) -> Proof:
    def keep(data: bytes, name: FileName) -> None:
        case.certificate = data, name

    file = question.certificates and question.certificates / f"{case.number}.json"
    return prove_puzzle(case.puzzle, question.task, file, keep)


@dataclass(slots=True)
class _Graded:
    puzzle: Puzzle
    checks: list[Check]
    has_samples: bool

    def as_dict(self) -> Record:
        """The best of the checks, with the puzzle."""
        record = max(self.checks, key=_merit).as_dict()
        if self.has_samples:
            record["samples"] = json_value(self.checks)
        record["numbers"] = json_value(self.puzzle.numbers)
        record["target"] = str(self.puzzle.target)
        record["rules"] = self.puzzle.rules.as_dict()
        return record


def _merit(check: Check) -> tuple[bool, bool]:
    return check.correct, check.reason == "undecided"


def _grade(case: Case, question: Question) -> _Graded:
    puzzle, layout = case.puzzle, case.layout
    answer = layout.answer(case.columns, question.reading)
    in_thought = layout.opens_in_thought(case.columns)
    samples, checks = samples_of(answer, puzzle), []
    for each in samples or [answer]:
        check = grade(each, puzzle, question.extract, starts_in_thought=in_thought)
        checks.append(traced(check, puzzle, question.task) if question.trace else check)
    return _Graded(puzzle, checks, samples is not None)


_GRADED: Mapping[str, Kind] = {
    **columns_of(Result, only="numbers target status"),
    **columns_of(Check),
    "samples": "json",
    "rules": "json",
}
_PROVED = columns_of(Result) | columns_of(Proof, only="evidence")

TASKS: Mapping[BatchTask, Work] = {
    "solve": Work("solving", _solve, columns_of(Result), ("closest",)),
    "count": Work("counting", _solve, columns_of(Result), ("closest",), goal="count"),
    "check": Work("grading", _grade, _GRADED, ("extract", "trace"), wants_answer=True),
    "rate": Work("rating", _rate, columns_of(Rating)),
    "prove": Work("proving", _prove, _PROVED, ("certificates",)),
}
