"""Problems written after the design was finished. Before tuning to one, move it to practice.py."""

import numpy as np

from problem import Problem, always, sigmoid, two, when
from problems import coin


def ratings(rng, n):
    """A small trial with an outcome from 1 to 5."""
    before, age = rng.normal(size=n), rng.integers(18, 80, n)
    a = yield {"before": before, "age": age}, coin(n)
    yield np.digitize(before + 0.01 * age + 0.3 * a + rng.normal(size=n), [-1, 0, 0.8, 1.6]) + 1.0, True, 0


def claims(rng, n):
    """Rare and heavy-tailed costs, with a fifth of the customers treated."""
    risk = rng.normal(size=n)
    a = yield {"risk": risk}, coin(n, 0.2)
    yield -1.0 * (rng.random(n) < sigmoid(risk - 2.5 - 0.4 * a)) * rng.gamma(0.7, 100, n), True, 0


def nie_wager(rng, n):
    """Set-up C of Nie and Wager (2021): an easy logger, and a hard baseline."""
    x = rng.normal(size=(6, n))
    a = yield {f"x{i}": column for i, column in enumerate(x)}, two(sigmoid(-x[1] - x[2]))
    yield 2 * np.log1p(np.exp(x[:3].sum(0))) + a + rng.normal(size=n), True, 0


def hospitals(rng, n):
    """Categories and a U-shaped risk confound a rare death."""
    site, pressure = rng.integers(12, size=n), rng.normal(size=n)
    risk = 0.5 * np.cos(2.0 * site) + 0.5 * np.minimum(pressure**2, 4)
    a = yield {"hospital": np.char.add("h", site.astype(str)), "pressure": pressure}, two(sigmoid(risk - 0.6))
    yield -1.0 * (rng.random(n) < sigmoid(risk - 2.5 - 0.5 * a)), True, 0


def responders(rng, n):
    """Two randomised stages. The second treatment helps those whom the first did not."""
    score = rng.normal(size=n)
    for stage in range(2):
        a = yield {"score": score}, coin(n)
        score = 0.6 * score + a * np.where(score < 0, 0.7, -0.2) + 0.8 * rng.normal(size=n)
        yield stage * score, stage == 1, 0


def drop_outs(rng, n):
    """Five visits. The sick are treated more, and leave the study more."""
    count = rng.normal(size=n)
    for visit in range(5):
        a = yield {"count": count}, two(0.15 + 0.7 * sigmoid(-1.5 * count))
        count = 0.8 * count - 0.2 + 0.4 * a + 0.6 * rng.normal(size=n)
        yield (visit == 4) * np.tanh(count), visit == 4, 0.1 * sigmoid(-2 * count)


def reminders(rng, n):
    """A reminder works less well when many have come lately, and builds a habit that is not recorded."""
    habit, worn = rng.normal(size=n), np.zeros(n)
    while True:
        busy = rng.random(n) < 0.4
        a = yield {"busy": 1.0 * busy}, coin(n, 0.4)
        walked = rng.random(n) < sigmoid(0.5 * habit - busy + a * (1.2 - worn))
        habit, worn = 0.9 * habit + 0.3 * (walked - 0.5), 0.75 * worn + 0.35 * a
        yield 1.0 * walked, False, 0


def river(rng, n):
    """After Strehl and Littman's RiverSwim (2008), with the position seen through noise."""
    place = np.zeros(n)
    while True:
        a = yield {"seen": place + 0.7 * rng.normal(size=n)}, coin(n, 0.7)
        place = np.clip(place + np.where(a, rng.choice([-1, 0, 1], n, p=[0.1, 0.4, 0.5]), -1), 0, 5)
        yield 1.0 * (place == 5) + 0.1 * (place == 0), False, 0


def infusion(rng, n):
    """A dose reaches the blood slowly, and should keep its level within a band."""
    gut, blood, clearance = np.zeros(n), rng.uniform(0, 2, n), rng.uniform(0.15, 0.3, n)
    while True:
        level = blood + 0.2 * rng.normal(size=n)
        a = yield {"level": level}, two(np.where(level < 2, 0.6, 0.35))
        gut, blood = 0.5 * gut + a, (1 - clearance) * blood + 0.5 * gut
        yield 1.0 * (abs(blood - 2) < 0.6), False, 0


def harvest(rng, n):
    """Fifteen weeks of watering, with the crop weighed once."""
    soil, crop = rng.uniform(0.3, 0.7, n), np.zeros(n)
    for week in range(15):
        a = yield {"soil": soil + 0.1 * rng.normal(size=n)}, coin(n)
        soil = np.clip(0.7 * soil + 0.25 * a + 0.3 * (rng.random(n) < 0.2), 0, 1)
        crop = crop + np.minimum(soil, 0.6) - 0.05 * a
        yield (week == 14) * (crop + 0.5 * rng.normal(size=n)), week == 14, 0


PROBLEMS = [
    Problem("ratings", ratings, 300),
    Problem("claims", claims, 4000),
    Problem("nie-wager", nie_wager, 1000, logged=False),
    Problem("hospitals", hospitals, 3000, logged=False),
    Problem("responders", responders, 400, 2, (when("score", "below", 0), always(0))),
    Problem("drop-outs", drop_outs, 1500, 5, (when("count", "below", 0), always(0)), logged=False),
    Problem(
        "reminders", reminders, 200, 40, (when("busy", "above", 0.5, 0.1, 0.7), when("busy", "above", 0.5, 0.1, 0.1))
    ),
    Problem("river", river, 300, 40, (when("seen", "above", 1, 0.95, 0.9), when("seen", "above", 1, 0.5, 0.6))),
    Problem(
        "infusion", infusion, 300, 24, (when("level", "below", 1.8, 0.85, 0.15), when("level", "below", 1, 0.7, 0.25))
    ),
    Problem(
        "harvest", harvest, 1000, 15, (when("soil", "below", 0.55, 0.9, 0.2), when("soil", "below", 0.3, 0.7, 0.2))
    ),
]
