"""Powers, roots and factorials, at the edges of what the magnitude allows."""

from fractions import Fraction
from math import prod

import pytest
from support import cli, json_lines

import fourops
from fourops.models.arithmetic import EXACT_STEPS, NoValueError
from fourops.proof import checker
from fourops.search.arithmetic import Powers


def test_vast_powers_are_turned_down_from_their_size():
    """Computing any of them would exhaust the memory, so an answer is the evidence."""
    rules = {"ops": "^", "unary": "factorial", "magnitude": 10_000}
    assert fourops.solve([9, 9, 9], 5, **rules).status == "unsolvable"
    assert fourops.solve([10**17, 10**17 + 1], 5, **rules).status == "unsolvable"
    for answer in "9^9^9", "((9*9*9)!)!", "9^(9/9!)", "(9!)!*9*9":
        check = fourops.check(answer, [9, 9, 9], 5, ops="+-*/^", unary="factorial")
        assert (check.reason, check.value) == ("step_not_allowed", None)
    with pytest.raises(fourops.InputError, match="digits"):
        fourops.explain("9^9^9")


def test_the_base_of_a_power_may_be_past_the_magnitude():
    result = fourops.solve("1/2 7 8 9 14", 84, ops="*^", magnitude=2)
    assert result.solutions == ("(7*8*9*14)^(1/2)",)


@pytest.mark.parametrize(("number", "digits"), [(3, 1), (4, 1), (5, 2), (6, 2), (7, 3), (10, 4)])
def test_the_magnitude_bounds_a_double_factorial(number, digits):
    value = prod(range(number, 0, -2))
    for magnitude in range(1, 5):
        made = fourops.reach([number], unary="double-factorial", magnitude=magnitude).values
        assert (value in made) == (magnitude >= digits)


def test_a_double_factorial_that_changes_nothing_is_not_counted():
    counts = [
        fourops.count([number], max(number, 1), unary="double-factorial").count
        for number in range(4)
    ]
    assert counts == [1, 1, 1, 1]


def test_both_factorials_of_0_are_counted():
    listed = fourops.solve([0], 1, unary="factorial,double-factorial", all=True)
    assert listed.solutions == ("0!", "0!!")


def test_values_too_long_for_str_are_still_printed():
    (record,) = json_lines(cli("reach 7 9999 --ops ^ --magnitude 9000 --json").stdout)
    assert len(record["values"][-1]) == 8451
    assert cli("reach 7 9999 --ops ^ --magnitude 9000 --solutions").returncode == 0


@pytest.mark.parametrize("degree", [2, 3, 7, 64, 1000, 20_000])
def test_every_witness_finds_exact_roots_and_logarithms(degree):
    powers = Powers(10_000, 1 << 1_000_000)
    for bits in 1, 2, 19, 20, 21, 39, 40, 41, 53, 54, 64, 1000:
        if bits * degree >= 70_000:
            break
        for root in 2**bits, 2**bits + 1, 2 ** (bits + 1) - 1:
            number, exponent = root**degree, (1, degree)
            assert checker.exact_root((number, 1), degree) == (root, 1)
            assert powers.power((number, 1), exponent) == (root, 1)
            assert EXACT_STEPS["^"](number, 1, *exponent) == (root, 1)
            assert checker.logarithm(number, root**3) == Fraction(3, degree).as_integer_ratio()
            assert powers.exponents((number, 1), (root, 1)) == (exponent,)
            for near in number - 1, number + 1:
                assert checker.exact_root((near, 1), degree) is None
                assert powers.power((near, 1), exponent) is None
                assert checker.logarithm(root, near) is None
                with pytest.raises(NoValueError):
                    EXACT_STEPS["^"](near, 1, *exponent)
