"""Which targets of a range each of many hands makes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain

from fourops.models.errors import UnfinishedError
from fourops.models.language import Language, language_of
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.choosing import exhaustive_search_for, kernels_take
from fourops.search.exhaustive import ExhaustiveSearch

_MOST_BYTES_SHARED = 100 << 20


def targets_made_by(
    hands: Sequence[Hand], targets: range, rules: Rules, budget_for: Callable[[int], Budget]
) -> Iterator[bytes | None]:
    """For each hand, a byte for each target that is 1 if it is made; None if the budget ran out.

    The hands have one size. `budget_for` gives a new budget for so many of them.
    """
    language = language_of(rules, set(chain.from_iterable(hands)))
    search_for: Callable[[Hand, Language, Budget], ExhaustiveSearch] = exhaustive_search_for
    if kernels_take(language):
        from fourops.search.compiled import CompiledSearch, TableCaches, countdown

        budget = budget_for(len(hands))
        if countdown.takes(hands, targets, rules):
            with suppress(UnfinishedError, MemoryError):
                yield from countdown.made_targets(hands, targets, rules, budget)
                return
        caches = TableCaches(min(budget.memory // 8, _MOST_BYTES_SHARED), len(hands[0]) - 1)
        search_for = partial(CompiledSearch, caches=caches)
    for hand in hands:
        flags = None
        with (
            suppress(UnfinishedError, MemoryError),
            closing(search_for(hand, language, budget_for(1))) as search,
        ):
            flags = search.made_targets(targets)
        yield flags
