"""What the core knows of a model and a policy, as arrays and tables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import BeliefcoverError, warn
from ._logs import Log, handle_of
from ._models import Model, model_handle, numbers
from ._policies import functions_in
from ._requests import Policy, Progress, plain, request
from ._results import Quantity
from ._targets import Target, resolve

if TYPE_CHECKING:
    import pandas


def action_probabilities(log: Log, policy: Target, *, model: Model | None = None) -> NDArray[np.float64]:
    """A policy's probability of each action at each row of `log.to_frame()`, as rows × actions.

    The columns are `model.actions`. Without a model they are `log.actions`, and then any others that the policy names.
    """
    handle, resolved = resolve(log, handle_of(log), policy)
    known = None if model is None else model_handle(model)
    found, warnings = _core.action_probabilities(handle, known, plain(resolved, "policy"), functions_in(resolved))
    warn(warnings)
    return found.reshape(log.rows, -1)


class QValues(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of rows × actions. `standard_error` has the same shape, and is 0 where a value is exact.

    An array that is made from this one, such as a slice, has None there.
    """

    standard_error: NDArray[np.float64] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_errors, (np.asarray(self), self.standard_error)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


def _with_errors(values: NDArray[np.float64], errors: NDArray[np.float64] | None) -> QValues:
    found = values.view(QValues)
    found.standard_error = errors
    return found


def _share(progress: Progress | None, index: int, count: int) -> Progress | None:
    return None if progress is None else lambda done: progress((index + done) / count)


def q_values(
    model: Model,
    policy: Policy,
    beliefs: ArrayLike,
    *,
    horizon: ArrayLike | None = None,
    discount: float | None = None,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> QValues:
    """The true Q at each belief, as rows × actions: the value of taking the action, and then following the policy.

    `horizon` counts that first step, and without it the sum is infinite. It may be one for each belief, such as the
    steps left at each row of a log. The policy may remember the belief or the last observation. The result's
    `standard_error` is 0 where a value is exact; a larger `budget` makes the others finer.
    """
    rows = numbers(np.atleast_2d(beliefs), "beliefs", "belief", "state")
    handle = model_handle(model)
    if rows.shape[1] != len(model.states):
        raise BeliefcoverError(f"beliefs has the shape {rows.shape}. Give {len(model.states)} columns, one a state.")
    horizons = np.full(len(rows), horizon) if np.ndim(horizon) == 0 else np.asarray(horizon)  # type: ignore[arg-type]
    if horizons.shape != (len(rows),):
        raise BeliefcoverError(f"horizon has the shape {horizons.shape}. Give one, or one for each of the beliefs.")
    found, distinct = np.empty((2, len(rows), len(model.actions))), dict.fromkeys(horizons.tolist())
    for index, steps in enumerate(distinct):
        fields = request(policy=policy, horizon=steps, discount=discount, seed=seed, budget=budget)
        alike, share = horizons == plain(steps, "horizon"), _share(progress, index, len(distinct))
        part = _core.q_values(handle, rows[alike], fields, functions_in(policy), share)
        found[:, alike] = np.reshape(part, (2, -1, len(model.actions)))
    return _with_errors(*found)


class CoveringRow(NamedTuple):
    """What is known of N(ε), the fewest balls that hold every belief reached by some step.

    Attributes:
        histories: How many are possible at that step, under any actions.
        packing: N(ε) from below.
        greedy: The size of a greedy net. Where that is exact, it bounds N(ε) from above.
    """

    epsilon: float
    step: int
    histories: Quantity
    packing: Quantity
    greedy: Quantity


class ForgettingRow(NamedTuple):
    """How far apart in L1 two histories that end in the same `window` of observations can leave things.

    Attributes:
        lower, upper: Bounds for the belief.
        policy: For the action probabilities, from above. For a `BeliefPolicy` it is an estimate.
    """

    window: int
    lower: Quantity
    upper: Quantity
    policy: Quantity


Row = TypeVar("Row", CoveringRow, ForgettingRow)


class Table(list[Row]):
    """A list of rows."""

    def to_frame(self) -> pandas.DataFrame:
        """Beside each quantity, a column that ends in `_basis` says whether it is exact, an estimate or a bound."""
        import pandas

        def cells(name: str, value: Any) -> list[tuple[str, Any]]:
            is_quantity = isinstance(value, Quantity)
            return [(name, float(value)), (f"{name}_basis", value.basis)] if is_quantity else [(name, value)]

        return pandas.DataFrame([dict(cell for item in row._asdict().items() for cell in cells(*item)) for row in self])


def _with_quantities(row: dict[str, Any]) -> dict[str, Any]:
    return {name: Quantity(value) if isinstance(value, dict) else value for name, value in row.items()}


def covering_numbers(
    model: Model,
    *,
    horizon: int | None = None,
    epsilons: float | Iterable[float] | None = None,
    policy: Policy | None = None,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Table[CoveringRow]:
    """The paper's Example 1: the number of histories, and of balls that cover their beliefs, by radius and by step.

    Args:
        horizon: The last step. The default is 10.
        epsilons: The L1 radii. The default halves from 0.8 to 0.025.
        policy: Whose beliefs are covered. The default is uniform, which reaches every belief that any policy can.
    """
    radii = list(epsilons) if isinstance(epsilons, Iterable) else None if epsilons is None else [epsilons]
    fields = request(horizon=horizon, epsilons=radii, policy=policy, seed=seed, budget=budget)
    rows = _core.covering_numbers(model_handle(model), fields, functions_in(policy), progress)
    return Table(CoveringRow(**_with_quantities(row)) for row in rows)


def forgetting(
    model: Model,
    policy: Policy,
    *,
    longest: int | None = None,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Table[ForgettingRow]:
    """The paper's Example 2: how fast a model and a policy forget, for windows up to `longest`, by default 16."""
    fields = request(policy=policy, longest=longest, seed=seed, budget=budget)
    rows = _core.forgetting(model_handle(model), fields, functions_in(policy), progress)
    return Table(ForgettingRow(**_with_quantities(row)) for row in rows)
