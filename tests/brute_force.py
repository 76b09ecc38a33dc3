"""The oracle: it writes out every tree, and shares no code with the package.

A tree is a number, or a tuple of an operator and its operands. A number is an int, a Fraction
for a given one that is negative or not whole, or the text of a decimal.
"""

import ast
import math
import operator
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product
from random import Random

APPLY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
# Two rational functions that agree at such a point are the same, in practice.
GENERIC = [Fraction(3 ** (40 + 7 * i) % (2**61 - 1)) for i in range(1, 13)]
DEFAULTS = {
    "use": "all",
    "order": "any",
    "steps": "rational",
    "ops": "+-*/",
    "brackets": True,
    "concat": False,
    "negation": False,
    "unary": "",
    "magnitude": 18,
    "decimal": "none",
    "require": (),
    "length": None,
    "left_to_right": False,
    "stock": None,
    "max_brackets": None,
}
RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "^": 4, "factorial": 5, "sqrt": 6}
# No release has % or floor. Tests add them, as operators that declare no laws.
RANKS |= {"double-factorial": 5, "%": 2, "floor": 6}
POSTFIX = {"factorial": "!", "double-factorial": "!!"}


def all_trees(numbers, **rules):
    """Every rule-abiding tree, with its value, in an order that no hash seed changes."""
    rules = DEFAULTS | rules
    ops = sorted(set(rules["ops"] if rules["stock"] is None else rules["stock"]))
    unary = [name.replace("minus", "neg") for name in rules["unary"].split(",") if name]

    def step(sign, *values):
        value = _apply(sign, values, 10 ** rules["magnitude"])
        if value is None or rules["steps"] == "rational":
            return value
        least = {"nonnegative": 0, "positive": 1}.get(rules["steps"], value)
        return value if value.denominator == 1 and value >= least else None

    @cache
    def trees(line, is_first):
        found = {}
        if len(line) == 1:
            found[line[0]] = worth = _worth(line[0])
            may_negate = is_first and rules["negation"] and "neg" not in unary
            if may_negate and step("neg", worth) is not None:
                found["neg", line[0]] = -worth
        for cut in range(1, len(line)):
            sides = trees(line[:cut], is_first).items(), trees(line[cut:], False).items()
            for (left, a), (right, b), sign in product(*sides, ops):
                if rules["left_to_right"] and isinstance(right, tuple):
                    continue
                if not rules["brackets"] and pairs((sign, left, right)):
                    continue
                if (value := step(sign, a, b)) is not None:
                    found[sign, left, right] = value
        pending = list(found.items()) if unary else []
        for tree, worth in pending:
            for name in unary:
                is_double_minus = name == "neg" and _rank(tree) == RANKS["neg"]
                if not is_double_minus and (value := step(name, worth)) not in (None, worth):
                    found[name, tree] = value
                    pending.append(((name, tree), value))
        return found

    def obeys_limits(tree):
        return (rules["stock"] is None or Counter(_signs(tree)) <= Counter(rules["stock"])) and (
            rules["max_brackets"] is None or pairs(tree) <= rules["max_brackets"]
        )

    return {
        tree: value
        for line in sorted(_lines(numbers, rules), key=repr)
        for tree, value in trees(line, True).items()
        if obeys_limits(tree)
    }


def solutions(numbers, target, **rules):
    return {tree for tree, value in all_trees(numbers, **rules).items() if value == target}


def read(text):
    """A printed solution, by Python's own grammar."""

    def tree(node):
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.UnaryOp):
            return "neg", tree(node.operand)
        return SIGNS[type(node.op)], tree(node.left), tree(node.right)

    return tree(ast.parse(text, mode="eval").body)


def printed(tree, number=None):
    """The tree in ASCII, with the brackets that the manual gives it."""
    if not isinstance(tree, tuple):
        return number or (f"({tree})" if isinstance(tree, Fraction) else str(tree))
    sign, first, last = tree[0], tree[1], tree[-1]
    left, right = printed(first, number), printed(last, number)
    if sign in ("sqrt", "floor"):
        return sign + (left if isinstance(first, Fraction) and not number else f"({left})")
    if _rank(first) < RANKS[sign] + (sign == "^" or sign in POSTFIX):
        left = f"({left})"
    if len(tree) == 2:
        return f"-{left}" if sign == "neg" else left + POSTFIX[sign]
    if _rank(last) < RANKS[sign] + (sign != "^") or right.startswith("-"):
        right = f"({right})"
    return left + sign + right


def pairs(tree):
    return printed(tree, "n").count("(")


def written(tree):
    return sum(map(written, tree[1:]), ()) if isinstance(tree, tuple) else (tree,)


def algebraic_class(tree, order):
    numbers = tuple(map(repr, written(tree)))
    if order == "fixed":
        return numbers, _at(tree, iter(GENERIC))
    ranked = tuple(sorted(numbers))
    places = (
        chosen
        for chosen in permutations(range(len(numbers)))
        if tuple(ranked[place] for place in chosen) == numbers
    )
    return ranked, min(_at(tree, (GENERIC[place] for place in chosen)) for chosen in places)


def essential_count(solutions, order="any", negation=False):
    """By the words of docs/counting.md, for solutions over the four operators."""
    groups = []
    for tree in {algebraic_class(tree, order): tree for tree in solutions}.values():
        numbers = written(tree)
        rests = [_with_places(tree, iter(range(len(numbers))))]
        for member in _classes(len(numbers), negation)[_at(tree, iter(GENERIC))]:
            rests += _without_an_idle_part(member, numbers)
        hand = numbers if order == "fixed" else tuple(sorted(numbers))
        keys = {(hand, _class_of_places(rest, numbers, order)) for rest in rests}
        joined = keys.union(*(group for group in groups if group & keys))
        groups = [group for group in groups if not group & keys] + [joined]
    return len(groups)


@cache
def _classes(size, negation):
    """Every tree over the places 0, 1, ..., in any order, by its function."""
    classes = {}
    places = {int(value): place for place, value in enumerate(GENERIC[:size])}
    for tree, value in all_trees(list(places), negation=negation).items():
        classes.setdefault(value, []).append(_filled(tree, places))
    return classes


def _without_an_idle_part(tree, numbers):
    if not isinstance(tree, tuple) or len(tree) == 2:
        return
    sign, left, right = tree
    idle = 0 if sign in "+-" else 1
    if _worth_with(right, numbers) == idle:
        yield left
    if _worth_with(left, numbers) == idle and sign != "/":
        yield ("neg", right) if sign == "-" else right
    yield from ((sign, rest, right) for rest in _without_an_idle_part(left, numbers))
    yield from ((sign, left, rest) for rest in _without_an_idle_part(right, numbers))


def _class_of_places(tree, numbers, order):
    if order == "any":
        return algebraic_class(_filled(tree, numbers), order)
    places = sorted(written(tree))
    return tuple(numbers[at] for at in places), _worth_with(
        tree, dict(zip(places, GENERIC, strict=False))
    )


def _with_places(tree, places):
    if not isinstance(tree, tuple):
        return next(places)
    return tree[0], *[_with_places(operand, places) for operand in tree[1:]]


def _filled(tree, numbers):
    if not isinstance(tree, tuple):
        return numbers[tree]
    return tree[0], *(_filled(operand, numbers) for operand in tree[1:])


def _worth_with(tree, numbers):
    """None if it divides by zero."""
    try:
        return _at(tree, (Fraction(numbers[place]) for place in written(tree)))
    except ZeroDivisionError:
        return None


def _at(tree, point):
    if not isinstance(tree, tuple):
        return next(point)
    values = [_at(operand, point) for operand in tree[1:]]
    if tree[0] not in (*APPLY, "neg"):
        # An unknown function: any scrambling of its operands will do.
        return Fraction(Random(repr((tree[0], values))).getrandbits(60))
    return -values[0] if tree[0] == "neg" else APPLY[tree[0]](*values)


def _rank(tree):
    return RANKS[tree[0]] if isinstance(tree, tuple) else 6


def _signs(tree):
    if not isinstance(tree, tuple):
        return ""
    return (tree[0] if len(tree) == 3 else "") + "".join(map(_signs, tree[1:]))


def _worth(number):
    if isinstance(number, str) and "(" in number:
        whole, period = number.rstrip(")").split(".(")
        return int(whole or 0) + Fraction(int(period), int("9" * len(period)))
    return Fraction(number)


def _apply(sign, values, limit):
    a, b = values[0], values[-1]
    if sign in APPLY:
        return APPLY[sign](a, b) if b or sign != "/" else None
    if sign == "neg":
        return -a
    if sign == "sqrt":
        return _root(a, 2)
    if sign == "floor":
        return Fraction(math.floor(a))
    if sign == "%":
        return a % b if b else None
    if sign in POSTFIX:
        is_defined = a.denominator == 1 and 0 <= a < 500
        value = Fraction(math.prod(range(int(a), 0, -len(POSTFIX[sign])))) if is_defined else None
    else:
        base = _root(a, b.denominator) if b.denominator > 1 else a
        is_vast = abs(b.numerator) > 500 and base not in (-1, 0, 1)
        is_defined = base is not None and (base or b >= 0) and not is_vast
        value = base**b.numerator if is_defined else None
    is_short = is_defined and max(abs(value.numerator), value.denominator) < limit
    return value if is_short else None


def _root(value, degree):
    if value < 0 or (degree > 5000 and value not in (0, 1)):
        return None
    roots = []
    for number in value.as_integer_ratio():
        low, high = min(number, 1), 1 << (number.bit_length() // degree + 1)
        while number > 1 and high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if middle**degree <= number else (low, middle)
        roots.append(low)
    return Fraction(*roots) if Fraction(*roots) ** degree == value else None


def _lines(numbers, rules):
    """Every sequence of written numbers."""
    least, _, most = str(rules["length"] or "1..99").partition("..")
    lengths = range(int(least), int(most or least) + 1)
    if rules["use"] == "repeat":
        hands = (c for size in lengths for c in combinations_with_replacement(set(numbers), size))
    else:
        sizes = range(1 if rules["use"] == "any" else len(numbers), len(numbers) + 1)
        hands = (chosen for size in sizes for chosen in combinations(numbers, size))
    return {
        line
        for hand in hands
        if Counter(rules["require"]) <= Counter(hand)
        for chosen in ([hand] if rules["order"] == "fixed" else set(permutations(hand)))
        for line in _joinings(chosen, rules)
        if len(hand if rules["use"] == "repeat" else line) in lengths
    }


def _joinings(numbers, rules):
    if not numbers:
        yield ()
    for size in range(1, (len(numbers) if rules["concat"] else min(1, len(numbers))) + 1):
        for number in _spellings(numbers[:size], rules["decimal"]):
            yield from ((number, *rest) for rest in _joinings(numbers[size:], rules))


def _spellings(numbers, decimal):
    if not all(isinstance(number, int) and number >= 0 for number in numbers):
        return [Fraction(numbers[0])] if len(numbers) == 1 else []
    digits = "".join(map(str, numbers))
    found = [int(digits)] if str(int(digits)) == digits else []
    for cut in range(len(digits) if decimal != "none" else 0):
        whole, rest = digits[:cut], digits[cut:]
        if not whole or str(int(whole)) == whole:
            found += [f"{whole}.{rest}"] + [f"{whole}.({rest})"] * (decimal == "repeating")
    return found
