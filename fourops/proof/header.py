"""States a puzzle as a certificate does, in the oldest version of the format that can."""

from fractions import Fraction
from typing import Any

from fourops.models.errors import UnsupportedError
from fourops.models.puzzle import Hand
from fourops.models.records import json_value
from fourops.models.rules import Rules
from fourops.models.support import Support
from fourops.proof import checker


def header_of(numbers: Hand, rules: Rules, target: Fraction | range) -> dict[str, Any]:
    """What a certificate is about: one target, or the range of a table.

    Raises:
        UnsupportedError: No version can state one of the operators or rules.
    """
    number = _oldest_version(numbers, rules, is_table=isinstance(target, range))
    version = checker.VERSIONS[number]
    if isinstance(target, range):
        asked = {"targets": f"{target[0]}..{target[-1]}"}
    else:
        asked = {"target": str(target)}
    header = {
        "format": checker.FORMAT,
        "version": number,
        "numbers": json_value(numbers),
        **asked,
        "rules": _stated(rules, version),
    }
    if version.has_require:
        header["require"] = json_value(rules.require)
    return header


def _oldest_version(numbers: Hand, rules: Rules, *, is_table: bool) -> int:
    for number, version in checker.VERSIONS.items():
        lacking = _lacks(version, numbers, rules)
        if lacking is None and version.is_table == is_table:
            return number
    raise UnsupportedError(f"the checker does not know {lacking}")


def _lacks(version: checker.Version, numbers: Hand, rules: Rules) -> str | None:
    """Something in the puzzle that the version cannot state."""
    if (lacking := _support_of(version).lacks(rules, numbers)) is not None:
        return lacking
    for name, value in _stated(rules, version).items():
        if value not in version.rules[name]:
            return f'`{name}="{value}"`'
    return None


def _support_of(version: checker.Version) -> Support:
    rules = set(version.rules)
    if version.has_require:
        rules.add("require")
    return Support(
        operators=max(version.rules["ops"], key=len),
        unary=frozenset(version.rules.get("unary", ())),
        rules=frozenset(rules),
        repeats="repeat" in version.rules["use"],
        rational_numbers=version.has_rational_numbers,
        joined_repeats=version.has_joined_repeats,
    )


def _stated(rules: Rules, version: checker.Version) -> dict[str, Any]:
    stated = {name: getattr(rules, name) for name in version.rules}
    if rules.lengths is not None:
        stated["length"] = f"{rules.lengths[0]}..{rules.lengths[-1]}"
    return stated
