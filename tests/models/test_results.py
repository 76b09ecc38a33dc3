"""A result says no more than is known, and JSON says it so that any reader gets it right."""

import json
from dataclasses import replace
from functools import partial

import pyarrow.parquet as pq
import pytest
from batches import FORMATS
from clocks import time_up_after
from support import cli, json_lines

import fourops
from fourops.apps.data.output import open_output
from fourops.apps.data.renderer import Renderer
from fourops.apps.data.stored_rows import stamped_rules
from fourops.display import results

VAST = 2**53 + 1


def as_javascript_reads(text):
    return json.loads(text, parse_int=lambda digits: int(float(digits)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: fourops.solve([VAST, -VAST, 1], 1, require=[VAST], after=f"{VAST}*1"),
        lambda: fourops.reach([VAST, 1]),
        lambda: fourops.rate([VAST, 1], VAST + 1),
        lambda: fourops.prove([VAST, 1], 5, backend="search"),
        lambda: fourops.prove([VAST, 1], targets="1..2"),
        lambda: fourops.check(f"{VAST}*1+1", [VAST, 1, 1], 5, trace=True),
        lambda: fourops.count([0] * 20, 0, order="fixed", ops="+-*", distinct="written"),
    ],
)
def test_javascript_reads_every_number_of_a_result_exactly(call):
    record = call().as_dict()
    assert as_javascript_reads(json.dumps(record)) == record
    assert str(VAST) in str(record) or int(record["count"]) == 1_767_263_190 * 3**19


def test_only_a_number_past_2_to_the_53_is_a_string():
    record = json.loads(cli(f"solve {VAST} {VAST - 1} --target 1 --backend search --json").stdout)
    assert record["numbers"] == [str(VAST), VAST - 1]


@pytest.mark.parametrize("task", ["solve", "check"])
@pytest.mark.parametrize("format", FORMATS)
def test_a_vast_number_that_we_wrote_reads_back(tmp_path, format, task):
    row = {"nums": f"{VAST} 1", "target": str(VAST + 1), "answer": f"{VAST}+1"}
    (source := tmp_path / "in.jsonl").write_text(json.dumps(row))
    first, second = tmp_path / f"first.{format}", tmp_path / "second.jsonl"
    fourops.batch(source, output=first, task=task, require=[VAST], jobs=1)
    fourops.batch(first, output=second, jobs=1)
    (read,) = json_lines(second.read_text())
    assert (read["numbers"], read["status"]) == ([str(VAST), 1], "solved")
    assert read["rules"]["require"] == [str(VAST)]
    if format == "jsonl":
        assert as_javascript_reads(first.read_text()) == json.loads(first.read_text())
    if format == "parquet":
        assert pq.read_table(first)["numbers"].to_pylist() == [[VAST, 1]]


def test_the_rows_of_a_sweep_have_vast_numbers_as_strings(tmp_path):
    output = tmp_path / "book.jsonl"
    fourops.sweep(cards=[VAST], size=1, targets=(VAST, VAST + 1), output=output, jobs=1)
    (row,) = json_lines(output.read_text())
    assert (row["numbers"], row["missing"]) == ([str(VAST)], [str(VAST + 1)])


@pytest.mark.parametrize(("count", "stored"), [(VAST, [1, VAST]), (2**64, ["1", str(2**64)])])
def test_a_vast_count_is_text_in_parquet_only_past_64_bits(tmp_path, count, stored):
    with open_output(tmp_path / "out.parquet", Renderer("parquet", {"count": "int"})) as output:
        output.append([[1], [str(count)]])
    assert pq.read_table(tmp_path / "out.parquet")["count"].to_pylist() == stored


def test_a_certificate_has_vast_numbers_as_strings_in_any_version(tmp_path):
    fourops.prove([VAST, 1], 5, certificate=(file := tmp_path / "proof.json"), backend="search")
    certificate = as_javascript_reads(file.read_text())
    assert (certificate["version"], certificate["numbers"]) == (1, [str(VAST), 1])
    assert f"over {VAST} 1 makes 5" in fourops.verify(file).message


def test_a_stored_certificate_with_a_vast_integer_is_still_of_its_puzzle(tmp_path):
    fourops.prove([VAST, 1], 5, certificate=(file := tmp_path / "1.json"), backend="search")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"numbers": [VAST, 1]}))
    assert fourops.verify(file)
    (source := tmp_path / "in.txt").write_text(f"{VAST} 1 = 5")
    options = {"certificates": tmp_path, "backend": "search", "output": tmp_path / "out.jsonl"}
    assert fourops.batch(source, task="prove", jobs=1, **options).unsolvable == 1


def test_stamps_state_the_rules_as_the_releases_did():
    rules = fourops.Rules(ops="+^", require=[VAST])
    *_, others = json.loads(json.dumps(stamped_rules(rules)))
    assert others == {"require": [VAST]}


@pytest.mark.parametrize("rules", [{"ops": "+-*/^"}, {"unary": "sqrt"}, {"unary": "factorial"}])
def test_every_verdict_and_count_shows_its_magnitude(rules, capsys):
    count = fourops.count([2, 3], 5, **rules)
    reach = fourops.reach([2, 3], targets="1..9", **rules)
    table = fourops.prove([2, 3], targets="1..9", **rules)
    sweep = fourops.sweep(cards=[2, 3], size=2, target=5, jobs=1, **rules)
    for result in count, reach, table, sweep, fourops.rate([2, 3], 5, **rules):
        assert result.as_dict()["rules"]["magnitude"] == 18
    results.show_verdict(count)
    results.show_reach(reach)
    results.show_proof_table(table)
    assert (capsys.readouterr().out + results.sweep_line(sweep)).count("at magnitude 18") == 4


def test_the_count_of_komachi_with_powers_names_its_magnitude():
    heading, _, last = cli("count --game komachi --ops +-*/^").stdout.splitlines()
    assert "--magnitude 18" in heading
    assert last.startswith("155 solutions (algebraic) at magnitude 18")


def test_the_four_operators_have_no_magnitude():
    assert "magnitude" not in fourops.count([2, 3], 5, backend="search").as_dict()["rules"]


@pytest.mark.parametrize("limit", [None, 2])
def test_an_essential_listing_that_is_cut_short_has_no_count_and_no_twins(limit, capsys):
    options = {"all": True, "limit": limit, "distinct": "essential", "backend": "search"}
    assert fourops.solve([4, 6, 1, 1], 24, **options).count == 1
    solved = 0
    for looks in range(0, 300, 7):
        with time_up_after(looks):
            result = fourops.solve([4, 6, 1, 1], 24, **options)
        if not result.complete:
            assert (result.count, result.stopped_by) == (None, "time")
            assert len(result.solutions) == (result.status == "solved")
            solved += len(result.solutions)
            results.show_verdict(result)
            assert "out of time" in capsys.readouterr().out
    assert solved > 3


@pytest.mark.parametrize(
    ("ask", "if_solvable"),
    [
        (fourops.solve, True),
        (fourops.count, True),
        (fourops.rate, True),
        (fourops.prove, False),
        (partial(fourops.solve, closest=True), True),
        (partial(fourops.solve, hint=1), True),
        (partial(fourops.solve, after="8/3"), True),
    ],
)
def test_a_result_is_as_true_as_its_verdict(ask, if_solvable):
    assert bool(ask([3, 3, 8, 8], 24)) is if_solvable
    assert bool(ask([3, 3, 8, 8], 1000)) is not if_solvable
    with time_up_after(0):
        unknown = ask([3, 3, 8, 8, 11, 13], 123457, unary="sqrt")
    with pytest.raises(fourops.UnfinishedError, match="no verdict: out of time"):
        bool(unknown)


def test_only_a_certificate_makes_a_proof_true():
    assert fourops.prove([1, 2], targets="1..9")
    for asked in {"target": 9}, {"targets": "1..9"}:
        with pytest.raises(fourops.UnfinishedError, match="no certificate"):
            bool(fourops.prove([1, 2], stock="+", backend="search", **asked))


def test_a_comparison_and_a_study_are_true_for_agreement():
    study = fourops.compare([1, 1], 24, backends="search,z3", repeat=2)
    for result in study, study.comparisons[0]:
        assert result
        assert not replace(result, agree=False)
        with pytest.raises(fourops.UnfinishedError, match="fewer than two"):
            bool(replace(result, agree=None))


def test_a_sweep_counts_a_puzzle_that_was_cut_short_only_as_unknown():
    with time_up_after(20):
        sweep = fourops.sweep(cards="1,2,3,4,5", size=5, target=24, distinct="essential", jobs=1)
    assert (sweep.unknown, sweep.solvable, sweep.solutions) == (1, 0, 0)


def test_a_rated_sweep_also_counts_the_solutions_that_it_did_not_weigh():
    rules = {"use": "repeat", "length": "1..3"}
    sweep = fourops.sweep(cards=[2], size=1, target=2, rate=True, count=True, jobs=1, **rules)
    assert sweep.solutions == fourops.count([2], 2, **rules).count > 1


def test_an_undecided_claim_is_neither_right_nor_wrong():
    assert fourops.check("no solution", [1, 1], 7)
    assert not fourops.check("no solution", [1, 1], 2)
    with pytest.raises(fourops.UnfinishedError, match="cannot tell"):
        bool(fourops.check("no solution", [1] * 30, 7))


def test_our_own_count_at_a_magnitude_is_a_correct_answer():
    printed = cli("count 2 3 --target 9 --ops +^").stdout
    assert fourops.check(printed, [2, 3], 9, ops="+^").correct
