"""The commands over HTTP."""

import inspect
import json

import pytest
from pydantic import TypeAdapter
from support import ENDLESS, cli, json_lines

import fourops
from fourops.models.games import GAMES
from fourops.models.rules import RULES
from fourops.web.requests import json_type

COMMANDS = ["solve", "count", "reach", "rate", "check", "prove", "compare", "generate"]
WITHHELD = {
    *("certificate", "file", "output", "plot", "exclude", "scheduler", "jobs", "repeat", "title"),
    *("numbers_column", "target_column", "prompt_column", "encoding", "programs", "plot_kind"),
    *("on_solution", "on_result", "on_comparison", "progress", "prompt", "chat", "theorem"),
    "checkpoint",
}


def without_times(record):
    if isinstance(record, list):
        return list(map(without_times, record))
    if isinstance(record, dict):
        return {
            k: without_times(v) for k, v in record.items() if k not in ("seconds", "statistics")
        }
    return record


@pytest.mark.parametrize(
    ("command", "keywords", "arguments", "result"),
    [
        ("solve", {"numbers": "3 3 8 8 = 24"}, "3 3 8 8 24 --backend search", "Result"),
        (
            "solve",
            {"numbers": [1, 2], "target": "7/2", "closest": True},
            "1 2 7/2 --closest",
            "Result",
        ),
        (
            "solve",
            {"numbers": [3, 3, 8, 8], "game": 24, "hint": 1},
            "3 3 8 8 24 --hint 1",
            "Hint",
        ),
        (
            "count",
            {"game": "komachi", "ops": "+-"},
            "--game komachi --ops +- --backend search",
            "Result",
        ),
        ("reach", {"numbers": "1 2 3", "targets": [1, 9]}, "1 2 3 --targets 1..9", "Reach"),
        ("rate", {"numbers": "1 5 5 5 = 24"}, "1 5 5 5 24", "Rating"),
        ("check", {"answer": "8/3", "numbers": "8 3 = 2"}, "8/3 8 3 2", "Check"),
        (
            "check",
            {"answer": "8+3=11; 11+3=14", "numbers": "8 3 3 = 8", "trace": True},
            "8+3=11;11+3=14 8 3 3 8 --trace",
            "Trace",
        ),
        (
            "solve",
            {"numbers": "3 3 8 8 = 24", "after": ["8+3"]},
            "3 3 8 8 24 --after 8+3",
            "Continuation",
        ),
        ("prove", {"numbers": "1 1 1 = 24"}, "1 1 1 24", "Proof"),
        (
            "compare",
            {"numbers": "1 2 3 = 7", "backends": ["search", "z3"], "count": True},
            "1 2 3 7 --backends search,z3 --count",
            "Comparison",
        ),
        (
            "generate",
            {"game": "24", "n": 2, "seed": 5, "level": 2},
            "--game 24 -n 2 --seed 5 --level 2",
            "Dealt",
        ),
    ],
)
def test_the_reply_is_the_commands_json(server, command, keywords, arguments, result):
    reply = server.post(command, **keywords)
    assert reply.status == 200, reply.body
    records = reply.json if command == "generate" else [reply.json]
    printed = json_lines(cli(command, arguments, "--json").stdout)
    assert without_times(records) == without_times(printed)
    described = TypeAdapter(json_type(getattr(fourops, result)))
    assert not described.validate_python(records[0]).model_extra


def test_the_description_offers_every_rule_and_every_keyword_that_is_safe(server):
    description = server.send("GET", "/openapi.json").json
    for command in COMMANDS:
        assert "post" in description["paths"][f"/api/{command}"]
        offered = description["components"]["schemas"][f"{command.title()}Request"]["properties"]
        keywords = set(inspect.signature(getattr(fourops, command)).parameters) - WITHHELD
        assert set(offered) - {"trees"} == keywords | {"game", *(rule.name for rule in RULES)}


def test_the_rules_of_every_game_can_be_sent_back(server):
    games = server.send("GET", "/api/catalogue").json["games"]
    assert list(games) == list(GAMES)
    for game in games.values():
        assert (
            server.post("read", numbers="1 2 = 3", rules=game["rules"]).json["rules"]
            == (game["rules"])
        )


def test_a_tree_has_the_value_of_every_step(server):
    (tree,) = server.post("solve", numbers="8 3 = 8/3", trees=True).json["trees"]
    leaves = [{"value": "8", "text": "8"}, {"value": "3", "text": "3"}]
    assert tree == {"value": "8/3", "operator": "divide", "operands": leaves}


def test_the_certificate_verifies(server, tmp_path):
    file = tmp_path / "certificate.json"
    file.write_bytes(server.post("certificate", numbers="1 1 1 1 = 24").body)
    assert fourops.verify(file).message.startswith("no expression over 1 1 1 1 makes 24")
    solvable = server.post("certificate", numbers="4 6 = 24")
    assert solvable.status == 422
    assert "4*6 is a solution" in solvable.json["message"]


def test_the_theorem_is_the_one_that_prove_writes(server, tmp_path, monkeypatch):
    monkeypatch.setattr("fourops.proof.theorem.has_coq", lambda: False)
    fourops.prove("1 1 1 1 = 24", use="any", backend="search", theorem=(file := tmp_path / "a.v"))
    reply = server.post("theorem", numbers="1 1 1 1 = 24", use="any")
    assert (reply.body, reply.headers["Content-Type"][:10]) == (file.read_bytes(), "text/plain")
    for keywords, words in [
        ({"numbers": "4 6 = 24"}, "4*6 is a solution"),
        ({"numbers": ENDLESS, "concat": True}, "cannot state these rules: concat"),
    ]:
        refused = server.post("theorem", **keywords)
        assert (refused.status, words in refused.json["message"]) == (422, True)


def test_a_sheets_title_stays_text(server):
    reply = server.post("sheet", game="24", n=1, title="<b>5C</b>")
    assert reply.headers["Content-Type"].startswith("text/html")
    assert b"&lt;b&gt;5C" in reply.body


def test_running_out_is_no_verdict(server):
    assert server.post("solve", numbers=ENDLESS, timeout=0.1).json["status"] == "unknown"
    unfinished = server.post("certificate", numbers=ENDLESS, timeout=0.1)
    assert unfinished.status == 504
    assert "out of time" in unfinished.json["message"]


def test_each_back_end_is_reported_before_the_comparison(server):
    body = json.dumps({"numbers": "1 2 3 = 7", "backends": "z3,search"})
    reply = server.send("POST", "/api/compare", body, Accept="application/x-ndjson")
    *updates, last = json_lines(reply.body.decode())
    assert {update["finished"]["backend"] for update in updates} == {"z3", "search"}
    assert last["result"]["agree"] is True


@pytest.mark.parametrize(
    ("keywords", "field", "words"),
    [
        ({"numbers": "1 z", "target": 3}, "numbers", "'z' is not a number"),
        ({"numbers": [1, {}]}, "numbers", "give a whole number"),
        ({"numbers": [1] * 21, "target": 3}, "numbers", "at most 20"),
        ({"numbers": "1 2", "target": "many"}, "target", "is not a target"),
        ({"numbers": "1 2 = many"}, "numbers", "is not a target"),
        ({"numbers": "1,5 2 3"}, "numbers", "one number or two"),
        ({"numbers": "1 2 3", "require": 7}, "require", "not among the numbers"),
        ({"numbers": "1 2 3", "hint": 1, "all": True}, "hint", "keeps the solution back"),
        ({"numbers": "1"}, "target", "there is no target"),
        ({"numbers": "1 2 3", "ops": "%"}, "ops", "ops cannot be '%'"),
        ({"numbers": "1 2 3", "steps": "odd"}, "steps", "choose from"),
        ({"numbers": "1 2 3", "all": "yes"}, "all", "true or false"),
        ({"numbers": "1 2 3", "limit": 0}, "limit", "from 1"),
        ({"numbers": "1 2 3", "game": "chess"}, "game", "choose from"),
        ({"numbers": "1 2 3", "rules": {"colour": 1}}, "rules", "takes no 'colour'"),
        ({"numbers": "1 2 3", "timeout": float("nan")}, "timeout", "timeout cannot be"),
        ({"numbers": "1 2 3", "backend": "z3:hue=red"}, "backend", "has no option 'hue'"),
    ],
)
def test_bad_input_names_its_field(server, keywords, field, words):
    reply = server.post("solve", **keywords)
    assert (reply.status, reply.json["field"]) == (422, field)
    assert words in reply.json["message"]


@pytest.mark.parametrize("body", [b"{", b"[1]", b"", b"\xff", b"[" * 100_000, b"9" * 5000], ids=len)
def test_a_body_that_is_no_json_object_is_refused(server, body):
    reply = server.send("POST", "/api/solve", body)
    assert reply.status in (400, 422)
    assert reply.json["message"]


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("solve", '{"numbers": [3, 8], "target": 24.000000000000000001}'),
        ("solve", '{"numbers": [3, 3], "target": 1e-400}'),
        ("solve", '{"numbers": [3.00000000000000001, 8], "target": 24}'),
        ("certificate", '{"numbers": [1, 1, 1], "targets": "1..5"}'),
    ],
)
def test_no_other_question_is_answered_than_was_written(server, command, body):
    reply = server.send("POST", f"/api/{command}", body)
    assert (reply.status, reply.json["field"] in body) == (422, True)


@pytest.mark.parametrize(
    "line", ["6: 1 2 3", "1?2?3 = 6", "[1158] = 10", "-1/2 4 = 2", "1□2□3□4□5□6□7□8□9＝100"]
)
def test_the_hand_of_a_reading_is_the_same_puzzle_with_any_target(server, line):
    first = server.post("read", numbers=line, strict=True).json
    again = server.post("read", numbers=first["hand"], target="7", strict=True).json
    assert again == first | {"target": "7"}
