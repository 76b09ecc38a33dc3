"""The parts of a hand and their splits, as arrays. The kernels know no more of the rules."""

cimport cython
from libc.stdint cimport int32_t, uint8_t

from fourops.search.kernels.values cimport Way

cdef enum:
    MOST_NUMBERS = 20
    MOST_WAYS = 6

cdef struct Part:
    int32_t first_split
    int32_t end_split
    # Roughly how many values it makes.
    double estimate
    uint8_t size
    # With `leads`, it tells apart the parts that have the same numbers.
    # The least precedence of its last step: 0 where it may have brackets, and at most 3.
    uint8_t binding
    # Whether its first number may be negated.
    uint8_t leads
    # Where its numbers stand in the hand.
    uint8_t positions[MOST_NUMBERS]

cdef struct Split:
    int32_t small
    int32_t large
    uint8_t way_count
    # Whether sums and products also stand for their mirror images.
    uint8_t mirrored
    # Each `Way` is read as `small way large`.
    uint8_t ways[MOST_WAYS]
    uint8_t large_is_left[MOST_WAYS]


@cython.final
cdef class Plan:
    cdef Part* parts
    cdef Split* splits
    cdef int32_t part_count
    # The parts that are whole expressions come first, those with the fewest numbers at the front.
    cdef int32_t root_count


cdef object operation(Way way, bint large_is_left, small, large)
