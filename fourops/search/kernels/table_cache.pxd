cimport cython
from libc.stdint cimport int64_t

from fourops.search.kernels.plan cimport Part
from fourops.search.kernels.sets cimport ValueSet
from fourops.search.kernels.values cimport Arithmetic


@cython.final
cdef class TableCache:
    cdef Arithmetic arithmetic
    cdef int most_numbers
    cdef ValueSet* keys
    cdef ValueSet** tables
    cdef int64_t capacity
    cdef int64_t size
    cdef int64_t most_bytes

    cdef int64_t slot_for(self, const Part* part, const int64_t* numbers) except -2
    cdef bint take(self, int64_t slot, ValueSet* table) noexcept
