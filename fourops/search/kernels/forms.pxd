"""Numbers each class of expressions: the canonical form of `models/distinct.py`, in words."""

cimport cython
from libc.stdint cimport int64_t, uint32_t

from fourops.search.kernels.sets cimport ValueSet
from fourops.search.kernels.values cimport Arithmetic, Way

# Where its record starts, times 4, plus its sign. Two classes are one exactly if these are equal.
ctypedef uint32_t Form


@cython.final
cdef class Forms:
    cdef Arithmetic arithmetic
    cdef bint ordered
    cdef bint written
    cdef uint32_t* words
    cdef int64_t word_count
    cdef int64_t word_capacity
    cdef uint32_t* slots
    cdef int64_t slot_count
    cdef int64_t record_count
    cdef ValueSet* other_claims

    cdef int64_t number(self, uint32_t value_row, bint negated) except -1 nogil
    cdef int64_t step(self, Way way, Form left, Form right) except -1 nogil
    cdef int claim(self, Form form, uint32_t owner) except -1 nogil
    cdef int64_t record(self, uint32_t kind, const uint32_t* links, int length) except -1 nogil
    cdef int index_again(self) except -1 nogil
