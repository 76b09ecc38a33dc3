"""The summary of a batch as text."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from fourops.models.errors import quoted
from fourops.models.rules import RULES, Rules

if TYPE_CHECKING:
    from fourops.apps.data.summary import BatchSummary

_MOST_LINES = 30
_LONGEST_PROMPT = 300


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
