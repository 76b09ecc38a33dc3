"""The flags that commands share, and how a puzzle reaches a command."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from fourops.commands.exits import Exit, most_severe
from fourops.commands.help import GroupedCommand
from fourops.display.terminal import remark
from fourops.models.errors import InputError
from fourops.models.games import GAMES, Game, game_of
from fourops.models.puzzle import Puzzle
from fourops.models.rules import RULES, Distinct, Rule
from fourops.notation.puzzle_text import is_blank_line, read_puzzle
from fourops.notation.wording import with_flags
from fourops.runtime.budget import DEFAULT_TIMEOUT

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, dir_okay=False, readable=False, allow_dash=True)
FILE_OR_FOLDER = click.Path(path_type=Path, readable=False, allow_dash=True)
_PROMPT = "puzzle> "
# None, as for any other flag, says that it was not given.
_REPEATABLE: dict[str, Any] = {"multiple": True, "callback": lambda _, __, given: given or None}


class PuzzleCommand(GroupedCommand):
    """Takes `-23` and `-1+5*5` as arguments, and still refuses a mistyped flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = True
        known = [flag for p in self.get_params(ctx) for flag in (*p.opts, *p.secondary_opts)]
        for word in args[: args.index("--")] if "--" in args else args:
            flag = word.partition("=")[0]
            if re.fullmatch(r"--[a-zA-Z][\w-]*", flag) and flag not in known:
                raise click.NoSuchOption(flag, possibilities=get_close_matches(flag, known))
        return super().parse_args(ctx, ["--help" if word == "-h" else word for word in args])


def choice(values: Any) -> click.Choice[str]:
    return click.Choice(get_args(values) or list(values), case_sensitive=False)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _rule_flag(rule: Rule) -> Callable[[Any], Any]:
    flag = rule.name.replace("_", "-")
    if rule.is_switch:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=rule.help)
    if rule.choices:
        return click.option(f"--{flag}", type=choice(rule.choices), help=rule.help)
    if rule.default == ():
        return click.option(f"--{flag}", metavar=rule.metavar, help=rule.help, **_REPEATABLE)
    return click.option(f"--{flag}", metavar=rule.metavar, help=rule.help)


rule_flags = together(
    click.option(
        "--game",
        type=choice(GAMES),
        metavar="NAME",
        help="A set of defaults, listed below; each flag overrides it.",
    ),
    *map(_rule_flag, RULES),
)
target_flag = click.option("--target", metavar="VALUE", help="The value to make: 24, -7/2, 3.5.")
puzzle_arguments = together(click.argument("numbers", nargs=-1), target_flag, rule_flags)
budget_flags = together(
    click.option(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"Time for one puzzle; 0 for no limit (default: {DEFAULT_TIMEOUT:g}).",
    ),
    click.option("--memory", default="4G", metavar="SIZE", help="Memory for one puzzle (4G)."),
)


def _programs(
    _: click.Context, __: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    programs: dict[str, str] = {}
    for name, has_name, command in (each.partition("=") for each in given):
        if not has_name:
            raise click.BadParameter("give NAME=FORMAT:COMMAND, as in 'cadical=dimacs:cadical -q'.")
        if programs.setdefault(name, command) != command:
            raise click.BadParameter("two programs have one name.")
    return programs or None


program_flag = click.option(
    "--program",
    "programs",
    multiple=True,
    callback=_programs,
    metavar="NAME=FORMAT:COMMAND",
    help="An installed dimacs or smt2 solver as a back end; may be repeated.",
)
backend_flag = click.option(
    "--backend",
    default="auto",
    metavar="NAME",
    help="auto (default), z3, cpsat, sat or search. With options: z3:model=textbook.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
column_flags = together(
    click.option("--numbers-column", metavar="PATH", help="Where the numbers are: a.b, or n1,n2."),
    click.option("--target-column", metavar="PATH", help="Where the target is, or last."),
    click.option(
        "--prompt-column", metavar="PATH", help="Where the puzzle is, in prose or a chat."
    ),
    click.option("--encoding", default="utf-8", metavar="NAME", help="If not UTF-8 or UTF-16."),
)


def distinct_flag(default: Distinct | None = "algebraic") -> Callable[[F], F]:
    help = "When two solutions are the same; see below (default: algebraic)."
    return click.option("--distinct", type=choice(Distinct), default=default, help=help)


def take_game(flags: dict[str, Any]) -> Game:
    """Removes the rule flags from `flags`."""
    return game_of(game=flags.pop("game"), **{rule.name: flags.pop(rule.name) for rule in RULES})


def for_each_puzzle(
    numbers: tuple[str, ...], target: str | None, game: Game, handle: Callable[[Puzzle], Exit]
) -> Exit:
    """The puzzle in the arguments or, with none there or just `-`, each line of standard input."""
    if numbers != ("-",) and (numbers or game.numbers):
        return handle(read_puzzle(" ".join(numbers), target, game))
    codes = []
    for number, line in enumerate(_input_lines(), 1):
        if not is_blank_line(line):
            try:
                codes.append(handle(read_puzzle(line, target, game)))
            except InputError as error:
                remark(f"fourops: line {number}: {with_flags(str(error))}")
                codes.append(Exit.BAD_INPUT)
    if not codes and not sys.stdin.isatty():
        raise InputError("there is no puzzle; give one, as in 3 3 8 8 = 24, or pipe some in")
    return most_severe(codes)


def _input_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        from fourops.apps.data.rows import STANDARD_INPUT, read_lines

        yield from read_lines(STANDARD_INPUT)
        return
    remark("Type a puzzle a line, as in 3 3 8 8 = 24. Type quit to end.")
    with suppress(ImportError):
        # Loading it gives `input` the arrow keys and a history. Windows' console has its own.
        import_module("readline")
    try:
        while (line := _typed_line()).strip().lower() not in ("quit", "exit"):
            yield line
    except EOFError:
        remark("")


def _typed_line() -> str:
    if sys.stdout.isatty():
        return input(_PROMPT)
    # `input` would put its prompt among the results.
    print(_PROMPT, end="", file=sys.stderr, flush=True)
    return input()
