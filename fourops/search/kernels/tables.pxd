cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fourops.search.kernels.plan cimport MOST_NUMBERS, Plan
from fourops.search.kernels.sets cimport ValueSet
from fourops.search.kernels.table_cache cimport TableCache
from fourops.search.kernels.values cimport Arithmetic, Value

cdef enum:
    # The ways to write a value with no operator, as bits. Both do for 0.
    PLAIN = 1
    NEGATED = 2

cdef struct Knowledge:
    # Every value of the part, or NULL.
    ValueSet* table
    # Until there is a table: the answers so far, and the steps that they took.
    ValueSet* made
    ValueSet* missed
    int64_t spent
    # Where the table belongs in the cache, or ABSENT.
    int64_t cache_slot

cdef struct StepCursor:
    # It walks the last steps by which a part makes `wanted`.
    int32_t part
    Value wanted
    int32_t split
    int32_t end_split
    int way
    int64_t next_row
    # Those of the step just found.
    const Value* small_value
    Value large_value


@cython.final
cdef class Tables:
    cdef readonly Arithmetic arithmetic
    cdef Plan plan
    cdef TableCache cache
    cdef int at_once_up_to
    cdef bint keeps_answers
    cdef tuple hand
    cdef object rules
    cdef bint joins
    cdef int64_t numbers[MOST_NUMBERS]
    cdef Knowledge* known

    cdef bint read_target(self, target, Value* value) except -1
    cdef const ValueSet* table(self, int32_t part) except NULL nogil
    cdef ValueSet* tabulated(self, int32_t part) except NULL nogil
    cdef int add_numbers(self, int32_t part, ValueSet* into) except -1 nogil
    cdef int spellings(self, int32_t part, const Value* value) except -1 nogil
    cdef uint64_t digit_counts(self, int32_t part) noexcept nogil
    cdef tuple numbers_of(self, int32_t part)
    cdef int makes(self, int32_t part, const Value* value) except -1 nogil
    cdef int ask(self, int32_t part, const Value* value) except -1 nogil
    cdef void start(self, StepCursor* cursor, int32_t part, const Value* wanted) noexcept nogil
    cdef int next_step(self, StepCursor* cursor) except -1 nogil
    cdef int makes_anything(self, int32_t part, bint nonzero) except -1 nogil
    cdef object anything(self, int32_t part, bint nonzero, Value* value)
    cdef object witness(self, int32_t part, const Value* value)
    cdef object expression_at(self, const StepCursor* cursor, int needed)
    cdef object leaf(self, const Value* value, int spelling)
