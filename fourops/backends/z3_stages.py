"""z3 in two stages: its SAT core proposes trees, and its exact arithmetic judges them.

The thread and the settings, which the formula with the reals inside shares, come first.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from typing import Any, TypeVar

import z3

from fourops.backends.protocol import Session
from fourops.backends.sessions import GaveUpError
from fourops.encoders import formats
from fourops.encoders.clauses import Choices, Lit
from fourops.encoders.formula import Formula
from fourops.encoders.steps import StepChoices
from fourops.models.expression import Expression, Operation, Unary
from fourops.models.operators import OperatorTable
from fourops.runtime.budget import Budget
from fourops.runtime.threads import SolverThread

T = TypeVar("T")

# z3 cannot be stopped while it reads.
_CLAUSES_AT_A_TIME = 50_000
_GLOBAL_SETTINGS = threading.Lock()
_UNLIMITED = 2**32 - 1


class Z3Thread(SolverThread):
    """With a context of its own, since z3's default one fails when threads share it."""

    def __init__(self) -> None:
        # The caller may have switched proofs on for the whole process.
        self.context = z3.Context(proof=False)
        # The garbage collector may free a term in one thread while the solver runs in another.
        z3.Z3_enable_concurrent_dec_ref(self.context.ref())
        # Not a method: in a circle of references, each context's 17 MB would await the collector.
        super().__init__(partial(_interrupt, self.context))

    def run(
        self, call: Callable[[], T], budget: Budget, watch: Callable[[], object] = lambda: None
    ) -> T:
        try:
            return super().run(call, budget, watch)
        except (z3.Z3Exception, GaveUpError):
            # Either may be the mere effect of an interrupt.
            self.require_open()
            raise

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        """For the opening of a session, which nobody could close if it raised."""
        try:
            yield
        except BaseException:
            self.close()
            raise


def _interrupt(context: Any) -> None:
    # It raises the context's last error, which an earlier interrupt may have caused.
    with suppress(z3.Z3Exception):
        context.interrupt()


def lift_limits(solver: Any) -> None:
    """Only our budget stops it: not Ctrl-C, nor a limit that the caller gave z3 for other work."""
    solver.set(ctrl_c=False, timeout=_UNLIMITED, rlimit=0, max_conflicts=_UNLIMITED)


def is_satisfiable(solver: Any) -> bool:
    outcome = solver.check()
    if outcome == z3.unknown:
        raise GaveUpError(f'z3 gave up ({solver.reason_unknown()}); try `backend="search"`')
    return bool(outcome == z3.sat)


def model_of(solver: Any) -> Any:
    """Not compacted: that only tidies tables of functions, and can take longer than solving."""
    with _settings({"model.compact": False}):
        return solver.model()


def counted_by(solver: Any) -> dict[str, int]:
    return dict(list(solver.statistics()))


def terms_in(context: Any, name_of: Callable[[Lit], str | int]) -> Callable[[Lit], Any]:
    """Gives the term of a literal, and makes each only once."""

    @cache
    def term(literal: Lit) -> Any:
        variable = z3.Bool(name_of(abs(literal)), context)
        return variable if literal > 0 else z3.Not(variable)

    return term


@contextmanager
def _settings(ours: dict[str, bool]) -> Iterator[None]:
    """For those that z3 heeds only for the whole process, so the caller's own are put back."""
    with _GLOBAL_SETTINGS:
        callers = {name: z3.get_param(name) for name in ours}
        z3.set_param(**ours)
        try:
            yield
        finally:
            z3.set_param(**callers)


class TwoStages(Session):
    """z3's SAT core proposes trees, and exact arithmetic judges them."""

    def __init__(self, formula: Formula, budget: Budget, most_conflicts: int | None) -> None:
        self.model_name = formula.model_name
        self._formula = formula
        self._budget = budget
        self._most_conflicts = most_conflicts
        self._proposed = 0
        self._last: list[Lit] = []
        self._thread = Z3Thread()
        with self._thread.closed_on_failure():
            self._trees = TreeSolver(formula, self._thread)
            self._thread.run(self._trees.load_new_clauses, budget)

    def next_model(self) -> Iterable[Expression] | None:
        while (chosen := self._thread.run(self._propose, self._budget)) is not None:
            self._proposed += 1
            self._last = chosen
            if self._thread.run(self._is_solution, self._budget):
                return (self._formula.choices.decode(chosen),)
        return None

    def block(self) -> None:
        self._trees.forbid(self._last)

    def statistics(self) -> Mapping[str, float]:
        figures = self._formula.statistics()
        figures["trees proposed"] = self._proposed
        figures[f"refuted by {_judge_kind(self._formula.choices).means}"] = (
            self._formula.near_misses
        )
        if not self._thread.busy:
            figures["conflicts"] = self._trees.conflicts
        return figures

    def close(self) -> None:
        self._thread.close()

    @cached_property
    def _judge(self) -> "_FunctionJudge | _RealJudge":
        """Many refutations never propose a tree."""
        return _judge_kind(self._formula.choices)(self._formula.choices, self._thread)

    def _propose(self) -> list[Lit] | None:
        if self._most_conflicts is not None:
            self._trees.limit_conflicts(max(self._most_conflicts - self._trees.conflicts, 0))
        return self._trees.propose()

    def _is_solution(self) -> bool:
        """Whether the last tree makes the target. If not, the choices in conflict are forbidden."""
        conflict = self._judge.conflict(self._last)
        if conflict is None:
            return True
        self._trees.forbid(conflict)
        self._formula.note_near_miss()
        return False


class TreeSolver:
    """Speaks to z3's C interface, because the Python wrappers would take longer than solving."""

    def __init__(self, formula: Formula, thread: Z3Thread) -> None:
        self._formula = formula
        self._context = context = thread.context
        self._require_open = thread.require_open
        self._loaded = 0
        # z3 names each variable of DIMACS text by its number.
        self._term = terms_in(context, int)
        self._declarations: dict[Lit, Any] = {}
        with _settings({"parallel.enable": False, "auto_config": True}):
            self._solver = z3.SolverFor("QF_FD", ctx=context)
            # z3 decides what kind of solver it is at the first use.
            self._solver.num_scopes()
        lift_limits(self._solver)
        # Local search refutes nothing.
        self._solver.set(local_search=False)
        # Simplifying between checks, and keeping every learnt clause, each double the time.
        self._solver.set("simplify.delay", 10**8, "gc.initial", 8000)
        if formula.is_by_parts:
            # Nearly every literal of this model is false in any one tree.
            self._solver.set(phase="always_false")
        if formula.options.seed is not None:
            self._solver.set(random_seed=formula.options.seed)

    @property
    def conflicts(self) -> int:
        return counted_by(self._solver).get("sat conflicts", 0)

    def load_new_clauses(self) -> None:
        """As DIMACS, which z3 reads far faster than API calls or SMT-LIB."""
        cnf = self._formula.cnf
        while clauses := cnf.clauses[self._loaded : self._loaded + _CLAUSES_AT_A_TIME]:
            self._require_open()
            self._solver.from_string(formats.dimacs_text(len(cnf.names), clauses))
            self._loaded += len(clauses)

    def limit_conflicts(self, most: int) -> None:
        """From now on, a proposal that takes more gives up."""
        self._solver.set(max_conflicts=most)

    def propose(self) -> list[Lit] | None:
        """The choices of a tree that is not forbidden; None if there is none."""
        self.load_new_clauses()
        if not is_satisfiable(self._solver):
            return None
        model = model_of(self._solver)
        context, declarations = self._context.ref(), self._declarations

        def is_true(variable: Lit) -> bool:
            if variable not in declarations:
                declarations[variable] = z3.Z3_get_app_decl(context, self._term(variable).ast)
            value = z3.Z3_model_get_const_interp(context, model.model, declarations[variable])
            return bool(value and z3.Z3_get_bool_value(context, value) == z3.Z3_L_TRUE)

        return self._formula.choices.chosen(is_true)

    def forbid(self, literals: list[Lit]) -> None:
        negations = [self._term(-literal).ast for literal in literals]
        array = (z3.Ast * len(negations))(*negations)
        clause = z3.BoolRef(z3.Z3_mk_or(self._context.ref(), len(negations), array), self._context)
        z3.Z3_solver_assert(self._context.ref(), self._solver.solver, clause.ast)


def _judge_kind(choices: Choices) -> "type[_FunctionJudge | _RealJudge]":
    return _FunctionJudge if formats.beyond_reals(choices.rules) else _RealJudge


class _RealJudge:
    """z3's exact real arithmetic on a proposed tree."""

    means = "reals"
    """What the statistics call it."""

    def __init__(self, choices: Choices, thread: Z3Thread) -> None:
        self._context = context = thread.context
        self._term = terms_in(context, choices.cnf.name)
        self._solver = z3.SimpleSolver(ctx=context)
        lift_limits(self._solver)
        arithmetic = formats.Arithmetic(choices, choices.puzzle.target)
        variables = {*choices.decisions, *map(abs, filter(None, arithmetic.conditions))}
        text = formats.booleans(map(choices.cnf.name, sorted(variables))) + str(arithmetic)
        assertions = z3.parse_smt2_string(text, ctx=context)
        self._assertions = dict(zip(arithmetic.conditions, assertions, strict=True))

    def conflict(self, chosen: list[Lit]) -> list[Lit] | None:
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
        literals = {term.get_id(): each for term, each in zip(assumptions, chosen, strict=True)}
        conflict = [literals[term.get_id()] for term in core]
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


# The judge of a tree that may hold powers, roots and factorials.
#
# A Real for each step cannot state these: z3 would admit irrational roots, and give up on an
# unknown exponent. So z3 works the tree out from its numbers up, and the first step that breaks a
# rule is the conflict. A power or a factorial is sized up before it is computed.

Numeral = Any
"""A rational number of z3. Equal ones have the same id."""

_BITS_IN_A_DIGIT = 4
"""Rounded up."""

BINARY_STEPS: OperatorTable[Callable[["Calculator", Numeral, Numeral], Numeral | None]] = (
    OperatorTable(
        "z3's calculator",
        {
            "+": lambda calculator, a, b: worked_out(a + b),
            "-": lambda calculator, a, b: worked_out(a - b),
            "*": lambda calculator, a, b: worked_out(a * b),
            "/": lambda calculator, a, b: None if b.eq(calculator.zero) else worked_out(a / b),
            "^": lambda calculator, a, b: calculator.power(a, b),
        },
    )
)
_UNARY_STEPS: OperatorTable[Callable[["Calculator", Numeral], Numeral | None]] = OperatorTable(
    "z3's calculator",
    {
        "minus": lambda calculator, a: worked_out(-a),
        "sqrt": lambda calculator, a: calculator.root(a, 2),
        "factorial": lambda calculator, a: calculator.factorial(a, stride=1),
        "double-factorial": lambda calculator, a: calculator.factorial(a, stride=2),
    },
)


class _FunctionJudge:
    means = "calculation"

    def __init__(self, choices: Choices, thread: Z3Thread) -> None:
        assert isinstance(choices, StepChoices)
        self._choices = choices
        self._rules = rules = choices.rules
        self._calculator = Calculator(rules.magnitude, thread.context, thread.require_open)
        self._written = {number.leaf: number.value for number in choices.leaves.written}
        self._minus_may_idle = "minus" not in rules.unary_names
        """`negation` allows -0."""

    def conflict(self, chosen: list[Lit]) -> list[Lit] | None:
        values: dict[Expression, Numeral] = {}
        for expression, literals in self._choices.subtrees(chosen):
            if (value := self._value(expression, values)) is None:
                return literals
            values[expression] = value
        target = self._choices.puzzle.target
        wanted = -target if self._choices.root_negated in chosen else target
        return None if values[expression].eq(self._calculator.numeral(wanted)) else chosen

    def _value(self, node: Expression, values: dict[Expression, Numeral]) -> Numeral | None:
        """None for a step that has no value, breaks a rule, or is unary and changes nothing."""
        calculator = self._calculator
        if isinstance(node, Operation):
            value = BINARY_STEPS[node.operator](calculator, values[node.left], values[node.right])
        elif isinstance(node, Unary):
            value = _UNARY_STEPS[node.operator](calculator, values[node.operand])
            may_idle = node.operator == "minus" and self._minus_may_idle
            if value is not None and value.eq(values[node.operand]) and not may_idle:
                return None
        else:
            return calculator.numeral(self._written.get(node, node))
        least = self._rules.least_step
        if value is None or (self._rules.whole and not _holds(z3.IsInt(value))):
            return None
        return value if least is None or _holds(value >= least) else None


class Calculator:
    """Each function gives None where it has no rational value within the magnitude."""

    def __init__(self, magnitude: int, context: Any, require_open: Callable[[], None]) -> None:
        self._magnitude = magnitude
        self._context = context
        self._require_open = require_open
        self.zero: Numeral = self.numeral(0)
        self.one: Numeral = self.numeral(1)

    def numeral(self, number: object) -> Numeral:
        return z3.RealVal(str(number), self._context)

    def power(self, base: Numeral, exponent: Numeral) -> Numeral | None:
        if exponent.eq(self.zero):
            return self.one
        if base.eq(self.zero):
            return base if _holds(exponent > 0) else None
        if base.eq(self.one):
            return base
        above, below = exponent.numerator(), exponent.denominator()
        if _holds(z3.And(base == -1, below == 1)):
            return self.one if _holds(above % 2 == 0) else base
        # Any other base has a numerator or a denominator of 2 or more, or has no root.
        magnitude = self._magnitude
        most_above, most_below = _BITS_IN_A_DIGIT * magnitude, _BITS_IN_A_DIGIT * _digits(base)
        if not _holds(z3.And(-most_above <= above, above <= most_above, below <= most_below)):
            return None
        times, degree = above.as_long(), below.as_long()
        root = base if degree == 1 else self.root(base, degree)
        if root is None or (_digits(root) - 1) * abs(times) >= magnitude:
            return None
        return self._within_magnitude(worked_out(root**times, abs(times)))

    def root(self, value: Numeral, degree: int) -> Numeral | None:
        if _holds(value <= 0):
            return value if value.eq(self.zero) else None
        if (above := self._whole_root(value.numerator(), degree)) is None:
            return None
        below = self._whole_root(value.denominator(), degree)
        return None if below is None else worked_out(above / below)

    def factorial(self, value: Numeral, stride: int) -> Numeral | None:
        # It has n/stride factors, and all but one are 2 or more.
        most = stride * _BITS_IN_A_DIGIT * self._magnitude
        if not _holds(z3.And(z3.IsInt(value), value >= 0, value <= most)):
            return None
        product = self.one
        for factor in range(value.numerator_as_long(), 1, -stride):
            if (product := self._within_magnitude(worked_out(product * factor))) is None:
                break
        return product

    def _whole_root(self, integer: Any, degree: int) -> Numeral | None:
        """By bisection. z3's own roots take minutes at a high degree."""
        number = worked_out(z3.ToReal(integer))
        digits = (_digits(number) - 1) // degree
        low, high = (self.numeral("1" + "0" * zeros) for zeros in (digits, digits + 1))
        while not (middle := worked_out(z3.ToReal(z3.ToInt((low + high) / 2)))).eq(low):
            self._require_open()
            if _holds(worked_out(middle**degree, degree) <= number):
                low = middle
            else:
                high = middle
        return low if worked_out(low**degree, degree).eq(number) else None

    def _within_magnitude(self, value: Numeral) -> Numeral | None:
        return value if _digits(value) <= self._magnitude else None


def worked_out(term: Any, degree: int = 0) -> Numeral:
    """`degree` is the exponent, if the term is a power."""
    value = z3.simplify(term, max_degree=degree) if degree else z3.simplify(term)
    if not z3.is_rational_value(value):
        raise GaveUpError('z3 could not work out a step; try `backend="search"`')
    return value


def _holds(fact: Any) -> bool:
    verdict = z3.simplify(fact)
    if not (z3.is_true(verdict) or z3.is_false(verdict)):
        raise GaveUpError('z3 could not compare two numbers; try `backend="search"`')
    return bool(z3.is_true(verdict))


def _digits(value: Numeral) -> int:
    """Above or below the line, whichever has more."""
    return max(map(len, value.as_string().lstrip("-").split("/")))
