"""Off-policy evaluation: what a policy is worth, from another policy's log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._logs import Log, handle_of
from ._models import Model, model_handle
from ._requests import Progress, camel_case, request
from ._results import Interval, Quantity, Record, Verdict, frame_of
from ._targets import Target, resolve

if TYPE_CHECKING:
    import pandas

Estimator: TypeAlias = str | Mapping[str, Any]
"""An estimator as in JSON, such as `{"kind": "fqe", "pooled": False}`, or its kind alone."""


def _columns(found: Record) -> dict[str, Any]:
    """The columns of a frame for anything that has a value and an interval. What is withheld is NaN."""
    low, high = found.interval or (float("nan"),) * 2
    return {"value": float("nan" if found.value is None else found.value), "low": low, "high": high}


class Difference(Record):
    """A policy's value less the logging policy's. `direction` is "better", "worse", "unclear" or "same"."""

    value: Quantity
    interval: Interval | None
    direction: str


class Estimate(Record):
    """One estimator's answer. It has no `value` if it is `unavailable`, and no `interval` if that can't be trusted."""

    _classes = {**Record._classes, "difference": Difference}
    estimator: dict[str, Any]
    label: str
    value: Quantity | None
    interval: Interval | None
    noise: Interval | None
    difference: Difference | None
    verdict: Verdict
    checks: list[Record]
    assumption: str | None
    unavailable: str | None
    details: Record


class Evaluation(Record):
    """What a log says of one policy. `value`, `interval`, `verdict` and `difference` are the headline estimate's.

    Attributes:
        headline: The `index` in `estimates` of the one to quote, and `why`. None if no estimate can be trusted.
        behavior_value: The logging policy's own value.
        advice: What would give a firmer answer.
    """

    _classes = {"estimates": Estimate}
    headline: Record | None
    estimates: list[Estimate]
    behavior_value: Quantity
    checks: list[Record]
    diagnostics: Record
    assumptions: list[str]
    advice: list[Record]
    warnings: list[str]

    @property
    def estimate(self) -> Estimate | None:
        """The headline estimate."""
        return self.estimates[self.headline.index] if self.headline else None

    @property
    def value(self) -> Quantity | None:
        """The target's estimated value, or None if the log can't tell."""
        return self.estimate.value if self.estimate else None

    @property
    def interval(self) -> Interval | None:
        """Its 95% interval, or None if that can't be trusted."""
        return self.estimate.interval if self.estimate else None

    @property
    def difference(self) -> Difference | None:
        """How far it lies above the logging policy's value."""
        return Difference(self.headline.difference.to_dict()) if self.headline and self.headline.difference else None

    @property
    def verdict(self) -> Verdict:
        """How far the value can be trusted. Without a headline it is "unsupported", and its `reasons` say why."""
        if self.estimate:
            return self.estimate.verdict
        if self.log_verdict == "unsupported" or not self.estimates:
            return self.log_verdict
        return self.estimates[0].verdict

    @property
    def log_verdict(self) -> Verdict:
        """Whether the log can answer with no assumption about memory. This is JavaScript's `verdict`."""
        return Verdict(self._fields["verdict"])

    def __repr__(self) -> str:
        return f"<Evaluation: value={self.value}, interval={self.interval}, verdict={self.verdict!r}>"

    def to_frame(self) -> pandas.DataFrame:
        """A row for each estimator, with its value, the ends of its interval and its verdict."""
        headline = self.headline and self.headline.index
        rows = [
            {"estimator": found.label, **_columns(found), "verdict": found.verdict.level, "headline": index == headline}
            for index, found in enumerate(self.estimates)
        ]
        return frame_of(rows)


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
    estimate_behavior: bool = False,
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
        seed: Of the resamples and the folds.
        progress: Is called with the fraction done. If it raises, the call stops.
    """
    handle_of(log)
    handle, [policy] = resolve(log, [target])
    if isinstance(estimators, str | Mapping):
        estimators = [estimators]
    fields = request(
        target=policy,
        discount=discount,
        estimators=None if estimators is None else [_estimator(given) for given in estimators],
        horizon=horizon,
        estimate_behavior=estimate_behavior,
        seed=seed,
        **options,
    )
    return Evaluation.warned(_core.evaluate(handle, _model(model), fields, progress))
