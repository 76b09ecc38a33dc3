"""Exports, held to outside solvers, and `decode`."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from solvers import OUTSIDE, cadical, cpsat, require_program, z3_program
from support import ROOT, cli, json_lines, slow

import fourops
from fourops.backends import Support

EXPORTED = [
    ("3 3 8 8 24", {}),
    ("1 1 1 1 24", {}),
    ("1 1 24", {}),
    ("1 0 10", {}),
    ("0 0 0 7 10", {}),
    ("7 7", {}),
    ("7 8", {}),
    ("7 2 7/2", {"steps": "integer"}),
    ("7 2 2 7", {"steps": "integer", "ops": "*/"}),
    ("2 3 7 -5", {"steps": "positive", "use": "any"}),
    ("1 2 3 -36", {"concat": True, "negation": True, "order": "fixed", "brackets": False}),
    ("1 2 3 50", {"concat": True, "order": "fixed", "brackets": False}),
    ("1 3 = 3333333333333333/10000000000000000", {"order": "fixed", "brackets": False}),
]


def second_opinion(puzzle, to, **options):
    answer = OUTSIDE[to](fourops.export(puzzle, to=to, **options))
    return fourops.decode(answer, puzzle, **options)


@pytest.mark.parametrize("backend", ["auto", slow("z3:model=steps"), slow("cpsat:lemmas=off")])
@pytest.mark.parametrize("to", OUTSIDE)
def test_an_outside_solver_decides_the_export_the_same_way(to, backend):
    for puzzle, rules in EXPORTED:
        decoded = second_opinion(puzzle, to, backend=backend, **rules)
        if fourops.solve(puzzle, backend="search", **rules).status == "solved":
            assert decoded.status == "solved", puzzle
            assert fourops.check(decoded.expression, puzzle, **rules).correct
        else:
            assert decoded.status == "unsatisfiable", puzzle


def seeded_puzzles(status, wanted):
    chance = random.Random(10)
    while wanted:
        numbers = [chance.choice([0, *range(14)]) for _ in range(2 + wanted % 4)]
        puzzle = f"{' '.join(map(str, numbers))} = {chance.randint(0, 300)}"
        if fourops.solve(puzzle, backend="search").status == status:
            wanted -= 1
            yield puzzle


@pytest.mark.parametrize("wanted", [2, slow(50)])
@pytest.mark.parametrize("to", OUTSIDE)
def test_seeded_hands_of_two_to_five_numbers(to, wanted):
    for puzzle in seeded_puzzles("unsolvable", wanted):
        assert second_opinion(puzzle, to).status == "unsatisfiable", puzzle
    for puzzle in seeded_puzzles("solved", wanted):
        assert second_opinion(puzzle, to).status in ("solved", "near_miss"), puzzle


def test_the_lemmas_alone_refute_an_smt_export():
    def without_reals(backend):
        lines = fourops.export("3 3 4 5 6 220", backend=backend).splitlines()
        return "\n".join(x for x in lines if not re.search(r"_(value|low|high)\b|\d\.0", x))

    assert z3_program(without_reals("z3")).startswith("unsat")
    assert z3_program(without_reals("z3:lemmas=off")).startswith("sat")


def projected_count(dimacs):
    import pyganak

    counter, lines = pyganak.Counter(), [line.split() for line in dimacs.splitlines()]
    counter.new_vars(next(int(words[2]) for words in lines if words[0] == "p"))
    counter.add_clauses([list(map(int, words[:-1])) for words in lines if words[0] not in "cp"])
    (shown,) = (words[3:-1] for words in lines if words[:3] == ["c", "p", "show"])
    counter.set_sampling_set(list(map(int, shown)))
    return counter.count()


@pytest.mark.parametrize(
    ("puzzle", "options"),
    [
        slow("2 2 3 3 4 24", {}),
        ("2 2 3 3 12", {}),
        ("1 1 1 1 24", {}),
        ("0 0 1 0", {"backend": "z3:model=steps:symmetry=off", "use": "any"}),
        ("1 1 2 2", {"order": "fixed", "use": "any", "concat": True, "negation": True}),
        slow("1 4 3", {"unary": "sqrt,factorial,minus", "ops": "+-^"}),
        ("1 11 = 111", {"use": "repeat", "concat": True, "length": "1..3"}),
    ],
)
def test_a_model_counter_counts_the_written_solutions(puzzle, options):
    model = fourops.export(puzzle, distinct="written", **options)
    right = fourops.count(puzzle, distinct="written", **options | {"backend": "search"}).count
    assert projected_count(model) == right
    decoded = fourops.decode(cadical(model), puzzle, distinct="written", **options)
    assert decoded.status == ("solved" if right else "unsatisfiable")


def test_an_export_for_counting_fails_rather_than_miscounts(monkeypatch):
    def out_of_time(*_):
        raise fourops.UnfinishedError("out of time", "time")

    with pytest.raises(fourops.InputError, match='to="dimacs"'):
        fourops.export("1 2 3", to="smt2", distinct="written")
    monkeypatch.setattr("fourops.backends.z3_stages.TreeSolver.propose", out_of_time)
    with pytest.raises(fourops.UnfinishedError, match="a count of the models would be wrong"):
        fourops.export("1 2 3", distinct="written")


@pytest.mark.parametrize("to", OUTSIDE)
def test_the_header_warns_against_counting_and_against_more_constraints(to):
    model = fourops.export("1 2 3", to=to)
    assert "not solutions one for one" in model
    assert "symmetry=off" in model
    assert "symmetry=off" not in fourops.export("1 2 3", to=to, backend="z3:symmetry=off")


def test_no_comment_follows_the_p_line():
    header, clauses = fourops.export("1 0 10", to="dimacs", backend="z3:lemmas=off").split("\np ")
    assert ("near miss" in header, "\nc" in clauses) == (True, False)


def test_a_blocked_near_miss_is_named_and_is_what_refutes():
    model = fourops.export("1 0 10", to="dimacs", backend="z3:lemmas=off")
    assert "c near miss 1/0: 1/0 divides by zero\n" in model
    assert "c near miss 0+1: it makes 1, not 10\n" in model
    removed = model.count("c near miss")
    relaxed = "".join(model.splitlines(keepends=True)[:-removed])
    relaxed = re.sub(r"(p cnf \d+) (\d+)", lambda m: f"{m[1]} {int(m[2]) - removed}", relaxed)
    done = cli("decode - 1 0 10 --json", input=cadical(relaxed))
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["status"]) == (3, "near_miss")
    assert record["reason"] in ("wrong_value", "division_by_zero")


@pytest.mark.parametrize(("target", "status"), [(100, "solved"), (211, "unsatisfiable")])
def test_the_cpsat_export_of_a_line_is_its_term_model(target, status):
    puzzle = f"--game komachi --ops +- --target {target}"
    text = cli("export --to cpsat", puzzle).stdout
    assert "# A relaxation" in text
    assert "term_1_to_3" in text
    done = cli("decode - --json", puzzle, input=cpsat(text))
    assert (done.returncode, json_lines(done.stdout)[0]["status"]) == (status != "solved", status)


@pytest.fixture
def no_time_to_hunt(monkeypatch):
    def out_of_time(_):
        raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.backends.z3_stages.TreeSolver.propose", out_of_time)
    monkeypatch.setattr("fourops.backends.cpsat_backend.CpSatSession.next_model", out_of_time)


@pytest.mark.parametrize(
    ("puzzle", "options"),
    [
        ("2 3 7 9 = 99991/97", {"to": "dimacs", "game": "four-fours"}),
        ("1 0 10", {"to": "cpsat"}),
        ("1 2 3 = 50", {"to": "cpsat", "game": "komachi"}),
    ],
)
def test_an_export_that_may_be_wrongly_satisfiable_must_be_asked_for(
    no_time_to_hunt, puzzle, options
):
    with pytest.raises(fourops.UnfinishedError, match="relaxed=True") as refusal:
        fourops.export(puzzle, **options)
    assert refusal.value.stopped_by == "time"
    model = fourops.export(puzzle, relaxed=True, **options)
    assert "relaxed: it may be satisfiable even if the puzzle has no solution" in model


def test_the_export_of_a_solvable_puzzle_needs_no_whole_hunt(no_time_to_hunt):
    model = fourops.export("3 3 8 8 24", to="dimacs")
    assert ("Others may be left" in model, "relaxed" in model) == (True, False)


def test_the_command_takes_relaxed_but_not_for_counting():
    assert "every model is a solution" in cli("export 1 0 10 --to dimacs --relaxed").stdout
    done = cli("export 1 0 10 --distinct written --relaxed")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_near_miss_is_never_a_no():
    answer = cadical(fourops.export(game="four-fours", target=1, to="dimacs"))
    done = cli("decode - --game four-fours 1", input=answer)
    assert (done.returncode, "near miss" in done.stdout) in ((0, False), (3, True))
    near_miss = fourops.decode(cadical(fourops.export("3 3 8 8 24", to="dimacs")), "3 3 8 8 25")
    with pytest.raises(fourops.UnfinishedError, match="near miss"):
        bool(near_miss)
    assert not fourops.decode("unsat", "1 1 24")


def test_only_the_solvers_export():
    with pytest.raises(fourops.UnsupportedError, match="search has no model"):
        fourops.export("1 2 3", backend="search")


def test_export_and_decode_decline_what_the_encoders_do_not_list(monkeypatch):
    monkeypatch.setattr("fourops.frontend.export.SUPPORT", Support("+-"))
    with pytest.raises(fourops.UnsupportedError, match=r"the operator \*"):
        fourops.export("1 2 3")
    with pytest.raises(fourops.UnsupportedError, match=r"the operator \*"):
        fourops.decode("unsat", "1 2 3")


def test_decode_reads_the_answers_of_other_programs(tmp_path):
    puzzle = "3 3 8 8 24"
    competition = cadical(fourops.export(puzzle, to="dimacs"))
    values = " ".join(line[2:] for line in competition.splitlines() if line.startswith("v "))
    smt = z3_program(fourops.export(puzzle))
    for answer in (competition.replace("\n", "\r\n"), f"SAT\n{values}\n", values, smt):
        assert fourops.decode(answer, puzzle).expression == "8/(3-8/3)"
    (path := tmp_path / "answer.txt").write_text(competition, "utf-16")
    done = cli("decode", path, puzzle)
    assert (done.returncode, done.stdout) == (0, "3 3 8 8 -> 24\n8/(3-8/3) = 24\n")
    assert fourops.decode(path, "3 3 8 8 25").status == "near_miss"
    for other in ({"backend": "z3:model=steps"}, {"use": "any"}):
        with pytest.raises(fourops.InputError, match="does not fit"):
            fourops.decode(path, puzzle, **other)


@pytest.mark.parametrize(
    ("answer", "code", "said"),
    [
        ("s UNSATISFIABLE\n", 1, "has not checked"),
        ('unsat\n(error "model is not available")\n', 1, "unsatisfiable"),
        ("status: INFEASIBLE\n", 1, "unsatisfiable"),
        ("c UNKNOWN\n", 3, "no verdict"),
        ("timeout\n", 3, "no verdict"),
        ("", 2, "neither a verdict nor a model"),
        ("sat\n", 2, "no values"),
        ("sat\nunsat\n", 2, "different verdicts"),
        ("p cnf 1 1\n1 0\n", 2, "a model to solve"),
        ("s SATISFIABLE\nv 1 -2 0\n", 2, "does not fit"),
        ("status: OPTIMAL\nsolution: [7, 7]\n", 2, "does not fit"),
    ],
)
def test_decode_without_a_solution(answer, code, said):
    done = cli("decode - 3 3 8 8 24", input=answer)
    assert done.returncode == code
    assert said in done.stdout + done.stderr


@pytest.mark.slow
def test_the_manuals_second_opinion(tmp_path):
    """Each line of the script must print what the comment after it says."""
    require_program("cadical")
    require_program("cvc5")
    pages = "".join(
        (ROOT / "docs" / name).read_text("utf-8") for name in ("proofs.md", "backends.md")
    )
    scripts = [text for text in re.findall(r"```sh\n(.*?)```", pages, re.S) if "--file" not in text]
    lines = [line for script in scripts if "cadical" in script for line in script.splitlines()]
    assert any("--check" in line for line in lines)
    define = f'fourops() {{ "{Path(sys.executable)}" -m fourops "$@"; }}; '
    for line in lines:
        done = subprocess.run(
            ["bash", "-c", define + line], cwd=tmp_path, capture_output=True, text=True
        )
        assert not done.stderr, line
        assert line.partition("  # ")[2] in done.stdout, line
    assert (tmp_path / "proof.drat").read_text().splitlines()[-1] == "0"
