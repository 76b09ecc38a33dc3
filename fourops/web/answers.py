"""Each command of the HTTP API as a call of the library. These run in the workers."""

import io
import json
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from fractions import Fraction
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple, Unpack

import fourops
from fourops.api import play
from fourops.apps.play.continuation import ContinuationHint
from fourops.models.arithmetic import evaluate, value_text
from fourops.models.errors import InputError, UnfinishedError, UnsupportedError
from fourops.models.expression import Expression, Operation, Unary
from fourops.models.games import RuleOptions, game_of
from fourops.models.operators import OPERATORS, UNARY
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.records import AsJson, json_value
from fourops.models.result import Result, Status
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.notation.puzzle_text import read_puzzle
from fourops.notation.wording import plain_rules
from fourops.options import Numbers, Option, Parameter, Target, parameters
from fourops.proof.certificate import header_of
from fourops.proof.theorem import require_statable, theorem_text

# Solutions as JSON trees, from which a page can draw them with no parser and no arithmetic.


def as_json(node: Expression) -> dict[str, Any]:
    """Each node has its `value`. A step has its `operator` and `operands`; a leaf, its `text`."""
    operands: tuple[Expression, ...]
    if isinstance(node, Operation):
        operator, operands = OPERATORS[node.operator], (node.left, node.right)
    elif isinstance(node, Unary):
        operator, operands = UNARY[node.operator], (node.operand,)
    else:
        return {"value": value_text(evaluate(node)), "text": show(node)}
    return {
        "value": value_text(evaluate(node)),
        "operator": operator.name,
        "operands": list(map(as_json, operands)),
    }


# A puzzle as the server reads it, for a client that must show it before anything is solved.


@dataclass(frozen=True, slots=True)
class Reading(AsJson):
    numbers: Hand
    target: Fraction
    rules: Rules
    hand: str
    """The numbers as text with no target, and with boxes if marks between them set a rule."""
    plain_rules: tuple[str, ...]
    """The rules as sentences."""
    no_certificate: str | None
    """Why there could be no certificate under these rules, if that is so."""
    no_theorem: str | None
    """The same for a theorem."""


def reading(
    numbers: Numbers = None,
    target: Target = None,
    *,
    strict: Annotated[
        bool, Option("Refuse two targets, and never take the last number for one.", http=True)
    ] = False,
    **rules: Unpack[RuleOptions],
) -> Reading:
    """Read a puzzle without solving it, and give its rules in plain words."""
    game = game_of(**rules)
    puzzle = read_puzzle(numbers, target, game, strict=strict)
    require_solvable_size(puzzle.numbers)
    gap = " " if puzzle.rules == game.rules else " □ "
    hand = gap.join(map(str, puzzle.numbers))
    return Reading(
        puzzle.numbers,
        puzzle.target,
        puzzle.rules,
        hand=hand if len(puzzle.numbers) > 1 else f"[{hand}]",
        plain_rules=tuple(plain_rules(puzzle.rules)),
        no_certificate=_declined(header_of, puzzle.numbers, puzzle.rules, puzzle.target),
        no_theorem=_declined(require_statable, puzzle.rules),
    )


def _declined(state: Callable[..., object], *arguments: object) -> str | None:
    try:
        state(*arguments)
    except UnsupportedError as error:
        return str(error)
    return None


# What a job sends back. A worker encodes it, so that the server only passes bytes on.

JSON = "application/json"


class Reply(NamedTuple):
    """The end of a job."""

    body: bytes
    status: int = HTTPStatus.OK
    media_type: str = JSON


class Update(NamedTuple):
    """News of a job that goes on: one JSON object."""

    body: bytes


def encode(record: object) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode()


def refusal(status: int, message: str, field: str | None = None) -> Reply:
    """Every failure has this one shape. `field` is the part of the request that is at fault."""
    return Reply(encode({"message": message, "field": field}), status)


# The commands.

Tell = Callable[[dict[str, Any]], None]
"""Passes an update to a client that has asked for them."""

_SECONDS_BETWEEN_UPDATES = 0.1
_Trees = Annotated[
    bool, Option("Add each solution as a tree, with the value of every step.", http=True)
]


@dataclass(frozen=True)
class Answer:
    function: Callable[..., Any]
    """The library's function, whose keywords are the fields of the request."""
    call: Callable[..., object] | None = None
    """Stands in for it, with a `Tell` first. It gives JSON or a `Reply`, and may add fields."""
    reply: Any = None
    """The type of the reply, if that is more or other than what `function` declares."""
    without: tuple[str, ...] = ()

    def __call__(self, keywords: dict[str, Any], tell: Tell) -> object:
        if self.call is None:
            return self.function(**keywords).as_dict()
        return self.call(tell, **keywords)

    @property
    def keywords(self) -> list[Parameter]:
        own = [] if self.call is None else parameters(self.call)
        return [each for each in parameters(self.function) + own if each.name not in self.without]

    @property
    def summary(self) -> str:
        return str((self.call and self.call.__doc__) or self.function.__doc__).partition("\n")[0]


def _solve(tell: Tell, trees: _Trees = False, **keywords: Any) -> object:
    result = fourops.solve(**keywords)
    record = result.as_dict()
    if trees:
        record["trees"] = list(map(as_json, result.trees))
        if result.closest is not None and result.closest.tree is not None:
            record["closest"]["tree"] = as_json(result.closest.tree)
    return record


def _count(tell: Tell, **keywords: Any) -> object:
    return fourops.count(**keywords, progress=_progress(tell)).as_dict()


def _rate(tell: Tell, trees: _Trees = False, **keywords: Any) -> object:
    rating = fourops.rate(**keywords)
    if trees and rating.tree is not None:
        return rating.as_dict() | {"tree": as_json(rating.tree)}
    return rating.as_dict()


def _certificate(tell: Tell, **keywords: Any) -> Reply:
    """The certificate that a puzzle has no solution, as `fourops verify` reads it."""
    with redirect_stdout(io.StringIO()) as written:
        proof = fourops.prove(**keywords, certificate="-", backend="search")
    if proof.status is Status.SOLVED:
        raise InputError(f"there is nothing to certify: {proof.solutions[0]} is a solution")
    if not proof.proved:
        raise (InputError if proof.stopped_by == "other" else UnfinishedError)(proof.message)
    return Reply(written.getvalue().encode())


def _theorem(tell: Tell, **keywords: Any) -> Reply:
    """A Coq file with the theorem that a puzzle has no solution. The server does not check it."""
    read = reading(**{name: keywords[name] for name in keywords.keys() - {"timeout", "memory"}})
    require_statable(read.rules)
    sets = json.loads(_certificate(tell, **keywords).body)
    text = theorem_text(Puzzle(read.numbers, read.target, read.rules), sets)
    return Reply(text.encode(), media_type="text/plain")


def _compare(tell: Tell, **keywords: Any) -> object:
    def on_result(result: Result) -> None:
        tell({"finished": result.as_dict() | {"statistics": dict(result.statistics)}})

    return fourops.compare(**keywords, on_result=on_result).as_dict()


def _generate(tell: Tell, **keywords: Any) -> object:
    puzzles = fourops.generate(**keywords, jobs=1, progress=_progress(tell))
    return [puzzle.as_dict() for puzzle in puzzles]


def _sheet(tell: Tell, title: str | None = None, **keywords: Any) -> object:
    """Deal puzzles as a sheet to print, in HTML."""
    puzzles = fourops.generate(**keywords, jobs=1)
    page = fourops.sheet(
        puzzles, title=title, timeout=keywords["timeout"], memory=keywords["memory"]
    )
    return Reply(page.encode(), media_type="text/html")


def _deal(tell: Tell, **keywords: Any) -> object:
    return play.deal(**keywords, progress=_progress(tell)).as_dict()


def _progress(tell: Tell) -> Callable[[int, int | None], None]:
    due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def report(done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            tell({"progress": json_value({"done": done, "total": total})})

    return report


ANSWERS = {
    "solve": Answer(
        fourops.solve, _solve, Result | fourops.Hint | fourops.Continuation | ContinuationHint
    ),
    "count": Answer(fourops.count, _count, Result | fourops.CountTable),
    "reach": Answer(fourops.reach),
    "rate": Answer(fourops.rate, _rate, fourops.Rating),
    "check": Answer(fourops.check, reply=fourops.Check | fourops.Trace),
    "prove": Answer(fourops.prove, reply=fourops.Proof),
    "compare": Answer(fourops.compare, _compare, fourops.Comparison),
    "generate": Answer(fourops.generate, _generate, list[Result | fourops.Dealt], ("title",)),
    "read": Answer(reading),
    "play": Answer(play.play),
    "deal": Answer(play.deal, _deal),
    "sheet": Answer(fourops.generate, _sheet, str),
    "certificate": Answer(fourops.prove, _certificate, dict[str, Any], ("backend", "targets")),
    "theorem": Answer(fourops.prove, _theorem, str, ("backend", "targets")),
}
