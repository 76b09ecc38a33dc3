"""Certificates that meet in the middle, each changed so that one of its claims is false."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from proof.certificates import accepted, certificate_for

import fourops
from fourops.proof import checker

RULES = [{}, {}, {"steps": "positive"}, {"steps": "integer"}, {"order": "fixed"}, {"ops": "+*/"}]


def made_by(name, rules):
    """Search says what a part makes, so the checker is not its own judge."""
    numbers = list(map(int, name.split()[1:]))
    return fourops.reach(numbers, **rules).values


def honest_case(chance, size):
    numbers = chance.choices([0, 1, 2, 3, 3, 5, 7, 12], k=size)
    rules = chance.choice(RULES)
    made = fourops.reach(numbers, **rules).values
    target = min(set(range(1, 10**5)) - set(made))
    return certificate_for(numbers, target, **rules), rules, made


def falsified(certificate, rules, made, chance):
    """The kind of lie, and a certificate that tells it."""
    makes, avoids = dict(certificate["makes"]), dict(certificate["avoids"])
    forged = certificate | {"makes": makes, "avoids": avoids}
    kind = chance.choice(["dropped", "avoided", "demoted", "target", "rebuilt"])
    if kind == "target":
        # Every part is said to avoid the new target too, as a forger would have it.
        forged["target"] = target = str(chance.choice(made))
        avoids.update({name: f"{values} {target}" for name, values in avoids.items()})
    elif kind == "rebuilt":
        forged = certificate_for(certificate["numbers"], chance.choice(made), **rules)
    else:
        claims = avoids if kind == "avoided" else makes
        name = chance.choice([name for name in claims if made_by(name, rules)])
        values = made_by(name, rules)
        value = str(Fraction(0) if 0 in values and chance.random() < 0.3 else chance.choice(values))
        if kind == "dropped":
            makes[name] = " ".join(word for word in makes[name].split() if word != value)
        elif kind == "demoted":
            del makes[name]
            avoids[name] = value
        else:
            avoids[name] += f" {value}"
    return kind, forged


@pytest.mark.parametrize(
    ("size", "seeds"),
    [
        (5, range(1)),
        pytest.param(5, range(1, 50), marks=pytest.mark.slow),
        pytest.param(6, range(50, 52), marks=pytest.mark.slow),
    ],
)
def test_every_false_mutation_is_rejected(size, seeds):
    kinds = Counter()
    for seed in seeds:
        chance = Random(seed)
        certificate, rules, made = honest_case(chance, size)
        assert accepted(certificate) and certificate["avoids"]
        for _ in range(50):
            kind, forged = falsified(certificate, rules, made, chance)
            with pytest.raises(checker.RejectedError) as rejection:
                checker.verify(forged)
            assert rejection.type is not checker.TooCostlyError
            kinds[kind] += 1
    assert len(kinds) == 5
