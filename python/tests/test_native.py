"""What a Python user expects: NumPy, attributes, errors, warnings, threads, Ctrl-C and pickles."""

import _thread
import copy
import json
import math
import pickle
import threading

import numpy as np
import pytest
from conftest import UNIFORM

import beliefcover as bc

DOOR = {
    "transition": np.array([[[0.9, 0.1], [0.2, 0.8]]]),
    "emission": np.asfortranarray([[[0.8, 0.2], [0.3, 0.7]]]),
    "reward": [[0], [1]],
    "discount": 0.5,
    "initial": [1, 0],
}


def test_a_model_from_arrays_filters_as_numpy_does():
    model = bc.Model.from_arrays(**DOOR, observations=["still", "draught"])
    assert bc.Model.from_arrays(**model.to_arrays()) == model
    assert (model.to_arrays()["emission"] == DOOR["emission"]).all()
    log = bc.simulate(model, UNIFORM, episodes=1, horizon=20)
    expected = [model.initial]
    for observation in log.to_frame()["observation"][1:]:
        joint = expected[-1] @ DOOR["transition"][0] * DOOR["emission"][0, :, model.observations.index(observation)]
        expected.append(joint / joint.sum())
    found = bc.logged_beliefs(model, log)
    np.testing.assert_allclose(found.beliefs, expected, rtol=1e-12)
    assert found.beliefs.flags.owndata
    assert bc.logged_beliefs(model, log, last_only=True).beliefs.tolist() == found.beliefs[-1:].tolist()


def test_a_cover_reads_an_array_of_any_layout():
    beliefs = np.random.default_rng(0).dirichlet([1, 1, 1], 200)
    net = bc.cover(np.asfortranarray(beliefs), 0.3)
    distances = np.abs(beliefs[:, None] - beliefs[net.centers]).sum(axis=2)
    assert (net.assignment == distances.argmin(axis=1)).all()
    assert (net.to_frame()["center"][net.centers] == net.centers).all()
    assert net == bc.cover(beliefs.ravel().tolist(), 0.3, dimension=3) != bc.cover(beliefs, 0.5)


def test_a_quantity_is_a_float_with_its_basis():
    value = bc.value(bc.Model.from_arrays(**DOOR), UNIFORM, horizon=2)
    assert (f"{value:.3f}", value.basis, value.standard_error) == ("0.050", "exact", None)
    assert json.loads(json.dumps(value)) == value.value
    model, behavior, target = bc.preset("A")
    window = {"kind": "window", "length": 1}
    found = bc.coverage(model, behavior=behavior, target=target, horizon=2000, abstraction=window)
    assert (found.history.linf, found.history.linf.value, found.centers) == (math.inf, None, None)
    assert str(found.history.linf) == f"10^{found.to_frame()['log10'][2]:.2f}"


def test_an_error_has_its_code_and_line_even_after_pickling():
    with pytest.raises(ValueError, match='Line 3: Column "reward"') as caught:
        bc.read_log("action,reward\na,1\nb,much\n")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.code, error.line, str(error)) == (
        bc.BeliefcoverError,
        "invalidLog",
        3,
        str(caught.value),
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: bc.value(model, UNIFORM, discount=math.nan), "discount holds nan"),
        (lambda model: bc.value(model, UNIFORM, horizon=-1), "horizon: Expected a whole number"),
        (lambda model: bc.value(model, {"kind": "uniform", "beta": 1}), 'no field "beta"'),
        (lambda model: bc.value(model, len), "policy is a function"),
        (lambda model: bc.value("tiger", UNIFORM), "not a Model"),
        (lambda model: bc.evaluate(model, UNIFORM, discount=1), "not a Log"),
        (lambda model: bc.read_log("id,action,reward\n1,a,0", ["id"]), "columns is a list"),
        (lambda model: bc.cover([0.5, 0.5], 0.1), r"shape \(2,\)"),
        (lambda model: bc.Model.from_arrays(**{**DOOR, "reward": [[0, 1]]}), "reward has 1 items"),
        (lambda model: bc.simulate(model, UNIFORM, episodes=1e12, horizon=1), "the limit is"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(bc.BeliefcoverError, match=message):
        call(bc.preset("tiger").model)


def test_a_warning_points_to_the_callers_line():
    with pytest.warns(bc.BeliefcoverWarning) as caught:
        log = bc.read_log("episode,step,action,reward\n1,1,a,0\n1,0,b,1\n")
    assert [str(warning.message) for warning in caught] == log.warnings
    assert {warning.filename for warning in caught} == {__file__}


def test_what_a_progress_callback_raises_stops_the_call():
    def stop_halfway(done):
        seen.append(done)
        if done > 0.5:
            raise TimeoutError

    seen = []
    with pytest.raises(TimeoutError):
        bc.simulate(bc.preset("tiger").model, UNIFORM, episodes=1000, horizon=5, progress=stop_halfway)
    assert seen == sorted(seen) and seen[-2] <= 0.5 < seen[-1] < 1


def test_another_thread_runs_during_a_call_and_ctrl_c_stops_it():
    model, fractions, stopped = bc.preset("rockSample", size=7, rocks=8).model, [], threading.Event()

    def interrupt():
        while not stopped.wait(0.01):
            if fractions:
                return _thread.interrupt_main()

    threading.Thread(target=interrupt).start()
    # A list's append is not Python code, so only the binding can release the GIL or notice the signal.
    with pytest.raises(KeyboardInterrupt):
        try:
            bc.solve(model, seconds=60, progress=fractions.append)
        finally:
            stopped.set()
    assert fractions[-1] < 1


def test_logs_models_and_results_survive_a_pickle(trial):
    model, behavior, _ = bc.preset("tiger")
    simulated = bc.simulate(model, behavior, episodes=20, horizon=3, double_sample=True)
    trial.loc[3, "age"] = np.nan
    log = bc.read_log(trial.assign(site=trial.index % 40), {"covariates": ["age"], "cluster": "site"})
    result = bc.evaluate(log, UNIFORM, discount=1, estimators=["is"])
    compared = bc.compare(log, {"a": UNIFORM, "b": lambda table: {1: 1}}, discount=1, estimator="is")
    for thing in [
        model,
        simulated,
        log,
        result,
        compared,
        compared.targets,
        result.verdict,
        bc.logged_beliefs(model, simulated),
    ]:
        assert pickle.loads(pickle.dumps(thing)) == thing == copy.deepcopy(thing)
    assert pickle.loads(pickle.dumps(result.value)).to_dict() == result.value.to_dict()
    other_version = pickle.dumps(model).replace(bc.__version__.encode(), b"9" * len(bc.__version__))
    with pytest.raises(bc.BeliefcoverError, match="pickled by beliefcover 999"):
        pickle.loads(other_version)
