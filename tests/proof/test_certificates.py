"""Certificates at the edges: limits, streams, full disks, and what the checker does not know."""

import gzip
import io
import json
import resource
import subprocess
import sys
from itertools import combinations, count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, cli, json_lines

import fourops
from fourops.models.support import Support
from fourops.proof import checker

RULES = fourops.Rules().as_dict()
TWENTY = list(range(1, 21))


def certificate(numbers, makes=None, avoids=None, **rules):
    return {
        "format": checker.FORMAT,
        "version": 1,
        "numbers": numbers,
        "target": "1/7",
        "rules": RULES | rules,
        "makes": makes or {},
        "avoids": avoids or {},
    }


def read(data, **hooks):
    return checker.read(io.BufferedReader(io.BytesIO(data)), **hooks)


def stopping_after(ticks):
    counter = count()

    def tick():
        if next(counter) == ticks:
            raise fourops.UnfinishedError("stopped")

    return tick


def test_the_json_is_as_released(tmp_path):
    proof = fourops.prove([1, 1], 7, backend="z3", certificate=tmp_path / "a.json")
    record = proof.as_dict()
    assert list(record)[-3:] == ["complete", "seconds", "evidence"]
    assert [list(piece) for piece in record["evidence"]] == [
        ["method", "seconds"],
        ["method", "seconds", "claim", "bytes", "file"],
    ]
    claim = proof.evidence[1].claim
    assert fourops.verify(tmp_path / "a.json").as_dict() == {"verified": True, "message": claim}


def test_a_solver_is_the_second_witness_when_any_numbers_may_be_used():
    proof = fourops.prove([1, 1, 1], 24, use="any")
    assert [piece.method for piece in proof.evidence] == ["z3", "certificate"]


@pytest.mark.parametrize(
    "rules", [{"ops": "+"}, {"ops": "+-", "use": "any", "brackets": False}, {"order": "fixed"}]
)
def test_twenty_numbers_are_proved(rules):
    assert fourops.prove([0] * 19 + [1], 5, backend="search", **rules).proved


def test_twenty_one_numbers_are_rejected():
    assert checker.verify(certificate(TWENTY, steps="integer"))
    with pytest.raises(checker.RejectedError, match="too many"):
        checker.verify(certificate([*TWENTY, 21], steps="integer"))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6).map(tuple))
def test_no_selection_is_missed(numbers):
    places = range(len(numbers))
    expected = {
        (tuple(numbers[i] for i in taken), tuple(numbers[i] for i in places if i not in taken))
        for size in range(len(numbers) + 1)
        for taken in combinations(places, size)
    }
    assert set(checker.selections(numbers)) == expected


def test_the_checker_rejects_an_operator_that_it_lacks():
    with pytest.raises(checker.RejectedError, match="'ops' has an unknown value"):
        checker.verify(certificate([2, 3], steps="integer", ops="+^"))


@pytest.mark.parametrize(
    ("known", "rules", "named"),
    [
        (Support(operators="+-*"), {}, "the operator /"),
        (Support(rules=frozenset()), {"concat": True}, "the rule `concat`"),
        (Support(), {"steps": "integer"}, '`steps="integer"`'),
    ],
)
def test_prove_declines_what_the_checker_lacks(monkeypatch, tmp_path, known, rules, named):
    monkeypatch.setattr("fourops.proof.certificate._CHECKABLE", known)
    monkeypatch.setitem(checker.RULES_1, "steps", ("rational",))
    proof = fourops.prove([1, 1], 7, certificate=tmp_path / "a.json", **rules)
    assert (proof.proved, proof.complete, list(tmp_path.iterdir())) == (False, False, [])
    assert proof.message == f"no certificate: the checker does not know {named}"


NAMES = " ".join(map(str, TWENTY))
MANY = " ".join(map(str, range(300)))


@pytest.mark.parametrize(
    "endless",
    [
        certificate(TWENTY, steps="integer", use="any"),
        certificate(TWENTY, avoids={f"number {NAMES}": "0"}, concat=True),
        certificate(TWENTY, avoids={f"term {NAMES}": "0"}),
        certificate(TWENTY, avoids={f"number 1 {n}": "" for n in range(20_000)}),
        certificate(
            [1, 2],
            makes={"number 1": MANY, "number 2": MANY},
            avoids={"any 1 2": " ".join(map(str, range(1000, 1300)))},
            ops="+",
        ),
    ],
    ids=["sub-hands", "joinings", "cuts", "empty sets", "avoided values"],
)
def test_every_long_loop_can_be_stopped(endless):
    with pytest.raises(fourops.UnfinishedError):
        checker.verify(endless, stopping_after(10_000))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


@given(json_values, st.sampled_from([None, 1]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_json_is_read_as_the_standard_library_reads_it(value, indent, encoding):
    assert read(json.dumps(value, indent=indent).encode(encoding)) == value


@pytest.mark.parametrize(
    "text", ["", "[1,]", "[1 2]", "[,1]", "{1:2}", '{"a" 1}', '{"a":1,}', '{"a":1]', "[] []", "{"]
)
def test_what_is_not_json_is_rejected(text):
    with pytest.raises(checker.RejectedError, match="not JSON"):
        read(text.encode())


def test_reading_can_be_stopped():
    with pytest.raises(fourops.UnfinishedError):
        read(b"[" + b"[]," * 2000 + b"[]]", tick=stopping_after(1000))


PEAK = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss varies")
@pytest.mark.parametrize("megabytes", [6, 126])
def test_a_small_file_of_many_arrays_keeps_to_the_memory(tmp_path, megabytes):
    path = tmp_path / "arrays.json.gz"
    path.write_bytes(gzip.compress(b"[") + gzip.compress(b"[]," * 10**6) * (megabytes // 3))
    command = [sys.executable, "-c", PEAK, *COMMAND, "verify", path, "--memory", "20M"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    code, peak_mebibytes = map(int, done.stdout.split())
    assert (code, "out of memory" in done.stderr, peak_mebibytes < 90) == (3, True, True)


def test_a_full_disk_leaves_the_old_certificate(tmp_path):
    (path := tmp_path / "proof.json").write_text("old")
    done = cli(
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
