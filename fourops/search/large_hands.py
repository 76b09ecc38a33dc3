"""The two methods for a large hand, as tasks that threads or a cluster share.

Meeting in the middle decides one target, and bitmaps hold many whole values at once. Importing this
fails where the kernels were not built.
"""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from contextvars import ContextVar, copy_context
from fractions import Fraction
from functools import lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple, TypeVar

from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression, Operation
from fourops.models.operators import ARRANGEMENT_LAWS, FOUR_OPERATORS, SUM, Law
from fourops.models.puzzle import Hand, Language, language_of
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget, report_share
from fourops.search.compiled import plan_for
from fourops.search.grammar import count_splits
from fourops.search.kernels.meeting import Approach, Meeting
from fourops.search.kernels.tables import Tables
from fourops.search.kernels.wholes import Wholes

Item = TypeVar("Item")
Done = TypeVar("Done")

# In the kernel's estimate of steps. Below this, sharing the work out takes longer than doing it.
_WORK_WORTH_SHARING = 2e7
_MOST_WORK_IN_A_CHUNK = 1e8
_LEAST_CHUNKS = 100
# One takes about 64 bytes, and they get a quarter of the memory.
_MEMORY_FOR_A_KEPT_NEED = 256
_SPLITS_WORTH_THREADS = 50_000
_SHARES_OF_A_LAST_PART = 16
# Each stage of the bitmaps takes about this many times as long as the one before.
_GROWTH_OF_STAGES = 1.6

# In a thread that runs a chunk. It is set once nobody waits for the result.
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class _Question(NamedTuple):
    hand: Hand
    rules: Rules
    target: Fraction | int
    is_absolute: bool

    def __str__(self) -> str:
        hand, signs = " ".join(map(str, self.hand)), "absolute" if self.is_absolute else "signed"
        return f"{hand} -> {self.target} ({self.rules.in_words()}; {signs})"


class LargeHand:
    """One hand under one set of rules. Its tables are kept from one target to the next."""

    def __init__(self, hand: Hand, language: Language, budget: Budget) -> None:
        """The hand is sorted, unless its order is fixed."""
        self._hand = hand
        self._language = language
        self._rules = language.rules
        self._budget = budget
        self._plan = plan_for(hand, language, budget)
        self._tables: list[Tables] = []
        self._meetings: dict[bool, Meeting] = {}

    @property
    def effort(self) -> int:
        return sum(tables.arithmetic.work for tables in self._tables)

    def solution(self, target: Fraction | int) -> Expression | None:
        """Any one, which need not have the fewest numbers."""
        question = _Question(self._hand, self._rules, target, is_absolute=False)
        if not takes_absolute_values(self._language):
            return self._answer(question)
        size = target if target >= 0 else -target
        found = self._answer(question._replace(target=size, is_absolute=True))
        if found is None or target >= 0:
            return found
        # This one may have no difference to turn round, although another has.
        return _negative_of(found) or self._answer(question)

    def sieve(self, stop: int) -> bytes:
        """A byte for each whole number below `stop`. It is 1 only if that number is made."""
        size = len(self._hand)
        # Different numbers hardly need quotients of large parts, but equal ones do.
        most_divided = size // 2 if 2 * len(set(self._hand)) > size else size
        # The margin leaves room for a product from which something is then taken away.
        wholes = self._wholes(stop + stop // 4, most_divided, regroups=_regroups(self._language))
        # The flags are copied once.
        self._budget.reserve(2 * stop)
        return wholes.flags(0, stop)

    def whole_values(self, limit: int) -> Wholes:
        """Every value, where `has_dense_values` and no step is past the limit."""
        # Regrouping may lead through a 0. Without the numbers that make it, the value is the same.
        may_pass_zero = self._rules.allows_step(0) or self._rules.use == "any"
        regroups = _regroups(self._language) and may_pass_zero
        return self._wholes(limit, len(self._hand), regroups=regroups, signed=True)

    def approach(self, question: _Question) -> Approach:
        most_kept = self._budget.memory // _MEMORY_FOR_A_KEPT_NEED
        return Approach(self.meeting(question.is_absolute), question.target, most_kept)

    def meeting(self, is_absolute: bool) -> Meeting:
        if is_absolute not in self._meetings:
            regroups = is_absolute and _regroups(self._language) and not self._rules.whole
            meeting = Meeting(self._new_tables(), is_absolute=is_absolute, regroups=regroups)
            self._meetings[is_absolute] = meeting
        return self._meetings[is_absolute]

    def _new_tables(self) -> Tables:
        tables = Tables(self._plan, self._hand, self._rules, self._budget, None)
        tables.arithmetic.on_poll = _stop_if_abandoned
        self._tables.append(tables)
        return tables

    def _answer(self, question: _Question) -> Expression | None:
        """Tasks are taken up in their order, so neither timing nor a stop changes the answer."""
        meeting = self.meeting(question.is_absolute)
        approach, work = self.approach(question), meeting.work
        if sum(work) < _WORK_WORTH_SHARING:
            return _first_in(approach, [range(len(work))])
        _, scheduler, checkpoint = self._budget.sharing
        done, digest = 0, ""
        if checkpoint is not None:
            # Another release may cut the work otherwise. Then it is done again.
            digest = blake2b(repr(meeting.tasks).encode(), digest_size=8).hexdigest()
            stored = checkpoint.done.get(str(question), {})
            done = stored["done"] if stored.get("tasks") == digest else 0
        chunks = list(_chunks(work, done))
        run = partial(_first_in, approach) if scheduler is None else partial(_remotely, question)
        left = total = sum(work[done:])
        with closing(self._shared(run, chunks, scheduler)) as outcomes:
            for chunk, solution in zip(chunks, outcomes, strict=True):
                if solution is not None:
                    return solution
                if checkpoint is not None:
                    checkpoint.note(str(question), {"tasks": digest, "done": chunk.stop})
                left -= sum(work[chunk.start : chunk.stop])
                report_share(1 - left / total)
        return None

    def _wholes(
        self, cap: int, most_divided: int, *, regroups: bool, signed: bool = False
    ) -> Wholes:
        rules = self._rules
        is_shared = count_splits(self._hand, rules) >= _SPLITS_WORTH_THREADS
        wholes = Wholes(
            self._new_tables(),
            cap,
            takes_zero=rules.allows_step(0),
            has_negatives=signed and rules.allows_step(-1) and "-" in rules.ops,
            regroups=regroups,
            most_divided=most_divided,
            shares=_SHARES_OF_A_LAST_PART if is_shared else 1,
        )

        def run(tasks: list[tuple[int, int, int]]) -> None:
            for task in tasks:
                wholes.run(task)

        count = len(wholes.stages)
        for at, stage in enumerate(wholes.stages):
            if not is_shared:
                run(stage)
                continue
            for done, _ in enumerate(self._shared(run, stage, None), 1):
                report_share(_GROWTH_OF_STAGES ** (at + done / len(stage) - count))
        return wholes

    def _shared(
        self, run: Callable[[list[Item]], Done], items: Iterable[Item], scheduler: str | None
    ) -> Generator[Done, None, None]:
        # It is slow to load, and most hands never get this far.
        from fourops.runtime.executors import Placement, map_chunks

        placement, abandoned = Placement(self._budget.sharing.jobs, scheduler), threading.Event()

        def run_here(chunk: list[Item]) -> Done:
            context = copy_context()
            context.run(_abandoned.set, abandoned)
            return context.run(run, chunk)

        job = run_here if scheduler is None else run
        try:
            yield from map_chunks(
                job, items, placement, 1, in_threads=True, watch=self._budget.check
            )
        finally:
            abandoned.set()


def _stop_if_abandoned() -> None:
    """Only the waiting thread learns of Ctrl-C, or that an earlier chunk has a solution."""
    if (abandoned := _abandoned.get()) is not None and abandoned.is_set():
        raise UnfinishedError("the search was stopped")


def takes_absolute_values(language: Language) -> bool:
    """Whether any solution can be written with no negative step, by turning differences round.

    `a-(b-c)` may then become `a+(c-b)`, so it takes both operators of a sum.
    """
    return language.keeps(Law.FREE_SIGNS | Law.SWAPS) and SUM in language.rules.ops


def has_dense_values(language: Language) -> bool:
    """Whether the values from 0 under whole steps tell all the values."""
    rules = language.rules
    has_no_negative_step = not rules.allows_step(-1) or "-" not in rules.ops
    return (
        rules.whole
        and not rules.negation
        and (has_no_negative_step or takes_absolute_values(language))
    )


def _regroups(language: Language) -> bool:
    """Whether the terms of a sum, and the factors of a product, may be grouped at will."""
    return language.keeps(ARRANGEMENT_LAWS) and language.rules.ops == FOUR_OPERATORS


def _negative_of(expression: Expression) -> Expression | None:
    """With one difference turned round; None if it has none.

    >>> _negative_of(Operation("+", 2, Operation("-", 5, 1)))
    Operation(operator='-', left=Operation(operator='-', left=1, right=5), right=2)
    """
    if not isinstance(expression, Operation):
        return None
    operator, left, right = expression
    if operator == "-":
        return Operation("-", right, left)
    if (turned := _negative_of(left)) is not None:
        return Operation("-" if operator == "+" else operator, turned, right)
    if (turned := _negative_of(right)) is None:
        return None
    return Operation("-", turned, left) if operator == "+" else Operation(operator, left, turned)


def _chunks(work: Sequence[float], start: int) -> Iterator[range]:
    """The tasks from `start` on, in runs of about equal work."""
    enough, so_far = min(sum(work) / _LEAST_CHUNKS, _MOST_WORK_IN_A_CHUNK), 0.0
    for task in range(start, len(work)):
        so_far += work[task]
        if so_far >= enough or task == len(work) - 1:
            yield range(start, task + 1)
            start, so_far = task + 1, 0.0


def _first_in(approach: Approach, chunks: list[range]) -> Expression | None:
    solutions = (approach.solution(task) for chunk in chunks for task in chunk)
    return next((solution for solution in solutions if solution is not None), None)


_remote_lock = threading.Lock()


def _remotely(question: _Question, chunks: list[range]) -> Expression | None:
    """On a cluster's worker, whose threads share the tables of the latest hand."""
    with _remote_lock:
        approach = _remote_approach(question)
    return _first_in(approach, chunks)


@lru_cache(maxsize=1)
def _remote_approach(question: _Question) -> Approach:
    return _remote_hand(question.hand, question.rules).approach(question)


@lru_cache(maxsize=1)
def _remote_hand(hand: Hand, rules: Rules) -> LargeHand:
    return LargeHand(hand, language_of(rules, hand), Budget())
