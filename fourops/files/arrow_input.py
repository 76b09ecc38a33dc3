"""Reads Parquet and Arrow files, through PyArrow."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fourops.files.floats import HalfFloat, SingleFloat
from fourops.files.rows import Row, unique_names
from fourops.files.text import PARQUET_SUFFIXES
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


def _open_arrow(stream: Any) -> Any:
    is_file = stream.read(6) == b"ARROW1"
    stream.seek(0)
    return pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)


def _files_in(folder: Path) -> tuple[list[str], list[str]]:
    """The paths of the Parquet files, and the names of the others."""
    parts, others = [], []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(part[0] in "._" for part in name.parts):
            # Hive gives its parts no ending.
            with path.open("rb") as file:
                is_parquet = path.suffix.lower() in PARQUET_SUFFIXES or file.read(4) == b"PAR1"
            if is_parquet:
                parts.append(str(path))
            else:
                others.append(str(name))
    return parts, others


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
