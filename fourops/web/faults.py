"""Finds the field that a message of the library is about, so that a form can show it there."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from fourops.models.errors import InputError
from fourops.models.games import game_of
from fourops.models.rules import RULES
from fourops.notation.puzzle_text import read_numbers, read_target

_RULE_NAMES = {rule.name for rule in RULES}


def field_at_fault(message: str, keywords: dict[str, Any]) -> str | None:
    for field, complaint in _complaints(keywords):
        if complaint == message:
            return field
    # A message starts with its subject, or names a keyword in backticks. Quotes are the user's.
    cause = re.sub(r"'[^']*'", "", message)
    for word in re.findall(r"^\w+|(?<=`)\w+", cause):
        if word in keywords or word in _RULE_NAMES or word == "target":
            return str(word)
    return "numbers" if re.search(r"\bnumbers?\b", cause) else None


def _complaints(keywords: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """What is wrong with the numbers and the target, each read alone."""
    readers = {
        "target": read_target,
        "numbers": partial(read_numbers, game=game_of(game=keywords.get("game"))),
    }
    for field, read in readers.items():
        try:
            if keywords.get(field) is not None:
                read(keywords[field])  # type: ignore[operator]
        except InputError as error:
            yield field, str(error)
