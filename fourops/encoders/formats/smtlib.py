"""The choices and their exact values as SMT-LIB 2 text."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Clause, Cnf, Literal
from fourops.encoders.parts.choices import Part, PartChoices
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.shape import DROP, JOIN, RIGHT, SIDE_NAMES, NumberedStep
from fourops.models.laws import Law
from fourops.models.operators import OPERATORS, OperatorTable
from fourops.models.rules import Rules

ANSWER = "answer"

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


def beyond_reals(rules: Rules) -> str | None:
    """What `Arithmetic` cannot state under these rules, if anything."""
    if unknown := rules.ops.strip("".join(_FACTS)):
        return f"the operator {unknown[0]}"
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


def script(choices: Choices, target: Fraction | None) -> str:
    """The clauses and the arithmetic, as one formula."""
    cnf = choices.cnf
    return booleans(cnf.names) + clauses(cnf, cnf.clauses) + str(Arithmetic(choices, target))


def preamble(rules: Rules) -> str:
    """The standard lets a solver refuse `(get-model)` unless models were asked for first."""
    logic = "QF_NIRA" if rules.whole else "QF_NRA"
    return f"(set-option :produce-models true)\n(set-logic {logic})\n"


class Arithmetic:
    """A Real for each step and operand, and what each choice says of them.

    `ANSWER` is the value of the expression. With no target, it is left free.
    """

    def __init__(self, choices: Choices, target: Fraction | None) -> None:
        self._choices = choices
        self._reals = [ANSWER]
        self._facts: dict[Literal | None, list[str]] = defaultdict(list)
        if isinstance(choices, PartChoices):
            self._by_parts(choices)
        else:
            assert isinstance(choices, StepChoices)
            self._by_steps(choices)
        if target is not None:
            self._facts[None].append(f"(= {ANSWER} {_real(target)})")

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
        for part in (part for part in choices.parts if part.chooses):
            low, high, value = f"{part.name}_low", f"{part.name}_high", _value(part)
            self._reals += low, high, value
            # Left free, the products of idle parts take cvc5 many times as long.
            self._facts[-part.node] += (f"(= {name} 0.0)" for name in (low, high, value))
            for leaf in part.leaves:
                self._facts[leaf.literal].append(f"(= {value} {_real(leaf.value)})")
                self._facts[leaf.literal] += (f"(= {name} 0.0)" for name in (low, high))
            for split in part.splits:
                for side, operand in ((low, split.low), (high, split.high)):
                    self._facts[split.literal].append(f"(= {side} {_value(operand)})")
            for directed, chosen in part.operators.items():
                left, right = (high, low) if directed.swapped else (low, high)
                self._operate(chosen, directed.operator, value, left, right)
        answer = _signed(choices, choices.root_negated, ANSWER)
        for part, root in choices.roots.items():
            self._facts[root].append(f"(= {_value(part)} {answer})")

    def _by_steps(self, choices: StepChoices) -> None:
        leaves = choices.leaves
        for name, writes in zip(leaves.names, leaves.writes, strict=False):
            self._reals.append(name)
            for pick, number in zip(writes, leaves.written, strict=True):
                self._facts[pick].append(f"(= {name} {_real(number.value)})")
        for index, step in enumerate(choices.steps):
            # The clauses say where a written number may take a minus.
            if minus := choices.minus_on(choices.size + index):
                self._facts[minus].append(f"(distinct {step.name} 0.0)")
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
        root = _signed(choices, choices.root_negated, _operand(choices, choices.shape.root))
        self._facts[None].append(f"(= {root} {ANSWER})")

    def _join(self, step: NumberedStep, left: str) -> None:
        for pick, number in zip(step.picks[RIGHT], self._choices.numbers, strict=False):
            joined = f"(+ (* {_real(10 ** len(str(number)))} {left}) {_real(number)})"
            fact = f"(=> {self._choices.cnf.name(pick)} (= {step.name} {joined}))"
            self._facts[step.operators[JOIN]].append(fact)

    def _operate(self, chosen: Literal, operator: str, value: str, left: str, right: str) -> None:
        rules, facts = self._choices.rules, self._facts[chosen]
        facts.append(_FACTS[operator].format(value=value, left=left, right=right))
        has_plain_numbers = self._choices.puzzle.language.has_plain_numbers
        if rules.whole and not (Law.WHOLE in OPERATORS[operator].laws and has_plain_numbers):
            facts.append(f"(is_int {value})")
        if rules.least_step is not None:
            facts.append(f"(>= {value} {_real(rules.least_step)})")


def _value(part: Part) -> str:
    return f"{part.name}_value" if part.chooses else _real(part.leaves[0].value)


def _operand(choices: StepChoices, operand: int) -> str:
    is_given = operand < choices.size and not choices.leaves.writes
    value = _real(choices.numbers[operand]) if is_given else choices.shape.operand_names[operand]
    return _signed(choices, choices.minus_on(operand), value)


def _signed(choices: Choices, negated: Literal | None, value: str) -> str:
    return value if negated is None else f"(ite {choices.cnf.name(negated)} (- {value}) {value})"


def _real(value: Fraction | int) -> str:
    text = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        text = f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text
