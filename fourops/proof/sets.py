"""Works out the sets of a certificate, which meet in the middle.

From the whole hand downwards, each part is either tabulated (`makes`) or passes on to its sides
the values that it must not make (`avoids`). Tables grow with the part and avoided values with the
rest of the hand, so whichever is expected to be smaller is taken. Nothing here tests a claim:
that is left to the checker.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.proof import checker
from fourops.runtime.budget import Budget
from fourops.runtime.progress import report_share
from fourops.search.arithmetic import ANYTHING, Value
from fourops.search.grammar import Part, Split
from fourops.search.hands import sub_hands
from fourops.search.tables import Tables

_KINDS_BY_BINDING = ("any", "line", "term", "factor", "factor")
_LONGEST_IN_DECIMAL = 10**1000
# Repeats are common among needs, and a table's values are shorter to write.
_NEEDS_PER_ENTRY = 2


def sets_refuting(
    numbers: Hand, rules: Rules, targets: Iterable[Fraction | int], budget: Budget
) -> dict[str, dict[str, str]]:
    """The `makes` and `avoids` of a certificate. They are true if no target can be made."""
    tables = Tables(numbers, rules, budget)
    try:
        pairs = (tables.arithmetic.from_pair(target.as_integer_ratio()) for target in targets)
        builder = _Builder(tables, [value for value in pairs if value is not None])
        builder.build(sub_hands(numbers, rules))
        return builder.as_text()
    finally:
        tables.release()


class _Builder:
    def __init__(self, tables: Tables, targets: list[Value]) -> None:
        self._tables = tables
        self._targets = targets
        self._is_step = tables.arithmetic.step_test(tables.grammar.rules) or (lambda _: True)
        self._roots: set[Part] = set()
        self._demands: dict[Part, list[tuple[Split, Collection[Value]]]] = {}
        """For a part, each split of which it is the large side, and what that must not give."""
        self._waiting: dict[int, dict[Part, None]] = defaultdict(dict)
        """The parts that need a set, by how many numbers they have."""
        self._avoided: dict[Part, dict[Value, None]] = {}

    def build(self, hands: Iterable[Hand]) -> None:
        if not self._targets:
            return
        for hand in hands:
            self._tables.budget.check()
            for root in self._tables.grammar.roots(hand):
                self._roots.add(root)
                self._waiting[len(hand)][root] = None
        # A part's sides are smaller than it is, so its demands are all known by its turn.
        largest = max(self._waiting, default=0)
        for size in range(largest, 0, -1):
            for index, part in enumerate(parts := self._waiting[size]):
                self._tables.budget.check()
                self._settle(part)
                report_share((largest - size + (index + 1) / len(parts)) / largest)

    def as_text(self) -> dict[str, dict[str, str]]:
        """Several of the search's parts may be one of the checker's."""
        makes: dict[str, str] = {}
        for part in self._tables.grammar.parts.values():
            if part.table is not None and (name := _name(part)) not in makes:
                makes[name] = " ".join(map(self._text, part.table))
        avoided: dict[str, dict[Value, None]] = {}
        for part, values in self._avoided.items():
            if values and (name := _name(part)) not in makes:
                avoided.setdefault(name, {}).update(values)
        avoids = {name: " ".join(map(self._text, values)) for name, values in avoided.items()}
        return {"makes": makes, "avoids": avoids}

    def _settle(self, part: Part) -> None:
        tables = self._tables
        if part.table is None and not self._is_worth_tabulating(part):
            self._gather_needs(part)
        if part.table is None and part in self._avoided:
            results = list(filter(self._is_step, self._avoided[part]))
            if not results:
                return
            for split in tables.grammar.splits(part):
                self._tabulate(split.small)
                self._demands.setdefault(split.large, []).append((split, results))
                self._waiting[len(split.large.numbers)][split.large] = None
            return
        # Search skips one side of a split whose other side is empty; the checker does not.
        tables.table(part)
        for split in tables.grammar.splits(part):
            self._tabulate(split.small)
            self._tabulate(split.large)

    def _tabulate(self, part: Part) -> None:
        self._tables.table(part)
        self._waiting[len(part.numbers)][part] = None

    def _is_worth_tabulating(self, part: Part) -> bool:
        needs = len(self._targets) if part in self._roots else 0
        for split, results in self._demands.get(part, ()):
            needs += len(results) * len(self._tables.table(split.small)) * len(split.ways)
        return needs > _NEEDS_PER_ENTRY * part.estimate or part.estimate < 10

    def _gather_needs(self, part: Part) -> None:
        """The values with which the part would make a target. Too high ones need no claim."""
        avoided: dict[Value, None] = {}
        self._tables.to_release.append(avoided)
        for needs in self._needs(part):
            if needs is ANYTHING:
                # The result hides this operand, as in 0*x, so only its table can settle the step.
                return
            avoided.update(dict.fromkeys(needs))
        if part.limit is not None:
            height, to_pair = checker.height, self._tables.arithmetic.to_pair
            avoided = {value: None for value in avoided if height(to_pair(value)) < part.limit}
        if self._tables.grammar.rules.unary:
            for value in list(avoided):
                self._tables.budget.check()
                avoided.update((origin.value, None) for origin in self._tables.origins(part, value))
        self._avoided[part] = avoided

    def _needs(self, part: Part) -> Iterator[Iterable[Value]]:
        if part in self._roots:
            yield self._targets
        for split, results in self._demands.get(part, ()):
            for way in split.ways:
                inverse = self._tables.arithmetic.ways[way].inverse
                for known in self._tables.table(split.small):
                    for result in results:
                        self._tables.budget.check()
                        yield inverse(known, result)

    def _text(self, value: Value) -> str:
        self._tables.budget.check()
        return value_text(self._tables.arithmetic.to_pair(value))


def value_text(value: checker.Value) -> str:
    top, bottom = value
    spell = str if max(abs(top), bottom) < _LONGEST_IN_DECIMAL else hex
    return spell(top) if bottom == 1 else f"{spell(top)}/{spell(bottom)}"


def _name(part: Part) -> str:
    context = part.context
    kind = "number" if context.is_number else _KINDS_BY_BINDING[context.binding]
    return str(checker.Part(kind, context.leads, part.numbers, context.length or 0))
