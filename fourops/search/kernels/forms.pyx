"""Each number, sum and product is stored once, as a record that links to the forms inside it.

A sum links to its signed terms, and a product to its factors, each marked if it divides. In free
order the links are sorted. A form and its negative share a record. Equal numbers may swap, so a
form such as `a - a'` can be its own negative. For `written` classes, a record is one step.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from fourops.search.kernels.plan cimport MOST_NUMBERS
from fourops.search.kernels.sets cimport add_key, free_set, new_set
from fourops.search.kernels.values cimport ADD, MULTIPLY, spend

cdef enum:
    # The low bits of a form. In the links of a product, MINUS marks a divisor.
    MINUS = 1
    EITHER_SIGN = 2
    SIGN = 3

cdef enum:
    # The kinds of record. A written step adds the number of its operator.
    NUMBER, SUM, PRODUCT, WRITTEN_STEP

cdef enum:
    # The words of a record. The header is its kind times 256, plus the count of its links.
    HEADER, OWNER, OWNER_OF_NEGATIVE, LINKS

cdef enum:
    FIRST_SLOTS = 256
    MOST_WORDS = 1 << 30


@cython.final
cdef class Forms:
    def __init__(self, Arithmetic arithmetic, bint ordered, bint written):
        self.arithmetic, self.ordered, self.written = arithmetic, ordered, written
        self.other_claims = new_set(arithmetic, 0)
        # No record starts at 0, which marks an empty slot.
        self.word_count = 1

    def __dealloc__(self):
        free(self.words)
        free(self.slots)
        free_set(self.other_claims)

    cdef int64_t number(self, uint32_t value_row, bint negated) except -1 nogil:
        return self.record(NUMBER, &value_row, 1) | negated

    cdef int64_t step(self, Way way, Form left, Form right) except -1 nogil:
        """The form of a step, whose operands are given as they are written."""
        cdef uint32_t links[MOST_NUMBERS]
        cdef uint32_t negated[MOST_NUMBERS]
        cdef bint is_sum = way < MULTIPLY, inverts = way != ADD and way != MULTIPLY
        cdef int index, length, comparison
        if self.written:
            links[0], links[1] = left, right
            return self.record(WRITTEN_STEP + 2 * is_sum + inverts, links, 2)
        if not is_sum:
            length = _factors(self.words, left, False, links)
            length += _factors(self.words, right, inverts, links + length)
            if not self.ordered:
                _sort(links, length)
            return self.record(PRODUCT, links, length) | (
                EITHER_SIGN if (left | right) & EITHER_SIGN else (left ^ right) & MINUS
            )
        length = _terms(self.words, left, links)
        length += _terms(self.words, _negative(right) if inverts else right, links + length)
        for index in range(length):
            negated[index] = _negative(links[index])
        if not self.ordered:
            _sort(links, length)
            _sort(negated, length)
        comparison = memcmp(links, negated, length * sizeof(uint32_t))
        if comparison > 0:
            return self.record(SUM, negated, length) | MINUS
        return self.record(SUM, links, length) | (0 if comparison else EITHER_SIGN)

    cdef int claim(self, Form form, uint32_t owner) except -1 nogil:
        """Whether this is the first time that this owner, a number from 0, claims the form."""
        cdef uint32_t* first_owner = &self.words[(form >> 2) + OWNER + (form & MINUS)]
        if first_owner[0] == 0:
            first_owner[0] = owner + 1
            return True
        if first_owner[0] == owner + 1:
            return False
        cdef int64_t claims = self.other_claims.count
        return add_key(self.arithmetic, self.other_claims, <int64_t>owner << 32 | form) == claims

    cdef int64_t record(self, uint32_t kind, const uint32_t* links, int length) except -1 nogil:
        """The form, without a sign, of the one record with this content."""
        cdef uint32_t header = kind << 8 | length
        cdef size_t size = length * sizeof(uint32_t)
        cdef uint32_t* held
        if 2 * self.record_count >= self.slot_count:
            self.index_again()
        cdef uint64_t slot = _hash(header, links) & (self.slot_count - 1)
        while self.slots[slot]:
            held = self.words + self.slots[slot]
            if held[HEADER] == header and memcmp(held + LINKS, links, size) == 0:
                return <int64_t>self.slots[slot] << 2
            slot = (slot + 1) & (self.slot_count - 1)
        if self.word_count + LINKS + length > self.word_capacity:
            _grow_words(self)
        held = self.words + self.word_count
        held[HEADER], held[OWNER], held[OWNER_OF_NEGATIVE] = header, 0, 0
        memcpy(held + LINKS, links, size)
        self.slots[slot] = self.word_count
        self.word_count += LINKS + length
        self.record_count += 1
        return <int64_t>self.slots[slot] << 2

    cdef int index_again(self) except -1 nogil:
        cdef int64_t start = 1, count = max(2 * self.slot_count, FIRST_SLOTS)
        cdef size_t size = count * sizeof(uint32_t)
        cdef uint64_t slot
        self.slots = <uint32_t*>self.arithmetic.resized(self.slots, size, size // 2)
        self.slot_count = count
        memset(self.slots, 0, size)
        while start < self.word_count:
            spend(self.arithmetic, 1)
            slot = _hash(self.words[start], self.words + start + LINKS) & (count - 1)
            while self.slots[slot]:
                slot = (slot + 1) & (count - 1)
            self.slots[slot] = start
            start += LINKS + (self.words[start] & 255)
        return 0


cdef int _grow_words(Forms forms) except -1 nogil:
    cdef int64_t capacity = forms.word_capacity * 3 // 2 + 1024
    if capacity > MOST_WORDS:
        with gil:
            raise MemoryError
    cdef size_t size = capacity * sizeof(uint32_t)
    forms.words = <uint32_t*>forms.arithmetic.resized(forms.words, size, size // 3)
    forms.word_capacity = capacity
    return 0


cdef inline Form _negative(Form form) noexcept nogil:
    return form if form & EITHER_SIGN else form ^ MINUS


cdef inline int _terms(const uint32_t* words, Form form, uint32_t* terms) noexcept nogil:
    cdef const uint32_t* held = words + (form >> 2)
    cdef int index, length = held[HEADER] & 255
    if held[HEADER] >> 8 != SUM:
        terms[0] = form
        return 1
    for index in range(length):
        terms[index] = _negative(held[LINKS + index]) if form & MINUS else held[LINKS + index]
    return length


cdef inline int _factors(
    const uint32_t* words, Form form, bint inverted, uint32_t* factors
) noexcept nogil:
    cdef const uint32_t* held = words + (form >> 2)
    cdef int index, length = held[HEADER] & 255
    if held[HEADER] >> 8 != PRODUCT:
        factors[0] = form & ~SIGN | inverted
        return 1
    for index in range(length):
        factors[index] = held[LINKS + index] ^ inverted
    return length


cdef inline void _sort(uint32_t* links, int length) noexcept nogil:
    cdef int index, position
    cdef uint32_t link
    for index in range(1, length):
        link, position = links[index], index
        while position and links[position - 1] > link:
            links[position] = links[position - 1]
            position -= 1
        links[position] = link


cdef inline uint64_t _hash(uint32_t header, const uint32_t* links) noexcept nogil:
    cdef uint64_t mixed = header
    cdef uint32_t index
    for index in range(header & 255):
        mixed = ((mixed << 23 | mixed >> 41) ^ links[index]) * 0x9E3779B97F4A7C15ULL
    return mixed >> 32
