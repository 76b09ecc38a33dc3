import errno
import os
from pathlib import Path

import pytest

import fourops
from fourops.runtime.drafts import replacing


def write(path, then=None):
    with replacing(path) as file:
        file.write(b"new")
        if then is not None:
            raise then


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), fourops.UnfinishedError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    (old := tmp_path / "old").write_text("old")
    for path in (old, tmp_path / "absent"):
        with pytest.raises(raised):
            write(path, then=failure)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_a_link_stays_a_link_and_permissions_are_kept(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to("real")
    write(link)
    assert (link.is_symlink(), real.read_text()) == (True, "new")
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


def test_a_file_named_by_its_descriptor_is_written_in_place(tmp_path):
    with (tmp_path / "held").open("w+b") as held:
        write(Path(f"/dev/fd/{held.fileno()}"))
        held.seek(0)
        assert held.read() == b"new"


def test_a_mounted_file_is_written_in_place(tmp_path, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(Path, "replace", busy)
    (path := tmp_path / "mounted").write_text("old")
    write(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "new")


def test_a_missing_folder_or_a_folder_is_bad_input(tmp_path):
    for path in (tmp_path / "no" / "file", tmp_path):
        with pytest.raises(fourops.InputError, match="cannot write"):
            write(path)


def test_a_file_in_a_closed_folder_is_not_overwritten_in_place(tmp_path, monkeypatch):
    def open_only_old(path, mode="r", *rest, usual=Path.open, **options):
        if not path.exists():
            raise PermissionError(errno.EACCES, "Permission denied")
        return usual(path, mode, *rest, **options)

    (path := tmp_path / "kept").write_text("old")
    monkeypatch.setattr(Path, "open", open_only_old)
    with pytest.raises(fourops.InputError, match="its folder takes no new file"):
        write(path)
    assert path.read_text() == "old"


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    path.chmod(0o444)
    with pytest.raises(fourops.InputError, match="cannot write"):
        write(path)
    assert path.read_text() == "old"
