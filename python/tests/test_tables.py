"""A table gives the log that its CSV would."""

import datetime
import decimal
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import SAMPLES, UNIFORM, as_json, in_javascript

import beliefcover as bc

VISITS = SAMPLES / "parquet"


def same_log(first, second):
    assert (first.roles, first.warnings) == (second.roles, second.warnings)
    assert bc.write_log(first).text == bc.write_log(second).text
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame(), check_exact=True)


@pytest.mark.parametrize(
    "source",
    [
        lambda: pd.read_parquet(VISITS / "pandas.parquet"),
        lambda: pd.read_parquet(VISITS / "pandas.parquet", dtype_backend="pyarrow"),
        lambda: pl.read_parquet(VISITS / "polars.parquet"),
        lambda: pq.read_table(VISITS / "spark.parquet"),
        lambda: pq.read_table(VISITS / "spark.parquet").to_reader(),
        lambda: pl.read_parquet(VISITS / "polars.parquet").to_dict(),
        lambda: pd.read_parquet(VISITS / "pandas.parquet").set_index(["user_id", "timestamp"]),
        lambda: str(VISITS / "pandas.parquet"),
        lambda: io.BytesIO((VISITS / "polars.parquet").read_bytes()),
        lambda: (VISITS / "visits.csv").read_text(),
    ],
)
def test_categories_nullable_integers_long_ids_and_time_zones(source):
    log = bc.read_log(source())
    assert (log.episodes, log.horizon, log.actions) == (60, 3, ["call", "wait"])
    same_log(log, bc.read_log(VISITS / "visits.csv"))


def test_rarer_types_make_the_same_log_here_and_from_parquet_in_node(tmp_path):
    day, clock = datetime.date, datetime.time
    table = pa.table(
        {
            "episode": [b"\xff\x01", b"\xfe\x01", b"\xff\x01", b"\xfe\x01"],
            "date": [day(2024, 3, 2), day(2024, 3, 1), day(2024, 3, 1), day(2024, 3, 1)],
            "time": [clock(1), clock(9, 30), clock(23), clock(9, 29, 59, 500)],
            "obs": [[1, 2], [1, 3], [0, 2], [1, 2]],
            "action": [True, False, False, True],
            "reward": [decimal.Decimal(text) for text in ["1.500", "2.250", "3.000", "-4.125"]],
            "info": [{"dose": dose} for dose in [0.25, None, 0.75, 1.0]],
            "joined": pa.array([datetime.datetime(2020, 1, 1 + day) for day in range(4)], pa.timestamp("ns")),
            "wait": [datetime.timedelta(seconds=seconds) for seconds in range(4)],
            "nothing": [None] * 4,
        }
    )
    columns = {"covariates": ["info.dose"], "categorical": ["joined"], "observation": ["obs.0", "obs.1"]}
    log = bc.read_log(table, columns)
    frame = log.to_frame()
    assert list(frame["reward"]) == [-4.125, 2.25, 3, 1.5]
    assert list(frame["joined"]) == ["2020-01-04", "2020-01-02", "2020-01-03", "2020-01-01"]
    assert list(frame["obs.1"]) == [2, 3, 2, 2]
    pq.write_table(table, tmp_path / "log.parquet")
    assert bc.write_log(log).text == in_javascript(f"""
        const table = await api.readParquet(readFileSync({str(tmp_path / "log.parquet")!r}));
        return api.writeLog(api.logFromColumns(table, {{ columns: {columns} }})).text;
    """)


def test_a_frame_its_parquet_and_its_csv_give_the_answer_that_node_does():
    request = {"target": UNIFORM, "discount": 0.9, "seed": 5}
    expected = in_javascript(
        f"return api.evaluate(api.readLog(readFileSync({str(VISITS / 'visits.csv')!r})), {request})"
    )
    for source in [VISITS / "visits.csv", VISITS / "spark.parquet", pd.read_parquet(VISITS / "pandas.parquet")]:
        assert as_json(bc.evaluate(bc.read_log(source), **request)) == expected


def test_columns_that_arrow_cannot_type_are_labels(trial):
    trial["observation"] = pd.cut(trial["age"], [0, 50, 100])
    trial["site"] = [[1, "north", None, np.nan, pd.NA][row % 5] for row in range(len(trial))]
    trial["month"] = pd.period_range("2020-01", periods=len(trial), freq="M")
    trial[7] = object()
    columns = {"categorical": ["site"]}
    log = bc.read_log(trial, columns)
    assert log.observations == ["(0, 50]", "(50, 100]"]
    same_log(log, bc.read_log(trial.to_csv(index=False), columns))


def test_lists_of_text_wide_integers_and_durations_in_polars():
    table = pl.DataFrame(
        {
            "action": pl.Series([2**100, 2**100 + 1], dtype=pl.Int128),
            "reward": [0, 1],
            "tags": [[{"name": "a", "size": 1}, {"name": "b", "size": 2}], [{"name": "c", "size": 3}]],
            "wait": [datetime.timedelta(minutes=1), None],
        }
    )
    log = bc.read_log(table, {"covariates": ["tags.0.name", "tags.1.name", "tags.1.size", "wait"]})
    assert log.actions == [str(2**100), str(2**100 + 1)]
    assert log.to_frame()[log.covariates].to_csv(index=False, header=False).split() == ["a,b,2.0,60.0", "c,,,"]


def test_arrays_and_rows_are_tables_too(trial):
    expected = bc.read_log(trial)
    same_log(bc.log_from_columns({name: np.array(values) for name, values in trial.items()}), expected)
    same_log(bc.log_from_columns(trial.to_dict("records")), expected)
    same_log(bc.log_from_columns(trial.to_records(index=False)), expected)
    vectors = bc.log_from_columns({"obs": np.eye(2), "action": ["a", "b"], "reward": range(2)})
    assert vectors.roles["observation"] == ["obs.0", "obs.1"]


def test_a_folder_of_parquet_files_is_one_log(trial, tmp_path):
    trial[:200].to_parquet(tmp_path / "part-0.parquet")
    trial[200:].to_parquet(tmp_path / "part-1.parquet")
    (tmp_path / "_SUCCESS").touch()
    same_log(bc.read_log(tmp_path), bc.read_log(trial))


def test_roles_are_in_snake_case_but_the_users_names_are_left_alone(trial):
    trial = trial.rename(columns={"propensity": "p_of_one", "age": "age_atStart"})
    log = bc.read_log(trial, columns={"treatment_probability": "p_of_one", "covariates": trial.columns[:1]})
    assert (log.roles["treatment_probability"], log.covariates) == ("p_of_one", ["age_atStart"])
    assert bc.write_log(bc.read_log(trial, columns=log.roles)).text == bc.write_log(log).text


def test_a_wide_frame_has_a_row_for_each_stage_and_is_written_so_that_it_reads_back():
    wide = pd.DataFrame({"start": [40, 20], "A1": ["diet", "drug"], "midway": [38, 21], "A2": ["drug", None]})
    loss = {"from": "start", "to": "end", "change": "percentFall"}
    stages = [
        {"action": "A1", "behavior_probability": 0.5},
        {"action": "A2", "covariates": ["midway"], "reward": loss, "behavior_probability": 0.25},
    ]
    log = bc.read_log(wide.assign(end=[30, 25]), {"stages": stages})
    frame = log.to_frame()
    assert (list(frame["stage"]), list(frame["reward"])) == ([1, 2, 1], [0, 25, -25])
    assert list(frame["midway"].fillna(0)) == [0, 38, 0]
    written = bc.write_log(log)
    for part in [log, bc.read_log(written.text, **written.options)]:
        found = bc.evaluate(
            part, lambda table: np.where(table["midway"] > 30, "drug", "diet"), discount=1, estimators="is"
        )
        assert found.estimates[0].value == 25 / (0.5 * 0.25) / 2


def test_a_logs_frame_has_numbers_where_the_table_did():
    table = pd.DataFrame({"episode": ["007", "8"], "cluster": 2**60, "action": [0.5, 2], "reward": [1.5, 0]})
    table = pd.concat([table, table.assign(episode=["9", "10"], cluster=1)], ignore_index=True)
    pd.testing.assert_frame_equal(bc.read_log(table, {"cluster": "cluster"}).to_frame()[table.columns], table)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pl.LazyFrame({"action": [1]}), "LazyFrame is not a table"),
        (pd.Series([1, 2]), "Series is not a table"),
        ("", "The file is empty"),
        (None, "NoneType is not a table"),
        ({"action": [1, 0], "reward": 1}, 'Column "reward" is not an array'),
        ({"action": [1, 0], "reward": [1]}, "one value for each step"),
        (pd.DataFrame({"action": [], "reward": []}), "no rows"),
        (pd.DataFrame({"action": [1, 0], "reward": [1, None]}), r"row 2 \(index 1\)"),
        (b"PAR1 and then nothing", "cut short"),
    ],
)
def test_what_is_not_a_log_is_refused_with_the_cause(source, message):
    with pytest.raises(bc.BeliefcoverError, match=message):
        bc.read_log(source)


def test_a_question_has_choices_that_are_read_logs_keywords(trial):
    trial.loc[::3, "reward"] = np.nan
    with pytest.raises(bc.BeliefcoverError, match="It means 0: blank='zero'") as caught:
        bc.read_log(trial, {"behavior_probability": 0.5})
    question = pickle.loads(pickle.dumps(caught.value)).question
    as_zero, unrecorded = (bc.read_log(trial, **choice.options) for choice in question.choices)
    assert question.code == "blankOutcome"
    assert list(as_zero.to_frame()["reward"]) == list(trial["reward"].fillna(0))
    assert pickle.loads(pickle.dumps(unrecorded)).study.endswith("was not recorded for 33%.")
    assert bc.read_log(trial.fillna(-99), missing=[-99]).study == unrecorded.study
