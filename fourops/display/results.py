"""Results as text."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

from fourops.display.terminal import say
from fourops.models.arithmetic import value_text
from fourops.models.errors import quoted
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.result import Closest, CountTable, FirstMissing, Reach, Result, Status
from fourops.models.rules import RULES, Rules
from fourops.notation.printer import Format, explain, line_of, show, show_value
from fourops.notation.wording import plural, with_flags

if TYPE_CHECKING:
    from fourops.apps.data.summary import BatchSummary
    from fourops.apps.data.sweep import Sweep
    from fourops.apps.grading.verdict import Check
    from fourops.apps.play.continuation import Continuation, Trace
    from fourops.apps.play.rating import Hint, Rating
    from fourops.proof.evidence import Proof, ProofTable

_MOST_LINES = 30
_LONGEST_PROMPT = 300


def show_puzzle(puzzle: Puzzle) -> None:
    say(str(puzzle), "bold")


def show_solution(solution: str, value: str, steps: list[str]) -> None:
    say(f"{solution} = {value}", "green")
    for line in steps:
        say(f"  {line}")


def show_closest(closest: Closest) -> None:
    say(f"closest: {value_text(closest.value)}, off by {value_text(closest.distance)}", "yellow")


def show_verdict(result: Result) -> None:
    """The closing line, which names who answered."""
    who = _who(result)
    if result.status is Status.UNKNOWN:
        _show_unknown(result.message, who)
    elif result.status is Status.UNSOLVABLE:
        none = "no solution" if result.count is None else "0 solutions; no solution"
        say(f"{none} under the rules: {result.rules.in_words()} {who}", "red")
        _show_unfinished(result.message)
    elif result.count is None:
        say(f"solved {who}", "dim")
        _show_unfinished(result.message)
    else:
        counted = f"{plural(result.count, 'solution')} ({result.distinct}){_bound(result.rules)}"
        if result.complete:
            say(f"{counted} {who}", "bold")
        else:
            why = with_flags(result.message or "") or "stopped at --limit"
            say(f"{counted} so far: {why} {who}", "yellow")


def _who(result: "Result | Reach | FirstMissing | CountTable | Sweep") -> str:
    return f"({result.backend}, {result.seconds:.2f} s)"


def _show_unknown(message: str | None, who: str, known: str = "") -> None:
    say(f"{known}unknown: {with_flags(message or '')} {who}", "yellow")


def _show_unfinished(message: str | None) -> None:
    if message:
        say(f"unfinished: {with_flags(message)}", "yellow")


def _bound(rules: Rules | None) -> str:
    """A greater magnitude may allow more solutions, so no count stands without it."""
    return f" at magnitude {rules.magnitude}" if rules is not None and rules.is_bounded else ""


def show_position(result: "Continuation", format: Format) -> None:
    say(f"left: {_row(result.left, format)}")


def show_dead_end(result: "Continuation") -> None:
    """In place of the verdict, since the puzzle itself may well have a solution."""
    say(f"no solution from here under the rules: {result.rules.in_words()} {_who(result)}", "red")
    if result.undo is not None:
        say(f"take back {plural(result.undo, 'step')}", "bold")
    elif result.complete:
        say("there is none from the start either", "bold")
    _show_unfinished(result.message)


def show_trace(trace: "Trace") -> None:
    outlooks = {True: "solvable", False: "dead end", None: "not known"}
    for number, step in enumerate(trace.trace, 1):
        say(f"  {number}. {step.text}  (left: {_row(step.left)}; {outlooks[step.solvable]})")


def _row(numbers: Hand, format: Format = "ascii") -> str:
    return " ".join(show_value(Fraction(number), format) for number in numbers)


def show_hint(hint: "Hint", format: Format) -> None:
    for tree in hint.step_trees:
        say(f"  {line_of(tree, format)}")
    if hint.steps_left:
        say(f"{plural(hint.steps_left, 'step')} to go", "bold")
    else:
        say("it takes no step", "bold")


def show_rating(rating: "Rating", format: Format) -> None:
    seconds = f"({rating.seconds:.2f} s)"
    if rating.tree is not None:
        value, steps = show_value(rating.target, format), explain(rating.tree, format)
        show_solution(show(rating.tree, format), value, steps)
        say(f"level {rating.level} of 5, difficulty {rating.difficulty:.2f} {seconds}", "bold")
        for reason in rating.why:
            say(f"  {reason}")
    elif rating.status is Status.UNSOLVABLE:
        say(f"no solution under the rules: {rating.rules.in_words()} {seconds}", "red")
    else:
        _show_unknown(rating.message, seconds)


def show_proof(proof: "Proof") -> None:
    for solution in proof.solutions:
        say(f"{solution} = {proof.target}", "green")
    if not proof.evidence:
        show_verdict(proof)
        return
    verdict = "proved" if proof.proved else "not certified"
    say(f"{verdict}: no solution under the rules: {proof.rules.in_words()}", "bold")
    _show_evidence(proof)


def show_proof_table(table: "ProofTable") -> None:
    from fourops.proof.checker import as_runs

    _show_hand(table.numbers, table.rules)
    if table.solutions:
        say("\n".join(f"{text} = {value}" for value, text in table.solutions.items()))
    if table.missing is None:
        _show_unknown(table.message, f"({table.seconds:.2f} s)")
        return
    verdict = "proved" if table.proved else "not certified"
    made = f"{plural(len(table.solutions), 'value')} in {table.targets}{_bound(table.rules)}"
    say(f"{verdict}: {made}; missing: {as_runs(map(int, table.missing)) or 'none'}", "bold")
    _show_evidence(table)


def _show_evidence(proof: "Proof | ProofTable") -> None:
    for piece in proof.evidence:
        if piece.checked:
            judge = "coqc" if piece.method == "theorem" else "the checker"
            where = "not saved" if piece.file is None else f"saved as {piece.file}"
            what = f"{piece.bytes:,} bytes, accepted by {judge}, {where}"
        else:
            what = "refuted it, on its own word; nothing checked that"
        say(f"  {piece.method}: {what} ({piece.seconds:.2f} s)")
    if proof.message:
        say(f"  {with_flags(proof.message)}", "yellow")


def show_check(check: "Check", puzzle: Puzzle) -> None:
    show_puzzle(puzzle)
    if check.correct:
        say("correct", "green")
    else:
        say(f"{check.reason}: {with_flags(check.message)}", "red")


def _show_hand(numbers: Hand, rules: Rules) -> None:
    flags = rules.as_flags(notable=True)
    say(" ".join(map(str, numbers)) + (f"  ({flags})" if flags else ""), "bold")


def show_reach(reach: Reach) -> None:
    _show_hand(reach.numbers, reach.rules)
    if reach.solutions:
        say("\n".join(f"{text} = {value_text(value)}" for value, text in reach.solutions.items()))
    elif reach.values:
        say(" ".join(map(value_text, reach.values)))
    targets = reach.targets
    among = "" if targets is None else f" in {targets.start}..{targets.stop - 1}"
    counted = plural(len(reach.values), "value") + among + _bound(reach.rules)
    if reach.complete:
        say(f"{counted}; first missing: {reach.first_missing} {_who(reach)}", "bold")
    else:
        known = f"{counted}; first missing " if reach.values else ""
        _show_unknown(reach.message, _who(reach), known)


def show_first_missing(result: FirstMissing) -> None:
    _show_hand(result.numbers, result.rules)
    if result.complete:
        say(f"first missing: {result.first_missing}{_bound(result.rules)} {_who(result)}", "bold")
        return
    _show_unknown(result.message, _who(result), "first missing ")
    if result.made_below != 1:
        say(f"every positive whole number below {result.made_below} is made")


def show_count_table(table: CountTable) -> None:
    _show_hand(table.numbers, table.rules)
    if table.counts:
        say("\n".join(f"{value}: {count}" for value, count in table.counts.items()))
    total = plural(sum(table.counts.values()), "solution")
    counted = f"{total} ({table.distinct}) for {plural(len(table.counts), 'target')}"
    if table.complete:
        say(f"{counted}{_bound(table.rules)} {_who(table)}", "bold")
    else:
        _show_unknown(table.message, _who(table), f"{counted}; the rest ")


def sweep_line(sweep: "Sweep") -> str:
    solvable = f"{sweep.solvable:,} of {sweep.puzzles:,} puzzles solvable"
    if sweep.unknown:
        decided = sweep.puzzles - sweep.unknown
        solvable = (
            f"{sweep.unknown:,} unknown; {sweep.solvable:,} of the other {decided:,} solvable"
        )
    parts = [solvable, f"{sweep.hands:,} hand{'' if sweep.hands == 1 else 's'}"]
    if sweep.solutions is not None:
        parts.append(f"{sweep.solutions:,} solutions")
    for level, count in enumerate(sweep.levels or (), 1):
        parts.append(f"{count:,} at level {level}")
    return f"{', '.join(parts)}{_bound(sweep.rules)} {_who(sweep)}"


def summary_lines(summary: "BatchSummary", graded: bool) -> Iterator[str]:
    names = ["correct", "wrong"] if graded else ["solved", "unsolvable"]
    if summary.unknown or not graded:
        names.append("unknown")
    names.append("errors")
    totals = [*names, "duplicates", "resumed"] if summary.resumed else [*names, "duplicates"]
    yield f"{_counts(summary.as_dict(), totals)} ({summary.seconds:.2f} s)"
    columns = (f"{role} from {quoted(name)}" for role, name in summary.columns.items() if name)
    yield f"columns: {', '.join(columns)}"
    if (first := summary.first_prompt) is not None:
        read = (
            first.get("message") or f"{' '.join(map(str, first['numbers']))} -> {first['target']}"
        )
        yield f"first prompt: {quoted(first['text'] or '', _LONGEST_PROMPT)}"
        yield f"{'refused' if 'message' in first else 'read as'}: {read}"
        if stated := first.get("rules"):
            words = (rule.in_words(stated[rule.name]) for rule in RULES if rule.name in stated)
            yield f"rules that it states: {', '.join(words)}"
        for sentence in islice(first.get("unread", ()), _MOST_LINES):
            yield f"not read: {quoted(sentence, _LONGEST_PROMPT)}"
    if summary.rules is not None:
        yield f"rules: {summary.rules.in_words()}"
    for mixed in islice(summary.mixed_rules or (), _MOST_LINES):
        yield f"rules of {mixed['rows']:,}: {Rules(**mixed['rules']).in_words()}"
    if summary.reasons:
        yield "reasons: " + ", ".join(f"{n:,} {reason}" for reason, n in summary.reasons.items())
    if summary.levels is not None:
        yield _levels(summary.levels)
    if summary.pass_at is not None:
        yield _pass_rates(summary.pass_at)
    if summary.overlap is not None:
        yield f"overlap: {summary.overlap:,} also in the other file"
    groups = summary.groups or {}
    for value, counts in islice(groups.items(), _MOST_LINES):
        rates = f"; {_pass_rates(counts['pass_at'])}" if "pass_at" in counts else ""
        rates += f"; {_levels(counts['levels'])}" if "levels" in counts else ""
        yield f"group {quoted(value)}: {_counts(counts, names)}{rates}"
    if len(groups) > _MOST_LINES:
        yield f"and {len(groups) - _MOST_LINES:,} more groups, which --json lists"
    yield from (f"warning: {warning}" for warning in summary.warnings)


def _counts(counts: Mapping[str, Any], names: list[str]) -> str:
    return f"{counts['rows']:,} rows: " + ", ".join(f"{counts[name]:,} {name}" for name in names)


def _levels(levels: Mapping[str, int]) -> str:
    return "levels: " + ", ".join(f"{n:,} at {level}" for level, n in levels.items())


def _pass_rates(pass_at: Mapping[str, float]) -> str:
    return ", ".join(f"pass@{k} {rate:.1%}" for k, rate in pass_at.items())
