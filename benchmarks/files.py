"""Benchmarks grading and files beside a baseline, checks every answer, and prints Markdown."""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from measuring import Job, measure, report

SECTIONS = ["check", "length", "replies", "batch", "memory", "trace", "generate"]
LENGTHS = [10_000, 100_000, 1_000_000]
REPLIES = {
    "reasoning, then a tag": ("Try 1+2=3, then 3*3=9. No.\n", "<answer>8/(3-8/3)</answer>"),
    "reasoning, then a last line": ("Try 1+2=3, then 3*3=9. No.\n", "So 8/(3-8/3) = 24."),
    "labels and open marks": ("Answer: the answer is <think ( {\n", "Answer: 8/(3-8/3)"),
}
USUAL_REPLIES = {
    "an equation": "8 ÷ (3 − 8 ÷ 3) = 24",
    "a tag": "<think>Try thirds.</think>\n<answer> 8/(3-8/3) = 24 </answer>\n",
    "a label": "I tried some things.\nAnswer: 8/(3-8/3) = 24",
    "a box": "So the answer is\n\\[\n\\boxed{\\frac{8}{3-\\frac{8}{3}}}\n\\]\nDone.",
    "steps": "8/3=8/3 (left: 3 8 8/3)\n3-8/3=1/3\n8/(1/3)=24",
    "tries, then a last line": "Try 1+2=3, then 3*3=9. No.\n" * 5 + "So 8/(3-8/3) = 24.",
}
LARGE_SET = "generate --cards 1..100 --size 3..4 --targets 1..100 -n 100000 --seed 1"


def short_answers() -> None:
    """Answers a second of CPU time, half of them wrong."""
    import fourops

    chance = random.Random(1)
    cases = []
    for index in range(100_000):
        a, b, c, d = numbers = chance.sample(range(1, 100), 4)
        cases.append((f"({a} + {b}) * {c} - {d}", numbers, (a + b) * c - d + index % 2))
    started = time.process_time()
    verdicts = [fourops.check(*case).correct for case in cases]
    seconds = time.process_time() - started
    assert verdicts == [True, False] * (len(cases) // 2)
    print("checked", len(cases) / seconds)


def long_reply(kind: str, length: str) -> None:
    """Milliseconds of CPU time for one reply."""
    import fourops

    filler, ending = REPLIES[kind]
    reply = filler * ((int(length) - len(ending)) // len(filler)) + ending
    assert fourops.check(reply, [3, 3, 8, 8], 24).correct
    started = time.process_time()
    assert all(fourops.check(reply, [3, 3, 8, 8], 24).correct for _ in range(10))
    print("checked", (time.process_time() - started) * 100)


def usual_reply(kind: str) -> None:
    """Microseconds of CPU time for one reply."""
    import fourops

    reply = USUAL_REPLIES[kind]
    assert fourops.check(reply, [3, 3, 8, 8], 24).correct
    started = time.process_time()
    assert all(fourops.check(reply, [3, 3, 8, 8], 24).correct for _ in range(2000))
    print("checked", (time.process_time() - started) * 500)


class Benchmarks:
    def __init__(self, baseline: str, repeats: int, folder: Path) -> None:
        # The baseline must not find this checkout through the environment or the current folder.
        self.pythons = [[sys.executable], [baseline, "-E"]]
        self.repeats = repeats
        self.folder = folder

    def check(self) -> None:
        ours, baseline = (Job([*p, __file__, "short_answers"], "checked") for p in self.pythons)
        measure([ours, baseline], self.repeats)
        work = "`fourops.check` on 100,000 short answers"
        report(f"baseline: {work}", baseline, f"{baseline.printed:,.0f} a second")
        ratio = f"{ours.printed / baseline.printed:.2f} times the baseline's speed"
        report(work, ours, f"{ours.printed:,.0f} a second, {ratio}")

    def length(self) -> None:
        for kind in REPLIES:
            command = [sys.executable, __file__, "long_reply", kind]
            jobs = [Job([*command, str(length)], "checked") for length in LENGTHS]
            measure(list(jobs), self.repeats)
            times = ", ".join(f"{job.printed:.1f}" for job in jobs)
            lengths = ", ".join(f"{length:,}" for length in LENGTHS)
            report(f"`fourops.check`: {kind}", jobs[-1], f"{times} ms for {lengths} characters")

    def replies(self) -> None:
        for kind in USUAL_REPLIES:
            ours, baseline = (
                Job([*p, __file__, "usual_reply", kind], "checked") for p in self.pythons
            )
            measure([ours, baseline], self.repeats)
            ratio = f"{baseline.printed / ours.printed:.2f} times the baseline's speed"
            report(f"`fourops.check`: {kind}", ours, f"{ours.printed:,.0f} µs, {ratio}")

    def generate(self) -> None:
        path, command = self.folder / "set.jsonl", [sys.executable, "-P", "-m", "fourops"]
        job = Job([*command, *LARGE_SET.split(), "--output", str(path)])
        measure([job], self.repeats)
        again = [
            *command,
            "batch",
            str(path),
            "--task",
            "check",
            "--output",
            str(self.folder / "out.jsonl"),
        ]
        Job(again, "100,000 correct, 0 wrong, 0 errors, 0 duplicates").run()
        report(LARGE_SET, job, "100,000 different puzzles, each solution checked")

    def batch(self) -> None:
        for task in ("solve", "check"):
            ours, baseline = self._batch_jobs(500_000, task)
            measure([ours, baseline], self.repeats)
            work = f"batch --task {task}, 500,000 JSON Lines rows of 3 or 4 numbers"
            report(f"baseline: {work}", baseline)
            report(work, ours, f"{baseline.seconds / ours.seconds:.2f} times the baseline's speed")

    def memory(self) -> None:
        small, large = self._batch_jobs(100_000, "solve"), self._batch_jobs(1_000_000, "solve")
        measure([*small, *large], 1)
        for who, few, many in zip(("", "baseline: "), small, large, strict=True):
            growth = f"{few.peak_bytes >> 20} MiB for a tenth of the rows"
            report(f"{who}batch, 1,000,000 rows, run once", many, growth)

    def trace(self) -> None:
        """The baseline has no traces."""
        small, large = self._trace_job(5_000), self._trace_job(50_000)
        measure([small, large], self.repeats)
        result = (
            f"{50_000 / large.seconds:,.0f} rows a second; "
            f"{small.peak_bytes >> 20} MiB for a tenth of the rows"
        )
        report("batch --task check --trace, 50,000 rows of 4 numbers in 3 steps", large, result)

    def _trace_job(self, rows: int) -> Job:
        """Random steps. In every other row their result is the target, and in the rest 24 is."""
        chance, correct = random.Random(1), 0
        path = self.folder / f"steps-{rows}.jsonl"
        with path.open("w") as file:
            for row in range(rows):
                numbers = chance.choices(range(1, 14), k=4)
                left, steps = list(numbers), []
                while len(left) > 1:
                    b, a = sorted(left.pop(chance.randrange(len(left))) for _ in range(2))
                    sign, value = chance.choice([("+", a + b), ("-", a - b), ("*", a * b)])
                    left.append(value)
                    steps.append(f"{a} {sign} {b} = {value}")
                target = left[0] if row % 2 else 24
                correct += target == left[0]
                record = {"nums": numbers, "target": target, "response": "\n".join(steps)}
                print(json.dumps(record), file=file)
        arguments = ["batch", str(path), "--task", "check", "--trace"]
        command = [sys.executable, "-P", "-m", "fourops", *arguments]
        right = f"{correct:,} correct, {rows - correct:,} wrong, 0 errors"
        return Job([*command, "--output", str(self.folder / "out.jsonl")], right)

    def _batch_jobs(self, rows: int, task: str) -> list[Job]:
        """Nine rows in ten are solvable by construction, and the tenth is out of reach."""
        chance = random.Random(1)
        path = self.folder / f"{rows}.jsonl"
        with path.open("w") as file:
            for row in range(rows):
                numbers = [chance.randint(1, 99) for _ in range(chance.choice([3, 4]))]
                target, answer = numbers[0], str(numbers[0])
                for number in numbers[1:]:
                    steps = [("+", target + number), ("-", target - number), ("*", target * number)]
                    steps += [] if target % number else [("/", target // number)]
                    sign, target = chance.choice(steps)
                    answer = f"({answer}{sign}{number})"
                chance.shuffle(numbers)
                record = {"target": target if row % 10 else 100**4 + row, "nums": numbers}
                reply = {"response": f"<answer>{answer}</answer>"} if task == "check" else {}
                print(json.dumps(record | reply), file=file)
        good, bad = ("correct", "wrong") if task == "check" else ("solved", "unsolvable, 0 unknown")
        right = f"{rows * 9 // 10:,} {good}, {rows // 10:,} {bad}, 0 errors"
        arguments = ["batch", str(path), "--task", task, "--output", str(self.folder / "out.jsonl")]
        return [Job([*python, "-P", "-m", "fourops", *arguments], right) for python in self.pythons]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--baseline", required=True, metavar="PYTHON", help="its interpreter")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    print("| work | seconds | MiB | result |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(options.baseline, options.repeats, Path(folder))
        for section in options.sections or SECTIONS:
            getattr(benchmarks, section)()


if __name__ == "__main__":
    WORKLOADS = {
        "short_answers": short_answers,
        "long_reply": long_reply,
        "usual_reply": usual_reply,
    }
    if sys.argv[1:] and sys.argv[1] in WORKLOADS:
        WORKLOADS[sys.argv[1]](*sys.argv[2:])
    else:
        main()
