"""How results show themselves: a short repr, and HTML in which users' text stays text."""

import pickle
import subprocess
import sys
from dataclasses import is_dataclass, replace
from fractions import Fraction
from html.parser import HTMLParser

import pytest

import fourops
from fourops import Rules, Status
from fourops.display.notebook import VIEWS

SEARCH = {"backend": "search"}
PUBLIC = [name for name in fourops.__all__ if is_dataclass(getattr(fourops, name))]
HOSTILE = "<script>x</script> $a$ \\(b\\) \\begin{c} [d](e)\n\n# f \x1b[2J\u202e"
OUR_TAGS = {
    "div",
    "p",
    "strong",
    "br",
    "small",
    "code",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    (rows := folder / "rows.txt").write_text("3 3 8 8 24\n1 1 1 1 24\n")
    proof = fourops.prove("1 1 1 1 24", certificate=folder / "proof.json", **SEARCH)
    study = fourops.compare(file=rows, backends="search,z3", jobs=1)
    made = [
        fourops.solve("3 3 8 8 24", **SEARCH),
        fourops.solve("3 3 8 8 24", hint=1, **SEARCH),
        fourops.solve("3 3 8 8 24", after="3+3=6", **SEARCH),
        fourops.solve("1 1 1 1 24", closest=True, **SEARCH).closest,
        fourops.rate("3 3 8 8 24"),
        fourops.generate(1, game="24", seed=1, explain=True, jobs=1)[0],
        fourops.reach([1, 2, 3, 4]),
        fourops.reach([1, 2, 3, 4], first_missing=True),
        fourops.count([1, 2, 3], targets="1..30", **SEARCH),
        fourops.check("3*8+3-8", "3 3 8 8 24"),
        fourops.check("3+3=6\n8+8=16\n16+6=22", "3 3 8 8 24", trace=True),
        *(proof, proof.evidence[0], fourops.verify(folder / "proof.json")),
        fourops.prove([1, 2, 3], targets="1..20"),
        *(study, study.comparisons[0], fourops.Difference("z3", "search", ("3*8",))),
        fourops.sweep(cards="1..3", size=2, target=3, jobs=1),
        fourops.batch(rows, output=folder / "out.jsonl", jobs=1),
        fourops.Decoded((3, 8), Fraction(24), Rules(), "solved", "3*8"),
        Rules(use="any", require=(3,)),
    ]
    return {type(result).__name__: result for result in made}


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.open, self.tags, self.text, self.typeset = [], set(), "", ""
        self.feed(result._repr_html_())
        assert not self.open

    def handle_starttag(self, tag, attributes):
        assert not attributes
        self.tags.add(tag)
        self.open += [tag] * (tag != "br")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data
        self.typeset += "" if "code" in self.open else data


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_result_has_a_view_of_its_own(results, name):
    assert name in (*VIEWS, "Rules")
    result = results[name]
    assert repr(result).isprintable()
    assert len(repr(result)) < 250
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert {"strong"} <= Page(result).tags <= OUR_TAGS


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("Result", "8/(3-8/3) = 24 | 3 3 8 8 -> 24, by search>"),
        ("Hint", "2 steps to go after 8 / 3 = 8/3 |"),
        ("Continuation", "no solution from here; take back 1 step |"),
        ("FirstMissing", "29 | 1 2 3 4"),
        ("Check", "wrong (wrong_value)"),
        ("Proof", "no solution, proved |"),
        ("ProofTable", "proved: 9 targets made; missing: 10, 11, 12, 13, 14 and 6 more |"),
        ("Comparison", "agreed: search solved, z3 solved | 3 3 8 8 -> 24>"),
        ("Study", "2 agreed, 0 disagreed, 0 undecided |"),
        ("BatchSummary", "1 solved, 1 unsolvable | 2 rows>"),
    ],
)
def test_the_answer_comes_first(results, name, start):
    assert repr(results[name]).startswith(f"<{name}: {start}")


def test_rules_show_what_differs_from_the_default():
    assert repr(Rules()) == "Rules()"
    assert repr(Rules(steps="integer", concat=True)) == "Rules(steps='integer', concat=True)"
    assert "magnitude=18" in repr(fourops.solve("1 1 24", ops="+^", **SEARCH))


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("Result", {"count": 7, "complete": False}, "at least 7 solutions"),
        ("Result", {"status": Status.UNKNOWN, "message": "late"}, "unknown | unfinished: late"),
        ("Result", {"message": "late"}, "= 24 | unfinished: late"),
        ("Reach", {"complete": False, "first_missing": None}, "first missing unknown"),
        ("FirstMissing", {"complete": False, "made_below": 9}, "unknown, but at least 9"),
        ("CountTable", {"complete": False}, "the rest unknown"),
        ("Check", {"reason": "undecided"}, ": undecided"),
        ("Proof", {"evidence": ()}, "not certified"),
        ("Proof", {"theorem": "unchecked"}, "theorem unchecked"),
        ("Evidence", {"method": "z3", "checked": False}, "refuted by z3, on its own word"),
        ("ProofTable", {"missing": None, "evidence": ()}, "at least 9 targets"),
        ("Comparison", {"agree": None}, ": undecided"),
        ("Sweep", {"unknown": 2}, "at least"),
        ("Decoded", {"status": "near_miss", "message": "no"}, "unknown; 3*8 is a near miss"),
    ],
)
def test_what_is_unfinished_says_so(results, name, changes, words):
    result = replace(results[name], **changes)
    assert words in repr(result)
    assert words.split(" | ")[-1].lstrip(": ") in Page(result).text
    assert result._repr_latex_() is None


def test_a_hint_keeps_the_solution_back(results):
    assert "1/3" not in repr(results["Hint"]) + results["Hint"]._repr_html_()


def test_a_hint_at_a_dead_end_does_not_refute_the_puzzle():
    hint = fourops.solve("3 3 8 8 24", after="3+3=6", hint=1, **SEARCH)
    assert "no solution from here; take back 1 step" in repr(hint)


def test_a_solution_is_mathematics(results):
    latex = r"$\displaystyle \frac{8}{3 - \frac{8}{3}} = 24$"
    assert results["Result"]._repr_latex_() == latex
    assert latex in Page(results["Result"]).typeset


def test_what_is_long_is_cut(results):
    many = replace(results["Result"], solutions=("3*8",) * 5000, trees=(), count=5000)
    assert many._repr_html_().count("<td>") == 20
    assert "and 4,980 more" in Page(many).text
    vast = replace(results["Check"], value=Fraction(10**9000), message="x" * 10**6)
    for result in (many, vast, replace(results["Reach"], values=(Fraction(10**9000),) * 999)):
        assert len(repr(result)) < 300
        assert len(result._repr_html_()) < 3000


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("Result", {"backend": HOSTILE, "message": HOSTILE, "solutions": (), "trees": ()}),
        ("Check", {"message": HOSTILE, "expression": HOSTILE}),
        ("Evidence", {"file": HOSTILE, "claim": HOSTILE}),
        ("Verification", {"message": HOSTILE}),
        ("Difference", {"found_by": HOSTILE}),
        ("Decoded", {"status": "unknown", "message": HOSTILE}),
        ("BatchSummary", {"columns": {"numbers": HOSTILE}, "warnings": (HOSTILE,)}),
        ("BatchSummary", {"groups": {HOSTILE: {"solved": 1, "unsolvable": 1}}}),
    ],
)
def test_users_text_stays_text(results, name, changes):
    result = replace(results[name], **changes)
    page = Page(result)
    assert page.tags <= OUR_TAGS
    assert "<script>x</script> $a$" in page.text
    assert not {"$", "\\"} & set(page.typeset)
    assert (repr(result) + result._repr_html_()).isprintable()
    assert result._repr_latex_() is None


def test_ipython_finds_the_displays(results):
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    shown, _ = formatter.format(results["Result"])
    assert shown.keys() == {"text/plain", "text/html", "text/latex"}
    assert shown["text/plain"] == repr(results["Result"])


def test_the_views_are_loaded_only_to_show_something():
    script = (
        "import sys, fourops; result = fourops.solve('3 8 24', backend='search');"
        "assert 'fourops.display' not in sys.modules; repr(result);"
        "assert 'fourops.apps' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
