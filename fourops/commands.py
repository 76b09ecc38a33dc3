"""What each command prints, and the code that it exits with.

A command gets, as keywords, the flags of the library's function of its name, and those of its own
signature. Its docstring is its help.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, redirect_stdout, suppress
from enum import IntEnum
from fractions import Fraction
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, cast

import fourops
from fourops.display import results
from fourops.display.terminal import Activity, remark, say, say_json
from fourops.models.errors import InputError
from fourops.models.games import game_of
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.result import Result, Status
from fourops.models.rules import RULES
from fourops.notation.printer import show_value
from fourops.notation.puzzle_text import is_blank_line, read_puzzle
from fourops.notation.wording import plural, with_flags
from fourops.options import Format, Option


class Exit(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNFINISHED = 3
    FAULT = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141


_BY_SEVERITY = [Exit.YES, Exit.NO, Exit.UNFINISHED, Exit.BAD_INPUT, Exit.FAULT]
_BY_STATUS = {Status.SOLVED: Exit.YES, Status.UNSOLVABLE: Exit.NO, Status.UNKNOWN: Exit.UNFINISHED}
_BY_ANSWER = {True: Exit.YES, False: Exit.NO, None: Exit.UNFINISHED}
_BY_AGREEMENT = {True: Exit.YES, False: Exit.FAULT, None: Exit.UNFINISHED}

_Flags = dict[str, Any]
_Json = Annotated[bool, Option("Print JSON, an object a line.", flag="--json")]
_Explain = Annotated[bool, Option("Show a line for each step.")]


def solve(
    explain: _Explain = False, format: Format = "ascii", as_json: _Json = False, **flags: Any
) -> Exit:
    """Find an expression that makes the target.

    The last number is the target, unless --target, "= 24" or the game gives one. With no numbers,
    each line of standard input is a puzzle.
    """

    def handle(puzzle: Puzzle, options: _Flags) -> Exit:
        listing = _Listing(puzzle, format, explain, as_json)
        with listing.activity.estimating():
            result = fourops.solve(**_stated(puzzle), on_solution=listing.add, **options)
        listing.finish(
            result, is_hint=flags["hint"] is not None, is_continued=flags["after"] is not None
        )
        return _exit_for(result)

    return _for_each_puzzle(flags, handle)


def count(
    explain: _Explain = False, format: Format = "ascii", as_json: _Json = False, **flags: Any
) -> Exit:
    """Count the distinct solutions."""

    def handle(puzzle: Puzzle, options: _Flags) -> Exit:
        listing = _Listing(puzzle, format, explain, as_json)
        with listing.activity.estimating():
            result = fourops.count(
                **_stated(puzzle), on_solution=listing.add, progress=listing.set_count, **options
            )
        listing.finish(result)
        return Exit.YES if result.message is None else Exit.UNFINISHED

    if flags["targets"] is None:
        return _for_each_puzzle(flags, handle)
    with Activity(lambda: "counting").estimating():
        table = fourops.count(**flags)
    _print(table, as_json, results.show_count_table)
    return Exit.YES if table.complete else Exit.UNFINISHED


def _exit_for(result: Result) -> Exit:
    if result.message is not None:
        return Exit.UNFINISHED
    return Exit.YES if result.status is Status.SOLVED or result.closest else Exit.NO


class _Listing:
    """Prints one puzzle's solutions as they come, and keeps the count for the progress bar."""

    def __init__(self, puzzle: Puzzle, format: Format, explain: bool, as_json: bool) -> None:
        self.puzzle = puzzle
        self.activity = Activity(lambda: plural(max(self._listed, self._counted), "solution"))
        self._format = format
        self._explain = explain
        self._as_json = as_json
        self._listed = self._counted = 0
        self._is_restated = False

    def add(self, solution: str) -> None:
        self._listed += 1
        if not self._as_json:
            with self.activity.aside():
                self._restate()
                self._show(solution, self.puzzle.target)

    def set_count(self, found: int, _: int | None) -> None:
        self._counted = found

    def finish(self, result: Result, *, is_hint: bool = False, is_continued: bool = False) -> None:
        if self._as_json:
            say_json(result.as_dict())
            return
        self._restate()
        continuation = cast("fourops.Continuation", result) if is_continued else None
        if continuation is not None:
            results.show_position(continuation, self._format)
        if is_hint and result.status is Status.SOLVED:
            assert isinstance(result, fourops.Hint)
            results.show_hint(result, self._format)
        if continuation is not None and result.status is Status.UNSOLVABLE:
            results.show_dead_end(continuation)
        else:
            results.show_verdict(result)
        if result.closest is not None and result.status is Status.UNSOLVABLE:
            results.show_closest(result.closest)
            self._show(result.closest.solution, result.closest.value)

    def _restate(self) -> None:
        # Not sooner, so that a refusal leaves nothing on standard output.
        if not self._is_restated:
            results.show_puzzle(self.puzzle)
            self._is_restated = True

    def _show(self, solution: str, value: Fraction) -> None:
        format = self._format
        text, steps = solution, []
        if self._explain or format != "ascii":
            from fourops.notation.parser import read_solution

            tree = read_solution(solution, self.puzzle)
            text = fourops.show(tree, format)
            steps = fourops.explain(tree, format) if self._explain else []
        results.show_solution(text, show_value(value, format), steps)


def reach(as_json: _Json = False, **flags: Any) -> Exit:
    """List every value that the numbers make."""
    wants_one = flags["first_missing"]
    with Activity(lambda: "searching" if wants_one else "tabulating values").estimating():
        reached = fourops.reach(**flags)
    _print(reached, as_json, results.show_first_missing if wants_one else results.show_reach)
    return Exit.YES if reached.complete else Exit.UNFINISHED


def rate(format: Format = "ascii", as_json: _Json = False, **flags: Any) -> Exit:
    """Say how hard a puzzle is for a person, and why.

    It gives a level from 1 to 5 and the easiest solution, for a hand of up to six numbers.
    """

    def handle(puzzle: Puzzle, options: _Flags) -> Exit:
        with Activity(lambda: "weighing the solutions"):
            rating = fourops.rate(**_stated(puzzle), **options)
        _print(rating, as_json, lambda _: results.show_rating(rating, format), puzzle)
        return _BY_STATUS[rating.status]

    return _for_each_puzzle(flags, handle)


def check(answer: str, as_json: _Json = False, **flags: Any) -> Exit:
    """Grade ANSWER to a puzzle. With - as the answer, read it from standard input.

    ANSWER is an expression, working in steps, "no solution", or a whole reply that holds one.
    """
    puzzle = read_puzzle(flags["numbers"], flags["target"], game_of(**_rules_among(flags)))
    graded = fourops.check("".join(_piped_lines()) if answer == "-" else answer, **flags)
    _print(graded, as_json, lambda _: results.show_check(graded, puzzle))
    if flags["trace"] and not as_json:
        results.show_trace(cast("fourops.Trace", graded))
    return _BY_ANSWER[None if graded.reason == "undecided" else graded.correct]


def prove(as_json: _Json = False, **flags: Any) -> Exit:
    """Prove that a puzzle has no solution."""
    files = {name: flags[name] for name in ("certificate", "theorem") if flags[name] is not None}
    takes_stdout = "-" in files.values()
    saved = False

    def handle(puzzle: Puzzle, options: _Flags) -> Exit:
        nonlocal saved
        if saved:
            raise InputError(f"`{min(files)}` holds one proof; give one puzzle at a time")
        with _activity("proving", takes_stdout).estimating():
            proof = fourops.prove(**_stated(puzzle), **options)
        saved = proof.proved and bool(files)
        with _for_people(takes_stdout):
            _print(proof, as_json, results.show_proof, puzzle)
        if proof.status is Status.SOLVED:
            return Exit.NO
        is_finished = proof.proved and proof.theorem not in ("failed", "unknown")
        return Exit.YES if is_finished else Exit.UNFINISHED

    if flags["targets"] is None:
        return _for_each_puzzle(flags, handle)
    with _activity("proving", takes_stdout).estimating():
        table = fourops.prove(**flags)
    with _for_people(takes_stdout):
        _print(table, as_json, results.show_proof_table)
    return Exit.YES if table.proved else Exit.UNFINISHED


def verify(as_json: _Json = False, **flags: Any) -> Exit:
    """Check a certificate. With - as FILE, read it from standard input.

    With NUMBERS, a target and any rules, it must also be a proof about that very puzzle.
    """
    with Activity(lambda: "checking").estimating():
        verification = fourops.verify(**flags)
    verdict, colour = ("verified", "green") if verification.verified else ("rejected", "red")
    _print(verification, as_json, lambda _: say(f"{verdict}: {verification.message}", colour))
    return _BY_ANSWER[verification.verified]


def compare(as_json: _Json = False, **flags: Any) -> Exit:
    """Run back ends side by side."""
    from fourops.api.comparison import comparer_for

    if any(flags[name] is not None for name in ("file", "output", "repeat", "plot", "plot_kind")):
        return _study(as_json, flags)

    def handle(puzzle: Puzzle, _: _Flags) -> Exit:
        from fourops.display.comparison import live_table, show_agreement

        require_solvable_size(puzzle.numbers)
        if as_json:
            with Activity(lambda: "comparing"):
                comparison = comparer.compare(puzzle)
            say_json(comparison.as_dict())
        else:
            results.show_puzzle(puzzle)
            with live_table(comparer.backends) as fill:
                comparison = comparer.compare(puzzle, fill)
            show_agreement(comparison)
        return _BY_AGREEMENT[comparison.agree]

    names = "backends", "programs", "count", "distinct", "jobs", "timeout", "memory"
    with comparer_for(**{name: flags[name] for name in names}) as comparer:
        return _for_each_puzzle(flags, handle)


def _study(as_json: bool, flags: _Flags) -> Exit:
    """With --json, it prints each comparison, or the summary if the rows go to --output."""
    from fourops.display.comparison import show_agreement, show_study

    if _is_piped(flags) and flags["file"] is None and flags["plot"] is None:
        flags.update(numbers=None, file="-")
    has_rows = flags["output"] is not None
    takes_stdout = has_rows and not _has_output_file(flags)
    activity = _activity("puzzles", takes_stdout)

    def report(comparison: "fourops.Comparison", done: int, total: int) -> None:
        activity.advance(done, total)
        if as_json and not has_rows:
            with activity.aside():
                say_json(comparison.as_dict())
        elif comparison.agree is False and not as_json:
            result = comparison.results[0]
            with activity.aside(), _for_people(takes_stdout):
                results.show_puzzle(Puzzle(result.numbers, result.target, result.rules))
                show_agreement(comparison)

    with activity:
        study = fourops.compare(on_comparison=report, **flags)
    if has_rows or not as_json:
        with _for_people(takes_stdout):
            _print(study, as_json, show_study)
    return _BY_AGREEMENT[study.agree]


def export(**flags: Any) -> Exit:
    """Print the model, for another solver."""
    with Activity(lambda: "exporting"):
        model = fourops.export(**flags)
    print(model, end="", flush=True)
    return Exit.YES


def decode(answer: str, as_json: _Json = False, **flags: Any) -> Exit:
    """Check another solver's answer to an export.

    Give the puzzle, rules and back end of the export. With - as FILE, read standard input.
    """
    decoded = fourops.decode(Path(answer), **flags)
    _print(decoded, as_json, _show_decoded, Puzzle(decoded.numbers, decoded.target, decoded.rules))
    return _BY_ANSWER[decoded.is_solvable]


def _show_decoded(decoded: "fourops.Decoded") -> None:
    if decoded.status == "solved":
        say(f"{decoded.expression} = {decoded.target}", "green")
    elif decoded.status == "near_miss":
        say(f"near miss {decoded.expression}: {decoded.message}", "yellow")
        say("unknown: a near miss says nothing about the puzzle", "yellow")
    else:
        say(f"{decoded.status}: {decoded.message}", "yellow")


def batch(as_json: _Json = False, **flags: Any) -> Exit:
    """Solve, count, grade, rate or prove a file of puzzles.

    FILE holds plain lines, CSV, TSV, JSON, JSON Lines, .xlsx, Parquet or Arrow; - is standard
    input.
    """
    with _activity("rows", not _has_output_file(flags)) as activity:
        summary = fourops.batch(progress=activity.advance if activity.is_shown else None, **flags)
    if as_json and _has_output_file(flags):
        say_json(summary.as_dict())
    for line in results.summary_lines(summary, graded=flags["task"] == "check"):
        remark(line)
    if summary.errors:
        return Exit.BAD_INPUT
    return Exit.UNFINISHED if summary.unknown else Exit.YES


def sweep(as_json: _Json = False, **flags: Any) -> Exit:
    """Settle every puzzle of a deck."""
    with Activity(lambda: "hands") as activity:
        swept = fourops.sweep(progress=activity.advance, **flags)
    if flags["output"] is not None and not _has_output_file(flags):
        remark(results.sweep_line(swept))
    else:
        _print(swept, as_json, lambda _: say(results.sweep_line(swept), "bold"))
    return Exit.UNFINISHED if swept.unknown else Exit.YES


def generate(seed: int | None, as_json: _Json = False, **flags: Any) -> Exit:
    """Deal new puzzles, as JSON Lines.

    With --output sheet.html, they become a sheet to print, with the answers on a page of their own.
    """
    import secrets

    chosen_seed = secrets.randbits(32) if seed is None else seed
    with Activity(lambda: "puzzles") as activity:
        dealt = fourops.generate(seed=chosen_seed, progress=activity.advance, **flags)
    if flags["output"] is None:
        for result in dealt:
            say_json(result.as_dict())
    if seed is None:
        remark(f"--seed {chosen_seed} deals these again")
    return Exit.YES


def serve(
    host: Annotated[str, Option("Where to listen.", "ADDRESS")] = "127.0.0.1",
    port: Annotated[int, Option("The port; 0 picks a free one.", "N")] = 8024,
    allow_host: Annotated[
        Sequence[str], Option("Also answer to this name, behind a reverse proxy.", "NAME")
    ] = (),
) -> Exit:
    """Serve a page for the browser, and an HTTP API."""
    if not 0 <= port <= 65535:
        raise InputError(f"`port` cannot be {port}; give 0 to 65535")
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError.missing_extra("serve", "web")
    from fourops.web import server

    def announce(address: str, is_shared: bool) -> None:
        if is_shared:
            remark("fourops: other machines can reach this server, and it asks for no password")
        say(f"serving on {address} (Ctrl-C stops it)")

    server.serve(host, port, allow_host, announce)
    return Exit.YES


COMMANDS: list[Callable[..., Exit]] = [
    *(solve, count, reach, rate, check, prove, verify, compare, export, decode),
    *(batch, sweep, generate, serve),
]

# Where results go.


def _print(
    result: Any, as_json: bool, show: Callable[[Any], None], puzzle: Puzzle | None = None
) -> None:
    if as_json:
        say_json(result.as_dict())
        return
    if puzzle is not None:
        results.show_puzzle(puzzle)
    show(result)


def _has_output_file(flags: _Flags) -> bool:
    """Otherwise rows may go to standard output, and nothing else should."""
    return flags["output"] is not None and Path(flags["output"]) != Path("-")


def _activity(status: str, takes_stdout: bool) -> Activity:
    """A file that scrolls past on the screen is progress enough."""
    activity = Activity(lambda: status)
    activity.is_shown &= not (takes_stdout and sys.stdout.isatty())
    return activity


def _for_people(takes_stdout: bool) -> AbstractContextManager[object]:
    """Results go to standard error if a file takes standard output."""
    return redirect_stdout(sys.stderr if takes_stdout else sys.stdout)


# Where puzzles come from.

_PROMPT = "puzzle> "


def _for_each_puzzle(flags: _Flags, handle: Callable[[Puzzle, _Flags], Exit]) -> Exit:
    """The puzzle in the arguments, or each line of standard input, with the other flags."""
    rules = _rules_among(flags)
    game = game_of(**rules)
    options = {name: flags[name] for name in flags.keys() - {"numbers", "target", *rules}}
    if not _is_piped(flags):
        return handle(read_puzzle(flags["numbers"], flags["target"], game), options)
    codes = []
    for number, line in enumerate(_typed_lines() if sys.stdin.isatty() else _piped_lines(), 1):
        if not is_blank_line(line):
            try:
                codes.append(handle(read_puzzle(line, flags["target"], game), options))
            except InputError as error:
                remark(f"fourops: line {number}: {with_flags(str(error))}")
                codes.append(Exit.BAD_INPUT)
    if not codes and not sys.stdin.isatty():
        raise InputError("there is no puzzle; give one, as in 3 3 8 8 = 24, or pipe some in")
    return max(codes, key=_BY_SEVERITY.index, default=Exit.YES)


def _rules_among(flags: _Flags) -> _Flags:
    return {name: flags[name] for name in ("game", *(rule.name for rule in RULES))}


def _stated(puzzle: Puzzle) -> _Flags:
    """As a list and without the game, so that the numbers are not read a second time."""
    return {"numbers": list(puzzle.numbers), "target": puzzle.target, "rules": puzzle.rules}


def _is_piped(flags: _Flags) -> bool:
    numbers: str | None = flags["numbers"]
    return numbers == "-" or (numbers is None and not game_of(game=flags["game"]).numbers)


def _piped_lines() -> Iterator[str]:
    from fourops.apps.data.rows import STANDARD_INPUT, read_lines

    yield from read_lines(STANDARD_INPUT)


def _typed_lines() -> Iterator[str]:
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
