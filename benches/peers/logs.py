"""Importance sampling with bootstrap intervals, and reading a log."""

import numpy as np
import pandas as pd

from filtering import codes

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50


def importance(target, observation, action, behavior, reward, discount, groups):
    """IS, WIS, PDIS and WPDIS, each as (estimate, low, high). It resamples episodes, or their sums in `groups`."""
    episodes, horizon = reward.shape
    # Every estimate is a function of these columns' sums: ρ_h, ρ_h r_h γ^h, and ρ_H G.
    moments = np.empty((episodes, 2 * horizon + 1))
    weight = np.cumprod(
        target.take(observation * target.shape[1] + action) / behavior, axis=1, out=moments[:, :horizon]
    )
    reward = reward * discount ** np.arange(horizon)
    np.multiply(weight, reward, out=moments[:, horizon:-1])
    moments[:, -1] = weight[:, -1] * reward.sum(axis=1)
    if groups:
        moments = moments.reshape(-1, groups, moments.shape[1]).sum(axis=0)

    # A resample is a row of counts, so that many of them are one matrix product.
    rng, units = np.random.default_rng(1), len(moments)
    sums, counts = [moments.sum(axis=0)], np.empty((RESAMPLES_AT_ONCE, units))
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        for row in counts:
            row[:] = np.bincount(rng.integers(units, size=units), minlength=units)
        sums.append(counts @ moments)
    weights, terms, returns = np.split(np.vstack(sums), [horizon, -1], axis=1)
    returns = returns[:, 0]
    estimates = np.array(
        [returns / episodes, returns / weights[:, -1], terms.sum(axis=1) / episodes, (terms / weights).sum(axis=1)]
    )
    return np.column_stack([estimates[:, 0], np.quantile(estimates[:, 1:], [0.025, 0.975], axis=1).T])


def importance_contenders(job):
    log = pd.read_csv(job["log"])
    rules = job["request"]["target"]["rules"]
    actions = list(rules[0]["probabilities"])
    target = np.array([[rule["probabilities"][action] for action in actions] for rule in rules])
    observation = codes(log, "observation", [rule["window"][0] for rule in rules])
    behavior, reward = (log[key].to_numpy(float).reshape(observation.shape) for key in ("behavior_prob", "reward"))
    data = (target, observation, codes(log, "action", actions), behavior, reward, job["request"]["discount"])
    return {"NumPy": lambda: importance(*data, job.get("groups"))}, np.ravel


def csv_contenders(job):
    def summary(log):
        episodes = log["episode"].nunique()
        return [len(log), episodes, log["reward"].sum() / episodes]

    # Naming the categories' type is quicker than leaving pandas to make strings.
    types = {"observation": "category", "action": "category"}
    return {
        "pandas": lambda: pd.read_csv(job["log"]),
        "pandas, given types": lambda: pd.read_csv(job["log"], dtype=types),
    }, summary
