"""Grades the answer that `places` has chosen: generous about notation, strict about the rules."""

import re
from dataclasses import replace

from fourops.grading.chats import has_thought_apart, text_of, written_chat
from fourops.grading.equations import size_of
from fourops.grading.offers import Offer
from fourops.grading.places import NoAnswerError, choose
from fourops.grading.steps import grade_steps, steps_of
from fourops.grading.verdict import Check, Extract, Place, grade_equation, unreadable, with_stated
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle

LONGEST_TEXT = 1_000_000
_SECONDS = 1.0
_OWN_ENDING = re.compile(
    r"(?<=^no solution) under the rules: .*"
    r"|^(?:solved|\d{1,20} solutions? \([a-z]{1,20}\)(?: so far: .{1,200})?) \([^()\n]{1,60}\)$",
    re.MULTILINE,
)


def grade(
    answer: object,
    puzzle: Puzzle,
    extract: Extract | None = None,
    *,
    starts_in_thought: bool = False,
    must_commit: bool = False,
) -> Check:
    """`answer` is text, chat messages, or a list of steps."""
    text = text_of(answer, puzzle)
    if text is None:
        return unreadable("the answer is not text, chat messages or a list of steps")
    if len(text) > LONGEST_TEXT:
        return unreadable(f"the text is over {LONGEST_TEXT:,} characters long")
    text = written_chat(text) or text
    if " -> " in text and text.startswith(heading := f"{puzzle}\n"):
        # Our own output. Its first line, such as `5 -3 -> 8`, is no false step.
        text = _OWN_ENDING.sub("", text.removeprefix(heading))
    if starts_in_thought and not has_thought_apart(answer):
        text = f"<think>{text}"
    try:
        mark, offers, stated = choose(text, puzzle, extract, must_commit=must_commit)
    except NoAnswerError as error:
        return unreadable(error, error.mark)
    check = _grade_offer(offers[0], puzzle, mark or "text")
    if check.correct and check.value is not None and len(offers) > 1:
        others = (_grade_offer(offer, puzzle, mark or "text") for offer in offers[1:])
        check = next((other for other in others if not other.correct), check)
    if mark and check.found_in != mark:
        check = replace(check, found_in=mark)
    return with_stated(check, stated)


def _grade_offer(offer: Offer, puzzle: Puzzle, place: Place) -> Check:
    if not offer.equations:
        return _grade_claim(puzzle, place)
    sides = offer.equations[0]
    if len(offer.equations) > 1:
        return with_stated(_grade_working(offer, puzzle), offer.stated)
    check = grade_equation(sides, puzzle, place)
    # Three sides may also be steps that run on, as in `8-3=5*4=20`.
    if not check.correct and len(sides) > 2 and len(steps_of(sides, prefer_chain=True)) > 1:
        worked = _grade_working(offer, puzzle)
        is_whole = size_of(*sides) >= len(puzzle.numbers) or check.reason == "wrong_value"
        check = worked if worked.correct or not is_whole else check
    return with_stated(check, offer.stated)


def _grade_working(offer: Offer, puzzle: Puzzle) -> Check:
    """`2*3=6*1=6` is one step or two, so the first reading that is allowed counts."""
    plain, chained = (
        [step for sides in offer.equations for step in steps_of(sides, prefer_chain=prefer)]
        for prefer in (False, True)
    )
    check = grade_steps(plain, puzzle)
    if check.correct or len(chained) == len(plain):
        return check
    return grade_steps(chained, puzzle) or check


def _grade_claim(puzzle: Puzzle, place: Place) -> Check:
    # Only here, so that grading an expression never loads the search.
    from fourops.frontend.run import Run
    from fourops.frontend.task import Task

    try:
        result = Run(puzzle, Task(backend="search", timeout=_SECONDS)).result()
    except InputError:
        return _undecided("there are too many numbers to search", place)
    if result.solutions:
        message = f"there is a solution, such as {result.solutions[0]}"
        return Check(False, "has_solution", None, message, None, place)
    if result.status == "unsolvable":
        limit = f" at magnitude {puzzle.rules.magnitude}" if puzzle.rules.is_bounded else ""
        return Check(True, None, None, f"correct: there is no solution{limit}", None, place)
    return _undecided("a second of search was not enough", place)


def _undecided(why: str, place: Place) -> Check:
    message = f"cannot tell whether there is a solution: {why}"
    return Check(False, "undecided", None, message, None, place)
