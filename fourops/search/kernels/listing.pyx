"""Lists and counts solutions: the method of `search/plain.py`, in machine words.

A goal is a part and a value that it makes. Each goal keeps one member of each class. A new member
is passed straight up to the goals that wait for it, so the first solutions come long before any
goal is complete.
"""

cimport cython
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN, int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from fourops.search.kernels.forms cimport Form, Forms
from fourops.search.kernels.plan cimport Plan, Split, operation
from fourops.search.kernels.sets cimport ValueSet, add, add_key, free_set, new_set
from fourops.search.kernels.tables cimport NEGATED, PLAIN, StepCursor, Tables
from fourops.search.kernels.values cimport (
    ADD, ANYTHING, DIVIDE, MULTIPLY, NOTHING, SUBTRACT, Arithmetic, Value, Way, outcome,
    set_whole, spend,
)

cdef enum:
    NONE = -1
    # Listing stops to hand over what it has, and goes this many times as far on the next round.
    GROWTH_OF_ROUNDS = 16

cdef struct Goal:
    int32_t part
    int32_t value_row
    int32_t first_member
    int32_t last_member
    int32_t member_count
    bint complete

cdef struct Member:
    # For a written number, `small` is NONE, `large` the row of its value, and `way` its spelling.
    int32_t small
    int32_t large
    int32_t next
    Form form
    uint8_t way
    uint8_t large_is_left

cdef struct Waiting:
    # A goal that joins each member of its large side to every member of its small side.
    int32_t goal
    int32_t small_goal
    Way way
    bint large_is_left
    bint both_ways_round
    const Waiting* above


@cython.final
cdef class Lister:
    """The solutions for one target: one of each algebraic class, or every `written` tree."""

    cdef Tables tables
    cdef Arithmetic arithmetic
    cdef Forms forms
    cdef Value target
    cdef bint is_possible
    cdef ValueSet* values
    cdef ValueSet* goal_keys
    cdef Goal* goals
    cdef int64_t goal_capacity
    cdef Member* members
    cdef int64_t member_count
    cdef int64_t member_capacity
    cdef int32_t root_goal
    cdef int64_t wanted_at_root
    cdef int32_t split_at_root

    def __init__(self, Tables tables, target, bint written):
        self.tables, self.arithmetic = tables, tables.arithmetic
        self.forms = Forms(self.arithmetic, tables.rules.order == "fixed", written)
        self.is_possible = tables.read_target(target, &self.target)
        self.values = new_set(self.arithmetic, 0)
        self.goal_keys = new_set(self.arithmetic, 0)

    def __dealloc__(self):
        free_set(self.values)
        free_set(self.goal_keys)
        free(self.goals)
        free(self.members)

    def solutions(self):
        """Lazily. Different choices of numbers that join to the same ones repeat a solution."""
        cdef int32_t goal, member, last
        cdef int64_t wanted
        for goal in self._root_goals():
            wanted, last = 1, NONE
            while True:
                self._fill(goal, wanted)
                trees = {}
                while last != self.goals[goal].last_member:
                    member = self.members[last].next if last != NONE else (
                        self.goals[goal].first_member
                    )
                    last = member
                    yield self._expression(member, trees)
                if self.goals[goal].complete:
                    break
                wanted = GROWTH_OF_ROUNDS * <int64_t>self.goals[goal].member_count

    def share_done(self):
        """Roughly how far a count has come, by the splits of the roots that are behind it."""
        cdef Plan plan = self.tables.plan
        cdef double weight, done = 0, total = 0
        cdef int32_t index
        for index in range(plan.parts[plan.root_count - 1].end_split):
            weight = plan.parts[plan.splits[index].large].estimate
            total += weight
            done += weight * (index < self.split_at_root)
        return done / max(total, 1)

    def count(self, on_count):
        """The number of classes. `on_count` is told of lower bounds on the way."""
        cdef int32_t goal, member
        cdef int64_t total = 0
        cdef bint roots_overlap = self.tables.joins and self.tables.plan.root_count > 1
        try:
            for goal in self._root_goals():
                self.arithmetic.on_poll = lambda: on_count(
                    total if roots_overlap else total + self.goals[goal].member_count
                )
                self._fill(goal, INT64_MAX)
                member = self.goals[goal].first_member
                while roots_overlap and member != NONE:
                    total += self.forms.claim(self.members[member].form, INT32_MAX - 1)
                    member = self.members[member].next
                total += 0 if roots_overlap else self.goals[goal].member_count
                self.arithmetic.on_poll = None
        finally:
            self.arithmetic.on_poll = None
        return total

    def count_trees(self, on_count):
        """Written trees, by multiplying counts. It is for rules that spell each tree one way."""
        counts, total = {}, 0
        self.arithmetic.on_poll = lambda: on_count(total)
        try:
            for self.root_goal in self._root_goals():
                total += self._tree_count(self.root_goal, counts)
        finally:
            self.arithmetic.on_poll = None
        return total

    def _root_goals(self):
        cdef int32_t root
        cdef bint is_made
        for root in range(self.tables.plan.root_count if self.is_possible else 0):
            with nogil:
                is_made = self.tables.makes(root, &self.target)
            if is_made:
                yield self._goal(root, &self.target)

    cdef int _fill(self, int32_t goal, int64_t wanted) except -1:
        self.root_goal, self.wanted_at_root = goal, wanted
        with nogil:
            self._expand(goal, NULL)
        return 0

    cdef int32_t _goal(self, int32_t part, const Value* value) except -1 nogil:
        cdef int64_t row = add(self.arithmetic, self.values, value), count = self.goal_keys.count
        cdef size_t size
        if count == self.goal_capacity:
            size = (2 * count + 16) * sizeof(Goal)
            self.goals = <Goal*>self.arithmetic.resized(self.goals, size, size // 2)
            self.goal_capacity = 2 * count + 16
        cdef int64_t goal = add_key(self.arithmetic, self.goal_keys, row << 24 | part)
        if goal == count:
            self.goals[goal] = Goal(part, row, NONE, NONE, 0, False)
        return goal

    cdef int _expand(self, int32_t goal, const Waiting* waiting) except -1 nogil:
        """Pass every member of the goal to the one waiting. True if the root has enough.

        After such a stop it starts again from the top, and the members that it meets again are
        dropped as repeats.
        """
        cdef int32_t member = self.goals[goal].first_member
        while waiting != NULL and member != NONE:
            if self._pass_up(waiting, member):
                return True
            member = self.members[member].next
        if self.goals[goal].complete:
            return False
        cdef StepCursor cursor
        self.tables.start(
            &cursor, self.goals[goal].part, &self.values.values[self.goals[goal].value_row]
        )
        if self._add_numbers(goal, &cursor.wanted, waiting):
            return True
        cdef int need = self.tables.next_step(&cursor)
        while need != NOTHING:
            self.split_at_root = cursor.split if goal == self.root_goal else self.split_at_root
            if self._expand_step(goal, &cursor, need, waiting):
                return True
            need = self.tables.next_step(&cursor)
        self.goals[goal].complete = True
        return False

    cdef int _expand_step(
        self, int32_t goal, const StepCursor* cursor, int need, const Waiting* above
    ) except -1 nogil:
        cdef const Split* split = &self.tables.plan.splits[cursor.split]
        cdef Way way = <Way>split.ways[cursor.way]
        cdef Waiting waiting = Waiting(
            goal,
            self._goal(split.small, cursor.small_value),
            way,
            split.large_is_left[cursor.way],
            self.forms.written and _stands_for_two(split, way),
            above,
        )
        self._expand(waiting.small_goal, NULL)
        if need != ANYTHING:
            return self._expand(self._goal(split.large, &cursor.large_value), &waiting)
        cdef const ValueSet* table = self.tables.table(split.large)
        cdef int64_t row
        for row in range(table.count):
            if way != DIVIDE or table.values[row].top:
                if self._expand(self._goal(split.large, &table.values[row]), &waiting):
                    return True
        return False

    cdef int _add_numbers(
        self, int32_t goal, const Value* value, const Waiting* waiting
    ) except -1 nogil:
        cdef int spelling, spellings = self.tables.spellings(self.goals[goal].part, value)
        cdef Value zero, number = value[0]
        cdef Member member = Member(NONE, self.goals[goal].value_row, NONE, 0, 0, 0)
        if spellings and value.top < 0:
            set_whole(&zero, 0)
            outcome(self.arithmetic, SUBTRACT, &zero, value, INT64_MIN, &number)
        for spelling in range(PLAIN, NEGATED + 1):
            if spellings & spelling:
                member.way = spelling
                member.form = self.forms.number(
                    add(self.arithmetic, self.values, &number), spelling == NEGATED
                )
                if self._offer(goal, &member, waiting):
                    return True
        return False

    cdef int _pass_up(self, const Waiting* waiting, int32_t large) except -1 nogil:
        cdef Member member = Member(
            self.goals[waiting.small_goal].first_member, large, NONE, 0, waiting.way, 0
        )
        cdef Form left, right
        cdef int swapped
        while member.small != NONE:
            spend(self.arithmetic, 10)
            for swapped in range(1 + waiting.both_ways_round):
                member.large_is_left = waiting.large_is_left != swapped
                left, right = self.members[member.small].form, self.members[large].form
                if member.large_is_left:
                    left, right = right, left
                member.form = self.forms.step(waiting.way, left, right)
                if self._offer(waiting.goal, &member, waiting.above):
                    return True
            member.small = self.members[member.small].next
        return False

    cdef int _offer(
        self, int32_t goal, const Member* member, const Waiting* waiting
    ) except -1 nogil:
        """Keep the member if its class is new to the goal."""
        cdef int64_t new = self.member_count
        cdef size_t size
        if new == self.member_capacity:
            if new > INT32_MAX // 2:
                with gil:
                    raise MemoryError
            size = (new * 3 // 2 + 64) * sizeof(Member)
            self.members = <Member*>self.arithmetic.resized(self.members, size, size // 3)
            self.member_capacity = new * 3 // 2 + 64
        if not self.forms.claim(member.form, goal):
            return False
        cdef Goal* owner = &self.goals[goal]
        self.members[new], self.member_count = member[0], new + 1
        if owner.last_member == NONE:
            owner.first_member = new
        else:
            self.members[owner.last_member].next = new
        owner.last_member, owner.member_count = new, owner.member_count + 1
        if waiting != NULL:
            return self._pass_up(waiting, new)
        return goal == self.root_goal and owner.member_count >= self.wanted_at_root

    cdef object _expression(self, int32_t index, dict trees):
        cdef Member member = self.members[index]
        if member.small == NONE:
            return self.tables.leaf(&self.values.values[member.large], member.way)
        small = trees.get(member.small)
        if small is None:
            small = trees[member.small] = self._expression(member.small, trees)
        large = self._expression(member.large, trees)
        return operation(<Way>member.way, member.large_is_left, small, large)

    cdef object _tree_count(self, int32_t goal, dict counts):
        if goal in counts:
            return counts[goal]
        cdef StepCursor cursor
        cdef const Split* split
        cdef const ValueSet* table
        cdef Way way
        cdef int64_t row
        cdef int need
        self.tables.start(
            &cursor, self.goals[goal].part, &self.values.values[self.goals[goal].value_row]
        )
        cdef int spellings = self.tables.spellings(cursor.part, &cursor.wanted)
        cdef object total = (spellings & PLAIN != 0) + (spellings & NEGATED != 0)
        while True:
            with nogil:
                spend(self.arithmetic, 50)
                need = self.tables.next_step(&cursor)
            if need == NOTHING:
                counts[goal] = total
                return total
            self.split_at_root = cursor.split if goal == self.root_goal else self.split_at_root
            split = &self.tables.plan.splits[cursor.split]
            way = <Way>split.ways[cursor.way]
            if need == ANYTHING:
                table, large = self.tables.table(split.large), 0
                for row in range(table.count):
                    if way != DIVIDE or table.values[row].top:
                        large += self._tree_count(
                            self._goal(split.large, &table.values[row]), counts
                        )
            else:
                large = self._tree_count(self._goal(split.large, &cursor.large_value), counts)
            small = self._tree_count(self._goal(split.small, cursor.small_value), counts)
            total += small * large * (1 + _stands_for_two(split, way))


cdef inline bint _stands_for_two(const Split* split, Way way) noexcept nogil:
    return split.mirrored and way in (ADD, MULTIPLY)
