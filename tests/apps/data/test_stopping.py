"""However a command is stopped, the old file is whole, or the new one, and no row is lost."""

import itertools
import random
import shutil
import signal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from batches import FORMATS, csv_rows, many_rows
from stopping import Stopper
from support import DATA, json_lines, slow

import fourops

OLD = b"what was there\n"
EXITS = {
    "error": 4,
    "full disk": 3,
    "SIGINT": 130,
    "SIGTERM": -signal.SIGTERM,
    "SIGKILL": -signal.SIGKILL,
}
COMPARE = "compare --file ../few.txt --backends search --jobs 1"
COMMANDS = {
    "batch": ("batch ../rows.jsonl --jobs 1 --output", FORMATS),
    "sweep": ("sweep --cards 1..5 --size 3 --target 6 --jobs 1 --output", FORMATS),
    "generate": ("generate --game 24 -n 20 --seed 1 --jobs 1 --output", [*FORMATS, "html"]),
    "compare": (f"{COMPARE} --output", FORMATS),
    "plot": (f"{COMPARE} --plot", ["png", "svg", "pdf"]),
    "prove": ("prove 1 1 1 1 24 --backend search --certificate", ["json", "json.gz"]),
    "table": ("prove 1 2 3 --targets 1..20 --certificate", ["json"]),
}
QUICK = {"batch.csv", "sweep.jsonl", "prove.json"}
CASES = [
    pytest.param(name, format, marks=() if f"{name}.{format}" in QUICK else pytest.mark.slow)
    for name, (_, formats) in COMMANDS.items()
    for format in formats
]
ENDS_OF_PLOTS = {".png": b"IEND\xaeB`\x82", ".svg": b"</svg>\n", ".pdf": b"%%EOF\n"}


@pytest.fixture(scope="module")
def stopper():
    with Stopper() as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    many_rows(tmp_path / "rows.jsonl", 30)
    (tmp_path / "few.txt").write_text("3 8 24\n1 1 24\n4 6 24\n")
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def content(path):
    """Without what depends on the clock."""
    if path.suffix in ENDS_OF_PLOTS:
        return path.read_bytes().endswith(ENDS_OF_PLOTS[path.suffix])
    if path.suffix == ".jsonl":
        rows = json_lines(path.read_text())
    elif path.suffix == ".csv":
        rows = csv_rows(path)
    elif path.suffix == ".parquet":
        rows = pq.read_table(path).to_pylist()
    elif path.suffix == ".arrow":
        rows = pa.ipc.open_file(path.read_bytes()).read_all().to_pylist()
    elif path.suffix == ".xlsx":
        names, *cells = openpyxl.load_workbook(path).active.values
        rows = [dict(zip(names, row, strict=True)) for row in cells]
    else:
        return path.read_bytes()
    timed = ("seconds", "statistics", "evidence")
    return [{key: cell for key, cell in row.items() if not key.endswith(timed)} for row in rows]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def usual_exit(name):
    """One back end has no other to agree with."""
    return 3 if name in ("compare", "plot") else 0


def put_back(folder, output, data):
    shutil.rmtree(folder)
    folder.mkdir()
    output.write_bytes(data)


@pytest.mark.parametrize(("name", "format"), CASES)
def test_a_stop_while_writing_leaves_the_old_file(stopper, folder, name, format):
    output, side = folder / f"out.{format}", folder / f"out.{format}.part"
    command = f"{COMMANDS[name][0]} {output.name}"
    assert stopper.run(folder, command)[0] == usual_exit(name)
    new, size = content(output), output.stat().st_size
    assert new
    # The length of a plot depends greatly on the times that it shows.
    sure_length = size // 5 if name == "plot" else size * 9 // 10
    chance = random.Random(f"{name}.{format}")
    for how, exit_code in EXITS.items():
        put_back(folder, output, OLD)
        code, said = stopper.run(folder, command, how, byte=chance.randrange(sure_length))
        assert (code, output.read_bytes()) == (exit_code, OLD), (how, said)
        assert how == "SIGKILL" or {*names(folder)} <= {output.name, side.name}

        if name == "batch":
            rows = side.read_bytes().count(b"\n") if side.exists() else 0
            summary = fourops.batch(folder.parent / "rows.jsonl", output=output, resume=True)
            assert summary.resumed == max(rows - (format == "csv"), 0)
        else:
            side.unlink(missing_ok=True)
            assert stopper.run(folder, command)[0] == usual_exit(name)
        assert (content(output), names(folder)) == (new, [output.name])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "format"), CASES)
def test_a_kill_before_each_step_leaves_the_old_file_or_the_new(stopper, folder, name, format):
    output = folder / f"out.{format}"
    command = f"{COMMANDS[name][0]} {output.name}"
    left = []
    for step in itertools.count():
        put_back(folder, output, OLD)
        if (code := stopper.run(folder, command, "SIGKILL", step=step)[0]) == usual_exit(name):
            break
        assert code == -signal.SIGKILL
        left.append(OLD if output.read_bytes() == OLD else content(output))
    assert OLD in left and all(each in (OLD, content(output)) for each in left)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@pytest.mark.parametrize("stored_as", ["out.{}", slow("out.{}.part")])
def test_a_stop_while_resuming_other_code_loses_no_row(stopper, folder, format, stored_as):
    tasks, output = DATA / "stored" / "tasks", folder / f"out.{format}"
    source = shutil.copy(tasks / "input.csv", folder.parent)
    stored = (tasks / f"solve-v2.{format}").read_bytes()[:-20]
    command = f"batch ../input.csv --resume --jobs 1 --output {output.name}"
    fourops.batch(source, output=output)
    new, chance = content(output), random.Random(format)

    def stop(how, **where):
        put_back(folder, folder / stored_as.format(format), stored)
        code, said = stopper.run(folder, command, how, **where)
        # The input has a bad row.
        assert code in (EXITS[how], 2), said
        fourops.batch(source, output=output, resume=True)
        assert (content(output), names(folder)) == (new, [output.name])
        assert all(time in output.read_bytes() for time in times)
        return code != 2

    # A row that was solved again would have another time.
    read = csv_rows if format == "csv" else lambda path: json_lines(path.read_text())
    rows = read(tasks / f"solve-v2.{format}")
    times = [str(rows[at]["seconds"]).encode() for at in (0, 1, 3)]
    assert all(stop(how, byte=chance.randrange(len(stored) * 9 // 10)) for how in EXITS)
    assert sum(itertools.takewhile(bool, (stop("SIGKILL", step=n) for n in range(99)))) > 5


@pytest.mark.parametrize("how", EXITS)
def test_a_stop_leaves_each_certificate_whole_and_the_next_run_tidies(stopper, folder, how):
    command = "batch ../few.txt --task prove --certificates . --jobs 1 --output ../out.jsonl"
    assert stopper.run(folder, command)[0] == 0
    certificate = (folder / "2.json").read_bytes()
    # Its rows go elsewhere, so the certificate is the first to be stopped.
    code, said = stopper.run(folder, command.partition(" --output")[0], how, byte=100)
    assert (code, (folder / "2.json").read_bytes()) == (EXITS[how], certificate), said
    assert len(names(folder)) == 1 + (how == "SIGKILL")

    (folder / ".fourops-0123456789abcdef.tmp").write_text("left by the release")
    assert stopper.run(folder, command)[0] == 0
    assert names(folder) == ["2.json"] and fourops.verify(folder / "2.json")
