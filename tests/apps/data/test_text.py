"""Text files as people save and type them."""

import csv
import gzip
import json

import pytest
from batches import (
    NESTED,
    TABLE,
    THREE,
    verdicts,
)
from support import (
    DATA,
)

import fourops


@pytest.mark.parametrize("path", sorted((DATA / "inputs").iterdir()), ids=lambda path: path.name)
def test_every_layout_works_with_no_column_flags(run, path):
    options = {"game": "24"} if path.stem == "no-target" else {}
    rows = run(path.name, path.read_bytes(), **options)
    assert verdicts(rows) == THREE
    assert [row["row"] for row in rows] == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("semicolons.csv", TABLE.replace(",", ";")),
        ("bars.CSV", TABLE.replace(",", "|").upper()),
        ("padded.csv", TABLE.replace(",", " , ")),
        ("mac.csv", TABLE.replace("\n", "\r")),
        ("marked.csv", TABLE.encode("utf-8-sig")),
        ("excel.txt", TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16")),
        ("big-endian.csv", ("\ufeff" + TABLE).encode("utf-16-be")),
        ("titled.csv", "sep=,\nPuzzles\nWeek 3, 2026\n,,\n" + TABLE + "\n,,\n"),
        ("joined.csv", TABLE.replace("B,", "name,numbers,target\nB,")),
        ("packed.csv.gz", gzip.compress(TABLE.encode())),
        ("lines.json", "".join(json.dumps(row) + "\n" for row in NESTED)),
        ("wrapped.json", json.dumps({"version": 1, "data": NESTED}, indent=2)),
        ("array.jsonl", json.dumps(NESTED)),
        ("no-suffix", "".join(json.dumps(row) + "\r\n\r\n" for row in NESTED).encode("utf-16")),
        (
            "mixed.jsonl",
            '{"nums": [3,3,8,8], "target": 24}\n'
            '{"cards": "A A A A", "Goal": "24"}\n{"numbers": "1 5 J Q = 24"}',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_files_as_people_save_them(run, name, content):
    assert verdicts(run(name, content)) == THREE


def test_another_encoding_is_named_and_can_be_given(run):
    rows = run("old.csv", TABLE.encode("cp1252"))
    assert "`encoding" in rows[0]["message"]
    rows = run("old.csv", TABLE.encode("cp1252"), encoding="windows-1252")
    assert (verdicts(rows), rows[0]["input"]["name"]) == (THREE, "Ä")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "id,nums\n1,3 3 8 8 24\n",
            r"no target in the columns 'id', 'nums'; give `target_column`",
        ),
        ("a.tsv", "3 3 8 8\t1\n", "no target"),
        ("a.csv", "Zahlen;Ziel\n3 3 8 8;24\n", r"'Zahlen', 'Ziel'; give `numbers_column`"),
        ("a.csv", "3,3,8,8,24\n", "`numbers_column`"),
        ("a.csv", "nums,cards,target\n1 2,3 4,5\n", "'nums' and 'cards' could each be"),
        ("a.csv", "nums,target,goal\n1 2,3,4\n", "`target_column`"),
        ("a.csv", "nums,target,target\n1 2,3,4\n", "`target_column`"),
        ("a.jsonl", '{"a": {"b": [1, 2]}}\n', r"no numbers in the columns 'a\.b'"),
        ("a.json", '[{"nums": [1, 2], ', "not JSON"),
        ("a.csv", "", "no puzzles"),
        ("a.xls", "PK\x03\x04\0\0", "not text"),
        ("a.xlsx", "PK\x03\x04\0\0", "not .xlsx"),
        ("a.parquet", "PAR1", "not Parquet"),
    ],
)
def test_an_ambiguous_file_gets_a_message_and_no_output(run, tmp_path, name, content, message):
    with pytest.raises(fourops.InputError, match=message):
        run(name, content)
    assert not (tmp_path / "out.jsonl").exists()


def test_a_long_cell_is_read_and_resumed_without_changing_the_hosts_limit(run, tmp_path):
    note, limits = "x" * 2_100_000, {csv.field_size_limit()}
    table = f'nums,target,note\n3 8,24,"{note}\n{note}"\n3 8,24,"open\n'
    rows = run("a.csv", table, progress=lambda *_: limits.add(csv.field_size_limit()))
    assert (rows[0]["input"]["note"], rows[1]["status"]) == (f"{note}\n{note}", "error")
    for resumed in (0, 2):
        summary = fourops.batch(tmp_path / "a.csv", output=tmp_path / "b.csv", resume=True)
        assert summary.resumed == resumed
    assert limits == {csv.field_size_limit()}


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


def test_leading_spaces_are_kept_after_a_quoted_separator(run):
    (row,) = run("a.csv", 'a,b,nums,target\n "x, ""y"",\n z",  w,3 8, 24\n')
    assert row["input"] == {"a": 'x, "y",\n z', "b": "  w", "nums": "3 8", "target": " 24"}
