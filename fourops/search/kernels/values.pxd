"""Exact values of any size, and the steps between them.

A value is held twice. `top` over `bottom` is the exact fraction, not reduced, since a gcd would
cost more than all the rest. Its residue modulo a prime serves as the hash: equal values have equal
residues, and one multiplication gives the residue of a step. A residue never decides that two
values are equal; the fractions do. A fraction too long for machine words is kept in Python's
integers.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

cdef extern from *:
    """
    typedef __int128 fourops_wide;
    typedef unsigned __int128 fourops_unsigned_wide;
    #define FOUROPS_PRIME ((UINT64_C(1) << 61) - 1)
    #define FOUROPS_SMALL (INT64_C(1) << 60)
    #define FOUROPS_EXACT_FLOATS (INT64_C(1) << 53)
    """
    ctypedef long long Wide "fourops_wide"
    ctypedef unsigned long long UnsignedWide "fourops_unsigned_wide"
    const uint64_t PRIME "FOUROPS_PRIME"
    # Machine words hold what is below this. It is less than PRIME, so only 0 has the residue 0.
    const int64_t SMALL "FOUROPS_SMALL"
    # Below this, whole numbers and their whole quotients are exact as floats.
    const int64_t EXACT_FLOATS "FOUROPS_EXACT_FLOATS"

cdef enum Way:
    # A step between x and y: x+y, x-y, y-x, x*y, x/y, y/x. Those before MULTIPLY build sums.
    # `Plan` lets no other in. A new one needs its case in `outcome`, `need` and `_big_outcome`,
    # and in the loops that count on these six: `_add_whole_steps`, `_may_step`, `_next_in_way`,
    # `Forms.step`, and the walks of `keys` and `wholes`.
    ADD, SUBTRACT, SUBTRACT_FROM, MULTIPLY, DIVIDE, DIVIDE_INTO

cdef enum Need:
    # What y must be, for a step from x to give a wanted value. The first two are False and True.
    NOTHING, ONE_VALUE, ANYTHING

cdef enum:
    BIG = 0
    WORK_BETWEEN_POLLS = 500_000

cdef struct Value:
    # Where `bottom` is BIG, `top` has the value's sign, and is SMALL plus its index in `bigs`.
    int64_t top
    int64_t bottom
    # Also 0 where the prime divides the numerator or the denominator, which only BIG ones allow.
    uint64_t residue
    # Of the residue. It is filled in only when the value is about to be an operand.
    uint64_t inverse


@cython.final
cdef class Arithmetic:
    cdef bint whole
    cdef bint keeps_inverses
    cdef int64_t least_step
    cdef int64_t least_operand
    cdef list bigs
    cdef object budget
    cdef public object on_poll
    cdef readonly int64_t work
    cdef int64_t next_poll
    cdef int64_t unreported_bytes

    cdef int read(self, top, bottom, Value* value) except -1
    cdef tuple ratio(self, const Value* value)
    cdef int big_outcome(
        self, Way way, const Value* x, const Value* y, Value* result
    ) except -1 nogil
    cdef int big_order(self, const Value* x, const Value* y) except -2 nogil
    cdef void forget(self, const Value* value) noexcept nogil
    cdef int poll(self) except -1 nogil
    cdef void* resized(self, void* block, size_t size, size_t growth) except NULL nogil


cdef void fill_inverses(Value* values, int64_t count) noexcept nogil


cdef inline int spend(Arithmetic arithmetic, int64_t work) except -1 nogil:
    """Count steps, and now and then look out for the deadline, the memory budget and Ctrl-C."""
    arithmetic.work += work
    return arithmetic.poll() if arithmetic.work > arithmetic.next_poll else 0


cdef inline uint64_t residue_sum(uint64_t x, uint64_t y) noexcept nogil:
    return min(x + y, x + y - PRIME)


cdef inline uint64_t residue_difference(uint64_t x, uint64_t y) noexcept nogil:
    return min(x - y, x - y + PRIME)


cdef inline uint64_t residue_product(uint64_t x, uint64_t y) noexcept nogil:
    cdef UnsignedWide product = <UnsignedWide>x * y
    return residue_sum(<uint64_t>product & PRIME, <uint64_t>(product >> 61))


cdef inline uint64_t residue_of(Way way, const Value* x, const Value* y) noexcept nogil:
    """That of `x way y`, provided that neither has the residue 0."""
    if way < MULTIPLY:
        if way == ADD:
            return residue_sum(x.residue, y.residue)
        if way == SUBTRACT:
            return residue_difference(x.residue, y.residue)
        return residue_difference(y.residue, x.residue)
    if way == DIVIDE_INTO:
        return residue_product(y.residue, x.inverse)
    return residue_product(x.residue, y.residue if way == MULTIPLY else y.inverse)


cdef inline void set_whole(Value* value, int64_t number) noexcept nogil:
    value.top, value.bottom = number, 1
    value.residue = <uint64_t>number + (PRIME & <uint64_t>(number >> 63))


cdef inline int order(Arithmetic arithmetic, const Value* x, const Value* y) except -2 nogil:
    """-1, 0 or 1 as x is less than, equal to or greater than y."""
    if x.bottom == BIG or y.bottom == BIG:
        return arithmetic.big_order(x, y)
    cdef Wide gap = <Wide>x.top * y.bottom - <Wide>y.top * x.bottom
    return (gap > 0) - (gap < 0)


cdef inline int is_equal(Arithmetic arithmetic, const Value* x, const Value* y) except -1 nogil:
    return (x.top == y.top and x.bottom == y.bottom) or order(arithmetic, x, y) == 0


cdef inline int outcome(
    Arithmetic arithmetic, Way way, const Value* x, const Value* y, int64_t least, Value* result
) except -1 nogil:
    """Whether `x way y` is defined, is whole if steps must be, and has a top of `least` or more."""
    cdef Wide top, bottom = 1
    if way == SUBTRACT_FROM:
        way, x, y = SUBTRACT, y, x
    elif way == DIVIDE_INTO:
        way, x, y = DIVIDE, y, x
    if way == DIVIDE and y.top == 0:
        return False
    if x.bottom == BIG or y.bottom == BIG:
        return arithmetic.big_outcome(way, x, y, result) and result.top >= least
    if arithmetic.whole:
        if way == MULTIPLY:
            top = <Wide>x.top * y.top
            if not -SMALL < top < SMALL:
                return arithmetic.big_outcome(way, x, y, result) and result.top >= least
        elif way == DIVIDE:
            if 0 < x.top < y.top or x.top % y.top:
                return False
            top = x.top // y.top
        else:
            top = x.top + y.top if way == ADD else x.top - y.top
            if not -SMALL < <int64_t>top < SMALL:
                return arithmetic.big_outcome(way, x, y, result) and result.top >= least
        set_whole(result, <int64_t>top)
        return result.top >= least
    if way == ADD:
        top, bottom = <Wide>x.top * y.bottom + <Wide>y.top * x.bottom, <Wide>x.bottom * y.bottom
        result.residue = residue_sum(x.residue, y.residue)
    elif way == SUBTRACT:
        top, bottom = <Wide>x.top * y.bottom - <Wide>y.top * x.bottom, <Wide>x.bottom * y.bottom
        result.residue = residue_difference(x.residue, y.residue)
    elif way == MULTIPLY:
        top, bottom = <Wide>x.top * y.top, <Wide>x.bottom * y.bottom
        result.residue = residue_product(x.residue, y.residue)
    else:
        top, bottom = <Wide>x.top * y.bottom, <Wide>x.bottom * y.top
        if y.top < 0:
            top, bottom = -top, -bottom
        result.residue = residue_product(x.residue, y.inverse)
    if not (-SMALL < top < SMALL and bottom < SMALL):
        return arithmetic.big_outcome(way, x, y, result) and result.top >= least
    result.top, result.bottom = <int64_t>top, <int64_t>bottom
    return result.top >= least


cdef inline int need(
    Arithmetic arithmetic, Way way, const Value* x, const Value* wanted, Value* y
) except -1 nogil:
    """The `Need` for `x way y` to be `wanted`. ANYTHING leaves out a y of 0 as a divisor."""
    cdef int64_t least = arithmetic.least_operand
    if way == ADD:
        return outcome(arithmetic, SUBTRACT_FROM, x, wanted, least, y)
    if way == SUBTRACT:
        return outcome(arithmetic, SUBTRACT, x, wanted, least, y)
    if way == SUBTRACT_FROM:
        return outcome(arithmetic, ADD, x, wanted, least, y)
    if x.top == 0:
        return ANYTHING if wanted.top == 0 and way != DIVIDE_INTO else NOTHING
    if way == MULTIPLY:
        return outcome(arithmetic, DIVIDE_INTO, x, wanted, least, y)
    if way == DIVIDE:
        return outcome(arithmetic, DIVIDE, x, wanted, least, y)
    return outcome(arithmetic, MULTIPLY, x, wanted, least, y)
