"""Evaluations and comparisons, as attributes and as frames."""

import pickle
from typing import get_type_hints

import numpy as np
import pytest
from conftest import PROMPT_ROLES, UNIFORM

import beliefcover as bc
from beliefcover._requests import camel_case
from beliefcover._results import Record


def test_an_evaluation_gives_its_headline_and_a_frame(trial):
    log = bc.read_log(trial)
    result = bc.evaluate(log, UNIFORM, discount=1, estimators=["lstd", "wis"])
    unavailable, headline = result.to_frame().itertuples()
    assert (headline.headline, unavailable.headline) == (True, False)
    assert (result.value, *result.interval, result.verdict) == (
        headline.value,
        headline.low,
        headline.high,
        "supported",
    )
    assert result.value == pytest.approx(trial["reward"].mean())
    assert np.isnan([unavailable.value, unavailable.low, unavailable.difference_high]).all()
    assert (result.difference.direction, result.estimate.unavailable, result.estimate.assumption) == (
        "same",
        None,
        None,
    )
    assert list(result.checks.to_frame()["code"]) == [check.code for check in result.checks] != []
    assert bc.evaluate(log, UNIFORM, discount=1, estimators=result.estimate.estimator).value == result.value
    assert "behavior_value" in dir(result)
    with pytest.raises(AttributeError, match="vaule"):
        _ = result.vaule


def test_a_log_that_cannot_tell_gives_no_value(trial):
    target = {"kind": "table", "rules": [], "otherwise": {"never tried": 1}}
    with pytest.warns(bc.BeliefcoverWarning, match="never tried"):
        result = bc.evaluate(bc.read_log(trial), target, discount=1)
    assert (result.value, result.interval, result.verdict) == (None, None, "unsupported")
    assert result.verdict.reasons
    assert not result.to_frame()["headline"].any()


def test_a_comparison_keeps_the_order_of_functions_rules_and_tilts(trial):
    young = {"kind": "rules", "rules": [{"when": {"age": {"below": 50}}, "probabilities": {1: 1}}], "otherwise": {0: 1}}
    targets = {
        "young": young,
        50: lambda table: table["age"] >= 50,
        "oftener": {"kind": "tilted", "odds": {1: 3}},
        "all": lambda table: 1,
    }
    found = bc.compare(bc.read_log(trial, {"covariates": ["age"]}), targets, discount=1, estimator="is")
    treats = [trial["age"] < 50, trial["age"] >= 50, 0.75, 1]
    values = [(2 * np.where(trial["action"], p, 1 - p) * trial["reward"]).mean() for p in treats]
    frame, contrasts = found.to_frame(), found.contrasts.to_frame()
    assert list(frame.index) == ["young", "50", "oftener", "all"]
    np.testing.assert_allclose(frame["value"], values, rtol=1e-12)
    assert (found.best, list(frame["best"])) == (["50"], [False, True, False, False])
    assert list(frame["direction"][:2]) == ["worse", "better"]
    assert (list(contrasts), len(contrasts)) == (["first", "second", "value", "low", "high"], 6)
    assert list(contrasts.loc[0]) == ["young", "50", pytest.approx(values[0] - values[1]), *found.contrasts[0].interval]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ([UNIFORM], "targets is a list"),
        ({}, "targets is empty"),
        ({1: UNIFORM, "1": UNIFORM}, 'Two targets are named "1"'),
        ({"fine": UNIFORM, "half": lambda table: {1: 0.5}}, '"half": In row 1 .* sum to 0.5'),
    ],
)
def test_a_comparison_names_the_target_at_fault(trial, targets, message):
    with pytest.raises(bc.BeliefcoverError, match=message):
        bc.compare(bc.read_log(trial), targets, discount=1)


def test_long_episodes_have_a_ladder_and_an_immediate_effect(prompts):
    log = bc.read_log(prompts, PROMPT_ROLES)
    result = bc.evaluate(log, lambda table: {1: 1}, discount=1)
    assert (result.immediate_effect.action, result.immediate_effect.rows) == ("1", prompts["free"].sum())
    assert result.immediate_effect.value == pytest.approx(1, abs=0.15)
    # The target sends the 40% of prompts that the logger did not, in the 80% of steps that allow one.
    np.testing.assert_allclose(result.ladder.to_frame()["difference"][:2], [25 * 0.4 * 0.8] * 2, rtol=0.3)
    assert result.per_step.value == pytest.approx(result.value / 25)


def records_in(item):
    if isinstance(item, Record):
        yield item
        item = [part for name, part in vars(item).items() if name != "_fields"]
    for part in item if isinstance(item, list) else []:
        yield from records_in(part)


def test_the_classes_declare_the_cores_fields_and_no_others(trial, prompts):
    observed = bc.read_log(trial, {"covariates": ["age"], "behavior_probability": None})
    long = bc.evaluate(bc.read_log(prompts, PROMPT_ROLES), lambda table: {1: 1}, discount=1)
    results = [long, bc.compare(observed, discount=1), bc.evaluate(observed, lambda table: 1, discount=1)]
    seen = {}
    for record in records_in(results):
        seen.setdefault(type(record), set()).update(record.to_dict())
    assert len(seen) > 15
    for kind, fields in seen.items():
        declared = set(map(camel_case, get_type_hints(kind)))
        assert fields <= declared, kind
        # The core leaves some fields out of these, where they have no value.
        assert fields == declared or kind.__name__ in ("Estimate", "EstimatorDetails"), kind


def test_a_result_shows_its_report_even_after_leaving_its_log_behind(trial):
    log = bc.read_log(trial.assign(action=trial["action"].map({0: "<wait>", 1: "call"})))
    one = bc.evaluate(log, lambda table: "call", discount=1, estimators="is")
    several = bc.compare(log, {"<b>random</b>": UNIFORM, "all": lambda table: "call"}, discount=1, estimator="is")
    for result in [one, several]:
        sent, written = pickle.loads(pickle.dumps(result)), bc.report(log, result)
        assert (sent._repr_html_(), str(sent)) == (written.html, written.summary)
        assert "&lt;wait&gt;" in written.html and "<wait>" not in written.html
        with pytest.raises(bc.BeliefcoverError, match="is a function"):
            bc.report(log, result, file="trial.csv")
    assert "<b>random</b>" in str(several) and "<b>random</b>" not in several._repr_html_()
