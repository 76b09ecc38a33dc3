"""Decides a large hand by meeting in the middle.

Call a part large if it makes more values than the small side of any split of the whole hand. Walk
down an expression, always into a large operand. The walk ends at a step whose operands are both
small. So it is enough to tabulate what the small parts make, to work out from the target what each
large part would need to make, and to look for a step between two tables and one set of needs.
"""

cimport cython
from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint64_t

from fourops.search.kernels.plan cimport Part, Plan, Split, operation
from fourops.search.kernels.sets cimport (
    ABSENT, ValueSet, add, add_steps, find, finish, free_set, holds_residue, may_hold, new_set,
)
from fourops.search.kernels.tables cimport StepCursor, Tables
from fourops.search.kernels.values cimport (
    ADD, ANYTHING, BIG, DIVIDE, DIVIDE_INTO, MULTIPLY, NOTHING, Arithmetic, Value, Way,
    fill_inverses, order, outcome, residue_difference, residue_of, residue_product, residue_sum,
    set_whole, spend,
)

cdef enum Role:
    SMALL_SIDE, LARGE_SIDE, NEEDS

cdef struct Triple:
    # The three sets of a split, by `Role`. Pairs from two are walked, and the third is searched.
    const Split* split
    const ValueSet* sets[3]
    Role outer
    Role inner
    Role searched


@cython.final
cdef class _Needs:
    """The values of a large part from which the other numbers can make the target."""

    cdef ValueSet* values

    def __dealloc__(self):
        free_set(self.values)


@cython.final
cdef class Meeting:
    """For a plan with one root. Its `tasks` may be run in several threads at once."""

    cdef Tables tables
    cdef Arithmetic arithmetic
    cdef Plan plan
    cdef double largest_small
    cdef dict ways_in
    cdef dict kept_needs
    cdef set parts_with_large_sides
    cdef readonly list tasks

    def __init__(self, Tables tables, target):
        """The tables must be new."""
        cdef Value value
        cdef _Needs needs = _Needs()
        cdef int32_t index
        self.tables, self.arithmetic, self.plan = tables, tables.arithmetic, tables.plan
        self.arithmetic.keeps_inverses = True
        needs.values = new_set(self.arithmetic, 1)
        if tables.read_target(target, &value):
            add(self.arithmetic, needs.values, &value)
        finish(self.arithmetic, needs.values)
        self.kept_needs = {0: needs}
        for index in range(self.plan.parts[0].first_split, self.plan.parts[0].end_split):
            estimate = self.plan.parts[self.plan.splits[index].small].estimate
            self.largest_small = max(self.largest_small, estimate)
        self.ways_in, self.parts_with_large_sides = {0: []}, set()
        self.tasks = self._tasks()

    def solution(self, tuple task):
        """A solution whose walk ends at one of the task's splits, or None."""
        cdef int32_t part = task[0], index
        cdef _Needs needs = self._needs(part)
        cdef Value value
        for index in task[1]:
            if index < 0:
                found = self._written_number(part, needs.values, &value)
            else:
                found = self._last_step(part, index, needs.values, &value)
            if found is not None:
                return self._up_to_the_target(part, found, &value)
        return None

    cdef list _tasks(self):
        """Each is a large part and some of its splits, where -1 stands for no split at all.

        Three sets of like size cover the most expressions for the work, so they come first.
        """
        cdef const Part* shape
        cdef const Split* split
        cdef int32_t part, index
        cdef dict needs_estimate = {0: 1.0}, by_width = {}
        cdef list by_size = [[] for _ in range(self.plan.parts[0].size)] + [[0]]
        for parts in reversed(by_size):
            for part in parts:
                spend(self.arithmetic, 1000)
                shape, width = &self.plan.parts[part], needs_estimate[part]
                if self.tables.joins or shape.size == 1:
                    by_width[width, part] = [-1]
                for index in range(shape.first_split, shape.end_split):
                    split = &self.plan.splits[index]
                    large_estimate = self.plan.parts[split.large].estimate
                    small_estimate = self.plan.parts[split.small].estimate
                    if large_estimate > self.largest_small:
                        if split.large not in self.ways_in:
                            self.ways_in[split.large], needs_estimate[split.large] = [], 0.0
                            by_size[self.plan.parts[split.large].size].append(split.large)
                        self.ways_in[split.large].append((part, index))
                        self.parts_with_large_sides.add(part)
                        needs_estimate[split.large] += width * small_estimate * split.way_count / 2
                        # Only 0*x and 0/x can end here, and they need no table of x.
                        large_estimate = small_estimate
                    by_width.setdefault((max(width, large_estimate), part), []).append(index)
        return [(key[1], by_width[key]) for key in sorted(by_width)]

    cdef _Needs _needs(self, int32_t part):
        cdef _Needs needs = self.kept_needs.get(part), above
        cdef const Split* split
        cdef const ValueSet* small
        cdef int way
        if needs is not None:
            return needs
        needs = _Needs()
        needs.values = new_set(self.arithmetic, 0)
        for parent, index in self.ways_in[part]:
            above, split = self._needs(parent), &self.plan.splits[index]
            with nogil:
                small = self.tables.table(split.small)
                for way in range(split.way_count):
                    add_steps(
                        self.arithmetic, needs.values, <Way>split.ways[way], small, above.values,
                        True,
                    )
        with nogil:
            finish(self.arithmetic, needs.values)
        # The last sets on the way down are by far the longest, and nothing is derived from them.
        if part in self.parts_with_large_sides:
            return self.kept_needs.setdefault(part, needs)
        return needs

    cdef object _written_number(self, int32_t part, const ValueSet* needs, Value* value):
        cdef int64_t row = 0
        cdef int spelling = 0
        with nogil:
            while row < needs.count and not spelling:
                spend(self.arithmetic, 1)
                value[0], row = needs.values[row], row + 1
                spelling = self.tables.spellings(part, value)
        return self.tables.leaf(value, spelling) if spelling else None

    cdef object _last_step(self, int32_t part, int32_t index, const ValueSet* needs, Value* value):
        """An expression of the part that ends in this split and is worth one of its needs."""
        cdef const Split* split = &self.plan.splits[index]
        cdef bint is_last = self.plan.parts[split.large].estimate <= self.largest_small
        cdef StepCursor cursor
        cdef int found = NOTHING
        set_whole(value, 0)
        cdef bint needs_zero = (
            self.arithmetic.least_step <= 0 and find(self.arithmetic, needs, value) != ABSENT
        )
        if not (needs.count if is_last else needs_zero):
            return None
        self.tables.start(&cursor, part, value)
        cursor.split, cursor.end_split = index, index + 1
        with nogil:
            if needs_zero:
                found = self._zero_times_anything(&cursor)
            if is_last and found == NOTHING:
                self.tables.table(split.large)
                if needs_zero:
                    cursor.way = 0
                    found = self.tables.next_step(&cursor)
                if found == NOTHING and self._meet(split, needs, value):
                    self.tables.start(&cursor, part, value)
                    cursor.split, cursor.end_split = index, index + 1
                    found = self.tables.next_step(&cursor)
        return None if found == NOTHING else self.tables.expression_at(&cursor, found)

    cdef int _zero_times_anything(self, StepCursor* cursor) except -1 nogil:
        cdef const Split* split = &self.plan.splits[cursor.split]
        cdef const ValueSet* small = self.tables.table(split.small)
        cdef int64_t row = find(self.arithmetic, small, &cursor.wanted)
        cdef int way
        for way in range(0 if row == ABSENT else split.way_count):
            if split.ways[way] in (MULTIPLY, DIVIDE):
                if self.tables.makes_anything(split.large, split.ways[way] == DIVIDE):
                    cursor.way, cursor.small_value = way, &small.values[row]
                    return ANYTHING
        return NOTHING

    cdef int _meet(self, const Split* split, const ValueSet* needs, Value* value) except -1 nogil:
        """Whether a step between the split's tables gives one of the needs, then in `value`."""
        cdef Triple triple
        triple.split, triple.sets[<int>NEEDS] = split, needs
        triple.sets[<int>SMALL_SIDE] = self.tables.table(split.small)
        triple.sets[<int>LARGE_SIDE] = self.tables.table(split.large)
        triple.outer, triple.inner, triple.searched = SMALL_SIDE, LARGE_SIDE, NEEDS
        if triple.sets[<int>triple.outer].count > triple.sets[<int>triple.inner].count:
            triple.outer, triple.inner = triple.inner, triple.outer
        if triple.sets[<int>triple.inner].count > triple.sets[<int>triple.searched].count:
            triple.inner, triple.searched = triple.searched, triple.inner
        return _walk_pairs(self.arithmetic, &triple, value)

    cdef object _up_to_the_target(self, int32_t part, expression, Value* value):
        while part:
            part, expression = self._step_up(part, expression, value)
        return expression

    cdef tuple _step_up(self, int32_t part, expression, Value* value):
        """A larger part, and an expression round this one that is worth one of its needs."""
        cdef const Split* split
        cdef const ValueSet* small
        cdef _Needs above
        cdef Value result
        cdef int64_t row, least = self.arithmetic.least_step
        cdef Way way
        fill_inverses(value, 1)
        for parent, index in self.ways_in[part]:
            above, split = self._needs(parent), &self.plan.splits[index]
            small = self.tables.table(split.small)
            for choice in range(split.way_count):
                way = <Way>split.ways[choice]
                for row in range(small.count):
                    spend(self.arithmetic, 1)
                    if not outcome(self.arithmetic, way, &small.values[row], value, least, &result):
                        continue
                    if find(self.arithmetic, above.values, &result) != ABSENT:
                        value[0] = result
                        side = self.tables.witness(split.small, &small.values[row])
                        return parent, operation(way, split.large_is_left[choice], side, expression)
        raise AssertionError("the kernels lost a step that they had found")


cdef int _walk_pairs(Arithmetic arithmetic, const Triple* triple, Value* value) except -1 nogil:
    """Whichever two of a step's three values are given, one of the six ways gives the third.

    So the walk need not know their roles, and it works on residues alone until the sieve passes.
    """
    cdef const ValueSet* outer = triple.sets[<int>triple.outer]
    cdef const ValueSet* inner = triple.sets[<int>triple.inner]
    cdef const uint64_t* sieve = triple.sets[<int>triple.searched].sieve
    cdef int shift = triple.sets[<int>triple.searched].shift
    cdef int64_t i, j
    cdef uint64_t a, a_inverse, b, passed
    cdef const Value* y
    for i in range(outer.count):
        a, a_inverse = outer.values[i].residue, outer.values[i].inverse
        spend(arithmetic, 2 * inner.count + 1)
        for j in range(inner.count):
            y = &inner.values[j]
            b = y.residue
            # A bit for each `Way`.
            passed = (
                may_hold(sieve, shift, residue_sum(a, b))
                | may_hold(sieve, shift, residue_difference(a, b)) << 1
                | may_hold(sieve, shift, residue_difference(b, a)) << 2
                | may_hold(sieve, shift, residue_product(a, b)) << 3
                | may_hold(sieve, shift, residue_product(a, y.inverse)) << 4
                | may_hold(sieve, shift, residue_product(b, a_inverse)) << 5
            )
            if passed or not a or not b:
                if _confirm(arithmetic, triple, &outer.values[i], y, passed, value):
                    return True
    return False


cdef int _confirm(
    Arithmetic arithmetic, const Triple* triple, const Value* x, const Value* y, uint64_t passed,
    Value* value,
) except -1 nogil:
    """Whether, in exact arithmetic, the pair and a value of the searched set form a step."""
    cdef const ValueSet* searched = triple.sets[<int>triple.searched]
    cdef const Value* by_role[3]
    cdef Value third
    cdef int64_t row
    cdef int way
    # The residue 0 has no inverse, and may stand for a value that is not 0.
    cdef bint trusts_residues = x.residue and y.residue
    by_role[<int>triple.outer], by_role[<int>triple.inner] = x, y
    for way in range(ADD, DIVIDE_INTO + 1):
        if trusts_residues:
            if not (passed >> way & 1 and holds_residue(searched, residue_of(<Way>way, x, y))):
                continue
        if not outcome(arithmetic, <Way>way, x, y, INT64_MIN, &third):
            continue
        row = find(arithmetic, searched, &third)
        if third.bottom == BIG:
            arithmetic.forget(&third)
        if row != ABSENT:
            by_role[<int>triple.searched] = &searched.values[row]
            if _is_step(arithmetic, triple.split, by_role):
                value[0] = by_role[<int>NEEDS][0]
                return True
    return False


cdef int _is_step(Arithmetic arithmetic, const Split* split, const Value** by_role) except -1 nogil:
    cdef const Value* small = by_role[<int>SMALL_SIDE]
    cdef const Value* large = by_role[<int>LARGE_SIDE]
    cdef Value result
    cdef int way
    for way in range(split.way_count):
        if outcome(arithmetic, <Way>split.ways[way], small, large, arithmetic.least_step, &result):
            if order(arithmetic, &result, by_role[<int>NEEDS]) == 0:
                return True
    return False
