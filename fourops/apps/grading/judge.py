"""The one judge of a step. Grading, `solve` from a position, traces and the page all ask it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fourops.apps.grading.equations import in_words, value_of
from fourops.apps.grading.position import Match, Matcher, Move, Position, Tile
from fourops.apps.grading.verdict import Reason, allows_minus_anywhere, fault_of
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Negation,
    Operation,
    Unary,
    bracket_pairs,
    chain,
    family_of,
    is_minus,
    leaning_left,
    steps,
)
from fourops.models.operators import OPERATORS, SUM, Law
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import Violation
from fourops.models.rules import MOST_NUMBERS, Rules
from fourops.notation.parser import Parsed
from fourops.notation.printer import Format, show


class Fault(NamedTuple):
    """Why a step is not allowed. It speaks of the step as it was played."""

    reason: Reason
    wording: str
    subject: Expression | None = None
    """The part of the step at fault, if the wording follows its text."""
    spelling: Expression | None = None
    """The subject in given numbers, if it is that which breaks the rule."""

    def in_words(self, format: Format = "ascii") -> str:
        if self.subject is None:
            return self.wording
        spelled = (
            "" if self.spelling is None else f"would be written {show(self.spelling, format)}, but "
        )
        return f"{show(self.subject, format)} {spelled}{self.wording}"


class Judge:
    """A step is allowed if some way to write it obeys the rules.

    >>> from fourops.apps.grading.position import start_of
    >>> judge = Judge(Puzzle((1, 2, 3), Fraction(6), Rules(order="fixed", brackets=False)))
    >>> (first,) = judge.readings(start_of((1, 2, 3)), Operation("+", 2, 3), Fraction(5))
    >>> (second,) = judge.readings(first.after, Operation("+", 1, 5), Fraction(6))
    >>> show(second.tile.tree)
    '1+2+3'
    >>> (refusal,) = judge.readings(first.after, Operation("*", 1, 5), Fraction(5))
    >>> refusal.in_words()
    '1*5 would be written 1*(2+3), but brackets are not allowed'
    """

    def __init__(self, puzzle: Puzzle, on_try: Callable[[], None] = lambda: None) -> None:
        """`on_try` is called for each try at a reading, and may raise to stop."""
        self.puzzle = puzzle
        self._on_try = on_try
        self._rules = rules = puzzle.rules
        self._rules_of_a_part = _rules_of_a_part(rules)
        has_leading_minus = rules.negation and "minus" not in rules.unary_names
        self._limits_spelling = (
            not rules.brackets
            or rules.left_to_right
            or rules.max_brackets is not None
            or (has_leading_minus and not allows_minus_anywhere(puzzle))
        )
        self.trees_matter = (
            self._limits_spelling
            or not puzzle.language.keeps(Law.REGROUPS | Law.SORTS | Law.LOCAL)
            or bool(rules.require)
            or rules.use == "repeat"
        )
        """Otherwise two results with the same value can stand for each other."""

    def readings(
        self,
        position: Position,
        work: Expression,
        value: Fraction,
        sides: tuple[Expression, ...] = (),
        only: tuple[int, ...] | None = None,
    ) -> Iterator[Move | Fault]:
        """At least one, the likeliest first. `sides` are what the step says that it equals.

        `only` is the places of the tiles that it takes, if those are known.
        """
        is_fixed = self._rules.order == "fixed"
        matcher = self._matcher(position, in_order=is_fixed, is_literal=False, only=only)
        # A step that only names a tile again does nothing, so that reading comes last.
        idle: list[Match] = []
        is_matched = False
        for match in matcher.matches(work):
            is_matched = True
            if isinstance(match.work, Leaf) and match.work == position.tiles[match.taken[0]].face:
                idle.append(match)
            else:
                yield self._judged(position, match, value, sides)
        yield from (self._judged(position, match, value, sides) for match in idle)
        if not is_matched:
            yield self._mismatch(position, work, only)

    def endings(self, position: Position, work: Expression) -> Iterator[Move]:
        """Each way in which a tree over the tiles makes the target as the rules allow."""
        matcher = self._matcher(position, in_order=self._rules.order == "fixed", is_literal=True)
        for match in matcher.matches(work):
            move = self._judged(position, match, self.puzzle.target, ())
            if isinstance(move, Move) and self.wins(move.tile):
                yield move

    def wins(self, tile: Tile) -> bool:
        return tile.value == self.puzzle.target and fault_of(tile.tree, self.puzzle) is None

    def kind_of(self, tile: Tile) -> Hashable:
        """Equal for tiles that can stand for each other."""
        if self.trees_matter:
            return tile.tree, tile.is_given
        may_be_joined = self._rules.concat or self._rules.decimal != "none"
        return tile.value, may_be_joined and type(tile.tree) is int

    def _matcher(
        self,
        position: Position,
        *,
        in_order: bool,
        is_literal: bool,
        only: tuple[int, ...] | None = None,
    ) -> Matcher:
        # A listing must not lose a solution that differs only in which of two equal tiles it takes.
        kind_of = (lambda tile: (tile.tree, tile.is_given)) if is_literal else self.kind_of
        return Matcher(
            position,
            self._rules,
            kind_of,
            self._on_try,
            in_order=in_order,
            is_literal=is_literal,
            only=only,
        )

    def _mismatch(
        self, position: Position, work: Expression, only: tuple[int, ...] | None
    ) -> Fault:
        matcher = self._matcher(position, in_order=False, is_literal=False, only=only)
        if next(matcher.matches(work), None) is not None:
            how = "neighbours" if self._rules.use == "all" else "them"
            row = " ".join(str(tile.face) for tile in position.tiles)
            wording = f"does not keep the order {row}; take {how} from left to right"
            return Fault("wrong_order", wording, work)
        node, taken = matcher.missing
        missing = node if isinstance(node, DecimalNumber) else in_words(value_of(Parsed(node)))
        is_taken = any(position.tiles[place].value == value_of(Parsed(node)) for place in taken)
        lack = f"there is no {'other ' if is_taken else ''}{missing!s} to use"
        *others, last = (in_words(tile.value) for tile in position.tiles)
        left = f"numbers left are {', '.join(others)} and" if others else "only number left is"
        return Fault("wrong_numbers", f"{lack}; the {left} {last}")

    def _judged(
        self, position: Position, match: Match, value: Fraction, sides: tuple[Expression, ...]
    ) -> Move | Fault:
        tree = match.tree
        # What the step itself writes is binding. Only the inside of a result can be rewritten.
        if self._limits_spelling and tree != match.work:
            rules = self._rules_of_a_part
            unary = f"{rules.unary},minus" if rules.negation else rules.unary
            unlimited = _without_limits_on_spelling(rules, unary)
            if (fault := self._violation(tree, unlimited)) is not None:
                return _as_played(fault, match)
            tree = self._rewritten(match.work, tree)
        if (fault := self._violation(tree, self._rules_of_a_part)) is not None:
            return _as_played(fault, match)
        tile = Tile(value, tree, sides=sides)
        return Move(position, match.work, match.places, tile, self._after(position, match, tile))

    def _violation(self, tree: Expression, rules: Rules) -> Violation | None:
        """Whatever the tree makes."""
        fault = fault_of(tree, Puzzle(self.puzzle.numbers, self.puzzle.target, rules))
        return None if fault is None or fault.reason == "wrong_value" else fault

    def _rewritten(self, work: Expression, tree: Expression) -> Expression:
        """Each step in turn, as it would be if it were played alone."""
        if isinstance(work, Operation) and isinstance(tree, Operation):
            left = self._rewritten(work.left, tree.left)
            tree = Operation(tree.operator, left, self._rewritten(work.right, tree.right))
        elif isinstance(work, Unary) and isinstance(tree, Unary):
            tree = tree._replace(operand=self._rewritten(work.operand, tree.operand))
        else:
            return tree
        ways = sorted(_rewritings(tree, self._rules), key=bracket_pairs)
        return next((w for w in ways if not self._violation(w, self._rules_of_a_part)), tree)

    def _after(self, position: Position, match: Match, tile: Tile) -> Position:
        taken = match.taken
        if self._rules.order == "fixed":
            # Any tile that the step passes over is out of the game.
            taken = tuple(range(taken[0], taken[-1] + 1))
        repeats = self._rules.use == "repeat"
        tiles = [
            kept
            for place, kept in enumerate(position.tiles)
            if place not in taken or (repeats and kept.is_given)
        ]
        place = len(tiles) if repeats else min(taken)
        return Position((*tiles[:place], tile, *tiles[place:]), place)


@lru_cache(maxsize=256)
def _rules_of_a_part(rules: Rules) -> Rules:
    """A part need not use every number, nor any that is required."""
    if rules.use == "repeat":
        return replace(rules, require=(), length=f"1..{MOST_NUMBERS}")
    return replace(rules, use="any", require=(), length=None)


@lru_cache(maxsize=256)
def _without_limits_on_spelling(rules: Rules, unary: str) -> Rules:
    return replace(rules, brackets=True, left_to_right=False, max_brackets=None, unary=unary)


def _as_played(fault: Violation, match: Match) -> Fault:
    if fault.step is not None:
        return Fault(fault.reason, fault.wording, _counterpart(fault.step, match) or match.work)
    if match.tree == match.work:
        return Fault(fault.reason, fault.wording)
    return Fault(fault.reason, fault.wording, match.work, match.tree)


def _counterpart(part: Expression, match: Match) -> Expression | None:
    """What the step wrote for a part of its tree."""
    pending = [(match.work, match.tree)]
    for work, tree in pending:
        if tree == part:
            return work
        if isinstance(work, Operation) and isinstance(tree, Operation):
            pending += (work.left, tree.left), (work.right, tree.right)
        elif isinstance(work, Unary) and isinstance(tree, Unary):
            pending.append((work.operand, tree.operand))
    return None


def _rewritings(node: Expression, rules: Rules) -> Iterator[Expression]:
    """The node, and other ways to write it. They have its value, but need not obey the rules.

    >>> difference = Operation("-", 9, Operation("-", 5, 2))
    >>> [show(each) for each in _rewritings(difference, Rules())]
    ['9-(5-2)', '9-5+2', '9+2-5', '2+9-5']
    """
    yield node
    for other in _others(node, rules):
        # An operator that the player has taken from the stock stays taken.
        if rules.stock is None or _operators_of(other) == _operators_of(node):
            yield other


def _others(node: Expression, rules: Rules) -> Iterator[Expression]:
    if rules.left_to_right:
        # This rule is about the steps themselves, so they may not be regrouped.
        if isinstance(node, Operation) and OPERATORS[node.operator].commutes:
            yield Operation(node.operator, node.right, node.left)
        return
    if is_minus(node) and family_of(node.operand):
        yield _negated(node.operand)
    if (family := family_of(node)) is None:
        return
    links = chain(node, family)
    yield leaning_left(links, family)
    if rules.order == "any":
        # Adding before subtracting keeps steps positive, as multiplying first keeps them whole.
        links.sort(key=lambda link: link[0])
        for at, (is_inverted, _) in enumerate(links):
            if not is_inverted:
                yield leaning_left([links[at], *links[:at], *links[at + 1 :]], family)


def _negated(node: Expression) -> Expression:
    """With the minus on its first number."""
    if is_minus(node):
        return node.operand
    if not isinstance(node, Operation) or family_of(node) is None:
        return Negation(node)
    operator = SUM.replace(node.operator, "") if node.operator in SUM else node.operator
    return Operation(operator, _negated(node.left), node.right)


def _operators_of(node: Expression) -> Counter[str]:
    return Counter(step.operator for step in steps(node) if isinstance(step, Operation))
