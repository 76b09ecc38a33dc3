"""Rules and messages in words: as the command's flags, and as sentences for a player."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

from fourops.models.errors import InputError
from fourops.models.operators import OPERATORS, POWER, UNARY
from fourops.models.rules import RULES, Rules
from fourops.notation.printer import show_value

# Rules and messages as the command words them. The library speaks of keywords, not flags.

_KEYWORD = re.compile(r'`([a-z][a-z_]*)(?:=(?:"([^"`]*)"|([\w.]+)))?`')

REWORD = ContextVar[Callable[[str], str] | None]("REWORD", default=None)
"""For messages that the library itself writes to a file. The command sets it to `with_flags`."""


def flag_of(keyword: str) -> str:
    return ("-" if len(keyword) == 1 else "--") + keyword.replace("_", "-")


def with_flags(message: str) -> str:
    """The message with each keyword as its flag: `steps="integer"` becomes --steps integer."""
    return _KEYWORD.sub(_as_flag, message) if "`" in message else message


def _as_flag(keyword: re.Match[str]) -> str:
    name, text, value = keyword.groups()
    flag = flag_of(name)
    if value == "False":
        return "--no-" + flag[2:]
    return flag if (text or value) in (None, "True") else f"{flag} {text or value}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


# The rules as sentences for someone who is about to play, and those sentences read back.
#
# A sentence is read by guessing at its rule and writing that out again, so there is one wording.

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
_NUMBER = re.compile(r"-?\d+(?:/\d+)?")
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


def rule_behind(sentence: str) -> tuple[str, Any] | None:
    """The rule for which this very sentence is written, if any. It comes without its full stop.

    >>> rule_behind("You may use at most 2 pairs of brackets")
    ('max_brackets', 2)
    """
    numbers = _NUMBER.findall(sentence.replace("−", "-"))
    signs = "".join(symbol * sentence.count(_signs(symbol)) for symbol in OPERATORS)
    words = _words(sentence)
    guesses = (g for g in _guesses(signs, numbers) if words in map(_words, _written(g)))
    if (guess := _fixed_sentences().get(sentence) or next(guesses, None)) is None:
        return None
    name = next(iter(guess))
    return name, getattr(Rules(**guess), name)


@cache
def openings() -> tuple[str, ...]:
    """The first two words of each sentence that may be written."""
    guesses = [*_choices(), *_guesses("+", ["1"]), *_guesses("", ["1"]), *_guesses("", ["1", "2"])]
    return tuple({" ".join(s.split()[:2]) for guess in guesses for s in _written(guess)})


def _words(sentence: str) -> list[str]:
    """A list may come in any order."""
    return sorted(sentence.replace(",", " ").split())


def _guesses(signs: str, numbers: list[str]) -> Iterator[dict[str, Any]]:
    """The rules whose values are those of a sentence."""
    if signs:
        yield from ({"ops": signs}, {"stock": signs})
    if numbers:
        yield {"require": tuple(numbers)}
        yield from ({"length": "..".join(numbers)}, {"max_brackets": numbers[0]})
        yield {"magnitude": numbers[0], "unary": "factorial"}
        yield {"length": "..".join(numbers), "use": "repeat", "concat": True}


def _choices() -> Iterator[dict[str, Any]]:
    for rule in RULES:
        yield from ({rule.name: v} for v in ((False, True) if rule.is_switch else rule.choices))
    for count in range(1, len(UNARY) + 1):
        yield from ({"unary": ",".join(names)} for names in combinations(UNARY, count))
    yield {"concat": True, "use": "repeat"}
    yield {"magnitude": Rules().magnitude, "unary": "sqrt,factorial"}


@cache
def _fixed_sentences() -> dict[str, dict[str, Any]]:
    return {s: guess for guess in reversed(list(_choices())) for s in _written(guess)}


def _written(guess: dict[str, Any]) -> list[str]:
    """The sentences for its first rule. The others only set the scene."""
    with suppress(InputError):
        if text := SENTENCES[next(iter(guess))](Rules(**guess)):
            return text.removesuffix(".").split(". ")
    return []
