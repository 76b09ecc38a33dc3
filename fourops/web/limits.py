"""What one request, and all of them together, may take. docs/web.md states these."""

DEFAULT_SECONDS = 20
MOST_SECONDS = 60
GRACE_SECONDS = 5
"""How long work may overrun its own deadline before its process is killed."""
SECONDS_TO_LOAD_A_SOLVER = 10

DEFAULT_MEMORY = 1 << 30
MOST_MEMORY = 2 << 30
SPARE_MEMORY = 512 << 20
"""What a process may hold beyond a puzzle's memory: the interpreter, a solver, an overshoot."""

MOST_BODY_BYTES = 1 << 20
SECONDS_TO_ARRIVE = 10
"""For the headers of a request, and again for its body."""
MOST_REPLY_BYTES = 32 << 20
MOST_PUZZLES = 200
MOST_BACKENDS = 6

WORKERS = 6
MOST_LONG_JOBS = 4
"""Fewer than the workers, so that quick jobs always have some to themselves."""
LONG_AFTER_SECONDS = 2
MOST_WAITING = 100
MOST_WAIT_SECONDS = 5
