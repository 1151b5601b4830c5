"""A target that is a function of the table, and the user's own models as columns."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import beliefcover as bc


def importance_sampling(log, target):
    return bc.evaluate(log, target, discount=1, estimators=["is"]).estimates[0].value


def older(table):
    return np.asarray(table["age"]) >= 50


@pytest.mark.parametrize(
    "target",
    [
        older,
        lambda table: older(table).astype(int),
        lambda table: np.column_stack([~older(table), older(table)]),
        lambda table: {1: older(table), 0: ~older(table)},
        lambda table: pd.DataFrame({True: older(table), False: ~older(table)}),
        lambda table: pl.DataFrame({"1": older(table), "0": ~older(table)}),
        lambda table: table.sort_values("age")["age"] >= 50,
    ],
)
def test_each_form_of_answer_gives_the_estimate_by_hand(trial, target):
    trial = trial.sample(frac=1, random_state=0)
    expected = (2 * trial["reward"] * (trial["action"] == older(trial))).mean()
    assert importance_sampling(bc.read_log(trial), target) == pytest.approx(expected, rel=1e-12)


def test_probabilities_follow_their_rows_when_the_log_reorders_drops_and_splits(trial):
    trial = trial.assign(episode=trial.index // 3, step=trial.index % 3, treat=trial["age"] / 100)
    trial["hold"] = 1 - trial["treat"]
    trial.loc[4, "reward"] = trial.loc[5, "treat"] = np.nan
    trial = trial.sample(frac=1, random_state=0)
    log = bc.read_log(trial, drop_invalid=True)
    assert log.episodes == 199
    # A later change to the frame doesn't reach the log's.
    trial["treat"] = 0
    by_columns = {"kind": "columns", "names": {0: "hold", 1: "treat"}}
    for part in [log, *bc.split_log(log, seed=1), log.select([7, 7, 3] * 20)]:
        found = importance_sampling(part, lambda table: table[["hold", "treat"]].to_numpy())
        assert found == importance_sampling(part, by_columns)


def test_the_function_gets_the_kind_of_table_that_was_read(trial):
    expected = importance_sampling(bc.read_log(trial), older)
    in_polars = importance_sampling(bc.read_log(pl.from_pandas(trial)), lambda table: table.get_column("age") >= 50)
    from_file = importance_sampling(bc.read_log(trial.to_csv(index=False), {"covariates": ["age"]}), older)
    assert in_polars == from_file == expected


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (lambda table: table["age"] / 100, "doesn't say what action"),
        (lambda table: table["age"], "60 different actions"),
        (lambda table: older(table)[:10], "10 values for a table of 600 rows"),
        (lambda table: np.ones((len(table), 3)) / 3, "the log has 2 actions"),
        (lambda table: {1: 0.5}, "sum to 0.5"),
        (lambda table: {0: 0, 1: np.where(table.index == 8, np.nan, 1)}, r'\(index 8\).* "1" is NaN'),
        (lambda table: {0: "no", 1: "yes"}, "other than numbers"),
        (lambda table: table[table["age"] > 30]["age"] > 50, "index is not the table's"),
        (lambda table: None, "Return an array"),
    ],
)
def test_a_wrong_answer_is_refused_with_the_cause(trial, target, message):
    with pytest.raises(bc.BeliefcoverError, match=message) as caught:
        importance_sampling(bc.read_log(trial), target)
    assert caught.value.code == "invalidPolicy"
