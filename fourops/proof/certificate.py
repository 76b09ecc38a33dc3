"""Builds a certificate. It is a proof only once the checker has accepted it.

Its sets meet in the middle. From the whole hand downwards, each part is either tabulated (`makes`)
or passes on to its sides the values that it must not make (`avoids`). Tables grow with the part
and avoided values with the rest of the hand, so whichever is expected to be smaller is taken.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain, product
from typing import Any

from fourops.models.arithmetic import ratio_of
from fourops.models.errors import SolverError, UnsupportedError
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Operation,
    Unary,
    leaves,
)
from fourops.models.puzzle import Hand, Puzzle, Support, is_plain
from fourops.models.records import json_value
from fourops.models.rules import Rules
from fourops.proof import checker
from fourops.proof.checker import ticking
from fourops.runtime.budget import Budget, report_share
from fourops.search.arithmetic import ANYTHING, Value
from fourops.search.grammar import Part, Split
from fourops.search.hands import sub_hands
from fourops.search.tables import Tables

_KINDS_BY_BINDING = ("any", "line", "term", "factor", "factor")
_LONGEST_IN_DECIMAL = 10**1000
# Repeats are common among needs, and a table's values are shorter to write.
_NEEDS_PER_ENTRY = 2


def build_certificate(puzzle: Puzzle, budget: Budget) -> dict[str, Any]:
    """For a puzzle that is known to have no solution.

    Raises:
        UnsupportedError: The checker does not know one of the operators or rules.
    """
    header = header_of(puzzle.numbers, puzzle.rules, puzzle.target)
    return header | _sets_refuting(puzzle.numbers, puzzle.rules, [puzzle.target], budget)


def build_table(
    numbers: Hand,
    rules: Rules,
    targets: range,
    solutions: Mapping[Fraction, Expression],
    budget: Budget,
) -> dict[str, Any]:
    """Each of the targets that has none of the `solutions` is known to have no solution."""
    header = header_of(numbers, rules, targets)
    writer = PostfixWriter(numbers, rules, budget)
    header["solutions"] = {str(target): writer.text(tree) for target, tree in solutions.items()}
    missing = (target for target in ticking(targets, budget.check) if target not in solutions)
    return header | _sets_refuting(numbers, rules, missing, budget)


def header_of(numbers: Hand, rules: Rules, target: Fraction | range) -> dict[str, Any]:
    """The puzzle, or the range of a table, in the oldest version of the format that can state it.

    Raises:
        UnsupportedError: No version can state one of the operators or rules.
    """
    version = _oldest_version(numbers, rules, is_table=isinstance(target, range))
    if isinstance(target, range):
        asked = {"targets": f"{target[0]}..{target[-1]}"}
    else:
        asked = {"target": str(target)}
    header = {
        "format": checker.FORMAT,
        "version": version,
        "numbers": json_value(numbers),
        **asked,
        "rules": _stated(rules, version),
    }
    if version > 1:
        header["require"] = json_value(rules.require)
    return header


def _oldest_version(numbers: Hand, rules: Rules, *, is_table: bool) -> int:
    for version in checker.VERSIONS:
        lacking = _lacks(version, numbers, rules)
        if lacking is None and (version == checker.TABLE_VERSION) == is_table:
            return version
    raise UnsupportedError(f"the checker does not know {lacking}")


def _lacks(version: int, numbers: Hand, rules: Rules) -> str | None:
    """Something in the puzzle that the version cannot state."""
    known = checker.VERSIONS[version]
    support = Support(
        operators=max(known["ops"], key=len),
        unary=frozenset(known.get("unary", ())),
        rules=frozenset([*known, "require"] if version > 1 else known),
        repeats="repeat" in known["use"],
        rational_numbers=version > 1,
        joined_repeats=version > 2,
    )
    if (lacking := support.lacks(rules, numbers)) is not None:
        return lacking
    for name, value in _stated(rules, version).items():
        if value not in known[name]:
            return f'`{name}="{value}"`'
    return None


def _stated(rules: Rules, version: int) -> dict[str, Any]:
    stated = {name: getattr(rules, name) for name in checker.VERSIONS[version]}
    if rules.lengths is not None:
        stated["length"] = f"{rules.lengths[0]}..{rules.lengths[-1]}"
    return stated


class PostfixWriter:
    """Writes solutions of one hand as a table holds them, naming the given numbers that they join.

    >>> writer = PostfixWriter((1, 2, 9), Rules(concat=True, unary="sqrt"), Budget())
    >>> writer.text(Operation("-", 21, Unary("sqrt", 9)))
    '2,1=21 9 sqrt -'
    """

    def __init__(self, numbers: Hand, rules: Rules, budget: Budget) -> None:
        self._rules = rules
        self._budget = budget
        self._by_digits = {str(number): number for number in numbers if is_plain(number)}
        self._choices: set[Hand] = set()
        for choice in sub_hands(numbers, rules):
            budget.check()
            self._choices.add(choice)

    def text(self, solution: Expression) -> str:
        # 12 may be a given number or 1 and 2 joined, and only the other leaves can tell which.
        for readings in product(*map(self._readings, leaves(solution))):
            self._budget.check()
            used = list(chain(*readings))
            if tuple(used if self._rules.order == "fixed" else sorted(used)) in self._choices:
                return " ".join(_words(solution, iter(readings)))
        raise SolverError("a solution is not made of the given numbers")

    def _readings(self, leaf: Leaf) -> list[Hand]:
        """Each row of given numbers that could be written as the leaf."""
        if isinstance(leaf, Fraction):
            return [(leaf,)]
        digits = leaf.whole + leaf.decimals if isinstance(leaf, DecimalNumber) else str(leaf)
        return [row for row in self._cuts(digits) if len(row) == 1 or self._rules.concat]

    def _cuts(self, digits: str) -> Iterator[Hand]:
        self._budget.check()
        if not digits:
            yield ()
        for start, number in self._by_digits.items():
            if digits.startswith(start):
                yield from ((number, *rest) for rest in self._cuts(digits.removeprefix(start)))


def _words(node: Expression, readings: Iterator[Hand]) -> list[str]:
    if isinstance(node, Operation):
        return [*_words(node.left, readings), *_words(node.right, readings), node.operator]
    if isinstance(node, Unary):
        return [*_words(node.operand, readings), node.operator]
    names, value = ",".join(map(str, next(readings))), str(Fraction(*ratio_of(node)))
    return [value if names == value else f"{names}={value}"]


def _sets_refuting(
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
        return _value_text(self._tables.arithmetic.to_pair(value))


def _value_text(value: checker.Value) -> str:
    top, bottom = value
    spell = str if max(abs(top), bottom) < _LONGEST_IN_DECIMAL else hex
    return spell(top) if bottom == 1 else f"{spell(top)}/{spell(bottom)}"


def _name(part: Part) -> str:
    context = part.context
    kind = "number" if context.is_number else _KINDS_BY_BINDING[context.binding]
    return str(checker.Part(kind, context.leads, part.numbers, context.length or 0))
