"""The rules, operators, games and limits as JSON, from which the page builds its forms."""

from importlib.util import find_spec
from typing import Any

from fourops import __version__
from fourops.api.dealing import takes_a_year
from fourops.apps.play.rating import LEVELS, MOST_NUMBERS_RATED
from fourops.backends.registry import DEFAULT_BACKENDS
from fourops.models.games import GAMES, Game
from fourops.models.operators import OPERATORS, UNARY, Operator
from fourops.models.rules import RULES, Rule
from fourops.runtime.budget import usable_cores
from fourops.web import limits

_MEMBERS = {"ops": (OPERATORS, ""), "unary": (UNARY, ",")}
"""The rules that hold a set of operators, and what stands between those in their text."""
_TEXTBOOKS = ("z3:model=textbook", "cpsat:model=textbook")


def catalogue() -> dict[str, Any]:
    return {
        "version": __version__,
        "rules": list(map(_rule, RULES)),
        "operators": {
            operator.name: _operator(value, operator)
            for value, operator in (*OPERATORS.items(), *UNARY.items())
        },
        "games": {name: _game(game) for name, game in GAMES.items()},
        "backends": list(DEFAULT_BACKENDS),
        "more_backends": [*_TEXTBOOKS, *(["sat"] if find_spec("pysat") else [])],
        "levels": list(LEVELS),
        "most_rated": MOST_NUMBERS_RATED,
        "default_seconds": limits.DEFAULT_SECONDS,
        "most_seconds": limits.MOST_SECONDS,
        "spare_seconds": limits.MOST_WAIT_SECONDS + limits.GRACE_SECONDS,
        "seconds_to_load": limits.SECONDS_TO_LOAD_A_SOLVER,
        "cores": usable_cores(),
        "most_puzzles": limits.MOST_PUZZLES,
    }


def _rule(rule: Rule) -> dict[str, Any]:
    record = {key: getattr(rule, key) for key in ("name", "help", "choices", "default")}
    if rule.name in _MEMBERS:
        operators, record["separator"] = _MEMBERS[rule.name]
        record["members"] = [
            {"value": value, "name": operator.name, "sign": operator.unicode}
            for value, operator in operators.items()
        ]
    return record


def _operator(value: str, operator: Operator) -> dict[str, Any]:
    """`value` is what the rule `ops` or `unary` calls it."""
    return {
        "value": value,
        "symbol": operator.symbol,
        "sign": operator.unicode,
        "spoken": operator.words[0] if operator.words else operator.name,
        "notation": operator.notation,
        "precedence": operator.precedence,
        "grouping": operator.grouping,
    }


def _game(game: Game) -> dict[str, Any]:
    return {
        "rules": game.rules.as_dict(),
        "numbers": game.numbers,
        "target": game.target,
        "targets": game.targets and [game.targets[0], game.targets[-1]],
        "size": game.hand_size,
        "takes_a_year": takes_a_year(game),
    }
