"""A table's columns as numbers or labels for the core. Arrow does the converting, a whole column at a time.

Each type is given as js/parquet.ts gives it, so that a DataFrame, its Parquet file and its CSV make the same log.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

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
# Of the columns that are read. A small Parquet file can hold a huge table.
MOST_STORED_VALUES = 200_000_000


class Stored(NamedTuple):
    """A column that has not been converted."""

    name: str
    # About how many a row takes, with 8 for a number.
    bytes: float
    fields: int
    # Gives its Arrow array, and whether the values are categories.
    load: Callable[[], tuple[Any, bool]]
    # The values that a file would decode to.
    values: int = 0


def columns(stored: Sequence[Stored], wanted: Sequence[bool]) -> Iterator[tuple[str, Values | None, bool]]:
    """Each column's name, its values if they are wanted, and whether they are categories."""
    count = sum(column.values for column in compress(stored, wanted))
    if count > MOST_STORED_VALUES:
        needs = f"This needs at least {count} values in a Parquet file, and the limit is {MOST_STORED_VALUES}."
        raise BeliefcoverError(f"{needs} Use fewer.", "limit")
    for column, is_wanted in zip(stored, wanted):
        # pandas stores an index that has no name under one of these.
        if re.fullmatch(r"__index_level_\d+__", column.name):
            continue
        if not is_wanted:
            yield column.name, None, False
            continue
        array, is_categorical = column.load()
        for path, values in _flattened(column.name, array):
            yield path, values, is_categorical


def counted_indexes(schema: Any, rows: int) -> list[tuple[str, Any]]:
    """pandas stores an index that only counts as its ends."""
    indexes = [index for index in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(index, dict)]
    ranges = [(index["name"], range(index["start"], index["stop"], index["step"])) for index in indexes]
    return [
        (name, pa.array(np.arange(counted.start, counted.stop, counted.step)))
        for name, counted in ranges
        if name not in [None, *schema.names] and len(counted) == rows
    ]


def spelled(values: Any) -> Any:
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
        coded = pa.chunked_array(array.cast(pa.dictionary(pa.int32(), values))).combine_chunks()
        for path, categories in _flattened(name, coded.dictionary):
            yield path, _picked(categories, coded.indices.fill_null(-1).to_numpy())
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
        return [*labels, ""], np.append(codes, np.uint32(len(labels)))[rows]
    return np.append(values, np.nan)[rows]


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
        text = pc.replace_substring_regex(_without_last_zeros(dated), r" (.*)$", r"T\1Z")
        return pc.replace_substring(text, "T00:00:00Z", "")
    if pa.types.is_time(kind) or pa.types.is_decimal(kind):
        return pc.replace_substring_regex(_without_last_zeros(array), r"^0E.*", "0")
    if isinstance(kind, pa.BaseExtensionType):
        return spelled(array.to_pylist())
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        return spelled(map(_text_or_hexadecimal, array.to_pylist()))


def _without_last_zeros(array: Any) -> Any:
    return pc.replace_substring_regex(array.cast(pa.large_string()), r"(?:(\.\d*[1-9])0*|\.0+)$", r"\1")


def _text_or_hexadecimal(value: object) -> object:
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError as error:
        return error.object.hex()
