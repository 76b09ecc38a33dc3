"""An operator or a rule that only the vocabulary knows is declined by every witness."""

import subprocess
import sys
from fractions import Fraction

import brute_force
import pytest
from support import ROOT

import fourops
from fourops.backends import Operation, Support
from fourops.models.games import RuleOptions
from fourops.models.rules import RULES
from fourops.notation.wording import with_flags


def with_a_toy_operator(script):
    """In a new process, as if its record stood in `models/operators.py`."""
    prelude = """
from fourops.models.operators import OPERATORS, Operator
OPERATORS["@"] = Operator("@", "toy", "⊛", r"\\circledast", 4, ("＠",), grouping="right")
import pytest
import fourops
from fourops.backends import Budget, Operation, Puzzle
from fractions import Fraction
tree = Operation("@", 2, 3)
puzzle = Puzzle((2, 3), Fraction(6), fourops.Rules(ops="@"))
"""
    done = subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_one_record_drives_parsing_printing_and_flags():
    shown = with_a_toy_operator("""
from fourops.cli import run
assert fourops.show("(1 ⊛ (2 ＠ 3)) * (4 @ 5)") == "1@2@3*4@5"
assert fourops.show("(1@2)@(3*4)", "unicode") == "(1 ⊛ 2) ⊛ (3 × 4)"
assert fourops.show("1@2@3", "rpn") == "1 2 3 @ @"
assert fourops.show("1@2", "latex") == r"1 \\circledast 2"
assert fourops.Rules(ops="⊛+").ops == "+@"
run(["solve", "--help"])
""")
    assert "'+-*/^@'" in shown


def test_every_entry_point_declines_it():
    with_a_toy_operator("""
calls = [
    lambda backend=backend: fourops.solve([2, 3], 6, ops="*@", backend=backend)
    for backend in ("auto", "z3", "cpsat", "search")
]
calls += [
    lambda: fourops.count([2, 3], 6, ops="*@"),
    lambda: fourops.reach([2, 3], ops="*@"),
    lambda: fourops.prove([2, 3], 7, ops="*@"),
    lambda: fourops.export([2, 3], 7, ops="*@"),
    lambda: fourops.sweep(cards="1..3", size=2, targets="1..9", ops="*@"),
]
for call in calls:
    with pytest.raises(fourops.UnsupportedError, match="operator @"):
        call()
""")


def test_every_witness_raises_if_it_gets_that_far():
    with_a_toy_operator("""
from fourops.backends.registry import load_backend
from fourops.models.distinct import algebraic_key
from fourops.models.recheck import violation
from fourops.models.plainest import plainest
from fourops.search.plain import PlainSearch
from dataclasses import replace

def opened(name, **rules):
    changed = replace(puzzle, rules=replace(puzzle.rules, **rules))
    return lambda: load_backend(name).open(changed, None, Budget()).next_model()

calls = [
    lambda: violation(tree, puzzle),
    lambda: plainest(tree, puzzle),
    lambda: fourops.explain("2@3"),
    lambda: PlainSearch((2, 3), replace(puzzle.rules, order="fixed"), Budget()).first(6),
    *map(opened, ("z3", "z3:model=textbook", "cpsat:model=textbook", "search")),
    opened("search", order="fixed", brackets=False),
]
for call in calls:
    with pytest.raises(fourops.FouropsError, match="@"):
        call()
""")


def test_a_back_end_that_makes_up_an_operator_is_a_fault(monkeypatch):
    monkeypatch.setattr(
        "fourops.backends.search_backend._SearchSession.next_model",
        lambda _: [Operation("%", 2, 3)],
    )
    with pytest.raises(fourops.SolverError, match="operator '%'"):
        fourops.solve([2, 3], Fraction(2, 3), backend="search")


def test_a_rule_that_a_back_end_does_not_list_is_declined(monkeypatch):
    older = Support(rules=Support().rules - {"negation"})
    monkeypatch.setattr("fourops.backends.search_backend.SearchBackend.supports", older)
    assert fourops.solve([2, 3], 6, backend="search").status == "solved"
    with pytest.raises(fourops.UnsupportedError, match="rule `negation`"):
        fourops.solve([2, 3], 6, backend="search", negation=True)


def test_every_rule_is_a_keyword_a_json_key_and_in_the_manual():
    names = [rule.name for rule in RULES]
    assert list(RuleOptions.__annotations__) == ["game", "rules", *names]
    assert names == list(brute_force.DEFAULTS)
    assert [rule.default for rule in RULES] == list(brute_force.DEFAULTS.values())
    assert list(fourops.Rules().as_dict()) == names[:7]
    manual = (ROOT / "docs" / "rules.md").read_text("utf-8")
    assert all(f"`--{name.replace('_', '-')}`" in manual for name in names)


def test_rules_may_be_given_as_one_object():
    whole = fourops.Rules(steps="integer")
    options = {"rules": whole, "backend": "search"}
    assert fourops.solve([3, 3, 8, 8], 24, **options).status == "unsolvable"
    assert fourops.count([3, 3, 8, 8], 24, **options, steps="rational").count == 1
    assert list(fourops.solutions("3 3 8 8", game="24", **options)) == []
    assert fourops.reach([1, 2], **options).values == (-1, 1, 2, 3)
    assert fourops.prove([3, 3, 8, 8], 24, **options).proved
    assert fourops.sweep(game="make10", **options).solvable == 548
    assert fourops.generate(1, game="24", seed=1, **options)[0].rules == whole
    assert fourops.check("8/(3-8/3)", "3 3 8 8 24", rules=whole).reason == "step_not_allowed"
    assert "integer" in fourops.export([3, 8], 24, rules=whole)


@pytest.mark.parametrize(
    ("library", "command"),
    [
        ("raise `timeout`", "raise --timeout"),
        ('use `backend="search"` or `numbers_column`', "use --backend search or --numbers-column"),
        ("`brackets=False`, `concat=True`, `n=5`", "--no-brackets, --concat, -n 5"),
    ],
)
def test_the_command_turns_keywords_into_flags(library, command):
    assert with_flags(library) == command


def test_a_users_backticks_are_no_keyword():
    with pytest.raises(fourops.InputError) as refusal:
        fourops.solve("1 `timeout` 3")
    assert "--timeout" not in with_flags(str(refusal.value))
