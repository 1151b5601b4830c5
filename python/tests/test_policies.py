"""Policies that are functions, against their built-in twins; and the arrays, against sums made here."""

import itertools
import pickle

import numpy as np
import pytest
from conftest import UNIFORM

import beliefcover as bc

WINDOW = {"kind": "window", "length": 2}


def softmax(logits):
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def twin(policy, batches=None):
    """The function that a softmax or a leaky policy is. The size of each batch is added to `batches`."""
    weights, batches = policy["beta"] * np.array(policy["weights"]).T, [] if batches is None else batches

    def of_beliefs(beliefs):
        batches.append(len(beliefs))
        return softmax(beliefs @ weights)

    def of_histories(observations, actions):
        assert actions.shape == (len(observations), observations.shape[1] - 1)
        batches.append(len(observations))
        fading = (1 - policy["keep"]) * policy["keep"] ** np.arange(observations.shape[1])[::-1]
        return softmax(np.einsum("t,rta->ra", fading, weights[observations]))

    return bc.BeliefPolicy(of_beliefs) if policy["kind"] == "softmax" else bc.HistoryPolicy(of_histories)


def assert_alike(found, expected):
    error = np.hypot(found.standard_error or 0, expected.standard_error or 0)
    assert found == pytest.approx(expected, rel=1e-9, abs=4 * error)


@pytest.mark.parametrize("name", ["machine", "drift"])
def test_a_function_gives_the_log_and_the_value_of_its_built_in_twin(name):
    (model, _, policy), batches = bc.preset(name), []
    function = twin(policy, batches)
    run = {"episodes": 4200, "horizon": 4, "seed": 3, "double_sample": True, "keep_states": True}
    found, expected = (bc.simulate(model, each, **run).to_frame() for each in [function, policy])
    assert batches == [4096] * 4 + [104] * 4
    assert np.allclose(found.pop("behavior_prob"), expected.pop("behavior_prob"), rtol=1e-12)
    assert found.equals(expected)
    assert bc.value(model, function, horizon=5).basis == "exact"
    for horizon in [5, 20]:
        assert_alike(*(bc.value(model, each, horizon=horizon, budget=2e6) for each in [function, policy]))
    assert np.mean(batches) > 50


@pytest.mark.parametrize(("name", "horizon"), [("machine", 4), ("machine", 12), ("drift", 4)])
def test_a_function_has_the_coverage_of_its_twin(name, horizon):
    (model, behavior, policy), batches = bc.preset(name), []
    case = {"behavior": behavior, "horizon": horizon, "abstraction": WINDOW, "budget": 1e6}
    found, expected = (bc.coverage(model, target=each, **case) for each in [twin(policy, batches), policy])
    for side, row in [("history", "l2"), *itertools.product(["abstract"], ["bellman", "l2", "linf"])]:
        assert_alike(*(getattr(getattr(each, side), row) for each in [found, expected]))
    assert np.mean(batches) > 20


def test_a_function_can_be_softened_and_lifted():
    model, _, policy = bc.preset("machine")
    cover = {"kind": "cover", "epsilon": 0.2}
    for outer in [
        {"kind": "epsilonGreedy", "epsilon": 0.3},
        *({"kind": "lifted", "abstraction": a} for a in [WINDOW, cover]),
    ]:
        assert_alike(*(bc.value(model, {**outer, "policy": each}, horizon=5) for each in [twin(policy), policy]))


def test_the_guarantees_of_a_function_rest_on_its_measured_slope():
    model, behavior, policy = bc.preset("B")

    def bounds(target):
        found = bc.guarantees(model, behavior=behavior, target=target, horizon=10, samples=1e5, budget=1e5)
        return found, next(constant.value for constant in found.constants if constant.name == "L_pi")

    (found, slope), (_, bound) = bounds(twin(policy)), bounds(policy)
    assert (slope.basis, slope) == ("estimate", pytest.approx(bound, rel=0.01))
    assert {row.bound.basis for row in found.abstractions} == {"estimate"}
    assert all(row.certificate is None for row in found.abstractions)
    assert bounds(bc.BeliefPolicy(lambda beliefs: np.eye(2)[beliefs.argmax(axis=1)]))[1] == np.inf


def calls(policy):
    model, behavior, _ = bc.preset("machine")
    log, both = (
        bc.simulate(model, UNIFORM, episodes=9, horizon=3),
        {"behavior": behavior, "target": policy, "horizon": 3},
    )
    return [
        lambda: bc.simulate(model, policy, episodes=9, horizon=3),
        lambda: bc.value(model, policy, horizon=3),
        lambda: bc.coverage(model, **both, abstraction=WINDOW),
        lambda: bc.guarantees(model, **both, samples=100, theorem=10, budget=1e4),
        lambda: bc.reachable_beliefs(model, policy, horizon=3),
        lambda: bc.action_probabilities(log, policy, model=model),
        lambda: bc.evaluate(log, policy, discount=1, model=model),
        lambda: bc.compare(log, {"z": policy, "a": UNIFORM}, discount=1, model=model),
        lambda: bc.q_values(model, policy, [0.5, 0.5], horizon=3),
        lambda: bc.covering_numbers(model, policy=policy, horizon=3),
        lambda: bc.forgetting(model, policy, longest=2, budget=1e4),
        lambda: bc.benchmark({"it": (model, behavior, policy)}, ["is"], episodes=9, horizon=3),
    ]


def test_a_functions_exception_comes_through_whole_and_ends_its_use():
    raised = []

    def broken(beliefs):
        raised.append(KeyError("weights"))
        raise raised[-1]

    for count, call in enumerate(calls(bc.BeliefPolicy(broken)), 1):
        with pytest.raises(KeyError) as caught:
            call()
        assert (len(raised), caught.value, caught.traceback[-1].name) == (count, raised[-1], "broken")


def test_bad_probabilities_are_refused_with_their_row():
    for call in calls(bc.BeliefPolicy(lambda beliefs: beliefs * 0 + 0.7)):
        with pytest.raises(bc.BeliefcoverError, match=r"returned \[0.70*, 0.70*\] in row 1 .* for the belief \["):
            call()
    for function, message in [
        (lambda beliefs: np.where(np.arange(9)[:, None] == 4, np.nan, beliefs), r"\[NaN, NaN\] in row 5 \(index 4\)"),
        (lambda beliefs: beliefs * 0 + [2, -1], r"\[2, -1\] in row 1"),
        (lambda beliefs: beliefs.T, r"shape \(2, 9\)"),
        (lambda beliefs: np.full((9, 4), 0.25), "Return 9 rows of 2"),
        (lambda beliefs: None, "returned None"),
    ]:
        with pytest.raises(bc.BeliefcoverError, match=message):
            calls(bc.BeliefPolicy(function))[0]()
    with pytest.raises(bc.BeliefcoverError, match=r"BeliefPolicy\(f\)"):
        calls(lambda beliefs: beliefs)[0]()


def test_action_probabilities_are_those_that_were_logged():
    for name in ["machine", "drift", "wear"]:
        model, _, policy = bc.preset(name)
        log = bc.simulate(model, policy, episodes=30, horizon=6)
        for each in [policy] if name == "wear" else [policy, twin(policy)]:
            found = bc.action_probabilities(log, each, model=model)
            assert found[np.arange(log.rows), log.action_indices] == pytest.approx(log.to_frame().behavior_prob)


@pytest.mark.parametrize("name", ["machine", "drift"])
def test_a_function_is_evaluated_as_its_twin_is(name):
    model, behavior, policy = bc.preset(name)
    log = bc.simulate(model, behavior, episodes=200, horizon=3, double_sample=True)
    # A function of histories needs no model.
    case = {"discount": 1, "model": model if name == "machine" else None}
    estimators = ["pooled", "wpdis", {"kind": "fdvf", "truncated": True}, *["double_sampling"] * (name == "machine")]
    found, expected = (bc.evaluate(log, each, estimators=estimators, **case) for each in [twin(policy), policy])
    assert [one.value for one in found.estimates] == pytest.approx([float(one.value) for one in expected.estimates])
    assert "given as code" in pickle.loads(pickle.dumps(found))._repr_html_()
    compared = bc.compare(log, {"z": twin(policy), "a": UNIFORM}, **case)
    assert compared.to_frame()["value"].iloc[0] == pytest.approx(found.value)


def test_hidden_states_and_second_samples_are_the_simulators_own():
    model, behavior, _ = bc.preset("machine")
    log = bc.simulate(model, behavior, episodes=500, horizon=6, keep_states=True, double_sample=True)
    frame, rewards = log.to_frame(), model.to_arrays()["reward"]
    assert np.array_equal(frame.reward, rewards[frame.hidden_state.map(model.states.index), log.action_indices])
    episodes = frame.groupby("episode")
    assert episodes.head(5).next_observation.tolist() == episodes.tail(5).observation.tolist()
    expected = (bc.logged_beliefs(model, log).beliefs * rewards.T[log.action_indices]).sum(axis=1)
    assert abs(np.corrcoef(frame.reward - expected, frame.second_reward - expected)[0, 1]) < 0.07
    assert log.select([3]).to_frame().hidden_state.tolist() == frame.hidden_state[18:24].tolist()
    assert "hidden_state" not in bc.simulate(model, behavior, episodes=5, horizon=2).to_frame()


def test_q_values_are_the_sums_over_every_future():
    model, _, policy = bc.preset("machine")
    tables, act = model.to_arrays(), twin(policy).function

    def q(belief, steps):
        found = belief @ tables["reward"]
        for action, observation in itertools.product(range(2), repeat=2) if steps > 1 else []:
            joint = belief @ tables["transition"][action] * tables["emission"][action, :, observation]
            later = joint / joint.sum()
            found[action] += 0.9 * joint.sum() * act(later[None])[0] @ q(later, steps - 1)
        return found

    beliefs = np.array([[1, 0], [0.3, 0.7], [1, 0], [0.55, 0.45]])
    expected = np.array([q(belief, 6) for belief in beliefs])
    exact = bc.q_values(model, twin(policy), beliefs, horizon=6, discount=0.9)
    assert np.allclose(exact, expected, rtol=1e-10)
    assert not exact.standard_error.any()
    rough = pickle.loads(pickle.dumps(bc.q_values(model, policy, beliefs, horizon=6, discount=0.9, budget=2e4)))
    assert rough.standard_error.all()
    assert (abs(rough - expected) <= 4 * rough.standard_error).all()
    with pytest.raises(bc.BeliefcoverError, match="does not decide its Q"):
        bc.q_values(model, bc.HistoryPolicy(print), beliefs, horizon=3)


def test_the_examples_tables_hold_figures_that_are_known():
    model, _, policy = bc.preset("machine")
    rows = bc.covering_numbers(model, horizon=5, epsilons=[0.3, 0.05])
    assert len(rows.to_frame()) == 10
    for row in rows:
        # On a line, sweeping from one end gives the least cover.
        least, reach = 0, -1
        for point in np.sort(bc.reachable_beliefs(model, UNIFORM, horizon=row.step).beliefs[:, 0]):
            least, reach = (least + 1, point + row.epsilon) if point > reach else (least, reach)
        assert row.packing <= least <= row.greedy
        assert row.histories == rows[0].histories * 4 ** (row.step - 1)
    found = bc.forgetting(bc.preset("A").model, UNIFORM, longest=3).to_frame()
    assert found.upper.tolist() == pytest.approx([0.882353, 0.496552, 0.252617], abs=1e-6)
    assert found.lower.tolist() == pytest.approx([0.720139, 0.417968, 0.209717], abs=2e-4)
    model, _, policy = bc.preset("B")
    bound, measured = (bc.forgetting(model, each, longest=6, budget=1e6)[-1].policy for each in [policy, twin(policy)])
    assert (bound.basis, measured.basis, measured) == ("atMost", "estimate", pytest.approx(bound, rel=0.01))


def test_a_cover_is_an_abstraction():
    model, behavior, target = bc.preset("machine")
    beliefs = bc.reachable_beliefs(model, UNIFORM, horizon=5).beliefs
    cover, case = (
        pickle.loads(pickle.dumps(bc.cover(beliefs, 0.2))),
        {"behavior": behavior, "target": target, "horizon": 5},
    )
    spelled = {"kind": "cover", "centers": beliefs[cover.centers]}
    found = bc.coverage(model, **case, abstraction=cover, fdvf=True)
    assert found == bc.coverage(model, **case, abstraction=spelled, fdvf=True)
    assert found.to_frame().coefficient.tolist() == ["bellman", "l2", "linf", "fdvf"] * 2
    log = bc.simulate(model, behavior, episodes=50, horizon=5)
    estimators = [{"kind": "fqe", "abstraction": each} for each in [cover, spelled]]
    first, second = bc.evaluate(log, target, discount=1, model=model, estimators=estimators).estimates
    assert first.value == second.value > 0


def test_logs_and_models_are_written_to_paths(tmp_path):
    model, behavior, _ = bc.preset("tiger")
    log = bc.simulate(model, behavior, episodes=5, horizon=3)
    bc.write_log(log, tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_bytes().decode() == bc.write_log(log).text
    for ending in ["json", "pomdp"]:
        bc.write_model(model, str(tmp_path / f"tiger.{ending}"))
        assert (tmp_path / f"tiger.{ending}").read_text("utf8") == bc.write_model(model, format=ending).text
    with pytest.raises(bc.BeliefcoverError, match=r"End the path in \.csv"):
        bc.write_log(log, tmp_path / "log.parquet")


def batches_of(call, name="machine"):
    (model, behavior, policy), batches = bc.preset(name), []
    found = call(model, behavior, twin(policy, batches))
    return found, call(model, behavior, policy), batches


@pytest.mark.parametrize("name", ["machine", "drift"])
def test_the_papers_estimators_ask_a_function_in_batches(name):
    def estimates(model, behavior, target):
        log = bc.simulate(model, behavior, episodes=60, horizon=4, double_sample=True)
        kinds = [{"kind": "double_sampling", "epsilon": 0.8}, {"kind": "fdvf", "window": 3, "truncated": True}]
        found = bc.evaluate(log, target, discount=0.9, model=model, estimators=kinds, keep_rows=True).estimates
        return [number for each in found for number in (each.value, each.rows.fitted_v.sum())]

    found, expected, batches = batches_of(estimates, name)
    assert found == pytest.approx(expected, rel=1e-6) and len(batches) < 30


@pytest.mark.parametrize(
    "call",
    [
        lambda model, _, policy: bc.reachable_beliefs(model, policy, horizon=14, budget=4e6),
        lambda model, _, policy: bc.covering_numbers(model, policy=policy, horizon=14, budget=4e6),
        lambda model, _, policy: bc.forgetting(model, policy, longest=4, budget=1e5),
        lambda model, _, policy: bc.guarantees(
            model, behavior=policy, target=policy, horizon=5, samples=1e4, theorem=10, budget=1e5
        ),
        lambda model, _, policy: bc.value(
            model, {"kind": "lifted", "policy": policy, "abstraction": {"kind": "window", "length": 5}}, horizon=8
        ),
    ],
)
def test_no_long_loop_asks_a_function_one_row_at_a_time(call):
    *_, batches = batches_of(call)
    assert np.mean(batches) > 10
