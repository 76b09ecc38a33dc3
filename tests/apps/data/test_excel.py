"""Workbooks in and out."""

import datetime

import openpyxl
import pytest
from batches import (
    THREE,
    lines,
    read_back,
    verdicts,
    workbook,
)

import fourops


def test_a_workbook(tmp_path):
    table = [
        ["Week 3"],
        [],
        ["Nums", "Target"],
        ["3 3 8 8", 24],
        ["1 1 1 1", 24.0],
        [],
        ["1 5 11 12", "24"],
    ]
    rows, _ = read_back(workbook(tmp_path / "a.xlsx", notes=[["Read me"]], puzzles=table))
    assert (verdicts(rows), [row["line"] for row in rows]) == (THREE, [4, 5, 7])
    with pytest.raises(fourops.InputError, match="'one' and 'two' could each"):
        read_back(workbook(tmp_path / "a.xlsx", one=table, two=table))


def test_cells_that_a_spreadsheet_has_changed(tmp_path):
    table = [
        ["nums", "target", "answer"],
        ["3 8", 24, "=3*8"],
        ["1 2", datetime.date(2026, 1, 2), "1/2"],
        ["3 8", "1.500", "3*8"],
        ["3 8", "=B2", "3*8"],
        [158, 14, "0+1+5+8"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", puzzles=table))
    book["puzzles"]["A6"].number_format = "0000"
    book.save(path)
    rows, _ = read_back(path, task="check", game="make10")
    assert [row.get("correct", "error") for row in rows] == [True, *["error"] * 3, True]


def test_a_cell_that_is_merged_over_rows_holds_for_each(tmp_path):
    table = [["nums", "target", "use"], ["3 8 5", 24, "any"], ["4 6 9"], [], ["2 12 7", 25]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", puzzles=table))
    for span in ("B2:B3", "C2:C4"):
        book["puzzles"].merge_cells(span)
    book.save(path)
    found = [(row["target"], row["rules"]["use"]) for row in read_back(path)[0]]
    assert found == [("24", "any"), ("24", "any"), ("25", "all")]


def test_a_merged_title_is_no_row(tmp_path):
    table = [["Sheet of hands"], [None, None, 2024], ["3 8 = 24"], ["4 6 = 24"]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", puzzles=table))
    book["puzzles"].merge_cells("A1:B2")
    book.save(path)
    assert [row["status"] for row in read_back(path)[0]] == ["solved", "solved"]


def test_text_stays_text_in_a_workbook(tmp_path):
    row = {"nums": [3, 8], "target": 24, "=a": "=1+1", "b": "#N/A"}
    (source := tmp_path / "a.jsonl").write_text(lines(row))
    fourops.batch(source, output=tmp_path / "out.xlsx")
    header, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    written = [(cell.value, cell.data_type) for cell in (header[2], *cells[2:4])]
    assert written == [("=a", "s"), ("=1+1", "s"), ("#N/A", "s")]
    source.write_text(lines(row | {"b": "x" * 40_000}))
    with pytest.raises(fourops.InputError, match="row 1 has a cell of over"):
        fourops.batch(source, output=tmp_path / "out.xlsx")
