"""Tells this code from any other. Commits with one version number may differ in verdicts."""

from functools import cache
from hashlib import blake2b
from pathlib import Path

from fourops.models.errors import InputError

OTHER_SOURCE = (
    "a worker of the cluster has another version or commit of fourops, whose verdicts may differ; "
    "install this very one on every worker, and start them again"
)


@cache
def source_digest() -> str:
    """Eight hexadecimal digits, the same wherever and however this source is installed."""
    package = Path(__file__).parents[1]
    files = {
        path.relative_to(package).as_posix(): path
        for path in package.rglob("[!.]*.p*")
        if path.suffix in (".py", ".pyx", ".pxd")
    }
    digest = blake2b(digest_size=4)
    for name in sorted(files):
        # Git may change the ends of lines on Windows.
        digest.update(name.encode() + b"\0" + files[name].read_bytes().replace(b"\r", b""))
    return digest.hexdigest()


def require_source(digest: str) -> None:
    """Run by a cluster's worker before it loads each task. One without this module fails too."""
    if digest != source_digest():
        raise InputError(OTHER_SOURCE)
