"""Remembers which row had which puzzle. SQLite spills to a temporary file, so memory stays flat."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b

import msgspec

from fourops.models.errors import UnfinishedError
from fourops.models.puzzle import Puzzle, identity

HandKey = tuple[int, int]
"""The numbers in any order with the target; and their order, or 0 if that is free."""

_CACHE_KIB = 16_000
# A fraction is packed as its text.
_pack = msgspec.json.Encoder(enc_hook=str).encode


def fingerprint(puzzle: Puzzle) -> bytes:
    """Equal for repeats of a puzzle under the same rules."""
    return _pack((identity(puzzle), puzzle.rules.as_dict()))


def hand_key(puzzle: Puzzle) -> HandKey:
    order = _digest(_pack(puzzle.numbers)) if puzzle.rules.order == "fixed" else 0
    return _digest(_pack((sorted(puzzle.numbers), str(puzzle.target)))), order


class Seen:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KIB};
            CREATE TABLE own (puzzle INTEGER PRIMARY KEY, row);
            CREATE TABLE other (hand, arrangement, row, PRIMARY KEY (hand, arrangement))
                WITHOUT ROWID"""
        )

    def earlier_rows(self, first_row: int, keys: Sequence[bytes | None]) -> list[int | None]:
        """Notes the fingerprints of consecutive rows. For each, the first earlier row with it."""
        # Python's own 64-bit hash is the same throughout this one process.
        hashes = [None if key is None else hash(key) for key in keys]
        chunk = {"hashes": _pack(hashes).decode(), "first": first_row}
        self._database.execute(
            "INSERT OR IGNORE INTO own SELECT value, :first + key FROM json_each(:hashes) "
            "WHERE value IS NOT NULL",
            chunk,
        )
        repeats = self._database.execute(
            "SELECT key, row FROM json_each(:hashes) JOIN own ON puzzle = value "
            "WHERE row < :first + key",
            chunk,
        )
        earlier = dict(repeats)
        return [earlier.get(position) for position in range(len(keys))]

    def add_other_file(self, puzzles: Iterable[Puzzle]) -> None:
        rows = ((*hand_key(puzzle), row) for row, puzzle in enumerate(puzzles, 1))
        self._database.executemany("INSERT OR IGNORE INTO other VALUES (?, ?, ?)", rows)

    def other_row(self, key: HandKey) -> int | None:
        """The first row with these numbers and this target. Order counts if both fix it."""
        query = "SELECT min(row) FROM other WHERE hand = ? AND (? = 0 OR arrangement IN (0, ?))"
        row: int | None = self._database.execute(query, (*key, key[1])).fetchone()[0]
        return row


@contextmanager
def remembering() -> Iterator[Seen]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield Seen(database)
    except sqlite3.OperationalError as error:
        raise UnfinishedError(f"the temporary list of puzzles failed: {error}; make room") from None


def _digest(packed: bytes) -> int:
    return int.from_bytes(blake2b(packed, digest_size=8).digest(), signed=True)
