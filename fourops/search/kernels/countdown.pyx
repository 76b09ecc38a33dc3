"""Settles a range of targets for a deck of small hands with positive steps, as in Countdown.

Most of the work lies in the splits with one card on one side. The rest of the hand then matters
only for its values up to the highest target times the card. So each rest is worked out once, as
flags and not as a table, and serves every hand that has it.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from fourops.models.rules import Rules

from fourops.search.kernels.marks cimport Marks, mark
from fourops.search.kernels.sets cimport (
    ValueSet, add, add_key, add_steps, finish, free_set, new_set,
)
from fourops.search.kernels.values cimport (
    ADD, DIVIDE_INTO, Arithmetic, Value, Way, set_whole, spend,
)

cdef enum:
    MOST_CARDS = 6
    # Five such cards make less than 2^53, which is exact as a float.
    BITS_FOR_A_CARD = 9
    LAST_CARD = (1 << BITS_FOR_A_CARD) - 1
    MOST_FLAGS_FOR_A_REST = 1 << 18
    NONE = -1

# Ascending cards, packed from the low bits up. No card is 0, so the packing tells their count.
ctypedef int64_t Cards

cdef struct Use:
    # A hand that is some rest and one card, and the next use of that rest.
    int32_t hand
    int32_t card
    int32_t next


def takes(hands, targets, rules):
    """For sorted hands of one size."""
    highest_card = max([hand[-1] for hand in hands])
    return (
        rules in (Rules(use="any", steps="positive"), Rules(steps="positive"))
        and 2 <= len(hands[0]) <= MOST_CARDS
        and 1 <= min(hands)[0] and highest_card <= LAST_CARD
        and 1 <= targets.start and targets.stop * (highest_card + 1) <= MOST_FLAGS_FOR_A_REST
    )


def made_targets(hands, targets, rules, budget):
    """For each hand, a byte for each target that is 1 if it is made."""
    cdef _Deck deck = _Deck(hands, targets, rules, budget)
    cdef int32_t hand
    with nogil:
        deck.mark_splits_with_one_card()
        for hand in range(deck.hand_count):
            deck.mark_splits(deck.hands[hand], 2, deck.marks_of(hand))
    return [deck.marks_of(hand).made[:len(targets)] for hand in range(deck.hand_count)]


@cython.final
cdef class _Deck:
    cdef Arithmetic arithmetic
    cdef bint uses_any
    cdef int32_t hand_count
    cdef Cards* hands
    cdef Marks first_marks
    cdef Marks rest_marks
    cdef ValueSet* rests
    cdef int32_t* first_use
    cdef Use* uses
    cdef ValueSet* tabulated
    cdef ValueSet** tables

    def __init__(self, hands, targets, rules, budget):
        cdef int64_t index, card, count = len(hands)
        self.arithmetic = Arithmetic(rules, budget)
        self.uses_any, self.hand_count = rules.use == "any", count
        self.hands = <Cards*>self.zeros(count * sizeof(Cards))
        for index, hand in enumerate(hands):
            for card in reversed(hand):
                self.hands[index] = self.hands[index] << BITS_FOR_A_CARD | card
        self.first_marks = Marks(NULL, targets.start, len(targets))
        self.first_marks.made = <uint8_t*>self.zeros(count * (self.first_marks.count + 1))
        self.rest_marks = Marks(NULL, 0, targets.stop * (max([hand[-1] for hand in hands]) + 1))
        self.rest_marks.made = <uint8_t*>self.zeros(self.rest_marks.count + 1)
        self.first_use = <int32_t*>self.zeros(count * MOST_CARDS * sizeof(int32_t))
        self.uses = <Use*>self.zeros(count * MOST_CARDS * sizeof(Use))
        self.tables = <ValueSet**>self.zeros((count << MOST_CARDS) * sizeof(ValueSet*))
        self.rests, self.tabulated = new_set(self.arithmetic, 0), new_set(self.arithmetic, 0)

    def __dealloc__(self):
        cdef int64_t row
        for row in range(0 if self.tabulated == NULL else self.tabulated.count):
            free_set(self.tables[row])
        free_set(self.tabulated)
        free_set(self.rests)
        free(self.tables)
        free(self.uses)
        free(self.first_use)
        free(self.rest_marks.made)
        free(self.first_marks.made)
        free(self.hands)

    cdef void* zeros(self, size_t size) except NULL:
        return memset(self.arithmetic.resized(NULL, size, size), 0, size)

    cdef Marks marks_of(self, int32_t hand) noexcept nogil:
        cdef Marks marks = self.first_marks
        marks.made += hand * (marks.count + 1)
        return marks

    cdef int mark_splits_with_one_card(self) except -1 nogil:
        cdef int64_t row
        cdef int32_t use
        cdef Cards rest
        self.list_uses_of_rests()
        for row in range(self.rests.count):
            memset(self.rest_marks.made, 0, self.rest_marks.count)
            rest = self.rests.values[row].top
            if rest <= LAST_CARD:
                mark(&self.rest_marks, rest)
            self.mark_splits(rest, 1, self.rest_marks)
            use = self.first_use[row]
            while use != NONE:
                _mark_card_and_rest(
                    self.uses[use].card,
                    self.rest_marks.made,
                    self.uses_any,
                    self.marks_of(self.uses[use].hand),
                )
                use = self.uses[use].next
        return 0

    cdef int list_uses_of_rests(self) except -1 nogil:
        cdef int32_t hand, use = 0
        cdef int64_t row, count
        cdef int position, size
        cdef Cards cards
        for hand in range(self.hand_count):
            cards = self.hands[hand]
            size = _size(cards)
            for position in range(size):
                if _takes_first_copies(cards, 1 << position):
                    count = self.rests.count
                    row = add_key(self.arithmetic, self.rests, _chosen(cards, ~(1 << position)))
                    self.uses[use] = Use(
                        hand,
                        _chosen(cards, 1 << position),
                        NONE if row == count else self.first_use[row],
                    )
                    self.first_use[row], use = use, use + 1
        return 0

    cdef int mark_splits(self, Cards cards, int fewest, Marks marks) except -1 nogil:
        """Those with at least `fewest` cards on each side; with 1, also sub-hands that count."""
        cdef const ValueSet* small
        cdef const ValueSet* large
        cdef int64_t row
        cdef int chosen
        for chosen in range(1, 1 << _size(cards)):
            if not _is_small_side(cards, chosen) or _size(_chosen(cards, chosen)) < fewest:
                continue
            small, large = self.table(_chosen(cards, chosen)), self.table(_chosen(cards, ~chosen))
            spend(self.arithmetic, 4 * small.count * large.count)
            for row in range(small.count):
                _mark_steps(small.values[row].top, large, marks)
            if self.uses_any and fewest == 1:
                _mark_values(small, marks)
                _mark_values(large, marks)
        return 0

    cdef const ValueSet* table(self, Cards cards) except NULL nogil:
        cdef int64_t row = add_key(self.arithmetic, self.tabulated, cards)
        cdef ValueSet* table = self.tables[row]
        cdef const ValueSet* small
        cdef const ValueSet* large
        cdef Value value
        cdef int chosen, way
        if table != NULL:
            return table
        table = self.tables[row] = new_set(self.arithmetic, 1 << 2 * (_size(cards) - 1))
        if cards <= LAST_CARD:
            set_whole(&value, cards)
            add(self.arithmetic, table, &value)
        for chosen in range(1, 1 << _size(cards)):
            if _is_small_side(cards, chosen):
                small = self.table(_chosen(cards, chosen))
                large = self.table(_chosen(cards, ~chosen))
                for way in range(ADD, DIVIDE_INTO + 1):
                    add_steps(self.arithmetic, table, <Way>way, small, large, False)
        finish(self.arithmetic, table)
        return table


cdef void _mark_steps(int64_t x, const ValueSet* ys, Marks marks) noexcept nogil:
    """With no branch. A difference or quotient that is no step marks 0, which is never read."""
    cdef const Value* values = ys.values
    cdef int64_t row, high, low, quotient
    for row in range(ys.count):
        high, low = max(x, values[row].top), min(x, values[row].top)
        quotient = <int64_t>(<double>high / low)
        mark(&marks, high + low)
        mark(&marks, high - low)
        mark(&marks, high * low)
        mark(&marks, quotient * (quotient * low == high))


cdef void _mark_values(const ValueSet* table, Marks marks) noexcept nogil:
    cdef int64_t row
    for row in range(table.count):
        mark(&marks, table.values[row].top)


cdef void _mark_card_and_rest(
    int64_t card, const uint8_t* rest, bint uses_any, Marks marks
) noexcept nogil:
    """`rest` has a flag for each value that the other cards make."""
    cdef int64_t target, value, end = marks.lowest + marks.count
    cdef uint8_t* made = marks.made
    for target in range(marks.lowest, end):
        made[target - marks.lowest] |= (
            rest[target + card]
            | rest[target * card]
            | (rest[max(target - card, card - target)] & (target != card))
            | (rest[target] & uses_any)
        )
    for value in range(1, end // card + 1):
        if rest[value]:
            mark(&marks, value * card)
    for value in range(1, card // marks.lowest + 1):
        if rest[value] and card % value == 0:
            mark(&marks, card // value)


cdef inline int _size(Cards cards) noexcept nogil:
    cdef int size = 0
    while cards:
        size, cards = size + 1, cards >> BITS_FOR_A_CARD
    return size


cdef inline Cards _chosen(Cards cards, int positions) noexcept nogil:
    cdef Cards chosen = 0
    cdef int shift = 0
    while cards:
        chosen |= (cards & LAST_CARD) * (positions & 1) << shift
        shift += BITS_FOR_A_CARD * (positions & 1)
        cards, positions = cards >> BITS_FOR_A_CARD, positions >> 1
    return chosen


cdef inline bint _takes_first_copies(Cards cards, int positions) noexcept nogil:
    while cards > LAST_CARD:
        if positions & 3 == 2 and cards & LAST_CARD == cards >> BITS_FOR_A_CARD & LAST_CARD:
            return False
        cards, positions = cards >> BITS_FOR_A_CARD, positions >> 1
    return True


cdef inline bint _is_small_side(Cards cards, int positions) noexcept nogil:
    """True once for each way to cut the cards in two. Fewer cards pack to a smaller number."""
    return (
        _takes_first_copies(cards, positions)
        and _chosen(cards, positions) <= _chosen(cards, ~positions)
    )
