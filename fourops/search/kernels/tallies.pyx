"""Positive values, each with a count: the classes of `search/counts.py`, in machine words.

A count has 128 bits. docs/counting.md shows that none of twenty numbers needs more.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free

from fourops.models.rules import Rules

from fourops.search.kernels.sets cimport (
    ABSENT, ValueSet, add, find, finish, free_set, may_hold, new_set,
)
from fourops.search.kernels.values cimport (
    ADD, BIG, DIVIDE, DIVIDE_INTO, MULTIPLY, SUBTRACT, SUBTRACT_FROM, Arithmetic, UnsignedWide,
    Value, Way, outcome, residue_of, spend,
)

ctypedef UnsignedWide Count

cdef dict WAYS = {
    "+": ADD, "-": SUBTRACT, "r-": SUBTRACT_FROM, "*": MULTIPLY, "/": DIVIDE, "r/": DIVIDE_INTO,
}
cdef Way[6] REVERSED = [ADD, SUBTRACT_FROM, SUBTRACT, MULTIPLY, DIVIDE_INTO, DIVIDE]
# If `x way y` is z, then `x UNDONE[way] z` is y.
cdef Way[6] UNDONE = [SUBTRACT_FROM, SUBTRACT, ADD, DIVIDE_INTO, DIVIDE, MULTIPLY]


@cython.final
cdef class Tallies:
    cdef Arithmetic arithmetic

    def __init__(self, budget):
        self.arithmetic = Arithmetic(Rules(), budget)

    @property
    def effort(self):
        return self.arithmetic.work

    def new(self, Tally wanted=None):
        return Tally(self.arithmetic, wanted)


@cython.final
cdef class Tally:
    cdef Arithmetic arithmetic
    cdef Tally wanted
    cdef ValueSet* values
    # One for each row of `values`.
    cdef Count* counts
    cdef int64_t capacity

    def __init__(self, Arithmetic arithmetic, Tally wanted):
        self.arithmetic, self.wanted = arithmetic, wanted
        self.values = new_set(arithmetic, 0)

    def __dealloc__(self):
        free_set(self.values)
        free(self.counts)

    def add(self, number):
        cdef Value value
        if number > 0:
            self.arithmetic.read(number.numerator, number.denominator, &value)
            self._add(&value, 1)

    def add_all(self, Tally other, times):
        cdef Count weight = _as_count(times)
        cdef const Value* value
        cdef int64_t row
        with nogil:
            for row in range(other.values.count):
                spend(self.arithmetic, 1)
                value = &other.values.values[row]
                if self.wanted is None or self.wanted._row_of(value) != ABSENT:
                    self._add(value, weight * other.counts[row])

    def add_steps(self, ways, Tally xs, Tally ys, times):
        cdef Count weight = _as_count(times)
        cdef bint swaps = xs.values.count > ys.values.count
        cdef Way way
        if swaps:
            xs, ys = ys, xs
        for name in ways:
            way = REVERSED[WAYS[name]] if swaps else WAYS[name]
            with nogil:
                if self.wanted is None:
                    self._add_every_step(way, xs, ys, weight)
                else:
                    self._add_wanted_steps(way, xs, ys, weight)

    def finish(self, int divisor=1):
        cdef int64_t row
        self.wanted = None
        if divisor > 1:
            for row in range(self.values.count):
                self.counts[row] //= divisor
        finish(self.arithmetic, self.values)

    def count_of(self, number):
        cdef Value value
        self.arithmetic.read(number.numerator, number.denominator, &value)
        cdef int64_t row = self._row_of(&value)
        return 0 if row == ABSENT else _as_integer(self.counts[row])

    def matches(self, Tally other):
        cdef Count total = 0
        cdef int64_t row, other_row
        if self.values.count > other.values.count:
            return other.matches(self)
        spend(self.arithmetic, self.values.count)
        for row in range(self.values.count):
            other_row = other._row_of(&self.values.values[row])
            if other_row != ABSENT:
                total += self.counts[row] * other.counts[other_row]
        return _as_integer(total)

    def repeated(self, name, int copies):
        cdef Tally tally = Tally(self.arithmetic, None)
        cdef Way way = WAYS[name]
        cdef Value result, so_far
        cdef int64_t row
        for row in range(self.values.count):
            spend(self.arithmetic, copies)
            result = self.values.values[row]
            for _ in range(copies - 1):
                so_far = result
                outcome(self.arithmetic, way, &so_far, &self.values.values[row], 0, &result)
            tally._add(&result, self.counts[row])
        tally.finish()
        return tally

    cdef inline int64_t _row_of(self, const Value* value) except -2 nogil:
        return find(self.arithmetic, self.values, value)

    cdef inline int _add(self, const Value* value, Count count) except -1 nogil:
        """Whether the value is new."""
        cdef int64_t rows = self.values.count
        cdef size_t size
        if rows == self.capacity:
            size = (rows * 3 // 2 + 4) * sizeof(Count)
            self.counts = <Count*>self.arithmetic.resized(self.counts, size, size // 3)
            self.capacity = rows * 3 // 2 + 4
        self.counts[rows] = 0
        cdef int64_t row = add(self.arithmetic, self.values, value)
        self.counts[row] += count
        return row == rows

    cdef int _add_every_step(self, Way way, Tally xs, Tally ys, Count weight) except -1 nogil:
        cdef const Value* x
        cdef Value result
        cdef int64_t i, j
        for i in range(xs.values.count):
            x = &xs.values.values[i]
            for j in range(ys.values.count):
                spend(self.arithmetic, 1)
                outcome(self.arithmetic, way, x, &ys.values.values[j], 0, &result)
                if result.top <= 0 or not self._add(&result, weight * xs.counts[i] * ys.counts[j]):
                    if result.bottom == BIG:
                        self.arithmetic.forget(&result)
        return 0

    cdef int _add_wanted_steps(self, Way way, Tally xs, Tally ys, Count weight) except -1 nogil:
        """With each x it walks the shorter of the ys and the results, and searches the other."""
        cdef ValueSet* results = self.wanted.values
        cdef bint backwards = results.count < ys.values.count
        cdef const ValueSet* walked = results if backwards else ys.values
        cdef const ValueSet* searched = ys.values if backwards else results
        cdef const Value* x
        cdef int64_t i, j, row
        if backwards:
            way = UNDONE[<int>way]
        for i in range(xs.values.count):
            spend(self.arithmetic, walked.count + 1)
            x = &xs.values.values[i]
            for j in range(walked.count):
                row = _row_of_step(self.arithmetic, way, x, &walked.values[j], searched)
                if row != ABSENT:
                    self._add(
                        &results.values[j if backwards else row],
                        weight * xs.counts[i] * ys.counts[row if backwards else j],
                    )
        return 0


cdef inline int64_t _row_of_step(
    Arithmetic arithmetic, Way way, const Value* x, const Value* y, const ValueSet* searched
) except -2 nogil:
    """The row of `x way y`, or ABSENT. Most steps are ruled out by their residues alone."""
    cdef Value result
    if x.residue and y.residue:
        if not may_hold(searched.sieve, searched.shift, residue_of(way, x, y)):
            return ABSENT
    outcome(arithmetic, way, x, y, 0, &result)
    cdef int64_t row = find(arithmetic, searched, &result)
    if result.bottom == BIG:
        arithmetic.forget(&result)
    return row


cdef Count _as_count(number) except? 0:
    return <Count><uint64_t>(number >> 64) << 64 | <uint64_t>(number & 0xFFFFFFFFFFFFFFFF)


cdef object _as_integer(Count count):
    cdef object high = <uint64_t>(count >> 64)
    return high << 64 | <uint64_t>count
