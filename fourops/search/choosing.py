"""Picks the kernels where they were built and know the rules, and the plain search otherwise."""

import sys
from functools import lru_cache

from fourops.models.language import Language
from fourops.models.laws import Law
from fourops.models.puzzle import Hand
from fourops.models.support import Support
from fourops.runtime.budget import Budget
from fourops.search.exhaustive import ExhaustiveSearch
from fourops.search.plain import PlainSearch
from fourops.search.shortcuts.pooling import can_pool
from fourops.search.tallies import Tallies

try:
    from fourops.search.compiled import CompiledSearch
except ImportError:
    HAS_KERNELS = False
else:
    HAS_KERNELS = True

# The kernels have arithmetic of their own, hash values by their residues, and know no limits
# that parts must share.
_KERNELS_SUPPORT = Support()
_KERNELS_NEED = Law.RESIDUES | Law.LOCAL
# About two seconds of the plain search.
_HEAVY_EFFORT = 1_000_000


class _MissingKernelsNotice:
    """Said once, when the plain search has done enough for the kernels to be missed."""

    def __init__(self) -> None:
        self._effort = 0

    def add(self, effort: int) -> None:
        self._effort += effort
        if self._effort - effort < _HEAVY_EFFORT <= self._effort:
            from fourops.runtime.notices import warn_once

            advice = (
                "they cannot be built on Windows, so for large hands install fourops in WSL"
                if sys.platform == "win32"
                else "install GCC or Clang and Python's headers, and then fourops again"
            )
            warn_once(f"fourops: the search kernels were not built, so this is slow; {advice}")


_notice = _MissingKernelsNotice()


def kernels_take(language: Language) -> bool:
    return HAS_KERNELS and _suits_kernels(language)


def exhaustive_search_for(hand: Hand, language: Language, budget: Budget) -> ExhaustiveSearch:
    """The hand is sorted, unless its order is fixed."""
    if kernels_take(language):
        return CompiledSearch(hand, language, budget)
    search = PlainSearch(hand, language.rules, budget, pooled=can_pool(language.rules))
    if _suits_kernels(language):
        search.tables.on_effort = _notice.add
    return search


def tallies_for(budget: Budget) -> Tallies:
    if not HAS_KERNELS:
        return Tallies(budget)
    from fourops.search.kernels import tallies

    return tallies.Tallies(budget)


@lru_cache(maxsize=64)
def _suits_kernels(language: Language) -> bool:
    is_known = language.has_plain_numbers and _KERNELS_SUPPORT.lacks(language.rules) is None
    return is_known and language.keeps(_KERNELS_NEED)
