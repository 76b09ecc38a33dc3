"""The rules that a row states for itself: under `rules` or `game`, or each in its own column."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeGuard

from fourops.apps.data.answer_column import role_of
from fourops.apps.data.columns import (
    Columns,
    KeyPath,
    bare_name,
    cell_or_none,
    dotted,
    is_blank,
    plain_name,
)
from fourops.apps.data.rows import Record
from fourops.models.errors import InputError, quoted
from fourops.models.games import GAMES, Game, game_of
from fourops.models.operators import UNARY
from fourops.models.rules import RULES, Rules
from fourops.notation.puzzle_text import FROM_FULL_WIDTH

_RULES = {rule.name: rule for rule in RULES}
_WHOLE_SETS = ("rules", "game")
_FLAT = "rules."
_OTHER_NAMES = {"operators": "ops", "operations": "ops"}
_SWITCHES = dict.fromkeys(("true", "yes", "y", "on", "1", "1.0"), True)
_SWITCHES |= dict.fromkeys(("false", "no", "n", "off", "0", "0.0"), False)
_OPERATOR_WORDS = {
    "+": re.compile(r"\b(?:add(?:ition)?|plus)\b"),
    "-": re.compile(r"\b(?:sub(?:tract(?:ion)?)?|minus)\b"),
    "*": re.compile(r"\b(?:mul(?:t|tiply|tiplication)?|times)\b"),
    "/": re.compile(r"\bdiv(?:ide|ision)?\b"),
    "^": re.compile(r"\bpow(?:er)?\b"),
}
_GAME_NAME = re.compile(
    "|".join(rf"(?<![a-z]){name}" for name in GAMES if not name.isdecimal())
    + r"|four[_ ]?fours|make[-_ ](?:10|ten)"
)
# They are no values, but a column that holds them is surely meant as the rule.
_OTHER_WORDS = {
    "use": re.compile(r"^(?:some|subset|each|every|reuse)\b"),
    "order": re.compile(r"^(?:free|given|as given|in order|keep)\b"),
    "steps": re.compile(r"^(?:whole|int|natural|(?:no )?fractions?$)\b"),
}
_BESIDE_OPERATORS = re.compile(r"\b(?:only|just|no|not|without|except|all|but|or|use|allowed)\b")
_DIGIT = re.compile(r"\d")
_FEW_WORDS = re.compile(r"\D{1,20}")
_NUMBER = re.compile(r"[-+]?[\d.]+")
_Stated = tuple[tuple[str, Any], ...]
_Named = tuple[tuple[str, KeyPath], ...]


class RuleColumns(NamedTuple):
    """Each column comes after what it is named as: `rules`, `game` or one rule."""

    taken: _Named = ()
    undecided: _Named = ()
    """Those that state nothing in the first rows, so that each later cell speaks for itself."""

    def game_of(self, record: Record, flags: Game) -> Game:
        """The row's own game and rules, where the user's options do not override them."""
        cells = [(name, cell_or_none(record, path)) for name, path in self.taken]
        for name, path in self.undecided:
            if not is_blank(cell := cell_or_none(record, path)) and states_rule(name, [cell]):
                cells.append((name, cell))
        stated = [item for name, cell in cells for item in _items(name, cell, flags)]
        try:
            return _game(tuple(stated), flags) if stated else flags
        except TypeError:
            shown = quoted(dict(stated))
            raise InputError(f"the rules cannot be {shown}; give plain values") from None

    def in_words(self) -> dict[str, str]:
        paths: dict[str, list[str]] = {}
        for name, path in self.taken:
            role = "rules" if _is_flat(path) else name
            paths.setdefault(role, []).append(dotted(path))
        return {role: ",".join(names) for role, names in paths.items()}


def for_other_files(game: Game) -> Game:
    """For a file that is only looked in. Of its rules, just the order tells its puzzles apart.

    It may well hold hands without a required number.
    """
    rules = replace(game.rules, require=())
    overrides = dict(game_of(rules=rules).overrides)
    if game.name is None and "order" not in dict(game.overrides):
        del overrides["order"]
    return game._replace(rules=rules, overrides=tuple(overrides.items()))


def find_rule_columns(columns: Columns, beside: KeyPath) -> RuleColumns | None:
    """Of each name, those beside the numbers, or else further out, or else anywhere."""
    named = dict.fromkeys(filter(None, map(_named_start, columns.paths)))
    if not named:
        return None

    def distance(path: KeyPath) -> int:
        is_round = path[:-1] == beside[: len(path) - 1]
        return len(beside) + 1 - (len(path) if is_round else 0)

    taken, undecided = [], []
    nearest: dict[str, int] = {}
    for name, path in sorted(named, key=lambda each: distance(each[1])):
        is_elsewhere = distance(path) > len(beside)
        if is_elsewhere and (columns.are_our_results or _describes_answer(path)):
            continue
        cells = columns.cells(path)
        states = _is_flat(path) or (bool(cells) and states_rule(name, cells))
        if states and nearest.setdefault(name, distance(path)) == distance(path):
            taken.append((name, path))
        elif not cells or name in _OTHER_WORDS:
            undecided.append((name, path))
    if columns.are_our_results and "rules" in nearest:
        # Ours leave out a rule at its default, which the row's game must not then bring back,
        # and those of a batch have taken in the user's columns, but for any added since.
        stamp = columns.by_name.get("resume")
        passed_on = columns.paths[: columns.paths.index(stamp)] if stamp else []
        taken = [(n, p) for n, p in taken if n == "rules" or not (p in passed_on or n == "game")]
        undecided = []
    return RuleColumns(tuple(taken), tuple(undecided)) if taken or undecided else None


@lru_cache(maxsize=1024)
def rule_named(column: str) -> str | None:
    """What a column of this name would state: `rules`, `game` or one rule."""
    name = bare_name(column)
    if name.startswith(_FLAT):
        return name.removeprefix(_FLAT)
    name = re.sub(r"^allow(?:ed)?_|_allowed$", "", re.sub(r"[-\s]+", "_", name))
    return name if name in _RULES or name in _WHOLE_SETS else _OTHER_NAMES.get(name)


def states_rule(name: str, cells: Sequence[object]) -> bool:
    """Whether a column that is named as a rule is that rule, and not the user's own.

    One cell in the rule's words is enough, so that a slip in another is an error of its row.
    """
    if name == "game" and 2 * sum(plain_name(cell) in GAMES for cell in cells) >= len(cells):
        return True
    texts = list(map(_text_of, cells))
    if any(map(_DIGIT.search, texts)):
        # Among numbers or working, a dash stands for an empty cell.
        texts = [text for text in texts if text not in ("-", "–", "—")]
    return any(_is_in_words_of(name, text) for text in texts)


def _text_of(cell: object) -> str:
    return plain_name(cell).translate(FROM_FULL_WIDTH)


def _is_in_words_of(name: str, text: str) -> bool:
    if name in _OTHER_WORDS and _OTHER_WORDS[name].search(text) and not _DIGIT.search(text):
        return True
    match name:
        case "rules":
            return text in GAMES or not _NUMBER.fullmatch(text)
        case "game":
            # Among serial numbers, 24 is one more.
            return bool(_GAME_NAME.search(text))
        case "ops" | "stock":
            listed = _BESIDE_OPERATORS.sub("", _operators_in(text)).strip()
            return bool(re.fullmatch(r"(?:[^\w]|x)+", listed))
        case "unary":
            return text in ("none", "true") or any(operator in text for operator in UNARY)
        case "use" if "once" in text:
            return True
        case "length":
            return ".." in text
        case "require" | "max_brackets":
            return bool(re.fullmatch(r"[\W\d]+", text))
        case "brackets":
            # A number may count those of a solution.
            return text in _SWITCHES and not _NUMBER.fullmatch(text)
    if (rule := _RULES.get(name)) is None or rule.is_switch:
        return text in _SWITCHES
    return text.replace("-", "").startswith(rule.choices) and bool(_FEW_WORDS.fullmatch(text))


@lru_cache(maxsize=1024)
def _named_start(path: KeyPath) -> tuple[str, KeyPath] | None:
    """The column itself, or the object `rules` that holds it."""
    for end, key in enumerate(path, 1):
        if (name := rule_named(key)) and (name == "rules" or end == len(path)):
            return name, path[:end]
    return None


def _is_flat(path: KeyPath) -> bool:
    """Whether it is a column such as `rules.use`, as a flattened table has them."""
    return plain_name(path[-1]).startswith(_FLAT)


def _describes_answer(path: KeyPath) -> bool:
    """`solution.operators` are those that it happens to use."""
    return role_of(path[:-1]) not in (None, "reference")


def _items(name: str, cell: object, flags: Game) -> _Stated:
    """The rules that one cell states."""
    if is_blank(cell):
        return ()
    if name != "rules":
        return ((name, tuple(cell) if isinstance(cell, list) else cell),)
    if _is_map(cell):
        if len(dict(cell)) < len(cell):
            raise InputError(f"the rules {quoted(cell)} give one twice; keep one")
        cell = dict(cell)
    items = _hashable(cell) if isinstance(cell, dict) else _items_in(str(cell))
    if (flags.name or flags.overrides) and not any(rule_named(str(key)) for key, _ in items or ()):
        # The user has said what is meant by prose, or by another program's settings.
        return ()
    if items is not None:
        return items
    raise InputError(
        f"the rules cannot be {quoted(cell)}; give a JSON object, "
        'or state them with `game` or a rule such as `use="all"`'
    )


def _is_map(cell: object) -> TypeGuard[list[tuple[str, Any]]]:
    """PyArrow gives a map as a list of pairs."""
    return isinstance(cell, list) and all(type(p) is tuple and isinstance(p[0], str) for p in cell)


def _hashable(stated: dict[str, Any]) -> _Stated:
    """`ops`, `require`, `unary` and `length` may be lists."""
    return tuple((k, tuple(v) if isinstance(v, list) else v) for k, v in stated.items())


@lru_cache(maxsize=256)
def _items_in(text: str) -> _Stated | None:
    """The name of a game, or an object in JSON or as Python prints it."""
    if plain_name(text) in GAMES:
        return (("game", text),)
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(stated := parse(text.strip()), dict):
                return _hashable(stated)
    return None


@lru_cache(maxsize=256)
def _game(stated: _Stated, flags: Game) -> Game:
    """The user's rules outrank the row's, and those outrank the defaults of a game."""
    options: dict[str, Any] = dict(flags.overrides) | ({"game": flags.name} if flags.name else {})
    own: dict[str, Any] = {}
    for name, value in _values(stated, outranked=options):
        if own.setdefault(name, value) != value:
            raise InputError(
                f"{quoted(own[name])} and {quoted(value)} could each be the row's {name}; keep one"
            )
    if flags.name:
        _require_no_clash(own, flags.name, flags.rules)
    elif "game" not in own:
        own = {name: v for name, v in flags.rules.changed().items() if name not in options} | own
    game = game_of(**own, **options)
    if game.name != flags.name:
        return game
    # With no game of its own, the row keeps the target and hand size that it would have had.
    return flags._replace(rules=game.rules, overrides=game.overrides)


def _values(stated: _Stated, outranked: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in stated:
        if is_blank(value) and (key, value) != ("unary", ""):
            continue
        name = rule_named(str(key))
        if name is None or (name != "game" and name not in _RULES):
            raise InputError(f"there is no rule {quoted(key)}; use {', '.join(_RULES)}")
        if name not in outranked:
            yield name, plain_name(value) if name == "game" else _value(name, value)


def _value(name: str, cell: Any) -> object:
    rule, text = _RULES[name], _text_of(cell)
    if rule.is_switch:
        return rule.read(_SWITCHES.get(text, cell))
    if rule.choices:
        return rule.read(text.replace("-", ""))
    if name not in ("ops", "stock"):
        return rule.read(cell)
    listed = _operators_in(text)
    value = rule.read(listed)
    if name == "ops" and len(re.findall(r"[^\s,]", listed)) > len(str(value)):
        raise InputError(
            f"{quoted(listed)} could be the operators allowed or those to hand; "
            "list each once, call them 'stock', or give `ops`"
        )
    return value


def _operators_in(text: str) -> str:
    """The signs of a list, however it was printed, with a sign for each word such as "plus"."""
    for sign, word in _OPERATOR_WORDS.items():
        text = word.sub(sign, text)
    return re.sub(r"[][(){}'\";|]|\band\b", " ", text).strip()


def _require_no_clash(own: dict[str, Any], game: str, rules: Rules) -> None:
    """A row may add to the user's game, but not undo what makes it that game."""
    for name, value in rules.changed().items():
        if own.get(name, value) != value:
            rule = _RULES[name]
            raise InputError(
                f"the row has {rule.in_words(own[name])}, but {game} has {rule.in_words(value)}; "
                f"drop `game` to play by the row, or give `{name}` as well"
            )
