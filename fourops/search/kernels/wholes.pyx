"""The whole values from 0 up to a cap that each part of a large hand makes by whole steps.

They lie so close together that a bitmap drops the repeats. Each part keeps the dense start of its
bitmap, and the rest as a sorted list. A result past the cap is left out, so with a low cap this is
a sieve: every value that it gives is made, but others may be too.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from fourops.search.kernels.plan cimport Part, Plan, Split
from fourops.search.kernels.sets cimport ValueSet, free_set, new_set
from fourops.search.kernels.tables cimport Tables
from fourops.search.kernels.values cimport (
    ADD, DIVIDE, MULTIPLY, SUBTRACT, SUBTRACT_FROM, Arithmetic, Way, spend,
)

cdef extern from *:
    int __builtin_clzll(uint64_t bits) nogil
    int __builtin_ctzll(uint64_t bits) nogil
    int __builtin_popcountll(uint64_t bits) nogil

cdef enum:
    # Shifting so many words takes as long as setting one bit.
    WORDS_FOR_A_BIT = 2
    # They take what a shift carries past the end of a bitmap.
    SPARE_WORDS = 2
    WORDS_IN_A_RUN = 64
    WORK_AT_ONCE = 1 << 16

cdef enum Kind:
    # A term cannot be made as a sum, and a factor cannot be made by multiplying.
    ALL, TERMS, FACTORS

cdef struct Run:
    # In ascending order.
    uint32_t* items
    int64_t count

cdef struct Numbers:
    # The lowest ones, as far as they are dense enough to be added a word at a time.
    uint64_t* bits
    int64_t words
    Run sparse
    uint64_t largest

cdef struct Values:
    # By whether the expression has a minus, which makes the negative too, and by `Kind`.
    Numbers lists[2][3]
    uint64_t largest
    bint is_small_side
    bint is_side


@cython.final
cdef class _Bitmaps:
    """Those for `TERMS` and `FACTORS` hold the sums and the products, if they are kept apart."""

    cdef uint64_t* block
    cdef uint64_t* bits[2][3]
    cdef int64_t words

    def __init__(self, Arithmetic arithmetic, uint64_t largest, int signs, int kinds):
        cdef int sign, kind
        self.words = largest // 64 + 1
        cdef size_t size = signs * kinds * (self.words + SPARE_WORDS) * sizeof(uint64_t)
        with nogil:
            self.block = <uint64_t*>memset(arithmetic.resized(NULL, size, size), 0, size)
        for sign in range(2):
            for kind in range(3):
                self.bits[sign][kind] = self.block + (self.words + SPARE_WORDS) * (
                    min(sign, signs - 1) * kinds + min(kind, kinds - 1)
                )

    def __dealloc__(self):
        free(self.block)


@cython.final
cdef class Wholes:
    """Run the tasks of each of the `stages` in turn; those of one stage in any threads."""

    cdef Tables tables
    cdef Arithmetic arithmetic
    cdef Plan plan
    cdef Values* values
    cdef int32_t part_count
    cdef uint64_t cap
    cdef int signs
    cdef bint takes_zero
    cdef bint regroups
    cdef int most_divided
    cdef _Bitmaps made
    cdef readonly list stages

    def __init__(
        self, Tables tables, uint32_t cap, *, bint takes_zero, bint has_negatives, bint regroups,
        int most_divided, int shares,
    ):
        """If it `regroups`, the small side of a sum is a term, and that of a product a factor.

        A part of more than `most_divided` numbers does not end in a quotient.
        A part that is no side of another needs no list, and is cut into `shares` tasks.
        """
        cdef const Split* split
        cdef int32_t part, index
        self.tables, self.arithmetic, self.plan = tables, tables.arithmetic, tables.plan
        self.cap, self.signs = cap | 63, 1 + has_negatives
        self.takes_zero, self.regroups, self.most_divided = takes_zero, regroups, most_divided
        self.values = <Values*>calloc(self.plan.part_count, sizeof(Values))
        if self.values == NULL:
            raise MemoryError
        self.part_count = self.plan.part_count
        self.made = _Bitmaps(self.arithmetic, cap, self.signs, 1)
        for part in range(self.part_count):
            for index in range(self.plan.parts[part].first_split, self.plan.parts[part].end_split):
                split = &self.plan.splits[index]
                self.values[split.small].is_small_side = regroups
                self.values[split.small].is_side = self.values[split.large].is_side = True
        stages = {}
        for part in range(self.part_count):
            count = 1 if self.values[part].is_side else shares
            tasks = stages.setdefault(self.plan.parts[part].size, [])
            tasks += [(part, share, count) for share in range(count)]
        self.stages = [stages[size] for size in sorted(stages)]

    def __dealloc__(self):
        for part in range(self.part_count):
            for sign in range(2):
                for kind in range(3):
                    free(self.values[part].lists[sign][kind].sparse.items)
                    free(self.values[part].lists[sign][kind].bits)
        free(self.values)

    def run(self, tuple task):
        cdef int32_t part, share, shares, index
        part, share, shares = task
        cdef const Part* shape = &self.plan.parts[part]
        cdef Values* values = &self.values[part]
        cdef ValueSet* numbers = new_set(self.arithmetic, 0)
        cdef _Bitmaps bitmaps
        try:
            self.tables.add_numbers(part, numbers)
            largest = self._largest(shape, numbers)
            bitmaps = _Bitmaps(
                self.arithmetic, largest, self.signs, 3 if values.is_small_side else 1
            )
            with nogil:
                index = shape.first_split + share
                while index < shape.end_split:
                    self._add_split(bitmaps, &self.plan.splits[index])
                    index += shares
                self._add_numbers(bitmaps, numbers)
                if values.is_side:
                    self._keep(bitmaps, values)
        finally:
            free_set(numbers)
        if part < self.plan.root_count:
            # Under the interpreter's lock, so that threads do not undo each other's bits.
            for sign in range(self.signs):
                _merge(self.made.bits[sign][0], bitmaps.bits[sign][0], bitmaps.words)

    def flags(self, int64_t start, int64_t stop):
        """A byte for each target in the range, which is 1 if it is made."""
        cdef bytearray flags = bytearray(stop - start)
        cdef uint8_t* into = flags
        cdef int64_t cap = self.cap, target
        for target in range(max(start, 0), min(stop, cap + 1)):
            into[target - start] = (
                _has(self.made.bits[0][0], target) | _has(self.made.bits[1][0], target)
            )
        for target in range(max(start, -cap), min(stop, 0) if self.signs == 2 else -cap):
            into[target - start] = _has(self.made.bits[1][0], -target)
        return bytes(flags)

    cdef uint64_t _largest(self, const Part* shape, const ValueSet* numbers) noexcept:
        cdef uint64_t x, y, largest = 0
        for row in range(numbers.count):
            largest = max(largest, <uint64_t>max(numbers.values[row].top, 0))
        for index in range(shape.first_split, shape.end_split):
            x = self.values[self.plan.splits[index].small].largest
            y = self.values[self.plan.splits[index].large].largest
            largest = max(largest, x + y, x * y)
        return min(largest, self.cap)

    cdef int _add_split(self, _Bitmaps bitmaps, const Split* split) except -1 nogil:
        cdef const Values* small = &self.values[split.small]
        cdef const Values* large = &self.values[split.large]
        cdef int size = self.plan.parts[split.small].size + self.plan.parts[split.large].size
        cdef int choice, small_sign, large_sign, sign, kind, apart
        cdef Way way
        for choice in range(split.way_count):
            way = <Way>split.ways[choice]
            if way > MULTIPLY and size > self.most_divided:
                continue
            kind = ALL
            if self.regroups and way != DIVIDE:
                kind = TERMS if way < MULTIPLY else FACTORS
            apart = TERMS if way < MULTIPLY else FACTORS if way == MULTIPLY else ALL
            for small_sign in range(self.signs):
                for large_sign in range(self.signs):
                    sign = small_sign | large_sign | (way in (SUBTRACT, SUBTRACT_FROM))
                    _add_steps(
                        self.arithmetic, bitmaps.bits[sign][apart], way,
                        small.lists[small_sign][kind], large.lists[large_sign][<int>ALL], self.cap,
                    )
        return 0

    cdef void _add_numbers(self, _Bitmaps bitmaps, const ValueSet* numbers) noexcept nogil:
        """After the steps, since a given 0 stands even where no step may give it."""
        cdef int sign, kind
        cdef int64_t row
        for sign in range(2):
            for kind in range(3):
                bitmaps.bits[sign][kind][0] &= ~<uint64_t>(not self.takes_zero)
                _merge(bitmaps.bits[sign][0], bitmaps.bits[sign][kind], bitmaps.words)
        for row in range(numbers.count):
            if 0 <= numbers.values[row].top <= <int64_t>self.cap:
                _set(bitmaps.bits[0][0], numbers.values[row].top)

    cdef int _keep(self, _Bitmaps bitmaps, Values* values) except -1 nogil:
        cdef int sign, kind
        cdef int64_t word
        cdef Numbers* numbers
        # What is also made with a minus need not be kept without one.
        for word in range(bitmaps.words if self.signs == 2 else 0):
            bitmaps.bits[0][0][word] &= ~bitmaps.bits[1][0][word]
        for sign in range(self.signs):
            for kind in range(3 if values.is_small_side else 1):
                for word in range(bitmaps.words if kind != ALL else 0):
                    bitmaps.bits[sign][kind][word] = (
                        bitmaps.bits[sign][0][word] & ~bitmaps.bits[sign][kind][word]
                    )
                numbers = &values.lists[sign][kind]
                _list(self.arithmetic, bitmaps.bits[sign][kind], bitmaps.words, numbers)
                values.largest = max(values.largest, numbers.largest)
        return 0


cdef int _add_steps(
    Arithmetic arithmetic, uint64_t* bits, Way way, Numbers xs, Numbers ys, uint64_t cap
) except -1 nogil:
    cdef uint32_t room[64 * WORDS_IN_A_RUN]
    cdef int64_t word = 0
    cdef Run run
    if way in (SUBTRACT, DIVIDE):
        xs, ys = ys, xs
    while _next_run(xs, &word, room, &run):
        # An x past every y is taken from none, and divides only 0.
        if way not in (ADD, MULTIPLY) and run.items[0] > ys.largest and not _has(ys.bits, 0):
            break
        if way < MULTIPLY:
            _add_sums(arithmetic, bits, way != ADD, run, ys, cap)
        else:
            _add_products(arithmetic, bits, way != MULTIPLY, run, ys, cap)
    return 0


cdef int _add_sums(
    Arithmetic arithmetic, uint64_t* bits, bint subtracts, Run xs, Numbers ys, uint64_t cap
) except -1 nogil:
    """Each y+x, or each y-x."""
    cdef int64_t i, j, work = 0
    cdef uint64_t x
    for i in range(xs.count):
        x = xs.items[i]
        if not subtracts:
            _shift_up(bits, ys.bits, min(ys.words, <int64_t>((cap - x) >> 6) + 1), x)
            for j in range(_count_below(ys.sparse, cap - x + 1)):
                _set(bits, ys.sparse.items[j] + x)
        elif x <= ys.largest:
            _shift_down(bits, ys.bits, ys.words, x)
            for j in range(_count_below(ys.sparse, x), ys.sparse.count):
                _set(bits, ys.sparse.items[j] - x)
        else:
            break
        work += ys.words + ys.sparse.count + 1
        if work > WORK_AT_ONCE:
            spend(arithmetic, work)
            work = 0
    return spend(arithmetic, work)


cdef int _add_products(
    Arithmetic arithmetic, uint64_t* bits, bint divides, Run xs, Numbers ys, uint64_t cap
) except -1 nogil:
    """Each y*x, or each y/x."""
    cdef uint32_t room[64 * WORDS_IN_A_RUN]
    cdef int64_t i, start, word = 0, work = 0
    cdef uint64_t x
    cdef Run run
    while _next_run(ys, &word, room, &run):
        if not divides and <uint64_t>xs.items[0] * run.items[0] > cap:
            break
        for i in range(xs.count):
            x = xs.items[i]
            if not divides:
                _add_multiples(bits, run.items, _count_below(run, cap // x + 1) if x else 1, x)
            elif x:
                start = _count_below(run, x)
                _add_quotients(bits, run.items + start, run.count - start, x)
                if run.items[0] == 0:
                    _set(bits, 0)
            work += run.count
            if work > WORK_AT_ONCE:
                spend(arithmetic, work)
                work = 0
    return spend(arithmetic, work)


cdef bint _next_run(Numbers numbers, int64_t* word, uint32_t* room, Run* run) noexcept nogil:
    """The next few numbers from that word on, which moves past them; False if none is left."""
    cdef int64_t start
    run.count = 0
    while not run.count and word[0] < numbers.words:
        start, word[0] = word[0], min(word[0] + WORDS_IN_A_RUN, numbers.words)
        run[0] = _unpacked(numbers.bits, start, word[0], room)
    if not run.count and word[0] == numbers.words:
        run[0], word[0] = numbers.sparse, word[0] + 1
    return run.count != 0


cdef inline void _shift_up(
    uint64_t* into, const uint64_t* bits, int64_t words, uint64_t x
) noexcept nogil:
    """`bits` has an empty word after its last."""
    cdef int shift = x & 63
    cdef int64_t word
    into += x >> 6
    if words:
        into[0] |= bits[0] << shift
    for word in range(words):
        into[word + 1] |= bits[word + 1] << shift | bits[word] >> 1 >> (63 - shift)


cdef inline void _shift_down(
    uint64_t* into, const uint64_t* bits, int64_t words, uint64_t x
) noexcept nogil:
    cdef int shift = x & 63
    cdef int64_t word, skipped = x >> 6
    for word in range(skipped, words):
        into[word - skipped] |= bits[word] >> shift | bits[word + 1] << 1 << (63 - shift)


cdef inline void _add_multiples(
    uint64_t* bits, const uint32_t* factors, int64_t count, uint64_t x
) noexcept nogil:
    """In four strands, since neighbours often share a word, and each would wait for the last."""
    cdef int64_t j, quarter = count // 4
    for j in range(quarter):
        _set(bits, x * factors[j])
        _set(bits, x * factors[j + quarter])
        _set(bits, x * factors[j + 2 * quarter])
        _set(bits, x * factors[j + 3 * quarter])
    for j in range(4 * quarter, count):
        _set(bits, x * factors[j])


cdef inline void _add_quotients(
    uint64_t* bits, const uint32_t* dividends, int64_t count, uint32_t divisor
) noexcept nogil:
    """Modulo 2^32, a multiple times the inverse is the quotient, and any other result is larger."""
    cdef int twos = __builtin_ctzll(divisor)
    cdef uint32_t odd = divisor >> twos, most = UINT32_MAX // divisor, quotient
    cdef uint32_t inverse = odd
    cdef int64_t j
    for _ in range(4):
        inverse *= 2 - odd * inverse
    for j in range(count):
        quotient = dividends[j] * inverse
        quotient = quotient >> twos | quotient << (-twos & 31)
        if quotient <= most:
            _set(bits, quotient)


cdef inline int64_t _count_below(Run run, uint64_t limit) noexcept nogil:
    cdef int64_t low = 0, high = run.count, middle
    if not high or run.items[high - 1] < limit:
        return high
    while low < high:
        middle = (low + high) >> 1
        if run.items[middle] < limit:
            low = middle + 1
        else:
            high = middle
    return low


cdef int _list(
    Arithmetic arithmetic, const uint64_t* bits, int64_t words, Numbers* numbers
) except -1 nogil:
    cdef int64_t word, sparse = 0
    for word in range(words):
        if bits[word]:
            numbers.largest = 64 * word + 63 - __builtin_clzll(bits[word])
            sparse += __builtin_popcountll(bits[word])
            if WORDS_FOR_A_BIT * sparse > word + 1 - numbers.words:
                numbers.words, sparse = word + 1, 0
    cdef size_t size = 8 * numbers.words
    numbers.bits = <uint64_t*>arithmetic.resized(NULL, size + 8, size)
    memcpy(numbers.bits, bits, size)
    numbers.bits[numbers.words] = 0
    cdef uint32_t* room = <uint32_t*>arithmetic.resized(NULL, 4 * sparse + 4, 4 * sparse)
    numbers.sparse = _unpacked(bits, numbers.words, words, room)
    return spend(arithmetic, words + sparse)


cdef Run _unpacked(const uint64_t* bits, int64_t start, int64_t end, uint32_t* room) noexcept nogil:
    cdef int64_t word, count = 0
    cdef uint64_t rest
    for word in range(start, end):
        rest = bits[word]
        while rest:
            room[count] = 64 * word + __builtin_ctzll(rest)
            count += 1
            rest &= rest - 1
    return Run(room, count)


cdef inline void _merge(uint64_t* into, const uint64_t* bits, int64_t words) noexcept nogil:
    cdef int64_t word
    for word in range(words if into != bits else 0):
        into[word] |= bits[word]


cdef inline void _set(uint64_t* bits, uint64_t number) noexcept nogil:
    bits[number >> 6] |= 1ULL << (number & 63)


cdef inline bint _has(const uint64_t* bits, uint64_t number) noexcept nogil:
    return bits[number >> 6] >> (number & 63) & 1
