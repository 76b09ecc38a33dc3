"""Certificates in files and streams: re-saved, damaged, too large, or on a full disk."""

import gzip
import io
import json
import resource
import subprocess
import sys

import pytest
from proof.certificates import certificate_for
from support import COMMAND, cli, cli_process, json_lines

import fourops
from fourops.proof import checker


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_an_editor_saved_again_proves_the_same(tmp_path, encoding, pack):
    certificate = certificate_for([1, 1, 1, 1], 24)
    text = json.dumps(certificate, indent="\t").replace("\n", "\r\n")
    (path := tmp_path / "proof.json").write_bytes(pack(text.encode(encoding)))
    assert fourops.verify(path).message == checker.verify(certificate)


@pytest.mark.parametrize(
    "text", ["", "[1,]", "[1 2]", "[,1]", "{1:2}", '{"a" 1}', '{"a":1,}', '{"a":1]', "[] []", "{"]
)
def test_what_is_not_json_is_rejected(text):
    with pytest.raises(checker.RejectedError, match="not JSON"):
        checker.read(io.BufferedReader(io.BytesIO(text.encode())))


def test_damaged_files_are_refused(tmp_path):
    good = certificate_for([1, 1, 1, 1], 24)
    text = json.dumps(good).encode()
    for name, data, cause in [
        ("cut.json", text[:-20], "cut off"),
        ("cut.json.gz", gzip.compress(text)[:-20], "cut off"),
        ("deep.json", b"[" * 100_000, "over 100 arrays"),
        ("comma.json", b'{\n"version": 1,}', "line 2"),
        ("text.json", json.dumps(good | {"version": "1"}).encode(), "version is '1'"),
        ("list.json", b"[]", "no certificate"),
        ("future.json", json.dumps(good | {"version": 99}).encode(), "version is 99"),
        ("typed.json", json.dumps(good | {"makes": [1]}).encode(), "wrong type"),
        (
            "rules.json",
            json.dumps(good | {"rules": good["rules"] | {"power": True}}).encode(),
            "rule",
        ),
        ("bomb.json.gz", gzip.compress(b" " * (checker.LARGEST_FILE + 1), 1), "larger than"),
    ]:
        (tmp_path / name).write_bytes(data)
        verification = fourops.verify(tmp_path / name)
        assert (verification.verified, cause in verification.message) == (False, True), name
    assert cli("verify", tmp_path / "cut.json").returncode == 1


def test_reading_stops_once_the_time_is_spent(tmp_path):
    (path := tmp_path / "proof.json").write_text("not JSON")
    with pytest.raises(fourops.UnfinishedError, match="out of time"):
        fourops.verify(path, timeout=1e-9)


PEAK = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss varies")
@pytest.mark.parametrize(
    ("megabytes", "code", "complaint"), [(6, 1, "over 100 arrays"), (126, 3, "out of memory")]
)
def test_a_small_file_of_many_arrays_keeps_to_the_memory(tmp_path, megabytes, code, complaint):
    path = tmp_path / "arrays.json.gz"
    path.write_bytes(gzip.compress(b"[") + gzip.compress(b"[]," * 10**6) * (megabytes // 3))
    command = [sys.executable, "-c", PEAK, *COMMAND, "verify", path, "--memory", "20M"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    exit_code, peak_mebibytes = map(int, done.stdout.split()[-2:])
    assert (exit_code, complaint in done.stdout + done.stderr) == (code, True)
    assert peak_mebibytes < 90


def test_a_full_disk_leaves_the_old_certificate(tmp_path):
    (path := tmp_path / "proof.json").write_text("old")
    done = cli_process(
        "prove 1 1 1 1 24 --backend search --certificate",
        path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, path.read_text(), list(tmp_path.iterdir())) == (3, "old", [path])
    assert "make room" in done.stderr


def test_a_dash_is_the_standard_streams(tmp_path):
    proved = cli("prove 1 1 1 1 24 --backend search --json --certificate -", cwd=tmp_path)
    assert (proved.returncode, json.loads(proved.stdout)["target"]) == (0, "24")
    assert json_lines(proved.stderr)[0]["status"] == "unsolvable"
    assert cli("verify -", input=proved.stdout, cwd=tmp_path).returncode == 0
    alone = [sys.executable, "-I", checker.__file__, "-"]
    done = subprocess.run(alone, input=gzip.compress(proved.stdout.encode()), capture_output=True)
    assert done.stdout.startswith(b"verified")
    solved = cli("prove 3 8 24 --certificate -", cwd=tmp_path)
    assert (solved.returncode, solved.stdout, "3*8" in solved.stderr) == (1, "", True)
    assert not list(tmp_path.iterdir())


def test_a_file_may_still_be_named_dash(tmp_path):
    assert cli("prove 1 1 7 --backend search --certificate ./-", cwd=tmp_path).returncode == 0
    assert cli("verify ./-", cwd=tmp_path).returncode == 0
