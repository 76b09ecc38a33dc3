"""The columns of a file's first rows, and which of them hold the numbers and the target."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from fourops.apps.data.rows import Record, without_guard
from fourops.models.errors import InputError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import Hand, are_plain
from fourops.notation.puzzle_text import read_numbers, read_target

KeyPath = tuple[str, ...]

# What tells a repeated column name from the first, as in "target (3)".
_COPY = re.compile(r" \(\d+\)$")
_DEEPEST = 20


def plain_name(name: object) -> str:
    return str(name).strip().casefold()


@lru_cache(maxsize=1024)
def bare_name(name: str) -> str:
    """As `plain_name`, and the same for each copy of a column."""
    return _COPY.sub("", plain_name(name))


def dotted(path: KeyPath) -> str:
    return ".".join(path)


class Columns:
    def __init__(self, sample: Sequence[Record]) -> None:
        self.sample = sample
        paths = dict.fromkeys(path for record in sample for path in paths_in(record))
        self.paths = sorted(paths, key=len)
        self.by_name = {plain_name(dotted(path)): path for path in reversed(self.paths)}

    @cached_property
    def are_our_results(self) -> bool:
        """Whether fourops wrote these rows."""
        has = {path[0] for path in self.paths}
        is_result = "resume" in has or {"backend", "complete", "seconds"} <= has
        return is_result and {"numbers", "target"} <= has

    def named(self, name: str, option: str) -> KeyPath:
        plain = plain_name(name)
        if plain in self.by_name:
            return self.by_name[plain]
        for known, path in self.by_name.items():
            # A path may go on into a list, as in messages.1.content, or stop at an object.
            if plain.startswith(known + "."):
                whole = (*path, *name.strip()[len(known) + 1 :].split("."))
                if self.cells(whole):
                    return whole
            for length in range(1, len(path)):
                if plain_name(dotted(path[:length])) == plain:
                    return path[:length]
        raise self.complaint(f"no column {quoted(name)}", f"one of them as {option}")

    def called(self, names: Sequence[str]) -> list[KeyPath]:
        return [path for path in self.paths if bare_name(path[-1]) in names]

    def readable(self, paths: list[KeyPath], read: Callable[[Any], object]) -> list[KeyPath]:
        return [p for p in paths if any(attempt(read, cell) is not None for cell in self.cells(p))]

    def only(
        self, paths: list[KeyPath], read: Callable[[Any], object], what: str, option: str
    ) -> KeyPath | None:
        """The one of these that holds readable values. Copies of the same values count as one."""
        readable = self.readable(paths, read)
        for record in self.sample:
            cells = [cell for path in readable for cell in self.cells(path, [record])]
            if len(cells) > 1 and len({attempt(read, cell) for cell in cells}) > 1:
                raise rivalry(readable, what, option)
        return next(iter(readable or paths), None)

    def complaint(self, what: str, mend: str) -> InputError:
        names = [quoted(dotted(path)) for path in self.paths[:31]]
        listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
        return InputError(f"found {what} in the columns {listed}; give {mend}")

    def cells(self, path: KeyPath, records: Sequence[Record] | None = None) -> list[Any]:
        """Those that are not blank."""
        cells = (cell_or_none(record, path) for record in records or self.sample)
        return [cell for cell in cells if not is_blank(cell)]


def rivalry(paths: Sequence[KeyPath], what: str, option: str) -> InputError:
    names = " and ".join(quoted(dotted(path)) for path in paths)
    return InputError(f"{names} could each be the {what}; choose one with {option}")


def cell_at(record: Record, path: KeyPath) -> Any:
    """Raises LookupError if the row has no such column."""
    value: Any = record
    for key in path:
        if isinstance(value, dict):
            value = value[key]
        elif isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", key):
            value = value[int(key)]
        else:
            raise LookupError(key)
    return without_guard(value) if isinstance(value, str) else value


def cell_or_none(record: Record, path: KeyPath) -> Any:
    try:
        return cell_at(record, path)
    except LookupError:
        return None


def is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None or cell == []


def attempt(read: Callable[[Any], Any], cell: object) -> Any:
    try:
        return read(cell)
    except InputError:
        return None


def paths_in(record: Record, above: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in record.items():
        if isinstance(value, dict) and len(above) < _DEEPEST:
            yield from paths_in(value, (*above, key))
        else:
            yield (*above, key)


# The numbers and the target are found by the names of columns, and by what they hold.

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


# Numbers in a table whose cells no comma separates, so that a comma may be a decimal point.

_TWO_READINGS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,])")
_DECIMAL_COMMA = re.compile(r" *[-−]?\d+,\d+ *")


def with_point(cell: Any) -> Any:
    """`0,5` in a cell of its own is a half."""
    return cell.replace(",", ".") if type(cell) is str and _DECIMAL_COMMA.fullmatch(cell) else cell


def without_decimal_commas(numbers: Any) -> Any:
    return list(map(with_point, numbers)) if isinstance(numbers, list) else numbers


def require_one_reading(numbers: object, target: object) -> None:
    """`3,500` and `1.000` may each be thousands or decimals."""
    if isinstance(numbers, str):
        listed, _, stated = numbers.partition("=")
        cells = [listed.replace(",", " "), stated, target]
    else:
        cells = [*numbers, target] if isinstance(numbers, list) else [target]
    for cell in cells:
        if isinstance(cell, str) and (doubtful := _TWO_READINGS.search(cell)):
            raise InputError(
                f"{quoted(doubtful[0])} could be thousands or a decimal; "
                "write it with no separator, or as a fraction"
            )
