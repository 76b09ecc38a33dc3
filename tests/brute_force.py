"""The oracle: it writes out every tree, and shares no code with the package."""

import ast
import operator
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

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
}


def all_trees(numbers, **rules):
    """Every rule-abiding tree, with its value."""
    rules = DEFAULTS | rules
    lines = set()
    for size in range(1 if rules["use"] == "any" else len(numbers), len(numbers) + 1):
        pick = combinations if rules["order"] == "fixed" else permutations
        for chosen in pick(numbers, size):
            lines.update(_joinings(chosen, rules["concat"]))

    def allowed(value):
        least = {"nonnegative": 0, "positive": 1}.get(rules["steps"], value)
        return rules["steps"] == "rational" or (value.denominator == 1 and value >= least)

    @cache
    def trees(line, is_first):
        if len(line) == 1:
            found = {line[0]: Fraction(line[0])}
            if is_first and rules["negation"] and allowed(Fraction(-line[0])):
                found["neg", line[0]] = Fraction(-line[0])
            return found
        found = {}
        for cut in range(1, len(line)):
            sides = trees(line[:cut], is_first).items(), trees(line[cut:], False).items()
            for (left, a), (right, b), sign in product(*sides, rules["ops"]):
                unbracketed = _rank(left) >= _rank((sign, 0, 0)) < _rank(right)
                defined = (rules["brackets"] or unbracketed) and (sign != "/" or b)
                if defined and allowed(value := APPLY[sign](a, b)):
                    found[sign, left, right] = value
        return found

    return {tree: value for line in lines for tree, value in trees(line, True).items()}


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


def written(tree):
    return (tree,) if isinstance(tree, int) else sum(map(written, tree[1:]), ())


def algebraic_class(tree, order):
    numbers = written(tree)
    if order == "fixed":
        return numbers, _at(tree, iter(GENERIC))
    ranked = tuple(sorted(numbers))
    places = (
        chosen
        for chosen in permutations(range(len(numbers)))
        if tuple(ranked[place] for place in chosen) == numbers
    )
    return ranked, min(_at(tree, (GENERIC[place] for place in chosen)) for chosen in places)


def _at(tree, point):
    if isinstance(tree, int):
        return next(point)
    if tree[0] == "neg":
        return -_at(tree[1], point)
    return APPLY[tree[0]](_at(tree[1], point), _at(tree[2], point))


def _rank(tree):
    return 3 if isinstance(tree, int) else {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3}[tree[0]]


def _joinings(numbers, concat):
    if not numbers:
        yield ()
    for size in range(1, (len(numbers) if concat else min(1, len(numbers))) + 1):
        if size == 1 or numbers[0] != 0:
            joined = int("".join(map(str, numbers[:size])))
            yield from ((joined, *rest) for rest in _joinings(numbers[size:], concat))
