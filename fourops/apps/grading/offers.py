"""What a passage offers as its answer: an expression, working, or a claim that there is none.

All of it is told by form. Nothing here works an answer out, so a wrong one is never passed over
for a right one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, takewhile
from typing import Any, NamedTuple

from fourops.apps.grading.equations import (
    Piece,
    as_one_equation,
    cut_at_words,
    is_lone_value,
    last_lines,
    lines_of,
    pieces_of,
    read_sides,
    says_something,
    size_of,
    stated_value,
    without_markup,
    work_of,
)
from fourops.models.errors import InputError, quoted
from fourops.models.expression import DecimalNumber, Leaf, leaves
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import MOST_CHARACTERS, Parsed, whole_number

_MOST_PIECES = 300
_LONGEST_SENTENCE = 400

# No word here can change a value or deny it. One that is missing loses an answer, and passes none.
_HARMLESS_WORDS = """
    about achieve achieved achieves actually addition all allowed also am an and another answer are
    arithmetic as at available basic be because becomes been brackets calculation can cards check
    checks combination combined conclusion confident correct correctly create desired digits
    directly division done each end equal equals equation evaluates exactly exist exists expected
    expression final finally following follows for form formed formula found from game get give
    given gives giving go goal got has have hence here here's hmm in indeed is it it's made make
    makes making matches meets multiplication my needed now number numbers obtain of ok okay once
    only operations operators our output parentheses perfectly possible present problem produces
    provided puzzle reach reached reaches remaining required requirements result resulting results
    revised right rules satisfies set simplifies simply since so solution solves sorry standard step
    subtraction success successfully such sure take target that that's the then there there's
    therefore these this those thus to together total true unfortunately use used uses using valid
    value verified wanted way we well which will with works would yes yields you है 이다 입니다
"""
_HARMLESS = frozenset(_HARMLESS_WORDS.split())
# Each other word or sign is the group. Those before it are harmless where they stand.
_WORDS = re.compile(
    r"(?:(?:one|a)(?= (?:possible|valid|correct|such|way|solution|expression|total|result))"
    r"|(?<=here is )one|(?-i:I)(?:'m)?(?= [a-z]))(?![a-z'])"
    r"|所以|因此|答案|表达式|算式|[的]?结果|可以|得到|每个数字|一次|最终|正确|[这此本]道?题|[是为即用点]"
    r"|答え|です|[とに]なります|は"
    r"|[-\s,.:;!()\[\]{}*_>#|=→、。।🎉😊👍]|\\boxed|(है|[a-z']+|\w+|.)",
    re.IGNORECASE,
)
_NUMBERS_NAMED = re.compile(
    r"\b(?:numbers|cards|digits|us(?:es?|ing)|of|with|from|for):? [\[({]?\d+"
    r"(?:(?:, ?| )(?:and )?\d+){1,30}+(?! ?[-+*/x^=])"
    r"|\b(?:\d|two|three|four|five|six)(?= (?:given |basic )?(?:numbers|cards|digits|oper|arith))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[。।]|\.(?![\d(])|(?<![\d)!])!")
_SENTENCE_START = re.compile(rf"{_SENTENCE_END.pattern}|,(?= (?!or\b)[a-z]{{2}})")
_CLAUSE_END = re.compile(r"[。।,;:、|!]|\.(?![\d(])")
_BEFORE_A_BOX = re.compile(rf"{_CLAUSE_END.pattern}(?<!\d :)|\b(?:is|be|are)\b|[是为は]")
_FRACTION = re.compile(r"(?<![\d/.)])\d{1,30}/\d{1,30}(?![\d/.]|!(?! |$)| ?\^)")
_ANOTHER_MARK = re.compile(r"<answer>|\\boxed")
_WORD = re.compile(r"[^\W\d]")
_STEP = re.compile(r"[\d)}] ?(?:[-+*x^]|\\[a-z]{3,5}) ?[\d(\\]|/ ?\(|\) ?/")

_NO_SOLUTION = re.compile(
    r"\b(?:no[ _-](?:(?:valid|possible|such|exact|feasible) ){0,2}"
    r"(?:solutions?|(?<=is no )answer|expression|equation|combination|way)"
    r"|impossible|unsolvable|insoluble|infeasible|unreachable|(?<=answer: )none(?=\W*$)"
    r"|(?:not|\w{2,4}n't) (?:possible|solvable|achievable|reachable)"
    r"|(?:(?:does not|doesn't) have|is not|isn't) (?:a|any) (?:valid )?solutions?"
    r"|(?:a )?solution (?:does not|doesn't) exist"
    r"|(?:cannot|can'?t|can not) be (?:done|solved|made|reached|achieved|obtained|formed)"
    r"|(?<!\bI )(?:cannot|can'?t) (?:make|reach|form|get(?= (?:to )?\d))"
    r"|(?:es gibt )?keine lösung|(?:il n'y a )?pas de solution|(?:sin|no hay) solución)\b"
    r"(?! to (?!make|reach|get|form|create|obtain|achieve|use|find|solve|th)| is (?:need|requir))"
    r"|无解|無解|没有解|解なし|解無し|解はありません|不可能",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*(?:(?:actually,? )?no|(?:I'm )?sorry|(?:after|based on|having) [^,?]{1,120}),"
    r"(?: (?:but|it (?:seems|appears)|(?:I|we) (?:can )?conclude) )?",
    re.IGNORECASE,
)
_BARE_NO = re.compile(r"\W*(?:boxed\W*)?(?:no|none|null)[^\w?]*", re.IGNORECASE)


class Offer(NamedTuple):
    equations: tuple[list[Parsed], ...]
    """The sides of one expression, or of each step. There are none in a claim of no solution."""
    stated: tuple[Parsed, ...] = ()
    """What the text beside it says that it equals."""
    reused: tuple[Leaf, ...] = ()
    """The numbers with which later lines seem to go over it again."""


@dataclass
class _Item:
    """A piece of arithmetic on its line, or with no `pieces` a claim of no solution."""

    line: int
    pieces: list[Piece]
    at: int = 0
    math: str = ""
    is_indented: bool = False

    @cached_property
    def sides(self) -> list[Parsed]:
        """Empty if it cannot be read."""
        try:
            return read_sides(self.math)
        except InputError:
            return []

    @cached_property
    def taken(self) -> Counter[Leaf]:
        return _numbers_in(work_of(self.sides)) if self.sides else Counter()

    @cached_property
    def result(self) -> Parsed | None:
        if len(self.sides) < 2:
            return None
        first, *_, last = self.sides
        return first if work_of(self.sides) is last else last

    @cached_property
    def made(self) -> Counter[Leaf]:
        return _numbers_in(self.result) if self.result else Counter()

    @property
    def is_alone(self) -> bool:
        return not any(_WORD.search(piece.words) for piece in self.pieces)


class Reader:
    """It knows the target and the given numbers, as a reader must to tell a step from an answer."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle

    def last_offer(self, passage: str) -> Offer:
        """Raises InputError if there is none, or it cannot be read."""
        if sides := as_one_equation(passage):
            return Offer((sides,))
        if passage.strip(" \n.").lower() == "none":
            return Offer(())
        items = self._items(last_lines(passage))
        checks: list[list[_Item]] = []
        for group in self._groups(items, marked_lines=0):
            if not self._is_check(group):
                return self._offer(group, checks + self._rivals(items, group[0]))
            checks.append(group)
        # What is left cannot be right, or has a word too many. It is read only to say why.
        unread = [item for item in items if item.pieces and not self.lone_value(item.math)]
        if checks or unread:
            last = checks[0][-1] if checks else unread[-1]
            return self._offer(self._working(items, items.index(last)))
        read_sides(passage.strip())
        raise InputError("no answer is marked, and no line offers one")

    def all_offers(self, place: str, *, goes_on: bool = False) -> list[Offer]:
        """Those of a marked place. If it `goes_on`, only its first line is sure to be the answer.

        Raises InputError if there is none, or one cannot be read.
        """
        if sides := as_one_equation(place):
            return [Offer((sides,))]
        lines = list(filter(says_something, lines_of(place.lstrip()[: 2 * MOST_CHARACTERS])))
        if goes_on:
            lines[1:] = takewhile(lambda line: not _ANOTHER_MARK.match(line), lines[1:])
        marked = lines[:1] if goes_on else lines
        items = self._items(lines)
        size = len(place.lstrip().partition("\n")[0]) if goes_on else len(place)
        if len(items) >= _MOST_PIECES or size >= MOST_CHARACTERS:
            raise InputError("the answer is too long; give one expression")
        if any(_BARE_NO.fullmatch(without_markup(line)) for line in marked):
            items.insert(0, _Item(0, []))
        first, *others = [*self._groups(items, len(marked))][::-1] or [[]]
        if not first or first[0].line >= len(marked):
            return self._without_offer(items, marked)
        if len(first) == 1 and first[0].pieces:
            # Below a label, working that follows the answer only explains it.
            others = [g for g in others if g[0].line < len(marked) or self._is_whole(g[-1:])]
        checks = [group for group in others if self._is_check(group)]
        offers = [self._offer(first, checks)]
        offers += [self._offer(group) for group in others if group not in checks]
        is_denied = _NO_SOLUTION.search(" ".join(marked)) or not all(o.equations for o in offers)
        if is_denied and any(offer.equations for offer in offers):
            raise InputError("it gives an expression, and also says that there is no solution")
        return offers

    def claims_none(self, passage: str) -> bool:
        """Whether one of its last sentences says that there is no solution."""
        lines = last_lines(passage) if _NO_SOLUTION.search(passage[-MOST_CHARACTERS:]) else []
        return any(self._claims_in(line) for line in lines)

    def lone_value(self, text: str) -> Parsed | None:
        """The value, if the text is only one: `24`, `**7/2**.`, `24, as wanted`."""
        is_short = len(text) < 200 and "=" not in text and not _STEP.search(text)
        pieces = pieces_of(text) if is_short else []
        if not pieces or _WORD.search(pieces[0].words) or any(p.has_operator for p in pieces[1:]):
            return None
        with suppress(InputError):
            side, *others = read_sides(pieces[0].math.rstrip("!"))
            if not others and is_lone_value(side.expression):
                # The mark in "4!" ends the sentence, unless the factorial is the target.
                exclaimed = read_sides(pieces[0].math)[0]
                return exclaimed if stated_value(exclaimed) == self._puzzle.target else side
        return None

    def may_offer(self, line: str) -> bool:
        """Whether it has arithmetic or only a number, or speaks of there being no solution."""
        return bool(
            _STEP.search(line)
            or any(piece.has_operator for piece in pieces_of(line))
            or self.lone_value(line)
            or _NO_SOLUTION.search(line)
            or _BARE_NO.fullmatch(without_markup(line))
        )

    def build_on_each_other(self, lines: list[str]) -> bool:
        """Whether each is one equation, and a later one takes the result of an earlier one."""
        items = self._items(lines)
        if [item.line for item in items if item.result] != list(range(len(lines))):
            return False
        if self._size_fits(items[0].taken) and not self._may_go_on:
            return False
        return any(earlier.made & later.taken for earlier, later in combinations(items, 2))

    def takes_the_hand(self, side: Parsed) -> bool:
        return self._is_complete(_numbers_in(side))

    def _items(self, lines: list[str]) -> list[_Item]:
        items: list[_Item] = []
        results: dict[str, str] = {}
        for number, line in enumerate(lines):
            pieces = pieces_of(line, may_be_listed=len(lines) > 1)
            claims = self._claims_in(line)
            before = len(items)
            for at, piece in enumerate(pieces):
                if piece.has_operator or piece.is_equation:
                    # After "= 24/5", the 24/5 in "5 * 24/5" is one number.
                    math = _FRACTION.sub(lambda f: results.get(f[0], f[0]), piece.math)
                    result = piece.math.rpartition("=")[2].strip()
                    results[result] = f"({result})"
                    items.append(_Item(number, pieces, at, math, line.startswith(" ")))
            for is_last in claims:
                items.insert(len(items) if is_last else before, _Item(number, []))
        return items[-_MOST_PIECES:]

    def _claims_in(self, line: str) -> list[bool]:
        """For each sentence that is a claim, whether no equation follows it on the line."""
        # What is indented, or a comment, is code.
        if line.startswith(("    ", "# ")) or not _NO_SOLUTION.search(line):
            return []
        sentences = re.split(rf"{_SENTENCE_END.pattern}|;|(?<=\?)", without_markup(line))
        last = max((at for at, each in enumerate(sentences) if _STEP.search(each)), default=-1)
        return [at > last for at, each in enumerate(sentences) if self._is_claim(each)]

    def _is_claim(self, sentence: str) -> bool:
        opening = _OPENING.match(sentence)
        rest, count = _NO_SOLUTION.subn(" ", sentence[opening.end() if opening else 0 :])
        rest = _NUMBERS_NAMED.sub(" ", rest).replace(str(self._puzzle.target), " ")
        return count == 1 and not _unknown_in(re.sub("[+/]", "", rest))

    def _groups(self, items: list[_Item], marked_lines: int) -> Iterator[list[_Item]]:
        """The items of each offer, from the last offer to the first."""
        is_bare = all(item.pieces and item.is_alone for item in items)
        used: set[int] = set()
        for at in reversed(range(len(items))):
            item = items[at]
            if not item.pieces:
                yield [item]
            elif id(item) not in used:
                ends_bare_working = is_bare and item is items[-1]
                group = self._working(items, at, is_bare=ends_bare_working)
                if ends_bare_working or self._is_offered(group, item.line < marked_lines):
                    used.update(map(id, group))
                    yield group

    def _rivals(self, items: list[_Item], offer: _Item) -> list[list[_Item]]:
        """The answers that are listed with it on its line, which are held to the target too."""
        rivals = []
        for item in reversed([i for i in items if i.pieces is offer.pieces and i.at < offer.at]):
            if _WORD.search(item.pieces[item.at + 1].words.replace(" or ", "")):
                break
            if self._claims_target(item) and self._size_fits(item.taken):
                rivals.append([item])
        return rivals

    def _is_offered(self, group: list[_Item], is_marked: bool) -> bool:
        item = group[-1]
        if not item.sides:
            stated = self.lone_value(item.math.rpartition("=")[2]) if "=" in item.math else None
            is_claimed = stated is not None and self.is_target(stated)
            return bool(is_marked or (_STEP.search(item.math) and (is_claimed or item.is_alone)))
        if self._claims_target(item):
            # "The total is = 24" has no work in it.
            return item.pieces[item.at].has_operator
        if item.result is not None and is_lone_value(item.result.expression):
            return (item.is_alone or is_marked) and self._size_fits(_needs_of(group))
        if self.lone_value(item.math) and not self._is_complete(item.taken):
            return False
        if is_marked or (item.is_alone and len(item.pieces) <= 2):
            return True
        with suppress(InputError):
            self.stated_round(item.pieces, item.at)
            return True
        return False

    def _working(self, items: list[_Item], end: int, *, is_bare: bool = False) -> list[_Item]:
        """The item, after the steps that state the numbers which it takes.

        Among words, other steps may be tries that were given up. In bare working they all count.
        """
        last = items[end]
        # As `--explain` prints them, steps may be set in below the answer that they explain.
        headings = (
            at + 1
            for at in reversed(range(end if last.is_indented else 0))
            if not items[at].is_indented and self._claims_target(items[at])
        )
        first = next(headings, 0)
        chosen, needs = [end], last.taken
        complete = chosen[:] if self._is_complete(needs) else []
        for at in reversed(range(first, end)):
            if (complete and not (is_bare and self._may_go_on)) or not items[at].pieces:
                break
            if items[at].made and items[at].made <= needs:
                chosen.append(at)
                needs = needs - items[at].made + items[at].taken
                complete = chosen[:] if self._is_complete(needs) else complete
        is_one_step = is_bare and last.taken.total() == 2 and not self._size_fits(last.taken)
        if (complete == [end] and not is_one_step) or not last.sides:
            return [last]
        chosen = complete or chosen
        if not is_bare:
            # An expression of given numbers that states no result is an answer, and no last step.
            is_answer = not last.result and self._counted(last.taken) <= self._given
            is_whole = is_answer or (not complete and self._size_fits(last.taken))
            return [last] if is_whole else [items[at] for at in reversed(chosen)]
        start = chosen[-1]
        while start > first and not self._ends_working(items, start - 1):
            start -= 1
        return items[start : end + 1]

    def _ends_working(self, items: list[_Item], at: int) -> bool:
        needs = _needs_of(self._working(items, at))
        is_answer = self._claims_target(items[at]) and self._is_complete(needs)
        return is_answer or self._size_fits(needs) or not items[at].result

    def _offer(self, group: list[_Item], checks: Sequence[list[_Item]] = ()) -> Offer:
        last = group[-1]
        if not last.pieces:
            return Offer(())
        equations = tuple(item.sides or read_sides(item.math) for item in group)
        is_stated = last.result is not None and is_lone_value(last.result.expression)
        beside = self.stated_round(last.pieces, last.at, is_stated=is_stated)
        stated = [side for check in checks for side in check[-1].sides]
        reused = [number for check in checks for number in _needs_of(check)]
        return Offer(equations, (*beside, *stated), tuple(reused))

    def _without_offer(self, items: list[_Item], marked: list[str]) -> list[Offer]:
        """A place may hold a step that leads nowhere, or only a number."""
        if own := [at for at, item in enumerate(items) if item.line < len(marked)]:
            return [self._offer(self._working(items, own[-1]))]
        value = self.lone_value(marked[0]) if len(marked) == 1 else None
        if value is None:
            raise InputError("the answer holds no expression")
        self.stated_round(pieces_of(marked[0]), 0)
        return [Offer(([value],))]

    def stated_round(
        self, pieces: list[Piece], at: int, *, is_stated: bool = False, is_box: bool = False
    ) -> list[Parsed]:
        """The other numbers in a piece's sentence. Raises InputError for an unknown word there.

        Where its result `is_stated`, it stands by itself, and only the rest of its clause is read.
        """
        own, following = pieces[at], pieces[at + 1 : at + _MOST_PIECES]
        if is_stated:
            if following and not own.math.endswith("!") and not _is_alternative(following[0]):
                require_harmless(_CLAUSE_END.split(_NUMBERS_NAMED.sub("", following[0].words))[0])
            return []
        # As in "x = 8*3".
        lead = re.sub(r"\b[a-zA-Z] *\Z", "", own.words) if own.math[:1] == "=" else own.words
        opening = _BEFORE_A_BOX if is_box else _SENTENCE_START
        before = opening.split("".join(map("".join, pieces[:at])) + lead)[-1]
        after = _SENTENCE_END.split("".join(map("".join, following)), 1)[0]
        if len(before) + len(after) > _LONGEST_SENTENCE:
            raise InputError("the sentence round the answer is too long")
        stated = []
        # An equation stands for the piece itself, since it states nothing about the answer.
        others = cut_at_words(_NUMBERS_NAMED.sub(" ", f"{before}; 1+1=2;{after}"))
        for piece in others:
            # Each of two alternatives is held to the target.
            if piece is others[0] or not _is_alternative(piece):
                require_harmless(piece.words)
            if piece.math and not piece.is_equation:
                math = piece.math if piece.has_operator else piece.math.strip("()[] ")
                stated.append(self.lone_value(math) or read_sides(math)[0])
        return stated

    def is_target(self, side: Parsed) -> bool:
        return is_lone_value(side.expression) and stated_value(side) == self._puzzle.target

    def _claims_target(self, item: _Item) -> bool:
        return item.result is not None and self.is_target(item.result)

    def _is_whole(self, group: list[_Item]) -> bool:
        """Whether it is a claim, or has numbers enough to be an answer."""
        needs = _needs_of(group)
        return not group[-1].sides or self._size_fits(needs) or self._is_complete(needs)

    def _is_check(self, group: list[_Item]) -> bool:
        """Whether it only goes over the end of an answer, as `12*2 = 24` does for 4 4 6 8."""
        sides, needs = group[-1].sides, _needs_of(group)
        # In a chain such as `8-3 = 5*4 = 20`, the sides do not get shorter.
        if not sides or (len(sides) > 2 and size_of(sides[1]) >= size_of(sides[0])):
            return False
        return not self._is_whole(group) and not self._counted(needs) <= self._given

    def _size_fits(self, numbers: Counter[Any]) -> bool:
        size = self._given.total() if self._is_by_digits else len(self._puzzle.numbers)
        return self._counted(numbers).total() >= size

    def _is_complete(self, numbers: Counter[Any]) -> bool:
        """Whether they are given numbers, and as many as the rules ask for."""
        counted, use = self._counted(numbers), self._puzzle.rules.use
        if use == "repeat":
            return counted.keys() <= self._given.keys()
        return counted == self._given if use == "all" else counted <= self._given

    def _counted(self, numbers: Counter[Any]) -> Counter[Any]:
        if not self._is_by_digits:
            return numbers
        return Counter(re.findall(r"\d", "".join(map(str, numbers.elements()))))

    @property
    def _may_go_on(self) -> bool:
        """Whether a step may look like a whole answer, as `1+3 = 4` does before `4! = 24`."""
        rules, is_plain = self._puzzle.rules, self._puzzle.language.has_plain_numbers
        return rules.use != "all" or bool(rules.unary) or not is_plain or self._is_by_digits

    @property
    def _is_by_digits(self) -> bool:
        return self._puzzle.rules.concat or self._puzzle.rules.decimal != "none"

    @cached_property
    def _given(self) -> Counter[Any]:
        """As they are written: a fraction is two numbers, and a minus is none."""
        tops = [abs(number.numerator) for number in self._puzzle.numbers]
        bottoms = [number.denominator for number in self._puzzle.numbers if number.denominator > 1]
        return self._counted(Counter(tops + bottoms))


def is_all_answer(passage: str, offer: Offer) -> bool:
    """Whether it is nothing but mathematics, or one sentence that says there is no solution."""
    if len(passage := passage.strip()) > MOST_CHARACTERS:
        return False
    if not offer.equations:
        return "\n" not in passage and not _SENTENCE_END.search(passage.rstrip(".!。*"))
    pieces = (piece for line in lines_of(passage) for piece in pieces_of(line, may_be_listed=True))
    return bool(as_one_equation(passage)) or not any(_WORD.search(p.words) for p in pieces)


def _is_alternative(piece: Piece) -> bool:
    return piece.words.strip(" ,;") == "or" and piece.has_operator


def require_harmless_lead(lead: str) -> None:
    """The words that lead to a label."""
    require_harmless(re.sub(r"\d", "", _CLAUSE_END.split(without_markup(lead))[-1]))


def require_harmless(words: str) -> None:
    if unknown := _unknown_in(words):
        raise InputError(f"{quoted(unknown)} stands beside the answer, and may change it")


def _unknown_in(words: str) -> str | None:
    unknown = (word for word in _WORDS.findall(words) if word and word.lower() not in _HARMLESS)
    return next(unknown, None)


def _numbers_in(side: Parsed) -> Counter[Leaf]:
    return Counter(
        number if not isinstance(number, DecimalNumber) else whole_number(number) or number
        for number in leaves(side.expression)
    )


def _needs_of(group: list[_Item]) -> Counter[Leaf]:
    """The numbers that the steps take and do not make."""
    needs = group[-1].taken
    for item in reversed(group[:-1]):
        needs = needs - item.made + item.taken
    return needs
