"""What estimators make of each row, and FDVF on numbers."""

import numpy as np
import pandas as pd
import pytest

import beliefcover as bc

KINDS = [
    "pooled",
    "is",
    "wis",
    "pdis",
    "wpdis",
    "windowed_is",
    "marginalized_is",
    "doubly_robust",
    "fqe",
    "linear_fqe",
    "lstd",
    "double_sampling",
]


@pytest.mark.parametrize("horizon", [3, 9])
def test_each_estimate_can_be_made_again_from_its_rows(horizon):
    model, behavior, target = bc.preset("machine")
    log = bc.simulate(model, behavior, episodes=200, horizon=horizon, double_sample=True)
    result = bc.evaluate(log, target, discount=0.9, model=model, estimators=KINDS, keep_rows=True)
    rewards = log.to_frame().reward
    for estimate in result.estimates:
        rows = estimate.rows.to_frame().fillna(0)
        later = rows.groupby("episode").fitted_v.shift(-1, fill_value=0)
        terms = rows.weight * 0.9**rows.step * (rewards + 0.9 * later - rows.fitted_q)
        is_blend = estimate.estimator == {"kind": "pooled"} and estimate.details.kept is None
        value = next(rung.value for rung in result.ladder if rung.kept == 0) if is_blend else estimate.value
        assert rows.fitted_v[rows.step == 0].mean() + terms.sum() / 200 == pytest.approx(value), estimate.label
    # At the last step, the true Q is the expected reward.
    steps, beliefs = log.to_frame().step.to_numpy(), bc.logged_beliefs(model, log).beliefs
    last = steps == horizon - 1
    true = bc.q_values(model, target, beliefs, horizon=np.where(last, 1, 2))
    assert true[last] == pytest.approx(beliefs[last] @ model.to_arrays()["reward"]) and steps.dtype == np.int64
    assert (true[~last] == bc.q_values(model, target, beliefs[~last], horizon=2)).all()
    assert (
        np.abs(result.estimates[-1].rows.fitted_q - true[np.arange(log.rows), log.action_indices])[last].mean() < 0.05
    )
    assert bc.evaluate(log, behavior, discount=0.9, estimators=["is"]).estimates[0].rows is None


@pytest.mark.parametrize("options", [{}, {"future": 2}, {"pooled": False}])
def test_fdvfs_rows_hold_its_value_function(options):
    model, behavior, target = bc.preset("wear")
    log = bc.simulate(model, behavior, episodes=2000, horizon=5)
    fdvf = {"kind": "fdvf", "window": 1, **options}
    (estimate,) = bc.evaluate(log, target, discount=1, estimators=[fdvf], keep_rows=True).estimates
    rows, frame = estimate.rows.to_frame(), log.to_frame()
    assert rows.fitted_v[rows.step == 0].mean() == pytest.approx(estimate.value)
    # Its Bellman residual, μ·(r + V′) − V, has a mean of 0 at each step.
    ratios = bc.action_probabilities(log, target)[np.arange(log.rows), log.action_indices] / frame.behavior_prob
    residuals = ratios * (frame.reward + rows.groupby("episode").fitted_v.shift(-1, fill_value=0)) - rows.fitted_v
    assert (residuals.groupby(rows.step).mean().abs() < 4 * residuals.groupby(rows.step).sem()).all()


@pytest.mark.parametrize("ending", [0, 0.15])
def test_fdvf_finds_the_value_behind_a_noisy_gauge_where_fqe_does_not(ending):
    """A pump is sound or worn, and a worn one may end its episode. Its gauge reads the state plus noise."""
    rng, episodes, horizon = np.random.default_rng(1), 600, 10
    worn_next, rewards = np.array([[0.2, 1], [0, 0.8]]), np.array([[1, 0.2], [0.8, 0]])
    worn, alive, steps = np.zeros(episodes, int), np.ones(episodes, bool), []
    for step in range(horizon):
        gauge, action = worn + rng.uniform(-1, 1, episodes), rng.integers(2, size=episodes)
        ended = rng.random(episodes) < ending * worn
        row = {"gauge": gauge, "action": action, "reward": rewards[action, worn], "terminated": ended}
        steps.append(pd.DataFrame({"episode": np.arange(episodes), "step": step, **row})[alive])
        worn, alive = (rng.random(episodes) < worn_next[action, worn]).astype(int), alive & ~ended
    log = bc.read_log(pd.concat(steps), {"covariates": ["gauge"], "treatment_probability": 0.5})
    rule = {"when": {"gauge": {"above": 0.5}}, "probabilities": {1: 1}}
    target = {"kind": "rules", "rules": [rule], "otherwise": {0: 0.2, 1: 0.8}}
    # The gauge is above 0.5 a quarter of the time when sound, and three quarters when worn.
    acts, mass, truth = np.array([[0.15, 0.05], [0.85, 0.95]]), np.array([1.0, 0.0]), 0
    for _ in range(horizon):
        truth += (acts * rewards * mass).sum()
        going = acts * mass * [1, 1 - ending]
        mass = np.array([(going * (1 - worn_next)).sum(), (going * worn_next).sum()])
    estimators = ["fdvf", {"kind": "fdvf", "window": 1, "shrinkage": 1e12}]
    fdvf, fqe = bc.evaluate(log, target, discount=1, estimators=estimators, keep_rows=True).estimates
    assert abs(fdvf.value - truth) < 3 * fdvf.value.standard_error < abs(fqe.value - truth)
    assert fdvf.rows.fitted_v[fdvf.rows.step == 0].mean() == pytest.approx(fdvf.value)


def test_estimated_weights_balance_many_weak_confounders_where_the_target_acts():
    rng = np.random.default_rng(5)
    x = rng.normal(size=(600, 40))
    risk, is_allowed = x[:, 1:].sum(axis=1) / 39**0.5, x[:, 0] > -0.5
    action = is_allowed & (rng.random(600) < 1 / (1 + np.exp(-risk)))
    frame = pd.DataFrame(x).add_prefix("x").assign(action=1 * action, reward=rng.normal(size=600))
    log = bc.read_log(frame, columns={"covariates": [f"x{i}" for i in range(40)]})
    result = bc.evaluate(log, lambda table: table.x0 > -0.5, discount=1, estimators=["pooled", "wis"], keep_rows=True)
    pooled, plain = (
        np.average(risk, weights=action * estimate.rows.to_frame().weight) - risk[is_allowed].mean()
        for estimate in result.estimates
    )
    assert abs(pooled) < 0.03 < abs(plain)


def confounded_by_a_corner(seed):
    """The action has no effect."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(800, 6))
    risk = (x[:, 0] > 0.3) * (x[:, 1] < 0.5) + np.sin(2 * x[:, 2]) / 2
    action = rng.random(800) < 1 / (1 + np.exp(0.7 - 1.8 * risk))
    frame = pd.DataFrame(x).add_prefix("x").assign(action=1 * action, reward=4 * risk + rng.normal(size=800))
    return bc.read_log(frame, columns={"covariates": [f"x{i}" for i in range(6)]})


def test_the_default_removes_most_of_the_bias_that_both_fits_leave():
    logs = [confounded_by_a_corner(seed) for seed in range(12)]
    default, plain = (
        np.mean([bc.compare(log, discount=1, estimator=kind).contrasts[0].value for log in logs])
        for kind in ["pooled", "doubly_robust"]
    )
    assert abs(default) < 0.6 * abs(plain)


def test_an_estimate_with_estimated_propensities_can_be_made_again_from_its_rows():
    log = confounded_by_a_corner(1)
    result = bc.evaluate(log, lambda table: table.x0 > 0, discount=1, estimators=["pooled"], keep_rows=True)
    rows = result.estimates[0].rows.to_frame()
    assert (rows.fitted_v + rows.weight * (log.to_frame().reward - rows.fitted_q)).mean() == pytest.approx(result.value)
