"""A puzzle as the server reads it, for a client that must show it before anything is solved."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

from fourops.models.errors import UnsupportedError
from fourops.models.games import RuleOptions, game_of
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.records import AsJson
from fourops.models.rules import Rules
from fourops.notation.puzzle_text import Numbers, Target, read_puzzle
from fourops.notation.wording import plain_rules
from fourops.proof.certificate import header_of


@dataclass(frozen=True, slots=True)
class Reading(AsJson):
    numbers: Hand
    target: Fraction
    rules: Rules
    hand: str
    """The numbers as text with no target, and with boxes if marks between them set a rule."""
    plain_rules: tuple[str, ...]
    """The rules as sentences."""
    no_certificate: str | None
    """Why there could be no certificate under these rules, if that is so."""


def reading(
    numbers: Numbers | None = None,
    target: Target | None = None,
    *,
    strict: bool = False,
    **rules: Unpack[RuleOptions],
) -> Reading:
    """Read a puzzle without solving it, and give its rules in plain words."""
    game = game_of(**rules)
    puzzle = read_puzzle(numbers, target, game, strict=strict)
    require_solvable_size(puzzle.numbers)
    gap = " " if puzzle.rules == game.rules else " □ "
    hand = gap.join(map(str, puzzle.numbers))
    return Reading(
        puzzle.numbers,
        puzzle.target,
        puzzle.rules,
        hand=hand if len(puzzle.numbers) > 1 else f"[{hand}]",
        plain_rules=tuple(plain_rules(puzzle.rules)),
        no_certificate=_no_certificate(puzzle),
    )


def _no_certificate(puzzle: Puzzle) -> str | None:
    try:
        header_of(puzzle.numbers, puzzle.rules, puzzle.target)
    except UnsupportedError as error:
        return str(error)
    return None
