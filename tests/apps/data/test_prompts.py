"""Puzzles in the prose of prompts. The cases are model-labelled."""

import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cases, cli, json_lines

import fourops
from fourops.apps.data.layout import Reading, find_layout
from fourops.models.games import game_of
from fourops.rewards import trl_reward

PROSE = "Make 24 from 3, 3, 8 and 8.\nShow your work."


def read(prompt, target=None, game=None, **columns):
    row = {"prompt": prompt, **columns}
    reading = Reading(game_of(game=game), target, prompt_column="prompt")
    puzzle = find_layout([row], reading).puzzle(row, reading)
    return f"{' '.join(map(str, puzzle.numbers))} = {puzzle.target}"


def batch(path, **options):
    output = path.with_name("out.jsonl")
    summary = fourops.batch(path, output=output, jobs=1, **options)
    return summary, json_lines(output.read_text(encoding="utf-8"))


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_shared_prompts(tmp_path):
    shared = cases("prompts.jsonl")
    rows = [{key: case[key] for key in ("prompt", "completion")} for case in shared]
    _, records = batch(saved(tmp_path / "in.jsonl", rows), task="check")
    for case, record in zip(shared, records, strict=True):
        if case["want"] == "error":
            assert record["status"] == "error"
            assert "'10' or '24'" in record["message"]
        else:
            assert {key: record[key] for key in case["want"]} == case["want"]
            reward = trl_reward([case["completion"]], prompts=[case["prompt"]])
            assert reward == [float(record["correct"])]


@pytest.mark.parametrize(
    ("prompt", "puzzle"),
    [
        ("Use the 4 numbers 3 3 8 8 to get 24 in at most 3 steps.", "3 3 8 8 = 24"),
        ("Play the 24 game with A, 5, J and Q.", "1 5 11 12 = 24"),
        ("Cards run from 1 to 13. Yours are **3**, **8**. Make $24$!", "3 8 = 24"),
        ("Problem 7: reach 1,000 with [25,100,10].", "25 100 10 = 1000"),
        ("Rules:\n1. Be brief.\n2. Use 1/2, -3 and 0.25.\n3. Make -3/8.", "1/2 -3 1/4 = -3/8"),
        ('{"target": 24, "nums": ["3", "8"]}', "3 8 = 24"),
        ("3 3 8 8 = 24", "3 3 8 8 = 24"),
        ("Make 9 from 1, 2, 3. Write it like (1 + 2) / 3 = 1.", "1 2 3 = 9"),
        ("Make 24 from 1 5 5 5. For example, make 10 from 1 2 3 4: 1+2+3+4.", "1 5 5 5 = 24"),
        ("Make 3 from 1 2: 1+2 = 3.\nMake 20 from 4 5.", "4 5 = 20"),
        ("Obtain 6.\nInput: 1 2 3\n1+2 = 3 (left: 3 3)\n3+3 = 6 (left: 6)\nInput: 2 3", "2 3 = 6"),
        ("Obtain 6.\nInput: 1 1\nAnswer: impossible\nInput: 2 3\nAnswer:", "2 3 = 6"),
        ("Example:\nCards: 1, 2, 3, 4.\nNow make 6 from 2 and 3.", "2 3 = 6"),
        ("Make 6 from 2 and 3. For example, 4 and 5 can make 9.", "2 3 = 6"),
        ("Make 24. You must use 8, 3 and 1.", "8 3 1 = 24"),
        ("Make 6 from 2, 3. For example, if you have 4, 5 and the target is 9:\n4+5", "2 3 = 6"),
        ("1)Make 6.\n2)Use 2 and 3.", "2 3 = 6"),
        ("1、用2、3计算。\n2、目标是6。", "2 3 = 6"),
        ("Compute 36 points from 4 and 9.", "4 9 = 36"),
        ("请用３，３，８，８这4个数算24点。", "3 3 8 8 = 24"),
        (
            [{"from": "human", "value": "Make 3 from 1 2"}, {"from": "gpt", "value": "7 8"}],
            "1 2 = 3",
        ),
        ([{"role": "user", "content": [{"type": "text", "text": "Make 3 from 1 2"}]}], "1 2 = 3"),
    ],
)
def test_prose_is_read(prompt, puzzle):
    assert read(prompt) == puzzle


@pytest.mark.parametrize(
    "prompt",
    [
        "Use 1, 2, 3 and also 4 to make 24.",
        "Use 1, 2, 3 and four to make 24.",
        "Use 1, 2, 3 to make 24. You also have a 4.",
        "Use 1, 2 and two 3s to make 24.",
        "Use 1, 2, 3, ... to make 24.",
        "Use 3, 3, 8, 8 and 4 basic operations to make 24.",
        "Use 3², 4, 5 to make 24.",
        "Use 5!, 4, 5 to make 24.",
        "Use √9, 4, 5 to make 24.",
        "Use negative 3, 4, 5 to make 24.",
        "Use 1, 2, 3+4 to make 24.",
        "Make 24 from 1 2 3 4 and 5 6 7 8.",
        "Make 24 from [1, 2] or [3, 4].",
        "Large: 100. Small: 1, 2, 3. Target: 106",
        "To get 24, 3, 3, 8 and 8 may be used.",
        "Make 24 - 3, 3, 8, 8",
        "Make 24 from 1,200 and 3.",
        "Make 24 from 25,100.",
        "Make 24 from a deal: A 5 5 5",
        "Make 3,5 from 1 7 2.",
        "Make 1 1/2 from 1 3 2.",
        "Make 5 squared from 5 5.",
        "Make 2 million from 1000 2000.",
        "Make half of 24 from 3 4.",
        "Make twenty-four from 3 8.",
        "Make 24 from 3 8, or else make 11.",
        "In this 24 game, aim for 36 with 4 9.",
        "Input: 1 1 1 1\nNow make 6 from 1 2 3, and write it as in (1+2)/3.",
        "Make 6.\n1 2 3: 1+2+3\n2 3: 2*3",
        "Use 3, 8 and also 24 to make 24.",
        "You have two sixes and the numbers 3, 4. Make 24.",
        "Use 3, 4, 5 plus an ace to make 24.",
        "Question 1 3 3 8 8. Make 24.",
        "Make 24. Example: 1 2 3 4 -> (1+2+3)*4",
        "Make 1.000 from 10, 100.",
        "3 3 8 8 24",
        "Cards: 2 and 3. You get 5 points.",
        "Cards: 1 2 3 4. As in the example, make 6 from 2 and 3.",
        "What is the capital of France?",
        [{"role": "system", "content": "Make 24 from 3 8."}],
        "Make 24 from 3 8. " + "x" * 100_000,
    ],
    ids=lambda prompt: ascii(prompt)[:60],
)
def test_prose_with_two_readings_or_none_is_refused(prompt):
    with pytest.raises(fourops.InputError, match="prompt"):
        read(prompt)


def test_a_column_the_target_and_the_game_outrank_the_prose():
    assert read(PROSE, nums=[1, 2]) == "1 2 = 24"
    assert read(PROSE, nums="1 2 = 3") == "1 2 = 3"
    assert read(PROSE, goal=10) == read(PROSE, 10) == read(PROSE, game="make10") == "3 3 8 8 = 10"
    assert read(PROSE, goal="") == read(PROSE, puzzle=7, input="") == "3 3 8 8 = 24"
    assert read("Make 10 or 24 from 1 2 3 4.", 10) == "1 2 3 4 = 10"
    for fours in ("four 4s", "four fours"):
        assert read(f"Make 17 with {fours}.", game="four-fours") == "4 4 4 4 = 17"
    with pytest.raises(fourops.InputError, match="'also 4' could also be"):
        read("Use 1, 2, 3 and also 4.", 24)


def test_no_flag_is_asked_for_that_was_given_or_is_not_needed(tmp_path):
    rows = [{"nums": [3, 8], "question": "Make 24 from your cards."}]
    assert batch(saved(tmp_path / "a.jsonl", rows))[1][0]["target"] == "24"
    for prose in ("Make 24 from 3 8, as with 4 6.", "Example: make 10 from 2 5.\nNow make 24."):
        path = saved(tmp_path / "b.jsonl", [{"tiles": [3, 8], "prompt": prose}])
        for named in (None, "prompt"):
            assert batch(path, numbers_column="tiles", prompt_column=named)[0].solved == 1
    with pytest.raises(fourops.InputError, match=r"could also be .*; give `target_column`$"):
        read("Make 24, with 7 to spare.", nums=[3, 8])


@pytest.mark.parametrize("column", ["question", "Wording"])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_every_reader_takes_a_prompt(tmp_path, suffix, column):
    path, row = tmp_path / f"in.{suffix}", {column: PROSE, "response": "8/(3-8/3)"}
    if suffix in ("csv", "tsv"):
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=",\t"[suffix == "tsv"]).writerows([row, row.values()])
    elif suffix == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(list(row))
        book.active.append(list(row.values()))
        book.save(path)
    elif suffix == "parquet":
        pq.write_table(pa.Table.from_pylist([row]), path)
    else:
        path.write_text(json.dumps([row] if suffix == "json" else row))
    options = {} if column == "question" else {"prompt_column": column}
    summary, _ = batch(path, task="check", **options)
    assert (summary.rows, summary.correct, summary.columns["prompt"]) == (1, 1, column)
    first = {"text": PROSE, "numbers": [3, 3, 8, 8], "target": "24"}
    assert summary.as_dict()["first_prompt"] == first


def test_files_with_no_header(tmp_path):
    for name, column in (("in.txt", "text"), ("in.csv", "1")):
        (tmp_path / name).write_text("Make 24 from 3 8\nMake 25 from 3 8\n")
        summary, _ = batch(tmp_path / name, prompt_column=column)
        assert (summary.solved, summary.unsolvable, summary.errors) == (1, 1, 0)
    (tmp_path / "titled.csv").write_text("Problem\n3 3 8 8\n1 1 1 1\n")
    assert "prompt" not in batch(tmp_path / "titled.csv", game="24")[0].columns


def test_one_chat_holds_the_puzzle_and_the_reply(tmp_path):
    chat = [{"role": "user", "content": PROSE}, {"role": "assistant", "content": "8/(3-8/3)"}]
    assert batch(saved(tmp_path / "in.jsonl", [{"messages": chat}]), task="check")[0].correct == 1


def test_two_prompts_that_differ_stop_the_batch(tmp_path):
    path = saved(tmp_path / "in.jsonl", [{"prompt": PROSE, "question": "Make 3 from 1 2"}])
    with pytest.raises(fourops.InputError, match="'prompt' and 'question' could each be"):
        batch(path)
    batch(path, prompt_column="prompt")
    with pytest.raises(fourops.InputError):
        batch(path, prompt_column="question", resume=True)


def test_the_commands(tmp_path):
    path = saved(tmp_path / "in.jsonl", [{"task": PROSE}])
    done = cli("batch --prompt-column task --against", path, path)
    assert "read as: 3 3 8 8 -> 24" in done.stderr
    assert "overlap: 1 " in done.stderr
    done = cli("compare --backends search,z3 --prompt-column task --json --file", path)
    assert (done.returncode, json_lines(done.stdout)[0]["results"][0]["solutions"]) == (
        0,
        ["8/(3-8/3)"],
    )


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "arrow", "xlsx"])
@pytest.mark.parametrize("chat", [False, True])
def test_generate_writes_prompts_in_every_format(tmp_path, suffix, chat):
    path = tmp_path / f"set.{suffix}"
    dealt = fourops.generate(3, game="countdown", seed=1, prompt="default", chat=chat, output=path)
    assert [each.numbers for each in dealt] == [
        each.numbers for each in fourops.generate(3, game="countdown", seed=1)
    ]
    _, records = batch(path)
    for each, record in zip(dealt, records, strict=True):
        assert (
            read(record["input"]["prompt"]) == f"{' '.join(map(str, each.numbers))} = {each.target}"
        )
    if suffix == "parquet":
        assert pq.read_table(path)["prompt"].to_pylist() == [each.prompt for each in dealt]


def test_a_template_is_text():
    template = '{numbers} -> {target} in \\boxed{}, \\frac{1}{2}, {"a": 1}, {{name}}, %s \\1'
    (dealt,) = fourops.generate(1, cards="3,8", size=2, target=24, prompt=template, chat=True)
    text = '3, 8 -> 24 in \\boxed{}, \\frac{1}{2}, {"a": 1}, {name}, %s \\1'
    assert dealt.prompt == [{"role": "user", "content": text}]


@pytest.mark.parametrize(
    "template", ["{nums} {target}", "{numbers.__class__}", "{target:>9}", "defualt", 7]
)
def test_a_bad_template_is_refused_before_any_work(tmp_path, template):
    def progress(*_):
        raise AssertionError

    with pytest.raises(fourops.InputError, match="`prompt`"):
        fourops.generate(game="24", prompt=template, output=tmp_path / "a.jsonl", progress=progress)
    assert list(tmp_path.iterdir()) == []
