"""Files whose puzzles have wider rules, or numbers that are negative or fractions."""

import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bulk.test_batch import csv_rows, run
from files.test_columns import FORMATS, lines, read_back
from files.test_files import workbook
from random_puzzles import random_case
from support import json_lines

import fourops

__all__ = ["run"]

HALVES = [(["1/2", 12], "24"), ([-1, 3], "2"), (["-1/2", "1/4"], "-2")]


def puzzles_of(rows):
    return [(row["numbers"], row["target"], row["rules"]) for row in rows]


def hands_of(rows):
    return [(row["numbers"], row["target"]) for row in rows]


def as_json(numbers):
    return [number if type(number) is int else str(number) for number in numbers]


@pytest.fixture(scope="module")
def mixed():
    cases = [random_case(seed)[:3] for seed in range(30)]
    stated = [(as_json(n), str(t), fourops.Rules(**rules).as_dict()) for n, t, rules in cases]
    return stated + [(*half, fourops.Rules().as_dict()) for half in HALVES]


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_reads_back(tmp_path, format, mixed):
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


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_a_late_fraction_makes_all_hands_text(tmp_path, format):
    from fourops.files.arrow import ArrowInput

    table = pa.table({"nums": ["3 8", "3 8", "1/2 12", "-3 -8"], "target": [24] * 4})
    pq.write_table(table, source := tmp_path / "a.parquet", row_group_size=1)
    fourops.batch(source, output=(output := tmp_path / f"b.{format}"))
    rows = [row.content for row in ArrowInput(output).rows()]
    assert [row["numbers"] for row in rows] == [row["nums"].split() for row in rows]
    assert [row["row"] for row in rows] == [1, 2, 3, 4]
    pq.write_table(table.take([0, 3]), source)
    fourops.batch(source, output=output)
    assert [row.content["numbers"] for row in ArrowInput(output).rows()] == [[3, 8], [-3, -8]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "1/2 12 24\n-1 3 2\n-0.5 .25 -2\n"),
        ("a.txt", "1) 1/2 12 24\n2) (-1) 3 2\n3) -0.5 .25 = -2\n"),
        ("a.csv", "n1,n2,target\n1/2,12,24\n-1,3,2\n'-1/2,=1/4,-2\n"),
        ("a.csv", "n1;n2;target\n0,5;12;24\n-1;3;2\n-0,5;0,25;-2\n"),
        ("a.csv", "12/25 2026\nnums,target\n1/2 12,24\n−1 3,2\n-1/2 1/4,-2\n"),
        ("a.csv", "1/2 12 = 24,0.0 0.5\n-1 3 = 2,0.5 1.0\n-1/2 1/4 = -2,-1 -1\n"),
        (
            "a.jsonl",
            lines(
                {"input": [0.5, 0.1], "nums": [0.5, 12], "target": 24},
                {"input": [-1, 0.1], "nums": [-1, 3], "target": 2},
                {"input": [0.5, 0.1], "nums": ["-1/2", 0.25], "target": -2},
                {"input": [0.5, 0.1], "nums": [1, 2], "target": 2},
            ),
        ),
    ],
)
def test_ways_to_write_such_numbers(run, name, content):
    assert hands_of(run(name, content))[:3] == HALVES


@pytest.mark.parametrize("cell", ["0,5 12", "2-Jan 12", "1 1/2/2026", "0.333333333333333 12"])
def test_a_doubtful_number_makes_an_error_row(run, cell):
    rows = run("a.csv", f"nums;target\n3 8;24\n{cell};24\n")
    assert [row["status"] for row in rows] == ["solved", "error"]


def test_a_column_of_fractions_does_not_yield_to_a_vaguer_name(run):
    with pytest.raises(fourops.InputError, match="could each be the numbers"):
        run("a.jsonl", lines({"nums": ["1/2", 12], "input": [1, 2], "target": 24}))


def test_typed_cells(tmp_path):
    table = [["n1", "n2", "target"], ["=1/2", 12, 24], [-1, 3, 2], [-0.5, "1/4", -2]]
    table += [[datetime.date(2026, 1, 2), 12, 24], [1 / 3, 3, 1]]
    rows, summary = read_back(workbook(tmp_path / "a.xlsx", puzzles=table))
    assert (hands_of(rows[:3]), summary.errors) == (HALVES, 2)
    hands = pa.array([[0.1, 10]], pa.list_(pa.float32()))
    pq.write_table(pa.table({"nums": hands, "target": [1]}), path := tmp_path / "a.parquet")
    assert hands_of(read_back(path)[0]) == [(["1/10", 10], "1")]


def test_a_rows_own_wider_rules(run):
    flat = "nums,target,game,rules.unary,rules.require,rules.stock,rules.left_to_right\n"
    flat += '4444,17,four-fours,,,,\n1 3,24,,factorial,"[1, 3]",\'+,TRUE\n'
    first, second = (row["rules"] for row in run("a.csv", flat))
    assert (first["unary"], first["decimal"]) == ("sqrt,factorial", "repeating")
    limits = {"unary": "factorial", "require": [1, 3], "stock": "+", "left_to_right": True}
    assert second == fourops.Rules(**limits).as_dict()
    for none in ("", [], "none"):
        row = {"nums": "2026", "target": 1, "game": "year", "rules": {"unary": none}}
        assert "unary" not in run("a.jsonl", lines(row))[0]["rules"]


def test_a_rule_that_a_flag_took_away_stays_away(tmp_path):
    (source := tmp_path / "a.csv").write_text("nums,target,game\n1 3,24,year\n")
    fourops.batch(source, output=(written := tmp_path / "b.csv"), unary="none")
    assert read_back(written)[1].unsolvable == 1


def test_repeats_and_overlap(tmp_path, run):
    (other := tmp_path / "other.txt").write_text("1 2 3\n12 0.5 24\n")
    hands = [["1/2", 12], [12, 0.5], ["-1/2", 12], ["1/2", 12], ["1/2", 12]]
    rules = [None, None, None, {"magnitude": 5}, {"max_brackets": 5}]
    rows = ({"nums": n, "target": 24, "rules": r} for n, r in zip(hands, rules, strict=True))
    rows = run("a.jsonl", lines(*rows), against=other, require=12)
    assert [row["duplicate_of"] for row in rows] == [None, 1, None, None, None]
    assert [row["also_in"] for row in rows] == [2, 2, None, 2, 2]


def test_a_file_to_exclude_may_lack_a_required_number(tmp_path):
    (other := tmp_path / "other.txt").write_text("1/2 6 = 3\n1 1 = 3\n1 3 = 3\n")
    deck = {"cards": "1,2,3", "size": 2, "target": 3, "require": 1, "seed": 1}
    assert [dealt.numbers for dealt in fourops.generate(1, exclude=[other], **deck)] == [(1, 2)]
    with pytest.raises(fourops.InputError, match="1 of 2"):
        fourops.generate(2, exclude=[other], **deck)


def test_stamps(run):
    def stamp(**options):
        row = {"nums": [3, 8], "target": 24, "rules": {"use": "any"}}
        return run("a.jsonl", lines(row), **options)[0]["resume"]

    # As they were before there were wider rules.
    assert (stamp(), stamp(rules=fourops.Rules(concat=True))) == (
        "v2-3037c9beaff0b70b",
        "v2-932aa8e0db76f6b4",
    )
    others = [{"magnitude": 5}, {"max_brackets": 5}, {}]
    others += [{"rules": fourops.Rules(**rule)} for rule in others] + [{"unary": "none"}]
    assert len({stamp(**options) for options in others}) == len(others)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_rating_a_file_and_resuming(tmp_path, format):
    hands = ["1 2 3 4", "3 3 8 8", "1 1 1 1", "1 2 3 4 5 6 7", "4 3 2 1"]
    rows = ({"nums": hand, "level": 3, "correct": True, "set": hand[0]} for hand in hands)
    (source := tmp_path / "a.jsonl").write_text(lines(*rows))
    output = tmp_path / f"b.{format}"
    options = {"output": output, "task": "rate", "target": 24, "group_by": "set"}
    whole = fourops.batch(source, **options)
    assert (whole.solved, whole.unsolvable, whole.errors, whole.duplicates) == (3, 1, 1, 1)
    easy, hard = fourops.rate(hands[0], 24), fourops.rate(hands[1], 24)
    levels = dict.fromkeys("12345", 0) | {str(easy.level): 2, str(hard.level): 1}
    assert (whole.levels, whole.groups["3"]["levels"][str(hard.level)]) == (levels, 1)
    output.write_bytes(output.read_bytes()[:-30])
    resumed = fourops.batch(source, resume=True, **options)
    assert (resumed.resumed, resumed.levels, resumed.groups) == (4, levels, whole.groups)
    if format == "csv":
        row = csv_rows(output)[1]
        assert (row["solution"], json.loads(row["steps"])) == (hard.solution, list(hard.steps))
    else:
        row = json_lines(output.read_text())[1]
        assert row | hard.as_dict() | {"seconds": row["seconds"]} == row


@pytest.mark.parametrize("line", ["(3) 3 3 8 8 24", "(3) (-1) 8 = 24", "[3] 3 3 8 8 24"])
def test_a_line_number_is_never_a_card(run, line):
    rows = run("a.txt", f"2) 3 3 8 8 24\n{line}\n(3) (8) 24\n(3, 8) 24\n")
    assert "line number" in rows[1]["message"]
    assert [row.get("numbers") for row in rows] == [[3, 3, 8, 8], None, [3, 8], [3, 8]]
