"""The stamp that ties an output row to its input row and to what was asked: a stored format."""

from hashlib import blake2b
from typing import NamedTuple

from fourops.files.columns import Record
from fourops.files.rendering import to_json
from fourops.models.games import Game
from fourops.models.rules import ALWAYS_STATED, RULES, Rules

STAMP = "resume"
VERSION = 2


class Stamper(NamedTuple):
    version: int
    question: str
    """What was asked of every row, as JSON."""

    def stamp(self, columns: Record) -> str:
        digest = blake2b((self.question + to_json(columns)).encode(), digest_size=8)
        return f"v{self.version}-{digest.hexdigest()}"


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
