"""Runs the benchmarks beside their baselines, checks every answer, and prints a Markdown table."""

import argparse
import compileall
import json
import random
import shlex
import sys
import tempfile
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from measuring import Job, fourops, measure, report, workload

NONE = "no solution"
EIGHT = "2 3 5 7 9 10 11 13 = 999983"
PEERS = {
    "countdown": "all of Countdown",
    "refute": f"refute {EIGHT}, fractions allowed",
    "refute-countdown": f"refute {EIGHT}, Countdown rules",
    "list": "list the distinct solutions of 1 2 3 4 5 6 7 = 100",
}
SECTIONS = ["z3", "komachi", "auto", "startup", "countdown", "refute", "listing", "growth"]
SECTIONS += ["closest", "certificate", "check", "batch"]


class Benchmarks:
    def __init__(self, peers: dict[str, str], repeats: int, folder: Path) -> None:
        self.peers = {name: Job(shlex.split(command)) for name, command in peers.items()}
        self.repeats = repeats
        self.folder = folder

    @cached_property
    def eval_baseline(self) -> Job:
        return workload("eval_komachi", expected="101 solutions")

    def z3(self) -> None:
        textbook = workload("textbook_z3", "2", "3", "5", "7", "9", "997", expected="unsat")
        five = fourops("solve 2 3 5 7 9 = 997 --backend z3", NONE)
        six = fourops("solve 2 3 5 7 9 10 = 9973 --backend z3", NONE)
        measure([textbook, five, six], self.repeats)
        report("baseline: textbook z3 formula, refute 2 3 5 7 9 = 997", textbook)
        report("z3, the same", five, speed(five, textbook, "the baseline's"))
        report("z3, refute 2 3 5 7 9 10 = 9973", six)

    def komachi(self) -> None:
        jobs = {
            name: fourops(f"count --game komachi --backend {name}", "101 solutions")
            for name in ("cpsat", "search")
        }
        measure([self.eval_baseline, *jobs.values()], self.repeats)
        report("baseline: `eval` over all 5^8 komachi lines", self.eval_baseline)
        for name, job in jobs.items():
            report(f"count komachi on {name}", job, speed(job, self.eval_baseline, "`eval`'s"))

    def auto(self) -> None:
        measure([job := workload("auto_thresholds")], self.repeats)
        report("11 puzzles at the thresholds of `auto`", job, f"the slowest {job.printed:.2f} s")

    def startup(self) -> None:
        python = Job([sys.executable, "-c", "pass"])
        tiles = "solve --game countdown 25 50 75 100"
        jobs = {
            "an ordinary Countdown round": fourops(f"{tiles} 3 6 = 531", "solved"),
            "a hard one, 952": fourops(f"{tiles} 3 6 = 952", "solved"),
            "an impossible one, 962, with `--closest`": fourops(
                f"{tiles} 3 6 = 962 --closest", "961"
            ),
        }
        twelve = fourops("solve 1 2 3 4 5 6 7 8 9 10 11 12 = 2026", "solved")
        measure([python, *jobs.values(), twelve], 3 * self.repeats)
        report("baseline: `python -c pass`", python)
        for work, job in jobs.items():
            share = job.seconds / (5 * python.seconds + 0.2)
            report(work, job, f"{share:.2f} of (5 times the baseline + 0.2 s)")
        report("1 to 12 making 2026", twelve)

    def countdown(self) -> None:
        command, right = "sweep --game countdown", "10,871,986 of 11,918,700"
        jobs = {
            "all cores": fourops(command, right),
            "one core": fourops(command, right, one_core=True),
        }
        self._beside_peer("countdown", jobs)

    def refute(self) -> None:
        eight = fourops(f"solve {EIGHT}", NONE)
        nine = fourops("solve 2 3 5 7 9 10 11 13 17 = 9999991", NONE)
        self._beside_peer("refute", {"": eight}, nine)
        ratio = f"{nine.seconds / eight.seconds:.1f} times the time for eight"
        report("refute 2 3 5 7 9 10 11 13 17 = 9999991, fractions allowed", nine, ratio)
        self._beside_peer(
            "refute-countdown", {"": fourops(f"solve {EIGHT} --game countdown", NONE)}
        )

    def listing(self) -> None:
        self._beside_peer(
            "list", {"": fourops("solve 1 2 3 4 5 6 7 = 100 --all", "5430 solutions")}
        )

    def growth(self) -> None:
        numbers = [2, 3, 5, 7, 9, 10, 11, 13, 17]
        for size, target in enumerate([97, 997, 9973, 99991, 999983, 9999991], 4):
            hand = " ".join(map(str, numbers[:size]))
            measure(
                [job := fourops(f"solve {hand} = {target} --backend search", NONE)], self.repeats
            )
            report(f"search, refute the first {size} of those numbers = {target}", job)

    def closest(self) -> None:
        jobs = {
            "a loop over `fourops.solve`": workload("closest_by_solve"),
            "`fourops.batch` in one process": workload("closest_by_batch"),
        }
        measure(list(jobs.values()), self.repeats)
        for how, job in jobs.items():
            work = f"closest for 100,000 Countdown rounds by {how}, then checking them"
            report(work, job, f"{job.printed:,.0f} rounds a second")

    def certificate(self) -> None:
        path = self.folder / "proof.json"
        prove = fourops(f"prove 2 3 5 7 9 10 11 = 99991 --certificate '{path}'", "proved")
        verify = fourops(f"verify '{path}'", "verified")
        measure([prove, verify], self.repeats)
        report("prove 2 3 5 7 9 10 11 = 99991", prove, f"{path.stat().st_size / 1e6:.2f} MB")
        report("verify that certificate", verify)

    def check(self) -> None:
        measure([job := workload("grade_answers")], self.repeats)
        report("`fourops.check` on 100,000 short answers", job, f"{job.printed:,.0f} a second")

    def batch(self) -> None:
        small, large = self._batch_job(500_000), self._batch_job(5_000_000)
        baseline = workload("eval_komachi", expected="101 solutions")
        measure([baseline, small], self.repeats)
        ratio = f"{small.seconds / baseline.seconds:.1f} times `eval`'s time"
        report("batch, 500,000 JSON Lines rows of 3 or 4 numbers", small, ratio)
        measure([large], 1)
        ratio = f"{large.seconds / small.seconds:.1f} times the time for a tenth"
        report("batch, 5,000,000 rows, run once", large, ratio)

    def _batch_job(self, rows: int) -> Job:
        """Nine rows in ten are solvable by construction, and the tenth is out of reach."""
        chance = random.Random(1)
        path = self.folder / f"{rows}.jsonl"
        with path.open("w") as file:
            for row in range(rows):
                numbers = [chance.randint(1, 99) for _ in range(chance.choice([3, 4]))]
                target, *rest = numbers
                for number in rest:
                    quotients = [] if target % number else [target // number]
                    target = chance.choice(
                        [target + number, target - number, target * number, *quotients]
                    )
                chance.shuffle(numbers)
                target = target if row % 10 else 100**4 + row
                print(json.dumps({"target": target, "nums": numbers}), file=file)
        right = f"{rows * 9 // 10:,} solved, {rows // 10:,} unsolvable, 0 unknown, 0 errors"
        return fourops(f"batch '{path}' --output '{self.folder / 'out.jsonl'}'", right)

    def _beside_peer(self, name: str, jobs: dict[str, Job], *others: Job) -> None:
        peer = self.peers.get(name)
        measure([peer, *jobs.values(), *others], self.repeats)
        if peer:
            report(f"peer: {PEERS[name]}", peer)
        for label, job in jobs.items():
            work = ", ".join(filter(None, [PEERS[name], label]))
            report(work, job, speed(job, peer, "the peer's") if peer else "")


def speed(job: Job, baseline: Job, whose: str) -> str:
    return f"{baseline.seconds / job.seconds:.3g} times {whose} speed"


def warm_up() -> None:
    """Bytecode and kernel caches, as after any first use."""
    compileall.compile_dir(Path(find_spec("fourops").origin).parent, quiet=1)
    drivers = ", ".join(f"fourops.search.{size}_hands" for size in ("small", "large", "many"))
    Job([sys.executable, "-c", f"import {drivers}"]).run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {' '.join(SECTIONS)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--peer",
        nargs=2,
        action="append",
        default=[],
        metavar=("WORK", "COMMAND"),
        help=f"another program's command line for one of: {', '.join(PEERS)}",
    )
    options = parser.parse_args()
    peers = dict(options.peer)
    if unknown := (set(options.sections) - set(SECTIONS)) | (peers.keys() - PEERS.keys()):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    warm_up()
    print("| work | seconds | peak MiB | result |\n| --- | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(peers, options.repeats, Path(folder))
        for section in options.sections or SECTIONS:
            getattr(benchmarks, section)()


if __name__ == "__main__":
    main()
