"""Models for other solvers, and their answers."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Unpack

from fourops import options as opt
from fourops.apps.data.rows import read_lines
from fourops.frontend.export import Decoded, ModelFormat, decode_answer, export_model
from fourops.frontend.open_model import OpenModel
from fourops.frontend.task import Task
from fourops.models.errors import InputError
from fourops.models.games import RuleOptions, game_of
from fourops.notation.puzzle_text import read_puzzle
from fourops.options import File, Option, documented

_Written = Annotated[
    Literal["written"] | None, Option("One model for each written solution, for a model counter.")
]
_Owner = Annotated[
    str,
    Option(
        "Whose model: z3 or cpsat, with any options, as in z3:model=steps. auto is cpsat "
        "for its own format, and z3 for the others.",
        "NAME",
    ),
]


@documented
def export(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    to: Annotated[
        ModelFormat | None,
        Option(
            "SMT-LIB 2, CP-SAT's text format, or clauses for a SAT solver. The default is smt2,"
            " but dimacs with `distinct`, and cpsat for CP-SAT's textbook model."
        ),
    ] = None,
    relaxed: Annotated[
        bool,
        Option(
            "Give the model even if it may be satisfiable without a solution.",
            python="Its header then says so. A refutation of it still refutes the puzzle.",
        ),
    ] = False,
    distinct: _Written = None,
    backend: _Owner = "auto",
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> str:
    """The model that a back end runs, lemmas included, for another solver.

    Returns:
        Text that is satisfiable if and only if the puzzle has a solution.

    Raises:
        InputError: The puzzle or an option is bad.
        UnsupportedError: The back end has no model of this puzzle.
        UnfinishedError: Time or memory ran out before the model was built, or before that
            promise could be made.
    """
    puzzle = read_puzzle(numbers, target, game_of(**rules))
    if relaxed and distinct is not None:
        raise InputError("a `relaxed` export would give a wrong count; drop it, or `distinct`")
    return export_model(puzzle, to, _task(backend, distinct, timeout, memory), relaxed=relaxed)


@documented
def decode(
    answer: Annotated[
        File | Iterable[int],
        Option(
            "What the solver printed, as a string, or the `Path` of a file of it.",
            "FILE",
            python="For DIMACS, also a list of literals, as PySAT's `get_model()` gives.",
        ),
    ],
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    distinct: _Written = None,
    backend: _Owner = "auto",
    timeout: opt.Timeout = opt.TIMEOUT,
    memory: opt.Memory = opt.MEMORY,
    **rules: Unpack[RuleOptions],
) -> Decoded:
    """Turn another solver's answer to an export into an expression, and re-check it exactly.

    The puzzle, the rules, `distinct` and `backend` must be those of the export.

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
    return decode_answer(puzzle, answer, task)


@documented
def encode(
    numbers: opt.Numbers = None,
    target: opt.Target = None,
    *,
    backend: Annotated[
        Literal["z3", "cpsat"], Option("Whose objects the model is made of.")
    ] = "z3",
    **rules: Unpack[RuleOptions],
) -> OpenModel:
    """The textbook model in the solver's own objects, for constraints of your own.

    Returns:
        The model, with no symmetry breaking, so that it holds every written solution.
        It has `gaps` for a line such as komachi, and `steps` for a puzzle with brackets.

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
