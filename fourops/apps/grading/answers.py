"""Takes an answer as text, chat messages or a list of steps, and grades its chosen place."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from io import StringIO
from tokenize import TokenError, generate_tokens
from typing import Any

from fourops.apps.grading.equations import size_of, value_of, work_of
from fourops.apps.grading.offers import Offer, Reader
from fourops.apps.grading.places import NoAnswerError, choose, plain_answer
from fourops.apps.grading.steps import grade_steps, steps_of
from fourops.apps.grading.verdict import (
    Check,
    Extract,
    Place,
    grade_equation,
    unreadable,
    with_stated,
)
from fourops.models.errors import InputError
from fourops.models.expression import Expression, leaves, steps
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import Parsed, plain_signs

_LONGEST_TEXT = 1_000_000
_SECONDS = 1.0
_OWN_ENDING = re.compile(
    r"(?<=^no solution) under the rules: .*"
    r"|^(?:solved|\d{1,20} solutions? \([a-z]{1,20}\)(?: at magnitude \d{1,5})?"
    r"(?: so far: .{1,200})?) \([^()\n]{1,60}\)$",
    re.MULTILINE,
)

_LONGEST_STEP = 300
_MOST_STEPS = 100
_LONGEST_LITERAL = 2_000_000
_DEEPEST = 5

_ASSISTANTS = ("assistant", "gpt", "model", "ai", "bot")
_ROLES_AS_TYPES = ("human", "ai", "system")
_TEXT_KEYS = ("content", "text", "value", "message", "parts", "choices", "generated_text")
_TEXT_PARTS = ("text", "output_text")
_THOUGHT_PARTS = ("thinking", "reasoning", "reasoning_text", "redacted_thinking")
_THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking")
_CLOSING_ITEM = re.compile(r"\W{0,9}(?:final )?answer\b", re.IGNORECASE)
_WRITTEN_LIST = re.compile(r"""\s{0,9}\[\s{0,9}\[?(?:["']|\{\s{0,9}["'])""")


def grade(
    answer: object,
    puzzle: Puzzle,
    extract: Extract | None = None,
    *,
    starts_in_thought: bool = False,
    must_commit: bool = False,
) -> Check:
    """`answer` is text, chat messages, or a list of steps."""
    text = answer if type(answer) is str else text_of(answer, puzzle)
    if text is None:
        return unreadable("the answer is not text, chat messages or a list of steps")
    if len(text) > _LONGEST_TEXT:
        return unreadable(f"the text is over {_LONGEST_TEXT:,} characters long")
    if starts_in_thought and not _has_thought_apart(answer):
        text = f"<think>{_written_chat(text) or text}"
    if (plain := plain_answer(text)) and extract in (None, plain[0]):
        return grade_equation(plain[1], puzzle, plain[0] or "text")
    text = _written_chat(text) or text
    if " -> " in text and text.startswith(heading := f"{puzzle}\n"):
        # Our own output. Its first line, such as `5 -3 -> 8`, is no false step.
        text = _OWN_ENDING.sub("", text.removeprefix(heading))
    try:
        mark, offers, stated = choose(text, puzzle, extract, must_commit=must_commit)
    except NoAnswerError as error:
        return unreadable(error, error.mark)
    check = _grade_offer(offers[0], puzzle, mark or "text")
    if check.correct and check.value is not None and len(offers) > 1:
        others = (_grade_offer(offer, puzzle, mark or "text") for offer in offers[1:])
        check = next((other for other in others if not other.correct), check)
    if check.correct and offers[0].reused and not _makes_on_the_way(offers[0]):
        return unreadable("a later expression is no step of it, so it is a second guess", mark)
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


def _makes_on_the_way(offer: Offer) -> bool:
    """Whether each reused number is one of its values, or leads from one to a later one."""
    trees = [work_of(sides).expression for sides in offer.equations]
    made = _sizes(step for tree in trees for step in steps(tree))
    values = made | _sizes(number for tree in trees for number in leaves(tree))
    others = _sizes(offer.reused).difference(values, *map(Fraction.as_integer_ratio, values))
    return all(any({v + other, v * other} & made for v in values if v) for other in others)


def _sizes(nodes: Iterable[Expression]) -> set[Fraction]:
    return {abs(value_of(Parsed(node)) or Fraction(0)) for node in nodes}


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


def text_of(answer: object, puzzle: Puzzle | None = None, depth: int = 0) -> str | None:
    """The text to grade; None if there is none. A list of steps needs the puzzle to be known."""
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if isinstance(answer, str):
        return str(answer)
    if depth > _DEEPEST:
        return None
    if isinstance(answer, Mapping):
        if speaker_of(answer) not in (None, *_ASSISTANTS) or _is_thought(answer):
            return None
        return text_of(_content_in(answer), None, depth + 1)
    if not isinstance(answer, list | tuple):
        return None
    if is_chat(answer):
        turns = [turn for turn in answer if speaker_of(turn) in _ASSISTANTS]
        return text_of(turns[-1], None, depth + 1) if turns else None
    if _is_parts(answer):
        said = [p for p in answer if p.get("type", "text") in _TEXT_PARTS and not _is_thought(p)]
        return "\n".join(str(part.get("text")) for part in said)
    if puzzle is not None and _is_working(answer, puzzle):
        return "\n".join(answer)
    return text_of(answer[0], None, depth + 1) if len(answer) == 1 else None


def content_of(message: Mapping[Any, Any]) -> str | None:
    """Its text, whoever says it."""
    return text_of(_content_in(message), None, 1)


def _content_in(message: Mapping[Any, Any]) -> object:
    return next((message[key] for key in _TEXT_KEYS if message.get(key) is not None), None)


def samples_of(answer: object, puzzle: Puzzle) -> list[Any] | None:
    """The answers in a list of several attempts; None if it is one answer."""
    if not isinstance(answer, list) or not answer or is_chat(answer) or _is_parts(answer):
        return None
    return None if _is_working(answer, puzzle) else answer


def unpacked(cell: object) -> object:
    """A list that a table holds as text, in JSON or as Python prints it."""
    if isinstance(cell, str) and _WRITTEN_LIST.match(cell):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, TypeError, SyntaxError, TokenError, RecursionError, MemoryError):
            return list(_items_in(cell.strip())) if len(cell) < _LONGEST_LITERAL else cell
    return cell


def _written_chat(text: str) -> str | None:
    """The reply in a chat that is written out as text; None if it is no chat."""
    chat = unpacked(text) if "{" in text[:20] else None
    return text_of(chat) if isinstance(chat, list) and (is_chat(chat) or _is_parts(chat)) else None


def _has_thought_apart(reply: object) -> bool:
    """A trainer may have moved the thought, with its marks, out of a message's content."""
    return isinstance(reply, list) and is_chat(reply) and any(map(reply[-1].get, _THOUGHT_KEYS))


def _items_in(printed: str) -> Iterator[object]:
    """One by one, since NumPy prints no commas, and Python would join its strings into one."""
    opening, *tokens, closing = (
        token.string
        for token in generate_tokens(StringIO(printed).readline)
        if token.string.strip()
    )
    item, depth = [], 0
    for token in tokens:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth or token != ",":
            item.append(token)
        if item and not depth:
            yield ast.literal_eval(" ".join(item))
            item = []
    if item or (opening, closing) != ("[", "]"):
        raise ValueError("it is no list")


def is_chat(items: list[Any] | tuple[Any, ...]) -> bool:
    return bool(items) and all(isinstance(item, Mapping) and speaker_of(item) for item in items)


def speaker_of(message: Mapping[Any, Any]) -> str | None:
    role = message.get("role") or message.get("from")
    if role is None and message.get("type") in _ROLES_AS_TYPES:
        role = message["type"]
    return None if role is None else str(role).lower()


def _is_parts(items: list[Any] | tuple[Any, ...]) -> bool:
    """The content of one message, in typed parts."""
    if not items or not all(isinstance(item, Mapping) for item in items):
        return False
    is_typed = all("type" in item for item in items)
    return any(_is_thought(item) or (is_typed and item["type"] in _TEXT_PARTS) for item in items)


def _is_thought(part: Mapping[Any, Any]) -> bool:
    return part.get("thought") is True or part.get("type") in _THOUGHT_PARTS


def _is_working(items: list[Any] | tuple[Any, ...], puzzle: Puzzle) -> bool:
    if not 1 < len(items) <= _MOST_STEPS or not all(isinstance(item, str) for item in items):
        return False
    steps = items[:-1] if _CLOSING_ITEM.match(items[-1]) else items
    are_short = all(len(step) <= _LONGEST_STEP and "<" not in step for step in steps)
    return are_short and Reader(puzzle).build_on_each_other(list(map(plain_signs, steps)))
