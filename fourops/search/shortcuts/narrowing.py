"""Trying narrower rules first, which is far quicker and gives plainer solutions.

It needs no laws, since taking operators or steps away only takes solutions away. Failing proves
nothing.
"""

from dataclasses import replace

from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.search.hands import rules_once_chosen, sub_hands

SIEVED = range(1, 5_000_000)
"""The targets that are looked for all at once. Any others are asked about in turn."""


def narrower_rules(hand: Hand, rules: Rules) -> Rules | None:
    """Rules under which each solution is one under these too, and has the fewest numbers."""
    ops = "".join(symbol for symbol in rules.ops if symbol in FOUR_OPERATORS)
    if not ops or rules.use != "all" or rules.stock is not None or not any(sub_hands(hand, rules)):
        return None
    # Beside a unary minus, `-0` is an idle step.
    negation = 0 not in hand if "minus" in rules.unary_names else rules.negation
    return replace(rules_once_chosen(rules), ops=ops, negation=negation, unary="", decimal="none")


def sieving_rules(rules: Rules) -> Rules:
    """Rules with far smaller tables, which still make nearly all low targets that these do."""
    return replace(rules, steps="positive", magnitude=min(rules.magnitude, len(str(SIEVED[-1]))))
