"""Reads back the rows of a batch that was stopped, and checks that they belong to this input."""

import csv
import json
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import IO, NamedTuple

from fourops.apps.data.layout import Reading
from fourops.apps.data.renderer import Renderer, to_json
from fourops.apps.data.rows import Record, Row, next_cells, with_guard, without_guard
from fourops.apps.data.tasks import Question
from fourops.models.errors import InputError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.models.rules import ALWAYS_STATED, RULES, Rules
from fourops.notation.puzzle_text import read_target

# The stamp that ties a row to its input, its question and its code: a stored format.

STAMP = "resume"


class Stamper(NamedTuple):
    question: str
    """What was asked of every row, as JSON."""
    source: str
    """The digest of the code that answers it."""
    old_questions: Mapping[str, list[str]]
    """For `v1` and `v2`, the ways in which they may have put the question."""

    def stamp(self, columns: Record) -> str:
        return f"v3-{_digest(self.question, columns)}-{self.source}"

    def is_own(self, stored: Record) -> bool:
        """Whether this very code made the row, and so would make it again."""
        return str(stored.get(STAMP)).endswith(f"-{self.source}")

    def knows_version(self, stored: Record) -> bool:
        return str(stored.get(STAMP)).startswith(("v1-", "v2-", "v3-"))

    def matches(self, stored: Record, columns: Record) -> bool:
        """Whether the stored row was made from these columns, and for this question."""
        version, digest, *_ = str(stored[STAMP]).split("-")
        questions = self.old_questions.get(version, [self.question])
        readings = [columns] if version == "v3" else [columns, _with_gaps(columns, stored)]
        if any(_digest(question, each) == digest for question in questions for each in readings):
            return True
        return version == "v1" and _digest(questions[0], _as_version_1(columns, stored)) == digest


def stamper_for(question: Question, given: Reading, other_file: str | None, source: str) -> Stamper:
    """`given` is the reading as the user gave it, before the file's format added to it."""
    game, extract = given.game, question.extract
    stated = [game.name, _stamped_overrides(game)]
    old = _asked(question, question.reading)
    old_questions = {
        "v1": [to_json([*old, extract] if extract else old)],
        # It had the stated rules only where it saw that rows have rules too.
        "v2": [to_json([*old, each, extract, other_file]) for each in (None, stated)],
    }
    asked = to_json([*_asked(question, given), stated, extract, other_file])
    return Stamper(asked, source, old_questions)


def _asked(question: Question, reading: Reading) -> list[object]:
    task, game = question.task, reading.game
    target = None if reading.target is None else str(read_target(reading.target))
    asked = [question.kind, task.distinct, task.closest, *stamped_rules(game.rules)]
    asked += [target, game.target]
    asked += [reading.numbers_column, reading.target_column, reading.answer_column]
    asked += [option for option in ("certificates", "trace") if getattr(question, option)]
    if reading.prompt_column is not None:
        asked.append({"prompt_column": reading.prompt_column})
    return asked


def _digest(question: str, columns: Record) -> str:
    return blake2b((question + to_json(columns)).encode(), digest_size=8).hexdigest()


def _with_gaps(columns: Record, stored: Record) -> Record:
    """Versions 1 and 2 left a merged cell empty, and a null where the document states a value."""
    cells = {name.removeprefix("input."): cell for name, cell in stored.get("input", {}).items()}
    return {key: None if cells.get(key, 0) in (None, "") else cell for key, cell in columns.items()}


def _as_version_1(columns: Record, stored: Record) -> Record:
    """It dropped the spaces before a bare CSV cell, and what a JSON document gives all rows."""
    old = {}
    for name, cell in stored.get("input", {}).items():
        if (key := name if name in columns else name.removeprefix("input.")) in columns:
            value = columns[key]
            was_stripped = isinstance(value, str) and cell not in (value, with_guard(value))
            old[key] = value.lstrip(" ") if was_stripped else value
    return old


def stamped_rules(rules: Rules) -> list[object]:
    """The values of the rules that are always stated, and then any others by name."""
    others = {name: value for name, value in rules.changed().items() if name not in ALWAYS_STATED}
    values = [getattr(rules, name) for name in ALWAYS_STATED]
    return [*values, others] if others else values


def _stamped_overrides(game: Game) -> list[tuple[str, object]]:
    """A whole `Rules` states them all, but its stamp must not change when a rule is added."""
    if len(game.overrides) < len(RULES):
        return list(game.overrides)
    unsaid = [(rule.name, rule.default) for rule in RULES if rule.name not in ALWAYS_STATED]
    return [override for override in game.overrides if override not in unsaid]


def is_about(stored: Record, puzzle: Puzzle, usual_rules: Rules) -> bool:
    """A CSV file of version 1 has no rules, and applied the usual ones."""
    rules = stored.get("rules") or usual_rules.as_dict()
    defaults = {rule.name: rule.default for rule in RULES}
    return (
        json_value(stored.get("numbers")) == json_value(puzzle.numbers)
        and without_guard(stored["target"]) == str(puzzle.target)
        and json_value(defaults | rules) == json_value(defaults | puzzle.rules.as_dict())
    )


Item = tuple[int, Row, Record | None]
"""A row of the input with its number, and the record that is stored for it, if any."""

_ROW_STARTS = (b'{"numbers":', b'{"status":', b'{"correct":')
_JSON_CELLS = ("correct", "complete", "samples", "level", "numbers", "rules", "evidence")


class ForeignFileError(InputError):
    """The stored rows are not those of this batch."""


class StoredRows(NamedTuple):
    """A file of JSON Lines or CSV that a batch wrote, in any version of the format."""

    path: Path
    renderer: Renderer
    stamper: Stamper

    def can_be_continued(self) -> bool:
        """Whether this very code began it, with these columns, so that rows can just be added."""
        with closing(self._records()) as records:
            first = next(records, None)
        if first is None:
            return True
        header = self.renderer.header()
        with self.path.open("rb") as file:
            return self.stamper.is_own(first[0]) and file.read(len(header)) == header

    def paired_with(self, items: Iterator[Item]) -> Iterator[tuple[Item, int]]:
        """The input row of each whole stored row, and the offset at which the stored one ends.

        It takes just those rows from `items`. A last row that was cut short is left out.
        """
        item = None
        for stored, end in self._records():
            if not self.stamper.knows_version(stored):
                raise self._refusal("it is not batch output of a version that is known")
            if (item := item or next(items, None)) is None:
                if self._is_old_error(stored):
                    continue
                raise self._refusal("it has more rows than the input")
            number, row, _ = item
            if self.stamper.matches(stored, row.columns()[0]):
                yield (number, row, stored), end
                item = None
            elif not self._is_old_error(stored):
                raise self._refusal(f"row {number} was made from other input or rules")
            elif str(stored.get("line")) == str(row.line):
                yield item, end
                item = None
        if item is not None:
            yield item, end

    def _is_old_error(self, stored: Record) -> bool:
        """Other code may have cut such a line otherwise, or wrongly taken it for a row."""
        return stored.get("status") == "error" and not self.stamper.is_own(stored)

    def _records(self) -> Generator[tuple[Record, int], None, None]:
        try:
            with self.path.open("rb") as file:
                if self.renderer.format == "csv":
                    yield from _csv_records(file, self.renderer.header())
                else:
                    yield from _json_records(file)
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError.about_file("read", self.path, error) from None
        except ValueError:
            raise self._refusal("it was made from other input or rules, or is damaged") from None

    def _refusal(self, why: str) -> InputError:
        return ForeignFileError(
            f"cannot resume {quoted(self.path, 200)}: {why}; "
            "choose another output, or delete it to start again"
        )


def _json_records(file: IO[bytes]) -> Iterator[tuple[Record, int]]:
    end = 0
    for line in file:
        # A torn row is dropped, but someone else's one-line file must not be taken for one.
        could_be_ours = end or any(start.startswith(line[: len(start)]) for start in _ROW_STARTS)
        is_torn = not line.endswith(b"\n")
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if is_torn and could_be_ours:
                return
            raise ValueError from None
        if not isinstance(record, dict) or (is_torn and STAMP not in record):
            raise ValueError
        if not is_torn:
            end += len(line)
            yield record, end


def _csv_records(file: IO[bytes], usual_header: bytes) -> Iterator[tuple[Record, int]]:
    end = 0

    def whole_lines() -> Iterator[str]:
        nonlocal end
        for line in file:
            if line.endswith(b"\n"):
                end += len(line)
                yield line.decode(errors="replace")

    reader = csv.reader(whole_lines(), strict=True)
    names = None
    try:
        names = next_cells(reader)
        if names is not None:
            # A column of the user's that is called `row`, `correct` or the like was renamed.
            first_own = names.index("row")
            if STAMP not in names[first_own:]:
                raise ValueError
            while (cells := next_cells(reader)) is not None:
                yield _as_record(list(zip(names, cells, strict=True)), first_own), end
    except csv.Error:
        # At the very end, that is a row torn inside a quoted cell.
        if file.read(1):
            raise ValueError from None
    if names is None:
        file.seek(0)
        begun = file.read()
        if not (usual_header.startswith(begun) or b",row,line," in begun):
            raise ValueError


def _as_record(cells: list[tuple[str, str]], first_own: int) -> Record:
    """Cells that are counted or compared get their types. Others are only written again."""
    record: Record = {name: cell or None for name, cell in cells[first_own:]}
    for name in _JSON_CELLS:
        if record.get(name):
            record[name] = json.loads(record[name])
    return record | {"input": dict(cells[:first_own])}
