"""z3's exact real arithmetic on a proposed tree."""

from typing import Any

import z3

from fourops.backends.z3_functions import FunctionJudge
from fourops.backends.z3_trees import Z3Thread, is_satisfiable, lift_limits
from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Literal
from fourops.encoders.formats import smtlib


def judge_kind(choices: Choices) -> "type[FunctionJudge | RealJudge]":
    return FunctionJudge if smtlib.beyond_reals(choices.rules) else RealJudge


class RealJudge:
    means = "reals"
    """What the statistics call it."""

    def __init__(self, choices: Choices, thread: Z3Thread) -> None:
        self._choices = choices
        self._context = context = thread.context
        self._terms: dict[Literal, Any] = {}
        self._literals: dict[int, Literal] = {}
        self._solver = z3.SimpleSolver(ctx=context)
        lift_limits(self._solver)
        arithmetic = smtlib.Arithmetic(choices, choices.puzzle.target)
        variables = {*choices.decisions, *map(abs, filter(None, arithmetic.conditions))}
        text = smtlib.booleans(map(choices.cnf.name, sorted(variables))) + str(arithmetic)
        assertions = z3.parse_smt2_string(text, ctx=context)
        self._assertions = dict(zip(arithmetic.conditions, assertions, strict=True))

    def conflict(self, chosen: list[Literal]) -> list[Literal] | None:
        """Some of the choices that no solution has together; None if the tree is a solution."""
        solver = self._solver
        # Only this tree's constraints: z3 would spend far longer on the products of idle parts.
        constraints = [self._assertions[c] for c in (None, *chosen) if c in self._assertions]
        assumptions = [self._term(literal) for literal in chosen]
        solver.push()
        for constraint in constraints:
            z3.Z3_solver_assert(self._context.ref(), solver.solver, constraint.ast)
        outcome = solver.check(assumptions)
        core = solver.unsat_core() if outcome == z3.unsat else ()
        conflict = [self._literals[term.get_id()] for term in core]
        solver.pop()
        if outcome == z3.unknown:
            return None if self._holds_once_substituted(constraints + assumptions) else chosen
        return None if outcome == z3.sat else conflict

    def _holds_once_substituted(self, facts: list[Any]) -> bool:
        """Where the incremental solver gives up: as facts, the choices leave only constants."""
        solver = z3.Then("propagate-values", "solve-eqs", "smt", ctx=self._context).solver()
        lift_limits(solver)
        solver.add(facts)
        return is_satisfiable(solver)

    def _term(self, literal: Literal) -> Any:
        if literal not in self._terms:
            term = z3.Bool(self._choices.cnf.name(abs(literal)), self._context)
            term = self._terms[literal] = term if literal > 0 else z3.Not(term)
            self._literals[term.get_id()] = literal
        return self._terms[literal]
