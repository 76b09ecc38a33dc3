"""Picks equations out of prose, Markdown and LaTeX, and reads their sides. It knows no puzzle.

Every pattern here is bounded or anchored, so that the time is linear in the length of a line.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fourops.models.arithmetic import EXACT_STEPS, EXACT_UNARY_STEPS, NoValueError, Ratio, ratio_of
from fourops.models.errors import InputError, quoted
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Operation,
    Unary,
    leaves,
    without_minus,
)
from fourops.models.operators import NEGATION, OPERATORS, POWER, UNARY
from fourops.notation.parser import (
    MOST_CHARACTERS,
    POSTFIX,
    SPELLINGS,
    UNKNOWN,
    Parsed,
    any_of,
    parse,
    plain_signs,
    respelled,
    whole_number,
)
from fourops.notation.puzzle_text import CARDS

_MOST_LINES = 120
_MOST_SIDES = 100
_FLOAT_DIGITS = 12
# More than the parser lets any number have, and less than Python will print.
_MOST_BITS = 14_000
# Room for a product of three powers at the largest `magnitude`.
_MOST_BITS_ON_THE_WAY = 100_000

_EQUALS = re.compile(r"=>|&?==?|->|[→⇒⟶➡➔➜]|\\(?:to|(?:[lL]ong)?[rR]ightarrow|implies)(?![a-zA-Z])")
# An x beside a card is a times sign.
_CARD = re.compile(rf"(?<![a-wyz\\\d])[{''.join(CARDS)}](?![a-wyz\d])", re.IGNORECASE | re.ASCII)
_PLAIN_NUMBER = re.compile(r"([1-9][0-9]{0,17})")
# Each number is a 1 here. Any other digit, or two together, was no plain number.
_PLAIN_SHAPE = re.compile(r"(?:[-+()= ]|\*(?!\*)|/(?!/)|1(?!1))+")
_LONGEST_SHAPE = 200
_EXCLAIMED = re.compile(r"[-\d/. ]+!+")

_LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\v\f]|\\\\|\\n(?![a-z])")
_CONTINUED = re.compile(
    r"\n(?:[\s$&]{0,20}(?==[^=])"
    r"|(?:(?<=[\d)][+/]\n)|(?<=[\d)] [-+*/x]\n)|(?<=[\d)] [-+*/x] \n)) {0,20}"
    # Not after a heading such as "Attempt 2 -", nor before an item of a list.
    r"(?<![a-z] \d -\n)(?<![a-z] \d - \n)(?=[\d(])(?!\d\d?[.)] )"
    # A plus that begins a line may be the mark of a list, whose items are equations.
    r"|(?<=[\d)]\n) {0,20}(?=[+/] ?[\d(][^\n=]{0,200}(?:\n|$)))"
)
# A minus or a star is such a mark also before words, and after a heading or another item.
_CARRIED_ON = re.compile(
    r"^(?! *[-+*] )(?=[^\n]*?[\d)}] ?[-+*/x\\]| *\d+ *$)[^\n=]*[\d)}] *"
    r"(?:\n *(?:[-x]|\*(?!\*)|\\times|\\cdot|\\div) ?[\d(][-+*/^x\d().!$ ]*+$)++",
    re.MULTILINE,
)
_DISPLAYED = re.compile(r"\\\[.{1,300}?\\\]|\$\$[^$]{1,300}+\$\$|\{(?<=[a-z}^]\{) ?\n", re.DOTALL)
_FILLED = re.compile(r"[^\W_]")
_FENCE = re.compile(r"\s*(?:```|~~~)\w*\s*")

_OPERATOR_WORDS = {word for word in SPELLINGS if word[0].isalpha() and len(word) > 1}
_BINARY_IN_WORDS = {symbol: any_of(each.words) for symbol, each in OPERATORS.items() if each.words}
_AFTER_A_POSTFIX = f"(?<={any_of(sign[-1] for sign in POSTFIX)})"

_NUMBER_NEXT = (
    r"(?=[ $*]{0,4}(?:-?\d|\\boxed|\\d?frac))(?! \d{1,9} (?:of|and|way|step|solution|number))"
)
_IN_WORDS = {
    "≠": rf"(?:is not|isn't|(?:does not|doesn't) (?:equal|make|give))(?: equal to)?{_NUMBER_NEXT}",
    "=": r"(?:(?:which|that|this|it) )?(?:does )?(?:indeed )?(?:is equal to|equals?|is|makes"
    r"|gives(?: us)?|yields|results? in|(?:evaluates|simplifies|comes) to)"
    rf"(?: exactly| a (?:total|result|value) of)?{_NUMBER_NEXT}",
    **_BINARY_IN_WORDS,
    "^2": "squared",
    "^3": "cubed",
}
_SIGN_IN_WORDS = re.compile(
    rf"(?<=[\d)\]}}$*`]) ?,? {{1,3}}\(?(?:({')|('.join(_IN_WORDS.values())}))(?![a-z])",
    re.IGNORECASE,
)
_CHINESE_SIGNS = {"加": "+", "减": "-", "乘": "*", "除以": "/", "等于": "="}
_CHINESE_SIGNS |= {"根号": "√", "负": "-"}
_SIGN_IN_CHINESE = re.compile(
    rf"(?:(?<=[\d)]) ?|(?=[根负]))({'|'.join(_CHINESE_SIGNS)})[上去以]? ?(?=[\d(])"
)
_SIGNS = [f" {sign} " for sign in _IN_WORDS]
_STATED_IN_BRACKETS = re.compile(r"\(?(= ?-?[\d./]{1,40})\)(?=[ .]|$)")
# One word in brackets that touch a number, as in `3(pi)`, is a factor.
_NOTE = re.compile(
    r"(?P<result>= ?-?[\d/.]{1,40}+!? ?)?[(\[](?!(?<=[\d)].)[a-zA-Z]+[)\]]) ?"
    r"(?P<words>(?=[^\W\d]{2})(?:[^()\[\]]|\([^()]{0,60}\)){0,200}+)[)\]]"
)
_LEFT_OVER = re.compile(r"[^:\d]{1,30}:[-\d/., ]*")
_STEP = re.compile(r"[\d)] ?[-+*x^] ?[\d(]")
_DASH = re.compile(r"(?<=[\d)}!]) -+ (?=([^\W\d]{2,20}))")
_NUMBERS_LEFT = re.compile(
    r"(= ?(-?[\d/.]{1,40})),? (?:(?:->|→) )?\\?(?:[\[{]|\((?=[-\d/.]{1,40}[, ]))"
    r"((?: ?-?[\d/.]{1,40}+,?){1,40}+) ?\\?[\]})](?=[,;.]|$| [^\W_])"
)
_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]{0,2}|math(?:rm|bf)|[mf]box) ?\{([^{}]{0,200})\}")
_LAYOUT = re.compile(
    r"\\(?:(?:begin|end|tag)\{[a-z*\d]{1,20}\}|[,;:! ()\[\]]|q?quad|checkmark|therefore"
    r"|[lL]arge|[hH]uge|(?:text)?color\{[a-zA-Z]{1,20}\})|</?(?!su[bp]>|del>)[a-zA-Z_]{1,20} ?/?>"
    r"|[\[{](?= ?[\"'])|(?<=[\"']) ?[\]}]"
    r"|(?<= ):-?\)$"
    r"|[$`\"“”「」✓✔✅]|&(?= ?=)|(?<![a-zA-Z])'|'(?![a-zA-Z])"
)
_STARS = re.compile(r"([\d)\]}] {0,3}\*\*(?= {0,3}(?:[-+.]?\d|[(\[{]|\\[a-z])))|\*{2,3}|__")
_COUNTER = r"\d{1,2}[.)]|[a-zA-Z]\)"
_LONE_MARK = re.compile(rf"^ *(?:[*•>]|{_COUNTER}) +")
_LIST_MARK = re.compile(rf"^ *(?:[-*•>]|#{{1,6}}|{_COUNTER}|\(\d{{1,2}}\)(?= +\d)) +")
_MARK_AFTER_A_RESULT = re.compile(rf"(= ?-?[\d/.]{{1,40}})[,;]? (?:{_COUNTER}) (?=[\d(])")
_GOES_ON = re.compile(r"(= ?-?\d{1,40})(?:,? then|,) (?=[-+*/x] ?\d{1,40} ?=)")
_DECIMAL_COMMA = re.compile(r"^([^,=]*\d),(?=\d+ ?[-+*/x][^,=]*(?:=[^=]*)?$)")
_STEP_NAME = re.compile(r"\bstep ?\d{1,2}(?: ?[:.)]| -)?", re.IGNORECASE)
_RESULT_WITH_COMMA = re.compile(r"(= ?-?\d{1,9})((?:,\d{1,9}){1,6})(?!,?\d| ?[-+*/x:])")
_THOUSANDS = re.compile(r"(?<![\d,=])(?<!= )\d{1,3}(?:,\d{3}){1,6}(?!\d)")
_AFTER_A_RESULT = re.compile(r"(= ?-?[\d/.]{1,40}) +(?=\d+ ?[-+*/x])")
_GREEK = re.compile(r"[\u0370-\u03ff\u2100-\u214f\U0001d400-\U0001d7cb]")
_EDGES = frozenset("0123456789()[]{}⁰¹²³⁴⁵⁶⁷⁸⁹")
# Marks that are layout in pairs or round words, each with a sign that is never layout.
_STRAY_MARKS = (
    ("'", re.compile(r"^([^'=]*[\d)])'(?![^']*')"), r"\1′"),
    ("|", re.compile(r"^([^|]*)\|(?=[-\d(])([^|]*[\d)])\|(?![^|]*\|)"), r"\1‖\2‖"),
    ("..", re.compile(r"^([^=]*[\d)])\.\.+"), r"\1…"),
    ("..", re.compile(r"(?<![\w.])\.{2,9}(?=[\d(])"), "…"),
)
_BREAK = re.compile(
    r"(?P<command>\\[a-zA-Z]+)|(?P<word>[^\W\d_⁰¹²³⁴⁵⁶⁷⁸⁹¼-¾⅐-⅞]+(?:['-][a-zA-Z]{1,20})?)"
    r"(?: ?:|!(?![\d(]))?"
    r"|[,;|、。।?\U0001f300-\U0001faff]|\.(?!\d|\(\d{1,99}\))|(?<=\S):(?= |$)"
)
# Not "This gives", which may follow an exclamation mark.
_WORDS_AFTER_A_POSTFIX = re.compile(
    rf"(?<=[\d)])({any_of(POSTFIX)})(?= (?:{'|'.join(_BINARY_IN_WORDS.values())}|is|equals)\b)"
)
_CARDS_TIMES = re.compile(r"x?(?:[atjqk]x)*[atjqk]?", re.IGNORECASE)
_OPERATOR_SIGN = any_of(
    sign for each in (*OPERATORS.values(), *UNARY.values()) for sign in each.all_spellings
)
_OPERATOR = re.compile(rf"{_OPERATOR_SIGN}|[(⁰¹²³⁴⁵⁶⁷⁸⁹%]|\\[a-z]", re.IGNORECASE)
_OPERAND = re.compile(r"[\d]|(?<![a-z\\])[atjqk](?![a-wyz])", re.IGNORECASE)


def _unary_rewrites() -> dict[str, str]:
    """Patterns for unary operators that prose would hide, each with the sign to put there."""
    functions = [each for each in UNARY.values() if each.notation == "function"]
    call = any_of(
        [
            *(name for name in UNARY if UNARY[name] is not NEGATION),
            *(each.unicode for each in functions),
        ]
    )
    # Stars with a space on one side only are Markdown.
    stars = r"(?:\*\*| \*\* )"
    rewrites = {
        rf"(?<=[\d)\]}}]){stars}(?={call}|\.\()": POWER,
        rf"{_AFTER_A_POSTFIX}{stars}(?={call}|[-.]?\d|\.?\()": POWER,
    }
    operand = rf"(?=\.?\d|\.\(|{call})"
    for each in functions:
        rewrites[rf"\b{re.escape(each.symbol)} ?{operand}"] = each.unicode
        for words in each.words:
            rewrites[rf"\b(?:the )?{words} of(?: ?{operand}| (?=\())"] = each.unicode
    for name, each in UNARY.items():
        if each.notation == "postfix" and each.words:
            rewrites[rf"(?<=[\d)]) (?:{any_of(each.words)})\b(?! ?\(| of\b)"] = each.symbol
        if "-" in name:
            rewrites[rf"\b{name.replace('-', '[ _]')}(?= ?\()"] = name
    return rewrites


_REWRITES = _unary_rewrites()
_REWRITTEN = re.compile("|".join(f"({pattern})" for pattern in _REWRITES))
# Most lines have none of these, which is far quicker to tell.
_SIGN_OF_A_REWRITE = re.compile(
    any_of(["**", *UNARY, *(words for each in UNARY.values() for words in each.words)])
)


class Piece(NamedTuple):
    """A stretch of arithmetic, and the words and punctuation on its line since the last one."""

    words: str
    math: str

    @property
    def is_equation(self) -> bool:
        return _EQUALS.search(self.math.lstrip("= ")) is not None

    @property
    def has_operator(self) -> bool:
        return _OPERATOR.search(_EQUALS.sub("", self.math).lstrip("- ")) is not None


def lines_of(passage: str, *, are_steps: bool = False) -> list[str]:
    """The lines that say something. One that is broken at `=` or an operator is made whole.

    If they `are_steps`, one may begin with a negative number.
    """
    passage = _LINE_BREAK.sub("\n", _DISPLAYED.sub(_on_one_line, passage))
    if "\n" in passage:
        passage = _CONTINUED.sub(" ", passage)
        passage = passage if are_steps else _CARRIED_ON.sub(_on_one_line, passage)
    lines = passage.split("\n")
    return [line for line in lines if _FILLED.search(line) and not _FENCE.fullmatch(line)]


def last_lines(passage: str) -> list[str]:
    """The end of a passage, which is all that an unmarked answer can stand in."""
    lines, room = [], MOST_CHARACTERS
    for line in reversed(lines_of(passage[-4 * MOST_CHARACTERS :].rstrip())[-_MOST_LINES:]):
        if (room := room - len(line.strip())) < 0:
            break
        lines.append(line)
    return list(filter(says_something, reversed(lines)))


def says_something(line: str) -> bool:
    """Whether it has more than layout."""
    return _FILLED.search(without_markup(line)) is not None


def without_markup(line: str) -> str:
    line = _LAYOUT.sub(" ", _TEXT_COMMAND.sub(r" \1 ", line)).replace("\\*", "*")
    line = " ".join(_STARS.sub(lambda stars: stars[1] or " ", line).split())
    return line[1:-1] if len(line) > 2 and line[0] + line[-1] in ("**", "__", "<>") else line


def as_one_equation(passage: str) -> list[Parsed]:
    """Its sides, if it is one line with nothing else."""
    passage = passage.strip(' \n"')
    if "\n" in passage or ("=" in passage and _NUMBERS_LEFT.search(passage)):
        return []
    try:
        return read_sides(passage)
    except InputError:
        return []


def pieces_of(line: str, *, may_be_listed: bool = False) -> list[Piece]:
    """The line, cut at words and punctuation. The last piece holds the closing words, if any."""
    line = respelled(line)
    if _SIGN_OF_A_REWRITE.search(line):
        line = _replace_groups(_REWRITTEN, [*_REWRITES.values()], line)
    for mark, pattern, replacement in _STRAY_MARKS:
        if mark in line:
            line = pattern.sub(replacement, line)
    line = without_markup(line)
    if line.startswith("|"):
        # Each cell of a table is a sentence.
        line = line.replace("|", " . ")
    # Outside a list, a dash before the answer is a minus.
    line = (_LIST_MARK if may_be_listed else _LONE_MARK).sub("", line)
    if "=" in line:
        line = _NUMBERS_LEFT.sub(_without_numbers_left, line)
        line = _GOES_ON.sub(r"\1 ", _MARK_AFTER_A_RESULT.sub(r"\1; ", line))
    is_ascii = line.isascii()
    if not is_ascii:
        line = _SIGN_IN_CHINESE.sub(lambda sign: _CHINESE_SIGNS[sign[1]], line)
    # A sign in words may follow the end of mathematics, and the parser passes over that.
    line = _WORDS_AFTER_A_POSTFIX.sub(r"\1$", line)
    line = _replace_groups(_SIGN_IN_WORDS, _SIGNS, line)
    line = _NOTE.sub(_as_clause, _STEP_NAME.sub(". ", " ".join(line.split())))
    line = _DASH.sub(lambda dash: dash[0] if _is_operator(dash[1]) else " ", line)
    if line.count(")") > line.count("(") or "(=" in line:
        line = _STATED_IN_BRACKETS.sub(r"\1", line)
    if "," in line:
        line = _RESULT_WITH_COMMA.sub(_one_number, line)
        line = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), line)
        # Chinese has no space after a comma.
        line = _DECIMAL_COMMA.sub(r"\1.", line) if is_ascii else line
    return cut_at_words(_AFTER_A_RESULT.sub(r"\1;", line) if "=" in line else line)


def cut_at_words(line: str) -> list[Piece]:
    """A Latin word that touches arithmetic stays in it, and so makes it unreadable."""
    pieces, start, said = [], 0, 0
    for cut in _BREAK.finditer(line + ";"):
        word, (first, last) = cut["word"], cut.span()
        if cut["command"] or (word and _is_arithmetic(word, line, first)):
            continue
        may_touch = word and word.isascii()
        end = first + len(word) if may_touch and line[first - 1 : first] in _EDGES else first
        if _OPERAND.search(math := line[start:end]):
            pieces.append(Piece(line[said : end - len(math.lstrip())], math.strip()))
            said = start + len(math.rstrip())
        start = first if may_touch and cut[0] == word and line[last : last + 1] in _EDGES else last
    return [*pieces, Piece(line[said:], "")] if line[said:].strip() else pieces


def read_sides(text: str) -> list[Parsed]:
    """The expressions between the equals signs. Raises InputError if one is none."""
    # Answers differ in their numbers far more than in their shapes, so a shape is parsed once.
    if len(text) < _LONGEST_SHAPE:
        parts = _PLAIN_NUMBER.split(plain_signs(text))
        if shapes := _sides_of_shape("1".join(parts[::2])):
            numbers = map(int, parts[1::2])
            return [Parsed(_filled(shape, numbers)) for shape in shapes]
    return _parsed_sides(text)


@lru_cache(maxsize=4096)
def _sides_of_shape(shape: str) -> list[Expression]:
    """Empty unless it has only plain numbers, brackets and the four operators."""
    with suppress(InputError):
        if _PLAIN_SHAPE.fullmatch(shape):
            return [side.expression for side in _parsed_sides(shape)]
    return []


def _filled(shape: Expression, numbers: Iterator[int]) -> Expression:
    if isinstance(shape, Operation):
        operator, left, right = shape
        return Operation(operator, _filled(left, numbers), _filled(right, numbers))
    if isinstance(shape, Unary):
        return Unary(shape.operator, _filled(shape.operand, numbers))
    return next(numbers)


def _parsed_sides(text: str) -> list[Parsed]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression is over {MOST_CHARACTERS:,} characters long")
    text = _CARD.sub(lambda card: f" {CARDS[card[0].lower()]} ", plain_signs(text).strip())
    # With a space before it, this is no factorial.
    text = text.replace(" !=", " ≠")
    sides = _EQUALS.split(text.removesuffix(".").removesuffix("。"))
    if len(sides) > _MOST_SIDES:
        raise InputError(f"there are over {_MOST_SIDES} equals signs")
    if len(sides) > 1 and not sides[0].strip():
        del sides[0]
    parsed = list(map(parse, sides))
    # The mark in "= 24!" ends the sentence, unless only the factorial is true.
    if len(sides) > 1 and _EXCLAIMED.fullmatch(last := sides[-1].strip()):
        value, unmarked = value_of(parsed[0]), parse(last.rstrip("!"))
        # In "4/2 = 2!" both are true, and the work is on the left.
        is_idle = size_of(parsed[0]) > 1 and value_of(unmarked) == value
        if is_idle or value_of(parsed[-1]) != value:
            parsed[-1] = unmarked
    return parsed


def size_of(*sides: Parsed) -> int:
    """How many numbers the longest side has."""
    return max(len(leaves(side.expression)) for side in sides)


def work_of(sides: list[Parsed]) -> Parsed:
    """The side that is the answer, by its form. The others are stated results or working."""
    if len(sides) == 1:
        return sides[0]
    # In `4! = 24` and `sqrt(.25) = 1/2`, the result has as many numbers as the work, or more.
    worked = [side for side in sides if not is_lone_value(side.expression)]
    has_point = any(whole_number(number) is None for number in leaves(sides[0].expression))
    return max(worked or (sides[:1] if has_point else sides), key=size_of)


def value_of(side: Parsed) -> Fraction | None:
    """None if it is undefined, irrational, vast, or made by an unknown operator."""
    try:
        return None if side.too_long else exact_value(side.expression)
    except ArithmeticError:
        return None


def stated_value(side: Parsed) -> Fraction | None:
    """Its value, but 24 for `24.000000000000004`, which is how a program may print that."""
    value, node = value_of(side), side.expression
    number = without_minus(node)
    if value and isinstance(number, DecimalNumber) and len(number.decimals) >= _FLOAT_DIGITS:
        simple = value.limit_denominator(1000)
        return simple if abs(simple - value) < abs(value) / 10**_FLOAT_DIGITS else value
    return value


def exact_value(node: Expression) -> Fraction:
    """Raises ZeroDivisionError or NoValueError."""
    return Fraction(*_within(_ratio(node), _MOST_BITS))


def is_vast(value: Fraction) -> bool:
    return _bits(value.as_integer_ratio()) > _MOST_BITS


def is_lone_value(node: Expression) -> bool:
    """Whether it is written as one value: `24`, `-7/2`, `3.5`."""
    node = without_minus(node)
    if not isinstance(node, Operation):
        return isinstance(node, int | DecimalNumber)
    top = without_minus(node.left)
    return node.operator == "/" and None not in (whole_number(top), whole_number(node.right))


def in_words(value: Fraction | None) -> str:
    return "something that has no exact value" if value is None else quoted(value).strip("'")


def _on_one_line(display: re.Match[str]) -> str:
    """Displayed mathematics is one piece, unless it has a step on each line."""
    return display[0] if display[0].count("=") > 1 else display[0].replace("\n", " ")


def _replace_groups(pattern: re.Pattern[str], signs: list[str], line: str) -> str:
    """The pattern is a choice of groups, and each group has its sign."""
    return pattern.sub(lambda match: signs[(match.lastindex or 1) - 1], line)


def _as_clause(note: re.Match[str]) -> str:
    """Words in brackets, unlike `(sqrt 4)` or `(KxQ)`. A step's `(left: 4 20)` is dropped."""
    result, words = note["result"] or "", note["words"]
    if _is_operator(re.split(r"[\W\d]", words)[0]) or words.partition("(")[0] in _OPERATOR_WORDS:
        return note[0]
    if result and not _STEP.search(words):
        return f"{result}, " if _LEFT_OVER.fullmatch(words) else f"{result} {words}, "
    return f"{result}, {words}, "


def _is_operator(word: str) -> bool:
    return word in _OPERATOR_WORDS or _CARDS_TIMES.fullmatch(word) is not None


def _without_numbers_left(step: re.Match[str]) -> str:
    """Drops the list in `8-3=5 {4, 4, 5}`. One that lacks the result may be a factor."""
    return f"{step[1]};" if step[2] in step[3].replace(",", " ").split() else step[0]


def _one_number(result: re.Match[str]) -> str:
    groups = result[2].split(",")[1:]
    return result[1] + ("" if all(len(group) == 3 for group in groups) else ".").join(["", *groups])


def _is_arithmetic(word: str, line: str, start: int) -> bool:
    """Whether letters belong to an expression, so that none is graded with a part cut off."""
    if not word.isascii():
        # A symbol such as π is no word, even where it stands apart.
        return _GREEK.fullmatch(word) is not None
    end = start + len(word)
    before, after = line[max(start - 2, 0) : start], line[end : end + 2]
    if after.startswith("("):
        return True
    if word in _OPERATOR_WORDS:
        return after.lstrip()[:1].isdecimal() or after == " ("
    before_sign, after_sign = before.rstrip()[-1:], after.lstrip()[:1]
    if word in ("x", "X"):
        return after_sign != "="
    if len(word) == 1 or _CARDS_TIMES.fullmatch(word.replace("-", "x")):
        is_beside_times = before.lower() == "x " or after.lower() == " x"
        if is_beside_times or "x" in word.lower() or "-" in word or before[-1:].isdecimal():
            return True
        return before_sign in OPERATORS or after_sign in OPERATORS
    # "half * 8" is no answer of 8, but a dash may be punctuation.
    return after_sign == "+" and after[-1:] != "-"


def _ratio(node: Expression) -> Ratio:
    if isinstance(node, Operation):
        if node.operator == UNKNOWN:
            raise NoValueError("has an unknown operator")
        value = EXACT_STEPS[node.operator](*_ratio(node.left), *_ratio(node.right))
        return _within(value, _MOST_BITS_ON_THE_WAY)
    if isinstance(node, Unary):
        return EXACT_UNARY_STEPS[node.operator](*_ratio(node.operand))
    return ratio_of(node)


def _within(value: Ratio, bits: int) -> Ratio:
    if _bits(value) > bits and _bits(value := Fraction(*value).as_integer_ratio()) > bits:
        raise NoValueError("is too long to work out")
    return value


def _bits(value: Ratio) -> int:
    return max(value[0].bit_length(), value[1].bit_length())
