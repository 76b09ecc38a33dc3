"""Sets of exact fractions, and the two things done with them: extend one, and meet three.

A value is a row (numerator, denominator > 0) and is never reduced, since a gcd would cost more
than all the rest. Callers prove that both parts stay below 2^53 (see `bounds`). Then they convert
to floats exactly, so equal fractions have the same correctly rounded quotient, which is the hash.

A set is `values` in the order of insertion, and `slots`, an open-addressed index into it:
0 for empty, else the row plus 1. The number of slots is a power of two.
"""

import numpy as np
from numpy.typing import NDArray

from fourops.search.kernels.compiling import kernel

Rows = NDArray[np.int64]
Slots = NDArray[np.int32]

# In the order of `bounds.WAYS`, which is the plain search's.
ADD, SUBTRACT, SUBTRACT_FROM, MULTIPLY, DIVIDE, DIVIDE_INTO = range(6)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD = np.uint64(32)


@kernel("UniTuple(i8, 2)(i8, i8, i8, i8, i8, b1, i8)", inline=True)
def outcome(way: int, a: int, b: int, c: int, d: int, whole: bool, least: int) -> tuple[int, int]:
    """`a/b way c/d`, with the denominator 0 if it is undefined or no allowed step."""
    if way == ADD:
        top, bottom = a * d + c * b, b * d
    elif way == SUBTRACT:
        top, bottom = a * d - c * b, b * d
    elif way == SUBTRACT_FROM:
        top, bottom = c * b - a * d, b * d
    elif way == MULTIPLY:
        top, bottom = a * c, b * d
    else:
        top, bottom = (a * d, b * c) if way == DIVIDE else (b * c, a * d)
        if bottom < 0:
            top, bottom = -top, -bottom
        if whole and bottom > 1:
            quotient = int(top / bottom)
            top, bottom = quotient, int(quotient * bottom == top)
    return top, bottom if top >= least else 0


@kernel("UniTuple(i8, 2)(i8, i8, i8, i8, i8, b1, i8)", inline=True)
def need(way: int, a: int, b: int, c: int, d: int, whole: bool, least: int) -> tuple[int, int]:
    """The x for which `a/b way x` is c/d. The callers see to `0*x` and `0/x`, where any x does."""
    if way >= MULTIPLY and a == 0:
        return 0, 0
    if way == ADD:
        way = SUBTRACT_FROM
    elif way == SUBTRACT_FROM:
        way = ADD
    elif way == MULTIPLY:
        way = DIVIDE_INTO
    elif way == DIVIDE_INTO:
        way = MULTIPLY
    return outcome(way, a, b, c, d, whole, least)


@kernel("i8(i8[:, ::1], i4[::1], i8, i8)", inline=True)
def slot_of(values: Rows, slots: Slots, top: int, bottom: int) -> int:
    """The slot that holds this fraction, or the empty one where it would go."""
    quotient = top / bottom
    bits = np.float64(quotient).view(np.uint64)
    last = len(slots) - 1
    slot = int(np.int64((bits ^ bits >> _HALF_WORD) * _GOLDEN_RATIO >> _HALF_WORD)) & last
    while slots[slot]:
        row = slots[slot] - 1
        other_top, other_bottom = values[row, 0], values[row, 1]
        # Equal quotients put the cross products within 2^55, so to compare modulo 2^64 is exact.
        crossed = np.uint64(top) * np.uint64(other_bottom)
        if crossed == np.uint64(other_top) * np.uint64(bottom) and (
            quotient == other_top / other_bottom
        ):
            break
        slot = (slot + 1) & last
    return slot


@kernel("i8(i8[:, ::1], i4[::1], i8, i8[:, ::1], i8[:, ::1], b1, b1, i8)")
def extend(
    values: Rows,
    slots: Slots,
    count: int,
    first: Rows,
    second: Rows,
    backwards: bool,
    whole: bool,
    least: int,
) -> int:
    """Add each `x way y` to a set of `count` values, or backwards each need. Returns the count."""
    for way in range(6):
        for i in range(len(first)):
            a, b = first[i, 0], first[i, 1]
            for j in range(len(second)):
                if backwards:
                    top, bottom = need(way, a, b, second[j, 0], second[j, 1], whole, least)
                else:
                    top, bottom = outcome(way, a, b, second[j, 0], second[j, 1], whole, least)
                if bottom:
                    slot = slot_of(values, slots, top, bottom)
                    if not slots[slot]:
                        values[count, 0], values[count, 1] = top, bottom
                        count += 1
                        slots[slot] = count
    return count


@kernel("UniTuple(i8, 4)(i8[:, ::1], i4[::1], i8[:, ::1], i8[:, ::1], b1, b1, i8)")
def meet(
    values: Rows, slots: Slots, first: Rows, second: Rows, backwards: bool, whole: bool, least: int
) -> tuple[int, int, int, int]:
    """The first `x way y`, or backwards the first need, that is in the set.

    Returns the way and the rows of x, y and the value found; the way is -1 if there is none.
    """
    for way in range(6):
        for i in range(len(first)):
            a, b = first[i, 0], first[i, 1]
            for j in range(len(second)):
                if backwards:
                    top, bottom = need(way, a, b, second[j, 0], second[j, 1], whole, least)
                else:
                    top, bottom = outcome(way, a, b, second[j, 0], second[j, 1], whole, least)
                if bottom:
                    found = slots[slot_of(values, slots, top, bottom)]
                    if found:
                        return way, i, j, found - 1
    return -1, 0, 0, 0


@kernel("i8(i8)")
def slots_for(most_values: int) -> int:
    size = 2
    while size <= most_values:
        size *= 2
    return size
