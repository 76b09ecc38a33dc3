"""z3's SAT core on a formula's clauses: it proposes trees."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import z3

from fourops.backends.quick_try import GaveUpError
from fourops.encoders.cnf import Literal
from fourops.encoders.formats import dimacs
from fourops.encoders.formula import Formula
from fourops.runtime.budget import Budget
from fourops.runtime.waiting import SolverThread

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
        super().__init__(self._interrupt_z3)

    def run(
        self, call: Callable[[], T], budget: Budget, watch: Callable[[], None] = lambda: None
    ) -> T:
        try:
            return super().run(call, budget, watch)
        except (z3.Z3Exception, GaveUpError):
            # Either may be the mere effect of an interrupt.
            self.require_open()
            raise

    def _interrupt_z3(self) -> None:
        # It raises the context's last error, which an earlier interrupt may have caused.
        with suppress(z3.Z3Exception):
            self.context.interrupt()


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


class TreeSolver:
    """Speaks to z3's C interface, because the Python wrappers would take longer than solving."""

    def __init__(self, formula: Formula, thread: Z3Thread) -> None:
        self._formula = formula
        self._context = context = thread.context
        self._require_open = thread.require_open
        self._loaded = 0
        self._terms: dict[Literal, Any] = {}
        self._declarations: dict[Literal, Any] = {}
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
        return int(dict(list(self._solver.statistics())).get("sat conflicts", 0))

    def load_new_clauses(self) -> None:
        """As DIMACS, which z3 reads far faster than API calls or SMT-LIB."""
        cnf = self._formula.cnf
        while clauses := cnf.clauses[self._loaded : self._loaded + _CLAUSES_AT_A_TIME]:
            self._require_open()
            text = dimacs.header(len(cnf.names), len(clauses)) + dimacs.lines(clauses)
            self._solver.from_string(text)
            self._loaded += len(clauses)

    def limit_conflicts(self, most: int) -> None:
        """From now on, a proposal that takes more gives up."""
        self._solver.set(max_conflicts=most)

    def propose(self) -> list[Literal] | None:
        """The choices of a tree that is not forbidden; None if there is none."""
        self.load_new_clauses()
        if not is_satisfiable(self._solver):
            return None
        model = model_of(self._solver)
        context, declarations = self._context.ref(), self._declarations

        def is_true(variable: Literal) -> bool:
            if variable not in declarations:
                declarations[variable] = z3.Z3_get_app_decl(context, self._term(variable).ast)
            value = z3.Z3_model_get_const_interp(context, model.model, declarations[variable])
            return bool(value and z3.Z3_get_bool_value(context, value) == z3.Z3_L_TRUE)

        return self._formula.choices.chosen(is_true)

    def forbid(self, literals: list[Literal]) -> None:
        negations = [self._term(-literal).ast for literal in literals]
        array = (z3.Ast * len(negations))(*negations)
        clause = z3.BoolRef(z3.Z3_mk_or(self._context.ref(), len(negations), array), self._context)
        z3.Z3_solver_assert(self._context.ref(), self._solver.solver, clause.ast)

    def _term(self, literal: Literal) -> Any:
        if literal not in self._terms:
            # z3 names each variable of DIMACS text by its number.
            term = z3.Bool(abs(literal), self._context)
            self._terms[literal] = term if literal > 0 else z3.Not(term)
        return self._terms[literal]
