"""The `steps` model's choices: each numbered step chooses its operands and its operator.

n leaves take n-1 steps. Each step picks a left operand, a right operand and an operator, one-hot.
An operand is a leaf or an earlier step, each is used once, and each may carry unary operators. Two
more "operators" make no step of the expression: JOIN writes a given number after the digits so
far, and DROP passes its left operand on and leaves a leaf unused.
"""

from collections.abc import Callable, Iterator

from fourops.encoders.choices import Choices, Subtree
from fourops.encoders.cnf import Literal
from fourops.encoders.spelling import Edge, Node, limit_spelling, limits_spelling
from fourops.encoders.steps.bounds import Bounds, most_roots, weight_bits, weights_are_bounded
from fourops.encoders.steps.leaves import GivenLeaves, Leaves, OpenLeaves, leaves_are_open
from fourops.encoders.steps.shape import DROP, JOIN, LEFT, RIGHT, Shape
from fourops.encoders.steps.unary import Nest, new_chain
from fourops.encoders.written_numbers import counts_copies
from fourops.models.errors import UnsupportedError
from fourops.models.expression import apply_unary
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

    def minus_on(self, operand: int) -> Literal | None:
        """The minus that stands right on the number or the step, if it can have one."""
        chain = self.chains[operand]
        return chain[0].times[0] if chain and chain[0].operator == "minus" else None

    def wrapped(self, operand: int) -> list[Literal]:
        """One of these is true if a unary operator stands on it."""
        return [nest.times[0] for nest in self.chains[operand]]

    def most_leaves(self, operand: int) -> int:
        return max(operand - self.size + 2, 1)

    def chosen(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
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

    def _define_lead(self) -> list[Literal]:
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
