"""The `fourops` command: the process, its flags, and the exit code of each error."""

import gc
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from os import PathLike
from typing import Any, Literal, NoReturn, get_args, get_origin

import click

import fourops
from fourops.commands import COMMANDS, Exit
from fourops.display.terminal import remark, say
from fourops.models.errors import InputError, SolverError, UnfinishedError
from fourops.models.games import GAMES
from fourops.models.rules import RULES, Rule
from fourops.notation.wording import REWORD, flag_of, with_flags
from fourops.options import ALL_RULES, Parameter, members, parameters
from fourops.runtime.streams import (
    fill_closed_streams,
    ignore_failures_of_stderr,
    recognise_closed_pipe,
)

_EXAMPLES = """\b
Examples:
  fourops solve 3 3 8 8 24
  fourops solve --game countdown 25 50 75 100 3 6 952
  fourops count --game komachi
  fourops prove 1 1 1 1 24
  fourops serve
"""
_FLAGS_OF_FILES = ("--output", "--plot", "--certificate", "--theorem", "--checkpoint")
_MEANINGS_OF_DISTINCT = [
    ("algebraic", "They are the same formula once rearranged, as a+b and b+a are."),
    ("written", "They are the same tree: the same numbers and signs in the same places."),
    ("essential", "They are the same formula once an idle part, such as *1 or +2-2, is dropped."),
]


def main() -> NoReturn:
    # The tables are millions of small tuples with no cycles, which the collector would only rescan.
    gc.set_threshold(50_000)
    fill_closed_streams()
    ignore_failures_of_stderr()
    recognise_closed_pipe()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    writes_file = any(word.startswith(_FLAGS_OF_FILES) for word in sys.argv)
    if writes_file and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _terminate)
    try:
        code = run(sys.argv[1:])
    except BrokenPipeError:
        code = Exit.CLOSED_PIPE
    except KeyboardInterrupt as stop:
        for note in getattr(stop, "__notes__", ()):
            _fail(Exit.INTERRUPTED, note)
        if isinstance(stop, _Terminated):
            signal.raise_signal(signal.SIGTERM)
        code = Exit.INTERRUPTED
    sys.stderr.flush()
    # A normal exit would first free every table, and wait on a solver that is slow to stop.
    os._exit(code)


def run(arguments: list[str]) -> int:
    """Not Click's own main, which would exit 1, our "no", on a closed pipe or Ctrl-C."""
    if arguments in ([], ["-h"]):
        arguments = ["--help"]
    try:
        return _invoke(arguments)
    except click.UsageError as error:
        where = "fourops" if error.ctx is None else error.ctx.command_path
        return _fail(Exit.BAD_INPUT, f"{error.format_message()} See '{where} --help'.")
    except InputError as error:
        return _fail(Exit.BAD_INPUT, error)
    except UnfinishedError as error:
        return _fail(Exit.UNFINISHED, error)
    except MemoryError:
        return _fail(Exit.UNFINISHED, "out of memory")
    except SolverError as error:
        return _fail(Exit.FAULT, error)
    except BrokenPipeError:
        raise
    except OSError as error:
        return _fail(Exit.UNFINISHED, f"reading or writing failed: {error}")
    except Exception:
        # Python's own code for a crash is 1, which would read as "no solution".
        sys.excepthook(*sys.exc_info())
        return Exit.FAULT


def _invoke(arguments: list[str]) -> int:
    group = click.Group(
        "fourops",
        list(map(_Command, COMMANDS)),
        params=[_VERSION],
        help="Make a target from numbers with + - * /, count the ways, or prove there is none.",
        epilog=_EXAMPLES,
    )
    wording = REWORD.set(with_flags)
    try:
        with group.make_context("fourops", arguments) as context:
            code = int(group.invoke(context))
    except click.exceptions.Exit as stop:
        code = stop.exit_code
    finally:
        REWORD.reset(wording)
    # A verdict counts only once it is written.
    sys.stdout.flush()
    return code


def _fail(code: Exit, message: object) -> Exit:
    text = "; ".join([str(message), *getattr(message, "__notes__", ())])
    remark("fourops: " + " ".join(with_flags(text).split("\n")))
    return code


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which waits until the drafts are removed, as Ctrl-C does."""


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise _Terminated


# Commands and flags, from signatures.


class _Command(click.Command):
    """It gets its flags only once it is chosen, so that no other part of the library is loaded."""

    def __init__(self, function: Callable[..., Exit]) -> None:
        super().__init__(function.__name__, callback=function, help=function.__doc__)
        self._function = function

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self.params = list(_flags_of(self._function))
        if not any(each.name == "numbers" for each in self.params):
            return super().parse_args(ctx, args)
        # Take `-23` and `-1+5*5` as arguments, and still refuse a mistyped flag.
        ctx.ignore_unknown_options = True
        known = [flag for p in self.get_params(ctx) for flag in (*p.opts, *p.secondary_opts)]
        for word in args[: args.index("--")] if "--" in args else args:
            flag = word.partition("=")[0]
            if re.fullmatch(r"--[a-zA-Z][\w-]*", flag) and flag not in known:
                raise click.NoSuchOption(flag, possibilities=get_close_matches(flag, known))
        return super().parse_args(ctx, ["--help" if word == "-h" else word for word in args])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        titles = {rule.name: f"Rules on the {rule.topic}" for rule in RULES}
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for flag in self.get_params(ctx):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                groups.setdefault(titles.get(flag.name or "", "Options"), []).append(record)
        names = {each.name for each in self.params}
        if "game" in names:
            groups["Games"] = [(name, game.about) for name, game in GAMES.items()]
        if "distinct" in names:
            groups["When two solutions are the same, for --distinct"] = _MEANINGS_OF_DISTINCT
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _flags_of(command: Callable[..., Exit]) -> Iterator[click.Parameter]:
    """Those of the library's function of its name, if there is one, and then its own."""
    library = getattr(fourops, command.__name__, None)
    for parameter in (parameters(library) if library else []) + parameters(command):
        if parameter is ALL_RULES:
            help = "A set of defaults, listed below; each flag overrides it."
            yield click.Option(["--game"], type=_choice(GAMES), metavar="NAME", help=help)
            yield from map(_rule_flag, RULES)
        elif parameter.name == "numbers":
            yield click.Argument(["numbers"], nargs=-1, callback=_as_line)
        elif parameter.is_required:
            metavar = parameter.option.metavar
            yield click.Argument([parameter.name], type=_click_type(parameter), metavar=metavar)
        elif not _may_be(parameter, Callable):
            yield _flag(parameter)


def _flag(parameter: Parameter) -> click.Option:
    name, kind, default, option = parameter
    names, help = [option.flag or flag_of(name), name], with_flags(option.help)
    if kind is bool:
        return click.Option(names, is_flag=True, help=help)
    is_mapping = _may_be(parameter, Mapping)
    is_repeated = is_mapping or default == ()
    return click.Option(
        names,
        type=_click_type(parameter),
        default=default,
        show_default=bool(default),
        multiple=is_repeated,
        callback=_as_programs if is_mapping else None,
        metavar=option.metavar,
        help=f"{help} It may be repeated." if is_repeated else help,
    )


def _click_type(parameter: Parameter) -> Any:
    """What may have several types stays text, which the library reads."""
    kinds = members(parameter.type)
    if _may_be(parameter, PathLike):
        # As text, because a Path cannot tell the file ./- from the stream -.
        is_file = parameter.option.metavar == "FILE"
        return click.Path(dir_okay=not is_file, readable=False, allow_dash=True)
    if get_origin(kinds[0]) is Literal:
        return _choice(get_args(kinds[0]))
    return kinds[0] if kinds in ([int], [float]) else str


def _may_be(parameter: Parameter, origin: object) -> bool:
    return any(get_origin(kind) is origin for kind in members(parameter.type))


def _rule_flag(rule: Rule) -> click.Option:
    """Its value is None unless it is given, so that the game's rule holds."""
    flag = flag_of(rule.name)
    if rule.is_switch:
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=rule.help)
    if rule.choices:
        return click.Option([flag], type=_choice(rule.choices), help=rule.help)
    return click.Option(
        [flag],
        multiple=rule.default == (),
        callback=lambda _, __, given: None if given == () else given,
        metavar=rule.metavar,
        help=rule.help,
    )


def _choice(values: Any) -> click.Choice[str]:
    return click.Choice(list(values), case_sensitive=False)


def _as_line(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> str | None:
    return " ".join(words) if words else None


def _as_programs(
    _: click.Context, __: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    programs: dict[str, str] = {}
    for name, has_name, command in (each.partition("=") for each in given):
        if not has_name:
            raise click.BadParameter("give NAME=FORMAT:COMMAND, as in 'cadical=dimacs:cadical -q'.")
        if programs.setdefault(name, command) != command:
            raise click.BadParameter("two programs have one name.")
    return programs or None


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        kernels = "with" if fourops.has_kernels() else "without"
        say(f"fourops, version {fourops.__version__} ({kernels} compiled kernels)")
        context.exit()


_VERSION = click.Option(
    ["--version"],
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the kernels were built.",
)
