"""Every type of Parquet column gives one log, here and in Node."""

import datetime
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import in_javascript

import beliefcover as bc

NEVER = 2**63 - 1
MOMENTS = [datetime.datetime(2020, 1, 1), datetime.datetime(9999, 12, 31, 1, 2, 3, 400), None]
SINGLES = pa.list_(pa.float32())
# Each column, with what its leaves are read as.
TYPES = {
    "id": (pa.array([10**30 + 1, 10**30 + 2, None], pa.decimal128(38, 0)), {"": [10**30 + 1, 10**30 + 2, ""]}),
    "money": (pa.array([Decimal("-1.50"), Decimal(0), 100], pa.decimal128(9, 2)), {"": [-1.5, 0, 100]}),
    "fine": (
        pa.array([Decimal("0.1234567890123456789"), 0, 2], pa.decimal256(50, 20)),
        {"": ["0.1234567890123456789", 0, 2]},
    ),
    "long": (pa.array([2**64 - 1, 2**64 - 2, 0], pa.uint64()), {"": [2**64 - 1, 2**64 - 2, 0]}),
    "small": (pa.array([-1, None, 2], pa.int8()), {"": [-1, "", 2]}),
    "half": (pa.array(np.array([0.5, 1.25, 2], np.float16)), {"": [0.5, 1.25, 2]}),
    "single": (pa.array([0.7, None, 0.2], pa.float32()), {"": [0.7, "", 0.2]}),
    "flag": (pa.array([True, None, False]), {"": ["true", "", "false"]}),
    "bytes": (pa.array([b"\xff\x01", b"ab", None]), {"": ["ff01", "ab", ""]}),
    "uuid": (pa.array([uuid.UUID(int=1).bytes, None, None], pa.uuid()), {"": [uuid.UUID(int=1), "", ""]}),
    "json": (pa.array(["true", "not json", None], pa.json_()), {"": ["true", "not json", ""]}),
    "day": (pa.array([1, 2**31 - 1, None], pa.date32()), {"": ["1970-01-02", "", ""]}),
    "clock": (pa.array([1000, 1500, None], pa.time32("ms")), {"": ["00:00:01", "00:00:01.5", ""]}),
    "moment": (pa.array(MOMENTS), {"": ["2020-01-01", "9999-12-31T01:02:03.0004Z", ""]}),
    "until": (pa.array([NEVER, -NEVER, 0], pa.timestamp("us", "Asia/Tokyo")), {"": ["", "", "1970-01-01"]}),
    **{
        f"wait_{unit}": (pa.array([600 * 1000**power, None, 0], pa.duration(unit)), {"": [600, "", 0]})
        for power, unit in enumerate(["s", "ms", "us", "ns"])
    },
    "list": (pa.array([[0.7, 0.2], None, [0.1]], SINGLES), {".0": [0.7, "", 0.1], ".1": [0.2, "", ""]}),
    "pair": (pa.array([[1, 2], [3, None], [5, 6]], pa.list_(pa.int32(), 2)), {".1": [2, "", 6]}),
    "struct": (
        pa.array([{"w": 1500, "x": [0.7]}, None, {"w": None}], pa.struct({"w": pa.duration("ms"), "x": SINGLES})),
        {".w": [1.5, "", ""], ".x.0": [0.7, "", ""]},
    ),
    "map": (
        pa.array([{"age": 0.7}, None, {"bmi": 2, "age": 3}], pa.map_(pa.string(), pa.float32())),
        {".age": [0.7, "", 3], ".bmi": ["", "", 2]},
    ),
    "nothing": (pa.nulls(3), {"": ["", "", ""]}),
}
STEPS = {"action": [0, 1, 0], "reward": [1, 2, 3]}


def read_twice(path, columns):
    """The log, after checking that Node reads the same."""
    log = bc.read_log(path, columns)
    assert [bc.write_log(log).text, log.warnings, log.roles["categorical"]] == in_javascript(f"""
        const log = api.logFromColumns(await api.readParquet(readFileSync({str(path)!r})), {{ columns: {columns} }});
        return [api.writeLog(log).text, log.warnings, log.roles.categorical];
    """)
    return log


def cells(log, name):
    header, *rows = (line.split(",") for line in bc.write_log(log).text.splitlines())
    return [row[header.index(name)] for row in rows]


@pytest.mark.parametrize("how", [{}, {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True}])
def test_every_type_is_read_alike(tmp_path, how):
    columns = {f"a_{name}": values for name, (values, _) in TYPES.items() if not (how and name == "until")}
    pq.write_table(pa.table(STEPS | columns), tmp_path / "log.parquet", row_group_size=2, **how)
    expected = {name + path: list(map(str, values)) for name in columns for path, values in TYPES[name[2:]][1].items()}
    log = read_twice(tmp_path / "log.parquet", {"categorical": list(expected)})
    assert {name: cells(log, name) for name in expected} == expected


def test_an_index_that_only_counts_is_a_column(tmp_path):
    pd.DataFrame(STEPS | {"id": 7}, index=pd.RangeIndex(9, 0, -3, name="time")).to_parquet(tmp_path / "log.parquet")
    assert cells(read_twice(tmp_path / "log.parquet", {}), "reward") == ["3", "2", "1"]


def test_two_columns_of_one_name_are_refused_only_if_it_has_a_role(tmp_path):
    path = tmp_path / "log.parquet"
    pq.write_table(pa.table([*STEPS.values(), [1, 2, 3], ["a", "b", "c"]], [*STEPS, "x", "x"]), path)
    assert read_twice(path, {}).rows == 3
    with pytest.raises(bc.BeliefcoverError, match='Two columns are named "x"'):
        bc.read_log(path, {"covariates": ["x"]})
    assert 'Two columns are named "x"' in in_javascript(f"""
        const table = await api.readParquet(readFileSync({str(path)!r}));
        try {{ api.logFromColumns(table, {{ columns: {{ covariates: ["x"] }} }}); }}
        catch (error) {{ return error.message; }}
    """)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(STEPS | {"site": pd.Categorical([30, 4, 30])}),
        pl.DataFrame(STEPS | {"site": pl.Series(["30", "4", "30"], dtype=pl.Enum(["4", "30"]))}),
        pl.DataFrame(STEPS | {"site": pl.Series(["30", "4", "30"], dtype=pl.Categorical)}),
        pa.table(STEPS | {"site": pa.array([30, 4, 30]).dictionary_encode()}),
    ],
)
def test_a_categorical_column_of_codes_is_categories(tmp_path, table):
    path, columns = tmp_path / "log.parquet", {"covariates": ["site"]}
    table.write_parquet(path) if isinstance(table, pl.DataFrame) else pq.write_table(pa.table(table), path)
    for log in [bc.read_log(table, columns), read_twice(path, columns)]:
        assert log.rule_columns[0].categories == ["4", "30"]
