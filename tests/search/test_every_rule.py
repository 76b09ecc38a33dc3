"""Search under the wider rules, against the brute force and published figures."""

import pickle
from fractions import Fraction

import brute_force
import pytest
from random_puzzles import agrees_with_brute_force, as_brute_force, random_case
from support import as_keywords, cases, cli, json_lines

import fourops
from fourops.models.arithmetic import EXACT_STEPS, NoValueError
from fourops.models.canonical import algebraic_key
from fourops.proof import checker
from fourops.runtime.budget import Budget
from fourops.search.choosing import exhaustive_search_for
from fourops.search.plain import PlainSearch
from fourops.search.powers import Powers

TANEJA = {"game": "komachi", "brackets": True, "ops": "+-*/^", "unary": "minus"}
SEEDS = [range(200), pytest.param(range(200, 1500), marks=pytest.mark.slow)]


@pytest.mark.parametrize("case", cases("rules.jsonl"), ids=lambda c: " ".join(c["args"]))
def test_written_counts(case):
    options = as_keywords(case["args"]) | {"distinct": "written", "backend": "search"}
    assert fourops.count(**options).count == case["written"]
    assert len(set(fourops.solve(all=True, **options).trees)) == case["written"]


@pytest.mark.parametrize("seeds", SEEDS)
def test_search_matches_brute_force(seeds):
    for seed in seeds:
        agrees_with_brute_force("search", *random_case(seed))


@pytest.mark.parametrize("seeds", SEEDS)
def test_reach_and_the_nearest_miss_match_brute_force(seeds):
    for seed in seeds:
        numbers, target, rules, trees = random_case(seed)
        made = sorted(set(trees.values()))
        assert list(fourops.reach(numbers, **rules).values) == made
        within = fourops.reach(numbers, targets="-3..12", solutions=True, **rules)
        assert list(within.values) == [value for value in made if value in range(-3, 13)]
        printed = {(brute_force.printed(tree), value) for tree, value in trees.items()}
        assert {(text, value) for value, text in within.solutions.items()} <= printed
        assert list(within.solutions) == list(within.values)
        target += Fraction(seed % 3, 7)
        closest = fourops.solve(numbers, target, closest=True, **rules).closest
        if made:
            assert closest.distance == min(abs(value - target) for value in made)
            assert trees[as_brute_force(closest.tree)] == closest.value
        else:
            assert closest is None


@pytest.mark.parametrize(
    ("numbers", "target", "rules", "algebraic", "essential"),
    [
        # sqrt(9*1) and sqrt(9/1), sqrt(9)*1 and sqrt(9)/1: each is sqrt(9) and an idle 1.
        ([9, 1], 3, {"unary": "sqrt"}, 4, 1),
        # 2^3*1, 2^3/1, and the same inside the base or the exponent; ^1 is not idle.
        ([2, 3, 1], 8, {"ops": "*/^", "order": "fixed"}, 6, 3),
        # -(2+3)+0, -2-3-0 and their like, with the 0 added or subtracted.
        ([2, 3, 0], -5, {"ops": "+-", "unary": "minus"}, 2, 1),
    ],
)
def test_idle_parts_are_found_inside_and_under_the_new_operators(
    numbers, target, rules, algebraic, essential
):
    assert fourops.count(numbers, target, **rules).count == algebraic
    assert fourops.count(numbers, target, distinct="essential", **rules).count == essential


@pytest.mark.parametrize(
    ("count", "missing"), [(1, 2), (2, 4), (3, 11), (4, 34), (5, 178), (6, 926)]
)
def test_first_missing_with_powers(count, missing):
    options = {"use": "any", "ops": "+-*/^", "targets": "1..1"}
    assert fourops.reach(range(1, count + 1), **options).first_missing == missing


@pytest.mark.parametrize(("decimal", "missing"), [("point", 73), ("repeating", 113)])
def test_first_missing_of_four_fours(decimal, missing):
    assert fourops.reach(game="four-fours", decimal=decimal).first_missing == missing


@pytest.mark.skipif(not fourops.has_kernels(), reason="the kernels settle most of the table")
def test_only_10958_is_missing_from_tanejas_table():
    table = fourops.reach(targets="0..11111", solutions=True, timeout=0, **TANEJA)
    assert set(range(11112)) - set(table.solutions) == {table.first_missing} == {10958}


@pytest.mark.parametrize(
    ("deck", "solvable", "puzzles"),
    [
        ({"game": "make10", "max_brackets": 1}, 549, 715),
        pytest.param(
            {"game": "make10", "order": "fixed", "left_to_right": True},
            4209,
            10_000,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"cards": "1..25", "size": 5, "targets": "1..25", "steps": "integer"},
            2_968_875 - 61_910,
            2_968_875,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_published_sweeps(deck, solvable, puzzles):
    sweep = fourops.sweep(**deck)
    assert (sweep.solvable, sweep.puzzles, sweep.unknown) == (solvable, puzzles, 0)


def test_the_kernels_serve_rules_that_only_pick_or_add():
    for rules in {"require": 100}, {"length": "5..6"}, {"use": "all", "ops": "+-*/^"}:
        result = fourops.solve("25 50 75 100 3 6 952", game="countdown", **rules)
        assert (result.status, bool(result.statistics["kernels"])) == (
            "solved",
            fourops.has_kernels(),
        )


def test_the_games():
    assert fourops.solve("73", game="four-fours").numbers == (4, 4, 4, 4)
    for game, hand in ("four-fours", "4 4 4 4"), ("year", "2 0 2 6"), ("year", "2026"):
        with pytest.raises(fourops.InputError, match="no target"):
            fourops.solve(hand, game=game)
    year = fourops.solve("2026 17", game="year")
    assert (year.numbers, year.target, year.status) == ((2, 0, 2, 6), 17, "solved")
    (record,) = json_lines(cli("reach --game year 1999 --solutions --json").stdout)
    assert list(record["solutions"]) == record["values"]
    assert set(map(int, record["values"])) <= set(range(1, 101))
    lines = cli("reach --game four-fours --solutions").stdout.splitlines()
    assert [int(line.rpartition(" = ")[2]) for line in lines[1:-1]] == list(range(101))


def test_json_shows_a_wider_rule_only_where_it_differs():
    basic = fourops.Rules().as_dict()
    assert fourops.Rules(magnitude=18, unary="none", decimal="none").as_dict() == basic
    rules = {"use": "any", "require": ["1/2", 3], "length": (1, 2), "unary": ["minus", "sqrt"]}
    record = fourops.solve("-1 0.5 3", 6, **rules).as_dict()
    assert record["numbers"] == [-1, "1/2", 3]
    wider = {"use": "any", "unary": "sqrt,minus", "require": ["1/2", 3], "length": "1..2"}
    assert record["rules"] == basic | wider
    assert fourops.Rules(**record["rules"]) == fourops.Rules(**rules)


@pytest.mark.parametrize("rule", ["--ops +^", "--unary sqrt"])
def test_a_verdict_names_what_it_leaves_open(rule):
    verdict = cli("solve 2 2 7", rule).stdout
    assert "magnitude 18" in verdict and "exact and rational" in verdict


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--unary sqrt --no-brackets", "--unary needs brackets"),
        ("--max-brackets 1 --no-brackets", "needs brackets"),
        ("--use repeat --order fixed", "no order"),
        ("--stock +* --ops +-", "not among --ops"),
        ("--ops +-*/**", "a power as ^"),
        ("--require 7", "not among the numbers"),
        ("--require 1 --require 1", "more often"),
        ("--unary cbrt", "any of sqrt,factorial,double-factorial,minus"),
        ("--length 3..2", "a range such as"),
        ("--length 21", "up to 20"),
        ("--magnitude 0", "from 1 to"),
        ("--magnitude 10001", "from 1 to"),
        ("--max-brackets -1", "from 0 to"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(flags, cause, capsys):
    from fourops.cli import run

    assert run(f"solve 1 2 3 6 {flags}".split()) == 2
    assert cause in capsys.readouterr().err


def test_vast_powers_are_turned_down_from_their_size():
    """Computing any of them would exhaust the memory, so an answer is the evidence."""
    rules = {"ops": "^", "unary": "factorial", "magnitude": 10_000}
    assert fourops.solve([9, 9, 9], 5, **rules).status == "unsolvable"
    assert fourops.solve([10**17, 10**17 + 1], 5, **rules).status == "unsolvable"
    for answer in "9^9^9", "((9*9*9)!)!", "9^(9/9!)", "(9!)!*9*9":
        check = fourops.check(answer, [9, 9, 9], 5, ops="+-*/^", unary="factorial")
        assert (check.reason, check.value) == ("step_not_allowed", None)
    with pytest.raises(fourops.InputError, match="digits"):
        fourops.explain("9^9^9")


def test_values_too_long_for_str_are_still_printed():
    (record,) = json_lines(cli("reach 7 9999 --ops ^ --magnitude 9000 --json").stdout)
    assert len(record["values"][-1]) == 8451
    assert cli("reach 7 9999 --ops ^ --magnitude 9000 --solutions").returncode == 0


def test_the_help_groups_the_rules_and_explains_the_games():
    for command in "solve", "batch", "sweep", "generate", "check", "prove", "rate":
        first, _, rest = cli(command, "--help").stdout.partition("\nRules on the numbers:")
        assert "--unary" not in first and "Rules on the spelling:" in rest and "Make 24" in rest
    assert "idle part" in cli("count --help").stdout


@pytest.mark.parametrize(
    ("puzzle", "format", "lines"),
    [
        ("0.5 12 24", "rpn", ["12 (1/2) / = 24", "  12 / (1/2) = 24"]),
        ("-1 3 --target 1/3 --ops ^", "latex", [r"3^{\left(-1\right)} = \frac{1}{3}"]),
        ("9 6 --unary sqrt,factorial", "unicode", ["(√9)! = 6", "  √9 = 3", "  3! = 6"]),
        ("4 4 9 --decimal repeating", "latex", [r"\frac{4}{.\overline{4}} = 9"]),
        (
            "4 0 1 5 --decimal point --concat --ops + --length 2 --order fixed",
            "unicode",
            ["4.0 + 1 = 5"],
        ),
    ],
)
def test_the_command_prints_the_very_tree_in_every_format(puzzle, format, lines):
    printed = cli("solve --explain --format", format, puzzle).stdout.splitlines()
    assert printed[1 : 1 + len(lines)] == lines


@pytest.mark.parametrize(
    ("numbers", "rules"),
    [(range(1, 10), {}), (range(1, 10), {"use": "any"}), ([3, 5], {"use": "repeat"})],
)
def test_a_large_hand_makes_no_value_that_a_step_may_not_give(numbers, rules):
    result = fourops.solve(numbers, -5, steps="positive", require=3, backend="search", **rules)
    assert result.status == "unsolvable"


@pytest.mark.parametrize("backend", ["search", "z3"])
def test_repeats_lend_no_required_number_to_a_hand_that_lacks_it(backend):
    rules = {"use": "repeat", "require": 3, "length": "1..2"}
    made = set(brute_force.all_trees([3], **rules | {"require": (3,)}).values())
    sweep = fourops.sweep(cards="1..3", size=1, targets="1..9", backend=backend, **rules)
    assert sweep.solvable == len(made & set(range(1, 10)))


def test_a_long_stock_is_as_good_as_none():
    """Going through every selection from it would never end."""
    counts = [
        fourops.count("1 2 3 6", distinct="written", ops="+-*/^", backend="search", **stock).count
        for stock in ({}, {"stock": "+-*/^" * 200})
    ]
    assert counts[0] == counts[1] > 0


@pytest.mark.parametrize("degree", [2, 3, 7, 64, 1000, 20_000])
def test_every_witness_finds_exact_roots_and_logarithms(degree):
    powers = Powers(10_000, 1 << 1_000_000)
    for bits in 1, 2, 19, 20, 21, 39, 40, 41, 53, 54, 64, 1000:
        for root in (2**bits, 2**bits + 1, 2 ** (bits + 1) - 1) if bits * degree < 70_000 else ():
            number, exponent = root**degree, (1, degree)
            assert checker.root(number, degree) == root
            assert powers.power((number, 1), exponent) == (root, 1)
            assert EXACT_STEPS["^"](number, 1, *exponent) == (root, 1)
            assert checker.logarithm(number, root**3) == Fraction(3, degree).as_integer_ratio()
            assert powers.exponents((number, 1), (root, 1)) == (exponent,)
            for near in number - 1, number + 1:
                assert checker.root(near, degree) is powers.power((near, 1), exponent) is None
                assert checker.logarithm(root, near) is None
                with pytest.raises(NoValueError):
                    EXACT_STEPS["^"](near, 1, *exponent)


@pytest.mark.parametrize("rules", [{}, {"left_to_right": True}, {"ops": "-^", "negation": True}])
def test_numbers_that_repeat_share_their_tables(rules):
    hand, rules = (2, 3, 10), fourops.Rules(use="repeat", length="2..5", **rules)
    apart, shared = PlainSearch(hand, rules, Budget()), exhaustive_search_for(hand, rules, Budget())
    assert set(shared.values(only_whole=False)) == set(apart.values(only_whole=False))
    assert shared.effort < apart.effort
    for target in map(Fraction, (0, 1, 17, "-1/2")):
        assert shared.count(target, True, print) == apart.count(target, True, print)
        classes = [
            set(map(algebraic_key, search.solutions(target, written=False)))
            for search in (shared, apart)
        ]
        assert classes[0] == classes[1]


def test_a_pickle_of_the_basic_rules_alone_still_loads():
    stored = (
        b"\x80\x02cfourops.models.rules\nRules\n)\x81"
        b"](Vany\nVfixed\nVrational\nV+-\n\x88\x89\x89eb."
    )
    assert {pickle.loads(stored)} == {fourops.Rules(use="any", order="fixed", ops="+-")}


def test_records_share_no_list_of_required_numbers():
    result = fourops.solve("1 2 3", require=1)
    result.as_dict()["rules"]["require"].append(2)
    assert result.as_dict()["rules"]["require"] == [1]
