"""Sets of values as keys of one word each, and the walk that looks for a step among three sets.

A value's key is its residue times a constant that spreads small numbers evenly. The key of a sum
or a product follows from those of its operands in one operation. Equal values have equal keys, so
keys can rule a step out. They never show that there is one.
"""

cimport cython
from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport free
from libc.string cimport memset

from fourops.search.kernels.values cimport (
    ADD, BIG, DIVIDE, DIVIDE_INTO, MULTIPLY, ONE_VALUE, PRIME, SMALL, SUBTRACT, SUBTRACT_FROM,
    UnsignedWide, fill_inverses, need, outcome, residue_difference, residue_product, residue_sum,
    spend,
)

cdef extern from *:
    """
    #define FOUROPS_SPREAD UINT64_C(0x13C6EF372FE94F82)
    #define FOUROPS_UNSPREAD UINT64_C(0x8597E3B006164F5)
    """
    # The golden ratio's share of the prime, and its inverse.
    const uint64_t SPREAD "FOUROPS_SPREAD"
    const uint64_t UNSPREAD "FOUROPS_UNSPREAD"
    int __builtin_ctzll(uint64_t bits) nogil
    void __builtin_prefetch(const void* address) nogil

cdef enum:
    # How a value was made.
    AS_SUM = 1
    AS_PRODUCT = 2
    AS_NUMBER = 4
    KEY_BITS = 61
    AT_ONCE = 512
    WORK_AT_ONCE = 1 << 16
    # A sieve has so many bytes for each key, or fewer where it would outgrow a core's cache.
    SPARSE = 64
    DENSE = 8
    CACHED_BYTES = 1 << 18

cdef enum Probe:
    PLUS, MINUS, TIMES


cdef uint64_t key_of(const Value* value) noexcept nogil:
    return residue_product(value.residue, SPREAD)


cdef Span span_of(const Keys* keys, bint multiplies, bint only_links) noexcept nogil:
    """The operands for sums or for products. The links are the terms or the factors."""
    cdef int64_t start = keys.has_zero if multiplies else 0, end = keys.count
    if only_links:
        start = keys.first_factor if multiplies else 0
        end = keys.end_factors if multiplies else keys.end_terms
    return Span(keys.keys + start, keys.inverses + start, end - start)


@cython.final
cdef class KeyList:
    """The keys of a set, kept to be walked."""

    def __dealloc__(self):
        free(self.held.keys)


@cython.final
cdef class KeySet:
    """The keys of a set, to be searched."""

    def __init__(self, Arithmetic arithmetic, int64_t most):
        """It takes up to so many values."""
        self.arithmetic, self.capacity, self.shift = arithmetic, 2, KEY_BITS - 1
        while self.capacity <= most + most // 8:
            self.capacity, self.shift = 2 * self.capacity, self.shift - 1
        if self.capacity > UINT32_MAX:
            raise MemoryError
        with nogil:
            self.slots = <uint64_t*>_zeroed(arithmetic, self.capacity * sizeof(uint64_t))
            self.filled = <uint32_t*>arithmetic.resized(NULL, 4 * (most + 1), most)

    def __dealloc__(self):
        free(self.slots)
        free(self.filled)
        free(self.sieve)

    cdef int add_numbers(self, const ValueSet* numbers) except -1 nogil:
        cdef int64_t row
        cdef const Value* number
        for row in range(numbers.count):
            number = &numbers.values[row]
            self.largest = max(self.largest, max(number.top, -number.top, number.bottom))
            _note_residue(self, number)
            _add(self, key_of(number), AS_NUMBER)
        return spend(self.arithmetic, numbers.count)

    cdef int add_steps(
        self, Way way, const ValueSet* xs, const ValueSet* ys, bint backwards
    ) except -1 nogil:
        """As `sets.add_steps`."""
        self.largest = max(self.largest, 2 * xs.largest * ys.largest)
        if xs.largest * ys.largest < SMALL:
            return _add_in_way(self, way, xs, ys, backwards)
        # Threads that took the interpreter's lock for each long step would do little else.
        with gil:
            return _add_steps(self, way, xs, ys, backwards)

    cdef int add_keys(self, const Keys* keys) except -1 nogil:
        if keys.is_irregular:
            _add(self, 0, AS_NUMBER)
        return _add_all(self, keys.keys, keys.count, AS_NUMBER)

    cdef KeyList as_list(self):
        cdef KeyList listed = KeyList()
        cdef size_t size = 2 * (self.count + 1) * sizeof(uint64_t)
        with nogil:
            listed.held.keys = <uint64_t*>self.arithmetic.resized(NULL, size, size)
            _list(self, &listed.held)
            _invert(&listed.held)
        return listed

    cdef int make_sieve(self) except -1 nogil:
        """It is indexed by a key's top bits. A rough key may be 1 too low.

        The slots lie in nearly that order, so one pass over them all is quicker than jumping to
        the filled ones. An empty one only lets a few more keys through.
        """
        cdef int64_t slot, size = 2
        cdef uint64_t key
        cdef int shift = KEY_BITS - 1
        while size < max(min(SPARSE * self.count, CACHED_BYTES), DENSE * self.count):
            size, shift = 2 * size, shift - 1
        cdef uint8_t* sieve = <uint8_t*>_zeroed(self.arithmetic, size)
        cdef const uint64_t* slots = self.slots
        self.sieve, self.sieve_shift = sieve, shift
        for slot in range(self.capacity):
            key = slots[slot] >> 3
            sieve[key >> shift] = True
            sieve[((key - 1) & PRIME) >> shift] = True
        return spend(self.arithmetic, self.count)

    cdef int64_t third_of(
        self, Span outer, Span inner, bint multiplies, int totals
    ) except -2 nogil:
        """A key of this set that is in a step with one of each span; or NO_KEY."""
        cdef int64_t row, third = NO_KEY, work = 0
        for row in range(outer.count):
            if multiplies:
                third = _third_in_a_product(self, outer, row, inner, totals)
            else:
                third = _third_in_a_sum(self, outer.keys[row] >> 3, inner, totals)
            if third != NO_KEY:
                break
            work += inner.count
            if work > WORK_AT_ONCE:
                spend(self.arithmetic, work)
                work = 0
        spend(self.arithmetic, work)
        return third


cdef inline int64_t _third_in_a_sum(
    KeySet searched, uint64_t a, Span inner, int totals
) noexcept nogil:
    cdef int64_t third = NO_KEY
    if totals & SEARCHED_IS_TOTAL:
        third = _walk(searched, PLUS, a, inner.keys, inner.count)
    if totals & INNER_IS_TOTAL and third == NO_KEY:
        third = _walk(searched, PLUS, residue_difference(0, a), inner.keys, inner.count)
    if totals & OUTER_IS_TOTAL and third == NO_KEY:
        third = _walk(searched, MINUS, a, inner.keys, inner.count)
    return third


cdef inline int64_t _third_in_a_product(
    KeySet searched, Span outer, int64_t row, Span inner, int totals
) noexcept nogil:
    cdef uint64_t a = residue_product(outer.keys[row] >> 3, UNSPREAD)
    cdef uint64_t a_inverse = residue_product(outer.inverses[row] >> 3, UNSPREAD)
    cdef int64_t third = NO_KEY
    if totals & SEARCHED_IS_TOTAL:
        third = _walk(searched, TIMES, a, inner.keys, inner.count)
    if totals & INNER_IS_TOTAL and third == NO_KEY:
        third = _walk(searched, TIMES, a_inverse, inner.keys, inner.count)
    if totals & OUTER_IS_TOTAL and third == NO_KEY:
        third = _walk(searched, TIMES, a, inner.inverses, inner.count)
    return third


cdef inline int64_t _walk(
    KeySet searched, Probe probe, uint64_t a, const uint64_t* keys, int64_t count
) noexcept nogil:
    """The passes of 64 probes are gathered as bits, with no branch and no store.

    Their keys then wait until there are many, while their slots are fetched from memory.
    """
    cdef uint64_t waiting[128]
    cdef const uint8_t* sieve = searched.sieve
    cdef int shift = searched.sieve_shift + 3
    cdef int64_t j = 0, end, row, waiting_count = 0
    cdef uint64_t passed, b, key
    while j < count:
        passed, end = 0, min(j + 64, count)
        while j + 4 <= end:
            passed = 16 * passed + (
                4 * (2 * sieve[_rough(probe, a, keys[j]) >> shift]
                     + sieve[_rough(probe, a, keys[j + 1]) >> shift])
                + 2 * sieve[_rough(probe, a, keys[j + 2]) >> shift]
                + sieve[_rough(probe, a, keys[j + 3]) >> shift]
            )
            j += 4
        while j < end:
            passed = 2 * passed + sieve[_rough(probe, a, keys[j]) >> shift]
            j += 1
        while passed:
            b = keys[end - 1 - __builtin_ctzll(passed)] >> 3
            passed &= passed - 1
            if probe == TIMES:
                key = residue_product(a, b)
            else:
                key = residue_sum(a, b) if probe == PLUS else residue_difference(a, b)
            __builtin_prefetch(&searched.slots[key >> searched.shift])
            waiting[waiting_count] = key
            waiting_count += 1
        if waiting_count >= 64 or j == count:
            for row in range(waiting_count):
                if _slot_for(searched, waiting[row])[0]:
                    return waiting[row]
            waiting_count = 0
    return NO_KEY


cdef inline uint64_t _rough(Probe probe, uint64_t a, uint64_t eight_b) noexcept nogil:
    """8 times the result's key, or 8 less. A word wraps at 8 times the prime plus 8."""
    cdef UnsignedWide product
    if probe == TIMES:
        product = <UnsignedWide>a * eight_b
        return 8 * <uint64_t>(product >> 64) + <uint64_t>product
    return 8 * a + eight_b if probe == PLUS else 8 * (a - 1) - eight_b


cdef inline uint64_t* _slot_for(KeySet keys, uint64_t key) noexcept nogil:
    cdef uint64_t slot = key >> keys.shift
    while (keys.slots[slot] != 0) & (keys.slots[slot] >> 3 != key):
        slot = (slot + 1) & (keys.capacity - 1)
    return &keys.slots[slot]


cdef inline void _add(KeySet into, uint64_t key, uint64_t how) noexcept nogil:
    cdef uint64_t* slot = _slot_for(into, key)
    into.filled[into.count] = slot - into.slots
    into.count += slot[0] == 0
    slot[0] |= key << 3 | how


cdef int _add_all(KeySet into, const uint64_t* keys, int64_t count, uint64_t how) except -1 nogil:
    cdef int64_t index
    for index in range(count):
        __builtin_prefetch(&into.slots[keys[min(index + 16, count - 1)] >> 3 >> into.shift])
        _add(into, keys[index] >> 3, how)
    return spend(into.arithmetic, count)


cdef inline void _note_residue(KeySet into, const Value* value) noexcept nogil:
    if not value.residue:
        into.has_zero |= value.top == 0
        into.is_irregular |= value.top != 0


cdef int _add_in_way(
    KeySet into, Way way, const ValueSet* xs, const ValueSet* ys, bint backwards
) except -1 nogil:
    # With the way as a constant, the compiler makes a tight loop for each.
    if way == ADD:
        return _add_steps(into, ADD, xs, ys, backwards)
    if way == SUBTRACT:
        return _add_steps(into, SUBTRACT, xs, ys, backwards)
    if way == SUBTRACT_FROM:
        return _add_steps(into, SUBTRACT_FROM, xs, ys, backwards)
    if way == MULTIPLY:
        return _add_steps(into, MULTIPLY, xs, ys, backwards)
    if way == DIVIDE:
        return _add_steps(into, DIVIDE, xs, ys, backwards)
    return _add_steps(into, DIVIDE_INTO, xs, ys, backwards)


cdef inline int _add_steps(
    KeySet into, Way way, const ValueSet* xs, const ValueSet* ys, bint backwards
) except -1 nogil:
    cdef uint64_t keys[AT_ONCE]
    cdef uint64_t how = AS_SUM if way < MULTIPLY else AS_PRODUCT
    cdef int64_t i, j, count = 0, least = into.arithmetic.least_step
    cdef const Value* x
    cdef const Value* y
    cdef Value result = Value(1, 1, 1, 1)
    cdef bint exists
    for i in range(xs.count):
        x = &xs.values[i]
        for j in range(ys.count):
            y = &ys.values[j]
            if backwards:
                exists = y.top >= least and need(into.arithmetic, way, x, y, &result) == ONE_VALUE
            else:
                exists = outcome(into.arithmetic, way, x, y, least, &result)
            if not result.residue and exists:
                _note_residue(into, &result)
            if result.bottom == BIG:
                into.arithmetic.forget(&result)
                result.bottom = 1
            keys[count] = key_of(&result) << 3
            count += exists
            if count == AT_ONCE:
                _add_all(into, keys, count, how)
                count = 0
    spend(into.arithmetic, xs.count * ys.count)
    return _add_all(into, keys, count, how)


cdef void _list(KeySet keys, Keys* listed) noexcept nogil:
    """A term is no sum, and a factor is no product.

    A value that is made both ways is neither. That takes keys that no two values can share.
    """
    cdef bint is_exact = 2 * keys.largest * keys.largest < SMALL
    cdef bint is_term, is_factor
    cdef int group_of[8]
    cdef int64_t ends[5]
    cdef int64_t row, place = keys.has_zero
    cdef uint64_t held
    cdef int how, group
    for how in range(8):
        is_term = not how & AS_SUM if is_exact else how & ~AS_SUM
        is_factor = not how & AS_PRODUCT if is_exact else how & ~AS_PRODUCT
        group_of[how] = (1 if is_factor else 0) if is_term else (2 if is_factor else 3)
    memset(ends, 0, sizeof(ends))
    for row in range(keys.count):
        held = keys.slots[keys.filled[row]]
        ends[group_of[held & 7] if held >> 3 else 4] += 1
    for group in range(4):
        ends[group], place = place, place + ends[group]
    listed.count, listed.inverses = place, listed.keys + place + 1
    listed.first_factor, listed.end_terms, listed.end_factors = ends[1], ends[2], ends[3]
    listed.has_zero, listed.is_irregular = keys.has_zero, keys.is_irregular
    # The word after the last key takes the key 0.
    listed.keys[0], ends[4] = 0, place
    for row in range(keys.count):
        held = keys.slots[keys.filled[row]]
        group = group_of[held & 7] if held >> 3 else 4
        listed.keys[ends[group]] = held & ~7ULL
        ends[group] += group != 4


cdef void _invert(Keys* listed) noexcept nogil:
    cdef Value values[AT_ONCE]
    cdef int64_t start = 0, row, length
    while start < listed.count:
        length = min(listed.count - start, AT_ONCE)
        for row in range(length):
            values[row].residue = residue_product(listed.keys[start + row] >> 3, UNSPREAD)
        fill_inverses(values, length)
        for row in range(length):
            listed.inverses[start + row] = residue_product(values[row].inverse, SPREAD) << 3
        start += length


cdef void* _zeroed(Arithmetic arithmetic, size_t size) except NULL nogil:
    return memset(arithmetic.resized(NULL, size, size), 0, size)
