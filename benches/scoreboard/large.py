"""Large logs, beside DoubleML and scikit-learn on the same cores. Prints a table as JSON."""

import json
import sys
import time
import warnings

import doubleml
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import beliefcover as bc
from problem import always, sigmoid

ROWS, ACTIONS = 1_000_000, 200


def framed(x, **columns):
    names = [f"x{i}" for i in range(x.shape[1])]
    return pd.DataFrame(x, columns=names).assign(**columns), names


def confounded(confounder):
    def draw(rng):
        x = rng.normal(size=(ROWS, 20))
        c = confounder(x.T)
        a = 1 * (rng.random(ROWS) < sigmoid(c - 0.3))
        return *framed(x, action=a, reward=2 * c + x[:, 7] + a * (1 + x[:, 8] / 2) + rng.normal(size=ROWS)), 1

    return draw


def many_actions(rows, width):
    """The target is uniform, and the logger favours the actions that pay."""

    def draw(rng):
        x = rng.normal(size=(rows, width))
        odds = x @ rng.normal(0, 0.7 / width**0.5, (width, ACTIONS))
        a = (odds + rng.gumbel(size=odds.shape)).argmax(1)
        return *framed(x, action=a, reward=odds[np.arange(rows), a] + rng.normal(size=rows)), odds.mean()

    return draw


def our_difference(frame, names):
    log = bc.read_log(frame, columns={"covariates": names})
    return bc.compare(log, {"1": always(1), "0": always(0)}, discount=1).contrasts[0].value


def doubleml_difference(frame, names):
    data = doubleml.DoubleMLData(frame, "reward", "action", names)
    return doubleml.DoubleMLIRM(data, LGBMRegressor(verbose=-1), LGBMClassifier(verbose=-1)).fit().coef[0]


def our_weighted(frame, names):
    log = bc.read_log(frame, columns={"covariates": names})
    return bc.evaluate(log, {"kind": "uniform"}, discount=1, estimators=[{"kind": "wis"}]).estimates[0].value


def sklearn_weighted(frame, names):
    """On two folds, as ours is."""
    found = cross_val_predict(LogisticRegression(), frame[names], frame.action, cv=2, method="predict_proba")
    return np.average(frame.reward, weights=1 / found[frame.index, frame.action])


DIFFERENCE = (our_difference, "DoubleML", doubleml_difference)
WEIGHTED = (our_weighted, "scikit-learn", sklearn_weighted)
CASES = {
    "`compare`, a smooth confounder": (confounded(lambda x: np.tanh(x[0] + x[1] / 2) + x[2:6].sum(0) / 5), *DIFFERENCE),
    "`compare`, a band and a product": (confounded(lambda x: (abs(x[0]) < 0.6) + x[1] * x[2] / 3), *DIFFERENCE),
    "200 actions, 50,000 rows of 20 covariates": (many_actions(50_000, 20), *WEIGHTED),
    "200 actions, 50,000 rows of 100 covariates": (many_actions(50_000, 100), *WEIGHTED),
}


def main():
    warnings.simplefilter("ignore")
    rows = []
    for seed, (name, (draw, ours, peer, theirs)) in enumerate(CASES.items()):
        frame, names, truth = draw(np.random.default_rng(seed))
        seconds, errors = [], []
        for method in (ours, theirs):
            start = time.perf_counter()
            errors.append(f"{float(method(frame, names)) - truth:+.4f}")
            seconds.append(time.perf_counter() - start)
        rows.append([name, peer, *(f"{one:.1f}" for one in seconds), f"**{seconds[1] / seconds[0]:.1f}×**", *errors])
        print(*rows[-1], file=sys.stderr)
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
