"""A target that is a function of the table, as one column of probabilities for each action."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import BeliefcoverError
from ._logs import Log
from ._requests import Policy, label

Target: TypeAlias = Policy | Callable[[Any], Any]
"""A policy as in JSON, or a function of the table."""

FORMS = (
    "Return an array with a column of probabilities for each of log.actions, "
    "a dict or DataFrame of them by action, or the action to take in each row."
)


def _refusal(fault: str) -> BeliefcoverError:
    return BeliefcoverError(f"The target's function returned {fault}. {FORMS}", "invalidPolicy")


def resolve(log: Log, handle: _core.Log, target: Target) -> tuple[_core.Log, Policy]:
    """A target as a policy. If it is a function, that policy reads columns which are added to a copy of `handle`."""
    if callable(target):
        return handle.with_target(_columns(log, target))
    if not isinstance(target, Mapping):
        raise BeliefcoverError(
            f'The target is a {type(target).__name__}. Give a policy, such as {{"kind": "uniform"}}, or a function of '
            "the table, such as lambda table: classifier.predict_proba(table[names]).",
            "invalidPolicy",
        )
    return handle, target


def _columns(log: Log, function: Callable[[Any], Any]) -> list[tuple[str, NDArray[np.float64]]]:
    table, length, rows = log._table_for_a_target()
    # Taken first, since the function may sort its table in place.
    index = table.index if hasattr(table, "reindex") else None
    columns = []
    for action, values in _by_action(function(table), log, table, lambda values: _aligned(values, index)):
        try:
            probabilities = np.asarray(values, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise _refusal(f'something other than numbers for "{label(action)}"') from error
        if probabilities.shape not in [(), (length,)]:
            raise _refusal(f"{probabilities.size} values for a table of {length} rows")
        columns.append((_action_name(action, log.actions), np.broadcast_to(probabilities, length)[rows]))
    return columns


def _aligned(values: Any, index: Any) -> Any:
    """Matches pandas' rows by label, since groupby and sorting reorder them. A fresh index is in the table's order."""
    if index is None or not hasattr(values, "reindex") or values.index.equals(index):
        return values
    if type(values.index).__name__ == "RangeIndex" and values.index.start == 0 and values.index.step == 1:
        return values
    if not values.index.is_unique or not index.isin(values.index).all():
        raise _refusal("rows whose index is not the table's")
    return values.reindex(index)


def _by_action(returned: Any, log: Log, table: Any, align: Callable[[Any], Any]) -> list[tuple[Any, Any]]:
    actions = log.actions
    if isinstance(returned, Mapping):
        return [(action, align(values)) for action, values in returned.items()]
    names = getattr(returned, "column_names", None) or getattr(returned, "columns", None)
    if names is not None:
        return [(action, align(returned[action])) for action in names]
    array = np.asarray(align(returned))
    if array.ndim == 2 and array.shape[1] == len(actions):
        _check_order(log, table)
        return list(zip(actions, array.T))
    if array.ndim > 1:
        raise _refusal(f"an array of shape {array.shape}, and the log has {len(actions)} actions")
    taken = array.ravel().tolist()
    for row, action in enumerate(taken if array.dtype.kind in "Of" else []):
        if not isinstance(action, str | Real | np.bool_) or action != action:
            raise _refusal(f"{reprlib.repr(action)} for row {row + 1} (index {row})")
    chosen = dict.fromkeys(taken)
    if array.dtype.kind == "f" and not all(label(action) in actions for action in chosen):
        raise _refusal("one decimal number for each row, which doesn't say what action it is the probability of")
    if len(chosen) > 2 * len(actions):
        raise _refusal(f"{len(chosen)} different actions, and the log has {len(actions)}")
    return [(action, array == action) for action in chosen]


def _check_order(log: Log, table: Any) -> None:
    """A classifier sorts text by its letters, so its "10" comes before "5". A model's actions are not sorted at all."""
    from . import _tables

    if log.actions != sorted(log.actions) and _tables.is_text(table, log.roles["action"] or "action"):
        raise BeliefcoverError(
            "The target's function returned columns without names. Their order is in doubt, since log.actions is not "
            "alphabetical. Name them, as in pandas.DataFrame(probabilities, columns=classifier.classes_).",
            "invalidPolicy",
        )


def _action_name(action: object, actions: list[str]) -> str:
    """True and False are also 1 and 0, as they are in Python."""
    name = label(action)
    twin = {"true": "1", "false": "0", "1": "true", "0": "false"}.get(name)
    lower = [known.lower() for known in actions]
    return actions[lower.index(twin)] if twin in lower and name not in lower else name
