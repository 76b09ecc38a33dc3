"""Another solver's answer to an export, as a re-checked expression."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Literal

from fourops.encoders.choices import Choices
from fourops.encoders.formats.answers import Answer, read_answer
from fourops.encoders.line.choices import TermModel
from fourops.frontend.export import exported_model
from fourops.frontend.near_misses import best_of
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.expression import Expression
from fourops.models.legality import Reason
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.records import AsJson
from fourops.models.result import truth_of
from fourops.models.rules import Rules
from fourops.models.tidying import plainest
from fourops.notation.printing import describe, show

_MISFIT = "the answer does not fit the model; give the puzzle, rules and `backend` of its export"
_WITHOUT_A_MODEL = {
    "unsatisfiable": "the solver says that there is no solution; fourops has not checked that",
    "unknown": "the solver reached no verdict",
}


@dataclass(frozen=True, slots=True)
class Decoded(AsJson):
    """What another solver's answer says about a puzzle."""

    numbers: Hand
    target: Fraction
    rules: Rules
    status: Literal["solved", "near_miss", "unsatisfiable", "unknown"]
    """The last two are the other solver's word."""
    expression: str | None = None
    reason: Reason | None = None
    """Why a near miss is no solution."""
    message: str | None = None

    @property
    def is_solvable(self) -> bool | None:
        """None for a near miss too, which says nothing about the puzzle."""
        return {"solved": True, "unsatisfiable": False}.get(self.status)

    def __bool__(self) -> bool:
        why = "the answer is a near miss" if self.status == "near_miss" else self.message
        return truth_of(self.is_solvable, why)


def decode_answer(puzzle: Puzzle, text: str, task: Task) -> Decoded:
    answer = read_answer(text)
    stated = puzzle.numbers, puzzle.target, puzzle.rules
    model, _ = exported_model(
        puzzle, answer.format or "dimacs", task, task.new_budget(), choices_only=True
    )
    if answer.verdict != "satisfiable":
        return Decoded(*stated, answer.verdict, message=_WITHOUT_A_MODEL[answer.verdict])
    if isinstance(model, TermModel):
        expression, fault = best_of(_lines(model, answer), puzzle)
    else:
        expression, fault = plainest(_tree(model.choices, answer), puzzle)
    if fault is None:
        return Decoded(*stated, "solved", show(expression))
    return Decoded(*stated, "near_miss", show(expression), fault.reason, describe(fault))


def _tree(choices: Choices, answer: Answer) -> Expression:
    cnf = choices.cnf
    if answer.format is None and choices.decisions:
        raise InputError("the answer has no values; have the solver print its model")
    given = {
        v: answer.by_name[name] for v, name in enumerate(cnf.names, 1) if name in answer.by_name
    }
    # A solver may leave out what is false, or what it has substituted away.
    values = dict.fromkeys(choices.decisions, 0) | given | answer.by_number
    for clause in cnf.clauses:
        if all(values.get(abs(literal)) == (literal < 0) for literal in clause):
            raise InputError(_MISFIT)
    try:
        return choices.decode(choices.chosen(lambda variable: values[variable] == 1))
    except StopIteration:
        raise InputError(_MISFIT) from None


def _lines(model: TermModel, answer: Answer) -> Iterator[Expression]:
    try:
        lines = model.decode(model.chosen(lambda variable: answer.by_number[variable + 1]))
        return chain([next(lines)], lines)
    except (KeyError, ValueError):
        raise InputError(_MISFIT) from None
