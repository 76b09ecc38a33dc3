"""A puzzle's clauses, in the model that its options ask for or that suits it.

What suits it is told from estimates of each model's size, without building either.
"""

from collections.abc import Callable, Iterator
from math import comb, factorial, isqrt, perm, prod

from fourops.encoders.clauses import Choices, may_rearrange, most_brackets
from fourops.encoders.options import Options
from fourops.encoders.parts import (
    PartChoices,
    break_part_symmetries,
    directed_operators,
    has_part_symmetries,
)
from fourops.encoders.parts_lemmas import PartLemmas, is_small
from fourops.encoders.residues import useful_primes
from fourops.encoders.steps import StepChoices, break_step_symmetries
from fourops.encoders.steps_lemmas import StepLemmas, has_lemmas
from fourops.encoders.steps_operands import (
    FACTORIAL_STRIDES,
    counts_copies,
    leaves_are_open,
    possible_lengths,
)
from fourops.models.operators import FOUR_OPERATORS, POWER, Law
from fourops.models.puzzle import Puzzle, Support, are_plain
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

SUPPORT = Support(
    operators="+-*/^",
    rules=Support().rules
    | {"unary", "magnitude", "decimal", "require", "length"}
    | {"left_to_right", "stock", "max_brackets"},
    repeats=True,
    rational_numbers=True,
    unary=frozenset(("minus", "sqrt", *FACTORIAL_STRIDES)),
    joined_repeats=True,
)
"""What the encoders have lemmas for. The choices alone can spell any binary operator."""
_PARTS_SUPPORT = Support(
    rules=frozenset(("use", "order", "steps", "ops", "concat", "negation", "require", "length"))
    | {"left_to_right", "stock", "max_brackets"},
    rational_numbers=True,
)

_MOST_SPLITS = 10_000
_MOST_RESIDUE_STEPS = 10_000_000
_SLOW_RESIDUE_STEPS = 1_100_000
_PRIMES_FOR_PARTS = 2
_LEAST_PRIME_FOR_PARTS = 29
_LEAST_PRIME_FOR_STEPS = 11
# In the steps model each prime slows every conflict, so beyond the first few another is added only
# when the count of wrong trees that got past them reaches one of these.
_MISSES_FOR_ANOTHER_PRIME = (10, 30, 500)


class Formula:
    """The choices come first, so their numbering does not depend on the lemmas.

    >>> from fractions import Fraction
    >>> from fourops.models.rules import Rules
    >>> formula = Formula(Puzzle((2, 3, 4), Fraction(14), Rules()), None, Options(), Budget())
    >>> formula.statistics()["parts"], formula.primes
    (7, [29, 31])
    """

    choices: Choices
    _add_lemmas: Callable[[int], None]

    def __init__(
        self,
        puzzle: Puzzle,
        distinct: Distinct | None,
        options: Options,
        budget: Budget,
        *,
        primes_for_steps: int = 2,
        lengths: range | None = None,
        numbers: int | None = None,
    ) -> None:
        """It holds only the trees of such `lengths`, and of just so many given `numbers`."""
        self.options = options
        self.primes: list[int] = []
        self.near_misses = 0
        self._keep_every_tree = distinct == "written" or not options.symmetry
        self._has_lemmas = options.lemmas and has_lemmas(puzzle.language)
        self.is_by_parts = uses_parts(puzzle, distinct, options)
        self.model_name = "parts" if self.is_by_parts else "steps"
        if self.is_by_parts:
            self._by_parts(puzzle, budget)
        else:
            self._by_steps(puzzle, lengths or possible_lengths(puzzle), budget)
        self.cnf = self.choices.cnf
        if numbers is not None:
            self.choices.require_numbers(numbers)
        if self._has_lemmas:
            for _ in range(_PRIMES_FOR_PARTS if self.is_by_parts else primes_for_steps):
                self._add_prime()

    def note_near_miss(self) -> None:
        """A wrong tree got past the lemmas. If many do, clauses are added."""
        self.near_misses += 1
        if self.near_misses in _MISSES_FOR_ANOTHER_PRIME and self.primes and not self.is_by_parts:
            self._add_prime()

    def statistics(self) -> dict[str, float]:
        """The first name is that of the model."""
        choices = self.choices
        size = len(choices.parts) if isinstance(choices, PartChoices) else choices.size - 1
        return {
            self.model_name: size,
            "variables": len(self.cnf.names),
            "clauses": len(self.cnf.clauses),
        }

    def _add_prime(self) -> None:
        prime = next(self._unused_primes)
        self._add_lemmas(prime)
        self.primes.append(prime)

    def _by_parts(self, puzzle: Puzzle, budget: Budget) -> None:
        self._keep_every_tree |= not has_part_symmetries(puzzle)
        operators = directed_operators(puzzle, keep_every_tree=self._keep_every_tree)
        in_turn = self.options.symmetry and puzzle.rules.order == "any"
        self.choices = choices = PartChoices(puzzle, operators, budget, equals_in_turn=in_turn)
        if not self._keep_every_tree:
            break_part_symmetries(choices)
        if self._has_lemmas:
            self._add_lemmas = PartLemmas(choices, budget).add
            self._unused_primes = useful_primes(puzzle, _PartSizes(puzzle).least_prime)

    def _by_steps(self, puzzle: Puzzle, lengths: range, budget: Budget) -> None:
        self.choices = choices = StepChoices(puzzle, lengths, budget)
        if self.options.symmetry:
            break_step_symmetries(choices, keep_every_tree=self._keep_every_tree)
        if self._has_lemmas:
            self._add_lemmas = StepLemmas(choices).add
            self._unused_primes = useful_primes(puzzle, _LEAST_PRIME_FOR_STEPS)


def formulas_in_turn(
    puzzle: Puzzle,
    distinct: Distinct | None,
    options: Options,
    budget: Budget,
    numbers: int | None = None,
    primes_for_steps: int = 2,
) -> Iterator[Formula]:
    """Formulas that together hold every solution, the shortest first. Each is built when it is due.

    Where the leaves are open, a formula for each length is far easier than one for all.
    """
    lengths = possible_lengths(puzzle)
    turns = [lengths]
    if lengths and leaves_are_open(puzzle.rules):
        turns = [range(length, length + 1) for length in lengths]
    if numbers is not None and puzzle.rules.use == "repeat":
        turns = [range(numbers, numbers + 1)]
    for turn in turns:
        yield Formula(
            puzzle,
            distinct,
            options,
            budget,
            primes_for_steps=primes_for_steps,
            lengths=turn,
            numbers=numbers,
        )


def primes_without_reals(puzzle: Puzzle) -> int:
    """For `steps`, where no solver judges the trees. A near miss costs only a re-check."""
    language, size = puzzle.language, len(puzzle.numbers)
    has_few_trees = language.has_only(FOUR_OPERATORS) and language.has_plain_numbers
    if puzzle.rules.use == "repeat" or not has_few_trees:
        return 3
    return 1 if size <= 4 else 2 if size <= 6 else 3


def uses_parts(
    puzzle: Puzzle,
    distinct: Distinct | None = None,
    options: Options = Options(),  # noqa: B008
) -> bool:
    """`steps` takes whatever `parts` declines: some rules, and sizes that it cannot build."""
    rules = puzzle.rules
    if options.model == "steps" or _PARTS_SUPPORT.lacks(rules) or (rules.concat and rules.length):
        return False
    # A leading minus leaves `parts` every twin in free order, and a solver would list them all.
    has_twins = rules.negation and rules.order == "any" and distinct not in (None, "written")
    if has_twins and options.model == "auto":
        return False
    if puzzle.rules.whole and not are_plain(puzzle.numbers):
        return False
    sizes = _PartSizes(puzzle)
    return sizes.splits <= _MOST_SPLITS and sizes.residue_steps <= _MOST_RESIDUE_STEPS


def is_slow_to_build(puzzle: Puzzle) -> bool:
    """Whether `parts` takes the puzzle, but needs a second or more to write its lemmas."""
    return uses_parts(puzzle) and _PartSizes(puzzle).residue_steps > _SLOW_RESIDUE_STEPS


class _PartSizes:
    """How large the `parts` model would be, told from the sizes of its parts alone.

    The estimates are from above: they take no account of equal numbers or of rearranged chains.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self._rules = puzzle.rules
        self._size = len(puzzle.numbers)
        self._operators = len(directed_operators(puzzle, keep_every_tree=False))
        self._trees = {1: 1}
        for size in range(2, self._size + 1):
            self._trees[size] = self._joined(size) + sum(
                self._moves(size, smaller) * self._trees[smaller] * self._trees[size - smaller]
                for smaller in range(1, size // 2 + 1)
            )

    @property
    def least_prime(self) -> int:
        """Two primes this large leave about one wrong tree, and either alone leaves many."""
        return max(isqrt(self._trees[self._size]), _LEAST_PRIME_FOR_PARTS)

    @property
    def splits(self) -> int:
        return sum(
            self._parts(size) * self._moves(size, smaller) // self._operators
            for size in range(2, self._size + 1)
            for smaller in range(1, size // 2 + 1)
        )

    @property
    def residue_steps(self) -> int:
        """How many single steps the lemmas of one prime take to write."""
        prime, total = self.least_prime, 0
        values = {size: min(trees, prime) for size, trees in self._trees.items()}
        needs = dict.fromkeys(values, 0) | {self._size: 2}
        for size in range(self._size, 1, -1):
            for smaller in range(1, size // 2 + 1):
                other = size - smaller
                steps = self._parts(size) * self._moves(size, smaller) * values[smaller]
                if is_small(other, self._size):
                    total += steps * values[other]
                else:
                    steps *= min(needs[size], prime)
                    needs[other] += steps // self._parts(other)
                    total += steps
        return total

    def _joined(self, size: int) -> int:
        """The numbers that one part can write."""
        if not self._rules.concat:
            return 0
        return 1 if self._rules.order == "fixed" else factorial(size)

    def _parts(self, size: int) -> int:
        are_spans = self._rules.order == "fixed" and self._rules.use == "all"
        return self._size - size + 1 if are_spans else comb(self._size, size)

    def _moves(self, size: int, smaller: int) -> int:
        """The splits of one part whose smaller side has this size, times the operators."""
        sides = 2 if self._rules.order == "fixed" else comb(size, smaller)
        return self._operators * (sides // 2 if 2 * smaller == size else sides)


# Roughly how much work it takes to refute a puzzle on `steps`.
#
# The solver's time grows with the count of trees. The weights are fitted to z3's times.

_UNARY_WEIGHTS = {"minus": 2.0, "sqrt": 1.9}
"""For each number and each step."""
_FACTORIAL_WEIGHT = 1.6
_POINTS_FOR_A_DIGIT = {"none": 0, "point": 1, "repeating": 2}
_POWER_WEIGHT_FOR_A_DIGIT = 2
_WEIGHT_WITHOUT_TWINS = 6
"""Elsewhere, symmetry breaking leaves out most of the trees that are counted."""


def weighted_trees(puzzle: Puzzle) -> float:
    rules = puzzle.rules
    chains = prod(_UNARY_WEIGHTS.get(name, _FACTORIAL_WEIGHT) for name in rules.unary_names)
    is_one_shape = rules.left_to_right or most_brackets(rules) == 0
    total = 0.0
    lengths = possible_lengths(puzzle)
    for length in range(1, lengths.stop) if counts_copies(rules) else lengths:
        steps = length - 1
        shapes = 1 if is_one_shape else comb(2 * steps, steps) // length
        operators = len(rules.ops) ** steps
        if rules.stock is not None:
            operators = min(operators, perm(len(rules.stock), steps))
        total += _lines(puzzle, length) * shapes * operators * chains ** (length + steps)
    if POWER in rules.ops:
        total *= _POWER_WEIGHT_FOR_A_DIGIT * max(rules.magnitude, 18)
    if is_one_shape or not may_rearrange(puzzle, Law.REGROUPS):
        total *= _WEIGHT_WITHOUT_TWINS
    return total * (1 + rules.negation)


def _lines(puzzle: Puzzle, length: int) -> float:
    """The sequences of so many written numbers."""
    rules, size, different = puzzle.rules, len(puzzle.numbers), len(set(puzzle.numbers))
    digits = len("".join(map(str, puzzle.numbers))) / size
    most = possible_lengths(puzzle).stop - 1 if counts_copies(rules) else size
    total = 0.0
    for used in range(length, (most if rules.concat else length) + 1):
        if rules.use == "all" and used < size:
            continue
        orders = comb(size, used) if rules.order == "fixed" else different**used
        if rules.order == "any" and rules.use != "repeat":
            orders = min(orders, perm(size, used))
        spellings = 1 + _POINTS_FOR_A_DIGIT[rules.decimal] * digits * used / length
        total += orders * comb(used - 1, length - 1) * spellings**length
    return total
