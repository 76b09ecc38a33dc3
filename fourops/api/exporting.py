"""Models for other solvers, and their answers."""

from os import PathLike
from pathlib import Path
from typing import Literal, Unpack

from fourops.apps.data.rows import read_lines
from fourops.frontend.export import Decoded, ModelFormat, decode_answer, export_model
from fourops.frontend.open_model import OpenModel
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.games import RuleOptions, game_of
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT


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
