"""Traces for a file of answers."""

import json

import pytest
from batches import FORMATS, csv_rows, lines, read_back
from support import cli, json_lines

import fourops

HAND = {"nums": [2, 3, 4, 6], "target": 24}
WRONG, RIGHT = "6*4=24; 3+2=5; 24+5=29", "<answer>6*4*(3-2)</answer>"


@pytest.fixture
def answers(tmp_path):
    rows = (HAND | {"response": each} for each in (WRONG, RIGHT, [WRONG, RIGHT]))
    (path := tmp_path / "answers.jsonl").write_text(lines(*rows, {"nums": "z"}))
    return path


def test_each_row_and_sample_has_the_trace_that_check_gives(answers):
    wrong, right, sampled, bad = json_lines(cli("batch", answers, "--task check --trace").stdout)
    traces = [fourops.check(a, "2 3 4 6 = 24", trace=True).as_dict() for a in (WRONG, RIGHT)]
    assert [trace["dead_end"] for trace in traces] == [2, None]
    assert traces[0].items() <= wrong.items()
    assert traces[1].items() <= right.items()
    assert sampled["samples"] == traces
    assert bad["status"] == "error"


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_has_columns_for_it(answers, format):
    output = answers.with_name(f"out.{format}")
    assert fourops.batch(answers, task="check", trace=True, output=output).wrong == 1
    first = read_back(output)[0][0]["input"]
    assert (int(first["dead_end"]), "24 + 5 = 29" in str(first["trace"])) == (2, True)
    if format == "csv":
        first = csv_rows(output)[0]
        assert (first["dead_end"], json.loads(first["trace"])[-1]["left"]) == ("2", [29])


def test_rows_with_and_without_traces_are_never_mixed(answers):
    options = {"task": "check", "output": answers.with_name("out.jsonl")}
    fourops.batch(answers, trace=True, **options)
    assert fourops.batch(answers, trace=True, resume=True, **options).resumed == 4
    with pytest.raises(fourops.InputError):
        fourops.batch(answers, resume=True, **options)
    with pytest.raises(fourops.InputError, match="`trace` is for grading"):
        fourops.batch(answers, trace=True)
