"""Positive values, each with a count: the inner loops of `shortcuts/counting.py`.

This is the plain twin of `kernels/tallies.pyx`, which has the same two classes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from fourops.models.puzzle import Number
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import RATIONAL_WAYS, Pair, Value, Way

_BATCH = 20_000
_REVERSED = {"+": "+", "-": "r-", "r-": "-", "*": "*", "/": "r/", "r/": "/"}
# If `x way y` is z, then `x _UNDONE[way] z` is y.
_UNDONE = {"+": "r-", "-": "-", "r-": "+", "*": "r/", "/": "/", "r/": "*"}


class Tallies:
    """Makes the tallies of one count, and keeps them within its budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.effort = 0

    def new(self, wanted: "Tally | None" = None) -> "Tally":
        """An empty tally. With `wanted`, it takes only the values of that one."""
        return Tally(self, wanted)

    def batches(self, tally: "Tally") -> Iterator[list[Pair]]:
        """Its values, in pieces short enough to keep a deadline."""
        values = iter(tally.counts)
        while batch := list(islice(values, _BATCH)):
            self.effort += len(batch)
            self._budget.check()
            yield batch


class Tally:
    """It is filled, then finished, and only then given to the methods of another.

    >>> tallies = Tallies(Budget())
    >>> xs, differences = tallies.new(), tallies.new()
    >>> for value in (1, 2, 3):
    ...     xs.add(value)
    >>> xs.finish()
    >>> differences.add_steps(["-"], xs, xs, times=1)
    >>> [differences.count_of(value) for value in (0, 1, 2)]
    [0, 2, 1]
    """

    def __init__(self, tallies: Tallies, wanted: "Tally | None") -> None:
        self._tallies = tallies
        self._wanted = wanted
        self.counts: Counter[Pair] = Counter()

    def add(self, value: Number) -> None:
        """Count a value once, wanted or not, if it is positive."""
        if value > 0:
            self.counts[value.as_integer_ratio()] += 1

    def add_all(self, other: "Tally", times: int) -> None:
        for batch in self._tallies.batches(other):
            for value in batch:
                if self._wanted is None or value in self._wanted.counts:
                    self.counts[value] += times * other.counts[value]

    def add_steps(self, ways: Iterable[Way], xs: "Tally", ys: "Tally", times: int) -> None:
        """Count each positive `x way y` so many times for each way to make the x and the y."""
        if len(xs.counts) > len(ys.counts):
            ways, xs, ys = [_REVERSED[way] for way in ways], ys, xs
        wanted = self._wanted
        for way in ways:
            for x, x_count in xs.counts.items():
                if wanted is not None and len(wanted.counts) < len(ys.counts):
                    steps = [(y, z) for z, y in self._steps(_UNDONE[way], x, wanted, ys)]
                else:
                    steps = self._steps(way, x, ys, wanted)
                for y, result in steps:
                    self.counts[result] += times * x_count * ys.counts[y]

    def finish(self, divisor: int = 1) -> None:
        self._wanted = None
        for batch in self._tallies.batches(self):
            for value in batch:
                self.counts[value] //= divisor

    def count_of(self, value: Number) -> int:
        return self.counts[value.as_integer_ratio()]

    def matches(self, other: "Tally") -> int:
        """The ways to make one value in both."""
        shared = self.counts.keys() & other.counts.keys()
        return sum(self.counts[value] * other.counts[value] for value in shared)

    def repeated(self, way: Way, copies: int) -> "Tally":
        """A finished tally, with each value replaced by the sum or product of so many copies."""
        forwards, tally = RATIONAL_WAYS[way].forwards, self._tallies.new()
        for batch in self._tallies.batches(self):
            for value in batch:
                result: Value = value
                for _ in range(copies - 1):
                    (result,) = forwards(value, [result])
                tally.counts[result] = self.counts[value]
        return tally

    def _steps(
        self, way: Way, x: Pair, ys: "Tally", among: "Tally | None"
    ) -> list[tuple[Pair, Pair]]:
        """Each y with `x way y`, where that is positive, and is `among` those if they are given."""
        return [
            (y, result)
            for batch in self._tallies.batches(ys)
            for y, result in zip(batch, RATIONAL_WAYS[way].forwards(x, batch), strict=True)
            if result is not None and result[0] > 0 and (among is None or result in among.counts)
        ]
