"""Which values a part makes, for numbers of any size.

A question about a large part is answered backwards: each value of a split's small side fixes
what the large side would have to make. A part that has been asked about often enough to pay for
its table gets one, so the two directions meet in the middle.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from fourops.models.errors import SolverError
from fourops.models.expression import Expression, Operation, Unary
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import ANYTHING, Pair, Value, Way, arithmetic_for, height_of
from fourops.search.bounds import height_limit
from fourops.search.grammar import Grammar, Part, Split

_BATCH = 20_000
_LARGEST_SIEVE = 500_000
_FREED_AT_ONCE = 100_000
_STEERED_FROM = 7
_LOOKUPS_PER_ENTRY = 2


class Step(NamedTuple):
    """A last step that works: both sides do make these values."""

    split: Split
    way: Way
    small_value: Value
    large_value: Value


class Origin(NamedTuple):
    """A value from which unary steps alone lead to the one that is wanted."""

    part: Part
    value: Value
    unary_names: tuple[str, ...] = ()
    """Those steps, in the order in which they are taken."""

    def finished(self, expression: Expression) -> Expression:
        for name in self.unary_names:
            expression = Unary(name, expression)
        return expression


def operation(way: Way, small: Expression, large: Expression) -> Operation:
    return Operation(way[1], large, small) if way[0] == "r" else Operation(way, small, large)


class Tables:
    """The tables of one hand's parts.

    >>> tables = Tables((3, 3, 8, 8), Rules(), Budget())
    >>> (hand,) = tables.grammar.roots((3, 3, 8, 8))
    >>> tables.makes(hand, (24, 1)), tables.makes(hand, (1000, 1))
    (True, False)
    >>> step = next(tables.steps(hand, (24, 1)))
    >>> step.small_value, step.way, step.large_value
    ((8, 1), '/', (1, 3))
    """

    def __init__(self, numbers: Hand, rules: Rules, budget: Budget, pooled: bool = False) -> None:
        """A certificate cannot name `pooled` parts."""
        self.grammar = Grammar(numbers, rules, budget.check, pooled=pooled)
        language, highest = self.grammar.language, numbers
        if rules.use == "repeat" and rules.lengths:
            highest = (max(numbers, key=height_of),) * rules.lengths[-1]
        self.arithmetic = arithmetic_for(language, height_limit(highest, language))
        self._is_step = self.arithmetic.step_test(rules)
        self.budget = budget
        self.effort = 0
        """Values computed so far: a measure of work that does not depend on the machine."""
        self.on_effort: Callable[[int], None] | None = None
        self.to_release: list[dict[Any, Any]] = []
        """Others' memos, to be freed with the tables."""
        self._has_unary = bool(rules.unary)
        self._has_others = bool(rules.ops.strip(FOUR_OPERATORS))

    def table(self, part: Part) -> Collection[Value]:
        """Every value of the part."""
        if part.table is None:
            # It grows in `known`, where `release` finds it if the deadline comes first.
            growing = part.known
            growing.clear()
            for values in self._forwards(part):
                growing.update(dict.fromkeys(values, True))
            growing.pop(None, None)
            if len(growing) <= _LARGEST_SIEVE:
                part.sieve = self.arithmetic.sieve_of(growing)
            part.table = growing
        return part.table

    def makes(self, part: Part, value: Value) -> bool:
        if part.table is not None:
            return value in part.table
        if part.limit is not None and not _is_within(value, part.limit):
            return False
        if part.spent > _LOOKUPS_PER_ENTRY * part.estimate or part.estimate < 10:
            return value in self.table(part)
        known = part.known.get(value)
        if known is None:
            origins = self.origins(part, value)
            known = any(map(self._is_made_directly, origins))
            # Had an origin been made, the value would have been too.
            for settled in origins[:1] if known else origins:
                if settled.part.table is None:
                    settled.part.known[settled.value] = known
        return known

    def origins(self, part: Part, value: Value) -> list[Origin]:
        """The value itself, then every other from which unary steps lead to it, the nearest first.

        There are only so many, since each must be one that its part may make.
        """
        origins = [Origin(part, value)]
        if not self._has_unary:
            return origins
        for above, result, later in origins:
            if self._is_step is not None and not self._is_step(result):
                continue
            for name, under in self.grammar.unary_steps(above):
                if name == "minus" and later[:1] == ("minus",):
                    continue
                for operand in self._operands(name, under, result):
                    if operand != result and self._may_make(under, operand):
                        origins.append(Origin(under, operand, (name, *later)))
        return origins

    def witness(self, part: Part, value: Value) -> Expression:
        """One expression for a value that the part makes."""
        for origin in self.origins(part, value):
            if leaves := self.leaves(origin.part, origin.value):
                return origin.finished(leaves[0])
            for split, way, small_value, large_value in self.steps(origin.part, origin.value):
                small = self.witness(split.small, small_value)
                return origin.finished(
                    operation(way, small, self.witness(split.large, large_value))
                )
        raise SolverError("search finds no expression for a value in its own table")

    def leaves(self, part: Part, value: Value) -> list[Expression]:
        return self.grammar.leaves_worth(part, self.arithmetic.to_pair(value))

    def steps(self, part: Part, value: Value) -> Iterator[Step]:
        """Every binary last step by which the part makes the value."""
        if self._is_step is not None and not self._is_step(value):
            return
        splits = self.grammar.splits(part)
        if len(part.numbers) >= _STEERED_FROM and value != self.arithmetic.zero:
            peels = [split for split in splits if split.small.estimate == 1]
            splits = splits[len(peels) :]
            yield from self._steered_steps(peels, value)
        sift, is_zero = self.arithmetic.sift, value == self.arithmetic.zero
        self._spend(4 * len(splits))
        for split in splits:
            small, large, ways, _ = split
            small_values = small.table or self.table(small)
            part.spent += len(small_values) * len(ways)
            for batch in self._batches(small_values) if len(small_values) > 8 else (small_values,):
                sifted = batch
                if large.sieve is not None and not is_zero:
                    sifted = sift(value, batch, large.sieve)
                # A sieve speaks only of the four operators.
                if not sifted and not self._has_others:
                    continue
                for way in ways:
                    inverse = self.arithmetic.ways[way].inverse
                    for small_value in sifted if way[-1] in FOUR_OPERATORS else batch:
                        needs = inverse(small_value, value)
                        if needs is ANYTHING:
                            yield from self._absorbing_steps(split, way, small_value, value)
                            continue
                        for need in needs:
                            if (large.table is None or need in large.table) and self.makes(
                                large, need
                            ):
                                yield Step(split, way, small_value, need)

    def release(self) -> None:
        """Free large tables in the background: doing it here could overrun a deadline."""
        tables = [part.known for part in self.grammar.parts.values()] + self.to_release
        if sum(map(len, tables)) > _FREED_AT_ONCE:
            threading.Thread(target=_drain, args=(tables,), daemon=True).start()

    def _operands(self, name: str, part: Part, result: Value) -> Iterable[Value]:
        """Those from which a unary step gives the result. With no inverse, each value is tried."""
        forwards, inverse = self.arithmetic.unary[name]
        operands: Iterable[Value] = inverse(result)
        if operands is not ANYTHING:
            return operands
        batches = self._batches(self.table(part))
        return [value for batch in batches for value in batch if forwards(value) == result]

    def _may_make(self, part: Part, value: Value) -> bool:
        """With no bound on its values, only its table can end a run of squares."""
        return value in self.table(part) if part.limit is None else _is_within(value, part.limit)

    def _is_made_directly(self, origin: Origin) -> bool:
        part, value, _ = origin
        if part.known.get(value) is False:
            return False
        return bool(self.leaves(part, value) or next(self.steps(part, value), None))

    def _steered_steps(self, splits: list[Split], value: Value) -> Iterator[Step]:
        """Tries the plainest need first, so that a large hand walks down to an easy value."""
        candidates = []
        for split in splits:
            for way in split.ways:
                for small_value in self.table(split.small):
                    needs = self.arithmetic.ways[way].inverse(small_value, value)
                    if needs is ANYTHING:
                        yield from self._absorbing_steps(split, way, small_value, value)
                    else:
                        candidates += [Step(split, way, small_value, need) for need in needs]
        candidates.sort(key=lambda step: self.arithmetic.height(step.large_value))
        yield from (step for step in candidates if self.makes(step.split.large, step.large_value))

    def _absorbing_steps(
        self, split: Split, way: Way, small_value: Value, result: Value
    ) -> Iterator[Step]:
        """For a step such as `0*y` or `1^y`, which has no inverse."""
        forwards = self.arithmetic.ways[way].forwards
        for value in self._lazy_values(split.large):
            if forwards(small_value, (value,)) == [result]:
                yield Step(split, way, small_value, value)

    def _lazy_values(self, part: Part) -> Iterator[Value]:
        """The values of a part that may be far too large to tabulate."""
        if part.table is not None or part.estimate < 1000:
            yield from self.table(part)
            return
        seen = {None}
        for values in self._forwards(part, lazily=True):
            self._spend(1)
            for value in values:
                if value not in seen:
                    seen.add(value)
                    yield value
        # It proved small enough after all, and a certificate may need it.
        self.table(part)

    def _forwards(self, part: Part, *, lazily: bool = False) -> Iterator[Iterable[Value | None]]:
        """Every value of the part, in batches and with repeats."""
        batches = self._forwards_directly(part, lazily)
        if not self._has_unary:
            yield from batches
            return
        unary_steps = self.grammar.unary_steps(part)
        on_itself = [name for name, under in unary_steps if under is part]
        seen: set[Value | None] = {None}
        for batch in batches:
            while fresh := [value for value in dict.fromkeys(batch) if value not in seen]:
                seen.update(fresh)
                yield fresh
                batch = [value for name in on_itself for value in self._unary(name, fresh)]
        for name, under in unary_steps:
            if under is not part:
                for batch in self._batches(self.table(under)):
                    yield self._unary(name, batch)

    def _unary(self, name: str, operands: Iterable[Value]) -> list[Value]:
        forwards = self.arithmetic.unary[name].forwards
        results = [y for x in operands if (y := forwards(x)) is not None and y != x]
        return results if self._is_step is None else list(filter(self._is_step, results))

    def _forwards_directly(self, part: Part, lazily: bool) -> Iterator[Iterable[Value | None]]:
        arithmetic, is_step = self.arithmetic, self._is_step
        for leaf in self.grammar.leaves(part):
            self._spend(1)
            yield [arithmetic.from_pair(leaf.as_integer_ratio())]
        for split in self.grammar.splits(part):
            for way in split.ways:
                for small_value in self.table(split.small):
                    batches: Iterable[Iterable[Value]]
                    if lazily:
                        batches = ([value] for value in self._lazy_values(split.large))
                    else:
                        batches = self._batches(self.table(split.large))
                    for batch in batches:
                        values = arithmetic.ways[way].forwards(small_value, batch)
                        if is_step is not None:
                            values = [v for v in values if v is not None and is_step(v)]
                        yield values

    def _batches(self, table: Collection[Value]) -> Iterable[Collection[Value]]:
        """The table in pieces short enough to keep a deadline."""
        if len(table) <= _BATCH:
            self._spend(len(table))
            return (table,)
        return self._many_batches(iter(table))

    def _many_batches(self, values: Iterator[Value]) -> Iterator[list[Value]]:
        while batch := list(islice(values, _BATCH)):
            self._spend(len(batch))
            yield batch

    def _spend(self, values: int) -> None:
        # A batch costs as much as a few values even when it is empty.
        self.effort += values + 4
        if self.on_effort is not None:
            self.on_effort(values + 4)
        self.budget.check()


def _is_within(value: Pair, limit: int) -> bool:
    return abs(value[0]) < limit and value[1] < limit


def _drain(tables: list[dict[Any, Any]]) -> None:
    for table in tables:
        while table:
            table.popitem()
