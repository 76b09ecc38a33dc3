"""The `fourops` command: arguments in, a library call, a display call."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

import click

import fourops
from fourops.commands import (
    batching,
    comparing,
    exporting,
    grading,
    many,
    proving,
    rating,
    reaching,
    serving,
    solving,
)
from fourops.commands.exits import Exit
from fourops.display.terminal import remark, say
from fourops.models.errors import InputError, SolverError, UnfinishedError
from fourops.notation.wording import with_flags
from fourops.runtime.processes import (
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
_FLAGS_OF_FILES = ("--output", "--plot", "--certificate")


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which waits until the drafts are removed, as Ctrl-C does."""


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise _Terminated


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        kernels = "with" if fourops.has_kernels() else "without"
        say(f"fourops, version {fourops.__version__} ({kernels} compiled kernels)")
        context.exit()


commands = click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the kernels were built.",
)(
    click.Group(
        "fourops",
        [
            *(solving.solve, solving.count, reaching.reach, rating.rate, grading.check),
            *(proving.prove, proving.verify, comparing.compare),
            *(exporting.export, exporting.decode),
            *(batching.batch, many.sweep, many.generate),
            serving.serve,
        ],
        help="Make a target from numbers with + - * /, count the ways, or prove there is none.",
        epilog=_EXAMPLES,
    )
)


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
    try:
        with commands.make_context("fourops", arguments) as context:
            code = int(commands.invoke(context))
    except click.exceptions.Exit as stop:
        code = stop.exit_code
    # A verdict counts only once it is written.
    sys.stdout.flush()
    return code


def _fail(code: Exit, message: object) -> Exit:
    text = "; ".join([str(message), *getattr(message, "__notes__", ())])
    remark("fourops: " + " ".join(with_flags(text).split("\n")))
    return code
