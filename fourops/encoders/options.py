"""The switches of an encoding, as they follow a back end's name: `z3:model=steps:seed=3`."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast, get_args

from fourops.models.errors import InputError, quoted
from fourops.models.rules import require_choice

Model = Literal["auto", "parts", "steps", "textbook"]
Reals = Literal["auto", "inside", "after"]

CLAUSE_MODELS = ("auto", "parts", "steps")
_CHOICES = {"lemmas": ("on", "off"), "symmetry": ("on", "off"), "reals": get_args(Reals)}
_LARGEST_SEED = 2**31 - 1


class Options(NamedTuple):
    model: Model = "auto"
    lemmas: bool = True
    symmetry: bool = True
    seed: int | None = None
    """None leaves the solver's own."""
    reals: Reals = "auto"
    solver: str | None = None
    """One of PySAT's. None is the default."""


def read_options(settings: Iterable[str], names: Sequence[str], models: Sequence[str]) -> Options:
    """Each setting is `name=value`. `names` and `models` are those that the back end has."""
    given: dict[str, str] = {}
    choices = _CHOICES | {"model": tuple(models)}
    for setting in settings:
        name, _, value = (word.strip() for word in setting.partition("="))
        if name not in names:
            known = ", ".join(names)
            raise InputError(f"this back end has no option {quoted(name)}; choose from {known}")
        if name in given:
            raise InputError(f"the back end's option {name} is given twice; give it once")
        if name in choices:
            require_choice(name, value, choices[name])
        elif name == "seed" and not _is_seed(value):
            raise InputError(
                f"seed cannot be {quoted(value)}; give a whole number from 0 to {_LARGEST_SEED}"
            )
        given[name] = value
    for name, value in ("lemmas", "on"), ("reals", "after"):
        if given.get("model") == "textbook" and given.get(name) == value:
            raise InputError(f"the textbook model has no {name}={value}; leave one of them out")
    return Options(
        model=cast(Model, given.get("model", "auto")),
        lemmas=given.get("lemmas") != "off",
        symmetry=given.get("symmetry") != "off",
        seed=int(given["seed"]) if "seed" in given else None,
        reals=cast(Reals, given.get("reals", "auto")),
        solver=given.get("solver"),
    )


def _is_seed(value: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,10}", value)) and int(value) <= _LARGEST_SEED
