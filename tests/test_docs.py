"""Runs the examples in the README and the docs."""

import doctest
import json
import re
import shlex
import subprocess
import tomllib

import pytest
from support import COMMAND, ROOT

from fourops.proof import checker

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("console")
def test_commands(page, tmp_path):
    for example in "".join(blocks(page, "console")).split("$ fourops ")[1:]:
        command, _, expected = example.partition("\n")
        printed = subprocess.run(
            [*COMMAND, *shlex.split(command)],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ).stdout
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, printed, flags), (
            command + "\n" + printed
        )


@pages_with("pycon")
def test_python(page):
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_sample_certificate():
    (sample,) = blocks(ROOT / "docs" / "proofs.md", "json")
    assert checker.verify(json.loads(sample)).startswith("no expression over 1 2 3 makes 10")


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([^)#: ]*)#?([^): ]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {name}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_ci_runs_the_readmes_test_command():
    (command,) = (block for block in blocks(ROOT / "README.md", "sh") if "pytest" in block)
    assert command.strip() in (ROOT / ".ci" / "run").read_text()


def test_the_readme_names_the_pythons_that_pip_accepts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ((first, last),) = set(
        re.findall(r"Python 3\.(\d+) to 3\.(\d+)", (ROOT / "README.md").read_text("utf-8"))
    )
    assert project["requires-python"] == f">=3.{first},<3.{int(last) + 1}"
