cimport cython

cdef object _tidy(solution, rules)


@cython.final
cdef class _Chain:
    cdef str family
    cdef bint is_sum, is_negated
    cdef object rules, top, bottom
    cdef list _direct, _inverse

    @cython.locals(inner=_Chain)
    cdef add(self, node, bint inverted)

    @cython.locals(direct=list, inverse=list)
    cdef object written(self)

    cdef _add_operand(self, operand, top, bottom, bint inverted)
