"""Certificates of format 2: they exist where they should, and cannot be forged."""

import copy
import json
from fractions import Fraction
from random import Random

import brute_force
import pytest
from proof.test_proof import accepted, certificate_for, cover_up
from random_puzzles import random_case
from support import cli, json_lines

import fourops
from fourops.proof import checker

TARGETS = [0, 1, -1, Fraction(1, 2), 2, 4, 7, Fraction(1, 9), 83]
NEVER_MADE = Fraction(10**30 + 57, 10**29 + 319)


def certifiable_cases(seeds):
    for seed in seeds:
        numbers, _, rules, trees = random_case(seed)
        if "stock" not in rules and "max_brackets" not in rules:
            yield numbers, rules, set(trees.values()), Random(seed)


def true_sets(reader):
    """The values of every part, by the checker's own account of what a part may be."""
    sets = {}

    def tabulate(part):
        if part not in sets:
            made = set(reader.leaves(part))
            for left, operator, right in reader.splits(part):
                sides = tabulate(left), tabulate(right)
                outcomes = {operator.apply(a, b) for a in sides[0] for b in sides[1]} - {None}
                made |= set(filter(reader.is_step, outcomes))
            pending = list(made) if part.kind == "any" else []
            for value in pending:
                outcomes = {unary.apply(value) for unary in reader.unary} - {None} - made
                pending += filter(reader.is_step, outcomes)
                made |= set(filter(reader.is_step, outcomes))
            sets[part] = made
        return sets[part]

    for whole in reader.roots():
        tabulate(whole)
    return sets


@pytest.mark.parametrize(
    "seeds", [range(120), pytest.param(range(120, 900), marks=pytest.mark.slow)]
)
def test_every_mix_of_rules_is_proved(seeds):
    for numbers, rules, made, _ in certifiable_cases(seeds):
        for target in [target for target in TARGETS if target not in made][:3]:
            assert fourops.prove(numbers, target, backend="search", **rules).proved


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 900), marks=pytest.mark.slow)]
)
def test_the_checker_knows_every_value_and_catches_a_lie_about_any(seeds):
    """Every other set is true and complete, so only the local condition stands in the way."""
    lies = 0
    for numbers, rules, made, chance in certifiable_cases(seeds):
        certificate = certificate_for(numbers, NEVER_MADE, **rules)
        reader = checker.Checker(certificate, lambda: None)
        sets = true_sets(reader)
        assert {Fraction(*value) for whole in reader.roots() for value in sets[whole]} == made
        parts = [part for part in sets if sets[part]]
        for part in chance.sample(parts, min(3, len(parts))):
            values = sorted(sets[part])
            for value in {*chance.choices(values, k=4), *sets[part] & {(0, 1), (1, 1), (-1, 1)}}:
                limit = checker.height_limit(part.numbers, reader.least_digits)
                assert checker.height(value) < limit
                reader.makes, reader.avoids = sets | {part: sets[part] - {value}}, {}
                with pytest.raises(checker.RejectedError, match="lacks a value"):
                    reader.check_makes(part, reader.makes[part])
                del reader.makes[part]
                reader.avoids = {part: with_origins(reader, part, value)}
                with pytest.raises(checker.RejectedError, match="does not show"):
                    reader.check_avoids(part, reader.avoids[part])
                lies += 1
    assert lies > 3 * len(seeds)


def with_origins(reader, part, value):
    """What a forger would add, so that the unary operators do not give the lie away."""
    values = [value]
    limit = checker.height_limit(part.numbers, reader.least_digits)
    for result in values:
        for unary in reader.unary if part.kind == "any" and reader.is_step(result) else ():
            operands = unary.find_operands(result)
            values += [x for x in operands if x not in values and checker.height(x) < limit]
    return set(values)


@pytest.mark.parametrize(
    ("numbers", "target", "honest", "forged"),
    [
        ([2, 3], 8, {}, {"ops": "+-*/^"}),
        ([2, 3], 9, {}, {"ops": "+-*/^"}),
        ([1, 7], 1, {"ops": "+"}, {"ops": "+^"}),
        ([0, 0], 1, {}, {"ops": "+-*/^"}),
        ([-1, 7], -1, {}, {"ops": "+-*/^"}),
        ([8, Fraction(2, 3)], 4, {}, {"ops": "+-*/^"}),
        ([2, 3, 2], 512, {"brackets": False}, {"ops": "+-*/^"}),
        ([2, 64], 2**64, {"ops": "^"}, {"magnitude": 20}),
        ([2, 8], 4, {"ops": "*"}, {"unary": "sqrt"}),
        ([81], 3, {}, {"unary": "sqrt"}),
        ([3], 720, {}, {"unary": "factorial"}),
        ([0], 1, {}, {"unary": "factorial"}),
        ([2, 3], -5, {}, {"unary": "minus"}),
        ([-3], 3, {"steps": "positive"}, {"negation": True}),
        ([4, 4], 10, {}, {"decimal": "point"}),
        ([4], Fraction(2, 5), {"steps": "positive"}, {"decimal": "point"}),
        ([4, 4], 9, {"decimal": "point"}, {"decimal": "repeating"}),
        ([0, 5], Fraction(1, 20), {"decimal": "point"}, {"concat": True}),
        ([3], 9, {"use": "any", "length": "1..2"}, {"use": "repeat"}),
        ([3], 27, {"use": "repeat", "length": "1..2"}, {"length": "1..3"}),
        ([1, 2, 3], 15, {"concat": True, "length": "3"}, {"length": "2..3"}),
        ([1, 2, 9], 3, {"use": "any", "ops": "+", "require": (9,)}, {"require": ()}),
        ([2, 3, 4], 14, {"order": "fixed", "left_to_right": True}, {"left_to_right": False}),
    ],
)
def test_a_proof_under_one_rule_is_none_under_a_wider(numbers, target, honest, forged):
    assert brute_force.solutions(numbers, target, **honest | forged)
    certificate = certificate_for(numbers, target, **honest)
    assert accepted(certificate)
    # All but the sets of a true certificate under the wider rules.
    header = certificate_for(numbers, NEVER_MADE, **honest | forged) | {"target": str(target)}
    assert not accepted(header | {key: certificate[key] for key in ("makes", "avoids")})
    covered = copy.deepcopy(header)
    cover_up(covered)
    assert not accepted(header) and not accepted(covered)


def test_basic_rules_keep_format_1_which_knows_nothing_wider():
    certificate = certificate_for([1, 1], 3, magnitude=30)
    assert (certificate["version"], accepted(certificate)) == (1, True)
    for change in {"ops": "+^"}, {"use": "repeat"}, {"unary": "sqrt"}:
        assert not accepted(certificate | {"rules": certificate["rules"] | change})
    assert not accepted(certificate_for([-1, 1], 3) | {"version": 1, "rules": certificate["rules"]})


def test_four_fours_cannot_make_113(tmp_path):
    path = tmp_path / "113.json"
    done = cli("prove --game four-fours 113 --backend search --json --certificate", path)
    assert (done.returncode, json.loads(path.read_text())["version"]) == (0, 2)
    claim = json_lines(done.stdout)[0]["evidence"][-1]["claim"]
    assert "magnitude 18" in claim and "exact and rational" in claim
    assert fourops.verify(path).message == claim


def test_long_values_are_written_in_hexadecimal():
    certificate = certificate_for([2, 7, 9999], 11, ops="+^", magnitude=9000)
    assert "0x" in json.dumps(certificate) and accepted(certificate)


@pytest.mark.parametrize("puzzle", ["3 4 5 60 --stock +*", "3 4 5 35 --max-brackets 0"])
def test_limits_on_the_spelling_get_witnesses_but_no_certificate(puzzle):
    done = cli("prove --json", puzzle)
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["status"]) == (3, "unsolvable")
    assert [piece["method"] for piece in record["evidence"]] == ["search", "z3"]
    assert record["message"].startswith("no certificate")


@pytest.mark.slow
def test_10958_is_certified():
    rules = {"game": "komachi", "brackets": True, "ops": "+-*/^", "unary": "minus"}
    assert fourops.prove(target=10958, timeout=0, **rules).proved
