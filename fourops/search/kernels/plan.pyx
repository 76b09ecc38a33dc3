"""Turns the grammar of a hand into the arrays of `plan.pxd`."""

cimport cython
from libc.stdlib cimport calloc, free

from fourops.models.expression import Operation
from fourops.models.operators import OperatorTable

from fourops.search.kernels.values cimport (
    ADD, DIVIDE, DIVIDE_INTO, MULTIPLY, SUBTRACT, SUBTRACT_FROM,
)

_WAYS = OperatorTable(
    "the kernels",
    {
        "+": ADD, "r+": ADD, "-": SUBTRACT, "r-": SUBTRACT_FROM,
        "*": MULTIPLY, "r*": MULTIPLY, "/": DIVIDE, "r/": DIVIDE_INTO,
    },
)
# Tighter than a product.
cdef int NUMBER_BINDING = 3
cdef dict _SYMBOLS = {way: name[-1] for name, way in _WAYS.items()}


@cython.final
cdef class Plan:
    """It serves every hand with the same pattern of equal numbers, and is never changed."""

    def __init__(self, grammar, roots, check_budget):
        """The grammar's numbers are positions in a hand: for equal numbers, that of the first."""
        cdef list parts = list(roots)
        cdef dict numbering = {part: index for index, part in enumerate(parts)}
        cdef int32_t split_count = 0
        self.root_count = len(parts)
        for part in parts:
            check_budget()
            for split in grammar.splits(part):
                split_count += 1
                for side in split[:2]:
                    if side not in numbering:
                        numbering[side] = len(parts)
                        parts.append(side)
        self.part_count = len(parts)
        self.parts = <Part*>calloc(self.part_count, sizeof(Part))
        self.splits = <Split*>calloc(split_count + 1, sizeof(Split))
        if self.parts == NULL or self.splits == NULL:
            raise MemoryError
        split_count = 0
        for index, part in enumerate(parts):
            check_budget()
            _fill_part(&self.parts[index], part, split_count)
            for split in part.splits:
                _fill_split(&self.splits[split_count], split, numbering)
                split_count += 1

    def __dealloc__(self):
        free(self.parts)
        free(self.splits)


cdef int _fill_part(Part* row, part, int32_t first_split) except -1:
    row.first_split, row.end_split = first_split, first_split + len(part.splits)
    context = part.context
    row.estimate, row.leads = part.estimate, context.leads
    row.binding = NUMBER_BINDING if context.is_number else context.binding
    row.size = len(part.numbers)
    if row.size > MOST_NUMBERS:
        raise ValueError("a part has more numbers than the kernels hold")
    for index, position in enumerate(part.numbers):
        row.positions[index] = position
    return 0


cdef int _fill_split(Split* row, split, dict numbering) except -1:
    small, large, ways, mirrored = split
    row.small, row.large, row.mirrored = numbering[small], numbering[large], mirrored
    for way in ways:
        if _WAYS[way] > DIVIDE_INTO or row.way_count == MOST_WAYS:
            raise NotImplementedError(f"the loops of the kernels do not know the step {way}")
        row.ways[row.way_count] = _WAYS[way]
        row.large_is_left[row.way_count] = len(way) > 1
        row.way_count += 1
    return 0


cdef object operation(Way way, bint large_is_left, small, large):
    symbol = _SYMBOLS[way]
    fields = (symbol, large, small) if large_is_left else (symbol, small, large)
    # The constructor of a named tuple is Python code.
    return tuple.__new__(Operation, fields)
