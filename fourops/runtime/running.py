"""Runs an outside program on a file, within a budget, and leaves no process or file behind."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from fourops.models.errors import ProgramError, quoted
from fourops.runtime.budget import Budget

_POLL_SECONDS = 0.02
_MOST_OUTPUT = 256 << 20

# It leads the programs' process group. Its input ends when we close it, or die in any way.
_GUARD = """
import os, shutil, signal, sys
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
os.killpg(0, signal.SIGKILL)
"""


class Outcome(NamedTuple):
    exit_code: int
    """Negative for a signal."""
    output: str
    errors: str


class Runner:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="fourops-"))
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, self._folder],
            stdin=subprocess.PIPE,
            process_group=0,
        )
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, command: Sequence[str], file_name: str, text: str, budget: Budget) -> Outcome:
        """The text goes into a file, which is the command's last argument."""
        file, *streams = (self._folder / name for name in (file_name, "output", "errors"))
        try:
            file.write_text(text, encoding="ascii")
            # Files, since a pipe would stay open for as long as any child of the program lives.
            with streams[0].open("wb") as output, streams[1].open("wb") as errors:
                self._process = process = subprocess.Popen(
                    [*command, file],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    process_group=self._guard.pid,
                )
            while process.poll() is None:
                budget.check()
                budget.reserve(_resident_bytes(process.pid))
                if sum(stream.stat().st_size for stream in streams) > _MOST_OUTPUT:
                    raise ProgramError(f"{quoted(command[0])} printed far more than any answer")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            said = (stream.read_text("utf-8", errors="replace") for stream in streams)
            return Outcome(process.returncode, *said)
        except OSError as error:
            raise ProgramError(f"cannot run {quoted(command[0], 200)}: {error.strerror}") from None

    def close(self) -> None:
        if self._process is not None and self._process.poll() is None:
            # It, or a child, may have left the group.
            for member in _family(self._process.pid):
                with suppress(psutil.Error):
                    member.kill()
            self._process.wait()
        self._guard.communicate()


def _family(pid: int) -> list[psutil.Process]:
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def _resident_bytes(pid: int) -> int:
    try:
        return sum(member.memory_info().rss for member in _family(pid))
    except psutil.Error:
        return 0
