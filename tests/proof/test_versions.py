"""The versions of the format: each puzzle gets the oldest, and none states more than it knows."""

import json
from fractions import Fraction

import pytest
from proof.certificates import accepted, certificate_for, claim_of
from support import DATA
from toy_operator import with_toys

import fourops
from fourops.proof import checker

OLDEST_VERSIONS = [
    ([1, 1], {}, 1),
    ([1, 1], {"use": "any", "concat": True, "negation": True, "brackets": False}, 1),
    ([1, 1], {"magnitude": 30}, 1),
    ([-1, 1], {}, 2),
    ([Fraction(1, 2), 1], {}, 2),
    ([1, 1], {"ops": "+^"}, 2),
    ([1, 1], {"unary": "sqrt,factorial,minus"}, 2),
    ([1, 1], {"decimal": "point"}, 2),
    ([1, 1], {"left_to_right": True}, 2),
    ([1, 1], {"length": "2", "concat": True}, 2),
    ([1], {"use": "repeat", "length": "1..2"}, 2),
    ([1, 1], {"unary": "double-factorial"}, 3),
    ([1, 1], {"unary": "sqrt,factorial,double-factorial,minus"}, 3),
    ([1], {"use": "repeat", "length": "1..2", "concat": True}, 3),
]


@pytest.mark.parametrize(("numbers", "rules", "version"), OLDEST_VERSIONS)
def test_a_puzzle_gets_the_oldest_version_that_can_state_it(numbers, rules, version):
    certificate = certificate_for(numbers, 83, **rules)
    assert (certificate["version"], accepted(certificate)) == (version, True)
    for older in range(1, version):
        # The same rules, but for those that the older version lacks and that are not in use.
        names = {*checker.VERSIONS[older], *rules}
        stated = {name: certificate["rules"][name] for name in names}
        assert not accepted(certificate | {"version": older, "rules": stated})


def test_required_numbers_need_version_2():
    certificate = certificate_for([1, 2], 1, use="any", ops="+", require=(2,))
    assert (certificate["version"], certificate["require"]) == (2, [2])


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({}, "ops +-*/, brackets true, concat false, negation false)"),
        (
            {"ops": "+^"},
            "ops +^, brackets true, concat false, negation false, unary none, magnitude 18, "
            "decimal none, length any, left_to_right false, require none; "
            "every step exact and rational)",
        ),
    ],
)
def test_a_claim_keeps_its_words(rules, words):
    opening = "no expression over 1 1 makes 83 (use all, order any, steps rational, "
    assert checker.verify(certificate_for([1, 1], 83, **rules)) == opening + words


@pytest.mark.parametrize(
    "path", sorted((DATA / "stored").glob("certificate-*")), ids=lambda p: p.name
)
def test_stored_certificates_still_verify(path):
    assert fourops.verify(path).verified
    with path.open("rb") as file:
        claim_of(checker.read(file)).check()  # The argument needs nothing from the limits.


def test_long_values_are_written_in_hexadecimal():
    certificate = certificate_for([2, 7, 9999], 11, ops="+^", magnitude=9000)
    assert "0x" in json.dumps(certificate) and accepted(certificate)


def test_an_operator_that_the_checker_lacks_is_declined_by_name():
    script = """
from fractions import Fraction
from fourops import Rules, UnsupportedError
from fourops.proof.certificate import header_of
try:
    header_of((1, 1), Rules(ops="+%"), Fraction(7))
except UnsupportedError as error:
    print(error)
"""
    assert with_toys(script) == "the checker does not know the operator %\n"


@pytest.mark.parametrize(
    ("known", "rules", "named"),
    [
        ({"ops": ["+", "+-*"]}, {}, "the operator /"),
        ({}, {"decimal": "point"}, "the rule `decimal`"),
        ({"unary": ["", "sqrt"]}, {"unary": "sqrt,minus"}, '`unary="minus"`'),
        ({"steps": ["rational"]}, {"steps": "integer"}, '`steps="integer"`'),
    ],
)
def test_prove_declines_what_the_checker_lacks(monkeypatch, tmp_path, known, rules, named):
    monkeypatch.setattr(checker, "VERSIONS", {1: checker.RULES_1 | known})
    proof = fourops.prove([1, 1], 7, backend="search", certificate=tmp_path / "a.json", **rules)
    assert (proof.proved, proof.complete, list(tmp_path.iterdir())) == (False, False, [])
    assert proof.message == f"no certificate: the checker does not know {named}"
