"""The process that starts outside programs for us, and clears up after them however we end.

Its input ends when we close it, or die in any way. It imports little, since a solve waits for it.
"""

import ctypes
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

STREAMS = ("output", "errors")
"""Files in the folder. A pipe would stay open for as long as any child of the program lives."""

_ATTEMPTS = 500
_SECONDS_BETWEEN_ATTEMPTS = 0.01
_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "win32":
    import win32job

    from fourops.runtime.processes import new_job

    _KILL = signal.SIGTERM

    class _Descendants:
        """All that this process starts from now on, however it tries to detach itself."""

        def __init__(self) -> None:
            self._job = new_job(os.getpid(), win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)

        def living(self) -> list[int]:
            pids = win32job.QueryInformationJobObject(
                self._job, win32job.JobObjectBasicProcessIdList
            )
            return [pid for pid in pids if pid != os.getpid()]

else:
    _KILL = signal.SIGKILL

    class _Descendants:
        """All that this process starts from now on. On Linux, that includes daemons."""

        def __init__(self) -> None:
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)

        def living(self) -> list[int]:
            try:
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            except ChildProcessError:
                return []
            import psutil

            return [member.pid for member in psutil.Process().children(recursive=True)]


def guard(folder: str) -> None:
    """Answers each command with its exit code, or with the error that kept it from starting."""
    descendants = _Descendants()
    # Whoever stops fourops by its name stops us too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError, SystemExit):
            while True:
                _start(pickle.load(sys.stdin.buffer), folder)
    finally:
        _clear_up(descendants, folder)
    if sys.platform != "win32":
        # Where orphans do not come to us, as on macOS, they are still in our group.
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _start(command: list[str], folder: str) -> None:
    output, errors = (os.path.join(folder, name) for name in STREAMS)
    # By itself, Windows would find only an .exe by its bare name, and no .bat.
    program = shutil.which(command[0]) or command[0]
    try:
        with open(output, "wb") as stdout, open(errors, "wb") as stderr:
            process = subprocess.Popen(
                [program, *command[1:]], stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
    except OSError as error:
        _reply(error)
    else:
        threading.Thread(target=_report_end, args=[process], daemon=True).start()


def _report_end(process: subprocess.Popen[bytes]) -> None:
    _reply(process.wait())


def _reply(outcome: int | OSError) -> None:
    with suppress(OSError):
        os.write(1, pickle.dumps(outcome))


def _clear_up(descendants: _Descendants, folder: str) -> None:
    """A dying process may still start another and, on Windows, hold its files."""
    for _ in range(_ATTEMPTS):
        living = descendants.living()
        for pid in living:
            with suppress(OSError):
                os.kill(pid, _KILL)
        shutil.rmtree(folder, ignore_errors=True)
        if not living and not os.path.exists(folder):
            return
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
