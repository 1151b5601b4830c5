"""The results of `evaluate` and `compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._evidence import (
    Advice,
    Check,
    Confounding,
    Details,
    Diagnostics,
    Difference,
    HiddenStates,
    ImmediateEffect,
    PerStep,
    Plan,
    RuleMatches,
    Rung,
)
from ._results import Interval, Quantity, Record, Records, Verdict

if TYPE_CHECKING:
    import pandas

_COLUMNS = ["value", "low", "high", "verdict", "difference", "difference_low", "difference_high", "direction"]


class Judged(Record):
    """A value, with how far it can be trusted. There is no `interval` if that can't be."""

    value: Quantity | None
    interval: Interval | None
    difference: Difference | None
    verdict: Verdict
    checks: Records[Check]
    assumption: str | None


class Rows(Record):
    """What an estimator made of each row that was evaluated, in the log's order. What it has no use for is None.

    Attributes:
        episode, step: Indices from 0.
        weight: What multiplies the row's discounted reward, or with fitted values its error r + γV′ − Q, in the mean
            over episodes.
        fitted_q, fitted_v: Q of the logged action, and the mean of Q under the target. FDVF has only `fitted_v`: its
            value function, at the row's memory and future.
    """

    episode: NDArray[np.int64]
    step: NDArray[np.int64]
    weight: NDArray[np.float64] | None
    fitted_q: NDArray[np.float64] | None
    fitted_v: NDArray[np.float64] | None

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__({name: None if column is None else np.array(column) for name, column in fields.items()})

    def to_frame(self) -> pandas.DataFrame:
        """What the estimator has no use for is NaN."""
        import pandas

        columns = {name: getattr(self, name) for name in ["episode", "step", "weight", "fitted_q", "fitted_v"]}
        return pandas.DataFrame({name: np.nan if column is None else column for name, column in columns.items()})


class Estimate(Judged):
    """One estimator's answer. It has no `value` if it is `unavailable`, and no `interval` if that can't be trusted."""

    estimator: dict[str, Any]
    label: str
    name: str
    setting: str | None
    needs: list[str]
    noise: Interval | None
    unavailable: str | None
    details: Details
    rows: Rows | None


class Headline(Record):
    """The `index` in `estimates` of the one to quote, and `why`."""

    index: int
    why: str
    difference: Difference | None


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
        verdict: How far the answer can be trusted, with its `reasons`.
        conclusion, trust: The answer, and what the verdict means, in words.
        level: The probability with which an interval is meant to hold.
        sensitivity: With estimated propensities and one step, the robustness value. `confounding` says more.
        behavior_value: The logging policy's own value.
        assumptions: What every estimate assumes.
        advice: What would give a firmer answer.
    """

    verdict: Verdict
    conclusion: str
    trust: str
    level: float
    sensitivity: Quantity | None
    confounding: Confounding | None
    behavior_value: Quantity
    plan: Plan
    assumptions: list[str]
    advice: Records[Advice]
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
    """What a log says of one policy.

    Attributes:
        value, interval: The policy's value. Both are None if the log can't tell.
        difference: How far it lies above the logging policy's value.
        log_verdict: Whether the log can answer with no assumption about memory.
        checks, diagnostics: The tests and the figures behind `log_verdict`.
        headline: Which of the `estimates` is the answer.
        ladder: The estimates that the default blends, from the most assumed to the least, if there was a need to pool.
        per_step: If episodes are few and long.
        immediate_effect: For two actions and long episodes.
        hidden_states: The model behind the beliefs, if one was fitted.
    """

    value: Quantity | None
    interval: Interval | None
    difference: Difference | None
    log_verdict: Verdict
    headline: Headline | None
    estimates: Records[Estimate]
    checks: Records[Check]
    diagnostics: Diagnostics
    rules: RuleMatches | None
    ladder: Records[Rung]
    per_step: PerStep | None
    immediate_effect: ImmediateEffect | None
    hidden_states: HiddenStates | None

    @property
    def estimate(self) -> Estimate | None:
        """The headline estimate."""
        return self.estimates[self.headline.index] if self.headline else None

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
    """The value of the `first` target less that of the `second`. All the intervals are meant to hold at once."""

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
