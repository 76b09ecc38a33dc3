"""The bound on heights needs a law of every operator."""

from dataclasses import replace

from fourops import Rules
from fourops.models.language import language_of
from fourops.models.operators import Operator
from fourops.search.shortcuts.bounds import height_limit


def test_an_operator_with_no_laws_leaves_heights_unbounded():
    lawful = language_of(Rules(ops="+^", unary="sqrt"))
    lawless = Operator("#", "toy", "#", "#", 2)
    assert height_limit((2, 3), lawful) is not None
    assert height_limit((2, 3), replace(lawful, binary=(*lawful.binary, lawless))) is None
    assert height_limit((2, 3), replace(lawful, unary=(lawless,))) is None
