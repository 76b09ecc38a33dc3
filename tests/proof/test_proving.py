"""`prove` gives a certificate wherever it should, and lists just the evidence that it has."""

import gzip
import json
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise
from random import Random

import brute_force
import pytest
from hypothesis import strategies as st
from proof.certificates import certifiable_cases, certificate_for, claim_of
from random_puzzles import NUMBERS, random_rules
from support import cli, for_all, json_lines, rule_sets, shares, slow, small_numbers

import fourops
from fourops.proof import checker, evidence
from fourops.runtime.budget import Budget, watching

TARGETS = [0, 1, -1, Fraction(1, 2), 2, 4, 7, Fraction(1, 9), 83]


@for_all(
    rule_sets,
    st.lists(small_numbers, min_size=1, max_size=5),
    st.sampled_from([0, 7, -5, 83, "2/3"]),
    quick=30,
    most=150,
)
def test_every_rule_set_is_covered(rules, numbers, target):
    proof = fourops.prove(numbers, target, backend="search", **rules)
    assert proof.proved == (proof.status == "unsolvable") != bool(proof.solutions)


@pytest.mark.parametrize("seeds", shares(40, 900))
def test_every_mix_of_rules_is_proved(seeds):
    for numbers, rules, made, _ in certifiable_cases(seeds):
        for target in [target for target in TARGETS if target not in made][:3]:
            assert fourops.prove(numbers, target, backend="search", **rules).proved


@pytest.mark.parametrize(
    "rules",
    [
        {"unary": "double-factorial"},
        {"unary": "factorial,double-factorial,minus", "magnitude": 3},
        {"use": "repeat", "concat": True, "length": "1..3"},
        {"use": "repeat", "concat": True, "length": "3"},
    ],
)
def test_version_3_proves_just_what_cannot_be_made(rules):
    proofs = 0
    for seed in range(30):
        chance = Random(seed)
        numbers = chance.choices(NUMBERS, k=2)
        mixed = random_rules(chance, numbers) | {"brackets": True, "order": "any"}
        mixed |= {"stock": None, "max_brackets": None, "use": "any", "unary": ""} | rules
        made = set(brute_force.all_trees(numbers, **mixed).values())
        for target in chance.sample(TARGETS, 3):
            proof = fourops.prove(numbers, target, backend="search", **mixed)
            assert proof.proved == (target not in made)
            proofs += proof.proved
    assert proofs > 30


@pytest.mark.parametrize(("digit", "target", "fewest"), [(5, 12, 4), (2, 11, 3), (7, 100, 6)])
def test_no_fewer_joined_copies_will_do(digit, target, fewest):
    rules = {"use": "repeat", "concat": True, "backend": "search"}
    assert fourops.prove([digit], target, length=f"1..{fewest - 1}", **rules).proved
    assert fourops.prove([digit], target, length=str(fewest), **rules).status == "solved"


@pytest.mark.slow
def test_all_unsolvable_hands_of_the_24_game():
    hands = combinations_with_replacement(range(1, 14), 4)
    assert sum(fourops.prove(hand, 24, backend="search").proved for hand in hands) == 458


@pytest.mark.parametrize(
    "rules",
    [{"ops": "+"}, slow({"ops": "+-", "use": "any", "brackets": False}), {"order": "fixed"}],
)
def test_twenty_numbers_are_proved(rules):
    assert fourops.prove([0] * 19 + [1], 5, backend="search", **rules).proved


@pytest.mark.parametrize(
    ("puzzle", "methods"),
    [
        ("1 1 1 1 24", ["z3", "certificate"]),
        ("1 1 1 1 24 --backend cpsat", ["cpsat", "certificate"]),
        ("--game countdown 1 3 7 10 25 50 831", ["certificate"]),
        ("--game komachi --negation --target 1071", ["cpsat", "certificate"]),
        slow("2 3 5 7 9 10 11 99991", ["certificate"]),
    ],
)
def test_prove_then_verify(tmp_path, puzzle, methods):
    path = tmp_path / "proof.json.gz"
    done = cli("prove --json", puzzle, "--certificate", path)
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["status"]) == (0, "unsolvable")
    assert [piece["method"] for piece in record["evidence"]] == methods
    assert len(gzip.decompress(path.read_bytes())) < 1_000_000
    checked = cli("verify", path)
    assert (checked.returncode, checked.stdout) == (
        0,
        f"verified: {record['evidence'][-1]['claim']}\n",
    )


def test_four_fours_cannot_make_113(tmp_path):
    path = tmp_path / "113.json"
    done = cli("prove --game four-fours 113 --backend search --json --certificate", path)
    assert (done.returncode, json.loads(path.read_text())["version"]) == (0, 2)
    claim = json_lines(done.stdout)[0]["evidence"][-1]["claim"]
    assert "magnitude 18" in claim and "exact and rational" in claim
    assert fourops.verify(path).message == claim


def test_a_certificate_meets_in_the_middle():
    certificate = certificate_for([2, 3, 5, 7, 9, 10, 11, 13], 999983)
    made, avoided = ({name.count(" ") for name in certificate[key]} for key in ("makes", "avoids"))
    assert (made, avoided) == ({1, 2, 3, 4}, {5, 6, 7, 8})


def test_the_checker_pairs_the_two_smallest_sets():
    """Pairing the avoided values at every split would take twice as many steps."""
    claim = claim_of(certificate_for([2, 3, 5, 7, 9, 10, 11], 99991))
    pair, steps = claim.pair, []
    claim.pair = lambda how, xs, ys: steps.append(len(xs) * len(ys)) or pair(how, xs, ys)
    claim.check()
    assert sum(steps) < 1_000_000


def test_building_and_checking_each_say_how_far_they_are(tmp_path):
    shares = []
    with watching(shares.append):
        fourops.prove([2, 3, 5, 7, 9], 997, backend="search", certificate=tmp_path / "a.json")
        fourops.verify(tmp_path / "a.json")
    ends = [share for share, following in pairwise([*shares, 0]) if following < share]
    assert ends[-3:] == [1, 1, 1] and len(shares) > 60


@pytest.mark.parametrize("limit", [{"timeout": 1e-9}, {"memory": 1}])
def test_out_of_time_or_memory_there_is_no_certificate(monkeypatch, tmp_path, limit):
    """Wherever the budget ends, nothing is proved and the old file is as it was."""
    (path := tmp_path / "proof.json").write_text("old")
    for module, name in [(evidence, "build_certificate"), (checker.Claim, "check")]:
        with monkeypatch.context() as patch:
            spent = Budget(limit.get("timeout"), limit.get("memory", 10**9))
            patch.setattr(module, name, lambda *_, spent=spent: (spent.check(), spent.reserve(2)))
            proof = fourops.prove([1, 1, 1, 1], 24, certificate=path)
        assert (proof.proved, proof.complete, path.read_text()) == (False, False, "old")
        assert proof.stopped_by == ("time" if "timeout" in limit else "memory")
        assert [piece.method for piece in proof.evidence] == ["search"]


def test_running_out_of_the_machines_memory_is_no_crash(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(checker.Claim, "check", exhausted)
    proof = fourops.prove([1, 1, 1, 1], 24)
    assert (proof.proved, proof.stopped_by) == (False, "memory")


def test_a_certificate_of_ours_that_is_too_costly_is_a_gap_and_no_fault(monkeypatch):
    monkeypatch.setattr(checker, "STEPS_FOR_ANY_FILE", -(10**9))
    proof = fourops.prove([1, 1, 1, 1], 24)
    assert (proof.status, proof.proved) == ("unsolvable", False)
    assert proof.message.startswith("no certificate: the checker declines it")


@pytest.mark.slow
def test_10958_is_certified():
    rules = {"game": "komachi", "brackets": True, "ops": "+-*/^", "unary": "minus"}
    assert fourops.prove(target=10958, timeout=0, **rules).proved


def test_a_solvable_puzzle_gets_its_solution_and_no_certificate(tmp_path):
    done = cli("prove 3 3 8 8 24 --certificate", path := tmp_path / "proof.json")
    assert (done.returncode, "8/(3-8/3) = 24" in done.stdout, path.exists()) == (1, True, False)


def test_the_keys_of_the_json(tmp_path):
    proof = fourops.prove([1, 1], 7, backend="z3", certificate=tmp_path / "a.json")
    record = proof.as_dict()
    assert list(record)[-4:] == ["complete", "seconds", "model", "evidence"]
    assert [list(piece) for piece in record["evidence"]] == [
        ["method", "seconds", "checked"],
        ["method", "seconds", "checked", "claim", "bytes", "file"],
    ]
    claim = proof.evidence[1].claim
    assert fourops.verify(tmp_path / "a.json").as_dict() == {"verified": True, "message": claim}


def test_a_solver_is_the_second_witness_when_any_numbers_may_be_used():
    proof = fourops.prove([1, 1, 1], 24, use="any")
    assert [piece.method for piece in proof.evidence] == ["z3", "certificate"]


def test_evidence_leaves_out_a_solver_that_ran_out_of_time(monkeypatch):
    def giving_up(*_):
        raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.backends.z3_backend.Z3Backend.open", giving_up)
    proof = fourops.prove([1, 1, 1, 1], 24)
    assert [piece.method for piece in proof.evidence] == ["certificate"]
    assert (proof.message, proof.stopped_by) == ("no verdict from z3: out of time", "time")


@pytest.mark.parametrize("puzzle", ["3 4 5 60 --stock +*", "3 4 5 35 --max-brackets 0"])
def test_limits_on_the_spelling_get_witnesses_but_no_certificate(puzzle):
    done = cli("prove --json", puzzle)
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["status"]) == (3, "unsolvable")
    assert [piece["method"] for piece in record["evidence"]] == ["search", "z3"]
    assert record["message"].startswith("no certificate")


def test_the_text_says_which_evidence_is_a_solvers_own_word():
    solver, certificate = cli("prove 1 1 7 --backend z3").stdout.splitlines()[-2:]
    assert solver.startswith("  z3: refuted it, on its own word")
    assert "accepted by the checker" in certificate and "own word" not in certificate
    proof = fourops.prove([3, 4, 5], 60, stock="+*")
    assert [piece.checked for piece in proof.evidence] == [False, False]


@pytest.mark.parametrize(
    ("proved", "expected", "differences"),
    [
        ("1 2 -3 99", "-3 2 1 99", None),
        ("1 2 3 99", "1 2 3 --target 99 --magnitude 30", None),
        ("--game 24 1 1 1 1", "--game 24 1 1 1 1", None),
        ("1 2 3 --targets 1..20", "3 2 1 19", None),
        ("1 2 3 --targets 1..20", "3 2 1 6", "target"),
        ("1 2 3 --targets 1..20", "3 2 1 99", "target"),
        ("1 2 3 99", "1 2 3 98", "target"),
        ("1 2 3 99", "1 2 3 3 99", "numbers"),
        ("1 2 3 99 --order fixed", "3 2 1 99 --order fixed", "numbers"),
        ("3 3 8 8 24 --steps integer", "3 3 8 8 24", "steps"),
        ("1 2 3 99", "--game countdown 1 2 3 = 99", "use, steps"),
        ("2 9 5 --ops ^ --magnitude 1", "2 9 5 --ops ^", "magnitude"),
        ("1 2 1 --use any --ops + --require 2", "1 2 1 --use any --ops +", "require"),
        ("1 2 3 1 --use any --ops + --length 2..3", "1 2 3 1 --use any --ops +", "length"),
    ],
)
def test_verify_holds_a_file_to_the_puzzle_that_is_expected(
    tmp_path, proved, expected, differences
):
    assert cli("prove --backend search --certificate a.json", proved, cwd=tmp_path).returncode == 0
    done = cli("verify a.json", expected, cwd=tmp_path)
    opening = f"rejected: its claim differs in {differences}: " if differences else "verified: "
    assert (done.returncode, done.stdout[: len(opening)]) == (int(bool(differences)), opening)


def test_the_expected_puzzle_does_not_spare_a_file_the_check(tmp_path):
    forged = certificate_for([1, 2, 3], 99) | {"target": "6"}
    (path := tmp_path / "a.json").write_text(json.dumps(forged))
    assert not fourops.verify(path, [1, 2, 3], 6)
    with pytest.raises(fourops.InputError):
        fourops.verify(path, use="any")
    with pytest.raises(fourops.UnsupportedError, match="stock"):
        fourops.verify(path, [1, 2, 3], 6, stock="++")
