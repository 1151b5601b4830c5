"""Policies that are functions. The core calls them on batches, and checks what they return."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BeliefcoverError


class FunctionPolicy:
    _reads_beliefs: ClassVar[bool]

    def __init__(self, function: Callable[..., ArrayLike]) -> None:
        if not callable(function):
            raise BeliefcoverError(f"function is a {type(function).__name__}. Give a function.", "invalidPolicy")
        self.function = function

    def _arguments(self, rows: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
        return (rows,)

    def _ask(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        returned = self.function(*self._arguments(rows))
        try:
            array = np.asarray(returned, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise _refusal(f"a {type(returned).__name__} that is no array of numbers", len(rows)) from error
        if array.ndim != 2 or len(array) != len(rows):
            raise _refusal("None" if returned is None else f"an array of shape {array.shape}", len(rows))
        return array.ravel()

    def _as_data(self) -> dict[str, Any]:
        return {"kind": "function"}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.function!r})"


def _refusal(returned: str, rows: int) -> BeliefcoverError:
    return BeliefcoverError(
        f"The policy's function returned {returned}. Return an array of {rows} rows, one for each that it was given, "
        "with a column of probabilities for each action.",
        "invalidPolicy",
    )


class BeliefPolicy(FunctionPolicy):
    """A policy that is a function of beliefs. It goes wherever a policy does.

    `function(beliefs)` is given an array of rows × states, and returns probabilities as rows × actions. Each row's
    answer must depend on that row alone.
    """

    __module__ = "beliefcover"
    _reads_beliefs = True


class HistoryPolicy(FunctionPolicy):
    """A policy that is a function of the history. It goes wherever a policy does.

    `function(observations, actions)` is given indices, with a row for each episode: at step t, from 1, there are t
    observations and t − 1 actions. It returns probabilities as rows × actions, and each row's answer must depend on
    that row alone. The indices are those of the model's names or, without one, the log's. A model that emits nothing
    before the first action starts with the observation `len(model.observations)`.
    """

    __module__ = "beliefcover"
    _reads_beliefs = False

    def _arguments(self, rows: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
        return rows[:, ::2].astype(np.int64), rows[:, 1::2].astype(np.int64)


def functions_in(*policies: object) -> list[FunctionPolicy | None]:
    """Each policy's function, if it is one or softens or lifts one."""
    found: list[FunctionPolicy | None] = []
    for policy in policies:
        while isinstance(policy, Mapping):
            policy = policy.get("policy")
        found.append(policy if isinstance(policy, FunctionPolicy) else None)
    return found
