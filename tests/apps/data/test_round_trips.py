"""What is written reads back, in every format."""

import pytest
from batches import (
    FORMATS,
    lines,
    read_back,
    verdicts,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from random_puzzles import random_case
from support import (
    mostly_slow,
    rule_sets,
    small_numbers,
)

import fourops


def puzzles_of(rows):
    return [(row["numbers"], row["target"], row["rules"]) for row in rows]


def as_json(numbers):
    return [number if type(number) is int else str(number) for number in numbers]


@pytest.fixture(scope="module")
def mixed():
    cases = [random_case(seed)[:3] for seed in range(30)]
    stated = [(as_json(n), str(t), fourops.Rules(**rules).as_dict()) for n, t, rules in cases]
    halves = [(["1/2", 12], "24"), ([-1, 3], "2"), (["-1/2", "1/4"], "-2")]
    return stated + [(*half, fourops.Rules().as_dict()) for half in halves]


@pytest.mark.parametrize("format", mostly_slow(FORMATS, "csv"))
@settings(max_examples=12, phases=[Phase.generate])
@given(
    rules=rule_sets,
    puzzles=st.lists(
        st.tuples(
            st.lists(small_numbers | st.just(10**17 + 1), min_size=1, max_size=3),
            st.sampled_from(["-3", "-1/2", "0", "1", "2", "1/2", "12", str(10**17 + 1)]),
            st.text("=-+@'\",\n\t\r _x0Aé\v", max_size=8),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_what_is_written_reads_back(tmp_path_factory, format, rules, puzzles):
    folder = tmp_path_factory.mktemp("round")
    puzzles = [*puzzles, ([1, 2], "-3", ""), ([1, 2], "-1/2", "")]
    rows = ({"nums": numbers, "target": target, "note": note} for numbers, target, note in puzzles)
    (source := folder / "a.jsonl").write_text(lines(*rows))
    solved, _ = read_back(source, **rules)
    fourops.batch(source, output=(written := folder / f"solved.{format}"), **rules)
    again, _ = read_back(written)
    assert (puzzles_of(again), verdicts(again)) == (puzzles_of(solved), verdicts(solved))
    if format not in ("csv", "jsonl"):
        assert [row["input"]["note"] or "" for row in again] == [note for *_, note in puzzles]
    graded = folder / f"graded.{format}"
    assert fourops.batch(written, output=graded, task="check").correct == len(puzzles)
    assert puzzles_of(read_back(graded)[0]) == puzzles_of(solved)


@pytest.mark.parametrize("format", FORMATS)
def test_graded_rows_are_graded_alike_when_read_back(tmp_path, format):
    answers = ["-1+2", "1+2", ["1-2", "2-1"], "no solution"]
    rows = ({"nums": [1, 2], "target": 1, "answer": answer} for answer in answers)
    (source := tmp_path / "a.jsonl").write_text(lines(*rows))
    fourops.batch(source, output=(graded := tmp_path / f"b.{format}"), task="check", negation=True)
    reasons = [row["reason"] for row in read_back(graded, task="check")[0]]
    assert reasons == [None, "wrong_value", None, "has_solution"]


@pytest.mark.parametrize("format", mostly_slow(FORMATS, "csv", "parquet"))
def test_every_rule_and_kind_of_number_reads_back(tmp_path, format, mixed):
    rows = ({"nums": numbers, "goal": target, "rules": rules} for numbers, target, rules in mixed)
    (source := tmp_path / "a.jsonl").write_text(lines(*rows))
    for task in ("solve", "rate"):
        fourops.batch(source, output=(written := tmp_path / f"b.{format}"), task=task, jobs=1)
        graded = tmp_path / f"graded.{format}"
        assert fourops.batch(written, output=graded, task="check", jobs=1).correct == len(mixed)
        assert puzzles_of(read_back(graded, jobs=1)[0]) == mixed
    compared = tmp_path / f"compared.{format}"
    fourops.compare(file=written, backends=["search"], output=compared)
    assert puzzles_of(read_back(compared, jobs=1)[0]) == mixed


@pytest.mark.parametrize("format", FORMATS)
def test_a_deal_with_steps_reads_back(tmp_path, format):
    path = tmp_path / f"a.{format}"
    fourops.generate(2, game="year", size=3, explain=True, seed=1, output=path)
    _, summary = read_back(path, task="check")
    assert (summary.correct, summary.columns["answer"][:8]) == (2, "solution")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_our_output_from_plain_lines_is_graded_by_its_solutions(tmp_path, suffix):
    (typed := tmp_path / "in.txt").write_text(
        "3 3 8 8 24\n1/2 3 -1 = 1/2\n1 1 1 1 24\n2 -2 0\n5 5-1\n"
    )
    fourops.batch(typed, output=(own := tmp_path / f"own.{suffix}"))
    summary = fourops.batch(own, output=tmp_path / "graded.jsonl", task="check")
    assert (summary.correct, summary.wrong, summary.errors) == (4, 0, 1)
