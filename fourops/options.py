"""What a keyword means, said once.

A keyword of a public function is declared as `Annotated[type, Option(help)]`. Its line in the
docstring, its flag (`cli.py`) and its field in the HTTP API (`web/requests.py`) follow from that.
The keywords that several functions share are here; any other stands in its function's signature.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from os import PathLike, fspath
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from fourops.models import rules
from fourops.models.errors import InputError
from fourops.notation import printer, puzzle_text
from fourops.runtime import budget

F = TypeVar("F", bound=Callable[..., Any])


class Option(NamedTuple):
    help: str
    """For every reader. It names another keyword in backticks, which the command makes a flag."""
    metavar: str | None = None
    """What stands for the value in `--help`. A path that is called FILE cannot be a folder."""
    python: str = ""
    """What only a caller of the library is told."""
    flag: str | None = None
    """The flag, if it is not the keyword's name."""
    http: bool = False
    """Whether any client of the server may set it: never a path, a program or an address."""


class Parameter(NamedTuple):
    name: str
    type: Any
    default: Any
    """`inspect.Parameter.empty` if there is none."""
    option: Option

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def help(self) -> str:
        """What it means to a caller of the library."""
        return f"{self.option.help} {self.option.python}".strip()


ALL_RULES = Parameter(
    "**rules", Any, None, Option("`game`, `rules` (a `Rules`), and any single rule over both.")
)


def parameters(function: Callable[..., object]) -> list[Parameter]:
    """The parameters that have an `Option`, in order, and `ALL_RULES` if it takes `**rules`."""
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        annotation = function.__annotations__.get(name)
        if get_origin(annotation) is Annotated:
            kind, option = get_args(annotation)
            found.append(Parameter(name, kind, parameter.default, option))
        elif name == "rules" and parameter.kind is parameter.VAR_KEYWORD:
            found.append(ALL_RULES)
    return found


def members(kind: Any) -> list[Any]:
    """The types that a value may have, None aside."""
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    return [each for each in kinds if each is not NoneType]


def documented(function: F) -> F:
    """Has `help` show each option under "Args:", and plain types in the signature."""
    signature = inspect.signature(function)
    plain = [
        each.replace(annotation=get_args(each.annotation)[0])
        if get_origin(each.annotation) is Annotated
        else each
        for each in signature.parameters.values()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=plain)
    meanings = "".join(f"    {each.name}: {each.help}\n" for each in parameters(function))
    text = inspect.cleandoc(function.__doc__ or "")
    function.__doc__ = text.replace("Returns:", f"Args:\n{meanings}\nReturns:", 1)
    return function


File = str | PathLike[str]
PlotKind = Literal["cactus", "scatter", "scaling"]


class Rows(Protocol):
    """Mappings, puzzle lines or results, or a data frame."""

    def __iter__(self) -> Iterator[Any]: ...


def read_path(keyword: str, given: object) -> Path:
    text = fspath(given) if isinstance(given, PathLike) else given
    if not isinstance(text, str):
        message = f"`{keyword}` cannot be of type {type(text).__name__}; give a path"
        raise InputError(message, field=keyword)
    if not text or "\0" in text:
        raise InputError.about_value(f"`{keyword}`", text, "give a path")
    return Path(text)


def optional_path(keyword: str, given: object) -> Path | None:
    return None if given is None else read_path(keyword, given)


# The puzzle.

Numbers = Annotated[
    puzzle_text.Numbers | None,
    Option('A list of numbers, or a line of text such as "3 3 8 8 = 24".', http=True),
]
Target = Annotated[
    puzzle_text.Target | None,
    Option(
        "The value to make, such as 24, -7/2 or 3.5.",
        "VALUE",
        "Without it: the one after =, the game's, or the last number.",
        http=True,
    ),
]

# What is asked about it.

Limit = Annotated[int | None, Option("Stop after this many distinct solutions.", "N", http=True)]
Closest = Annotated[bool, Option("If there is no solution, give the nearest miss.", http=True)]
Distinct = Annotated[rules.Distinct, Option("When two solutions are the same.", http=True)]
Format = Annotated[printer.Format, Option("The notation.")]
EXTRACT = Option("Accept an answer only in this place.", http=True)
Trace = Annotated[
    bool, Option("Follow an answer step by step, to find where it became hopeless.", http=True)
]
Title = Annotated[str | None, Option("The heading of the sheet.", "TEXT", http=True)]

# Who works on it, and with what.

Backend = Annotated[
    str,
    Option(
        "auto, z3, cpsat, sat or search, with any options: z3:model=textbook.",
        "NAME",
        "It may also be an installed back end, or one of `programs`.",
        http=True,
    ),
]
Programs = Annotated[
    Mapping[str, str] | None,
    Option(
        "Installed dimacs or smt2 solvers, to use as back ends.",
        "NAME=FORMAT:COMMAND",
        'For example {"cadical": "dimacs:cadical -q"}.',
        flag="--program",
    ),
]
TIMEOUT = budget.DEFAULT_TIMEOUT
Timeout = Annotated[
    float | None,
    Option("Time for one puzzle; 0 for no limit.", "SECONDS", "In seconds; None is 0.", http=True),
]
MEMORY = f"{budget.DEFAULT_MEMORY >> 30}G"
Memory = Annotated[
    int | str,
    Option("Memory for one puzzle, such as 512M.", "SIZE", "A number is bytes.", http=True),
]
Jobs = Annotated[int | None, Option("How many processes to use; all cores by default.", "N")]
Scheduler = Annotated[str | None, Option("Run on the Dask cluster at this address.", "ADDRESS")]
Progress = Annotated[
    Callable[[int, int | None], None] | None,
    Option("Called now and then with the amount done, and the total if that is known."),
]

# A file of puzzles.

NumbersColumn = Annotated[
    str | None, Option("Where the numbers are: a path such as a.b, or several, as n1,n2.", "PATH")
]
TargetColumn = Annotated[
    str | None, Option('Where the target is; "last" for the last of the numbers.', "PATH")
]
PromptColumn = Annotated[
    str | None,
    Option(
        "Where the puzzle is in prose, as a text or a chat.",
        "PATH",
        "Any column of numbers or targets outranks it.",
    ),
]
Encoding = Annotated[str, Option("The file's encoding, if it is not UTF-8 or UTF-16.", "NAME")]
