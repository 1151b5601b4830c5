"""Expectation-maximisation for a Gaussian hidden Markov model."""

import logging

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM
from scipy.stats import norm, rankdata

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
