"""The page's one state: its forms, its address and its history."""

import pytest
from browsing import DESKTOP, enter, field, heading, open_tab, pick, press, tiles
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def open_rules(page):
    page.get_by_text("Rules and limits").click()


def box(page, name):
    return page.get_by_role("checkbox", name=name, exact=True)


def test_an_answer_is_found_under_the_rules_that_the_form_shows(visit):
    page = visit()
    open_rules(page)
    field(page, "Steps").select_option("integer")
    field(page, "Numbers").fill("3 3 8 8")
    pick(page, "24")
    open_tab(page, "Compare")
    expect(page.locator("tbody .badge")).to_have_text(["No solution"] * 3)
    expect(field(page, "Steps")).to_have_value("integer")
    expect(page.locator("#rules-changed")).to_have_text("1 changed")
    expect(page.locator("#comparison .rules")).to_contain_text("must give a whole number")
    press(page, "Reset the rules")
    open_tab(page, "Solve")
    expect(heading(page, "The easiest solution")).to_be_visible()
    expect(page.locator("#answer .rules")).to_contain_text("may give a fraction")


def test_a_game_brings_its_own_numbers_and_target(visit):
    page = visit("solve?numbers=3+3+8+8&target=24")
    pick(page, "Four fours")
    field(page, "Target").fill("16")
    press(page, "Solve")
    expect(page.locator("#answer .small-tile")).to_have_text(["4", "4", "4", "4", "16"])
    expect(page.locator("#answer .rules")).to_contain_text("more than 18 digits")
    pick(page, "Make 10")
    expect(field(page, "Numbers")).to_have_value("3 3 8 8")
    expect(field(page, "Target")).to_have_value("")
    expect(field(page, "Target")).to_have_attribute("placeholder", "10")
    pick(page, "24")
    field(page, "Numbers").fill("3 3 8 8 24")
    press(page, "Solve")
    expect(page.locator("#answer .small-tile")).to_have_text(["3", "3", "8", "8", "24"])
    field(page, "Numbers").fill("1 1 1 1 24 = 23")
    press(page, "Solve", "24, made")
    expect(page.locator("#answer .small-tile")).to_have_text(["1", "1", "1", "1", "24", "24"])


def test_what_was_typed_returns_after_a_game_that_has_its_own(visit):
    page = visit()
    typed = {"Numbers": "25 6", "Target": "150"}
    for label, text in typed.items():
        field(page, label).fill(text)
    press(page, "Solve")
    expect(page.locator(".strip button")).to_have_count(100)
    for game, replaced in [
        ("24", ["Target"]),
        ("Make 10", ["Target"]),
        ("Countdown", []),
        ("Komachi", ["Numbers", "Target"]),
        ("Four fours", ["Numbers"]),
        ("Year", []),
        ("NCTM", []),
    ]:
        page.locator("#puzzle-games :checked").press("ArrowRight")
        expect(page.get_by_role("radio", name=game, exact=True)).to_be_checked()
        for label, text in typed.items():
            expect(field(page, label)).to_have_value("" if label in replaced else text)


def test_an_edit_is_the_one_thing_that_was_changed(visit):
    page = visit()
    open_rules(page)
    pick(page, "Four fours")
    box(page, "factorial").uncheck()
    field(page, "Magnitude").fill("")
    pick(page, "24")
    field(page, "Numbers").fill("9 9 9 9")
    press(page, "Solve")
    expect(heading(page, "No solution")).to_be_visible()
    expect(page.locator("#rules-changed")).to_be_hidden()
    assert page.url.endswith("#solve?game=24&numbers=9+9+9+9")
    pick(page, "NCTM")
    expect(box(page, "factorial")).not_to_be_checked()
    expect(box(page, "double-factorial")).to_be_checked()

    visit("solve?game=four-fours&target=7&unary=sqrt")
    expect(page.locator("#answer .rules")).to_contain_text("more than 18 digits")
    expect(page.locator("#rules-changed")).to_have_text("1 changed")
    pick(page, "24")
    expect(box(page, "sqrt")).not_to_be_checked()


def test_what_is_implied_goes_with_its_cause(visit):
    page = visit("solve?numbers=1%3F2%3F3+%3D+6")
    press(page, "7, made")
    expect(page.locator("#answer .target")).to_have_text("7")
    expect(page.locator("#answer .rules")).to_contain_text("in the order shown")
    pick(page, "24")
    field(page, "Numbers").fill("3 8 3 8")
    press(page, "Solve")
    expect(page.locator(".tree .root text")).to_have_text("24")

    visit("solve?numbers=2+3&target=8&stock=^")
    press(page, "9, made")
    expect(page.locator(".tree .root text")).to_have_text("9")
    open_rules(page)
    field(page, "Stock").fill("")
    press(page, "Solve")
    expect(heading(page, "No solution")).to_be_visible()


def test_back_after_a_changed_rule_finds_each_result_beside_its_own_form(visit):
    page = visit("compare?numbers=3+3+8+8&target=24&backends=search")
    verdict, outdated = page.locator("tbody .badge"), page.locator("#outdated")
    expect(verdict).to_have_text("Solved")
    open_rules(page)
    box(page, "divide").uncheck()
    expect(outdated).to_be_visible()
    press(page, "Compare")
    for turn, words in (page.go_back, "No solution"), (page.go_forward, "Solved"):
        expect(verdict).to_have_text(words)
        expect(box(page, "divide")).to_be_checked(checked=words == "Solved")
        expect(outdated).to_be_hidden()
        turn()
    expect(verdict).to_have_text("No solution")

    field(page, "Target").fill("22")
    page.reload()
    expect(verdict).to_have_text("No solution")
    expect(field(page, "Target")).to_have_value("22")
    expect(outdated).to_be_in_viewport()
    press(page, "Compare again")
    expect(verdict).to_have_text("Solved")
    expect(outdated).to_be_hidden()


def test_what_was_typed_survives_other_views_and_a_reload(visit):
    page = visit("compare")
    page.get_by_role("checkbox", name="z3", exact=True).uncheck()
    open_tab(page, "Solve")
    field(page, "Numbers").fill("4 6")
    field(page, "Target").fill("24")
    open_tab(page, "Play")
    expect(tiles(page)).to_have_count(4)
    page.go_back()
    page.reload()
    expect(field(page, "Numbers")).to_have_value("4 6")
    press(page, "Solve")
    open_tab(page, "Compare")
    expect(page.locator("tbody th")).to_have_text(["Search", "CP-SAT"])


def test_the_strip_solves_its_own_puzzle_and_leaves_other_edits_for_back(visit):
    page = visit("solve?numbers=3+3+8+8&target=22")
    open_rules(page)
    field(page, "Steps").select_option("integer")
    press(page, "24, made")
    expect(page.locator(".tree .root text")).to_have_text("24")
    expect(field(page, "Steps")).to_have_value("rational")
    page.go_back()
    expect(field(page, "Steps")).to_have_value("integer")
    expect(page.locator("#outdated")).to_be_visible()


def test_a_round_comes_back(visit, browser):
    page = visit("play?game=24&numbers=3+3+8+8")
    enter(page, "8/3")
    press(page, "Hint")

    def expect_the_round(page):
        expect(tiles(page)).to_have_text(["8/3", "3", "8"])
        expect(page.locator("#advice")).to_contain_text("3 − (8/3) = 1/3")

    expect_the_round(page)
    page.reload()
    expect_the_round(page)
    open_tab(page, "Solve")
    open_tab(page, "Play")
    expect_the_round(page)
    press(page, "Undo")
    page.go_back()
    expect(field(page, "Numbers")).to_be_visible()
    open_tab(page, "Play")
    expect(tiles(page)).to_have_count(4)
    enter(page, "8/3")
    press(page, "Hint")
    press(page, "Next puzzle")
    expect(tiles(page)).to_have_count(4)
    page.go_back()
    expect_the_round(page)
    page.route("**/api/deal", lambda route: route.abort())
    press(page, "Next puzzle")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect_the_round(page)
    with browser.new_page() as friend:
        friend.goto(page.url)
        expect_the_round(friend)


def test_a_link_is_read_as_the_server_reads_it(visit):
    page = visit("solve?game=Countdown&numbers=3+4+5&target=17&ops=+×")
    expect(page.locator("#answer .rules")).to_contain_text("You may use + and ×.")
    expect(page.get_by_role("radio", name="Countdown")).to_be_checked()
    open_rules(page)
    for name, is_checked in (("add", True), ("multiply", True), ("divide", False)):
        expect(page.get_by_role("checkbox", name=name)).to_be_checked(checked=is_checked)


def test_a_link_that_cannot_be_read_says_why_and_stays_text(visit):
    for address, words in [
        ("solve?numbers=1+2&target=3&steps=whole", "Steps cannot be 'whole'"),
        ("solve?numbers=1+2&target=3&concat=yes", "Join digits cannot be 'yes'"),
        ("solve?numbers=1+2&target=3&timeout=soon", "Time limit cannot be 'soon'"),
        ("solve?numbers=1+2+3+4+%3D+10&target=24", "There are two targets"),
        ("solve?numbers=1+2&target=3&<b>steps</b>=1", "no setting '<b>steps</b>'"),
        ("solve?numbers=1+2&target=3&target=4", "gives 'target' twice"),
        ("play?game=chess", "no game 'chess'"),
        ("play?game=24&level=9", "no level '9'"),
        ("play?game=24&numbers=1+2+3+4&move=<b>", "Move 1, '<b>', cannot be played"),
        ("play?game=24&numbers=1+2+3+4&move=5*6@0,1", "Move 1, '5*6@0,1', cannot be played"),
        ("play?game=24&numbers=1+2+3+4&declared=7", "no tile at place 7"),
        ("prove", "no view 'prove'"),
    ]:
        page = visit(address)
        expect(page.get_by_role("alert")).to_contain_text(words)
    open_tab(page, "Compare")
    expect(field(page, "Numbers")).to_be_visible()


def test_a_result_comes_into_view_and_the_focus_follows(visit):
    page = visit("solve?game=24&numbers=3+3+8+8")
    expect(heading(page, "The easiest solution")).to_be_in_viewport()
    expect(page.locator("#answer")).to_be_focused()
    visit("play?game=countdown")
    expect(tiles(page)).to_have_count(6)
    page.set_viewport_size({"width": 360, "height": 500})
    press(page, "Deal")
    expect(page.locator("#playing")).to_be_focused()
    expect(heading(page, "Make")).to_be_in_viewport()
    press(page, "Hint")
    expect(page.locator("#advice")).to_be_focused()
    expect(page.locator("#advice")).to_be_in_viewport()

    page.set_viewport_size(DESKTOP)
    visit("solve?numbers=4+6&target=24")
    open_rules(page)
    press(page, "Solve")
    expect(heading(page, "The easiest solution")).to_be_in_viewport()
    page.get_by_role("link", name="Compare").press("Enter")
    expect(page.locator("#puzzle")).to_be_focused()


@pytest.mark.parametrize(
    ("address", "route", "button"),
    [
        ("play?game=24&numbers=1+2+3+4", "play", "Hint"),
        ("solve?numbers=4+6&target=24", "solve", "Solve"),
        ("compare?numbers=4+6&target=24&backends=search", "compare", "Compare"),
    ],
)
def test_a_server_that_hangs_gives_a_sign_and_then_a_message(page, visit, address, route, button):
    page.clock.install()
    visit(address)
    done = page.locator("#board:not([hidden]), #answer .strip button, .chart")
    expect(done.first).to_be_visible()
    held = []
    page.route(f"**/api/{route}", lambda request: held.append(request))
    with page.expect_request(f"**/api/{route}"):
        page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.clock.fast_forward("02:00")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute(f"**/api/{route}")
    press(page, "Try again")
    expect(page.locator("#advice:not([hidden]), #answer .equation, .chart")).to_be_visible()
