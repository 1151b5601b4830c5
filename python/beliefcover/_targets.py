"""A target that is a function of the table, as one column of probabilities for each action."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import BeliefcoverError
from ._logs import Log
from ._policies import FunctionPolicy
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
    if not isinstance(target, Mapping | FunctionPolicy):
        raise BeliefcoverError(
            f'The target is a {type(target).__name__}. Give a policy, such as {{"kind": "uniform"}}, or a function of '
            "the table, such as lambda table: classifier.predict_proba(table[names]).",
            "invalidPolicy",
        )
    return handle, target


def _columns(log: Log, function: Callable[[Any], Any]) -> list[tuple[str, NDArray[np.float64]]]:
    table, length, rows = log._table_for_a_target()
    # A copy, since the function may sort its table in place.
    returned = function(copy.copy(table))
    if _is_labelled(table) and any(_has_two_readings(values, table.index) for values in _parts(returned)):
        returned = _as_meant(returned, function(table.iloc[::-1].copy()), table.index)
    columns = []
    for action, values in _by_action(returned, log, table, lambda values: _aligned(values, table, length)):
        try:
            probabilities = np.asarray(values, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise _refusal(f'something other than numbers for "{label(action)}"') from error
        if probabilities.shape not in [(), (length,)]:
            raise _refusal(f"{probabilities.size} values for a table of {length} rows")
        columns.append((_action_name(action, log.actions), np.broadcast_to(probabilities, length)[rows]))
    return columns


def _is_labelled(values: Any) -> bool:
    return hasattr(values, "reindex")


def _parts(returned: Any) -> list[Any]:
    return list(returned.values()) if isinstance(returned, Mapping) else [returned]


def _counts_rows(index: Any) -> bool:
    return bool(np.array_equal(index, np.arange(len(index))))


def _has_two_readings(values: Any, index: Any) -> bool:
    """An index of 0, 1, 2… may be a new one, or may hold the labels of a table that has since been shuffled."""
    if not _is_labelled(values) or len(values) != len(index) or values.index.equals(index):
        return False
    return _counts_rows(values.index) and bool(index.isin(values.index).all())


def _as_meant(returned: Any, from_reversed: Any, index: Any) -> Any:
    """An answer that turns round with the table is in the table's order. One that doesn't goes by its labels."""
    if isinstance(returned, Mapping):
        return {action: _as_meant(values, from_reversed[action], index) for action, values in returned.items()}
    if not _has_two_readings(returned, index):
        return returned
    if _are_alike(returned, from_reversed):
        return returned.loc[index]
    if _are_alike(returned, from_reversed[::-1]):
        return returned.set_axis(index)
    raise _refusal("rows numbered from 0 for a shuffled table, so their order is in doubt (give them table.index)")


def _are_alike(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    if first.dtype.kind == second.dtype.kind == "f":
        return bool(np.allclose(first, second, equal_nan=True))
    return bool(np.array_equal(first.astype(str), second.astype(str)))


def _aligned(values: Any, table: Any, length: int) -> Any:
    """Matches pandas' rows by label. A new index that lacks the table's labels is in the table's order."""
    if not _is_labelled(values):
        return values
    if _is_labelled(table):
        if values.index.equals(table.index):
            return values
        if values.index.is_unique and table.index.isin(values.index).all():
            return values.reindex(table.index)
    if len(values) == length and _counts_rows(values.index):
        return values
    raise _refusal("rows whose index is not the table's")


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
    from . import _frames

    if log.actions != sorted(log.actions) and _frames.is_text(table, log.roles["action"] or "action"):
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
