"""The calls of beliefcover's Python package that are timed beside the peers."""

import warnings

import numpy as np

import beliefcover
from filtering import steps_to_update

warnings.simplefilter("ignore", beliefcover.BeliefcoverWarning)


def filter_contenders(job):
    model, log = beliefcover.read_model(job["model"]), beliefcover.read_log(job["log"])
    return {"Python": lambda: beliefcover.logged_beliefs(model, log, last_only=job["lastOnly"])}, np.ravel


def update_contenders(job):
    model = beliefcover.read_model(job["model"])
    steps = steps_to_update(job, len(model.states), len(model.actions), len(model.observations))
    if job["oneByOne"]:
        return {"Python": lambda: [beliefcover.update_belief(model, *step).probability for step in steps]}, np.ravel
    return {"Python": lambda: beliefcover.update_belief(model, *steps).probability}, np.ravel


def simulating(job, name, policy):
    model, request = beliefcover.read_model(job["model"]), {**job["request"], "policy": policy}
    return {name: lambda: beliefcover.simulate(model, **request)}, lambda log: log.action_indices


def built_in_contenders(job):
    return simulating(job, "our built-in softmax", job["request"]["policy"])


def function_contenders(job):
    def softmax(beliefs):
        logits = beliefs @ weights
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    weights = job["request"]["policy"]["beta"] * np.array(job["request"]["policy"]["weights"]).T
    return simulating(job, "Python", beliefcover.BeliefPolicy(softmax))
