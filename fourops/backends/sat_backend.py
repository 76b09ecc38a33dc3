"""The clauses on any solver of PySAT."""

from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec

from fourops.backends.protocol import ConstraintSolver, Session
from fourops.backends.sessions import open_clauses, require_no_unary
from fourops.encoders.clauses import Clause, Lit
from fourops.encoders.formula import SUPPORT, Formula
from fourops.encoders.options import Options
from fourops.models.errors import InputError, ProgramError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget
from fourops.runtime.threads import SolverThread
from fourops.runtime.workers import Worker, WorkerError

try:
    from pysat.solvers import Solver, SolverNames
except ImportError:
    raise InputError.missing_extra("the back end sat", "sat") from None

_DEFAULT = "minisat22"
# These pause after so many conflicts and then go on, so the deadline can be kept in this process.
# So do maplecm and maplechrono, but they take over the process's SIGALRM.
_PAUSING = ("cadical153", "cadical195", "glu", "maplesat", "minisat22", "minisatgh", "minicard")
_CONFLICTS_BETWEEN_CHECKS = 5000
_CLAUSES_BETWEEN_CHECKS = 20_000


class SatBackend(ConstraintSolver):
    supports = SUPPORT

    def __init__(self, options: Options) -> None:
        self._options = options
        self._name = _full_name(_DEFAULT if options.solver is None else options.solver)

    def open(
        self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget, numbers: int | None = None
    ) -> Session:
        require_no_unary(puzzle, "sat")
        kind = _Incremental if self._name.startswith(_PAUSING) else _InAWorker
        new_solver = partial(kind, self._name)
        return open_clauses(new_solver, puzzle, distinct, self._options, budget, numbers)


def _full_name(name: str) -> str:
    known = {full: names for full, names in vars(SolverNames).items() if full[0] != "_"}
    full = next((full for full, names in known.items() if name.lower() in (full, *names)), None)
    if full is None:
        raise InputError(f"PySAT has no solver {quoted(name)}; choose from {', '.join(known)}")
    if full == "cryptosat" and find_spec("pycryptosat") is None:
        raise InputError(f"the solver {name} needs a package; run pip install pycryptosat")
    return str(full)


def _new_solver(full_name: str) -> Solver:
    return Solver(name=getattr(SolverNames, full_name)[0])


class _Incremental:
    exact = False

    def __init__(self, name: str, formula: Formula, budget: Budget) -> None:
        self._clauses = formula.cnf.clauses
        self._budget = budget
        self._solver = _new_solver(name)
        self._loaded = 0
        self._conflicts = 0
        # In the main thread, PySAT would take Ctrl-C away from Python.
        self._thread = SolverThread(interrupt=lambda: None)

    def solve(self) -> set[Lit] | None:
        return self._thread.run(self._solve_in_slices, self._budget)

    def statistics(self) -> Mapping[str, float]:
        return {"conflicts": self._conflicts}

    def close(self) -> None:
        self._thread.close()

    def _solve_in_slices(self) -> set[Lit] | None:
        while batch := self._clauses[self._loaded : self._loaded + _CLAUSES_BETWEEN_CHECKS]:
            self._thread.require_open()
            if not all(batch):
                return None
            self._solver.append_formula(batch)
            self._loaded += len(batch)
        is_satisfiable = None
        while is_satisfiable is None:
            self._thread.require_open()
            self._solver.conf_budget(_CONFLICTS_BETWEEN_CHECKS)
            is_satisfiable = self._solver.solve_limited()
            self._conflicts = self._solver.accum_stats()["conflicts"]
        return set(self._solver.get_model()) if is_satisfiable else None


class _InAWorker:
    """For a solver that only its death stops, such as Kissat. It starts afresh for each model."""

    exact = False

    def __init__(self, name: str, formula: Formula, budget: Budget) -> None:
        self._name = name
        self._clauses = formula.cnf.clauses
        self._budget = budget
        self._worker = Worker()
        self._thread = SolverThread(self._worker.kill)
        self._runs = 0

    def solve(self) -> set[Lit] | None:
        if not all(self._clauses):
            return None
        self._runs += 1
        call = partial(self._worker.call, _solve_afresh, self._name, self._clauses)
        try:
            return self._thread.run(call, self._budget, self._watch_memory)
        except WorkerError as error:
            raise ProgramError(f"{self._name} failed: {error}") from None

    def statistics(self) -> Mapping[str, float]:
        return {"runs": self._runs}

    def close(self) -> None:
        self._thread.close()
        self._worker.kill()

    def _watch_memory(self) -> None:
        self._budget.reserve(self._worker.resident_bytes())


def _solve_afresh(name: str, clauses: list[Clause]) -> set[Lit] | None:
    with _new_solver(name) as solver:
        for clause in clauses:
            solver.add_clause(clause)
        return set(solver.get_model()) if solver.solve() else None
