"""Starts Python processes of our own, and keeps hold of what they start, on each system."""

import ctypes
import errno
import io
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Keeps a closed or failing standard stream from passing for something else.

# Input and output are opened the wrong way round, so that using them fails as it should.
_STAND_IN_MODES = (os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)


def fill_closed_streams() -> None:
    """Otherwise the next file to be opened takes a stream's number, and gets what is printed."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, _STAND_IN_MODES[number])
            os.set_inheritable(descriptor, True)
            stream = os.fdopen(descriptor, "w" if number else "r", closefd=False)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)


def ignore_failures_of_stderr() -> None:
    """A remark that cannot be written must not change the outcome."""
    old = sys.stderr
    sys.stderr = _Forgiving(old.buffer, old.encoding, "backslashreplace", line_buffering=True)


def recognise_closed_pipe() -> None:
    """Windows calls a write to a pipe that its reader has closed an invalid argument."""
    old = sys.stdout
    if sys.platform == "win32" and not old.isatty():
        file = _Output(old.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(file), old.encoding)


class _Output(io.FileIO):
    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError from None
            raise


class _Forgiving(io.TextIOWrapper):
    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


Process = subprocess.Popen[bytes]

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def python_command(function: Callable[..., object], *arguments: int | str) -> list[str]:
    """A command that calls the function, and finds modules where this process does.

    The path is not put in the environment, since outside programs would inherit it.
    """
    script = (
        "import sys; sys.path[:] = sys.argv[1:]; "
        f"from {function.__module__} import {function.__name__} as main; main(*{arguments!a})"
    )
    return [sys.executable, "-P", "-c", script, *map(os.path.abspath, sys.path)]


def resident_bytes(pid: int, *, itself: bool) -> int:
    """The memory of all the processes below this one, and perhaps its own."""
    import psutil

    total = 0
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        for member in top.children(recursive=True) + ([top] if itself else []):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total


if sys.platform == "win32":
    import win32api
    import win32con
    import win32job

    def _new_job(pid: int, limits: int = 0) -> int:
        """Windows kills a job's processes, and all they start, when the job's maker ends."""
        job: int = win32job.CreateJobObject(None, "")
        settings = win32job.QueryInformationJobObject(
            job, win32job.JobObjectExtendedLimitInformation
        )
        limits |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        settings["BasicLimitInformation"]["LimitFlags"] = limits
        win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, settings)
        # A process that has ended already cannot join, and need not.
        with suppress(win32api.error):
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, pid))
        return job

    def _start(command: list[str], flags: int) -> Process:
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=flags)

    def start_independent(command: list[str]) -> Process:
        """A process that outlives this one, its job and its console."""
        try:
            return _start(
                command, subprocess.CREATE_NO_WINDOW | subprocess.CREATE_BREAKAWAY_FROM_JOB
            )
        except PermissionError:
            # We run in someone else's job, which lets nothing out.
            return _start(command, subprocess.CREATE_NO_WINDOW)

    class Dependent:
        """A process that ends with this one, and that Ctrl-C does not reach."""

        def __init__(self, command: list[str]) -> None:
            self.process = _start(command, subprocess.CREATE_NEW_PROCESS_GROUP)
            self._job = _new_job(self.process.pid, win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK)

        def kill(self) -> None:
            """With what it has started."""
            win32job.TerminateJobObject(self._job, 1)
            self.process.kill()
            self.process.wait()

    def die_with(parent: int) -> None:
        """The job sees to it."""

    class Descendants:
        """All that this process starts from now on, however it tries to detach itself."""

        def __init__(self) -> None:
            self._job = _new_job(os.getpid())

        def living(self) -> list[int]:
            pids = win32job.QueryInformationJobObject(
                self._job, win32job.JobObjectBasicProcessIdList
            )
            return [pid for pid in pids if pid != os.getpid()]

        def kill(self, pid: int) -> None:
            os.kill(pid, signal.SIGTERM)

else:

    def start_independent(command: list[str]) -> Process:
        """A process that outlives this one, its group and its terminal."""
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)

    class Dependent:
        """A process that ends with this one once it calls `die_with`. Ctrl-C does not reach it."""

        def __init__(self, command: list[str]) -> None:
            from concurrent.futures import Future

            started = Future[Process]()
            self._killed = killed = threading.Event()

            def keep() -> None:
                try:
                    started.set_result(start_independent(command))
                except Exception as error:
                    started.set_exception(error)
                else:
                    killed.wait()

            # Linux ends it with the thread that started it, and the caller's thread may not last.
            threading.Thread(target=keep, daemon=True).start()
            self.process = started.result()

        def kill(self) -> None:
            """With what it has started."""
            if self.process.returncode is None:
                with suppress(OSError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self._killed.set()

    def die_with(parent: int) -> None:
        if sys.platform == "linux":
            # The kernel's way works even while native code holds the interpreter's lock.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

        def watch() -> None:
            while os.getppid() == parent:
                time.sleep(0.5)
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()

    class Descendants:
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

        def kill(self, pid: int) -> None:
            os.kill(pid, signal.SIGKILL)


# The process that starts outside programs for us, and clears up after them however we end.
#
# Its input ends when we close it, or die in any way. It imports little, since a solve waits for it.

STREAMS = ("output", "errors")
"""Files in the folder. A pipe would stay open for as long as any child of the program lives."""

_ATTEMPTS = 500
_SECONDS_BETWEEN_ATTEMPTS = 0.01


def guard(folder: str) -> None:
    """Answers each command with its exit code, or with the error that kept it from starting."""
    descendants = Descendants()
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


def _report_end(process: Process) -> None:
    _reply(process.wait())


def _reply(outcome: int | OSError) -> None:
    with suppress(OSError):
        os.write(1, pickle.dumps(outcome))


def _clear_up(descendants: Descendants, folder: str) -> None:
    """A dying process may still start another and, on Windows, hold its files."""
    for _ in range(_ATTEMPTS):
        living = descendants.living()
        for pid in living:
            with suppress(OSError):
                descendants.kill(pid)
        shutil.rmtree(folder, ignore_errors=True)
        if not living and not os.path.exists(folder):
            return
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
