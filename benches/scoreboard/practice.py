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
]
