"""Finds a back end by its name and options. A solver is imported when it is first used."""

import shlex
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, get_args

from fourops import __version__
from fourops.backends.programs import Programs
from fourops.backends.protocol import Backend
from fourops.encoders.options import CLAUSE_MODELS, Model, Options, read_options
from fourops.models.errors import InputError, quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "fourops.backends"
_CLAUSE_OPTIONS = ("model", "lemmas", "symmetry")


class _BuiltIn(NamedTuple):
    attribute: str
    """Its class, in the module `NAME_backend`."""
    package: str | None = None
    """Where its solver comes from."""
    options: tuple[str, ...] = ()
    models: tuple[str, ...] = get_args(Model)


BUILT_IN = {
    "z3": _BuiltIn("Z3Backend", "z3-solver", (*_CLAUSE_OPTIONS, "seed", "reals")),
    "cpsat": _BuiltIn("CpSatBackend", "ortools", (*_CLAUSE_OPTIONS, "seed")),
    "search": _BuiltIn("SearchBackend"),
    "sat": _BuiltIn("SatBackend", "python-sat", (*_CLAUSE_OPTIONS, "solver"), CLAUSE_MODELS),
}
DEFAULT_BACKENDS = ("z3", "cpsat", "search")
"""Those that need no extra, and that `compare` runs unless it is told otherwise."""


def require_backend(name: str, programs: Programs = ()) -> None:
    """Check the name and its options. Only PySAT is imported for that, to list its solvers."""
    if split_name(name, programs)[0] == "sat":
        load_backend(name)


def require_free_names(programs: Programs) -> None:
    for program in programs:
        if program.name in (*BUILT_IN, "auto"):
            raise InputError(f"{program.name} is built in; give the program another name")


def split_name(name: str, programs: Programs = ()) -> tuple[str, Options | None]:
    """`z3:seed=3` is z3 with options. They are None for a back end that takes none."""
    plain, *settings = str(name).split(":")
    if plain in BUILT_IN and BUILT_IN[plain].options:
        return plain, read_options(settings, BUILT_IN[plain].options, BUILT_IN[plain].models)
    if any(program.name == plain for program in programs):
        return plain, read_options(settings, _CLAUSE_OPTIONS, CLAUSE_MODELS)
    if plain not in BUILT_IN and name in _installed():
        return name, None
    if settings and (plain in (*BUILT_IN, "auto") or plain in _installed()):
        raise InputError(f"{plain} takes no options; only z3, cpsat, sat and programs do")
    if plain not in BUILT_IN:
        known = ", ".join([*BUILT_IN, *(program.name for program in programs), *_installed()])
        raise InputError(f"there is no back end {quoted(plain)}; choose from {known}")
    return plain, None


@cache
def load_backend(name: str, programs: Programs = ()) -> Backend:
    plain, options = split_name(name, programs)
    for program in programs:
        if program.name == plain and options is not None:
            from fourops.backends.program_backend import ProgramBackend

            return ProgramBackend(program, options)
    if plain in BUILT_IN:
        module = import_module(f"fourops.backends.{plain}_backend")
        kind = getattr(module, BUILT_IN[plain].attribute)
    else:
        kind = _installed()[plain].load()
    backend: Backend = kind() if options is None else kind(options)
    return backend


@cache
def solver_version(name: str, programs: Programs = ()) -> str | None:
    """The package that does the back end's solving, with its version; or a program's command."""
    from importlib.metadata import version

    plain, _ = split_name(name, programs)
    for program in programs:
        if program.name == plain:
            return shlex.join(program.command)
    if plain in BUILT_IN:
        package = BUILT_IN[plain].package
        return f"{package} {version(package)}" if package else f"fourops {__version__}"
    source = _installed()[plain].dist
    return None if source is None else f"{source.name} {source.version}"


def _installed() -> dict[str, "EntryPoint"]:
    # Imported here because it is slow to load, and the built-in back ends do not need it.
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}
