"""What several test files need."""

import json
import logging
import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourops.cli import run

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
COMMAND = [sys.executable, "-m", "fourops"]

# No back end can finish this one.
ENDLESS = "101 103 107 109 113 127 131 137 139 149 151 157 = 1000000000000000003/1000003"

rule_sets = st.fixed_dictionaries(
    {
        "use": st.sampled_from(["all", "any"]),
        "order": st.sampled_from(["any", "fixed"]),
        "steps": st.sampled_from(["rational", "integer", "nonnegative", "positive"]),
        "ops": st.just("+-*/")
        | st.sets(st.sampled_from("+-*/"), min_size=1).map(sorted).map("".join),
        "brackets": st.booleans(),
        "concat": st.booleans(),
        "negation": st.booleans(),
    }
)
# Few different values, so that zeros and repeats are common.
small_numbers = st.sampled_from([0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 11, 12])


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def mostly_slow(values, *quick):
    return [value if value in quick else slow(value) for value in values]


def shares(quick, most):
    """The seeds of a property: the first few in the default run, and the rest in a slow one."""
    return [range(quick), slow(range(quick, most))]


def for_all(*strategies, quick, most):
    """As `given`, with a few examples in the default run, and many in a slow one."""

    def decorate(check):
        @wraps(check)
        def test(examples, **others):
            settings(max_examples=examples)(given(*strategies)(check))(**others)

        others = list(signature(check).parameters.values())[: -len(strategies)]
        examples = Parameter("examples", Parameter.POSITIONAL_OR_KEYWORD)
        test.__signature__ = Signature([examples, *others])
        return pytest.mark.parametrize("examples", [quick, slow(most)])(test)

    return decorate


def cli(*arguments, input="", cwd=".", stderr=subprocess.PIPE):
    """Run the command in this process. A string is split into words, and a list is not."""
    words = _words(arguments)
    with (
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as remarks,
    ):
        stdin.write(input.encode())
        stdin.seek(0)
        with (
            _redirected("stdin", stdin),
            _redirected("stdout", stdout),
            _redirected("stderr", stdout if stderr == subprocess.STDOUT else remarks),
            chdir(cwd),
            # As in a new process: no warning has been given, and no handler of pytest's takes one.
            patch("fourops.runtime.budget._given", set()),
            patch.object(logging.getLogger("fourops"), "propagate", False),
        ):
            code = run(words)
        return subprocess.CompletedProcess(words, int(code), _text_of(stdout), _text_of(remarks))


def cli_process(*arguments, input="", stderr=subprocess.PIPE, **options):
    """As `cli`, where a new process is the point: its environment, limits, memory or exit."""
    return subprocess.run(
        [*COMMAND, *_words(arguments)],
        input=input,
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
        timeout=300,
        **options,
    )


def _words(arguments):
    words = []
    for argument in arguments:
        if isinstance(argument, str):
            argument = argument.split()
        words += argument if isinstance(argument, list) else [str(argument)]
    return words


@contextmanager
def _redirected(name, file):
    """The descriptor too, so that what a solver or a worker prints is seen."""
    descriptor = ("stdin", "stdout", "stderr").index(name)
    mode = "r" if name == "stdin" else "w"
    usual = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, mode, encoding="utf-8", closefd=False) as stream,
            patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(usual, descriptor)
        os.close(usual)


def _text_of(file):
    file.seek(0)
    return file.read().decode().replace("\r\n", "\n")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def cases(name):
    return json_lines((DATA / "cases" / name).read_text(encoding="utf-8"))


def as_keywords(arguments):
    """Command-line arguments of a case, as the library's."""
    numbers, keywords = [], {}
    words = (part for w in arguments for part in (w.split("=", 1) if w[:2] == "--" else [w]))
    for word in words:
        name = word.removeprefix("--").removeprefix("no-").replace("-", "_")
        if name in ("negation", "brackets", "concat", "left_to_right"):
            keywords[name] = not word.startswith("--no-")
        elif word.startswith("--"):
            keywords[name] = next(words)
        else:
            numbers.append(word)
    return {"numbers": " ".join(numbers), **keywords}


def published_table(name):
    path = ROOT.parent / "shared" / "tables" / name
    if not path.exists():
        pytest.skip(f"the published table {name} is not beside the checkout")
    return path.read_text()


def published_counts(name):
    rows = (line.split("\t") for line in published_table(name).splitlines())
    return {tuple(map(int, row[0].split())): int(row[1]) for row in rows}


def wait_until(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return outcome


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
