"""Add constraints of your own to the komachi model on CP-SAT: 1 to 9, in order, making 100."""

import fourops


def at_most_three_signs(model):
    # The key "" of a gap is its join, so a gap that does not join holds a sign.
    model.solver.add(sum(1 - gap[""] for gap in model.gaps) <= 3)


def only_plus_and_minus(model):
    for gap in model.gaps:
        model.solver.add_bool_or(gap["+"], gap["-"], gap[""])


def each_sign_once(model):
    for sign in "+-*/":
        model.solver.add_exactly_one(gap[sign] for gap in model.gaps)


def no_joins(model):
    for gap in model.gaps:
        model.solver.add(gap[""] == 0)


for constrain in (at_most_three_signs, only_plus_and_minus, each_sign_once, no_joins):
    model = fourops.encode(game="komachi", backend="cpsat")
    constrain(model)
    lines = sorted(model.solutions())
    print(f"{constrain.__name__.replace('_', ' ')}: {len(lines)}")
    for line in lines:
        print(f"  {line} = 100")
