"""The texts that solvers read, in DIMACS, CP-SAT's format and SMT-LIB 2, and their answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from fourops.encoders.clauses import Choices, Clause, Cnf, Lit
from fourops.encoders.parts import Part, PartChoices
from fourops.encoders.steps import StepChoices
from fourops.encoders.steps_operands import DROP, JOIN, RIGHT, SIDE_NAMES, NumberedStep
from fourops.models.errors import InputError
from fourops.models.operators import OPERATORS, Law, OperatorTable
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget


def dimacs_text(variables: int, clauses: Sequence[Clause]) -> str:
    lines = [f"{' '.join(map(str, clause))} 0\n" for clause in clauses]
    return f"p cnf {variables} {len(clauses)}\n" + "".join(lines)


# CP-SAT's text format, which loads a large model far faster than API calls.

_CLAUSES_BETWEEN_CHECKS = 10_000


class CpSatText:
    """Variables are numbered from 0, and ~v is the negation of the Boolean v."""

    def __init__(self) -> None:
        self._variables: list[str] = []
        self._constraints: list[str] = []

    def __str__(self) -> str:
        return "".join(self._variables + self._constraints)

    def variable(self, name: str, domain: Sequence[int] = (0, 1)) -> int:
        """`domain` lists the ends of each interval."""
        self._variables.append(f'variables {{ name: "{name}" domain: {list(domain)} }}\n')
        return len(self._variables) - 1

    def comment(self, text: str) -> None:
        self._constraints.append(f"# {text}\n")

    def clause(self, literals: Iterable[int]) -> None:
        self._constraints.append(f"constraints {{ bool_or {{ literals: {list(literals)} }} }}\n")

    def linear(
        self, terms: Mapping[int, int], domain: Sequence[int], only_if: Iterable[int] = ()
    ) -> None:
        self._constraints.append(
            f"constraints {{ enforcement_literal: {list(only_if)} linear {{ vars: {list(terms)} "
            f"coeffs: {list(terms.values())} domain: {list(domain)} }} }}\n"
        )


def from_cnf(cnf: Cnf, budget: Budget) -> CpSatText:
    """The same clauses; variable v of the CNF becomes variable v - 1."""
    model = CpSatText()
    for name in cnf.names:
        model.variable(name)
    for start in range(0, len(cnf.clauses), _CLAUSES_BETWEEN_CHECKS):
        budget.check()
        for clause in cnf.clauses[start : start + _CLAUSES_BETWEEN_CHECKS]:
            model.clause(as_cpsat(clause))
    return model


def as_cpsat(literals: Iterable[Lit]) -> list[int]:
    return [literal - 1 if literal > 0 else literal for literal in literals]


def intervals(values: Iterable[int]) -> list[int]:
    """A set of values as a CP-SAT domain, whose intervals must not touch."""
    ends: list[int] = []
    for value in sorted(values):
        if ends and ends[-1] == value - 1:
            ends[-1] = value
        else:
            ends += value, value
    return ends


# The choices and their exact values as SMT-LIB 2 text.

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


def _assertions(cnf: Cnf) -> str:
    # A negative literal indexes the list from its end.
    text = ["", *cnf.names, *(f"(not {name})" for name in reversed(cnf.names))]
    spell = text.__getitem__
    return "".join(
        f"(assert (or {' '.join(map(spell, clause))}))\n"
        if len(clause) > 1
        else f"(assert {spell(clause[0]) if clause else 'false'})\n"
        for clause in cnf.clauses
    )


def smtlib_script(choices: Choices, target: Fraction | None) -> str:
    """The clauses and the arithmetic, as one formula."""
    cnf = choices.cnf
    return booleans(cnf.names) + _assertions(cnf) + str(Arithmetic(choices, target))


def smtlib_preamble(rules: Rules) -> str:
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
        self._facts: dict[Lit | None, list[str]] = defaultdict(list)
        if isinstance(choices, PartChoices):
            self._by_parts(choices)
        else:
            assert isinstance(choices, StepChoices)
            self._by_steps(choices)
        if target is not None:
            self._facts[None].append(f"(= {ANSWER} {_real(target)})")

    @property
    def conditions(self) -> list[Lit | None]:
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

    def _operate(self, chosen: Lit, operator: str, value: str, left: str, right: str) -> None:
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


def _signed(choices: Choices, negated: Lit | None, value: str) -> str:
    return value if negated is None else f"(ite {choices.cnf.name(negated)} (- {value}) {value})"


def _real(value: Fraction | int) -> str:
    text = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        text = f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


# What another solver printed for an export.

Verdict = Literal["satisfiable", "unsatisfiable", "unknown"]

_VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("sat", "satisfiable", "optimal", "feasible"), "satisfiable"),
    **dict.fromkeys(("unsat", "unsatisfiable", "infeasible"), "unsatisfiable"),
    **dict.fromkeys(("unknown", "indet", "indeterminate", "timeout", "model_invalid"), "unknown"),
}
_VERDICT = re.compile(rf"^(?:s +|status: *|c (?=unknown))?({'|'.join(_VERDICTS)})$", re.I | re.M)
_DIMACS_VALUES = re.compile(r"^(?:v[ \t]+)?(-?[0-9][-0-9 \t]*)$", re.M)
_CPSAT_VALUES = re.compile(r"^solution: *\[?([-0-9,\s]+)", re.M)
_SMT_VALUE = re.compile(r"\((?:define-fun\s+)?\|?(\w+)\|?\s+(?:\(\)\s+Bool\s+)?(true|false)\s*\)")
_INTEGER = re.compile(r"-?[0-9]{1,20}")


class Answer(NamedTuple):
    verdict: Verdict
    format: Literal["smt2", "cpsat", "dimacs"] | None = None
    """That of the export, as the values show it. None if there are no values."""
    by_name: dict[str, bool] = {}  # noqa: RUF012
    by_number: dict[int, int] = {}  # noqa: RUF012
    """Variables count from 1, in CP-SAT's format too."""


def read_answer(text: str) -> Answer:
    """The SAT competition's output or MiniSat's, an SMT-LIB model, or a CP-SAT response."""
    text = "\n".join(line.strip() for line in text.splitlines())
    verdicts = {_VERDICTS[word.lower()] for word in _VERDICT.findall(text)}
    if len(verdicts) > 1:
        raise InputError("the answer holds different verdicts; give the output of one run")
    if verdicts - {"satisfiable"}:
        return Answer(verdicts.pop())
    if values := _integers(_CPSAT_VALUES, text):
        return Answer("satisfiable", "cpsat", by_number=dict(enumerate(values, 1)))
    if named := _SMT_VALUE.findall(text):
        return Answer("satisfiable", "smt2", {name: value == "true" for name, value in named})
    if re.search(r"^p cnf ", text, re.M):
        raise InputError("this is a model to solve; give the solver's answer to it")
    if values := _integers(_DIMACS_VALUES, text):
        by_number = {abs(literal): int(literal > 0) for literal in values if literal}
        return Answer("satisfiable", "dimacs", by_number=by_number)
    if verdicts:
        return Answer("satisfiable")
    raise InputError("the answer has neither a verdict nor a model; give the solver's output")


def _integers(lines: re.Pattern[str], text: str) -> list[int]:
    return [int(word) for line in lines.findall(text) for word in _INTEGER.findall(line)]
