"""The choices and their exact values as SMT-LIB 2 text."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Clause, Cnf, Literal
from fourops.encoders.parts.choices import Part, PartChoices
from fourops.encoders.steps.place_choices import PlaceChoices
from fourops.encoders.steps.shape import DROP, JOIN, RIGHT, SIDE_NAMES, NumberedStep, StepShape
from fourops.models.operators import POWER, OperatorTable
from fourops.models.puzzle import are_plain
from fourops.models.rules import Rules

_FACTS = OperatorTable(
    "the SMT-LIB encoding",
    {
        "+": "(= {value} (+ {left} {right}))",
        "-": "(= {value} (- {left} {right}))",
        "*": "(= {value} (* {left} {right}))",
        # Solvers give x/0 an arbitrary value, so division is a guarded product.
        "/": "(and (distinct {right} 0.0) (= (* {value} {right}) {left}))",
    },
)
_KEEPS_WHOLE = OperatorTable("the SMT-LIB encoding", {"+": True, "-": True, "*": True, "/": False})


def beyond_reals(rules: Rules) -> str | None:
    """What `Arithmetic` cannot state under these rules, if anything."""
    if POWER in rules.ops:
        return f"the operator {POWER}"
    return next((f'`unary="{name}"`' for name in rules.unary_names if name != "minus"), None)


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


class Arithmetic:
    """A Real for each step and operand, and what each choice says of them."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._numbers_are_whole = are_plain(choices.numbers) and choices.rules.decimal == "none"
        self._reals: list[str] = []
        self._facts: dict[Literal | None, list[str]] = defaultdict(list)
        if isinstance(choices, PartChoices):
            self._by_parts(choices)
        else:
            assert isinstance(choices, StepShape)
            if isinstance(choices, PlaceChoices):
                self._by_places(choices)
            self._by_steps(choices)

    @property
    def conditions(self) -> list[Literal | None]:
        """For each assertion in turn, the choice under which it applies; None for always."""
        return list(self._facts)

    def __str__(self) -> str:
        lines = [f"(declare-const {name} Real)\n" for name in self._reals]
        for chosen, facts in self._facts.items():
            fact = facts[0] if len(facts) == 1 else f"(and {' '.join(facts)})"
            if chosen is not None:
                name = self._choices.cnf.name(abs(chosen))
                fact = f"(=> {name} {fact})" if chosen > 0 else f"(or {name} {fact})"
            lines.append(f"(assert {fact})\n")
        return "".join(lines)

    def _by_parts(self, choices: PartChoices) -> None:
        for part in (part for part in choices.parts if part.splits):
            low, high, value = f"{part.name}_low", f"{part.name}_high", _value(choices, part)
            self._reals += low, high, value
            # Left free, the products of idle parts take cvc5 many times as long.
            self._facts[-part.node] += (f"(= {name} 0.0)" for name in (low, high, value))
            for split in part.splits:
                for side, operand in ((low, split.low), (high, split.high)):
                    self._facts[split.literal].append(f"(= {side} {_value(choices, operand)})")
            for directed, chosen in part.operators.items():
                left, right = (high, low) if directed.swapped else (low, high)
                self._operate(chosen, directed.operator, value, left, right)
        target = _signed(choices, choices.turned, _real(choices.puzzle.target))
        for part, root in choices.roots.items():
            self._facts[root].append(f"(= {_value(choices, part)} {target})")

    def _by_places(self, choices: PlaceChoices) -> None:
        for name, writes in zip(choices.operand_names, choices.writes, strict=False):
            self._reals.append(name)
            for pick, number in zip(writes, choices.written, strict=True):
                self._facts[pick].append(f"(= {name} {_real(number.value)})")
        for operand, minus in choices.signs.items():
            # The clauses say where a written number may take a minus.
            if operand >= choices.size:
                self._facts[minus].append(f"(distinct {choices.operand_names[operand]} 0.0)")

    def _by_steps(self, choices: StepShape) -> None:
        for step in choices.steps:
            left, right = (f"{step.name}_{side}" for side in SIDE_NAMES)
            self._reals += left, right, step.name
            for value, picks in zip((left, right), step.picks, strict=True):
                for operand, pick in enumerate(picks):
                    self._facts[pick].append(f"(= {value} {_operand(choices, operand)})")
            for operator, chosen in step.operators.items():
                if operator == DROP:
                    self._facts[chosen].append(f"(= {step.name} {left})")
                elif operator == JOIN:
                    self._join(step, left)
                else:
                    self._operate(chosen, operator, step.name, left, right)
        root = _operand(choices, choices.root)
        self._facts[None].append(f"(= {root} {_real(choices.puzzle.target)})")

    def _join(self, step: NumberedStep, left: str) -> None:
        for pick, number in zip(step.picks[RIGHT], self._choices.numbers, strict=False):
            joined = f"(+ (* {_real(10 ** len(str(number)))} {left}) {_real(number)})"
            fact = f"(=> {self._choices.cnf.name(pick)} (= {step.name} {joined}))"
            self._facts[step.operators[JOIN]].append(fact)

    def _operate(self, chosen: Literal, operator: str, value: str, left: str, right: str) -> None:
        rules, facts = self._choices.rules, self._facts[chosen]
        facts.append(_FACTS[operator].format(value=value, left=left, right=right))
        if rules.whole and not (_KEEPS_WHOLE[operator] and self._numbers_are_whole):
            facts.append(f"(is_int {value})")
        if rules.least_step is not None:
            facts.append(f"(>= {value} {_real(rules.least_step)})")


def _value(choices: PartChoices, part: Part) -> str:
    return f"{part.name}_value" if part.splits else _real(choices.numbers[part.positions[0]])


def _operand(choices: StepShape, operand: int) -> str:
    is_number = operand < choices.size and not isinstance(choices, PlaceChoices)
    value = _real(choices.numbers[operand]) if is_number else choices.operand_names[operand]
    return _signed(choices, choices.signs.get(operand), value)


def _signed(choices: Choices, negated: Literal | None, value: str) -> str:
    return value if negated is None else f"(ite {choices.cnf.name(negated)} (- {value}) {value})"


def _real(value: Fraction | int) -> str:
    text = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        text = f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text
