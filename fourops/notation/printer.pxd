cimport cython


@cython.locals(text=str, right_text=str, precedence=int, left_binding=int, right_binding=int)
cdef str _infix(node, signs, str minus, int binding)
