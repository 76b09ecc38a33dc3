"""What is known of all the rows of a batch: their counts, and which had which puzzle."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from math import comb
from typing import Any

import msgspec

from fourops.apps.data.rows import Record
from fourops.apps.play.rating import LEVELS
from fourops.models.errors import UnfinishedError
from fourops.models.puzzle import Puzzle, identity
from fourops.models.records import AsJson, in_json
from fourops.models.rules import Rules

HandKey = tuple[int, int]
"""The numbers in any order with the target; and their order, or 0 if that is free."""

_CACHE_KIB = 16_000
# A fraction is packed as its text.
_pack = msgspec.json.Encoder(enc_hook=str).encode
_OUTCOMES = ("solved", "unsolvable", "unknown", "correct", "wrong", "errors")
_EVERY_K_UP_TO = 10


@dataclass(frozen=True, slots=True)
class BatchSummary(AsJson):
    """What `batch` did with its rows. The counts are over the whole output, resumed rows too."""

    rows: int
    solved: int = 0
    unsolvable: int = 0
    unknown: int = 0
    """Rows that ran out of time or memory, even if they had some solutions by then."""
    correct: int = 0
    wrong: int = 0
    errors: int = 0
    duplicates: int = 0
    """Rows whose puzzle an earlier row has too."""
    resumed: int = 0
    seconds: float = 0.0
    columns: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    """The column that was read as the numbers, the target, the answer, the rules and the game."""
    first_prompt: Mapping[str, Any] | None = in_json(
        "if set", default=None, hash=False, kw_only=True
    )
    """The `text` of the first prompt, with the `numbers` and `target` read, or a `message`.

    Where it has any, also the `rules` that it states, and the sentences that are `unread`.
    """
    rules: Rules | None = None
    """None if the rows have different rules."""
    mixed_rules: tuple[Mapping[str, Any], ...] | None = in_json("if set", default=None, hash=False)
    """Then each set of `rules`, with its number of `rows`."""
    reasons: Mapping[str, int] = field(default_factory=dict, hash=False)
    """How many answers were wrong for each reason. Each sample is an answer."""
    levels: Mapping[str, int] | None = in_json("if set", default=None, hash=False)
    """In rating, how many puzzles are at each level."""
    overlap: int | None = None
    """Rows whose puzzle is also in the file `against`."""
    pass_at: Mapping[str, float] | None = field(default=None, hash=False)
    """For each k, the chance that one of k samples of a row is correct."""
    groups: Mapping[str, Mapping[str, Any]] | None = field(default=None, hash=False)
    """The counts for each value of the column `group_by`."""
    warnings: tuple[str, ...] = ()
    results: list[Record] | None = in_json("never", default=None, repr=False, compare=False)
    """For rows in memory and no `output`: a dictionary for each row, as JSON Lines would hold."""


class Tally:
    """Counts that workers make for their own rows, and that add up."""

    def __init__(self) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.reasons: Counter[str] = Counter()
        self.rules: Counter[Rules] = Counter()
        self.scores: Counter[tuple[str, int, int]] = Counter()
        """Rows by group, number of answers, and number of correct ones."""
        self.levels: Counter[tuple[str, int]] = Counter()
        """Rated rows by group and level."""
        self.events: Counter[str] = Counter()
        self.first_message: str | None = None
        """Of a row that is an error, or unknown."""

    def add_record(self, record: Record, group: str) -> None:
        outcome = _outcome(record)
        self.outcomes[group, outcome] += 1
        if outcome in ("errors", "unknown"):
            self.first_message = self.first_message or record.get("message")
            if record.get("status") not in ("solved", "unsolvable"):
                self.events["without verdict"] += 1
        if level := record.get("level"):
            self.levels[group, level] += 1
        if record.get("status") == "error" or "correct" not in record:
            return
        if samples := record.get("samples"):
            self.events["sampled"] += 1
        answers = samples or [record]
        faults = [answer["reason"] for answer in answers if answer["reason"]]
        for reason in faults:
            self.reasons[reason] += 1
        self.scores[group, len(answers), len(answers) - len(faults)] += 1
        self.events["answers"] += len(answers)

    def add(self, other: "Tally") -> None:
        self.first_message = self.first_message or other.first_message
        for name, counts in vars(other).items():
            if isinstance(counts, Counter):
                getattr(self, name).update(counts)

    def summary_fields(
        self, usual_rules: Rules, is_grouped: bool, is_rated: bool
    ) -> dict[str, Any]:
        rules = self.rules.most_common() or [(usual_rules, 0)]
        mixed = tuple({"rules": each.as_dict(), "rows": rows} for each, rows in rules)
        return _counts(self.outcomes.items()) | {
            "rules": rules[0][0] if len(rules) == 1 else None,
            "mixed_rules": mixed if len(rules) > 1 else None,
            "reasons": dict(self.reasons.most_common()),
            "levels": self._levels({group for group, _ in self.levels}) if is_rated else None,
            "pass_at": _pass_at(self.scores.items()) if self.events["sampled"] else None,
            "groups": self._groups(is_rated) if is_grouped else None,
        }

    def _levels(self, groups: set[str]) -> dict[str, int]:
        return {str(level): sum(self.levels[group, level] for group in groups) for level in LEVELS}

    def _groups(self, is_rated: bool) -> dict[str, dict[str, Any]]:
        outcomes, scores = defaultdict(list), defaultdict(list)
        for outcome in self.outcomes.items():
            outcomes[outcome[0][0]].append(outcome)
        for score in self.scores.items():
            scores[score[0][0]].append(score)
        groups = {group: _counts(counted) for group, counted in outcomes.items()}
        for group, counts in groups.items():
            if self.events["sampled"] and group in scores:
                counts["pass_at"] = _pass_at(scores[group])
            if is_rated:
                counts["levels"] = self._levels({group})
        return groups


def _outcome(record: Record) -> str:
    status: str = record.get("status", "")
    if status == "error":
        return "errors"
    if "correct" not in record:
        return status if record.get("complete", True) else "unknown"
    if record["correct"]:
        return "correct"
    return "unknown" if record["reason"] == "undecided" else "wrong"


def _counts(outcomes: Iterable[tuple[tuple[str, str], int]]) -> dict[str, Any]:
    counts = dict.fromkeys(_OUTCOMES, 0)
    for (_, outcome), rows in outcomes:
        counts[outcome] += rows
    return {"rows": sum(counts.values()), **counts}


def _pass_at(scores: Iterable[tuple[tuple[str, int, int], int]]) -> dict[str, float]:
    """The unbiased estimate, 1 - C(wrong, k) / C(samples, k), averaged over the rows.

    A row with no correct answer counts as a failure at every k, however few it has.
    """
    rows = [(samples, correct, count) for (_, samples, correct), count in scores]
    most = min((samples for samples, correct, _ in rows if correct or samples > 1), default=1)
    sizes = [
        k for k in range(1, most + 1) if k <= _EVERY_K_UP_TO or k == most or k.bit_count() == 1
    ]
    total = sum(count for _, _, count in rows)
    return {
        str(k): sum(count * (1 - comb(n - c, k) / comb(n, k)) for n, c, count in rows if c) / total
        for k in sizes
    }


def fingerprint(puzzle: Puzzle) -> bytes:
    """Equal for repeats of a puzzle under the same rules."""
    return _pack((identity(puzzle), puzzle.rules.as_dict()))


def hand_key(puzzle: Puzzle) -> HandKey:
    order = _digest(_pack(puzzle.numbers)) if puzzle.rules.order == "fixed" else 0
    return _digest(_pack((sorted(puzzle.numbers), str(puzzle.target)))), order


class Seen:
    """Which row had which puzzle. SQLite spills to a temporary file, so memory stays flat."""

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
