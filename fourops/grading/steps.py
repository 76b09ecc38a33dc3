"""Grades working: steps that each take given numbers or earlier results."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fourops.grading.equations import (
    allows_minus_anywhere,
    fault_of,
    grade_tree,
    has_decimals,
    in_words,
    refusal_of,
    size_of,
)
from fourops.grading.values import exact_value, is_lone_value, value_of
from fourops.grading.verdict import Check, Reason, unreadable
from fourops.models.arithmetic import NoValueError
from fourops.models.errors import InputError
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Negation,
    Operation,
    Unary,
    leaves,
)
from fourops.models.joining import spells
from fourops.models.laws import Law
from fourops.models.puzzle import Puzzle, is_plain
from fourops.models.rules import MOST_NUMBERS as LONGEST_HAND
from fourops.models.rules import Rules, Use
from fourops.notation.parser import DEEPEST, MOST_NUMBERS, ForeignNumber, Parsed
from fourops.notation.printing import describe, show
from fourops.notation.readings import spelled_value, whole_number, with_fraction_apart

_MOST_TRIES = 20_000


class WrittenStep(NamedTuple):
    work: Parsed
    stated: tuple[Parsed, ...]
    """What it is said to equal."""


def steps_of(sides: list[Parsed], *, prefer_chain: bool) -> list[WrittenStep]:
    """One step, or several for a running chain such as `8-3=5*4=20`.

    `prefer_chain` decides where both fit, as in `2*3=6*1=6`.
    """
    chain = _as_chain(sides) if len(sides) > 2 else []
    if len(chain) > 1:
        values = list(map(value_of, sides))
        equal = [first == second for first, second in pairwise(values)]
        links = [value_of(step.work) == value_of(step.stated[0]) for step in chain[:-1]]
        if (prefer_chain and all(links)) if all(equal) else (any(links) or not equal[0]):
            return chain
    worked = (side for side in sides if not is_lone_value(side.expression))
    longest = sides[0] if has_decimals(sides[0]) else max(sides, key=size_of)
    work = next(worked, longest)
    return [WrittenStep(work, tuple(side for side in sides if side is not work))]


def grade_steps(steps: list[WrittenStep], puzzle: Puzzle) -> Check:
    signs = sum(size_of(step.work) for step in steps)
    if len(steps) > MOST_NUMBERS or signs > DEEPEST:
        return unreadable(f"there are over {MOST_NUMBERS} steps or {DEEPEST} numbers", "steps")
    try:
        return _Replay(steps, puzzle).verdict()
    except InputError as error:
        return unreadable(error, "steps")
    except RecursionError:
        return unreadable("the steps are nested too deep", "steps")


def may_go_on(rules: Rules) -> bool:
    """Whether a step may follow one that has used all of the numbers, as in `1+3=4, 4!=24`."""
    return bool(rules.unary) or rules.use == "repeat"


@lru_cache(maxsize=256)
def without_limits(rules: Rules, use: Use) -> Rules:
    """The rules for a part of an answer, which is not held to the limits on the whole."""
    length = f"1..{LONGEST_HAND}" if use == "repeat" else None
    return replace(rules, use=use, require=(), length=length, stock=None, max_brackets=None)


def false_step(step: WrittenStep, number: int, rules: Rules) -> Check | None:
    """The verdict on a step whose arithmetic is false."""
    value = value_of(step.work)
    if value is None:
        return None
    for stated in map(value_of, step.stated):
        if stated != value:
            said = f"{_shown(step.work, rules)} is {in_words(value)}, not {in_words(stated)}"
            return _fault("wrong_step", number, said)
    return None


def _as_chain(sides: list[Parsed]) -> list[WrittenStep]:
    chain: list[WrittenStep] = []
    for work, following in pairwise(sides):
        if chain and whole_number(work.expression) is not None:
            # A result that stands alone, as in `8-3 = 5 -> 5*4 = 20`.
            if is_lone_value(following.expression):
                chain[-1] = WrittenStep(chain[-1].work, (*chain[-1].stated, following))
            continue
        is_last = following is sides[-1]
        stated = following if is_last else _start_of(following, value_of(work))
        chain.append(WrittenStep(work, (stated,)))
    return chain


def _start_of(side: Parsed, expected: Fraction | None) -> Parsed:
    """The value with which a link of a chain begins."""
    node = side.expression
    while type(node) is Operation or type(node) is Unary:
        if is_lone_value(node) and value_of(Parsed(node)) == expected:
            break
        node = node.left if isinstance(node, Operation) else node.operand
    return Parsed(node)


def _shown(side: Parsed, rules: Rules) -> str:
    return "it" if refusal_of(side, rules) or side.foreign_number else show(side.expression)


def _lack_of_value(node: Expression) -> tuple[Reason, str]:
    try:
        exact_value(node)
    except NoValueError as error:
        return "step_not_allowed", f"holds a step that {error}"
    except ZeroDivisionError:
        pass
    return "division_by_zero", "divides by zero"


def _fault(reason: Reason, number: int, message: str) -> Check:
    return Check(False, reason, None, f"in step {number}, {message}", None, "steps", number)


class _Made(NamedTuple):
    value: Fraction
    tree: Expression
    """In given numbers only."""
    sides: tuple[Expression, ...]
    """How its step wrote it."""

    def is_written_as(self, node: Expression) -> bool:
        """An `8/2` is no 4, unless its step has called it that."""
        return spelled_value(node) == self.value or node in self.sides


class _Table(NamedTuple):
    """What the steps so far have done."""

    taken: tuple[Leaf, ...] = ()
    results: tuple[_Made, ...] = ()
    """Those that no later step has used."""


class _Replay:
    """Tries each way to match the numbers of the steps, since a 4 may be given and a result too."""

    def __init__(self, steps: list[WrittenStep], puzzle: Puzzle) -> None:
        self._steps = steps
        self._puzzle = puzzle
        rules = puzzle.rules
        self._partial_rules = without_limits(rules, "repeat" if rules.use == "repeat" else "any")
        self._tiles = [number for number in puzzle.numbers if not is_plain(number)]
        # Otherwise two results with the same value can stand for each other.
        self._trees_matter = (
            not puzzle.language.keeps(Law.REGROUPS | Law.SORTS | Law.LOCAL)
            or not rules.brackets
            or (rules.negation and not allows_minus_anywhere(puzzle))
            or bool(rules.require)
            or rules.use == "repeat"
        )
        self._seen: set[Hashable] = set()
        self._tries = 0
        self._missing: tuple[Expression, _Table] = (0, _Table())

    def verdict(self) -> Check:
        """Correct if any way is; else the fault of the way that gets furthest."""
        checks = []
        for check in self._verdicts(0, _Table()):
            if check.correct:
                return check
            checks.append(check)
        return max(
            checks, key=lambda c: (c.step or len(self._steps) + 1, c.reason == "wrong_value")
        )

    def _verdicts(self, index: int, table: _Table) -> Iterator[Check]:
        if index == len(self._steps):
            yield self._closing(table)
            return
        step, number = self._steps[index], index + 1
        rules = self._puzzle.rules
        if refusal := refusal_of(step.work, rules):
            yield _fault("operator_not_allowed", number, refusal)
        elif step.work.too_long:
            yield _fault("wrong_numbers", number, "a number is too long to be a given one")
        elif (value := value_of(step.work)) is None:
            reason, why = _lack_of_value(step.work.expression)
            yield _fault(reason, number, f"{_shown(step.work, rules)} {why}")
        elif (false := false_step(step, number, rules)) is not None:
            yield false
        else:
            yield from self._after_matching(index, value, table)

    def _after_matching(self, index: int, value: Fraction, table: _Table) -> Iterator[Check]:
        is_matched = False
        partial = Puzzle(self._puzzle.numbers, value, self._partial_rules)
        step = self._steps[index]
        sides = tuple(side.expression for side in (step.work, *step.stated))
        for tree, rest in self._matches(step.work.expression, table):
            is_matched = True
            made = _Made(value, tree, sides)
            after = _Table(tuple(sorted(rest.taken, key=repr)), (*rest.results, made))
            if (fault := fault_of(tree, partial)) is not None:
                yield _fault(fault.reason, index + 1, describe(fault))
            elif (key := (index, self._key(after))) not in self._seen:
                self._seen.add(key)
                yield from self._verdicts(index + 1, after)
        if not is_matched:
            node, rest = self._missing
            missing = node if isinstance(node, DecimalNumber) else in_words(value_of(Parsed(node)))
            there = self._left_on(rest)
            left = f"the numbers left are {there}" if there else "no number is left"
            yield _fault("wrong_numbers", index + 1, f"there is no {missing!s} to use; {left}")

    def _matches(self, node: Expression, table: _Table) -> Iterator[tuple[Expression, _Table]]:
        """Each way to make the node from what is on the table, and what is then left."""
        self._tries += 1
        if self._tries > _MOST_TRIES:
            raise InputError("the steps can be read in too many ways; give one expression")
        is_found = False
        for match in self._as_one_number(node, table):
            is_found = True
            yield match
        if isinstance(node, Leaf | ForeignNumber):
            self._missing = self._missing if is_found else (node, table)
        elif isinstance(node, Negation | Unary):
            for operand, rest in self._matches(node.operand, table):
                yield node._replace(operand=operand), rest
        else:
            if self._tiles and (apart := with_fraction_apart(node)):
                for tile, between in self._as_given(apart.right, table):
                    for left, rest in self._matches(apart.left, between):
                        yield Operation("*", left, tile), rest
            for left, between in self._matches(node.left, table):
                for right, rest in self._matches(node.right, between):
                    yield Operation(node.operator, left, right), rest

    def _as_one_number(
        self, node: Expression, table: _Table
    ) -> Iterator[tuple[Expression, _Table]]:
        """The results that it may stand for, the latest first, and then the given numbers."""
        if not is_lone_value(node):
            return
        results, offered = table.results, set()
        for at, made in reversed(list(enumerate(results))):
            kind = made.tree if self._trees_matter else None
            if made.is_written_as(node) and kind not in offered:
                offered.add(kind)
                yield made.tree, _Table(table.taken, results[:at] + results[at + 1 :])
        yield from self._as_given(node, table)

    def _as_given(self, node: Expression, table: _Table) -> Iterator[tuple[Leaf, _Table]]:
        numbers: list[Leaf] = []
        if self._tiles and (value := spelled_value(node)) is not None and value in self._tiles:
            numbers.append(value)
        if isinstance(node, DecimalNumber) and self._puzzle.rules.decimal != "none":
            numbers.append(node)
        if (whole := whole_number(node)) is not None:
            numbers.append(whole)
        for number in numbers:
            if self._can_take(taken := (*table.taken, number)):
                yield number, _Table(taken, table.results)

    def _can_take(self, written: tuple[Leaf, ...]) -> bool:
        return spells(self._puzzle.numbers, written, self._partial_rules, in_order=False)

    def _key(self, table: _Table) -> Hashable:
        if self._trees_matter:
            return tuple(sorted(show(made.tree) for made in table.results)), table.results[-1]
        values = tuple(sorted(made.value for made in table.results))
        return table.taken, values, len(leaves(table.results[-1].tree))

    def _closing(self, table: _Table) -> Check:
        tree = table.results[-1].tree
        check = grade_tree(tree, self._puzzle, "steps")
        unused = self._left_on(_Table(table.taken, table.results[:-1]))
        if check.reason == "wrong_numbers" and unused and self._puzzle.rules.use == "all":
            return replace(
                check, message=f"the steps end with {unused} left over; use every number"
            )
        return check

    def _left_on(self, table: _Table) -> str:
        given: list[Leaf] = list(self._puzzle.numbers)
        used_up = () if self._puzzle.rules.use == "repeat" else table.taken
        for number in used_up:
            digits = "".join(filter(str.isdecimal, str(number)))
            whole = int(digits) if isinstance(number, DecimalNumber) else number
            for piece in [whole] if whole in given and digits[0] != "0" else map(int, digits):
                if piece in given:
                    given.remove(piece)
        return " ".join([*map(str, given), *(in_words(made.value) for made in table.results)])
