"""The stamp that ties a row to its input, its question and its code: a stored format."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from fourops.files.columns import Record
from fourops.files.rendering import to_json
from fourops.files.rows import with_guard
from fourops.models.games import Game
from fourops.models.rules import ALWAYS_STATED, RULES, Rules

STAMP = "resume"


class Stamper(NamedTuple):
    question: str
    """What was asked of every row, as JSON."""
    source: str
    """The digest of the code that answers it."""
    old_questions: Mapping[str, list[str]]
    """For `v1` and `v2`, the ways in which they may have put the question."""

    def stamp(self, columns: Record) -> str:
        return f"v3-{_digest(self.question, columns)}-{self.source}"

    def is_own(self, stored: Record) -> bool:
        """Whether this very code made the row, and so would make it again."""
        return str(stored.get(STAMP)).endswith(f"-{self.source}")

    def knows_version(self, stored: Record) -> bool:
        return str(stored.get(STAMP)).startswith(("v1-", "v2-", "v3-"))

    def matches(self, stored: Record, columns: Record) -> bool:
        """Whether the stored row was made from these columns, and for this question."""
        version, digest, *_ = str(stored[STAMP]).split("-")
        questions = self.old_questions.get(version, [self.question])
        if any(_digest(question, columns) == digest for question in questions):
            return True
        return version == "v1" and _digest(questions[0], _as_version_1(columns, stored)) == digest


def _digest(question: str, columns: Record) -> str:
    return blake2b((question + to_json(columns)).encode(), digest_size=8).hexdigest()


def _as_version_1(columns: Record, stored: Record) -> Record:
    """It dropped the spaces before a bare CSV cell, and what a JSON document gives all rows."""
    old = {}
    for name, cell in stored.get("input", {}).items():
        if (key := name if name in columns else name.removeprefix("input.")) in columns:
            value = columns[key]
            was_stripped = isinstance(value, str) and cell not in (value, with_guard(value))
            old[key] = value.lstrip(" ") if was_stripped else value
    return old


def stamped_rules(rules: Rules) -> list[object]:
    """The values of the rules that are always stated, and then any others by name."""
    others = {name: value for name, value in rules.changed().items() if name not in ALWAYS_STATED}
    values = [getattr(rules, name) for name in ALWAYS_STATED]
    return [*values, others] if others else values


def stamped_overrides(game: Game) -> list[tuple[str, object]]:
    """A whole `Rules` states them all, but its stamp must not change when a rule is added."""
    if len(game.overrides) < len(RULES):
        return list(game.overrides)
    unsaid = [(rule.name, rule.default) for rule in RULES if rule.name not in ALWAYS_STATED]
    return [override for override in game.overrides if override not in unsaid]
