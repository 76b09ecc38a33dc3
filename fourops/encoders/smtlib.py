"""The choices and their exact values as SMT-LIB 2 text: z3 reads it far faster than API calls."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from fourops.encoders.choices import DROP, JOIN, RIGHT, SIDE_NAMES, Choices, Step
from fourops.encoders.cnf import Clause, Cnf


def booleans(names: Iterable[str]) -> str:
    return "".join(f"(declare-const {name} Bool)\n" for name in names)


def clauses(cnf: Cnf, chosen: Iterable[Clause]) -> str:
    # A negative literal indexes the list from its end.
    text = ["", *cnf.names, *(f"(not {name})" for name in reversed(cnf.names))]
    spell = text.__getitem__
    return "".join(
        f"(assert (or {' '.join(map(spell, clause))}))\n"
        if len(clause) > 1
        else f"(assert {spell(clause[0]) if clause else 'false'})\n"
        for clause in chosen
    )


def arithmetic(choices: Choices) -> str:
    """Declares a Real for each step and operand, and asserts that the root is the target."""
    lines = [line for step in choices.steps for line in _step(choices, step)]
    lines.append(f"(assert (= {_operand(choices, choices.root)} {_real(choices.puzzle.target)}))")
    return "\n".join(lines) + "\n"


def _step(choices: Choices, step: Step) -> Iterator[str]:
    name, rules = step.name, choices.rules
    left, right = (f"{name}_{side}" for side in SIDE_NAMES)

    def when(literal: int, fact: str) -> str:
        return f"(assert (=> {choices.cnf.names[literal - 1]} {fact}))"

    for value in (left, right, name):
        yield f"(declare-const {value} Real)"
    for value, picks in zip((left, right), step.picks, strict=True):
        for operand, pick in enumerate(picks):
            yield when(pick, f"(= {value} {_operand(choices, operand)})")
    for operator, chosen in step.operators.items():
        if operator == DROP:
            yield when(chosen, f"(= {name} {left})")
        elif operator == JOIN:
            for pick, number in zip(step.picks[RIGHT], choices.numbers, strict=False):
                joined = f"(+ (* {_real(10 ** len(str(number)))} {left}) {_real(number)})"
                yield when(chosen, f"(=> {choices.cnf.names[pick - 1]} (= {name} {joined}))")
        else:
            if operator == "/":
                # Solvers give x/0 an arbitrary value, so division is a guarded product.
                yield when(chosen, f"(and (distinct {right} 0.0) (= (* {name} {right}) {left}))")
                if rules.whole:
                    yield when(chosen, f"(is_int {name})")
            else:
                yield when(chosen, f"(= {name} ({operator} {left} {right}))")
            if rules.least_step is not None:
                yield when(chosen, f"(>= {name} {_real(rules.least_step)})")


def _operand(choices: Choices, operand: int) -> str:
    is_number = operand < choices.size
    value = _real(choices.numbers[operand]) if is_number else choices.operand_names[operand]
    if operand not in choices.negated:
        return value
    return f"(ite {choices.cnf.names[choices.negated[operand] - 1]} (- {value}) {value})"


def _real(value: Fraction | int) -> str:
    text = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        text = f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text
