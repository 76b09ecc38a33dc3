"""Back ends that go wrong, installed in the tests as any other would be."""

import os
import signal
import time

from fourops.backends import Backend, Enumeration, Operation


class Denier(Backend):
    def open(self, puzzle, distinct, budget):
        print("chatter that must not reach the results")
        return Enumeration([])


class Inventor(Backend):
    def open(self, puzzle, distinct, budget):
        return Enumeration([Operation("+", 20, 4)])


class Swapper(Backend):
    """Right for 2 2 -> 4, as far as it goes."""

    operator = "+"

    def open(self, puzzle, distinct, budget):
        return Enumeration([Operation(self.operator, 2, 2)])


class OtherSwapper(Swapper):
    operator = "*"


class Thrower(Backend):
    def open(self, puzzle, distinct, budget):
        raise RuntimeError("\x1b[31m[bold]boom")


class Crasher(Backend):
    def open(self, puzzle, distinct, budget):
        os.kill(os.getpid(), signal.SIGKILL)


class Hanger(Backend):
    def open(self, puzzle, distinct, budget):
        time.sleep(1000)
