"""Bayes' filter along logged episodes of one length, all of which advance together."""

import json

import numpy as np
import pandas as pd
from scipy import sparse


def dense_table(table, shape):
    """A table of a JSON model, which may be a list of entries."""
    if not isinstance(table[0], dict):
        return np.array(table, dtype=float)
    dense = np.zeros(shape)
    for entry in table:
        *cell, probability = entry.values()
        dense[tuple(cell)] = probability
    return dense


def codes(log, column, names):
    """Episodes by steps."""
    indices = pd.Index(names).get_indexer(log[column])
    return indices.reshape(log["episode"].nunique(), -1)


def batched(initial, transition, likelihood, actions, observations, last_only):
    """Beliefs are dense, and each transition matrix is dense or sparse."""
    (steps, episodes), states = actions.shape, len(initial)
    kept = None if last_only else np.empty((episodes, steps, states))
    ones = np.ones(states)
    # Batches that fit in the cache are quicker than all episodes at once.
    size = max(512, 65536 // states)
    last = np.empty((episodes, states))
    for start in range(0, episodes, size):
        batch = slice(start, min(start + size, episodes))
        belief = np.tile(initial, (batch.stop - start, 1))
        for step in range(steps):
            if step > 0:
                taken, seen = actions[step - 1, batch], observations[step, batch]
                for action, matrix in enumerate(transition):
                    rows = np.flatnonzero(taken == action)
                    belief[rows] = belief.take(rows, axis=0) @ matrix
                belief *= likelihood.take(taken * (len(likelihood) // len(transition)) + seen, axis=0)
                belief *= (1 / (belief @ ones))[:, None]
            if kept is not None:
                kept[batch, step] = belief
        last[batch] = belief
    return last if last_only else kept


def by_column(initial, operators, pairs, last_only):
    """For a few states: a vector over episodes for each state, and one matrix for each action and observation."""
    (steps, episodes), states = pairs.shape, len(initial)
    kept = None if last_only else np.empty((episodes, steps + 1, states))
    belief = np.tile(initial[:, None], (1, episodes))
    for step in range(steps + 1):
        if step > 0:
            belief = np.einsum("ie,ije->je", belief, operators.take(pairs[step - 1], axis=2))
            belief /= belief.sum(axis=0)
        if kept is not None:
            kept[:, step] = belief.T
    return belief.T if last_only else kept


def all_sparse(initial, stacked, likelihood, actions, observations, last_only):
    """Beliefs are sparse too. Shifting each into its action's block makes the prediction one product."""
    (steps, episodes), states = actions.shape, len(initial)
    kept = None if last_only else np.zeros((episodes, steps, states))
    symbols = len(likelihood) * states // stacked.shape[0]
    # Every episode starts from one belief, so the first step is taken once for each action and observation.
    predicted = sparse.kron(sparse.eye(len(likelihood) // symbols), initial[None], "csr") @ stacked
    first = likelihood * np.repeat(predicted.toarray(), symbols, axis=0)
    if kept is not None:
        kept[:, 0] = initial
    for step in range(1, steps):
        pair = actions[step - 1] * symbols + observations[step]
        if step == 1:
            belief = sparse.csr_array(first)[pair]
        else:
            shifted = belief.indices + np.repeat(actions[step - 1] * states, np.diff(belief.indptr))
            belief = sparse.csr_array((belief.data, shifted, belief.indptr), (episodes, stacked.shape[0])) @ stacked
            belief.data *= likelihood.take(np.repeat(pair * states, np.diff(belief.indptr)) + belief.indices)
            belief.eliminate_zeros()
        sizes = np.diff(belief.indptr)
        belief.data /= np.repeat(np.add.reduceat(belief.data, belief.indptr[:-1]), sizes)
        if kept is not None:
            kept[np.repeat(np.arange(episodes), sizes), step, belief.indices] = belief.data
    return belief.toarray() if last_only else kept


def read_model(path):
    """The JSON, and its transitions and emissions as arrays."""
    with open(path) as file:
        model = json.load(file)
    states, actions, observations = (len(model[key]) for key in ("states", "actions", "observations"))
    transition = dense_table(model["transition"], (actions, states, states))
    return model, transition, dense_table(model["emission"], (actions, states, observations))


def steps_to_update(job, states, actions, observations):
    """Arrays of beliefs, actions and observations, or a list of one of each."""
    beliefs = np.fromfile(job["beliefs"]).reshape(-1, states)
    taken, seen = (np.arange(len(beliefs)) % size for size in (actions, observations))
    return list(zip(beliefs, taken.tolist(), seen.tolist())) if job["oneByOne"] else (beliefs, taken, seen)


def update_contenders(job):
    def one(belief, action, observation):
        joint = belief @ transition[action] * likelihood[action, observation]
        probability = joint.sum()
        return joint / probability, probability

    def batch(beliefs, taken, seen):
        joint = likelihood[taken, seen]
        for action, matrix in enumerate(transition):
            rows = np.flatnonzero(taken == action)
            joint[rows] *= beliefs.take(rows, axis=0) @ matrix
        probabilities = joint @ np.ones(states)
        joint /= probabilities[:, None]
        return probabilities

    np.seterr(invalid="ignore")
    _, transition, emission = read_model(job["model"])
    (actions, states, observations), likelihood = emission.shape, emission.transpose(0, 2, 1).copy()
    steps = steps_to_update(job, states, actions, observations)
    return {"NumPy": lambda: [one(*step)[1] for step in steps] if job["oneByOne"] else batch(*steps)}, np.ravel


def contenders(job):
    model, transition, emission = read_model(job["model"])
    (_, states, observations), initial = emission.shape, np.array(model["initial"])
    likelihood = emission.transpose(0, 2, 1).reshape(-1, states).copy()
    log = pd.read_csv(job["log"], dtype={"action": str, "observation": str})
    taken, seen = (codes(log, key, model[f"{key}s"]).T.copy() for key in ("action", "observation"))
    data = (likelihood, taken, seen, job["lastOnly"])
    matrices, stacked = [sparse.csr_array(matrix) for matrix in transition], sparse.csr_array(np.vstack(transition))
    peers = {
        "NumPy": lambda: batched(initial, transition, *data),
        "SciPy, sparse model": lambda: batched(initial, matrices, *data),
        "SciPy, sparse beliefs": lambda: all_sparse(initial, stacked, *data),
    }
    if states <= 4:
        operators = np.einsum("aij,ajo->ijao", transition, emission).reshape(states, states, -1)
        peers["NumPy, by state"] = lambda: by_column(
            initial, operators, taken[:-1] * observations + seen[1:], job["lastOnly"]
        )
    return peers, np.ravel
