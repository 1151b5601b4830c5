"""Off-policy evaluation: what a policy is worth, from another policy's log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _core
from ._errors import BeliefcoverError
from ._findings import Comparison, Evaluation
from ._logs import Log, handle_of
from ._models import Model, model_handle
from ._requests import Progress, camel_case, label, request
from ._targets import Target, resolve

Estimator: TypeAlias = str | Mapping[str, Any]
"""An estimator as in JSON, such as `{"kind": "fqe", "pooled": False}`, or its kind alone."""


def _estimator(given: Estimator | None) -> Any:
    return {"kind": camel_case(given)} if isinstance(given, str) else given


def _model(model: Model | None) -> _core.Model | None:
    return None if model is None else model_handle(model)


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
    seed: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Evaluation:
    """Says whether a log can tell a policy's value, and estimates it.

    Args:
        log: The logging policy's episodes.
        target: A policy, as a dict; or a function of the table that the log was read from. That returns, for each row,
            the probabilities of `log.actions`, a dict or DataFrame of them by action, or the action to take.
        discount: From 0 to 1.
        model: Turns histories into beliefs.
        estimators: Such as `["wpdis", {"kind": "fqe"}]`. The default is every one that suits the log.
        horizon: Counts only this many steps of each episode.
        estimate_behavior: Estimates the logging policy's probabilities, in place of any that the log holds.
        hidden_states: The number of states in a hidden Markov model of long episodes. The default is chosen.
        seed: Of the resamples and the folds.
        progress: Is called with the fraction done. If it raises, the call stops.
    """
    handle, policy = resolve(log, handle_of(log), target)
    if isinstance(estimators, str | Mapping):
        estimators = [estimators]
    fields = request(
        target=policy,
        discount=discount,
        estimators=None if estimators is None else [_estimator(given) for given in estimators],
        horizon=horizon,
        estimate_behavior=estimate_behavior,
        hidden_states=hidden_states,
        seed=seed,
        **options,
    )
    return Evaluation.warned(_core.evaluate(handle, _model(model), fields, progress))


def compare(
    log: Log,
    targets: Mapping[Any, Target],
    *,
    discount: float,
    model: Model | None = None,
    estimator: Estimator | None = None,
    horizon: int | None = None,
    estimate_behavior: bool | None = None,
    hidden_states: int | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Estimates the value of several policies, and says which can't be ruled out as the best.

    Args:
        targets: Each policy or function of the table, under its name.
        estimator: The one to use for every target. The default is the first that gives them all an interval.

    The other arguments are `evaluate`'s.
    """
    handle, policies = handle_of(log), {}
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
        estimator=_estimator(estimator),
        horizon=horizon,
        estimate_behavior=estimate_behavior,
        hidden_states=hidden_states,
        seed=seed,
        **options,
    )
    return Comparison.warned(_core.compare(handle, _model(model), fields, list(policies), progress))
