"""Play, in real Chromium."""

import io
from datetime import date

import pytest
from browsing import enter, field, heading, pick, press, tiles
from playwright.sync_api import expect
from pypdf import PdfReader

import fourops

pytestmark = pytest.mark.browser


def test_play_by_tapping_with_undo_and_hints(visit):
    page = visit("play?game=24&numbers=3+3+8+8")
    press(page, "8", "plus", "3")
    expect(tiles(page)).to_have_text(["11", "3", "8"])
    press(page, "Undo")
    expect(tiles(page)).to_have_text(["3", "3", "8", "8"])
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("8 ÷ 3 = 8/3")
    press(page, "8", "divided by", "3")
    expect(tiles(page)).to_have_text(["8/3", "3", "8"])
    press(page, "3", "minus", "8/3")
    expect(tiles(page)).to_have_text(["1/3", "8"])
    press(page, "8", "divided by", "1/3")
    expect(page.locator("#prompt")).to_contain_text("You made 24")


def test_play_by_typing(visit):
    page = visit("play?game=24&numbers=1+5+5+5")
    enter(page, "5*7")
    expect(page.locator("#typing .error")).to_contain_text("There is no 7 to use")
    enter(page, "1/(5-5)")
    expect(page.locator("#typing .error")).to_have_text("1 ÷ (5 − 5) divides by zero.")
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
    expect(page.locator("#prompt")).to_contain_text("2 + 1 does not keep the order")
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


def test_a_bad_step_is_named_and_the_round_stays(visit):
    page = visit("play?game=24&numbers=2+3+4+6")
    for text, words in [
        ("6*4=20", "6 × 4 is 24, not 20."),
        ("6*4=24; 3-2=7", "In step 2, 3 − 2 is 1, not 7."),
        ("-2+3", "A unary minus is not allowed."),
        ("<b>hello</b>", "'<b>hello</b>' is no step"),
    ]:
        enter(page, text)
        expect(page.locator("#typing .error")).to_contain_text(words)
        expect(page.locator("#typed")).to_have_value(text)
        expect(tiles(page)).to_have_text(["2", "3", "4", "6"])
    enter(page, "6*4=24; 3-2=1; 24*1=24")
    expect(page.locator("#prompt")).to_contain_text("You made 24")
    expect(page.locator("#moves li")).to_have_count(3)


def test_a_hint_goes_on_from_here_or_says_how_far_to_go_back(visit):
    page = visit("play?game=24&numbers=3+3+8+8")
    enter(page, "8/3; 3+8")
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("dead end. Take back 1 step.")
    press(page, "Go back", "Hint", "Play it", "Hint", "Play it")
    expect(page.locator("#prompt")).to_contain_text("You made 24")


def test_in_countdown_a_near_miss_can_be_declared(visit):
    page = visit("play?game=countdown&numbers=50+5+25+9+9+7&target=276")
    enter(page, "50*5+25")
    press(page, "Declare 275")
    page.reload()
    expect(page.locator("#prompt")).to_contain_text("275, which is 1 away. The best possible is")
    press(page, "Undo")
    expect(page.locator("#typed")).to_be_visible()
    expect(tiles(page).first).to_have_text("275")


def test_a_round_can_be_played_by_keyboard(visit):
    page = visit("play?game=24&numbers=4+6+1+1")
    tiles(page).first.focus()
    for keys, left in [("Enter * Tab Enter", 3), ("* Tab Enter", 2), ("/ Tab Enter", 1)]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(tiles(page)).to_have_count(left)
    expect(page.locator("#prompt")).to_contain_text("You made 24")
    expect(page.locator("#next")).to_be_focused()


def test_komachi_has_other_targets_and_the_year_can_be_chosen(visit):
    page = visit("play?game=komachi")
    expect(page.locator("#goal")).to_have_text("Make 100")
    press(page, "Next puzzle")
    expect(page.locator("#goal")).not_to_have_text("Make 100")
    press(page, "Deal")
    expect(page.locator("#goal")).to_have_text("Make 100")
    pick(page, "Year")
    press(page, "Deal")
    expect(tiles(page)).to_have_text(list(str(date.today().year)))
    page.locator("#year").fill("1984")
    press(page, "Deal")
    expect(tiles(page)).to_have_text(list("1984"))
    for link in page.url, page.url.replace("&year=1984", ""):
        page.goto("about:blank")
        visit(link.partition("#")[2])
        expect(tiles(page)).to_have_text(list("1984"))
        with page.expect_request("**/api/deal") as sent:
            press(page, "Next puzzle")
        assert sent.value.post_data_json["year"] == "1984"


def test_keys_look_disabled_while_a_move_is_judged_and_a_failure_is_in_view(visit):
    page = visit("play?game=four-fours&numbers=4444&target=35")
    page.set_viewport_size({"width": 360, "height": 500})
    held = []
    press(page, "4")
    page.route("**/api/play", lambda route: held.append(route))
    with page.expect_request("**/api/play"):
        page.get_by_role("button", name="factorial").click()
    for key in tiles(page).last, page.locator("#operators button").first, page.locator("#undo"):
        expect(key).to_have_css("opacity", "0.45")
    held[0].abort()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(tiles(page).last).to_have_css("opacity", "1")


def test_printing_from_the_menu_of_the_browser_gives_the_open_sheet(visit):
    def printed():
        pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
        return [each.extract_text() for each in pages]

    page = visit("play?game=24")
    page.emulate_media(color_scheme="dark")
    expect(tiles(page)).to_have_count(4)
    field(page, "Puzzles on a sheet").fill("20")
    press(page, "Make a sheet")
    expect(page.frame_locator("iframe").locator(".puzzle")).to_have_count(20)
    from_the_menu, sheet = printed(), page.evaluate("history.state.sheet.html")
    press(page, "Close")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.wait_for_function("() => !history.state.sheet")
    assert "Next puzzle" in printed()[0]
    page.set_content(sheet)
    assert from_the_menu == printed()
    assert "".join(from_the_menu).count("→") == 40


def test_a_sheet_offers_what_there_is_and_its_dialog_closes(visit):
    page = visit("play?game=make10&level=5")
    expect(tiles(page)).to_have_count(4)
    field(page, "Puzzles on a sheet").fill("0")
    press(page, "Make a sheet")
    expect(page.get_by_role("alert")).to_contain_text("a whole number from 1")
    field(page, "Puzzles on a sheet").fill("30")
    expect(page.get_by_role("alert")).to_have_count(0)
    press(page, "Make a sheet")
    expect(heading(page, "all 25 such puzzles")).to_be_visible()
    page.frame_locator("iframe").locator("h1").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.wait_for_function("() => !history.state.sheet")
    page.go_forward()
    expect(page.frame_locator("iframe").locator(".puzzle")).to_have_count(25)
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(tiles(page)).to_have_count(4)
