"""The view of each result: its answer first, then what was asked, then its tables."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from functools import partial
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Any

from fourops.display.view import MOST_ROWS, Equation, Table, View, cut, number
from fourops.models.puzzle import Hand
from fourops.models.result import Closest, CountTable, FirstMissing, Reach, Result, Status
from fourops.models.rules import RULES, Rules
from fourops.notation.wording import plural

if TYPE_CHECKING:
    from fourops.apps.data.deal import Dealt
    from fourops.apps.data.study import Study
    from fourops.apps.data.summary import BatchSummary
    from fourops.apps.data.sweep import Sweep
    from fourops.apps.grading.verdict import Check
    from fourops.apps.play.continuation import Continuation, Trace
    from fourops.apps.play.rating import Hint, Rating
    from fourops.frontend.comparison import Comparison, Difference
    from fourops.frontend.export import Decoded
    from fourops.proof.evidence import Evidence, Proof, ProofTable, Verification

_FEW = 5
_ROW_IN_BRIEF = (
    *("row", "numbers", "target", "status", "solution", "count", "complete", "level"),
    *("expression", "correct", "reason", "message"),
)
_OUTCOMES = ("solved", "unsolvable", "correct", "wrong", "unknown", "errors")


def view_of(result: Any) -> View:
    """A record that is only a part of some result shows its fields."""
    name = type(result).__name__
    if isinstance(result, Rules):
        return _rules(result)
    for kind in type(result).__mro__:
        if kind.__name__ in VIEWS:
            return VIEWS[kind.__name__](result)._replace(name=name)
    shown = {each.name: getattr(result, each.name) for each in fields(result) if each.repr}
    return View(f"{name}({_keywords(shown)})")


# Words and tables that several views share.


def _keywords(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _few(items: Collection[Any], text_of: Callable[[Any], str] = number) -> str:
    first = ", ".join(map(text_of, islice(items, _FEW)))
    return f"{first} and {len(items) - _FEW:,} more" if len(items) > _FEW else first


def _hand(numbers: Hand) -> str:
    return cut(" ".join(map(number, numbers)), 60)


def _asked(result: Any, goal: str | None = None) -> str:
    """The puzzle with its notable rules, and who answered."""
    puzzle = f"{_hand(result.numbers)}{f' -> {number(result.target)}' if goal is None else goal}"
    who = f"by {result.backend}" if hasattr(result, "backend") else ""
    return ", ".join(filter(None, (puzzle, _keywords(result.rules.notable()), who)))


def _among(targets: range | None) -> str:
    return "" if targets is None else f" -> {targets.start}..{targets.stop - 1}"


def _column(heading: str, cells: Collection[object] | None) -> Table:
    return Table([heading], zip(cells or ()), len(cells or ()))


def _pairs(key: str, value: str, pairs: Mapping[Any, object] | None) -> Table:
    return Table([key, value], (pairs or {}).items(), len(pairs or ()))


def _attributes(items: Sequence[object], names: str) -> Table:
    rows = ([getattr(item, name) for name in names.split()] for item in items)
    return Table([name.replace("_", " ") for name in names.split()], rows, len(items))


def _equations(solutions: Mapping[Fraction, str]) -> Table:
    rows = ([Equation(text, value)] for value, text in solutions.items())
    return Table(["solution"], rows, len(solutions))


def _no_solution(status: Status) -> str:
    return "no solution" if status is Status.UNSOLVABLE else status.value


# One puzzle.


def _rules(rules: Rules) -> View:
    changed = rules.changed()
    rows = ([rule.name, changed[rule.name], rule.help] for rule in RULES if rule.name in changed)
    table = Table(["rule", "value", "meaning"], rows, len(changed))
    return View(f"Rules({_keywords(changed)})", tables=[table])


def _solutions(result: Result) -> Iterable[Equation]:
    for text, tree in zip_longest(result.solutions, result.trees):
        yield Equation(text, result.target, tree)


def _answer(result: Result) -> str | Equation:
    if result.status is not Status.SOLVED:
        verdict = _no_solution(result.status)
        if result.closest is None:
            return verdict
        return f"{verdict}; closest{'' if result.complete else ' so far'}: {_miss(result.closest)}"
    first = next(iter(_solutions(result)), None)
    if result.count is None:
        return first or "solved"
    least = "" if result.complete else "at least "
    counted = f"{least}{plural(result.count, 'solution')} ({result.distinct})"
    return counted if first is None else f"{counted}, such as {first}"


def _result(result: Result) -> View:
    tables = []
    if result.count is not None:
        tables.append(Table(["solution"], zip(_solutions(result)), len(result.solutions)))
    if result.closest is not None:
        tables += _closest(result.closest).tables
    return View(_answer(result), _asked(result), tables, result.message)


def _miss(closest: Closest) -> str:
    return f"{Equation(closest.solution, closest.value)}, off by {number(closest.distance)}"


def _closest(closest: Closest) -> View:
    row = Equation(closest.solution, closest.value, closest.tree), closest.distance
    return View(_miss(closest), tables=[Table(["closest", "off by"], [row], 1)])


def _hint(hint: Hint) -> View:
    view = _result(hint)
    if hint.steps_left is None:
        return view
    to_go = f"{plural(hint.steps_left, 'step')} to go"
    answer = f"{to_go} after {_few(hint.steps, str)}" if hint.steps else to_go
    return view._replace(answer=answer, tables=[_column("step", hint.steps)])


def _continuation(result: Continuation, usual: Callable[[Any], View] = _result) -> View:
    view = usual(result)
    view = view._replace(about=f"{_hand(result.left)} left of {view.about}")
    if result.status is not Status.UNSOLVABLE:
        return view
    answer = "no solution from here"
    if result.undo is not None:
        answer += f"; take back {plural(result.undo, 'step')}"
    elif result.complete:
        answer += ", nor from the start"
    return view._replace(answer=answer)


def _level(rated: Rating | Dealt) -> str:
    return f"level {rated.level} of 5, difficulty {rated.difficulty:.2f}"


def _dealt(dealt: Dealt) -> View:
    view = _result(dealt)
    about = view.about if dealt.difficulty is None else f"{_level(dealt)}, {view.about}"
    prompt = _column("prompt", [dealt.prompt] if dealt.prompt else None)
    return view._replace(about=about, tables=[*view.tables, _column("step", dealt.steps), prompt])


def _rating(rating: Rating) -> View:
    if rating.solution is None:
        return View(_no_solution(rating.status), _asked(rating), caveat=rating.message)
    easiest = Equation(rating.solution, rating.target, rating.tree)
    tables = (
        _column("easiest", [easiest]),
        _column("step", rating.steps),
        _column("why", rating.why),
    )
    return View(f"{_level(rating)}: {easiest}", _asked(rating), tables, rating.message)


def _decoded(decoded: Decoded) -> View:
    if decoded.status == "solved":
        return View(Equation(decoded.expression or "", decoded.target), _asked(decoded))
    verdict: str = decoded.status
    if decoded.status == "near_miss":
        verdict = f"unknown; {cut(decoded.expression or '', 60)} is a near miss"
    return View(f"{verdict}: {decoded.message}", _asked(decoded))


# One hand, and many targets.


def _reach(reach: Reach) -> View:
    counted = plural(len(reach.values), "value")
    answer = f"{counted}; first missing: {reach.first_missing}"
    if not reach.complete:
        answer = f"at least {counted}; first missing unknown"
    table = _equations(reach.solutions) if reach.solutions else _column("value", reach.values)
    return View(answer, _asked(reach, _among(reach.targets)), [table], reach.message)


def _first_missing(result: FirstMissing) -> View:
    answer = str(result.first_missing) if result.complete else "unknown"
    if not result.complete and result.made_below:
        answer += f", but at least {result.made_below}"
    return View(answer, _asked(result, ""), caveat=result.message)


def _count_table(table: CountTable) -> View:
    total = plural(sum(table.counts.values()), "solution")
    answer = f"{total} ({table.distinct}) for {plural(len(table.counts), 'target')}"
    answer += "" if table.complete else "; the rest unknown"
    counts = _pairs("target", "solutions", table.counts)
    return View(answer, _asked(table, _among(table.targets)), [counts], table.message)


# Grades.


def _check(check: Check) -> View:
    graded: str | Equation | None = check.expression
    if check.expression is not None and check.value is not None:
        graded = Equation(check.expression, check.value)
    answer = f"wrong ({check.reason}): {check.message}"
    if check.correct:
        answer = "correct"
    elif check.reason == "undecided":
        answer = f"undecided: {check.message}"
    return View(answer, str(graded or ""), [_column("graded", [graded] if graded else None)])


def _trace(trace: Trace) -> View:
    view = _check(trace)
    outlooks = {True: "solvable", False: "dead end", None: "not known"}
    rows = ([step.text, _hand(step.left), outlooks[step.solvable]] for step in trace.trace)
    steps = Table(["step", "left", "outlook"], rows, len(trace.trace))
    about = view.about if trace.dead_end is None else f"dead end after step {trace.dead_end}"
    return view._replace(about=about, tables=[*view.tables, steps])


# Proofs.


def _witnesses(evidence: Sequence[Evidence]) -> Table:
    return _attributes(evidence, "method checked seconds bytes file")


def _evidence(evidence: Evidence) -> View:
    answer = f"refuted by {evidence.method}, on its own word"
    if evidence.checked:
        answer = f"a checked {evidence.method} of {evidence.bytes:,} bytes"
    return View(answer, evidence.claim or "", [_witnesses([evidence])])


def _proof(proof: Proof) -> View:
    view = _result(proof)
    if proof.status is not Status.UNSOLVABLE:
        return view
    answer = f"no solution, {'proved' if proof.proved else 'not certified'}"
    answer += f"; theorem {proof.theorem}" if proof.theorem else ""
    # The back end of a proof is its second witness, which is not what proves it.
    checked = " and ".join(piece.method for piece in proof.evidence if piece.checked)
    about = _asked(replace(proof, backend=f"a checked {checked}")) if checked else view.about
    return view._replace(answer=answer, about=about, tables=[_witnesses(proof.evidence)])


def _proof_table(table: ProofTable) -> View:
    made = f"{plural(len(table.solutions), 'target')} made"
    answer = f"at least {made}; the missing ones unknown"
    if table.missing is not None:
        verdict = "proved" if table.proved else "not certified"
        answer = f"{verdict}: {made}; missing: {_few(table.missing) or 'none'}"
    tables = _equations(table.solutions), _column("missing", table.missing)
    about = _asked(table, f" -> {table.targets}")
    return View(answer, about, [*tables, _witnesses(table.evidence)], table.message)


def _verification(verification: Verification) -> View:
    answer = f"{'verified' if verification.verified else 'rejected'}: {verification.message}"
    return View(answer, tables=[_column("missing", verification.missing)])


# Back ends side by side.

_AGREEMENTS = {True: "agreed", False: "DISAGREED", None: "undecided"}


def _difference(difference: Difference) -> View:
    found = plural(len(difference.solutions), "solution") if difference.solutions else "solutions"
    answer = f"{difference.found_by} found {found} that {difference.missed_by} missed"
    solutions = difference.solutions
    return View(answer, _few(solutions, str), [_column("solution", solutions)])


def _comparison(comparison: Comparison) -> View:
    results, differences = comparison.results, comparison.differences

    def verdict(result: Result) -> str:
        count = "" if result.count is None else f" ({result.count}{'' if result.complete else '+'})"
        return f"{cut(result.backend, 30)} {result.status.value}{count}"

    rows = ([run.backend, _answer(run), run.seconds, run.model, run.message] for run in results)
    tables = [
        Table(["back end", "answer", "seconds", "model", "message"], rows, len(results)),
        _column("difference", [_difference(each).answer for each in differences]),
    ]
    about = _asked(results[0]).removesuffix(f", by {results[0].backend}")
    return View(f"{_AGREEMENTS[comparison.agree]}: {_few(results, verdict)}", about, tables)


def _study(study: Study) -> View:
    undecided = study.puzzles - study.agreed - study.disagreed
    answer = f"{study.agreed} agreed, {study.disagreed} disagreed, {undecided} undecided"
    decided = _few(study.backends, lambda each: f"{cut(each.backend, 30)} {len(each.times)}")
    names = "backend solved unsolvable unknown failed total_seconds median_seconds par2"
    about = f"of {plural(study.puzzles, 'puzzle')}, decided: {decided}"
    return View(answer, about, [_attributes(study.backends, names)])


# Many puzzles.


def _sweep(sweep: Sweep) -> View:
    least = "at least " if sweep.unknown else ""
    answer = f"{least}{sweep.solvable:,} of {sweep.puzzles:,} puzzles solvable"
    if sweep.solutions is not None:
        answer += f", with {least}{sweep.solutions:,} solutions"
    if sweep.unknown:
        answer += f"; {sweep.unknown:,} unknown"
    rules = "" if sweep.rules is None else f", {_keywords(sweep.rules.notable())}"
    levels = _pairs("level", "puzzles", dict(enumerate(sweep.levels or (), 1)))
    return View(answer, f"{plural(sweep.hands, 'hand')}{rules}, by {sweep.backend}", [levels])


def _kept_rows(results: list[dict[str, Any]]) -> Table:
    def cells(row: dict[str, Any]) -> dict[str, object]:
        solution = next(iter(row.get("solutions") or ()), row.get("solution"))
        return row | {
            "numbers": " ".join(map(str, row.get("numbers", ()))),
            "solution": solution and Equation(solution, Fraction(row["target"])),
        }

    first = list(map(cells, results[:MOST_ROWS]))
    names = [name for name in _ROW_IN_BRIEF if any(row.get(name) is not None for row in first)]
    return Table(names, ([row.get(name) for name in names] for row in first), len(results))


def _batch_summary(summary: BatchSummary) -> View:
    counts = {name: count for name in _OUTCOMES if (count := getattr(summary, name))}
    groups = summary.groups or {}
    by_group = ([group, *(each[name] for name in counts)] for group, each in groups.items())
    tables = [
        _column("warning", summary.warnings),
        _pairs("read as", "column", {role: name for role, name in summary.columns.items() if name}),
        _pairs("reason", "answers", summary.reasons),
        _pairs("level", "puzzles", summary.levels),
        _pairs("k", "pass@k", summary.pass_at),
        Table(["group", *counts], by_group, len(groups)),
        _kept_rows(summary.results or []),
    ]
    about = [plural(summary.rows, "row")]
    about += [plural(len(summary.warnings), "warning")] if summary.warnings else []
    about += ["mixed rules" if summary.rules is None else _keywords(summary.rules.notable())]
    answer = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return View(answer, ", ".join(filter(None, about)), tables)


VIEWS: Mapping[str, Callable[[Any], View]] = {
    "BatchSummary": _batch_summary,
    "Check": _check,
    "Closest": _closest,
    "Comparison": _comparison,
    "Continuation": _continuation,
    "ContinuationHint": partial(_continuation, usual=_hint),
    "CountTable": _count_table,
    "Dealt": _dealt,
    "Decoded": _decoded,
    "Difference": _difference,
    "Evidence": _evidence,
    "FirstMissing": _first_missing,
    "Hint": _hint,
    "Proof": _proof,
    "ProofTable": _proof_table,
    "Rating": _rating,
    "Reach": _reach,
    "Result": _result,
    "Study": _study,
    "Sweep": _sweep,
    "Trace": _trace,
    "Verification": _verification,
}
"""By the name of the type, so that to show one result loads none of the others."""
