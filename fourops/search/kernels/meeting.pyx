"""Decides a large hand by meeting in the middle. docs/design.md has the argument.

Call a part large if it makes more values than the small side of any split of the whole hand. Walk
down an expression, always into a large operand. The walk ends at a step whose operands are both
small. So it is enough to know what the small parts make, to work out from the target what each
large part would need to make, and to look for a step among two tables and one set of needs.

Those three sets are a triple. Their keys rule nearly every triple out, and exact values settle the
others. A product of 0 has no keys to go by, so it is always looked for with exact values.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free

from fourops.search.kernels.keys cimport (
    INNER_IS_TOTAL, NO_KEY, OUTER_IS_TOTAL, SEARCHED_IS_TOTAL, KeyList, Keys, KeySet, key_of,
    span_of,
)
from fourops.search.kernels.plan cimport Part, Plan, Split, operation
from fourops.search.kernels.sets cimport (
    ABSENT, ValueSet, add, add_steps, find, finish, free_set, new_set,
)
from fourops.search.kernels.tables cimport StepCursor, Tables
from fourops.search.kernels.values cimport (
    ADD, DIVIDE, DIVIDE_INTO, MULTIPLY, NOTHING, SUBTRACT, Arithmetic, Value, Way,
    fill_inverses, is_equal, outcome, set_whole, spend,
)

cdef enum Role:
    SMALL_SIDE, LARGE_SIDE, NEEDS

cdef struct Triple:
    int32_t part
    int32_t split
    # By `Role`. One set is searched, and the other two are walked.
    const Keys* walked[3]
    uint8_t only_links[3]


@cython.final
cdef class _Values:
    cdef ValueSet* held

    def __dealloc__(self):
        free_set(self.held)


@cython.final
cdef class Meeting:
    """What does not depend on the target: the triples, and the tables of the small parts.

    Each task is a set that is searched, with its triples. They are the same on every machine.
    """

    cdef Tables tables
    cdef Arithmetic arithmetic
    cdef Plan plan
    cdef bint regroups
    cdef int hand_size
    cdef double largest_small
    cdef dict ways_in
    cdef set parts_with_large_sides
    cdef dict table_keys
    cdef readonly list tasks
    cdef readonly list work
    """For each task, roughly how many steps it takes."""

    def __init__(self, Tables tables, *, bint is_absolute, bint regroups):
        """The tables must be new.

        If `is_absolute`, no step is negative. If it `regroups`, a sum or a product is looked for
        in only some of its groupings.
        """
        cdef int32_t index
        cdef const Part* hand = &tables.plan.parts[tables.plan.root_count - 1]
        self.tables, self.arithmetic, self.plan = tables, tables.arithmetic, tables.plan
        self.regroups, self.hand_size = regroups, hand.size
        if is_absolute:
            self.arithmetic.least_step = max(self.arithmetic.least_step, 0)
            self.arithmetic.least_operand = 0
        for index in range(hand.first_split, hand.end_split):
            estimate = self.plan.parts[self.plan.splits[index].small].estimate
            self.largest_small = max(self.largest_small, estimate)
        self.ways_in = {root: [] for root in range(self.plan.root_count)}
        self.parts_with_large_sides, self.table_keys = set(), {}
        self._cut_into_tasks()

    cdef _cut_into_tasks(self):
        """Three sets of like size cover the most expressions for the work, so they come first."""
        cdef const Split* split
        cdef int32_t part, index
        cdef list parts = sorted(range(self.plan.part_count), key=self._size_of)
        cdef list values = self._table_estimates(parts)
        cdef dict needs = dict.fromkeys(self.ways_in, 1.0), triples = {}, work = {}
        for part in reversed(parts):
            if part not in needs:
                continue
            spend(self.arithmetic, 1000)
            own = needs[part], <int>NEEDS, part
            triples[own], work[own] = [], 10 * needs[part]
            for index in range(self.plan.parts[part].first_split, self.plan.parts[part].end_split):
                split = &self.plan.splits[index]
                small, large = values[split.small], values[split.large]
                if self._is_large(split.large):
                    self.ways_in.setdefault(split.large, []).append((part, index))
                    self.parts_with_large_sides.add(part)
                    more = needs[part] * small * split.way_count / 2
                    needs[split.large] = needs.get(split.large, 0.0) + more
                    continue
                # Of two sets of one size, the needs are searched, so that they need not be kept.
                task = own if needs[part] > 0.99 * large else (large, <int>LARGE_SIDE, split.large)
                triples.setdefault(task, []).append((part, index))
                work[task] = work.get(task, 10 * large) + small * min(large, needs[part])
        order = sorted(triples)
        self.tasks = [(task[1], task[2], triples[task]) for task in order]
        self.work = [work[task] for task in order]

    def _size_of(self, int32_t part):
        return self.plan.parts[part].size

    cdef list _table_estimates(self, list parts_by_size):
        """Worked out as those of the needs are, so that the two can be compared."""
        cdef list values = [1.0] * self.plan.part_count
        cdef const Split* split
        cdef int32_t part, index
        cdef double total
        for part in parts_by_size:
            total = 0
            for index in range(self.plan.parts[part].first_split, self.plan.parts[part].end_split):
                split = &self.plan.splits[index]
                total += <double>values[split.small] * <double>values[split.large] * split.way_count
            values[part] = max(total / 2, 1.0)
        return values

    cdef inline bint _is_large(self, int32_t part) noexcept:
        return self.plan.parts[part].estimate > self.largest_small

    cdef KeySet _new_table_keys(self, int32_t part):
        cdef const Part* shape = &self.plan.parts[part]
        cdef const Split* split
        cdef _Values numbers = _Values()
        cdef int32_t index
        cdef int64_t most
        cdef int way
        numbers.held = new_set(self.arithmetic, 0)
        with nogil:
            self.tables.add_numbers(part, numbers.held)
            most = numbers.held.count
            for index in range(shape.first_split, shape.end_split):
                split = &self.plan.splits[index]
                most += split.way_count * (
                    self.tables.table(split.small).count * self.tables.table(split.large).count
                )
        cdef KeySet keys = KeySet(self.arithmetic, most)
        with nogil:
            keys.add_numbers(numbers.held)
            for index in range(shape.first_split, shape.end_split):
                split = &self.plan.splits[index]
                for way in range(split.way_count):
                    keys.add_steps(
                        <Way>split.ways[way], self.tables.table(split.small),
                        self.tables.table(split.large), False,
                    )
        return keys

    cdef const Keys* _kept_table_keys(self, int32_t part) except NULL:
        if part not in self.table_keys:
            self.table_keys.setdefault(part, self._new_table_keys(part).as_list())
        return &(<KeyList>self.table_keys[part]).held

    cdef bint _takes_only_links(self, Triple* triple, int role) noexcept:
        """Whether each way to cut this group in two gives a more uneven triple, by moving a piece.

        The needs are a group of the target and every number that is not in the part.
        """
        cdef const Split* split = &self.plan.splits[triple.split]
        cdef int half = self.hand_size // 2, piece, other, grown
        cdef int sizes[3]
        cdef bint moves
        sizes[<int>SMALL_SIDE] = self.plan.parts[split.small].size
        sizes[<int>LARGE_SIDE] = self.plan.parts[split.large].size
        sizes[<int>NEEDS] = self.hand_size + 1 - self.plan.parts[triple.part].size
        for piece in range(1, sizes[role] // 2 + 1):
            moves = False
            for other in range(3):
                most = self.hand_size - half if other == NEEDS else half
                for grown in (sizes[other] + piece, sizes[other] + sizes[role] - piece):
                    moves |= other != role and sizes[role] < grown <= most
            if not moves:
                return False
        return True


@cython.final
cdef class Approach:
    """The needs for one target. The tasks may be run in several threads at once."""

    cdef Meeting meeting
    cdef Tables tables
    cdef Arithmetic arithmetic
    cdef Plan plan
    cdef _Values target
    cdef dict kept_needs
    cdef dict need_keys
    cdef double most_kept
    cdef readonly int64_t kept
    """How many values the kept needs have."""

    def __init__(self, Meeting meeting, target, double most_kept):
        """Past so many values, the needs that were used longest ago are dropped."""
        cdef Value value
        self.most_kept = most_kept
        self.meeting, self.tables = meeting, meeting.tables
        self.arithmetic, self.plan = meeting.arithmetic, meeting.plan
        self.target, self.kept_needs, self.need_keys = _Values(), {}, {}
        self.target.held = new_set(self.arithmetic, 1)
        if self.tables.read_target(target, &value):
            add(self.arithmetic, self.target.held, &value)

    def solution(self, int task):
        """A solution, or None if the task has none. No solution is missed by all the tasks."""
        cdef int32_t part
        cdef KeySet searched
        cdef const Keys* table
        role, part, triples = self.meeting.tasks[task]
        if role == NEEDS:
            searched = self._new_need_keys(part)
            found = self._without_keys(part, searched.has_zero)
            if found is not None:
                return found
        else:
            table = self.meeting._kept_table_keys(part)
            searched = KeySet(self.arithmetic, 2 * table.count + 1)
            with nogil:
                searched.add_keys(table)
        return self._among_triples(searched, role, triples) if triples and searched.count else None

    cdef object _among_triples(self, KeySet searched, int role, list listed):
        cdef Py_ssize_t row = 0, count = len(listed)
        cdef int64_t third = NO_KEY
        cdef Triple* triples = <Triple*>calloc(count, sizeof(Triple))
        if triples == NULL:
            raise MemoryError
        try:
            for row in range(count):
                triples[row].part, triples[row].split = listed[row]
                self._prepare(&triples[row], role)
            with nogil:
                searched.make_sieve()
            row = 0
            while True:
                with nogil:
                    while row < count and _rules_out(
                        searched, role, self.plan, &triples[row], &third
                    ):
                        row += 1
                if row == count:
                    return None
                found = self._last_step(
                    triples[row].part, triples[row].split, third if role == NEEDS else NO_KEY
                )
                if found is not None:
                    return found
                row += 1
        finally:
            free(triples)

    cdef int _prepare(self, Triple* triple, int searched) except -1:
        cdef const Split* split = &self.plan.splits[triple.split]
        triple.walked[<int>SMALL_SIDE] = self.meeting._kept_table_keys(split.small)
        if searched == NEEDS:
            triple.walked[<int>LARGE_SIDE] = self.meeting._kept_table_keys(split.large)
        else:
            if triple.part not in self.need_keys:
                self.need_keys.setdefault(triple.part, self._new_need_keys(triple.part).as_list())
            triple.walked[<int>NEEDS] = &(<KeyList>self.need_keys[triple.part]).held
        for role in range(3 if self.meeting.regroups else 0):
            triple.only_links[role] = self.meeting._takes_only_links(triple, role)
        return 0

    cdef KeySet _new_need_keys(self, int32_t part):
        cdef const Split* split
        cdef const ValueSet* small
        cdef _Values above
        cdef int64_t most = 1
        cdef int way
        ways_in = [(self._needs(parent), index) for parent, index in self.meeting.ways_in[part]]
        for above, index in ways_in:
            split = &self.plan.splits[index]
            most += split.way_count * self._table(split.small).count * above.held.count
        cdef KeySet keys = KeySet(self.arithmetic, most)
        if part < self.plan.root_count:
            keys.add_numbers(self.target.held)
        for above, index in ways_in:
            split = &self.plan.splits[index]
            with nogil:
                small = self.tables.table(split.small)
                for way in range(split.way_count):
                    keys.add_steps(<Way>split.ways[way], small, above.held, True)
        return keys

    cdef const ValueSet* _table(self, int32_t part) except NULL:
        if self.tables.known[part].table == NULL:
            with nogil:
                self.tables.table(part)
        return self.tables.known[part].table

    cdef _Values _needs(self, int32_t part):
        """The values of a large part from which the other numbers can make the target."""
        cdef _Values needs = self.kept_needs.pop(part, None), above
        cdef const Split* split
        cdef const ValueSet* small
        cdef int way
        if needs is not None:
            self.kept_needs[part] = needs
            return needs
        needs = _Values()
        needs.held = new_set(self.arithmetic, 0)
        if part < self.plan.root_count and self.target.held.count:
            add(self.arithmetic, needs.held, &self.target.held.values[0])
        for parent, index in self.meeting.ways_in[part]:
            above, split = self._needs(parent), &self.plan.splits[index]
            with nogil:
                small = self.tables.table(split.small)
                for way in range(split.way_count):
                    add_steps(
                        self.arithmetic, needs.held, <Way>split.ways[way], small, above.held, True
                    )
        with nogil:
            finish(self.arithmetic, needs.held)
        # The last sets on the way down are by far the longest, and nothing is derived from them.
        if part in self.meeting.parts_with_large_sides and part not in self.kept_needs:
            self.kept_needs[part] = needs
            self.kept += needs.held.count
            if self.kept > self.most_kept:
                self._drop_oldest_needs()
        return needs

    cdef _drop_oldest_needs(self):
        # Another thread may drop some while the list is made.
        for part in list(self.kept_needs):
            if self.kept <= self.most_kept:
                break
            if part in self.kept_needs:
                needs = self.kept_needs.pop(part)
                self.kept -= (<_Values>needs).held.count

    cdef object _without_keys(self, int32_t part, bint needs_zero):
        """A solution in which the part is one written number, or a product that is 0."""
        cdef const Part* shape = &self.plan.parts[part]
        cdef _Values needs
        cdef Value value
        cdef int32_t index
        if self.tables.joins or shape.size == 1:
            needs = self._needs(part)
            found = self._written_number(part, needs.held, &value)
            if found is not None:
                return self._up_to_the_target(part, found, &value)
        if needs_zero and self.arithmetic.least_step <= 0:
            set_whole(&value, 0)
            for index in range(shape.first_split, shape.end_split):
                found = self._product_of_zero(index, False)
                if found is None:
                    found = self._product_of_zero(index, True)
                if found is not None:
                    return self._up_to_the_target(part, found, &value)
        return None

    cdef object _written_number(self, int32_t part, const ValueSet* needs, Value* value):
        cdef int64_t row = 0
        cdef int spelling = 0
        with nogil:
            while row < needs.count and not spelling:
                spend(self.arithmetic, 1)
                value[0], row = needs.values[row], row + 1
                spelling = self.tables.spellings(part, value)
        return self.tables.leaf(value, spelling) if spelling else None

    cdef object _product_of_zero(self, int32_t index, bint large_is_zero):
        """`0*x` or `0/x`. If the 0 is a large part, the walk goes on down, and finds it there."""
        cdef const Split* split = &self.plan.splits[index]
        cdef int32_t side = split.large if large_is_zero else split.small
        cdef int32_t other = split.small if large_is_zero else split.large
        cdef Value zero, value
        cdef int choice
        cdef Way way
        if large_is_zero and self.meeting._is_large(side):
            return None
        if not self.meeting._kept_table_keys(side).has_zero:
            return None
        set_whole(&zero, 0)
        for choice in range(split.way_count):
            way = <Way>split.ways[choice]
            if way == MULTIPLY or way == (DIVIDE_INTO if large_is_zero else DIVIDE):
                anything = self.tables.anything(other, way != MULTIPLY, &value)
                if anything is not None:
                    nothing = self._witness(side, &zero)
                    small, large = (anything, nothing) if large_is_zero else (nothing, anything)
                    return operation(way, split.large_is_left[choice], small, large)
        return None

    cdef object _last_step(self, int32_t part, int32_t index, int64_t likely_key):
        """A solution in which the part ends in this split, by exact values alone."""
        cdef const Split* split = &self.plan.splits[index]
        cdef _Values needs = self._needs(part)
        cdef StepCursor cursor
        cdef Value value
        cdef int64_t row
        cdef int found = NOTHING
        cdef bint is_likely
        with nogil:
            self.tables.table(split.large)
            for is_likely in (True, False):
                for row in range(needs.held.count):
                    value = needs.held.values[row]
                    if is_likely == (<int64_t>key_of(&value) == likely_key):
                        self.tables.start(&cursor, part, &value)
                        # `start` leaves no split to a value that no step may give.
                        cursor.end_split = index + (cursor.split < cursor.end_split)
                        cursor.split = index
                        found = self.tables.next_step(&cursor)
                        if found != NOTHING:
                            break
                if found != NOTHING:
                    break
        if found == NOTHING:
            return None
        return self._up_to_the_target(part, self.tables.expression_at(&cursor, found), &value)

    cdef object _witness(self, int32_t part, const Value* value):
        self._table(part)
        return self.tables.witness(part, value)

    cdef object _up_to_the_target(self, int32_t part, expression, Value* value):
        cdef const Value* target = &self.target.held.values[0]
        while not (part < self.plan.root_count and is_equal(self.arithmetic, value, target)):
            part, expression = self._step_up(part, expression, value)
        return expression

    cdef tuple _step_up(self, int32_t part, expression, Value* value):
        """A larger part, and an expression round this one that is worth one of its needs."""
        cdef const Split* split
        cdef const ValueSet* small
        cdef _Values above
        cdef Value result
        cdef int64_t row, least = self.arithmetic.least_step
        cdef Way way
        fill_inverses(value, 1)
        for parent, index in self.meeting.ways_in[part]:
            above, split = self._needs(parent), &self.plan.splits[index]
            small = self._table(split.small)
            for choice in range(split.way_count):
                way = <Way>split.ways[choice]
                for row in range(small.count):
                    spend(self.arithmetic, 1)
                    if not outcome(self.arithmetic, way, &small.values[row], value, least, &result):
                        continue
                    if find(self.arithmetic, above.held, &result) != ABSENT:
                        value[0] = result
                        side = self.tables.witness(split.small, &small.values[row])
                        return parent, operation(way, split.large_is_left[choice], side, expression)
        raise AssertionError("the kernels lost a step that they had found")


cdef int _rules_out(
    KeySet searched, int role, Plan plan, const Triple* triple, int64_t* third
) except -1 nogil:
    """Whether the keys show that the triple has no sum, and no product but of 0.

    Two values that have true residues give a third that has one, so the searched set may hold any.
    """
    cdef const Split* split = &plan.splits[triple.split]
    cdef int outer = SMALL_SIDE, inner = LARGE_SIDE if role == NEEDS else NEEDS
    cdef int multiplies, totals, choice, way, total
    third[0] = NO_KEY
    if triple.walked[outer].count > triple.walked[inner].count:
        outer, inner = inner, outer
    if triple.walked[outer].is_irregular or triple.walked[inner].is_irregular:
        return False
    for multiplies in range(2):
        totals = 0
        for choice in range(split.way_count):
            way = split.ways[choice]
            if (way >= MULTIPLY) == multiplies:
                # If x-y is z, then x is the sum of the other two.
                total = NEEDS if way in (ADD, MULTIPLY) else (
                    SMALL_SIDE if way in (SUBTRACT, DIVIDE) else LARGE_SIDE
                )
                totals |= OUTER_IS_TOTAL if total == outer else (
                    INNER_IS_TOTAL if total == inner else SEARCHED_IS_TOTAL
                )
        third[0] = searched.third_of(
            span_of(triple.walked[outer], multiplies, triple.only_links[outer]),
            span_of(triple.walked[inner], multiplies, triple.only_links[inner]),
            multiplies, totals,
        )
        if third[0] != NO_KEY:
            return False
    return True
