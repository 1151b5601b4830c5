from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import beliefcover as bc

PROBLEMS = {"wear": bc.preset("wear"), "machine": bc.preset("machine")}
SMALL = {"episodes": [20, 80], "horizon": 4, "runs": 6}


def importance_sampling(log, problem):
    frame, target = log.to_frame(), bc.action_probabilities(log, problem.target, model=problem.model)
    ratios = (target[np.arange(log.rows), log.action_indices] / frame.behavior_prob).to_numpy()
    returns = frame.reward.to_numpy().reshape(-1, problem.horizon) @ problem.discount ** np.arange(problem.horizon)
    return np.mean(ratios.reshape(-1, problem.horizon).prod(axis=1) * returns)


def test_an_estimator_of_ones_own_sees_the_logs_that_ours_do():
    done, methods = [], {"mine": importance_sampling, "is": "is", "zero": lambda log, problem: 0.0}
    found = bc.benchmark(PROBLEMS, methods, **SMALL, progress=done.append)
    table, runs = found.to_frame().set_index("estimator"), found.to_frame(by_run=True)
    assert len(table) == 12
    assert table.loc["mine"].rmse.tolist() == pytest.approx(table.loc["is"].rmse.tolist())
    errors = (runs.value - runs.truth).groupby([runs.problem, runs.episodes, runs.estimator], sort=False)
    assert table.rmse.tolist() == pytest.approx(errors.agg(lambda each: np.sqrt(np.mean(each**2))).tolist())
    assert table.bias.tolist() == pytest.approx(errors.mean().tolist())
    assert table.loc["zero"].rmse.iloc[0] == pytest.approx(bc.value(*PROBLEMS["wear"][::2], horizon=4))
    assert (done == sorted(done), done[-1], "held" in table) == (True, 1, False)
    with ThreadPoolExecutor(2) as executor:
        assert bc.benchmark(PROBLEMS, methods, **SMALL, executor=executor) == found
    assert bc.benchmark(PROBLEMS, methods, **SMALL, seed=2) != found
    panels = found.plot().axes
    assert [axes.get_title() for axes in panels] == list(PROBLEMS)
    assert panels[0].containers[1][0].get_ydata().tolist() == table.loc["is"].rmse[:2].tolist()


def test_intervals_are_measured_when_they_are_asked_for():
    methods = {"default": "pooled", "wrong": lambda log, problem: (0.0, (-1.0, 0.5))}
    found = bc.benchmark({"wear": PROBLEMS["wear"]}, methods, episodes=400, horizon=2, runs=10, intervals=True)
    ours, wrong = found.to_frame().itertuples()
    assert (wrong.held, wrong.width, ours.intervals) == (0, 1.5, 10)
    assert ours.held >= 0.8
    quick = bc.benchmark({"wear": PROBLEMS["wear"]}, ["pooled"], episodes=400, horizon=2, runs=1)
    assert (quick.runs[0].value, quick.runs[0].interval) == (found.runs[0].value, None)


def test_a_missing_answer_is_counted_and_a_fault_is_raised():
    with pytest.warns(bc.BeliefcoverWarning, match='"some" gave no value'):
        found = bc.benchmark(PROBLEMS, {"some": lambda log, _: 1 if log.episodes > 50 else None}, **SMALL).to_frame()
    assert (found.answered.tolist(), found.rmse.isna().tolist()) == ([0, 6] * 2, [True, False] * 2)
    with pytest.raises(ZeroDivisionError):
        bc.benchmark(PROBLEMS, {"broken": lambda log, problem: 1 / 0}, **SMALL)
    for methods, message in [(["wpids"], "not one of the choices"), ({"it": lambda *_: "a"}, '"it" returned a str')]:
        with pytest.raises(bc.BeliefcoverError, match=message):
            bc.benchmark(PROBLEMS, methods, **SMALL)
