"""The calls of beliefcover's Python package that are timed beside the peers."""

import warnings

import numpy as np

import beliefcover

warnings.simplefilter("ignore", beliefcover.BeliefcoverWarning)


def filter_contenders(job):
    model, log = beliefcover.read_model(job["model"]), beliefcover.read_log(job["log"])
    return {"Python": lambda: beliefcover.logged_beliefs(model, log, last_only=job["lastOnly"])}, np.ravel


def doubly_robust_contenders(job):
    def numbers(result):
        return [result.estimates[0].value, *result.estimates[0].interval]

    log = beliefcover.read_log(job["log"], columns={"covariates": job["covariates"]})
    return {"Python": lambda: beliefcover.evaluate(log, **job["request"])}, numbers
