"""The checker on its own: its limits, and that it can be stopped and copied out."""

import ast
import shutil
import subprocess
import sys
from itertools import combinations, count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from proof.certificates import claiming

import fourops
from fourops.proof import checker

TWENTY = list(range(1, 21))

NAMES = " ".join(map(str, TWENTY))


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
    "long",
    [
        claiming(TWENTY, 10**20, use="any", length="1"),
        claiming(TWENTY[:8], 10**20, avoids={"number 1 2 3 4 5 6 7 8": "0"}, concat=True),
        claiming(
            TWENTY, 7, avoids={"term " + " ".join(NAMES.split()[:15]): "0"}, left_to_right=True
        ),
        claiming(TWENTY, "1/7", avoids={f"number 1 {n}": "" for n in range(20_000)}),
    ],
    ids=["sub-hands", "joinings", "cuts", "empty sets"],
)
def test_every_long_loop_can_be_stopped(long):
    with pytest.raises(fourops.UnfinishedError):
        checker.verify(long, stopping_after(10_000))


def pairs_between_ticks(values):
    """How many sums of the set with itself are made after each tick."""
    counts = []
    claim, _ = checker.read_claim(claiming([1], 10**9), lambda: counts.append(0))
    claim.check()
    claim.allowance = 10**9
    sums = set()
    for ratio in claim.pair(checker.sums, values, values):
        counts[-1] += 1
        sums.add(ratio)
    assert sums == set(checker.sums(values, values)) and sum(counts) == len(values) ** 2
    return counts


def test_two_large_sets_are_paired_in_batches_with_a_tick_between():
    counts = pairs_between_ticks(checker.Values((n, 1) for n in range(700)))
    assert max(counts) < 1.1 * checker.STEPS_BETWEEN_TICKS


def test_long_values_are_paired_a_few_at_a_time():
    assert max(pairs_between_ticks(checker.Values((10**50_000 + n, 1) for n in range(4)))) == 1


def spaced(values):
    return " ".join(map(str, values))


VAST = {"ops": "+^", "magnitude": 10_000}
COSTLY = {
    "orders": claiming(TWENTY, 5, avoids={f"any {NAMES}": "5"}, concat=True),
    "orders of a table": claiming(TWENTY, 5, makes={f"number {NAMES}": ""}, concat=True),
    "orders with points": claiming(
        TWENTY[:9], 5, avoids={f"number {spaced(TWENTY[:9])}": "5"}, concat=True, decimal="point"
    ),
    "cuts": claiming(TWENTY, 5, avoids={f"term {NAMES}": "5"}),
    "repeats": claiming(TWENTY, 10**30, use="repeat", length="1..20"),
    "pairs": claiming(
        [10**9, 10**9],
        1,
        makes={f"number {10**9}": spaced([10**9, *range(30_000)])},
        avoids={f"any {10**9} {10**9}": spaced(range(-30_000, 0))},
    ),
    "pairs of long values": claiming(
        TWENTY,
        1,
        makes={"number 1": f"1 {7**200_000:#x}", "number 2": spaced(range(100)), "any 1 2": ""},
        **VAST,
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_work_that_its_size_does_not_warrant_is_never_begun(name):
    """Ticks measure the work: there is one for each word that is read, and few besides."""
    certificate = COSTLY[name]
    claims = [*certificate["makes"].values(), *certificate["avoids"].values()]
    words = sum(len(values.split()) for values in claims)
    with pytest.raises(checker.TooCostlyError, match="far longer than its size warrants"):
        checker.verify(certificate, stopping_after(words + 300))


def test_short_values_cannot_ask_for_many_long_powers(monkeypatch):
    monkeypatch.setattr(checker, "STEPS_FOR_ANY_FILE", 10**6)
    roots = spaced(f"1/{n}" for n in range(500_000, 500_100))
    makes, avoids = {"number 2": f"2 {roots}"}, {"any 1 2": "2", "number 1": ""}
    certificate = claiming(TWENTY, 1, makes, avoids, order="fixed", ops="^", magnitude=10_000)
    with pytest.raises(checker.TooCostlyError):
        checker.verify(certificate)


@pytest.mark.parametrize("claim", ["makes", "avoids"])
@pytest.mark.parametrize("value", ["0x" + "f" * 200_000, "1/0x" + "f" * 200_000, "9" * 1000])
def test_a_value_too_long_to_occur_is_rejected_unread(claim, value):
    certificate = claiming([4], 3, **{claim: {"any 4": value}}, unary="sqrt")
    with pytest.raises(checker.RejectedError, match="cannot occur"):
        checker.verify(certificate, stopping_after(3))


def test_a_target_that_nothing_could_make_needs_no_look_at_each_choice_of_numbers():
    certificate = claiming(TWENTY, "1/7", steps="integer", use="any")
    assert checker.verify(certificate, stopping_after(10))


def test_the_argument_has_no_floats_and_no_limits():
    source = Path(checker.__file__).read_text("utf-8")
    argument = ast.parse(source.partition("# THE LIMITS ON WORK")[0])
    nodes = list(ast.walk(argument))
    assert "Claim" in {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    assert not [node for node in nodes if isinstance(node, ast.Div)]
    assert float not in {type(node.value) for node in nodes if isinstance(node, ast.Constant)}
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    assert not names & {"float", "log", "tick", "spend", "allowance", "version"}


@given(st.integers(0, 10**60), st.integers(1, 70))
def test_a_root_is_rounded_down(number, degree):
    root = checker.root(number, degree)
    assert root**degree <= number < (root + 1) ** degree


def test_the_checker_runs_copied_out_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path)
    fourops.prove([1, 1, 1, 1], 24, backend="search", certificate=tmp_path / "proof.json")
    command = [sys.executable, "-I", "-S", "checker.py", "proof.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("verified: no expression over 1 1 1 1 makes 24 (use all, ")


def test_values_that_share_a_hash_are_paid_for():
    def with_alike(count):
        values = " ".join(str(n * sys.hash_info.modulus) for n in range(1, count + 1))
        return claiming([10**17, 10**17], 1, makes={"any 1 2": values})

    claim, _ = checker.read_claim(with_alike(400))
    claim.allowance = 100
    claim.spend(10)
    assert claim.allowance == 10
    with pytest.raises(checker.RejectedError, match="share a hash"):
        checker.read_claim(with_alike(1001))


def test_required_numbers_are_paid_for():
    with pytest.raises(checker.TooCostlyError):
        checker.verify(claiming(TWENTY, 1, use="any", length="1..1") | {"require": TWENTY})


@pytest.mark.parametrize(("rule", "value"), [("magnitude", True), ("brackets", 1)])
def test_a_rule_of_the_wrong_type_is_rejected(rule, value):
    claim = claiming([1, 2], 1, ops="+^")
    claim["rules"][rule] = value
    with pytest.raises(checker.RejectedError, match=rule):
        checker.read_claim(claim)
