"""The types of the replies for the OpenAPI description, derived from the library's results."""

from collections.abc import Mapping
from dataclasses import fields
from fractions import Fraction
from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from fourops.models.records import AsJson
from fourops.models.rules import Rules


class Refusal(BaseModel):
    """Why a request was refused, or could not be finished. It is never a verdict on the puzzle."""

    message: str
    field: str | None = Field(description="The field of the request that is at fault, if one is.")


def json_type(kind: Any) -> Any:
    """The type that a value of this type has after `as_dict`. A vast whole number is text."""
    origin, members = get_origin(kind), get_args(kind)
    if kind is Fraction:
        return str
    if kind is int:
        return int | str
    if kind is Rules:
        return dict[str, Any]
    if isinstance(kind, type) and issubclass(kind, AsJson):
        return _model_of(kind)  # type: ignore[arg-type]
    if origin in (tuple, list):
        return GenericAlias(list, json_type(members[0]))
    if origin in (dict, Mapping):
        return GenericAlias(dict, (str, json_type(members[1])))
    if origin in (Union, UnionType):
        return reduce(or_, map(json_type, members))
    return kind


@cache
def _model_of(result: Any) -> type[BaseModel]:
    shown = {each.name: each.metadata.get("shown", "always") for each in fields(result)}
    hints = get_type_hints(result)
    keys: dict[str, Any] = {
        name: (json_type(hints[name]), ... if when == "always" else None)
        for name, when in shown.items()
        if when != "never"
    }
    return create_model(result.__name__, __config__=ConfigDict(extra="allow"), **keys)
