"""Solves, counts, grades, rates or proves a file of puzzles, row for row."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import get_args

from fourops.bulk.batch_rows import BatchJob, Chunk
from fourops.bulk.columns import BatchTask, own_columns
from fourops.bulk.seen import Seen, remembering
from fourops.bulk.summary import BatchSummary, Tally
from fourops.files.columns import Columns, cell_or_none, dotted
from fourops.files.layout import Reading
from fourops.files.reading import Source, count_rows_roughly, open_source, read_puzzles
from fourops.files.rendering import Format, Kind, Renderer, kind_of, to_json
from fourops.files.resuming import finished_rows, stored_version
from fourops.files.row_rules import for_other_files
from fourops.files.rows import Row
from fourops.files.stamping import VERSION, Stamper, stamped_overrides, stamped_rules
from fourops.files.text import require_apart
from fourops.files.writing import STANDARD_OUTPUT, TEXT_FORMATS, format_of, open_output
from fourops.frontend.task import Task
from fourops.grading.chats import question_of
from fourops.grading.verdict import Extract
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.rules import require_choice
from fourops.notation.number_text import read_target
from fourops.proof import storage
from fourops.runtime.executors import Placement, Progress, map_chunks

_STORED_ROWS_AT_ONCE = 1000
_OPERATOR_COLUMNS = ("ops", "operators", "operations", "allowed_ops", "allowed_operators")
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
        is_text = format_of(self.output) in TEXT_FORMATS
        if self.resume and (self.output in (None, STANDARD_OUTPUT) or not is_text):
            raise InputError("`resume` needs an `output` that ends in .jsonl or .csv")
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
    output, format = request.output, format_of(request.output)
    version = stored_version(output, format) if request.resume and output else VERSION
    reading = replace(
        request.reading, wants_answer=request.kind == "check", as_version_1=version == 1
    )
    source = open_source(request.path, reading)
    passed = source.arrow if format in ("parquet", "arrow") else None
    rows = enumerate(source.rows, 1)
    with remembering() as seen:
        job = _job(request, source, version, seen)
        totals = _Totals(seen)
        keep_bytes = _resume(request, source, job, rows, totals) if request.resume else 0
        resumed = totals.rows
        expected = None if progress is None else count_rows_roughly(request.path, source)
        if request.certificates is not None:
            storage.make_folder(request.certificates)
        with (
            open_output(output, job.renderer, keep_bytes=keep_bytes, arrow=passed) as append,
            closing(map_chunks(job, rows, placement)) as chunks,
        ):
            for chunk in chunks:
                # Before their rows, so that no row that is resumed lacks its file.
                for name, data in chunk.certificates.items():
                    storage.save(data, name)
                append(job.renderer.finish(chunk.rendered, totals.add(chunk)))
                if progress is not None:
                    progress(totals.rows, expected)
    return BatchSummary(
        **totals.tally.summary_fields(
            reading.game.rules, request.group_by is not None, request.kind == "rate"
        ),
        duplicates=totals.duplicates,
        overlap=None if request.against is None else totals.overlap,
        resumed=resumed,
        columns=source.layout.in_words(),
        first_prompt=_first_prompt(source, request.reword or str),
        warnings=tuple(map(request.reword or str, _warnings(totals.tally, source))),
        seconds=round(time.monotonic() - started, 3),
    )


class _Totals:
    """What depends on all the rows so far, and so is no worker's to know."""

    def __init__(self, seen: Seen) -> None:
        self._seen = seen
        self.tally = Tally()
        self.rows = self.duplicates = self.overlap = 0

    def add(self, chunk: Chunk) -> dict[str, list[int | None]]:
        """Gives the late columns of its rows."""
        earlier = self._seen.earlier_rows(self.rows + 1, chunk.fingerprints)
        elsewhere = [None if key is None else self._seen.other_row(key) for key in chunk.hand_keys]
        self.tally.add(chunk.tally)
        self.rows += len(earlier)
        self.duplicates += len(earlier) - earlier.count(None)
        self.overlap += len(elsewhere) - elsewhere.count(None)
        return {"duplicate_of": earlier, "also_in": elsewhere}


def _job(request: BatchRequest, source: Source, version: int, seen: Seen) -> BatchJob:
    group_by = None
    if request.group_by is not None:
        group_by = Columns(source.sample).named(request.group_by, "`group_by`")
    other_file = None
    if request.against is not None:
        other_file = _remember_other_file(request.against, request.reading, seen)
    return BatchJob(
        request.kind,
        replace(request.task.for_bulk(), goal="count" if request.kind == "count" else "one"),
        source.layout,
        source.reading,
        _renderer(request, source, version),
        Stamper(version, to_json(_question(request, source, version, other_file))),
        request.extract,
        request.trace,
        group_by,
        other_file is not None,
        request.certificates,
        request.reword,
    )


def _question(
    request: BatchRequest, source: Source, version: int, other_file: str | None
) -> list[object]:
    """What the stamps say was asked. This is a stored format."""
    reading, task, game = source.reading, request.task, source.reading.game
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
    if version == 1:
        return [*asked, request.extract] if request.extract else asked
    # Which rules were stated matters only where rows have rules for them to override.
    stated = [game.name, stamped_overrides(game)] if source.layout.rules else None
    return [*asked, stated, request.extract, other_file]


def _renderer(request: BatchRequest, source: Source, version: int) -> Renderer:
    format = format_of(request.output)
    late = ("duplicate_of",) if request.against is None else ("duplicate_of", "also_in")
    own = own_columns(request.kind, request.task.closest, request.trace, version)
    # A CSV file keeps the columns with which it was begun.
    is_old_table = format == "csv" and version == 1
    return Renderer(format, own, _user_columns(source, format), () if is_old_table else late)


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
    like_the_input = replace(reading, game=game, target=None, answer_column=None)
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


def _resume(
    request: BatchRequest,
    source: Source,
    job: BatchJob,
    rows: Iterator[tuple[int, Row]],
    totals: _Totals,
) -> int:
    """Counts the finished rows, takes them from `rows`, and gives the offset where they end."""
    assert request.output is not None
    renderers = [job.renderer, _renderer(request, source, 1)]
    finished = finished_rows(request.output, renderers, job.stamper.stamp, rows)
    keep_bytes = 0
    while stored := list(islice(finished, _STORED_ROWS_AT_ONCE)):
        totals.add(job.recount((record, row) for record, row, _ in stored))
        _, _, keep_bytes = stored[-1]
    return keep_bytes


def _first_prompt(source: Source, reword: Callable[[str], str]) -> dict[str, object] | None:
    """How it was read, for the user to hold against the text."""
    layout, record = source.layout, source.sample[0]
    if layout.prompt is None:
        return None
    text = question_of(cell_or_none(record, layout.prompt))
    try:
        puzzle = layout.fitted(record, source.reading).puzzle(record, source.reading)
    except InputError as error:
        return {"text": text, "message": reword(str(error))}
    return {"text": text, "numbers": puzzle.numbers, "target": puzzle.target}


def _warnings(tally: Tally, source: Source) -> Iterator[str]:
    events, layout = tally.events, source.layout
    if 2 * tally.reasons["unreadable"] > events["answers"]:
        yield (
            f"most answers are unreadable ({tally.reasons['unreadable']:,} of "
            f"{events['answers']:,}); if they are not in {quoted(dotted(layout.answers[0]))}, "
            "give `answer_column`"
        )
    if layout.rules:
        for path in layout.rules.ignored:
            yield f"the column {quoted(dotted(path))} names no game or rules, and was not used"
    for path in Columns(source.sample).called(_OPERATOR_COLUMNS):
        if len(path) == 1 and not (layout.rules or "ops" in dict(source.reading.game.overrides)):
            yield f"the column {quoted(path[0])} was not used; give `ops`, or a column 'rules'"
    if layout.rules and (layout.rules.game or layout.rules.rules) and source.reading.game.name:
        yield "`game` overrides the rules that the rows state; drop it to use theirs"
    if count := events["other columns"]:
        yield f"rows that have other columns than the first ones were read by their own: {count:,}"
    if count := events["outdated"]:
        yield (
            f"stored rows that an earlier release may have read or graded otherwise were kept: "
            f"{count:,}; run without `resume` to redo them"
        )
