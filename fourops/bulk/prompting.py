"""Writes the prompt for a dealt puzzle."""

import re
from dataclasses import dataclass, replace

from fourops.bulk.dealt import Dealt, as_dealt
from fourops.models.errors import InputError, quoted
from fourops.models.result import Result

DEFAULT_TEMPLATE = (
    "Using the numbers [{numbers}], write an expression that equals {target}. {rules} "
    "Put the expression between <answer> and </answer>. "
    'If there is none, put "no solution" there.'
)
_NAMES = ("numbers", "target", "rules")
# Other braces, as in `\boxed{}` or in JSON, are text.
_FIELD = re.compile(r"\{(\{\w*\})\}|\{( *[^\W\d]\w*(?:[.!:\[][^{}\s\"']+)? *)\}")


@dataclass(frozen=True)
class Prompter:
    template: str
    rules: str
    """In sentences."""
    chat: bool

    def __post_init__(self) -> None:
        if not isinstance(self.template, str):
            raise InputError(f"`prompt` cannot be {quoted(self.template)}; give a text")
        names = [field[2] for field in _FIELD.finditer(self.template) if field[2]]
        for name in names:
            if name not in _NAMES:
                raise InputError(
                    f"`prompt` cannot fill in {quoted(f'{{{name}}}')}; use {{numbers}}, {{target}} "
                    "or {rules}, or double the braces to keep them as text"
                )
        if "numbers" not in names and "target" not in names:
            raise InputError(
                '`prompt` has neither {numbers} nor {target}; put them in, or give "default"'
            )

    def __call__(self, result: Result) -> Dealt:
        numbers = ", ".join(map(str, result.numbers))
        values = {"numbers": numbers, "target": str(result.target), "rules": self.rules}
        text = _FIELD.sub(lambda field: field[1] or values[field[2]], self.template)
        prompt = [{"role": "user", "content": text}] if self.chat else text
        return replace(as_dealt(result), prompt=prompt)
