"""The `steps` model under the wider rules: its leaves are places, and each writes a number.

The places stand in the order of the text. Each picks a written number, and counts of the given
numbers that those take say how often each may be used. So joining, points, repeats and unused
numbers need no steps. Where the tree may be shorter than its places, DROP steps take the last ones.

Each place and each step may carry unary operators. Every chain of those that the rules allow is:
a minus, square roots, factorials, a minus, each optional. Roots and factorials are positive, so a
minus among them would end the chain; and no factorial from 2! on is a square.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from fourops.encoders.choices import Subtree
from fourops.encoders.cnf import Literal
from fourops.encoders.spelling import Edge, Node, limit_spelling, limits_spelling
from fourops.encoders.steps.bounds import FunctionBounds, height_bits, most_roots
from fourops.encoders.steps.shape import DROP, LEFT, RIGHT, SIDE_NAMES, Holdings, StepShape
from fourops.encoders.written_numbers import written_numbers
from fourops.models.expression import apply_unary
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget

_MOST_RANKS = 12


class Nest(NamedTuple):
    """A unary operator that may be applied several times over."""

    operator: str
    name: str
    times: list[Literal]
    """Whether it is applied at least once, at least twice, and so on."""

    def unless_applied(self, times: int) -> list[Literal]:
        """One of these is true unless it is applied just so often."""
        return ([-self.times[times - 1]] if times else []) + self.times[times : times + 1]


class PlaceChoices(StepShape):
    def __init__(self, puzzle: Puzzle, lengths: range, budget: Budget) -> None:
        """The tree writes a count of numbers that is in `lengths`."""
        is_possible, lengths = bool(lengths), lengths or range(1, 2)
        places = [f"p{index + 1}" for index in range(lengths[-1])]
        super().__init__(puzzle, places, budget, joins=False, drops=len(lengths) > 1)
        cnf, rules = self.cnf, self.rules
        self.written = list(written_numbers(self.numbers, rules, lengths, budget))
        self.names = [f"w{index + 1}" for index in range(len(self.written))]
        self.bounds = FunctionBounds(rules, (number.value for number in self.written), self.size)
        self.writes = [self._new_place(place) for place in places]
        """For each place, a literal for each written number."""
        self.chains = [self._new_chain(operand) for operand in range(self.root + 1)]
        """For each operand, its unary operators from the inside out."""
        self.decisions = list(range(1, len(cnf.names) + 1))

        if not is_possible:
            cnf.add()
        self._use_each_operand_once()
        self._number_steps_in_post_order()
        holds_place = self._define_numbers_held()
        self._keep_order(holds_place, skips_none=True)
        self._fill_places(lengths[0])
        self._use_given_numbers()
        for place in range(self.size):
            self._fit_chain_to_number(place)
        for step, chain in zip(self.steps, self.chains[self.size :], strict=True):
            step.wrapped = [nest.times[0] for nest in chain]
        self.ranks = range(min(len(self.written), _MOST_RANKS))
        self.holds = self._define_ranks_held(holds_place)
        self.leads = self._define_lead(holds_place)
        if limits_spelling(rules):
            limit_spelling(cnf, self._nodes(), rules, budget)

    @property
    def legend(self) -> Iterator[tuple[str, object]]:
        return zip(self.names, (number.leaf for number in self.written), strict=True)

    @property
    def signs(self) -> dict[int, Literal]:
        """Only the minus that stands right on the number or the step."""
        return {
            operand: chain[0].times[0]
            for operand, chain in enumerate(self.chains)
            if chain and chain[0].operator == "minus"
        }

    def most_numbers(self, operand: int) -> int:
        """How many written numbers it can hold."""
        return max(operand - self.size + 2, 1)

    def chosen(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        literals = self._chosen_by_steps(is_true)
        dropped = sum(drop in literals for step in self.steps for drop in step.among(DROP))
        literals += [next(filter(is_true, each)) for each in self.writes[: self.size - dropped]]
        for nest in (nest for chain in self.chains for nest in chain):
            for applies in nest.times:
                literals.append(applies if is_true(applies) else -applies)
                if literals[-1] < 0:
                    break
        return literals

    def subtrees(self, chosen: list[Literal]) -> list[Subtree]:
        true = set(chosen)
        found: list[Subtree] = []
        operands: list[Subtree] = []

        def add(bare: Subtree) -> None:
            found.append(bare)
            expression, literals = bare
            for nest in self.chains[len(operands)]:
                for applies in nest.times:
                    if applies not in true:
                        literals = [*literals, -applies]
                        break
                    expression = apply_unary(nest.operator, expression)
                    found.append(Subtree(expression, literals := [*literals, applies]))
            operands.append(Subtree(expression, literals))

        for writes in self.writes:
            if (pick := next(filter(true.__contains__, writes), None)) is None:
                # An empty place, which a DROP step takes.
                operands.append(operands[0]._replace(literals=[]))
            else:
                add(Subtree(self.written[writes.index(pick)].leaf, [pick]))
        for step in self.steps:
            add(step.subtree(true, operands))
        return found

    def _new_place(self, place: str) -> list[Literal]:
        self.budget.check()
        return [self.cnf.variable(f"{place}_{name}") for name in self.names]

    def _new_chain(self, operand: int) -> list[Nest]:
        rules, cnf, bounds = self.rules, self.cnf, self.bounds
        has_minus = "minus" in rules.unary_names
        roots = most_roots(bounds.bare_bits[self.most_numbers(operand)])

        def nests(operator: str, label: str, most: int) -> list[Nest]:
            name = f"{self.operand_names[operand]}_{label}"
            times = [cnf.variable(f"{name}{count + 1}") for count in range(most)]
            cnf.clauses.extend((fewer, -more) for fewer, more in pairwise(times))
            return [Nest(operator, name, times)] if times else []

        # Where steps have a floor, only a number that is below it as given can take a minus.
        on_results = has_minus and rules.least_step is None
        on_number = operand < self.size if has_minus else rules.negation and operand == 0
        first = nests("minus", "minus", on_results or on_number)
        functions = nests("sqrt", "sqrt", roots if "sqrt" in rules.unary_names else 0)
        functions += nests("factorial", "factorial", bounds.most_factorials)
        last = nests("minus", "outer_minus", on_results and bool(functions))
        for nest in last:
            cnf.add(-nest.times[0], *(function.times[0] for function in functions))
        return first + functions + last

    def _fill_places(self, least: int) -> None:
        """Place i+1 is empty just if step i drops it. Empty places come last."""
        cnf, n = self.cnf, self.size
        drops = [[], *(step.among(DROP) for step in self.steps)]
        for place, (writes, empty) in enumerate(zip(self.writes, drops, strict=True)):
            self.budget.check()
            cnf.add(*writes, *empty)
            cnf.at_most_one_of_many(f"{self.operand_names[place]}_writes", writes + empty)
            for drop in empty:
                left, right = self.steps[place - 1].picks
                cnf.add(-drop, right[place])
                cnf.add(-drop, left[-1 if place > 1 else 0])
                cnf.clauses.extend((-drop, later[0]) for later in drops[place + 1 :])
                for nest in self.chains[place] + self.chains[n + place - 1]:
                    cnf.add(-drop, -nest.times[0])
                if place < least:
                    cnf.add(-drop)

    def _use_given_numbers(self) -> None:
        cnf, rules, numbers = self.cnf, self.rules, self.numbers
        takes = [self._define_numbers_taken(place) for place in range(self.size)]
        for index, value in enumerate(dict.fromkeys(numbers + rules.require), 1):
            copies = [position for position, number in enumerate(numbers) if number == value]
            uses = [taken[position] for taken in takes for position in copies if position in taken]
            least = max(rules.require.count(value), len(copies) if rules.use == "all" else 0)
            most = None if rules.use == "repeat" else len(copies)
            cnf.between(f"value{index}_uses", uses, least, most)
        for earlier, later in combinations(takes, 2) if rules.order == "fixed" else ():
            cnf.clauses.extend(
                (-earlier[high], -later[low]) for high in earlier for low in later if low <= high
            )

    def _define_numbers_taken(self, place: int) -> dict[int, Literal]:
        """For each position in the hand, whether the place takes that given number."""
        self.budget.check()
        picks: dict[int, list[Literal]] = {}
        for pick, number in zip(self.writes[place], self.written, strict=True):
            for position in number.positions:
                picks.setdefault(position, []).append(pick)
        name = self.operand_names[place]
        return {p: self.cnf.any_of(f"{name}_takes_n{p + 1}", each) for p, each in picks.items()}

    def _fit_chain_to_number(self, place: int) -> None:
        """A minus on a written number is a step like any other. Its size limits its roots."""
        self.budget.check()
        rules, minus = self.rules, self.signs.get(place)
        roots = [nest for nest in self.chains[place] if nest.operator == "sqrt"]
        for pick, (_, value, _) in zip(self.writes[place], self.written, strict=True):
            changes_nothing = value == 0 and "minus" in rules.unary_names
            if minus and (changes_nothing or not rules.allows_step(*(-value).as_integer_ratio())):
                self.cnf.add(-pick, -minus)
            for nest in roots:
                for too_many in nest.times[most_roots(height_bits(value)) :][:1]:
                    self.cnf.add(-pick, -too_many)

    def _define_ranks_held(self, holds_place: Holdings) -> Holdings:
        """The written numbers are dealt into a few ranks, since any key will do for sorting."""
        cnf, ranks = self.cnf, range(len(self.ranks))
        has_rank = [
            [cnf.any_of(f"{name}_rank{rank}", writes[rank :: len(ranks)]) for rank in ranks]
            for name, writes in zip(self.operand_names, self.writes, strict=False)
        ]

        def holds_rank(name: str, held: list[Literal], rank: int) -> Literal:
            ways = [
                cnf.all_of(f"{name}_at_p{place + 1}", [is_held, has[rank]])
                for place, (is_held, has) in enumerate(zip(held, has_rank, strict=True))
            ]
            return cnf.any_of(name, ways)

        return [
            [
                [holds_rank(f"{step.name}_{side}_rank{rank}", held, rank) for rank in ranks]
                for side, held in zip(SIDE_NAMES, sides, strict=True)
            ]
            for step, sides in zip(self.steps, holds_place, strict=True)
        ]

    def _define_lead(self, holds_place: Holdings) -> list[Literal]:
        if not self.rules.negation or "minus" in self.rules.unary_names:
            return []
        negated, never = self.signs[0], self.cnf.any_of("never", [])
        return [negated, *[never] * (self.size - 1)] + [
            self.cnf.all_of(f"{step.name}_leads", [negated, sides[LEFT][0]])
            for step, sides in zip(self.steps, holds_place, strict=True)
        ]

    def _nodes(self) -> list[Node]:
        nodes = [
            Node(name, unary=[(nest.operator, each) for nest in chain for each in nest.times])
            for name, chain in zip(self.operand_names, self.chains, strict=True)
        ]
        for step, node in zip(self.steps, nodes[self.size :], strict=True):
            node.operators = [(symbol, step.operators[symbol]) for symbol in self.rules.ops]
            node.edges = [
                Edge([pick, chosen], symbol, side == RIGHT, child)
                for side, picks in enumerate(step.picks)
                for pick, child in zip(picks, nodes, strict=False)
                for symbol, chosen in node.operators
            ]
        return nodes
