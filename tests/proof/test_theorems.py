"""Coq accepts the theorems that are true, and no others. Each run of it holds many cases."""

import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import pytest
from solvers import require_program
from support import cli, json_lines

import fourops
from fourops.models.expression import Operation, leaves
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.proof import evidence, theorem
from fourops.proof.certificate import build_certificate
from fourops.proof.theorem import NO_ASSUMPTIONS, fixed_text, refutation_text, statement_of
from fourops.runtime.budget import Budget

HALF = Fraction(1, 2)
POOL = (0, 0, 1, 1, 2, 3, 5, 7, 10, -1, -4, HALF, Fraction(-2, 3), Fraction(7, 5))
STEPS = ("rational", "integer", "nonnegative", "positive")
AWKWARD_HANDS = [(0,), (0, 0, 3), (4, 4, 4, 4), (0, HALF, Fraction(1, 3)), (2, -3, 2, HALF)]
OPENING = "Require Import List QArith fixed. Import ListNotations.\n"
NO_SETS = {"makes": {}, "avoids": {}}


def puzzle_of(numbers, target, **rules):
    return Puzzle(tuple(numbers), Fraction(target), Rules(**rules))


def sets_of(puzzle):
    return build_certificate(puzzle, Budget())


def solution_of(puzzle):
    rules = {name: getattr(puzzle.rules, name) for name in ("use", "steps", "ops")}
    result = fourops.solve(puzzle.numbers, puzzle.target, backend="search", **rules)
    assert result.status in ("solved", "unsolvable")
    return result.trees[0] if result.trees else None


def expression_text(node):
    if not isinstance(node, Operation):
        return f"(Number ({str(node).replace('/', '#')}))"
    name = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}[node.operator]
    return f"(Step {name} {expression_text(node.left)} {expression_text(node.right)})"


def solution_text(puzzle, solution):
    """A proof, from the definitions alone, that this solves the puzzle of fourops' statement."""
    solves = statement_of(puzzle).removeprefix("~ exists e, ").removesuffix(" e")
    unused = Counter(puzzle.numbers) - Counter(leaves(solution))
    return f"""
Theorem solution : {solves} {expression_text(solution)}.
Proof.
  exists [{"; ".join(map(str, unused.elements())).replace("/", "#")}].
  eexists. split; [|split; [easy | split]].
  - etransitivity; [apply sorted_permutes | symmetry; exact (sorted_permutes (numbers _))].
  - repeat first [apply number_value | eapply step_value | reflexivity]; cbn [ops steps allowed].
    all: repeat match goal with
      | |- In _ _ => cbn; tauto
      | |- _ /\\ _ => split
      | |- whole ?v => exists (Qnum (Qred v))
      | |- _ => now vm_compute
      end.
  - reflexivity.
Qed.
"""


def near_targets(numbers):
    """Values that some rules make and others do not."""
    pairs = list(combinations(map(Fraction, numbers), 2))
    near = {*numbers, *(a - b for a, b in pairs), *(a / b for a, b in pairs if b)}
    return sorted({*map(Fraction, range(-6, 13)), *map(Fraction, near), HALF, Fraction(997)})


@cache
def seeded_cases():
    """Unsolvable puzzles, and solvable ones with a solution, by hand and rules."""
    generator = random.Random(29)
    cases = []
    for use, steps in product(("all", "any"), STEPS):
        hands = [(hand, "+-*/") for hand in AWKWARD_HANDS]
        hands += [(generator.choices(POOL, k=size), "+-*/") for size in (2, 3, 4, 4, 5)]
        for ops in generator.sample(["+", "-", "*", "/", "+-", "*/", "+*", "-/", "+-*"], 4):
            hands.append((generator.choices(POOL, k=4), ops))
        for numbers, ops in hands:
            targets = near_targets(numbers)
            # Zero has cases of its own in the checker, so it is always tried.
            targets = {Fraction(0), Fraction(997), *generator.sample(targets, 3)}
            puzzles = [
                puzzle_of(numbers, t, use=use, steps=steps, ops=ops) for t in sorted(targets)
            ]
            trees = {puzzle: solution_of(puzzle) for puzzle in puzzles}
            unsolvable = [puzzle for puzzle, tree in trees.items() if tree is None]
            solved = [(puzzle, tree) for puzzle, tree in trees.items() if tree is not None]
            cases.append((unsolvable, solved))
    return cases


def run_coq(folder, text, name="cases.v"):
    require_program("coqc", "coq")
    (folder / name).write_text(text, encoding="utf-8")
    return subprocess.run(["coqc", name], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds the fixed text, compiled once."""
    folder = tmp_path_factory.mktemp("coq")
    done = run_coq(folder, fixed_text(), "fixed.v")
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def run_all(folder, texts, ending=""):
    """A module for each keeps their names apart."""
    assert texts
    modules = (f"Module Case{index}.{text}End Case{index}.\n" for index, text in enumerate(texts))
    done = run_coq(folder, OPENING + "".join(modules) + ending)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def assert_proved(folder, texts, name="no_solution"):
    """`Print Assumptions` takes a second, so it is asked once, of all the theorems together."""
    bare = [text.partition("Print Assumptions")[0] for text in texts]
    uses = "".join(f"let _ := Case{index}.{name} in\n" for index in range(len(texts)))
    ending = f"Definition every := {uses}tt.\nPrint Assumptions every.\n"
    assert run_all(folder, bare, ending) == f"{NO_ASSUMPTIONS}\n"


def assert_refused(folder, texts):
    """`Fail` stops Coq unless the command after it fails."""
    run_all(folder, [text.partition("Qed.")[0] + "Fail Qed. Abort.\n" for text in texts])


@pytest.mark.slow
def test_the_cases_cover_every_rule():
    counts = Counter(
        (solved[0][0].rules.use, solved[0][0].rules.steps)
        for unsolvable, solved in seeded_cases()
        if unsolvable and solved
    )
    assert len(counts) == 8 and min(counts.values()) >= 3


@pytest.mark.slow
def test_unsolvable_puzzles_have_theorems(folder):
    puzzles = [puzzle for unsolvable, _ in seeded_cases() for puzzle in unsolvable]
    assert_proved(folder, [refutation_text(puzzle, sets_of(puzzle)) for puzzle in puzzles])


@pytest.mark.slow
def test_a_target_that_can_be_made_is_rejected(folder):
    texts = [
        refutation_text(solved[index % len(solved)][0], sets_of(puzzle))
        for unsolvable, solved in seeded_cases()
        if solved
        for index, puzzle in enumerate(unsolvable)
    ]
    assert_refused(folder, texts)


@pytest.mark.slow
def test_a_false_claim_is_rejected(folder):
    puzzle = puzzle_of((1, 2, 3), 9)
    forged = [{"any 1 2 3": "9"}, {"any 1 2": "3"}, {"number 3": "3"}]
    texts = [refutation_text(puzzle, {"makes": {}, "avoids": avoids}) for avoids in forged]
    true_puzzle = replace(puzzle, target=Fraction(100))
    texts.append(refutation_text(true_puzzle, {"makes": {}, "avoids": {"any 1 2": "1/2"}}))
    assert_refused(folder, texts)


@pytest.mark.slow
def test_the_checker_searches_where_it_has_no_sets(folder):
    puzzles = [puzzle for unsolvable, _ in seeded_cases() for puzzle in unsolvable[:1]]
    assert_proved(folder, [refutation_text(puzzle, NO_SETS) for puzzle in puzzles])


@pytest.mark.slow
def test_solutions_meet_the_definitions(folder):
    solved = [pair for _, solved in seeded_cases() for pair in solved]
    for puzzle in (
        puzzle_of((3, 3, 8, 8), 24),
        puzzle_of((25, 50, 75, 100, 3, 6), 952, use="any", steps="positive"),
        # A given number is not a step.
        puzzle_of((HALF, -4, 0), HALF, use="any", steps="positive"),
        puzzle_of((-HALF, -4, 0), 2, steps="positive"),
    ):
        solved.append((puzzle, solution_of(puzzle)))
    assert_proved(folder, [solution_text(puzzle, tree) for puzzle, tree in solved], "solution")


@pytest.mark.slow
def test_each_rule_excludes_something(folder):
    puzzles = [
        puzzle_of((3, 3, 8, 8), 24, steps="integer"),
        puzzle_of((1, 3), -2, steps="nonnegative"),
        puzzle_of((3, 3), 0, steps="positive"),
        puzzle_of((2, 3, 100), 5),
        puzzle_of((2, 3), 4, use="any"),
        puzzle_of((2, 3), 6, ops="+-/"),
        # In Coq's own Q, 0/0 is 0.
        puzzle_of((0, 0), 0, ops="/"),
    ]
    assert_proved(folder, [refutation_text(puzzle, sets_of(puzzle)) for puzzle in puzzles])


@pytest.mark.slow
def test_prove_has_coq_check_a_file_that_stands_alone(tmp_path):
    require_program("coqc", "coq")
    done = cli("prove --game countdown 25 50 75 100 3 6 962 --theorem tiles.v", cwd=tmp_path)
    assert (done.returncode, "accepted by coqc, saved as tiles.v" in done.stdout) == (0, True)
    assert os.listdir(tmp_path) == ["tiles.v"]
    text = (tmp_path / "tiles.v").read_text()
    assert "numbers := [25; 50; 75; 100; 3; 6];\n     target := 962;" in text
    done = run_coq(tmp_path, text)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{NO_ASSUMPTIONS}\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("Theorem no_solution : False. Proof. exact I. Qed.", "exited with 1"),
        ("Theorem no_solution : False. Admitted.", "exited with 0: 'Axioms"),
    ],
)
def test_a_false_or_an_admitted_theorem_is_no_evidence(ending, words):
    require_program("coqc", "coq")
    with pytest.raises(fourops.UnfinishedError, match=words):
        theorem.check_with_coq(f"{ending}\nPrint Assumptions no_solution.\n", Budget())


@pytest.mark.slow
def test_a_wrong_solution_is_rejected(folder):
    text = solution_text(puzzle_of((1, 3), -2, steps="nonnegative"), Operation("-", 1, 3))
    done = run_coq(folder, OPENING + text)
    assert done.returncode == 1 and "is not finished" in done.stderr


@pytest.mark.parametrize(
    ("rules", "name"),
    [
        ({"use": "repeat", "length": "1..3"}, "use repeat"),
        ({"order": "fixed"}, "fixed order"),
        ({"ops": "+^"}, "ops +^"),
        ({"brackets": False}, "no brackets"),
        ({"concat": True}, "concat"),
        ({"negation": True}, "negation"),
        ({"unary": "sqrt"}, "unary sqrt"),
        ({"decimal": "point"}, "decimal point"),
        ({"use": "any", "require": (3,)}, "require 3"),
        ({"use": "any", "length": "2..3"}, "length 2..3"),
        ({"left_to_right": True}, "left to right"),
        ({"stock": "++"}, "stock ++"),
        ({"max_brackets": 0}, "max brackets 0"),
    ],
)
def test_other_rules_are_declined_by_name_before_any_work(monkeypatch, tmp_path, rules, name):
    monkeypatch.delattr(evidence, "Run")
    with pytest.raises(fourops.UnsupportedError) as caught:
        fourops.prove([1, 2, 3], 99, theorem=tmp_path / "a.v", **rules)
    assert name in str(caught.value) and not os.listdir(tmp_path)


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    """Makes a Python script the only `coqc` on the path. With None, there is none."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a script with #!")
    folder = tmp_path_factory.mktemp("programs")
    monkeypatch.setenv("PATH", str(folder))

    def install(script):
        if script is not None:
            (folder / "coqc").write_text(f"#!{sys.executable}\nimport sys, time\n{script}\n")
            (folder / "coqc").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("script", "outcome", "code", "words"),
    [
        (None, "unchecked", 0, "coqc is not installed"),
        ("sys.exit('File x:\\nError: no\\nsuch library')", "failed", 3, "1: 'no such library'"),
        (f"print({NO_ASSUMPTIONS!r}); sys.exit(1)", "failed", 3, "exited with 1"),
        ("print('Axioms: a : False')", "failed", 3, "Axioms"),
        ("", "failed", 3, "exited with 0"),
    ],
)
def test_a_missing_or_failing_coqc_is_no_evidence(stand_in, tmp_path, script, outcome, code, words):
    stand_in(script)
    done = cli("prove 1 1 7 --backend search --json --theorem a.v", cwd=tmp_path)
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["theorem"], record["complete"]) == (code, outcome, False)
    assert [piece["method"] for piece in record["evidence"]] == ["certificate"]
    assert words in record["message"] and "\n" not in record["message"]
    assert (tmp_path / "a.v").read_text().endswith("Print Assumptions no_solution.\n")


def test_coqc_gets_the_saved_text_and_its_acceptance_is_evidence(stand_in, tmp_path):
    file = tmp_path / "a.v"
    same = f"open(sys.argv[1]).read() == open({str(file)!r}).read()"
    stand_in(f"assert {same}; print('a warning', file=sys.stderr); print({NO_ASSUMPTIONS!r})")
    proof = fourops.prove([1, 1], 7, backend="z3", theorem=file)
    assert (proof.theorem, proof.complete) == ("accepted", True)
    checks = [(piece.method, piece.checked) for piece in proof.evidence]
    assert checks == [("z3", False), ("certificate", True), ("theorem", True)]
    assert (proof.evidence[-1].file, proof.evidence[-1].bytes) == (str(file), file.stat().st_size)


def test_out_of_time_in_coq_its_verdict_is_unknown(stand_in, monkeypatch, tmp_path):
    stand_in("time.sleep(600)")
    check = theorem.check_with_coq
    monkeypatch.setattr(theorem, "check_with_coq", lambda text, _: check(text, Budget(0.3)))
    done = cli("prove 1 1 7 --theorem a.v", cwd=tmp_path)
    assert (done.returncode, "verdict is unknown: out of time" in done.stdout) == (3, True)
    assert "accepted by coqc" not in done.stdout and os.listdir(tmp_path) == ["a.v"]
    assert (tmp_path / "a.v").read_text().endswith("Print Assumptions no_solution.\n")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("2 3 5 7 9 10 11 3961 --timeout 1e-9", 3, "unknown"),
        ("3 8 24", 1, "3*8 = 24"),
        ("1 1 --targets 1..7", 2, "about one --target"),
        ("1 1 7 --certificate ./a.v", 2, "name one file"),
    ],
)
def test_with_no_theorem_the_old_file_stays(tmp_path, arguments, code, words):
    (tmp_path / "a.v").write_text("old")
    done = cli("prove --theorem a.v", arguments, cwd=tmp_path)
    assert (done.returncode, words in done.stdout + done.stderr) == (code, True)
    assert (os.listdir(tmp_path), (tmp_path / "a.v").read_text()) == (["a.v"], "old")


def test_a_theorem_can_take_standard_output(stand_in, tmp_path):
    done = cli("prove 1 1 7 --backend search --theorem -", cwd=tmp_path)
    assert done.stdout.startswith(fixed_text()) and done.stdout.endswith("no_solution.\n")
    assert "proved" in done.stderr and not os.listdir(tmp_path)


@pytest.mark.parametrize(("name", "is_warned"), [("a_1.v", False), ("24.v", True), ("a-b.v", True)])
def test_a_name_that_coqc_refuses_is_pointed_out(stand_in, tmp_path, caplog, name, is_warned):
    fourops.prove([1, 1], 7, backend="search", theorem=tmp_path / name)
    assert ("give it a name such as" in caplog.text) == is_warned
