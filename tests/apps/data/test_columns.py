"""Which columns of a file are read as the puzzle, its rules and the answer."""

import json

import pandas as pd
import pytest
from batches import FORMATS, lines, read_back, verdicts
from support import cli, json_lines

import fourops

PUZZLE = {"nums": [1, 2, 3, 4], "target": 24}
SUMS = {"rules": {"ops": "+-"}}


@pytest.mark.parametrize("format", FORMATS)
def test_generated_puzzles_keep_their_rules(tmp_path, format):
    path = tmp_path / f"u.{format}"
    fourops.generate(3, game="countdown", unsolvable=1, seed=1, size=3, output=path)
    _, summary = read_back(path)
    assert (summary.unsolvable, summary.rules) == (3, fourops.Rules(use="any", steps="positive"))
    assert read_back(path, use="all")[1].rules == fourops.Rules(steps="positive")
    compared = json_lines(cli("compare --backends search --json --file", path).stdout)
    assert compared[0]["results"][0]["rules"]["use"] == "any"


def test_a_row_has_its_own_rules_or_game_and_an_option_overrides_them(run, tmp_path):
    hand = {"nums": [3, 3, 8, 8], "target": 24}
    rows = [hand] * 100 + [
        hand | {"rules": {"steps": "integer"}},
        {"nums": "1158", "game": "make10"},
        hand | {"rules": {"step": "integer", "use": "any"}},
    ]
    *_, whole, ten, mistyped = run("a.jsonl", lines(*rows))
    assert verdicts([whole, ten]) == [
        ([3, 3, 8, 8], "24", "unsolvable"),
        ([1, 1, 5, 8], "10", "solved"),
    ]
    assert "no rule 'step'" in mistyped["message"]
    assert whole["duplicate_of"] is None
    _, summary = read_back(tmp_path / "a.jsonl")
    assert (summary.rules, [each["rows"] for each in summary.mixed_rules]) == (None, [101, 1])
    assert run("a.jsonl", lines(*rows), steps="rational")[100]["status"] == "solved"
    table = "nums,target,rules.steps,rules.concat\n3 3 8 8,24,integer,False\n"
    assert run("a.csv", table)[0]["status"] == "unsolvable"


def test_rules_in_prose_need_a_flag_and_serial_numbers_are_no_games(tmp_path):
    rows = "".join(f"{game},Use each once,3 8,24\n" for game in (22, 23, 24))
    (path := tmp_path / "a.csv").write_text("game,rules,nums,target\n" + rows)
    assert read_back(path)[1].errors == 3
    _, summary = read_back(path, use="all")
    assert (summary.solved, "game" in summary.columns) == (3, False)


def test_exclude_reads_the_rows_own_game_and_nested_columns(tmp_path):
    settings = {"numbers": [4, 6], "target": [100, 999]}
    metadata = {"numbers": [1, 2], "target": 3, "difficulty": settings}
    (first := tmp_path / "a.jsonl").write_text(
        lines({"question": "Make 3.", "answer": "1+2", "metadata": metadata})
    )
    (second := tmp_path / "b.jsonl").write_text(lines({"nums": "5 5", "game": "make10"}))
    assert read_back(first, task="check")[1].correct == 1
    for path, deck in [
        (first, {"cards": "1..2", "target": 3}),
        (second, {"cards": "5..5", "targets": "10..11"}),
    ]:
        assert fourops.generate(1, size=2, **deck)
        with pytest.raises(fourops.InputError, match="too few"):
            fourops.generate(1, size=2, exclude=path, **deck)


@pytest.mark.parametrize(
    ("reference", "output"),
    [
        ("solution", "model_output"),
        ("answer", "output"),
        ("expected_output", "answer"),
        ("answer", "gpt4Response"),
        ("solution", "predicted_answer"),
        ("answer", "generated_text"),
        ("ground_truth", "expression"),
    ],
)
def test_the_models_output_is_graded_and_not_the_reference(tmp_path, reference, output):
    row = {"nums": [1, 2, 3, 4], "target": 24, reference: "1*2*3*4", output: "1+2+3+4"}
    (path := tmp_path / "a.jsonl").write_text(lines(row, {k: row[k] for k in row if k != output}))
    _, summary = read_back(path, task="check")
    assert (summary.correct, summary.columns["answer"]) == (0, output)
    assert summary.reasons == {"wrong_value": 1, "unreadable": 1}


@pytest.mark.parametrize(
    "names", [("solution", "answer"), ("output", "prediction"), ("solution", "llama")]
)
def test_two_columns_that_could_be_the_answer_are_both_named(run, names):
    row = {"nums": [1, 2, 3, 4], "target": 24, names[0]: "1*2*3*4", names[1]: "1+2+3+4"}
    with pytest.raises(fourops.InputError, match="'{}' and '{}' could each".format(*names)):
        run("a.jsonl", lines(row), task="check")


def test_rows_past_the_first_hundred_are_not_graded_by_their_reference(run):
    row = {"nums": [3, 8], "target": 24, "solution": "3*8", "answer": "3*8"}
    late = [row | {"response": "3+8"}, row | {"answer": "3+8"}]
    *_, output, differing = run("a.jsonl", lines(*[row] * 100, *late), task="check")
    assert (output["reason"], differing["status"]) == ("wrong_value", "error")


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_chat_messages(tmp_path, format):
    chats = [
        [{"role": "user", "content": "Answer: 3*8"}, {"role": "assistant", "content": reply}]
        for reply in ("8*3", "3+8")
    ]
    frame = pd.DataFrame({"nums": "3 8", "target": 24, "completion": chats})
    path = tmp_path / f"a.{format}"
    if format == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{format}")(path)
    assert [row["reason"] for row in read_back(path, task="check")[0]] == [None, "wrong_value"]


def test_steps_samples_and_groups(tmp_path):
    hand = {"nums": [1, 2, 3, 4], "target": 24}
    (path := tmp_path / "a.jsonl").write_text(
        lines(hand | {"output": ["1*2=2", "2*3=6", "6*4=24"]})
    )
    (row,), summary = read_back(path, task="check")
    assert (row["found_in"], row["correct"], summary.pass_at) == ("steps", True, None)

    path.write_text(
        lines(
            hand | {"model": "a", "responses": ["1+2+3+4=10", "1*2*3*4=24", "?", "4"]},
            hand | {"model": "b", "responses": ["1+2+3+4"] * 4},
        )
    )
    rows, summary = read_back(path, task="check", group_by="model")
    assert [sample["correct"] for sample in rows[0]["samples"]] == [False, True, False, False]
    assert [(row["correct"], row["duplicate_of"]) for row in rows] == [(True, None), (False, 1)]
    assert summary.pass_at == {"1": 0.125, "2": 0.25, "3": 0.375, "4": 0.5}
    assert summary.reasons == {"wrong_value": 5, "unreadable": 1, "wrong_numbers": 1}
    assert (summary.groups["a"]["pass_at"]["1"], summary.groups["b"]["wrong"]) == (0.25, 1)
    for format in ("csv", "jsonl"):
        options = {"output": tmp_path / f"out.{format}", "task": "check", "group_by": "model"}
        fourops.batch(path, **options)
        resumed = fourops.batch(path, resume=True, **options)
        assert (resumed.resumed, resumed.groups, resumed.reasons) == (
            2,
            summary.groups,
            summary.reasons,
        )


def test_overlap_with_another_file(tmp_path):
    (train := tmp_path / "train.txt").write_text("1 1 2\n8 3 24\n1 ? 2 = 3\n")
    (test := tmp_path / "test.csv").write_text("hand,to\n3 8,24\n3 8,11\n2 1,3\n2 ? 1,3\n")
    rows, summary = read_back(test, against=train, numbers_column="hand", target_column="to")
    assert ([row["also_in"] for row in rows], summary.overlap) == ([2, None, 3, None], 2)


def test_the_command_says_what_it_read_and_speaks_of_flags(tmp_path):
    table = "nums,target,response\n1 2,1,-1+2\n1 2,1,hm\n1 2,1,eh\n"
    done = cli("batch - --task check --output - --json", input=table, cwd=tmp_path)
    assert "--negation" in json_lines(done.stdout)[0]["message"]
    assert (len(json_lines(done.stdout)), list(tmp_path.iterdir())) == (3, [])
    for said in (
        "answer from 'response'",
        "rules: use all",
        "2 unreadable",
        "give --answer-column",
    ):
        assert said in done.stderr
    for command, rows in [
        ("generate --game 24 -n 2", 2),
        ("sweep --cards 1..2 --size 2 --target 3", 3),
    ]:
        assert len(json_lines(cli(command, "--output -", cwd=tmp_path).stdout)) == rows


def test_the_last_number_may_be_the_target(run):
    row = lines({"input": "1,2,3,4,24", "output": "1*2=2,2*3=6,6*4=24"})
    with pytest.raises(fourops.InputError, match='target_column="last"'):
        run("a.jsonl", row)
    assert verdicts(run("a.jsonl", row, target_column="last")) == [([1, 2, 3, 4], "24", "solved")]
    assert run("a.jsonl", row, target_column="last", task="check")[0]["correct"]


@pytest.mark.parametrize(
    "columns",
    [
        {"solution": "1*2*3*4", "gpt4": "I cannot say"},
        {"output": "1*2*3*4", "predict": "1+2+3+4"},
        {"output": "1*2*3*4", "ours": "1+2+3+4"},
        {"completion": "1*2*3*4", "llama3_answer": "1+2+3+4"},
        {"sample_output": "1*2*3*4", "answer": "1+2+3+4"},
    ],
    ids="-".join,
)
def test_a_reference_with_the_name_of_an_output_is_not_graded_in_silence(run, columns):
    with pytest.raises(fourops.InputError, match="'{}' and '{}' could each".format(*columns)):
        run("a.jsonl", lines(PUZZLE | columns), task="check")


@pytest.mark.parametrize(
    "columns",
    [
        {"output": "1+2+3+4", "reasoning": "1*2 = 2"},
        {"answer": "1+2+3+4", "num_samples": 4},
        {"answer": "1+2+3+4", "ideal_response": "1*2*3*4"},
    ],
    ids="-".join,
)
def test_thoughts_settings_and_references_are_no_rivals(run, columns):
    (row,) = run("a.jsonl", lines(PUZZLE | columns), task="check")
    assert row["expression"] == "1+2+3+4"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(PUZZLE | {"metadata": SUMS})),
        ("a.jsonl", lines(*[{"task": PUZZLE}] * 100, {"task": PUZZLE | SUMS})),
        ("a.jsonl", lines(*[PUZZLE | {"info": None}] * 100, PUZZLE | {"info": SUMS})),
        ("a.json", json.dumps(SUMS | {"target": 24, "rows": [{"nums": [1, 2, 3, 4]}]})),
    ],
    ids=["nested", "nested and late", "null at first", "for a whole document"],
)
def test_rules_apply_wherever_they_stand(run, name, content):
    assert verdicts(run(name, content))[-1] == ([1, 2, 3, 4], "24", "unsolvable")


def test_a_stated_target_is_never_passed_over(run):
    assert (
        run("a.jsonl", lines({"nums": [1, 2, 3, 4], "target_value": 10}), game="24")[0]["target"]
        == "10"
    )
    same, other = run("a.csv", "nums,target\n1 2 = 3,3\n1 2 = 2,3\n")
    assert (same["status"], other["status"]) == ("solved", "error")
    assert "two targets" in other["message"]


def test_a_repeated_column_of_numbers_is_not_dropped(run):
    with pytest.raises(fourops.InputError, match="more than one place"):
        run("a.csv", "n1,n2,n2,target\n1,2,3,6\n")
