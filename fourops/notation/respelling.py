"""Rewrites other notations in the parser's own, before prose is cut at their commas and words."""

import re

from fourops.models.operators import NEGATION, OPERATORS, POWER, UNARY

_CALLED = "|".join(["pow", *(re.escape(name) for name in UNARY if UNARY[name] is not NEGATION)])
_CALL = re.compile(rf"(?<![a-z\\])(?:math\.)?({_CALLED})(?= ?[(\[])", re.IGNORECASE)
_PART_OF_A_CALL = re.compile(r"(?<![a-z\\])pow ?\(|[(),]")
_REPEATING = re.compile(
    # A bar or a dot over the digits, in LaTeX or as a combining mark.
    r"\.(?:(?:\\(?:overline|bar|dot) ?(?:\{\d{1,99}\}|\d)|(?:\d[\u0304\u0305\u0307]){1,99})(?!\d)"
    # After a whole part, as in "2.5...", one digit is too few to show that it goes on.
    r"|(?P<digit>\d)(?:~(?!\\)|(?:(?P=digit){1,99}|(?<![\d.]\.\d))(?:\.\.\.|…|\\l?dots))(?![\d.]))"
)
_TIE = re.compile(r"(\\[a-zA-Z]{1,20}|[=}])~+|(?<=[^\s~])~+(?=[\\=])")

_UNARY_SIGNS = {each.name if each is NEGATION else each.symbol: each for each in UNARY.values()}
_SIGN = "|".join(map(re.escape, sorted([*OPERATORS, *_UNARY_SIGNS], key=len, reverse=True)))
_NUMBER = r"\d*+\.(?:\d++|\(\d++\))|\d++|\(-?\d++(?:/\d++)?\)"
_RUN = re.compile(rf"(?<![\w.)])(?:{_NUMBER})(?: ++(?:{_NUMBER}|(?:{_SIGN})(?![\w(])))++")
_END = r"(?!(?<=!)=)(?= ?(?:[=,;$`\"'}<]|\.(?![\d(])|$))"
_CLOSING_SIGN = re.compile(rf" (?:{_SIGN}){_END}")
_IS_ENDED = re.compile(_END)
_LONGEST_RUN = 2000


def respelled(text: str) -> str:
    r"""
    >>> respelled(r"4/.4~ + Sqrt(4)~\times~pow(2, 3)")
    '4/.(4) + sqrt(4) \\times ((2)^( 3))'
    >>> respelled("so 8 1 2 + * = 24")
    'so (8*(1+2)) = 24'
    """
    if "." in text:
        text = _REPEATING.sub(lambda marked: f".({ascii_digits(marked[1] or marked[0])})", text)
    if "~" in text:
        # Only beside LaTeX is it a space.
        text = _TIE.sub(r"\1 ", text)
    if text != text.lower() or "." in text:
        text = _CALL.sub(lambda call: call[1].lower(), text)
    if "pow" in text:
        text = _with_power_signs(text)
    return _RUN.sub(_as_infix, text) if _CLOSING_SIGN.search(text) else text


def ascii_digits(text: str) -> str:
    return "".join(str(int(sign)) for sign in text if sign.isdecimal())


def _with_power_signs(text: str) -> str:
    """A call that has not just two arguments stays as it is."""
    changes: dict[int, str] = {}
    still_open: list[list[re.Match[str]]] = []
    for part in _PART_OF_A_CALL.finditer(text):
        if part[0].endswith("("):
            still_open.append([part])
        elif still_open and part[0] == ",":
            still_open[-1].append(part)
        elif still_open:
            opening, *commas = still_open.pop()
            if opening[0] != "(" and len(commas) == 1:
                changes[opening.start()], changes[part.start()] = "((", "))"
                changes[commas[0].start()] = f"){POWER}("
    return _PART_OF_A_CALL.sub(lambda part: changes.get(part.start(), part[0]), text)


def _as_infix(run: re.Match[str]) -> str:
    """A run of numbers and signs, if the whole of it is reverse Polish notation."""
    if len(run[0]) > _LONGEST_RUN or not _IS_ENDED.match(run.string, run.end()):
        return run[0]
    operands: list[str] = []
    for word in run[0].split():
        if word in OPERATORS and len(operands) > 1:
            operands[-2:] = [f"({operands[-2]}{word}{operands[-1]})"]
        elif word in OPERATORS:
            return run[0]
        elif (unary := _UNARY_SIGNS.get(word)) is None:
            operands.append(word)
        elif unary.notation == "postfix":
            operands[-1] = f"({operands[-1]}{unary.symbol})"
        else:
            operands[-1] = f"({unary.symbol}({operands[-1]}))"
    return operands[0] if len(operands) == 1 else run[0]
