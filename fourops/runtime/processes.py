"""Starts Python processes of our own, and keeps hold of what they start, on each system."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

Process = subprocess.Popen[bytes]

_PR_SET_PDEATHSIG = 1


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


def _start(command: list[str], **options: Any) -> Process:
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)


if sys.platform == "win32":
    import win32api
    import win32con
    import win32job

    # Windows kills such a job's processes, and all they start, when the job's maker ends.
    _FATAL = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK
    # New processes are not put in such a job.
    _IDLE = win32job.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK
    _one_birth_at_a_time = threading.Lock()

    def new_job(pid: int, limits: int) -> int:
        job: int = win32job.CreateJobObject(None, "")
        _set_limits(job, limits)
        # A process that has ended already cannot join, and need not.
        with suppress(win32api.error):
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, pid))
        return job

    def _set_limits(job: int, limits: int) -> None:
        kind = win32job.JobObjectExtendedLimitInformation
        settings = win32job.QueryInformationJobObject(job, kind)
        settings["BasicLimitInformation"]["LimitFlags"] = limits
        win32job.SetInformationJobObject(job, kind, settings)

    @cache
    def _our_job() -> int:
        return new_job(os.getpid(), _IDLE)

    def start_independent(command: list[str]) -> Process:
        """A process that outlives this one, its job and its console."""
        flags = subprocess.CREATE_NO_WINDOW
        try:
            return _start(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            # We run in someone else's job, which lets nothing out.
            return _start(command, creationflags=flags)

    class Dependent:
        """A process that ends with this one, and that Ctrl-C does not reach."""

        def __init__(self, command: list[str]) -> None:
            # Windows makes a process asleep and then wakes it. If we die between, it cannot end by
            # itself, so it is born in our own job. That is fatal for no longer than this, since
            # the other children of a program that uses fourops are none of our business.
            with _one_birth_at_a_time:
                _set_limits(_our_job(), _FATAL)
                try:
                    self.process = _start(
                        command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP
                    )
                    self._job = new_job(self.process.pid, _FATAL)
                finally:
                    _set_limits(_our_job(), _IDLE)

        def kill(self) -> None:
            """With what it has started."""
            win32job.TerminateJobObject(self._job, 1)
            self.process.kill()
            self.process.wait()

    def die_with(parent: int) -> None:
        """The job sees to it."""

else:

    def start_independent(command: list[str]) -> Process:
        """A process that outlives this one, its group and its terminal."""
        return _start(command, start_new_session=True)

    class Dependent:
        """A process that ends with this one once it calls `die_with`. Ctrl-C does not reach it."""

        def __init__(self, command: list[str]) -> None:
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
