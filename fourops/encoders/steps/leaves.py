"""Which number each leaf of the `steps` model writes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from fourops.encoders.cnf import Cnf, Literal
from fourops.encoders.steps.shape import DROP, JOIN, LEFT, RIGHT, SIDE_NAMES, Holdings, Shape
from fourops.encoders.written_numbers import WrittenNumber, counts_copies, written_numbers
from fourops.models.expression import leaf_for
from fourops.models.puzzle import Hand, Number, is_plain
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget

_MOST_RANKS = 12


def leaves_are_open(rules: Rules) -> bool:
    """Whether the hand alone does not say what the leaves are."""
    return rules.use == "repeat" or rules.decimal != "none"


class Leaves(ABC):
    names: list[str]
    written: list[WrittenNumber]
    """The numbers that the leaves may write."""
    written_names: list[str]
    extra_operators: list[str]
    """JOIN and DROP, where they are needed."""
    ranks: Sequence[Number]
    """The key by which the operands of a sum or a product are sorted, for each thing held."""

    def __init__(self, cnf: Cnf, rules: Rules, budget: Budget) -> None:
        self._cnf, self._rules, self._budget = cnf, rules, budget
        self.writes: list[list[Literal]] = []
        """For each leaf that chooses, a literal for each written number."""

    def choose_numbers(self) -> None:  # noqa: B027
        """Make the variables of `writes`."""

    @abstractmethod
    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Literal], WrittenNumber]]:
        """Each number that the leaf may write, after the literals that say that it does."""

    @abstractmethod
    def largest_values(self) -> Iterator[Fraction]:
        """No leaf adds more weight to an operand than one of these does."""

    @abstractmethod
    def use_the_hand(self, shape: Shape, holds: Holdings) -> Holdings:
        """Obey the rules on which numbers are used. Returns which `ranks` each operand holds."""

    @abstractmethod
    def uses(self, shape: Shape) -> list[Literal]:
        """As many of these are true as given numbers are used."""


class GivenLeaves(Leaves):
    """A leaf for each given number. JOIN steps write digits side by side."""

    def __init__(self, cnf: Cnf, numbers: Hand, rules: Rules, budget: Budget) -> None:
        super().__init__(cnf, rules, budget)
        self.names = self.written_names = [f"n{index + 1}" for index in range(len(numbers))]
        self.written = [
            WrittenNumber(leaf_for(number), Fraction(number), (position,))
            for position, number in enumerate(numbers)
        ]
        self.ranks = self.numbers = numbers
        needed = {JOIN: rules.concat, DROP: rules.use == "any"}
        self.extra_operators = [operator for operator, is_needed in needed.items() if is_needed]

    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Literal], WrittenNumber]]:
        yield [], self.written[leaf]

    def largest_values(self) -> Iterator[Fraction]:
        for number in self.numbers:
            may_join = self._rules.concat and is_plain(number)
            yield Fraction(10 ** len(str(number)) - 1 if may_join else number)

    def use_the_hand(self, shape: Shape, holds: Holdings) -> Holdings:
        rules = self._rules
        if rules.concat:
            self._join_only_digits(shape)
        if rules.order == "fixed":
            shape.keep_order(holds, skips_none=rules.use == "all")
        for index, value in enumerate(dict.fromkeys(rules.require), 1):
            copies = [leaf for leaf, number in enumerate(self.numbers) if number == value]
            uses = [-self._is_dropped(shape, leaf) for leaf in copies]
            self._cnf.between(f"value{index}_uses", uses, rules.require.count(value), None)
        return holds

    def uses(self, shape: Shape) -> list[Literal]:
        return [-self._is_dropped(shape, leaf) for leaf in range(shape.size)]

    def _is_dropped(self, shape: Shape, leaf: int) -> Literal:
        name = f"{self.names[leaf]}_dropped{len(self._cnf.names)}"
        ways = [
            self._cnf.all_of(f"{name}_by_{step.name}", [drop, step.picks[RIGHT][leaf]])
            for step in shape.steps
            for drop in step.among(DROP)
        ]
        return self._cnf.any_of(name, ways)

    def _join_only_digits(self, shape: Shape) -> None:
        cnf = self._cnf
        for step in shape.steps:
            join, (left, right) = step.operators[JOIN], step.picks
            cnf.add(-join, *(right[leaf] for leaf, n in enumerate(self.numbers) if is_plain(n)))
            for pick, number in zip(left, self.numbers, strict=False):
                if number == 0 or not is_plain(number):
                    cnf.add(-join, -pick)
        for step, pick, inner in shape.nested(LEFT):
            cnf.add(-step.operators[JOIN], -pick, shape.steps[inner].operators[JOIN])


class OpenLeaves(Leaves):
    """Leaves in the order of the text, each of which chooses a number that the hand can write.

    Where the tree may be shorter, the last leaves are empty, and DROP steps take them.
    """

    def __init__(
        self, cnf: Cnf, numbers: Hand, rules: Rules, lengths: range, budget: Budget
    ) -> None:
        super().__init__(cnf, rules, budget)
        self._lengths = lengths
        copies = lengths[-1] if counts_copies(rules) else 1
        self._numbers = tuple(sorted(set(numbers))) * copies if rules.use == "repeat" else numbers
        self.names = [f"p{index + 1}" for index in range(lengths[-1])]
        self.written = list(written_numbers(self._numbers, rules, lengths, budget))
        self.written_names = [f"w{index + 1}" for index in range(len(self.written))]
        self.extra_operators = [DROP] if len(lengths) > 1 or counts_copies(rules) else []
        self.ranks = range(min(len(self.written), _MOST_RANKS))

    def choose_numbers(self) -> None:
        for leaf in self.names:
            self._budget.check()
            self.writes.append([self._cnf.variable(f"{leaf}_{w}") for w in self.written_names])

    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Literal], WrittenNumber]]:
        return (([pick], n) for pick, n in zip(self.writes[leaf], self.written, strict=True))

    def largest_values(self) -> Iterator[Fraction]:
        return (number.value for number in self.written)

    def use_the_hand(self, shape: Shape, holds: Holdings) -> Holdings:
        shape.keep_order(holds, skips_none=True)
        self._write_one_number_each(shape)
        self._takes = [self._define_numbers_taken(leaf) for leaf in range(shape.size)]
        self._count_uses(self._takes)
        if counts_copies(self._rules):
            self._cnf.between("copies", self.uses(shape), self._lengths[0], self._lengths[-1])
        return self._define_ranks_held(shape, holds)

    def uses(self, shape: Shape) -> list[Literal]:
        return [use for taken in self._takes for use in taken.values()]

    def _write_one_number_each(self, shape: Shape) -> None:
        """Leaf i+1 is empty just if step i drops it."""
        cnf = self._cnf
        for leaf, (name, writes) in enumerate(zip(self.names, self.writes, strict=True)):
            self._budget.check()
            empty = shape.steps[leaf - 1].among(DROP) if leaf else []
            cnf.add(*writes, *empty)
            cnf.at_most_one_of_many(f"{name}_writes", writes + empty)
            for drop in empty:
                cnf.add(-drop, shape.steps[leaf - 1].picks[RIGHT][leaf])

    def _define_numbers_taken(self, leaf: int) -> dict[int, Literal]:
        """For each position in the hand, whether the leaf takes that given number."""
        self._budget.check()
        picks: dict[int, list[Literal]] = {}
        for pick, number in zip(self.writes[leaf], self.written, strict=True):
            for position in number.positions:
                picks.setdefault(position, []).append(pick)
        name = self.names[leaf]
        return {p: self._cnf.any_of(f"{name}_takes_n{p + 1}", each) for p, each in picks.items()}

    def _count_uses(self, takes: list[dict[int, Literal]]) -> None:
        cnf, rules, numbers = self._cnf, self._rules, self._numbers
        for index, value in enumerate(dict.fromkeys(numbers + rules.require), 1):
            copies = [position for position, number in enumerate(numbers) if number == value]
            uses = [taken[position] for taken in takes for position in copies if position in taken]
            least = max(rules.require.count(value), len(copies) if rules.use == "all" else 0)
            most = None if rules.use == "repeat" else len(copies)
            cnf.between(f"value{index}_uses", uses, least, most)
        if rules.order == "fixed":
            for earlier, later in combinations(takes, 2):
                cnf.clauses.extend(
                    (-earlier[high], -later[low])
                    for high in earlier
                    for low in later
                    if low <= high
                )

    def _define_ranks_held(self, shape: Shape, holds_leaf: Holdings) -> Holdings:
        """The written numbers are dealt into a few ranks, since any key will do for sorting."""
        cnf, ranks = self._cnf, range(len(self.ranks))
        has_rank = [
            [cnf.any_of(f"{name}_rank{rank}", writes[rank :: len(ranks)]) for rank in ranks]
            for name, writes in zip(self.names, self.writes, strict=True)
        ]

        def holds_rank(name: str, held: list[Literal], rank: int) -> Literal:
            ways = [
                cnf.all_of(f"{name}_at_{leaf}", [is_held, has[rank]])
                for leaf, is_held, has in zip(self.names, held, has_rank, strict=True)
            ]
            return cnf.any_of(name, ways)

        return [
            [
                [holds_rank(f"{step.name}_{side}_rank{rank}", held, rank) for rank in ranks]
                for side, held in zip(SIDE_NAMES, sides, strict=True)
            ]
            for step, sides in zip(shape.steps, holds_leaf, strict=True)
        ]
