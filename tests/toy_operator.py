"""The toy operators `%` and `floor`, which declare no laws. No release has them.

Tables are derived from the operators on import, so a test adds them in a new process, before the
rest of the package is imported.
"""

import subprocess
import sys
from pathlib import Path

_PRELUDE = r"""
from fourops.models.operators import OPERATORS, UNARY, Operator

OPERATORS["%"] = Operator("%", "modulo", "%", r"\bmod", 2)
UNARY["floor"] = Operator("floor", "floor", "floor", r"\mathrm{floor}", 6, notation="function")

from fourops.models.arithmetic import EXACT_STEPS, EXACT_UNARY_STEPS

EXACT_STEPS["%"] = lambda a, b, c, d: ((a * d) % (c * b), b * d)
EXACT_UNARY_STEPS["floor"] = lambda a, b: (a // b, 1)
"""


def with_toys(script):
    """Run it with the records and the re-check's entries for both, and return what it prints.

    The script adds the entry of the witness under test. It may import the tests' support modules.
    """
    path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    done = subprocess.run(
        [sys.executable, "-c", path + _PRELUDE + script], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
