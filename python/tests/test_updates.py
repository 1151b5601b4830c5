"""Bayes' filter on batches, against NumPy."""

import numpy as np
import pytest

import beliefcover as bc


def drawn(states, observations):
    """Some transitions are 0, some states share theirs, and the last observation is impossible."""
    rng = np.random.default_rng(states)
    transition = rng.dirichlet(np.ones(states), (3, states)) * (rng.random((3, states, states)) < 0.5) + np.eye(states)
    transition[1, : states // 2] = transition[1, 0]
    emission = np.pad(rng.dirichlet(np.ones(observations - 1), (3, states)), [(0, 0), (0, 0), (0, 1)])
    transition /= transition.sum(axis=2, keepdims=True)
    return bc.Model.from_arrays(transition, emission, np.zeros((states, 3)), 0.9), transition, emission, rng


@pytest.mark.parametrize(("states", "observations"), [(2, 3), (13, 5), (40, 5000)])
def test_a_batch_is_bayes_rule_with_the_bits_of_single_updates(states, observations):
    model, transition, emission, rng = drawn(states, observations)
    beliefs = rng.dirichlet(np.ones(states), 100)
    beliefs[::7] = np.eye(states)[1]
    actions, seen, before = rng.integers(3, size=100), rng.integers(observations, size=100), beliefs.copy()
    seen[3] = observations - 1
    joint = np.einsum("rs,rsn->rn", beliefs, transition[actions]) * emission[actions, :, seen]
    found = bc.update_belief(model, beliefs, actions, seen)
    assert found.probability == pytest.approx(joint.sum(axis=1), rel=1e-12) and (beliefs == before).all()
    assert found.belief == pytest.approx(joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300), rel=1e-12)
    for row, step in enumerate(zip(beliefs, actions, seen)):
        one = bc.update_belief(model, *step)
        assert one.probability == found.probability[row]
        assert (one.belief == found.belief[row]).all() if one.probability else one.belief is None
    assert bc.update_belief(model, beliefs, [f"a{a}" for a in actions], np.array(model.observations)[seen]) == found
    assert bc.update_belief(model, beliefs, "a1", 0) == bc.update_belief(model, beliefs.T.copy().T, [1] * 100, "o0")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (([[0.5, 0.5], [0.5, 0.6]], 0, 0), r"beliefs\[1\]: the probabilities sum to 1.1"),
        (([0.5, np.nan], 0, 0), "belief: NaN is not a probability"),
        (([0.25] * 4, 0, 0), "Give 2 numbers"),
        ((0.5, 0, 0), "Give 2 numbers"),
        (([[0.5, 0.5]] * 3, [0, 1], 0), "action has 2 items"),
        (([[0.5, 0.5]] * 2, 0, [0, 2]), "no observation 2"),
        (([[0.5, 0.5]] * 2, [0, -1], 0), "action: Expected a name, or an index from 0"),
        (([[0.5, 0.5]] * 2, ["listen", "Listen"], 0), 'write "listen"'),
    ],
)
def test_a_wrong_update_is_refused_with_its_place(given, message):
    with pytest.raises(bc.BeliefcoverError, match=message):
        bc.update_belief(bc.preset("tiger").model, *given)
