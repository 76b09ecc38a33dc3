"""Baselines and in-process loops, each run as a process of its own by `run.py`."""

import json
import random
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

Round = tuple[list[int], int]
COUNTDOWN_TILES = [*range(1, 11), *range(1, 11), 25, 50, 75, 100]


def eval_komachi() -> None:
    """The usual script: every one of the 5^8 lines through `eval`."""
    found = 0
    for signs in product(["", "+", "-", "*", "/"], repeat=8):
        line = "".join(digit + sign for digit, sign in zip("123456789", (*signs, ""), strict=True))
        found += abs(eval(line) - 100) < 1e-9
    print(found, "solutions")


def textbook_z3(*words: str) -> None:
    """One formula of selector Booleans and Reals, with no symmetry breaking and no lemmas."""
    import z3

    *numbers, target = map(int, words)
    solver = z3.SimpleSolver()
    operands = [z3.RealVal(number) for number in numbers]
    uses: list[list[z3.BoolRef]] = [[] for _ in range(2 * len(numbers) - 2)]

    def exactly_one(choices: list[z3.BoolRef]) -> None:
        solver.add(z3.PbEq([(choice, 1) for choice in choices], 1))

    for step in range(len(numbers) - 1):
        left, right, value = z3.Reals(f"left{step} right{step} value{step}")
        for side in (left, right):
            picks = [z3.Bool(f"{side}_is_{index}") for index in range(len(operands))]
            exactly_one(picks)
            for pick, operand, used in zip(picks, operands, uses, strict=False):
                solver.add(z3.Implies(pick, side == operand))
                used.append(pick)
        facts = [value == left + right, value == left - right, value == left * right]
        facts.append(z3.And(right != 0, value * right == left))
        operators = [z3.Bool(f"step{step}_operator{index}") for index in range(4)]
        exactly_one(operators)
        solver.add([z3.Implies(*pair) for pair in zip(operators, facts, strict=True)])
        operands.append(value)
    for used in uses:
        exactly_one(used)
    solver.add(operands[-1] == target)
    print(solver.check())


def closest_by_solve() -> None:
    """Rounds a second, with the import of fourops and the loading of its kernels counted."""
    rounds = _random_rounds()
    started = time.perf_counter()
    import fourops

    answers = []
    for tiles, target in rounds:
        closest = fourops.solve(tiles, target, game="countdown", closest=True).closest
        answers.append((closest.solution, closest.value.numerator))
    _check_rounds(rounds, answers, time.perf_counter() - started)


def closest_by_batch() -> None:
    """The same from a file to a file, still in this one process."""
    rounds = _random_rounds()
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "rounds.jsonl"), Path(folder, "answers.jsonl")
        rows = (json.dumps({"nums": tiles, "target": target}) for tiles, target in rounds)
        source.write_text("\n".join(rows))
        started = time.perf_counter()
        import fourops

        fourops.batch(source, output=output, game="countdown", closest=True, jobs=1)
        seconds = time.perf_counter() - started
        found = [json.loads(line)["closest"] for line in output.read_text().splitlines()]
    _check_rounds(rounds, [(each["solution"], int(each["value"])) for each in found], seconds)


def _random_rounds() -> list[Round]:
    chance = random.Random(1)
    return [(chance.sample(COUNTDOWN_TILES, 6), chance.randint(100, 999)) for _ in range(100_000)]


def _check_rounds(rounds: list[Round], answers: list[tuple[str, int]], seconds: float) -> None:
    """Every answer against the rules, and the first misses against the hand's whole table."""
    import fourops

    for index, ((tiles, target), (text, value)) in enumerate(zip(rounds, answers, strict=True)):
        assert fourops.check(text, tiles, value, game="countdown").correct
        if value != target and index < 500:
            made = fourops.reach(tiles, game="countdown").values
            assert abs(value - target) == min(abs(other - target) for other in made)
    print("checked", len(rounds) / seconds)


def grade_answers() -> None:
    """Answers a second, half of them wrong."""
    import fourops

    chance = random.Random(1)
    cases = []
    for index in range(100_000):
        a, b, c, d = numbers = chance.sample(range(1, 100), 4)
        cases.append((f"({a} + {b}) * {c} - {d}", numbers, (a + b) * c - d + index % 2))
    started = time.perf_counter()
    verdicts = [fourops.check(*case).correct for case in cases]
    seconds = time.perf_counter() - started
    assert verdicts == [True, False] * (len(cases) // 2)
    print("checked", len(cases) / seconds)


def auto_thresholds() -> None:
    """The longest time of a solver, imported already, on puzzles at the thresholds of `auto`."""
    import fourops

    puzzles = [
        (fourops.solve, "2 3 5 7 9 = 997", {}),
        (fourops.solve, "2 3 5 7 9 = 997", {"steps": "integer"}),
        (fourops.solve, "2 3 5 7 9 = 997", {"brackets": False}),
        (fourops.solve, "2 3 5 7 = 997", {"game": "countdown", "negation": True}),
        (fourops.solve, "2 3 5 7 = 9973", {"concat": True}),
        (fourops.solve, "0 0 0 7 = 10", {}),
        (fourops.solve, "2 3 5 7 9 10 = 9973", {"order": "fixed"}),
        (fourops.count, "1 2 3 4 = 10", {"distinct": "written"}),
        (fourops.count, "0 1 1 9 = 10", {}),
        (fourops.count, "1 2 3 4 5 = 10", {"order": "fixed"}),
        (fourops.count, "123456789 = 0", {"game": "komachi", "negation": True}),
    ]
    for solver in ("z3", "cpsat"):
        fourops.solve("1 2 3", backend=solver)
    seconds = []
    for ask, puzzle, options in puzzles:
        ours, witness = ask(puzzle, **options), ask(puzzle, backend="search", **options)
        assert ours.backend != "search"
        assert (ours.status, ours.count) == (witness.status, witness.count)
        seconds.append(ours.seconds)
    print("checked", max(seconds))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
