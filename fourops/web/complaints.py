"""Words a request that does not fit its type as the library words bad input."""

from collections.abc import Sequence
from typing import Any

from fourops.models.errors import quoted

_MENDS = {
    "literal_error": "choose from {expected}",
    "greater_than": "give more than {gt:g}",
    "string_too_long": "give at most {max_length} characters",
    "less_than_equal": "this server takes at most {le:g}",
}
_KINDS = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
}


def complaint(errors: Sequence[Any]) -> tuple[str, str | None]:
    """The message and the field, for the first field among pydantic's errors."""
    error = errors[0]
    kind, path, context = error["type"], error["loc"][1:], error.get("ctx", {})
    if kind == "json_invalid" or not path:
        return "the request must be one JSON object", None
    field = str(path[0])
    name = str(path[1]) if field == "rules" and len(path) > 1 else field
    if kind == "extra_forbidden":
        return f"this server takes no {quoted(name)} here; leave it out", field
    if kind == "missing":
        return f"there is no `{name}`; give one", field
    if kind == "value_error":
        return str(context["error"]), field
    if kind in _MENDS:
        mend = _MENDS[kind].format(**context)
    else:
        # A field with several types has an error for each of them.
        depth = max(len(each["loc"]) for each in errors if each["loc"][1] == field)
        rivals = [each for each in errors if each["loc"][1] == field and len(each["loc"]) == depth]
        error = rivals[0]
        kinds = dict.fromkeys(_KINDS.get(each["type"], "a plain value") for each in rivals)
        mend = "give " + " or ".join(kinds)
    return f"{name} cannot be {quoted(error['input'])}; {mend}", field
