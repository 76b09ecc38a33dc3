"""Keeps the tables of small parts, which recur from hand to hand, under one set of rules.

A table is the same whoever builds it, so the cache saves time and changes nothing else. It is
touched only while the interpreter's lock is held, and frees nothing until it is itself dropped.
"""

cimport cython
from libc.stdlib cimport free

from fourops.search.kernels.sets cimport ABSENT, add_key, free_set, new_set
from fourops.search.kernels.values cimport SMALL

cdef enum:
    # A key holds up to five numbers, then the binding of the part and whether it leads.
    MOST_NUMBERS_IN_A_KEY = 5
    BITS_FOR_A_NUMBER = 12
    BYTES_FOR_A_VALUE = 44
    # So few that growing `keys` never polls the budget, where another thread could come in.
    MOST_SLOTS = 1 << 15


@cython.final
cdef class TableCache:
    def __init__(self, rules, int most_numbers, int64_t most_bytes, budget):
        self.arithmetic = Arithmetic(rules, budget)
        self.most_numbers = min(most_numbers, MOST_NUMBERS_IN_A_KEY)
        self.most_bytes = most_bytes
        self.keys = new_set(self.arithmetic, 0)

    @property
    def is_full(self):
        return self.size > self.most_bytes or self.keys.count == MOST_SLOTS

    def __dealloc__(self):
        cdef int64_t slot
        for slot in range(0 if self.keys == NULL else self.keys.count):
            free_set(self.tables[slot])
        free_set(self.keys)
        free(self.tables)

    cdef int64_t slot_for(self, const Part* part, const int64_t* numbers) except -2:
        """Where the part's table is or would be; ABSENT for a part that is not kept."""
        cdef int64_t number, key = 0, count = self.keys.count
        cdef size_t size
        cdef int index
        if part.size > self.most_numbers or count == MOST_SLOTS:
            return ABSENT
        for index in range(part.size):
            number = numbers[part.positions[index]] + 1
            if number >> BITS_FOR_A_NUMBER:
                return ABSENT
            key = key << BITS_FOR_A_NUMBER | number
        if count == self.capacity:
            size = (2 * count + 64) * sizeof(ValueSet*)
            self.tables = <ValueSet**>self.arithmetic.resized(self.tables, size, 0)
            self.capacity = 2 * count + 64
        self.tables[count] = NULL
        return add_key(self.arithmetic, self.keys, key << 3 | part.binding << 1 | part.leads)

    cdef bint take(self, int64_t slot, ValueSet* table) noexcept:
        """Whether the cache now owns the table. BIG values belong to one search, so stay there."""
        if self.tables[slot] == NULL and table.largest < SMALL:
            self.tables[slot] = table
            self.size += BYTES_FOR_A_VALUE * table.capacity + sizeof(ValueSet)
        return self.tables[slot] == table
