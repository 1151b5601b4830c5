"""Beliefs, their covers, and what a policy does on a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import BeliefcoverError
from ._logs import Log, handle_of
from ._models import Model, model_handle, numbers
from ._policies import functions_in
from ._requests import Policy, Progress, plain, request
from ._results import Beliefs, BeliefUpdate, Cover, Coverage, Guarantees, Quantity, Solution

# An update that touches no more entries than this ends well within a second, so it is spared the cost of a thread.
QUICK_UPDATE = 1e8


def _references(given: Any, name: str) -> Any:
    """Indices as an array, and anything else as a list."""
    if isinstance(given, int | str):
        return given
    array = np.asarray(given)
    if array.dtype.kind in "iu" and array.ndim == 1:
        return np.ascontiguousarray(array, np.int64)
    return plain(given, name)


def update_belief(model: Model, belief: ArrayLike | Beliefs, action: ArrayLike, observation: ArrayLike) -> BeliefUpdate:
    """One step of Bayes' filter. Give names or indices. An impossible observation gives the belief None.

    For a batch, give beliefs as rows × states, with an action and an observation for each row or for all. A row whose
    observation is impossible then comes back as zeros, with the probability 0.
    """
    try:
        rows = np.array(belief, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise BeliefcoverError("belief is not a regular array of numbers. Give one for each state.") from error
    is_quick = rows.ndim == 0 or rows.size * max(rows.shape[-1], 100) <= QUICK_UPDATE
    update = _core.update_belief.__wrapped__ if is_quick else _core.update_belief  # type: ignore[attr-defined]
    found = update(model_handle(model), rows, _references(action, "action"), _references(observation, "observation"))
    return BeliefUpdate(rows if rows.ndim == 2 or found > 0 else None, found)


def reachable_beliefs(
    model: Model,
    policy: Policy,
    *,
    horizon: int,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Beliefs:
    """The distinct beliefs that a policy can reach within `horizon` steps, or a sample of them if they are many."""
    fields = request(policy=policy, horizon=horizon, seed=seed, budget=budget)
    return Beliefs(_core.reachable_beliefs(model_handle(model), fields, functions_in(policy), progress))


def logged_beliefs(model: Model, log: Log, *, last_only: bool = False, progress: Progress | None = None) -> Beliefs:
    """The belief at each row of `log.to_frame()`, or only at the last row of each episode."""
    return Beliefs(_core.logged_beliefs(model_handle(model), handle_of(log), request(last_only=last_only), progress))


def cover(
    beliefs: ArrayLike | Beliefs, epsilon: float, *, dimension: int | None = None, progress: Progress | None = None
) -> Cover:
    """Covers beliefs, one in each row, with L1 balls of radius `epsilon`. A flat array needs its `dimension`."""
    array = np.asarray(beliefs.beliefs if isinstance(beliefs, Beliefs) else beliefs)
    if dimension is not None:
        if dimension < 1 or array.size % dimension or array.shape[1:] not in [(), (dimension,)]:
            raise BeliefcoverError(f"beliefs has the shape {array.shape}, which makes no rows of {dimension} states.")
        array = array.reshape(-1, dimension)
    rows = numbers(array, "beliefs", "belief", "state")
    return Cover(_core.cover(rows, epsilon, progress))


def coverage(
    model: Model,
    *,
    behavior: Policy,
    target: Policy,
    horizon: int,
    abstraction: Mapping[str, Any] | Cover,
    fdvf: bool = False,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Coverage:
    """How well the behaviour policy's data covers the target, on histories and on an abstraction.

    An abstraction is `{"kind": "window", "length": 2}`, `{"kind": "cover", "epsilon": 0.1}`, or what `cover` returned.
    """
    fields = request(
        behavior=behavior, target=target, horizon=horizon, abstraction=abstraction, fdvf=fdvf, seed=seed, budget=budget
    )
    return Coverage(_core.coverage(model_handle(model), fields, functions_in(behavior, target), progress))


def guarantees(
    model: Model,
    *,
    behavior: Policy,
    target: Policy,
    horizon: int,
    samples: float,
    theorem: Literal[7, 9, 10] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Guarantees:
    """The paper's bounds on an estimator's error, with every constant.

    The other options are `discount`, `log_class`, `failure`, `seed` and `budget`.
    """
    fields = request(behavior=behavior, target=target, horizon=horizon, samples=samples, theorem=theorem, **options)
    return Guarantees(_core.guarantees(model_handle(model), fields, functions_in(behavior, target), progress))


def value(
    model: Model,
    policy: Policy,
    *,
    horizon: int | None = None,
    discount: float | None = None,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Quantity:
    """A policy's expected discounted sum of rewards. Without a horizon, the sum is infinite.

    The result is exact, or has a `standard_error`.
    """
    fields = request(policy=policy, horizon=horizon, discount=discount, seed=seed, budget=budget)
    return Quantity(_core.value(model_handle(model), fields, functions_in(policy), progress))


def solve(
    model: Model,
    *,
    method: Literal["pointBased", "qmdp"] | None = None,
    seconds: float | None = None,
    budget: float | None = None,
    discount: float | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Finds a policy, with bounds on the optimal value. To repeat a run, give its `work` as the `budget`."""
    fields = request(method=method, seconds=seconds, budget=budget, discount=discount, seed=seed)
    return Solution(_core.solve(model_handle(model), fields, progress))


def simulate(
    model: Model,
    policy: Policy,
    *,
    episodes: int,
    horizon: int,
    seed: int | None = None,
    double_sample: bool = False,
    keep_states: bool = False,
    progress: Progress | None = None,
) -> Log:
    """Runs a policy on a model, and logs what an agent would see, with the probability of each action taken.

    With `keep_states`, the log's `to_frame()` has each row's `hidden_state`. With `double_sample`, it has the
    `next_observation`, and an independent second outcome: `second_next_observation` and `second_reward`.
    """
    fields = request(
        policy=policy,
        episodes=episodes,
        horizon=horizon,
        seed=seed,
        double_sample=double_sample,
        keep_states=keep_states,
    )
    return Log(_core.simulate(model_handle(model), fields, functions_in(policy), progress))
