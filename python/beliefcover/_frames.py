"""Data frames and other tables in memory: their columns before any is converted, and some of their rows."""

from __future__ import annotations

import copy
import sys
from collections import deque
from collections.abc import Mapping, Sequence, Sized
from functools import partial
from operator import length_hint
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from . import _core
from ._errors import BeliefcoverError
from ._requests import label
from ._tables import Stored, columns, counted_indexes, spelled

# A categorical column with more categories than this is of ids or of free text.
MOST_SHARED_CATEGORIES = 100
# The size of a column's rows is told from this many of the first.
SAMPLED_ROWS = 32


def is_from(library: str, value: object, *classes: str) -> bool:
    """`isinstance`, for a library that need not be installed."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def snapshot(table: Any) -> Any:
    """A table that stays as it is now, though the caller's is sorted later or can be read only once."""
    for values in table.values() if isinstance(table, Mapping) else [table]:
        _core.check_size(rows=length_hint(values))
    if isinstance(table, Mapping):
        return {name: copy.copy(values) for name, values in table.items()}
    if isinstance(table, np.ndarray) and table.dtype.names:
        return table.copy()
    if isinstance(table, list | tuple) and all(isinstance(row, Mapping) for row in table):
        return list(table)
    if is_from("pandas", table, "DataFrame") or is_from("polars", table, "DataFrame"):
        return copy.copy(table)
    is_column = is_from("pandas", table, "Series") or is_from("polars", table, "Series")
    if hasattr(table, "__arrow_c_stream__") and not is_column:
        return table if isinstance(table, pa.Table) else _collected(pa.RecordBatchReader.from_stream(table))
    raise BeliefcoverError(
        f"A {type(table).__name__} is not a table. Give a pandas, Polars or Arrow table, a dict of columns or a "
        "list of rows. Collect or compute a lazy table first."
    )


def _collected(stream: Any) -> Any:
    batches, rows = [], 0
    for batch in stream:
        rows += batch.num_rows
        _core.check_size(rows=rows)
        batches.append(batch)
    return pa.Table.from_batches(batches, stream.schema)


def rows_of(table: Any, rows: NDArray[np.intp]) -> Any:
    """A table of the same kind with these rows, and with nothing of the others."""
    if isinstance(table, Mapping):
        return {name: rows_of(values, rows) for name, values in table.items()}
    if isinstance(table, Sequence):
        return [table[row] for row in rows]
    if is_from("pandas", table, "Series", "DataFrame"):
        part = table.iloc[rows].copy()
        if hasattr(part.index, "remove_unused_levels"):
            part.index = part.index.remove_unused_levels()
        return _without_others(part) if part.ndim == 1 else part.apply(_without_others)
    if is_from("polars", table, "DataFrame", "Series"):
        return table[rows]
    if isinstance(table, pa.Table):
        return pa.Table.from_arrays([rows_of(values, rows) for values in table.columns], schema=table.schema)
    if isinstance(table, pa.Array | pa.ChunkedArray):
        taken = table.take(rows)
        return taken.cast(taken.type.value_type).cast(taken.type) if pa.types.is_dictionary(taken.type) else taken
    return np.asarray(table)[rows]


def _without_others(column: Any) -> Any:
    """A few categories stay whole, since a classifier may go by their codes."""
    is_of_ids = len(getattr(column.dtype, "categories", ())) > MOST_SHARED_CATEGORIES
    return column.cat.remove_unused_categories() if is_of_ids else column


def is_text(table: Any, name: str) -> bool:
    stored = [column for column in described(table)[0] if f"{name}.".startswith(f"{column.name}.")]
    return any(isinstance(values, tuple) for found, values, _ in columns(stored, [True] * len(stored)) if found == name)


def described(table: Any) -> tuple[list[Stored], int]:
    """The columns, and the number of rows."""
    items: list[tuple[Any, Any]]
    if is_from("pandas", table, "DataFrame"):
        levels = [name for name in table.index.names if name is not None and name not in table.columns]
        items = [(name, table.index.get_level_values(name)) for name in levels] + list(table.items())
    elif is_from("polars", table, "DataFrame"):
        items = list(table.to_dict().items())
    elif isinstance(table, Mapping):
        items = list(table.items())
    elif isinstance(table, np.ndarray):
        items = [(name, table[name]) for name in table.dtype.names or ()]
    elif isinstance(table, list):
        names = dict.fromkeys(name for row in table for name in row)
        items = [(name, [row.get(name) for row in table]) for name in names]
    else:
        arrow = pa.table(table)
        items = list(zip(arrow.column_names, arrow.columns))
        items += counted_indexes(arrow.schema, arrow.num_rows)
    stored, lengths = [], []
    for key, given in items:
        name = ".".join(label(part) for part in key if part != "") if isinstance(key, tuple) else label(key)
        values = _sliceable(name, given)
        lengths.append(len(values))
        _core.check_size(rows=len(values))
        stored.append(Stored(name, *_size(values), partial(_loaded, values)))
    return stored, max(lengths, default=0)


def _is_stream(values: Any) -> bool:
    return hasattr(values, "__arrow_c_stream__") and not is_from("pandas", values, "Series", "Index")


def _sliceable(name: str, values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray) or is_from("polars", values, "Series"):
        return values
    if _is_stream(values):
        return _array(values) if not hasattr(values, "__getitem__") else values
    if isinstance(values, str | bytes) or not (isinstance(values, Sequence) or np.ndim(values) > 0):
        raise BeliefcoverError(f'Column "{name}" is not an array. Give it one value for each step.')
    return list(values) if isinstance(values, deque) else values


def _size(values: Any) -> tuple[float, int]:
    """About how many bytes a row takes once it is converted, and in how many fields."""
    head, categories = getattr(values, "iloc", values)[:SAMPLED_ROWS], None
    try:
        if isinstance(head, pa.Array) or _is_stream(head):
            head = pa.chunked_array([head] if isinstance(head, pa.Array) else head)
            categories = head.chunk(0).dictionary if pa.types.is_dictionary(head.type) else None
            head = head.to_pylist()
        else:
            categories = getattr(getattr(values, "dtype", None), "categories", None)
        sample = [value for value in head if value is not None]
    except (ArithmeticError, LookupError, ValueError, TypeError, pa.ArrowException):
        # Such as a time that Python can't hold.
        sample = []
    if not sample:
        return 8, 1
    size = sum(map(_bytes, sample)) / len(sample)
    if isinstance(categories, Sized):
        # Each is converted once.
        size = 8 + size * min(1, len(categories) / len(values))
    return size, max(len(value) if isinstance(value, Mapping) else 1 for value in sample) or 1


def _bytes(value: Any) -> int:
    if isinstance(value, str | bytes):
        return max(8, len(value))
    if isinstance(value, Mapping):
        return sum(map(_bytes, value.values()))
    if isinstance(value, np.ndarray):
        return 8 * value.size
    return len(value) * _bytes(value[0]) if isinstance(value, list | tuple) and value else 8


def _loaded(values: Any) -> tuple[Any, bool]:
    array = _array(values)
    return array, pa.types.is_dictionary(array.type)


def _array(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    try:
        if _is_stream(values):
            return pa.chunked_array(values)
        array = pa.array(list(values) if getattr(values, "ndim", 1) > 1 else values, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    except MemoryError:
        raise
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    # Values of mixed types, or of one that Arrow lacks, such as the intervals of pandas.cut.
    labels = spelled(values)
    return labels.dictionary_encode() if hasattr(getattr(values, "dtype", None), "categories") else labels
