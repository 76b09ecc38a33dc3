"""No certificate of a false claim is accepted. The brute force says which claims are false."""

import copy
from fractions import Fraction
from random import Random

import brute_force
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from proof.certificates import accepted, certifiable_cases, certificate_for, claim_of, claiming
from support import for_all, rule_sets, shares, small_numbers

from fourops.proof import checker

HALF = Fraction(1, 2)
NEVER_MADE = Fraction(10**30 + 57, 10**29 + 319)


def true_sets(claim):
    """The values of every part, by the checker's own account of what a part may be."""
    sets = {}

    def tabulate(part):
        if part not in sets:
            made = set(claim.leaves(part))
            for left, operator, right in claim.splits(part):
                outcomes = checker.reduced(operator.apply(tabulate(left), tabulate(right)))
                made |= set(filter(claim.is_step, outcomes))
            pending = list(made) if part.kind == "any" else []
            for value in pending:
                outcomes = {each.apply(value) for each in claim.unary.values()} - {None} - made
                pending += filter(claim.is_step, outcomes)
                made |= set(filter(claim.is_step, outcomes))
            sets[part] = checker.Values(made)
        return sets[part]

    for whole in claim.wholes():
        tabulate(whole)
    return sets


def as_text(sets):
    return {str(part): " ".join(f"{a}/{b}" for a, b in values) for part, values in sets.items()}


def with_origins(claim, part, value):
    """What a forger would add, so that the unary operators do not give the lie away."""
    values = [value]
    limit = claim.height_limit(part.numbers)
    for result in values:
        if part.kind == "any" and claim.is_step(result):
            for unary in claim.unary.values():
                operands = unary.find(result)
                values += [x for x in operands if x not in values and checker.height(x) < limit]
    return checker.Values(values)


def cover_up(certificate):
    """What a forger would do: strike the target from every set, and claim that it is avoided."""
    target = certificate["target"]
    for name, values in certificate["makes"].items():
        certificate["makes"][name] = " ".join(v for v in values.split() if v != target)
    for name in certificate["avoids"]:
        certificate["avoids"][name] += f" {target}"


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


@for_all(
    rule_sets,
    st.lists(small_numbers, min_size=2, max_size=4),
    st.sampled_from([0, 19, 83]),
    st.integers(),
    quick=15,
    most=120,
)
def test_no_mutation_proves_a_solvable_puzzle(rules, numbers, target, seed):
    assume(not brute_force.solutions(numbers, target, **rules))
    certificate, chance = certificate_for(numbers, target, **rules), Random(seed)
    assert accepted(certificate)
    for _ in range(25):
        forged = mutate(certificate, chance)
        if accepted(forged):
            claimed = forged["numbers"], Fraction(forged["target"])
            assert not brute_force.solutions(*claimed, **forged["rules"])


@for_all(rule_sets, st.lists(small_numbers, min_size=2, max_size=4), st.data(), quick=30, most=150)
def test_a_lie_about_the_whole_hand_alone_is_caught(rules, numbers, data):
    """Every smaller set is true and complete, so only the local condition stands in the way."""
    values = sorted(set(brute_force.all_trees(numbers, **rules | {"use": "all"}).values()))
    assume(values)
    target = str(data.draw(st.sampled_from(values)))
    certificate = claiming(numbers, target, **rules | {"use": "all"})
    claim = claim_of(certificate)
    sets = true_sets(claim)
    (whole,) = claim.wholes()
    del sets[whole]
    with pytest.raises(checker.RejectedError, match="does not show"):
        checker.verify(certificate | {"makes": as_text(sets), "avoids": {str(whole): target}})


@pytest.mark.parametrize("seeds", shares(40, 900))
def test_the_checker_knows_every_value_and_catches_a_lie_about_any(seeds):
    """Every other set is true and complete, so only the local condition stands in the way."""
    lies = 0
    for numbers, rules, made, chance in certifiable_cases(seeds):
        certificate = claiming(numbers, NEVER_MADE, **rules)
        claim = claim_of(certificate)
        sets = true_sets(claim)
        assert {Fraction(*value) for whole in claim.wholes() for value in sets[whole]} == made
        parts = [part for part in sets if sets[part]]
        for part in chance.sample(parts, min(3, len(parts))):
            values = sorted(sets[part])
            for value in {*chance.choices(values, k=4), *sets[part] & {(0, 1), (1, 1), (-1, 1)}}:
                limit = claim.height_limit(part.numbers)
                assert checker.height(value) < limit
                claim.makes = sets | {part: checker.Values(sets[part] - {value})}
                claim.avoids = {}
                with pytest.raises(checker.RejectedError, match="lacks a value"):
                    claim.check_makes(part, claim.makes[part])
                del claim.makes[part]
                claim.avoids = {part: with_origins(claim, part, value)}
                with pytest.raises(checker.RejectedError, match="does not show"):
                    claim.check_avoids(part, claim.avoids[part])
                lies += 1
    assert lies > 3 * len(seeds)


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
        ([5], 15, {"unary": "factorial"}, {"unary": "double-factorial"}),
        ([5], 120, {"unary": "double-factorial"}, {"unary": "factorial,double-factorial"}),
        ([3], 48, {"unary": "factorial"}, {"unary": "factorial,double-factorial"}),
        ([0], 1, {}, {"unary": "double-factorial"}),
        ([7], 105, {"unary": "double-factorial", "magnitude": 2}, {"magnitude": 3}),
        ([5], 11, {"use": "repeat", "length": "3"}, {"concat": True}),
        ([5], 555, {"use": "repeat", "concat": True, "length": "1..2"}, {"length": "3"}),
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
def test_a_proof_under_one_rule_is_none_under_a_looser(numbers, target, honest, forged):
    assert brute_force.solutions(numbers, target, **honest | forged)
    certificate = certificate_for(numbers, target, **honest)
    assert accepted(certificate)
    # All but the sets of a true certificate under the looser rules.
    header = certificate_for(numbers, NEVER_MADE, **honest | forged) | {"target": str(target)}
    assert not accepted(header | {key: certificate[key] for key in ("makes", "avoids")})
    covered = copy.deepcopy(header)
    cover_up(covered)
    assert not accepted(header) and not accepted(covered)


@pytest.mark.parametrize(
    ("numbers", "target", "rules", "makes"),
    [
        # The other side would need a base past the magnitude, or a negative base or exponent.
        ([400, HALF], 20, {"ops": "^", "magnitude": 2}, {"number 1/2": "1/2", "number 400": "400"}),
        ([400, HALF], 20, {"ops": "^", "magnitude": 2, "order": "fixed"}, {"number 1/2": "1/2"}),
        (
            [9, 9, Fraction(1, 9)],
            9,
            {"ops": "^", "order": "fixed"},
            {"number 9": "9", "number 1/9": "1/9", "any 9 1/9": ""},
        ),
        ([-3, 2], 9, {"ops": "^", "order": "fixed"}, {"number 2": "2"}),
        ([2, -1], HALF, {"ops": "^", "order": "fixed"}, {"number 2": "2"}),
        # The listed side hides the other, which has no set.
        ([0, 5], 0, {"ops": "*"}, {"number 0": "0"}),
        ([0, 5], 0, {"ops": "/"}, {"number 0": "0"}),
        ([5, 0], 1, {"ops": "^", "order": "fixed"}, {"number 0": "0"}),
        ([0, 5], 0, {"ops": "^", "order": "fixed"}, {"number 0": "0"}),
        ([1, 5], 1, {"ops": "^", "order": "fixed"}, {"number 1": "1"}),
        ([-1, 5], -1, {"ops": "^", "order": "fixed"}, {"number -1": "-1"}),
        # It hides the other, whose set gives the lie away.
        ([0, 5], 0, {"ops": "*"}, {"number 0": "0", "number 5": "5"}),
        ([0, 5], 0, {"ops": "/"}, {"number 0": "0", "number 5": "5"}),
        # A given 0 is no positive step, and yet it may be an operand.
        ([5, 0], 5, {"ops": "+", "steps": "positive"}, {"number 5": "5"}),
        ([2, 3], 5, {"ops": "+"}, {}),
    ],
)
def test_no_operand_is_overlooked(numbers, target, rules, makes):
    assert brute_force.solutions(numbers, target, **rules)
    (whole,) = claim_of(claiming(numbers, target, **rules)).wholes()
    assert not accepted(claiming(numbers, target, makes, {str(whole): str(target)}, **rules))


@pytest.mark.parametrize("unary", ["factorial", "double-factorial"])
def test_both_operands_that_give_1_must_be_ruled_out(unary):
    assert not accepted(claiming([0], 1, avoids={"any 0": "1"}, unary=unary))


def test_a_base_may_be_as_high_as_all_of_the_repeats():
    """Copies of 4 make 4^7, which is far above all that the two given numbers make."""
    forged = claiming([4, Fraction(1, 14)], 2, ops="*^", magnitude=1, use="repeat", length="8")
    power = claim_of(forged).operators["^"]
    assert (4**7, 1) in power.left.find([(2, 1)], [(1, 14)])


@pytest.mark.parametrize(
    ("makes", "complaint"),
    [
        ({"any 2 3": "7"}, "is missing"),
        ({"any 2 3": "7", "number 2": "2"}, "is missing"),
        ({"any 2 3": "7", "number 2": "2", "number 3": "3"}, "lacks a value"),
        ({"any 2 3": "", "number 2": "2", "number 3": ""}, "lacks a value"),
    ],
)
def test_a_set_rests_on_true_sets_for_both_sides(makes, complaint):
    with pytest.raises(checker.RejectedError, match=complaint):
        checker.verify(claiming([2, 3], 5, makes, ops="+"))


@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        ([9, 9], 9**9, {"ops": "^"}),
        ([9], 362880, {"unary": "factorial"}),
        ([9], 945, {"unary": "double-factorial"}),
        ([9], 9999, {"use": "repeat", "length": "4", "concat": True}),
        ([7], Fraction(7, 10), {"decimal": "point"}),
        ([99, 99], 9999, {"concat": True}),
        ([9], 9**4, {"use": "repeat", "length": "4", "ops": "*"}),
    ],
)
def test_a_value_that_is_made_is_not_too_high(numbers, target, rules):
    """With no sets at all, only its height could rule the target out."""
    assert brute_force.solutions(numbers, target, **rules)
    assert not accepted(claiming(numbers, target, **rules))
    assert accepted(claiming(numbers, 10**40, **rules))


@pytest.mark.parametrize(
    ("rules", "change", "complaint"),
    [
        # Twenty-one 1s make 21, but the checker counts only up to twenty.
        ({"use": "repeat"}, {"length": None}, "no end"),
        ({"use": "repeat"}, {"order": "fixed"}, "no order"),
        ({"unary": "sqrt"}, {"brackets": False}, "need brackets"),
    ],
)
def test_rules_that_the_checker_cannot_cover_are_rejected(rules, change, complaint):
    honest = certificate_for([1], 21, ops="+", length="1..20", **rules)
    assert accepted(honest)
    with pytest.raises(checker.RejectedError, match=complaint):
        checker.verify(honest | {"rules": honest["rules"] | change})


def with_toy_rule(monkeypatch, name, value):
    known = checker.RULES_3 | {name: [*checker.RULES_3[name], value]}
    monkeypatch.setitem(checker.VERSIONS, 3, known)


def toy_claim(numbers, target, makes, avoids, **toy):
    header = claiming(numbers, target, makes, avoids, unary="double-factorial", ops="+")
    return header | {"rules": header["rules"] | {"unary": ""} | toy}


def test_an_operator_with_no_inverse_is_tested_forwards(monkeypatch):
    def remainders(xs, ys):
        return ((a * d % (c * b), b * d) for a, b in xs for c, d in ys if c)

    monkeypatch.setitem(checker.OPERATORS, "%", checker.Operator(remainders, checker.IN_PRODUCT))
    with_toy_rule(monkeypatch, "ops", "%")
    both = {"number 3": "3", "number 7": "7"}
    # Padding makes the backward test the cheaper one.
    padded = {"number 3": "3 30 31", "number 7": "7 70 71 72"}
    for makes in both, padded, {"number 3": "3"}, {"number 7": "7"}:
        # 7 % 3 is 1.
        with pytest.raises(checker.RejectedError, match="does not show"):
            checker.verify(toy_claim([3, 7], 1, makes, {"any 3 7": "1"}, ops="%"))
        honest = toy_claim([3, 7], 5, makes, {"any 3 7": "5"}, ops="%")
        assert accepted(honest) == (len(makes) == 2)


def test_a_unary_operator_with_no_inverse_is_tested_forwards(monkeypatch):
    floor = checker.UnaryOperator(lambda value: (value[0] // value[1], 1))
    monkeypatch.setitem(checker.UNARY_OPERATORS, "floor", lambda _: floor)
    with_toy_rule(monkeypatch, "unary", "floor")

    def proves(target, makes, avoids):
        return accepted(toy_claim([Fraction(7, 2)], target, makes, avoids, unary="floor"))

    # floor(7/2) is 3.
    assert not proves(3, {}, {"any 7/2": "3"})
    assert not proves(3, {"any 7/2": "7/2"}, {"any 7/2": "3"})
    assert not proves(3, {"any 7/2": "7/2 3"}, {"any 7/2": "3"})
    assert not proves(4, {}, {"any 7/2": "4"})
    assert proves(4, {"any 7/2": "7/2 3"}, {"any 7/2": "4"})
