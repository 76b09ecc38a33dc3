"""Stating rules and games, and how they are shown."""

import pytest
from support import cli, json_lines

import fourops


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


def test_the_nctm_allows_what_year_does_not():
    assert fourops.solve("2026 85", game="year").status == "unsolvable"
    assert fourops.solve("2026 85", game="nctm").status == "solved"
    listed = fourops.solve("2026 85", game="nctm", all=True, distinct="written").solutions
    assert "60+.2^(-2)" in listed


def test_json_shows_a_later_rule_only_where_it_differs():
    default = fourops.Rules().as_dict()
    assert fourops.Rules(magnitude=18, unary="none", decimal="none").as_dict() == default
    rules = {"use": "any", "require": ["1/2", 3], "length": (1, 2), "unary": ["minus", "sqrt"]}
    record = fourops.solve("-1 0.5 3", 6, **rules).as_dict()
    assert record["numbers"] == [-1, "1/2", 3]
    changed = {"use": "any", "unary": "sqrt,minus", "require": ["1/2", 3], "length": "1..2"}
    assert record["rules"] == default | changed | {"magnitude": 18}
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


def test_the_help_groups_the_rules_and_explains_the_games():
    for command in "solve", "batch", "sweep", "generate", "check", "prove", "rate":
        first, _, rest = cli(command, "--help").stdout.partition("\nRules on the numbers:")
        assert "--unary" not in first and "Rules on the spelling:" in rest and "Make 24" in rest
    assert "idle part" in cli("count --help").stdout


def test_records_share_no_list_of_required_numbers():
    result = fourops.solve("1 2 3", require=1)
    result.as_dict()["rules"]["require"].append(2)
    assert result.as_dict()["rules"]["require"] == [1]


def test_a_calculator_in_a_game_without_brackets_must_say_which_it_means():
    puzzle = {"numbers": "1 2 3 = 9", "game": "komachi", "left_to_right": True, "concat": False}
    with pytest.raises(fourops.InputError, match="pocket calculator"):
        fourops.solve(**puzzle)
    assert fourops.solve(**puzzle, brackets=True).solutions == ("(1+2)*3",)
    assert not fourops.solve(**puzzle, brackets=False)
