"""Which values a part makes: the method of `search/tables.py`, in machine words.

Steps are tried in the same order as there, so for a small hand both find the very same expression.
Several threads may call `table` at once, and ask about parts that have one.
"""

cimport cython
from libc.stdlib cimport calloc, free

from fourops.models.expression import Negation
from fourops.search.hands import is_joining, joinings

from fourops.search.kernels.plan cimport MOST_NUMBERS, Part, Split, operation
from fourops.search.kernels.sets cimport (
    ABSENT, add, add_steps, find, finish, free_set, holds_residue, may_hold, new_set,
)
from fourops.search.kernels.values cimport (
    ADD, ANYTHING, BIG, DIVIDE, DIVIDE_INTO, EXACT_FLOATS, MULTIPLY, NOTHING, ONE_VALUE, SMALL,
    SUBTRACT, SUBTRACT_FROM, Way, fill_inverses, need, outcome, set_whole, spend,
)

cdef extern from *:
    bint __sync_bool_compare_and_swap(ValueSet** address, ValueSet* old, ValueSet* new) nogil

cdef enum:
    # These two are compared with a part's estimated size.
    ANSWERS_KEPT_FROM = 2000
    TOO_LARGE_FOR_ONE_VALUE = 20_000
    # In so short a hand, a question seldom comes twice.
    MOST_NUMBERS_WITHOUT_ANSWERS_KEPT = 6
    BITS_FOR_A_DIGIT_COUNT = 6

# A part gets its table once questions have taken this many steps for each value estimated.
cdef double STEPS_WORTH_A_FRACTION = 2, STEPS_WORTH_A_WHOLE_NUMBER = 0.4


cpdef int tabulated_at_once(bint whole) noexcept:
    """A part of up to this many numbers gets its table with the first question."""
    return 4 if whole else 3


@cython.final
@cython.no_gc_clear
cdef class Tables:
    """One hand. Its tables are kept from one question to the next."""

    def __init__(self, Plan plan, tuple hand, rules, budget, TableCache cache):
        cdef int32_t part
        cdef int position, size = len(hand)
        cdef int64_t cache_slot
        self.arithmetic = Arithmetic(rules, budget)
        self.plan, self.hand, self.rules, self.joins = plan, hand, rules, rules.concat
        self.at_once_up_to = tabulated_at_once(self.arithmetic.whole)
        cdef int cached_up_to = size - 1
        if size <= 4:
            # So few questions reach a part of three that its table would not pay.
            self.at_once_up_to, cached_up_to = 2, min(size - 1, 2)
        self.keeps_answers = size > MOST_NUMBERS_WITHOUT_ANSWERS_KEPT
        for position in range(min(size, MOST_NUMBERS)):
            self.numbers[position] = hand[position]
        self.known = <Knowledge*>calloc(plan.part_count, sizeof(Knowledge))
        if self.known == NULL:
            raise MemoryError
        self.cache = cache
        for part in range(0 if cache is None else plan.part_count):
            self.known[part].cache_slot = ABSENT
            if plan.parts[part].size <= cached_up_to:
                cache_slot = cache.slot_for(&plan.parts[part], self.numbers)
                if cache_slot != ABSENT:
                    self.known[part].cache_slot = cache_slot
                    self.known[part].table = cache.tables[cache_slot]

    def __dealloc__(self):
        cdef Knowledge* known
        cdef int32_t part
        for part in range(0 if self.known == NULL else self.plan.part_count):
            known = &self.known[part]
            if known.table != NULL and not (
                self.cache is not None
                and known.cache_slot != ABSENT
                and self.cache.take(known.cache_slot, known.table)
            ):
                free_set(known.table)
            if known.made != NULL:
                free_set(known.made)
                free_set(known.missed)
        free(self.known)

    def first(self, target):
        """A solution with the fewest given numbers, and how many that is; or None."""
        cdef Value value
        cdef int32_t root = 0
        if not self.read_target(target, &value):
            return None
        with nogil:
            while root < self.plan.root_count and not self.makes(root, &value):
                root += 1
        if root == self.plan.root_count:
            return None
        return self.witness(root, &value), self.plan.parts[root].size

    cdef bint read_target(self, target, Value* value) except -1:
        """False for a fraction where steps are whole, which nothing makes."""
        top, bottom = target.as_integer_ratio()
        self.arithmetic.read(top, bottom, value)
        return not self.arithmetic.whole or bottom == 1

    cdef const ValueSet* table(self, int32_t part) except NULL nogil:
        """Every value of the part."""
        cdef ValueSet* table = self.known[part].table
        if table == NULL:
            table = self.tabulated(part)
            if not __sync_bool_compare_and_swap(&self.known[part].table, NULL, table):
                free_set(table)
        return self.known[part].table

    cdef ValueSet* tabulated(self, int32_t part) except NULL nogil:
        cdef const Part* shape = &self.plan.parts[part]
        cdef const Split* split
        cdef int64_t steps = 0
        cdef int32_t index
        for index in range(shape.first_split, shape.end_split):
            split = &self.plan.splits[index]
            steps += self.table(split.small).count * self.table(split.large).count
        cdef ValueSet* table = new_set(self.arithmetic, (2 if self.arithmetic.whole else 4) * steps)
        cdef ValueSet* unfinished = table
        try:
            self.add_numbers(part, table)
            for index in range(shape.first_split, shape.end_split):
                _add_split(self, table, &self.plan.splits[index])
            unfinished = NULL
        finally:
            free_set(unfinished)
        finish(self.arithmetic, table)
        return table

    cdef int add_numbers(self, int32_t part, ValueSet* into) except -1 nogil:
        """Add what the part is worth as one written number."""
        cdef const Part* shape = &self.plan.parts[part]
        cdef Value value
        if shape.size == 1:
            set_whole(&value, self.numbers[shape.positions[0]])
            add(self.arithmetic, into, &value)
            set_whole(&value, -value.top)
            if shape.leads and value.top >= self.arithmetic.least_step:
                add(self.arithmetic, into, &value)
        elif self.joins:
            _add_joined_numbers(self, part, into)
        return 0

    cdef int spellings(self, int32_t part, const Value* value) except -1 nogil:
        """How the part can write the value with no operator: PLAIN, NEGATED, both or 0."""
        cdef const Part* shape = &self.plan.parts[part]
        cdef int64_t number
        if shape.size > 1 and not self.joins:
            return 0
        if value.bottom != BIG:
            if value.top % value.bottom:
                return 0
            number = max(value.top, -value.top) // value.bottom
            if shape.size == 1 and number != self.numbers[shape.positions[0]]:
                return 0
            if shape.size > 1 and _digit_counts(number) != self.digit_counts(part):
                return 0
        if (shape.size > 1 or value.bottom == BIG) and not _is_joining(self, part, value):
            return 0
        cdef bint negates = shape.leads and self.arithmetic.least_step <= value.top <= 0
        return PLAIN * (value.top >= 0) + NEGATED * negates

    cdef uint64_t digit_counts(self, int32_t part) noexcept nogil:
        cdef const Part* shape = &self.plan.parts[part]
        cdef uint64_t counts = 0
        cdef int index
        for index in range(shape.size):
            counts += _digit_counts(self.numbers[shape.positions[index]])
        return counts

    cdef tuple numbers_of(self, int32_t part):
        cdef const Part* shape = &self.plan.parts[part]
        return tuple([self.hand[shape.positions[index]] for index in range(shape.size)])

    cdef int makes(self, int32_t part, const Value* value) except -1 nogil:
        cdef Knowledge* known = &self.known[part]
        cdef double estimate = self.plan.parts[part].estimate
        cdef double worth = (
            STEPS_WORTH_A_WHOLE_NUMBER if self.arithmetic.whole else STEPS_WORTH_A_FRACTION
        )
        if known.table != NULL:
            return find(self.arithmetic, known.table, value) != ABSENT
        if self.plan.parts[part].size <= self.at_once_up_to or known.spent > worth * estimate:
            return find(self.arithmetic, self.table(part), value) != ABSENT
        if estimate < ANSWERS_KEPT_FROM or not self.keeps_answers:
            return self.ask(part, value)
        if known.made == NULL:
            known.made = new_set(self.arithmetic, 0)
        if known.missed == NULL:
            known.missed = new_set(self.arithmetic, 0)
        if find(self.arithmetic, known.missed, value) != ABSENT:
            return False
        if find(self.arithmetic, known.made, value) != ABSENT:
            return True
        cdef bint is_made = self.ask(part, value)
        add(self.arithmetic, known.made if is_made else known.missed, value)
        return is_made

    cdef int ask(self, int32_t part, const Value* value) except -1 nogil:
        cdef StepCursor cursor
        self.start(&cursor, part, value)
        return self.spellings(part, value) or self.next_step(&cursor) != NOTHING

    cdef void start(self, StepCursor* cursor, int32_t part, const Value* wanted) noexcept nogil:
        cursor.part, cursor.wanted, cursor.way, cursor.next_row = part, wanted[0], 0, 0
        cursor.end_split = self.plan.parts[part].end_split
        cursor.split = self.plan.parts[part].first_split
        if wanted.top < self.arithmetic.least_step:
            cursor.split = cursor.end_split
        if not self.arithmetic.whole:
            fill_inverses(&cursor.wanted, 1)

    cdef int next_step(self, StepCursor* cursor) except -1 nogil:
        """Move on to a step that works, and return its `Need`: NOTHING if none is left."""
        cdef const Split* split
        cdef const ValueSet* small
        cdef int found
        cdef int64_t steps
        while cursor.split < cursor.end_split:
            split = &self.plan.splits[cursor.split]
            small = self.known[split.small].table
            if small == NULL:
                small = self.table(split.small)
            if not (cursor.way or cursor.next_row or _may_step(self, cursor, split, small)):
                cursor.way = split.way_count
            while cursor.way < split.way_count:
                found = _next_in_way(self, cursor, split, small)
                if found != NOTHING:
                    return found
                cursor.way, cursor.next_row = cursor.way + 1, 0
            steps = small.count * split.way_count
            self.known[cursor.part].spent += steps
            spend(self.arithmetic, steps + 1)
            cursor.split, cursor.way = cursor.split + 1, 0
        return NOTHING

    cdef int makes_anything(self, int32_t part, bint nonzero) except -1 nogil:
        """All that `0*x` asks of x; and with `nonzero`, `0/x`."""
        cdef Value value
        cdef const ValueSet* table
        if self.plan.parts[part].estimate < TOO_LARGE_FOR_ONE_VALUE:
            table = self.table(part)
            if table.count == 1 and nonzero:
                return table.values[0].top != 0
            return table.count > 0
        with gil:
            return self.anything(part, nonzero, &value) is not None

    cdef object anything(self, int32_t part, bint nonzero, Value* value):
        """Some expression of the part, with its value; or None."""
        cdef const Part* shape = &self.plan.parts[part]
        cdef const Split* split = &self.plan.splits[shape.first_split]
        cdef const ValueSet* table
        cdef Value inner
        cdef int64_t row, least = self.arithmetic.least_step
        cdef Way way
        # One chain of steps nearly always does, and spares a large part its table.
        if shape.estimate >= TOO_LARGE_FOR_ONE_VALUE and shape.first_split < shape.end_split:
            large = self.anything(split.large, True, &inner)
            table = self.table(split.small)
            for index in range(0 if large is None else split.way_count):
                way = <Way>split.ways[index]
                fill_inverses(&inner, 1)
                for row in range(table.count):
                    if outcome(self.arithmetic, way, &table.values[row], &inner, least, value):
                        if value.top or not nonzero:
                            small = self.witness(split.small, &table.values[row])
                            return operation(way, split.large_is_left[index], small, large)
        with nogil:
            table = self.table(part)
        for row in range(table.count):
            value[0] = table.values[row]
            if value.top or not nonzero:
                return self.witness(part, value)
        return None

    cdef object witness(self, int32_t part, const Value* value):
        """One expression for a value that the part makes."""
        cdef StepCursor cursor
        cdef int found = self.spellings(part, value)
        if found:
            return self.leaf(value, found)
        self.start(&cursor, part, value)
        found = self.next_step(&cursor)
        return self.expression_at(&cursor, found)

    cdef object expression_at(self, const StepCursor* cursor, int needed):
        if needed == NOTHING:
            raise AssertionError("the kernels lost a step that they had found")
        cdef const Split* split = &self.plan.splits[cursor.split]
        cdef Way way = <Way>split.ways[cursor.way]
        cdef Value value
        if needed == ANYTHING:
            large = self.anything(split.large, way == DIVIDE, &value)
        else:
            large = self.witness(split.large, &cursor.large_value)
        small = self.witness(split.small, cursor.small_value)
        return operation(way, split.large_is_left[cursor.way], small, large)

    cdef object leaf(self, const Value* value, int spelling):
        if value.bottom == BIG:
            number = abs(self.arithmetic.ratio(value)[0])
        else:
            number = max(value.top, -value.top) // value.bottom
        return number if spelling & PLAIN else Negation(number)


cdef int _add_split(Tables tables, ValueSet* into, const Split* split) except -1 nogil:
    cdef const ValueSet* small = tables.known[split.small].table
    cdef const ValueSet* large = tables.known[split.large].table
    cdef int index
    for index in range(split.way_count):
        add_steps(tables.arithmetic, into, <Way>split.ways[index], small, large, False)
    return 0


cdef inline int _may_step(
    Tables tables, const StepCursor* cursor, const Split* split, const ValueSet* small
) except -1 nogil:
    """Where no value is negative, nearly every split is ruled out by one pass with no branch."""
    cdef const ValueSet* large = tables.known[split.large].table
    cdef int64_t row, high, low, quotient, wanted = cursor.wanted.top
    if (
        large == NULL
        or not tables.arithmetic.whole
        or tables.arithmetic.least_step < 0
        or not 0 < wanted * small.largest < EXACT_FLOATS
        or large.largest >= SMALL
    ):
        return True
    cdef const uint64_t* sieve = large.sieve
    cdef int shift = large.shift
    for row in range(small.count):
        high, low = max(wanted, small.values[row].top), min(wanted, small.values[row].top)
        quotient = <int64_t>(<double>high / max(low, 1))
        if (
            may_hold(sieve, shift, high + low)
            | may_hold(sieve, shift, high - low)
            | may_hold(sieve, shift, high * low)
            | may_hold(sieve, shift, quotient) & (quotient * low == high)
        ) and (
            holds_residue(large, high + low)
            or holds_residue(large, high - low)
            or holds_residue(large, high * low)
            or (quotient * low == high and holds_residue(large, quotient))
        ):
            return True
    return False


cdef inline int _next_in_way(
    Tables tables, StepCursor* cursor, const Split* split, const ValueSet* small
) except -1 nogil:
    # With the way as a constant, the compiler makes a tight loop for each.
    cdef Way way = <Way>split.ways[cursor.way]
    if way == ADD:
        return _next_row(tables, cursor, ADD, small, split.large)
    if way == SUBTRACT:
        return _next_row(tables, cursor, SUBTRACT, small, split.large)
    if way == SUBTRACT_FROM:
        return _next_row(tables, cursor, SUBTRACT_FROM, small, split.large)
    if way == MULTIPLY:
        return _next_row(tables, cursor, MULTIPLY, small, split.large)
    if way == DIVIDE:
        return _next_row(tables, cursor, DIVIDE, small, split.large)
    return _next_row(tables, cursor, DIVIDE_INTO, small, split.large)


cdef inline int _next_row(
    Tables tables, StepCursor* cursor, Way way, const ValueSet* small, int32_t large
) except -1 nogil:
    cdef const ValueSet* table = tables.known[large].table
    cdef int64_t row
    cdef int needed
    cdef bint works
    for row in range(cursor.next_row, small.count):
        needed = need(
            tables.arithmetic, way, &small.values[row], &cursor.wanted, &cursor.large_value
        )
        if needed == NOTHING:
            continue
        if needed != ONE_VALUE:
            works = tables.makes_anything(large, way == DIVIDE)
        elif table != NULL:
            works = find(tables.arithmetic, table, &cursor.large_value) != ABSENT
            if not works and cursor.large_value.bottom == BIG:
                tables.arithmetic.forget(&cursor.large_value)
                spend(tables.arithmetic, 0)
        else:
            works = tables.makes(large, &cursor.large_value)
            table = tables.known[large].table
        if works:
            cursor.small_value, cursor.next_row = &small.values[row], row + 1
            return needed
    return NOTHING


cdef int _add_joined_numbers(Tables tables, int32_t part, ValueSet* into) except -1 with gil:
    cdef Value value
    cdef bint negates = tables.plan.parts[part].leads and tables.rules.allows_step(-1)
    for number in joinings(tables.numbers_of(part), tables.rules):
        spend(tables.arithmetic, 100)
        for signed in (number, -number) if negates else (number,):
            tables.arithmetic.read(signed, 1, &value)
            add(tables.arithmetic, into, &value)
    return 0


cdef int _is_joining(Tables tables, int32_t part, const Value* value) except -1 with gil:
    top, bottom = tables.arithmetic.ratio(value)
    spend(tables.arithmetic, 100)
    return not top % bottom and is_joining(
        abs(top) // bottom, tables.numbers_of(part), tables.rules
    )


cdef inline uint64_t _digit_counts(int64_t number) noexcept nogil:
    """How often each digit occurs, packed in one word: a quick test before `is_joining`."""
    cdef uint64_t counts = 1ULL << BITS_FOR_A_DIGIT_COUNT * (number % 10)
    while number >= 10:
        number //= 10
        counts += 1ULL << BITS_FOR_A_DIGIT_COUNT * (number % 10)
    return counts
