"""How an installed solver is named: `NAME=FORMAT:COMMAND`."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from typing import NamedTuple

from fourops.models.errors import InputError, quoted

_FORMATS = ("dimacs", "smt2")
_EXAMPLE = "as in cadical=dimacs:cadical -q"


class Program(NamedTuple):
    name: str
    format: str
    command: tuple[str, ...]
    """The formula's file follows it as one more argument."""


Programs = tuple[Program, ...]


def read_programs(programs: Mapping[str, str] | None) -> Programs:
    """
    >>> read_programs({"mine": "dimacs:sh -c 'cadical -q $0'"})
    (Program(name='mine', format='dimacs', command=('sh', '-c', 'cadical -q $0')),)
    """
    if programs is None:
        return ()
    if not isinstance(programs, Mapping):
        raise InputError(f'programs cannot be {quoted(programs)}; give {{NAME: "FORMAT:COMMAND"}}')
    return tuple(_read_program(str(name), str(text)) for name, text in programs.items())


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
