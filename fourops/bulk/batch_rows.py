"""What a worker does with the rows of a batch: read, answer, stamp and render each."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from fourops.bulk.layout import Layout, Reading, Record
from fourops.bulk.rows import Row
from fourops.bulk.writing import Kind, Shape, to_json
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.grading import grade
from fourops.models.puzzle import Puzzle, identity
from fourops.models.puzzle_text import read_target
from fourops.models.rules import Rules

BatchTask = Literal["solve", "count", "check"]

STAMP = "resume"
STAMP_VERSION = "v1"

RESULT_COLUMNS: Mapping[str, Kind] = {
    "numbers": "ints",
    "target": "text",
    "status": "text",
    "solution": "text",
    "count": "int",
    "complete": "bool",
    "backend": "text",
    "seconds": "float",
    "message": "text",
}
_CLOSEST_COLUMNS: Mapping[str, Kind] = dict.fromkeys(
    ("closest_value", "closest_distance", "closest_solution"), "text"
)
_CHECK_COLUMNS: Mapping[str, Kind] = {
    "numbers": "ints",
    "target": "text",
    "status": "text",
    "correct": "bool",
    "reason": "text",
    "value": "text",
    "message": "text",
}


def own_columns(kind: BatchTask, closest: bool) -> dict[str, Kind]:
    answer = _CHECK_COLUMNS if kind == "check" else RESULT_COLUMNS
    extra = _CLOSEST_COLUMNS if closest else {}
    return {"row": "int", "line": "int", **answer, **extra, STAMP: "text"}


def outcome_of(record: Record) -> str:
    """The heading in the summary under which a row counts, from JSON or from CSV text."""
    if record.get("status") == "error":
        return "errors"
    if "correct" in record:
        return "correct" if record["correct"] in (True, "true") else "wrong"
    return str(record["status"]) if record["complete"] in (True, "true") else "unknown"


class Chunk(NamedTuple):
    rendered: Any
    outcomes: Counter[str]
    fingerprints: bytes
    """Eight bytes for each puzzle, equal for repeats."""


@dataclass(frozen=True)
class BatchJob:
    kind: BatchTask
    task: Task
    layout: Layout
    reading: Reading
    shape: Shape

    def __call__(self, rows: list[tuple[int, Row]]) -> Chunk:
        records, fingerprints = [], []
        for number, row in rows:
            columns, fault = row.columns()
            try:
                if fault is not None:
                    raise InputError(fault)
                puzzle, answer = self.layout.read(columns, self.reading)
                record = self._answer(puzzle, answer)
                fingerprints.append(fingerprint(puzzle))
            except InputError as error:
                record = {"status": "error", "message": f"line {row.line}: {error}"}
            record["row"], record["line"], record["input"] = number, row.line, columns
            record[STAMP] = self.stamp(columns)
            records.append(record)
        outcomes = Counter(map(outcome_of, records))
        return Chunk(self.shape.render(records), outcomes, b"".join(fingerprints))

    def stamp(self, columns: Record) -> str:
        """Ties an output row to its input row and to what was asked. This is a stored format."""
        digest = blake2b((self._question + to_json(columns)).encode(), digest_size=8)
        return f"{STAMP_VERSION}-{digest.hexdigest()}"

    @cached_property
    def _question(self) -> str:
        reading, task = self.reading, self.task
        target = None if reading.target is None else str(read_target(reading.target))
        game = reading.game
        asked = [self.kind, task.distinct, task.closest, *_stamped_rules(game.rules)]
        columns = [reading.numbers_column, reading.target_column, reading.answer_column]
        return to_json([*asked, target, game.target, *columns])

    def _answer(self, puzzle: Puzzle, answer: object) -> Record:
        if self.kind != "check":
            return Run(puzzle, self.task).result().as_dict()
        # A column of bare numbers arrives as ints.
        check = grade(str(answer) if type(answer) is int else answer, puzzle)
        return check.as_dict() | {"numbers": list(puzzle.numbers), "target": str(puzzle.target)}


def _stamped_rules(rules: Rules) -> list[object]:
    """Spelled out, so that stored stamps outlive any change to how rules are shown."""
    return [
        rules.use,
        rules.order,
        rules.steps,
        rules.ops,
        rules.brackets,
        rules.concat,
        rules.negation,
    ]


def fingerprint(puzzle: Puzzle) -> bytes:
    return blake2b(repr(identity(puzzle)).encode(), digest_size=8).digest()
