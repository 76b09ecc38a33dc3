"""The parser takes its operators from their records."""

import pytest
from toy_operator import with_toys

import fourops
from fourops.models.expression import Operation, Unary
from fourops.models.operators import OPERATORS, UNARY
from fourops.notation.parser import parse_expression


@pytest.mark.parametrize("symbol", OPERATORS)
def test_every_spelling_of_a_binary_operator_is_read(symbol):
    for spelling in OPERATORS[symbol].all_spellings:
        assert parse_expression(f"7 {spelling} 3") == Operation(symbol, 7, 3)


@pytest.mark.parametrize("name", UNARY)
def test_every_spelling_of_a_unary_operator_is_read(name):
    for spelling in UNARY[name].all_spellings:
        text = f"7{spelling}" if UNARY[name].notation == "postfix" else f"{spelling}(7)"
        assert parse_expression(text) == Unary(name, 7)


def test_only_brackets_split_a_run_of_exclamation_marks():
    assert parse_expression("(3!)!!") == Unary("double-factorial", Unary("factorial", 3))
    for text in ("3!!!", "3! !", "3‼!", "3!!!!"):
        with pytest.raises(fourops.InputError, match="has no place here"):
            parse_expression(text)


def test_double_factorials_are_shown_and_explained():
    assert fourops.show("(3!)‼ / 2", "latex") == r"\frac{\left(3!\right)!!}{2}"
    assert fourops.explain("(3!)!!/2") == ["3! = 6", "6!! = 48", "48 / 2 = 24"]


def test_a_new_binary_operator_needs_only_its_record():
    script = r"""
import fourops
print(fourops.show("1 + 7%3*2", "rpn"))
for reply in ("7%3", r"So it is $7 \bmod 3 = 1$.", "Then 7 % 3 is 2"):
    print(fourops.check(reply, [7, 3], 1, ops="+%").reason)
print(fourops.check("7%3", [7, 3], 1).reason)
"""
    printed = with_toys(script).splitlines()
    assert printed == ["1 7 3 % 2 * +", "None", "None", "wrong_value", "operator_not_allowed"]
