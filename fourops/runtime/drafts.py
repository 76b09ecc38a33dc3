"""The one way to write a file: what was there is replaced only by finished work, in one step.

A run first claims a hidden draft beside the file. The draft's name follows from the file's, so it
is also the lock that keeps a second run out, and the next run finds it if this one is killed.
"""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from fourops.models.errors import InputError, UnfinishedError, quoted

if sys.platform != "win32":
    import fcntl

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Whoever holds such a file open would not see one that took its place.
_NAMES_OF_OPEN_FILES = ("/dev/fd/", "/dev/stdout", "/dev/stderr", "/proc/")
_DRAFT_NAME = re.compile(r"\.fourops-[0-9a-f]{16}\.tmp")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` once the block has ended well.

    A symbolic link is followed, and an old file's permissions are kept. A device or a pipe is
    written in place.

    Raises:
        InputError: The path cannot be written to, or another run is writing it.
        UnfinishedError: There was no room, or writing failed.
    """
    if is_stream(path):
        with _explaining(path, is_begun=False):
            file = path.open("wb")
        with _explaining(path, is_begun=True), file:
            yield file
        return
    with claiming(path) as claim:
        yield claim.draft
        claim.finish(claim.draft)


def is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, which holds nothing to lose and cannot be replaced."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return str(path).startswith(_NAMES_OF_OPEN_FILES) or not stat.S_ISREG(mode)


def has_content(path: Path) -> bool:
    return os.path.isfile(path) and not is_stream(path) and path.stat().st_size > 0


class Claim:
    """The sole right to replace a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.target = Path(os.path.realpath(path))
        self._old = None
        with suppress(FileNotFoundError), self.target.open("r+b") as old:
            # Opening it refuses a read-only file, and on Windows one that a program has open.
            self._old = os.fstat(old.fileno())
        name = os.fsencode(os.path.normcase(self.target.name))
        digest = blake2b(name, digest_size=8).hexdigest()
        self._draft_path = self.target.with_name(f".fourops-{digest}.tmp")
        self.draft = self._lock()
        self._keeps_draft = False
        self._copy_permissions(self._draft_path)

    def create(self, path: Path) -> BinaryIO:
        """A new file beside the target, which is no easier to read than the target."""
        path.unlink(missing_ok=True)
        file = path.open("xb")
        self._copy_permissions(path)
        return file

    def finish(self, file: BinaryIO) -> None:
        """Puts the draft, or a file from `create`, in the target's place."""
        source = Path(file.name)
        file.flush()
        if self._old is not None:
            # Else a power cut could leave neither the old content nor the new.
            os.fsync(file.fileno())
        with _still_locked(file):
            # Some file systems admit only now that they are full.
            file.close()
            self._keeps_draft = file is self.draft
            try:
                _move(source, self.target)
            except OSError as error:
                raise UnfinishedError(
                    f"cannot replace {quoted(self.path, 200)}: {error.strerror or error}; "
                    f"the finished file is {quoted(source, 200)}"
                ) from None

    def release(self) -> None:
        with _still_locked(self.draft):
            with suppress(OSError):
                self.draft.close()
            if not self._keeps_draft:
                with suppress(OSError):
                    self._draft_path.unlink()

    def _lock(self) -> BinaryIO:
        while True:
            try:
                draft = self._draft_path.open("xb")
            except FileExistsError:
                if _remove_if_abandoned(self._draft_path):
                    continue
                raise InputError(
                    f"another run is writing {quoted(self.path, 200)}; "
                    "wait for it, or choose another name"
                ) from None
            except PermissionError:
                raise InputError(
                    f"cannot write {quoted(self.path, 200)}, since its folder takes no new file; "
                    "choose another folder"
                ) from None
            if _takes_lock(draft.fileno(), self._draft_path):
                return draft
            # Another run took it for abandoned.
            draft.close()

    def _copy_permissions(self, path: Path) -> None:
        if self._old is None:
            return
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(path, self._old.st_uid, self._old.st_gid)
        with suppress(OSError):
            path.chmod(stat.S_IMODE(self._old.st_mode))


@contextmanager
def claiming(path: Path) -> Iterator[Claim]:
    """For a writer that needs more than `replacing`. It raises the same errors."""
    with _explaining(path, is_begun=False):
        claim = Claim(path)
    try:
        with _explaining(path, is_begun=True):
            yield claim
    finally:
        claim.release()


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of runs that were killed."""
    for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):
        with suppress(OSError):
            _remove_if_abandoned(folder / name)


@contextmanager
def _explaining(path: Path, *, is_begun: bool) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if not is_begun and error.errno not in _NO_ROOM:
            raise InputError.about_file("write", path, error) from None
        raise UnfinishedError(
            f"writing {quoted(path, 200)} failed: {error.strerror or error}; "
            "make room and run it again"
        ) from None


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        # A mounted file, or another user's in a folder such as /tmp, can only be written to.
        if error.errno not in (errno.EBUSY, errno.EPERM):
            raise
        shutil.copyfile(source, target)
        source.unlink()


def _remove_if_abandoned(draft: Path) -> bool:
    """Whether it is gone."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32":
            try:
                draft.unlink()
            except PermissionError:
                return False
        else:
            with open(os.open(draft, os.O_RDWR | os.O_NOFOLLOW), "rb") as file:
                if not _takes_lock(file.fileno(), draft):
                    return False
                draft.unlink()
    return True


def _takes_lock(descriptor: int, draft: Path) -> bool:
    """Windows needs no lock, since it refuses to remove a file that is open."""
    if sys.platform != "win32":
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            # The file system has no locks.
            pass
    return draft.exists() and os.path.samestat(os.fstat(descriptor), draft.stat())


@contextmanager
def _still_locked(file: BinaryIO) -> Iterator[None]:
    """Keeps its lock while it is closed and moved. Windows moves only a file that nobody holds."""
    if sys.platform == "win32" or file.closed:
        yield
        return
    descriptor = os.dup(file.fileno())
    try:
        yield
    finally:
        os.close(descriptor)
