"""Runs every file in examples/, as its reader would, and looks at what it prints."""

import json
import re
import subprocess
import sys

import nbclient
import nbformat
import pytest
from support import ROOT

EXAMPLES = sorted(path for path in (ROOT / "examples").iterdir() if path.is_file())
PRINTS = {
    "blocking_clauses.py": [
        "1*2*3+4+5 = 15 1+2+3+4+5 = 15 1+23-4-5 = 15 1-2*3+4*5 = 15 There are no others."
    ],
    "first_hour.ipynb": [
        r"\frac{8}{3 - \frac{8}{3}} = 24",
        "no solution, proved",
        "['123-45-67+89']",
        "6 agreed, 0 disagreed",
        "image/png",
    ],
    "grade_replies.py": ["1.0 correct", "0.1 wrong_numbers", "0.1 wrong_value", "0.1 has_solution"],
    "komachi_constraints.py": [
        "at most three signs: 1 123-45-67+89 = 100",
        "only plus and minus: 11",
        "each sign once: 0",
        "no joins: 15",
    ],
    "study_in_pandas.py": ["agreed on 6 of 6 puzzles", "cpsat:model=textbook 3 3 z3 3 3"],
    "table_of_proofs.py": ["11 none, proved 12 ", "verified:", "0..20 but 11 13..14 18..19,"],
}
WRITES = {"study_in_pandas.py": ["cactus.png"], "table_of_proofs.py": ["fours.json"]}


def run_script(path, folder):
    command = [sys.executable, "-W", "error::UserWarning", path]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_notebook(path, folder):
    notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [each for output in outputs for each in output.get("data", {}).items()]
    return " ".join(f"{kind} {content}" for kind, content in shown)


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_does_its_job(path, tmp_path):
    run = {".py": run_script, ".ipynb": run_notebook}[path.suffix]
    printed = " ".join(run(path, tmp_path).split())
    for words in PRINTS[path.name]:
        assert words in printed
    assert sorted(file.name for file in tmp_path.iterdir()) == WRITES.get(path.name, [])


def test_every_example_is_checked_and_is_listed_in_the_tutorial():
    listed = re.findall(r"\(\.\./examples/(.*?)\)", (ROOT / "docs/tutorial.md").read_text("utf-8"))
    assert sorted(listed) == sorted(PRINTS) == [path.name for path in EXAMPLES]


def test_a_notebook_records_nothing_of_the_machine_that_ran_it():
    for path in (path for path in EXAMPLES if path.suffix == ".ipynb"):
        notebook = json.loads(path.read_text("utf-8"))
        for cell in notebook["cells"]:
            assert not cell["metadata"]
            for output in cell.get("outputs", ()):
                output.get("data", {}).pop("image/png", None)
        assert not re.search(r"://|[\s\"'(](/[a-z]\w+/|[A-Z]:\\)", json.dumps(notebook))
