"""A target that is a function of the table, and the user's own models as columns."""

import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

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
        lambda table: older(table).astype(float),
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
        (lambda table: table["age"].astype("Int64").mask(table.index == 8) > 50, r"<NA> for row 9 \(index 8\)"),
        (lambda table: table["action"].mask(table.index == 8), "nan for row 9"),
        (lambda table: [{1: 1}] * len(table), "{1: 1} for row 1"),
        (lambda table: None, "Return an array"),
        (pd.Series([0, 1]), "is a Series. Give a policy"),
    ],
)
def test_a_wrong_answer_is_refused_with_the_cause(trial, target, message):
    with pytest.raises(bc.BeliefcoverError, match=message) as caught:
        importance_sampling(bc.read_log(trial), target)
    assert caught.value.code == "invalidPolicy"


@pytest.mark.parametrize("doses", [[5, 10], ["5", "10"], ["10 mg", "5"]])
@pytest.mark.parametrize("read", [lambda table: table, lambda table: table.to_csv(index=False)])
def test_a_classifiers_columns_never_go_to_the_wrong_actions(trial, doses, read):
    trial["action"] = np.take(doses, trial["action"])
    log = bc.read_log(source := read(trial), {"covariates": ["age"]})
    seen = trial if source is trial else log.to_frame()
    low, high = seen["action"].groupby(trial["action"] == doses[1]).first()
    classifier = LogisticRegression().fit(seen[["age"]], np.where(older(seen), high, low))

    def named(table):
        return pd.DataFrame(classifier.predict_proba(table[["age"]]), columns=classifier.classes_)

    taken = named(seen).to_numpy()[seen.index, classifier.classes_.searchsorted(seen["action"])]
    assert importance_sampling(log, named) == pytest.approx((2 * taken * seen["reward"]).mean(), rel=1e-12)
    if classifier.classes_.dtype.kind in "if":
        assert importance_sampling(log, lambda table: named(table).to_numpy()) == importance_sampling(log, named)
    else:
        with pytest.raises(bc.BeliefcoverError, match="order is in doubt"):
            importance_sampling(log, lambda table: named(table).to_numpy())


def test_doubly_robust_takes_the_users_own_propensities_and_fitted_values(trial):
    trial = trial.drop(columns="propensity").assign(score=0.4 + trial["age"] / 400, q0=0.1, q1=trial["age"] / 20 - 2.5)
    log = bc.read_log(trial, {"treatment_probability": "score", "fitted_values": {0: "q0", 1: "q1"}})
    treated, wanted = trial["action"] == 1, older(trial)
    weight = (treated == wanted) / np.where(treated, trial["score"], 1 - trial["score"])
    logged, chosen = (np.where(action, trial["q1"], trial["q0"]) for action in (treated, wanted))
    [found] = bc.evaluate(log, older, discount=1, estimators="doubly_robust").estimates
    assert found.value == pytest.approx((chosen + weight * (trial["reward"] - logged)).mean(), rel=1e-12)


@pytest.mark.parametrize(
    "target",
    [
        lambda frame: lambda _: frame["age"] >= 50,
        lambda frame: lambda _: {1: frame["age"] >= 50, 0: frame["age"] < 50},
        lambda _: lambda table: table.sort_index()["age"] >= 50,
        lambda _: lambda table: pd.Series(older(table)),
        lambda _: lambda table: pd.DataFrame(np.column_stack([~older(table), older(table)])),
    ],
)
@pytest.mark.parametrize("read", [lambda frame: frame.sample(frac=1, random_state=0), lambda frame: frame.to_csv()])
def test_a_series_goes_by_its_labels_and_a_new_one_by_the_tables_order(trial, target, read):
    trial["episode"] = np.random.default_rng(0).permutation(len(trial)) // 2
    log = bc.read_log(read(trial), {"covariates": ["age"]})
    for part in [log, bc.split_log(log).held_out]:
        assert importance_sampling(part, target(trial)) == importance_sampling(part, older)


def test_an_order_that_is_in_doubt_is_refused(trial):
    shuffled = trial.sample(frac=1, random_state=0)
    with pytest.raises(bc.BeliefcoverError, match="order is in doubt"):
        importance_sampling(bc.read_log(shuffled), lambda table: pd.Series(older(table)).shift(fill_value=False))
    with pytest.raises(bc.BeliefcoverError, match="index is not the table's"):
        importance_sampling(bc.read_log(pl.from_pandas(shuffled)), lambda _: shuffled["age"] >= 50)


@pytest.mark.parametrize(
    "kind",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"name": "category"}),
        lambda frame: frame.set_index(["name", "age"], drop=False),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("records"),
        lambda frame: pa.table(frame.astype({"name": "category"})),
        lambda frame: pl.from_pandas(frame),
        lambda frame: pl.from_pandas(frame.astype({"name": "category"})),
        lambda frame: frame.to_csv(),
    ],
)
def test_part_of_a_log_holds_nothing_of_the_rest(trial, kind):
    trial["name"] = [f"the patient called {row:04}" for row in trial.index]
    log = bc.read_log(kind(trial), {"covariates": ["name"]})
    part = log.select(range(100, 400)).select(range(200))
    assert {int(row) for row in re.findall(rb"called (\d{4})", pickle.dumps(part))} == set(range(100, 300))

    def nobody(table):
        assert len(table["name"] if isinstance(table, dict) else table) == 200
        return 0

    expected = (2 * trial["reward"] * (trial["action"] == 0))[100:300].mean()
    assert importance_sampling(pickle.loads(pickle.dumps(part)), nobody) == pytest.approx(expected)
