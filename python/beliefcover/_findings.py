"""The results of `evaluate` and `compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from ._results import Interval, Level, Quantity, Record, Records, Verdict

if TYPE_CHECKING:
    import pandas

_COLUMNS = ["value", "low", "high", "verdict", "difference", "difference_low", "difference_high", "direction"]


class Difference(Record):
    """A policy's value less the logging policy's, with its 95% interval and what that shows."""

    value: Quantity
    interval: Interval | None
    direction: Literal["better", "worse", "unclear", "same"]


class Check(Record):
    """One test behind a verdict. Its `code` stays the same from one release to the next, and its `text` may not."""

    code: str
    name: str
    level: Level
    text: str
    figure: float | None
    thresholds: Records[Record]
    withholds_interval: bool


class Judged(Record):
    """A value, with how far it can be trusted. There is no `interval` if that can't be."""

    _classes = {**Record._classes, "difference": Difference, "checks": Check}
    value: Quantity | None
    interval: Interval | None
    difference: Difference | None
    verdict: Verdict
    checks: Records[Check]
    assumption: str | None


class Estimate(Judged):
    """One estimator's answer. It has no `value` if it is `unavailable`, and no `interval` if that can't be trusted."""

    estimator: dict[str, Any]
    label: str
    noise: Interval | None
    unavailable: str | None
    details: Record


class Headline(Record):
    """The `index` in `estimates` of the one to quote, and `why`."""

    _classes = {"difference": Difference}
    index: int
    why: str
    difference: Difference | None


class Rung(Record):
    """The difference from the logging policy, if effects last as `lasts` says. Its interval allows for no bias."""

    _classes = {"difference": Difference}
    index: int
    name: str
    lasts: str
    difference: Difference


class PerStep(Record):
    """The headline, divided by the mean number of `steps` in an episode."""

    _classes = {"difference": Difference}
    steps: float
    value: Quantity
    interval: Interval | None
    behavior_value: Quantity
    difference: Difference | None


class ImmediateEffect(Record):
    """What `action` adds to its own step's reward, `versus` the other, over the `rows` where both could be taken."""

    action: str
    versus: str
    value: Quantity
    interval: Interval | None
    rows: int


class Report(Record):
    """A result as a whole page of `html`, with no script and no outside request, and as a `summary` in plain text."""

    html: str
    summary: str

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return self.html


class Finding(Record):
    """What an evaluation and a comparison share. A notebook shows its report, and `print` gives the summary.

    Attributes:
        behavior_value: The logging policy's own value.
        assumptions: What every estimate assumes.
        advice: What would give a firmer answer.
    """

    behavior_value: Quantity
    assumptions: list[str]
    advice: Records[Record]
    warnings: list[str]

    def __init__(self, fields: dict[str, Any], request: dict[str, Any], report: Report, has_function: bool) -> None:
        super().__init__(fields)
        self._request = request
        self._report = report
        self._has_function = has_function

    def __str__(self) -> str:
        return self._report.summary

    def _repr_html_(self) -> str:
        return self._report.html


class Evaluation(Finding):
    """What a log says of one policy. `value`, `interval`, `verdict` and `difference` are the headline estimate's.

    Attributes:
        headline: None if no estimate can be trusted.
        checks, diagnostics: The tests and the figures behind `log_verdict`.
        rules: The number of `rows` that each rule matched, and the number left for `otherwise`.
        ladder: On long episodes, how the answer moves as effects are allowed to last longer.
        per_step: If episodes are few and long.
        immediate_effect: For two actions and long episodes.
        hidden_states: The model behind the beliefs, if one was fitted.
    """

    _classes = {
        "headline": Headline,
        "estimates": Estimate,
        "checks": Check,
        "ladder": Rung,
        "per_step": PerStep,
        "immediate_effect": ImmediateEffect,
    }
    headline: Headline | None
    estimates: Records[Estimate]
    checks: Records[Check]
    diagnostics: Record
    rules: Record | None
    ladder: Records[Rung]
    per_step: PerStep | None
    immediate_effect: ImmediateEffect | None
    hidden_states: Record | None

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
        return self.headline.difference if self.headline else None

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
        """A row for each estimator: its value, interval and verdict, and its difference from the logging policy."""
        frame = self.estimates.to_frame().reindex(columns=["label", *_COLUMNS]).rename(columns={"label": "estimator"})
        return frame.assign(headline=frame.index == (self.headline.index if self.headline else -1))


class ComparedTarget(Judged):
    """One target's estimate. Its `interval` is for it alone: to set two targets side by side, use their contrast."""

    name: str


class Contrast(Record):
    """The value of the `first` target less that of the `second`. With probability 95%, all the intervals hold."""

    first: str
    second: str
    value: Quantity | None
    interval: Interval | None


class Comparison(Finding):
    """Which of several policies is best, and whether the log can tell.

    Attributes:
        estimator, label, why: The one estimator that was used for all the targets, its name, and the reason.
        targets: In the order given.
        contrasts: One for each pair. `contrasts.to_frame()` is their table.
        best: The targets that no other is shown to beat. One that has no interval is always among them.
    """

    _classes = {**Record._classes, "targets": ComparedTarget, "contrasts": Contrast}
    estimator: dict[str, Any]
    label: str
    why: str
    targets: Records[ComparedTarget]
    contrasts: Records[Contrast]
    best: list[str]

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.targets)} targets by {self.label}: best={self.best}>"

    def to_frame(self) -> pandas.DataFrame:
        """A row for each target: its value, interval and verdict, and its difference from the logging policy."""
        frame = self.targets.to_frame().set_index("name").rename_axis("target")[_COLUMNS]
        return frame.assign(best=frame.index.isin(self.best))
