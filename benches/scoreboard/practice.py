"""More problems that the design was tuned on."""

import numpy as np

from problem import Problem, always, sigmoid, two, when
from problems import coin


def inventory(rng, n):
    stock, pipe, d = rng.integers(2, 8, n) * 1.0, np.zeros((2, n)), rng.normal(size=n)
    while True:
        a = yield {"stock": stock}, two(sigmoid(1 - 0.25 * stock) * 0.8 + 0.1)
        d = 0.8 * d + 0.6 * rng.normal(size=n)
        demand = rng.poisson(np.exp(0.6 + 0.3 * d))
        sold = np.minimum(stock, demand)
        stock = np.minimum(stock - sold + 5 * pipe[1], 20)
        pipe = np.stack([a, pipe[0]])
        yield 3 * sold - 0.2 * stock - 6 * a, False, 0


def churn(rng, n):
    annoy, like = np.zeros(n), rng.normal(size=n)
    while True:
        act = like - annoy + rng.normal(size=n)
        a = yield {"activity": act}, coin(n, 0.4)
        annoy = 0.85 * annoy + 0.3 * a
        yield (
            (rng.random(n) < sigmoid(-1 + 0.6 * like + 0.8 * a - 0.6 * annoy)) * 1.0,
            rng.random(n) < sigmoid(-4 + annoy - 0.5 * like),
            0.01,
        )


def queue(rng, n):
    q = np.zeros(n)
    while True:
        a = yield {"seen": q + rng.normal(size=n)}, coin(n, 0.6)
        q = np.clip(q + (rng.random(n) < 0.5) - 1.0 * (rng.random(n) < np.where(a, 0.75, 0.35)), 0, 15)
        yield -0.15 * q - 0.5 * a, False, 0


def tutor(rng, n):
    skill = rng.normal(size=n)
    for t in range(10):
        a = yield {"quiz": skill + rng.normal(size=n)}, coin(n)
        skill = skill + np.where(a, 0.3 * sigmoid(2 * skill), 0.15) + 0.1 * rng.normal(size=n)
        yield (t == 9) * (50 + 10 * skill + 5 * rng.normal(size=n)), t == 9, 0


def thermostat(rng, n):
    x, h = rng.normal(18, 2, n), np.zeros(n)
    t = 0
    while True:
        a = yield {"temp": x + 0.3 * rng.normal(size=n)}, two(np.where(x < 19, 0.65, 0.35))
        h = 0.6 * h + 0.4 * a
        x = x + 0.1 * (12 + 3 * np.sin(t / 5) - x) + 1.3 * h + 0.3 * rng.normal(size=n)
        t += 1
        yield -abs(x - 20.5) - 0.4 * a, False, 0


def tumour(rng, n):
    size, tox = rng.uniform(0.5, 2, n), rng.uniform(0, 1, n)
    for _ in range(8):
        a = yield {"size": size, "tox": tox}, two(sigmoid(size - tox - 0.5))
        size = np.maximum(size + 0.15 * tox + 0.2 - 0.6 * a + 0.2 * rng.normal(size=n), 0) * (size > 0)
        tox = np.maximum(tox + 0.1 * size + 0.5 * a - 0.3 + 0.2 * rng.normal(size=n), 0)
        dead = rng.random(n) < sigmoid(-5 + size + tox)
        yield 1.0 - dead, dead, 0


def three_stages(rng, n):
    x = rng.normal(size=n)
    total = 0
    for t in range(3):
        a = yield {"x": x}, coin(n)
        x = 0.5 * x + a * (0.5 - (x > 0)) + 0.8 * rng.normal(size=n)
        total = total + x
        yield (t == 2) * np.exp(0.4 * total), t == 2, 0


def six_visits(rng, n):
    x = rng.normal(size=n)
    for t in range(6):
        a = yield {"x": x}, two(sigmoid(0.8 * x))
        x = 0.7 * x - 0.5 * a + 0.3 + 0.7 * rng.normal(size=n)
        yield -np.maximum(x, 0) - 0.1 * a, t == 5, 0


def interactions(rng, n):
    x = rng.normal(size=(8, n))
    c = (x[0] > 0.3) * (x[1] < 0.5) * 1.0 + 0.5 * np.sin(2 * x[2])
    a = yield {f"x{i}": v for i, v in enumerate(x)}, two(sigmoid(1.8 * c - 0.7))
    yield 4 * c + x[3] + a * (1 + x[4]) + rng.normal(size=n), True, 0


def twenty_columns(rng, n):
    x = rng.normal(size=(20, n))
    c = x[:10].sum(0) / 3
    a = yield {f"x{i}": v for i, v in enumerate(x)}, two(sigmoid(c))
    yield 2 * c + a + rng.normal(size=n), True, 0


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
    Problem(
        "inventory", inventory, 300, 30, (when("stock", "below", 5, 0.9, 0.1), when("stock", "below", 3, 0.6, 0.2))
    ),
    Problem("churn", churn, 1500, 25, (when("activity", "above", 0, 0.7, 0.2), when("activity", "above", 0, 0.1, 0.1))),
    Problem("queue", queue, 200, 50, (when("seen", "above", 1.5, 0.95, 0.3), when("seen", "above", 4, 0.8, 0.35))),
    Problem("tutor", tutor, 1000, 10, (when("quiz", "above", 0), always(0))),
    Problem(
        "thermostat", thermostat, 150, 40, (when("temp", "below", 20.5, 0.9, 0.1), when("temp", "below", 18, 0.7, 0.3))
    ),
    Problem("tumour", tumour, 1000, 8, (when("size", "above", 0.6), always(0)), logged=False),
    Problem("three stages", three_stages, 200, 3, (when("x", "below", 0), always(1))),
    Problem("six visits", six_visits, 300, 6, (when("x", "above", 0), always(0)), logged=False),
    Problem("interactions", interactions, 1500, logged=False),
    Problem("twenty columns", twenty_columns, 400, logged=False),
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
