"""Runs an outside program on a file, within a budget, and leaves no process or file behind."""

import pickle
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from fourops.models.errors import ProgramError, quoted
from fourops.runtime.budget import Budget
from fourops.runtime.guard import STREAMS, guard
from fourops.runtime.processes import python_command, resident_bytes, start_independent
from fourops.runtime.waiting import SolverThread

_MOST_OUTPUT = 256 << 20


class Outcome(NamedTuple):
    exit_code: int
    """Negative for a signal."""
    output: str
    errors: str


class Runner:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="fourops-"))
        self._streams = [self._folder / name for name in STREAMS]
        self._guard = start_independent(python_command(guard, str(self._folder)))
        self._commands = cast(IO[bytes], self._guard.stdin)
        self._replies = cast(IO[bytes], self._guard.stdout)
        self._thread = SolverThread(self._dismiss_guard)

    def run(self, command: Sequence[str], file_name: str, text: str, budget: Budget) -> Outcome:
        """The text goes into a file, which is the command's last argument."""
        file = self._folder / file_name
        try:
            file.write_bytes(text.encode("ascii"))
            call = partial(self._exit_code_of, [*command, str(file)])
            code = self._thread.run(call, budget, partial(self._watch, command[0], budget))
            said = (stream.read_text("utf-8", errors="replace") for stream in self._streams)
            return Outcome(code, *said)
        except OSError as error:
            raise ProgramError(f"cannot run {quoted(command[0], 200)}: {error.strerror}") from None

    def close(self) -> None:
        self._dismiss_guard()
        self._guard.wait()
        self._thread.close()
        self._replies.close()

    def _dismiss_guard(self) -> None:
        with suppress(OSError):
            self._commands.close()

    def _exit_code_of(self, command: list[str]) -> int:
        pickle.dump(command, self._commands)
        self._commands.flush()
        try:
            reply: int | OSError = pickle.load(self._replies)
        except EOFError:
            raise ProgramError(f"the process that ran {quoted(command[0])} was killed") from None
        if isinstance(reply, OSError):
            raise reply
        return reply

    def _watch(self, program: str, budget: Budget) -> None:
        budget.reserve(resident_bytes(self._guard.pid, itself=False))
        if sum(stream.stat().st_size for stream in self._streams if stream.exists()) > _MOST_OUTPUT:
            raise ProgramError(f"{quoted(program)} printed far more than any answer")
