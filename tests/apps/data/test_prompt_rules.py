"""Rules in the prose of prompts. The cases are model-labelled."""

import json
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from random_puzzles import random_rules
from support import ROOT, cases, cli, json_lines, slow

import fourops
from fourops.apps.data.deal import DEFAULT_TEMPLATE, Prompter
from fourops.apps.data.layout import Reading, find_layout
from fourops.apps.grading import prompt_rules
from fourops.models.games import GAMES, game_of
from fourops.notation.wording import plain_rules
from fourops.rewards import compute_score, make_reward, trl_reward

ASK = "Make 24 from 3, 8, 5 and 1."
COLUMNS = {"nums": [3, 8, 5, 1], "target": 24}
ANY_OF_THEM = "Each number may be used at most once."


def read(row, **flags):
    reading = Reading(game_of(**flags))
    return find_layout([row], reading).puzzle(row, reading)


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def graded(tmp_path, rows, **options):
    path, output = saved(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    summary = fourops.batch(path, task="check", output=output, jobs=1, **options)
    return summary, json_lines(output.read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", cases("prompt-rules.jsonl"), ids=lambda case: case["kind"])
def test_the_shared_cases(tmp_path, case):
    _, (record,) = graded(tmp_path, [{key: case[key] for key in ("prompt", "completion")}])
    if record.get("status") == "error":
        assert case["may_refuse"], record["message"]
        with pytest.raises(fourops.InputError):
            trl_reward([case["completion"]], prompts=[case["prompt"]])
    else:
        assert record["correct"] == case["correct"]
        assert trl_reward([case["completion"]], prompts=[case["prompt"]]) == [case["correct"]]


def test_published_prompts_that_forbid_fractions(tmp_path):
    path = ROOT.parent / "shared" / "replies" / "enigmata.jsonl"
    if not path.exists():
        pytest.skip("the published replies are not beside the checkout")
    rows = json_lines(path.read_text(encoding="utf-8"))
    _, records = graded(tmp_path, rows, answer_column="answer")
    assert [record["correct"] for record in records] == [row["expected_correct"] for row in rows]


@pytest.mark.parametrize(
    ("sentences", "rules"),
    [
        ("You are a patient tutor called Max. Think aloud, and wrap the reply in a box.", {}),
        ("Each card can be used only once.", {}),
        ("Respond in plain text, no markdown. Think carefully and do not guess.", {}),
        ("You are designed to solve puzzles. Show the operation for each step.", {}),
        ("Here are the numbers you need to use. Allowed operations: * + / -", {}),
        ("You are Max, made by us. Do not output anything else. Reply only in English.", {}),
        ("Use all of the numbers, each at most once.", {}),
        ("Use all 4 numbers. Brackets are allowed, and fractions are fine.", {}),
        ("You can use:\n- Addition (+)\n- Subtraction (-)\n- Multiplication\n- Division", {}),
        ("Do not use any other numbers. Write it like (1 + 2) / 3 in under 50 words.", {}),
        ("Use any of + - * / as needed, and add brackets. Reply without an = sign.", {}),
        (ANY_OF_THEM, {"use": "any"}),
        ("Use some or all of them. Each can be used only once.", {"use": "any"}),
        ("**You don’t have to use every number.**", {"use": "any"}),
        ("每个数字最多使用一次。", {"use": "any"}),
        ("Division must be exact.", {"steps": "integer"}),
        ("Use only integers.", {"steps": "integer"}),
        ("No fractions or negative numbers.", {"steps": "nonnegative"}),
        ("Negative numbers and fractions are not allowed.", {"steps": "nonnegative"}),
        ("No fractions. Negative results are allowed.", {"steps": "integer"}),
        ("Each step must give a positive whole number.", {"steps": "positive"}),
        ("No fractions or brackets.", {"steps": "integer", "brackets": False}),
        ("Do not rearrange the numbers.", {"order": "fixed"}),
        ("Allowed operators: +, *", {"ops": "+*"}),
        ("Use only + and -.", {"ops": "+-"}),
        ("Use the operations (+, -, *, /, **).", {"ops": "+-*/^"}),
        ("Rules: You must use 8. You may use + and ×.", {"require": 8, "ops": "+*"}),
    ],
)
def test_rules_are_read_wherever_they_stand(sentences, rules):
    chat = [{"role": "system", "content": sentences}, {"role": "user", "content": ASK}]
    for row in (
        {"prompt": f"{ASK} {sentences}"},
        {"messages": chat},
        {"question": sentences, **COLUMNS},
        {"system": sentences, "question": ASK},
        {"instruction": sentences, "input": "3 8 5 1 = 24"},
    ):
        puzzle = read(row)
        assert (puzzle.numbers, puzzle.rules) == ((3, 8, 5, 1), fourops.Rules(**rules)), row


@pytest.mark.parametrize(
    "sentence",
    [
        "Numbers may be reused",
        "You may skip some",
        "Your reply may leave out a card",
        "Use three of the numbers",
        "Use 2 numbers",
        "Do it in at most 2 steps",
        "Use all numbers if possible",
        "Do not use all numbers",
        "Use each operator exactly once",
        "Use each number twice",
        "Use all operations",
        "Your expression must contain 5",
        "You must use division",
        "Do not use division",
        "No fractions or division",
        "No fractions, brackets are allowed",
        "No negative numbers",
        "No decimals",
        "Start with 8",
        "You may form numbers such as 38",
        "You can use +, -, *, / and //",
        "Use the operators +, + and *",
        "You must use + as needed",
        "You must use 5, 8",
        "Results must be integers",
        "Use the numbers as needed",
        "Use the numbers in this sequence",
        "You may combine the digits",
        "Use 2 operations",
        "In your response you can use any function",
        "It is not true that division must be exact",
        "The numbers need not be in the given order",
        "Use one pair of brackets",
        "You may also use + and ^",
        "You may use +, -, *, / and !",
        "You may use +, -, *, / and %",
        "Write it like 2^3 * 3",
        "Write it like sqrt(9) * 8",
        "Any result above 24 is allowed",
        "The result must be between 20 and 30",
        "The nearest answer wins",
        "Rule: no reordering",
        "Think step by step, and do not swap anything",
        "You are limited to sums and products",
        "Standard Countdown rules apply",
        "Use the numbers you need to reach the target",
        "Brackets: none",
        "Digits can be combined to form numbers",
        "The expression must follow the input sequence",
        "The operators +, -, *, / can each be used at most once",
        "The list contains only positive integers",
        "Use the operations +, -, *, / in the order given",
        "You can use ^",
        "Use only +/-",
        "Use only + and * - be concise",
        "Jede Zahl darf mehrfach vorkommen",
        "数字可以重复使用",
        "不能使用除法",
    ],
)
def test_what_may_be_another_rule_is_refused_until_rules_are_given(sentence):
    row = {"prompt": f"{ASK}\n{sentence}.", **COLUMNS}
    with pytest.raises(fourops.InputError) as refusal:
        read(row)
    assert sentence in str(refusal.value)
    assert "`game`" in str(refusal.value)
    assert read(row, use="all") == read(row, game="24") == read(COLUMNS)
    assert read(row | {"rules": {"use": "any"}}) == read(COLUMNS, use="any")


@pytest.mark.parametrize(
    "sentences",
    [
        ("Use all numbers", "You need not use all numbers"),
        ("Fractions are allowed", "Division must be exact"),
        ("Use only + and -", "You can use +, -, * and /"),
        ("Use the numbers in any order", "Keep the numbers in the order shown"),
        ("Use each number as often as you like, or not at all", "Use each number only once"),
    ],
)
def test_sentences_that_clash_are_both_named(sentences):
    with pytest.raises(fourops.InputError) as refusal:
        read({"prompt": ". ".join(sentences), **COLUMNS})
    assert all(sentence in str(refusal.value) for sentence in sentences)


def test_an_unknown_word_in_a_sentence_about_the_puzzle_is_never_passed_over():
    for sentence in (ASK, ANY_OF_THEM, "Use only + and -.", *plain_rules(GAMES["nctm"].rules)):
        words = sentence.split()
        for at in range(len(words)):
            prompt = " ".join([*words[:at], "blorf", *words[at:]])
            with pytest.raises(fourops.InputError, match="blorf"):
                read({"prompt": prompt, **COLUMNS})


def test_a_flag_or_a_row_outranks_one_rule_and_a_game_all():
    row = {"prompt": f"{ASK} {ANY_OF_THEM} No fractions."}
    assert read(row, use="all").rules == fourops.Rules(steps="integer")
    assert read(row | {"rules": {"steps": "rational"}}).rules == fourops.Rules(use="any")
    assert read(row, game="24").rules == read(row | {"game": "24"}).rules == fourops.Rules()
    assert read(row, rules=fourops.Rules()).rules == fourops.Rules()


@pytest.mark.parametrize(
    "prompt",
    [
        "Make 24 from the cards 3, 8, 5 and the K.",
        "Numbers:\n3 8\n3 8\nTarget: 24",
        [{"role": "system", "content": "The target is 36."}, {"role": "user", "content": ASK}],
    ],
)
def test_no_number_or_target_of_a_prompt_is_lost(prompt):
    with pytest.raises(fourops.InputError, match="could"):
        read({"prompt": prompt})


def test_an_example_in_a_system_turn_sets_no_target():
    system = {"role": "system", "content": "For example, if the target is 10, write 5*2."}
    assert read({"prompt": [system, {"role": "user", "content": ASK}]}, use="all") == read(COLUMNS)


def test_labels_and_replies_are_no_prompts():
    assert read({"problem": "easy-7", "question": 12, "prompt": None, **COLUMNS}) == read(COLUMNS)
    chat = [{"role": "user", "content": ASK}, {"role": "assistant", "content": ANY_OF_THEM}]
    assert read({"messages": chat}) == read(COLUMNS)


def test_a_prompt_that_only_a_late_row_has_is_read(tmp_path):
    rows = [COLUMNS | {"completion": "3*8"}] * 101
    summary, records = graded(tmp_path, [*rows, rows[0] | {"prompt": ANY_OF_THEM}])
    assert (summary.correct, records[-1]["correct"]) == (1, True)


def test_both_rewards_read_the_rules():
    columns = {name: [value] for name, value in COLUMNS.items()}
    assert trl_reward(["3*8"], prompts=[ANY_OF_THEM], **columns) == [1.0]
    assert make_reward(use="all")(["3*8"], prompts=[ANY_OF_THEM], **columns) == [0.0]
    assert compute_score("", "3*8", COLUMNS, {"question": ANY_OF_THEM}) == 1.0
    assert compute_score("", "3*8", COLUMNS, {"task": ANY_OF_THEM}, prompt_column="task") == 1.0
    with pytest.raises(fourops.InputError, match="may be reused"):
        compute_score("", "3*8", COLUMNS, {"question": "Numbers may be reused."})


def test_the_summary_shows_what_was_read_and_what_was_not(tmp_path):
    path = saved(tmp_path / "in.jsonl", [{"prompt": f"{ANY_OF_THEM} Avoid ones.", **COLUMNS}])
    assert "'Avoid ones'; give --game, or the rules as --use" in cli("batch", path).stdout
    shown = cli("batch --steps integer", path).stderr
    assert "rules that it states: use any\nnot read: 'Avoid ones'\n" in shown
    assert "rules: use any, any order, integer steps" in shown


def test_a_file_that_is_only_looked_in_may_state_any_rules(tmp_path):
    other = saved(tmp_path / "other.jsonl", [{"prompt": "Make 24 from 3 8. Avoid ones."}])
    path = saved(tmp_path / "in.jsonl", [{"nums": [3, 8], "target": 24}])
    assert fourops.batch(path, output=tmp_path / "out.jsonl", against=other).overlap == 1
    (dealt,) = fourops.generate(1, cards="3,8,4,6", size=2, target=24, exclude=[other])
    assert sorted(dealt.numbers) == [4, 6]


def in_effect(rules):
    """Without the differences that change no puzzle, and so have no sentence."""
    if rules.max_brackets == 0 or not rules.brackets:
        rules = replace(rules, brackets=True, max_brackets=0)
    magnitude = rules.magnitude if rules.needs_magnitude else 1
    ops = "".join(set(rules.stock or rules.ops))
    magnitude = magnitude if "^" in ops or "factorial" in rules.unary else 1
    return replace(rules, ops=ops, magnitude=magnitude, length=rules.length_in_force)


@pytest.mark.parametrize("count", [150, slow(600)])
def test_every_prompt_that_is_written_is_read_back_with_its_rules(count):
    chance = Random(1)
    games = [game.rules for game in GAMES.values()] * 10
    for seed in range(count):
        pool = [0, 1, 2, 5, 11, 24, 100, 250, 1000, -3, Fraction(1, 2)]
        numbers = chance.choices(pool, k=chance.randint(1, 6))
        target = Fraction(chance.randint(-50, 2000), chance.choice([1, 1, 7]))
        try:
            rules = games[seed] if games[seed:] else fourops.Rules(**random_rules(chance, numbers))
        except fourops.InputError:
            continue
        result = fourops.Result(tuple(numbers), target, rules, "", fourops.Status.SOLVED)
        others = [
            "{rules}\nNumbers: {numbers}\nTarget: {target}",
            "Make {target} from {numbers}. {rules}",
        ]
        for template in [DEFAULT_TEMPLATE, *others * (len(numbers) > 1)]:
            prompter = Prompter(template, " ".join(plain_rules(rules)), chance.random() < 0.5)
            prompt = prompter(result).prompt
            puzzle = read({"prompt": prompt})
            assert (list(puzzle.numbers), puzzle.target) == (numbers, target), prompt
            assert in_effect(puzzle.rules) == in_effect(rules), prompt


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_a_generated_prompt_logged_with_its_solution_is_correct(tmp_path, game, chat):
    target = {"target": 1} if GAMES[game].reaches_targets else {}
    (dealt,) = fourops.generate(1, game=game, seed=1, prompt="default", chat=chat, **target)
    reply = f"<answer>{dealt.solutions[0]}</answer>"
    summary, _ = graded(tmp_path, [{"prompt": dealt.prompt, "completion": reply}])
    assert (summary.correct, summary.rules) == (1, GAMES[game].rules)


def test_a_template_is_read_once():
    prompt_rules._template.cache_clear()
    prompt_rules._stated_by_all.cache_clear()
    for number in range(10, 100):
        assert (
            read({"prompt": f"Make {number} from 3 and {number}. {ANY_OF_THEM}"}).rules.use == "any"
        )
    assert prompt_rules._template.cache_info().misses == 1


@pytest.mark.parametrize("count", [200, slow(1500)])
def test_no_prompt_raises_anything_but_a_refusal(count):
    chance = Random(2)
    pieces = [*" ".join([ASK, *plain_rules(GAMES["nctm"].rules)]).split(), *"\n٣²[]*-/。İ\ud800"]
    pieces += ["9" * 5000, "1/0", "You must use", "You may use at most", "Write exactly", "FİVE"]
    pieces += ["Example:", "numbers", "ſix"]
    outcomes = set()
    for _ in range(count):
        prompt = " ".join(chance.choices(pieces, k=chance.randint(1, 6)))
        for row in ({"prompt": f"{prompt}\n{ASK}"}, {"prompt": prompt, "nums": [3, 8]}):
            try:
                outcomes.add(read(row).target)
            except fourops.InputError:
                outcomes.add(None)
    assert outcomes >= {24, None}
