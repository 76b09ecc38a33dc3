"""Proofs that a puzzle has no solution: making them, and checking stored ones."""

from collections.abc import Mapping
from os import PathLike
from typing import Unpack, overload

from fourops.backends.registry import read_programs
from fourops.frontend.task import Task
from fourops.models.errors import InputError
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
