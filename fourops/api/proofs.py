"""Proofs that a puzzle has no solution, and models for other solvers."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Literal, Unpack, overload

from fourops.apps.data.rows import read_lines
from fourops.backends.registry import read_programs
from fourops.frontend.export import Decoded, ModelFormat, decode_answer, export_model
from fourops.frontend.open_model import OpenModel
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.games import RuleOptions, game_of
from fourops.notation.puzzle_text import (
    Numbers,
    Span,
    Target,
    marked_game,
    read_hand,
    read_puzzle,
    read_range,
)
from fourops.proof.evidence import (
    Proof,
    ProofTable,
    Verification,
    prove_puzzle,
    prove_table,
    verify_file,
)
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT

# Proofs that a puzzle has no solution: making them, and checking stored ones.


@overload
def prove(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    targets: None = None,
    certificate: str | PathLike[str] | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Proof: ...


@overload
def prove(
    numbers: Numbers | None = None,
    *,
    targets: Span,
    certificate: str | PathLike[str] | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> ProofTable: ...


def prove(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    targets: Span | None = None,
    certificate: str | PathLike[str] | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Proof | ProofTable:
    """Evidence that the puzzle has no solution, or else a solution.

    Args:
        numbers: The given numbers, as a sequence or as text such as "1 1 1 1 = 24".
        target: The value to make. Without it: the one after "=", the game's, or the last number.
        targets: Instead of one target, settle each whole number in this range with one
            certificate: "0..100", (0, 100) or a `range`. A table has no second witness.
        certificate: Where to save the certificate. A name that ends in .gz is compressed, and the
            string "-" is standard output. An old file is replaced only by a whole new one.
        backend: The second witness: "z3", "cpsat" or a plug-in; "search" for none. "auto" asks a
            constraint solver where one answers quickly.
        programs: Installed solvers to use as back ends, as for `solve`.
        timeout: Seconds for all of the work; None or 0 for no limit.
        memory: How much the process may grow, in bytes or as a size such as "512M".
        **rules: `game`, `rules`, or single fields of `Rules`.

    Returns:
        A `Result` with its `evidence`. `proved` says whether the checker accepted a certificate.
        If time or memory ran out, or the checker does not know a rule, `message` says so.
        With `targets`, a `ProofTable`, which has the `solutions` and the `missing` targets.

    Raises:
        InputError: The puzzle or an option is bad, or `certificate` cannot be opened.
        UnsupportedError: The chosen back end does not take the puzzle.
        UnfinishedError: Writing the certificate failed, as on a full disk.
        SolverError: The witnesses disagree, or a solution failed its re-check.
    """
    game = game_of(**rules)
    task = Task(backend=backend, timeout=timeout, memory=memory, programs=read_programs(programs))
    if targets is None:
        return prove_puzzle(read_puzzle(numbers, target, game), task, certificate)
    if target is not None:
        raise InputError("give `target` or `targets`, not both")
    span = read_range("targets", targets)
    game = marked_game(numbers, game)
    return prove_table(read_hand(numbers, game), game.rules, span, task, certificate)


def verify(
    file: str | PathLike[str],
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
) -> Verification:
    """Check a stored certificate.

    Args:
        file: The certificate, plain or gzipped. The string "-" is standard input.
        timeout: Seconds for reading and checking it; None or 0 for no limit.
        memory: How much the process may grow, in bytes or as a size such as "512M".

    Returns:
        A `Verification`, which is true if the file is a proof. Its `message` is the claim that
        was verified, or why the file was rejected. For a table it has the `missing` targets.

    Raises:
        InputError: The file cannot be read, or an option is bad.
        UnfinishedError: Time or memory ran out. The file may or may not be a proof.
    """
    return verify_file(file, Task(timeout=timeout, memory=memory).new_budget())


# Models for other solvers, and their answers.


def export(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    to: ModelFormat | None = None,
    relaxed: bool = False,
    distinct: Literal["written"] | None = None,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> str:
    """The model that a back end runs, lemmas included, for another solver.

    Args:
        numbers: The given numbers, as a sequence or as text such as "3 3 8 8 = 24".
        target: The value to make. Without it: the one after "=", the game's, or the last number.
        to: "smt2" for SMT-LIB 2, "dimacs" for a SAT solver, or "cpsat" for CP-SAT's text format.
            The default is "smt2", and with `distinct` it is "dimacs".
        relaxed: Give the model even if it may be satisfiable although the puzzle has no solution.
            Its header then says so. A refutation of it is still a refutation of the puzzle.
        distinct: "written" gives one model for each written solution, for a model counter.
        backend: Whose model: "z3" or "cpsat", with any options, as in "z3:model=steps". "auto" is
            CP-SAT for its own format, and z3 for the others.
        timeout: Seconds for building the model and finding its near misses; None or 0 for no limit.
        memory: How much the process may grow, in bytes or as a size such as "512M".
        **rules: `game`, `rules`, or single fields of `Rules`.

    Returns:
        Text that is satisfiable if and only if the puzzle has a solution.

    Raises:
        InputError: The puzzle or an option is bad.
        UnsupportedError: The back end has no model of this puzzle.
        UnfinishedError: Time or memory ran out before the model was built, or before that
            promise could be made.
    """
    puzzle = read_puzzle(numbers, target, game_of(**rules))
    if to is None:
        to = "smt2" if distinct is None else "dimacs"
    if relaxed and distinct is not None:
        raise InputError("a `relaxed` export would give a wrong count; drop it, or `distinct`")
    return export_model(puzzle, to, _task(backend, distinct, timeout, memory), relaxed=relaxed)


def decode(
    answer: str | PathLike[str],
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    distinct: Literal["written"] | None = None,
    backend: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    memory: int | str = DEFAULT_MEMORY,
    **rules: Unpack[RuleOptions],
) -> Decoded:
    """Turn another solver's answer to an export into an expression, and re-check it exactly.

    Args:
        answer: What the solver printed, as a string, or the `Path` of a file that holds it.
        numbers: The numbers of the export.
        target: The target of the export.
        distinct: That of the export.
        backend: The back end of the export, with the same options.
        timeout: Seconds for building the model again; None or 0 for no limit.
        memory: How much the process may grow, in bytes or as a size such as "512M".
        **rules: The rules of the export: `game`, `rules`, or single fields of `Rules`.

    Returns:
        A `Decoded`, whose `status` is "solved", "near_miss", "unsatisfiable" or "unknown".
        It is true if solved and false if unsatisfiable; otherwise `bool` raises `UnfinishedError`.

    Raises:
        InputError: The answer cannot be read or does not fit the model, or an option is bad.
        UnsupportedError: The back end has no model of this puzzle.
        UnfinishedError: Time or memory ran out.
    """
    puzzle = read_puzzle(numbers, target, game_of(**rules))
    task = _task(backend, distinct, timeout, memory)
    if isinstance(answer, PathLike):
        answer = "".join(read_lines(Path(answer)))
    elif not isinstance(answer, str):
        raise InputError(f"answer cannot be {quoted(answer)}; give the solver's output or a Path")
    return decode_answer(puzzle, answer, task)


def encode(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    backend: Literal["z3", "cpsat"] = "z3",
    **rules: Unpack[RuleOptions],
) -> OpenModel:
    """The textbook model in the solver's own objects, for constraints of your own.

    Args:
        numbers: The given numbers, as a sequence or as text such as "3 3 8 8 = 24".
        target: The value to make. Without it: the one after "=", the game's, or the last number.
        backend: "z3" or "cpsat".
        **rules: `game`, `rules`, or single fields of `Rules`.

    Returns:
        The model, with no symmetry breaking, so that it holds every written solution.

    Raises:
        InputError: The puzzle or an option is bad.
        UnsupportedError: The textbook model cannot take this puzzle.
    """
    return OpenModel(read_puzzle(numbers, target, game_of(**rules)), backend)


def _task(
    backend: str, distinct: Literal["written"] | None, timeout: float | None, memory: int | str
) -> Task:
    if distinct is None:
        return Task(backend=backend, timeout=timeout, memory=memory)
    return Task("count", backend, distinct, timeout=timeout, memory=memory)
