cimport cython


@cython.final
cdef class _Planner:
    cdef readonly str family
    cdef str _joining, _parting
    cdef bint _is_sum, _whole
    cdef object _least_step, _check_budget
    cdef dict _plans

    @cython.locals(plan=tuple, direct=tuple, inverse=tuple)
    cdef tuple plan(self, tuple whole)

    cdef object _allowed_value(self, tuple direct, tuple inverse)

    @cython.locals(
        least=double, cost=double, of_result=double, inverts=int, inverse_splits=list,
        left=tuple, right=tuple, first=tuple, second=tuple,
        left_direct=tuple, left_inverse=tuple, right_direct=tuple, right_inverse=tuple,
    )
    cdef tuple _easiest_last_step(self, tuple direct, tuple inverse, value)


cdef class Orders:
    cdef dict _planners, _worked

    cdef tuple _work(self, node)

    @cython.locals(total=double, cost=double, direct=list, inverse=list)
    cdef tuple _work_chain(self, node, _Planner planner)
