"""Writes Parquet and Arrow files, through PyArrow."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import IO, Any

from fourops.files.arrow_input import ArrowInput
from fourops.files.rendering import Kind, Renderer, as_text
from fourops.models.errors import InputError

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise InputError.missing_extra("Parquet or Arrow", "parquet") from None

_ROWS_IN_A_GROUP = 20_000
_TYPES = {
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "text": pa.string(),
    "ints": pa.list_(pa.int64()),
    "json": pa.string(),
    "chat": pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())])),
}
_TEXTS = pa.list_(pa.string())
_WIDENINGS = ((_TYPES["int"], _TYPES["text"]), (_TYPES["ints"], _TEXTS))


@contextmanager
def arrow_output(
    file: IO[bytes], renderer: Renderer, source: ArrowInput | None
) -> Iterator[Callable[[list[list[Any]]], None]]:
    """The columns of an Arrow source are read again, and passed on as they are."""
    kinds = renderer.columns
    fields = [pa.field(name, _TYPES[kind]) for name, kind in kinds.items()]
    schema = pa.schema(fields) if source is None else _after_the_users(fields, source, renderer)
    passed = iter(()) if source is None else source.batches(_ROWS_IN_A_GROUP)
    batch = next(passed, None)
    waiting: list[list[Any]] = []

    def write_group(length: int) -> None:
        nonlocal batch
        arrays = list(map(_as_array, kinds.values(), zip(*waiting[:length], strict=True)))
        users = [] if batch is None else batch.slice(0, length).columns
        del waiting[:length]
        writer.write([*users, *arrays])
        batch = next(passed, None)

    def append(rows: list[list[Any]]) -> None:
        waiting.extend(rows)
        while len(waiting) >= (length := _ROWS_IN_A_GROUP if batch is None else len(batch)):
            write_group(length)

    with closing(_Writer(file, schema, is_parquet=renderer.format == "parquet")) as writer:
        yield append
        if waiting:
            write_group(len(waiting))


class _Writer:
    """A column of integers, or of lists of them, becomes text if a fraction or a vast one comes."""

    def __init__(self, file: IO[bytes], schema: Any, *, is_parquet: bool) -> None:
        self._file, self._schema, self._is_parquet = file, schema, is_parquet
        self._writer: Any = None

    def write(self, arrays: list[Any]) -> None:
        for at, array in enumerate(arrays):
            field = self._schema.field(at)
            if (field.type, array.type) in _WIDENINGS:
                self._schema = self._schema.set(at, field.with_type(array.type))
                if self._writer is not None:
                    self._write_again()
        self._append(arrays)

    def close(self) -> None:
        (self._writer or self._open()).close()

    def _open(self) -> Any:
        return (pq.ParquetWriter if self._is_parquet else pa.ipc.new_file)(self._file, self._schema)

    def _append(self, arrays: list[Any]) -> None:
        self._writer = self._writer or self._open()
        # This casts each array to its type in the schema.
        self._writer.write_table(pa.Table.from_arrays(arrays, schema=self._schema))

    def _write_again(self) -> None:
        """The first fraction has come late, and a file has one schema."""
        self._writer.close()
        self._writer = None
        self._file.flush()
        name = "earlier.parquet" if self._is_parquet else "earlier.arrow"
        with TemporaryDirectory() as folder:
            earlier = ArrowInput(copyfile(self._file.name, Path(folder, name)))
            self._file.seek(0)
            self._file.truncate()
            for batch in earlier.batches(_ROWS_IN_A_GROUP):
                self._append(batch.columns)


def _as_array(kind: Kind, cells: tuple[Any, ...]) -> Any:
    if kind in ("json", "text"):
        cells = tuple(
            None if cell is None else as_text(cell).encode(errors="backslashreplace")
            for cell in cells
        )
    elif kind == "int" and any(type(cell) is str for cell in cells):
        return _narrowed(pa.array([None if cell is None else str(cell) for cell in cells]), kind)
    elif kind == "ints" and any(type(n) is not int for cell in cells if cell for n in cell):
        return _narrowed(pa.array([cell and list(map(str, cell)) for cell in cells], _TEXTS), kind)
    return pa.array(cells, _TYPES[kind])


def _narrowed(texts: Any, kind: Kind) -> Any:
    """A whole number that JSON has as a string may still fit in 64 bits."""
    try:
        return texts.cast(_TYPES[kind])
    except pa.ArrowInvalid:
        return texts


def _after_the_users(fields: list[Any], source: ArrowInput, renderer: Renderer) -> Any:
    renamed = {name: renderer.column_for(name) for name in source.names}
    users = [
        field.with_name(name) for field, name in zip(source.schema, renamed.values(), strict=True)
    ]
    if renderer.format == "arrow":
        # An Arrow file holds one dictionary for a column, and the source may have many.
        users = [
            f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f for f in users
        ]
    metadata = dict(source.schema.metadata or {})
    # It lists the columns, and would now leave ours out.
    metadata.pop(b"huggingface", None)
    if (pandas := source.schema.pandas_metadata) is not None:
        index = pandas["index_columns"]
        for column in pandas["columns"]:
            if (old := column["field_name"]) != renamed.get(old, old):
                column["field_name"] = renamed[old]
                column["name"] = column["name"] if old in index else renamed[old]
        pandas["index_columns"] = [renamed.get(n, n) if isinstance(n, str) else n for n in index]
        metadata[b"pandas"] = json.dumps(pandas).encode()
    return pa.schema([*users, *fields], metadata)
