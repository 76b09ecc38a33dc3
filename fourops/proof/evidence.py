"""Gathers the evidence that a puzzle has no solution, and verifies a stored certificate."""

import gzip
import json
import os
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
from typing import Any, Literal

from fourops.backends.search_backend import SearchBackend
from fourops.frontend.reach import solution_of
from fourops.frontend.run import Run
from fourops.frontend.task import Task, second_witness
from fourops.models.errors import (
    InputError,
    ProgramError,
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
from fourops.proof import checker, theorem
from fourops.proof.certificate import build_certificate, build_table, header_of
from fourops.runtime.budget import Budget, report_share, warn_once
from fourops.runtime.drafts import remove_abandoned_drafts, replacing
from fourops.search.engine import Search
from fourops.search.ranges import Ranges

FileName = str | PathLike[str]
_STANDARD_STREAM = "-"
"""Only as a string, since Path("./-") is equal to Path("-")."""

# Less is not worth loading the means to measure memory.
_LEAST_BYTES_TO_RESERVE = 1 << 20
_ROW_FILE = re.compile(r"[1-9][0-9]{0,17}\.json")
_CLAIM = ("format", "numbers", "target", "rules", "require")
_TARGET_LIMIT = 10**18


@dataclass(frozen=True, slots=True)
class Evidence(AsJson):
    """One witness that the puzzle has no solution."""

    method: str
    """`certificate`, `theorem`, or the name of a back end that refuted the puzzle."""
    seconds: float
    checked: bool = field(default=False, kw_only=True)
    """Whether the checker or Coq tested a proof. If not, this is a solver's own word."""
    claim: str | None = in_json("if set", default=None)
    """This and the rest are for a certificate or a theorem only."""
    bytes: int | None = in_json("if set", default=None)
    file: str | None = in_json("if set", default=None)


@dataclass(frozen=True, slots=True)
class Proof(Result):
    """A result with the evidence for it, which is empty unless the status is `unsolvable`.

    It is true if `proved`, and false if there is a solution. Otherwise `bool` raises.
    """

    evidence: tuple[Evidence, ...] = ()
    theorem: Literal["accepted", "unchecked", "failed", "unknown"] | None = in_json(
        "if set", default=None
    )
    """If one was asked for: `coqc` accepted it, is not installed, failed, or gave no verdict."""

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


# Proving.


def prove_puzzle(
    puzzle: Puzzle,
    task: Task,
    file: FileName | None,
    save: Callable[[bytes, FileName], None] | None = None,
    *,
    theorem_file: FileName | None = None,
) -> Proof:
    """Search, a certificate, any theorem, and a solver as a second witness, on one budget."""
    if theorem_file is not None:
        _require_theorem_possible(puzzle, file, theorem_file)
    budget = task.new_budget()
    searched = Run(puzzle, replace(task, backend="search"), budget).result()
    proof = Proof(**fields_of(searched))
    if proof.status is not Status.UNSOLVABLE:
        return proof

    try:
        evidence, data = _certify(partial(build_certificate, puzzle), puzzle.in_words(), budget)
    except (UnfinishedError, UnsupportedError) as error:
        proof = replace(
            proof,
            evidence=(Evidence("search", searched.seconds),),
            theorem=None if theorem_file is None else "unknown",
        )
        if isinstance(error, UnfinishedError):
            proof = _with_gap(proof, f"no certificate: {error}", error.stopped_by)
            return replace(proof, seconds=budget.elapsed)
        proof = _with_gap(proof, f"no certificate: {error}", "other")
    else:
        if file is not None:
            (save or _save)(data, file)
            evidence = replace(evidence, file=str(Path(file)))
        proof = replace(proof, evidence=(evidence,))
        if theorem_file is not None:
            proof = _with_theorem(proof, puzzle, json.loads(data), theorem_file, budget)
    return replace(_with_second_witness(proof, puzzle, task, budget), seconds=budget.elapsed)


def _require_theorem_possible(
    puzzle: Puzzle, file: FileName | None, theorem_file: FileName
) -> None:
    theorem.require_statable(puzzle.rules)
    if file is not None and os.path.realpath(file) == os.path.realpath(theorem_file):
        raise InputError(
            "`certificate` and `theorem` name one file; give each its own", field="theorem"
        )


def _with_theorem(
    proof: Proof, puzzle: Puzzle, sets: theorem.Sets, file: FileName, budget: Budget
) -> Proof:
    """The file is saved first, so that it can be checked later if it cannot be now."""
    started, path = budget.elapsed, Path(file)
    text = theorem.theorem_text(puzzle, sets)
    _save(text.encode(), file)
    if file != _STANDARD_STREAM and not theorem.is_name_for_coq(path.name):
        warn_once(f"to run coqc on {quoted(path, 200)}, give it a name such as no_solution.v")
    saved = f"the theorem is saved as {quoted(path, 200)}, unchecked"
    if not theorem.has_coq():
        gap = f"{saved}: coqc is not installed"
        return _with_gap(replace(proof, theorem="unchecked"), gap, "other")
    try:
        theorem.check_with_coq(text, budget)
    except ProgramError as error:
        return _with_gap(replace(proof, theorem="failed"), f"{saved}: {error}", "other")
    except UnfinishedError as error:
        gap = f"{saved}; coqc's verdict is unknown: {error}"
        return _with_gap(replace(proof, theorem="unknown"), gap, error.stopped_by)
    claim = " ".join(theorem.statement_of(puzzle).split())
    seconds = budget.elapsed - started
    evidence = Evidence("theorem", seconds, claim, len(text), str(path), checked=True)
    return replace(proof, evidence=(*proof.evidence, evidence), theorem="accepted")


def _with_second_witness(proof: Proof, puzzle: Puzzle, task: Task, budget: Budget) -> Proof:
    solver = second_witness(puzzle) if task.backend == "auto" else task.backend
    if solver in (None, "search") or proof.theorem == "unknown":
        return proof
    started = budget.elapsed
    second = Run(puzzle, replace(task, backend=solver), budget).result()
    if second.status is Status.SOLVED:
        raise SolverError(
            f"{solver} solves {puzzle.in_words()} as {second.solutions[0]}; search cannot"
        )
    if second.status is not Status.UNSOLVABLE:
        return _with_gap(proof, f"no verdict from {solver}: {second.message}", second.stopped_by)
    pieces = (*proof.evidence, Evidence(solver, budget.elapsed - started))
    second = replace(
        second, complete=proof.complete, message=proof.message, stopped_by=proof.stopped_by
    )
    evidence = tuple(sorted(pieces, key=lambda piece: piece.checked))
    return Proof(**fields_of(second), evidence=evidence, theorem=proof.theorem)


def _with_gap(proof: Proof, gap: str, stopped_by: StoppedBy | None) -> Proof:
    message = gap if proof.message is None else f"{proof.message}; {gap}"
    stopped_by = proof.stopped_by or stopped_by
    return replace(proof, complete=False, message=message, stopped_by=stopped_by)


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
        missing = _as_fractions((target for target in targets if target not in trees), budget)
        evidence = Evidence("search", budget.elapsed)
        subject = f"{' '.join(map(str, numbers))} -> {span} ({rules.in_words()})"
        build = partial(build_table, numbers, rules, targets, trees)
        evidence, data = _certify(build, subject, budget)
    except (UnfinishedError, UnsupportedError) as error:
        message = str(error) if evidence is None else f"no certificate: {error}"
    except MemoryError:
        message = "out of memory"
    else:
        if file is not None:
            _save(data, file)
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


def _certify(
    build: Callable[[Budget], dict[str, Any]], subject: str, budget: Budget
) -> tuple[Evidence, bytes]:
    """A certificate that the checker has accepted: as evidence, and as the content of a file."""
    started = budget.elapsed
    try:
        certificate = build(budget)
        data = (json.dumps(certificate, indent=1) + "\n").encode()
        if len(data) > checker.LARGEST_FILE:
            raise UnfinishedError(f"the certificate would be over {checker.LARGEST_FILE >> 20} MiB")
        claim, words = checker.read_claim(certificate, budget.check)
        _check(claim)
    except MemoryError:
        raise UnfinishedError("out of memory", "memory") from None
    except checker.TooCostlyError as error:
        raise UnfinishedError(f"the checker declines it: {error}") from None
    except checker.RejectedError as error:
        raise SolverError(f"the checker rejects our certificate for {subject}: {error}") from None
    return Evidence("certificate", budget.elapsed - started, words, len(data), checked=True), data


# Verifying.


def verify_file(file: FileName, budget: Budget, expected: Puzzle | None = None) -> Verification:
    """With a puzzle, the file must also claim that this very one has no solution."""
    header = expected and header_of(expected.numbers, expected.rules, expected.target)
    # Memory counts from here: a short table can fill much of it before the budget first looks.
    budget.reserve(0)
    try:
        certificate = _load(file, budget)
        claim, words = checker.read_claim(certificate, budget.check)
        if header and (differences := _differences(claim, header)):
            return Verification(False, f"its claim differs in {', '.join(differences)}: {words}")
        _check(claim)
        if certificate["version"] != checker.TABLE_VERSION:
            return Verification(True, words)
        missing = sorted(top for top, _ in checker.ticking(claim.targets, budget.check))
        return Verification(True, words, _as_fractions(missing, budget))
    except checker.RejectedError as error:
        return Verification(False, str(error))
    except MemoryError:
        raise UnfinishedError("out of memory", "memory") from None


def _differences(claim: checker.Claim, header: dict[str, Any]) -> list[str]:
    """Where the claim is not that of the header. A table will do for any target that it refutes."""
    wanted, _ = checker.read_claim(header | {"makes": {}, "avoids": {}})
    found = _terms(claim)
    names = [name for name, value in _terms(wanted).items() if found[name] != value]
    return names if wanted.targets <= claim.targets else ["target", *names]


def _terms(claim: checker.Claim) -> dict[str, object]:
    """The numbers and rules, less what changes nothing, such as a magnitude with no powers."""
    numbers = claim.numbers if claim.rules["order"] == "fixed" else sorted(claim.numbers)
    return {
        "numbers": list(numbers),
        **claim.rules,
        "magnitude": claim.digits,
        "require": sorted(claim.required),
    }


def _check(claim: checker.Claim) -> None:
    # A part's cuts are a fair guess at its share of the work.
    total = sum(2 ** len(part.numbers) for part in [*claim.makes, *claim.avoids])
    done = 0

    def on_part(part: checker.Part) -> None:
        nonlocal done
        done += 2 ** len(part.numbers)
        report_share(done / total)

    claim.check(on_part)


def _as_fractions(targets: Iterable[int], budget: Budget) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, checker.ticking(targets, budget.check)))


# Files and the standard streams.


def _save(data: bytes, name: FileName) -> None:
    if name == _STANDARD_STREAM:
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
        stored = _load(path, Budget())
    stored = stored if isinstance(stored, dict) else {}
    # A stored number past 2^53 may be an integer, where ours is a string.
    if any(json_value(stored.get(key)) != certificate.get(key) for key in _CLAIM):
        raise InputError(
            f"{quoted(path, 200)} is not a certificate of the puzzle in row {path.stem}, and would "
            "be replaced; choose another folder for `certificates`, or delete the file"
        )


def _load(name: FileName, budget: Budget) -> Any:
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
    if name == _STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(name).open("rb")
