"""Reads what another solver printed for an export."""

import re
from typing import Literal, NamedTuple

from fourops.models.errors import InputError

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
