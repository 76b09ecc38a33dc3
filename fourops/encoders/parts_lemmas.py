"""Residue lemmas of the `parts` model: what each node of a solution is, modulo a prime.

A small part, of at most half the numbers, has a literal "has residue r", implied forwards by its
choices. A large part has "needs residue r", implied backwards from the target. A node has exactly
one of its literals true. Each clause states one step on residues, and loses no solution.

The primes are kept so small that each alone admits many trees. The solver ties them together,
through the choices that they share.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from fourops.encoders.clauses import Lit
from fourops.encoders.parts import Directed, Part, PartChoices, Split
from fourops.encoders.residues import Residue, Residues
from fourops.models.operators import OperatorTable
from fourops.runtime.budget import Budget

_DIVIDES = OperatorTable("the residue lemmas", {"+": False, "-": False, "*": False, "/": True})

_Pairs = dict[Residue, list[Residue]]
"""For each residue of a move's smaller side, some residues of its other side."""


class _Bound(NamedTuple):
    """Neither the numerator, whatever its sign, nor the denominator is larger in lowest terms."""

    numerator: int
    denominator: int = 1


class _Move(NamedTuple):
    """A split together with an operator."""

    literal: Lit
    operator: str
    smaller: Part
    other: Part
    smaller_is_left: bool
    bound: _Bound


class PartLemmas:
    """What the lemmas of all primes share."""

    def __init__(self, choices: PartChoices, budget: Budget) -> None:
        self.choices = choices
        self.budget = budget
        self.bounds = Bounds(choices)
        self.moves = {part: list(self._moves_of(part)) for part in choices.parts}

    def add(self, prime: int) -> None:
        _ModuloPrime(self, prime).add()

    def _moves_of(self, part: Part) -> Iterator[_Move]:
        self.budget.check()
        cnf = self.choices.cnf
        for split in part.splits:
            for directed, chosen in part.operators.items():
                name = cnf.name(split.literal) + cnf.name(chosen).removeprefix(part.name)
                literal = cnf.all_of(name, [split.literal, chosen])
                left, right = split.operands(directed)
                in_order = len(left.positions) <= len(right.positions)
                smaller, other = (left, right) if in_order else (right, left)
                bound = self.bounds.of_step(split, directed)
                yield _Move(literal, directed.operator, smaller, other, in_order, bound)


def is_small(size: int, hand_size: int) -> bool:
    return size <= max(hand_size // 2, 1)


class _ModuloPrime:
    def __init__(self, shared: PartLemmas, prime: int) -> None:
        self._choices = shared.choices
        self._cnf = shared.choices.cnf
        self._check_budget = shared.budget.check
        self._bounds = shared.bounds.of_part
        self._moves = shared.moves
        self._residues = Residues(prime)
        self._literals: dict[Part, dict[Residue, Lit]] = {p: {} for p in shared.choices.parts}
        self._row = cache(self._new_row)
        self._can_have = cache(self._residue_test)

    def add(self) -> None:
        parts = self._choices.parts
        for part in filter(self._is_small, parts):
            self._define_has(part)
        self._aim_at_target()
        for part in reversed(parts):
            if not self._is_small(part) and self._literals[part]:
                self._pass_needs_on(part)
        # The cache refers to this object, so its rows would wait for the garbage collector.
        self._row.cache_clear()

    def _is_small(self, part: Part) -> bool:
        return is_small(len(part.positions), self._choices.size)

    def _literal(self, part: Part, residue: Residue) -> Lit:
        literals, residues = self._literals[part], self._residues
        if residue not in literals:
            verb = "has" if self._is_small(part) else "needs"
            name = f"{part.name}_{verb}_{residues.label(residue)}_mod{residues.prime}"
            literals[residue] = self._cnf.variable(name)
        return literals[residue]

    def _define_has(self, part: Part) -> None:
        supports = self._leaves_by_residue(part)
        if not part.chooses:
            self._literals[part] = dict.fromkeys(supports, part.node)
            return
        for residue, leaves in supports.items():
            has = self._literal(part, residue)
            self._cnf.clauses.extend((-leaf, has) for leaf in leaves)
        for move in self._moves[part]:
            firsts, seconds = self._literals[move.smaller], self._literals[move.other]
            for result, pairs in self._pairs_for(move, self._results(move)).items():
                has = self._literal(part, result)
                self._cnf.clauses.extend(
                    (-move.literal, -firsts[first], -seconds[second], has)
                    for first, partners in pairs.items()
                    for second in partners
                )
                self._require_one_pair(has, move, pairs)
                supports[result].append(move.literal)
        self._cnf.add(-part.node, *self._literals[part].values())
        self._require_a_move(part, supports)

    def _leaves_by_residue(self, part: Part) -> dict[Residue, list[Lit]]:
        leaves: dict[Residue, list[Lit]] = defaultdict(list)
        for literal, _, value in part.leaves:
            leaves[self._residues.of(*value.as_integer_ratio())].append(literal)
        return leaves

    def _aim_at_target(self) -> None:
        choices, residues = self._choices, self._residues
        for target, unless in choices.root_values():
            wanted = residues.of(*target.as_integer_ratio())
            for part, root in choices.roots.items():
                if self._is_small(part):
                    has = self._literals[part]
                    met = [has[residue] for residue in (wanted, residues.any) if residue in has]
                else:
                    met = [self._literal(part, wanted)] if self._can_have(part)(wanted) else []
                self._cnf.add(-root, *unless, *met)

    def _pass_needs_on(self, part: Part) -> None:
        needs = self._literals[part]
        leaves = self._leaves_by_residue(part)
        leaves[self._residues.any] = [leaf.literal for leaf in part.leaves]
        supports = {need: leaves[need] for need in needs}
        for move in self._moves[part]:
            self._check_budget()
            step = self._meet_needs if self._is_small(move.other) else self._step_backwards
            for need in step(move, needs):
                supports[need].append(move.literal)
        self._require_a_move(part, supports)
        self._cnf.at_most_one_of_many(
            f"{part.name}_mod{self._residues.prime}", list(needs.values())
        )

    def _meet_needs(self, move: _Move, needs: dict[Residue, Lit]) -> Iterator[Residue]:
        """For a move with two small sides. Yields the needs that it can meet."""
        anything = self._residues.any
        results = self._pairs_for(move, {anything, *needs})
        undefined = results.pop(anything, {})
        for need in needs if undefined else results:
            if need != anything:
                pairs = results.get(need, {})
                if undefined:
                    pairs = {a: pairs.get(a, []) + undefined.get(a, []) for a in pairs | undefined}
                self._require_one_pair(needs[need], move, pairs)
                yield need
        if anything in needs:
            yield anything

    def _step_backwards(self, move: _Move, needs: dict[Residue, Lit]) -> Iterator[Residue]:
        """For a move with a large side, which gets needs in turn. Yields those that it may meet."""
        allowed, can_have = self._range_test(move.bound), self._can_have(move.other)
        zero_is_barred = self._bars_zero(move, smaller=False)
        wanted = list(filter(allowed, needs))
        supports: dict[Residue, list[Lit]] = defaultdict(list)
        for known, has in self._operands(move, smaller=True).items():
            operands = self._residues.operands(
                move.operator, known, wanted, known_is_left=move.smaller_is_left
            )
            for need, operand in zip(wanted, operands, strict=True):
                if can_have(operand) and (operand or not zero_is_barred):
                    passed_on = self._literal(move.other, operand)
                    self._cnf.add(-needs[need], -move.literal, -has, passed_on)
                    supports[need].append(has)
        for need, literals in supports.items():
            if move.smaller.chooses:
                self._cnf.add(-needs[need], -move.literal, *literals)
            yield need

    def _pairs_for(self, move: _Move, wanted: set[Residue]) -> dict[Residue, _Pairs]:
        """For each wanted residue that a move with two small sides gives, the operands that do."""
        residues, seconds = self._residues, self._operands(move, smaller=False)
        allowed = self._range_test(move.bound)
        wants_few = len(wanted) < len(seconds) and residues.any not in seconds
        found: dict[Residue, _Pairs] = {}
        for first in self._operands(move, smaller=True):
            # With such an operand the step is one-to-one, so it may as well be worked backwards.
            if wants_few and 0 < first < residues.infinity:
                side = move.smaller_is_left
                partners = residues.operands(move.operator, first, wanted, known_is_left=side)
                steps = zip(partners, wanted, strict=True)
            elif not wanted.isdisjoint(results := self._row(move, first)):
                steps = zip(seconds, results, strict=True)
            else:
                continue
            for second, result in steps:
                if second in seconds and result in wanted and allowed(result):
                    found.setdefault(result, {}).setdefault(first, []).append(second)
        return found

    def _new_row(self, move: _Move, first: Residue) -> list[Residue]:
        """What the move makes of this residue of the smaller side, and each of the other's."""
        self._check_budget()
        seconds, side = self._operands(move, smaller=False), move.smaller_is_left
        return self._residues.results(move.operator, first, seconds, known_is_left=side)

    def _results(self, move: _Move) -> set[Residue]:
        rows = (self._row(move, first) for first in self._operands(move, smaller=True))
        return set(filter(self._range_test(move.bound), set().union(*rows)))

    def _require_one_pair(self, literal: Lit, move: _Move, pairs: _Pairs) -> None:
        firsts, seconds = self._literals[move.smaller], self._literals[move.other]
        unless = -literal, -move.literal
        if move.smaller.chooses:
            self._cnf.add(*unless, *(firsts[first] for first in pairs))
        if move.other.chooses:
            for first, partners in pairs.items():
                known = [-firsts[first]] if len(pairs) > 1 else []
                self._cnf.add(*unless, *known, *(seconds[second] for second in partners))

    def _require_a_move(self, part: Part, supports: dict[Residue, list[Lit]]) -> None:
        for residue, moves in supports.items():
            self._cnf.add(-self._literals[part][residue], *moves)

    def _operands(self, move: _Move, *, smaller: bool) -> dict[Residue, Lit]:
        has = self._literals[move.smaller if smaller else move.other]
        if 0 in has and self._bars_zero(move, smaller=smaller):
            return {residue: literal for residue, literal in has.items() if residue}
        return has

    def _bars_zero(self, move: _Move, *, smaller: bool) -> bool:
        """Whether this side is a divisor so small that its residue is 0 only if it is 0."""
        side = move.smaller if smaller else move.other
        is_divisor = _DIVIDES[move.operator] and smaller != move.smaller_is_left
        return is_divisor and self._bounds[side].numerator < self._residues.prime

    def _range_test(self, bound: _Bound) -> Callable[[Residue], bool]:
        """Whether a step that obeys the rules and this bound can have a given residue."""
        rules, prime, most = self._choices.rules, self._residues.prime, bound.numerator
        if not rules.whole:
            return lambda residue: residue != prime or bound.denominator >= prime
        least = -most if rules.least_step is None else rules.least_step
        return lambda residue: (
            residue > prime or (residue < prime and (residue - least) % prime <= most - least)
        )

    def _residue_test(self, part: Part) -> Callable[[Residue], bool]:
        """Whether a large part can have a given residue, as far as one step can tell."""
        moves, anything = self._moves[part], self._residues.any
        if all(self._is_small(move.other) for move in moves):
            results = set(self._leaves_by_residue(part)).union(*map(self._results, moves))
            if anything not in results:
                return (results | {anything}).__contains__
        return self._range_test(self._bounds[part])


# How large a part's value can be. Below the prime, a residue says what the value is like.
#
# Where steps must be whole, the given numbers are whole and not negative.

_Rule = Callable[[int, int, int, int], tuple[int, int]]

_FRACTIONS: OperatorTable[_Rule] = OperatorTable(
    "the bounds",
    {
        "+": lambda a, b, c, d: (a * d + c * b, b * d),
        "-": lambda a, b, c, d: (a * d + c * b, b * d),
        "*": lambda a, b, c, d: (a * c, b * d),
        "/": lambda a, b, c, d: (a * d, b * max(c, 1)),
    },
)
_INTEGERS = OperatorTable("the bounds", _FRACTIONS | {"/": lambda a, b, c, d: (a, 1)})
_NATURALS = OperatorTable("the bounds", _INTEGERS | {"-": lambda a, b, c, d: (a, 1)})


class Bounds:
    def __init__(self, choices: PartChoices) -> None:
        rules = choices.rules
        self._rules = _FRACTIONS
        if rules.whole:
            self._rules = _INTEGERS if rules.least_step is None else _NATURALS
        self.of_part: dict[Part, _Bound] = {}
        for part in choices.parts:
            ways = [self.of_step(split, each) for split in part.splits for each in part.operators]
            ways += (_Bound(*map(abs, leaf.value.as_integer_ratio())) for leaf in part.leaves)
            self.of_part[part] = _Bound(*map(max, zip(*ways, strict=True)))

    def of_step(self, split: Split, directed: Directed) -> _Bound:
        left, right = split.operands(directed)
        return _Bound(*self._rules[directed.operator](*self.of_part[left], *self.of_part[right]))
