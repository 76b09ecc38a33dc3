"""Honest and made-up certificates, for the tests of proofs."""

from dataclasses import fields
from fractions import Fraction
from random import Random

from random_puzzles import random_case

from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.proof import checker
from fourops.proof.certificate import build_certificate, header_of
from fourops.runtime.budget import Budget


def certificate_for(numbers, target, **rules):
    return build_certificate(Puzzle(tuple(numbers), Fraction(target), Rules(**rules)), Budget())


def claiming(numbers, target, makes=None, avoids=None, **rules):
    """A certificate with just these sets, true or not."""
    header = header_of(tuple(numbers), Rules(**rules), Fraction(target))
    return header | {"makes": makes or {}, "avoids": avoids or {}}


def claim_of(certificate):
    """As the argument alone sees it, with no limits on work."""
    read, _ = checker.read_claim(certificate)
    return checker.Claim(*(getattr(read, each.name) for each in fields(checker.Claim)))


def accepted(certificate):
    try:
        return bool(checker.verify(certificate))
    except checker.RejectedError:
        return False


def certifiable_cases(seeds):
    for seed in seeds:
        numbers, _, rules, trees = random_case(seed)
        if "stock" not in rules and "max_brackets" not in rules:
            yield numbers, rules, set(trees.values()), Random(seed)
