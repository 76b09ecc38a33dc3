"""Finding the answer in a reply, and answers given as steps. The cases are model-labelled."""

import subprocess
import sys

import brute_force
import numpy as np
import pytest
from clocks import time_up_after
from hypothesis import assume
from hypothesis import strategies as st
from support import ENDLESS, as_keywords, cases, cli, for_all, rule_sets, small_numbers

import fourops

RIGHT = "(1+3)*(2+4)"
WRONG = "1+2+3+4"


@pytest.fixture(autouse=True)
def patient_search(monkeypatch):
    """On a busy machine, the usual second could leave "no solution" undecided."""
    monkeypatch.setattr("fourops.apps.grading.answers._SECONDS", 120)


@pytest.mark.parametrize("case", cases("replies.jsonl"), ids=lambda case: ascii(case["answer"]))
def test_the_shared_replies(case):
    check = fourops.check(case["answer"], **as_keywords(case["args"]))
    assert (check.reason, check.step) == (case["reason"], case.get("step"))
    if "found_in" in case:
        assert check.found_in == case["found_in"]


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        (f"**Final Answer:** {RIGHT} = **24**", "label"),
        (f"### Final Answer\n\n\\[\n{RIGHT} = 24\n\\]\nEach number is used once.", "label"),
        (f"Answer:\n```python\n{RIGHT}\n```", "label"),
        (f"Final Answer: The final answer is ${RIGHT}$. I hope it is correct.", "label"),
        (f"The answer is {RIGHT}, which equals 24 and uses 1, 2, 3 and 4.", "label"),
        (f"Answer: {RIGHT}\nI checked that the answer is correct.", "label"),
        (f"Answer: {RIGHT}\nCheck the expression: 4*6 = 24", "label"),
        (f"Answer: {WRONG}\nNo, wait.\nAnswer: {RIGHT}", "label"),
        (f"Answer: {RIGHT} (each number once)", "label"),
        (f"Answer: {RIGHT}\n= 4*6\n= 24", "label"),
        (f"The solution is:\n{RIGHT} = 24\nThis uses each number once.", "text"),
        (f"答案是：{RIGHT}＝24。", "label"),
        (f'```json\n{{\n "answer": "{RIGHT}",\n "tries": 3\n}}\n```', "label"),
        (f"{{'thought': 'try 1+2', 'equation': '{RIGHT}'}}", "label"),
        (f'{{"answer": 24, "expression": "{RIGHT}"}}', "label"),
        ('{"answer": "\\\\frac{4}{1} \\\\times 2 \\\\times 3"}', "label"),
        ('{"answer": "4 \\times 1 \\times 2 \\times 3"}', "label"),
        ('{"answer": ["1+3=4", "2+4=6", "4*6=24"]}', "label"),
        ("Answer:\n1+3=4\n2+4=6\n4*6=24", "label"),
        ("Answer: 1+3=4, 2+4=6, 4*6=24", "label"),
        (f"#### Step 1\nAdd them.\n#### Step 2\nSo we get {RIGHT} = 24!", "text"),
        (f"The expression is {WRONG} = 10, too small.\nTry {RIGHT} = 24", "text"),
        (f"{WRONG} = 10\n{RIGHT} = 24", "text"),
        (f"Ideas:\n- {WRONG} = 10\n- {RIGHT} = 24 ✓", "text"),
        (f"{RIGHT} = 24\nThe answer is 24.", "text"),
        (f"{RIGHT} = 24\nSo the result is \\boxed{{24}}.", "text"),
        (f"To make 24: {RIGHT}", "text"),
        (f"It seemed impossible, but {RIGHT} = 24.", "text"),
        (f"try {WRONG} \\boxed{{{WRONG}}}</think>{RIGHT}</s>", "text"),
        (f"{RIGHT}<｜end▁of▁sentence｜>", "text"),
        (f'"{RIGHT}"', "text"),
        (f"={RIGHT}", "text"),
        (f"{RIGHT} = 4! = 2^3*3 = sqrt(576)", "text"),
        ("1 times 2 times 3 times 4", "text"),
        (f"x = {RIGHT}", "text"),
        (f"Answer: <{RIGHT}>", "label"),
        (f"Answer: {RIGHT}. This is 1 of 3 ways.", "label"),
        ("['1*2=2', '2*3=6', '6*4=24']", "steps"),
        ("a) 1*2=2\nb) 2*3=6\nc) 6*4=24", "steps"),
        (f"Here is one:\n{RIGHT} = 24\nEach number is used once.\nHope this helps!", "text"),
        (f"1) {RIGHT}", "text"),
        (f"No number is used twice: {RIGHT} = 24", "text"),
        (f"Attempt 2 -\n{RIGHT}", "text"),
        (f"{RIGHT} = 24. Add 1 point.", "text"),
        ("1*2*3*4,24", "text"),
        (f'{{"steps": [{{"sum": "1+3", "result": 4}}], "answer": "{RIGHT}"}}', "label"),
        (f"A: {RIGHT}", "label"),
        (f'{{"finalAnswer": "{RIGHT}"}}', "label"),
        (f"<final_answer>\n{RIGHT}\n</final_answer>", "tag"),
        (f"Use {RIGHT} to get 24.", "text"),
        (f"Answer: {RIGHT}\nThis gives 4*6 = 24.\nTotal: 4 numbers", "label"),
        ("So (1+3) *\n(2+4) = 24", "text"),
        ("目标是24，(1加3)乘以(2加4)等于24", "text"),
        ("1) 1+3=4 2) 2+4=6 3) 4*6=24", "steps"),
        ("1x2=2, x3=6 then x4=24", "steps"),
        ("+ 1+3=4\n+ 2+4=6\n+ 4*6=24", "steps"),
        ("1+3=4\\n2+4=6\\n4*6=24", "steps"),
        (["1+3=4", "2+4=6", "4*6=24", "Answer: 24"], "steps"),
        ([{"role": "model", "parts": [{"text": WRONG, "thought": True}, {"text": RIGHT}]}], "text"),
        ([{"role": "assistant", "content": [{"type": "output_text", "text": RIGHT}]}], "text"),
        ([{"type": "human", "content": WRONG}, {"type": "ai", "content": RIGHT}], "text"),
        ({"choices": [{"message": {"role": "assistant", "content": RIGHT}}]}, "text"),
        ("So Ax2x3x4 = 24", "text"),
        (f"<think>hm <answer>{RIGHT}</answer>", "tag"),
        (f"<answer>The equation is {RIGHT} = 24.</answer>", "tag"),
        ("<answer>\n1+3=4\n2+4=6\n4*6=24\n</answer>", "tag"),
        (f"\\boxed{{{RIGHT}}} = \\boxed{{24}}", "box"),
        (f"So x = \\boxed{{{RIGHT}}} = 24.", "box"),
        ("1. 1+3=4\n2. 2+4=6\n3. 4*6=24\nDone!", "steps"),
        ("- 1+3=4\n- 2+4=6\n- 4*6=24", "steps"),
        ("Step 1: 1+3=4 (left: 2, 4, 4)\n\nStep 2: 2+4=6 [left: 4 6]\n\nStep 3: 4*6=24", "steps"),
        ("First 1 plus 3 is 4, then 2 + 4 gives 6, and 4 x 6 = 24.", "steps"),
        ("1+3=4 -> 2+4=6 -> 4*6=24", "steps"),
        ("1+3=4 2+4=6 4*6=24", "steps"),
        ("1+3=4,2+4=6,4*6", "steps"),
        ("4=1+3; 6=2+4; 24=4*6", "steps"),
        ("2*3=6*4=24*1=24", "steps"),
        ("1/2=0.5, 3/0.5=6, 6*4=24", "steps"),
        ("1/2 = 1/2, 3 / 1/2 = 6, 6*4 = 24", "steps"),
        ("1+2=3, 3+3=6, 6+4=10. Too small, try again:\n1+3=4\n2+4=6\n4*6=24", "steps"),
        (
            "\\begin{align*}\n1+3 &= 4 \\\\\n2+4 &= 6 \\\\\n4 \\times 6 &= 24\n\\end{align*}",
            "steps",
        ),
        ("1+3=4\n2+4=6\n4*6=\\boxed{24}", "steps"),
        (["1+3=4", "2+4=6", "4*6=24"], "steps"),
        ([{"role": "user", "content": WRONG}, {"role": "assistant", "content": RIGHT}], "text"),
        (np.array([{"role": "assistant", "content": [{"type": "text", "text": RIGHT}]}]), "text"),
    ],
    ids=lambda value: ascii(value)[:60],
)
def test_a_right_answer_is_found(reply, place):
    check = fourops.check(reply, [1, 2, 3, 4], 24)
    assert (check.reason, check.found_in) == (None, place)
    assert fourops.check(check.expression, [1, 2, 3, 4], 24).correct


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"25 = \\boxed{{{RIGHT}}}", "wrong_value"),
        (f"$\\boxed{{{RIGHT}}}$, which is 25", "wrong_value"),
        (f"<answer>{RIGHT}</answer> = 25", "wrong_value"),
        (f"<answer>{RIGHT}</answer> So \\boxed{{25}}", "wrong_value"),
        (f"<answer>{RIGHT}</answer> The answer is 25.", "wrong_value"),
        (f"{RIGHT}\nAnswer: 25", "wrong_value"),
        (f"{RIGHT} = \\boxed{{25}}", "wrong_value"),
        (f"Answer: {RIGHT} equals 25", "wrong_value"),
        (f"Answer: {RIGHT} (= 25)", "wrong_value"),
        (f"Answer: {RIGHT} (which is 25)", "wrong_value"),
        (f"Answer: {RIGHT}\n= 25", "wrong_value"),
        (f"So {RIGHT} = 24,5", "wrong_value"),
        (f'{{"formula": "{RIGHT}", "result": 25}}', "wrong_value"),
        (f"The answer is {RIGHT} and not {WRONG}", "unreadable"),
        (f"The answer is not {RIGHT}", "unreadable"),
        (f"{RIGHT} = 5!", "wrong_value"),
        (f"{RIGHT} = 9^9^9^9", "wrong_value"),
        (f"{RIGHT} = 24 % 5", "wrong_value"),
        (f"Answer: {WRONG} or {RIGHT}", "wrong_value"),
        (f"Answer: {RIGHT} or {WRONG}", "wrong_value"),
        (f"{RIGHT} = 24\nAnswer: {WRONG}", "wrong_value"),
        (f"<answer>{WRONG}</answer> \\boxed{{{RIGHT}}}", "wrong_value"),
        (f"Answer: {RIGHT} plus 1", "wrong_numbers"),
        (f"{RIGHT} <answer>24</answer>", "wrong_numbers"),
        ("Answer: 24", "wrong_numbers"),
        ("4+4=8, 1+3=4, 2+4=6, 4*6=24", "wrong_numbers"),
        ("1/2=0.5, 0.4*60=24", "wrong_numbers"),
        ("1+3=5\n2+4=6\n5*6=24", "wrong_step"),
        ("1+2=4*3=12", "wrong_step"),
        (f"Answer: {RIGHT} squared", "operator_not_allowed"),
        (f"Answer: - {RIGHT}", "operator_not_allowed"),
        ("Answer: **1**2*3*4**", "operator_not_allowed"),
        ("2^3=8, 4-1=3, 8*3=24", "operator_not_allowed"),
        (f"Answer: {RIGHT} is not 24", "unreadable"),
        (f"Answer: sin({RIGHT})", "unreadable"),
        (f"Answer: {RIGHT} * y", "unreadable"),
        (f"Answer: pi + {RIGHT}", "unreadable"),
        (f"Answer: {RIGHT}\nFinal answer: I do not know", "unreadable"),
        (f"I tried {RIGHT}.\nI give up.", "unreadable"),
        (f"<think>Answer: {RIGHT}</think>", "unreadable"),
        ([{"role": "user", "content": RIGHT}], "unreadable"),
        ([WRONG, RIGHT], "unreadable"),
        (f"<answer>half of {RIGHT}</answer>", "unreadable"),
        (f"Answer: {RIGHT}, then subtract 2", "unreadable"),
        (f"I tried {RIGHT} but that doesn't work", "unreadable"),
        ("Answer: 1*2*3*4½", "unreadable"),
        ("Answer: 1*2*3*4,5", "wrong_value"),
        ("Answer: 0,1*2*3*4", "wrong_numbers"),
        (f"{WRONG} = 24 is impossible", "unreadable"),
        (f"答案: {RIGHT} 加 1", "wrong_numbers"),
        (f"So 1 +\n{RIGHT}", "wrong_numbers"),
        (f"Answer: {RIGHT}\n+ 1", "wrong_numbers"),
        (f"{RIGHT}, giving 25", "wrong_value"),
        (f"25 is {RIGHT}", "wrong_value"),
        (f"{RIGHT} 等于 25", "wrong_value"),
        (f"[THINK]\\boxed{{{RIGHT}}}[/THINK]{WRONG}", "wrong_value"),
        (f"<|begin_of_thought|>Answer: {RIGHT}<|end_of_thought|>{WRONG}", "wrong_value"),
        (f"{RIGHT}, but I doubt it.", "unreadable"),
        ({"type": "reasoning", "text": RIGHT}, "unreadable"),
        ("No answer given", "unreadable"),
        ("There is no way to know", "unreadable"),
        ("No solution found yet", "unreadable"),
        ("This seems impossible. Let me keep trying.", "unreadable"),
        ("Error: host unreachable", "unreadable"),
        (f"{WRONG} = 24, and it is impossible otherwise", "wrong_value"),
        ("You can't get 24.\nSorry!", "has_solution"),
        ("It is not impossible.", "unreadable"),
        ("Is there no solution?", "unreadable"),
        ("I can't find a solution.", "unreadable"),
        (f"{WRONG} = 10\n1*2+3*4 = 14\nSo it cannot be done.", "has_solution"),
        (f"No solution; the closest is {WRONG} = 10", "has_solution"),
        ("\\boxed{\\text{No solution}}", "has_solution"),
        ("<answer>None</answer>", "has_solution"),
    ],
    ids=lambda value: ascii(value)[:60],
)
def test_a_wrong_answer_is_not_passed(reply, reason):
    assert fourops.check(reply, [1, 2, 3, 4], 24).reason == reason


@pytest.mark.parametrize("place", ["tag", "box", "label"])
def test_extract_accepts_one_place(place):
    forms = {"tag": "<answer>{}</answer>", "box": "\\boxed{{{}}}", "label": "Answer: {}"}
    others = "\n".join(form.format(WRONG) for name, form in forms.items() if name != place)

    def reason(reply):
        return fourops.check(reply, [1, 2, 3, 4], 24, extract=place).reason

    assert reason(forms[place].format(RIGHT) + "\n" + others) is None
    assert reason(others) == reason(RIGHT) == "unreadable"
    assert reason(f"{RIGHT} = " + forms[place].format(24)) is not None


def test_the_first_bad_step_is_named_in_plain_words():
    def message(working):
        return fourops.check(working, [8, 3, 4, 4], 24).message

    assert message("8-3=5, 5x4=21, 21+4=24") == "in step 2, 5*4 is 20, not 21"
    assert message("8-3=5, 5x4=20, 20+3=23") == (
        "in step 3, there is no 3 to use; the numbers left are 20 and 4"
    )
    assert message("8*3=24, 4-4=0") == "the steps end with 24 left over; use every number"


@pytest.mark.parametrize(
    ("working", "puzzle", "reason"),
    [
        ("25+50=75, 75+3=78", "25 50 75 3 = 78", None),
        ("25+50=76, 75+3=78", "25 50 75 3 = 78", "wrong_step"),
        ("25*40=1,000, 1,000-3=997", "25 40 75 3 = 997", None),
        ("25*4=100\n100+3=103\n25*4+3=103", "25 4 75 3 = 103", None),
        ("Answer:\n25*4=100\n100+3=103", "25 4 75 3 = 103", None),
        ("25*4=100, 100+4=104", "25 4 75 3 = 104", "wrong_numbers"),
        ("Try 25*4=100.\nAnswer: 75", "25 4 75 3 = 75", None),
    ],
)
def test_steps_that_leave_numbers_unused(working, puzzle, reason):
    assert fourops.check(working, puzzle, game="countdown").reason == reason


def test_steps_keep_to_a_fixed_order_and_to_no_brackets():
    assert fourops.check("2*3=6, 1+6=7", "1 2 3 = 7", game="komachi").correct
    assert fourops.check("2*3=6, 6+1=7", "1 2 3 = 7", game="komachi").reason == "wrong_order"
    assert fourops.check("1+2=3, 3*3=9", "1 2 3 = 9", game="komachi").step == 2


@for_all(rule_sets, st.lists(small_numbers, min_size=2, max_size=4), st.data(), quick=25, most=120)
def test_whatever_explain_prints_is_correct(rules, numbers, data):
    solutions = brute_force.all_trees(numbers, **rules)
    trees = sorted((tree for tree in solutions if not isinstance(tree, int)), key=repr)
    assume(trees)
    for tree in data.draw(st.lists(st.sampled_from(trees), min_size=5, max_size=5)):
        lines = fourops.explain(
            brute_force.printed(tree), data.draw(st.sampled_from(["ascii", "unicode", "latex"]))
        )
        working = data.draw(st.sampled_from(["\n", ", ", "; "])).join(lines)
        assert fourops.check(working, numbers, solutions[tree], **rules).correct, working
        assert not fourops.check(working, numbers, solutions[tree] + 1, **rules).correct


@pytest.mark.parametrize(
    ("puzzle", "format"),
    [
        ("3 3 8 8 24", "ascii"),
        ("3 3 8 8 24", "rpn"),
        ("1 5 5 5 24", "latex"),
        ("--game countdown 25 50 75 100 3 6 103", "unicode"),
        ("--game komachi", "ascii"),
        ("1 1 1 1 24", "ascii"),
    ],
)
def test_the_whole_output_of_solve_is_correct(puzzle, format):
    printed = cli(f"solve {puzzle} --explain --backend search --format {format}").stdout
    assert fourops.check(printed, **as_keywords(puzzle.split())).correct, printed


def test_no_solution_may_be_undecided():
    with time_up_after(100):
        done = cli("check impossible", ENDLESS)
    assert (done.returncode, "undecided" in done.stdout) == (3, True)
    assert fourops.check("no solution", [1] * 30, 7).reason == "undecided"


def test_only_no_solution_loads_the_search():
    code = (
        "import sys, fourops.rewards\n"
        "loaded = lambda: list({'fourops.search', 'z3', 'ortools'} & set(sys.modules))\n"
        "fourops.check('Answer: 1+2=3, 3*3=9', '1 2 3 9'); print(loaded())\n"
        "fourops.check('no solution', '1 2 3 9'); print(loaded())"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[]\n['fourops.search']\n", done.stderr


def test_messages_name_the_mend():
    assert "`negation`" in fourops.check("-1+5*5", "1 5 5 24").message
    assert "--negation" in cli("check -1+5*5 1 5 5 24 --json").stdout
    assert cli("check (8-3)x4+4=24 8 3 4 4").returncode == 2
    assert cli("check (8-3)x4+4=24 8 3 4 24").returncode == 1


PIECES = [
    *"123468=+-*/(),;:.!^\n x{}[]\"'KA",
    *("24", " = ", "Answer:", "the answer is ", "####", "\\boxed{", "<answer>", "</answer>"),
    *("<think>", "</think>", '"formula": ', "(left: 4)", " is ", "Step 1:", "**", "->", "try "),
    *("1+3=4", "2+4=6", "4*6=24", RIGHT, "0", "0.5", "\\frac", "sqrt", "\\\\", "²"),
    *(" to get ", "half of ", "加", "1) ", " then ", "\nResult: ", "\nSorry", "no way", "[THINK]"),
]


@for_all(
    st.lists(st.sampled_from(PIECES), max_size=16).map("".join),
    st.sampled_from(["all", "any"]),
    quick=100,
    most=1000,
)
def test_any_reply_gets_a_verdict_and_only_a_solution_passes(reply, use):
    check = fourops.check(reply, [1, 2, 3, 4], 24, use=use)
    assert check.message
    if check.correct:
        assert fourops.check(check.expression, [1, 2, 3, 4], 24, use=use).correct


@pytest.mark.parametrize(
    ("reply", "is_correct"),
    [
        (r"1 + \boxed{8*3}", False),
        (r"So it is $2 \times \left(\boxed{8*3}\right)$", False),
        (r"Answer: 1 - \boxed{8*3}", False),
        (r"$\boxed{8*3} / 2$", False),
        ("8*3 | 1", False),
        ("Answer: 8*3|1", False),
        (r"Attempt 2 - \boxed{8*3}", True),
        ("Step 1\n- \\boxed{8*3}", True),
        (r"1. \boxed{8*3} - all numbers are used", True),
        ("\\boxed{8*3}\n- 2", False),
        ("\\boxed{8*3}\n- 2 numbers are used", True),
        (r"8 * \boxed{3} = 24", False),
        ("8*3 | 24", True),
        ("| 8*3 | 1 |", True),
        ("8*3 = 24 | 1", True),
    ],
)
def test_an_answer_is_no_part_of_a_longer_expression(reply, is_correct):
    assert fourops.check(reply, [3, 8], 24).correct == is_correct
