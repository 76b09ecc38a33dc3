"""Starts Python processes of our own, and keeps hold of what they start, on each system."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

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
