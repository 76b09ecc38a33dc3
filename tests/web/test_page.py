"""Solve and Compare, in real Chromium."""

import io
import json
import os
import re
from contextlib import closing

import pytest
from browsing import field, heading, launch, open_address, press, tiles, watched_page
from PIL import Image
from playwright.sync_api import expect
from serving import Server
from support import ENDLESS

import fourops
from fourops.models.rules import RULES

pytestmark = pytest.mark.browser

HARD = "numbers={}&target={}".format(*ENDLESS.split(" = "))
OVERFLOWS = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
# Reads MathML aloud, adding no brackets but those that its layout implies.
AS_TEXT = """(formulas) => formulas.map(function read(node) {
    const parts = [...node.children].map(read);
    const [first, second] = parts;
    if (node.localName === "mfrac") return `((${first})/(${second}))`;
    if (node.localName === "msup") return `${first}^(${second})`;
    if (node.localName === "msqrt") return `sqrt(${first})`;
    if (node.matches(".repeats")) return `(${node.textContent})`;
    return parts.length ? parts.join("") : node.textContent;
})"""


def test_each_view_answers(visit):
    page = visit()
    field(page, "Numbers").fill("3 3 8 8")
    field(page, "Target").fill("24")
    page.keyboard.press("Enter")
    expect(heading(page, "The easiest solution")).to_be_visible()
    expect(page.locator("#answer .steps li")).to_have_text(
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
    expect(page.locator(".equation")).to_be_in_viewport(ratio=1)
    steps = fourops.explain(listed[-1], "unicode")
    expect(page.locator("#answer .steps li")).to_have_text(steps)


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
    expect(page.locator("#answer .rules")).to_contain_text("Every step must give a whole number")
    assert page.url.endswith("#solve?game=24&numbers=3+3+8+8&steps=integer")
    with page.expect_download() as download:
        press(page, "Download the certificate")
    assert "3 3 8 8 makes 24" in fourops.verify(download.value.path()).message
    visit("solve?numbers=1+2&target=3")
    expect(page.get_by_role("radio", name="Any puzzle")).to_be_checked()
    expect(field(page, "Steps")).to_have_value("rational")


def test_a_theorem_is_offered_where_it_can_state_the_rules(visit):
    page = visit("solve?game=24&numbers=3+3+8+8&steps=integer")
    with page.expect_download() as download:
        press(page, "Download the theorem")
    assert download.value.suggested_filename == "no_solution.v"
    statement = download.value.path().read_text().partition("Theorem no_solution")[2]
    assert "numbers := [3; 3; 8; 8];" in statement and "steps := Integer" in statement
    visit("solve?numbers=1+2&target=99&order=fixed")
    expect(page.locator("#answer .rules")).to_contain_text("order")
    expect(page.get_by_role("button", name="Download the certificate")).to_be_visible()
    expect(page.get_by_role("button", name="Download the theorem")).to_have_count(0)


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
    expect(page.locator("#answer .steps li").last).to_contain_text("= 1/2")
    visit("solve?numbers=4&target=2/3&decimal=repeating&unary=sqrt")
    expect(page.locator(".equation msqrt")).to_have_text(".4")
    expect(page.locator("#answer .steps li")).to_have_text(["√.(4) = 2/3"])
    expect(page.locator(".decimal")).to_contain_text("so it is 4/9")
    expect(page.locator(".equation .repeats")).to_have_css("border-top-style", "solid")
    for place in (".steps", ".tree"):
        expect(page.locator(f"#answer {place} .repeats").first).to_have_css(
            "text-decoration-line", "overline"
        )


@pytest.mark.parametrize(
    "puzzle",
    ["numbers=-1+1/2+4+3&target=2&ops=-*/^&unary=minus", "game=four-fours&target=36"],
)
def test_the_mathematics_has_the_brackets_that_it_needs(visit, puzzle):
    page = visit(f"solve?{puzzle}")
    press(page, "Show more")
    expect(page.locator(".solutions li")).to_have_count(48)
    texts = page.locator(".solutions .formula").evaluate_all(AS_TEXT)
    values = {fourops.explain(text)[-1].rpartition(" = ")[2] for text in texts}
    assert values == {re.search(r"target=(\d+)", puzzle)[1]}


def test_long_numbers_stay_exact(visit):
    numbers = [10**18 - 1, 10**18 - 3, 10**18 - 7]
    product = numbers[0] * numbers[1] * numbers[2]
    page = visit(f"solve?numbers={'+'.join(map(str, numbers))}&target={product}")
    expect(page.locator("#answer .small-tile")).to_have_text([*map(str, numbers), str(product)])
    expect(page.locator("#answer .steps li").last).to_contain_text(f"= {product}")
    visit("solve?numbers=1234567/12345671+1&target=13580238/12345671")
    expect(page.locator(".tree .root text")).to_have_text("13580238/12345671")
    visit("solve?numbers=123456789012345677+2&target=61728394506172838")
    expect(heading(page, "/2 (61,728,394,506,172,838.5), off by 1/2 (0.5)")).to_be_visible()


def test_a_fraction_is_given_as_a_decimal_without_floats(visit):
    decimals = {
        "7": "",
        "-1/3": " (about −0.333)",
        "1/800": " (0.00125)",
        "99999/1000": " (about 100)",
        "2001/20": " (100.05)",
        f"{3 * 10**30 + 1}/3": f" (about {10**30:,}.33)",
        f"1/{10**400}": "",
    }
    script = "async (all) => all.map((await import('./static/js/wording.js')).asDecimal)"
    assert visit().evaluate(script, list(decimals)) == list(decimals.values())


def test_the_strip_stops_where_the_targets_do(visit):
    for sign, arrow, end in ("", "Higher targets", -1), ("-", "Lower targets", 0):
        page = visit(f"solve?numbers=1+2&target={sign}{10**18 - 150}")
        press(page, arrow)
        expect(page.locator(".strip button").nth(end)).to_contain_text(str(10**18 - 1))
        expect(page.get_by_role("button", name=arrow)).to_be_disabled()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_errors_appear_beside_their_field_and_stay_text(visit):
    page = visit("solve?numbers=<b>1</b>&target=2")
    expect(page.locator("[data-field=numbers] .error")).to_contain_text("'<b>1</b>' is not a")
    expect(field(page, "Numbers")).to_be_focused()
    field(page, "Numbers").fill("1 2")
    field(page, "Target").fill("")
    press(page, "Solve")
    expect(page.get_by_role("alert")).to_contain_text("There is no target. Give one with “Target”")
    expect(field(page, "Target")).to_have_attribute("aria-invalid", "true")
    visit("solve?numbers=1+2&target=3&timeout=999")
    expect(page.locator("[data-field=timeout] .error")).to_be_visible()
    visit("compare?numbers=1+2&target=3&backends=abacus")
    expect(page.locator("[data-field=backends] .error")).to_contain_text("no back end 'abacus'")


def test_running_out_of_time_is_never_shown_as_no_solution(visit):
    page = visit(f"solve?{HARD}&timeout=0.1")
    expect(heading(page, "Not known")).to_be_visible()
    expect(page.locator("#answer")).not_to_contain_text("No solution")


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
    for distinct, link in ("algebraic", ""), ("written", "&distinct=written"):
        page = visit(f"compare?numbers=1+2+3+4&target=10&count=true&backends=search{link}")
        count = fourops.count("1 2 3 4 = 10", backend="search", distinct=distinct).count
        expect(page.get_by_role("cell", name=str(count), exact=True)).to_be_visible()
        expect(page.locator("#comparison")).to_contain_text(f"“Distinct” is {distinct}: solutions")


def test_compare_offers_the_textbook_models(visit):
    page = visit("compare?numbers=1+2+3&target=50&backends=search")
    for label in "z3 (textbook)", "CP-SAT (textbook)":
        page.get_by_role("checkbox", name=label).click()
    press(page, "Compare")
    expect(heading(page, "The back ends agree")).to_be_visible()
    expect(page.locator("tbody th")).to_have_text(["Search", "z3 (textbook)", "CP-SAT (textbook)"])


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
    expect(page.locator("#answer .steps li")).to_have_text(["3! = 6", "6!! = 48"])
    expect(page.locator(".tree .operator text")).to_have_text(["!", "!!"])
    visit("solve?numbers=2&target=11&use=repeat&concat=true&length=3")
    expect(page.locator(".tree .given text")).to_have_text(["22", "2"])
    expect(page.locator("#answer .steps li")).to_have_text(["22 ÷ 2 = 11"])


def test_the_page_takes_its_operators_from_the_catalogue(page, visit, server):
    catalogue = server.send("GET", "/api/catalogue").json
    catalogue["operators"]["factorial"] |= {"sign": "fact", "notation": "function"}
    page.route("**/api/catalogue", lambda route: route.fulfill(json=catalogue))
    visit("solve?numbers=4&target=24&unary=factorial")
    expect(page.locator(".equation")).to_have_text("fact(4)=24")
    expect(page.locator("#answer .steps li")).to_have_text(["fact 4 = 24"])


def test_repeats_are_listed_the_shortest_first_and_the_strip_agrees_with_itself(visit):
    page = visit("solve?numbers=3+5&target=16&use=repeat&timeout=1.5")
    expect(page.locator(".solutions button")).to_have_count(12)
    listed = [each.get_attribute("aria-label") for each in page.locator(".solutions button").all()]
    sizes = [len(re.findall(r"\d", text)) for text in listed]
    assert sizes == sorted(sizes)
    assert sizes[0] == 4
    expect(page.locator(".strip [data-kind=made]")).to_have_count(100)
    expect(page.get_by_role("region", name="Other targets")).to_contain_text("make all of the")


def test_where_there_can_be_no_certificate_the_reason_stands_in_its_place(visit):
    page = visit("solve?numbers=1+2+3&target=99&max_brackets=1")
    expect(page.get_by_text("There is no certificate")).to_contain_text("Max brackets")
    expect(page.get_by_role("button", name="Download the certificate")).to_have_count(0)


def test_a_nearest_miss_that_is_a_fraction_is_given_as_a_decimal_too(visit):
    page = visit("solve?numbers=200+3&target=66")
    expect(heading(page, "Nearest miss: 200/3 (about 66.67), off by 2/3")).to_be_visible()


def test_there_is_one_count(visit):
    page = visit("solve?numbers=1+2+3+4&target=24&distinct=essential")
    expect(heading(page, "3 distinct solutions")).to_be_visible()
    expect(heading(page, "The easiest solution")).to_be_visible()
    expect(page.locator("#answer")).not_to_contain_text("4 solutions")
    expect(page.locator("#answer")).to_contain_text("“Distinct” is essential")


def test_long_formulas_are_whole_on_a_phone(visit):
    page = visit("solve?game=komachi&target=100&ops=+-")
    expect(page.locator(".solutions button")).to_have_count(11)
    assert page.locator(".equation, .solutions button").evaluate_all(OVERFLOWS) == 0


def test_back_ends_wait_for_a_core_and_the_bar_is_for_the_whole_run(page, visit, server):
    catalogue = server.send("GET", "/api/catalogue").json | {"cores": 1}
    page.route("**/api/catalogue", lambda route: route.fulfill(json=catalogue))
    page.route("**/api/compare", lambda route: None)
    visit("compare?numbers=1+2&target=3&timeout=50")
    expect(page.locator("tbody td")).to_have_text(["Working…", "Waiting", "Waiting"])
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "150")


def test_a_count_that_ran_out_of_time_is_not_shown_as_solved(visit):
    backends = "search,z3:model=textbook"
    page = visit(
        f"compare?numbers=3+5&target=16&use=repeat&count=true&timeout=1&backends={backends}"
    )
    expect(page.locator("tbody .badge")).to_have_text(["Count unfinished", "Not supported"])
    expect(page.get_by_text("Finished: none. Did not finish: Search.")).to_be_visible()
    assert page.locator("#comparison .scrolls").evaluate_all(OVERFLOWS) == 0


def test_a_large_count_that_runs_out_of_time_is_an_exact_lower_bound_or_none(page, visit, server):
    """The replies are those of a count that had no time, with a figure put in."""
    puzzle = {"numbers": "3 5 = 16", "use": "repeat", "timeout": 1e-9}
    cut_short = server.post("count", **puzzle).json
    assert not cut_short["complete"]
    listing = server.post("solve", **puzzle | {"timeout": 60}, limit=1, trees=True).json
    rating = server.post("rate", numbers="4 4 = 16", trees=True).json
    replies = {"solve": listing, "rate": rating}

    def answer(route):
        command = route.request.url.rpartition("/")[2]
        route.fulfill(body=json.dumps(replies[command]) + "\n")

    page.route(re.compile("/api/(solve|rate|count)$"), answer)
    link = "numbers=3+5&target=16&use=repeat&timeout=1.5"
    large = 2**64 + 1
    counted = cut_short | {"status": "solved", "count": str(large)}
    replies["count"] = {"result": counted}
    visit(f"solve?{link}")
    expect(heading(page, f"At least {large:,} distinct solutions")).to_be_visible()
    expect(page.get_by_role("region", name="All solutions")).to_contain_text("“Time limit”")

    comparison = {"agree": None, "results": [counted], "differences": []}
    lines = [{"finished": counted}, {"result": comparison}]
    page.route(
        "**/api/compare",
        lambda route: route.fulfill(body="".join(json.dumps(line) + "\n" for line in lines)),
    )
    visit(f"compare?{link}&count=true&backends=search")
    expect(page.get_by_role("cell", name=f"≥ {large:,}")).to_be_visible()
    assert page.locator("#comparison .scrolls").evaluate_all(OVERFLOWS) == 0

    replies["solve"] = listing | {"count": None, "message": cut_short["message"]}
    visit(f"solve?{link}&distinct=essential")
    expect(heading(page, "Solutions, not yet counted")).to_be_visible()
    expect(page.locator("#answer")).not_to_contain_text("At least")


def test_a_back_end_that_declines_is_worded_for_the_page(visit):
    page = visit("compare?game=four-fours&target=7&backends=cpsat")
    expect(page.locator("tbody .help")).to_have_text(
        re.compile(r"^CP-SAT does not support [^.`]+\.$")
    )
    expect(page.locator("#comparison .rules")).to_contain_text("more than 18 digits")


BLIND_SEARCH = """
from fourops.search.engine import Search

Search.first = lambda *_: None
"""


def test_back_ends_that_really_disagree(browser, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BLIND_SEARCH)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with Server(tmp_path) as server, watched_page(browser, server) as page:
        open_address(page, server, "compare?numbers=4+6&target=24&backends=search,z3")
        expect(heading(page, "The back ends disagree")).to_be_visible()
        expect(page.locator("tbody .badge")).to_have_text(["No solution", "Solved"])
        expect(page.get_by_text("Search misses what z3 found: 4*6")).to_be_visible()


FONTS_WITHOUT_MATHEMATICS = """<fontconfig>
  <dir>/usr/share/fonts</dir>
  <cachedir>{cache}</cachedir>
  <selectfont><rejectfont><glob>*Math*</glob><glob>*math*</glob></rejectfont></selectfont>
</fontconfig>"""


def longest_bar(element):
    """The most dark pixels in one row, as a share of the element's width."""
    picture = Image.open(io.BytesIO(element.screenshot())).convert("L")
    rows = (picture.crop((0, y, picture.width, y + 1)).tobytes() for y in range(picture.height))
    return max(sum(shade < 170 for shade in row) for row in rows) / picture.width


def test_with_no_mathematics_font_fractions_and_roots_keep_their_bars(playwright, server, tmp_path):
    fonts = tmp_path / "fonts.conf"
    fonts.write_text(FONTS_WITHOUT_MATHEMATICS.format(cache=tmp_path))
    bare = launch(playwright, env=os.environ | {"FONTCONFIG_FILE": str(fonts)})
    with closing(bare), watched_page(bare, server) as page:
        open_address(
            page, server, "solve?numbers=700+900+100&target=2/5&order=fixed&ops=+/&unary=sqrt"
        )
        expect(heading(page, "The easiest solution")).to_be_visible()
        tools = page.context.new_cdp_session(page)
        for domain in ("DOM", "CSS"):
            tools.send(f"{domain}.enable")
        root = tools.send("DOM.getDocument")["root"]["nodeId"]
        digits = tools.send("DOM.querySelector", {"nodeId": root, "selector": ".equation mn"})
        (font,) = tools.send("CSS.getPlatformFontsForNode", digits)["fonts"]
        assert "math" not in font["familyName"].lower()
        assert longest_bar(page.locator(".equation mfrac").first) > 0.9
        assert longest_bar(page.locator(".equation msqrt").first) > 0.75
