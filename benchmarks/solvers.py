"""Measures z3 and CP-SAT beside a baseline, checks every answer, and prints Markdown."""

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

SECTIONS = ["six", "seven", "countdown", "small", "exports", "textbook", "auto", "ablation"]
WORKLOADS = str(Path(__file__).with_name("solver_workloads.py"))
SUITE = Path(__file__).with_name("four-to-six.txt")
TILES = [*range(1, 11), *range(1, 11), 25, 50, 75, 100]
NONE = "no solution"
SIX = {
    "solve 2 3 5 7 9 10 = 9973": NONE,
    "count 1 2 3 4 5 6 = 100": "295 solutions",
    "solve 25 50 75 100 3 6 = 962 --game countdown": NONE,
}
SEVEN = {
    "solve 2 3 5 7 9 10 11 = 99991": NONE,
    "solve 2 3 5 7 9 10 11 = 99991 --game countdown": NONE,
    "solve 1 2 3 4 5 6 7 = 100": "solved",
}
VARIANTS = ["", ":symmetry=off", ":lemmas=off", ":model=steps"]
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
            z3, old = self._jobs(
                ["-m", "fourops", *shlex.split(arguments), "--backend", "z3", "--timeout", "0"],
                expected,
            )
            cpsat = self._command(f"{arguments} --backend cpsat", expected)
            measure([old, z3, cpsat], self.options.repeats)
            if old:
                report(f"baseline, z3: `{arguments}`", old)
            speed = f"{old.seconds / z3.seconds:.1f} times the baseline's speed" if old else ""
            report(f"z3: `{arguments}`", z3, speed)
            report(f"CP-SAT: `{arguments}`", cpsat)

    def seven(self) -> None:
        for arguments, expected in SEVEN.items():
            for backend in ("z3", "cpsat"):
                job = self._command(f"{arguments} --backend {backend}", expected)
                measure([job], self.options.repeats)
                report(f"{backend}: `{arguments}`", job)

    def countdown(self) -> None:
        def deal(chance: random.Random) -> tuple[list[int], int]:
            return chance.sample(TILES, 6), chance.randint(100, 999)

        cases = seeded_cases(deal, 40, 10, game="countdown")
        work = "50 Countdown rounds, 10 of them unsolvable"
        self._decide(work, cases, "z3", self.options.baseline_timeout)
        self._decide(work, cases, "cpsat", None)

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
                ours, old = self._jobs([WORKLOADS, "export", str(self.suite), to], "checked")
                # The baseline has no DIMACS, and its SMT-LIB can take minutes for one hand.
                old = old if (to, kind) == ("cpsat", "unsolvable") else None
                measure([old, ours], 1)
                assert ours.printed == 50
                work = f"{to} exports of 50 {kind} hands of 2 to 5 numbers, on {solver}"
                if old:
                    report(f"baseline: {work}", old, f"{old.printed:.0f} {verdict}")
                report(work, ours, f"{ours.printed:.0f} {verdict}")

    def textbook(self) -> None:
        baseline = Job([sys.executable, WORKLOADS, "textbook", *"23579", "997"], "unsat")
        ours = self._command("solve 2 3 5 7 9 = 997 --backend z3", NONE)
        measure([baseline, ours], self.options.repeats)
        report("baseline: textbook z3 formula, refute 2 3 5 7 9 = 997", baseline)
        speed = f"{baseline.seconds / ours.seconds:.0f} times the baseline's speed"
        report("z3, the same", ours, speed)

    def auto(self) -> None:
        cases = [case_of(*asked, **options) for *asked, options in AT_THE_THRESHOLDS]
        self._decide(f"{len(cases)} puzzles at its thresholds", cases, "auto", None)

    def ablation(self) -> None:
        """Last, because it prints a table of its own."""
        names = [solver + variant for solver in ("z3", "cpsat") for variant in VARIANTS]
        study = fourops.compare(
            file=SUITE,
            backends=[*names, "search"],
            timeout=5,
            jobs=1,
            repeat=self.options.repeats,
            plot=self.options.plot,
        )
        assert study.disagreed == 0
        print(f"\n| back end | decided of {study.puzzles} | median s | longest s | PAR-2 s |")
        print("| --- | ---: | ---: | ---: | ---: |")
        for each in study.backends:
            times = each.median_seconds, each.longest_seconds, each.par2
            cells = " | ".join(f"{seconds:.3f}" for seconds in times)
            print(f"| `{each.backend}` | {each.solved + each.unsolvable} | {cells} |")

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
    parser.add_argument("--plot", metavar="FILE", help="where `ablation` draws its cactus plot")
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
