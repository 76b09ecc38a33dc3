from fractions import Fraction

import brute_force
import pytest
from hypothesis import strategies as st
from support import as_keywords, cases, for_all, rule_sets, small_numbers

import fourops

REASONS = {
    None,
    "unreadable",
    "operator_not_allowed",
    "wrong_numbers",
    "wrong_order",
    "division_by_zero",
    "step_not_allowed",
    "wrong_value",
    "wrong_step",
    "has_solution",
}


@pytest.mark.parametrize("case", cases("answers.jsonl"), ids=lambda case: ascii(case["answer"]))
def test_the_shared_cases(case):
    check = fourops.check(case["answer"], **as_keywords(case["args"]))
    assert (check.reason, check.correct) == (case["reason"], case["reason"] is None)
    assert check.message


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (r"\dfrac{8}{3-\frac83}", None),
        (r"\[ 8 \div \bigl\{3 - 8 \div 3\bigr\} \]", None),
        ("8 : 【3 – 8 : 3】", None),
        ("Answer: 8/(3-8/3) = 8/(1/3) = 24.", None),
        ("**Final answer:** `8/(3-8/3)`", None),
        ("**8/(3-8/3)**", None),
        ("8.0/(3-8/3) == 24.0", None),
        ("so <answer>8/(3-8/3)", None),
        ("<answer>8/(3-8/3)</answer> in <answer> tags", None),
        (r"<answer>$\boxed{8/(3-8/3)}$</answer>", None),
        (r"\boxed{3+3} no, <ANSWER>8/(3-8/3)</ANSWER>", None),
        (r"<answer>3+3</answer> no, \boxed{\frac{8}{3-\frac{8}{3}}}", "wrong_numbers"),
        (r"We try 3*8.\nSo we get $8 \div (3-8/3) = \boxed{24}$.", None),
        (r"\boxed{8/(3-8/3)} or rather \boxed{3+3+8+8}", "unreadable"),
        (r"\boxed{8/(3-8/3)}, no: \boxed{3+3+8+8}", "wrong_value"),
        ("8/(3-8/3) = 25", "wrong_value"),
        ("3+3+8+8 = 8*3 = 24", "wrong_value"),
        ("24", "wrong_numbers"),
        ("8/(03-8/3)", "wrong_numbers"),
        ("8.5/(3-8/3)", "wrong_numbers"),
        ("9" * 9000, "wrong_numbers"),
        ("sqrt(8*8)*sqrt(3*3)", "operator_not_allowed"),
        (r"\sqrt{8*8*3*3}", "operator_not_allowed"),
        ("3²+8+8-3", "operator_not_allowed"),
        ("pow(3, 3)-8%8", "operator_not_allowed"),
        ("8/(3-8/3]", "unreadable"),
        ("3 3 8 8", "unreadable"),
        (r"\boxed{8/(3-8/3)", "unreadable"),
        (r"\frac{8}+3", "unreadable"),
        ("__import__('os').system('x')", "unreadable"),
        (None, "unreadable"),
        ("(" * 200 + "8/3" + ")" * 200, "wrong_numbers"),
        ("(" * 201 + "8/3" + ")" * 201, "unreadable"),
        ("-" * 9000 + "1", "unreadable"),
        ("+".join("1" * 101), "unreadable"),
        ("8/(3-8/3)" + " " * 10_000 + "+1", "unreadable"),
        ("x" * 999_000 + "<answer>8/(3-8/3)</answer>", None),
        ("x" * 1_000_000 + "<answer>8/(3-8/3)</answer>", "unreadable"),
        (r"\boxed{" * 100_000, "unreadable"),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_notation_and_limits(answer, reason):
    assert fourops.check(answer, [3, 3, 8, 8], 24).reason == reason


def test_the_value_is_exact():
    assert fourops.check("7*7/2*1", [1, 2, 7, 7], 24).value == Fraction(49, 2)
    assert fourops.check("7/2 = 3.5", [7, 2], "3.5").correct
    assert fourops.check("-7/2 = (0-7)/2", [0, 7, 2], "-7/2").correct


def test_minuses_go_anywhere_only_with_all_four_operators():
    assert fourops.check("5*-(1-5)", [1, 5, 5], 20, negation=True).correct
    assert fourops.check("5+-1", [1, 5], 4, negation=True, ops="+").reason == "operator_not_allowed"


@for_all(rule_sets, st.lists(small_numbers, min_size=1, max_size=3), st.data(), quick=30, most=150)
def test_it_passes_exactly_the_solutions(rules, numbers, data):
    loose = brute_force.all_trees(numbers, use="any", concat=True, negation=True)
    strict = brute_force.all_trees(numbers, **rules)
    candidates = sorted(loose, key=repr)
    for tree in data.draw(st.lists(st.sampled_from(candidates), min_size=20, max_size=20)):
        signs = data.draw(st.sampled_from(["+-*/()", "+−×÷[]", "＋－＊／（）", "+-x:{}"]))
        answer = spell(tree).translate(str.maketrans("+-*/()", signs))
        assert fourops.check(answer, numbers, loose[tree], **rules).correct == (tree in strict)
        assert not fourops.check(answer, numbers, loose[tree] + Fraction(1, 10**30), **rules)


def spell(tree):
    if isinstance(tree, int):
        return str(tree)
    return f"(-{tree[1]})" if tree[0] == "neg" else f"({spell(tree[1])} {tree[0]} {spell(tree[2])})"


PIECES = [
    *"0138.+-*/()[]{}=^!x:,$ ²٣\\",
    r"\frac",
    r"\boxed{",
    r"\left",
    "<answer>",
    "</answer>",
    "sqrt",
]


@for_all(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join), quick=100, most=1000
)
def test_it_never_raises(answer):
    assert fourops.check(answer, [3, 8], 24, negation=True).as_dict()["reason"] in REASONS
