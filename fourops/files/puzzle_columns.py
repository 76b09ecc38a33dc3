"""Finds the columns of the numbers and the target, by their names and by what they hold."""

import re
from functools import partial

from fourops.files.columns import Columns, KeyPath, attempt, plain_name
from fourops.models.games import Game
from fourops.models.puzzle import Hand, are_plain
from fourops.notation.puzzle_text import read_numbers, read_target

NUMBER_NAMES = ("numbers", "nums", "puzzle", "puzzles", "cards", "input")
VAGUE_NUMBER_NAMES = ("num", "number")
"""These more often hold a serial number, so they count only where no other column does."""
TARGET_NAMES = ("target", "goal")
LONGER_TARGET_NAMES = [
    f"target{gap}{noun}" for noun in ("number", "value") for gap in ("_", " ", "")
]
NUMBERED_NAME = re.compile(r"n\d{1,2}")


def has_numbers(columns: Columns, game: Game) -> bool:
    """Whether some column holds hands, and is not just named as if it did."""
    cells = (cell for path in columns.called(NUMBER_NAMES) for cell in columns.cells(path))
    return (
        any(is_number_list(c, game) or (isinstance(c, list) and _hand_in(c, game)) for c in cells)
        or bool(
            columns.readable(columns.called(NUMBER_NAMES[:2]), partial(read_numbers, game=game))
        )
        or any(NUMBERED_NAME.fullmatch(plain_name(path[-1])) for path in columns.paths)
        or bool(_vaguely_named(columns, game))
    )


def find_numbers(columns: Columns, given: str | None, game: Game) -> tuple[KeyPath, ...]:
    option = "`numbers_column`"
    if given is not None:
        names = [given] if plain_name(given) in columns.by_name else given.split(",")
        return tuple(columns.named(name, option) for name in names)
    if columns.are_our_results:
        return (("numbers",),)
    named = columns.called(NUMBER_NAMES)
    # A column called "puzzle" may as well hold a serial number.
    lists = [path for path in named if any(is_number_list(c, game) for c in columns.cells(path))]
    numbered = [path for path in columns.paths if NUMBERED_NAME.fullmatch(plain_name(path[-1]))]
    lists = _without_measurements(columns, lists, game, has_numbered=bool(numbered))
    with_copies = columns.called([plain_name(path[-1]) for path in numbered])
    if numbered and (lists or with_copies != numbered):
        raise columns.complaint("more than one place for the numbers", option)
    if numbered:
        siblings = [path for path in numbered if path[:-1] == numbered[0][:-1]]
        return tuple(sorted(siblings, key=lambda path: int(plain_name(path[-1])[1:])))
    # Numbers beside a range of targets are the settings of a generator, not a hand.
    targets = columns.called(TARGET_NAMES)
    ranges = {p[:-1] for p in targets if any(isinstance(c, list) for c in columns.cells(p))}
    lists = [path for path in lists if path[:-1] not in ranges] or lists
    lists = lists or _vaguely_named(columns, game)
    path = columns.only(lists or named, partial(read_numbers, game=game), "numbers", option)
    if path is None:
        raise columns.complaint("no numbers", f"{option}, or `prompt_column` if they are in prose")
    return (path,)


def _vaguely_named(columns: Columns, game: Game) -> list[KeyPath]:
    def is_hand(cell: object) -> bool:
        if str(cell).strip().isdecimal():
            return len(_hand_in(cell, game)) == game.hand_size
        return is_likely_hand(cell, game)

    return [p for p in columns.called(VAGUE_NUMBER_NAMES) if any(map(is_hand, columns.cells(p)))]


def _without_measurements(
    columns: Columns, lists: list[KeyPath], game: Game, *, has_numbered: bool
) -> list[KeyPath]:
    """A column with no plain hand yields to one that has some, unless its name is the surer."""

    def rank(path: KeyPath) -> int:
        return next(at for at, name in enumerate(NUMBER_NAMES) if path in columns.called([name]))

    plain = [path for path in lists if any(is_plain_list(c, game) for c in columns.cells(path))]
    ranks = [rank(path) for path in plain]
    if has_numbered:
        ranks.append(NUMBER_NAMES.index("nums"))
    return [p for p in lists if p in plain or rank(p) <= min(ranks, default=len(NUMBER_NAMES))]


def find_target(columns: Columns, numbers: KeyPath) -> KeyPath | None:
    if columns.are_our_results:
        return ("target",)
    found = columns.called(TARGET_NAMES) or outputs_that_are_targets(columns, numbers)
    found = found or columns.readable(columns.called(LONGER_TARGET_NAMES), read_target)
    return columns.only(found, read_target, "target", "`target_column`")


def outputs_that_are_targets(columns: Columns, numbers: KeyPath) -> list[KeyPath]:
    """An `output` beside an `input` is the target if it mostly holds numbers."""
    if plain_name(numbers[-1]) != "input" and not columns.are_our_results:
        return []
    return [
        path
        for path in columns.called(["output"])
        if (path[:-1] == numbers[:-1] or columns.are_our_results)
        and (cells := columns.cells(path))
        and 2 * sum(attempt(read_target, cell) is not None for cell in cells) >= len(cells)
    ]


def is_number_list(cell: object, game: Game) -> bool:
    return len(_hand_in(cell, game)) > 1


def is_plain_list(cell: object, game: Game) -> bool:
    """Whether it lists whole numbers from 0, as scores, dates and coordinates seldom do."""
    return len(hand := _hand_in(cell, game)) > 1 and are_plain(hand)


def is_likely_hand(cell: object, game: Game) -> bool:
    """Whether it lists numbers, and not measurements such as `[0.0, 0.5]` or `-1 -2`."""
    hand, text = _hand_in(cell, game), str(cell)
    has_whole = max(hand, default=0) >= 0 and text.count(".") < len(hand)
    return len(hand) > 1 and (are_plain(hand) or has_whole or "/" in text)


def _hand_in(cell: object, game: Game) -> Hand:
    # A serial number such as 1234 is no hand, unless the game always writes its hands so.
    game = game if game.splits_digits else game._replace(hand_size=None)
    return attempt(partial(read_numbers, game=game), cell) or ()
