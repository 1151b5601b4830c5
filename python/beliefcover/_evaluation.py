"""Off-policy evaluation: what a policy is worth, from another policy's log."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._errors import BeliefcoverError, warn
from ._findings import Comparison, Evaluation, Finding, Report
from ._logs import Log, handle_of, log_options
from ._models import Model, model_handle
from ._policies import functions_in
from ._requests import Progress, estimator_of, label, request
from ._targets import Target, resolve

Estimator: TypeAlias = str | Mapping[str, Any]
"""An estimator as in JSON, such as `{"kind": "fqe", "pooled": False}`, or its kind alone."""

F = TypeVar("F", bound=Finding)


def _model(model: Model | None) -> _core.Model | None:
    return None if model is None else model_handle(model)


def _with_report(
    kind: type[F],
    result: dict[str, Any],
    fields: dict[str, Any],
    log: Log,
    handle: _core.Log,
    model: Model | None,
    functions: Iterable[object],
) -> F:
    """The report is written at once, so that a result can be shown or sent elsewhere without its log."""
    warn(result["warnings"])
    written = _core.report(handle, _model(model), {"request": fields, "result": result})
    return kind(result, fields, Report(written), has_function=handle is not log._handle or any(functions))


def evaluate(
    log: Log,
    target: Target,
    *,
    discount: float,
    model: Model | None = None,
    estimators: Iterable[Estimator] | None = None,
    horizon: int | None = None,
    estimate_behavior: bool | None = None,
    hidden_states: int | None = None,
    level: float | None = None,
    keep_rows: bool | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Evaluation:
    """Says whether a log can tell a policy's value, and estimates it.

    Args:
        log: The logging policy's episodes.
        target: A policy, as a dict, a `BeliefPolicy` or a `HistoryPolicy`; or a function of the table that the log was
            read from. That returns, for each row, the probabilities of `log.actions`, a dict or DataFrame of them by
            action, or the action to take.
        discount: From 0 to 1.
        model: Turns histories into beliefs.
        estimators: Such as `["wpdis", {"kind": "fqe"}]`. The default is "pooled" and one of each other family.
        horizon: Counts only this many steps of each episode.
        estimate_behavior: Estimates the logging policy's probabilities, in place of any that the log holds.
        hidden_states: The number of states in a hidden Markov model of long episodes. The default is chosen.
        level: The probability with which an interval is meant to hold. The default is 0.95.
        keep_rows: Gives each of the result's `estimates` its `rows`: each row's weight and fitted Q. Where the
            default estimate is a blend, they are those of its rung with λ = 0.
        seed: Of the folds and the fits.
        progress: Is called with the fraction done. If it raises, the call stops.
    """
    handle, policy = resolve(log, handle_of(log), target)
    if isinstance(estimators, str | Mapping):
        estimators = [estimators]
    fields = request(
        target=policy,
        discount=discount,
        estimators=None if estimators is None else [estimator_of(given) for given in estimators],
        horizon=horizon,
        estimate_behavior=estimate_behavior,
        hidden_states=hidden_states,
        level=level,
        keep_rows=keep_rows,
        seed=seed,
        **options,
    )
    functions = functions_in(policy)
    result = _core.evaluate(handle, _model(model), fields, functions, progress)
    return _with_report(Evaluation, result, fields, log, handle, model, functions)


def compare(
    log: Log,
    targets: Mapping[Any, Target] | None = None,
    *,
    discount: float,
    model: Model | None = None,
    estimator: Estimator | None = None,
    horizon: int | None = None,
    estimate_behavior: bool | None = None,
    hidden_states: int | None = None,
    level: float | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Estimates the value of several policies, and says which can't be ruled out as the best.

    Args:
        targets: Each policy or function of the table, under its name. The default is each action, taken always.
        estimator: The one to use for every target. The default is "pooled".

    The other arguments are `evaluate`'s.
    """
    if isinstance(targets, Mapping) and not targets:
        raise BeliefcoverError("targets is empty. Give some, or leave it out to compare the log's actions.")
    handle, policies, targets = handle_of(log), {}, {} if targets is None else targets
    if not isinstance(targets, Mapping):
        raise BeliefcoverError(f"targets is a {type(targets).__name__}. Give a dict, with each target under a name.")
    for key, target in targets.items():
        if (name := label(key)) in policies:
            raise BeliefcoverError(f'Two targets are named "{name}". Rename one.')
        try:
            handle, policies[name] = resolve(log, handle, target)
        except BeliefcoverError as error:
            raise BeliefcoverError(f'"{name}": {error}', error.code) from None
    fields = request(
        targets=policies,
        discount=discount,
        estimator=estimator_of(estimator),
        horizon=horizon,
        estimate_behavior=estimate_behavior,
        hidden_states=hidden_states,
        level=level,
        seed=seed,
        **options,
    )
    functions = functions_in(*policies.values())
    result = _core.compare(handle, _model(model), fields, functions, progress)
    return _with_report(Comparison, result, fields, log, handle, model, functions)


def report(
    log: Log,
    result: Evaluation | Comparison,
    *,
    model: Model | None = None,
    title: str | None = None,
    file: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    split: Mapping[str, Any] | None = None,
) -> Report:
    """Writes up a result for a colleague. It estimates nothing.

    Args:
        log, model: Those that `evaluate` or `compare` was given.
        result: What it returned.
        title: The page's heading.
        file: The file that the log was read from. With it, the report holds a study that repeats the result.
        options: The keyword arguments that `read_log` was given. The default is the log's roles.
        split: Which part of that file the log is, such as `{"seed": 1, "part": "heldOut"}`.
    """
    if not isinstance(result, Finding):
        raise BeliefcoverError(f"result is a {type(result).__name__}. Give what evaluate or compare returned.")
    if file is not None and result._has_function:
        raise BeliefcoverError("A study can't repeat a target that is a function. Leave out file.")
    fields = request(
        title=title,
        file=None if file is None else os.path.basename(file),
        options=None if options is None else log_options(**options),
        split=split,
    )
    given = {**fields, "request": result._request, "result": result._fields}
    return Report(_core.report(handle_of(log), _model(model), given))
