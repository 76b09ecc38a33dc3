"""Runs the command, and stops it at a set point of its writing, so that no race decides.

As a script it loads everything once, and forks for each order that it reads.
"""

import io
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

# What Python audits before it does it.
STEPS = ("open", "os.rename", "os.remove")


class Stopper(subprocess.Popen):
    def __init__(self):
        command = [sys.executable, __file__]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(self, folder, arguments, how=None, *, byte=None, step=None):
        """The exit code, and the last words.

        `how` is "error", "full disk" or the name of a signal. It strikes once so many bytes are
        written in the folder, or before that step on its files, from 0.
        """
        print(json.dumps([str(folder), arguments, how, byte, step]), file=self.stdin, flush=True)
        return int(self.stdout.readline()), (folder.parent / "said").read_text()


def run_to_the_stop(folder, arguments, how, byte, step):
    from fourops import cli

    def stop():
        if how == "error":
            raise RuntimeError("a fault")
        signal.raise_signal(signal.Signals[how])

    def is_ours(name):
        return isinstance(name, str | Path) and os.path.abspath(name).startswith(folder)

    class StoppingFile(io.FileIO):
        def write(self, data):
            nonlocal byte
            if byte is None:
                return super().write(data)
            if byte == 0:
                byte = None
                stop()
            written = super().write(data[:byte])
            byte -= written
            return written

    def open_to_stop(path, mode="r", *rest, usual=Path.open, **options):
        if mode in ("xb", "wb", "r+b") and is_ours(path):
            return io.BufferedWriter(StoppingFile(str(path), mode))
        return usual(path, mode, *rest, **options)

    def count_step(event, details):
        nonlocal step
        if event in STEPS and is_ours(details[0]):
            step -= 1
            if step == -1:
                stop()

    os.chdir(folder)
    said = os.open("../said", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(said, 1)
    os.dup2(said, 2)
    if how == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (byte, byte))
    elif byte is not None:
        Path.open = open_to_stop
    elif step is not None:
        sys.addaudithook(count_step)
    sys.argv = ["fourops", *arguments.split()]
    cli.main()


if __name__ == "__main__":
    from importlib import import_module

    for module in ("cli", "apps.data.batch", "apps.data.arrow", "apps.data.excel"):
        import_module(f"fourops.{module}")
    import_module("matplotlib.figure")
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            try:
                run_to_the_stop(*json.loads(line))
            finally:
                os._exit(99)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
