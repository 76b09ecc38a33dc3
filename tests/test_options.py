"""An option is declared once, and its help, flag and field follow."""

import inspect
import pydoc
from collections.abc import Callable, Mapping
from typing import Annotated

import pytest
from support import cli

import fourops
from fourops.models.rules import RULES
from fourops.options import File, Option, documented, parameters
from fourops.web.answers import ANSWERS
from fourops.web.requests import request_model

PUBLIC = [getattr(fourops, name) for name in fourops.__all__]
FUNCTIONS = list(filter(inspect.isfunction, PUBLIC))
FIELDS = """
    advise after all another answer as_sheet backend backends cards closest count declared distinct
    explain extract first_missing game hint key level limit memory moves n numbers prefer rules seed
    shuffle size solutions strict target targets tiles timeout title trace trees typed unique
    unsolvable year
"""


@pytest.mark.parametrize("function", FUNCTIONS)
def test_help_gives_the_meaning_of_every_parameter(function):
    described = parameters(function)
    names = [each.name.lstrip("*") for each in described]
    assert names == list(inspect.signature(function).parameters)
    page = pydoc.render_doc(function)
    assert all(f"{each.name}: {each.help}" in page for each in described)
    assert "Annotated" not in page and "Returns:" in page
    assert "Raises:" in page or not names


def test_one_declaration_gives_the_help_the_flag_and_the_field(monkeypatch):
    given = []

    @documented
    def export(depth_first: Annotated[int, Option("How deep.", "N", http=True)] = 3) -> str:
        """A toy.

        Returns:
            Nothing.
        """
        given.append(depth_first)
        return ""

    monkeypatch.setattr(fourops, "export", export)
    assert "depth_first: How deep." in export.__doc__
    assert "--depth-first N  How deep.  [default: 3]" in cli("export --help").stdout
    assert cli("export --depth-first 5").returncode == cli("export").returncode == 0
    assert given == [5, 3]
    field = request_model("toy", parameters(export)).model_fields["depth_first"]
    assert (field.annotation, field.description) == (int | None, "How deep.")


def test_the_fields_of_the_http_api_are_these_and_no_others():
    models = (request_model(command, answer.keywords) for command, answer in ANSWERS.items())
    fields = {name for model in models for name in model.model_fields}
    assert fields == {*FIELDS.split(), *(rule.name for rule in RULES)}


def test_a_keyword_is_no_field_unless_it_says_so():
    def toy(address: Annotated[str, Option("Where to.")] = "", bare: str = ""): ...

    assert not request_model("toy", parameters(toy)).model_fields


@pytest.mark.parametrize("kind", [File | None, Mapping[str, str], Callable[[], None]])
def test_a_path_or_a_program_is_no_field_even_if_it_says_so(kind):
    def toy(keyword: Annotated[kind, Option("A slip.", http=True)] = None): ...

    with pytest.raises(TypeError, match="no field of the HTTP API"):
        request_model("toy", parameters(toy))
