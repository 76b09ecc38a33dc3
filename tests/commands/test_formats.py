"""How the command prints a solution."""

import pytest
from support import cli


@pytest.mark.parametrize(
    ("puzzle", "format", "lines"),
    [
        ("0.5 12 24", "rpn", ["12 (1/2) / = 24", "  12 / (1/2) = 24"]),
        ("-1 3 --target 1/3 --ops ^", "latex", [r"3^{\left(-1\right)} = \frac{1}{3}"]),
        ("9 6 --unary sqrt,factorial", "unicode", ["(√9)! = 6", "  √9 = 3", "  3! = 6"]),
        ("4 4 9 --decimal repeating", "latex", [r"\frac{4}{.\overline{4}} = 9"]),
        (
            "4 0 1 5 --decimal point --concat --ops + --length 2 --order fixed",
            "unicode",
            ["4.0 + 1 = 5"],
        ),
    ],
)
def test_the_command_prints_the_very_tree_in_every_format(puzzle, format, lines):
    printed = cli("solve --explain --format", format, puzzle).stdout.splitlines()
    assert printed[1 : 1 + len(lines)] == lines
