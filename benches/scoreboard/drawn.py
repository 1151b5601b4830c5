"""Problems that are themselves drawn at random, so that a fresh `FIRST` gives some that nothing was tuned to."""

import numpy as np

from problem import Problem, sigmoid, two, when

FIRST, EACH = 6000, 10
SHAPES = [
    lambda u, v, c: u,
    lambda u, v, c: u,
    lambda u, v, c: 1.0 * (u > c),
    lambda u, v, c: abs(u - c),
    lambda u, v, c: np.sin(1.5 * u + c),
    lambda u, v, c: np.tanh(u) * v,
    lambda u, v, c: 1.0 * (u > c) * (v > 0),
    lambda u, v, c: np.maximum(u, v),
]
PAYMENTS = [lambda u: u, lambda u: u, lambda u: -abs(u), lambda u: np.tanh(2 * u), lambda u: -2.0 * (u > 0.7)]


def standard(values):
    return (values - values.mean()) / max(values.std(), 0.1)


def decision(seed):
    """A few curves, cut-offs and products of the columns move both the logger and the reward."""
    pick = np.random.default_rng(seed)
    width, common, count = pick.choice([2, 4, 6, 10, 20]), pick.choice([0, 0.5]), pick.integers(2, 7)
    shapes, pairs = pick.choice(SHAPES, count), pick.integers(min(width, 6), size=(count, 2))
    cuts, of_logger = 0.6 * pick.normal(size=count), pick.normal(size=count)
    of_reward = of_logger + pick.choice([0.3, 1]) * pick.normal(size=count)
    strength, usual, noise = pick.choice([0.5, 1, 1.3]), pick.choice([0, -0.7]), pick.choice([0.2, 0.5, 1, 2])

    def system(rng, n):
        x = standard(rng.normal(size=(width, n)) + common * rng.normal(size=n))
        terms = np.array([standard(shape(*x[pair], cut)) for shape, pair, cut in zip(shapes, pairs, cuts)])
        logger = 0.02 + 0.96 * sigmoid(usual + strength * standard(of_logger @ terms))
        a = yield {f"x{i}": v for i, v in enumerate(x)}, two(logger)
        yield standard(of_reward @ terms) + a * (0.5 + 0.3 * terms[0]) + noise * rng.normal(size=n), True, 0

    return Problem(f"decision {seed}", system, pick.choice([500, 1000, 2000, 4000]), logged=False)


def process(seed):
    """Up to three hidden numbers, which actions push at once or slowly. Some systems also tire of the treatment."""
    pick = np.random.default_rng(seed)
    size = pick.integers(1, 4)
    kept, delay = pick.choice([0.3, 0.6, 0.8, 0.9, 0.97], size), pick.choice([0, 0, 0.5, 0.8], size)
    push, pay = pick.normal(size=size) * pick.choice([0, 1, 2, 3], size), pick.normal(size=size)
    sensor, blur = pick.normal(size=(size, pick.integers(1, 4))), pick.choice([0.05, 0.5, 1.2])
    sensor[0, 0] = 1
    payment, noise = pick.choice(PAYMENTS), pick.choice([0.2, 1, 2])
    effect, slope, fatigue = pick.normal(size=3) * [0.5, pick.choice([0, 0.4]), pick.choice([0, 0, 0, 0.7])]
    lasting, usual, keenness = pick.choice([0.5, 0.8, 0.9]), pick.choice([-0.7, 0]), pick.choice([0, 0.7])

    def system(rng, n):
        x, pushed, tired = rng.normal(size=(n, size)), 0, 0
        while True:
            seen = (x @ sensor + blur * rng.normal(size=(n, sensor.shape[1]))).T
            a = yield {f"x{i}": v for i, v in enumerate(seen)}, two(0.1 + 0.8 * sigmoid(usual + keenness * seen[0]))
            reward = payment(x @ pay) + a * (effect + slope * x[:, 0]) + fatigue * tired
            tired, pushed = lasting * tired + (1 - lasting) * a, delay * pushed + (1 - delay) * (a[:, None] - 0.45)
            x = kept * x + (1 - kept) * push * pushed + np.sqrt(1 - kept**2) * rng.normal(size=(n, size))
            yield reward + noise * rng.normal(size=n), False, 0

    episodes, horizon = pick.choice([(40, 100), (100, 40), (300, 20), (500, 12), (200, 40)])
    targets = tuple(
        when("x0", "above", 0, *chances) for chances in pick.permutation([0.1, 0.25, 0.75, 0.9]).reshape(2, 2)
    )
    return Problem(f"process {seed}", system, episodes, horizon, targets)


PROBLEMS = [kind(seed) for kind in (decision, process) for seed in range(FIRST, FIRST + EACH)]
