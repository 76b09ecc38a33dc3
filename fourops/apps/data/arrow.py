"""Parquet and Arrow files, read and written through PyArrow."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import IO, Any

from fourops.apps.data.renderer import Kind, Renderer, as_text
from fourops.apps.data.rows import PARQUET_SUFFIXES, HalfFloat, Row, SingleFloat, unique_names
from fourops.models.errors import InputError, quoted

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise InputError.missing_extra("Parquet or Arrow", "parquet") from None

_ROWS_READ = 2000
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_NARROW_FLOATS = {pa.float32(): SingleFloat, pa.float16(): HalfFloat}
_NOT_FOR_PYTHON = (ValueError, OverflowError, pa.ArrowException)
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


class ArrowInput:
    """A Parquet file, a folder of them, or an Arrow file or stream."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_parquet = path.suffix.lower() in PARQUET_SUFFIXES
        self._folder = None
        self.passed_over: list[str] = []
        """The files of a folder that are not Parquet."""
        with self._errors_explained():
            if path.is_dir():
                parts, self.passed_over = _files_in(path)
                self._folder = _open_folder(path, parts)
                self.schema = self._folder.schema
            elif self._is_parquet:
                with pq.ParquetFile(path) as file:
                    self.schema = file.schema_arrow
            else:
                with pa.OSFile(str(path)) as stream:
                    self.schema = _open_arrow(stream).schema
        self.names = unique_names(self.schema.names)

    def rows(self) -> Iterator[Row]:
        number = 0
        for batch in self.batches(_ROWS_READ):
            for cells in zip(*map(_as_python, batch.columns), strict=True):
                number += 1
                yield Row(number, dict(zip(self.names, cells, strict=True)))

    def length(self) -> int | None:
        if self._folder is not None:
            return int(self._folder.count_rows())
        return int(pq.read_metadata(self._path).num_rows) if self._is_parquet else None

    def batches(self, most_rows: int) -> Iterator[Any]:
        with self._errors_explained():
            for batch in self._stored_batches(most_rows):
                for start in range(0, len(batch), most_rows):
                    yield batch.slice(start, most_rows)

    def _stored_batches(self, most_rows: int) -> Iterator[Any]:
        if self._folder is not None:
            for part in self._folder.get_fragments():
                yield from part.to_batches(self.schema, batch_size=most_rows, batch_readahead=1)
        elif self._is_parquet:
            with pq.ParquetFile(self._path) as file:
                # Group by group, since each has dictionaries of its own.
                for group in range(file.num_row_groups):
                    yield from file.iter_batches(most_rows, row_groups=[group])
        else:
            with pa.OSFile(str(self._path)) as stream:
                reader = _open_arrow(stream)
                if isinstance(reader, pa.ipc.RecordBatchFileReader):
                    reader = map(reader.get_batch, range(reader.num_record_batches))
                yield from reader

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, PermissionError) as error:
            raise InputError.about_file("read", self._path, error) from None
        except (pa.ArrowException, OSError):
            kind = "Parquet" if self._is_parquet or self._path.is_dir() else "Arrow"
            name = quoted(self._path, 200)
            raise InputError(f"{name} is cut off or not {kind}; save it again") from None


def records_of_frame(frame: Any) -> Iterator[dict[str, Any]]:
    """The rows of any data frame that hands its data to Arrow."""
    table = pa.table(frame)
    names = unique_names(table.schema.names)
    for batch in table.to_batches(_ROWS_READ):
        for cells in zip(*map(_as_python, batch.columns), strict=True):
            yield dict(zip(names, cells, strict=True))


def _open_arrow(stream: Any) -> Any:
    is_file = stream.read(6) == b"ARROW1"
    stream.seek(0)
    return pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)


def _files_in(folder: Path) -> tuple[list[str], list[str]]:
    """The paths of the Parquet files, and the names of the others."""
    parts, others = [], []
    for path in sorted(_files_under(folder, set())):
        # Hive gives its parts no ending, and Spark's `_metadata` begins as they do.
        is_parquet = path.suffix.lower() in PARQUET_SUFFIXES
        if is_parquet or path.name[0] != "_":
            with path.open("rb") as file:
                is_parquet = is_parquet or file.read(4) == b"PAR1"
            if is_parquet:
                parts.append(str(path))
            else:
                others.append(str(path.relative_to(folder)))
    return parts, others


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, each folder once. One such as `_temporary` holds no data."""
    seen.add(folder.resolve())
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file():
            yield path
        elif path.is_dir() and path.name[0] != "_" and path.resolve() not in seen:
            yield from _files_under(path, seen)


def _open_folder(folder: Path, files: list[str]) -> Any:
    import pyarrow.dataset as ds

    if not files:
        raise InputError(f"the folder {quoted(folder, 200)} holds no Parquet files; name a file")
    options = {"format": "parquet", "partitioning": "hive", "partition_base_dir": str(folder)}
    parts = ds.dataset(files, **options)
    schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"the files in {quoted(folder, 200)} differ: {error}; name one") from None
    return ds.dataset(files, schema, **options)


def _as_python(column: Any) -> list[Any]:
    try:
        values = column.to_pylist()
    except _NOT_FOR_PYTHON:
        values = list(map(_scalar, column))
    return _with_narrow_floats(values, column.type)


def _scalar(scalar: Any) -> Any:
    """What Python cannot hold, such as a date past 9999, becomes text."""
    with suppress(*_NOT_FOR_PYTHON):
        return scalar.as_py()
    if isinstance(scalar, pa.StructScalar):
        return {name: _scalar(scalar[name]) for name in scalar}
    if isinstance(scalar, pa.ListScalar):
        return list(map(_scalar, scalar.values))
    if isinstance(scalar, pa.StringScalar):
        return scalar.as_buffer().to_pybytes().decode(errors="surrogateescape")
    with suppress(*_NOT_FOR_PYTHON):
        return scalar.cast(pa.string()).as_py()
    return str(scalar.value)


def _with_narrow_floats(values: list[Any], kind: Any) -> list[Any]:
    if pa.types.is_floating(kind) and kind in _NARROW_FLOATS:
        return [None if value is None else _NARROW_FLOATS[kind](value) for value in values]
    if isinstance(kind, _LISTS) and pa.types.is_floating(kind.value_type):
        narrow = _NARROW_FLOATS.get(kind.value_type, float)
        return [items and [None if n is None else narrow(n) for n in items] for items in values]
    if pa.types.is_struct(kind):
        present = [value for value in values if value is not None]
        for field in kind:
            if pa.types.is_floating(field.type) or pa.types.is_nested(field.type):
                cells = _with_narrow_floats([value[field.name] for value in present], field.type)
                for value, cell in zip(present, cells, strict=True):
                    value[field.name] = cell
    return values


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
