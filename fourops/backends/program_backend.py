"""An installed DIMACS or SMT-LIB solver as a back end. It starts afresh for each model."""

import re
import signal
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from fourops.backends.protocol import ConstraintSolver, Program, Session
from fourops.backends.sessions import GaveUpError, open_clauses, require_no_unary
from fourops.encoders import formats
from fourops.encoders.clauses import Lit
from fourops.encoders.formats import Answer, read_answer
from fourops.encoders.formula import SUPPORT, Formula
from fourops.encoders.options import Options
from fourops.models.errors import InputError, ProgramError, SolverError, UnsupportedError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget
from fourops.runtime.workers import Outcome, Runner

_EXIT_CODES = {"satisfiable": (0, 10), "unsatisfiable": (0, 20)}
# Stricter than `decode`, since a program's verdict is taken on trust.
_VERDICT_LINE = {
    "dimacs": re.compile(r"^(s +)?((UN)?SATISFIABLE|UNKNOWN|INDETERMINATE)\s*$|^c UNKNOWN", re.M),
    "smt2": re.compile(r"^((un)?sat|unknown|timeout)\s*$", re.M),
}
# The script ends by asking for values, which a solver that has none refuses.
_REFUSED_VALUES = re.compile(r'\s*unsat\s+\(error "[^"]*"\)\s*')


class ProgramBackend(ConstraintSolver):
    supports = SUPPORT

    def __init__(self, program: Program, options: Options) -> None:
        self._program = program
        self._options = options

    def open(
        self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget, numbers: int | None = None
    ) -> Session:
        program = self._program
        if program.format == "dimacs":
            require_no_unary(puzzle, program.name)
        elif (lacking := formats.beyond_reals(puzzle.rules)) is not None:
            raise UnsupportedError(
                f'an SMT-LIB model for {program.name} cannot state {lacking}; use `backend="z3"`'
            )
        new_solver = partial(_Runs, program)
        return open_clauses(new_solver, puzzle, distinct, self._options, budget, numbers)


class _Runs:
    def __init__(self, program: Program, formula: Formula, budget: Budget) -> None:
        self.exact = program.format == "smt2"
        self._program = program
        self._choices = formula.choices
        self._cnf = formula.cnf
        self._budget = budget
        self._runner = Runner()
        self._runs = 0

    def solve(self) -> set[Lit] | None:
        self._runs += 1
        file = "formula.smt2" if self.exact else "formula.cnf"
        outcome = self._runner.run(self._program.command, file, self._text(), self._budget)
        answer = self._read(outcome)
        return None if answer.verdict == "unsatisfiable" else self._checked_model(answer)

    def statistics(self) -> Mapping[str, float]:
        return {"runs": self._runs}

    def close(self) -> None:
        self._runner.close()

    def _text(self) -> str:
        cnf, choices = self._cnf, self._choices
        if not self.exact:
            return formats.dimacs_text(len(cnf.names), cnf.clauses)
        return (
            formats.smtlib_preamble(choices.rules)
            + formats.smtlib_script(choices, choices.puzzle.target)
            + f"(check-sat)\n(get-value ({' '.join([*cnf.names, formats.ANSWER])}))\n"
        )

    def _read(self, outcome: Outcome) -> Answer:
        name, code = self._program.name, outcome.exit_code
        said = quoted((outcome.errors or outcome.output).strip(), 100)
        if code < 0:
            raise ProgramError(f"{name} was ended by a signal: {signal.strsignal(-code)}")
        if self.exact and _REFUSED_VALUES.fullmatch(outcome.output) and code <= 1:
            return Answer("unsatisfiable")
        answer = None
        if _VERDICT_LINE[self._program.format].search(outcome.output):
            with suppress(InputError):
                answer = read_answer(outcome.output)
        if answer is None:
            raise ProgramError(f"{name} gave no verdict; it exited with {code}: {said}")
        if answer.verdict == "unknown":
            raise GaveUpError(f"{name} gave up")
        if code not in _EXIT_CODES[answer.verdict] or "(error" in outcome.output:
            raise ProgramError(f"{name} failed; it exited with {code}: {said}")
        return answer

    def _checked_model(self, answer: Answer) -> set[Lit]:
        name, cnf = self._program.name, self._cnf
        if answer.format is None and cnf.names:
            raise ProgramError(
                f"{name} printed no model. If it has no flag for that, and writes its model to a "
                'second file as MiniSat does, wrap it as "Any solver" in docs/backends.md shows'
            )
        true = {v for v, label in enumerate(cnf.names, 1) if answer.by_name.get(label)}
        true |= {variable for variable, value in answer.by_number.items() if value}
        for clause in cnf.clauses:
            if not any((abs(literal) in true) == (literal > 0) for literal in clause):
                raise SolverError(f"{name} gave a model that does not satisfy the formula")
        return true
