"""Rows in memory give what a file of them gives, and what is neither is refused."""

import io
import json
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import get_origin

import pytest

import fourops
from fourops import InputError
from fourops.options import members, parameters

np = pytest.importorskip("numpy")
pd = pytest.importorskip("pandas")

VAST = 2**70 + 1
ROWS = [
    {"id": VAST, "numbers": [3, 3, 8, 8], "target": 24, "note": None},
    {"id": 2, "numbers": [1, 1, 1, 1], "target": 24, "note": "x"},
    {"id": 3, "numbers": None, "target": 24, "note": "y"},
    {"id": 4, "numbers": [2**53 + 1, 2], "target": 2**53 + 3, "note": None},
]


def timeless(rows):
    return [{name: cell for name, cell in row.items() if name != "seconds"} for row in rows]


def of_memory(rows, **options):
    return timeless(fourops.batch(rows, jobs=1, **options).results)


def of_file(path, lines=None, **options):
    if lines is not None:
        path.write_text("".join(f"{line}\n" for line in lines))
    output = path.with_name("out.jsonl")
    assert fourops.batch(path, output=output, jobs=1, **options).results is None
    return timeless(map(json.loads, output.read_text().splitlines()))


def with_numpy(row):
    numbers = np.nan if row["numbers"] is None else np.array(row["numbers"])
    return row | {"numbers": numbers, "target": np.int64(row["target"])}


@pytest.mark.parametrize(
    "held",
    [
        list,
        iter,
        lambda rows: map(with_numpy, rows),
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, index=[7, 7, 3, 1]),
        lambda rows: pd.DataFrame(rows).set_index("id"),
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows).itertuples(index=False),
        lambda rows: pd.DataFrame(rows).to_records(index=False),
        lambda rows: (row for _, row in pd.DataFrame(rows).iterrows()),
    ],
)
def test_rows_give_what_their_file_gives(tmp_path, capsys, held):
    results = of_memory(held(ROWS))
    assert [row["status"] for row in results] == ["solved", "unsolvable", "error", "solved"]
    assert results == of_file(tmp_path / "rows.jsonl", map(json.dumps, ROWS))
    assert not capsys.readouterr().out


def test_a_frame_that_is_not_of_pandas(tmp_path):
    table = pytest.importorskip("pyarrow").Table.from_pylist(ROWS[1:])
    assert of_memory(table) == of_file(tmp_path / "rows.jsonl", map(json.dumps, ROWS[1:]))


@pytest.mark.parametrize("held", [list, iter, pd.Series, np.array])
@pytest.mark.parametrize(
    "lines",
    [
        ["3 3 8 8 24", "", "# none", "1 1 1 1 = 24\n3 8 24", "nonsense"],
        ["numbers,target", "3 3 8 8,24"],
    ],
)
def test_lines_give_what_their_file_gives(tmp_path, held, lines):
    assert of_memory(held(lines)) == of_file(tmp_path / "rows.txt", lines)


def test_generated_puzzles_keep_their_rules(tmp_path):
    path = tmp_path / "dealt.jsonl"
    puzzles = fourops.generate(4, game="24", steps="integer", seed=1, output=path, jobs=1)
    results = of_memory(puzzles, task="count")
    assert {row["rules"]["steps"] for row in results} == {"integer"}
    assert results == of_file(path, task="count")


@pytest.mark.parametrize("tenth", [Fraction(1, 10), Decimal("0.100"), np.float32(0.1), 0.1])
def test_a_fraction_is_exact(tenth):
    rows = [{"numbers": (tenth, 3), "target": tenth * 1, "rules": fourops.Rules(use="any")}]
    for held in (rows, pd.DataFrame(rows)):
        (row,) = of_memory(held)
        assert (row["numbers"], row["target"], row["status"]) == (["1/10", 3], "1/10", "solved")


def test_a_column_of_floats_does_not_round_its_neighbours():
    frame = pd.DataFrame({"n1": [2**53 + 1], "n2": [2], "target": [2**53 + 3], "score": [0.5]})
    assert of_memory(frame)[0]["solutions"]
    assert of_memory(frame.astype({"target": float}))[0]["status"] == "error"


def test_a_bad_row_spoils_only_itself():
    circle = {"numbers": [3, 8], "target": 24}
    circle["self"] = circle
    odd = {"numbers": [3, 8], "target": 10**5000, 7: object(), "when": pd.NaT}
    results = of_memory([ROWS[0], circle, None, odd, ROWS[1]])
    assert [row["status"] for row in results] == ["solved", *["error"] * 3, "unsolvable"]


@pytest.mark.parametrize("time", [np.timedelta64(24, "D"), np.datetime64(24, "ns")])
def test_a_time_is_no_number(time):
    assert of_memory([ROWS[0], ROWS[0] | {"target": time}])[1]["status"] == "error"


def test_bare_hands_and_named_tuples():
    assert fourops.batch(np.array([[3, 3, 8, 8], [1, 1, 1, 1]]), game="24", jobs=1).solved == 1
    assert of_memory([namedtuple("Row", "n1 n2 target")(3, 8, 24)])[0]["numbers"] == [3, 8]


def test_replies_are_graded_and_shown_as_text():
    rows = [ROWS[0] | {"reply": "8/(3-8/3)", "by": "<b>$x$"}, ROWS[1] | {"reply": "<img src=x>"}]
    summary = fourops.batch(pd.DataFrame(rows), task="check", group_by="by", jobs=1)
    assert list(pd.DataFrame(summary.results)["correct"]) == [True, False]
    page = summary._repr_html_()
    assert "<code>&lt;b&gt;$x$</code>" in page and "<img" not in page
    assert "results" not in summary.as_dict()


def test_rows_can_be_written_and_resumed(tmp_path, capsys):
    options = {"output": tmp_path / "out.csv", "jobs": 1}
    fourops.batch(ROWS[:2], **options)
    summary = fourops.batch(pd.DataFrame(ROWS), resume=True, **options)
    assert (summary.rows, summary.resumed, summary.results) == (4, 2, None)
    with pytest.raises(InputError):
        fourops.batch(ROWS[::-1], resume=True, **options)
    with pytest.raises(InputError, match="needs an `output`"):
        fourops.batch(ROWS, resume=True)
    fourops.batch(ROWS, output="-", jobs=1)
    assert len(capsys.readouterr().out.splitlines()) == 4


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (None, "type NoneType"),
        (b"rows.csv", "bytes"),
        (ROWS[0], "one mapping"),
        (io.StringIO("3 8 24"), "an open file"),
        ([3, 3, 8, 8], "rows of type int"),
        ([Path("a.csv")], "rows of type"),
        ([b"3 8 24"], "bytes"),
        (["3 8 24", ROWS[0]], "row 2 is no line"),
        *((empty, "no puzzles") for empty in ([], iter(()), pd.DataFrame(), [""], [None])),
    ],
)
def test_what_is_neither_a_path_nor_rows(given, words):
    with pytest.raises(InputError, match=words):
        fourops.batch(given, jobs=1)


PUZZLE = {"numbers": "3 8 = 24"}
OTHER_ARGUMENTS = {
    "batch": {"file": ROWS, "task": "prove"},
    **dict.fromkeys(("generate", "sweep"), {"game": "24"}),  # noqa: RUF024
    **dict.fromkeys(("decode", "prove", "solve"), PUZZLE),
    "reach": {"numbers": [3, 8], "first_missing": True},
}
PATHS = [
    (name, each.name)
    for name in fourops.__all__
    if name.islower()
    for each in parameters(getattr(fourops, name))
    if PathLike in map(get_origin, members(each.type))
]


@pytest.mark.parametrize(("function", "keyword"), PATHS)
@pytest.mark.parametrize("given", [5, b"a.csv", {"a": 1}, io.StringIO(), 1.5, "a\0.csv"])
def test_every_path_is_checked(tmp_path, monkeypatch, function, keyword, given):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError) as caught:
        getattr(fourops, function)(**OTHER_ARGUMENTS.get(function, {}) | {keyword: given})
    assert caught.value.field == keyword or function == "decode"
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "runs.csv"
    rows = pd.DataFrame(ROWS[:2])
    return fourops.compare(file=rows, backends="search,z3", repeat=2, output=path, jobs=1), path


def test_the_rows_of_a_study_are_those_of_its_file(studied):
    study, path = studied
    assert all(isinstance(c, str | int | float | None) for row in study.rows for c in row.values())
    frame, written = pd.DataFrame(study.rows), pd.read_csv(path).drop(columns="statistics")
    assert list(frame["status"]) == ["solved"] * 4 + ["unsolvable"] * 4
    assert list(frame.columns[: len(written.columns) + 1]) == [*written.columns, "size"]
    same = ["puzzle", "numbers", "rules", "backend", "repeat", "agree", "seconds", "solution"]
    pd.testing.assert_frame_equal(frame[same], written[same])
    assert frame.columns[-1].startswith("statistics.")


def test_a_study_gives_its_plots(studied):
    pytest.importorskip("matplotlib")
    study, _ = studied
    cactus = study.plot(title=r"$\nothing$")
    assert [len(line.get_xdata()) for line in cactus.axes[0].lines] == [2, 2]
    assert cactus._repr_png_().startswith(b"\x89PNG")
    assert study.plot("scatter").axes[0].get_ylabel() == "z3: seconds"
    assert study.plot("scaling").axes[0].get_ylabel() == "median seconds"
    with pytest.raises(InputError, match="choose from cactus"):
        study.plot("pie")


def test_a_bad_row_stops_a_study_before_it_starts():
    with pytest.raises(InputError, match="the input, line 3"):
        fourops.compare(file=ROWS, backends="search")
