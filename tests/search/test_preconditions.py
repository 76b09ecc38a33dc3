"""Cases at which a shortcut would lose a solution, if it asked for less than it does."""

from dataclasses import replace
from fractions import Fraction

from fourops import Rules
from fourops.models.operators import Operator
from fourops.models.puzzle import language_of
from fourops.notation.printer import show
from fourops.runtime.budget import Budget
from fourops.search.bounds import height_limit, may_make
from fourops.search.plain import PlainSearch


def test_an_operator_with_no_laws_leaves_heights_unbounded():
    lawful = language_of(Rules(ops="+^", unary="sqrt"))
    lawless = Operator("#", "toy", "#", "#", 2)
    assert height_limit((2, 3), lawful) is not None
    assert height_limit((2, 3), replace(lawful, binary=(*lawful.binary, lawless))) is None
    assert height_limit((2, 3), replace(lawful, unary=(lawless,))) is None


def test_factors_of_a_product_may_cancel():
    products = language_of(Rules(ops="*/"))
    made = [value for value in range(1, 13) if may_make((value, 1), (2, 2, 3), products)]
    assert made == [3, 12]


def test_under_whole_steps_the_least_factor_cannot_always_come_last():
    # In 4*9/6, neither 9/6 nor 6/9 is whole.
    search = PlainSearch((4, 6, 9), Rules(steps="integer"), Budget())
    found = set(map(show, search.solutions(Fraction(6), written=False)))
    assert found & {"4*9/6", "9*4/6"}
