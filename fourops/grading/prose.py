"""Picks the arithmetic out of lines of prose, Markdown and LaTeX.

Every pattern here is bounded or anchored, so that the time is linear in the length of a line.
"""

import re
from typing import NamedTuple

from fourops.grading.equations import EQUALS
from fourops.grading.touching import (
    is_symbol,
    touches_what_came,
    touches_what_follows,
    with_stray_marks_kept,
)
from fourops.models.operators import NEGATION, OPERATORS, POWER, UNARY
from fourops.notation.respelling import respelled
from fourops.notation.tokens import POSTFIX, SPELLINGS, any_of

_OPERATOR_WORDS = {word for word in SPELLINGS if word[0].isalpha() and len(word) > 1}
_BINARY_IN_WORDS = {symbol: any_of(each.words) for symbol, each in OPERATORS.items() if each.words}
_AFTER_A_POSTFIX = f"(?<={any_of(sign[-1] for sign in POSTFIX)})"

_NUMBER_NEXT = (
    r"(?=[ $*]{0,4}(?:-?\d|\\boxed|\\d?frac))(?! \d{1,9} (?:of|and|way|step|solution|number))"
)
_IN_WORDS = {
    "≠": rf"(?:is not|isn't|(?:does not|doesn't) (?:equal|make|give))(?: equal to)?{_NUMBER_NEXT}",
    "=": r"(?:(?:which|that|this|it) )?(?:is equal to|equals?|is|gives(?: us)?|makes|yields"
    rf"|results in|(?:evaluates|simplifies|comes) to)(?: exactly)?{_NUMBER_NEXT}",
    **_BINARY_IN_WORDS,
    "^2": "squared",
    "^3": "cubed",
}
_SIGN_IN_WORDS = re.compile(
    rf"(?<=[\d)\]}}$*`]) ?,? {{1,3}}\(?(?:({')|('.join(_IN_WORDS.values())}))(?![a-z])",
    re.IGNORECASE,
)
_CHINESE_SIGNS = {"加": "+", "减": "-", "乘": "*", "除以": "/", "等于": "="}
_SIGN_IN_CHINESE = re.compile(rf"(?<=[\d)]) ?({'|'.join(_CHINESE_SIGNS)})[上去以]? ?(?=[\d(])")
_SAID_OF_IT = re.compile(r"[;.](?= (?:which|that|this|it) (?:is|equals|gives|makes) -?\d)", re.I)
_SIGNS = [f" {sign} " for sign in _IN_WORDS]
_STATED_IN_BRACKETS = re.compile(r"\(?(= ?-?[\d./]{1,40})\)(?=[ .]|$)")
# One word in brackets that touch a number, as in `3(pi)`, is a factor.
_NOTE = re.compile(r"[(\[](?!(?<=[\d)].)[a-zA-Z]+[)\]]) ?(?=[^\W\d]{2})[^()\[\]=]{0,200}[)\]]")
_NUMBERS_LEFT = re.compile(
    r"(= ?(-?[\d/.]{1,40})),? (?:(?:->|→) )?\\?(?:[\[{]|\((?=[-\d/.]{1,40}[, ]))"
    r"((?: ?-?[\d/.]{1,40}+,?){1,40}+) ?\\?[\]})](?=[,;.]|$| [^\W_])"
)
_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]{0,2}|mathrm|[mf]box) ?\{([^{}]{0,200})\}")
_LAYOUT = re.compile(
    r"\\(?:(?:begin|end|tag)\{[a-z*\d]{1,20}\}|[,;:! ()\[\]]|q?quad|checkmark|therefore"
    r"|[lL]arge|[hH]uge|(?:text)?color\{[a-zA-Z]{1,20}\})|</?(?!su[bp]>|del>)[a-zA-Z_]{1,20} ?/?>"
    r"|\[(?= ?[\"'])|(?<=[\"']) ?\]"
    r"|\[/?(?:ANSWER|SOLUTION)\]|(?<= ):-?\)$"
    r"|[$`\"“”「」✓✔✅]|&(?= ?=)|(?<![a-zA-Z])'|'(?![a-zA-Z])"
)
_STARS = re.compile(r"([\d)\]}] {0,3}\*\*(?= {0,3}(?:[-+.]?\d|[(\[{]|\\[a-z])))|\*{2,3}|__")
_COUNTER = r"\d{1,2}[.)]|[a-zA-Z]\)"
_LONE_MARK = re.compile(rf"^ *(?:[*•>]|{_COUNTER}) +")
_LIST_MARK = re.compile(rf"^ *(?:[-*•>]|#{{1,6}}|{_COUNTER}|\(\d{{1,2}}\)(?= +\d)) +")
_MARK_AFTER_A_RESULT = re.compile(rf"(= ?-?[\d/.]{{1,40}})[,;]? (?:{_COUNTER}) (?=[\d(])")
_GOES_ON = re.compile(r"(= ?-?\d{1,40})(?:,? then|,) (?=[-+*/x] ?\d{1,40} ?=)")
_DECIMAL_COMMA = re.compile(r"^([^,=]*\d),(?=\d+ ?[-+*/x][^,=]*(?:=[^=]*)?$)")
_RESULT_AFTER_A_COMMA = re.compile(r"^([^,=]*[\d)]),(?=\d+\.?$)")
# With a single bar the line is no row of a table, and `8*3 | 1` may be a bitwise or.
_RESULT_AFTER_A_BAR = re.compile(r"^([^|=]*[\d)]) ?\|(?= ?\d+\.?$)")
_STEP_NAME = re.compile(r"\bstep ?\d{1,2}(?: ?[:.)]| -)?", re.IGNORECASE)
_RESULT_WITH_COMMA = re.compile(r"(= ?-?\d{1,9})((?:,\d{1,9}){1,6})(?!,?\d| ?[-+*/x:])")
_THOUSANDS = re.compile(r"(?<![\d,=])(?<!= )\d{1,3}(?:,\d{3}){1,6}(?!\d)")
_AFTER_A_RESULT = re.compile(r"(= ?-?[\d/.]{1,40})(?: +(?=\d+ ?[-+*/x])| -+ (?=[^\W\d]{2}))")
_BREAK = re.compile(
    r"(?P<command>\\[a-zA-Z]+)|(?P<word>[^\W\d_⁰¹²³⁴⁵⁶⁷⁸⁹¼-¾⅐-⅞]+(?:['-][a-zA-Z]{1,20})?)"
    r"(?: ?:|!(?![\d(]))?"
    r"|[,;|、。?\U0001f300-\U0001faff]|\.(?!\d|\(\d{1,99}\))|(?<=\S):(?= |$)"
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
    """A stretch of arithmetic, and the words on its line since the last one."""

    words: str
    math: str
    follows_a_word: bool = False
    """With no punctuation between."""

    @property
    def is_equation(self) -> bool:
        return EQUALS.search(self.math.lstrip("= ")) is not None

    @property
    def has_operator(self) -> bool:
        return _OPERATOR.search(EQUALS.sub("", self.math).lstrip("- ")) is not None


def without_markup(line: str) -> str:
    line = _LAYOUT.sub(" ", _TEXT_COMMAND.sub(r" \1 ", line)).replace("\\*", "*")
    line = " ".join(_STARS.sub(lambda stars: stars[1] or " ", line).split())
    return line[1:-1] if len(line) > 2 and line[0] + line[-1] in ("**", "__", "<>") else line


def lists_numbers_left(line: str) -> bool:
    return _NUMBERS_LEFT.search(line) is not None


def pieces_of(line: str, *, may_be_listed: bool = False) -> list[Piece]:
    """The line, cut at words and punctuation. The last piece holds the closing words, if any."""
    line = respelled(line)
    if _SIGN_OF_A_REWRITE.search(line):
        line = _replace_groups(_REWRITTEN, [*_REWRITES.values()], line)
    line = without_markup(with_stray_marks_kept(line))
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
    line = _SAID_OF_IT.sub(",", line)
    line = _replace_groups(_SIGN_IN_WORDS, _SIGNS, line)
    line = _NOTE.sub(_without_note, _STEP_NAME.sub(";", " ".join(line.split())))
    if line.count(")") > line.count("(") or "(=" in line:
        line = _STATED_IN_BRACKETS.sub(r"\1", line)
    if "," in line:
        line = _RESULT_WITH_COMMA.sub(_one_number, line)
        line = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), line)
        line = _RESULT_AFTER_A_COMMA.sub(r"\1=", line)
        # Chinese has no space after a comma.
        line = _DECIMAL_COMMA.sub(r"\1.", line) if is_ascii else line
    if "|" in line:
        line = _RESULT_AFTER_A_BAR.sub(r"\1=", line)
    return _cut(_AFTER_A_RESULT.sub(r"\1;", line) if "=" in line else line)


def _cut(line: str) -> list[Piece]:
    """A word that touches arithmetic stays in it, and so makes it unreadable."""
    pieces, start = [], 0
    words: list[str] = []
    follows_a_word = False
    for cut in _BREAK.finditer(line + ";"):
        word, (first, last) = cut["word"], cut.span()
        if cut["command"] or (word and _is_arithmetic(word, line, first)):
            continue
        is_touched = word and touches_what_came(word, line[first - 1 : first])
        math = line[start : first + len(word) if is_touched else first].strip()
        follows = line[last : last + 1]
        start = first if cut[0] == word and touches_what_follows(word, follows) else last
        # "It is not 1+2" offers nothing.
        if _OPERAND.search(math) and words[-1:] != ["not"]:
            pieces.append(Piece(" ".join(words), math, follows_a_word))
            words = []
        follows_a_word = cut[0] == word
        if word:
            words.append(word)
    return [*pieces, Piece(" ".join(words), "")] if words else pieces


def _replace_groups(pattern: re.Pattern[str], signs: list[str], line: str) -> str:
    """The pattern is a choice of groups, and each group has its sign."""
    return pattern.sub(lambda match: signs[(match.lastindex or 1) - 1], line)


def _without_note(note: re.Match[str]) -> str:
    """Drops `(left: 4 20)`, but not `(sqrt 4)` or `(KxQ)`."""
    inside = note[0][1:].lstrip()
    word = re.split(r"[\W\d]", inside)[0]
    is_call = word in _OPERATOR_WORDS or inside.partition(" ")[0] in _OPERATOR_WORDS
    return note[0] if is_call or _CARDS_TIMES.fullmatch(word) else " "


def _without_numbers_left(step: re.Match[str]) -> str:
    """Drops the list in `8-3=5 {4, 4, 5}`. One that lacks the result may be a factor."""
    return f"{step[1]};" if step[2] in step[3].replace(",", " ").split() else step[0]


def _one_number(result: re.Match[str]) -> str:
    groups = result[2].split(",")[1:]
    return result[1] + ("" if all(len(group) == 3 for group in groups) else ".").join(["", *groups])


def _is_arithmetic(word: str, line: str, start: int) -> bool:
    """Whether letters belong to an expression, so that none is graded with a part cut off."""
    if not word.isascii():
        return is_symbol(word)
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
