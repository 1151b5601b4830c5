"""`perseus.py SECONDS MODEL` prints the bounds of our solver, and of Perseus (Spaan and Vlassis, 2005) in NumPy."""

import json
import os
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from scipy import sparse

import beliefcover

BELIEFS = 1000
WALK = 30


def explored(transition, emission, initial, rng):
    """Beliefs along walks of random actions."""
    beliefs = [initial]
    for step in range(BELIEFS - 1):
        action = rng.integers(len(transition))
        joint = ((beliefs[-1] if step % WALK else initial) @ transition[action])[:, None] * emission[action]
        chances = joint.sum(axis=0)
        seen = rng.choice(len(chances), p=chances / chances.sum())
        beliefs.append(joint[:, seen] / chances[seen])
    return np.array(beliefs)


def perseus(model, seconds):
    """A lower bound on the optimal value. It starts from the values of the policies that repeat one action."""
    emission, reward, discount, initial = (model[key] for key in ("emission", "reward", "discount", "initial"))
    transition = [sparse.csr_array(matrix) for matrix in model["transition"]]
    deadline, rng = time.perf_counter() + seconds, np.random.default_rng(1)

    def backups(belief):
        for action, (moves, shows) in enumerate(zip(transition, emission)):
            best = (vectors @ ((belief @ moves)[:, None] * shows)).argmax(axis=0)
            yield reward[:, action] + discount * (moves @ np.einsum("os,so->s", vectors[best], shows))

    beliefs, identity = explored(transition, emission, initial, rng), sparse.eye_array(len(initial))
    vectors = np.array([sparse.linalg.spsolve(identity - discount * t, r) for t, r in zip(transition, reward.T)])
    while time.perf_counter() < deadline:
        values = beliefs @ vectors.T
        old, new, improved = values.max(axis=1), np.full(BELIEFS, -np.inf), []
        while len(waiting := np.flatnonzero(new < old - 1e-12)):
            if time.perf_counter() >= deadline:
                return max(vector @ initial for vector in [*vectors, *improved])
            row = rng.choice(waiting)
            improved.append(max([*backups(beliefs[row]), vectors[values[row].argmax()]], key=beliefs[row].dot))
            new = np.maximum(new, beliefs @ improved[-1])
        vectors = np.array(improved)
    return (vectors @ initial).max()


seconds, model = float(sys.argv[1]), beliefcover.read_model(sys.argv[2])
ours = beliefcover.solve(model, seconds=seconds)
found = {"lower": ours.lower, "upper": ours.upper, "perseus": perseus(model.to_arrays(), seconds)}
print(json.dumps({"states": len(model.states), **found}))
