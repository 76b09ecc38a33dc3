"""Finds the solutions that a person would, in a hand too large to search through.

A descent works a few numbers at a time off the target, always towards the plainest value that the
rest may still make, until the rest is small enough to ask exactly. Seeded noise makes each descent
different. Failing proves nothing.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice
from math import log
from random import Random

from fourops.models.expression import Expression
from fourops.models.operators import Law
from fourops.models.puzzle import Hand, Language, language_of
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import ANYTHING, Pair, Value
from fourops.search.bounds import may_make
from fourops.search.grammar import Part
from fourops.search.hands import without
from fourops.search.tables import Step, Tables, operation

# Small needs are the likely ones only if steps grow slowly, and a descent starts from one root.
_NEEDS = Law.SLOW_GROWTH | Law.LOCAL
# Five numbers in free order; in fixed order six, or seven without brackets.
_LARGEST_ESTIMATE_ASKED = 76_000
_LARGEST_ESTIMATE_PEELED = 200
_MOST_PEELED_AT_ONCE = (1, 2, 2, 3)
_RANDOM_PEELS = 4
# The plainest need is not always the likeliest, and at the last step a second try is cheap.
_LAST_STEPS_TRIED = 12
_DESCENTS_SHARING_TABLES = 50
# In the same unit as a step's score: the logarithm of how plain its need is.
_NOISE = 2.0
_COST_OF_ONE_LONG_TERM = 50


def can_descend(language: Language) -> bool:
    """A descent takes binary steps only, and the bounds that steer it need plain numbers."""
    return language.keeps(_NEEDS) and language.has_plain_numbers and not language.unary


def descents(hand: Hand, target: Pair, rules: Rules, budget: Budget) -> Iterator[Expression | None]:
    """Without end: for each descent, a solution with all of the numbers or None.

    >>> from fourops.notation.printer import show
    >>> show(next(descents(tuple(range(1, 11)), (55, 1), Rules(ops="+"), Budget())))
    '10+(9+(8+(7+(6+(1+(2+(3+(4+5))))))))'
    """
    chance = Random(0)
    for attempt in count():
        if attempt % _DESCENTS_SHARING_TABLES == 0:
            tables = Tables(hand, rules, budget)
            (root,) = tables.grammar.roots(hand)
        yield _Descent(tables, chance, attempt).down(root, tables.arithmetic.from_pair(target))


class _Descent:
    def __init__(self, tables: Tables, chance: Random, attempt: int) -> None:
        self._tables = tables
        self._grammar = tables.grammar
        self._chance = chance
        self._most_peeled = _MOST_PEELED_AT_ONCE[attempt % len(_MOST_PEELED_AT_ONCE)]
        self._noise = _NOISE * chance.random() if attempt else 0.0
        self._cost_of_a_number = 3 * chance.random() ** 3
        # Without brackets, a long product seldom has a given value, unless that is huge.
        self._cost_of_a_term = 0 if attempt % 5 == 2 else _COST_OF_ONE_LONG_TERM

    def down(self, part: Part, value: Value) -> Expression | None:
        tables = self._tables
        tables.budget.check()
        if part.estimate <= _LARGEST_ESTIMATE_ASKED:
            return tables.witness(part, value) if tables.makes(part, value) else None
        if leaves := tables.leaves(part, value):
            return leaves[0]
        steps = filter(self._may_work, self._steps_by_promise(part, value))
        for step in islice(steps, _LAST_STEPS_TRIED):
            small, rest, _, _ = step.split
            if (large := self.down(rest, step.large_value)) is not None:
                return operation(step.way, tables.witness(small, step.small_value), large)
            if rest.estimate > _LARGEST_ESTIMATE_ASKED:
                break
        return None

    def _steps_by_promise(self, part: Part, value: Value) -> list[Step]:
        tables, scored = self._tables, []
        height, chance = tables.arithmetic.height, self._chance
        for split in self._grammar.splits_at(part, self._peels(part.numbers)):
            if split.small.estimate > _LARGEST_ESTIMATE_PEELED:
                continue
            cost = self._cost_of_a_number * len(split.small.numbers)
            if split.large.context.binding > part.context.binding:
                cost += self._cost_of_a_term
            for way in split.ways:
                inverse = tables.arithmetic.ways[way].inverse
                for small_value in tables.table(split.small):
                    if (needs := inverse(small_value, value)) is ANYTHING:
                        continue
                    for need in needs:
                        score = log(height(need)) + cost + self._noise * chance.random()
                        scored.append((score, Step(split, way, small_value, need)))
        scored.sort(key=lambda entry: entry[0])
        return [step for _, step in scored]

    def _peels(self, numbers: Hand) -> Iterator[tuple[Hand, Hand]]:
        """Cuts into a left and a right side, of which one is short."""
        fixed = self._grammar.rules.order == "fixed"
        for size in range(1, self._most_peeled + 1):
            if fixed:
                yield numbers[:size], numbers[size:]
                yield numbers[:-size], numbers[-size:]
                continue
            peels: list[Hand] = [(number,) for number in numbers]
            if size > 1:
                samples = (self._chance.sample(numbers, size) for _ in range(_RANDOM_PEELS))
                peels = [tuple(sorted(sample)) for sample in samples]
            for peel in dict.fromkeys(peels):
                rest = without(numbers, peel)
                yield from ((peel, rest), (rest, peel))

    def _may_work(self, step: Step) -> bool:
        rest, rules = step.split.large, self._grammar.rules
        if rest.context.is_number:
            return bool(self._tables.leaves(rest, step.large_value))
        need = self._tables.arithmetic.to_pair(step.large_value)
        language = _language_within(rules, self._grammar.operators_of(rest), rest.context.leads)
        return rules.allows_step(*need) and may_make(need, rest.numbers, language)


@lru_cache(maxsize=64)
def _language_within(rules: Rules, ops: str, leads: bool) -> Language:
    """That of one part. A term may be left with no operator, and then it can only be joined."""
    return language_of(replace(rules, ops=ops or "*", negation=leads))
