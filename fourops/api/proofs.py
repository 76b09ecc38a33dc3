"""Proofs that a puzzle has no solution: making them, and checking stored ones."""

from collections.abc import Mapping
from typing import Annotated, Unpack, overload

from fourops import options as opt
from fourops.backends.registry import read_programs
from fourops.frontend.task import Task
from fourops.models.errors import InputError, UnsupportedError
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
from fourops.options import File, Option, documented
from fourops.proof.evidence import (
    Proof,
    ProofTable,
    Verification,
    prove_puzzle,
    prove_table,
    verify_file,
)


@overload
def prove(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    targets: None = None,
    certificate: File | None = None,
    theorem: File | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Proof: ...


@overload
def prove(
    numbers: Numbers | None = None,
    *,
    targets: Span,
    certificate: File | None = None,
    backend: str = "auto",
    programs: Mapping[str, str] | None = None,
    timeout: float | None = opt.TIMEOUT,
    memory: int | str = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> ProofTable: ...


@documented
def prove(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    targets: Annotated[
        Span | None,
        Option(
            "Solve or refute each whole number in this range, in one proof.",
            "A..B",
            "It may be a pair or a `range`. A table has no second witness.",
            http=True,
        ),
    ] = None,
    certificate: Annotated[
        File | None,
        Option(
            "Save the certificate here; .gz compresses it, and - is standard output.",
            "FILE",
            "An old file is replaced only by a whole new one.",
        ),
    ] = None,
    theorem: Annotated[
        File | None,
        Option(
            "Save a Coq theorem here, such as no_solution.v, and have coqc check it if it is "
            "installed; - is standard output.",
            "FILE",
            "It takes + - * / in any order, with `use` all or any, and every `steps`.",
        ),
    ] = None,
    backend: Annotated[
        str,
        Option(
            "The second witness: z3, cpsat or a plug-in; search for none. auto asks a "
            "constraint solver where one answers quickly.",
            "NAME",
            http=True,
        ),
    ] = "auto",
    programs: opt.Programs = None,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Proof | ProofTable:
    """Evidence that the puzzle has no solution, or else a solution.

    Returns:
        A `Result` with its `evidence`. `proved` says whether the checker accepted a certificate.
        If time or memory ran out, or the checker does not know a rule, `message` says so.
        If a `theorem` was asked for, the field of that name says what `coqc` made of it.
        With `targets`, a `ProofTable`, which has the `solutions` and the `missing` targets.

    Raises:
        InputError: The puzzle or an option is bad, or a file cannot be opened.
        UnsupportedError: The chosen back end, or a theorem, does not take the puzzle.
        UnfinishedError: Writing a file failed, as on a full disk.
        SolverError: The witnesses disagree, or a solution failed its re-check.
    """
    opt.optional_path("certificate", certificate)
    opt.optional_path("theorem", theorem)
    game = game_of(**rules)
    task = Task(backend=backend, timeout=timeout, memory=memory, programs=read_programs(programs))
    if targets is None:
        puzzle = read_puzzle(numbers, target, game)
        return prove_puzzle(puzzle, task, certificate, theorem_file=theorem)
    if theorem is not None:
        raise UnsupportedError("a `theorem` is about one `target`, not `targets`", field="theorem")
    if target is not None:
        raise InputError("give `target` or `targets`, not both", field="target")
    span = read_range("targets", targets)
    game = marked_game(numbers, game)
    return prove_table(read_hand(numbers, game), game.rules, span, task, certificate)


@documented
def verify(
    file: Annotated[
        File, Option('The certificate, plain or gzipped. The string "-" is standard input.', "FILE")
    ],
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Verification:
    """Check a stored certificate and, given a puzzle, that it refutes that very one.

    Returns:
        A `Verification`, which is true if the file is a proof. Its `message` is the claim that
        was verified, or why the file was rejected. For a table it has the `missing` targets.

    Raises:
        InputError: The file cannot be read, or the puzzle or an option is bad.
        UnsupportedError: No certificate can state one of the rules.
        UnfinishedError: Time or memory ran out. The file may or may not be a proof.
    """
    opt.read_path("file", file)
    is_stated = any(each is not None for each in (numbers, target, *rules.values()))
    game = game_of(**rules)
    expected = read_puzzle(numbers, target, game) if is_stated else None
    return verify_file(file, Task(timeout=timeout, memory=memory).new_budget(), expected)
