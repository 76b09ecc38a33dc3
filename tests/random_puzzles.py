"""Random puzzles under any mix of the rules."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from random import Random

import brute_force
from solvers import on

import fourops

NUMBERS = [0, 0, 1, 1, 2, 2, 3, 4, 4, 8, 9, 12]
TILES = [-1, -2, Fraction(1, 2), Fraction(-1, 2), Fraction(4, 9)]
UNARY = [
    *("sqrt", "factorial", "double-factorial", "minus", "sqrt,factorial"),
    *(
        "factorial,double-factorial",
        "sqrt,factorial,minus",
        "sqrt,factorial,double-factorial,minus",
    ),
]


def random_rules(chance, numbers):
    def sometimes(odds, *values):
        return chance.choice(values) if chance.random() < odds else None

    rules = {
        "use": sometimes(0.4, "any", "any", "repeat"),
        "order": sometimes(0.4, "fixed"),
        "steps": sometimes(0.3, "integer", "nonnegative", "positive"),
        "ops": sometimes(0.6, "+-*/^", "+-*/^", "+-*/^", "^", "-^", "+*^", "/^", "+*"),
        "brackets": sometimes(0.15, False),
        "concat": sometimes(0.3, True),
        "negation": sometimes(0.2, True),
        "unary": sometimes(0.5, *UNARY),
        "magnitude": sometimes(0.4, 1, 2, 3, 40),
        "decimal": sometimes(0.25, "point", "repeating"),
        "require": sometimes(0.15, tuple(numbers[:1]), tuple(numbers[-2:])),
        "length": sometimes(0.2, "1", "2", "1..2", "2..3"),
        "left_to_right": sometimes(0.15, True),
        "stock": sometimes(0.15, "+*", "-/", "++*", "+-*/", "*^", "^^-"),
        "max_brackets": sometimes(0.25, 0, 1, 1, 2, 3),
    }
    if rules["use"] == "repeat":
        rules["length"] = rules["length"] or "1..3"
    return {name: value for name, value in rules.items() if value is not None}


@lru_cache(300)
def random_case(seed):
    """Numbers, a target, rules, and every tree with its value; small enough to write out.

    Many tests share the first seeds, so none may change what it gets.
    """
    chance = Random(seed)
    while True:
        pool = NUMBERS + TILES * (chance.random() < 0.3)
        numbers = chance.choices(pool, k=chance.choice([1, 2, 2, 3, 3, 3, 4]))
        rules = random_rules(chance, numbers)
        weight = 3 if rules.get("use") == "repeat" else len(numbers)
        weight += 0.5 * len(rules.get("unary", "").split(",")) * ("unary" in rules)
        weight += ("decimal" in rules) - 0.6 * ("order" in rules)
        try:
            fourops.Rules(**rules)
        except fourops.InputError:
            continue
        if weight <= 4:
            break
    trees = brute_force.all_trees(numbers, **rules)
    made = sorted(value for value in set(trees.values()) if len(str(value)) < 200)
    if made and chance.random() < 0.7:
        return numbers, chance.choice(made), rules, trees
    return numbers, Fraction(chance.choice([0, 1, -1, 2, 6, 24, "1/2"])), rules, trees


def as_brute_force(tree):
    if not isinstance(tree, tuple):
        return tree
    kind = type(tree).__name__
    if kind == "DecimalNumber":
        return str(tree)
    if tree[0] == "minus":
        return "neg", as_brute_force(tree.operand)
    return tree[0], *map(as_brute_force, tree[1:])


def agrees_with_brute_force(backend, numbers, target, rules, trees):
    right = {tree for tree, value in trees.items() if value == target}
    options = on(backend) | rules

    def found(**more):
        result = fourops.solve(numbers, target, **more, **options)
        assert result.status == ("solved" if right else "unsolvable")
        listed = list(map(as_brute_force, result.trees))
        assert set(listed) <= right
        assert list(result.solutions) == list(map(brute_force.printed, listed))
        return listed

    def classes(listed):
        return Counter(brute_force.algebraic_class(t, rules.get("order")) for t in listed)

    found()
    assert len(found(all=True, distinct="written")) == len(right)
    assert fourops.count(numbers, target, distinct="written", **options).count == len(right)
    assert classes(found(all=True)) == Counter(set(classes(right)))
    assert len(found(all=True, distinct="essential")) <= len(classes(right))
