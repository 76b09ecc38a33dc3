"""Grades a reply: generous about notation, strict about the rules.

The answer is in the first of these that the reply has: a tag, a box, a label, or the text itself.
"""

import re
from contextlib import suppress
from dataclasses import replace

from fourops.grading.boxes import is_operand
from fourops.grading.chats import text_of, unpacked
from fourops.grading.equations import EQUALS, read_sides, with_stated
from fourops.grading.passages import grade_passage, last_lines, lines_of, lone_value
from fourops.grading.places import (
    Label,
    Marked,
    field_after,
    last_box,
    last_labels,
    last_tag,
    without_thoughts,
)
from fourops.grading.prose import pieces_of
from fourops.grading.remarks import result_sentence
from fourops.grading.short import grade_short
from fourops.grading.touching import as_mathematics
from fourops.grading.verdict import Check, Extract, Place, unreadable
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import MOST_CHARACTERS, Parsed
from fourops.notation.readings import whole_number
from fourops.notation.tokens import plain_signs

LONGEST_TEXT = 1_000_000
_MOST_RESULTS_PASSED = 3
_NEARBY = 300

_NO_ANSWER = ("unreadable", "wrong_numbers")
_WORDS = re.compile(r"[a-zA-Z]{3}|答|#|^A: ")
_MATH_EDGE = re.compile(r"\\[\[\]()]|[$*`]{2}|[$`\s]")
_DIGIT = re.compile(r"\d")
_RESULT_FIELD = re.compile(r'"(?:result|value)" {0,3}: {0,3}"?(-?[\d./]{1,300})"?\s{0,9}[,}]')
_WANTED = {
    "tag": "there is no <answer> tag",
    "box": "there is no \\boxed{} with the expression in it",
    "label": 'there is no label, such as "Answer:", with the expression after it',
}


def grade(answer: object, puzzle: Puzzle, extract: Extract | None = None) -> Check:
    """`answer` is text, chat messages, or a list of steps."""
    text = text_of(answer, puzzle)
    if text is None:
        return unreadable("the answer is not text, chat messages or a list of steps")
    if len(text) > LONGEST_TEXT:
        return unreadable(f"the text is over {LONGEST_TEXT:,} characters long")
    if (check := grade_short(text, puzzle, extract)) is not None:
        return check
    text = text_of(unpacked(text), puzzle) or text
    if " -> " in text:
        # The line with which our own output begins. That of `5 -3 -> 8` is no false step.
        text = text.removeprefix(f"{puzzle}\n")
    said, unfinished = without_thoughts(plain_signs(text).replace("’", "'"))
    # In a thought that is never closed, nothing round the tag counts.
    tag = last_tag(unfinished)
    tag = last_tag(said) if tag is None else Marked("", tag.inside, "")
    try:
        if tag is not None and extract in (None, "tag"):
            return _with_context(_Finder(puzzle, None).grade(tag.inside), tag, "tag", puzzle)
        if unfinished and not said.strip():
            return unreadable("<think> is never closed, and there is no <answer> tag")
        return _Finder(puzzle, extract).grade(said)
    except InputError as error:
        return unreadable(error)


class _Finder:
    def __init__(self, puzzle: Puzzle, extract: Extract | None) -> None:
        self._puzzle = puzzle
        self._extract = extract
        self._results_passed = 0

    def grade(self, text: str) -> Check:
        if self._extract in (None, "box") and (box := last_box(text)):
            return self._grade_box(box)
        if self._extract in (None, "label") and _WORDS.search(text):
            for label in last_labels(text):
                if (check := self._grade_label(label, text)) is not None:
                    return check
        if self._extract is not None:
            return unreadable(_WANTED[self._extract])
        return grade_passage(text, self._puzzle)

    def _grade_box(self, box: Marked) -> Check:
        check = self._grade_place(box._replace(inside=as_mathematics(box.inside)), "box")
        if check.correct and check.found_in == "box" and is_operand(box):
            return unreadable("the \\boxed{} holds only a part of the expression", "box")
        return check

    def _grade_label(self, label: Label, text: str) -> Check | None:
        """None if no answer follows it, and it may be only a turn of phrase."""
        if label.is_field:
            check = self._grade_place(field_after(label, text), "label")
            return check if label.is_binding or check.reason != "unreadable" else None
        rest = text[label.end :]
        first, *others = lines_of(rest[: 2 * MOST_CHARACTERS]) or [""]
        after = rest.partition(first)[2] if others and first in rest else "\n".join(others)
        place = Marked(text[: label.start], first, after)
        check = self._grade_place(place, "label")
        if check.found_in != "label" or not others:
            is_answer = check.reason != "unreadable"
        elif label.is_firm and check.reason not in _NO_ANSWER and not _goes_on(check, others):
            is_answer = True
        else:
            # The line only begins the working, or is a try that the end of the text replaces.
            further = grade_passage(rest, self._puzzle)
            if further.found_in == "steps" and (
                further or check.reason in _NO_ANSWER or label.is_firm
            ):
                return replace(further, found_in="label" if label.is_firm else "steps")
            if further and check and further.expression == check.expression:
                return check
            if further.reason not in _NO_ANSWER and (label.is_binding or not label.is_firm):
                return replace(further, found_in="label") if label.is_firm else None
            is_answer = check.reason != "unreadable" and (
                label.is_firm or check.reason != "wrong_numbers"
            )
        return check if is_answer or label.is_binding else None

    def _grade_place(self, place: Marked, name: Place) -> Check:
        check = _with_context(grade_passage(place.inside, self._puzzle), place, name, self._puzzle)
        is_equated = _MATH_EDGE.sub("", place.before[-_NEARBY:]).endswith("=")
        if (check.correct and not is_equated) or self._results_passed == _MOST_RESULTS_PASSED:
            return check
        result = lone_value(place.inside, self._puzzle)
        if result is None or (check.correct and whole_number(result.expression) is None):
            return check
        # The place holds only a result, as in `3*8 = \boxed{24}`, so the answer is before it.
        self._results_passed += 1
        extract, self._extract = self._extract, None
        earlier = self._grade_before(place, is_equated)
        self._extract = extract
        if earlier.reason == "unreadable" or earlier.expression == check.expression:
            return check
        if extract not in (None, earlier.found_in):
            return unreadable(_WANTED[name])
        return with_stated(earlier, [result])

    def _grade_before(self, place: Marked, is_equated: bool) -> Check:
        if is_equated:
            return self.grade(place.before + place.inside)
        lines = last_lines(place.before)
        while lines and not any(piece.has_operator for piece in pieces_of(lines[-1])):
            lines.pop()
        check = self.grade("\n".join(lines))
        # As in {"answer": 24, "expression": "3*8"}.
        return self.grade(place.after) if check.reason == "unreadable" else check


def _goes_on(check: Check, lines: list[str]) -> bool:
    """Whether a line that misses the target is followed by a further step."""
    return not check.correct and any(p.is_equation and not p.words for p in pieces_of(lines[0]))


def _with_context(check: Check, place: Marked, name: Place, puzzle: Puzzle) -> Check:
    if check.correct and check.value is not None and (place.before or place.after):
        try:
            check = with_stated(check, _stated_round(place, puzzle))
        except InputError as error:
            check = unreadable(f"the result that is stated for it cannot be read: {error}")
    return replace(check, found_in=name)


def _stated_round(place: Marked, puzzle: Puzzle) -> list[Parsed]:
    """The results that the text round a place states for it."""
    stated: list[Parsed] = []
    before, after = place.before[-_NEARBY:], place.after
    with suppress(InputError):
        pieces = pieces_of(before.rpartition("\n")[2] + " 1") if "=" in before else []
        if pieces and len(sides := EQUALS.split(pieces[-1].math)) > 1 and sides[-1].strip() == "1":
            is_equated = pieces[-1].math.rstrip("1 ").endswith("=")
            if is_equated:
                stated += read_sides(sides[-2])
    stated += _stated_after(after[:_NEARBY])
    stated += result_sentence(after)
    later = _RESULT_FIELD.findall(after[:MOST_CHARACTERS])[:1]
    # An earlier field counts only within the same object.
    fields = before.rpartition("{")[2]
    if "}" not in fields and '"result"' in fields:
        later += _RESULT_FIELD.findall(fields[fields.index('"result"') :])[:1]
    with suppress(InputError):
        if box := last_box(after):
            later.append(box.inside)
    for label in last_labels(after)[:1]:
        if label.is_firm:
            later += lines_of(after[label.end :][:_NEARBY])[:1]
    return stated + [value for text in later if (value := lone_value(text, puzzle)) is not None]


def _stated_after(text: str) -> list[Parsed]:
    """Raises InputError for a result that cannot be read, as in `= 24π`."""
    if not _DIGIT.search(text):
        return []
    # A stand-in for the answer lets "which is 25" be read as it is after any expression.
    pieces = [piece for line in lines_of("1" + text)[:1] for piece in pieces_of(line)]
    stand_in, *sides = EQUALS.split(pieces[0].math if pieces else "")
    results = "=".join(["0", *filter(_DIGIT.search, sides)])
    # The place and its result may stand in brackets together.
    unopened = sum(map(results.count, ")]}")) > sum(map(results.count, "([{"))
    results = results.rstrip(")]} ") if unopened else results
    return read_sides(results)[1:] if sides and stand_in.strip() == "1" else []
