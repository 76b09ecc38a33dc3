import csv
import gzip
import json
import random
import resource
import shutil
import signal
import subprocess

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, DATA, ENDLESS, cli, is_gone, json_lines, wait_until

import fourops

THREE = [
    ([3, 3, 8, 8], "24", "solved"),
    ([1, 1, 1, 1], "24", "unsolvable"),
    ([1, 5, 11, 12], "24", "solved"),
]
TABLE = "name,numbers,target\nÄ,3 3 8 8,24\nB,1 1 1 1,24\nC,1 5 11 12,24\n"
NESTED = [{"numbers": numbers, "target": 24} for numbers, _, _ in THREE]


@pytest.fixture
def run(tmp_path):
    def batch(name, content, **options):
        (path := tmp_path / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        fourops.batch(path, output=tmp_path / "out.jsonl", **options)
        return json_lines((tmp_path / "out.jsonl").read_text())

    return batch


def verdicts(rows):
    return [(row["numbers"], row["target"], row["status"]) for row in rows]


def untimed(path):
    rows = json_lines(path.read_text()) if path.suffix == ".jsonl" else csv_rows(path)
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def many_rows(path, count):
    chance = random.Random(1)
    rows = (
        {"nums": chance.sample(range(1, 100), 4), "target": chance.randrange(100)}
        for _ in range(count)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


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


def test_column_flags(run):
    row = '{"q": {"hand": [3, 8]}, "to": [24], "chat": [{"say": "hi"}, {"say": "3 x 8"}]}'
    flags = {"numbers_column": "q.hand", "target_column": "to.0", "answer_column": "chat.-1.say"}
    assert run("a.jsonl", row, task="check", **flags)[0]["correct"] is True
    assert run("a.csv", "7,3,8,24\n", numbers_column="2,3", target_column="4")[0]["solutions"] == [
        "3*8"
    ]
    assert (
        run("a.csv", "Zahlen;Ziel\n3 8;24\n", numbers_column="zahlen", target_column="Ziel")[0][
            "line"
        ]
        == 2
    )


def test_the_target_flag_outranks_a_column_which_outranks_the_game(run):
    assert run("a.csv", "nums,target\n3 8,11\n", game="24")[0]["target"] == "11"
    assert run("a.csv", "nums,target\n3 8,11\n", target=5)[0]["target"] == "5"


def test_bad_rows_become_error_rows_with_their_lines(run, tmp_path):
    content = 'nums,target\n3 8,24\n"3 8,24\n3 x,24\n3,8,24\n3 8,\n\n8 3,24\n'
    rows = run("a.csv", content)
    expected = ["solved", "error", "error", "error", "error", "solved"]
    assert [(row["status"], row["line"]) for row in rows] == list(
        zip(expected, [2, 3, 4, 5, 6, 8], strict=True)
    )
    done = cli("batch", tmp_path / "a.csv")
    assert done.returncode == 2
    assert "6 rows: 2 solved, 0 unsolvable, 0 unknown, 4 errors, 1 duplicates" in done.stderr

    lines = [
        '{"nums": [3, 8], "target": 24}',
        '{"nums": [3, ',
        "7",
        '{"nums": {"a": 1}, "target": []}',
        "[" * 99_999,
    ]
    assert [row["status"] for row in run("a.jsonl", "\n".join(lines))] == ["solved", *["error"] * 4]
    assert [
        row["line"] for row in run("a.json", (DATA / "inputs" / "metadata.json").read_text())
    ] == [2, 14, 26]


def test_only_the_last_number_columns_may_be_empty(run):
    short, gapped = run("a.csv", "n1,n2,n3,target\n3,8,,24\n,3,8,24\n")
    assert (short["numbers"], gapped["status"]) == ([3, 8], "error")


def test_unknown_rows_exit_3():
    done = cli("batch - --timeout 0.05", input=f"3 8 24\n{ENDLESS}\n")
    assert (done.returncode, json_lines(done.stdout)[1]["status"]) == (3, "unknown")


def test_count_closest_and_check(run):
    assert run("a.txt", "1 2 3 4 24", task="count", distinct="essential")[0]["count"] == 3
    assert run("a.txt", "1 1 5", closest=True)[0]["closest"]["value"] == "2"
    rows = run("a.csv", "nums,target,response\n3 8,24,3×8\n3 8,24,3+8\n3 8,24,\n", task="check")
    assert [row["reason"] for row in rows] == [None, "wrong_value", "unreadable"]


def test_csv_output_keeps_the_users_columns_as_text(tmp_path):
    notes = ["=1+1", " @cmd", "-2+3", "\t=x", "-23", 'two\n"lines"']
    rows = [{"nums": [3, 8], "target": 24, "=name": note} for note in notes]
    rows += [{"nums": [3, 8], "target": 24}] * 100 + [{"nums": [3, 8], "target": 24, "late": 1}]
    (source := tmp_path / "a.json").write_text(json.dumps(rows))
    fourops.batch(source, output=tmp_path / "out.csv")
    written = csv_rows(tmp_path / "out.csv")
    assert [row["'=name"] for row in written[:6]] == [
        *("'" + note for note in notes[:4]),
        *notes[4:],
    ]
    assert (written[0]["input.target"], written[0]["solution"]) == ("24", "3*8")
    assert written[-1]["input.other"] == '{"late": 1}'


def test_the_users_text_cannot_drive_the_terminal():
    done = cli(
        "batch -", input="a\x1b[2J,b\x9b\n1,2\n".replace("a", "nums,a").replace("1,2", "3 8,1,2")
    )
    assert done.returncode == 2
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)


def test_parquet_in_and_out(tmp_path):
    table = pa.table(
        {"reward": [{"truth": row} for row in NESTED], "id": pa.array([1, 2, None], pa.int8())}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    fourops.batch(tmp_path / "a.parquet", output=tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")
    assert verdicts(written.to_pylist()) == THREE
    assert written.select(["reward", "id"]).equals(table)

    rows = [{"nums": [3, 8], "target": 24, "id": 7}] * 100 + [
        {"nums": "x", "target": 24, "id": "late"}
    ]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    fourops.batch(tmp_path / "a.json", output=tmp_path / "out.parquet")
    first, *_, last = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert (first["id"], json.loads(last["input.other"])) == (7, {"nums": "x", "id": "late"})


def test_nothing_overwrites_its_own_input(tmp_path):
    (source := tmp_path / "a.csv").write_text(TABLE)
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(fourops.InputError, match="also the input"):
        fourops.batch(source, output=link)
    with pytest.raises(fourops.InputError, match="also the input"):
        fourops.generate(game="24", exclude=source, output=source)
    assert source.read_text() == TABLE


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_resume_from_any_byte(tmp_path, suffix):
    (source := tmp_path / "a.csv").write_text(TABLE + '"x\ny",8 8 3 3,24\nbad,?,1\n', "utf-8")
    whole = fourops.batch(source, output=(output := tmp_path / f"out.{suffix}"))
    data, expected = output.read_bytes(), untimed(output)
    for length in [*range(0, len(data), 7), len(data) - 1, len(data)]:
        output.write_bytes(data[:length])
        summary = fourops.batch(source, output=output, resume=True)
        assert untimed(output) == expected
        assert (summary.rows, summary.errors, summary.duplicates) == (whole.rows, 1, 1)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_resume_refuses_other_input_rules_or_files(tmp_path, suffix):
    (source := tmp_path / "a.csv").write_text(TABLE, "utf-8")
    fourops.batch(source, output=(output := tmp_path / f"out.{suffix}"))
    data = output.read_bytes()
    for content, options, stored in [
        (TABLE, {"steps": "integer"}, data),
        (TABLE, {"task": "count"}, data),
        (TABLE, {"target": 10}, data),
        (TABLE.replace("1 1 1 1", "1 1 1 2"), {}, data),
        (TABLE[: TABLE.index("C")], {}, data),
        (TABLE, {}, b"my notes"),
        (TABLE, {}, b'{"numbers": [1, 2]}'),
    ]:
        source.write_text(content, "utf-8")
        output.write_bytes(stored)
        with pytest.raises(fourops.InputError, match="cannot resume"):
            fourops.batch(source, output=output, resume=True, **options)
        assert output.read_bytes() == stored


@pytest.mark.parametrize("path", sorted((DATA / "stored").glob("batch-*")), ids=lambda p: p.name)
def test_stored_output_still_resumes(tmp_path, path):
    output = shutil.copy(path, tmp_path)
    summary = fourops.batch(DATA / "inputs" / "spreadsheet.csv", output=output, resume=True)
    assert (summary.resumed, summary.rows, summary.solved) == (2, 3, 2)


def test_resume_after_a_kill_and_a_full_disk(tmp_path):
    source, output = many_rows(tmp_path / "a.jsonl", 12_000), tmp_path / "out.jsonl"
    fourops.batch(source, output=tmp_path / "whole.jsonl", jobs=1)

    full = cli(
        "batch",
        source,
        "--output",
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert (full.returncode, "--resume" in full.stderr) == (3, True)

    with subprocess.Popen(
        [*COMMAND, "batch", source, "--output", output, "--resume", "--jobs", "2"]
    ) as process:
        workers = wait_until(psutil.Process(process.pid).children)
        size = output.stat().st_size
        wait_until(lambda: output.stat().st_size > size)
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, workers)), seconds=20)

    summary = fourops.batch(source, output=output, resume=True, jobs=2)
    assert 0 < summary.resumed < summary.rows == 12_000
    assert untimed(output) == untimed(tmp_path / "whole.jsonl")


def test_a_killed_local_worker_is_replaced(tmp_path):
    source, output = many_rows(tmp_path / "a.jsonl", 8000), tmp_path / "out.jsonl"
    with subprocess.Popen(
        [*COMMAND, "batch", source, "--output", output, "--jobs", "2"]
    ) as process:
        wait_until(psutil.Process(process.pid).children)[0].kill()
    assert (process.returncode, len(untimed(output))) == (0, 8000)


def test_a_long_cell_is_read_without_changing_the_hosts_limit(run):
    note = "x" * 2_100_000
    (row,) = run("a.csv", f'nums,target,note\n3 8,24,"{note}\n{note}"\n')
    assert row["input"]["note"] == f"{note}\n{note}"
    assert csv.field_size_limit() == 131_072
