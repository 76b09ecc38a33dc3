"""The checker on its own: its limits, and that it can be stopped and copied out."""

import shutil
import subprocess
import sys
from itertools import combinations, count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from proof.certificates import claiming

import fourops
from fourops.proof import checker

TWENTY = list(range(1, 21))

NAMES = " ".join(map(str, TWENTY))

MANY = " ".join(map(str, range(300)))


def stopping_after(ticks):
    counter = count()

    def tick():
        if next(counter) == ticks:
            raise fourops.UnfinishedError("stopped")

    return tick


def test_twenty_one_numbers_are_rejected():
    assert checker.verify(claiming(TWENTY, "1/7", steps="integer"))
    with pytest.raises(checker.RejectedError, match="too many"):
        checker.verify(claiming(TWENTY, "1/7", steps="integer") | {"numbers": [*TWENTY, 21]})


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6).map(tuple))
def test_no_selection_is_missed(numbers):
    places = range(len(numbers))
    expected = {
        (tuple(numbers[i] for i in taken), tuple(numbers[i] for i in places if i not in taken))
        for size in range(len(numbers) + 1)
        for taken in combinations(places, size)
    }
    assert set(checker.selections(numbers)) == expected


@pytest.mark.parametrize(
    "endless",
    [
        claiming(TWENTY, "1/7", steps="integer", use="any"),
        claiming(TWENTY, "1/7", avoids={f"number {NAMES}": "0"}, concat=True),
        claiming(TWENTY, "1/7", avoids={f"term {NAMES}": "0"}),
        claiming(TWENTY, "1/7", avoids={f"number 1 {n}": "" for n in range(20_000)}),
        claiming(
            [1, 2],
            "1/7",
            makes={"number 1": MANY, "number 2": MANY},
            avoids={"any 1 2": " ".join(map(str, range(1000, 1300)))},
            ops="+",
        ),
    ],
    ids=["sub-hands", "joinings", "cuts", "empty sets", "avoided values"],
)
def test_every_long_loop_can_be_stopped(endless):
    with pytest.raises(fourops.UnfinishedError):
        checker.verify(endless, stopping_after(10_000))


def test_the_checker_runs_copied_out_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path)
    fourops.prove([1, 1, 1, 1], 24, backend="search", certificate=tmp_path / "proof.json")
    command = [sys.executable, "-I", "-S", "checker.py", "proof.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("verified: no expression over 1 1 1 1 makes 24 (use all, ")
