"""Finds a back end by its name and options. A solver is imported when it is first used."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, get_args

from fourops import __version__
from fourops.backends.protocol import Backend, Program
from fourops.encoders.options import CLAUSE_MODELS, Model, Options, read_options
from fourops.models.errors import InputError, quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


Programs = tuple[Program, ...]

_ENTRY_POINT_GROUP = "fourops.backends"
_FORMATS = ("dimacs", "smt2")
_EXAMPLE = "as in cadical=dimacs:cadical -q"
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

    return {entry.name: entry for entry in entry_points(group=_ENTRY_POINT_GROUP)}


def read_programs(programs: Mapping[str, str] | None) -> Programs:
    """Installed solvers, each named as `NAME=FORMAT:COMMAND`.

    >>> read_programs({"mine": "dimacs:sh -c 'cadical -q $0'"})
    (Program(name='mine', format='dimacs', command=('sh', '-c', 'cadical -q $0')),)
    """
    if programs is None:
        return ()
    if not isinstance(programs, Mapping):
        raise InputError(f'programs cannot be {quoted(programs)}; give {{NAME: "FORMAT:COMMAND"}}')
    return tuple(_read_program(str(name), str(text)) for name, text in programs.items())


def require_free_names(programs: Programs) -> None:
    for program in programs:
        if program.name in (*BUILT_IN, "auto"):
            raise InputError(f"{program.name} is built in; give the program another name")


def _read_program(name: str, text: str) -> Program:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise InputError(f"a program cannot be called {quoted(name)}; give one word, {_EXAMPLE}")
    format, _, command = text.partition(":")
    if format not in _FORMATS:
        raise InputError(f"the program {name} needs dimacs: or smt2: before it, {_EXAMPLE}")
    try:
        words = _split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command of {name}: {str(error).lower()}") from None
    if not words:
        raise InputError(f"the program {name} has no command; give one, {_EXAMPLE}")
    if "\0" in command or shutil.which(words[0]) is None:
        raise InputError(f"cannot run {quoted(words[0], 200)}; install it, or give its full path")
    return Program(name, format, tuple(words))


def _split(command: str) -> list[str]:
    """As a shell does, except that on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)
