"""The parts of an evaluation that stand behind its answer."""

from __future__ import annotations

from typing import Any, Literal

from ._results import Interval, Level, Quantity, Record, Records

Memory = Literal["row", "beliefs", "trends", "recent", "short", "long", "whole", "curved"]


class Difference(Record):
    """A policy's value less the logging policy's, with its interval and what that shows."""

    value: Quantity
    interval: Interval | None
    direction: Literal["better", "worse", "unclear", "same"]


class Threshold(Record):
    """The best verdict that is left when a statistic lies `below` one number, or `above` another."""

    below: float | None
    above: float | None
    level: Level


class Check(Record):
    """One test behind a verdict. Programs should read its `code`, since its `text` may change in any release."""

    code: str
    name: str
    level: Level
    text: str
    statistic: float | None
    thresholds: Records[Threshold]
    withholds_interval: bool


class Details(Record):
    """What an estimator chose, and how well the data supports it. Each reports what has meaning for it."""

    abstraction: dict[str, Any] | None
    memory: Memory | None
    kept: float | None
    epsilon: float | None
    cells: int | None
    singleton_share: float | None
    unvisited_mass: float | None
    coverage: float | None
    guard: float | None
    shrinkage: float | None
    stability: float | None
    clipped: bool


class Plan(Record):
    """What was decided about the log before anything was fitted."""

    estimates_propensities: bool
    estimates_censoring: bool
    by_step: bool
    by_action: bool
    paid_at_the_end: bool
    memory: list[Memory]


class Advice(Record):
    """One thing to change for a firmer answer, and the steps, share or episodes to change it to."""

    remedy: Literal["shorterHorizon", "nearerTarget", "moreEpisodes", "otherLogging"]
    amount: Quantity | None
    text: str


class Rung(Record):
    """One of the estimates that the default blends, with an interval of noise alone; or last, the blend itself."""

    name: str
    memory: Memory | None
    kept: float | None
    value: Quantity | None
    interval: Interval | None
    difference: Difference | None
    coverage: Quantity
    effective_sample_size: float
    chosen: bool


class Benchmark(Record):
    """How much of the reward and of the weights the strongest covariate explains, beyond the others."""

    covariate: str
    of_reward: float
    of_weights: float
    share: float


class BiasBound(Record):
    """How far a difference and its interval could move, under a confounder that explains this `share`."""

    share: float
    value: Interval
    interval: Interval


class Confounding(Record):
    """What a confounder that the log omits could do. Over several steps there is only the `text`."""

    text: str
    robustness_value: Quantity | None
    of_interval: Quantity | None
    benchmark: Benchmark | None
    bounds: Records[BiasBound]


class PerStep(Record):
    """The answer, divided by the mean number of `steps` in an episode."""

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


class RuleMatches(Record):
    """The number of `rows` that each rule decided, and the number left for `otherwise`."""

    rows: list[int]
    otherwise: int


class StepWeights(Record):
    """The products of the ratios at one step."""

    effective_sample_size: float
    mean_weight: Quantity


class UnloggedPlace(Record):
    """An action that the target takes after an observation, and the log never does."""

    observation: str | None
    action: str | None
    probability: float


class Unlogged(Record):
    """The target's `mass` on actions that are never logged, and the largest parts of it."""

    mass: Quantity | None
    places: Records[UnloggedPlace]


class PropensityHistogram(Record):
    """The rows in each of 20 equal bins of one action's probability."""

    action: str
    taken: list[int]
    not_taken: list[int]


class PropensityHistograms(Record):
    """How the logging policy's probabilities are spread."""

    estimated: bool
    actions: Records[PropensityHistogram]


class Diagnostics(Record):
    """The state of the weights of whole histories."""

    effective_sample_size: float | None
    mean_weight: Quantity | None
    by_step: Records[StepWeights]
    effective_events: float
    unlogged: Unlogged
    propensities: PropensityHistograms | None


class ColumnProfile(Record):
    """One column in one hidden state: its `mean`, or its commonest `category`."""

    name: str
    mean: float | None
    score: float | None
    category: str | None
    category_share: float | None


class StateProfile(Record):
    """One hidden state: its `share` of the rows, and each action's mean reward there."""

    name: str
    share: float
    rewards: list[float | None]
    columns: Records[ColumnProfile]


class EpisodeBeliefs(Record):
    """One episode's belief at each step."""

    name: str
    beliefs: list[list[float]]
    actions: list[str]


class BeliefBall(Record):
    """One ball of a cover, with its shares of the log's steps and of the target's."""

    center: list[float]
    logged: float
    target: float


class BeliefCover(Record):
    """A sample of the log's beliefs, and balls that cover them."""

    epsilon: float
    beliefs: list[list[float]]
    balls: Records[BeliefBall]
    coverage: Quantity | None


class HiddenStates(Record):
    """The hidden Markov model that was fitted to the log. Everything in it is an estimate."""

    held_out: list[Quantity]
    states: Records[StateProfile]
    episode: EpisodeBeliefs
    cover: BeliefCover | None
