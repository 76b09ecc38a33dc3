import io
import sys

import pytest
from support import wait_until

from fourops.display.terminal import Activity, console
from fourops.runtime.budget import report_share


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("fourops.display.terminal._QUIET_SECONDS", 0.01)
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


def test_the_bar_estimates_each_stage_of_work_that_reports_its_share(terminal, monkeypatch):
    screen = Screen()
    monkeypatch.setattr(sys, "stderr", screen)
    with Activity(lambda: "proving").estimating():
        report_share(0.25)
        wait_until(lambda: "25%" in screen.getvalue())
        report_share(0.5)
        wait_until(lambda: "50%, about" in screen.getvalue())
        report_share(0.125)
        wait_until(lambda: "12%" in screen.getvalue())
    assert "12%, about" not in screen.getvalue()
