"""Finds the places in a reply that are marked as its answer: a tag, a box or a label."""

import json
import re
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from fourops.models.errors import InputError

_MOST_LABELS = 8
_LONGEST_MARK = 32

_END_MARK = re.compile(
    r"<\|[^<>|]{1,40}\|>|</?s>|<(?:eos|pad|end_of_turn)>|\[EOS\]"
    # The line with which our own `solve` or `count` ends.
    r"|^(?:solved|\d{1,20} solutions? \([a-z]{1,20}\)(?: so far: [^\n]{1,200})?)"
    r" \([^()\n]{1,60}\)$",
    re.MULTILINE,
)
# How other families of models open and close a thought.
_OTHER_THINK = re.compile(
    r"(<\|begin_of_thought\|>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>)"
    r"|<\|end_of_thought\|>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>"
)
_THINK = re.compile(r"<(/?)(?:seed:)?(?:think(?:ing)?|thought)>", re.IGNORECASE)
_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_BOX = re.compile(r"\\boxed\s{0,9}\{")
_BRACE = re.compile(r"[{}]")
_FIRM_NAMES = "(?:final)?answer|ans"
_LOOSE_NAMES = "solution|expression|equation|formula|result|output"
_FIELD = re.compile(
    r"""\s{0,40}("(?:[^"\\]|\\.){0,10000}+"|'[^'\n]{0,10000}+'|\[[^\]]{0,10000}+\]|[^,}\n]{0,200})"""
)
_LABEL = re.compile(
    rf"(?=[afseo#答r])(?:(?<![a-z])(?<!no )(?<!wrong )(?<!incorrect )"
    rf"(?:(?P<firm>{_FIRM_NAMES})|{_LOOSE_NAMES}|\A(?-i:A)(?=: ))"
    r"""(?:(?P<field>["'] {0,3}:)|[*_} ]{0,5}(?P<colon>:|=|[*_ \r]{0,5}(?=\n))"""
    r"|[*_]{0,2} (?:is|would be|will be|should be)\b[*_ ]{0,3}:?)"
    r"|(?P<final>final answer)\b(?! is|[*_}\"' ]{0,5}[:=])(?: -(?= ))?"
    r"|(?P<hashes>####)(?![^\n#]{0,200}?(?<![\\a-z])[a-wyz]{3})"
    r"|(?P<cjk>答案|答え|答(?=:))[是为為は]?:?)",
    re.IGNORECASE,
)


class Marked(NamedTuple):
    """A place, and the text round it."""

    before: str
    inside: str
    after: str


class Label(NamedTuple):
    start: int
    end: int
    is_firm: bool
    """It says "answer". A "solution" or an "expression" may be only a try."""
    is_binding: bool
    """What follows is the answer even if it is unreadable."""
    is_field: bool


def without_thoughts(reply: str) -> tuple[str, str]:
    """The reply without `<think>` and end marks; and a thought that is never closed."""
    reply = _END_MARK.sub("\n", _with_think_tags(reply))
    said: list[str] = []
    start, is_thinking = 0, False
    for tag in _THINK.finditer(reply):
        if is_thinking and not tag[1]:
            continue
        # A first tag that closes was opened by the prompt.
        if not is_thinking and (start or not tag[1]):
            said.append(reply[start : tag.start()])
        start, is_thinking = tag.end(), not tag[1]
    if is_thinking:
        return "\n".join(said), reply[start:]
    return "\n".join([*said, reply[start:]]), ""


def opens_a_thought(prompt: str) -> bool:
    """Whether it ends in `<think>`, so that the reply begins inside a thought."""
    ending = _with_think_tags(prompt.rstrip()[-_LONGEST_MARK:])
    return any(tag.end() == len(ending) and not tag[1] for tag in _THINK.finditer(ending))


def _with_think_tags(text: str) -> str:
    return _OTHER_THINK.sub(lambda mark: "<think>" if mark[1] else "</think>", text)


def last_tag(text: str) -> Marked | None:
    closed = opened = None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened = tag
        elif opened is not None:
            closed, opened = (opened, tag), None
    if closed is not None:
        first, last = closed
        return Marked(text[: first.start()], text[first.end() : last.start()], text[last.end() :])
    # Generation is often stopped at the closing tag, which is then left out.
    return None if opened is None else Marked(text[: opened.start()], text[opened.end() :], "")


def last_box(text: str) -> Marked | None:
    """Raises InputError if it is never closed."""
    boxes = list(_BOX.finditer(text))
    if not boxes:
        return None
    box, depth = boxes[-1], 0
    for brace in _BRACE.finditer(text, box.end() - 1):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return Marked(text[: box.start()], text[box.end() : brace.start()], text[brace.end() :])
    raise InputError("the last \\boxed{ is never closed")


def last_labels(text: str) -> list[Label]:
    """The last few of each kind, the last first, and firm ones before the others."""
    firm: deque[Label] = deque(maxlen=_MOST_LABELS)
    loose: deque[Label] = deque(maxlen=_MOST_LABELS)
    for match in _LABEL.finditer(text):
        is_firm = any(match.group("firm", "final", "hashes", "cjk"))
        is_field = match["field"] is not None
        is_binding = bool(match["firm"]) and (is_field or match["colon"] == ":")
        label = Label(match.start(), match.end(), is_firm, is_binding, is_field)
        (firm if is_firm else loose).appendleft(label)
    return [*firm, *loose]


def field_after(label: Label, text: str) -> Marked:
    """The value of a JSON field, as text."""
    match = _FIELD.match(text, label.end)
    assert match is not None
    inside = match[1].strip("'\"")
    with suppress(ValueError, RecursionError):
        value = json.loads(match[1], strict=False)
        # An unescaped \frac or \times is LaTeX, not a form feed or a tab.
        if isinstance(value, str) and not re.search(r"[\f\t\b]|\right|\neg\b", value):
            inside = value
        elif isinstance(value, list):
            inside = "\n".join(map(str, value))
    return Marked(text[: label.start], inside, text[match.end() :])
