"""Measures the solvers beside a baseline, checks every answer, and prints Markdown."""

import argparse
import compileall
import json
import random
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from measuring import Job, measure, report

import fourops

Case = dict[str, Any]

SECTIONS = ["six", "seven", "komachi", "countdown", "small", "exports", "textbook", "lines", "auto"]
WORKLOADS = str(Path(__file__).with_name("solver_workloads.py"))
TILES = [*range(1, 11), *range(1, 11), 25, 50, 75, 100]
NONE = "no solution"
SIX = {
    "solve 2 3 5 7 9 10 = 9973": NONE,
    "count 1 2 3 4 5 6 = 100": "295 solutions",
    "solve 25 50 75 100 3 6 = 962 --game countdown": NONE,
}
SEVEN = {
    "solve 2 3 5 7 9 10 11 = 3961": NONE,
    "solve 2 3 5 7 9 10 11 = 99991 --game countdown": NONE,
    "solve 1 2 3 4 5 6 7 = 100": "solved",
}
TEXTBOOK = {
    "z3": ["2 3 5 7 = 997", "2 3 5 7 9 = 463"],
    "cpsat": ["2 3 5 7 9 = 463", "2 3 5 7 9 10 = 687"],
}
# The hardest puzzles known that `auto` still gives to a solver: (puzzle, is it a count?, options).
AT_THE_THRESHOLDS = [
    ("13 29 47 71 83 97 = 1000003", False, {}),
    ("2 3 5 7 9 10 = 9973", False, {"steps": "integer"}),
    ("2 3 5 7 9 10 = 9973", False, {"steps": "positive"}),
    ("0 0 50 70 90 = 9973", False, {}),
    ("2 3 5 7 9 10 11 13 = 999983", False, {"order": "fixed"}),
    ("2 3 5 7 9 = 997", False, {"brackets": False}),
    ("2 3 5 7 = 997", False, {"steps": "positive", "negation": True}),
    ("2 3 5 7 = 9973", False, {"concat": True}),
    ("2 3 5 7 9 = 9973", False, {"order": "fixed", "concat": True}),
    ("1 2 3 4 5 = 6", True, {}),
    ("0 1 2 3 = 0", True, {"use": "any"}),
    ("1 2 3 4 = 10", True, {"distinct": "written"}),
    ("1 2 3 4 5 6 = 10", True, {"order": "fixed"}),
    ("123456789 = 0", True, {"game": "komachi", "negation": True}),
]


def case_of(puzzle: str, is_count: bool = False, **options: Any) -> Case:
    """The puzzle with the right answer, which search gives."""
    result = (fourops.count if is_count else fourops.solve)(puzzle, backend="search", **options)
    assert result.complete
    return {"puzzle": puzzle, "options": options, "status": result.status, "count": result.count}


def seeded_cases(
    deal: Callable[[random.Random], tuple[list[int], int]],
    solved: int,
    unsolvable: int,
    **options: Any,
) -> list[Case]:
    chance, cases = random.Random(1), []
    wanted = {"solved": solved, "unsolvable": unsolvable}
    while any(wanted.values()):
        numbers, target = deal(chance)
        case = case_of(f"{' '.join(map(str, numbers))} = {target}", **options)
        if wanted[case["status"]]:
            wanted[case["status"]] -= 1
            cases.append(case)
    return cases


def cards(least: int, *sizes: int) -> Callable[[random.Random], tuple[list[int], int]]:
    def deal(chance: random.Random) -> tuple[list[int], int]:
        hand = [chance.randint(least, 13) for _ in range(chance.choice(sizes))]
        return hand, chance.randint(0, 300)

    return deal


class Benchmarks:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.suite = folder / "suite.json"

    def six(self) -> None:
        for arguments, expected in SIX.items():
            self._side_by_side(arguments, expected)

    def seven(self) -> None:
        for arguments, expected in SEVEN.items():
            self._side_by_side(arguments, expected)

    def komachi(self) -> None:
        """A baseline that does not finish says how far it got."""
        self._side_by_side("count --game komachi --brackets", "3366 solutions", " solutions")

    def countdown(self) -> None:
        def deal(chance: random.Random) -> tuple[list[int], int]:
            return chance.sample(TILES, 6), chance.randint(100, 999)

        cases = seeded_cases(deal, 40, 10, game="countdown")
        work = "50 Countdown rounds, 10 of them unsolvable"
        self._decide(work, cases, "z3", self.options.baseline_timeout)
        self._decide(work, cases, "cpsat", self.options.baseline_timeout)

    def small(self) -> None:
        for size in (4, 5):
            for verb, is_count in (("solve", False), ("count", True)):
                cases = seeded_cases(cards(1, size), 12, 4, is_count=is_count)
                work = f"{verb} 16 hands of {size} numbers, 4 of them unsolvable"
                for backend in ("z3", "cpsat"):
                    self._decide(work, cases, backend, self.options.baseline_timeout)

    def exports(self) -> None:
        for kind, counts, verdict in (
            ("unsolvable", (0, 50), "refuted"),
            ("solvable", (50, 0), "satisfiable"),
        ):
            self.suite.write_text(json.dumps(seeded_cases(cards(0, 2, 3, 4, 5), *counts)))
            for to, solver in (("dimacs", "CaDiCaL"), ("cpsat", "CP-SAT"), ("smt2", "z3")):
                ours, _ = self._jobs([WORKLOADS, "export", str(self.suite), to], "checked")
                ours.run()
                assert ours.printed == 50
                work = f"{to} exports of 50 {kind} hands of 2 to 5 numbers, on {solver}"
                report(work, ours, f"{ours.printed:.0f} {verdict}")

    def textbook(self) -> None:
        """On z3, beside a plain formula with no symmetry breaking but the order of a pair."""
        for solver, puzzles in TEXTBOOK.items():
            for puzzle in puzzles:
                backend = f"{solver}:model=textbook"
                ours = self._command(f"solve {puzzle} --backend {backend} --timeout 0", NONE)
                words = puzzle.replace("=", "").split()
                plain = Job([sys.executable, WORKLOADS, "textbook", *words], "unsat")
                measure([plain if solver == "z3" else None, ours], self.options.repeats)
                if plain.times:
                    report(f"a plain z3 formula: refute {puzzle}", plain)
                report(f"`{backend}`: refute {puzzle}", ours)

    def lines(self) -> None:
        """Komachi's 101 lines with one choice for each gap, beside trying every line."""
        plain = Job([sys.executable, WORKLOADS, "every_line"], "101 solutions")
        jobs = {"plain `eval` over all 5^8 lines": plain}
        for backend in ("cpsat", "cpsat:model=textbook", "z3:model=textbook"):
            arguments = f"solve --game komachi --all --backend {backend} --timeout 0"
            jobs[f"`{backend}`"] = self._command(arguments, "101 solutions")
        measure([*jobs.values()], self.options.repeats)
        for who, job in jobs.items():
            report(
                f"{who}: list komachi",
                job,
                f"{job.seconds / plain.seconds:.2f} times the time of `eval`",
            )

    def auto(self) -> None:
        cases = [case_of(*asked, **options) for *asked, options in AT_THE_THRESHOLDS]
        self._decide(f"{len(cases)} puzzles at its thresholds", cases, "auto", None)

    def _side_by_side(self, arguments: str, expected: str, of_baseline: str | None = None) -> None:
        for backend in ("z3", "cpsat", "sat"):
            command = ["-m", "fourops", *shlex.split(arguments), "--backend", backend]
            ours = self._jobs([*command, "--timeout", "0"], expected)[0]
            old = self._jobs(command, of_baseline or expected)[1] if backend != "sat" else None
            measure([old, ours], self.options.repeats)
            if old:
                report(f"baseline, {backend}: `{arguments}`", old, old.outputs[0].splitlines()[-1])
            speed = f"{old.seconds / ours.seconds:.2f} times the baseline's speed" if old else ""
            report(f"{backend}: `{arguments}`", ours, speed)

    def _decide(self, work: str, cases: list[Case], backend: str, timeout: float | None) -> None:
        """With a `timeout`, beside the baseline. An undecided case counts as just that long."""
        self.suite.write_text(json.dumps(cases))
        limit = timeout or 60
        arguments = [WORKLOADS, "decide", str(self.suite), backend, str(limit)]
        ours, old = self._jobs(arguments, "checked")
        old = old if timeout else None
        measure([old, ours], self.options.repeats)
        totals = []
        for who, job in (("baseline, ", old), ("", ours)):
            if job:
                runs = [json.loads(output.partition("checked")[2]) for output in job.outputs]
                times = [median(t or limit for t in each) for each in zip(*runs, strict=True)]
                totals.append(sum(times))
                decided = sum(seconds < limit for seconds in times)
                verdict = f"{decided} decided in {sum(times):.2f} s, the longest {max(times):.2f} s"
                if len(totals) == 2:
                    verdict += f"; {totals[1] / totals[0]:.2f} of the baseline's total"
                report(f"{who}{backend}: {work}", job, verdict)

    def _command(self, arguments: str, expected: str) -> Job:
        return self._jobs(["-m", "fourops", *shlex.split(arguments)], expected)[0]

    def _jobs(self, arguments: list[str], expected: str) -> tuple[Job, Job | None]:
        """Ours and the baseline's, which -I keeps from importing this checkout."""
        baseline = self.options.baseline
        old = Job([baseline, "-I", *arguments], expected) if baseline else None
        return Job([sys.executable, *arguments], expected), old


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {' '.join(SECTIONS)}")
    parser.add_argument("--baseline", metavar="PYTHON", help="an interpreter that has the baseline")
    parser.add_argument(
        "--baseline-timeout",
        type=float,
        default=15,
        help="for each puzzle of a suite (default: 15)",
    )
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(fourops.__file__).parent, quiet=1)
    print("| work | seconds | peak MiB | result |\n| --- | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(options, Path(folder))
        for section in sorted(options.sections or SECTIONS, key=SECTIONS.index):
            getattr(benchmarks, section)()


if __name__ == "__main__":
    main()
