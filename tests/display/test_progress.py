import io
import sys

import pytest
from support import wait_until

from fourops.display.progress import Activity
from fourops.display.terminal import console


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("fourops.display.progress._QUIET_SECONDS", 0.01)
    console.cache_clear()
    yield
    console.cache_clear()


def test_the_bar_follows_the_work_and_comes_back_after_a_result(terminal, monkeypatch):
    screen = Screen()
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, screen)
    with Activity(lambda: "rows") as activity:
        wait_until(lambda: "rows" in screen.getvalue())
        activity.advance(3, 1000)
        wait_until(lambda: "3 of 1,000" in screen.getvalue())
        with activity.aside():
            print("a result")
        wait_until(lambda: "rows" in screen.getvalue().partition("a result")[2])
    erase_line = "\x1b[2K"
    assert screen.getvalue().partition("a result")[0].endswith(erase_line)
    assert screen.getvalue().endswith(erase_line)
