"""The operands of the `steps` model.

A `Shape` joins them into a tree, `Leaves` say which number each leaf writes, and each operand has
a chain of unary operators, within `Bounds`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from fourops.encoders.clauses import Cnf, Lit, Subtree, label_of
from fourops.models.expression import DecimalNumber, Leaf, Operation, leaf_for
from fourops.models.operators import Law
from fourops.models.puzzle import Hand, Language, Number, Puzzle, is_plain
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget

Holdings = list[list[list[Lit]]]
"""For each step and side, a literal for each thing that may be somewhere in that operand."""

JOIN = "join"
DROP = "drop"
LEFT, RIGHT = 0, 1
SIDE_NAMES = "left", "right"


@dataclass
class NumberedStep:
    name: str
    picks: tuple[list[Lit], ...]
    """For each side, a literal for each operand: the leaves, then the earlier steps."""
    operators: dict[str, Lit]

    def among(self, *operators: str) -> list[Lit]:
        return [self.operators[operator] for operator in operators if operator in self.operators]

    def subtree(self, true: set[Lit], operands: list[Subtree]) -> Subtree:
        picks = [next(filter(true.__contains__, side)) for side in self.picks]
        left, right = (operands[self.picks[side].index(picks[side])] for side in (LEFT, RIGHT))
        operator = next(op for op, literal in self.operators.items() if literal in true)
        literals = [*picks, self.operators[operator], *left.literals, *right.literals]
        if operator == JOIN:
            return Subtree(int(f"{left.expression}{right.expression}"), literals)
        if operator == DROP:
            return Subtree(left.expression, literals)
        return Subtree(Operation(operator, left.expression, right.expression), literals)


class Shape:
    """Numbered steps that form a tree over some leaves, whatever those leaves stand for.

    Operands are numbered from 0: the leaves, and then the steps.
    """

    def __init__(self, cnf: Cnf, leaves: list[str], operators: list[str], budget: Budget) -> None:
        self._cnf = cnf
        self._budget = budget
        self.size = len(leaves)
        self.root = 2 * self.size - 2
        self.operand_names = leaves.copy()
        self.steps = [self._new_step(index, operators) for index in range(self.size - 1)]

    def nested(self, side: int) -> Iterator[tuple[NumberedStep, Lit, int]]:
        """Each (step, the literal that it picks a step on this side, the index of that step)."""
        for step in self.steps:
            for inner, pick in enumerate(step.picks[side][self.size :]):
                yield step, pick, inner

    def form_a_tree(self) -> Holdings:
        """Returns which leaves each side of each step holds."""
        self._use_each_operand_once()
        self._number_steps_in_post_order()
        return self._define_leaves_held()

    def keep_order(self, holds: Holdings, *, skips_none: bool) -> None:
        for step, (left, right) in zip(self.steps, holds, strict=True):
            for low, high in combinations(range(self.size), 2):
                self._cnf.add(-left[high], -right[low], *step.among(DROP))
            if skips_none:
                # Implied, but it saves finding out late that a leaf was skipped.
                for low, high in pairwise(range(self.size)):
                    self._cnf.add(-left[low], left[high], right[high])
                    self._cnf.add(-right[high], right[low], left[low])

    def drop_leaves_last(self) -> None:
        """Unused leaves go in the final steps, in order, so there is one way to leave them."""
        cnf = self._cnf
        for index, step in enumerate(self.steps):
            cnf.add(-step.operators[DROP], *step.picks[RIGHT][: self.size])
            if index:
                cnf.add(-step.operators[DROP], step.picks[LEFT][-1])
        for step, following in pairwise(self.steps):
            drop = step.operators[DROP]
            cnf.add(-drop, following.operators[DROP])
            for low, high in combinations(range(self.size), 2):
                cnf.add(-drop, -step.picks[RIGHT][high], -following.picks[RIGHT][low])

    def _new_step(self, index: int, operators: list[str]) -> NumberedStep:
        cnf, name = self._cnf, f"s{index + 1}"
        picks = tuple(
            [cnf.variable(f"{name}_{side}_{operand}") for operand in self.operand_names]
            for side in SIDE_NAMES
        )
        labels = {op: op if op in (JOIN, DROP) else label_of(op) for op in operators}
        chosen = {op: cnf.variable(f"{name}_{label}") for op, label in labels.items()}
        for options in (*picks, chosen.values()):
            cnf.exactly_one(options)
        self.operand_names.append(name)
        return NumberedStep(name, picks, chosen)

    def _use_each_operand_once(self) -> None:
        for operand in range(self.root):
            self._cnf.exactly_one(
                picks[operand]
                for step in self.steps
                for picks in step.picks
                if operand < len(picks)
            )

    def _number_steps_in_post_order(self) -> None:
        """One numbering for each tree: a step's last sub-step is the step just before it."""
        cnf, n = self._cnf, self.size
        for index, step in enumerate(self.steps):
            left, right = step.picks
            for earlier in range(n, n + index - 1):
                cnf.add(-right[earlier])
                cnf.add(-left[earlier], right[-1])
        for first, second in combinations(range(len(self.steps)), 2):
            for outer, inner in combinations(range(first), 2):
                # `first` spans step `inner`, so no later step can reach it.
                cnf.add(
                    -self.steps[first].picks[LEFT][n + outer],
                    -self.steps[second].picks[LEFT][n + inner],
                )

    def _define_leaves_held(self) -> Holdings:
        cnf, n = self._cnf, self.size
        names = self.operand_names[:n]
        holds: Holdings = []
        for step in self.steps:
            self._budget.check()
            sides = []
            for side_name, picks in zip(SIDE_NAMES, step.picks, strict=True):
                held = [cnf.variable(f"{step.name}_{side_name}_holds_{name}") for name in names]
                for leaf, has in enumerate(held):
                    cnf.add(-picks[leaf], has)
                    cnf.add(-has, picks[leaf], *picks[n:])
                    for pick, (inner_left, inner_right) in zip(picks[n:], holds, strict=True):
                        cnf.add(-pick, -inner_left[leaf], has)
                        cnf.add(-pick, -inner_right[leaf], has)
                        cnf.add(-pick, -has, inner_left[leaf], inner_right[leaf])
                sides.append(held)
            holds.append(sides)
        return holds


# The numbers that a hand can write: given ones, joined ones, and either with a point.

Positions = tuple[int, ...]


class WrittenNumber(NamedTuple):
    leaf: Leaf
    value: Fraction
    positions: Positions
    """The given numbers that it takes. In free order, these are the first copies of equal ones."""


def counts_copies(rules: Rules) -> bool:
    """Whether the `length` of a solution counts its joined copies, and not its written numbers."""
    return rules.use == "repeat" and rules.concat


def possible_lengths(puzzle: Puzzle) -> range:
    """The `length` that a solution may have. It is empty if the rules leave none."""
    rules, size = puzzle.rules, len(puzzle.numbers)
    lengths = rules.lengths or range(1, size + 1)
    least, most = lengths[0], lengths[-1]
    if rules.use != "repeat":
        most = min(most, size)
    if not rules.concat:
        least = max(least, size if rules.use == "all" else len(rules.require))
    if rules.stock is not None and not counts_copies(rules):
        most = min(most, len(rules.stock) + 1)
    return range(least, most + 1)


def _written_numbers(
    numbers: Hand, rules: Rules, lengths: range, budget: Budget
) -> Iterator[WrittenNumber]:
    """Those that may stand in an expression of one of these lengths.

    >>> rules = Rules(concat=True, decimal="point", order="fixed")
    >>> [str(each.leaf) for each in _written_numbers((1, 2), rules, range(1, 3), Budget())]
    ['1', '.1', '12', '.12', '1.2', '2', '.2']
    """
    size = len(numbers)
    longest = size - lengths[0] + 1 if rules.concat else 1
    if counts_copies(rules):
        longest = lengths[-1]
    shortest = size if rules.use == "all" and lengths[-1] == 1 else 1
    for positions in _sequences(numbers, rules, (), longest):
        budget.check()
        if len(positions) >= shortest:
            for leaf, value in _spellings([numbers[p] for p in positions], rules):
                yield WrittenNumber(leaf, value, positions)


def _sequences(numbers: Hand, rules: Rules, start: Positions, longest: int) -> Iterator[Positions]:
    """Each way to write one or more given numbers after `start`."""
    if rules.order == "any":
        first_copies = {numbers[p]: p for p in reversed(range(len(numbers))) if p not in start}
        following = sorted(first_copies.values())
    else:
        following = list(range(start[-1] + 1 if start else 0, len(numbers)))
        if start and rules.use == "all":
            following = following[:1]
    for position in following:
        if is_plain(numbers[position]):
            yield (sequence := (*start, position))
            if len(sequence) < longest:
                yield from _sequences(numbers, rules, sequence, longest)
        elif not start:
            yield (position,)


def _spellings(given: list[int | Fraction], rules: Rules) -> Iterator[tuple[Leaf, Fraction]]:
    if not is_plain(given[0]):
        yield leaf_for(given[0]), Fraction(given[0])
        return
    digits = "".join(map(str, given))
    # A leading 0 is all that may stand before the point.
    longest_whole = 1 if digits[0] == "0" else len(digits)
    if longest_whole == len(digits):
        yield int(digits), Fraction(digits)
    if rules.decimal == "none":
        return
    for cut in range(min(longest_whole + 1, len(digits))):
        whole, decimals = digits[:cut], digits[cut:]
        yield DecimalNumber(whole, decimals), Fraction(int(digits), 10 ** len(decimals))
        if rules.decimal == "repeating":
            value = int(whole or 0) + Fraction(int(decimals), 10 ** len(decimals) - 1)
            yield DecimalNumber(whole, decimals, repeats=True), value


# Which number each leaf writes.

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
        self.writes: list[list[Lit]] = []
        """For each leaf that chooses, a literal for each written number."""

    def choose_numbers(self) -> None:  # noqa: B027
        """Make the variables of `writes`."""

    @abstractmethod
    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Lit], WrittenNumber]]:
        """Each number that the leaf may write, after the literals that say that it does."""

    @abstractmethod
    def largest_values(self) -> Iterator[Fraction]:
        """No leaf adds more weight to an operand than one of these does."""

    @abstractmethod
    def use_the_hand(self, shape: Shape, holds: Holdings) -> Holdings:
        """Obey the rules on which numbers are used. Returns which `ranks` each operand holds."""

    @abstractmethod
    def uses(self, shape: Shape) -> list[Lit]:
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

    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Lit], WrittenNumber]]:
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

    def uses(self, shape: Shape) -> list[Lit]:
        return [-self._is_dropped(shape, leaf) for leaf in range(shape.size)]

    def _is_dropped(self, shape: Shape, leaf: int) -> Lit:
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
        self.written = list(_written_numbers(self._numbers, rules, lengths, budget))
        self.written_names = [f"w{index + 1}" for index in range(len(self.written))]
        self.extra_operators = [DROP] if len(lengths) > 1 or counts_copies(rules) else []
        self.ranks = range(min(len(self.written), _MOST_RANKS))

    def choose_numbers(self) -> None:
        for leaf in self.names:
            self._budget.check()
            self.writes.append([self._cnf.variable(f"{leaf}_{w}") for w in self.written_names])

    def numbers_at(self, leaf: int) -> Iterator[tuple[list[Lit], WrittenNumber]]:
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

    def uses(self, shape: Shape) -> list[Lit]:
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

    def _define_numbers_taken(self, leaf: int) -> dict[int, Lit]:
        """For each position in the hand, whether the leaf takes that given number."""
        self._budget.check()
        picks: dict[int, list[Lit]] = {}
        for pick, number in zip(self.writes[leaf], self.written, strict=True):
            for position in number.positions:
                picks.setdefault(position, []).append(pick)
        name = self.names[leaf]
        return {p: self._cnf.any_of(f"{name}_takes_n{p + 1}", each) for p, each in picks.items()}

    def _count_uses(self, takes: list[dict[int, Lit]]) -> None:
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

        def holds_rank(name: str, held: list[Lit], rank: int) -> Lit:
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


# How far exponents, factorials and nested roots can go. These bounds lose no solution.
#
# The *weight* of p/q in lowest terms is |p| + q, and its *height* is the larger of the two. Only 0,
# 1 and -1 have height 1, and the n-th power of a fraction has the n-th power of its height.
# docs/encoding.md gives the whole argument.

Table = dict[int, int]
"""What a function makes of each argument."""

FACTORIAL_STRIDES = {"factorial": 1, "double-factorial": 2}
"""How far apart the factors of each kind are. No result above 1 may be a square."""


def weights_are_bounded(language: Language) -> bool:
    return all(Law.SLOW_GROWTH in op.laws or op.is_bounded for op in language.binary)


def weight_bits(value: Fraction) -> int:
    """The least b from 1 such that its weight is at most 2^b. Its height is then below 2^b."""
    return max(abs(value.numerator) + value.denominator - 1, 1).bit_length()


def most_roots(bits: int) -> int:
    """How many square roots can nest on a value whose height is below 2^bits.

    >>> most_roots(weight_bits(Fraction(15))), most_roots(weight_bits(Fraction(16)))
    (1, 2)
    """
    return max((bits - 1).bit_length() - 1, 0)


class Bounds:
    """`bits` and `most_roots` hold only where `weights_are_bounded`."""

    def __init__(self, language: Language, leaves: Iterable[Fraction], size: int) -> None:
        rules = language.rules
        limit = 10**rules.magnitude
        self.largest_exponent = (limit - 1).bit_length() - 1
        """On a base of height 2 or more, a larger numerator goes past the magnitude."""
        self.factorials = _nested_factorials(rules.unary_names, limit)
        """For each depth of nesting, a table for each kind of factorial that can stand there."""
        results = [max(table.values()) for tables in self.factorials for table in tables.values()]
        of_factorial = max(results, default=0).bit_length()
        of_power = (2 * limit).bit_length() if any(op.is_bounded for op in language.binary) else 0
        self._bare_bits = {1: max(map(weight_bits, leaves), default=1)}
        self.bits = {1: max(self._bare_bits[1], of_factorial)}
        """By its count of leaves, the `weight_bits` of an operand after its unary operators."""
        for numbers in range(2, size + 1):
            of_step = max(self.bits[cut] + self.bits[numbers - cut] for cut in range(1, numbers))
            self._bare_bits[numbers] = max(of_step, of_power)
            self.bits[numbers] = max(self._bare_bits[numbers], of_factorial)

    def most_roots(self, numbers: int) -> int:
        return most_roots(self._bare_bits[numbers])


def _nested_factorials(names: Iterable[str], limit: int) -> list[dict[str, Table]]:
    """
    >>> _nested_factorials(["factorial", "double-factorial"], 100)[1]
    {'double-factorial': {6: 48}}
    """
    tables = {n: _factorials(FACTORIAL_STRIDES[n], limit) for n in names if n in FACTORIAL_STRIDES}
    layers = []
    while tables:
        layers.append(tables)
        made = {value for table in tables.values() for value in table.values()}
        tables = {
            name: following
            for name, table in layers[0].items()
            if (following := {n: value for n, value in table.items() if n in made})
        }
    return layers


def _factorials(stride: int, limit: int) -> Table:
    """Those below the limit that change their argument."""
    products = {0: 1}
    while (product := len(products) * products.get(len(products) - stride, 1)) < limit:
        products[len(products)] = product
    return {n: product for n, product in products.items() if product != n}


# The unary operators that may stand on an operand.
#
# Every chain of them that the rules allow is: a minus, square roots, factorials of either kind, and
# a minus, each optional. docs/encoding.md says why.


class Nest(NamedTuple):
    """A unary operator that may be applied several times over."""

    operator: str
    name: str
    times: list[Lit]
    """Whether it is applied at least once, at least twice, and so on."""
    table: Table | None = None
    """For a factorial: what it makes of each argument that it can have here."""

    def unless_applied(self, times: int) -> list[Lit]:
        """One of these is true unless it is applied just so often."""
        return ([-self.times[times - 1]] if times else []) + self.times[times : times + 1]


def new_chain(
    cnf: Cnf, name: str, rules: Rules, bounds: Bounds, *, numbers: int, has_minus: bool
) -> list[Nest]:
    """From the inside out, for an operand of so many numbers. `has_minus` is for the first."""

    def nest(operator: str, label: str, table: Table | None = None) -> Nest:
        return Nest(operator, f"{name}_{label}", [cnf.variable(f"{name}_{label}")], table)

    first = [nest("minus", "negated")] if has_minus else []
    functions = []
    if "sqrt" in rules.unary_names and (most := bounds.most_roots(numbers)):
        times = [cnf.variable(f"{name}_sqrt{count + 1}") for count in range(most)]
        cnf.clauses.extend((fewer, -more) for fewer, more in pairwise(times))
        functions.append(Nest("sqrt", f"{name}_sqrt", times))
    inner: list[Lit] = []
    for depth, tables in enumerate(bounds.factorials, 1):
        layer = [nest(op, f"{op.replace('-', '_')}{depth}", table) for op, table in tables.items()]
        applies = [each.times[0] for each in layer]
        cnf.at_most_one(applies)
        if inner:
            cnf.clauses.extend((-literal, *inner) for literal in applies)
        functions, inner = functions + layer, applies
    # A root or a factorial is positive, so a floor on steps leaves it no minus.
    if not (functions and "minus" in rules.unary_names and rules.least_step is None):
        return first + functions
    last = nest("minus", "outer_minus")
    cnf.add(-last.times[0], *(function.times[0] for function in functions))
    return [*first, *functions, last]
