"""Zero hides the other operand of a product or a quotient, so it needs care of its own."""

from fractions import Fraction
from itertools import combinations_with_replacement, product

import brute_force
import pytest
from proof.certificates import accepted, certificate_for, claim_of, claiming
from support import slow

from fourops.proof import checker

SMALL = sorted({Fraction(top, bottom) for top in range(-4, 5) for bottom in (1, 2)})
VALUES = [value.as_integer_ratio() for value in SMALL]


@pytest.mark.parametrize("symbol", "+-*/^")
def test_an_inverse_misses_an_operand_only_at_its_blind_spots(symbol):
    operator = claim_of(claiming([9, 9], 1, ops=symbol)).operators[symbol]
    needed_spots = {"left": set(), "right": set()}
    for x, y in product(VALUES, VALUES):
        for result in checker.reduced(operator.apply([x], [y])):
            for side, hidden, known in [("left", x, y), ("right", y, x)]:
                if hidden not in checker.reduced(getattr(operator, side).find([result], [known])):
                    needed_spots[side].add((result, known))
    assert needed_spots["left"] == set(operator.left.blind_spots)
    assert needed_spots["right"] == set(operator.right.blind_spots)


@pytest.mark.parametrize(
    "rules",
    [
        slow({}),
        slow({"steps": "positive"}),
        {"ops": "*/"},
        {"ops": "/"},
        {"ops": "-/", "order": "fixed"},
    ],
)
def test_hands_that_hold_or_make_zero_are_proved_just_where_they_are_unsolvable(rules):
    verdicts = set()
    for hand in combinations_with_replacement([0, 1, 2, 7], 4):
        made = set(brute_force.all_trees(hand, **rules).values())
        for target in (0, 1, 7, 14, -2):
            verdicts.add(is_proved := accepted(certificate_for(hand, target, **rules)))
            assert is_proved == (target not in made), (hand, target)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        # A zero of the small side wipes out a large side, which has no table of its own accord.
        ([0, 101, 1009, 10007, 100003, 1000003], 0, {}),
        ([0, 101, 1009, 10007, 100003, 1000003], 0, {"ops": "/"}),
        ([5, 5, 101, 1009, 10007, 100003], 0, {}),
        # The zero is needed only further down: 7 + 0*(...).
        ([0, 7, 101, 1009, 10007, 100003], 7, {}),
        ([5, 5, 7, 1009, 10007, 100003], 7, {}),
        # The large side makes the zero, and the small side is wiped out.
        ([1, 10, 100, 1000, 1111, 1000003], 0, {"ops": "-*"}),
    ],
)
def test_a_solution_that_only_zero_allows_is_not_overlooked(numbers, target, rules):
    certificate = certificate_for(numbers, target, **rules)
    assert not accepted(certificate)
    # A forger claims instead that each part of more than half the hand avoids what it should.
    for name in [name for name in certificate["makes"] if name.count(" ") > 3]:
        del certificate["makes"][name]
        certificate["avoids"][name] = f"0 {target}"
    assert not accepted(certificate)


@pytest.mark.parametrize("avoided", ["0", "0 101 102 103"], ids=["backwards", "forwards"])
@pytest.mark.parametrize(
    ("numbers", "ops", "makes_zero"),
    [
        ([0, 5], "*", True),
        ([5, 0], "*", True),
        ([0, 5], "/", True),
        ([5, 0], "/", False),
        ([0, 0], "/", False),
    ],
)
def test_zero_is_judged_alike_whichever_sets_are_paired(avoided, numbers, ops, makes_zero):
    # A table may hold more than is made. Padding the one that has no zero chooses the pairing.
    makes = {f"number {n}": f"{n} 6" if n else "0" for n in numbers}
    avoids = {f"any {numbers[0]} {numbers[1]}": avoided}
    assert accepted(claiming(numbers, 0, makes, avoids, ops=ops, order="fixed")) != makes_zero


def test_zero_times_a_side_that_makes_nothing_is_no_zero():
    """Under whole steps 2/3 has no value, but only a table can show that."""
    rules = {"ops": "/", "steps": "integer", "order": "fixed", "length": "3"}
    makes = {f"number {n}": str(n) for n in (0, 2, 3)} | {"any 0 2": "0", "any 2 3": ""}
    claim = claim_of(claiming([0, 2, 3], 0, makes, **rules))
    (left, divide, right), _ = claim.splits(next(claim.wholes()))
    zero = checker.Values([checker.ZERO])
    assert claim.split_avoids(left, divide, right, zero)
    del claim.makes[right]
    claim.avoids[right] = zero
    assert not claim.split_avoids(left, divide, right, zero)
