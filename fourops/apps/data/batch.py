"""Solves, counts, grades, rates or proves a file of puzzles, row for row."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from fourops.apps.data.columns import Columns, KeyPath, cell_or_none, dotted
from fourops.apps.data.layout import Layout, Reading, question_of, stated_in
from fourops.apps.data.memory import HeldRows
from fourops.apps.data.output import (
    STANDARD_OUTPUT,
    TEXT_FORMATS,
    Output,
    format_of,
    is_file,
    keep_old_file,
    open_output,
)
from fourops.apps.data.renderer import Format, Kind, Renderer, as_text, kind_of
from fourops.apps.data.rows import Record, require_apart
from fourops.apps.data.rule_columns import for_other_files
from fourops.apps.data.source import Source, count_rows_roughly, open_source, read_puzzles
from fourops.apps.data.stored_rows import (
    STAMP,
    ForeignFileError,
    Item,
    Stamper,
    StoredRows,
    is_about,
    stamper_for,
)
from fourops.apps.data.summary import (
    BatchSummary,
    HandKey,
    Seen,
    Tally,
    fingerprint,
    hand_key,
    remembering,
)
from fourops.apps.data.tasks import TASKS, Answer, Case, Question
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.notation.puzzle_text import read_target
from fourops.notation.wording import REWORD
from fourops.proof import evidence
from fourops.runtime.executors import Placement, Progress, map_chunks
from fourops.runtime.source import source_digest

_STORED_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class BatchRequest:
    """The other fields are the keywords of `fourops.batch`."""

    question: Question
    file: Path | HeldRows
    output: Path | None
    resume: bool
    group_by: str | None
    against: Path | None

    def __post_init__(self) -> None:
        format_of(self.output)
        if self.resume and not is_file(self.output):
            raise InputError("`resume` needs an `output` that is a file")
        inputs = [file for file in (self.file, self.against) if isinstance(file, Path)]
        require_apart(self.output, *inputs)
        if (folder := self.question.certificates) is None:
            return
        if folder == STANDARD_OUTPUT:
            raise InputError("`certificates` must name a folder")
        for path in (file.resolve() for file in (*inputs, self.output) if file):
            if path.parent == folder.resolve() and re.fullmatch(r"\d+\.json", path.name):
                raise InputError(
                    f"a certificate could replace {quoted(path, 200)}; choose another folder"
                )


def run_batch(
    request: BatchRequest, placement: Placement, progress: Progress | None
) -> BatchSummary:
    started = time.monotonic()
    question = request.question
    reading = replace(question.reading, wants_answer=TASKS[question.kind].wants_answer)
    source = open_source(request.file, reading)
    is_kept = isinstance(request.file, HeldRows) and request.output is None
    results: list[Record] | None = [] if is_kept else None
    items: Iterator[Item] = ((number, row, None) for number, row in enumerate(source.rows, 1))
    with remembering() as seen:
        job = _job(request, source, seen)
        expected = None if progress is None else count_rows_roughly(request.file, source)
        with _output(request, job.renderer, source, results) as output:
            if question.certificates is not None:
                items = _prepare_certificates(question.certificates, job, items)
            batch = _Batch(job, output, seen, placement, progress, expected)
            if request.resume:
                batch.resume(items)
            batch.answer(items)
            if batch.tally.events["without verdict"] == batch.rows:
                is_bad = any(outcome == "errors" for _, outcome in batch.tally.outcomes)
                why = batch.tally.first_message
                keep_old_file(request.output, output.side, why, is_bad_input=is_bad)
    return BatchSummary(
        **batch.tally.summary_fields(
            reading.game.rules, request.group_by is not None, "level" in question.columns
        ),
        duplicates=batch.duplicates,
        overlap=None if request.against is None else batch.overlap,
        resumed=batch.tally.events["resumed"],
        columns=source.layout.in_words(),
        first_prompt=_first_prompt(source, job.reword),
        warnings=tuple(map(job.reword, _warnings(batch.tally, source))),
        seconds=round(time.monotonic() - started, 3),
        results=results,
    )


def _output(
    request: BatchRequest, renderer: Renderer, source: Source, results: list[Record] | None
) -> AbstractContextManager[Output]:
    if results is not None:
        return nullcontext(Output(lambda lines: results.extend(map(json.loads, lines))))
    passed = source.arrow if renderer.format in ("parquet", "arrow") else None
    return open_output(
        request.output, renderer, has_side_file=True, resume=request.resume, arrow=passed
    )


class _Chunk(NamedTuple):
    rendered: list[Any]
    side_lines: list[bytes]
    """The rows as JSON Lines, where the side file needs them so."""
    tally: Tally
    fingerprints: list[bytes | None]
    """One a row, equal for repeats; None for a row with no puzzle."""
    hand_keys: list[HandKey | None]
    """Empty unless there is another file to look them up in."""
    certificates: list[tuple[bytes, evidence.FileName]]


@dataclass(frozen=True)
class _Job:
    """A worker's part. All that is the same for every row is settled here, once for the file."""

    question: Question
    layout: Layout
    renderer: Renderer
    side_renderer: Renderer | None
    """For the side file of an output that is not text."""
    stamper: Stamper
    group_by: KeyPath | None
    has_other_file: bool
    reword: Callable[[str], str]
    """It is carried along, since a worker does not share the caller's context."""

    def __call__(self, items: list[Item]) -> _Chunk:
        """Read, answer, stamp, render and count.

        Each stage takes all the rows, which is quicker: its code stays in the processor's cache.
        """
        chunk = _Chunk([], [], Tally(), [], [], [])
        inputs, cases = self.read(items)
        answers = [self._answer(item, case, chunk) for item, case in zip(items, cases, strict=True)]
        records = [each if isinstance(each, dict) else each.as_dict() for each in answers]
        for (number, row, _), columns, record in zip(items, inputs, records, strict=True):
            if record.get("message"):
                for each in (record, *(record.get("samples") or ())):
                    each["message"] = self.reword(each["message"])
            record["row"], record["line"], record["input"] = number, row.line, columns
            record[STAMP] = self.stamper.stamp(columns)
        chunk.rendered.extend(map(self.renderer.render, records))
        if self.side_renderer is not None:
            chunk.side_lines.extend(map(self.side_renderer.render, records))
        self._count(inputs, cases, records, chunk)
        return chunk

    def recount(self, finished: list[Item]) -> _Chunk:
        """What the rows of the side file add to the summary, and to an output that is not text."""
        chunk = _Chunk([], [], Tally(), [], [], [])
        inputs, cases = self.read(finished)
        records = [stored for _, _, stored in finished if stored is not None]
        if self.side_renderer is not None:
            for record, columns in zip(records, inputs, strict=True):
                chunk.rendered.append(self.renderer.render(record | {"input": columns}))
        self._count(inputs, cases, records, chunk)
        chunk.tally.events["resumed"] += len(records)
        return chunk

    def read(self, items: list[Item]) -> tuple[list[Record], list[Case | InputError]]:
        """The user's columns of each row; and its puzzle, or why it has none."""
        parsed = [row.columns() for _, row, _ in items]
        cases: list[Case | InputError] = []
        for (number, _, _), (columns, fault) in zip(items, parsed, strict=True):
            try:
                layout, puzzle = self.layout.read(columns, fault, self.question.reading)
                cases.append(Case(number, columns, layout, puzzle))
            except InputError as error:
                cases.append(error)
        return [columns for columns, _ in parsed], cases

    def _answer(self, item: Item, case: Case | InputError, chunk: _Chunk) -> Answer | Record:
        """A record if the row is bad, or is stored already."""
        _, row, stored = item
        try:
            if stored is not None:
                kept = self._kept(stored, case) if isinstance(case, Case) else None
                chunk.tally.events["resumed"] += bool(kept) or self.stamper.is_own(stored)
                if kept:
                    return kept
            if isinstance(case, InputError):
                raise case
            answer = TASKS[self.question.kind].answer(case, self.question)
        except InputError as error:
            return {"status": "error", "message": f"line {row.line}: {error}"}
        if case.certificate is not None:
            chunk.certificates.append(case.certificate)
        return answer

    def _kept(self, stored: Record, case: Case) -> Record | None:
        """The stored record, unless this code might give another.

        Of what other code stored, only a whole verdict on the very same puzzle stands.
        """
        puzzle = case.puzzle
        if not is_about(stored, puzzle, self.question.reading.game.rules):
            return None
        late = self.renderer.late_columns
        record = {name: value for name, value in stored.items() if name not in late}
        if self.stamper.is_own(stored):
            return record
        if stored.get("status") not in ("solved", "unsolvable") or stored.get("message"):
            return None
        if self.question.certificates is not None and str(stored["row"]) != str(case.number):
            return None
        for piece in record.get("evidence") or ():
            piece.setdefault("checked", piece["method"] == "certificate")
        return record | {"numbers": json_value(puzzle.numbers), "rules": puzzle.rules.as_dict()}

    def _count(
        self,
        inputs: list[Record],
        cases: list[Case | InputError],
        records: list[Record],
        chunk: _Chunk,
    ) -> None:
        puzzles: list[Puzzle | None] = []
        for columns, case, record in zip(inputs, cases, records, strict=True):
            group = None if self.group_by is None else cell_or_none(columns, self.group_by)
            chunk.tally.add_record(record, "" if group is None else as_text(group))
            if isinstance(case, InputError) or record.get("status") == "error":
                puzzles.append(None)
                continue
            puzzles.append(case.puzzle)
            if case.layout is not self.layout and case.layout.in_words() != self.layout.in_words():
                chunk.tally.events["other columns"] += 1
        chunk.tally.rules.update([puzzle.rules for puzzle in puzzles if puzzle])
        chunk.fingerprints.extend([fingerprint(puzzle) if puzzle else None for puzzle in puzzles])
        if self.has_other_file:
            chunk.hand_keys.extend([hand_key(puzzle) if puzzle else None for puzzle in puzzles])


@dataclass
class _Batch:
    """The main process's part: the order of the rows, and what depends on all of them so far."""

    job: _Job
    output: Output
    seen: Seen
    placement: Placement
    progress: Progress | None
    expected_rows: int | None
    tally: Tally = field(default_factory=Tally)
    rows: int = 0
    duplicates: int = 0
    overlap: int = 0

    def answer(self, items: Iterator[Item]) -> None:
        with closing(map_chunks(self.job, items, self.placement)) as chunks:
            for chunk in chunks:
                # Before their rows, so that no row that is resumed lacks its file.
                for data, name in chunk.certificates:
                    evidence.save_beside_others(data, Path(name))
                rows = self.job.renderer.finish(chunk.rendered, self._add(chunk))
                self.output.append(rows, chunk.side_lines)
                if self.progress is not None:
                    self.progress(self.rows, self.expected_rows)

    def resume(self, items: Iterator[Item]) -> None:
        """Takes from `items` the rows that are stored, and leaves them in the side file."""
        side = self.output.side
        assert side is not None
        if side.path.exists() and self._stored(side.path).can_be_continued():
            side.open(side.path, self._recount(side.path, items))
            return
        # Earlier releases wrote their rows straight to the output, if that was text.
        is_text = self.job.side_renderer is None
        earlier = self._stored(side.target if is_text and not side.path.exists() else side.path)
        paired = (item for item, _ in earlier.paired_with(items))
        keep_bytes = 0
        if self._stored(side.renewal).can_be_continued():
            keep_bytes = self._recount(side.renewal, chain(paired, items))
        side.open(side.renewal, keep_bytes)
        try:
            self.answer(paired)
        except ForeignFileError:
            side.close(keeps_rows=keep_bytes > 0)
            raise
        side.end_renewal()

    def _stored(self, path: Path) -> StoredRows:
        return StoredRows(path, self.job.side_renderer or self.job.renderer, self.job.stamper)

    def _recount(self, path: Path, items: Iterator[Item]) -> int:
        """Counts the rows that this code has finished, and gives the offset where they end."""
        finished = self._stored(path).paired_with(items)
        keep_bytes = 0
        while stored := list(islice(finished, _STORED_ROWS_AT_ONCE)):
            chunk = self.job.recount([item for item, _ in stored])
            late = self._add(chunk)
            if self.output.write is not None:
                self.output.write(self.job.renderer.finish(chunk.rendered, late))
            _, keep_bytes = stored[-1]
        return keep_bytes

    def _add(self, chunk: _Chunk) -> dict[str, list[int | None]]:
        """Gives the late columns of its rows."""
        earlier = self.seen.earlier_rows(self.rows + 1, chunk.fingerprints)
        elsewhere = [None if key is None else self.seen.other_row(key) for key in chunk.hand_keys]
        self.tally.add(chunk.tally)
        self.rows += len(earlier)
        self.duplicates += len(earlier) - earlier.count(None)
        self.overlap += len(elsewhere) - elsewhere.count(None)
        return {"duplicate_of": earlier, "also_in": elsewhere}


def _job(request: BatchRequest, source: Source, seen: Seen) -> _Job:
    asked, group_by = request.question, None
    if request.group_by is not None:
        group_by = Columns(source.sample).named(request.group_by, "`group_by`")
    other_file = None
    if request.against is not None:
        other_file = _remember_other_file(request.against, asked.reading, seen)
    task = replace(asked.task.for_bulk(), goal=TASKS[asked.kind].goal)
    question = replace(asked, task=task, reading=source.reading)
    format = format_of(request.output)
    own: dict[str, Kind] = {"row": "int", "line": "int", **question.columns, STAMP: "text"}
    late = ("duplicate_of",) if other_file is None else ("duplicate_of", "also_in")
    needs_lines = is_file(request.output) and format not in TEXT_FORMATS
    return _Job(
        question,
        source.layout,
        Renderer(format, own, _user_columns(source, format), late),
        Renderer("jsonl", {}) if needs_lines else None,
        stamper_for(question, asked.reading, other_file, source_digest()),
        group_by,
        other_file is not None,
        REWORD.get() or str,
    )


def _user_columns(source: Source, format: Format) -> dict[str, Kind]:
    if source.arrow is not None:
        return {} if format in ("parquet", "arrow") else dict.fromkeys(source.arrow.names, "json")
    keys = dict.fromkeys(key for record in source.sample for key in record)
    return {key: kind_of([record.get(key) for record in source.sample]) for key in keys}


def _remember_other_file(path: Path, reading: Reading, seen: Seen) -> str:
    """Gives a digest of its puzzles. Its own targets outrank one that was given for the input."""
    game, digest = for_other_files(reading.game), blake2b(digest_size=8)
    if reading.target is not None and (target := read_target(reading.target)).denominator == 1:
        game = game._replace(target=target.numerator)
    like_the_input = replace(
        reading, game=game, target=None, answer_column=None, wants_prose_rules=False
    )
    try:
        if (
            (reading.numbers_column or reading.target_column or reading.prompt_column)
            and path.exists()
            and not path.is_fifo()
        ):
            open_source(path, like_the_input)
    except InputError:
        like_the_input = replace(
            like_the_input, numbers_column=None, target_column=None, prompt_column=None
        )

    def puzzles() -> Iterator[Puzzle]:
        for puzzle in read_puzzles(path, like_the_input):
            digest.update(f"{puzzle.numbers}{puzzle.target}".encode())
            yield puzzle

    seen.add_other_file(puzzles())
    return digest.hexdigest()


def _prepare_certificates(folder: Path, job: _Job, items: Iterator[Item]) -> Iterator[Item]:
    """Makes sure that no row would replace the file of another puzzle, and gives the rows again."""
    taken = evidence.prepare_folder(folder)
    # They are held in memory, since a pipe cannot be read twice.
    first_items = list(islice(items, max(taken, default=0)))
    for case in job.read([item for item in first_items if item[0] in taken])[1]:
        if isinstance(case, Case):
            evidence.require_same_puzzle(taken[case.number], case.puzzle)
    return chain(first_items, items)


def _first_prompt(source: Source, reword: Callable[[str], str]) -> dict[str, object] | None:
    """How it was read, for the user to hold against the text."""
    layout, record = source.layout, source.sample[0]
    paths = filter(None, (layout.prompt, *layout.prose))
    texts = [question_of(cell_or_none(record, path)) for path in paths]
    if layout.prompt is None and not any(texts):
        return None
    text = next(filter(None, texts), None)
    try:
        puzzle = layout.read(record, None, source.reading)[1]
    except InputError as error:
        return {"text": text, "message": reword(str(error))}
    stated = stated_in(record, layout.prose)
    optional = {"rules": dict(stated.rules), "unread": stated.unread_for(len(puzzle.numbers))}
    read = {"text": text, "numbers": puzzle.numbers, "target": puzzle.target}
    return read | {key: value for key, value in optional.items() if value}


def _warnings(tally: Tally, source: Source) -> Iterator[str]:
    events, layout = tally.events, source.layout
    if 2 * tally.reasons["unreadable"] > events["answers"]:
        yield (
            f"most answers are unreadable ({tally.reasons['unreadable']:,} of "
            f"{events['answers']:,}); if they are not in {quoted(dotted(layout.answers[0]))}, "
            "give `answer_column`"
        )
    if source.arrow is not None and (others := source.arrow.passed_over):
        names = ", ".join(map(quoted, others[:30])) + (", ..." if len(others) > 30 else "")
        yield f"files that are not Parquet were left out: {names}"
    if count := events["other columns"]:
        yield f"rows that have other columns than the first ones were read by their own: {count:,}"
