"""Leaves the `steps` model fewer trees, but still a rule-abiding member of every class wanted.

A sum is kept as a left-leaning chain that adds before it subtracts, and a product as one that
multiplies before it divides. If any arrangement has whole or positive steps, that one has.
"""

from itertools import combinations, pairwise, product

from fourops.encoders.choices import chains_may_be_rearranged, signs_are_free
from fourops.encoders.cnf import Literal
from fourops.encoders.spelling import most_brackets
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.shape import LEFT, RIGHT, StepShape
from fourops.models.operators import PRODUCT, SUM


def break_step_symmetries(choices: StepChoices, *, keep_every_tree: bool) -> None:
    if choices.rules.order == "any":
        _use_equal_numbers_in_turn(choices)
    if not keep_every_tree:
        arrange_chains(choices)
        if signs_are_free(choices.puzzle):
            _face_differences_one_way(choices)


def arrange_chains(choices: StepShape) -> None:
    rules = choices.rules
    if not chains_may_be_rearranged(choices.puzzle):
        # Swapping the operands of + or * changes no value, and no count of operators.
        if rules.order == "any" and not rules.left_to_right and most_brackets(rules) is None:
            for index, step in enumerate(choices.steps):
                for commutes in step.among("+", "*"):
                    _order_operands(choices, index, commutes)
        return
    # Rearranging could make a step of 0+0 or 0*x out of given zeros, or need a missing operator.
    zero_could_break_a_step = rules.steps == "positive" and 0 in choices.numbers
    for direct, inverse in map(tuple, (SUM, PRODUCT)):
        if direct not in rules.ops or zero_could_break_a_step:
            continue
        if rules.order == "any":
            _lean_left(choices, direct, inverse)
            _sort_chains(choices, direct, inverse)
        elif rules.steps == "rational":
            _lean_left(choices, direct, inverse)


def _face_differences_one_way(choices: StepChoices) -> None:
    """Every sum adds its smallest number's term. Signs move outwards, and end up at the root."""
    for step, (left, right) in zip(choices.steps, choices.holds, strict=True):
        _ascend(choices, [-step.operators["-"]], left, right)
    choices.allow_either_sign([step.operators["-"] for step in choices.steps])


def _use_equal_numbers_in_turn(choices: StepChoices) -> None:
    slots = [picks for step in choices.steps for picks in step.picks]
    for first, second in pairwise(range(choices.size)):
        if choices.numbers[first] == choices.numbers[second]:
            for earlier, later in combinations(slots, 2):
                choices.cnf.add(-earlier[second], -later[first])


def _lean_left(choices: StepShape, direct: str, inverse: str) -> None:
    for step, pick, inner in choices.nested(RIGHT):
        for outer_op, inner_op in product(
            step.among(direct, inverse), inner.among(direct, inverse)
        ):
            choices.cnf.add(-pick, -outer_op, -inner_op, *inner.wrapped)


def _sort_chains(choices: StepShape, direct: str, inverse: str) -> None:
    """Direct operands come first, and each group ascends by its smallest number."""
    n, cnf = choices.size, choices.cnf
    for index, step in enumerate(choices.steps):
        choices.budget.check()
        right = choices.holds[index][RIGHT]
        _order_operands(choices, index, step.operators[direct])
        for inner_index, pick in enumerate(step.picks[LEFT][n:]):
            inner = choices.steps[inner_index]
            for inner_op in inner.among(inverse):
                cnf.add(-pick, -step.operators[direct], -inner_op, *inner.wrapped)
            for operator in (direct, inverse):
                if operator in step.operators:
                    unless = [-pick, -step.operators[operator], -inner.operators[operator]]
                    unless += inner.wrapped
                    _ascend(choices, unless, choices.holds[inner_index][RIGHT], right)


def _order_operands(choices: StepShape, index: int, commutes: Literal) -> None:
    # The operand with the minus has to stay in front, whatever it holds.
    exempt = [choices.leads[choices.size + index]] if choices.leads else []
    _ascend(choices, [-commutes, *exempt], *choices.holds[index])


def _ascend(
    choices: StepShape, unless: list[Literal], first: list[Literal], second: list[Literal]
) -> None:
    """By value and not by position, so that it never clashes with taking equal numbers in turn."""
    for has, number in zip(second, choices.ranks, strict=True):
        no_greater = [
            held for held, other in zip(first, choices.ranks, strict=True) if other <= number
        ]
        choices.cnf.add(*unless, -has, *no_greater)
