"""The page, in real Chromium."""

import io
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from support import ENDLESS

import fourops
from fourops.models.rules import RULES

PATIENCE_MILLISECONDS = 120_000
HARD = "numbers={}&target={}".format(*ENDLESS.split(" = "))
# Reads MathML aloud, adding no brackets but those that its layout implies.
AS_TEXT = """(formulas) => formulas.map(function read(node) {
    const parts = [...node.children].map(read);
    const [first, second] = parts;
    if (node.localName === "mfrac") return `((${first})/(${second}))`;
    if (node.localName === "msup") return `${first}^(${second})`;
    if (node.localName === "msqrt") return `sqrt(${first})`;
    return parts.length ? parts.join("") : node.textContent;
})"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("FOUROPS_CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, server):
    """Opens an address. No test may end with a script's error or a request to another site."""
    context = browser.new_context(viewport={"width": 360, "height": 740})
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    page = context.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda sent: server.address in sent.url or faults.append(sent.url))
    # On a busy machine, the first try at a list or a strip may run out of time.
    page.add_locator_handler(
        page.get_by_text("Give it up to").first, lambda more: more.click(), no_wait_after=True
    )

    def open_page(address=""):
        page.goto(f"{server.address}#{address}")
        return page

    yield open_page
    is_too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    context.close()
    assert not faults
    assert not is_too_wide


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).first.click()


def field(page, label):
    return page.get_by_label(label, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name)


def tiles(page):
    return page.locator("#tiles button")


def enter(page, text):
    page.locator("#typed").fill(text)
    page.keyboard.press("Enter")


def test_each_view_answers(visit):
    page = visit()
    field(page, "Numbers").fill("3 3 8 8")
    field(page, "Target").fill("24")
    page.keyboard.press("Enter")
    expect(heading(page, "The easiest solution")).to_be_visible()
    expect(page.locator("#solve .steps li")).to_have_text(
        ["8 ÷ 3 = 8/3", "3 − (8/3) = 1/3", "8 ÷ (1/3) = 24"]
    )
    expect(page.locator(".equation mfrac")).to_have_count(2)
    expect(page.locator(".tree .given text")).to_have_text(["8", "3", "8", "3"])
    expect(page.get_by_text("Level 5 of 5")).to_be_visible()

    page.get_by_role("link", name="Compare").click()
    expect(heading(page, "The back ends agree")).to_be_visible()
    expect(page.locator("tbody .badge")).to_have_text(["Solved"] * 3)
    expect(page.locator(".chart .bar")).to_have_count(3)

    page.get_by_role("link", name="Play").click()
    expect(heading(page, "Make 24")).to_be_visible()
    expect(tiles(page)).to_have_count(4)


def test_solve_lists_every_solution_and_shows_the_one_chosen(visit):
    listed = fourops.solve("1 2 3 4 5 6 = 100", all=True, prefer="easiest").solutions
    page = visit("solve?numbers=1+2+3+4+5+6&target=100")
    expect(heading(page, f"{len(listed)} distinct solutions")).to_be_visible()
    for shown in (48, 192, len(listed)):
        press(page, "Show more")
        expect(page.locator(".solutions li")).to_have_count(shown)
    press(page, listed[-1])
    steps = fourops.explain(listed[-1], "unicode")
    expect(page.locator("#solve .steps li")).to_have_text(steps)


def test_the_strip_leads_to_other_targets_and_the_address_brings_them_back(visit):
    page = visit("solve?numbers=1+2+3+4+%3D+28")
    made = fourops.reach("1 2 3 4", targets="1..100").values
    expect(page.locator(".strip [data-kind=made]")).to_have_text(list(map(str, made)))
    page.locator(".strip [aria-current]").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(heading(page, "Nearest miss: 28, off by 1")).to_be_visible()
    page.reload()
    expect(field(page, "Target")).to_have_value("29")
    page.go_back()
    expect(page.locator(".tree .root text")).to_have_text("28")


def test_no_solution_names_its_rules_and_offers_a_certificate(visit):
    page = visit("solve?game=24&numbers=3+3+8+8")
    page.get_by_text("Rules and limits").click()
    for rule in RULES:
        expect(page.locator(f"[data-field={rule.name}]")).to_be_visible()
    field(page, "Steps").select_option("integer")
    press(page, "Solve")
    expect(heading(page, "No solution")).to_be_visible()
    expect(page.locator(".rule-list")).to_contain_text("Every step must give a whole number")
    assert page.url.endswith("#solve?game=24&numbers=3+3+8+8&steps=integer")
    with page.expect_download() as download:
        press(page, "Download the certificate")
    assert "3 3 8 8 makes 24" in fourops.verify(download.value.path()).message
    visit("solve?numbers=1+2&target=3")
    expect(page.get_by_role("radio", name="Any puzzle")).to_be_checked()
    expect(field(page, "Steps")).to_have_value("rational")


def test_solve_shows_powers_roots_and_numbers_that_are_not_whole(visit):
    page = visit("solve")
    field(page, "Numbers").fill("-1/2 16")
    field(page, "Target").fill("1/2")
    page.get_by_text("Rules and limits").click()
    for name in ("add", "subtract", "multiply", "divide", "power", "sqrt"):
        page.get_by_role("checkbox", name=name, exact=True).click()
    press(page, "Solve")
    expect(page.locator(".equation msup")).to_have_count(1)
    expect(page.locator(".equation msqrt")).to_have_count(1)
    expect(page.locator(".tree .given text")).to_have_text(["16", "−1/2"])
    expect(page.locator("#solve .steps li").last).to_contain_text("= 1/2")
    visit("solve?numbers=4&target=2/3&decimal=repeating&unary=sqrt")
    expect(page.locator(".equation msqrt")).to_have_text(".(4)")
    expect(page.locator("#solve .steps li")).to_have_text(["√.(4) = 2/3"])


@pytest.mark.parametrize(
    "puzzle",
    ["numbers=-1+1/2+4+3&target=2&ops=-*/^&unary=minus", "game=four-fours&target=36"],
)
def test_the_mathematics_has_the_brackets_that_it_needs(visit, puzzle):
    page = visit(f"solve?{puzzle}")
    press(page, "Show more")
    expect(page.locator(".solutions li")).to_have_count(48)
    texts = page.locator(".solutions math").evaluate_all(AS_TEXT)
    values = {fourops.explain(text)[-1].rpartition(" = ")[2] for text in texts}
    assert values == {re.search(r"target=(\d+)", puzzle)[1]}


def test_long_numbers_stay_exact(visit):
    numbers = [10**18 - 1, 10**18 - 3, 10**18 - 7]
    product = numbers[0] * numbers[1] * numbers[2]
    page = visit(f"solve?numbers={'+'.join(map(str, numbers))}&target={product}")
    expect(page.locator("#solve .small-tile")).to_have_text([*map(str, numbers), str(product)])
    expect(page.locator("#solve .steps li").last).to_contain_text(f"= {product}")


def test_errors_appear_beside_their_field_and_stay_text(visit):
    page = visit("solve?numbers=<b>1</b>&target=2")
    expect(page.locator("[data-field=numbers] .error")).to_contain_text("'<b>1</b>' is not a")
    expect(field(page, "Numbers")).to_be_focused()
    field(page, "Numbers").fill("1 2")
    field(page, "Target").fill("")
    press(page, "Solve")
    expect(page.locator(".error")).to_have_text("Type the number to make.")
    expect(field(page, "Target")).to_have_attribute("aria-invalid", "true")
    visit("solve?numbers=1+2&target=3&timeout=999")
    expect(page.locator("[data-field=timeout] .error")).to_be_visible()
    visit("compare?numbers=1+2&target=3&backends=abacus")
    expect(page.locator("[data-field=backends] .error")).to_contain_text("no back end 'abacus'")


def test_running_out_of_time_is_never_shown_as_no_solution(visit):
    page = visit(f"solve?{HARD}&timeout=0.1")
    expect(heading(page, "Not known")).to_be_visible()
    expect(page.locator("#solve")).not_to_contain_text("No solution")


def test_long_work_shows_progress_and_can_be_cancelled(visit, server):
    page = visit(f"solve?{HARD}&timeout=60")
    expect(page.get_by_role("progressbar")).to_be_visible()
    server.wait_for(running=1)
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("Cancelled")
    server.wait_for(running=0)


def test_compare_shows_each_verdict_as_it_arrives(visit):
    # Search sees at once that the target is too large, while this one would try trees for hours.
    slow = "z3:model=steps:lemmas=off"
    page = visit(
        f"compare?numbers=2+3+5+7+9+10+11+13&target=99999989&timeout=60&backends=search,{slow}"
    )
    expect(page.locator("tbody tr")).to_have_text(
        [re.compile("No solution"), re.compile("Working")]
    )
    press(page, "Cancel")
    expect(page.locator("tbody tr").last).to_contain_text("No verdict")


def test_compare_counts(visit):
    page = visit("compare?numbers=1+2+3+4&target=10&count=true&backends=search")
    count = fourops.count("1 2 3 4 = 10", backend="search").count
    expect(page.get_by_role("cell", name=str(count), exact=True)).to_be_visible()


def test_play_by_tapping_with_undo_and_hints(visit):
    page = visit("play?game=24&numbers=3+3+8+8")
    press(page, "8", "plus", "3")
    expect(tiles(page)).to_have_text(["11", "3", "8"])
    press(page, "Undo")
    expect(tiles(page)).to_have_text(["3", "3", "8", "8"])
    hints = ["8 ÷ 3 = 8/3", "3 − (8/3) = 1/3"]
    for shown in (1, 2):
        press(page, "Hint")
        expect(page.locator("#hints li")).to_have_text(hints[:shown])
    press(page, "8", "divided by", "3")
    expect(tiles(page)).to_have_text(["8/3", "3", "8"])
    press(page, "3", "minus", "8/3")
    expect(tiles(page)).to_have_text(["1/3", "8"])
    press(page, "8", "divided by", "1/3")
    expect(page.locator("#prompt")).to_contain_text("You made 24")


def test_play_by_typing(visit):
    page = visit("play?game=24&numbers=1+5+5+5")
    enter(page, "5*7")
    expect(page.locator("#typing .error")).to_contain_text("There is no 7 left")
    enter(page, "1/(5-5)")
    expect(page.locator("#typing .error")).to_have_text("That divides by zero.")
    enter(page, "1 / 5")
    expect(tiles(page)).to_have_text(["1/5", "5", "5"])
    enter(page, "(5 - 1/5) x 5 = 24")
    expect(page.locator("#prompt")).to_contain_text("You made 24")


def test_play_keeps_the_rules_of_the_game(visit):
    page = visit("play?game=countdown&numbers=25+50+75+100+3+6&target=78")
    press(page, "3", "minus", "6")
    expect(page.locator("#prompt")).to_contain_text("3 − 6 is -3, but a step must give")
    enter(page, "75+3")
    expect(page.locator("#prompt")).to_contain_text("You made 78")

    visit("play?game=24&numbers=4+6+1+1")
    expect(tiles(page)).to_have_text(["4", "6", "1", "1"])
    enter(page, "4*6")
    expect(page.locator("#prompt")).to_contain_text("every number must be used")

    visit("play?game=komachi")
    press(page, "2", "plus", "1")
    expect(page.locator("#prompt")).to_contain_text("The order is fixed")
    press(page, "1", "join digits", "2")
    expect(tiles(page).first).to_have_text("12")
    enter(page, "123-45-67+89")
    expect(page.locator("#prompt")).to_contain_text("You made 100")


def test_play_with_roots_factorials_and_decimals(visit):
    page = visit("play?game=four-fours&numbers=4444&target=35")
    press(page, "4", "factorial")
    expect(tiles(page)).to_have_text(["24", "4", "4", "4"])
    press(page, "4", "repeating decimal")
    expect(tiles(page)).to_have_text(["24", ".(4)", "4", "4"])
    press(page, "square root")
    expect(tiles(page)).to_have_text(["24", "2/3", "4", "4"])
    press(page, "Undo", "Undo")
    enter(page, "24 + 44/4")
    expect(page.locator("#prompt")).to_contain_text("You made 35")


def test_solve_shows_double_factorials_and_joined_repeats(visit):
    page = visit("solve?numbers=3&target=48&unary=double-factorial")
    expect(heading(page, "No solution")).to_be_visible()
    page.get_by_text("Rules and limits").click()
    expect(page.get_by_role("checkbox", name="double-factorial")).to_be_checked()
    factorial = page.get_by_role("checkbox", name="factorial", exact=True)
    expect(factorial).not_to_be_checked()
    factorial.click()
    press(page, "Solve")
    expect(page.locator(".equation")).to_have_text("(3!)!!=48")
    expect(page.locator("#solve .steps li")).to_have_text(["3! = 6", "6!! = 48"])
    expect(page.locator(".tree .operator text")).to_have_text(["!", "!!"])
    visit("solve?numbers=2&target=11&use=repeat&concat=true&length=3")
    expect(page.locator(".tree .given text")).to_have_text(["22", "2"])
    expect(page.locator("#solve .steps li")).to_have_text(["22 ÷ 2 = 11"])


def test_play_the_nctm_game(visit):
    page = visit("play?game=nctm&numbers=2026&target=85")
    expect(page.get_by_role("radio", name="NCTM")).to_be_checked()
    press(page, "6", "double factorial")
    expect(tiles(page)).to_have_text(["2", "0", "2", "48"])
    press(page, "Undo")
    expect(tiles(page)).to_have_text(["2", "0", "2", "6"])
    enter(page, "6!!-2")
    expect(tiles(page)).to_have_text(["46", "0", "2"])
    press(page, "Undo")
    expect(tiles(page)).to_have_text(["2", "0", "2", "6"])
    press(page, "2", "negate")
    expect(tiles(page)).to_have_text(["−2", "0", "2", "6"])
    enter(page, "60+.2^(-2)")
    expect(page.locator("#prompt")).to_contain_text("You made 85")


def test_the_page_takes_its_operators_from_the_catalogue(visit, server):
    catalogue = server.send("GET", "/api/catalogue").json
    catalogue["operators"]["factorial"] |= {"sign": "fact", "notation": "function"}
    page = visit()
    page.route("**/api/catalogue", lambda route: route.fulfill(json=catalogue))
    visit("solve?numbers=4&target=24&unary=factorial").reload()
    expect(page.locator(".equation")).to_have_text("fact(4)=24")
    expect(page.locator("#solve .steps li")).to_have_text(["fact 4 = 24"])


def test_play_deals_by_game_and_level_and_a_reload_keeps_the_deal(visit):
    page = visit("play?game=24&numbers=1+2+3+4")
    page.get_by_role("radio", name="Make 10").check()
    page.get_by_role("radio", name="5", exact=True).check()
    press(page, "Deal")
    expect(heading(page, "Make 10")).to_be_visible()
    dealt = tiles(page).all_inner_texts()
    assert fourops.rate(dealt, game="make10").level == 5
    page.reload()
    expect(tiles(page)).to_have_text(dealt)


def test_the_sheet_prints_on_a4_and_letter_with_the_key_apart(visit, browser):
    page = visit("play?game=24&level=2")
    expect(tiles(page)).to_have_count(4)
    press(page, "Make a sheet")
    expect(page.frame_locator("iframe").locator(".puzzle")).to_have_count(12)
    page.evaluate("() => { frames[0].print = () => (window.hasPrinted = true); }")
    press(page, "Print")
    assert page.evaluate("window.hasPrinted")
    with page.expect_download() as download:
        press(page, "Download")

    with browser.new_page() as sheet:
        sheet.set_content(download.value.path().read_text("utf-8"))
        for paper, width in (("A4", 595), ("Letter", 612)):
            pages = PdfReader(io.BytesIO(sheet.pdf(format=paper))).pages
            assert all(abs(each.mediabox.width - width) < 2 for each in pages)
            texts = [each.extract_text() for each in pages]
            (key,) = (number for number, text in enumerate(texts) if text.startswith("Answers"))
            puzzles, answers = "".join(texts[:key]), "".join(texts[key:])
            assert (puzzles.count("→"), puzzles.count("=")) == (12, 0)
            assert answers.count("level 2") == 12
