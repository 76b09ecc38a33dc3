"""Runs the examples in the README and the docs."""

import doctest
import json
import re
import shlex
import subprocess
import tomllib

import pytest
from support import ROOT, cli, cli_process

from fourops.proof import checker

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("console")
def test_commands(page, tmp_path):
    """A command exits with 0, unless a comment such as `# exit 1` follows it."""
    # The README's run as a newcomer starts them.
    run = cli_process if page.name == "README.md" else cli
    for example in "".join(blocks(page, "console")).split("$ fourops ")[1:]:
        line, _, expected = example.partition("\n")
        command, _, code = line.partition("  # exit ")
        done = run(shlex.split(command), cwd=tmp_path, stderr=subprocess.STDOUT)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, done.stdout, flags), (
            line + "\n" + done.stdout
        )
        assert done.returncode == int(code or 0), line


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


def test_ci_runs_every_test_that_the_default_run_leaves_out():
    options = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pytest"]["ini_options"]
    marked = " or ".join(marker.partition(":")[0] for marker in options["markers"])
    assert options["addopts"][:2] == ["-m", f"not ({marked})"]
    assert f'.venv/bin/pytest -q -n 2 -m "{marked}"\n' in (ROOT / ".ci" / "run").read_text()


def test_the_readme_names_the_pythons_that_pip_accepts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ((first, last),) = set(
        re.findall(r"Python 3\.(\d+) to 3\.(\d+)", (ROOT / "README.md").read_text("utf-8"))
    )
    assert project["requires-python"] == f">=3.{first},<3.{int(last) + 1}"
