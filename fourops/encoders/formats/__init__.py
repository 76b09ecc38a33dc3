"""The texts that solvers read, and their answers."""
