"""Solves, counts, grades, rates or proves a file of puzzles, row for row."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, get_args

from fourops.apps.data.columns import Columns, KeyPath, Record, cell_or_none, dotted
from fourops.apps.data.layout import Layout, Reading, opens_in_thought, question_of, stated_in
from fourops.apps.data.output import (
    STANDARD_OUTPUT,
    TEXT_FORMATS,
    BatchTask,
    Output,
    format_of,
    is_file,
    keep_old_file,
    open_output,
    own_columns,
)
from fourops.apps.data.renderer import Format, Kind, Renderer, as_text, kind_of, to_json
from fourops.apps.data.rows import Row, require_apart, without_guard
from fourops.apps.data.rule_columns import for_other_files
from fourops.apps.data.source import Source, count_rows_roughly, open_source, read_puzzles
from fourops.apps.data.stored_rows import (
    STAMP,
    ForeignFileError,
    Item,
    Stamper,
    StoredRows,
    stamped_overrides,
    stamped_rules,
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
from fourops.apps.grading.answers import grade, samples_of
from fourops.apps.grading.verdict import Check, Extract
from fourops.apps.play.continuation import traced
from fourops.apps.play.rating import rating_of
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.models.rules import RULES, Rules, require_choice
from fourops.notation.puzzle_text import read_target
from fourops.proof import evidence
from fourops.proof.evidence import FileName
from fourops.runtime.executors import Placement, Progress, map_chunks
from fourops.runtime.source import source_digest

# What a worker does with the rows of a batch: read, answer, stamp and render each.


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


_STORED_ROWS_AT_ONCE = 1000
_WORK_WITHOUT_CLOSEST = {"check": "grading", "rate": "rating", "prove": "proving"}


@dataclass(frozen=True, slots=True)
class BatchRequest:
    """Each field is the keyword of `fourops.batch`, or is made of several."""

    path: Path
    output: Path | None
    kind: BatchTask
    task: Task
    reading: Reading
    resume: bool
    extract: Extract | None
    trace: bool
    group_by: str | None
    against: Path | None
    certificates: Path | None
    reword: Callable[[str], str] | None

    def __post_init__(self) -> None:
        require_choice("task", self.kind, get_args(BatchTask))
        format_of(self.output)
        if self.resume and not is_file(self.output):
            raise InputError("`resume` needs an `output` that is a file")
        if self.task.closest and (work := _WORK_WITHOUT_CLOSEST.get(self.kind)):
            raise InputError(f'`closest` has no use in {work}; drop it, or use `task="solve"`')
        if self.extract is not None:
            require_choice("extract", self.extract, get_args(Extract))
            if self.kind != "check":
                raise InputError('`extract` is for grading; drop it, or use `task="check"`')
        if self.trace and self.kind != "check":
            raise InputError('`trace` is for grading; drop it, or use `task="check"`')
        if self.reading.target is not None:
            read_target(self.reading.target)
        require_apart(self.output, *filter(None, (self.path, self.against)))
        if self.certificates is not None:
            self._require_room_for_certificates(self.certificates)

    def _require_room_for_certificates(self, folder: Path) -> None:
        if self.kind != "prove":
            raise InputError('`certificates` is for proving; drop it, or use `task="prove"`')
        if folder == STANDARD_OUTPUT:
            raise InputError("`certificates` must name a folder")
        for path in (file.resolve() for file in (self.path, self.against, self.output) if file):
            if path.parent == folder.resolve() and re.fullmatch(r"\d+\.json", path.name):
                raise InputError(
                    f"a certificate could replace {quoted(path, 200)}; choose another folder"
                )


def run_batch(
    request: BatchRequest, placement: Placement, progress: Progress | None
) -> BatchSummary:
    started = time.monotonic()
    reading = replace(request.reading, wants_answer=request.kind == "check")
    source = open_source(request.path, reading)
    passed = source.arrow if format_of(request.output) in ("parquet", "arrow") else None
    items: Iterator[Item] = ((number, row, None) for number, row in enumerate(source.rows, 1))
    with remembering() as seen:
        job = _job(request, source, seen)
        expected = None if progress is None else count_rows_roughly(request.path, source)
        with open_output(
            request.output, job.renderer, has_side_file=True, resume=request.resume, arrow=passed
        ) as output:
            if request.certificates is not None:
                items = _prepare_certificates(request.certificates, job, items)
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
            reading.game.rules, request.group_by is not None, request.kind == "rate"
        ),
        duplicates=batch.duplicates,
        overlap=None if request.against is None else batch.overlap,
        resumed=batch.tally.events["resumed"],
        columns=source.layout.in_words(),
        first_prompt=_first_prompt(source, request.reword or str),
        warnings=tuple(map(request.reword or str, _warnings(batch.tally, source))),
        seconds=round(time.monotonic() - started, 3),
    )


@dataclass
class _Batch:
    """The main process's part: the order of the rows, and what depends on all of them so far."""

    job: BatchJob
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
                for name, data in chunk.certificates.items():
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
            chunk = self.job.recount(item for item, _ in stored)
            late = self._add(chunk)
            if self.output.write is not None:
                self.output.write(self.job.renderer.finish(chunk.rendered, late))
            _, keep_bytes = stored[-1]
        return keep_bytes

    def _add(self, chunk: Chunk) -> dict[str, list[int | None]]:
        """Gives the late columns of its rows."""
        earlier = self.seen.earlier_rows(self.rows + 1, chunk.fingerprints)
        elsewhere = [None if key is None else self.seen.other_row(key) for key in chunk.hand_keys]
        self.tally.add(chunk.tally)
        self.rows += len(earlier)
        self.duplicates += len(earlier) - earlier.count(None)
        self.overlap += len(elsewhere) - elsewhere.count(None)
        return {"duplicate_of": earlier, "also_in": elsewhere}


def _job(request: BatchRequest, source: Source, seen: Seen) -> BatchJob:
    group_by = None
    if request.group_by is not None:
        group_by = Columns(source.sample).named(request.group_by, "`group_by`")
    other_file = None
    if request.against is not None:
        other_file = _remember_other_file(request.against, request.reading, seen)
    renderer = _renderer(request, source)
    needs_lines = is_file(request.output) and renderer.format not in TEXT_FORMATS
    return BatchJob(
        request.kind,
        replace(request.task.for_bulk(), goal="count" if request.kind == "count" else "one"),
        source.layout,
        source.reading,
        renderer,
        Renderer("jsonl", {}) if needs_lines else None,
        _stamper(request, source, other_file),
        request.extract,
        request.trace,
        group_by,
        other_file is not None,
        request.certificates,
        request.reword,
    )


def _stamper(request: BatchRequest, source: Source, other_file: str | None) -> Stamper:
    """The questions are a stored format."""
    game, extract = request.reading.game, request.extract
    stated = [game.name, stamped_overrides(game)]
    question = [*_asked(request, request.reading), stated, extract, other_file]
    old = _asked(request, source.reading)
    old_questions = {
        "v1": [to_json([*old, extract] if extract else old)],
        # It had the stated rules only where it saw that rows have rules too.
        "v2": [to_json([*old, each, extract, other_file]) for each in (None, stated)],
    }
    return Stamper(to_json(question), source_digest(), old_questions)


def _asked(request: BatchRequest, reading: Reading) -> list[object]:
    task, game = request.task, reading.game
    target = None if reading.target is None else str(read_target(reading.target))
    asked = [request.kind, task.distinct, task.closest, *stamped_rules(game.rules)]
    asked += [target, game.target]
    asked += [reading.numbers_column, reading.target_column, reading.answer_column]
    if request.certificates is not None:
        asked.append("certificates")
    if request.trace:
        asked.append("trace")
    if reading.prompt_column is not None:
        asked.append({"prompt_column": reading.prompt_column})
    return asked


def _renderer(request: BatchRequest, source: Source) -> Renderer:
    format = format_of(request.output)
    late = ("duplicate_of",) if request.against is None else ("duplicate_of", "also_in")
    own = own_columns(request.kind, request.task.closest, request.trace)
    return Renderer(format, own, _user_columns(source, format), late)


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


def _prepare_certificates(folder: Path, job: BatchJob, items: Iterator[Item]) -> Iterator[Item]:
    """Makes sure that no row would replace the file of another puzzle, and gives the rows again."""
    taken = evidence.prepare_folder(folder)
    # They are held in memory, since a pipe cannot be read twice.
    first_items = list(islice(items, max(taken, default=0)))
    for number, row, _ in first_items:
        if number in taken and (puzzle := job.puzzle_of(row)) is not None:
            evidence.require_same_puzzle(taken[number], puzzle)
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
        puzzle = layout.fitted(record, source.reading).puzzle(record, source.reading)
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
