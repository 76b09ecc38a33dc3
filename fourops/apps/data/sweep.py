"""Settles every puzzle of a deck, and writes the answer book."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, product
from math import ceil
from pathlib import Path
from typing import Any

from fourops.apps.data.deck import Deck
from fourops.apps.data.output import TEXT_FORMATS, format_of, keep_old_file, open_output
from fourops.apps.data.renderer import Renderer, columns_of
from fourops.apps.play.rating import LEVELS, Rating, rating_of, require_ratable_size
from fourops.frontend.reach import made_targets, settles_ranges_at_once, shares_work_among_hands
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson, in_json
from fourops.models.result import Result, Status
from fourops.models.rules import Rules
from fourops.runtime.executors import Placement, Progress, map_chunks

_MOST_HANDS = 100_000_000
MOST_TARGETS = 1_000_000
# Hands in one chunk share the sets of their sub-hands, so longer is faster until memory runs short.
_LONGEST_SHARING_CHUNK = 7000
_LONGEST_WITH_FRACTIONS = 300
_MOST_FLAGS_IN_A_CHUNK = 20_000_000
_FLIP = bytes.maketrans(b"\0\1", b"\1\0")


@dataclass(slots=True)
class _HandRow(AsJson):
    """One hand, over a range of targets."""

    numbers: Hand
    solvable: int
    solutions: int | None
    missing: list[int]
    unknown: list[int]


@dataclass(frozen=True, slots=True)
class Sweep(AsJson):
    """The totals of `sweep` over a deck, in which a puzzle is one hand with one target."""

    hands: int
    puzzles: int
    solvable: int
    solutions: int | None
    """None unless they were counted."""
    unknown: int
    """Puzzles that ran out of time or memory. They add nothing to `solvable` or `solutions`."""
    backend: str
    seconds: float
    levels: tuple[int, ...] | None = in_json("if set", default=None)
    """How many puzzles are at each level from 1 to 5, if they were rated."""
    rules: Rules | None = in_json("if set", default=None)
    """Only with powers or unary operators, since the figures then depend on the `magnitude`."""


def run_sweep(
    deck: Deck,
    task: Task,
    output: Path | None,
    placement: Placement,
    on_progress: Progress | None,
    *,
    rates: bool,
) -> Sweep:
    started = time.monotonic()
    if deck.hand_count > _MOST_HANDS or len(deck.targets) > MOST_TARGETS:
        raise InputError(
            f"the deck is too large; keep to {_MOST_HANDS:,} hands and {MOST_TARGETS:,} targets"
        )
    task = task.for_bulk()
    row: type[AsJson] = _HandRow if isinstance(deck.targets, range) else Result
    if rates:
        require_ratable_size(deck.size)
        if task.distinct != "algebraic":
            raise InputError('`rate` counts with `distinct="algebraic"`; leave `distinct` out')
    renderer = Renderer(format_of(output), columns_of(Rating if rates else row))
    chunk_length = None if rates else _sharing_chunk(deck, task, placement)
    job = _SweepJob(deck.rules, deck.targets, task, renderer if output else None, rates)
    totals: Counter[str] = Counter()
    with ExitStack() as stack:
        book = None
        if output is not None:
            is_text = renderer.format in TEXT_FORMATS
            book = stack.enter_context(open_output(output, renderer, has_side_file=is_text))
        chunks = map_chunks(
            job, deck.hands(), placement, chunk_length, in_threads=bool(chunk_length)
        )
        for rendered, counts in stack.enter_context(closing(chunks)):
            if book is not None:
                book.append(rendered)
            totals += counts
            if on_progress is not None:
                on_progress(totals["hands"], deck.hand_count)
        if book is not None and not totals["verdicts"]:
            keep_old_file(output, book.side, "raise `timeout` or `memory`")
    return Sweep(
        hands=totals["hands"],
        puzzles=totals["hands"] * len(deck.targets),
        solvable=totals["solvable"],
        solutions=totals["solutions"] if task.goal == "count" else None,
        unknown=totals["unknown"],
        backend=task.backend,
        seconds=round(time.monotonic() - started, 3),
        levels=tuple(totals[f"level {level}"] for level in LEVELS) if rates else None,
        rules=deck.rules if deck.rules.is_bounded else None,
    )


def _sharing_chunk(deck: Deck, task: Task, placement: Placement) -> int | None:
    """The length of chunk where hands share their work; None where each is a job of its own."""
    targets = deck.targets
    if not (
        isinstance(targets, range)
        and task.goal == "one"
        and settles_ranges_at_once(deck.size, deck.rules, targets, task)
        and shares_work_among_hands(deck.size, deck.rules)
    ):
        return None
    is_light = deck.rules.least_step is not None or deck.size < 6
    longest = _LONGEST_SHARING_CHUNK if is_light else _LONGEST_WITH_FRACTIONS
    longest = min(longest, _MOST_FLAGS_IN_A_CHUNK // len(targets))
    rounds = ceil(deck.hand_count / (longest * placement.processes))
    return ceil(deck.hand_count / (rounds * placement.processes))


@dataclass(frozen=True, slots=True)
class _SweepJob:
    rules: Rules
    targets: Sequence[Fraction | int]
    task: Task
    renderer: Renderer | None
    rates: bool

    def __call__(self, hands: list[Hand]) -> tuple[Any, Counter[str]]:
        counts = Counter(hands=len(hands))
        rows = (self._ratings if self.rates else self._rows)(hands, counts)
        renderer = self.renderer
        return [renderer.render(row.as_dict()) for row in rows if renderer is not None], counts

    def _ratings(self, hands: list[Hand], counts: Counter[str]) -> Iterator[AsJson]:
        for hand, target in product(hands, self.targets):
            rating = rating_of(Puzzle(hand, Fraction(target), self.rules), self.task)
            if self.task.goal == "count" and rating.status is Status.SOLVED and not rating.count:
                # The rating has weighed only some of the solutions.
                self._solve(hand, target, counts)
            else:
                counts["solvable"] += rating.status is Status.SOLVED
                counts["solutions"] += rating.count or 0
                counts["unknown"] += rating.status is Status.UNKNOWN
            counts["verdicts"] += rating.status is not Status.UNKNOWN
            counts[f"level {rating.level}"] += 1
            yield rating

    def _rows(self, hands: list[Hand], counts: Counter[str]) -> Iterator[AsJson]:
        targets, task = self.targets, self.task
        if not isinstance(targets, range):
            for hand in hands:
                yield self._solve(hand, targets[0], counts)
            return
        all_flags: Iterable[bytes | None] = [None] * len(hands)
        if settles_ranges_at_once(len(hands[0]), self.rules, targets, task):
            all_flags = made_targets(hands, targets, self.rules, task)
        for hand, flags in zip(hands, all_flags, strict=True):
            counts["verdicts"] += flags is not None
            if flags is not None and task.goal == "one":
                counts["solvable"] += flags.count(1)
                if self.renderer is not None:
                    missing = list(compress(targets, flags.translate(_FLIP)))
                    yield _HandRow(hand, flags.count(1), None, missing, [])
            else:
                yield self._target_by_target(hand, targets, flags, counts)

    def _target_by_target(
        self, hand: Hand, targets: range, flags: bytes | None, counts: Counter[str]
    ) -> _HandRow:
        own: Counter[str] = Counter()
        missing, unknown = [], []
        for position, target in enumerate(targets):
            if flags is not None and not flags[position]:
                missing.append(target)
            elif not (result := self._solve(hand, target, own)).complete:
                unknown.append(target)
            elif result.status is Status.UNSOLVABLE:
                missing.append(target)
        counts += own
        solutions = own["solutions"] if self.task.goal == "count" else None
        return _HandRow(hand, own["solvable"], solutions, missing, unknown)

    def _solve(self, hand: Hand, target: Fraction | int, counts: Counter[str]) -> Result:
        result = Run(Puzzle(hand, Fraction(target), self.rules), self.task).result()
        if result.complete:
            counts["solvable"] += result.status is Status.SOLVED
            counts["solutions"] += result.count or 0
        else:
            counts["unknown"] += 1
        counts["verdicts"] += result.status is not Status.UNKNOWN
        return result
