"""The rules that a row states for itself."""

from batches import (
    lines,
    read_back,
)

import fourops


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
