"""Numbers in a table whose cells no comma separates, so that a comma may be a decimal point."""

import re
from typing import Any

from fourops.models.errors import InputError, quoted

_TWO_READINGS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,])")
_DECIMAL_COMMA = re.compile(r" *[-−]?\d+,\d+ *")


def with_point(cell: Any) -> Any:
    """`0,5` in a cell of its own is a half."""
    return cell.replace(",", ".") if type(cell) is str and _DECIMAL_COMMA.fullmatch(cell) else cell


def without_decimal_commas(numbers: Any) -> Any:
    return list(map(with_point, numbers)) if isinstance(numbers, list) else numbers


def require_one_reading(numbers: object, target: object) -> None:
    """`3,500` and `1.000` may each be thousands or decimals."""
    if isinstance(numbers, str):
        listed, _, stated = numbers.partition("=")
        cells = [listed.replace(",", " "), stated, target]
    else:
        cells = [*numbers, target] if isinstance(numbers, list) else [target]
    for cell in cells:
        if isinstance(cell, str) and (doubtful := _TWO_READINGS.search(cell)):
            raise InputError(
                f"{quoted(doubtful[0])} could be thousands or a decimal; "
                "write it with no separator, or as a fraction"
            )
