"""Chooses the column to grade, and stops if it could be either a model's output or a reference."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Literal

from fourops.apps.data.columns import Columns, KeyPath, attempt, dotted, is_blank, rivalry
from fourops.apps.data.rows import TEXT, Record
from fourops.apps.grading.answers import is_chat, text_of, unpacked
from fourops.models.errors import quoted
from fourops.models.games import game_of
from fourops.models.puzzle import Hand, Number
from fourops.notation.parser import plain_signs
from fourops.notation.puzzle_text import read_numbers, read_target

_Role = Literal["output", "chat", "unmarked", "reference", "question"]


def _names(words: str) -> frozenset[str]:
    return frozenset(word + ending for word in words.split() for ending in ("", "s"))


_OUTPUTS = _names(
    "response resp completion prediction predict predicted pred output generation reply replies"
)
_MODELS = _names("gpt chatgpt llama qwen claude gemini gemma deepseek mistral")
_THOUGHTS = _names("reasoning thinking think thought cot rationale explanation trace feedback")
_SETTINGS = _names("num max min")
_LISTS_OF_OUTPUTS = ("samples", "choices", "attempts", "rollouts")
_CHATS = _names("message conversation chat")
_ANSWERS = _names("answer solution expression equation formula step working")
_SOLVERS = _names("model llm predicted pred generated assistant student pupil") | _MODELS
_REFERENCES = _names(
    "reference ref gold golden expected ground groundtruth truth gt true correct target label"
    " oracle canonical reward teacher desired ideal official"
)
_PROMPTS = _names("prompt question instruction problem query system task example")
_FILLERS = _names("text content raw str string full final")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STEP = re.compile(
    r"(?<![a-wyz\d])([1-9]\d{0,17})[ )!]{0,9}(?:[-+*/x^]|\\times|\\div|\\cdot)[ (]{0,9}"
    r"(?:(?:sqrt|√|(?<=\()-)[ (]{0,9})?"
    r"(?=([1-9]\d{0,17})(?![a-wyz\d]))"
)
_LAST_CHARACTERS = 2000


@lru_cache(maxsize=1024)
def role_of(path: KeyPath) -> _Role | None:
    """What the name of a column says that it holds."""
    words = _words_in(path)
    while len(words) > 1 and words[-1] in _FILLERS:
        words.pop()
    if not words:
        return None
    if "rules" in words or "resume" in words:
        return "question"
    if not _REFERENCES.isdisjoint(words):
        return "reference"
    *first, last = words
    if last in _PROMPTS:
        return "question"
    if words[0] in _SETTINGS:
        return None
    if last == "output" and first[-1:] in (["sample"], ["example"]):
        return "unmarked"
    if last in _OUTPUTS or last in _LISTS_OF_OUTPUTS or last in ("generated", "assistant"):
        return "output"
    if last in _ANSWERS:
        return "unmarked" if _SOLVERS.isdisjoint(first) else "output"
    return "chat" if last in _CHATS else None


def find_answers(
    columns: Columns, taken: Sequence[KeyPath], hand_of: Callable[[Record], Hand]
) -> list[KeyPath]:
    """The column to grade, then any others that so far are copies of it."""
    paths = [path for path in columns.paths if path not in taken and not _is_ours(columns, path)]
    roles = {path: role_of(path) for path in paths}
    outputs = [path for path in paths if roles[path] == "output"]
    outputs += [path for path in paths if roles[path] == "chat" and _has_replies(columns, path)]
    chosen = outputs or [path for path in paths if roles[path] == "unmarked"]
    # Beside a column of text, one of bare numbers is a count or a result.
    chosen = [path for path in chosen if not _holds_values(columns, path)] or chosen
    if not chosen:
        references = [quoted(dotted(path)) for path in paths if roles[path] == "reference"]
        aside = f" ({' and '.join(references)} may be a reference)" if references else ""
        raise columns.complaint(f"no answer to grade{aside}", "`answer_column`")
    # In data for fine-tuning, a bare `output` is the reference.
    if not outputs or [_words_in(path) for path in chosen] == [["output"]]:
        others = [p for p in paths if roles[p] is None]
        others = [p for p in others if not outputs or _THOUGHTS.isdisjoint(_words_in(p))]
        chosen += [p for p in others if _is_rival(columns, p, hand_of)]
    first = columns.only(chosen, _as_text, "answer", "`answer_column`")
    assert first is not None
    if any(not columns.cells(path) for path in chosen) and len(chosen) > 1:
        raise rivalry(chosen, "answer", "`answer_column`")
    return [first, *(path for path in chosen if path != first)]


def _words_in(path: KeyPath) -> list[str]:
    return [word.lower() for word in _WORD.findall(dotted(path))]


def _is_rival(columns: Columns, path: KeyPath, hand_of: Callable[[Record], Hand]) -> bool:
    """Whether a column whose name says no role may hold a model's answers, however bad."""
    is_text = any(isinstance(cell, str) for cell in columns.cells(path))
    if is_text and _MODELS.issuperset(_words_in(path) or [""]):
        return not _holds_values(columns, path)
    return _holds_answers(columns, path, hand_of)


def _as_text(cell: object) -> str:
    return (text_of(unpacked(cell)) or str(cell)).strip()


def _is_ours(columns: Columns, path: KeyPath) -> bool:
    """What an earlier run made of the answers is no answer itself."""
    if not columns.are_our_results:
        return False
    if path in (("input", TEXT), (TEXT,)) and _holds_puzzles(columns, path):
        return True
    is_graded = ("correct",) in columns.paths
    is_rated = ("difficulty",) in columns.paths
    return (
        path[0] in ("message", "closest", "closest_solution", "input.other")
        or (is_graded and path[0] in ("expression", "step", "samples", "value"))
        or (is_rated and path[0] in ("steps", "why"))
    )


def _holds_puzzles(columns: Columns, path: KeyPath) -> bool:
    """Whether it keeps the plain lines from which the puzzles were read."""
    read = partial(read_numbers, game=game_of())
    return any(len(attempt(read, cell) or ()) > 1 for cell in columns.cells(path))


def _has_replies(columns: Columns, path: KeyPath) -> bool:
    cells = map(unpacked, columns.cells(path))
    return any(isinstance(cell, list) and is_chat(cell) and text_of(cell) for cell in cells)


def _holds_values(columns: Columns, path: KeyPath) -> bool:
    cells = columns.cells(path)
    return bool(cells) and all(
        isinstance(cell, int | float)
        or (attempt(read_target, str(cell)) is not None and "/" not in str(cell))
        for cell in cells
    )


def _holds_answers(columns: Columns, path: KeyPath, hand_of: Callable[[Record], Hand]) -> bool:
    """Whether a column with some other name does arithmetic with the numbers of its rows."""
    filled = worked = 0
    for record in columns.sample:
        for cell in columns.cells(path, [record]):
            text = plain_signs(str(cell)[-_LAST_CHARACTERS:])
            hand = [abs(number) for number in attempt(hand_of, record) or ()]
            filled += not is_blank(cell)
            worked += any(_is_step(int(a), int(b), hand) for a, b in _STEP.findall(text))
    return worked > 0 and 5 * worked >= filled


def _is_step(left: int, right: int, hand: list[Number]) -> bool:
    """Whether both are written in the hand, and are not just the two parts of one fraction."""
    fractions = [number.as_integer_ratio() for number in hand if number.denominator > 1]
    written = {*hand, *(part for fraction in fractions for part in fraction)}
    return left in written and right in written and (left, right) not in fractions
