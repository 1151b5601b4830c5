"""Expectation-maximisation for a Gaussian hidden Markov model, and the cross-fitted doubly robust estimate."""

import logging

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from scipy.stats import norm, rankdata
from sklearn.linear_model import LogisticRegression, Ridge

FOLDS = 2

# Once it has converged, it warns of each round whose rounding lowers the likelihood.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def em(scores, lengths, means, rounds, implementation):
    states = len(means)
    model = GaussianHMM(states, "tied", n_iter=rounds, tol=-np.inf, init_params="", implementation=implementation)
    model.startprob_ = np.full(states, 1 / states)
    model.transmat_ = 0.7 * np.eye(states) + 0.3 / states
    model.means_, model.covars_ = means, np.cov(scores.T)
    return [model.fit(scores, lengths).score(scores, lengths)]


def em_contenders(job):
    """The reward is one more measurement. Only beliefcover's time includes finding the normal scores and the start."""
    log = pd.read_csv(job["log"])
    scores = norm.ppf((rankdata(log[[*job["covariates"], "reward"]], axis=0) - 0.5) / len(log))
    means = np.array([rows.mean(axis=0) for rows in np.array_split(scores[scores[:, -1].argsort()], job["states"])])
    data = (scores, log.groupby("episode").size().to_numpy(), means, job["rounds"])
    return {"hmmlearn": lambda: em(*data, "log"), "hmmlearn, scaling": lambda: em(*data, "scaling")}, np.ravel


def doubly_robust(covariates, action, reward, target):
    """The estimate, and the ends of its interval by the normal approximation."""
    fold, terms = np.random.default_rng(1).integers(FOLDS, size=len(action)), np.empty(len(action))
    for held_out in (fold == index for index in range(FOLDS)):
        x, taken, rows = covariates[held_out], action[held_out], np.arange(held_out.sum())
        propensity = LogisticRegression().fit(covariates[~held_out], action[~held_out]).predict_proba(x)
        arms = (~held_out & (action == arm) for arm in range(len(target)))
        values = np.column_stack([Ridge().fit(covariates[arm], reward[arm]).predict(x) for arm in arms])
        weight = target[taken] / propensity[rows, taken]
        terms[held_out] = values @ target + weight * (reward[held_out] - values[rows, taken])
    return terms.mean() + np.array([0, -1.96, 1.96]) * terms.std() / len(terms) ** 0.5


def doubly_robust_contenders(job):
    log = pd.read_csv(job["log"])
    target = np.array(list(job["request"]["target"]["otherwise"].values()))
    covariates = np.ascontiguousarray(log[job["covariates"]])
    data = (covariates, log["action"].to_numpy(), log["reward"].to_numpy(), target)
    return {"scikit-learn": lambda: doubly_robust(*data)}, np.ravel
