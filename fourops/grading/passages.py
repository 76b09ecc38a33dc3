"""Grades a passage with no marks to point at its answer: an expression, working, or a last line."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from fourops.grading.equations import grade_equation, read_sides, size_of
from fourops.grading.no_solution import end_of_claim, grade_claim
from fourops.grading.prose import Piece, lists_numbers_left, pieces_of, without_markup
from fourops.grading.remarks import with_remarks
from fourops.grading.steps import (
    WrittenStep,
    false_step,
    grade_steps,
    may_go_on,
    steps_of,
    without_limits,
)
from fourops.grading.values import is_lone_value, value_of
from fourops.grading.verdict import Check, unreadable
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import MOST_CHARACTERS, Parsed

_MOST_LINES = 120
_MOST_ATTEMPTS = 6

_LINE_BREAK = re.compile(r"[\n\r\u2028\v\f]|\\\\|\\n(?![a-z])")
_CONTINUED = re.compile(
    r"\n(?:[\s$&]{0,20}(?==[^=])"
    r"|(?:(?<=[\d)][+/]\n)|(?<=[\d)] [-+*/x]\n)|(?<=[\d)] [-+*/x] \n)) {0,20}"
    # Not after a heading such as "Attempt 2 -", nor before an item of a list.
    r"(?<![a-z] \d -\n)(?<![a-z] \d - \n)(?=[\d(])(?!\d\d?[.)] )"
    # A plus that begins a line may be the mark of a list, whose items are equations.
    r"|(?<=[\d)]\n) {0,20}(?=[+/] ?[\d(][^\n=]{0,200}(?:\n|$)))"
)
_DISPLAYED = re.compile(r"\\\[.{1,300}?\\\]|\$\$[^$]{1,300}+\$\$|\{(?<=[a-z}^]\{) ?\n", re.DOTALL)
_EXCLAIMED = re.compile(r"(\d{1,30})!+")
_SIGN_OFF = re.compile(
    r"\W{0,9}(?:(?:I )?hope (?:this|that|it) helps|let me know|feel free|would you like|sorry\W*$"
    r"|(?:(?:this|it)(?: expression| equation| solution)? uses (?:each|all|every)"
    r"|(?:each|every|all)[\w ,]{0,40} (?:is|are) used)(?!.{0,200}\b(?:but|not|however)\b))",
    re.IGNORECASE,
)
_FILLED = re.compile(r"[^\W_]")
_FENCE = re.compile(r"\s*(?:```|~~~)\w*\s*")
_FRESH_START = re.compile(
    r"\b(?:tr(?:y|ied|ying)|again|instead|alternatively|another|attempt|no|nope|not|wait|too|but"
    r"|however|doesn't|wrong|solution|answer|check|verify|verification|steps)\b",
    re.IGNORECASE,
)
_NEAR_MISS = re.compile(
    r"\b(?:closest|nearest|best|most|largest|biggest|highest|max|maximum|only)\b", re.IGNORECASE
)
_FRACTION = re.compile(r"(?<![\d/.)])\d{1,30}/\d{1,30}(?![\d/.]|!(?! |$)| ?\^)")


class _Equation(NamedTuple):
    sides: list[Parsed]
    words: str
    """What was said since the equation before."""


def lines_of(passage: str) -> list[str]:
    """The lines that say something. One that is broken at `=` or an operator is made whole."""
    if "\n" in passage:
        passage = _CONTINUED.sub(" ", _DISPLAYED.sub(_on_one_line, passage))
    lines = _LINE_BREAK.split(passage)
    return [line for line in lines if _FILLED.search(line) and not _FENCE.fullmatch(line)]


def last_lines(passage: str) -> list[str]:
    """The end of a passage, which is all that its answer can stand in."""
    lines, room = [], MOST_CHARACTERS
    for line in reversed(lines_of(passage[-4 * MOST_CHARACTERS :].rstrip())[-_MOST_LINES:]):
        if (room := room - len(line.strip())) < 0:
            break
        if _FILLED.search(without_markup(line)):
            lines.append(line)
    return lines[::-1]


def grade_passage(passage: str, puzzle: Puzzle) -> Check:
    passage = passage.strip()
    try:
        sides = read_sides(passage)
    except InputError as error:
        whole = unreadable(error)
    else:
        # Else "1+2\n(3+4)" would be a product, and the dashes of a list would be minuses.
        whole = _grade_sides(sides, puzzle)
        if whole.correct or (len(lines_of(passage)) < 2 and not lists_numbers_left(passage)):
            return whole
    lines = last_lines(passage)
    while len(lines) > 1 and _is_sign_off(lines[-1]):
        lines.pop()
    if not lines:
        return whole
    check = _grade_lines(lines, puzzle, is_list=len(lines) > 1)
    if check is None and whole.reason == "unreadable" and _claims_none(lines[0], puzzle):
        return grade_claim(puzzle)
    if check is None and len(lines) > 1 and whole.reason == "unreadable":
        return unreadable("no answer is marked, and the last line holds no expression")
    return whole if check is None else check


def lone_value(passage: str, puzzle: Puzzle) -> Parsed | None:
    """The value, if the passage gives one and no expression: `24`, `24, as wanted`, `7/2`."""
    pieces = pieces_of(passage) if len(passage) < 200 else []
    maths = [piece.math for piece in pieces if piece.math]
    with suppress(InputError):
        if len(maths) == 1 and not pieces[0].words and end_of_claim(passage) is None:
            side, *others = read_sides(maths[0].rstrip("!"))
            if others or not is_lone_value(side.expression):
                return None
            # The mark in "4!" ends the sentence, unless the factorial is the target.
            exclaimed = read_sides(maths[0])[0]
            return exclaimed if value_of(exclaimed) == puzzle.target else side
    return None


def _on_one_line(display: re.Match[str]) -> str:
    """Displayed mathematics is one piece, unless it has a step on each line."""
    return display[0] if display[0].count("=") > 1 else display[0].replace("\n", " ")


def _without_exclamation(piece: Piece, puzzle: Puzzle) -> Piece:
    """The mark in "so we get 24!" ends the sentence."""
    exclaimed = _EXCLAIMED.fullmatch(piece.math) if piece.words else None
    is_target = exclaimed and int(exclaimed[1]) == puzzle.target
    return piece._replace(math=piece.math.rstrip("!")) if is_target else piece


def _is_sign_off(line: str) -> bool:
    if not _SIGN_OFF.match(line) or end_of_claim(line) is not None:
        return False
    return not any(piece.has_operator and _sides_of(piece.math) for piece in pieces_of(line))


def _claims_none(line: str, puzzle: Puzzle) -> bool:
    """An expression after the claim takes it back, unless it is offered as a near miss."""
    line = without_markup(line)
    if (end := end_of_claim(line)) is None:
        return False
    for piece, following in pairwise(pieces_of(line[:end])):
        # A line that says that the numbers make the target does not also say that they cannot.
        is_denied = following.words.startswith(("is ", "has ", "can"))
        sides = _sides_of(piece.math) if piece.is_equation and not is_denied else None
        if (
            sides
            and size_of(*sides) >= len(puzzle.numbers)
            and value_of(sides[-1]) == puzzle.target
        ):
            return False
    rest = line[end:]
    if _NEAR_MISS.search(rest):
        return True
    return not any(p.has_operator and _sides_of(p.math) for p in pieces_of(rest))


def _sides_of(math: str) -> list[Parsed] | None:
    try:
        return read_sides(math)
    except InputError:
        return None


def _grade_lines(lines: list[str], puzzle: Puzzle, *, is_list: bool) -> Check | None:
    if _claims_none(lines[-1], puzzle):
        return grade_claim(puzzle)
    by_line = [pieces_of(line, may_be_listed=is_list) for line in lines]
    by_line[-1] = [_without_exclamation(piece, puzzle) for piece in by_line[-1]]
    closing = [piece for piece in by_line[-1] if piece.has_operator]
    equations = _equations([piece for pieces in by_line for piece in pieces], closing)
    if len(equations) > 1:
        working = _grade_working(equations, puzzle, ends_the_text=bool(closing))
        if working is not None:
            return working
    if closing:
        return _grade_offers(by_line[-1], puzzle)
    values = [piece for piece in by_line[-1] if piece.math]
    if len(values) != 1 or len(by_line[-1]) > 1 or values[0].words:
        return None
    sides = _sides_of(values[0].math)
    return None if sides is None else grade_equation(sides, puzzle)


def _equations(pieces: list[Piece], closing: list[Piece]) -> list[_Equation]:
    """The last step of working may leave its result out."""
    equations: list[_Equation] = []
    words: list[str] = []
    fractions: set[str] = set()
    for piece in pieces:
        words.append(piece.words)
        is_last = bool(closing) and piece is closing[-1]
        if piece.has_operator and (
            piece.is_equation or (is_last and len(closing) <= len(equations) + 1)
        ):
            # After "= 24/5", the 24/5 in "5 * 24/5" is one number.
            math = _FRACTION.sub(lambda f: f"({f[0]})" if f[0] in fractions else f[0], piece.math)
            fractions.add(piece.math.rpartition("=")[2].strip())
            if (sides := _sides_of(math)) is not None:
                equations.append(_Equation(sides, " ".join(filter(None, words))))
                words.clear()
            elif is_last:
                return []
    return equations


def _grade_offers(pieces: list[Piece], puzzle: Puzzle) -> Check:
    """The longest expression of a line. If several are offered, each must be correct."""
    maths = {at: piece.math for at, piece in enumerate(pieces) if piece.has_operator}
    longest = max(maths, key=lambda at: len(maths[at]))
    offers = {}
    for at, math in maths.items():
        try:
            offers[at] = read_sides(math)
        except InputError as error:
            if at == longest:
                return unreadable(error)
    most = max(size_of(*sides) for sides in offers.values())
    checks = [
        with_remarks(_grade_sides(sides, puzzle), pieces, at)
        for at, sides in offers.items()
        if size_of(*sides) == most
    ]
    return next((check for check in checks if not check.correct), checks[-1])


def _grade_sides(sides: list[Parsed], puzzle: Puzzle) -> Check:
    check = grade_equation(sides, puzzle)
    if check.correct or len(sides) < 3:
        return check
    is_whole = _is_whole_answer(sides, puzzle)
    if is_whole and not may_go_on(puzzle.rules):
        return check
    chain = steps_of(sides, prefer_chain=True)
    if len(chain) < 2:
        return check
    worked = grade_steps(chain, puzzle)
    return check if is_whole and not worked else worked


def _is_whole_answer(sides: list[Parsed], puzzle: Puzzle) -> bool:
    """Whether one side takes all of the given numbers, and so cannot be a step among others."""
    if not puzzle.rules.concat and size_of(*sides) < len(puzzle.numbers):
        return False
    strict = replace(puzzle, rules=without_limits(puzzle.rules, "all"))
    return grade_equation(sides, strict).reason != "wrong_numbers"


def _is_solution(sides: list[Parsed], puzzle: Puzzle) -> bool:
    return value_of(sides[-1]) == puzzle.target and grade_equation(sides, puzzle).correct


def _grade_working(equations: list[_Equation], puzzle: Puzzle, ends_the_text: bool) -> Check | None:
    """None if the equations are only attempts, and none of them ends the text."""
    last = equations[-1].sides
    if _is_whole_answer(last, puzzle):
        # Results may happen to equal the given numbers, so it can still be the last of steps.
        check = grade_equation(last, puzzle) if ends_the_text else None
        check = check or _grade_from(equations, puzzle) or _explained(equations, puzzle) or check
    else:
        check = _grade_attempts(equations, puzzle, ends_the_text)
    # Among words, a slip may be in an attempt that was given up. In bare working it counts.
    if check and not any(equation.words for equation in equations):
        for number, step in enumerate(_steps(equations, prefer_chain=False), 1):
            if (false := false_step(step, number, puzzle.rules)) is not None:
                return false
    return check


def _explained(equations: list[_Equation], puzzle: Puzzle) -> Check | None:
    """The verdict on bare steps that follow a solution, as `--explain` prints them."""
    for at in range(len(equations) - 1, 0, -1):
        sides = equations[at - 1].sides
        if equations[at].words:
            break
        if _is_solution(sides, puzzle) and (check := _grade_from(equations[at:], puzzle)):
            return check
    return None


def _grade_attempts(
    equations: list[_Equation], puzzle: Puzzle, ends_the_text: bool
) -> Check | None:
    """Working may start afresh after words such as "try again", or after a whole answer."""
    if (whole := _grade_from(equations, puzzle)) and (ends_the_text or whole.found_in == "steps"):
        return whole
    starts = []
    for at, (before, equation) in enumerate(pairwise(equations), 1):
        if (
            _FRESH_START.search(equation.words)
            or _is_whole_answer(before.sides, puzzle)
            or _is_solution(before.sides, puzzle)
        ):
            starts.append(at)
    # Where numbers repeat or a step takes only one, any step may look like a whole answer.
    later = {start: _grade_from(equations[start:], puzzle) for start in starts[-_MOST_ATTEMPTS:]}
    checks = {0: whole, **later}
    if (correct := next(filter(None, checks.values()), None)) is not None:
        return correct if ends_the_text or correct.found_in == "steps" else None
    # Finished working may be followed by the expression that sums it up.
    summary = grade_equation(equations[-1].sides, puzzle)
    if summary and any(
        _grade_from(equations[start:-1], puzzle) for start in list(checks)[:-1] or [0]
    ):
        return summary
    fitting = [
        check for check in checks.values() if check.step != 1 or check.reason != "wrong_numbers"
    ]
    worked = [check for check in fitting if check.found_in == "steps"]
    if not ends_the_text:
        return worked[-1] if worked else None
    return (worked or fitting or list(checks.values()))[-1]


def _grade_from(equations: list[_Equation], puzzle: Puzzle) -> Check:
    if len(equations) == 1:
        return _grade_sides(equations[0].sides, puzzle)
    plain, chained = (_steps(equations, prefer_chain=prefer) for prefer in (False, True))
    check = grade_steps(plain, puzzle)
    if check.correct or len(chained) == len(plain):
        return check
    return grade_steps(chained, puzzle) or check


def _steps(equations: list[_Equation], *, prefer_chain: bool) -> list[WrittenStep]:
    return [step for each in equations for step in steps_of(each.sides, prefer_chain=prefer_chain)]
