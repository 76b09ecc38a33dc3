"""The rules that a row states for itself."""

import pytest
from batches import (
    lines,
    read_back,
)

import fourops
from fourops.display.results import summary_lines
from fourops.rewards import compute_score, trl_reward


def test_a_rows_own_rules_in_flat_columns(run):
    flat = "nums,target,game,rules.unary,rules.require,rules.stock,rules.left_to_right\n"
    flat += '4444,17,four-fours,,,,\n1 3,24,,factorial,"[1, 3]",\'+,TRUE\n'
    first, second = (row["rules"] for row in run("a.csv", flat))
    assert (first["unary"], first["decimal"]) == ("sqrt,factorial", "repeating")
    limits = {"unary": "factorial", "require": [1, 3], "stock": "+", "left_to_right": True}
    assert second == fourops.Rules(**limits).as_dict()
    for none in ("", [], "none"):
        row = {"nums": "2026", "target": 1, "game": "year", "rules": {"unary": none}}
        assert "unary" not in run("a.jsonl", lines(row))[0]["rules"]


def test_a_rule_that_a_flag_took_away_stays_away(tmp_path):
    (source := tmp_path / "a.csv").write_text("nums,target,game\n1 3,24,year\n")
    fourops.batch(source, output=(written := tmp_path / "b.csv"), unary="none")
    assert read_back(written)[1].unsolvable == 1


def rules_of(run, **columns):
    (row,) = run("a.jsonl", lines({"nums": [3, 8, 5], "target": 24} | columns))
    return fourops.Rules(**row["rules"]).changed()


def test_a_column_named_as_a_rule_is_that_rule(tmp_path):
    (path := tmp_path / "a.csv").write_text("numbers,target,Use\n3 8 5,24,Any\n3 8 5,24,\n")
    rows, summary = read_back(path)
    assert [row["status"] for row in rows] == ["solved", "unsolvable"]
    assert (summary.columns["use"], summary.warnings) == ("Use", ())
    assert "use from 'Use'" in "".join(summary_lines(summary, graded=False))
    assert read_back(path, use="all")[1].solved == 0


@pytest.mark.parametrize(
    ("columns", "rules"),
    [
        ({"order": "fixed", "steps": "non-negative"}, {"order": "fixed", "steps": "nonnegative"}),
        ({"use": "ａｎｙ"}, {"use": "any"}),
        ({"operators": "['+', '-']"}, {"ops": "+-"}),
        ({"Allowed operators": "× ÷"}, {"ops": "*/"}),
        ({"operations": ["add", "multiply"]}, {"ops": "+*"}),
        ({"concat": "yes", "negation": 1}, {"concat": True, "negation": True}),
        ({"brackets": False, "left-to-right": "TRUE"}, {"brackets": False, "left_to_right": True}),
        ({"unary": ["sqrt"], "decimal": "point"}, {"unary": "sqrt", "decimal": "point"}),
        ({"require": [5], "length": "2..3"}, {"require": (5,), "length": "2..3"}),
        ({"stock": "++*", "max_brackets": 1}, {"stock": "++*", "max_brackets": 1}),
        ({"metadata": {"use": "any"}, "rules": {"ops": ["*"]}}, {"use": "any", "ops": "*"}),
        (
            {"rules": "{'use': 'any', 'length':None, 'concat': True}"},
            {"use": "any", "concat": True},
        ),
        ({"game": "countdown", "use": "all"}, {"steps": "positive"}),
        ({"length": 3, "order": 7, "magnitude": 2, "brackets": 0, "ops": 2, "stock": 5}, {}),
        ({"ops": "n/a", "operations": "a/(b-c/d)", "use": "everyday practice"}, {}),
        ({"steps": "3*8 = 24", "use": "homework", "solution": {"operators": ["*"]}}, {}),
    ],
)
def test_only_the_rules_own_words_make_it_so(run, columns, rules):
    assert rules_of(run, **columns) == rules


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"steps": "integers"}, "steps cannot be 'integers'"),
        ({"use": "at most once"}, "use cannot be"),
        ({"use": "each of the 3 at most once"}, "use cannot be"),
        ({"use": "some"}, "use cannot be"),
        ({"steps": "whole"}, "steps cannot be"),
        ({"ops": "+-%"}, "ops cannot be"),
        ({"ops": "+ and - only"}, "ops cannot be"),
        ({"ops": "no division"}, "ops cannot be"),
        ({"game": "Four fours"}, "game cannot be"),
        ({"operators": ["+", "+", "*"]}, "allowed or those to hand"),
        ({"use": "any", "rules": {"use": "all"}}, "could each be the row's use"),
        ({"rules": "Use each number at most once"}, "give a JSON object"),
        ({"game": "Countdown numbers"}, "game cannot be"),
    ],
)
def test_a_rule_that_is_not_clear_makes_an_error_row(run, columns, said):
    (row,) = run("a.jsonl", lines({"nums": [3, 8, 5], "target": 24} | columns))
    assert said in row["message"]


def test_a_rule_holds_where_only_a_late_row_or_the_whole_document_states_it(run):
    for empty in ("", "n/a"):
        table = "nums,target,use\n" + f"3 8 5,24,{empty}\n" * 100 + "3 8 5,24,any\n"
        assert [row["status"] for row in run("a.csv", table)[-2:]] == ["unsolvable", "solved"]
    plain = {"nums": [3, 8, 5], "target": 24}
    assert run("a.jsonl", lines(*[plain] * 100, plain | {"use": "any"}))[-1]["status"] == "solved"
    for row in (plain, plain | {"use": None}):
        assert run("a.json", lines({"use": "any", "rows": [row]}))[0]["status"] == "solved"


def test_a_dash_among_working_is_no_operator(run):
    rows = run("a.csv", "numbers,target,operations\n3 8,24,-\n4 6,24,4*6\n")
    assert [row["status"] for row in rows] == ["solved", "solved"]


def test_a_row_adds_to_the_users_game_but_does_not_undo_it(run):
    assert run("a.csv", "nums,use\n3 8 5,any\n", game="24")[0]["status"] == "solved"
    table = "nums,target,use\n3 8 5,24,all\n3 8 5,24,any\n"
    clash, same = run("a.csv", table, game="countdown")
    assert "the row has use all, but countdown has use any" in clash["message"]
    overruled, _ = run("a.csv", table, game="countdown", use="any")
    assert same["status"] == overruled["status"] == "solved"


@pytest.mark.parametrize("column", [{"ops": "+-"}, {"operators": ["+", "-"]}])
def test_grades_and_rewards_keep_to_a_column_of_operators(run, column):
    row = {"nums": [3, 8], "target": 24, "steps": "integer"} | column
    (graded,) = run("a.jsonl", lines(row | {"answer": "3*8"}), task="check")
    assert graded["reason"] == "operator_not_allowed"
    reply = "<answer>3*8</answer>"
    assert trl_reward([reply], **{name: [cell] for name, cell in row.items()}) == [0.0]
    assert trl_reward([reply], nums=[[3, 8]], target=[24]) == [1.0]
    assert compute_score("any", reply, row) == 0.0
    assert compute_score("any", reply, {"nums": [3, 8], "target": 24}, column) == 0.0


def test_a_reward_refuses_a_doubtful_puzzle():
    with pytest.raises(fourops.InputError, match="one number or several"):
        compute_score("any", "<answer>3*8</answer>", {"nums": [3, 8], "target": "10,24"})


def test_our_own_output_is_not_changed_by_the_rule_columns_that_it_passes_on(tmp_path):
    (source := tmp_path / "a.csv").write_text("nums,target,use\n3 8 5,24,any\n")
    fourops.batch(source, output=(written := tmp_path / "b.csv"), use="all")
    assert read_back(written)[1].unsolvable == 1


def test_a_rule_column_that_is_added_to_our_output_is_not_passed_over():
    (row,) = fourops.batch([{"nums": [3, 3, 8, 8], "target": 24}]).results
    (again,) = fourops.batch([row | {"steps": "integer"}]).results
    assert "could each be the row's steps" in again["message"]


def test_an_excluded_row_with_another_rule_keeps_the_order_of_the_deck(tmp_path):
    (other := tmp_path / "other.csv").write_text("numbers,target,use\n2 1,3,all\n")
    deck = {"cards": "1..2", "size": 2, "order": "fixed", "target": 3}
    assert [each.numbers for each in fourops.generate(1, exclude=[other], **deck)] == [(1, 2)]


def test_the_rules_of_a_file_that_is_only_looked_in_are_no_matter(tmp_path, run):
    (other := tmp_path / "other.csv").write_text("nums,target,use,rules\n3 8,24,all,Any way\n")
    assert run("a.txt", "3 8 24", game="countdown", against=other)[0]["also_in"] == 1
    deck = {"game": "countdown", "cards": "3,8", "size": 2, "target": 24}
    with pytest.raises(fourops.InputError, match="too few"):
        list(fourops.generate(1, exclude=[other], **deck))
