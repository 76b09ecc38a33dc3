"""The rules as sentences for someone who is about to play."""

from collections.abc import Callable
from fractions import Fraction

from fourops.models.operators import OPERATORS, POWER, UNARY
from fourops.models.rules import RULES, Rules
from fourops.notation.printing import show_value
from fourops.notation.wording import plural

_STEPS = {
    "rational": "A step may give a fraction or a negative number.",
    "integer": "Every step must give a whole number, which may be negative.",
    "nonnegative": "Every step must give a whole number, and never a negative one.",
    "positive": "Every step must give a whole number above 0.",
}
_USE = {
    "all": "Use each number exactly once.",
    "any": "Use each number at most once. You need not use them all.",
    "repeat": "Use each number as often as you like, or not at all.",
}
_DECIMAL = {
    "none": "",
    "point": "You may give a number a decimal point, as in .4, but add no digit.",
    "repeating": "You may give a number a decimal point, as in .4, but add no digit. "
    "Decimals may repeat: .(4) is .444…",
}
_NEGATION = "You may put a minus before the first number."
_CALCULATOR = "Work as on a pocket calculator: each step takes the last result and one more number."


def _listed(words: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _operators(rules: Rules) -> str:
    signs = _signs(rules.stock or rules.ops)
    if rules.stock:
        return f"You have only these signs, each to use at most once: {signs}."
    return f"You may use {signs}."


def _signs(symbols: str) -> str:
    return _listed([OPERATORS[s].phrase or OPERATORS[s].unicode for s in symbols])


def _joining(rules: Rules) -> str:
    if not rules.concat:
        return ""
    example = "5 and 5 make 55" if rules.use == "repeat" else "1 and 2 make 12"
    return f"You may join given numbers: {example}."


def _unary(rules: Rules) -> str:
    if not rules.unary_names:
        return ""
    kinds = _listed([UNARY[name].phrase or name for name in rules.unary_names], "or")
    return f"You may take {kinds} of any number or result."


def _magnitude(rules: Rules) -> str:
    """With the other limit on powers and roots, since "no solution" holds only within both."""
    sentences = []
    if POWER in rules.ops or "sqrt" in rules.unary_names:
        sentences.append("Roots and powers must come out exact: √2 and 2^(1/2) are not allowed.")
    if rules.needs_magnitude:
        digits = plural(rules.magnitude, "digit")
        sentences.append(f"No power or factorial may have more than {digits}.")
    return " ".join(sentences)


def _required(rules: Rules) -> str:
    numbers = [show_value(Fraction(number), "unicode") for number in rules.require]
    return f"You must use {_listed(numbers)}." if numbers else ""


def _length(rules: Rules) -> str:
    if (lengths := rules.lengths) is None:
        return ""
    least = f"from {lengths[0]} to" if len(lengths) > 1 else "exactly"
    count = f"{least} {plural(lengths[-1], 'number')}"
    if rules.use == "repeat" and rules.concat:
        return f"Use {count}, counting each one that you join."
    return f"Write {count}."


def _brackets(rules: Rules) -> str:
    if not rules.brackets or rules.max_brackets == 0:
        return "Use no brackets: multiplying and dividing come before adding and subtracting."
    if rules.max_brackets is None:
        return "You may use brackets."
    return f"You may use at most {plural(rules.max_brackets, 'pair')} of brackets."


SENTENCES: dict[str, Callable[[Rules], str]] = {
    "use": lambda rules: _USE[rules.use],
    "order": lambda rules: (
        "Keep the numbers in the order shown."
        if rules.order == "fixed"
        else "Take the numbers in any order."
    ),
    "ops": _operators,
    "brackets": _brackets,
    "steps": lambda rules: _STEPS[rules.steps],
    "concat": _joining,
    "negation": lambda rules: _NEGATION if rules.negation else "",
    "unary": _unary,
    "magnitude": _magnitude,
    "decimal": lambda rules: _DECIMAL[rules.decimal],
    "require": _required,
    "length": _length,
    "left_to_right": lambda rules: _CALCULATOR if rules.left_to_right else "",
    "stock": _operators,
    "max_brackets": _brackets,
}
"""For each rule its sentence, which is empty where nobody would ask. Two may share one."""


def plain_rules(rules: Rules) -> list[str]:
    sentences = dict.fromkeys(SENTENCES[rule.name](rules) for rule in RULES)
    return list(filter(None, sentences))
