"""What the tests of files and of `batch` share."""

import csv
import json
import random
import subprocess
from itertools import islice

import openpyxl
import psutil
import pytest
from support import (
    COMMAND,
    json_lines,
    wait_until,
)

import fourops

THREE = [
    ([3, 3, 8, 8], "24", "solved"),
    ([1, 1, 1, 1], "24", "unsolvable"),
    ([1, 5, 11, 12], "24", "solved"),
]
TABLE = "name,numbers,target\nÄ,3 3 8 8,24\nB,1 1 1 1,24\nC,1 5 11 12,24\n"
NESTED = [{"numbers": numbers, "target": 24} for numbers, _, _ in THREE]
FORMATS = ["jsonl", "csv", "xlsx", "parquet", "arrow"]


@pytest.fixture
def run(tmp_path):
    def batch(name, content, **options):
        (path := tmp_path / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        (tmp_path / "out.jsonl").unlink(missing_ok=True)
        fourops.batch(path, output=tmp_path / "out.jsonl", **options)
        return json_lines((tmp_path / "out.jsonl").read_text())

    return batch


def verdicts(rows):
    return [(row["numbers"], row["target"], row["status"]) for row in rows]


def untimed(path):
    rows = json_lines(path.read_text()) if path.suffix == ".jsonl" else csv_rows(path)
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]


def csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def read_back(path, **options):
    (output := path.parent / "again.jsonl").unlink(missing_ok=True)
    summary = fourops.batch(path, output=output, **options)
    return json_lines(output.read_text()), summary


def endless_rows():
    chance = random.Random(1)
    while True:
        yield {"nums": chance.sample(range(1, 100), 4), "target": chance.randrange(100)}


def many_rows(path, count):
    path.write_text(lines(*islice(endless_rows(), count)))
    return path


class PipedBatch(subprocess.Popen):
    """A batch of `endless_rows` on standard input. It cannot finish while the pipe is open."""

    def __init__(self, *arguments):
        super().__init__([*COMMAND, "batch", "-", *arguments], stdin=subprocess.PIPE, text=True)
        self._rows = endless_rows()
        self.rows_fed = 0

    def feed(self, count=500):
        self.stdin.write(lines(*islice(self._rows, count)))
        self.stdin.flush()
        self.rows_fed += count

    def feed_until(self, condition):
        def is_met_after_more_rows():
            self.feed()
            return condition()

        return wait_until(is_met_after_more_rows)

    def workers(self):
        return psutil.Process(self.pid).children()
