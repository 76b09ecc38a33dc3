"""Runs the examples in the README and the docs."""

import doctest
import html
import inspect
import json
import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, cli, cli_process, slow

import fourops
from fourops import backends, rewards
from fourops.models.rules import RULES
from fourops.proof import checker

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (fourops, backends, rewards)
    for name in module.__all__
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    cases = [slow(page) if page.name == "tutorial.md" else page for page in pages]
    return pytest.mark.parametrize("page", cases, ids=lambda page: page.name)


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
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.DocTestRunner(optionflags=flags).run(examples).failed == 0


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


def test_the_readmes_sheet_is_not_all_one_trick():
    readme = (ROOT / "README.md").read_text("utf-8")
    (command,) = re.findall(r"^\$ fourops (generate .*) --output sheet.html", readme, re.M)
    rows = cli([*shlex.split(command), "--jobs", "1"]).stdout.splitlines()
    answers = [json.loads(row)["solutions"][0] for row in rows]
    assert len({re.sub(r"\d+", "n", answer) for answer in answers}) >= 5
    assert sum(bool(re.search(r"\b(\d+)[-/]\1\b", answer)) for answer in answers) <= 3


def test_the_library_page_lists_every_public_name_once():
    listed = re.findall(r"^::: (.*)", (ROOT / "docs" / "library.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(PUBLIC)


def test_every_public_class_has_a_docstring_of_its_own():
    for name, kind in PUBLIC.items():
        if inspect.isclass(kind):
            # A dataclass or a named tuple with none is given its signature.
            assert kind.__doc__ and not kind.__doc__.startswith(f"{kind.__name__}("), name


@pytest.mark.slow
def test_the_built_manual_shows_each_keyword_with_its_help(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    _, *parts = re.split(r'<h3 id="([\w.]+)"[^>]*>', (tmp_path / "library.html").read_text("utf-8"))
    shown = {
        name: " ".join(html.unescape(re.sub("<[^>]*>", "", part)).split())
        for name, part in zip(parts[::2], parts[1::2], strict=True)
    }
    assert shown.keys() == PUBLIC.keys()
    for name, function in PUBLIC.items():
        assert not re.search(r"Annotated|Option\(|options\.\w|in_json|<class", shown[name]), name
        if inspect.isfunction(function):
            meanings = re.findall(r"^    [*\w]+: (.*)", inspect.getdoc(function), re.M)
            assert len(meanings) >= len(inspect.signature(function).parameters), name
            for meaning in meanings:
                assert meaning.replace("`", "") in shown[name], name
    assert "timeout (float | None, default: 60.0 )" in shown["fourops.solve"]
    assert all(rule.help in shown["fourops.Rules"] for rule in RULES)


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
