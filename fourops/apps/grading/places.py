"""Chooses the one place in a reply that is its answer: a tag, a box, a label, or the last offer.

The choice is by form alone, and is never made again, so a second guess gains nothing.
"""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from fourops.apps.grading.equations import (
    lines_of,
    pieces_of,
    read_sides,
    says_something,
    without_markup,
)
from fourops.apps.grading.offers import Offer, Reader, is_all_answer, require_harmless_lead
from fourops.models.errors import InputError
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import MOST_CHARACTERS, Parsed, plain_signs

Mark = Literal["tag", "box", "label"]

_MOST_MARKS = 8
_LONGEST_MARK = 32
_NEARBY = 300
_STAND_IN = "90173+90179"
_WANTED = {
    "tag": "there is no <answer> tag",
    "box": "there is no \\boxed{} or [[ ]] with the expression in it",
    "label": 'there is no label, such as "Answer:", with the expression after it',
}

# How other families of models open and close a thought.
_OTHER_THINK = re.compile(
    r"<\|begin_of_thought\|>()|\[THINK\]()|◁think▷()|<\|channel\|>analysis<\|message\|>()"
    r"|<\|end_of_thought\|>|\[/THINK\]|◁/think▷"
    r"|<\|(?:end\|>\s?<\|start\|>assistant<\|)?channel\|>final<\|message\|>"
)
_THINK = re.compile(r"<(/?)(?:seed:)?(?:think(?:ing)?|thought)>", re.IGNORECASE)
_ECHOED_PROMPT = re.compile(
    r"\s*(?:A conversation between|User:|Human:|<\|im_start\|>(?:system|user)).*?"
    r"(?:\nAssistant:|<\|im_start\|>assistant)",
    re.DOTALL,
)
_END_OF_TURN = re.compile(
    r"<\|(?:im_end|end|eot(?:_id)?|end[_▁]?of[_▁]?(?:text|turn|sentence)|return|[uU]ser)\|>"
    r"|</s>|<(?:eos|end_of_turn)>|\[(?:EOS|INST)\]|\n(?:#{2,3} )?(?:User|Human|USER):"
    r"|<(?:\|im_start\||\|start_header_id\||start_of_turn)>user"
)
_PLAIN_REPLY = re.compile(
    r"((?:(?:<think>)?[^<\[◁:＜［：]*+</think>)?\s*+<answer>)?"
    r"([-+*/() 0-9]++)(?(1)</answer>\s*+)"
)
_OTHER_MARK = re.compile(r"<\|[^<>|]{1,40}\|>|<s>|<pad>")

_TAG = re.compile(r"[<\[](/?)((?:final[_ ])?answer|solution)[>\]]", re.IGNORECASE)
_BOX = re.compile(
    r"\\boxed\s{0,9}\{|\[\[(?!\d{1,18},[\d, ]{1,200}\])"
    r"(?P<inside>(?:[^\[\]]|\[[^\[\]]{0,200}\]){1,400}+)\]\]"
)
_BRACE = re.compile(r"[{}]")
_LABEL = re.compile(
    r"""(?=[a"'#答])(?:["'](?:(?P<answer>(?:final[_ ]?)?answer)|solution|expression|equation"""
    r"""|formula|result|output)(?P<field>["'] {0,3}:)"""
    r"|(?<![a-z<])(?<!no )(?<!check the )(?<!verify the )(?<!(?:ck|fy)ing the )"
    r"(?:answer|ans|\A(?-i:A)(?=: ))"
    r"(?:[*_} ]{0,5}(?::|=|(?P<heading>)[*_ \r]{0,5}(?=\n))|(?<=final answer) - "
    # In "the answer is correct", a word follows.
    r"|[*_]{0,2} (?:is|would be|will be|should be)\b[*_ ]{0,3}+"
    r"(?::|(?=no\b|none|impos|sqrt)|(?![a-z]{2})))"
    r"|####(?![^\n#]{0,200}?(?<![\\a-z])[a-wyz]{3})"
    r"|(?:答案|答え|答(?=:))(?:[是为為は]:?|:))",
    re.IGNORECASE,
)
_STARTS_A_LINE = re.compile(
    r"[\W\d_]*(?:(?:the|my|our|final|answer|correct|text(?:bf)?)[\W_]*|最终)*", re.IGNORECASE
)
_FIELD = re.compile(
    r"""\s{0,40}("(?:[^"\\]|\\.){0,10000}+"|'[^'\n]{0,10000}+'|\[[^\]]{0,10000}+\]|[^,}\n]{0,200})"""
)
_ARITHMETIC = re.compile(r"[-+*/x^!√(=]|\\(?!boxed)[a-z]")
_DIGIT = re.compile(r"\d")
_FILLED = re.compile(r"[^\W_]")
# A dash after "Attempt 2" or after a word; a heading's mark; an escape; an earlier box.
_LAYOUT_BEFORE = re.compile(
    r"(?:(?:^[#* ]*+[^\W\d]{4,20} \d\d?|[^\W\d]{4})\** --? (?=(?:[ $*]|\\[(\[])*+\Z)|^#+ |\\\Z"
    r"|\\boxed\{[^\n]*\}(?=(?:[\s$]|\\[()\[\]]|\\q?quad)*+\Z))",
    re.MULTILINE,
)
_EXCLAMATION = re.compile(
    rf"({re.escape(_STAND_IN)}(?:[$*]|\\[)\]])+|[a-z:] {re.escape(_STAND_IN)})!"
)
_DELIMITERS = re.compile(r"[\s$]|\\[\[\]()]")
_ITALICS = re.compile(rf"(?<![\d)] )(?<![^ ])\*({re.escape(_STAND_IN)})\*")
_EQUATED_BEFORE = re.compile(r"(-?[\d./]+)[ $]*=[ $]*\Z")
_EQUATED_AFTER = re.compile(r"[ $]*=([^\n]*)")


class Choice(NamedTuple):
    mark: Mark | None
    """None for the last offer of a reply that marks no answer."""
    offers: list[Offer]
    """All of them must be right."""
    stated: list[Parsed]
    """Results that are stated for them outside the place."""


class _Place(NamedTuple):
    mark: Mark
    start: int
    inside: str
    end: int
    first_line: str = ""
    """After a label, only this is sure to be the answer, though the place goes on."""

    @property
    def goes_on(self) -> bool:
        return bool(self.first_line)


class NoAnswerError(InputError):
    """The reply has no answer that can be read."""

    mark: Mark | None = None


def choose(
    reply: str, puzzle: Puzzle, only: Mark | None = None, *, must_commit: bool = False
) -> Choice:
    """If it `must_commit`, the answer is marked, or is all that the reply says.

    Raises:
        NoAnswerError: The place is missing, or cannot be read.
    """
    text, reader, place = _said_in(reply), Reader(puzzle), None
    try:
        place, stated = _marked_place(text, reader, only)
        if place is not None and (not place.goes_on or reader.may_offer(place.first_line)):
            offers = reader.all_offers(place.inside, goes_on=place.goes_on)
            stated += _stated_outside(text, place, offers, reader)
            if must_commit and place.goes_on and not _STARTS_A_LINE.fullmatch(_lead(text, place)):
                raise InputError("the label does not start its line")
            return Choice(place.mark, offers, stated)
        if only is not None:
            raise InputError(_WANTED[only])
        # A label with only words after it is a heading, and what came before it is given up.
        passage, place = text if place is None else place.inside, None
        offer = reader.last_offer(passage)
        if must_commit and not is_all_answer(text, offer):
            raise InputError("no answer is marked")
        return Choice(None, [offer], stated)
    except InputError as error:
        refusal = NoAnswerError(str(error))
        refusal.mark = place and place.mark
        raise refusal from None


def plain_answer(reply: str) -> tuple[Mark | None, list[Parsed]] | None:
    """In training most replies are plain arithmetic, alone or in a tag: there is no choice."""
    if (plain := _PLAIN_REPLY.fullmatch(reply)) is None:
        return None
    try:
        return "tag" if plain[1] else None, read_sides(plain[2])
    except InputError:
        return None


def opens_a_thought(prompt: str) -> bool:
    """Whether it ends in `<think>`, so that the reply begins inside a thought."""
    return _ends_in_think(prompt.rstrip()[-_LONGEST_MARK:])


@lru_cache(maxsize=256)
def _ends_in_think(ending: str) -> bool:
    """The prompts of a data set mostly end alike."""
    ending = _with_think_tags(ending)
    return any(tag.end() == len(ending) and not tag[1] for tag in _THINK.finditer(ending))


def _said_in(reply: str) -> str:
    """The first turn, without its thoughts."""
    reply = plain_signs(reply).replace("’", "'")
    if echo := _ECHOED_PROMPT.match(reply):
        reply = reply[echo.end() :]
    reply = _OTHER_MARK.sub("\n", _END_OF_TURN.split(_with_think_tags(reply), 1)[0])
    said: list[str] = []
    start, is_thinking = 0, False
    for tag in _THINK.finditer(reply):
        if is_thinking and not tag[1]:
            continue
        # A first tag that closes was opened by the prompt.
        if not is_thinking and (start or not tag[1]):
            said.append(reply[start : tag.start()])
        start, is_thinking = tag.end(), not tag[1]
    if not is_thinking:
        return "\n".join([*said, reply[start:]])
    # A model may forget to close its thought, but then it gives one tag, and stops.
    tags = list(islice(_TAG.finditer(reply), 3))
    is_one_tag = [tag[1] for tag in tags] == ["", "/"] and tags[0].start() >= start
    if is_one_tag and not reply[tags[1].end() :].strip():
        return reply[tags[0].start() :]
    if not "".join(said).strip():
        raise NoAnswerError("<think> is never closed, and does not end in its only <answer> tag")
    return "\n".join(said)


def _with_think_tags(text: str) -> str:
    return _OTHER_THINK.sub(lambda mark: "<think>" if mark.lastindex else "</think>", text)


def _marked_place(
    text: str, reader: Reader, only: Mark | None
) -> tuple[_Place | None, list[Parsed]]:
    r"""The place, and the results of those that hold only a number, as `8*3 = \boxed{24}` does."""
    if only in (None, "tag") and (tag := _last_tag(text)):
        return tag, _numbers_marked(text[tag.end :], reader)
    stated: list[Parsed] = []
    first = None
    for place in _boxes_and_labels(text, only):
        value = reader.lone_value(place.first_line or place.inside)
        if value is None or (
            reader.takes_the_hand(value) and not without_markup(_lead(text, place)).endswith("=")
        ):
            later = _numbers_marked(text[place.end :], reader) if place.mark == "box" else []
            return place, stated + later
        stated.append(value)
        first = first or place
    # With no expression before it, the number is all that is offered.
    return (None if _ARITHMETIC.search(text) else first), stated


def _numbers_marked(text: str, reader: Reader) -> list[Parsed]:
    if _DIGIT.search(text):
        with suppress(InputError):
            lines = (place.first_line or place.inside for place in _boxes_and_labels(text, None))
            return [value for line in lines if (value := reader.lone_value(line))]
    return []


def _last_tag(text: str) -> _Place | None:
    closed: dict[bool, _Place] = {}
    opened = None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened = tag
        elif opened is not None:
            if _FILLED.search(inside := text[opened.end() : tag.start()]):
                closed[tag[2].lower() == "solution"] = _Place(
                    "tag", opened.start(), inside, tag.end()
                )
            opened = None
    if closed or opened is None or opened[0].startswith("["):
        return closed.get(False) or closed.get(True)
    # Generation is often stopped at the closing tag, which is then left out.
    inside = text[opened.end() :]
    is_named = re.match(r"\W{0,3}tags?\b", inside) or not _FILLED.search(inside)
    return None if is_named else _Place("tag", opened.start(), inside, len(text))


def _boxes_and_labels(text: str, only: Mark | None) -> Iterator[_Place]:
    """The last few of each that are not empty, the last first."""
    if only in (None, "box"):
        boxes = reversed(deque(_BOX.finditer(text), _MOST_MARKS))
        yield from (box for match in boxes if _FILLED.search((box := _box_at(match)).inside))
    if only in (None, "label"):
        labels = reversed(deque(_LABEL.finditer(text), _MOST_MARKS))
        # A field such as "formula" counts only where none says "answer".
        for match in sorted(labels, key=lambda label: bool(label["field"] and not label["answer"])):
            label = _label_at(match)
            is_phrase = match["heading"] is not None and not _STARTS_A_LINE.fullmatch(
                _lead(text, label)
            )
            if _FILLED.search(label.inside) and not is_phrase:
                yield label


def _box_at(match: re.Match[str]) -> _Place:
    text, depth = match.string, 0
    if match["inside"]:
        return _Place("box", match.start(), match["inside"], match.end())
    for brace in _BRACE.finditer(text, match.end() - 1):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return _Place("box", match.start(), text[match.end() : brace.start()], brace.end())
    raise InputError("the last \\boxed{ is never closed")


def _label_at(match: re.Match[str]) -> _Place:
    text = match.string
    if not match["field"]:
        rest = text[match.end() :]
        first = next(filter(says_something, lines_of(rest.lstrip()[:MOST_CHARACTERS])), "")
        return _Place("label", match.start(), first and rest, len(text), first)
    field = _FIELD.match(text, match.end())
    assert field is not None
    inside = field[1].strip("'\"")
    with suppress(ValueError, RecursionError):
        value = json.loads(field[1], strict=False)
        # An unescaped \frac or \times is LaTeX, not a form feed or a tab.
        if isinstance(value, str) and not re.search(r"[\f\t\b]|\right|\neg\b", value):
            inside = value
        elif isinstance(value, list):
            inside = "\n".join(map(str, value))
    return _Place("label", match.start(), inside, field.end())


def _lead(text: str, place: _Place) -> str:
    """What stands before it on its line."""
    return text[max(place.start - _NEARBY, 0) : place.start].rpartition("\n")[2]


def _stated_outside(text: str, place: _Place, offers: list[Offer], reader: Reader) -> list[Parsed]:
    """Raises InputError if the text round a place may change it, or takes it back."""
    after = text[place.end :]
    if offers[0].equations and after and reader.claims_none(after):
        raise InputError("it gives an expression, and then says that there is no solution")
    lead = _lead(text, place)
    if place.mark == "tag":
        ends = "=" in lead and _EQUATED_BEFORE.search(lead), _EQUATED_AFTER.match(after)
        return [value for end in ends if end and (value := reader.lone_value(end[1]))]
    last = offers[0].equations[-1] if offers[0].equations else []
    claims_target = len(last) > 1 and any(map(reader.is_target, last))
    if place.mark == "box":
        return _stated_round_box(text, place, reader, claims_target)
    if place.goes_on and not claims_target:
        require_harmless_lead(lead)
    return []


def _stated_round_box(text: str, box: _Place, reader: Reader, claims_target: bool) -> list[Parsed]:
    """Its line is read as any other is, with a stand-in for the box."""
    before = _LAYOUT_BEFORE.sub("; ", text[max(box.start - _NEARBY, 0) : box.start])
    lines = lines_of(before + _STAND_IN + text[box.end : box.end + _NEARBY])
    line = next(line for line in lines if _STAND_IN in line)
    if _DELIMITERS.sub("", line).removesuffix(".") == _STAND_IN:
        return []
    line = _ITALICS.sub(r"\1", _EXCLAMATION.sub(r"\1.", line))
    # A dash is the mark of a list only among other lines, and outside mathematics.
    is_listed = len(lines) > 1 and not line.lstrip().startswith(("$", "\\"))
    pieces = pieces_of(line, may_be_listed=is_listed)
    for at, (_, math) in enumerate(pieces):
        if _STAND_IN in math:
            # The box and its result may stand in brackets together.
            sides = read_sides(math[1:-1] if re.fullmatch(r"\([^()]*=[^()]*\)", math) else math)
            others = [side for side in sides if [side] != read_sides(_STAND_IN)]
            if len(others) < len(sides):
                is_stated = claims_target or any(map(reader.is_target, others))
                return others + reader.stated_round(pieces, at, is_stated=is_stated, is_box=True)
    raise InputError("the box holds only a part of the expression")
