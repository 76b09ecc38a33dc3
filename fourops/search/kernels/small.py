"""Kernels that solve a hand of up to six numbers in one call.

Sub-hands are bit masks, and `splits[mask]` lists pairs of sides, then zeros. Their sets lie end
to end in two arenas, and `spans[mask]` holds where: first row, end row, first slot, end slot, and
a key made of its numbers. An end row of 0 means not yet tabulated. The unused `spans[0]` spans
what the next hand may overwrite, up to the ends of the arenas. After the masks, `spans` remembers
the sets of earlier hands by their keys.
"""

from fourops.search.kernels.compiling import kernel
from fourops.search.kernels.core import Rows, Slots, extend, meet, need, slot_of, slots_for

NONE, UNDECIDED = -1, -2
MASKS = 64
_PROBES = 8
# A prime far from any power of two, or keys in base 2^15 would crowd together.
REMEMBERED = 13331 + _PROBES
# k numbers make at most 1, 6, 68, 1170, 27142, 793002 values, the counts of algebraic classes.
# Summed over all sub-hands that is under a million rows, and their slots under 5.5 million.
ROWS_FOR_A_HAND, SLOTS_FOR_A_HAND = 1_000_000, 5_500_000
# Most misses are near, so a few questions usually save tabulating the whole hand.
DISTANCES_TRIED = 6
_KEY_BASE = 1 << 15
_STATE = "i8[:, ::1], i4[::1], i8[:, ::1], i8[:, :, ::1], b1, i8"


@kernel("i8(i8)", inline=True)
def _size(mask: int) -> int:
    size = 0
    while mask:
        size, mask = size + 1, mask & (mask - 1)
    return size


@kernel("void(i8[:, ::1], i4[::1], i8[:, ::1], UniTuple(i8, 6), i8, b1)")
def deal(
    values: Rows, slots: Slots, spans: Rows, numbers: tuple[int, ...], size: int, forget: bool
) -> None:
    """Start a hand, with a set for each number. Earlier sets are forgotten when room runs out."""
    rows_left, slots_left = len(values) - spans[0, 1], len(slots) - spans[0, 3]
    if forget or rows_left < ROWS_FOR_A_HAND or slots_left < SLOTS_FOR_A_HAND:
        for span in spans:
            span[4] = 0
        spans[0, 1], spans[0, 3] = 6, 12
    elif spans[0, 0]:
        spans[0, 1], spans[0, 3] = spans[0, 0], spans[0, 2]
    # A short hand's sets are quicker made again than looked up, so the next hand takes their room.
    remembers = size >= 5
    spans[0, 0], spans[0, 2] = 0 if remembers else spans[0, 1], spans[0, 3]
    for i in range(size):
        number = numbers[i]
        for mask in range(1 << i, 2 << i):
            rest = mask - (1 << i)
            key = spans[rest, 4]
            fits = key < _KEY_BASE**3 and number + 1 < _KEY_BASE
            has_key = remembers and fits and (key > 0 or rest == 0)
            spans[mask, 1], spans[mask, 4] = 0, key * _KEY_BASE + number + 1 if has_key else 0
        values[i, 0], values[i, 1] = number, 1
        own_slots = slots[2 * i : 2 * i + 2]
        own_slots[0] = own_slots[1] = 0
        own_slots[slot_of(values, own_slots, number, 1)] = 1
        span = spans[1 << i]
        span[0], span[1], span[2], span[3] = i, i + 1, 2 * i, 2 * i + 2


@kernel("void(i8[::1], i8[::1])", inline=True)
def _copy(source: Rows, copy: Rows) -> None:
    for column in range(len(source)):
        copy[column] = source[column]


@kernel("i8(i8[:, ::1], i8)", inline=True)
def _place_for(spans: Rows, key: int) -> int:
    """Where the key is remembered, or a free place, or else one to overwrite."""
    first = MASKS + key % (REMEMBERED - _PROBES)
    for place in range(first, first + _PROBES):
        if spans[place, 4] == key or spans[place, 4] == 0:
            return place
    return first


@kernel("void(i8[:, ::1], i4[::1])")
def _index_again(values: Rows, slots: Slots) -> None:
    """A set that is kept gets fewer slots than its worst case needed, to stay in the caches."""
    for slot in range(len(slots)):
        slots[slot] = 0
    for row in range(len(values)):
        slots[slot_of(values, slots, values[row, 0], values[row, 1])] = row + 1


@kernel(f"void({_STATE}, i8)")
def _tabulate(
    values: Rows, slots: Slots, spans: Rows, splits: Rows, whole: bool, least: int, hand: int
) -> None:
    """Build the set of this sub-hand, and first those of its own sub-hands."""
    mask = 0
    while not spans[hand, 1]:
        mask = (mask - hand) & hand
        # A mask with no splits is a single number, or takes later copies of a repeated one.
        if spans[mask, 1] or not splits[mask, 0, 0]:
            continue
        key = spans[mask, 4]
        remembered = spans[_place_for(spans, key)]
        if key and remembered[4] == key:
            _copy(remembered, spans[mask])
            continue
        most = 0
        for split in splits[mask]:
            small, large = split[0], split[1]
            if not small:
                break
            most += 6 * (spans[small, 1] - spans[small, 0]) * (spans[large, 1] - spans[large, 0])
        first_row, first_slot = spans[0, 1], spans[0, 3]
        own_slots = slots[first_slot : first_slot + slots_for(most)]
        for slot in range(len(own_slots)):
            own_slots[slot] = 0
        count = 0
        for split in splits[mask]:
            small, large = split[0], split[1]
            if not small:
                break
            first = values[spans[small, 0] : spans[small, 1]]
            second = values[spans[large, 0] : spans[large, 1]]
            count = extend(values[first_row:], own_slots, count, first, second, False, whole, least)
        if key and slots_for(3 * count) < len(own_slots):
            own_slots = own_slots[: slots_for(3 * count)]
            _index_again(values[first_row : first_row + count], own_slots)
        spans[mask, 0], spans[mask, 2] = first_row, first_slot
        spans[mask, 1] = spans[0, 1] = first_row + count
        spans[mask, 3] = spans[0, 3] = first_slot + len(own_slots)
        _copy(spans[mask], remembered)


@kernel(f"UniTuple(i8, 3)({_STATE}, i8, i8, i8)", inline=True)
def _step_by_split(
    values: Rows,
    slots: Slots,
    spans: Rows,
    splits: Rows,
    whole: bool,
    least: int,
    small: int,
    large: int,
    row: int,
) -> tuple[int, int, int]:
    """How two sub-hands make the value in `row`: a way, NONE or UNDECIDED, and their rows."""
    for side in (small, large):
        if not spans[side, 1]:
            _tabulate(values, slots, spans, splits, whole, least, side)
    first = values[spans[small, 0] : spans[small, 1]]
    if values[row, 0] == 0:
        small_slots = slots[spans[small, 2] : spans[small, 3]]
        if small_slots[slot_of(first, small_slots, 0, 1)]:
            # 0*x and 0/x are rare, and left to the plain search.
            return UNDECIDED, 0, 0
    second, large_slots = values[spans[large, 0] :], slots[spans[large, 2] : spans[large, 3]]
    way, i, _, found = meet(second, large_slots, first, values[row : row + 1], True, whole, least)
    return way, spans[small, 0] + i, spans[large, 0] + found


@kernel(f"UniTuple(i8, 3)({_STATE}, i8, i8, i8)")
def _step_by_peeling(
    values: Rows,
    slots: Slots,
    spans: Rows,
    splits: Rows,
    whole: bool,
    least: int,
    single: int,
    large: int,
    row: int,
) -> tuple[int, int, int]:
    """The same for one number and five: six questions cost far less than tabulating the five."""
    number, top, bottom = values[spans[single, 0], 0], values[row, 0], values[row, 1]
    if number == 0 and top == 0:
        return UNDECIDED, 0, 0
    need_row = len(values) - 2
    for way in range(6):
        values[need_row, 0], values[need_row, 1] = need(way, number, 1, top, bottom, whole, least)
        for split in splits[large]:
            if not split[0] or not values[need_row, 1]:
                break
            inner, _, _ = _step_by_split(
                values, slots, spans, splits, whole, least, split[0], split[1], need_row
            )
            if inner != NONE:
                return UNDECIDED if inner == UNDECIDED else way, spans[single, 0], need_row
    return NONE, 0, 0


@kernel(f"i8({_STATE}, i8[::1], i8, i8, i8[:, ::1])")
def solve(
    values: Rows,
    slots: Slots,
    spans: Rows,
    splits: Rows,
    whole: bool,
    least: int,
    hands: Rows,
    top: int,
    bottom: int,
    plan: Rows,
) -> int:
    """Find the first of `hands` that makes top/bottom, and write its tree into `plan`.

    A row of the plan is (mask, row of its value, way, plan row of the small side); the large side
    is the plan row after that. Returns the number of plan rows, or NONE or UNDECIDED.
    """
    target_row = len(values) - 1
    values[target_row, 0], values[target_row, 1] = top, bottom
    for hand in hands:
        if _size(hand) == 1 or spans[hand, 4]:
            # Its set is likely to be remembered, and then one look-up settles it.
            _tabulate(values, slots, spans, splits, whole, least, hand)
            own_slots = slots[spans[hand, 2] : spans[hand, 3]]
            if not own_slots[slot_of(values[spans[hand, 0] :], own_slots, top, bottom)]:
                continue
        plan[0, 0], plan[0, 1] = hand, target_row
        planned, node, way = 1, 0, 0
        while node < planned and way >= 0:
            mask, row = plan[node, 0], plan[node, 1]
            for split in splits[mask]:
                small, large = split[0], split[1]
                if not small:
                    break
                if _size(large) == 5:
                    way, small_row, large_row = _step_by_peeling(
                        values, slots, spans, splits, whole, least, small, large, row
                    )
                else:
                    way, small_row, large_row = _step_by_split(
                        values, slots, spans, splits, whole, least, small, large, row
                    )
                if way != NONE:
                    plan[node, 2], plan[node, 3] = way, planned
                    plan[planned, 0], plan[planned, 1] = small, small_row
                    plan[planned + 1, 0], plan[planned + 1, 1] = large, large_row
                    planned += 2
                    break
            node += 1
        if way != NONE:
            return UNDECIDED if way == UNDECIDED else planned
    return NONE


@kernel(f"i8({_STATE}, i8[::1], i8, i8[:, ::1])")
def nearest(
    values: Rows,
    slots: Slots,
    spans: Rows,
    splits: Rows,
    whole: bool,
    least: int,
    hands: Rows,
    target: int,
    plan: Rows,
) -> int:
    """The value nearest to a missed target; of two, that with fewer numbers, then the lower."""
    for distance in range(1, DISTANCES_TRIED + 1):
        below, above = target - distance, target + distance
        if below < least:
            break
        # A plan's length grows with the numbers that it uses.
        low = solve(values, slots, spans, splits, whole, least, hands, below, 1, plan)
        high = solve(values, slots, spans, splits, whole, least, hands, above, 1, plan)
        if UNDECIDED in (low, high):
            break
        if max(low, high) > 0:
            return below if high < 0 or 0 < low <= high else above
    best, best_distance, best_size = 0, 1 << 62, 0
    for hand in hands:
        _tabulate(values, slots, spans, splits, whole, least, hand)
        size = _size(hand)
        for row in range(spans[hand, 0], spans[hand, 1]):
            value = values[row, 0]
            distance = abs(value - target)
            if distance <= best_distance and (
                distance < best_distance or (size == best_size and value < best)
            ):
                best, best_distance, best_size = value, distance, size
    return best
