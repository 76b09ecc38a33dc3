"""What touches an expression is part of it, so that the parser reads it or refuses the whole."""

import re

from fourops.models.operators import OPERATORS
from fourops.notation.tokens import any_of

# Chinese and Japanese put no space between a word and an expression. Any word but these, which
# only lead to one or away from it, may be a sign: a gap here loses an answer, and passes none.
_LEADS_IN = re.compile(r"(?:[是为為即得用有式如先再后算则把将步着么样终は]|得到|所以|因此|通过)\Z")
_LEADS_ON = re.compile(r"[得即就点了再]|然后|最后|的?结果|可以|成立|が|です|입니다")
_GREEK = re.compile(r"[\u0370-\u03ff\u2100-\u214f\U0001d400-\U0001d7cb]{1,3}")
_EDGES = frozenset("0123456789()[]{}⁰¹²³⁴⁵⁶⁷⁸⁹")

_MATHEMATICS = re.compile(r"\$\$?[^$]{1,300}+\$\$?|\\[(\[].{1,300}?\\[)\]]")
SIGN_WORDS = any_of(
    word for each in OPERATORS.values() for words in each.words for word in words.split()
)
_SPACED_LETTERS = re.compile(
    rf"(\\text[a-z]{{0,2}} ?\{{[^{{}}]{{0,200}}\}}|\\[a-zA-Z]+| ?\b(?:{SIGN_WORDS})\b ?)"
    r"|(?<=[\d)])(?: |\\[,;: ])++(?=[^\W\d])|(?<=[^\W\d])(?: |\\[,;: ])++(?=[\d(])"
)
# Marks that are layout in pairs or round words, each with a sign that is never layout.
_STRAY_MARKS = (
    ("'", re.compile(r"^([^'=]*[\d)])'(?![^']*')"), r"\1′"),
    ("**", re.compile(r"^((?:(?!\*\*).)*[\d)])\*\*(?=[^\W\d_])(?!.*\*\*)"), r"\1^"),
    ("**", re.compile(r"^((?:(?!\*\*).)*[^\W\d_])\*\*(?=[\d(])(?!.*\*\*)"), r"\1^"),
    ("|", re.compile(r"^([^|]*)\|(?=[-\d(])([^|]*[\d)])\|(?![^|]*\|)"), r"\1‖\2‖"),
    ("..", re.compile(r"^([^=]*[\d)])\.\.+"), r"\1…"),
    ("..", re.compile(r"(?<![\w.])\.{2,9}(?=[\d(])"), "…"),
)


def with_stray_marks_kept(line: str) -> str:
    """A prime, a lone `**`, the bars of `|3-8|`, dots that go on, and letters in mathematics."""
    for mark, pattern, replacement in _STRAY_MARKS:
        if mark in line:
            line = pattern.sub(replacement, line)
    if "$" in line or "\\" in line:
        line = _MATHEMATICS.sub(lambda span: as_mathematics(span[0]), line)
    return line


def as_mathematics(text: str) -> str:
    r"""LaTeX ignores spaces, so outside `\text` a letter touches the number beside it."""
    return _SPACED_LETTERS.sub(r"\1", text)


def is_symbol(word: str) -> bool:
    """Whether it is such as `π`, which is no word even where it stands apart."""
    return _GREEK.fullmatch(word) is not None


def touches_what_came(word: str, before: str) -> bool:
    """`before` is the character before the word."""
    return before in _EDGES and not _LEADS_ON.match(word)


def touches_what_follows(word: str, after: str) -> bool:
    return after in _EDGES and not _LEADS_IN.search(word)
