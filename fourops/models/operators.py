"""The operators as vocabulary: how each is named and spelled, and which laws it obeys.

What an operator computes is not here. Each witness (the re-check, search, the encoders and the
checker) keeps a table of its own, so that one mistake in arithmetic cannot fool them all.
"""

from collections.abc import Mapping
from enum import Flag, auto
from typing import Literal, NamedTuple, NoReturn, TypeVar

from fourops.models.errors import SolverError, quoted


class Law(Flag):
    """What operators and rules may promise, and shortcuts may rely on.

    A new operator or rule promises nothing. So a forgotten line turns a shortcut off, which costs
    speed but never truth.
    """

    # Of one operator.
    COMMUTES = auto()
    ASSOCIATES = auto()

    # Of values. An operator keeps these in its results, and a rule in the numbers that it writes.
    WHOLE = auto()
    """Whole numbers give a whole number."""
    POSITIVE = auto()
    """Positive numbers give a positive number, and numbers from 0 give a number from 0."""
    SLOW_GROWTH = auto()
    """Call |p| + q the weight of p/q. No result outweighs the product of its operands' weights."""
    RESIDUES = auto()
    """Modulo a prime, the residue of a result follows from those of its operands."""
    FREE_SIGNS = auto()
    """A difference may be turned round, and its sign moved out through the steps above it."""

    # Of arrangements, which only a rule can forbid. Each holds provided that the steps are allowed.
    SWAPS = auto()
    """The operands of a step that commutes may change sides."""
    REGROUPS = auto()
    """A sum or a product may be regrouped to lean left: `a-(b-c)` to `a-b+c`."""
    SORTS = auto()
    """The operands of a sum or a product that leans left may be put in any order."""
    LOCAL = auto()
    """Precedence aside, how a part may be written does not depend on the rest of the expression."""


NO_LAWS = Law(0)
VALUE_LAWS = Law.WHOLE | Law.POSITIVE | Law.SLOW_GROWTH | Law.RESIDUES
ARRANGEMENT_LAWS = Law.SWAPS | Law.REGROUPS | Law.SORTS | Law.LOCAL
SHARED_LAWS = VALUE_LAWS | Law.FREE_SIGNS | ARRANGEMENT_LAWS
"""Those that a whole language can have. They are spelled out, so that a new law is not assumed."""


class Operator(NamedTuple):
    symbol: str
    """How it is written in ASCII. A binary one has this name in `Rules.ops` and in a tree."""
    name: str
    unicode: str
    latex: str
    precedence: int
    """The higher binds tighter."""
    spellings: tuple[str, ...] = ()
    """Other ways in which people write it."""
    notation: Literal["infix", "prefix", "postfix", "function"] = "infix"
    """As in `2+3`, `-2`, `3!` and `sqrt(9)`."""
    grouping: Literal["left", "right"] = "left"
    phrase: str = ""
    """What a player is told that it is, if its sign is not enough."""
    is_bounded: bool = False
    """Whether the rule `magnitude` bounds its results."""
    laws: Law = NO_LAWS
    inverse_of: str | None = None
    """The operator that it undoes, as `-` does `+`."""
    words: tuple[str, ...] = ()
    """How it is said in a sentence. The first is how the page reads it aloud."""

    @property
    def all_spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.symbol, self.unicode, self.latex, *self.spellings)))

    @property
    def commutes(self) -> bool:
        return Law.COMMUTES in self.laws

    def binding(self, *, on_right: bool = False) -> int:
        """The least precedence that an operand may have without brackets of its own.

        >>> OPERATORS["-"].binding(on_right=False), OPERATORS["-"].binding(on_right=True)
        (1, 2)
        """
        if self.notation == "infix":
            return self.precedence + (on_right == (self.grouping == "left"))
        if self.notation == "function":
            return 0
        # `(3!)!` keeps its brackets, since `3!!` is the double factorial.
        return self.precedence + (self.notation == "postfix")


Entry = TypeVar("Entry")


class OperatorTable(dict[str, Entry]):
    """One witness's entry for each operator that it knows. Any other raises."""

    def __init__(self, owner: str, entries: Mapping[str, Entry]) -> None:
        super().__init__(entries)
        self.owner = owner

    def __missing__(self, symbol: str) -> NoReturn:
        raise SolverError(f"{self.owner} does not know the operator {quoted(symbol)}")


SUM, PRODUCT = "+-", "*/"
FOUR_OPERATORS = SUM + PRODUCT
POWER = "^"

_RATIONAL = Law.SLOW_GROWTH | Law.RESIDUES | Law.FREE_SIGNS
_NATURAL = Law.WHOLE | Law.POSITIVE
_CHAINS = Law.COMMUTES | Law.ASSOCIATES

_BINARY = (
    Operator(
        "+", "add", "+", "+", 1, (*"＋➕﹢",), laws=_RATIONAL | _NATURAL | _CHAINS, words=("plus",)
    ),
    Operator(
        "-",
        "subtract",
        "−",
        "-",
        1,
        (*"－–—‐‑‒﹣➖ー",),
        laws=_RATIONAL | Law.WHOLE,
        inverse_of="+",
        words=("minus", "take away"),
    ),
    Operator(
        "*",
        "multiply",
        "×",
        r"\times",
        2,
        (*"xX＊✕✖⨯·⋅∙•∗・﹡", r"\cdot", r"\ast"),
        laws=_RATIONAL | _NATURAL | _CHAINS,
        words=("times", "multiplied by"),
    ),
    Operator(
        "/",
        "divide",
        "÷",
        r"\div",
        2,
        (*":／∕⁄➗∶",),
        laws=_RATIONAL | Law.POSITIVE,
        inverse_of="*",
        words=("divided by",),
    ),
    Operator(
        POWER,
        "power",
        "^",
        "^",
        4,
        ("**", "＾", "ˆ"),
        grouping="right",
        phrase="powers (2^3 = 8)",
        is_bounded=True,
        laws=Law.POSITIVE,
        words=("to the power of",),
    ),
)
OPERATORS = OperatorTable("fourops", {operator.symbol: operator for operator in _BINARY})
"""The binary operators, in the order in which `Rules.ops` lists them."""

NEGATION = Operator(
    "-",
    "neg",
    "−",
    "-",
    3,
    notation="prefix",
    phrase="the negative",
    laws=Law.WHOLE | Law.SLOW_GROWTH | Law.RESIDUES,
    words=("negate",),
)
ROOT = Operator(
    "sqrt",
    "sqrt",
    "√",
    r"\sqrt",
    6,
    notation="function",
    phrase="a square root (√9 = 3)",
    laws=_NATURAL | Law.SLOW_GROWTH,
    words=("square root",),
)
FACTORIAL = Operator(
    "!",
    "factorial",
    "!",
    "!",
    5,
    notation="postfix",
    phrase="a factorial (4! = 4 × 3 × 2 × 1)",
    is_bounded=True,
    laws=_NATURAL,
    words=("factorial",),
)
DOUBLE_FACTORIAL = Operator(
    "!!",
    "double-factorial",
    "!!",
    "!!",
    5,
    ("‼",),
    notation="postfix",
    phrase="a double factorial (7!! = 7 × 5 × 3 × 1)",
    is_bounded=True,
    laws=_NATURAL,
    words=("double factorial",),
)
UNARY = OperatorTable(
    "fourops",
    {"sqrt": ROOT, "factorial": FACTORIAL, "double-factorial": DOUBLE_FACTORIAL, "minus": NEGATION},
)
"""The unary operators, by the names and in the order in which `Rules.unary` lists them."""


def _is_family(direct: str, inverse: str) -> bool:
    return _CHAINS in OPERATORS[direct].laws and OPERATORS[inverse].inverse_of == direct


FAMILIES = {symbol: pair for pair in (SUM, PRODUCT) if _is_family(*pair) for symbol in pair}
"""For an operator whose chains may be rearranged: the direct symbol, and then its inverse."""


def symbols_by_spelling() -> dict[str, str]:
    """Every way to write a binary operator, with its symbol."""
    return {
        spelling: operator.symbol
        for operator in OPERATORS.values()
        for spelling in operator.all_spellings
    }
