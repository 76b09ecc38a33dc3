"""Leaves the `steps` model fewer trees, but still a rule-abiding member of every class wanted.

A sum is kept as a left-leaning chain that adds before it subtracts, and a product as one that
multiplies before it divides. If any arrangement has whole or positive steps, that one has.
"""

from itertools import combinations, pairwise, product

from fourops.encoders.choices import may_rearrange, signs_are_free
from fourops.encoders.cnf import Literal
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.leaves import GivenLeaves
from fourops.encoders.steps.shape import LEFT, RIGHT
from fourops.models.laws import Law
from fourops.models.operators import FAMILIES


def break_step_symmetries(choices: StepChoices, *, keep_every_tree: bool) -> None:
    if choices.rules.order == "any" and isinstance(choices.leaves, GivenLeaves):
        _use_equal_numbers_in_turn(choices)
    if not keep_every_tree:
        _arrange_chains(choices)
        if signs_are_free(choices.puzzle):
            _face_differences_one_way(choices)


def _arrange_chains(choices: StepChoices) -> None:
    puzzle, rules = choices.puzzle, choices.rules
    # Rearranging could make a step of 0+0 or 0*x out of given zeros.
    zero_could_break_a_step = rules.steps == "positive" and 0 in choices.numbers
    for operator in puzzle.language.binary:
        if not operator.commutes:
            continue
        family = FAMILIES.get(operator.symbol)
        if family and may_rearrange(puzzle, Law.REGROUPS) and not zero_could_break_a_step:
            if may_rearrange(puzzle, Law.SORTS):
                _lean_left(choices, *family)
                _sort_chains(choices, *family)
            elif not rules.whole:
                _lean_left(choices, *family)
        elif puzzle.language.keeps(Law.SWAPS):
            for index, step in enumerate(choices.steps):
                _order_operands(choices, index, step.operators[operator.symbol])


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


def _lean_left(choices: StepChoices, *family: str) -> None:
    for step, pick, inner in choices.shape.nested(RIGHT):
        wrapped = choices.wrapped(choices.size + inner)
        for outer_op, inner_op in product(step.among(*family), choices.steps[inner].among(*family)):
            choices.cnf.add(-pick, -outer_op, -inner_op, *wrapped)


def _sort_chains(choices: StepChoices, direct: str, inverse: str) -> None:
    """Direct operands come first, and each group ascends by its smallest number."""
    n, cnf = choices.size, choices.cnf
    for index, step in enumerate(choices.steps):
        choices.budget.check()
        right = choices.holds[index][RIGHT]
        _order_operands(choices, index, step.operators[direct])
        for inner_index, pick in enumerate(step.picks[LEFT][n:]):
            inner = choices.steps[inner_index]
            # A unary operator ends a chain.
            apart = [-pick, *choices.wrapped(n + inner_index)]
            for inner_op in inner.among(inverse):
                cnf.add(*apart, -step.operators[direct], -inner_op)
            for operator in (direct, inverse):
                if operator in step.operators:
                    unless = [*apart, -step.operators[operator], -inner.operators[operator]]
                    _ascend(choices, unless, choices.holds[inner_index][RIGHT], right)


def _order_operands(choices: StepChoices, index: int, commutes: Literal) -> None:
    # The operand with the minus has to stay in front, whatever it holds.
    exempt = [choices.leads[choices.size + index]] if choices.leads else []
    _ascend(choices, [-commutes, *exempt], *choices.holds[index])


def _ascend(
    choices: StepChoices, unless: list[Literal], first: list[Literal], second: list[Literal]
) -> None:
    """By value and not by position, so that it never clashes with taking equal numbers in turn."""
    ranks = choices.leaves.ranks
    for has, rank in zip(second, ranks, strict=True):
        no_greater = [held for held, other in zip(first, ranks, strict=True) if other <= rank]
        choices.cnf.add(*unless, -has, *no_greater)
