import copy
import gzip
import json
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import combinations_with_replacement

import brute_force
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import DATA, cli, json_lines, rule_sets, small_numbers

import fourops
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.proof import checker
from fourops.proof.certificate import build_certificate
from fourops.runtime.budget import Budget


def certificate_for(numbers, target, **rules):
    return build_certificate(Puzzle(tuple(numbers), Fraction(target), Rules(**rules)), Budget())


def accepted(certificate):
    try:
        return bool(checker.verify(certificate))
    except checker.RejectedError:
        return False


def mutate(certificate, chance):
    changed = copy.deepcopy(certificate)
    for _ in range(chance.choice([1, 1, 2, 3])):
        claims = changed[chance.choice(["makes", "avoids"])]
        name = chance.choice(list(claims)) if claims else None
        kind = chance.randrange(6)
        if kind == 0 and name and (values := claims[name].split()):
            values.remove(chance.choice(values))
            claims[name] = " ".join(values)
        elif kind == 1 and name:
            del claims[name]
        elif kind == 2:
            changed["numbers"][chance.randrange(len(changed["numbers"]))] = chance.randrange(9)
        elif kind == 3:
            rule = chance.choice(list(checker.RULES_1))
            changed["rules"][rule] = chance.choice(checker.RULES_1[rule])
        else:
            changed["target"] = str(chance.choice([0, 0, 1, chance.randint(-9, 30)]))
            if kind == 4:
                cover_up(changed)
    return changed


def cover_up(certificate):
    """What a forger would do: strike the target from every set, and claim that it is avoided."""
    target = certificate["target"]
    for name, values in certificate["makes"].items():
        certificate["makes"][name] = " ".join(v for v in values.split() if v != target)
    for name in certificate["avoids"]:
        certificate["avoids"][name] += f" {target}"


@settings(max_examples=150)
@given(
    rule_sets,
    st.lists(small_numbers, min_size=1, max_size=5),
    st.sampled_from([0, 7, -5, 83, "2/3"]),
)
def test_every_rule_set_is_covered(rules, numbers, target):
    proof = fourops.prove(numbers, target, backend="search", **rules)
    assert proof.proved == (proof.status == "unsolvable") != bool(proof.solutions)


@settings(max_examples=120)
@given(
    rule_sets,
    st.lists(small_numbers, min_size=2, max_size=4),
    st.sampled_from([0, 19, 83]),
    st.integers(),
)
def test_no_mutation_proves_a_solvable_puzzle(rules, numbers, target, seed):
    assume(not brute_force.solutions(numbers, target, **rules))
    certificate, chance = certificate_for(numbers, target, **rules), random.Random(seed)
    assert accepted(certificate)
    for _ in range(25):
        forged = mutate(certificate, chance)
        if accepted(forged):
            claimed = forged["numbers"], Fraction(forged["target"])
            assert not brute_force.solutions(*claimed, **forged["rules"])


@settings(max_examples=150)
@given(rule_sets, st.lists(small_numbers, min_size=2, max_size=4), st.data())
def test_a_lie_about_the_whole_hand_alone_is_caught(rules, numbers, data):
    """Every smaller set is true and complete, so only the local condition stands in the way."""
    values = sorted(set(brute_force.all_trees(numbers, **rules | {"use": "all"}).values()))
    assume(values)
    target = str(data.draw(st.sampled_from(values)))
    certificate = certificate_for(numbers, 10**9 + 7, **rules) | {"target": target}
    reader = checker.Checker(certificate, lambda: None)
    hand = tuple(numbers if rules["order"] == "fixed" else sorted(numbers))
    minus = rules["negation"] and rules["steps"] != "positive"
    whole = reader.part("any" if rules["brackets"] else "line", minus, hand)

    def tabulate(part):
        made = set(reader.leaves(part))
        for left, operator, right in reader.splits(part):
            sides = tabulate(left), tabulate(right)
            outcomes = {operator.apply(a, b) for a in sides[0] for b in sides[1]} - {None}
            made |= set(filter(reader.is_step, outcomes))
        certificate["makes"][str(part)] = " ".join(f"{a}/{b}" for a, b in made)
        return made

    tabulate(whole)
    del certificate["makes"][str(whole)]
    certificate["avoids"] = {str(whole): target}
    with pytest.raises(checker.RejectedError, match="does not show"):
        checker.verify(certificate)


@pytest.mark.parametrize("ops", ["*", "/"])
def test_zero_times_and_zero_over_are_not_overlooked(ops):
    forged = certificate_for([0, 5], 7, ops=ops) | {"target": "0", "avoids": {"any 0 5": "0"}}
    forged["makes"] = {"number 0": "0", "number 5": "5"}
    assert not accepted(forged)
    forged["makes"] = {"number 0": "0"}
    assert not accepted(forged)


def test_all_unsolvable_hands_of_the_24_game():
    hands = combinations_with_replacement(range(1, 14), 4)
    assert sum(fourops.prove(hand, 24, backend="search").proved for hand in hands) == 458


@pytest.mark.parametrize(
    ("puzzle", "methods"),
    [
        ("1 1 1 1 24", ["z3", "certificate"]),
        ("1 1 1 1 24 --backend cpsat", ["cpsat", "certificate"]),
        ("--game countdown 1 3 7 10 25 50 831", ["certificate"]),
        ("--game komachi --negation --target 1071", ["cpsat", "certificate"]),
        ("2 3 5 7 9 10 11 99991", ["certificate"]),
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


def test_a_solvable_puzzle_gets_its_solution_and_no_certificate(tmp_path):
    done = cli("prove 3 3 8 8 24 --certificate", path := tmp_path / "proof.json")
    assert (done.returncode, "8/(3-8/3) = 24" in done.stdout, path.exists()) == (1, True, False)


def test_evidence_leaves_out_a_solver_that_ran_out_of_time(monkeypatch):
    def giving_up(*_):
        raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.backends.z3_backend.Z3Backend.open", giving_up)
    proof = fourops.prove([1, 1, 1, 1], 24)
    assert [piece.method for piece in proof.evidence] == ["certificate"]
    assert (proof.message, proof.stopped_by) == ("no verdict from z3: out of time", "time")


def test_the_checker_runs_copied_out_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path)
    fourops.prove([1, 1, 1, 1], 24, backend="search", certificate=tmp_path / "proof.json")
    command = [sys.executable, "-I", "-S", "checker.py", "proof.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("verified: no expression over 1 1 1 1 makes 24 (use all, ")


@pytest.mark.parametrize(
    "path", sorted((DATA / "stored").glob("certificate-*")), ids=lambda p: p.name
)
def test_stored_certificates_still_verify(path):
    assert fourops.verify(path).verified


def test_damaged_files_are_refused(tmp_path):
    good = certificate_for([1, 1, 1, 1], 24)
    text = json.dumps(good).encode()
    for name, data, cause in [
        ("cut.json", text[:-20], "cut off"),
        ("cut.json.gz", gzip.compress(text)[:-20], "cut off"),
        ("deep.json", b"[" * 100_000, "not JSON"),
        ("list.json", b"[]", "no certificate"),
        ("future.json", json.dumps(good | {"version": 3}).encode(), "version is 3"),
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
