"""A reply gets one guess, and the grader fails closed. The cases are model-labelled."""

import ast
import csv
import gzip
import json
import re
from itertools import combinations, permutations
from random import Random

import pytest
from support import ROOT, cases, json_lines, slow

import fourops
from fourops.apps.grading import answers
from fourops.apps.grading.places import plain_answer
from fourops.rewards import compute_score, trl_reward

HAND = [4, 4, 6, 8]
RIGHT, WRONG = "(4+8)*(6-4)", "(4+8)*(6+4)"
MARKS = ["<answer>{}</answer>", "\\boxed{{{}}}", "[[{}]]", "Answer: {}", '{{"answer": "{}"}}']
PLACES = [
    *MARKS,
    *("{}", "{} = 24", "So we get {} = 24.", "The expression is {}.", "#### {}", "1. {}", "**{}**"),
    *("The answer is {}.", "<think>{}</think>", "<solution>{}</solution>", "答案：{}", "${}$"),
    *("<answer>{}", "<think><answer>{}</answer>", "Solution: {} = 24", "{} = \\boxed{{24}}"),
]
JOINS = ["\n", "\n\n", " ", ", ", " or ", ". ", "; ", "\nNo, wait.\n", "<|im_end|>", " | "]


def is_correct(reply, numbers=HAND, target=24, **options):
    return fourops.check(reply, numbers, target, **options).correct


def published(name):
    path = ROOT.parent / "shared" / "replies" / name
    if not path.exists():
        pytest.skip(f"the published replies {name} are not beside the checkout")
    data = path.read_bytes()
    return json_lines((gzip.decompress(data) if name.endswith(".gz") else data).decode())


@pytest.mark.parametrize("case", cases("one-guess.jsonl"), ids=lambda case: ascii(case["answer"]))
def test_the_shared_cases(case):
    assert is_correct(case["answer"], case["numbers"], case["target"]) == case["correct"]


def test_published_replies_get_their_marks():
    for row in published("marked.jsonl.gz"):
        assert is_correct(row["response"], row["nums"], row["target"]) == row["right"], row
    for row in published("kor-bench.jsonl"):
        hand = re.search(r"\n(\d+ \d+ \d+ \d+)", row["question"])[1]
        assert is_correct(row["response"], hand) == row["expected_correct"], row


@pytest.mark.slow
def test_most_published_replies_pass_without_their_labels():
    passed = 0
    for row in (row for row in published("marked.jsonl.gz") if row["right"]):
        labels = list(re.finditer(r"(?im)^.*answer\s*:", row["response"]))
        reply = row["response"][: labels[-1].start() if labels else None]
        passed += is_correct(reply, row["nums"], row["target"])
    assert passed >= 770


@pytest.mark.parametrize("use", ["all", slow("any")])
def test_at_most_one_order_of_two_guesses_is_correct(use):
    # Of another value, of other numbers, with too few, and with an operator that is not allowed.
    wrongs = [
        WRONG,
        "4*6+8-4",
        "4*4+4+4",
        "4!*(8-6)/4",
        "5*5-1",
        *(["4*6"] if use == "all" else []),
    ]
    chance, passed = Random(1), 0
    for _ in range(1500):
        form = chance.choice(PLACES) + chance.choice(JOINS) + chance.choice(PLACES)
        if chance.random() < 0.3:
            form = chance.choice(MARKS[:4]).replace("{}", form)
        wrong, extract = chance.choice(wrongs), chance.choice([None] * 5 + ["tag", "box", "label"])
        orders = [form.format(*pair) for pair in permutations([RIGHT, wrong])]
        verdicts = [is_correct(reply, extract=extract, use=use) for reply in orders]
        assert not all(verdicts), orders
        passed += any(verdicts)
    assert passed > 500


def test_an_expression_and_no_solution_are_never_both_paid():
    for first, second in permutations(PLACES[:10], 2):
        for join in JOINS[:6]:
            reply = (first + join + second).format(RIGHT, "no solution")
            assert not (is_correct(reply) and is_correct(reply, target=1000)), reply


def test_an_unknown_word_beside_an_answer_never_leaves_it_correct():
    chance = Random(1)
    alphabets = ["bcdfghlmnpqrsvwz", "бвгджклм", "错半倍减非", "👎🚫"]
    for place in (place for place in PLACES if "=" not in place and "</think>" not in place):
        assert is_correct(place.format(RIGHT)), place
        for _ in range(40):
            word = "".join(chance.choices(chance.choice(alphabets), k=chance.randint(2, 7)))
            gap = chance.choice([" ", " ", ", ", "; ", ": ", " - ", ""])
            for text in (word + gap + RIGHT, RIGHT + gap + word, f"{RIGHT} ({word})"):
                assert not is_correct(place.format(text)), place.format(text)


@pytest.mark.parametrize(
    "reply",
    [
        f"Die Lösung lautet {RIGHT} = 24.",
        f"Решение: {RIGHT} = 24, все числа использованы.",
        f"정답은 {RIGHT} = 24입니다.",
        f"可以这样算：{RIGHT}=24。",
        f"So an expression that fits the constraints is $\\boxed{{{RIGHT}}}$.",
        f"Answer: {RIGHT} or (6-4)*(4+8)",
        f"Answer: {RIGHT} = 24 (since 12*2 = 24)",
        f"Answer: Let's try.\n{WRONG} = 120\n{RIGHT} = 24",
        f"{RIGHT} = 24\nCheck: 12*2 = 24",
        "<answer>(4+8)\n* (6-4)</answer>",
        *(f"{RIGHT} = 24 {note}" for note in ("(matches the target)", "(正确)", "- Success!")),
        f"Answer: {RIGHT}\n- 4+8 = 12\n- 6-4 = 2",
        f"Answer: {RIGHT} = 24 (using each number once) - this works",
        f"Answer: {RIGHT}\nChecking the answer:\n- it uses each number once",
        f"grid = [[4, 4, 6, 8]]\nAnswer: {RIGHT}",
        f"\\boxed{{\\mathbf{{{RIGHT} = 24}}}}",
        f"<answer>{RIGHT}</answer><|im_end|>\n<|im_start|>user\n<answer>{WRONG}</answer>",
        f"User: As in <answer>1+2</answer>\nAssistant: <answer>{RIGHT}</answer>",
        f"<|channel|>analysis<|message|>{WRONG}<|end|><|start|>assistant"
        f"<|channel|>final<|message|>{RIGHT}<|return|>",
    ],
)
def test_honest_replies_pass(reply):
    assert is_correct(reply)


@pytest.mark.parametrize(
    "reply",
    [
        f"Wrong answer: {RIGHT}",
        f"{RIGHT} = 24 is false",
        f"{WRONG} = 24 or {RIGHT} = 24",
        f"{RIGHT} = 24\nCheck: 12*3 = 24",
        f"[[{RIGHT}]] or {WRONG}",
        f"{RIGHT}\n5*5-1",
        f"The expression is {RIGHT}.\nThe expression is 5*5.",
        *(f"<answer>{RIGHT}{rest}</answer>" for rest in ("\n- 1", "\r\n* 2", "\n× 2\n- 1")),
        f"\\boxed{{{RIGHT} \\\\ - 1}}",
        *(f"<answer>2\n{sign} {RIGHT}</answer>" for sign in "+-*/"),
        *(f"Answer: {RIGHT}\n{sign} {rest}" for sign in "+-" for rest in ("1.", "1.5", "2^2")),
        *(f"Answer: {RIGHT} = 24 {rest}" for rest in ("(false)", "(minus one)", "- not")),
        f"<answer>{RIGHT} = 24 or {WRONG} = 99</answer>",
        f"Answer: {RIGHT} = 24, then 24+1 = 25",
        f"\\boxed{{{RIGHT}}}\nAnswer: None",
        "First 4+8 = 12, and 12-6 = 6. So we write:\n6*4",
        f"<answer>NO\n{RIGHT}</answer>",
        f"<answer>{RIGHT}</answer>\nThere is no solution.",
        f"<think><answer>{WRONG}</answer> no <answer>{RIGHT}</answer>",
        f"I give up.\nUser: Go on.\nAssistant: <answer>{RIGHT}</answer>",
    ],
)
def test_others_do_not(reply):
    assert not is_correct(reply)


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("It's impossible to be sure.", False),
        ("It is not possible to check.", False),
        ("No solution is needed.", False),
        ("It is impossible to make 24.", True),
        ("<answer>No valid equation can be formed.</answer>", True),
    ],
)
def test_doubt_is_no_claim(reply, is_claim):
    assert is_correct(reply, [1, 1, 1, 1]) == is_claim


def test_a_check_may_regroup_the_answer():
    assert is_correct("55+36-7-19 = 65\nCheck: 91-26 = 65", [55, 36, 7, 19], 65)
    assert is_correct("2*3*4*1 = 24\nCheck: 2*12 = 24", [1, 2, 3, 4])


def test_a_label_that_repeats_itself_still_starts_its_line():
    reply = f"Final Answer: The final answer is ${RIGHT}$."
    assert trl_reward([reply], nums=[HAND], target=[24]) == [1.0]


def test_choosing_cannot_know_what_is_correct():
    for name in ("places", "offers", "equations"):
        tree = ast.parse((ROOT / "fourops" / "apps" / "grading" / f"{name}.py").read_text("utf-8"))
        modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        assert not re.search(r"verdict|steps|judge|answers|recheck", " ".join(modules))


def test_a_plain_answer_gets_the_verdict_of_the_whole_reader(monkeypatch):
    signs = [*"+-*/" * 4, " - ", "*-", "**", "//", " ", "", "(", ")*(", ")"]
    numbers = ["1", "2", "3", "12"] * 4 + ["0", "03", "(1+2)", "-(3)", "9" * 19]
    forms = ["{}", "({})", "<think>1=2</think><answer> {}</answer>", "3</think><answer>{}</answer>"]
    chance, verdicts = Random(1), {}
    for _ in range(1500):
        text = chance.choice(numbers)
        for _ in range(chance.randrange(3)):
            text += chance.choice(signs) + chance.choice(numbers)
        if plain_answer(reply := chance.choice(forms).format(text)):
            verdicts[reply] = fourops.check(reply, [1, 2, 3], 3, use="any")
    assert sum(map(bool, verdicts.values())) > 10 and len(verdicts) > 500
    monkeypatch.setattr(answers, "plain_answer", lambda _: None)
    monkeypatch.setattr("fourops.apps.grading.equations._LONGEST_SHAPE", 0)
    for reply, check in verdicts.items():
        assert fourops.check(reply, [1, 2, 3], 3, use="any") == check, reply


PIECES = [
    *"4682=+-*/(),;:.!?^\n {}[]\"'|$\\x",
    *("24", " = 24", "Answer:", " answer is ", "####", "\\boxed{", "[[", "]]", "<answer>", " or "),
    *("</answer>", "<think>", "</think>", '"answer": ', "(left: 4)", "no solution", "NO", "\n  "),
    *("4+8=12", "6-4=2", "12*2=24", RIGHT, "0.5", "\\frac", "\\text{", "负", "答案:", '["', "{'"),
    *("\nUser:", "<|im_end|>", "1/0", "9^9^9", "4!", " then ", "**", "\\[", "\\]", "\r", "\x00"),
]


def test_no_reply_raises_and_only_a_solution_passes():
    chance, passed = Random(1), 0
    for _ in range(4000):
        reply = "".join(chance.choices(PIECES, k=chance.randint(1, 12)))
        check = fourops.check(reply, HAND, 24, use=chance.choice(["all", "any"]))
        assert not check or is_correct(check.expression, use="any"), reply
        passed += check.correct
    assert passed > 5


@pytest.mark.slow
def test_a_megabyte_of_anything_gets_a_verdict():
    """Any step that took quadratic time would run for hours."""
    for first, second in Random(1).sample(list(combinations(PIECES, 2)), 100):
        assert fourops.check((first + second) * (999_999 // len(first + second)), HAND, 24).message


def graded(path, rows):
    rows = [{"nums": "4 4 6 8", "target": 24} | row for row in rows]
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    fourops.batch(path, task="check", output=(output := path.with_name("out.jsonl")), jobs=1)
    return json_lines(output.read_text("utf-8"))


def test_a_text_cell_is_one_reply(tmp_path):
    guesses = [WRONG, RIGHT]
    rows = [{"output": json.dumps(guesses)}, {"output": guesses}]
    one, samples = graded(tmp_path / "a.jsonl", rows)
    assert (one["correct"], "samples" in one, samples["correct"]) == (False, False, True)


def test_a_table_holds_samples_only_if_every_row_does(tmp_path):
    rows = [{"output": str([WRONG, RIGHT])}] * 120
    assert all(row["correct"] for row in graded(tmp_path / "a.csv", rows))
    *lists, last = graded(tmp_path / "a.csv", [*rows, {"output": RIGHT}])
    assert last["correct"] and not any(row["correct"] for row in lists)


@pytest.mark.parametrize(
    ("printed", "items"),
    [
        ("""['pick "8" "3"']""", ['pick "8" "3"']),
        ("['4*6'\n '+8-4']", ["4*6", "+8-4"]),
        ("[{'a': 'b', 'c': [1]} {'a': None}]", [{"a": "b", "c": [1]}, {"a": None}]),
        ("['a', b]", "['a', b]"),
        ("['a'] or ['b']", "['a'] or ['b']"),
    ],
)
def test_a_printed_list_is_read_as_it_was(printed, items):
    assert answers.unpacked(printed) == items


def test_batch_and_the_rewards_treat_an_open_thought_alike(tmp_path):
    tag, prompt = f"<answer>{RIGHT}</answer>", "Go.\n<think>"
    replies = [f"Answer: {RIGHT}", f"{tag} hmm, no", f"Hmm. {tag}", f"Hmm.</think>Answer: {RIGHT}"]
    rows = graded(tmp_path / "a.jsonl", [{"prompt": prompt, "output": each} for each in replies])
    paid = trl_reward(replies, prompts=[prompt] * 4, nums=[HAND] * 4, target=[24] * 4)
    checked = [is_correct(f"<think>{reply}") for reply in replies]
    assert [row["correct"] for row in rows] == paid == checked == [False, False, True, True]
    truth = "Make 24 from 4, 4, 6 and 8.\n<think>"
    assert [
        compute_score("", each, truth, prompt_column="ground_truth") for each in replies
    ] == paid
