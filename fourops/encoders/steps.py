"""The `steps` model's choices: each numbered step chooses its operands and its operator.

n leaves take n-1 steps. Each step picks a left operand, a right operand and an operator, one-hot.
An operand is a leaf or an earlier step, each is used once, and each may carry unary operators. Two
more "operators" make no step of the expression: JOIN writes a given number after the digits so
far, and DROP passes its left operand on and leaves a leaf unused.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise, product

from fourops.encoders.clauses import (
    Choices,
    Edge,
    Lit,
    Node,
    Subtree,
    limit_spelling,
    limits_spelling,
    may_rearrange,
    signs_are_free,
)
from fourops.encoders.steps_operands import (
    DROP,
    JOIN,
    LEFT,
    RIGHT,
    Bounds,
    GivenLeaves,
    Leaves,
    Nest,
    OpenLeaves,
    Shape,
    counts_copies,
    leaves_are_open,
    most_roots,
    new_chain,
    weight_bits,
    weights_are_bounded,
)
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Unary
from fourops.models.operators import FAMILIES, Law
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget


class StepChoices(Choices):
    """
    >>> from fractions import Fraction
    >>> from fourops.models.rules import Rules
    >>> choices = StepChoices(Puzzle((3, 8), Fraction(5), Rules(ops="+-")), range(2, 3), Budget())
    >>> [choices.cnf.name(variable) for variable in choices.decisions]
    ['s1_left_n1', 's1_left_n2', 's1_right_n1', 's1_right_n2', 's1_add', 's1_sub']
    >>> choices.decode([2, 3, 6])
    Operation(operator='-', left=8, right=3)
    """

    def __init__(self, puzzle: Puzzle, lengths: range, budget: Budget) -> None:
        """It holds the trees whose `length` is in `lengths`."""
        super().__init__(puzzle, budget)
        cnf, rules = self.cnf, self.rules
        if "sqrt" in rules.unary_names and not weights_are_bounded(puzzle.language):
            raise UnsupportedError(
                f"the solvers cannot bound square roots with the operators {rules.ops}; "
                'use `backend="search"`'
            )
        self.leaves: Leaves = (
            OpenLeaves(cnf, self.numbers, rules, lengths or range(1, 2), budget)
            if leaves_are_open(rules)
            else GivenLeaves(cnf, self.numbers, rules, budget)
        )
        leaves = self.leaves
        self.shape = shape = Shape(cnf, leaves.names, [*rules.ops, *leaves.extra_operators], budget)
        self.size, self.steps = shape.size, shape.steps
        leaves.choose_numbers()
        self.bounds = Bounds(puzzle.language, leaves.largest_values(), self.size)
        self.chains = [self._new_chain(operand) for operand in range(shape.root + 1)]
        """For each operand, its unary operators from the inside out."""
        self.decisions = list(range(1, len(cnf.names) + 1))

        self.holds = leaves.use_the_hand(shape, shape.form_a_tree())
        if DROP in leaves.extra_operators:
            shape.drop_leaves_last()
        self._limit_length(lengths)
        self._fit_chains_to_numbers()
        self._bar_chains_inside_joins_and_drops()
        has_one_minus = rules.negation and "minus" not in rules.unary_names
        self.leads = self._define_lead() if has_one_minus else []
        """Under `negation`: for each operand, whether the negated number is its first."""
        if limits_spelling(rules):
            limit_spelling(cnf, self._nodes(), rules, budget)

    @property
    def legend(self) -> Iterator[tuple[str, object]]:
        numbers = (number.leaf for number in self.leaves.written)
        return zip(self.leaves.written_names, numbers, strict=True)

    def minus_on(self, operand: int) -> Lit | None:
        """The minus that stands right on the number or the step, if it can have one."""
        chain = self.chains[operand]
        return chain[0].times[0] if chain and chain[0].operator == "minus" else None

    def wrapped(self, operand: int) -> list[Lit]:
        """One of these is true if a unary operator stands on it."""
        return [nest.times[0] for nest in self.chains[operand]]

    def most_leaves(self, operand: int) -> int:
        return max(operand - self.size + 2, 1)

    def chosen(self, is_true: Callable[[Lit], bool]) -> list[Lit]:
        literals = self._chosen_sign(is_true)
        for step in self.steps:
            for options in (*step.picks, step.operators.values()):
                literals.append(next(filter(is_true, options)))
        for writes in self.leaves.writes:
            literals += filter(is_true, writes)
        for nest in (nest for chain in self.chains for nest in chain):
            for applies in nest.times:
                literals.append(applies if is_true(applies) else -applies)
                if literals[-1] < 0:
                    break
        return literals

    def subtrees(self, chosen: list[Lit]) -> list[Subtree]:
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
                    expression = Unary(nest.operator, expression)
                    found.append(Subtree(expression, literals := [*literals, applies]))
            operands.append(Subtree(expression, literals))

        for leaf in range(self.size):
            options = self.leaves.numbers_at(leaf)
            written = (Subtree(n.leaf, picks) for picks, n in options if true.issuperset(picks))
            # An empty leaf counts as 0. A DROP step takes it.
            add(next(written, Subtree(0, [])))
        for step in self.steps:
            add(step.subtree(true, operands))
        return found

    def require_numbers(self, count: int) -> None:
        self.cnf.between("numbers", self.leaves.uses(self.shape), count, count)

    def _new_chain(self, operand: int) -> list[Nest]:
        rules, is_leaf = self.rules, operand < self.size
        may_be_number = is_leaf or JOIN in self.leaves.extra_operators
        has_minus = "minus" in rules.unary_names or (rules.negation and may_be_number)
        # Where steps have a floor, only a number that is not above it as given can take a minus.
        has_minus &= is_leaf or rules.least_step is None
        name, numbers = self.shape.operand_names[operand], self.most_leaves(operand)
        return new_chain(self.cnf, name, rules, self.bounds, numbers=numbers, has_minus=has_minus)

    def _limit_length(self, lengths: range) -> None:
        """Each JOIN and each DROP makes the tree one number shorter."""
        shorter = [literal for step in self.steps for literal in step.among(JOIN, DROP)]
        if not lengths:
            self.cnf.add()
        elif len(lengths) < self.size and not counts_copies(self.rules):
            self.cnf.between("shorter", shorter, self.size - lengths[-1], self.size - lengths[0])

    def _fit_chains_to_numbers(self) -> None:
        """A minus on a written number is a step like any other. Its size limits its roots."""
        rules = self.rules
        for leaf in range(self.size):
            self.budget.check()
            minus = self.minus_on(leaf)
            roots = [nest.times for nest in self.chains[leaf] if nest.operator == "sqrt"]
            for picks, (_, value, _) in self.leaves.numbers_at(leaf):
                barred = [v for times in roots for v in times[most_roots(weight_bits(value)) :][:1]]
                changes_nothing = value == 0 and "minus" in rules.unary_names
                is_allowed = rules.allows_step(*(-value).as_integer_ratio())
                if minus and (changes_nothing or not is_allowed):
                    barred.append(minus)
                for literal in barred:
                    self.cnf.add(*(-pick for pick in picks), -literal)

    def _bar_chains_inside_joins_and_drops(self) -> None:
        cnf = self.cnf
        for operand, step in enumerate(self.steps, self.size):
            for drop in step.among(DROP):
                cnf.clauses.extend((-drop, -applies) for applies in self.wrapped(operand))
            for side, operators in ((LEFT, [JOIN]), (RIGHT, [JOIN, DROP])):
                cnf.clauses.extend(
                    (-chosen, -pick, -applies)
                    for chosen in step.among(*operators)
                    for inner, pick in enumerate(step.picks[side])
                    for applies in self.wrapped(inner)
                )

    def _define_lead(self) -> list[Lit]:
        """The minus stands on a number, joined or not, and never in a right operand."""
        cnf = self.cnf
        leads = [minus for leaf in range(self.size) if (minus := self.minus_on(leaf))]
        for operand, step in enumerate(self.steps, self.size):
            left, right = step.picks
            paths = [
                cnf.all_of(f"{step.name}_led_by_{name}", [pick, lead])
                for name, pick, lead in zip(self.shape.operand_names, left, leads, strict=False)
            ]
            cnf.clauses.extend((-pick, -lead) for pick, lead in zip(right, leads, strict=True))
            if minus := self.minus_on(operand):
                cnf.add(-minus, step.operators[JOIN])
                paths.append(minus)
            leads.append(cnf.any_of(f"{step.name}_leads", paths))
        return leads

    def _nodes(self) -> list[Node]:
        nodes = [
            Node(name, unary=[(nest.operator, each) for nest in chain for each in nest.times])
            for name, chain in zip(self.shape.operand_names, self.chains, strict=True)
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


# Symmetry breaking: fewer trees, but still a rule-abiding member of every class wanted.
#
# A sum is kept as a left-leaning chain that adds before it subtracts, and a product as one that
# multiplies before it divides. If any arrangement has whole or positive steps, that one has.


def break_step_symmetries(choices: StepChoices, *, keep_every_tree: bool) -> None:
    if choices.rules.order == "any" and isinstance(choices.leaves, GivenLeaves):
        _use_equal_numbers_in_turn(choices)
    if not keep_every_tree:
        _arrange_chains(choices)
        if signs_are_free(choices.puzzle):
            _face_differences_one_way(choices)


def _arrange_chains(choices: StepChoices) -> None:
    puzzle, rules = choices.puzzle, choices.rules
    # Rearranging could make a step of 0+0 or 0*x out of given zeros.
    zero_could_break_a_step = rules.steps == "positive" and 0 in choices.numbers
    for operator in puzzle.language.binary:
        if not operator.commutes:
            continue
        family = FAMILIES.get(operator.symbol)
        if family and may_rearrange(puzzle, Law.REGROUPS) and not zero_could_break_a_step:
            if may_rearrange(puzzle, Law.SORTS):
                _lean_left(choices, *family)
                _sort_chains(choices, *family)
            elif not rules.whole:
                _lean_left(choices, *family)
        elif puzzle.language.keeps(Law.SWAPS):
            for index, step in enumerate(choices.steps):
                _order_operands(choices, index, step.operators[operator.symbol])


def _face_differences_one_way(choices: StepChoices) -> None:
    """Every sum adds its smallest number's term. Signs move outwards, and end up at the root."""
    for step, (left, right) in zip(choices.steps, choices.holds, strict=True):
        _ascend(choices, [-step.operators["-"]], left, right)
    choices.allow_either_sign([step.operators["-"] for step in choices.steps])


def _use_equal_numbers_in_turn(choices: StepChoices) -> None:
    slots = [picks for step in choices.steps for picks in step.picks]
    for first, second in pairwise(range(choices.size)):
        if choices.numbers[first] == choices.numbers[second]:
            for earlier, later in combinations(slots, 2):
                choices.cnf.add(-earlier[second], -later[first])


def _lean_left(choices: StepChoices, *family: str) -> None:
    for step, pick, inner in choices.shape.nested(RIGHT):
        wrapped = choices.wrapped(choices.size + inner)
        for outer_op, inner_op in product(step.among(*family), choices.steps[inner].among(*family)):
            choices.cnf.add(-pick, -outer_op, -inner_op, *wrapped)


def _sort_chains(choices: StepChoices, direct: str, inverse: str) -> None:
    """Direct operands come first, and each group ascends by its smallest number."""
    n, cnf = choices.size, choices.cnf
    for index, step in enumerate(choices.steps):
        choices.budget.check()
        right = choices.holds[index][RIGHT]
        _order_operands(choices, index, step.operators[direct])
        for inner_index, pick in enumerate(step.picks[LEFT][n:]):
            inner = choices.steps[inner_index]
            # A unary operator ends a chain.
            apart = [-pick, *choices.wrapped(n + inner_index)]
            for inner_op in inner.among(inverse):
                cnf.add(*apart, -step.operators[direct], -inner_op)
            for operator in (direct, inverse):
                if operator in step.operators:
                    unless = [*apart, -step.operators[operator], -inner.operators[operator]]
                    _ascend(choices, unless, choices.holds[inner_index][RIGHT], right)


def _order_operands(choices: StepChoices, index: int, commutes: Lit) -> None:
    # The operand with the minus has to stay in front, whatever it holds.
    exempt = [choices.leads[choices.size + index]] if choices.leads else []
    _ascend(choices, [-commutes, *exempt], *choices.holds[index])


def _ascend(choices: StepChoices, unless: list[Lit], first: list[Lit], second: list[Lit]) -> None:
    """By value and not by position, so that it never clashes with taking equal numbers in turn."""
    ranks = choices.leaves.ranks
    for has, rank in zip(second, ranks, strict=True):
        no_greater = [held for held, other in zip(first, ranks, strict=True) if other <= rank]
        choices.cnf.add(*unless, -has, *no_greater)
