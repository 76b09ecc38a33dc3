"""What touches an answer is read, or makes it unreadable. The cases are model-labelled."""

from random import Random

import pytest
from support import as_keywords, cases

import fourops

PLACES = [
    "{}",
    "Answer: {}",
    "So we use {}.",
    "The answer is ${}$.",
    "Let me think.\n\\[\n{}\n\\]",
    "<answer>{}</answer>",
    "\\boxed{{{}}}",
    "Thus $\\boxed{{{}}}$",
    "答案是{}。",
    '{{"answer": "{}"}}',
]
BEFORE = [*"-−~√∛¬!%^/πθ#@∫∑±<⌊2负", "...", "根号", "pi", "ln", "n**", "\\sqrt", "\\pi", "\\neg "]
AFTER = [
    *"~!%^²πθ°′'‰∞_#@⌋½in万❌",
    "...",
    "…",
    "的平方",
    "的一半",
    "pi",
    "(pi)",
    "**n",
    "\\pi",
    " π",
]
AFTER += ["<sup>2</sup>", "^\\circ", "\\ldots", "\\,\\pi", "\\%"]
ROUND = [
    ("\\frac{", "}{2}"),
    ("\\frac{2}{", "}"),
    ("\\sqrt{", "}"),
    ("\\sqrt{\n", "\n}"),
    ("2^{", "}"),
    ("\\overline{", "}"),
    ("\\sin\\left(", "\\right)"),
    ("f(", ")"),
    ("-(", ")"),
    ("(", ")!"),
    ("\\lfloor ", " \\rfloor^2"),
    ("", " n"),
    ("ln ", ""),
]


@pytest.mark.parametrize("case", cases("notation.jsonl"), ids=lambda case: ascii(case["answer"]))
def test_the_shared_notation(case):
    assert fourops.check(case["answer"], **as_keywords(case["args"])).correct == case["correct"]


def solutions():
    """Each of the strays changes a value of this size, and none is a given number."""
    dealt = fourops.generate(12, cards="3..9", size="2..4", targets="10..60", seed=1, jobs=1)
    return [(each.solutions[0], each.numbers, each.target) for each in dealt]


def test_a_stray_sign_against_a_right_answer_is_never_passed():
    chance, passed = Random(1), []
    for answer, numbers, target in solutions():
        for place in PLACES:
            assert fourops.check(place.format(answer), numbers, target), place
            strays = [sign + answer for sign in chance.sample(BEFORE, 12)]
            strays += [answer + sign for sign in chance.sample(AFTER, 12)]
            replies = map(place.format, strays)
            passed += [reply for reply in replies if fourops.check(reply, numbers, target)]
    assert passed == []


def test_a_box_must_be_the_whole_of_its_mathematics():
    passed = []
    # Beside LaTeX, a tilde is a space.
    strays = [
        *((sign, "") for sign in BEFORE if sign != "~"),
        *(("", sign) for sign in AFTER if sign != "~"),
        *ROUND,
    ]
    for answer, numbers, target in solutions()[:3]:
        for place in ("${}$", "So it is \\({}\\), as wanted.", "Hence\n\\[\n{}\n\\]\nDone."):
            assert fourops.check(place.format(f"\\boxed{{{answer}}}"), numbers, target)
            for before, after in strays:
                reply = place.format(f"{before}\\boxed{{{answer}}}{after}")
                passed += [reply] if fourops.check(reply, numbers, target) else []
    assert passed == []


@pytest.mark.parametrize(
    "reply",
    [
        "根号8*3=24",
        "8*3=24的平方",
        "8*3是错的",
        "$8*3 n$",
        "\\boxed{8*3 n}",
        "\\boxed{8*3} = 24\\pi",
        "$- \\boxed{8*3}$",
        "\\boxed{8*3}!",
        "\\boxed{8*3} squared",
        "So \\boxed{8*3}, squared.",
        "It is 2 times \\boxed{8*3}.",
        "It is 48 : \\boxed{8*3}.",
        "So 1 +\n$\\boxed{8*3}$ / 2",
        "\\[\n\\sqrt{\n8*3\n}\n\\]",
        "|8*3|",
        "~~8*3~~",
        "8*3 = 24 [2]",
        "8*3, so we made 25!",
        "8 3 * *",
        "2 8 3 *",
        "pow(8*3)",
        "pow(8*3, 1, 5)",
    ],
)
def test_these_are_not_passed(reply):
    assert not fourops.check(reply, [3, 8], 24)


@pytest.mark.parametrize(
    "reply",
    [
        "所以8×3=24",
        "可以用8*3得到24",
        "答案：8*3（每个数字用一次）",
        "答えは8*3です",
        "8*3 = 24... done",
        "Hmm... 8*3",
        "'8*3'",
        "**8*3**",
        "|8*3|24|",
        "$8~\\times~3~=~24$",
        "$8 times 3$",
        "So $8*3$ is it, and $24$ is made",
        "The answer is \\boxed{8*3}!",
        "It is $\\boxed{8*3}$!",
        "**\\boxed{8*3}** - done",
        "### \\boxed{8*3}",
        "It is *\\boxed{8*3}*.",
        "- \\boxed{8*3}\n- done",
        "\\[ \\Longrightarrow \\boxed{8*3} \\tag{1} \\]",
        "表达式8*3的结果是24",
        "The answer - \\boxed{8*3}",
        "\\[ \\therefore \\Large\\boxed{8*3} \\]",
        "\\boxed{8+3} \\boxed{8*3}",
        "$8*3=24$ $\\boxed{8*3}$",
        "(\\boxed{8*3} = 24)",
        "\\boxed{8*3} (each number once)",
        "\\boxed{8*3 \\text{ works}}",
        "\\begin{aligned} x &= \\boxed{8*3} \\\\ &= 24 \\end{aligned}",
        '{"answer": "$\\\\boxed{8*3}$"}',
        "8*3 = 24 \\{24\\}",
        "Answer: 8 3 * = 24",
    ],
)
def test_punctuation_and_layout_are_no_strays(reply):
    assert fourops.check(reply, [3, 8], 24)


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ("So 4/.444... + 4/4 = 10", 10),
        ("So 4/.4…+4/4", 10),
        ("4/.4\\ldots+4/4", 10),
        ("The answer is SQRT(4)+4+4+4.", 14),
        ("Answer: 4+math.sqrt(4)+4+4", 14),
        ("So Pow(4, pow(4, 4-4)), then.", 4),
        ("Use math.pow(4, 4)/4/4 = 16", 16),
        ("\\frac4{\\sqrt4}+\\frac 4 4", 3),
        ("So it is 4 sqrt 4 ! + 4 4 / + = 27.", 27),
    ],
)
def test_other_notations_are_read_in_prose_too(reply, target):
    assert fourops.check(reply, target=target, game="four-fours")
    assert not fourops.check(reply, target=target + 1, game="four-fours")
