"""Problems that the design was not tuned on. Before tuning to one, move it to practice.py."""

import numpy as np

from problem import DataSet, Problem, always, sigmoid, two, when
from problems import acic, coin


def minutes(rng, n):
    """Skewed minutes of use, with last week's as a covariate."""
    before = rng.gamma(1.5, 20, n)
    a = yield {"before": before}, coin(n)
    yield rng.gamma(3, (5 + 0.8 * before) * (1 + 0.06 * a) / 3), True, 0


def credit(rng, n):
    """Officers raise a limit mostly above a cut-off in a score, and defaults fall with that score."""
    score, debt = rng.normal(650, 60, n), rng.beta(2, 4, n)
    a = yield {"score": score, "debt": debt}, two(0.15 + 0.6 * (score > 660) + 0.15 * (debt < 0.3))
    lost = rng.random(n) < sigmoid(-2 - (score - 650) / 50 + 2 * debt + 0.3 * a)
    yield (1 + 0.6 * a) * (1 - 3 * lost), True, 0


def four_offers(rng, n):
    """A softmax logger chooses among four offers, whose appeal depends on two tastes."""
    x = rng.normal(size=(2, n))
    appeal = np.array([[0, 0], [1, 0], [0, 1], [-0.7, -0.7]]) @ x
    odds = np.exp(0.5 * appeal).T
    a = yield {"x0": x[0], "x1": x[1]}, odds / odds.sum(1, keepdims=True)
    yield 1.0 * (rng.random(n) < sigmoid(appeal[a, np.arange(n)] - 1 + 0.3 * (a == 1))), True, 0


def rescue(rng, n):
    """Three visits. The worse are treated more, and treatment has a cost that shows only at the end."""
    symptom, doses = rng.normal(size=n), 0
    for visit in range(3):
        a = yield {"symptom": symptom}, two(0.1 + 0.8 * sigmoid(1.2 * symptom))
        symptom, doses = 0.7 * symptom - 0.5 * a * (1 + (symptom > 0)) + 0.7 * rng.normal(size=n), doses + a
        yield (visit == 2) * (-symptom - 0.15 * doses), visit == 2, 0


def battery(rng, n):
    """A battery's charge is seen roughly. Selling pays the price, which wanders."""
    charge, price = rng.uniform(0, 1, n), rng.normal(size=n)
    while True:
        a = yield {"price": price, "charge": charge + 0.2 * rng.normal(size=n)}, coin(n, 0.45)
        flow = np.where(a, np.minimum(charge, 0.25), -np.minimum(1 - charge, 0.25))
        reward, charge, price = flow * (3 + price), charge - flow, 0.6 * price + 0.8 * rng.normal(size=n)
        yield reward, False, 0


def epidemic(rng, n):
    """Closures slow an infection, of which only a noisy count is seen."""
    level = rng.normal(size=n)
    while True:
        seen = level + 0.8 * rng.normal(size=n)
        a = yield {"cases": seen}, two(0.2 + 0.5 * sigmoid(seen))
        level = 0.85 * level + 0.2 - 0.45 * a + 0.3 * rng.normal(size=n)
        yield -3 * sigmoid(level - 1) - 0.3 * a, False, 0


def subscribers(rng, n):
    """A discount keeps a customer this month, and teaches them to expect one."""
    liking, spoilt = rng.normal(size=n), np.zeros(n)
    while True:
        use = liking + rng.normal(size=n)
        a = yield {"use": use}, two(np.where(use < 0, 0.45, 0.2))
        left = rng.random(n) < sigmoid(-2.6 - 0.7 * liking - a + 0.6 * spoilt)
        liking, spoilt = 0.9 * liking + 0.4 * rng.normal(size=n), 0.7 * spoilt + 0.5 * a
        yield (1 - 0.3 * a) * ~left, left, 0


def training(rng, n):
    """After Banister's model: hard sessions build fitness slowly and fatigue quickly. One race ends twelve weeks."""
    talent, fitness, fatigue = rng.normal(size=n), np.zeros(n), np.zeros(n)
    for week in range(12):
        a = yield {"pulse": fatigue + 0.5 * rng.normal(size=n), "talent": talent}, coin(n)
        fitness, fatigue = 0.93 * fitness + 0.4 * a / (1 + 0.5 * fatigue), 0.5 * fatigue + a
        yield (week == 11) * (talent + fitness - 0.4 * fatigue + 0.7 * rng.normal(size=n)), week == 11, 0


def channel(rng, n):
    """A Gilbert–Elliott channel. Sending fast pays in the good state, and prolongs the bad one."""
    good = rng.random(n) < 0.6
    while True:
        a = yield {"signal": 2.0 * good + 1.3 * rng.normal(size=n)}, coin(n)
        reward = np.where(a, 2.0 * (rng.random(n) < np.where(good, 0.9, 0.15)), 0.8)
        good = rng.random(n) < np.where(good, 0.9, np.where(a, 0.1, 0.35))
        yield reward, False, 0


def lane(rng, n):
    """A car drifts in a gusty wind, and its sideways speed is hidden. The episode ends if it leaves the lane."""
    place, speed = 0.2 * rng.normal(size=n), np.zeros(n)
    while True:
        seen = place + 0.15 * rng.normal(size=n)
        a = yield {"offset": seen}, two(np.where(seen > 0, 0.6, 0.4))
        speed = 0.6 * speed + 0.08 * (1 - 2 * a) + 0.06 * rng.normal(size=n)
        place = place + speed
        yield 1 - 0.5 * np.minimum(place**2, 1), abs(place) > 1, 0


def against(column, test, value, first, second):
    """Two targets that split at one value, each with its chances of action 1 on the two sides."""
    return when(column, test, value, *first), when(column, test, value, *second)


PROBLEMS = [
    Problem("minutes", minutes, 1500),
    Problem("credit", credit, 3000, logged=False),
    Problem("four offers", four_offers, 3000, targets=(when("x0", "above", 0), always(2)), actions=4),
    DataSet("acic 6-10", acic(6), 5),
    Problem("rescue", rescue, 400, 3, (when("symptom", "above", 0), always(0)), logged=False),
    Problem("battery", battery, 200, 36, against("price", "above", 0, (0.85, 0.15), (0.4, 0.4))),
    Problem("epidemic", epidemic, 300, 26, against("cases", "above", 0, (0.9, 0.4), (0.4, 0.1)), logged=False),
    Problem("subscribers", subscribers, 2000, 18, against("use", "below", -0.5, (0.8, 0.3), (0.05, 0.05))),
    Problem("training", training, 800, 12, against("pulse", "below", 1, (0.95, 0.4), (0.25, 0.25))),
    Problem("channel", channel, 150, 50, against("signal", "above", 1, (0.9, 0.1), (0.7, 0.7))),
    Problem("lane", lane, 400, 40, against("offset", "above", 0, (0.85, 0.15), (0.5, 0.5))),
]
