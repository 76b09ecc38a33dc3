"""Rows of a table, and files of a folder, that are no puzzles."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from batches import read_back, workbook

import fourops

HEADER = ["name", "n1", "n2", "target"]
PUZZLES = [["Ann", 3, 8, 24], ["Bo", 4, 6, 24]]


def statuses(path):
    return [row["status"] for row in read_back(path)[0]]


def as_csv(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "合計", "Sum", "Average"])
def test_a_last_row_that_sums_up_is_no_puzzle(tmp_path, label):
    rows = [HEADER, *PUZZLES, [label, 7, 14, 48]]
    for path in (workbook(tmp_path / "a.xlsx", rows=rows), as_csv(tmp_path / "a.csv", rows)):
        *puzzles, last = read_back(path)[0]
        assert [row["status"] for row in puzzles] == ["solved", "solved"]
        assert last["message"].startswith("line 4: it sums up the other rows")


@pytest.mark.parametrize(
    ("labels", "errors"), [(["Ann", "Total"], 1), (["total"] * 3, 0), (["Ann", "count"], 0)]
)
def test_in_a_data_set_only_a_last_total_sums_up(tmp_path, labels, errors):
    records = [{"name": label, "nums": [3, 8], "target": 24} for label in labels]
    pq.write_table(pa.Table.from_pylist(records), path := tmp_path / "a.parquet")
    assert read_back(path)[1].errors == fourops.batch(records).errors == errors


@pytest.mark.parametrize("cell", [159, 159.0, "159"])
def test_a_hand_of_digits_that_may_have_lost_its_zero_is_refused(cell):
    rows = [{"numbers": each} for each in ("0159", cell, "[1, 5, 9]")]
    whole, short, three = fourops.batch(rows, game="make10").results
    assert (whole["numbers"], three["numbers"]) == ([0, 1, 5, 9], [1, 5, 9])
    assert "write '0 1 5 9', or '[1, 5, 9]'" in short["message"]


def test_nor_are_subtotals_or_several_such_rows(tmp_path):
    rows = [HEADER, PUZZLES[0], ["Subtotal", 3, 8, 24], PUZZLES[1], ["Sum", 7, 14, 48]]
    path = as_csv(tmp_path / "a.csv", [*rows, ["Average", 3.5, 7, 24]])
    assert statuses(path) == ["solved", "error", "solved", "error", "error"]


def test_nor_are_sums_with_no_label(tmp_path):
    sums = [None, "=SUM(B2:B3)", "=SUM($C$2:$C$3)", "=SUBTOTAL(109,D2:D3)"]
    rows, _ = read_back(workbook(tmp_path / "a.xlsx", rows=[HEADER, *PUZZLES, sums]))
    assert "it sums up" in rows[2]["message"]


@pytest.mark.parametrize(
    "levels", [["Easy", "Average", "Hard", "Average"], ["Average"], ["Easy", *["Average"] * 30]]
)
def test_a_level_called_average_is_a_puzzle(tmp_path, levels):
    path = as_csv(tmp_path / "a.csv", [HEADER, *([level, 3, 8, 24] for level in levels)])
    assert statuses(path) == ["solved"] * len(levels)


def test_every_parquet_file_of_a_folder_is_read_and_the_others_are_named(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for target, name in enumerate(["000000_0", "_a.parquet", "b.pq", "c.PARQUET"]):
        pq.write_table(pa.table({"nums": [[1, 2]], "target": [target]}), folder / name)
    (folder / "_SUCCESS").touch()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    pq.write_table(pa.table({"nums": [[1, 2]], "target": [4]}), elsewhere / "e.parquet")
    (folder / "linked").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    (folder / "d.csv").write_text("nums,target\n1 2,3\n")
    rows, summary = read_back(folder)
    assert [row["target"] for row in rows] == ["0", "1", "2", "3", "4"]
    assert summary.warnings == ("files that are not Parquet were left out: 'd.csv'",)
