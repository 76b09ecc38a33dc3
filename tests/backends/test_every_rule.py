"""z3, CP-SAT and the exports under every rule."""

import subprocess
import sys
from contextlib import closing
from fractions import Fraction
from itertools import count, islice, product

import brute_force
import pytest
from random_puzzles import agrees_with_brute_force, random_case
from solvers import OUTSIDE
from support import as_keywords, cases, slow
from toy_operator import with_toys

import fourops
from fourops.backends.registry import load_backend
from fourops.encoders.clauses import Cnf
from fourops.encoders.residues import Residues
from fourops.frontend.task import choose_backend, second_witness
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget

POWERS = {"ops": "+-*/^"}


def is_long(puzzle):
    has_four = len(puzzle["numbers"].split()) == 4
    if "^" in puzzle.get("ops", ""):
        return "unary" in puzzle or (has_four and "order" not in puzzle)
    return "," in puzzle.get("unary", "") or (has_four and {"use", "max_brackets"} & set(puzzle))


def rows():
    for row in cases("rules.jsonl") + cases("double-factorial.jsonl"):
        puzzle = as_keywords(row["args"])
        has_powers = "^" in puzzle.get("ops", "") and len(puzzle["numbers"].split()) == 4
        # z3 takes far longer than a test may on four fours under all of the game's rules.
        if not (has_powers and "unary" in puzzle):
            marks = [pytest.mark.slow] if is_long(puzzle) else []
            yield pytest.param(puzzle, row["written"], marks=marks, id=" ".join(row["args"]))


@pytest.mark.parametrize(("puzzle", "written"), list(rows()))
def test_z3_counts_each_case(puzzle, written):
    puzzle = puzzle | {"numbers": puzzle["numbers"] or None}
    assert fourops.count(**puzzle, distinct="written", backend="z3", timeout=0).count == written


def small_cases(first_seed, wanted, takes=lambda rules: True, most_trees=1500):
    """Those with few solutions, since a solver lists them one at a time."""

    def is_small(case):
        _, target, rules, trees = case
        return takes(rules) and len(trees) <= most_trees and [*trees.values()].count(target) <= 12

    return islice(filter(is_small, map(random_case, count(first_seed))), wanted)


@pytest.mark.parametrize(
    ("backend", "first_seed", "wanted"),
    [
        ("z3", 0, 4),
        ("z3:model=steps:seed=5", 100, 1),
        ("z3:symmetry=off", 200, 3),
        ("cpsat", 300, 5),
        ("z3:reals=after", 700, 5),
        ("sat", 800, 5),
        slow("z3", 0, 25),
        slow("z3:model=steps:seed=5", 100, 6),
        slow("cpsat", 300, 12),
        slow("z3:reals=after", 700, 12),
        slow("sat", 800, 12),
        slow("cadical", 900, 3),
        slow("z3", 1000, 120),
        slow("z3:model=steps", 2000, 40),
        slow("cpsat", 3000, 40),
    ],
)
def test_the_solvers_match_the_brute_force(backend, first_seed, wanted):
    def takes(rules):
        return "z3" in backend or "unary" not in rules

    for case in small_cases(first_seed, wanted, takes):
        agrees_with_brute_force(backend, *case)


@pytest.mark.slow
def test_an_operator_with_no_laws_gets_no_lemma_and_no_symmetry():
    printed = with_toys("""
import z3

from fourops.backends.z3_stages import BINARY_STEPS, worked_out

BINARY_STEPS["%"] = lambda calculator, a, b: (
    None if b.eq(calculator.zero) else worked_out(a - b * z3.ToReal(z3.ToInt(a / b)))
)


from itertools import count
from random import Random

import brute_force
from random_puzzles import agrees_with_brute_force, random_case

import fourops

tried = 0
for seed in count():
    numbers, _, rules, _ = random_case(seed)
    chance = Random(seed)
    rules = rules | {"ops": chance.choice(["%", "+%", "*%", "+-%", "-/%", "+^%"]), "stock": None}
    trees = brute_force.all_trees(numbers, **rules)
    if 0 < len(trees) <= 100 and "sqrt" not in rules.get("unary", ""):
        target = chance.choice([value for value in trees.values() if len(str(value)) < 200] + [5])
        agrees_with_brute_force("z3", numbers, target, rules, trees)
        if (tried := tried + 1) == 25:
            break
for rules in {"ops": "*%", "brackets": False}, {"ops": "*%", "max_brackets": 0}:
    agrees_with_brute_force("z3", [2, 5, 7], 4, rules, brute_force.all_trees([2, 5, 7], **rules))

print(fourops.solve(range(2, 9), 5, ops="+%", backend="z3").status)
for backend, unary in ("z3", "sqrt"), ("cpsat", ""):
    try:
        fourops.solve([7, 3], 2, ops="%", unary=unary, backend=backend)
    except fourops.UnsupportedError as error:
        print(str(error).split(";")[0])
""")
    assert printed.splitlines() == [
        "solved",
        "the solvers cannot bound square roots with the operators %",
        "cpsat does not support the operator %",
    ]


@pytest.mark.slow
def test_z3_solves_the_year_game_of_the_nctm():
    result = fourops.solve("2026", 85, game="nctm", backend="z3", timeout=0)
    assert fourops.check(result.solutions[0], "2026", 85, game="nctm").correct


@pytest.mark.parametrize(("digit", "target", "copies"), [(5, 12, 4), (2, 11, 3)])
def test_z3_joins_the_fewest_copies(digit, target, copies):
    result = fourops.solve([digit], target, use="repeat", concat=True, backend="z3")
    assert result.solutions[0].count(str(digit)) == copies


@pytest.mark.parametrize("wanted", [3, slow(8)])
def test_the_judges_need_no_lemmas(wanted):
    for case in small_cases(400, wanted, most_trees=60):
        agrees_with_brute_force("z3:lemmas=off", *case)


def test_the_lemmas_lose_nothing_modulo_primes_that_divide_the_numbers(monkeypatch):
    monkeypatch.setattr(
        "fourops.encoders.formula.useful_primes", lambda *_: iter([2, 3, 5, 7, 11, 13])
    )
    for case in small_cases(500, 8, most_trees=300):
        agrees_with_brute_force("z3", *case)


@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        # Exponents of any size on 0, 1 and -1.
        ([0, 10**17], 0, {"ops": "^"}),
        ([1, Fraction(1, 10**17)], 1, {"ops": "^"}),
        ([-1, 10**17 + 1], -1, {"ops": "^"}),
        ([-1, 10**17], 1, {"ops": "^"}),
        ([-1, Fraction(1, 3)], -1, {"ops": "^"}),
        ([0, -2], 0, {"ops": "^"}),
        # The very ends of the bounds.
        ([2, 59], 2**59, {"ops": "^"}),
        ([2, -59], Fraction(1, 2**59), {"ops": "^"}),
        ([2, 60], 2**60, {"ops": "^"}),
        ([10, 3], 1000, {"ops": "^", "magnitude": 3}),
        ([2**59, Fraction(58, 59)], 2**58, {"ops": "^"}),
        ([2**11, Fraction(1, 11)], 2, {"ops": "^"}),
        slow([2**59, 2**59, Fraction(1, 118)], 2, {"ops": "*^", "order": "fixed"}),
        ([2**32], 2, {"unary": "sqrt"}),
        slow([2**59, 32], 2, {"ops": "*", "unary": "sqrt"}),
        ([19], 121645100408832000, {"unary": "factorial"}),
        ([20], 2432902008176640000, {"unary": "factorial"}),
        ([4], 620448401733239439360000, {"unary": "factorial", "magnitude": 24}),
        ([-81], -720, {"unary": "sqrt,factorial,minus"}),
        ([31], 191898783962510625, {"unary": "double-factorial"}),
        ([33], 6332659870762850625, {"unary": "double-factorial"}),
        ([3], 48, {"unary": "factorial,double-factorial"}),
        ([25], -1307674368000, {"unary": "sqrt,factorial,double-factorial,minus"}),
        slow([6, 5, 5, 3, 6], 2, {"order": "fixed", "concat": True, "unary": "sqrt", "length": 1}),
        # Copies are counted, joined or not.
        slow([5], 12, {"use": "repeat", "concat": True, "length": "1..4"}),
        ([1, 11], 111, {"use": "repeat", "concat": True, "length": 2, "require": [11]}),
        ([2], 22, {"use": "repeat", "concat": True, "length": 3, "stock": "+"}),
        # Reals would admit these.
        ([2, 2], 2, {"ops": "*", "unary": "sqrt"}),
        ([2, Fraction(1, 2), 2], 2, {"ops": "^", "order": "fixed"}),
        # Only one arrangement of the chain obeys the rules.
        ([3, Fraction(1, 2), Fraction(7, 2)], 7, {"ops": "+", "steps": "integer"}),
        ([1, 2], -3, {"unary": "minus", "max_brackets": 0}),
        ([1, 2, 4], 3, {"stock": "--", "negation": True}),
        # No count of numbers fits.
        ([1, 2], 3, {"length": "3"}),
        ([1, 2], 3, {"length": "3", **POWERS}),
    ],
)
def test_z3_at_the_edges(numbers, target, rules):
    agrees_with_brute_force("z3", numbers, target, rules, brute_force.all_trees(numbers, **rules))


@pytest.mark.parametrize(
    ("numbers", "rules"),
    [
        ([9, 9, 9], {"ops": "^"}),
        ([10**17, 10**17], {"ops": "^", "magnitude": 1000}),
        ([10**17 + 1, Fraction(1, 10**17)], {"ops": "^"}),
        ([9], {"unary": "factorial", "magnitude": 1000}),
        ([10**17], {"unary": "factorial"}),
    ],
)
def test_the_judge_turns_a_huge_value_down_by_its_size(numbers, rules):
    result = fourops.solve(numbers, 5, backend="z3:lemmas=off", **rules)
    assert (result.status, result.statistics["refuted by calculation"] > 0) == ("unsolvable", True)


def test_a_step_that_z3_cannot_work_out_is_no_refutation(monkeypatch):
    monkeypatch.setattr("z3.simplify", lambda term, **_: term)
    result = fourops.solve("2 3 = 8", backend="z3", **POWERS)
    assert (result.status, result.stopped_by) == ("unknown", "other")


@pytest.mark.parametrize(
    ("numbers", "rules"),
    [
        (range(1, 21), {"concat": True, "decimal": "repeating"}),
        (range(1, 21), {"unary": "sqrt,factorial,minus", "max_brackets": 3, **POWERS}),
        ([4, 4, 4, 4], {"game": "four-fours", "length": 4}),
    ],
)
def test_running_out_of_time_is_no_refutation(numbers, rules):
    result = fourops.solve(list(numbers), "99991/97", backend="z3", timeout=0.3, **rules)
    assert (result.status, result.stopped_by) == ("unknown", "time")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("megabytes", [100, slow(300)])
@pytest.mark.parametrize("solver", ["z3", slow("cpsat")])
def test_a_vast_model_stays_near_its_memory(solver, megabytes):
    script = f"""
import pathlib, time, fourops
from fourops.runtime import threads
# ru_maxrss would start at the size of pytest's process, which is above all that this one reaches.
peak = lambda: int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
fourops.solve("1 2 3", backend="{solver}")
# What that solver frees later would be added to the budget of the next.
while threads._running:
    time.sleep(0.01)
before = peak()
options = dict(ops="+-*/^", magnitude=10_000, memory="{megabytes}M", timeout=0)
print(fourops.solve("2 3 5 7 = 99991/97", backend="{solver}", **options).stopped_by)
print((peak() - before) >> 10)
"""
    stopped_by, grown = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert (stopped_by, 0 < int(grown) < 1.4 * megabytes) == ("memory", True), grown


def test_the_fewest_numbers_come_first():
    result = fourops.solve([3, 5], 16, use="repeat", backend="z3")
    assert (len(brute_force.written(result.trees[0])), result.statistics["steps"]) == (4, 3)


@pytest.mark.parametrize("model", ["parts", "steps"])
@pytest.mark.parametrize(
    "limit",
    [
        {"stock": "++*"},
        {"max_brackets": 1},
        {"left_to_right": True},
        {"use": "any", "length": "2..3", "require": [3]},
    ],
)
def test_the_clauses_admit_just_the_trees_within_the_limits(model, limit):
    """With no lemmas, CP-SAT lists every model of the clauses, whatever it makes."""
    numbers, rules = [2, 3, 5, 7], {"ops": "+*", **limit}
    backend = f"cpsat:model={model}:lemmas=off:symmetry=off"
    result = fourops.solve(numbers, -1, backend=backend, **rules)
    assert result.statistics["models"] == len(brute_force.all_trees(numbers, **rules))


@pytest.mark.parametrize("backend", ["z3:model=parts", "z3:model=steps"])
@pytest.mark.parametrize("require", [(3,), (1, 1)])
def test_a_hand_without_the_required_numbers_has_no_model(backend, require):
    puzzle = Puzzle((1, 2), Fraction(3), fourops.Rules(require=require))
    with closing(load_backend(backend).open(puzzle, None, Budget())) as session:
        assert session.next_model() is None


def test_cpsat_declines_unary_operators():
    puzzle = Puzzle((4,), Fraction(2), fourops.Rules(unary="sqrt"))
    with pytest.raises(fourops.UnsupportedError, match="which unary steps change nothing"):
        load_backend("cpsat").open(puzzle, None, Budget())


def test_powers_and_roots_on_residues_follow_those_on_fractions():
    residues = Residues(5)
    for top, bottom, exponent in product(range(-6, 11), (1, 2, 5), range(-6, 7)):
        if (value := Fraction(top, bottom)) or exponent >= 0:
            base, power = (residues.of(*x.as_integer_ratio()) for x in (value, value**exponent))
            assert residues.power(base, exponent) == power
            assert exponent < 1 or base in residues.roots(exponent)[power]


@pytest.mark.parametrize(("least", "most"), [(0, 0), (0, 2), (2, 2), (1, None), (4, 9), (5, None)])
def test_a_count_admits_each_fitting_choice_once(least, most):
    cnf = Cnf()
    cnf.between("count", [cnf.variable(name) for name in "abcd"], least, most)
    models = [()]
    for variable in range(1, len(cnf.names) + 1):
        due = [c for c in cnf.clauses if max(map(abs, c), default=1) == variable]
        extended = ((*model, literal) for model in models for literal in (-variable, variable))
        models = [model for model in extended if all(set(c) & set(model) for c in due)]
    allowed = range(least, 5 if most is None else most + 1)
    fitting = [choice for choice in product((0, 1), repeat=4) if sum(choice) in allowed]
    assert [tuple(literal > 0 for literal in model[:4]) for model in models] == fitting


def is_beyond_reals(rules):
    operators = rules.get("ops", "") + rules.get("stock", "")
    return "^" in operators or rules.get("unary", "minus") != "minus"


@pytest.mark.parametrize("wanted", [4, slow(60)])
@pytest.mark.parametrize("to", OUTSIDE)
def test_an_outside_solver_decides_the_export_the_same_way(to, wanted):
    for numbers, target, rules, trees in small_cases(
        600, wanted, lambda rules: to != "smt2" or not is_beyond_reals(rules)
    ):
        answer = OUTSIDE[to](fourops.export(numbers, target, to=to, **rules))
        status = fourops.decode(answer, numbers, target, **rules).status
        if target not in trees.values():
            assert status == "unsatisfiable", (numbers, target, rules)
        else:
            assert status == "solved" or (status == "near_miss" and to != "smt2")


@pytest.mark.parametrize("rules", [POWERS, {"unary": "sqrt"}, {"unary": "factorial,minus"}])
def test_smtlib_declines_what_reals_cannot_state(rules):
    with pytest.raises(fourops.UnsupportedError, match="SMT-LIB model cannot state"):
        fourops.export("2 3 = 8", to="smt2", **rules)


def test_a_line_with_a_stock_is_not_exported_as_a_plain_line():
    options = {"order": "fixed", "brackets": False, "stock": "**"}
    answer = OUTSIDE["cpsat"](fourops.export("1 2 4 = 7", to="cpsat", **options))
    assert fourops.decode(answer, "1 2 4 = 7", **options).status == "unsatisfiable"


@pytest.mark.parametrize(
    ("numbers", "rules", "auto", "witness"),
    [
        ((1, 2, 3, 4), {}, "z3", "z3"),
        ((1, 2, 3, 4), {"order": "fixed", "brackets": False}, "cpsat", "cpsat"),
        (range(1, 8), {}, "search", None),
        ((-1, 2, 3, 4), {}, "search", "z3"),
        (range(1, 7), {"stock": "++-*/"}, "search", "z3"),
        (range(1, 8), {"max_brackets": 1}, "search", None),
        ((1, 2, 3, 4), POWERS, "search", "z3"),
        ((1, 2, 3, 4, 5), POWERS, "search", None),
        ((3, 5), {"use": "repeat", "length": "1..5"}, "search", "z3"),
        ((3, 5), {"use": "repeat"}, "search", None),
    ],
)
def test_who_solves_and_who_confirms(numbers, rules, auto, witness):
    puzzle = Puzzle(tuple(numbers), Fraction(997), fourops.Rules(**rules))
    assert (choose_backend(puzzle, None), second_witness(puzzle)) == (auto, witness)
