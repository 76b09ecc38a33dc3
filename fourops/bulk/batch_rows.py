"""What a worker does with the rows of a batch: read, answer, stamp and render each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from fourops.bulk.columns import BatchTask
from fourops.bulk.seen import HandKey, fingerprint, hand_key
from fourops.bulk.summary import Tally
from fourops.files.columns import KeyPath, Record, cell_or_none
from fourops.files.layout import Layout, Reading
from fourops.files.resuming import STAMP, VERSION
from fourops.files.rows import columns_of
from fourops.files.stamping import stamped_form
from fourops.files.writing import Renderer, as_text, to_json
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.grading.answers import grade
from fourops.grading.chats import samples_of
from fourops.grading.verdict import Check, Extract
from fourops.models.errors import InputError
from fourops.models.games import Game
from fourops.models.puzzle import Puzzle
from fourops.models.result import Result
from fourops.models.rules import ALWAYS_STATED, RULES, Rules
from fourops.notation.puzzle_text import read_target
from fourops.teaching.rating import Rating, rating_of

_ROWS_AT_ONCE = 100


class Chunk(NamedTuple):
    rendered: list[Any]
    tally: Tally
    fingerprints: list[bytes | None]
    """One a row, equal for repeats; None for a row with no puzzle."""
    hand_keys: list[HandKey | None]
    """Empty unless there is another file to look them up in."""


_NumberedRow = tuple[int, int, Record | str, str | None]
"""A row's number and a `Row`'s fields: plain tuples pickle far faster."""
_Question = tuple[Puzzle, Layout]
"""A row's puzzle, and the layout by which it was read."""
_Graded = tuple[Puzzle, Check, list[Check] | None]
"""A row's puzzle, its verdict, and that of each sample if it has samples."""


@dataclass(frozen=True)
class BatchJob:
    kind: BatchTask
    task: Task
    layout: Layout
    reading: Reading
    renderer: Renderer
    extract: Extract | None = None
    group_by: KeyPath | None = None
    other_file: str | None = None
    """A digest of the puzzles to look each row up in."""
    reword: Callable[[str], str] | None = None
    version: int = VERSION

    def __call__(self, rows: list[_NumberedRow]) -> Chunk:
        # A few rows at a time and stage by stage, so that data and code stay in the caches.
        chunk = Chunk([], Tally(), [], [])
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self._add_rows(chunk, rows[start : start + _ROWS_AT_ONCE])
        return chunk

    def _add_rows(self, chunk: Chunk, rows: list[_NumberedRow]) -> None:
        parsed = [columns_of(content, fault) for _, _, content, fault in rows]
        questions = [self._read(columns, fault) for columns, fault in parsed]
        inputs = [columns for columns, _ in parsed]
        stamps = self._stamps(inputs)
        records = self._answers(questions, inputs)
        reword = self.reword
        for record, row, columns, stamp in zip(records, rows, inputs, stamps, strict=True):
            if record.get("status") == "error":
                record["message"] = f"line {row[1]}: {record['message']}"
            if reword is not None and "message" in record:
                record["message"] = reword(record["message"])
                for sample in record.get("samples", ()):
                    sample["message"] = reword(sample["message"])
            record["row"] = row[0]
            record["line"] = row[1]
            record["input"] = columns
            record[STAMP] = stamp
        chunk.rendered.extend(self.renderer.render(records))
        self._count(chunk, records, inputs, questions)

    def recount(self, records: list[Record], parsed: list[tuple[Record, str | None]]) -> Chunk:
        """What stored records add to the summary."""
        questions = [self._read(columns, fault) for columns, fault in parsed]
        chunk = Chunk([], Tally(), [], [])
        self._count(chunk, records, [columns for columns, _ in parsed], questions)
        if self.version == 1:
            chunk.tally.events["outdated"] += sum(map(self._is_outdated, records, questions))
        return chunk

    def stamp(self, columns: Record) -> str:
        """Ties an output row to its input row and to what was asked. This is a stored format."""
        return self._stamps([columns])[0]

    def _stamps(self, inputs: list[Record]) -> list[str]:
        begun = blake2b(self._question.encode(), digest_size=8)
        prefix, stamps = f"v{self.version}-", []
        for columns in inputs:
            digest = begun.copy()
            digest.update(stamped_form(columns))
            stamps.append(prefix + digest.hexdigest())
        return stamps

    @cached_property
    def _question(self) -> str:
        reading, task = self.reading, self.task
        target = None if reading.target is None else str(read_target(reading.target))
        game = reading.game
        asked = [self.kind, task.distinct, task.closest, *_stamped_rules(game.rules)]
        asked += [target, game.target]
        asked += [reading.numbers_column, reading.target_column, reading.answer_column]
        if self.version > 1:
            # Which rules were stated matters only where rows have rules for them to override.
            stated = [game.name, _stamped_overrides(game)] if self.layout.rules else None
            return to_json([*asked, stated, self.extract, self.other_file])
        return to_json([*asked, self.extract] if self.extract else asked)

    def _read(self, columns: Record, fault: str | None) -> _Question | InputError:
        if fault is not None:
            return InputError(fault)
        try:
            layout = self.layout.fitted(columns, self.reading)
            return layout.puzzle(columns, self.reading), layout
        except InputError as error:
            return error

    def _answers(
        self, questions: Sequence[_Question | InputError], inputs: list[Record]
    ) -> list[Record]:
        answers: list[Result | Rating | _Graded | InputError] = []
        task, is_grading = self.task, self.kind == "check"
        for question, columns in zip(questions, inputs, strict=True):
            try:
                if isinstance(question, InputError):
                    raise question
                puzzle, layout = question
                if is_grading:
                    answers.append(self._grade(puzzle, layout.answer(columns)))
                elif self.kind == "rate":
                    answers.append(rating_of(puzzle, task))
                else:
                    answers.append(Run(puzzle, task).result())
            except InputError as error:
                answers.append(error)
        return [_as_record(answer) for answer in answers]

    def _grade(self, puzzle: Puzzle, answer: object) -> _Graded:
        if type(answer) is str or (samples := samples_of(answer, puzzle)) is None:
            return puzzle, grade(answer, puzzle, self.extract), None
        checks = [grade(sample, puzzle, self.extract) for sample in samples]
        return puzzle, max(checks, key=_merit), checks

    def _count(
        self,
        chunk: Chunk,
        records: list[Record],
        inputs: list[Record],
        questions: Sequence[_Question | InputError],
    ) -> None:
        tally, keys, by = chunk.tally, chunk.fingerprints, self.group_by
        groups = [_group(columns, by) for columns in inputs] if by else [""] * len(inputs)
        tally.add_records(records, groups)
        if self.kind == "rate":
            tally.add_levels(records, groups)
        usual, usual_rows = self.reading.game.rules, 0
        usual_text = _as_text(usual)
        puzzles: list[Puzzle | None] = []
        for record, question in zip(records, questions, strict=True):
            if isinstance(question, InputError) or record.get("status") == "error":
                puzzles.append(None)
                keys.append(None)
                continue
            puzzle, layout = question
            puzzles.append(puzzle)
            if puzzle.rules is usual:
                usual_rows += 1
                keys.append(fingerprint(puzzle, usual_text))
            else:
                tally.rules[puzzle.rules] += 1
                keys.append(fingerprint(puzzle, _as_text(puzzle.rules)))
            if layout is not self.layout and layout.in_words() != self.layout.in_words():
                tally.events["other columns"] += 1
        if usual_rows:
            tally.rules[usual] += usual_rows
        if self.other_file:
            chunk.hand_keys.extend([None if p is None else hand_key(p) for p in puzzles])

    def _is_outdated(self, stored: Record, question: _Question | InputError) -> bool:
        """Whether a row of version 1 would now be read or graded otherwise."""
        if isinstance(question, InputError) or stored.get("status") == "error":
            return isinstance(question, InputError) != (stored.get("status") == "error")
        if "found_in" in stored:
            return False
        puzzle, _ = question
        has_own_rules = puzzle.rules != self.reading.game.rules
        return (
            self.kind == "check"
            or (has_own_rules and stored.get("rules") != puzzle.rules.as_dict())
            or str(stored["target"]).lstrip("'") != str(puzzle.target)
            or str(stored["numbers"]) != str(list(puzzle.numbers))
        )


def _stamped_rules(rules: Rules) -> list[object]:
    """The values of the rules that are always stated, and then any others by name."""
    others = rules.as_dict()
    values = [others.pop(name) for name in ALWAYS_STATED]
    return [*values, others] if others else values


def _stamped_overrides(game: Game) -> list[tuple[str, object]]:
    """A whole `Rules` states them all, but its stamp must not change when a rule is added."""
    if len(game.overrides) < len(RULES):
        return list(game.overrides)
    unsaid = [(rule.name, rule.default) for rule in RULES if rule.name not in ALWAYS_STATED]
    return [override for override in game.overrides if override not in unsaid]


def _merit(check: Check) -> tuple[bool, bool]:
    return check.correct, check.reason == "undecided"


def _as_record(answer: Result | Rating | _Graded | InputError) -> Record:
    if isinstance(answer, (Result, Rating)):
        return answer.as_dict()
    if not isinstance(answer, tuple):
        return {"status": "error", "message": str(answer)}
    puzzle, check, samples = answer
    record, target = check.as_dict(), puzzle.target
    if samples is not None:
        record["samples"] = [sample.as_dict() for sample in samples]
    record["numbers"] = list(puzzle.numbers)
    record["target"] = record["value"] if check.value is target else str(target)
    record["rules"] = puzzle.rules.as_dict()
    return record


def _group(columns: Record, path: KeyPath) -> str:
    value = cell_or_none(columns, path)
    return "" if value is None else as_text(value)


_as_text = lru_cache(maxsize=256)(Rules.as_flags)
