cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from fourops.search.kernels.sets cimport ValueSet
from fourops.search.kernels.values cimport Arithmetic, Value, Way

cdef enum Total:
    # Which of three values is the sum, or the product, of the other two.
    OUTER_IS_TOTAL = 1
    INNER_IS_TOTAL = 2
    SEARCHED_IS_TOTAL = 4

cdef struct Span:
    # Here and in `Keys`, each is 8 times the key, so that its top bit is that of the word.
    const uint64_t* keys
    # Of each value's reciprocal.
    const uint64_t* inverses
    int64_t count

cdef struct Keys:
    # In this order: 0, the terms, those that are factors too, the other factors, and the rest.
    uint64_t* keys
    uint64_t* inverses
    int64_t count
    int64_t end_terms
    int64_t first_factor
    int64_t end_factors
    bint has_zero
    bint is_irregular


@cython.final
cdef class KeyList:
    cdef Keys held


@cython.final
cdef class KeySet:
    cdef Arithmetic arithmetic
    # Open-addressed: 0 for empty, else a key and three bits that say how it was made.
    cdef uint64_t* slots
    # Which slots are filled, since most are not.
    cdef uint32_t* filled
    cdef int64_t capacity
    cdef int shift
    cdef int64_t count
    # No top or bottom of its values is larger.
    cdef double largest
    cdef bint has_zero
    # Whether the prime divides the top or the bottom of a value that is not 0.
    cdef bint is_irregular
    cdef uint8_t* sieve
    cdef int sieve_shift

    cdef int add_numbers(self, const ValueSet* numbers) except -1 nogil
    cdef int add_steps(
        self, Way way, const ValueSet* xs, const ValueSet* ys, bint backwards
    ) except -1 nogil
    cdef int add_keys(self, const Keys* keys) except -1 nogil
    cdef KeyList as_list(self)
    cdef int make_sieve(self) except -1 nogil
    cdef int64_t third_of(
        self, Span outer, Span inner, bint multiplies, int totals
    ) except -2 nogil


cdef enum:
    NO_KEY = -1

cdef uint64_t key_of(const Value* value) noexcept nogil
cdef Span span_of(const Keys* keys, bint multiplies, bint only_links) noexcept nogil
