"""What `solvers.py` runs as processes of their own. A baseline's interpreter can run them too."""

import json
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path


def textbook(*words: str) -> None:
    """One-hot choices and Reals in one SimpleSolver. A step picks a pair and one of six results."""
    import z3

    *numbers, target = map(int, words)
    solver = z3.SimpleSolver()
    operands = [z3.RealVal(number) for number in numbers]
    uses: list[list[z3.BoolRef]] = [[] for _ in range(2 * len(numbers) - 2)]

    def exactly_one(choices: list[z3.BoolRef]) -> None:
        solver.add(z3.Or(choices))
        solver.add([z3.Or(z3.Not(a), z3.Not(b)) for a, b in combinations(choices, 2)])

    for step in range(len(numbers) - 1):
        left, right, value = z3.Reals(f"left{step} right{step} value{step}")
        sides = []
        for side in (left, right):
            sides.append(picks := [z3.Bool(f"{side}_is_{i}") for i in range(len(operands))])
            exactly_one(picks)
            for pick, operand, used in zip(picks, operands, uses, strict=False):
                solver.add(z3.Implies(pick, side == operand))
                used.append(pick)
        for i, pick in enumerate(sides[0]):
            solver.add([z3.Or(z3.Not(pick), z3.Not(other)) for other in sides[1][: i + 1]])
        facts = [value == left + right, value == left - right, value == left * right]
        facts += z3.And(right != 0, value * right == left), value == right - left
        facts.append(z3.And(left != 0, value * left == right))
        operators = [z3.Bool(f"step{step}_operator{index}") for index in range(len(facts))]
        exactly_one(operators)
        solver.add([z3.Implies(*pair) for pair in zip(operators, facts, strict=True)])
        operands.append(value)
    for used in uses:
        exactly_one(used)
    solver.add(operands[-1] == target)
    print(solver.check())


def every_line() -> None:
    """Komachi as a first program would do it. Floats need a tolerance."""
    found = 0
    for signs in product(("+", "-", "*", "/", ""), repeat=8):
        line = "1{}2{}3{}4{}5{}6{}7{}8{}9".format(*signs)
        if abs(eval(line) - 100) < 1e-9:
            print(line)
            found += 1
    print(found, "solutions")


def decide(suite: str, backend: str, timeout: str) -> None:
    """Runs each case on a warm back end, and prints the seconds of each, or null if undecided."""
    import fourops

    for warm in ("z3", "cpsat") if backend == "auto" else (backend,):
        fourops.solve("1 2 3", backend=warm)
    times = []
    for case in json.loads(Path(suite).read_text()):
        ask = fourops.solve if case["count"] is None else fourops.count
        result = ask(case["puzzle"], backend=backend, timeout=float(timeout), **case["options"])
        assert result.backend != "search", case
        if result.complete:
            assert (result.status, result.count) == (case["status"], case["count"]), case
        stated, rules = (result.numbers, result.target), result.rules.as_dict()
        assert all(fourops.check(each, *stated, **rules).correct for each in result.solutions)
        times.append(result.seconds if result.complete else None)
    print("checked", json.dumps(times))


def export(suite: str, to: str) -> None:
    """Prints how many exports an outside solver decides as search decides their puzzles."""
    import fourops

    alike = 0
    for case in json.loads(Path(suite).read_text()):
        is_satisfiable = _is_satisfiable(fourops.export(case["puzzle"], to=to), to)
        assert is_satisfiable or case["status"] == "unsolvable", case
        alike += is_satisfiable == (case["status"] == "solved")
    print("checked", alike)


def _is_satisfiable(model: str, to: str) -> bool:
    if to == "cpsat":
        from ortools.sat.python import cp_model

        loaded, solver = cp_model.CpModel(), cp_model.CpSolver()
        assert loaded.proto.parse_text_format(model)
        return {cp_model.OPTIMAL: True, cp_model.INFEASIBLE: False}[solver.solve(loaded)]
    z3 = [Path(sys.executable).with_name("z3"), "-in"]
    command = ["cadical", "-q", "-n"] if to == "dimacs" else z3
    said = subprocess.run(command, input=model, capture_output=True, text=True).stdout.strip()
    return {"s SATISFIABLE": True, "sat": True, "s UNSATISFIABLE": False, "unsat": False}[said]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
