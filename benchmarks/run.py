"""Times search beside a baseline and peers, checks every answer, and prints Markdown."""

import argparse
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from measuring import Job, fourops, measure, workload

NONE = "no solution"
EIGHT = "2 3 5 7 9 10 11 13 = 999983"
NINE = "2 3 5 7 9 10 11 13 17 = 4999999"
TEN = "2 3 5 7 9 10 11 13 17 19"
TILES = "--game countdown 25 50 75 100 3 6"
LONG = " ".join(str(10**17 + 3 ** (2 * place + 5)) for place in range(8))
TWENTY = " ".join(map(str, range(1, 21)))
TANEJA = "--game komachi --brackets --ops +-*/^ --unary minus"
A357891 = "1 2 4 11 34 152 1079 6610 93221"
A217043 = "1 2 4 11 34 152 1143 8285 98863"
CLOSEST_LOOP = "closest_by_solve"


class Work(NamedTuple):
    title: str
    arguments: str
    expected: str
    peer: str | None = None
    """The slot for another program that does the same work."""
    on_baseline: bool = True
    """False where the baseline in the manual refuses it, or gives no verdict in its time."""
    repeats: int = 1
    """A multiple of `--repeats`, for short runs; 0 for one run only."""


def plain(arguments: str, expected: str, **options: object) -> Work:
    return Work(f"`{arguments}`", arguments, expected, **options)


def record(arguments: str, expected: str) -> Work:
    return plain(f"{arguments} --timeout 0", expected, on_baseline=False, repeats=0)


SECTIONS = {
    "main": [
        plain(f"solve {EIGHT}", NONE, repeats=2),
        plain(f"solve {EIGHT} --game countdown", NONE, peer="refute-countdown"),
        plain("sweep --game countdown", "10,871,986 of 11,918,700", peer="countdown"),
        plain("solve 1 2 3 4 5 6 7 = 100 --all", "5430 solutions", peer="list", repeats=3),
        plain("count 1 2 3 4 5 6 7 8 = 100 --timeout 0", "208951 solutions"),
        plain("reach --game komachi --brackets --targets 0..11111", "first missing: 6964"),
        Work("closest for 100,000 Countdown rounds by `fourops.solve`", CLOSEST_LOOP, "by 122875"),
        plain(f"solve {TEN} = 1999993/300007 --timeout 0", NONE),
    ],
    "large": [
        plain(f"solve {TEN} = 9999999967", NONE),
        plain(f"solve {TEN} = 999999937", NONE),
        plain(f"solve {TEN} 23 = 19999999/3000017 --timeout 0", NONE, repeats=0),
        plain(f"prove {EIGHT} --timeout 0 --certificate eight-BUILD.json", "proved"),
        plain("verify eight-BUILD.json --timeout 0", "verified"),
        plain(
            f"prove {NINE} --timeout 0 --certificate nine.json",
            "proved",
            on_baseline=False,
            repeats=0,
        ),
        plain("verify nine.json --timeout 0", "verified", on_baseline=False, repeats=0),
        Work("refute eight numbers of 18 digits", f"solve {LONG} = 999983", NONE),
        Work("1 to 20 making 2026", f"solve {TWENTY} = 2026", "solved"),
    ],
    "counts": [
        plain("count 1 2 3 4 5 6 7 8 9 = 100 --timeout 0", "6389027 solutions", repeats=0),
        plain("count 1 2 3 4 5 6 7 8 9 10 = 100", "261897713 solutions", on_baseline=False),
        plain("count 1 1 2 2 3 3 4 4 5 5 6 = 100", "967388418 solutions", on_baseline=False),
        plain(
            "reach 1 2 3 4 5 6 7 --use any --ops +-*/^ --targets 1..2",
            "first missing: 9434",
            on_baseline=False,
        ),
        plain(
            "reach 1 2 4 11 34 152 1079 6610 --targets 1..2",
            "first missing: 93221",
            on_baseline=False,
        ),
    ],
    "records": [
        plain("reach 1..10 --use any --first-missing", "missing: 231051", on_baseline=False),
        record("reach 1..11 --use any --first-missing", "missing: 1765186"),
        record("reach 1..12 --use any --first-missing", "missing: 10539427"),
        record(f"reach {' '.join(['15'] * 15)} --first-missing", "missing: 17692"),
        record(f"reach {A357891} --first-missing", "missing: 678230"),
        record(f"reach {A217043} --use any --first-missing", "missing: 657309"),
        # Last, since a process starts with the peak memory of the one that has read this output.
        record("reach 1..11 --use any --steps integer --targets 1..60000000", "6142570 values"),
    ],
    "terms": [
        record(f"prove {A357891} = 678230", "proved"),
        record(f"prove {A217043} = 657309 --use any", "proved"),
    ],
    "powers": [
        plain("reach --game four-fours --solutions", "101 values in 0..100"),
        plain("prove --game four-fours 113", "proved"),
        plain("prove --game four-fours --targets 0..200", "proved: ", on_baseline=False),
        plain(
            f"reach {TANEJA} --targets 0..11111 --solutions",
            "11111 values in 0..11111 at magnitude 18; first missing: 10958",
        ),
        plain(
            "reach 1 2 3 4 5 6 --use any --ops +-*/^ --targets 1..1000",
            "first missing: 926",
        ),
        plain(f"prove {TANEJA} --target 10958", "proved"),
        plain(
            f"prove {TANEJA} --target 10958 --magnitude 10000 --timeout 0",
            "proved",
            repeats=0,
        ),
    ],
    # These need Coq.
    "theorems": [
        plain(
            f"prove {puzzle} --backend search --timeout 0 --theorem no_solution.v",
            "accepted by coqc",
            on_baseline=False,
            repeats=0,
        )
        for puzzle in (f"{TILES} = 962", "2 3 5 7 9 10 = 687", "2 3 5 7 9 10 11 = 3961")
    ],
    "small": [
        plain("solve 3 3 8 8 24", "8/(3-8/3)", repeats=3),
        plain("solve 2 3 5 7 9 10 = 9973", NONE),
        plain(f"solve {TILES} = 952", "solved", repeats=3),
        plain(f"solve {TILES} = 962 --closest", "closest: 961", repeats=3),
        plain("solve 1 2 3 4 5 6 7 8 9 10 11 12 = 2026", "solved", repeats=3),
        plain("solve --game komachi 12345678912345678912", "solved", repeats=3),
        plain("solve 2 3 5 7 9 10 = 9973 --closest", "closest: "),
        plain("count --game komachi", "101 solutions"),
        plain("count --game komachi --backend search", "101 solutions", repeats=3),
        plain("count 1 2 3 4 5 6 7 = 100 --distinct written", "solutions (written) ("),
        plain("reach 1 2 3 4 5 6", "first missing: 284"),
        plain("sweep --game 24 --distinct essential", "3,017 solutions"),
        plain("sweep --cards 1..13 --size 5 --targets 1..100", "of 618,800 puzzles"),
        plain("prove 2 3 5 7 9 10 11 = 99991 --certificate seven-BUILD.json", "proved"),
        plain("verify seven-BUILD.json", "verified"),
    ],
}
PEERS = [work.peer for works in SECTIONS.values() for work in works if work.peer]


def job_for(work: Work, python: str) -> Job:
    if work.arguments == CLOSEST_LOOP:
        return workload(CLOSEST_LOOP, expected=work.expected, python=python)
    # Each build verifies the certificate that it has written itself.
    arguments = work.arguments.replace("BUILD", "ours" if python == sys.executable else "baseline")
    return fourops(arguments, work.expected, python=python)


def run(work: Work, baseline: str | None, peers: dict[str, str], repeats: int) -> None:
    ours = job_for(work, sys.executable)
    other = job_for(work, baseline) if baseline and work.on_baseline else None
    peer = Job(shlex.split(peers[work.peer])) if work.peer in peers else None
    measure([ours, other, peer], max(1, repeats * work.repeats))
    cells = [work.title, *figures(ours), *figures(other), speed(ours, other)]
    cells.append(f"{peer.seconds:.2f} s: {speed(ours, peer)}" if peer else "")
    print(f"| {' | '.join(cells)} |", flush=True)


def figures(job: Job | None) -> list[str]:
    return [f"{job.seconds:.2f}", str(job.peak_bytes >> 20)] if job else ["", ""]


def speed(ours: Job, other: Job | None) -> str:
    return f"{other.seconds / ours.seconds:.3g}" if other else ""


def warm_up(python: str) -> None:
    """Caches of any kind, as after a first use."""
    for arguments in (f"solve {EIGHT}", "sweep --game countdown --size 4", "sweep --game 24"):
        fourops(arguments, "(search", python=python).run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: all of {' '.join(SECTIONS)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--baseline", metavar="PYTHON", help="the interpreter of another build")
    parser.add_argument(
        "--peer",
        nargs=2,
        action="append",
        default=[],
        metavar=("WORK", "COMMAND"),
        help=f"another program's command line, with its full path, for one of: {', '.join(PEERS)}",
    )
    options = parser.parse_args()
    peers = dict(options.peer)
    if unknown := (set(options.sections) - set(SECTIONS)) | (peers.keys() - set(PEERS)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    baseline = options.baseline and str(Path(options.baseline).absolute())
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for python in filter(None, [sys.executable, baseline]):
            warm_up(python)
        print("| work | seconds | MiB | baseline s | baseline MiB | times its speed | peer |")
        print("| --- | ---: | ---: | ---: | ---: | ---: | --- |")
        for section in options.sections or SECTIONS:
            for work in SECTIONS[section]:
                run(work, baseline, peers, options.repeats)


if __name__ == "__main__":
    main()
