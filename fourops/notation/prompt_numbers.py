"""Finds the numbers in prose, in runs such as `3, 3, 8 and 8`, and tells what kind each is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fourops.notation.number_text import FROM_FULL_WIDTH

_TO_ASCII = FROM_FULL_WIDTH | str.maketrans("−–、。【】\u00a0\u3000\t\r", "--,.[]    ")
_MARKUP = re.compile(r"(?<!\d)\*\*|\*\*(?![\d(])|[$`\"'“”‘’]|\\[()\[\]]|\\(?=[{}])")
_COUNTER = re.compile(r"(?:\A|(?<![,\s])(?<!and) *\n\s*+)(?:\(?\d{1,2}\)|\d{1,2}\.)(?= +[^\d\s])")

_NUMBER = r"(?:\d++(?:\.\d++)?+|(?<![\w.])\.\d++)"
_OPERAND = rf"(?:[(√] ?|sqrt\(){{0,9}}+-?{_NUMBER}(?:!| ?\)){{0,9}}+"
# The slash of `1/2` and the minus of `3 -1` make no expression.
_OPERATOR = r"(?: ?(?:[+×÷^]|\*\*?|x|\\times|\\div|\\cdot) ?|-| - |(?<=\))/|/(?=\()| / )"
_FRACTIONS = rf"{_OPERAND}(?:/{_OPERAND}){{0,9}}"
_RESULT = rf"(?: ?(?:=|equals) ?{_FRACTIONS}(?:{_OPERATOR}{_FRACTIONS})*+)*+"
_LEFT_OVER = r"(?:(?<=\d) \([a-zA-Z ]{1,30}:[-\d/., ]{1,99}\))?"
_NUMBER_WORD = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_ITEM = re.compile(
    rf"(?P<aside>between {_NUMBER} and {_NUMBER}"
    r"|\d++ ?(?:to|through|\.\.|~|到|至) ?\d++"
    # As the rules say what may be written: "1 and 2 make 12", "as in .4", ".(4) is .444…".
    r"|(?P<left>\d) and (?P<right>\d) make (?P=left)(?P=right)\b(?=\.)(?<=: .{15})"
    r"|as in \.\d|\.\(\d\) is \.\d++…|#\d++)"
    rf"|(?P<expression>(?:{_FRACTIONS}(?:{_OPERATOR}{_FRACTIONS})++|√\d++|\d++!++(?= =)){_RESULT}"
    rf"{_LEFT_OVER})"
    # Numbers that may be meant, but are not read: "two sixes", "plus an ace", "1.000".
    rf"|(?P<unread>\b(?i:(?:{_NUMBER_WORD})e?s|(?:an?|also|plus) (?:{_NUMBER_WORD}"
    r"|ace|jack|queen|king))\b(?!-)|[1-9]\d{0,2}\.\d\d0\b)"
    rf"|(?P<number>(?<![a-zA-Z\d_^/])(?<![a-zA-Z]-)(?<!negative )(?<!minus )(?<!负)-?{_NUMBER}"
    r"(?:/\d++)?+(?![a-zA-Z%/^°²³¼-¾]|\.\d|![,!]|! \d))"
    r"|(?P<card>(?<![\w-])[ATJQK](?![\w-]))"
    r"|(?P<name>(?<![a-zA-Z])[a-zA-Z]{2,30}+[-_]?\d++(?:\.\d++)?|\d++(?:st|nd|rd|th|-[a-z]++)\b)"
    rf"|(?P<word>\b(?i:zero|one|{_NUMBER_WORD}"
    r"|[a-z]{3,5}(?:teen|ty)|ace|jack|queen|king|[tjqk]|etc)\b|\.\.\.|…|π)"
    r"|(?P<other>[\d²³¼-¾]++[a-zA-Z]*+)"
)
_GAP = re.compile(r"(?P<last>(?:,? (?:and|&)(?: an?)?| ?[和与及]) ?)|(?P<comma> *[,;]\s*)| +")


class Item(NamedTuple):
    kind: str
    """A group of `_ITEM`."""
    text: str


class Run(NamedTuple):
    """Items with only commas, spaces or "and" between them."""

    items: tuple[Item, ...]
    gaps: tuple[str, ...]
    start: int
    end: int

    @property
    def numbers(self) -> tuple[str, ...]:
        return tuple(item.text for item in self.items if item.kind in ("number", "card"))

    @property
    def is_even(self) -> bool:
        """Whether it is one list: all numbers, parted alike, with "and" only before the last."""
        if len(self.numbers) < len(self.items):
            return False
        gaps = self.gaps[:-1] if self.gaps[-1:] == ("and",) else self.gaps
        # "A 5 5 5" may begin with an article.
        may_be_a_word = self.items[0].text == "A" and gaps[:1] == (" ",) and self.is_one_card
        return len(set(gaps)) < 2 and not may_be_a_word

    @property
    def is_one_card(self) -> bool:
        return sum(item.kind == "card" for item in self.items) == 1


def plain_prose(text: str) -> str:
    """Without markup, and without the numbers of a list's items."""
    return _COUNTER.sub("\n", _MARKUP.sub("", text.translate(_TO_ASCII)))


def runs_in(prose: str) -> Iterator[Run]:
    found: list[re.Match[str]] = []
    gaps: list[str] = []
    for match in _ITEM.finditer(prose):
        gap = _gap(prose[found[-1].end() : match.start()], found[-1], match) if found else None
        if gap is not None:
            gaps.append(gap)
        elif found:
            yield from _runs_of(found, gaps)
            found, gaps = [], []
        found.append(match)
    yield from _runs_of(found, gaps)


def _gap(between: str, before: re.Match[str], after: re.Match[str]) -> str | None:
    if (gap := _GAP.fullmatch(between)) is None:
        return None
    if gap["last"]:
        return "and"
    if gap["comma"]:
        return between.strip() + " " * (between[-1].isspace())
    # As in "these four 1 2 3 4".
    return None if {before.lastgroup, after.lastgroup} & {"word", "name"} else " "


def _runs_of(found: list[re.Match[str]], gaps: list[str]) -> Iterator[Run]:
    items = tuple(Item(match.lastgroup or "", match[0]) for match in found)
    kinds = {item.kind for item in items}
    if len(items) == 2 and "card" in kinds and gaps == [" "]:
        # "A 24 game" and "24 A" hold no hand.
        for match in found:
            yield from _runs_of([match], [])
    elif kinds - {"card", "word", "name"} or (kinds == {"card"} and len(items) > 2):
        yield Run(items, tuple(gaps), found[0].start(), found[-1].end())
