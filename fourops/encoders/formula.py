"""A puzzle's clauses, in the model that its options ask for or that suits it."""

from collections.abc import Callable, Iterator

from fourops.encoders.clauses import Choices
from fourops.encoders.options import Options
from fourops.encoders.parts import (
    PartChoices,
    break_part_symmetries,
    directed_operators,
    has_part_symmetries,
)
from fourops.encoders.parts_lemmas import PartLemmas, PartSizes
from fourops.encoders.residues import useful_primes
from fourops.encoders.steps import StepChoices, break_step_symmetries
from fourops.encoders.steps_lemmas import StepLemmas, has_lemmas
from fourops.encoders.steps_operands import FACTORIAL_STRIDES, leaves_are_open, possible_lengths
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Puzzle, Support, are_plain
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

SUPPORT = Support(
    operators="+-*/^",
    rules=frozenset(("use", "order", "steps", "ops", "brackets", "concat", "negation"))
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
            self._unused_primes = useful_primes(puzzle, _sizes(puzzle).least_prime)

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
    sizes = _sizes(puzzle)
    return sizes.splits <= _MOST_SPLITS and sizes.residue_steps <= _MOST_RESIDUE_STEPS


def is_slow_to_build(puzzle: Puzzle) -> bool:
    """Whether `parts` takes the puzzle, but needs a second or more to write its lemmas."""
    return uses_parts(puzzle) and _sizes(puzzle).residue_steps > _SLOW_RESIDUE_STEPS


def _sizes(puzzle: Puzzle) -> PartSizes:
    return PartSizes(puzzle, len(directed_operators(puzzle, keep_every_tree=False)))
