"""Given numbers that are negative or fractions, as files hold them."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from batches import (
    lines,
    read_back,
    workbook,
)

import fourops

HALVES = [(["1/2", 12], "24"), ([-1, 3], "2"), (["-1/2", "1/4"], "-2")]


def hands_of(rows):
    return [(row["numbers"], row["target"]) for row in rows]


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


@pytest.mark.parametrize("line", ["(3) 3 3 8 8 24", "(3) (-1) 8 = 24", "[3] 3 3 8 8 24"])
def test_a_line_number_is_never_a_card(run, line):
    rows = run("a.txt", f"2) 3 3 8 8 24\n{line}\n(3) (8) 24\n(3, 8) 24\n")
    assert "line number" in rows[1]["message"]
    assert [row.get("numbers") for row in rows] == [[3, 3, 8, 8], None, [3, 8], [3, 8]]


def test_a_rounded_target_is_refused(tmp_path):
    third = 0.333333333333333
    for target in (third, str(third), 1 / 3, "-2.66666666666667"):
        with pytest.raises(fourops.InputError, match="rounded"):
            fourops.solve([1, 3], target)
    assert fourops.solve([1, 8], "0.125").solutions == ("1/8",)
    assert fourops.solve([10**15 + 1, 1], f"{10**15 + 1}.0").solutions
    (table := tmp_path / "in.csv").write_text(f"numbers,target\n1 3,{third}\n")
    book = workbook(tmp_path / "in.xlsx", one=[["numbers", "target"], ["1 3", third]])
    for path in (table, book):
        assert "rounded" in read_back(path)[0][0]["message"]
        (tmp_path / "again.jsonl").unlink()
