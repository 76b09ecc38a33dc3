"""Numba kernels. Importing a module here compiles it or reads the cache: go through `loading`."""
