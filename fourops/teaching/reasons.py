"""Why a puzzle is as hard as it is, in sentences that follow the model's weights."""

from collections.abc import Iterator
from fractions import Fraction

from fourops.models.expression import Expression, leaves
from fourops.models.puzzle import Puzzle
from fourops.notation.printer import show, show_value
from fourops.teaching.effort import LONG, leaf_traits, steps_of

_SENTENCE_BY_TRAIT = {
    "fraction": "It passes through a fraction, {result}, which few people try.",
    "negative": "It passes through a negative number, {result}.",
    "division": "It needs a division.",
    "beyond tables": "It goes beyond the times tables.",
    "power": "It needs a power.",
    "root": "It needs a root.",
    "factorial": "It needs a factorial.",
}
_LARGE = 100


def reasons(puzzle: Puzzle, easiest: Expression, count: int | None) -> Iterator[str]:
    """`count` is how many solutions there are, or None if only the plainer were weighed."""
    hand, steps = puzzle.numbers, list(steps_of(easiest))
    if count is None:
        kind = "shortest" if puzzle.rules.use == "repeat" else "plainer"
        yield f"Only the {kind} solutions were weighed."
    else:
        yield "There is only one solution." if count == 1 else f"There are {count:,} solutions."
    subject = "It" if count == 1 else "The easiest"
    if not steps:
        yield f"{subject} takes no step: the target can be written down as it is."
        return
    light = sum("working" not in step.traits for step in steps)
    taken = f"{subject} takes {len(steps)} {'steps' if len(steps) > 1 else 'step'}"
    if light == len(steps):
        yield f"{taken}, with next to no arithmetic."
    else:
        yield f"{taken}, {light} of them with next to no arithmetic." if light else f"{taken}."
    *on_the_way, last = steps
    for trait, sentence in _SENTENCE_BY_TRAIT.items():
        # The target is no surprise, whatever kind of number it is.
        among = on_the_way if "{result}" in sentence else steps
        if step := next((step for step in among if trait in step.traits), None):
            yield sentence.format(result=show_value(Fraction(step.result)))
    if decimal := next(filter(leaf_traits, leaves(easiest)), None):
        yield f"It needs a decimal number, {show(decimal)}."
    largest = max((step.result for step in on_the_way), default=0)
    if largest > _LARGE and largest > 2 * last.result:
        yield f"It goes far past the target, to {show_value(Fraction(largest))}."
    elif light < len(steps) and any(abs(step.result.numerator) > LONG for step in steps):
        yield "It works with long numbers."
    if len(set(hand)) < len(hand):
        yield "Equal numbers leave fewer first steps to try."
