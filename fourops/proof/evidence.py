"""Gathers the evidence that a puzzle has no solution, and verifies a stored certificate."""

import gzip
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import Any

from fourops.backends.search_backend import SearchBackend
from fourops.frontend.reach import solution_of
from fourops.frontend.run import Run
from fourops.frontend.task import Task, second_witness
from fourops.models.errors import (
    InputError,
    SolverError,
    StoppedBy,
    UnfinishedError,
    UnsupportedError,
    quoted,
)
from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.records import AsJson, in_json, json_value
from fourops.models.result import Result, Status, fields_of, truth_of
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.proof import checker
from fourops.proof.certificate import build_certificate, build_table, header_of
from fourops.runtime.budget import Budget, report_share
from fourops.runtime.drafts import remove_abandoned_drafts, replacing
from fourops.search.engine import Search
from fourops.search.ranges import Ranges

# Certificates in files and on the standard streams.

FileName = str | PathLike[str]
STANDARD_STREAM = "-"
"""Only as a string, since Path("./-") is equal to Path("-")."""

# Less is not worth loading the means to measure memory.
_LEAST_BYTES_TO_RESERVE = 1 << 20
_ROW_FILE = re.compile(r"[1-9][0-9]{0,17}\.json")
_CLAIM = ("format", "numbers", "target", "rules", "require")


def encode(certificate: dict[str, Any]) -> bytes:
    data = (json.dumps(certificate, indent=1) + "\n").encode()
    if len(data) > checker.LARGEST_FILE:
        raise UnfinishedError(f"the certificate would be over {checker.LARGEST_FILE >> 20} MiB")
    return data


def save(data: bytes, name: FileName) -> None:
    if name == STANDARD_STREAM:
        sys.stdout.write(data.decode())
        sys.stdout.flush()
        return
    path = Path(name)
    with replacing(path) as file:
        file.write(gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)


def prepare_folder(folder: Path) -> dict[int, Path]:
    """Makes it, or clears it of what killed runs left. Gives the file that it has for each row."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(folder)
        return {int(path.stem): path for path in folder.iterdir() if _ROW_FILE.fullmatch(path.name)}
    except OSError as error:
        raise InputError.about_file("make the folder", folder, error) from None


def require_same_puzzle(path: Path, puzzle: Puzzle) -> None:
    """That the file is a certificate of this puzzle, so that replacing it loses nothing."""
    # A puzzle that no certificate can state replaces none.
    with suppress(UnsupportedError):
        _require_same_claim(path, header_of(puzzle.numbers, puzzle.rules, puzzle.target))


def save_beside_others(data: bytes, path: Path) -> None:
    """Into a folder in which another run may have put a file of that name meanwhile."""
    with replacing(path) as file:
        if path.exists():
            _require_same_claim(path, json.loads(data))
        file.write(data)


def _require_same_claim(path: Path, certificate: dict[str, Any]) -> None:
    stored = None
    with suppress(checker.RejectedError):
        stored = load(path, Budget())
    stored = stored if isinstance(stored, dict) else {}
    # A stored number past 2^53 may be an integer, where ours is a string.
    if any(json_value(stored.get(key)) != certificate.get(key) for key in _CLAIM):
        raise InputError(
            f"{quoted(path, 200)} is not a certificate of the puzzle in row {path.stem}, and would "
            "be replaced; choose another folder for `certificates`, or delete the file"
        )


def load(name: FileName, budget: Budget) -> Any:
    """The JSON that the file holds, or the checker's RejectedError."""

    def on_read(size: int) -> None:
        budget.check()
        if size >= _LEAST_BYTES_TO_RESERVE:
            # Parsing cannot be stopped, and takes the text and the strings that are cut from it.
            budget.reserve(2 * size)

    try:
        with _open(name) as file:
            return checker.read(file, on_read)
    except OSError as error:
        raise InputError.about_file("read", name, error) from None


def _open(name: FileName) -> BufferedReader:
    if name == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(name).open("rb")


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
    save: Callable[[bytes, FileName], None] = save,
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
        certificate = load(file, budget)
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
        data = encode(certificate)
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


# Settles a range of targets with one certificate.

_TARGET_LIMIT = 10**18


@dataclass(frozen=True, slots=True)
class ProofTable(AsJson):
    """Which targets of a range can be made, with the evidence. `bool` raises unless `proved`."""

    numbers: Hand
    targets: str
    """As "A..B"."""
    rules: Rules
    solutions: Mapping[Fraction, str] = field(repr=False, hash=False)
    """An expression for each target that can be made, as far as search came."""
    missing: tuple[Fraction, ...] | None
    """The targets that have no solution. None if search did not get that far."""
    complete: bool
    seconds: float
    evidence: tuple[Evidence, ...]
    message: str | None = in_json("if set", default=None)
    """Why it is not complete."""

    @property
    def proved(self) -> bool:
        """Whether a certificate was built and accepted by the checker."""
        return any(piece.method == "certificate" for piece in self.evidence)

    def __bool__(self) -> bool:
        return truth_of(self.proved or None, self.message)


def prove_table(
    numbers: Hand, rules: Rules, targets: range, task: Task, file: FileName | None
) -> ProofTable:
    _require_provable(numbers, rules, targets, task)
    budget = task.new_budget()
    # Memory counts from here: many targets can fill much of it before the budget first looks.
    budget.reserve(0)
    span = f"{targets[0]}..{targets[-1]}"
    trees: dict[Fraction, Expression] = {}
    solutions: dict[Fraction, str] = {}
    missing = evidence = message = None
    try:
        for target, tree in _solutions(numbers, rules, targets, budget):
            trees[target], solutions[target] = tree, show(tree)
        missing = as_fractions((target for target in targets if target not in trees), budget)
        evidence = Evidence("search", budget.elapsed)
        subject = f"{' '.join(map(str, numbers))} -> {span} ({rules.in_words()})"
        build = partial(build_table, numbers, rules, targets, trees)
        evidence, data = certify(build, subject, budget)
    except (UnfinishedError, UnsupportedError) as error:
        message = str(error) if evidence is None else f"no certificate: {error}"
    except MemoryError:
        message = "out of memory"
    else:
        if file is not None:
            save(data, file)
            evidence = replace(evidence, file=str(Path(file)))
    return ProofTable(
        numbers=numbers,
        targets=span,
        rules=rules,
        solutions=solutions,
        missing=missing,
        complete=message is None,
        seconds=budget.elapsed,
        evidence=() if evidence is None else (evidence,),
        message=message,
    )


def _require_provable(numbers: Hand, rules: Rules, targets: range, task: Task) -> None:
    require_solvable_size(numbers)
    if max(-targets[0], targets[-1]) >= _TARGET_LIMIT:
        raise InputError("`targets` may have at most 18 digits", field="targets")
    if len(targets) > checker.MOST_TARGETS:
        raise InputError(
            f"too many `targets`; a table has at most {checker.MOST_TARGETS:,}", field="targets"
        )
    if task.backend not in ("auto", "search"):
        raise UnsupportedError(f'{task.backend} cannot prove a table; use `backend="search"`')
    SearchBackend.supports.require(rules, "search", numbers)


def _solutions(
    numbers: Hand, rules: Rules, targets: range, budget: Budget
) -> Iterator[tuple[Fraction, Expression]]:
    with closing(Search(numbers, rules, budget)) as search:
        values = checker.ticking(Ranges(search).values(targets), budget.check)
        made = sorted({value.numerator for value in values})
        for done, target in enumerate(map(Fraction, made), 1):
            budget.check()
            yield target, solution_of(search, Puzzle(numbers, target, rules))
            report_share(done / len(made))
