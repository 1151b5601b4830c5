"""Logs: reading, writing and splitting them."""

from __future__ import annotations

import contextlib
import copy
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import BeliefcoverError, warn, within_limits
from ._requests import Progress, content, format_for, label, path_of, request, save, snake_case, with_core_names
from ._results import Records, RuleColumn, Written

if TYPE_CHECKING:
    import pandas

    from ._tables import Stored


class Log:
    """Logged episodes, in order of episode and step. Get one from `read_log` or `simulate`."""

    __module__ = "beliefcover"

    def __init__(self, handle: _core.Log, table: Any = None, held_rows: NDArray[np.intp] | None = None) -> None:
        self._handle = handle
        self._table = table
        # For each row of `_table`, its position in the table that was read.
        self._held_rows = held_rows

    @property
    def episodes(self) -> int:
        """The number of episodes."""
        return self._handle.episodes

    @property
    def rows(self) -> int:
        """The number of steps in all episodes."""
        return self._handle.rows

    @property
    def horizon(self) -> int:
        """The length of the longest episode."""
        return self._handle.horizon

    @property
    def actions(self) -> list[str]:
        """The names of the actions. Those of a table are sorted: numbers by size, and then text."""
        return self._handle.actions

    @property
    def action_indices(self) -> NDArray[np.int64]:
        """For each row of `to_frame()`, the index of its action in `actions`."""
        return self._handle.action_indices

    @property
    def observations(self) -> list[str]:
        """The names of the observations."""
        return self._handle.observations

    @property
    def columns(self) -> list[str]:
        """The columns of probabilities that a `column` or `columns` policy can name."""
        return self._handle.columns

    @property
    def covariates(self) -> list[str]:
        """The names of the covariates."""
        return self._handle.covariates

    @property
    def rule_columns(self) -> Records[RuleColumn]:
        """The columns that a rule can test, each with its `name`, and its `categories` or `range`."""
        return Records(map(RuleColumn, self._handle.rule_columns))

    @property
    def roles(self) -> dict[str, Any]:
        """The column that was taken for each role, guessed or given, or None. It can be passed back as `columns`."""
        return {snake_case(role): column for role, column in self._handle.roles.items()}

    @property
    def study(self) -> str:
        """What was taken to be the study, in a sentence."""
        return self._handle.study

    @property
    def warnings(self) -> list[str]:
        """What was guessed, assumed or left out when the log was read."""
        return self._handle.warnings

    def select(self, episodes: Iterable[int]) -> Log:
        """A log of these episodes, by index from 0. An index may be repeated, as in a resample."""
        with within_limits():
            _core.check_size(rows=operator.length_hint(episodes))
            indices = list(episodes)
        if any(index < 0 or isinstance(index, bool | np.bool_) for index in indices):
            raise BeliefcoverError("episodes holds a negative number or a flag. Give indices from 0.")
        return self._part(self._handle.select(indices))

    def to_frame(self) -> pandas.DataFrame:
        """The rows as they were read and ordered, with the columns that have a role."""
        import pandas

        frame: dict[str, Any] = {}
        for name, values in self._handle.frame():
            if isinstance(values, tuple):
                labels, codes = values
                values = np.array([*_unspelled(labels), None], dtype=object)[codes]
            elif name == "step" and (values % 1 == 0).all():
                values = values.astype(np.int64)
            frame.setdefault(name, values)
        return pandas.DataFrame(frame).infer_objects()

    def _part(self, handle: _core.Log) -> Log:
        """Holds only its own rows of the table, since neither its pickle nor a target may see the rest."""
        if self._held_rows is None or handle.table_rows is None:
            return Log(handle)
        from . import _frames

        rows = np.unique(handle.table_rows).astype(np.intp)
        return Log(handle, _frames.rows_of(self._table, self._held_rows.searchsorted(rows)), rows)

    def _table_for_a_target(self) -> tuple[Any, int, NDArray[np.intp]]:
        """The table, its length, and its rows in the log's order."""
        rows = self._handle.table_rows
        if self._held_rows is not None and rows is not None:
            return copy.copy(self._table), len(self._held_rows), self._held_rows.searchsorted(rows)
        frame = self.to_frame()
        if rows is not None:
            # Labelled as pandas would label the file's rows, so that a Series from there finds its own.
            frame.index = rows.astype(np.int64)
        return frame, self.rows, np.arange(self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Log) and self._handle == other._handle

    def __repr__(self) -> str:
        return f"<Log: {self.episodes} episodes, {self.rows} rows, {len(self.actions)} actions>"


class Split(NamedTuple):
    """Two logs with no episode and no cluster in common."""

    training: Log
    held_out: Log


def _unspelled(labels: list[str]) -> list[Any]:
    """Numbers, if each label is how a number is spelled. An id such as 007 stays text."""
    for number in (int, float):
        with contextlib.suppress(ValueError):
            numbers = [number(text) for text in labels]
            if list(map(label, numbers)) == labels:
                return numbers
    return labels


def log_options(columns: Mapping[str, Any] | None = None, **options: Any) -> dict[str, Any]:
    if not isinstance(columns, Mapping | None):
        raise BeliefcoverError(f'columns is a {type(columns).__name__}. Give a dict, such as {{"reward": "profit"}}.')
    roles = with_core_names(columns)
    if roles and isinstance(roles.get("stages"), list | tuple):
        roles["stages"] = [with_core_names(stage) for stage in roles["stages"]]
    return request(columns=roles, **options)


def _from_stored(stored: Sequence[Stored], rows: int, options: dict[str, Any]) -> _core.Log:
    """Converts only the columns that may matter."""
    from . import _tables

    sizes = [{"name": column.name, "bytes": column.bytes, "fields": column.fields} for column in stored]
    wanted = _core.columns_worth_reading({"rows": rows, "columns": sizes}, options)
    try:
        handle = _core.log_from_columns(_tables.columns(stored, wanted), options)
    except BeliefcoverError as error:
        # Some rows may be copies, and only the other columns can tell.
        if error.code != "unsupported":
            raise
        handle = _core.log_from_columns(_tables.columns(stored, [True] * len(stored)), options)
    warn(handle.warnings)
    return handle


def _from_table(table: Any, options: dict[str, Any]) -> Log:
    from . import _frames

    with within_limits():
        table = _frames.snapshot(table)
        stored, rows = _frames.described(table)
        handle = _from_stored(stored, rows, options)
    return Log(handle) if handle.table_rows is None else Log(handle, table, np.arange(rows))


def _is_parquet(path: Path) -> bool:
    """A folder is as Spark writes it. A pipe can be read only once, so it is not looked into."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_log(
    source: Any,
    columns: Mapping[str, Any] | None = None,
    *,
    drop_invalid: bool = False,
    separator: str | None = None,
    decimal: str | None = None,
    missing: Sequence[float | str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Log:
    """Reads a log that has a row for each step or, with the role `stages`, a row for each episode.

    Args:
        source: A pandas, Polars or Arrow table; or a CSV, JSON Lines or Parquet file, as a path or its content.
        columns: The column that has each role, such as `{"reward": "profit", "covariates": ["age"]}`. A role that is
            left out is guessed, and one that is None has no column. The roles are:
            - `action`, and `reward` or `cost`;
            - `episode`, `cluster`, `step` or `time`; `count` or `weight`;
            - what was known before acting: `observation`, `covariates`, `categorical` and `available`;
            - `behavior_probability` of the logged action, `behavior_log_probability`, or `treatment_probability` of
              action 1, which may be your own model's; a known split, as `{"control": 0.9, "test": 0.1}`; or `strata`;
            - `target_probability`, and your own `fitted_values`, such as `{0: "q0", 1: "q1"}`;
            - `terminated`, `truncated`, `done`, `first` and `closing`;
            - `stages`, such as `[{"action": "A1"}, {"action": "A2", "covariates": ["month4"], "reward": "loss"}]`.
        drop_invalid: Leaves out each episode that has an invalid row, instead of refusing the log.
        separator: The character between a text file's fields.
        decimal: The decimal mark.
        missing: Further values that mean "not recorded", such as `[-99]`.
        progress: Is called with the fraction of a text file that has been read.
        options: Answers to questions, such as `blank="zero"`. An error's `question` offers them.
    """
    fields = log_options(
        columns, drop_invalid=drop_invalid, separator=separator, decimal=decimal, missing=missing, **options
    )
    is_open_file = callable(getattr(type(source), "read", None))
    path = path_of(source)
    if not (path or is_open_file or isinstance(source, str | bytes | bytearray | memoryview)):
        return _from_table(source, fields)
    file = path if path and _is_parquet(path) else content(source)
    if not isinstance(file, bytes) or file.startswith(b"PAR1"):
        from . import _parquet

        with within_limits():
            return Log(_from_stored(*_parquet.described(file), fields))
    handle = _core.read_log(file, fields, progress)
    warn(handle.warnings)
    return Log(handle)


def log_from_columns(table: Any, /, columns: Mapping[str, Any] | None = None, **options: Any) -> Log:
    """Makes a log from a dict of arrays, a list of rows or any other table. It takes `read_log`'s arguments."""
    return _from_table(table, log_options(columns, **options))


def write_log(log: Log, path: str | os.PathLike[str] | None = None) -> Written:
    """A log as the `text` of a CSV file, which is saved if there is a `path`."""
    format_for(path, ["csv", "txt"])
    written = Written.warned(_core.write_log(handle_of(log)))
    save(written.text, path)
    return written


def split_log(log: Log, *, share: float | None = None, seed: int | None = None) -> Split:
    """Divides the episodes at random, so that a policy can be learnt on some and judged on the others.

    `share` is the share that is held out, by default a half. A cluster stays whole.
    """
    training, held_out = _core.split_log(handle_of(log), request(share=share, seed=seed))
    return Split(log._part(training), log._part(held_out))


def handle_of(log: Log) -> _core.Log:
    if not isinstance(log, Log):
        raise BeliefcoverError(f"log is a {type(log).__name__}, not a Log. Give what read_log or simulate returned.")
    return log._handle
