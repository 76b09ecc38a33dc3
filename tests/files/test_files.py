"""Each format is read as it was meant, and what is written reads back or resumes."""

import csv
import datetime
import shutil
import uuid

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bulk.test_batch import THREE, csv_rows, run, verdicts
from files.test_columns import FORMATS, lines, read_back
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import DATA, cli, json_lines, rule_sets, small_numbers

import fourops

__all__ = ["run"]

TASKS = {
    "solve": {},
    "count": {"task": "count"},
    "closest": {"closest": True},
    "check": {"task": "check"},
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("format", FORMATS)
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
    def puzzles_of(rows):
        return [(row["numbers"], row["target"], row["rules"]) for row in rows]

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


def test_quotes_swallow_no_rows(run):
    table = (
        'nums\ttarget\tresponse\n3 8\t24\t"3*8\n3 8\t24\t3+8\n3 8\t24\t8*3"\n3 8\t24\t"x\n3*8"\n'
    )
    assert [row["correct"] for row in run("a.tsv", table, task="check")] == [
        True,
        False,
        True,
        True,
    ]
    assert [row["line"] for row in run("a.csv", table.replace("\t", ","))] == [2, 3, 4, 5]


@pytest.mark.parametrize("mark", ["\v", "\u2028"])
def test_a_header_with_a_line_separator_loses_no_row(run, mark):
    assert len(run("a.csv", f"a{mark}b,nums,target\nx,3 8,24\ny,3 8,11\n")) == 2


def test_leading_spaces_are_kept(run):
    (row,) = run("a.csv", 'a, b, nums, target\n  x," y", "3, 8", 24\n')
    assert row["input"] == {"a": "  x", "b": " y", "nums": "3, 8", "target": " 24"}


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", "7 2;3,500", "thousands or a decimal"),
        ("a.csv", "100 10;1.000", "thousands or a decimal"),
        ("a.csv", "1.000 10;100", "thousands or a decimal"),
        ("a.csv", "1 2;3" + ";" * 2000 + "x", "more cells"),
        ("a.jsonl", '{"nums": [1, 2], "target": 9007199254740993.0}', "lost digits"),
        ("a.jsonl", '{"nums": [1, 2], "target": 1e-400}', "too long"),
        ("a.jsonl", '{"nums": [1.00000000000000000001, 2], "target": 3}', "not a number"),
        ("a.jsonl", '{"nums": [1, 2], "target": 3, "target": 4}', "given twice"),
        ("a.json", '{"nums": [1, 2], "target": 3, "target": 4}', "given twice"),
        ("a.jsonl", '{"nums": [1, 2], "target": 3, "x": ' + "[" * 900 + "]" * 900 + "}", "nested"),
        ("a.json", '{"nums": [1, 2], "target": 3, "x": ' + "[" * 1000 + "]" * 1000 + "}", "nested"),
        ("a.txt", "1 " * 10**7, "characters long"),
    ],
    ids=lambda value: value[:40],
)
def test_a_doubtful_row_is_an_error_and_the_rest_go_on(run, name, bad, cause):
    good = '{"nums": [7, 2], "target": 3.5}'
    content = {
        "a.csv": f"nums;target\n{bad}\n7 2;3,5\n",
        "a.jsonl": f"{bad}\n{good}\n",
        "a.json": f"[{bad},\n{good}]",
        "a.txt": f"{bad}\n7 2 3.5\n",
    }
    error, solved = run(name, content[name])
    assert (cause in error["message"], solved["solutions"]) == (True, ["7/2"])


def test_nan_is_null_beside_a_lone_surrogate(run):
    rows = run("a.jsonl", '{"nums": [3, 8], "target": 24, "x": NaN, "y": "\\ud800"}\n' * 2)
    assert [(row["input"]["x"], row["input"]["y"]) for row in rows] == [(None, "\ud800")] * 2


@pytest.mark.parametrize(
    ("encoding", "name"), [("latin-1", "Ä"), ("utf-8-sig", "Ä"), ("cp932", "表"), ("utf-32", "表")]
)
def test_any_encoding_that_python_knows(run, encoding, name):
    (row,) = run("a.csv", f"name,nums,target\n{name},3 8,24\n".encode(encoding), encoding=encoding)
    assert row["input"]["name"] == name
    with pytest.raises(fourops.InputError, match="no encoding"):
        run("a.csv", "3 8 24", encoding="hex")


@pytest.mark.parametrize(
    ("saved_as", "encoding", "name"),
    [("cp874", "windows-874", "ก"), ("cp1252", "latin1", "€"), ("utf-8-sig", "cp1252", "Ä")],
)
def test_the_webs_names_for_encodings_keep_their_meaning(run, saved_as, encoding, name):
    (row,) = run("a.csv", f"name,nums,target\n{name},3 8,24\n".encode(saved_as), encoding=encoding)
    assert row["input"]["name"] == name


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


def test_a_single_precision_target_is_read_as_it_was_meant(tmp_path):
    target = pa.array([0.1], pa.float32())
    for column in (target, pa.StructArray.from_arrays([target], ["target"])):
        pq.write_table(pa.table({"nums": [[1, 10]], "goal": column}), tmp_path / "a.parquet")
        assert read_back(tmp_path / "a.parquet")[0][0]["target"] == "1/10"


def test_a_data_frame_passes_through_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            "nums": ["3 8", "1 1"],
            "target": pd.array([24, 2], "Int64"),
            "level": pd.Categorical(["hard", "easy"], ["easy", "fair", "hard"], ordered=True),
            "id": pd.array([2**62 + 1, None], "Int64"),
            "at": pd.to_datetime([1, 2]),
        },
        index=pd.Index(["x", "y"], name="row"),
    )
    frame.to_parquet(tmp_path / "a.parquet")
    fourops.batch(tmp_path / "a.parquet", output=tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert list(written["target"]) == ["24", "2"]
    frame = frame.rename(columns={"target": "input.target"})
    pd.testing.assert_frame_equal(written[frame.columns], frame)


@pytest.mark.parametrize("format", FORMATS)
def test_unusual_arrow_types_are_read_and_written(tmp_path, format):
    def group(number):
        names = pa.array([f"{number}-{row}" for row in range(100)])
        ids = pa.array([uuid.UUID(int=row).bytes for row in range(100)], pa.uuid())
        return pa.table(
            {
                "nums": [[3, 8]] * 100,
                "goal": [24] * 100,
                "name": pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), names),
                "ids": pa.ListArray.from_arrays(range(101), ids),
                "day": pa.array([4_000_000] * 100, pa.date32()),
            }
        )

    with pq.ParquetWriter(source := tmp_path / "a.parquet", group(0).schema) as writer:
        for number in range(3):
            writer.write_table(group(number))
    output = tmp_path / f"out.{format}"
    assert fourops.batch(source, output=output).solved == 300
    assert read_back(output)[1].solved == 300
    if format == "parquet":
        stored = pq.ParquetFile(output).read_row_group(2, columns=group(2).column_names)
        assert stored.equals(pq.ParquetFile(source).read_row_group(2))


def test_a_folder_of_parquet_files_and_an_arrow_stream(tmp_path):
    table = pa.table({"nums": [[3, 8], [3, 8]], "target": [11, 24]})
    pq.write_to_dataset(table, folder := tmp_path / "set", partition_cols=["target"])
    (folder / "README.md").write_text("notes")
    with pa.ipc.new_stream(stream := tmp_path / "a.arrow", table.schema) as writer:
        writer.write_table(table)
    for path in (folder, stream):
        assert cli("batch", path, "--output", tmp_path / "out.parquet").returncode == 0
        assert pq.read_table(tmp_path / "out.parquet")["solution"].to_pylist() == ["3+8", "3*8"]
    with pytest.raises(fourops.InputError, match="among the input"):
        fourops.batch(folder, output=folder / "out.parquet")


@pytest.mark.parametrize(
    "path", sorted((DATA / "stored" / "tasks").glob("*-v*")), ids=lambda path: path.name
)
def test_stored_output_of_each_task_resumes_from_any_point(tmp_path, path):
    source, data = path.with_name("input.csv"), path.read_bytes()
    options = {"resume": True, **TASKS[path.name.partition("-")[0]]}
    output = tmp_path / path.name
    for length in range(0, len(data), 41):
        output.write_bytes(data[:length])
        summary = fourops.batch(source, output=output, **options)
        assert (summary.rows, summary.errors, summary.duplicates) == (5, 1, 1)
        rows = csv_rows(output) if path.suffix == ".csv" else json_lines(output.read_text())
        assert [int(row["row"]) for row in rows] == [1, 2, 3, 4, 5]
        if path.suffix == ".csv":
            with output.open(newline="", encoding="utf-8") as file:
                assert len(set(map(len, csv.reader(file)))) == 1
        assert fourops.batch(source, output=output, **options).resumed == 5
    shutil.copy(path, output)
    summary = fourops.batch(source, output=output, **options)
    assert (summary.resumed, output.read_bytes()) == (5, data)
    assert bool(summary.warnings) == (path.stem == "check-v1")
