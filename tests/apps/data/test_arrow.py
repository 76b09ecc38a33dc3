"""Parquet and Arrow in and out."""

import json
import uuid

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from batches import (
    FORMATS,
    NESTED,
    THREE,
    read_back,
    verdicts,
)
from support import (
    cli,
)

import fourops
from fourops.apps.data.arrow import ArrowInput


def test_parquet_in_and_out(tmp_path):
    table = pa.table(
        {"reward": [{"truth": row} for row in NESTED], "id": pa.array([1, 2, None], pa.int8())}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    fourops.batch(tmp_path / "a.parquet", output=tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")
    assert verdicts(written.to_pylist()) == THREE
    assert written.select(["reward", "id"]).equals(table)

    rows = [{"nums": [3, 8], "target": 24, "id": 7}] * 100 + [
        {"nums": "x", "target": 24, "id": "late"}
    ]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    fourops.batch(tmp_path / "a.json", output=tmp_path / "out.parquet")
    first, *_, last = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert (first["id"], json.loads(last["input.other"])) == (7, {"nums": "x", "id": "late"})


def test_a_single_precision_target_is_read_as_it_was_meant(tmp_path):
    target = pa.array([0.1], pa.float32())
    for column in (target, pa.StructArray.from_arrays([target], ["target"])):
        pq.write_table(pa.table({"nums": [[1, 10]], "goal": column}), tmp_path / "a.parquet")
        assert read_back(tmp_path / "a.parquet")[0][0]["target"] == "1/10"


def test_a_data_frame_passes_through_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            "nums": ["3 8", "1 1"],
            "target": pd.array([24, 2], "Int64"),
            "level": pd.Categorical(["hard", "easy"], ["easy", "fair", "hard"], ordered=True),
            "id": pd.array([2**62 + 1, None], "Int64"),
            "at": pd.to_datetime([1, 2]),
        },
        index=pd.Index(["x", "y"], name="row"),
    )
    frame.to_parquet(tmp_path / "a.parquet")
    fourops.batch(tmp_path / "a.parquet", output=tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert list(written["target"]) == ["24", "2"]
    frame = frame.rename(columns={"target": "input.target"})
    pd.testing.assert_frame_equal(written[frame.columns], frame)


@pytest.mark.parametrize("format", FORMATS)
def test_unusual_arrow_types_are_read_and_written(tmp_path, format):
    def group(number):
        names = pa.array([f"{number}-{row}" for row in range(100)])
        ids = pa.array([uuid.UUID(int=row).bytes for row in range(100)], pa.uuid())
        return pa.table(
            {
                "nums": [[3, 8]] * 100,
                "goal": [24] * 100,
                "name": pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), names),
                "ids": pa.ListArray.from_arrays(range(101), ids),
                "day": pa.array([4_000_000] * 100, pa.date32()),
            }
        )

    with pq.ParquetWriter(source := tmp_path / "a.parquet", group(0).schema) as writer:
        for number in range(3):
            writer.write_table(group(number))
    output = tmp_path / f"out.{format}"
    assert fourops.batch(source, output=output).solved == 300
    assert read_back(output)[1].solved == 300
    if format == "parquet":
        stored = pq.ParquetFile(output).read_row_group(2, columns=group(2).column_names)
        assert stored.equals(pq.ParquetFile(source).read_row_group(2))


def test_a_folder_of_parquet_files_and_an_arrow_stream(tmp_path):
    table = pa.table({"nums": [[3, 8], [3, 8]], "target": [11, 24]})
    pq.write_to_dataset(table, folder := tmp_path / "set", partition_cols=["target"])
    (folder / "README.md").write_text("notes")
    with pa.ipc.new_stream(stream := tmp_path / "a.arrow", table.schema) as writer:
        writer.write_table(table)
    for path in (folder, stream):
        assert cli("batch", path, "--output", tmp_path / "out.parquet").returncode == 0
        assert pq.read_table(tmp_path / "out.parquet")["solution"].to_pylist() == ["3+8", "3*8"]
    with pytest.raises(fourops.InputError, match="among the input"):
        fourops.batch(folder, output=folder / "out.parquet")


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_a_late_fraction_makes_all_hands_text(tmp_path, format):
    table = pa.table({"nums": ["3 8", "3 8", "1/2 12", "-3 -8"], "target": [24] * 4})
    pq.write_table(table, source := tmp_path / "a.parquet", row_group_size=1)
    fourops.batch(source, output=(output := tmp_path / f"b.{format}"))
    rows = [row.content for row in ArrowInput(output).rows()]
    assert [row["numbers"] for row in rows] == [row["nums"].split() for row in rows]
    assert [row["row"] for row in rows] == [1, 2, 3, 4]
    pq.write_table(table.take([0, 3]), source)
    fourops.batch(source, output=output)
    assert [row.content["numbers"] for row in ArrowInput(output).rows()] == [[3, 8], [-3, -8]]


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_rules_in_a_map_apply(tmp_path, output):
    kind = pa.map_(pa.string(), pa.string())
    rules = pa.array([[("use", "any")], [], None, [("use", "any"), ("use", "all")]], kind)
    columns = {"nums": [[3, 8, 100]] * 4, "target": [24] * 4}
    for more in ({"rules": rules}, {"meta": pa.StructArray.from_arrays([rules], ["rules"])}):
        rows = 4 if "rules" in more else 3
        pq.write_table(pa.table(columns | more).slice(0, rows), tmp_path / "in.parquet")
        summary = fourops.batch(tmp_path / "in.parquet", output=tmp_path / output)
        assert (summary.solved, summary.unsolvable, summary.errors) == (1, 2, rows - 3)
