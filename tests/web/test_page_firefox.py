"""The main flows of the page, in real Firefox."""

import io
from base64 import b64decode

import pytest
from firefox import ENTER, running_firefox
from pypdf import PdfReader
from support import wait_until

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with running_firefox(tmp_path_factory.mktemp("profile")) as running:
        yield running


def test_solve_and_compare(firefox, server):
    firefox.call("Navigate", url=server.address)
    firefox.wait_for("#version", "fourops")
    firefox.type("#numbers", "3 3 8 8")
    firefox.type("#target", f"24{ENTER}")
    firefox.wait_for("#answer .steps li", "8 ÷ 3 = 8/3", "3 − (8/3) = 1/3", "8 ÷ (1/3) = 24")
    firefox.click("nav [data-view=compare]")
    firefox.wait_for("#comparison .rules", "Use each number exactly once")
    firefox.wait_for("#comparison h2", "The back ends agree", "Time")
    firefox.call("Back")
    firefox.wait_for("nav [aria-current]", "Solve")


def test_play_with_a_reload_and_a_sheet(firefox, server):
    firefox.call("Navigate", url=f"{server.address}#play?game=24&numbers=3+3+8+8")
    for selector in ("#tiles :nth-child(3)", "[aria-label='divided by']", "#tiles :first-child"):
        firefox.click(selector)
    firefox.wait_for("#tiles button", "8/3", "3", "8")
    firefox.call("Refresh")
    firefox.wait_for("#tiles button", "8/3", "3", "8")
    firefox.type("#typed", f"3+8=12{ENTER}")
    firefox.wait_for("#typing .error", "3 + 8 is 11, not 12")
    for left in (["1/3", "8"], ["24"]):
        firefox.click("#hint")
        firefox.click("#advice:not([hidden]) button")
        firefox.wait_for("#tiles button", *left)
    firefox.wait_for("#prompt", "You made 24")

    firefox.click("#make-sheet")
    firefox.wait_for("dialog[open] h2", "Your sheet")
    wait_until(lambda: firefox.run("return frames[0].document.querySelectorAll('.puzzle').length"))
    pages = PdfReader(io.BytesIO(b64decode(firefox.call("Print")))).pages
    texts = [each.extract_text() for each in pages]
    assert "".join(texts).count("→") == 24
    assert any(text.startswith("Answers") for text in texts)
    firefox.click("#close-sheet")
    wait_until(lambda: firefox.run("return !history.state.sheet"))
    firefox.wait_for("dialog[open]")
