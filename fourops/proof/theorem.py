"""Writes a Coq file that ends in the theorem that a puzzle has no solution, and has Coq check it.

`theorem.v` defines a solution, and proves a checker sound. What is added here is the puzzle and
the sets of its certificate. A `makes` set is only named, since Coq works one out faster than it
reads one. Coq tests every claim, so a mistake here can spoil a proof but not make a false one.
The statement of the puzzle is the exception: a reader must compare it with the one they mean.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from textwrap import wrap

from fourops.models.errors import ProgramError, UnsupportedError, quoted
from fourops.models.puzzle import Number, Puzzle
from fourops.models.rules import RULES, Rules
from fourops.runtime.budget import Budget
from fourops.runtime.workers import Runner

Sets = Mapping[str, Mapping[str, str]]
"""The `makes` and `avoids` of a certificate."""

NO_ASSUMPTIONS = "Closed under the global context"
"""What `coqc` prints for a theorem that assumes nothing."""

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
_USES = {"all": "UseAll", "any": "UseAny"}
_STEPS = {
    "rational": "Rational",
    "integer": "Integer",
    "nonnegative": "Nonnegative",
    "positive": "Positive",
}
_ROW_WIDTH = 92


def require_statable(rules: Rules) -> None:
    """Raises UnsupportedError, naming each rule that `theorem.v` does not define."""
    is_stated = {
        "use": rules.use in _USES,
        "steps": rules.steps in _STEPS,
        "ops": set(rules.ops) <= _OPERATORS.keys(),
        # It bounds only powers and factorials, which are declined.
        "magnitude": True,
    }
    declined = [
        rule.in_words(value)
        for rule in RULES
        if (value := getattr(rules, rule.name)) != rule.default and not is_stated.get(rule.name)
    ]
    if declined:
        raise UnsupportedError(f"a theorem cannot state these rules: {', '.join(declined)}")


def theorem_text(puzzle: Puzzle, sets: Sets) -> str:
    """The whole file."""
    return fixed_text() + refutation_text(puzzle, sets)


def fixed_text() -> str:
    """The definitions and the checker, with which every file opens."""
    return Path(__file__).with_name("theorem.v").read_text(encoding="utf-8")


def refutation_text(puzzle: Puzzle, sets: Sets) -> str:
    """What follows `fixed_text` to prove that the puzzle has no solution."""
    claims = ";\n".join(_claims(sets))
    return (
        f"\nDefinition claims : list claim := [\n{claims}\n].\n\n"
        f"Theorem no_solution : {statement_of(puzzle)}.\n"
        # The cast leaves the computation to `Qed`, so that the kernel does it once and not twice.
        "Proof. apply (checker_sound _ claims). vm_cast_no_check (eq_refl true). Qed.\n\n"
        "Print Assumptions no_solution.\n"
    )


def statement_of(puzzle: Puzzle) -> str:
    rules = puzzle.rules
    require_statable(rules)
    operators = "; ".join(_OPERATORS[operator] for operator in rules.ops)
    return (
        "~ exists e, solves\n"
        f"  {{| numbers := {_list_text(puzzle.numbers)};\n"
        f"     target := {_number_text(puzzle.target)};\n"
        f"     use := {_USES[rules.use]}; steps := {_STEPS[rules.steps]};\n"
        f"     ops := [{operators}] |}} e"
    )


def has_coq() -> bool:
    return shutil.which("coqc") is not None


def is_name_for_coq(name: str) -> bool:
    """Whether `coqc` takes a file of this name."""
    return re.fullmatch(r"[^\W\d][\w']*\.v", name) is not None


def check_with_coq(text: str, budget: Budget) -> None:
    """Returns only if `coqc` accepts the text, and finds that its theorem assumes nothing.

    It checks a copy, since it is particular about names and leaves files beside the one it reads.

    Raises:
        UnfinishedError: Time or memory ran out, or `coqc` failed.
    """
    with closing(Runner()) as runner:
        code, output, errors = runner.run(["coqc"], "no_solution.v", text, budget)
    # Other versions of Coq may warn, which is no failure.
    if code != 0 or output.strip() != NO_ASSUMPTIONS:
        said = output if code == 0 else errors.rpartition("Error:")[2] or output
        line = quoted(" ".join(said.split()), 100)
        raise ProgramError(f"coqc did not accept it; it exited with {code}: {line}")


def _claims(sets: Sets) -> Iterator[str]:
    """Small parts come first, because Coq tests each claim with the help of those before it."""
    for part in sorted(map(_part, sets["makes"]), key=len):
        yield f"  Makes {_list_text(part)}"
    # One long list would overflow Coq's stack, so the values stand in rows.
    for key in sorted(sets["avoids"], key=lambda key: len(_part(key))):
        values = "; ".join(_number_text(Fraction(value)) for value in sets["avoids"][key].split())
        rows = wrap(values, _ROW_WIDTH, break_long_words=False, break_on_hyphens=False)
        listed = ";".join(f"\n    [{row.removesuffix(';')}]" for row in rows)
        yield f"  Avoids {_list_text(_part(key))} [{listed}]"


def _part(key: str) -> list[Fraction]:
    _kind, *numbers = key.split()
    return sorted(map(Fraction, numbers))


def _list_text(numbers: Iterable[Number]) -> str:
    return f"[{'; '.join(map(_number_text, numbers))}]"


def _number_text(number: Number) -> str:
    return str(number).replace("/", "#")
