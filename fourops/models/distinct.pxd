cpdef tuple form_of(expression, bint ordered)
cpdef tuple combine(operator, tuple left, tuple right, bint ordered)
cdef tuple _as_factor(tuple form)
cdef tuple _atom(str text)
