"""The columns of each kind of result, where it is written to a table."""

from collections.abc import Mapping
from typing import Literal

from fourops.files.rendering import Kind
from fourops.files.stamping import STAMP

BatchTask = Literal["solve", "count", "check", "rate", "prove"]

RESULT_COLUMNS: Mapping[str, Kind] = {
    "numbers": "ints",
    "target": "text",
    "status": "text",
    "solution": "text",
    "count": "int",
    "complete": "bool",
    "backend": "text",
    "seconds": "float",
    "message": "text",
    "rules": "json",
}
_CLOSEST_COLUMNS: Mapping[str, Kind] = dict.fromkeys(
    ("closest_value", "closest_distance", "closest_solution"), "text"
)
_CHECK_COLUMNS: Mapping[str, Kind] = {
    "numbers": "ints",
    "target": "text",
    "status": "text",
    "correct": "bool",
    "reason": "text",
    "value": "text",
    "message": "text",
    "expression": "text",
    "found_in": "text",
    "step": "int",
    "samples": "json",
    "rules": "json",
}
_TRACE_COLUMNS: Mapping[str, Kind] = {"dead_end": "int", "trace": "json"}
RATING_COLUMNS: Mapping[str, Kind] = {
    "numbers": "ints",
    "target": "text",
    "status": "text",
    "difficulty": "float",
    "level": "int",
    "solution": "text",
    "steps": "json",
    "why": "json",
    "count": "int",
    "seconds": "float",
    "message": "text",
    "rules": "json",
}
_COLUMNS_BY_TASK: Mapping[BatchTask, Mapping[str, Kind]] = {
    "check": _CHECK_COLUMNS,
    "rate": RATING_COLUMNS,
    "prove": {**RESULT_COLUMNS, "evidence": "json"},
}


def own_columns(kind: BatchTask, closest: bool, trace: bool) -> dict[str, Kind]:
    return {
        "row": "int",
        "line": "int",
        **_COLUMNS_BY_TASK.get(kind, RESULT_COLUMNS),
        **(_CLOSEST_COLUMNS if closest else {}),
        **(_TRACE_COLUMNS if trace else {}),
        STAMP: "text",
    }
