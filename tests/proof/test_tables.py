"""One certificate for a range of targets."""

import json
import re
import sys
from collections import Counter
from fractions import Fraction
from itertools import count, pairwise
from random import Random
from types import SimpleNamespace

import brute_force
import pytest
from proof.certificates import accepted, certifiable_cases
from random_puzzles import random_rules
from support import cli, cli_process, shares

import fourops
from fourops.models.expression import DecimalNumber, Negation, Operation, Unary
from fourops.proof import checker, evidence
from fourops.proof.certificate import PostfixWriter, header_of
from fourops.runtime.budget import Budget

SEEDS = shares(30, 200)
TIGHTER = [
    *[("use", "all"), ("order", "fixed"), ("steps", "integer"), ("steps", "positive")],
    *[("ops", "+^"), ("brackets", False), ("concat", False), ("negation", False)],
    *[("decimal", "none"), ("length", "2"), ("left_to_right", True), ("require", None)],
]


@pytest.fixture
def table_for(tmp_path):
    def certificate(numbers, targets, **rules):
        path = tmp_path / "table.json"
        assert fourops.prove(numbers, targets=targets, certificate=path, **rules).proved
        return json.loads(path.read_text())

    return certificate


def solves(postfix, numbers, target, **rules):
    """Whether the checker takes a table of this one target and expression."""
    header = header_of(tuple(numbers), fourops.Rules(**rules), range(target, target + 1))
    return accepted(header | {"solutions": {str(target): postfix}, "makes": {}, "avoids": {}})


def as_expression(tree):
    """From the brute force's trees."""
    if isinstance(tree, str):
        whole, _, decimals = tree.partition(".")
        return DecimalNumber(whole, decimals.strip("()"), "(" in decimals)
    if not isinstance(tree, tuple):
        return tree
    sign, operands = tree[0], list(map(as_expression, tree[1:]))
    if len(operands) == 2:
        return Operation(sign, *operands)
    return Negation(*operands) if sign == "neg" else Unary(sign, *operands)


def test_prove_then_verify(tmp_path):
    path = tmp_path / "table.json.gz"
    done = cli("prove 1 2 3 4 --targets 27..37 --certificate", path)
    assert done.returncode == 0
    assert (
        " = 28\n" in done.stdout
        and "proved: 5 values in 27..37; missing: 29 31 33..35 37\n" in done.stdout
    )
    done = cli("verify", path)
    assert (done.returncode, done.stdout.partition(" (")[0]) == (
        0,
        "verified: expressions over 1 2 3 4 make every whole number in 27..37 "
        "but 29 31 33..35 37, which none makes",
    )
    missing = json.loads(cli("verify --json", path).stdout)["missing"]
    assert missing == ["29", "31", "33", "34", "35", "37"]


def test_the_certificate_can_take_standard_output():
    done = cli("prove 1 2 --targets -1..0 --certificate - --json")
    assert json.loads(done.stdout)["solutions"] == {"-1": "1 2 -"}
    record = json.loads(done.stderr)
    assert (record["targets"], record["solutions"], record["missing"]) == (
        "-1..0",
        {"-1": "1-2"},
        ["0"],
    )


@pytest.mark.parametrize(("targets", "missing"), [("1..3", []), ("4..5", [4, 5])])
def test_a_table_may_miss_none_or_all(tmp_path, targets, missing):
    proof = fourops.prove([1, 2], targets=targets, certificate=tmp_path / "a.json")
    assert list(proof.missing) == list(fourops.verify(tmp_path / "a.json").missing) == missing


def test_four_fours():
    proof = fourops.prove(game="four-fours", targets=(0, 120))
    assert (proof.proved, proof.complete, proof.missing) == (True, True, (113,))


@pytest.mark.parametrize("seeds", SEEDS)
def test_under_any_rules_a_table_is_right_and_neither_lie_passes(table_for, seeds):
    lies = Counter()
    for numbers, rules, made, chance in certifiable_cases(seeds):
        honest = table_for(numbers, "-5..12", **rules)
        solutions = honest["solutions"]
        assert set(map(int, solutions)) == made & set(range(-5, 13)), (numbers, rules)
        for target in chance.sample(range(-5, 13), 6):
            forged = {key: text for key, text in solutions.items() if key != str(target)}
            if target not in made:
                forged[str(target)] = chance.choice([*solutions.values(), str(target)])
            assert not accepted(honest | {"solutions": forged}), (numbers, rules, target)
            lies[target in made] += 1
    assert min(lies[True], lies[False]) > len(seeds) / 2


@pytest.mark.parametrize("seeds", SEEDS)
def test_an_expression_is_taken_just_where_the_rules_allow_it(seeds):
    """The expressions are those of looser rules, and the brute force says which still stand."""
    verdicts = Counter()
    for seed in seeds:
        chance = Random(seed)
        numbers = chance.sample([0, 1, 2, 3, 4, 9, -5, Fraction(1, 7)], chance.choice([2, 3]))
        loose = random_rules(chance, numbers)
        for name in ("stock", "max_brackets"):
            loose.pop(name, None)
        name, value = chance.choice(TIGHTER)
        tight = loose | {name: numbers[:1] if name == "require" else value}
        try:
            writer = PostfixWriter(tuple(numbers), fourops.Rules(**loose), Budget())
            fourops.Rules(**tight)
        except fourops.InputError:
            continue
        if (
            len(numbers) + (loose.get("use") == "repeat") > 2
            and "unary" in loose
            and "decimal" in loose
        ):
            continue
        allowed = brute_force.all_trees(numbers, **tight)
        trees = brute_force.all_trees(numbers, **loose)
        whole = [tree for tree, value in trees.items() if value in range(-99, 99)]
        # A table writes .0 as 0, which needs no point.
        whole = [tree for tree in whole if not re.search(r"'\.\(?0\)?'", repr(tree))]
        for tree in chance.sample(whole, min(len(whole), 15)):
            postfix = writer.text(as_expression(tree))
            verdicts[verdict := solves(postfix, numbers, int(trees[tree]), **tight)] += 1
            assert verdict == (tree in allowed), (postfix, numbers, tight)
    assert min(verdicts[True], verdicts[False]) > len(seeds)


@pytest.mark.parametrize(
    ("postfix", "numbers", "target", "allows", "forbids"),
    [
        ("1 2 3 + *", [1, 2, 3], 5, {}, {"brackets": False}),
        ("2 sqrt 2 sqrt *", [2, 2], 2, None, {"unary": "sqrt"}),
        (
            "1 1 2 + + sqrt",
            [1, 1, 2],
            2,
            {"unary": "sqrt"},
            {"unary": "sqrt", "left_to_right": True},
        ),
        (
            "2 minus 2 ^",
            [2, 2],
            4,
            {"ops": "^", "negation": True},
            {"ops": "^", "negation": True, "brackets": False},
        ),
        ("1 2 minus +", [1, 2], -1, {"unary": "minus"}, {"negation": True}),
        ("1 2 + minus", [1, 2], -3, {"unary": "minus"}, {"negation": True}),
        ("1 minus minus", [1], 1, {"unary": "minus"}, {"negation": True}),
        ("4 factorial", [4], 24, {"unary": "factorial"}, {"unary": "factorial", "magnitude": 1}),
        ("4 2 ^", [2, 4], 16, {"ops": "^"}, {"ops": "^", "magnitude": 1}),
        ("9 9=1 +", [9, 9], 10, {"decimal": "repeating"}, {"decimal": "point"}),
        ("2,1=21", [1, 2], 21, {"concat": True}, {"concat": True, "order": "fixed"}),
        ("1,2=12", [1, 2], 12, {"concat": True}, {"concat": True, "length": "2"}),
        ("1,2=21", [1, 2], 21, None, {"concat": True}),
        ("0,1=1", [0, 1], 1, None, {"concat": True}),
        ("-1,2=12", [-1, 2], 12, None, {"concat": True}),
        ("0 1 0 / *", [0, 0, 1], 0, None, {}),
        ("1 1 +", [1], 2, {"use": "repeat", "length": "2"}, {"use": "any"}),
    ],
)
def test_each_rule_binds_an_expression(postfix, numbers, target, allows, forbids):
    assert allows is None or solves(postfix, numbers, target, **allows)
    assert not solves(postfix, numbers, target, **forbids)


@pytest.mark.parametrize(
    "postfix",
    [
        *("", "+", "1 +", "1 2", "3", "1+2", "1 2 + +", "minus", "1=2 1 +", "1, 2 +", "1/0", "=3"),
        *("1 2 +" + " 1 *" * 100_000, None, 3, ["1", "2", "+"]),
    ],
    ids=lambda postfix: repr(postfix)[:20],
)
def test_what_is_no_expression_is_rejected(postfix):
    assert solves("1 2 +", [1, 2], 3, negation=True)
    assert not solves(postfix, [1, 2], 3, negation=True)


@pytest.mark.parametrize(
    "change",
    [
        {"targets": "0..5"},
        {"targets": "4..5"},
        {"targets": "5..3"},
        {"targets": "3..999999999999999999"},
        {"targets": 3},
        {"solutions": {"03": "1 2 +"}},
        {"solutions": ["3"]},
        {"solutions": "3"},
        {"version": 3},
    ],
    ids=str,
)
def test_a_table_with_another_header_is_rejected(table_for, change):
    honest = table_for([1, 2], "3..5")
    assert accepted(honest) and not accepted(honest | change)


def test_joined_numbers_are_told_from_given_ones(table_for):
    solutions = table_for([1, 2, 12], "24", concat=True, ops="+")["solutions"]
    assert sorted(solutions["24"].split()) == ["+", "1,2=12", "12"]


def test_search_is_not_trusted(monkeypatch):
    values = evidence.Ranges.values
    monkeypatch.setattr(evidence.Ranges, "values", lambda *given: sorted(set(values(*given)))[1:])
    with pytest.raises(fourops.SolverError, match="the checker rejects our certificate"):
        fourops.prove([1, 2, 3], targets="1..10")


def test_out_of_time_nothing_is_called_missing(tmp_path):
    path = tmp_path / "table.json"
    done = cli("prove 2 3 5 7 9 10 11 --targets 1..9999 --timeout 1e-9 --json --certificate", path)
    record = json.loads(done.stdout)
    assert (done.returncode, record["complete"], path.exists()) == (3, False, False)
    assert (record["missing"], record["evidence"]) == (None, [])


def test_under_a_rule_that_the_checker_lacks_search_is_the_only_witness():
    done = cli("prove 1 2 3 --stock +* --targets 5..9")
    assert done.returncode == 3
    assert "not certified: 4 values in 5..9; missing: 6\n  search: refuted it" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("1 2 --targets 1..3 --target 2", "give --target or --targets, not both"),
        ("1 2 = 3 --targets 1..3", "a target has no use here"),
        ("1 2 --targets 3..1", "must run upwards"),
        (f"1 2 --targets 0..{checker.MOST_TARGETS}", "at most 1,000,000"),
        ("1 2 --targets 1..3 --backend z3", "z3 cannot prove a table"),
    ],
)
def test_bad_input_is_named(arguments, words):
    done = cli("prove", arguments)
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("task", ["prove", "verify"])
def test_a_long_table_takes_little_memory_between_looks_at_the_budget(tmp_path, monkeypatch, task):
    file = tmp_path / "table.json"
    calls = {
        "prove": lambda: fourops.prove([1, 2, 3, 4], targets="1..100000", certificate=file),
        "verify": lambda: fourops.verify(file),
    }
    assert calls["prove"]()
    blocks = [sys.getallocatedblocks()]
    monkeypatch.setattr(Budget, "check", lambda _: blocks.append(sys.getallocatedblocks()))
    result = calls[task]()
    blocks.append(sys.getallocatedblocks())
    assert len(result.missing) == 100_000 - 31
    assert max(later - earlier for earlier, later in pairwise(blocks)) < 30_000


def test_a_table_of_a_million_targets_keeps_to_a_small_memory(tmp_path):
    file = tmp_path / "table.json"
    fourops.prove([1, 2, 3, 4], targets="1..100", certificate=file)
    file.write_text(file.read_text().replace('"1..100"', '"1..1000000"'))
    for done in (
        cli_process("verify --memory 20M", file),
        cli_process("prove 1 2 3 4 --targets 1..1000000 --memory 20M"),
    ):
        assert (done.returncode, "out of memory" in done.stdout + done.stderr) == (3, True)


def test_a_table_of_a_million_targets_keeps_to_the_time(tmp_path, monkeypatch):
    """The clock is one that moves only when it is looked at."""
    file = tmp_path / "table.json"
    fourops.prove([1, 2, 3, 4], targets="1..100", certificate=file)
    file.write_text(file.read_text().replace('"1..100"', '"1..1000000"'))
    clock = SimpleNamespace(monotonic=count(step=1e-3).__next__)
    monkeypatch.setattr("fourops.runtime.budget.time", clock)
    done = cli("verify --timeout 0.2", file)
    assert (done.returncode, "out of time after 0.2 s" in done.stderr) == (3, True)
