"""An old file gives way only to a run that has finished, and has some verdict."""

import os
import tempfile
from pathlib import Path

import pytest
from batches import FORMATS, lines, many_rows, read_back
from support import ENDLESS, cli, json_lines

import fourops


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    many_rows(Path("in.jsonl"), 20)


def names():
    return sorted(os.listdir())


def interrupt_after(rows):
    def progress(done, _):
        if done >= rows:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("batch in.jsonl --scheduler nowhere", 2),
        ("batch in.jsonl --numbers-column target,nums", 2),
        ("batch in.jsonl --backend x --program x=dimacs:false", 3),
        ("sweep --game make10 --unary sqrt --backend cpsat", 2),
    ],
)
def test_a_run_that_fails_leaves_the_old_file_and_nothing_else(command, code):
    Path("out.csv").write_text("old")
    done = cli(command, "--output out.csv")
    assert (done.returncode, Path("out.csv").read_text()) == (code, "old"), done.stderr
    assert names() == ["in.jsonl", "out.csv"]


@pytest.mark.parametrize("format", FORMATS)
def test_errors_alone_are_written_only_where_nothing_is_lost(format):
    Path("in.jsonl").write_text(lines({"nums": [3, 8], "name": "x", "target": 24}))
    (output := Path(f"out.{format}")).touch()
    assert fourops.batch("in.jsonl", output=output, numbers_column="name").errors == 1
    assert output.stat().st_size and fourops.batch("in.jsonl", output=output).solved == 1
    good = output.read_bytes()
    with pytest.raises(fourops.InputError, match=r"no row got a verdict.*line 1: "):
        fourops.batch("in.jsonl", output=output, numbers_column="name")
    assert (output.read_bytes(), names()) == (good, ["in.jsonl", output.name])


def test_a_run_that_only_ran_out_of_time_replaces_nothing():
    Path("in.jsonl").rename("out.jsonl")
    Path("out.png").write_bytes(old := Path("out.jsonl").read_bytes())
    Path("in.txt").write_text(ENDLESS)
    cards, target = ENDLESS.split(" = ")
    study = {"file": "in.txt", "backends": "search", "timeout": 0.01}
    deck = {"cards": cards.replace(" ", ","), "size": 12, "target": target}
    for run in (
        lambda: fourops.batch("in.txt", output="out.jsonl", timeout=0.01),
        lambda: fourops.sweep(output="out.jsonl", timeout=0.01, **deck),
        lambda: fourops.compare(output="out.jsonl", **study),
        lambda: fourops.compare(plot="out.png", **study),
    ):
        with pytest.raises(fourops.UnfinishedError, match="no row got a verdict"):
            run()
        assert Path("out.jsonl").read_bytes() == Path("out.png").read_bytes() == old
        assert names() == ["in.txt", "out.jsonl", "out.png"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_rows_of_a_stopped_batch_are_kept_until_it_is_resumed(tmp_path, format):
    output, side = tmp_path / f"out.{format}", tmp_path / f"out.{format}.part"
    with pytest.raises(KeyboardInterrupt) as stop:
        fourops.batch("in.jsonl", output=output, progress=interrupt_after(3), jobs=1)
    assert side.name in stop.value.__notes__[0] and not output.exists()
    rows = side.read_bytes()
    done = cli("batch in.jsonl --output", output)
    assert done.returncode == 2 and "--resume" in done.stderr and "delete it" in done.stderr
    with pytest.raises(fourops.InputError, match="cannot resume"):
        fourops.batch("in.jsonl", output=output, resume=True, steps="integer")
    assert (side.read_bytes(), names()) == (rows, ["in.jsonl", side.name])

    assert fourops.batch("in.jsonl", output=output, resume=True).resumed >= 3
    assert (read_back(output)[1].rows, side.exists()) == (20, False)


def test_the_rows_of_a_stopped_sweep_are_kept():
    with pytest.raises(KeyboardInterrupt):
        fourops.sweep(game="make10", output="out.jsonl", progress=interrupt_after(3), jobs=1)
    with pytest.raises(fourops.InputError, match=r"out\.jsonl\.part.*move it.*delete it"):
        fourops.sweep(game="make10", output="out.jsonl")
    assert len(json_lines(Path("out.jsonl.part").read_text())) >= 3


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_second_run_on_the_same_output_is_refused(output):
    def run_others(*_):
        for other in (
            lambda: fourops.batch("in.jsonl", output=output, resume=True),
            lambda: fourops.batch("in.jsonl", output=f"link-{output}"),
            lambda: fourops.generate(1, game="24", output=output),
        ):
            with pytest.raises(fourops.InputError, match="another run is writing"):
                other()

    Path(f"link-{output}").symlink_to(output)
    fourops.batch("in.jsonl", output=output, progress=run_others, jobs=1)
    assert read_back(Path(output))[1].rows == 20


def test_a_link_stays_a_link_and_the_side_file_is_as_private_as_the_output():
    Path("far").mkdir()
    (real := Path("far/real.jsonl")).write_text("old")
    real.chmod(0o600)
    Path("link.jsonl").symlink_to(real)
    with pytest.raises(KeyboardInterrupt):
        fourops.batch("in.jsonl", output="link.jsonl", progress=interrupt_after(1))
    assert Path("far/real.jsonl.part").stat().st_mode & 0o777 == 0o600
    fourops.batch("in.jsonl", output="link.jsonl", resume=True)
    assert Path("link.jsonl").is_symlink() and len(json_lines(real.read_text())) == 20
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_pipe_gets_the_rows_as_they_come_and_cannot_be_resumed():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        fourops.batch("in.jsonl", output="pipe")
        assert (len(json_lines(reader.read())), names()) == (20, ["in.jsonl", "pipe"])
    with pytest.raises(fourops.InputError, match="that is a file"):
        fourops.batch("in.jsonl", output="pipe", resume=True)


def test_an_output_that_cannot_be_replaced_costs_no_row(monkeypatch):
    def held_open(*_):
        raise PermissionError(13, "Access is denied")

    Path("out.csv").write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held_open)
        with pytest.raises(fourops.UnfinishedError, match=r"the finished file is .*csv\.part"):
            fourops.batch("in.jsonl", output="out.csv")
    assert Path("out.csv").read_text() == "old"
    assert fourops.batch("in.jsonl", output="out.csv", resume=True).resumed == 20


def test_a_cell_that_is_too_long_for_excel_leaves_the_old_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("in.jsonl").write_text(lines({"nums": [3, 8], "target": 24, "note": "x" * 40_000}))
    Path("out.xlsx").write_text("old")
    with pytest.raises(fourops.InputError, match="cannot hold"):
        fourops.batch("in.jsonl", output="out.xlsx")
    assert (Path("out.xlsx").read_text(), names()[1:]) == ("old", ["out.xlsx", "out.xlsx.part"])
