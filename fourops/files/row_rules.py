"""The rules that a row states for itself, under `rules` or `game`."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeGuard

from fourops.files.columns import (
    Columns,
    KeyPath,
    Record,
    cell_or_none,
    dotted,
    is_blank,
    plain_name,
)
from fourops.models.errors import InputError, quoted
from fourops.models.games import GAMES, Game, game_of
from fourops.models.rules import RULES

RULE_COLUMN_NAMES = ("rules", "game")

_RULE_NAMES = [rule.name for rule in RULES]
_SWITCHES = {"true": True, "false": False}
_Stated = tuple[tuple[str, Any], ...]


class RuleColumns(NamedTuple):
    game: KeyPath | None = None
    rules: KeyPath | None = None
    single_rules: tuple[KeyPath, ...] = ()
    """Columns such as `rules.use`, as a flattened table has them."""
    ignored: tuple[KeyPath, ...] = ()
    """Columns with these names that hold something else, such as prose."""

    def game_of(self, record: Record, flags: Game) -> Game:
        """The row's own game and rules, where the user's options do not override them."""
        if flags.name is not None:
            return flags
        name = None if self.game is None else cell_or_none(record, self.game)
        stated = None if self.rules is None else cell_or_none(record, self.rules)
        if self.single_rules:
            cells = {_rule_in(path): cell_or_none(record, path) for path in self.single_rules}
            stated = {rule: cell for rule, cell in cells.items() if not is_blank(cell)}
        name = None if is_blank(name) else plain_name(name)
        if is_blank(stated):
            return flags if name is None else _game(name, (), flags)
        if _is_map(stated):
            if len(dict(stated)) < len(stated):
                raise InputError(f"the rules {quoted(stated)} give one twice; keep one")
            stated = dict(stated)
        if not isinstance(stated, dict):
            if plain_name(stated) in GAMES:
                return _game(plain_name(stated), (), flags)
            if (items := _items_in(str(stated))) is None:
                raise InputError(f"the rules cannot be {quoted(stated)}; give a JSON object")
        else:
            items = _hashable(stated)
        try:
            return _game(name, items, flags)
        except TypeError:
            raise InputError(f"the rules cannot be {quoted(stated)}; give plain values") from None


def for_other_files(game: Game) -> Game:
    """For a file that is only looked in: it may well hold hands without a required number."""
    if not game.rules.require:
        return game
    overrides = tuple(pair for pair in game.overrides if pair[0] != "require")
    return game._replace(rules=replace(game.rules, require=()), overrides=overrides)


def find_rule_columns(columns: Columns, beside: KeyPath) -> RuleColumns | None:
    """Those beside the numbers, or else further out, or else anywhere."""
    found: dict[str, KeyPath] = {}
    ignored = []
    for depth in range(len(beside), -1, -1):
        for path in columns.paths:
            if len(path) > depth and path[:depth] == beside[:depth]:
                name, path = plain_name(path[depth]), path[: depth + 1]
                if name in RULE_COLUMN_NAMES and name not in found and path not in ignored:
                    cells = columns.cells(path)
                    if 2 * sum(map(_states_rules, cells)) >= len(cells):
                        found[name] = path
                    else:
                        ignored.append(path)
    if columns.are_our_results and "rules" in found:
        # Ours leave out a rule at its default, which the row's game must not then bring back.
        found.pop("game", None)
    if not found and not columns.are_our_results:
        found = _elsewhere(columns)
    single = tuple(
        p for p in columns.paths if len(p) == 1 and plain_name(p[0]).startswith("rules.")
    )
    if not (found or single or ignored):
        return None
    return RuleColumns(found.get("game"), found.get("rules"), single, tuple(ignored))


def _elsewhere(columns: Columns) -> dict[str, KeyPath]:
    """Such as `metadata.rules`."""
    starts = dict.fromkeys(path[:end] for path in columns.paths for end in range(2, len(path) + 1))
    found = {}
    for name in RULE_COLUMN_NAMES:
        named = [path for path in starts if plain_name(path[-1]) == name]
        stating = [p for p in named if (c := columns.cells(p)) and all(map(_states_rules, c))]
        if any(columns.cells(path) != columns.cells(stating[0]) for path in stating):
            names = " and ".join(quoted(dotted(path)) for path in stating)
            raise InputError(f"{names} could each be the {name}; rename one")
        if stating:
            found[name] = stating[0]
    return found


def _rule_in(path: KeyPath) -> str:
    return plain_name(path[0]).removeprefix("rules.")


def _is_map(cell: object) -> TypeGuard[list[tuple[str, Any]]]:
    """PyArrow gives a map as a list of pairs."""
    return isinstance(cell, list) and all(type(p) is tuple and isinstance(p[0], str) for p in cell)


def _states_rules(cell: object) -> bool:
    if _is_map(cell):
        cell = dict(cell)
    if isinstance(cell, dict):
        return not cell or not cell.keys().isdisjoint([*_RULE_NAMES, "game"])
    return plain_name(cell) in GAMES or str(cell).lstrip().startswith("{")


def _hashable(stated: dict[str, Any]) -> _Stated:
    """`require`, `unary` and `length` may be lists."""
    return tuple((k, tuple(v) if isinstance(v, list) else v) for k, v in stated.items())


@lru_cache(maxsize=256)
def _items_in(text: str) -> _Stated | None:
    """An object in JSON, or as Python prints it."""
    with suppress(ValueError, RecursionError):
        as_json = text.replace("'", '"').replace("True", "true").replace("False", "false")
        if isinstance(stated := json.loads(as_json.replace(": None", ": null")), dict):
            return _hashable(stated)
    return None


@lru_cache(maxsize=256)
def _game(name: str | None, stated: _Stated, flags: Game) -> Game:
    options: dict[str, Any] = {"game": name}
    for rule, value in stated:
        if is_blank(value) and (rule, value) != ("unary", ""):
            continue
        if rule not in (*_RULE_NAMES, "game"):
            raise InputError(f"there is no rule {quoted(rule)}; use {', '.join(_RULE_NAMES)}")
        options[rule] = _SWITCHES.get(plain_name(value), value)
    game = game_of(**(options | dict(flags.overrides)))
    # With no game of its own, the row keeps the target and hand size that it would have had.
    return game if game.name else flags._replace(rules=game.rules, overrides=game.overrides)
