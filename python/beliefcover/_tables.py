"""A table's columns as numbers or labels for the core. Arrow does the converting, a whole column at a time.

Each type is given as js/parquet.ts gives it, so that a DataFrame, its Parquet file and its CSV make the same log.
"""

from __future__ import annotations

import base64
import copy
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ._errors import BeliefcoverError
from ._requests import label

# Numbers, or labels with the index of each row's.
Values: TypeAlias = NDArray[np.float64] | tuple[list[str], NDArray[np.uint32]]
Column: TypeAlias = tuple[str, Values]

# Whole numbers from here on are not all exact as doubles.
EXACT_INTEGERS = 2**53
# As in a JSON log.
MOST_ITEMS_OF_A_LIST = 1024
TICKS_IN_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
# The years 1 to 9999. Databases write a time beyond them for "never".
SECONDS_OF_THE_CALENDAR = (-62_135_596_800, 253_402_300_800)
# A categorical column with more categories than this is of ids or of free text.
MOST_SHARED_CATEGORIES = 100


def is_from(library: str, value: object, *classes: str) -> bool:
    """`isinstance`, for a library that need not be installed."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def read_parquet(source: Path | bytes) -> Any:
    """A file, or a folder of them as Spark writes."""
    import pyarrow.parquet as pq

    try:
        # In nanoseconds, Spark's timestamps would overflow past the year 2262.
        if not isinstance(source, bytes):
            return pq.read_table(source, coerce_int96_timestamp_unit="us")
        file = pq.ParquetFile(pa.BufferReader(source), coerce_int96_timestamp_unit="us")
        table, stored = file.read(), (file.metadata.metadata or {}).get(b"ARROW:schema")
        # Arrow restores only the categories that are text.
        for index, field in enumerate(pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else []):
            if pa.types.is_dictionary(field.type) and not pa.types.is_dictionary(table.field(index).type):
                table = table.set_column(index, field.name, table.column(index).dictionary_encode())
        return table
    except (pa.ArrowException, OSError) as error:
        remedy = "It may be damaged or cut short. Save it again, as Parquet or CSV."
        raise BeliefcoverError(f"This could not be read as Parquet ({error}). {remedy}", "syntax") from error


def snapshot(table: Any) -> Any:
    """A table that stays as it is now, though the caller's is sorted later or can be read only once."""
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
        return pa.table(table)
    raise BeliefcoverError(
        f"A {type(table).__name__} is not a table. Give a pandas, Polars or Arrow table, a dict of columns or a "
        "list of rows. Collect or compute a lazy table first."
    )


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


def columns(table: Any) -> Iterator[tuple[str, Values, bool]]:
    """Each column's name and values, and whether they are categories."""
    for name, array in _named_arrays(table):
        # pandas stores an index that has no name under one of these.
        if not re.fullmatch(r"__index_level_\d+__", name):
            for path, values in _flattened(name, array):
                yield path, values, pa.types.is_dictionary(array.type)


def is_text(table: Any, name: str) -> bool:
    return next((isinstance(values, tuple) for found, values, _ in columns(table) if found == name), False)


def _named_arrays(table: Any) -> Iterator[tuple[str, Any]]:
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
        # pandas stores an index that only counts as its ends.
        for index in (arrow.schema.pandas_metadata or {}).get("index_columns", []):
            if isinstance(index, dict) and index["name"] not in [None, *arrow.column_names]:
                counted = np.arange(index["start"], index["stop"], index["step"])
                items += [(index["name"], counted)] if len(counted) == arrow.num_rows else []
    for key, values in items:
        name = ".".join(label(part) for part in key if part != "") if isinstance(key, tuple) else label(key)
        yield name, _array(name, values)


def _array(name: str, values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    is_stream = hasattr(values, "__arrow_c_stream__") and not is_from("pandas", values, "Series", "Index")
    if isinstance(values, str | bytes) or not (is_stream or isinstance(values, Sequence) or np.ndim(values) > 0):
        raise BeliefcoverError(f'Column "{name}" is not an array. Give it one value for each step.')
    try:
        if is_stream:
            return pa.chunked_array(values)
        array = pa.array(list(values) if getattr(values, "ndim", 1) > 1 else values, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    # Values of mixed types, or of one that Arrow lacks, such as the intervals of pandas.cut.
    spelled = _spelled(values)
    return spelled.dictionary_encode() if hasattr(getattr(values, "dtype", None), "categories") else spelled


def _spelled(values: Any) -> Any:
    return pa.array([None if value is None else label(value) for value in values], pa.large_string())


def _flattened(name: str, array: Any) -> Iterator[Column]:
    """A list, a struct or a map becomes the columns `obs.0`, `obs.1` and so on."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        chunks = [chunk.storage for chunk in pa.chunked_array(array).chunks]
        yield from _flattened(name, pa.chunked_array(chunks, kind.storage_type))
    elif pa.types.is_map(kind):
        keys = pa.chunked_array([chunk.keys for chunk in pa.chunked_array(array).chunks], kind.key_type).unique()
        for key in keys[:MOST_ITEMS_OF_A_LIST]:
            yield from _flattened(f"{name}.{label(key.as_py())}", pc.map_lookup(array, key, "last"))
    elif pa.types.is_struct(kind):
        for field, inner in zip(kind, array.flatten()):
            yield from _flattened(f"{name}.{field.name}", inner)
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        starts = np.cumsum(lengths) - lengths
        # Each row's items are picked from the finished columns, since Arrow can't pick from Polars' text.
        items = list(_flattened("", pc.list_flatten(array)))
        for index in range(min(lengths.max(initial=0), MOST_ITEMS_OF_A_LIST)):
            for path, values in items:
                yield f"{name}.{index}{path}", _picked(values, np.where(index < lengths, starts + index, -1))
    elif pa.types.is_dictionary(kind):
        # Arrow can't look up the string views that Polars has as its categories.
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        yield from _flattened(name, array.cast(pa.dictionary(pa.int32(), values)).cast(values))
    elif pa.types.is_duration(kind):
        ticks = array.cast(pa.int64()).cast(pa.float64(), safe=False)
        yield from _flattened(name, pc.divide(ticks, TICKS_IN_A_SECOND[kind.unit]))
    elif pa.types.is_float32(kind):
        # The shortest decimal. Widened, 0.7 would be 0.69999999, and would fail "at least 0.7".
        yield from _flattened(name, array.cast(pa.large_string()).cast(pa.float64()))
    elif pa.types.is_floating(kind) or pa.types.is_null(kind) or _holds_exact_integers(array):
        yield name, np.ascontiguousarray(array.cast(pa.float64()).to_numpy(zero_copy_only=False))
    else:
        labels = pa.chunked_array(_labels(array).fill_null("")).combine_chunks().dictionary_encode()
        yield name, (labels.dictionary.to_pylist(), labels.indices.to_numpy().astype(np.uint32))


def _picked(values: Values, rows: NDArray[np.int64]) -> Values:
    """A row of -1 is blank."""
    if isinstance(values, tuple):
        labels, codes = values
        return [*labels, ""], np.where(rows < 0, len(labels), codes[rows]).astype(np.uint32)
    return np.where(rows < 0, np.nan, values[rows])


def _holds_exact_integers(array: Any) -> bool:
    return pa.types.is_integer(array.type) and all(
        abs(end or 0) < EXACT_INTEGERS for end in pc.min_max(array).as_py().values()
    )


def _labels(array: Any) -> Any:
    """Long ids, times and whatever else is not a number. The core reads a time from its text, as it does a CSV's."""
    kind = array.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        unit = getattr(kind, "unit", "s")
        utc = array.cast(pa.timestamp(unit))
        seconds = pc.divide(utc.cast(pa.int64()).cast(pa.float64(), safe=False), TICKS_IN_A_SECOND[unit])
        first, last = map(float, SECONDS_OF_THE_CALENDAR)
        dated = pc.if_else(pc.and_(pc.greater_equal(seconds, first), pc.less_equal(seconds, last)), utc, None)
        spelled = pc.replace_substring_regex(_without_last_zeros(dated), r" (.*)$", r"T\1Z")
        return pc.replace_substring(spelled, "T00:00:00Z", "")
    if pa.types.is_time(kind) or pa.types.is_decimal(kind):
        return pc.replace_substring_regex(_without_last_zeros(array), r"^0E.*", "0")
    if isinstance(kind, pa.BaseExtensionType):
        return _spelled(array.to_pylist())
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        return _spelled(map(_text_or_hexadecimal, array.to_pylist()))


def _without_last_zeros(array: Any) -> Any:
    return pc.replace_substring_regex(array.cast(pa.large_string()), r"(?:(\.\d*[1-9])0*|\.0+)$", r"\1")


def _text_or_hexadecimal(value: object) -> object:
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError as error:
        return error.object.hex()
