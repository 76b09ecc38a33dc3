"""Deals new puzzles: seeded, with no repeats, and each with its verdict."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from fourops.apps.data.deck import Deck, deals, has_quick_verdicts, is_refuted, shuffled
from fourops.apps.data.layout import Reading
from fourops.apps.data.renderer import Kind, columns_of
from fourops.apps.data.rule_columns import for_other_files
from fourops.apps.data.source import read_puzzles
from fourops.apps.data.summary import Seen, hand_key
from fourops.apps.play.rating import (
    LEVELS,
    MOST_SOLUTIONS_WEIGHED,
    can_rate,
    rating_of,
    require_ratable_size,
)
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError, UnfinishedError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import Puzzle
from fourops.models.records import in_json
from fourops.models.result import Result, Status, fields_of
from fourops.notation.printer import explain
from fourops.runtime.executors import Placement, Progress, map_chunks

_AnyResult = TypeVar("_AnyResult", bound=Result)


@dataclass(frozen=True)
class Dealt(Result):
    """A puzzle from `generate`. One with no solution, or over six numbers, has no difficulty."""

    difficulty: float | None = None
    level: int | None = None
    steps: tuple[str, ...] | None = in_json("if set", default=None)
    """Those of the solution, if they were asked for."""
    prompt: str | list[dict[str, str]] | None = in_json("if set", default=None, hash=False)
    """If it was asked for: a text, or a list of chat messages."""


def _as_dealt(result: Result) -> Dealt:
    return result if isinstance(result, Dealt) else Dealt(**fields_of(result))


def rated(result: Result, task: Task) -> Dealt:
    """With its easiest solution. It has a `message` if time or memory ran out."""
    if isinstance(result, Dealt):
        return result
    dealt = _as_dealt(result)
    if result.status is not Status.SOLVED or result.message or not can_rate(len(result.numbers)):
        return dealt
    rating = rating_of(Puzzle(result.numbers, result.target, result.rules), task)
    if rating.solution is None or rating.tree is None:
        return replace(dealt, complete=False, message=rating.message)
    return replace(
        dealt,
        solutions=(rating.solution,),
        trees=(rating.tree,),
        count=rating.count or result.count,
        difficulty=rating.difficulty,
        level=rating.level,
    )


def with_ratings(results: Sequence[Result], task: Task, placement: Placement) -> list[Dealt]:
    with closing(map_chunks(partial(_rate_each, task), results, placement)) as chunks:
        return [require_verdict(dealt) for chunk in chunks for dealt in chunk]


def _with_steps(dealt: Dealt) -> Dealt:
    return replace(dealt, steps=tuple(explain(dealt.trees[0])) if dealt.trees else ())


def require_verdict(result: _AnyResult) -> _AnyResult:
    """Skipping a puzzle that ran out of time would make a set depend on the machine's speed."""
    if result.message is not None:
        puzzle = Puzzle(result.numbers, result.target, result.rules)
        raise UnfinishedError(f"no verdict on {puzzle.in_words()}: {result.message}")
    return result


def _rate_each(task: Task, results: list[Result]) -> list[Dealt]:
    return [rated(result, task) for result in results]


DEFAULT_TEMPLATE = (
    "Using the numbers [{numbers}], write an expression that equals {target}. {rules} "
    "Put the expression between <answer> and </answer>. "
    'If there is none, put "no solution" there.'
)
_NAMES = ("numbers", "target", "rules")
# Other braces, as in `\boxed{}` or in JSON, are text.
_FIELD = re.compile(r"\{(\{\w*\})\}|\{( *[^\W\d]\w*(?:[.!:\[][^{}\s\"']+)? *)\}")


@dataclass(frozen=True)
class Prompter:
    template: str
    rules: str
    """In sentences."""
    chat: bool

    def __post_init__(self) -> None:
        if not isinstance(self.template, str):
            raise InputError.about_value("`prompt`", self.template, "give a text")
        names = [field[2] for field in _FIELD.finditer(self.template) if field[2]]
        for name in names:
            if name not in _NAMES:
                raise InputError(
                    f"`prompt` cannot fill in {quoted(f'{{{name}}}')}; use {{numbers}}, {{target}} "
                    "or {rules}, or double the braces to keep them as text"
                )
        if "numbers" not in names and "target" not in names:
            raise InputError(
                '`prompt` has neither {numbers} nor {target}; put them in, or give "default"'
            )

    def __call__(self, result: Result) -> Dealt:
        numbers = ", ".join(map(str, result.numbers))
        values = {"numbers": numbers, "target": str(result.target), "rules": self.rules}
        text = _FIELD.sub(lambda field: field[1] or values[field[2]], self.template)
        prompt = [{"role": "user", "content": text}] if self.chat else text
        return replace(_as_dealt(result), prompt=prompt)


# Work is counted in plain deals and not in seconds, so that a seed ends alike on every machine.
MOST_FRUITLESS_WORK = 100_000
_WORK_OF_A_LISTING = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    decks: Sequence[Deck]
    """One for each size of hand."""
    count: int
    seed: int
    unsolvable: float
    levels: range | None
    unique: bool
    shuffle: bool
    explain: bool
    task: Task
    placement: Placement
    takes_fewer: bool = False
    """Whether all that the decks have will do, if that is less than `count`."""
    prompter: Prompter | None = None

    def __post_init__(self) -> None:
        count, share = self.count, self.unsolvable
        if not isinstance(count, int) or count < 1:
            raise InputError.about_value("n", count, "give a whole number from 1")
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise InputError.about_value("unsolvable", share, "give a share from 0 to 1")
        if self.levels is not None:
            if self.levels[0] not in LEVELS or self.levels[-1] not in LEVELS:
                raise InputError(
                    f"a level is out of range; give {LEVELS[0]} to {LEVELS[-1]}", field="level"
                )
            require_ratable_size(self.decks[-1].size)
        if self.shuffle and self.decks[0].rules.order == "fixed":
            raise InputError(
                '`shuffle` would change a puzzle with `order="fixed"`; leave it out',
                field="shuffle",
            )
        if count > (most := sum(deck.puzzle_count for deck in self.decks)):
            raise InputError(
                f"the deck has too few puzzles: only {most:,}; ask for fewer, or widen it"
            )

    @property
    def columns(self) -> Mapping[str, Kind]:
        columns = columns_of(Result)
        if self.levels is not None or self.explain:
            columns |= columns_of(Dealt, only="difficulty level")
        if self.explain:
            columns |= columns_of(Dealt, only="steps")
        if self.prompter is not None:
            columns["prompt"] = "chat" if self.prompter.chat else "text"
        return columns


class _Draw(NamedTuple):
    """What one deck gave."""

    kept: list[Result]
    fruitless_deals: int = 0
    """How many it ended with, if it gave up before the deck ran out."""

    def found(self, status: Status) -> int:
        return sum(result.status is status for result in self.kept)


def generate_puzzles(
    request: Request, excluded: Seen | None, on_progress: Progress | None
) -> list[Result]:
    kept = [result for draw in _draws(request, excluded, on_progress) for result in draw.kept]
    # Otherwise the rarer verdict would gather at the end.
    random.Random(f"order {request.seed}").shuffle(kept)
    if request.explain:
        kept = [_with_steps(each) for each in with_ratings(kept, request.task, request.placement)]
    if request.shuffle:
        chance = random.Random(f"shuffle {request.seed}")
        kept = [
            replace(each, numbers=tuple(chance.sample(each.numbers, len(each.numbers))))
            for each in kept
        ]
    if request.prompter is not None:
        # In place, so that a large set is not held twice.
        for at, each in enumerate(kept):
            kept[at] = request.prompter(each)
    return kept


def _draws(request: Request, excluded: Seen | None, on_progress: Progress | None) -> list[_Draw]:
    """An even share from each deck. What one lacks, the others make up."""
    # Not `round`, which takes a half to the even side, and so would deal other puzzles for a seed.
    unsolvable = math.floor(request.count * request.unsolvable + 0.5)
    wanted = {Status.SOLVED: request.count - unsolvable, Status.UNSOLVABLE: unsolvable}
    draws = [_Draw([]) for _ in request.decks]
    room = {status: [count] * len(draws) for status, count in wanted.items()}
    fruitless_deals = 0

    def report(found_here: int) -> None:
        if on_progress is not None:
            elsewhere = sum(len(draw.kept) for draw in draws) - len(draws[at].kept)
            on_progress(min(elsewhere + found_here, request.count), request.count)

    while sum(len(draw.kept) for draw in draws) < sum(wanted.values()):
        for status, count in wanted.items():
            if (found := sum(room[status])) < count:
                if not request.takes_fewer:
                    raise _too_few(request, status, f"{found:,} of {count:,}", fruitless_deals)
                wanted[status] = found
        shares = {status: _even_shares(count, room[status]) for status, count in wanted.items()}
        for at, deck in enumerate(request.decks):
            share = Counter({status: shares[status][at] for status in wanted})
            if any(share[status] != draws[at].found(status) for status in wanted):
                draws[at] = _draw(request, deck, share, excluded, report)
                fruitless_deals += draws[at].fruitless_deals
                for status in wanted:
                    if (found := draws[at].found(status)) < share[status]:
                        room[status][at] = found
    return draws


def _even_shares(total: int, room: list[int]) -> list[int]:
    shares = [0] * len(room)
    for done, at in enumerate(sorted(range(len(room)), key=room.__getitem__)):
        shares[at] = min(room[at], total // (len(room) - done))
        total -= shares[at]
    return shares


def _draw(
    request: Request,
    deck: Deck,
    wanted: Counter[Status],
    excluded: Seen | None,
    report: Callable[[int], None],
) -> _Draw:
    if not wanted.total():
        return _Draw([])
    lacking = wanted.copy()
    kept: list[Result] = []
    fruitless_deals = fruitless_work = 0
    positions = shuffled(deck.puzzle_count, request.seed)
    if excluded is not None:
        positions = (
            at for at in positions if excluded.other_row(hand_key(deck.puzzle_at(at))) is None
        )
    task, placement = request.task, request.placement
    dealt = deals(
        deck, positions, wanted.total(), lambda: lacking[Status.UNSOLVABLE] > 0, task, placement
    )
    judge = _Judge(deck, task, request.levels, request.unique, frozenset(+wanted))
    with closing(map_chunks(judge, dealt, placement)) as chunks:
        for passed_over, result, work in chain.from_iterable(chunks):
            to_give_up = math.ceil((MOST_FRUITLESS_WORK - fruitless_work) / judge.least_work)
            if passed_over >= to_give_up:
                return _Draw(kept, fruitless_deals + to_give_up)
            fruitless_deals += passed_over + 1
            fruitless_work += passed_over * judge.least_work + work
            if result is not None and lacking[require_verdict(result).status]:
                lacking[result.status] -= 1
                kept.append(result)
                fruitless_deals = fruitless_work = 0
                report(len(kept))
                if not lacking.total():
                    break
            if fruitless_work >= MOST_FRUITLESS_WORK:
                return _Draw(kept, fruitless_deals)
    return _Draw(kept)


def _too_few(request: Request, status: Status, found: str, fruitless_deals: int) -> InputError:
    kind = "unsolvable puzzles"
    if status is Status.SOLVED:
        kind = "solvable puzzles"
        if (levels := request.levels) is not None:
            span = f"{levels[0]}..{levels[-1]}" if len(levels) > 1 else levels[0]
            kind += f" of level {span}"
        if request.unique:
            kind += " with one solution"
    if fruitless_deals:
        found += f", then none in {fruitless_deals:,} deals"
    return InputError(f"the deck has too few {kind}: found {found}; ask for fewer, or widen it")


def puzzles_in(paths: Sequence[Path], decks: Sequence[Deck], game: Game) -> Iterator[Puzzle]:
    """The puzzles in these files. A row with no target or rules of its own has the deck's."""
    game = for_other_files(game._replace(name=None, overrides=()))
    targets = decks[0].targets
    if len(targets) == 1 and targets[0].denominator == 1:
        size = decks[0].size if len(decks) == 1 else None
        game = game._replace(target=int(targets[0]), hand_size=size)
    for path in paths:
        yield from read_puzzles(path, Reading(game, wants_prose_rules=False))


@dataclass(frozen=True)
class _Judge:
    """What a worker does with deals."""

    deck: Deck
    task: Task
    levels: range | None
    unique: bool
    wanted: frozenset[Status]

    @property
    def least_work(self) -> int:
        return _WORK_OF_A_LISTING if self.unique or self.levels is not None else 1

    def __call__(self, deals: list[tuple[int, int]]) -> list[tuple[int, Result | None, int]]:
        task = replace(self.task, goal="count", limit=2) if self.unique else self.task
        screens = Status.UNSOLVABLE not in self.wanted and has_quick_verdicts(self.deck, task)
        judged: list[tuple[int, Result | None, int]] = []
        for position, passed_over in deals:
            puzzle = self.deck.puzzle_at(position)
            if screens and is_refuted(puzzle, task):
                judged.append((passed_over, None, self.least_work))
            else:
                judged.append((passed_over, *self._judge(puzzle, task)))
        return judged

    def _judge(self, puzzle: Puzzle, task: Task) -> tuple[Result | None, int]:
        """The result, if it is of a wanted kind or is unfinished; and the work that it took."""
        result, work = Run(puzzle, task).result(), self.least_work
        fits = not (self.unique and (result.count or 0) > 1)
        if fits and self.levels is not None:
            result = rated(result, task)
            if result.level is not None:
                fits = result.level in self.levels
                work += result.count or MOST_SOLUTIONS_WEIGHED
        if result.message is None and not (fits and result.status in self.wanted):
            return None, work
        # Without the timing, the same seed gives the same bytes.
        return replace(result, seconds=0.0, statistics={}), work
