"""Drives the one-call kernels. They try things in the plain search's order, so both give the very
same expression, and nobody can tell which one answered.
"""

import threading
from fractions import Fraction
from functools import cache

import numpy as np

from fourops.models.expression import Expression
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules, Use
from fourops.search.bounds import (
    MOST_IN_A_SMALL_HAND,
    WAYS,
    WEIGHT_LIMIT,
    NotForKernelsError,
    step_arguments,
    weight,
)
from fourops.search.grammar import halvings, sub_hands
from fourops.search.kernels import small
from fourops.search.kernels.core import Rows
from fourops.search.tables import operation

_PADDING = (0,) * MOST_IN_A_SMALL_HAND


class _Workspace(threading.local):
    """This thread's sets. Pages that are never touched cost nothing."""

    def __init__(self) -> None:
        self.arenas = (
            np.empty((3 * small.ROWS_FOR_A_HAND, 2), np.int64),
            np.empty(3 * small.SLOTS_FOR_A_HAND, np.int32),
            np.zeros((small.MASKS + small.REMEMBERED, 5), np.int64),
        )
        self.plan = np.zeros((2 * MOST_IN_A_SMALL_HAND, 4), np.int64)
        self.hand: Hand = ()
        self.steps = ""


_workspace = _Workspace()


class SmallHand:
    """A sorted hand whose weight, with the target's, is within the kernels' bound."""

    def __init__(self, hand: Hand, rules: Rules) -> None:
        work = _workspace
        arenas = work.arenas
        if (other_steps := work.steps != rules.steps) or work.hand != hand:
            work.hand = ()
            small.deal(*arenas, hand + _PADDING[len(hand) :], len(hand), other_steps)
            work.hand, work.steps = hand, rules.steps
        self._hand = hand
        self._rules = rules
        splits, hands = _masks(tuple(map(hand.index, hand)), rules.use)
        self._state = (*arenas, splits, *step_arguments(rules), hands)

    def first(self, target: Fraction | int) -> Expression | None:
        """A solution with the fewest numbers."""
        plan = _workspace.plan
        planned = small.solve(*self._state, *target.as_integer_ratio(), plan)
        if planned == small.UNDECIDED:
            raise NotForKernelsError
        if planned == small.NONE:
            return None
        built: list[Expression] = [0] * planned
        for mask, _, way, side in plan[planned - 1 :: -1].tolist():
            planned -= 1
            if mask & (mask - 1):
                built[planned] = operation(WAYS[way], built[side], built[side + 1])
            else:
                built[planned] = self._hand[mask.bit_length() - 1]
        return built[0]

    def nearest_miss(self, target: Fraction) -> Expression:
        """For a target that the hand does not make. Only whole steps have a kernel for it."""
        if (
            not self._rules.whole
            or weight(self._hand, abs(target.numerator) + small.DISTANCES_TRIED) >= WEIGHT_LIMIT
        ):
            raise NotForKernelsError
        value = small.nearest(*self._state, target.numerator, _workspace.plan)
        if weight(self._hand, value) >= WEIGHT_LIMIT:
            raise NotForKernelsError
        miss = self.first(value)
        assert miss is not None
        return miss


@cache
def _masks(pattern: Hand, use: Use) -> tuple[Rows, Rows]:
    """The splits of each mask, and the hands to try, for a hand with this pattern of repeats."""

    def mask_of(numbers: Hand) -> int:
        # Always the first copies of a number, so that equal sub-hands share one set.
        return sum(1 << first + numbers[:at].count(first) for at, first in enumerate(numbers))

    splits = np.zeros((small.MASKS, small.MASKS // 2, 2), np.int64)
    for hand in sub_hands(pattern, Rules(use="any")):
        for index, sides in enumerate(halvings(hand)):
            splits[mask_of(hand), index] = list(map(mask_of, sides))
    return splits, np.array(list(map(mask_of, sub_hands(pattern, Rules(use=use)))), np.int64)
