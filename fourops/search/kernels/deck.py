"""Kernels that settle a range of targets for many hands, which share the sets of their sub-hands.

Sets lie end to end in `values`; set s has the rows from `ends[s]` to `ends[s + 1]`. Row h of
`smalls` and `larges` gives the two sets of each split of hand h; -1 marks a repeated split.
"""

import numpy as np
from numpy.typing import NDArray

from fourops.search.kernels.compiling import kernel
from fourops.search.kernels.core import Rows, Slots, extend, outcome, slots_for

Marks = NDArray[np.bool_]
"""A flag for each target, then one spare that takes every value out of range."""


@kernel("i8(i8[:, ::1], i4[::1], i8[::1], i8, i8[:, ::1], i8[:, ::1], b1, i8)")
def tabulate(
    values: Rows,
    scratch: Slots,
    ends: Rows,
    first_set: int,
    smalls: Rows,
    larges: Rows,
    whole: bool,
    least: int,
) -> int:
    """Build a set for each hand, while `values` has room. Returns how many were built."""
    for hand in range(len(smalls)):
        most = 0
        for split in range(smalls.shape[1]):
            small, large = smalls[hand, split], larges[hand, split]
            if small >= 0:
                most += 6 * (ends[small + 1] - ends[small]) * (ends[large + 1] - ends[large])
        start = ends[first_set + hand]
        if start + most > len(values):
            return hand
        slots = scratch[: slots_for(most)]
        for slot in range(len(slots)):
            slots[slot] = 0
        count = 0
        for split in range(smalls.shape[1]):
            small, large = smalls[hand, split], larges[hand, split]
            if small >= 0:
                first = values[ends[small] : ends[small + 1]]
                second = values[ends[large] : ends[large + 1]]
                count = extend(values[start:], slots, count, first, second, False, whole, least)
        ends[first_set + hand + 1] = start + count
    return len(smalls)


@kernel("void(b1[::1], i8, i8)", inline=True)
def _mark(marks: Marks, lowest: int, value: int) -> None:
    # As an unsigned number, a value below the range is far above it.
    marks[min(np.uint64(value - lowest), np.uint64(len(marks) - 1))] = True


@kernel("void(b1[::1], i8, i8, i8)", inline=True)
def _mark_if_whole(marks: Marks, lowest: int, top: int, bottom: int) -> None:
    quotient = int(top / bottom)
    if quotient * bottom == top:
        _mark(marks, lowest, quotient)


@kernel("void(b1[::1], i8, i8[:, ::1], i8[:, ::1])")
def _mark_positive_outcomes(marks: Marks, lowest: int, first: Rows, second: Rows) -> None:
    """Countdown's case. The sets are sorted, so each way scans only what can land in range."""
    highest = lowest + len(marks) - 2
    ys = second[:, 0]
    near, multiples = 0, 0
    for x in first[:, 0]:
        for y in ys:
            if x * y > highest:
                break
            _mark(marks, lowest, x * y)
        while near < len(ys) and ys[near] < x - highest:
            near += 1
        for y in ys[near:]:
            if y > x + highest:
                break
            _mark(marks, lowest, x + y)
            _mark(marks, lowest, abs(x - y))
        for y in ys:
            if y * lowest > x:
                break
            _mark_if_whole(marks, lowest, x, y)
        while multiples < len(ys) and ys[multiples] < x * lowest:
            multiples += 1
        for y in ys[multiples:]:
            if y > x * highest:
                break
            _mark_if_whole(marks, lowest, y, x)


@kernel("void(i8[:, ::1], i8[::1], i8[:, ::1], i8[:, ::1], b1, b1, i8, i8, b1[:, ::1])")
def mark(
    values: Rows,
    ends: Rows,
    smalls: Rows,
    larges: Rows,
    use_any: bool,
    whole: bool,
    least: int,
    lowest: int,
    marks: Marks,
) -> None:
    """Flag the targets from `lowest` up that each hand makes. Positive sets must be sorted."""
    positive = least == 1 and lowest >= 1
    for hand in range(len(smalls)):
        made = marks[hand]
        for split in range(smalls.shape[1]):
            small, large = smalls[hand, split], larges[hand, split]
            if small < 0:
                continue
            first = values[ends[small] : ends[small + 1]]
            second = values[ends[large] : ends[large + 1]]
            if use_any:
                # Every sub-hand is a side of some split.
                for side in (first, second):
                    for i in range(len(side)):
                        if not whole:
                            _mark_if_whole(made, lowest, side[i, 0], side[i, 1])
                        elif positive and side[i, 0] >= lowest + len(made):
                            break
                        else:
                            _mark(made, lowest, side[i, 0])
            if positive:
                _mark_positive_outcomes(made, lowest, first, second)
                continue
            for way in range(6):
                for i in range(len(first)):
                    a, b = first[i, 0], first[i, 1]
                    for j in range(len(second)):
                        top, bottom = outcome(way, a, b, second[j, 0], second[j, 1], whole, least)
                        if bottom:
                            _mark_if_whole(made, lowest, top, bottom)
