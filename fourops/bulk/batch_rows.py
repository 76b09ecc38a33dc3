"""What a worker does with the rows of a batch: read, answer, stamp and render each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fourops.bulk.columns import BatchTask
from fourops.bulk.seen import HandKey, fingerprint, hand_key
from fourops.bulk.summary import Tally
from fourops.files.columns import KeyPath, Record, cell_or_none
from fourops.files.layout import Layout, Reading
from fourops.files.rendering import Renderer, as_text
from fourops.files.rows import Row
from fourops.files.stamping import STAMP, Stamper
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.grading.answers import grade
from fourops.grading.chats import samples_of
from fourops.grading.verdict import Check, Extract
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.positions.tracing import traced
from fourops.proof.storage import FileName
from fourops.teaching.rating import rating_of


class Chunk(NamedTuple):
    rendered: list[Any]
    tally: Tally
    fingerprints: list[bytes | None]
    """One a row, equal for repeats; None for a row with no puzzle."""
    hand_keys: list[HandKey | None]
    """Empty unless there is another file to look them up in."""
    certificates: dict[FileName, bytes]
    """For the main process to save, since a cluster's workers need not share its disk."""


@dataclass(frozen=True)
class BatchJob:
    kind: BatchTask
    task: Task
    layout: Layout
    reading: Reading
    renderer: Renderer
    stamper: Stamper
    extract: Extract | None
    trace: bool
    group_by: KeyPath | None
    has_other_file: bool
    certificates: Path | None
    reword: Callable[[str], str] | None

    def __call__(self, rows: list[tuple[int, Row]]) -> Chunk:
        chunk = Chunk([], Tally(), [], [], {})
        for number, row in rows:
            columns, fault = row.columns()
            try:
                puzzle, layout = self._read(columns, fault)
                if self.kind == "prove":
                    record = self._prove(puzzle, number, chunk.certificates)
                else:
                    record = self._answer(puzzle, layout, columns)
            except InputError as error:
                puzzle, layout = None, self.layout
                record = {"status": "error", "message": f"line {row.line}: {error}"}
            if self.reword is not None and "message" in record:
                for each in (record, *record.get("samples", ())):
                    each["message"] = self.reword(each["message"])
            record.update(row=number, line=row.line, input=columns)
            record[STAMP] = self.stamper.stamp(columns)
            chunk.rendered.append(self.renderer.render(record))
            self._count(chunk, record, columns, puzzle, layout)
        return chunk

    def recount(self, finished: Iterable[tuple[Record, Row]]) -> Chunk:
        """What stored records add to the summary."""
        chunk = Chunk([], Tally(), [], [], {})
        for record, row in finished:
            columns, fault = row.columns()
            try:
                puzzle, layout = self._read(columns, fault)
            except InputError:
                puzzle, layout = None, self.layout
            self._count(chunk, record, columns, puzzle, layout)
            if self.stamper.version == 1 and self._is_outdated(record, puzzle):
                chunk.tally.events["outdated"] += 1
        return chunk

    def _read(self, columns: Record, fault: str | None) -> tuple[Puzzle, Layout]:
        """A row's puzzle, and the layout by which it was read."""
        if fault is not None:
            raise InputError(fault)
        layout = self.layout.fitted(columns, self.reading)
        return layout.puzzle(columns, self.reading), layout

    def _answer(self, puzzle: Puzzle, layout: Layout, columns: Record) -> Record:
        if self.kind == "check":
            return self._grade(puzzle, layout.answer(columns))
        if self.kind == "rate":
            return rating_of(puzzle, self.task).as_dict()
        return Run(puzzle, self.task).result().as_dict()

    def _prove(self, puzzle: Puzzle, row: int, kept: dict[FileName, bytes]) -> Record:
        # It is slow to load, and no other task needs it.
        from fourops.proof.proving import prove_puzzle

        def keep(data: bytes, name: FileName) -> None:
            kept[name] = data

        file = None if self.certificates is None else self.certificates / f"{row}.json"
        return prove_puzzle(puzzle, self.task, file, keep).as_dict()

    def _grade(self, puzzle: Puzzle, answer: object) -> Record:
        if (samples := samples_of(answer, puzzle)) is None:
            record = self._check(answer, puzzle).as_dict()
        else:
            checks = [self._check(sample, puzzle) for sample in samples]
            record = max(checks, key=_merit).as_dict()
            record["samples"] = [check.as_dict() for check in checks]
        numbers, target = json_value(puzzle.numbers), str(puzzle.target)
        record.update(numbers=numbers, target=target, rules=puzzle.rules.as_dict())
        return record

    def _check(self, answer: object, puzzle: Puzzle) -> Check:
        check = grade(answer, puzzle, self.extract)
        return traced(check, puzzle, self.task) if self.trace else check

    def _count(
        self, chunk: Chunk, record: Record, columns: Record, puzzle: Puzzle | None, layout: Layout
    ) -> None:
        group = None if self.group_by is None else cell_or_none(columns, self.group_by)
        chunk.tally.add_record(record, "" if group is None else as_text(group))
        if record.get("status") == "error":
            puzzle = None
        chunk.fingerprints.append(None if puzzle is None else fingerprint(puzzle))
        if self.has_other_file:
            chunk.hand_keys.append(None if puzzle is None else hand_key(puzzle))
        if puzzle is not None:
            chunk.tally.rules[puzzle.rules] += 1
            if layout is not self.layout and layout.in_words() != self.layout.in_words():
                chunk.tally.events["other columns"] += 1

    def _is_outdated(self, stored: Record, puzzle: Puzzle | None) -> bool:
        """Whether a row of version 1 would now be read or graded otherwise."""
        if puzzle is None or stored.get("status") == "error":
            return (puzzle is None) != (stored.get("status") == "error")
        if "found_in" in stored:
            return False
        has_own_rules = puzzle.rules != self.reading.game.rules
        return (
            self.kind == "check"
            or (has_own_rules and stored.get("rules") != puzzle.rules.as_dict())
            or str(stored["target"]).lstrip("'") != str(puzzle.target)
            or str(stored["numbers"]) != str(list(puzzle.numbers))
        )


def _merit(check: Check) -> tuple[bool, bool]:
    return check.correct, check.reason == "undecided"
