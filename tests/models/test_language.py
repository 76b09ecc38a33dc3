"""The laws that operators and rules declare are true, and a new one declares none."""

from fractions import Fraction
from itertools import product
from math import prod

import brute_force
import pytest

from fourops import Rules
from fourops.models.arithmetic import evaluate
from fourops.models.expression import Operation, Unary
from fourops.models.operators import NO_LAWS, OPERATORS, UNARY, Law, Operator
from fourops.models.puzzle import language_of
from fourops.models.rules import RULES, Rule

VALUES = [Fraction(text) for text in ("0", "1", "2", "3", "4", "9", "-1", "-4", "1/2", "-9/4")]


def value_of(tree):
    try:
        return evaluate(tree)
    except ArithmeticError:
        return None


def weight(value):
    return abs(value.numerator) + value.denominator


def steps_of(name):
    """The operands and the result of each step that has one."""
    if name in UNARY:
        steps = [((x,), value_of(Unary(name, x))) for x in VALUES]
    else:
        steps = [((x, y), value_of(Operation(name, x, y))) for x, y in product(VALUES, VALUES)]
    return [(operands, result) for operands, result in steps if result is not None]


def grows_slowly(operands, result):
    return weight(result) <= prod(map(weight, operands))


def stays_positive(operands, result):
    return min(operands) < 0 or (result > 0 if min(operands) > 0 else result >= 0)


def stays_whole(operands, result):
    return result.denominator == 1 or any(each.denominator > 1 for each in operands)


@pytest.mark.parametrize("name", [*OPERATORS, *UNARY])
def test_an_operator_declares_just_the_laws_of_values_that_it_keeps(name):
    tests = {Law.WHOLE: stays_whole, Law.POSITIVE: stays_positive, Law.SLOW_GROWTH: grows_slowly}
    holds = {law: all(test(*step) for step in steps_of(name)) for law, test in tests.items()}
    assert holds == {law: law in (OPERATORS | UNARY)[name].laws for law in tests}


@pytest.mark.parametrize("symbol", OPERATORS)
def test_an_operator_commutes_associates_and_undoes_just_as_it_declares(symbol):
    def step(x, y, symbol=symbol):
        return Operation(symbol, x, y)

    def always(left, right):
        triples = product(VALUES[1:], repeat=3)
        return all(value_of(left(*xyz)) == value_of(right(*xyz)) for xyz in triples)

    operator = OPERATORS[symbol]
    assert operator.commutes == always(lambda x, y, _: step(x, y), lambda x, y, _: step(y, x))
    assert (Law.ASSOCIATES in operator.laws) == always(
        lambda x, y, z: step(step(x, y), z), lambda x, y, z: step(x, step(y, z))
    )
    if operator.inverse_of:
        assert always(lambda x, y, _: step(step(x, y), y, operator.inverse_of), lambda x, *_: x)


CHANGES = [
    *({"use": "any"}, {"order": "fixed"}, {"steps": "positive"}, {"brackets": False}),
    *({"concat": True}, {"negation": True}, {"decimal": "point"}, {"length": "3"}),
    *({"left_to_right": True}, {"stock": "+*"}, {"max_brackets": 0}, {"unary": "minus"}),
]


@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_a_rule_keeps_the_laws_that_it_declares(change):
    numbers, rules = [1, 2, 3], {"ops": "+*"} | change
    language, trees = language_of(Rules(**rules), numbers), brute_force.all_trees(numbers, **rules)
    commuting = [tree for tree in trees if isinstance(tree, tuple) and len(tree) == 3]
    holds = {
        Law.WHOLE: all(value.denominator == 1 for value in trees.values()),
        Law.POSITIVE: min(trees.values()) > 0,
        Law.SWAPS: all((sign, right, left) in trees for sign, left, right in commuting),
    }
    assert holds == {law: language.keeps(law) for law in holds}


def test_the_given_numbers_have_a_say():
    rules = Rules(ops="+*")
    assert not language_of(rules, [1, Fraction(1, 2)]).keeps(Law.WHOLE)
    assert not language_of(rules, [1, -1]).keeps(Law.POSITIVE)


def test_what_is_new_declares_no_law():
    assert Operator("@", "toy", "@", "@", 2).laws == NO_LAWS
    assert Rule("toy", False, "A toy.", "numbers").laws_kept(True) == NO_LAWS
    assert next(rule for rule in RULES if rule.name == "use").laws_kept("twice") == NO_LAWS
