"""The columns of a file's first rows, by name and by dotted path."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from fourops.files.rows import without_guard
from fourops.models.errors import InputError, quoted

Record = dict[str, Any]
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
