"""Driving the page in Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

PATIENCE_MILLISECONDS = 120_000
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


def installed(*names):
    """The path of a browser. CI must have it."""
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("FOUROPS_CI") else pytest.skip)(f"there is no {names[0]}")
    return path


def launch(playwright, **options):
    return playwright.chromium.launch(
        executable_path=installed("chromium", "chromium-browser"),
        args=["--disable-gpu", "--disable-quic"],
        **options,
    )


@contextmanager
def watched_page(browser, server):
    """A blank page. No test may end with a script's error or a request to another site."""
    context = browser.new_context(viewport=PHONE)
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    page = context.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda sent: server.address in sent.url or faults.append(sent.url))
    # On a busy machine, the first try at a list or a strip may run out of time.
    # A real click would take the focus, and would wait for a button that has gone meanwhile.
    page.add_locator_handler(
        page.get_by_text("Give it up to").first,
        lambda more: more.evaluate_all("(all) => all.forEach((each) => each.click())"),
        no_wait_after=True,
    )
    yield page
    is_too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    context.close()
    assert not faults
    assert not is_too_wide


def open_address(page, server, address=""):
    page.goto(f"{server.address}#{address}")
    # The page rewrites its address as it starts, which a later step could take for its own arrival.
    page.wait_for_function("() => history.state")
    return page


def settle(page):
    """The board takes no move while the server judges the last."""
    page.locator("#board[aria-busy]").wait_for(state="detached")


def press(page, *names):
    for name in names:
        settle(page)
        page.get_by_role("button", name=name, exact=True).first.click()
    settle(page)


def enter(page, text):
    page.locator("#typed").fill(text)
    settle(page)
    page.keyboard.press("Enter")
    settle(page)


def open_tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def pick(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def field(page, label):
    return page.get_by_label(label, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name)


def tiles(page):
    return page.locator("#tiles button")
