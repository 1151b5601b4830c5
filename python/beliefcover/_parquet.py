"""A Parquet file, or a folder of them as Spark writes. Its columns are described by its metadata, and read singly."""

from __future__ import annotations

import base64
import contextlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from . import _core
from ._errors import BeliefcoverError
from ._tables import Stored, counted_indexes


@contextlib.contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        remedy = "It may be damaged or cut short. Save it again, as Parquet or CSV."
        raise BeliefcoverError(f"This could not be read as Parquet ({error}). {remedy}", "syntax") from error


def _opened(source: Path | bytes, **options: Any) -> Any:
    # In nanoseconds, Spark's timestamps would overflow past the year 2262.
    options["coerce_int96_timestamp_unit"] = "us"
    if isinstance(source, bytes):
        return pq.ParquetFile(pa.BufferReader(source), **options)
    return (pq.ParquetDataset if source.is_dir() else pq.ParquetFile)(source, **options)


def _leaves(kind: Any) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_leaves(kind.field(index).type) for index in range(kind.num_fields)) or 1


def _sizes(files: list[Any]) -> tuple[Counter[str], Counter[str]]:
    """The bytes and the values of each column."""
    sizes, values = Counter[str](), Counter[str]()
    for metadata in files:
        names = [field.name for field in metadata.schema.to_arrow_schema() for _ in range(_leaves(field.type))]
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for name, chunk in zip(names, map(group.column, range(group.num_columns))):
                sizes[name] += max(8 * chunk.num_values, chunk.total_uncompressed_size)
                values[name] += chunk.num_values
    return sizes, values


@_readable()
def described(source: Path | bytes) -> tuple[list[Stored], int]:
    """The columns, and the number of rows."""
    file = _opened(source)
    if isinstance(file, pq.ParquetFile):
        files, schema = [file.metadata], file.schema_arrow
    else:
        files, schema = [fragment.metadata for fragment in file.fragments], file.schema
    rows = sum(metadata.num_rows for metadata in files)
    _core.check_size(rows=rows)
    # Arrow restores only the categories that are text.
    note = (files[0].metadata or {}).get(b"ARROW:schema") if files else None
    written = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(note))) if note else []
    categorical = {field.name for field in [*schema, *written] if pa.types.is_dictionary(field.type)}
    # A text that recurs is then decoded once.
    file = _opened(source, read_dictionary=[field.name for field in schema if field.type == pa.string()])

    @_readable()
    def load(name: str, earlier: int) -> tuple[Any, bool]:
        table = file.read(columns=[name])
        return table.column(table.schema.get_all_field_indices(name)[earlier]), name in categorical

    sizes, values = _sizes(files)
    stored, seen = [], Counter[str]()
    for field in schema:
        name = field.name
        stored.append(
            Stored(name, sizes[name] / max(1, rows), _leaves(field.type), partial(load, name, seen[name]), values[name])
        )
        seen[name] += 1
    for name, index in counted_indexes(schema, rows):
        stored.append(Stored(str(name), 8, 1, partial(_plain, index)))
    return stored, rows


def _plain(array: Any) -> tuple[Any, bool]:
    return array, False
