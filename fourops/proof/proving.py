"""Gathers the evidence that a puzzle has no solution, and verifies a stored certificate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from fourops.frontend.auto import second_witness
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import SolverError, StoppedBy, UnfinishedError, UnsupportedError
from fourops.models.puzzle import Puzzle
from fourops.models.records import AsJson, in_json
from fourops.models.result import Result, Status, fields_of, truth_of
from fourops.proof import checker, storage
from fourops.proof.certificate import build_certificate
from fourops.proof.storage import FileName
from fourops.runtime.budget import Budget
from fourops.runtime.progress import report_share


@dataclass(frozen=True, slots=True)
class Evidence(AsJson):
    """One witness that the puzzle has no solution."""

    method: str
    """`certificate`, or the name of a back end that refuted the puzzle."""
    seconds: float
    claim: str | None = in_json("if set", default=None)
    """This and the rest are for a certificate only."""
    bytes: int | None = in_json("if set", default=None)
    file: str | None = in_json("if set", default=None)


@dataclass(frozen=True, slots=True)
class Proof(Result):
    """A result with the evidence for it, which is empty unless the status is `unsolvable`.

    It is true if `proved`, and false if there is a solution. Otherwise `bool` raises.
    """

    evidence: tuple[Evidence, ...] = ()

    @property
    def proved(self) -> bool:
        """Whether a certificate was built and accepted by the checker."""
        return any(piece.method == "certificate" for piece in self.evidence)

    def __bool__(self) -> bool:
        is_settled = self.proved or self.status is Status.SOLVED
        return truth_of(self.proved if is_settled else None, self.message, self.stopped_by)


@dataclass(frozen=True, slots=True)
class Verification(AsJson):
    """The checker's verdict on a file. It is true if the file is a proof."""

    verified: bool
    message: str
    """The claim that was verified, or why the file was rejected."""
    missing: tuple[Fraction, ...] | None = in_json("if set", default=None)
    """For a verified table, the targets that have no solution."""

    def __bool__(self) -> bool:
        return self.verified


def prove_puzzle(
    puzzle: Puzzle,
    task: Task,
    file: FileName | None,
    save: Callable[[bytes, FileName], None] = storage.save,
) -> Proof:
    """Search, then a certificate, then a constraint solver as a second witness, on one budget."""
    budget = task.new_budget()
    searched = Run(puzzle, replace(task, backend="search"), budget).result()
    if searched.status is not Status.UNSOLVABLE:
        return _proof(searched)

    gaps: list[str] = []
    stopped_by: StoppedBy | None = None
    try:
        evidence, data = certify(partial(build_certificate, puzzle), puzzle.in_words(), budget)
    except (UnfinishedError, UnsupportedError) as error:
        evidence = Evidence("search", searched.seconds)
        gaps.append(f"no certificate: {error}")
        stopped_by = error.stopped_by if isinstance(error, UnfinishedError) else "other"
        solver = _solver_for(puzzle, task) if isinstance(error, UnsupportedError) else None
    else:
        if file is not None:
            save(data, file)
            evidence = replace(evidence, file=str(Path(file)))
        solver = _solver_for(puzzle, task)

    result, pieces = searched, [evidence]
    if solver is not None:
        started = budget.elapsed
        second = Run(puzzle, replace(task, backend=solver), budget).result()
        if second.status is Status.SOLVED:
            raise SolverError(
                f"{solver} solves {puzzle.in_words()} as {second.solutions[0]}; search cannot"
            )
        if second.status is Status.UNSOLVABLE:
            result = second
            pieces.append(Evidence(solver, budget.elapsed - started))
        else:
            gaps.append(f"no verdict from {solver}: {second.message}")
            stopped_by = stopped_by or second.stopped_by
    message = "; ".join(gaps) or None
    result = replace(
        result, seconds=budget.elapsed, complete=not gaps, message=message, stopped_by=stopped_by
    )
    return _proof(result, tuple(sorted(pieces, key=lambda piece: piece.method == "certificate")))


def _solver_for(puzzle: Puzzle, task: Task) -> str | None:
    solver = second_witness(puzzle) if task.backend == "auto" else task.backend
    return None if solver == "search" else solver


def verify_file(file: FileName, budget: Budget) -> Verification:
    # Memory counts from here: a short table can fill much of it before the budget first looks.
    budget.reserve(0)
    try:
        certificate = storage.load(file, budget)
        claim = _claim_of(certificate, budget)
        if not checker.VERSIONS[certificate["version"]].is_table:
            return Verification(True, claim)
        _, missing = checker.read_table(certificate, budget.check)
        return Verification(True, claim, as_fractions(missing, budget))
    except checker.RejectedError as error:
        return Verification(False, str(error))
    except MemoryError:
        raise UnfinishedError("out of memory", "memory") from None


def as_fractions(targets: Iterable[int], budget: Budget) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, checker.ticking(targets, budget.check)))


def certify(
    build: Callable[[Budget], dict[str, Any]], subject: str, budget: Budget
) -> tuple[Evidence, bytes]:
    """A certificate that the checker has accepted: as evidence, and as the content of a file."""
    started = budget.elapsed
    try:
        certificate = build(budget)
        data = storage.encode(certificate)
        claim = _claim_of(certificate, budget)
    except MemoryError:
        raise UnfinishedError("out of memory", "memory") from None
    except checker.TooCostlyError as error:
        raise UnfinishedError(f"the checker declines it: {error}") from None
    except checker.RejectedError as error:
        raise SolverError(f"the checker rejects our certificate for {subject}: {error}") from None
    return Evidence("certificate", budget.elapsed - started, claim, len(data)), data


def _claim_of(certificate: object, budget: Budget) -> str:
    return checker.verify(certificate, budget.check, report_share)


def _proof(result: Result, evidence: tuple[Evidence, ...] = ()) -> Proof:
    return Proof(**fields_of(result), evidence=evidence)
