"""The toy operator `%`, which declares no laws. No release has it.

Tables are derived from the operators on import, so a test adds it in a new process, before the
rest of the package is imported.
"""

import subprocess
import sys
from pathlib import Path

_PRELUDE = r"""
from fourops.models.operators import OPERATORS, Operator

OPERATORS["%"] = Operator("%", "modulo", "%", r"\bmod", 2)

from fourops.models.arithmetic import EXACT_STEPS

EXACT_STEPS["%"] = lambda a, b, c, d: ((a * d) % (c * b), b * d)
"""


def with_modulo(script):
    """Run it with the record and the re-check's entry for `%`, and return what it prints.

    The script adds the entry of the witness under test. It may import the tests' support modules.
    """
    path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    done = subprocess.run(
        [sys.executable, "-c", path + _PRELUDE + script], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
