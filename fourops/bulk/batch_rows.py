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
from fourops.files.prompt_column import opens_in_thought
from fourops.files.rendering import Renderer, as_text
from fourops.files.resuming import Item
from fourops.files.rows import Row, without_guard
from fourops.files.stamping import STAMP, Stamper
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.grading.answers import grade, samples_of
from fourops.grading.verdict import Check, Extract
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.models.rules import RULES, Rules
from fourops.positions.tracing import traced
from fourops.proof.evidence import FileName
from fourops.teaching.rating import rating_of


class Chunk(NamedTuple):
    rendered: list[Any]
    side_lines: list[bytes]
    """The rows as JSON Lines, where the side file needs them so."""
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
    side_renderer: Renderer | None
    """For the side file of an output that is not text."""
    stamper: Stamper
    extract: Extract | None
    trace: bool
    group_by: KeyPath | None
    has_other_file: bool
    certificates: Path | None
    reword: Callable[[str], str] | None

    def __call__(self, items: list[Item]) -> Chunk:
        chunk = Chunk([], [], Tally(), [], [], {})
        for number, row, stored in items:
            columns, fault = row.columns()
            kept = None
            try:
                puzzle, layout = self._read(columns, fault)
                if stored is not None:
                    kept = self._kept(stored, puzzle, number)
                record = kept or self._answer(puzzle, layout, columns, number, chunk)
            except InputError as error:
                puzzle, layout = None, self.layout
                record = {"status": "error", "message": f"line {row.line}: {error}"}
            if self.reword is not None and record.get("message"):
                for each in (record, *(record.get("samples") or ())):
                    each["message"] = self.reword(each["message"])
            record.update(row=number, line=row.line, input=columns)
            record[STAMP] = self.stamper.stamp(columns)
            chunk.rendered.append(self.renderer.render(record))
            if self.side_renderer is not None:
                chunk.side_lines.append(self.side_renderer.render(record))
            self._count(chunk, record, columns, puzzle, layout)
            if kept or (stored is not None and self.stamper.is_own(stored)):
                chunk.tally.events["resumed"] += 1
        return chunk

    def recount(self, finished: Iterable[Item]) -> Chunk:
        """What the rows of the side file add to the summary, and to an output that is not text."""
        chunk = Chunk([], [], Tally(), [], [], {})
        for _, row, record in finished:
            assert record is not None
            columns, fault = row.columns()
            try:
                puzzle, layout = self._read(columns, fault)
            except InputError:
                puzzle, layout = None, self.layout
            if self.side_renderer is not None:
                chunk.rendered.append(self.renderer.render(record | {"input": columns}))
            self._count(chunk, record, columns, puzzle, layout)
            chunk.tally.events["resumed"] += 1
        return chunk

    def puzzle_of(self, row: Row) -> Puzzle | None:
        try:
            return self._read(*row.columns())[0]
        except InputError:
            return None

    def _kept(self, stored: Record, puzzle: Puzzle, number: int) -> Record | None:
        """The stored record, unless this code might give another.

        Of what other code stored, only a whole verdict on the very same puzzle stands.
        """
        if not _is_about(stored, puzzle, self.reading.game.rules):
            return None
        late = self.renderer.late_columns
        record = {name: value for name, value in stored.items() if name not in late}
        if self.stamper.is_own(stored):
            return record
        if stored.get("status") not in ("solved", "unsolvable") or stored.get("message"):
            return None
        if self.certificates is not None and str(stored["row"]) != str(number):
            return None
        return record | {"numbers": json_value(puzzle.numbers), "rules": puzzle.rules.as_dict()}

    def _read(self, columns: Record, fault: str | None) -> tuple[Puzzle, Layout]:
        """A row's puzzle, and the layout by which it was read."""
        if fault is not None:
            raise InputError(fault)
        layout = self.layout.fitted(columns, self.reading)
        return layout.puzzle(columns, self.reading), layout

    def _answer(
        self, puzzle: Puzzle, layout: Layout, columns: Record, number: int, chunk: Chunk
    ) -> Record:
        if self.kind == "prove":
            return self._prove(puzzle, number, chunk.certificates)
        if self.kind == "check":
            paths = filter(None, (layout.prompt, *layout.prose))
            in_thought = opens_in_thought(columns, *(cell_or_none(columns, path) for path in paths))
            return self._grade(puzzle, layout.answer(columns, self.reading), in_thought)
        if self.kind == "rate":
            return rating_of(puzzle, self.task).as_dict()
        return Run(puzzle, self.task).result().as_dict()

    def _prove(self, puzzle: Puzzle, row: int, kept: dict[FileName, bytes]) -> Record:
        # It is slow to load, and no other task needs it.
        from fourops.proof.evidence import prove_puzzle

        def keep(data: bytes, name: FileName) -> None:
            kept[name] = data

        file = None if self.certificates is None else self.certificates / f"{row}.json"
        return prove_puzzle(puzzle, self.task, file, keep).as_dict()

    def _grade(self, puzzle: Puzzle, answer: object, in_thought: bool) -> Record:
        if (samples := samples_of(answer, puzzle)) is None:
            record = self._check(answer, puzzle, in_thought).as_dict()
        else:
            checks = [self._check(sample, puzzle, in_thought) for sample in samples]
            record = max(checks, key=_merit).as_dict()
            record["samples"] = [check.as_dict() for check in checks]
        numbers, target = json_value(puzzle.numbers), str(puzzle.target)
        record.update(numbers=numbers, target=target, rules=puzzle.rules.as_dict())
        return record

    def _check(self, answer: object, puzzle: Puzzle, in_thought: bool) -> Check:
        check = grade(answer, puzzle, self.extract, starts_in_thought=in_thought)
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


def _is_about(stored: Record, puzzle: Puzzle, usual_rules: Rules) -> bool:
    """A CSV file of version 1 has no rules, and applied the usual ones."""
    rules = stored.get("rules") or usual_rules.as_dict()
    defaults = {rule.name: rule.default for rule in RULES}
    return (
        json_value(stored.get("numbers")) == json_value(puzzle.numbers)
        and without_guard(stored["target"]) == str(puzzle.target)
        and json_value(defaults | rules) == json_value(defaults | puzzle.rules.as_dict())
    )


def _merit(check: Check) -> tuple[bool, bool]:
    return check.correct, check.reason == "undecided"
