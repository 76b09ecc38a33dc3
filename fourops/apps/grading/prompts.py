"""Reads the numbers and the target from the prose of a prompt.

Every number must be accounted for: as the hand, the target, part of an example, or a count of
something. So a wording that the lists here lack tends to get a prompt refused, not misread.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fourops.apps.grading.prompt_rules import LONGEST_PROMPT, NUMBER_WORD, without_own_sentences
from fourops.models.errors import InputError, quoted
from fourops.notation.puzzle_text import FROM_FULL_WIDTH, THOUSANDS, read_target

_NEARBY = 60
_MOST_SHOWN = 4

_TO_ASCII = FROM_FULL_WIDTH | str.maketrans("−–、。【】\u00a0\u3000\t\r", "--,.[]    ")
_MARKUP = re.compile(r"(?<!\d)\*\*|\*\*(?![\d(])|[$`\"'“”‘’]|\\[()\[\]]|\\(?=[{}])")
_COUNTER = re.compile(
    r"(?:\A|(?<![,\s])(?<!and) *\n\s*+)"
    r"(?:(?:\(?\d{1,2}\)|\d{1,2}\.)(?= +[^\d\s]|[^\W\d]{2})|\d{1,2},(?=[\u4e00-\u9fff]))"
)

_NUMBER = r"(?:\d++(?:\.\d++)?+|(?<![\w.])\.\d++)"
_OPERAND = rf"(?:[(√] ?|sqrt\(){{0,9}}+-?{_NUMBER}(?:!| ?\)){{0,9}}+"
# The slash of `1/2` and the minus of `3 -1` make no expression.
_OPERATOR = r"(?: ?(?:[+×÷^]|\*\*?|x|\\times|\\div|\\cdot) ?|-| - |(?<=\))/|/(?=\()| / )"
_FRACTIONS = rf"{_OPERAND}(?:/{_OPERAND}){{0,9}}"
_RESULT = rf"(?: ?(?:=|equals) ?{_FRACTIONS}(?:{_OPERATOR}{_FRACTIONS})*+)*+"
_LEFT_OVER = r"(?:(?<=\d) \([a-zA-Z ]{1,30}:[-\d/., ]{1,99}\))?"
_ITEM = re.compile(
    # No item begins within a word, and to say so first spares trying each kind there.
    r"(?=[-\d(√.#…π²³¼-¾]|(?<![a-zA-Z])[a-zA-Z])(?:"
    rf"(?P<aside>between {_NUMBER} and {_NUMBER}"
    r"|\d++ ?(?:to|through|\.\.|~|到|至) ?\d++"
    r"|#\d++)"
    rf"|(?P<expression>(?:{_FRACTIONS}(?:{_OPERATOR}{_FRACTIONS})++|√\d++|\d++!++(?= =)){_RESULT}"
    rf"{_LEFT_OVER})"
    # Numbers that may be meant, but are not read: "two sixes", "plus an ace", "1.000".
    rf"|(?P<unread>\b(?i:(?:{NUMBER_WORD})e?s|(?:an?|also|plus) (?:{NUMBER_WORD}"
    r"|ace|jack|queen|king)|and the (?:ace|jack|queen|king|[atjqk]))\b(?!-)"
    r"|[1-9]\d{0,2}\.\d\d0\b)"
    rf"|(?P<number>(?<![a-zA-Z\d_^/])(?<![a-zA-Z]-)(?<!negative )(?<!minus )(?<!负)-?{_NUMBER}"
    r"(?:/\d++)?+(?![a-zA-Z%/^°²³¼-¾]|\.\d|![,!]|! \d))"
    r"|(?P<card>(?<![\w-])[ATJQK](?![\w-]))"
    r"|(?P<name>(?<![a-zA-Z])[a-zA-Z]{2,30}+[-_]?\d++(?:\.\d++)?|\d++(?:st|nd|rd|th|-[a-z]++)\b)"
    rf"|(?P<word>\b(?i:zero|one|{NUMBER_WORD}"
    r"|[a-z]{3,5}(?:teen|ty)|ace|jack|queen|king|[tjqk]|etc)\b|\.\.\.|…|π)"
    r"|(?P<other>[\d²³¼-¾]++[a-zA-Z]*+))"
)
_GAP = re.compile(r"(?P<last>(?:,? (?:and|&)(?: an?)?| ?[和与及]) ?)|(?P<comma> *[,;]\s*)| +")

_TARGET_BEFORE = re.compile(
    r"(?:\b(?:target|goal|result|total|sum|outcome|value|game of|equal|give"
    r"|(?:mak|creat|produc|comput|calculat"
    r"|achiev|evaluat|arriv)(?:e|ing)|(?:reach|obtain|get|form|find|hit|yield|equall?|result)"
    r"(?:t?ing)?)s?(?:[ _](?:to|in|at|of|is|be|must|should|the|an?|exactly|target|number|value"
    r"|result|total|final)){0,5}"
    r"|目标(?:值|数字?)?[是为]?|(?:算|得|凑|计算)[出到成]*|等于|(?:结果|答案)[是为]?|->|→|=>)"
    r" ?[:=]?\s*+[(\[]?\Z",
    re.IGNORECASE,
)
_JOINING_WORD = (
    r"(?:using|use|with|from|by|in|out|and|or|for|as|is|to|when|where|while|if|given|through|via"
    r"|exactly|once|each|only|so|that|without|under|according|into)\b"
)
_ENDS_A_VALUE = re.compile(
    rf" *(?:[-.,;:!?)\]}}(<\n]|\Z|{_JOINING_WORD}|[点吗]|的(?:算式|表达式|等式|方法))",
    re.IGNORECASE,
)
_NAMES_THE_GAME = re.compile(r"[- ]?(?:(?:points? )?(?:game|puzzle)\b|点)", re.IGNORECASE)
_COUNTS = re.compile(
    rf" (?:(?!{_JOINING_WORD})[a-z]++ ){{0,2}}?(?!plus|minus|equals|makes|gives|yields|this)"
    r"(?:[a-z]{3,20}s|number|time|digit|pair|line|word|step)\b| ?[个次步张位种]",
    re.IGNORECASE,
)
_HEADING_OR_BOUND = re.compile(
    r"\b(?:example|step|problem|question|puzzle|task|rule|round|level|above|below|than) \Z", re.I
)
_ADDS = re.compile(r"\b(?:also|plus|an?|another|extra) \Z", re.IGNORECASE)
_EXAMPLE = re.compile(r"(?:\b(?:example|e\.g\.|for instance|such as)|例如|示例)[^.\n]*\Z", re.I)
_CALLED_AN_EXAMPLE = re.compile(
    r"(?:(?:^|(?<=[\n(])|(?<=[.!?] ))[#\- ]{0,9}(?:(?:for|as an|an|here is an) )?"
    r"(?:example|e\.g\.|instance)|例如|示例)(?: \d)?(?::\s{0,9})?[^.\n]*\Z",
    re.IGNORECASE,
)
_MAKES_POINTS = re.compile(r"\b(?:calculate|compute|make|reach) \Z", re.IGNORECASE)
_ANSWERED = re.compile(r"\b(?:answer|output|solution) ?: *(?:no|none|impossible)\b.*", re.I)
_END_OF_SENTENCE = re.compile(r"\n|[.!?;] |\Z")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+")
_DIGITS = re.compile(r"\d+")


class Prompt(NamedTuple):
    hand: str | None
    """As a line of numbers."""
    targets: tuple[Fraction, ...]
    """Each different one that it names."""
    strays: tuple[str, ...]
    """Numbers that play no known part."""

    def require_hand(self) -> str:
        if self.hand is None:
            raise InputError(
                f"the prompt lists no numbers to use{self._found()}; give `numbers_column`"
            )
        return self.hand

    def require_target(self) -> Fraction:
        if len(self.targets) > 1:
            raise _two_readings("target", [str(target) for target in self.targets], "`target`")
        if not self.targets:
            raise InputError(
                f"the prompt names no target{self._found()}; "
                "give `target`, `target_column` or `game`"
            )
        return self.targets[0]

    def require_no_strays(self, target: Fraction, mend: str) -> None:
        """The target may be said again in any words."""
        if strays := [stray for stray in self.strays if stray != str(target)]:
            hand = f"the numbers {self.hand} and " if self.hand else ""
            raise InputError(
                f"the prompt has {hand}the target {target}, but {quoted(strays[0])} could also be "
                f"a number or the target; give {mend}"
            )

    def _found(self) -> str:
        found = [self.hand, *map(str, self.targets), *self.strays]
        shown = [quoted(each) for each in found if each][:_MOST_SHOWN]
        return f" (found {', '.join(shown)})" if shown else ""


# A trainer scores many replies to each prompt.
@lru_cache(maxsize=256)
def read_prompt(text: str, wants_hand: bool = True) -> Prompt:
    """Raises InputError if the hand is wanted, and more than one could be meant.

    >>> read_prompt("Make 24 from 3, 3, 8 and 8 in under 200 words.")
    Prompt(hand='3 3 8 8', targets=(Fraction(24, 1),), strays=())
    """
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"the prompt is over {LONGEST_PROMPT:,} characters long")
    reader = _Reader(_plain_prose(without_own_sentences(text)))
    with suppress(InputError):
        return reader.read()
    if not wants_hand:
        return reader.without_examples().read_targets()
    # With nothing left to choose from, the complaint is of the example.
    rest = reader.without_examples()
    return (rest if rest.hands else reader).read()


def targets_set_in(instructions: str) -> tuple[Fraction, ...]:
    """Of a system turn. One with examples may name any."""
    has_example = re.search(r"example|e\.g\.|instance|例", instructions, re.IGNORECASE)
    return () if has_example else read_prompt(instructions, wants_hand=False).targets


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


def _plain_prose(text: str) -> str:
    """Without markup, and without the numbers of a list's items."""
    return _COUNTER.sub("\n", _MARKUP.sub("", text.translate(_TO_ASCII)))


def _runs_in(prose: str) -> Iterator[Run]:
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


class _Reader:
    def __init__(self, prose: str) -> None:
        self._prose = prose
        self._runs = list(_runs_in(prose))
        self.hands = self._without_requirements([run for run in self._runs if self._is_hand(run)])

    def without_examples(self) -> "_Reader":
        """Without each sentence that gives a hand and calls it an example."""
        kept, at = [], 0
        for hand in self.hands:
            near = max(hand.start - _NEARBY, 0)
            if hand.start >= at and (
                mark := _CALLED_AN_EXAMPLE.search(self._prose, near, hand.start)
            ):
                kept.append(self._prose[at : mark.start()])
                closing = _END_OF_SENTENCE.search(self._prose, hand.end)
                at = closing.end() if closing else len(self._prose)
        return _Reader("\n".join([*kept, self._prose[at:]]))

    def read_targets(self) -> Prompt:
        targets, strays = self._lone_numbers(0, len(self._prose))
        return Prompt(None, tuple(dict.fromkeys(targets)), tuple(dict.fromkeys(strays)))

    def read(self) -> Prompt:
        hand, start, end = self._choose(self.hands)
        targets, strays = self._lone_numbers(start, end)
        if not targets:
            # What is said once, before the examples, holds for the puzzle too.
            targets, strays = self._lone_numbers(0, end)
        line = None if hand is None else self._line_of(hand)
        return Prompt(line, tuple(dict.fromkeys(targets)), tuple(dict.fromkeys(strays)))

    def _is_hand(self, run: Run) -> bool:
        if len(run.items) > 1:
            return bool(run.numbers) and not (self._is_thousands(run) and self._is_target(run))
        around = self._before(run)[-1:] + self._prose[run.end : run.end + 1]
        return bool(run.numbers) and around == "[]" and not self._is_target(run)

    def _without_requirements(self, hands: list[Run]) -> list[Run]:
        """In "you must use 5 and 7", some numbers of the hand are named again."""
        free = [hand for hand in hands if not self._is_required(hand)]
        given = {number for hand in free for number in hand.numbers}
        return [h for h in hands if not (self._is_required(h) and given.issuperset(h.numbers))]

    def _is_required(self, run: Run) -> bool:
        return self._before(run).endswith("must use ")

    def _choose(self, hands: list[Run]) -> tuple[Run | None, int, int]:
        """The one hand that is no example, and the stretch of the text that is about it."""
        length = len(self._prose)
        for first, second in pairwise(hands):
            if not self._prose[first.end : second.start].strip():
                lists = self._text_of(first), self._prose[first.start : second.end]
                raise _two_readings("numbers", list(lists), "`numbers_column`")
        if len({hand.numbers for hand in hands}) < 2:
            if hands and all(_EXAMPLE.search(self._before(hand)) for hand in hands):
                raise InputError(
                    f"the prompt gives {quoted(self._text_of(hands[0]))} only as an example; "
                    "give `numbers_column`"
                )
            return next(iter(hands), None), 0, length
        ends = [*(hand.start for hand in hands[1:]), length]
        answered = [self._end_of_answer(h, end) for h, end in zip(hands, ends, strict=True)]
        marks = [_EXAMPLE.search(self._before(hand)) for hand in hands]
        asked = [at for at, end in enumerate(answered) if end is None]
        if len({hands[at].numbers for at in asked}) == 1 and not any(marks[at] for at in asked):
            at, later = asked[-1], marks[asked[-1] + 1 :]
            start = (answered[at - 1] or 0) if at else 0
            if not later:
                return hands[at], start, length
            # After the puzzle, a hand is an example only if it is called one.
            if all(later) and (mark := later[0]):
                return hands[at], start, hands[at + 1].start - len(mark[0])
        rivals = [hands[at] for at in asked] if len(asked) > 1 else hands[-2:]
        raise _two_readings("numbers", list(map(self._text_of, rivals)), "`numbers_column`")

    def _end_of_answer(self, hand: Run, end: int) -> int | None:
        """None unless the text goes on to work with this hand, or to say that it has no answer."""
        given = Counter(_DIGITS.findall(" ".join(hand.numbers)))
        worked = [
            run
            for run in _runs_in(self._prose[hand.end : end])
            if run.items[0].kind == "expression"
        ]
        first = worked[0].items[0].text.partition("=")[0] if worked else ""
        if worked and Counter(_DIGITS.findall(first)) <= given:
            closing = _END_OF_SENTENCE.search(self._prose, hand.end + worked[-1].end, end)
        else:
            closing = _ANSWERED.search(self._prose, hand.end, end)
        # One that runs on into the next hand, as in "1+2, now make 9 from 4 5", ends at its work.
        if closing and worked and closing.end() == end and not closing[0]:
            return hand.end + worked[-1].end
        return None if closing is None else closing.end()

    def _line_of(self, hand: Run) -> str:
        """Raises InputError if the first or the last of its numbers may not belong to it."""
        before, text = self._before(hand), self._text_of(hand)
        follows_a_cue = _TARGET_BEFORE.search(before) and not before.rstrip().endswith(("[", "("))
        is_counted = _COUNTS.match(self._prose, hand.end) and self._prose[hand.end] == " "
        has_thousands = self._is_thousands(hand) or ("and" in hand.gaps and _THOUSANDS.search(text))
        is_numbered = _HEADING_OR_BOUND.search(before)
        if follows_a_cue or is_counted or is_numbered or has_thousands or not hand.is_even:
            raise InputError(
                f"in the prompt, {quoted(text)} could be the numbers, or hold something else too; "
                "give `numbers_column`"
            )
        return " ".join(hand.numbers)

    def _lone_numbers(self, start: int, end: int) -> tuple[list[Fraction], list[str]]:
        """The targets, and the strays."""
        targets: list[Fraction] = []
        strays: list[str] = []
        given = {n for run in self._runs if self._is_hand(run) for n in run.numbers}
        for run in self._runs:
            if not start <= run.start < end or self._is_hand(run):
                continue
            text = self._text_of(run)
            is_rival = bool(targets) and self._before(run).endswith(f"{targets[-1]} or ")
            if run.numbers and (is_rival or self._is_target(run)):
                # In a sentence, a list has a space after its comma.
                is_thousands = THOUSANDS.fullmatch(text) and text.count(",") == 1
                targets.append(read_target(text.replace(",", "") if is_thousands else text))
            elif any(item.kind in ("unread", "other") for item in run.items):
                strays.append(text)
            elif text in given and self._is_required(run):
                continue
            elif run.numbers and not self._is_aside(run):
                # With its word, so that it does not pass for the target said again.
                adds = _ADDS.search(self._before(run))
                strays.append(adds[0] + text if adds else text)
        return targets, strays

    def _is_target(self, run: Run) -> bool:
        if _NAMES_THE_GAME.match(self._prose, run.end):
            return True
        before = self._before(run)
        is_cued = _TARGET_BEFORE.search(before) or re.search(r"[\d\])] ?= ?\Z", before)
        end = run.end
        # "Get 5 points" may be a score.
        if self._text_of(run) == "24" or _MAKES_POINTS.search(before):
            end += len(" points") * self._prose.startswith(" points", end)
        return bool(is_cued and _ENDS_A_VALUE.match(self._prose, end))

    def _is_aside(self, run: Run) -> bool:
        before = self._before(run)
        if _TARGET_BEFORE.search(before):
            # "Make 24 points" may name the target, and "find 2 ways" does not.
            return False
        return bool(_COUNTS.match(self._prose, run.end) or _HEADING_OR_BOUND.search(before))

    def _is_thousands(self, run: Run) -> bool:
        is_bracketed = self._before(run).endswith("[")
        return not is_bracketed and _THOUSANDS.fullmatch(self._text_of(run)) is not None

    def _before(self, run: Run) -> str:
        return self._prose[max(run.start - _NEARBY, 0) : run.start]

    def _text_of(self, run: Run) -> str:
        return self._prose[run.start : run.end]


def _two_readings(what: str, readings: list[str], mend: str) -> InputError:
    shown = " or ".join(map(quoted, list(dict.fromkeys(readings))[:_MOST_SHOWN]))
    return InputError(f"in the prompt, the {what} could be {shown}; give {mend}")
