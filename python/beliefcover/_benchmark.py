"""Estimators against the truth, on the same simulated logs. The core does each run, and this shares them out."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _core
from ._beliefs import value
from ._errors import BeliefcoverError, warn
from ._logs import Log
from ._models import Model, model_handle
from ._policies import functions_in
from ._requests import Policy, Progress, estimator_of, plain, request
from ._results import Quantity

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Problem(NamedTuple):
    """What an estimator of your own is told in a benchmark, beside the log."""

    model: Model
    behavior: Policy
    target: Policy
    horizon: int
    discount: float


Method: TypeAlias = str | Mapping[str, Any] | Callable[[Log, Problem], Any]
INTERVAL_COLUMNS = ["intervals", "held", "width"]


@dataclass(frozen=True)
class Run:
    """One estimator's answer on one log. Without a `value`, `unavailable` says why."""

    problem: str
    estimator: str
    episodes: int
    run: int
    value: float | None
    interval: Sequence[float] | None
    unavailable: str | None
    seconds: float = field(compare=False)


@dataclass(frozen=True, repr=False)
class Benchmark:
    """What `benchmark` found. Two are equal if all but their timings are.

    Attributes:
        truths: Each problem's true value, with its precision.
        runs: Every answer.
    """

    truths: dict[str, Quantity]
    runs: list[Run]

    def _rows(self) -> list[dict[str, Any]]:
        groups: dict[tuple[str, str, int], list[Run]] = {}
        for run in self.runs:
            groups.setdefault((run.problem, run.estimator, run.episodes), []).append(run)
        rows = []
        for (problem, estimator, episodes), runs in groups.items():
            truth = self.truths[problem]
            found = _core.accuracy({"answers": [asdict(run) for run in runs], "truth": float(truth)})
            rows.append(
                {"problem": problem, "estimator": estimator, "episodes": episodes}
                | {name: math.nan if number is None else number for name, number in found.items()}
                | {"seconds": sum(run.seconds for run in runs) / len(runs)}
                | {"truth": float(truth), "truth_standard_error": truth.standard_error or 0.0}
            )
        return rows

    def to_frame(self, *, by_run: bool = False) -> pandas.DataFrame:
        """A row for each problem, estimator and number of episodes; or with `by_run`, for each answer.

        `rmse` and `bias` are over the runs that were `answered`, and `seconds` is the mean for one log. If there are
        `intervals`, `held` is the share of them that hold the truth, and `width` is their mean width.
        """
        import pandas

        if by_run:
            return pandas.DataFrame([asdict(run) | {"truth": float(self.truths[run.problem])} for run in self.runs])
        frame = pandas.DataFrame(self._rows())
        return frame if frame["intervals"].any() else frame.drop(columns=INTERVAL_COLUMNS)

    def plot(self) -> Figure:
        """The error against the episodes, with two standard errors either way, in a panel for each problem."""
        try:
            from matplotlib import pyplot
        except ImportError as error:
            raise ImportError('plot needs Matplotlib. Install it, or "beliefcover[plot]".') from error
        rows, count = self._rows(), len(self.truths)
        columns = min(count, 3)
        lines = math.ceil(count / columns)
        figure: Figure = pyplot.figure(figsize=(2 + 3.6 * columns, 3.4 * lines), layout="constrained")
        for index, problem in enumerate(self.truths):
            axes, here = figure.add_subplot(lines, columns, index + 1), [r for r in rows if r["problem"] == problem]
            curves: dict[str, Any] = {}
            for number, estimator in enumerate(dict.fromkeys(row["estimator"] for row in here)):
                curve = sorted((row for row in here if row["estimator"] == estimator), key=lambda row: row["episodes"])
                x, y, noise = ([row[name] for row in curve] for name in ["episodes", "rmse", "rmse_standard_error"])
                style = "osD^vPX"[number % 7] + "-"
                curves[estimator] = axes.errorbar(x, y, [2 * each for each in noise], fmt=style, label=estimator)
            # An error of 0 has no place on a log axis.
            scale = "linear" if any(row["rmse"] == 0 for row in here) else "log"
            axes.set(xscale="log", yscale=scale, title=problem, xlabel="Episodes", ylabel="Root mean square error")
            axes.set_xticks(x, [f"{episodes:,}" for episodes in x])
            axes.set_xticks([], minor=True)
        figure.legend(list(curves.values()), list(curves), loc="outside right upper", frameon=False)
        return figure

    def __repr__(self) -> str:
        return f"<Benchmark: {len(self.runs)} answers on {', '.join(self.truths)}>"


def _own_answer(name: str, returned: Any) -> dict[str, Any]:
    try:
        estimate, interval = returned if isinstance(returned, tuple) else (returned, None)
        estimate = math.nan if estimate is None else float(estimate)
        if interval is not None:
            low, high = map(float, interval)
            interval = [low, high] if math.isfinite(high - low) else None
    except (TypeError, ValueError) as error:
        remedy = "Return a number, or (number, (low, high))."
        raise BeliefcoverError(f'The estimator "{name}" returned a {type(returned).__name__}. {remedy}') from error
    if math.isfinite(estimate):
        return {"value": estimate, "interval": interval, "unavailable": None}
    return {"value": None, "interval": None, "unavailable": f"It returned {estimate}."}


def _run(
    name: str, problem: Problem, methods: dict[str, Method], simulation: dict[str, Any], run: int, intervals: bool
) -> list[Run]:
    model, behavior, target, horizon, discount = problem
    fields = request(
        simulation=request(policy=behavior, horizon=horizon, **simulation),
        run=run,
        estimators=[estimator_of(method) for method in methods.values() if not callable(method)],
    )
    handle, runs = _core.benchmark_log(model_handle(model), fields, functions_in(behavior)), []
    for label, method in methods.items():
        start = time.perf_counter()
        if callable(method):
            answer = _own_answer(label, method(Log(handle), problem))
        else:
            fields = request(target=target, discount=discount, estimator=estimator_of(method), intervals=intervals)
            answer = _core.benchmark_estimate(model_handle(model), handle, fields, functions_in(target))
        runs.append(Run(name, label, handle.episodes, run, **answer, seconds=time.perf_counter() - start))
    return runs


def _results(tasks: list[Callable[[], Any]], executor: Executor | None) -> Generator[Any, None, None]:
    if executor is None:
        yield from (task() for task in tasks)
        return
    futures = [executor.submit(task) for task in tasks]
    try:
        yield from (future.result() for future in futures)
    finally:
        for future in futures:
            future.cancel()


def _counter() -> Progress:
    """Writes a line to stderr once a second has passed, and keeps it up to date."""
    due, is_shown = time.monotonic() + 1, False

    def show(done: float) -> None:
        nonlocal due, is_shown
        if time.monotonic() >= due or (is_shown and done == 1):
            print(f"\rBenchmark: {done:.0%}", end="\n" if done == 1 else "", file=sys.stderr, flush=True)
            due, is_shown = time.monotonic() + 1, True

    return show


def _problem(name: str, given: Any, horizon: int, discount: float | None) -> Problem:
    if not (isinstance(given, tuple | list) and len(given) == 3):
        raise BeliefcoverError(f'The problem "{name}" is a {type(given).__name__}. Give (model, behavior, target).')
    own = model_handle(given[0]).discount
    return Problem(given[0], given[1], given[2], plain(horizon, "horizon"), own if discount is None else discount)


def benchmark(
    problems: Mapping[str, tuple[Model, Policy, Policy]],
    estimators: Mapping[str, Method] | Iterable[str],
    *,
    episodes: int | Iterable[int],
    horizon: int,
    runs: int = 20,
    discount: float | None = None,
    seed: int | None = None,
    intervals: bool = False,
    double_sample: bool = False,
    keep_states: bool = False,
    executor: Executor | None = None,
    progress: Progress | bool = True,
) -> Benchmark:
    """Runs estimators on the same simulated logs, and measures them against the true value.

    Args:
        problems: Each preset or `(model, behavior, target)`, under its name.
        estimators: Under its name, each estimator as `evaluate` takes it, or a function `(log, problem)` of your own.
            That returns its estimate, or `(estimate, (low, high))`, or None if it has none. `problem` has the `model`,
            `behavior`, `target`, `horizon` and `discount`.
        episodes: The sizes of the logs.
        runs: The number of logs of each size.
        discount: In place of each model's own.
        intervals: Gives the built-in estimators their checks and intervals too, which takes longer.
        double_sample, keep_states: As in `simulate`, for your own estimators.
        executor: Spreads the runs, and changes no number. Dask's is `client.get_executor()`.
        progress: Is called with the fraction done. True shows it on stderr, and False hides it.
    """
    if not (isinstance(problems, Mapping) and problems):
        raise BeliefcoverError('problems is no dict of problems. Give one such as {"wear": preset("wear")}.')
    names = [estimators] if isinstance(estimators, str) else list(estimators)
    if not (names and all(isinstance(name, str) for name in names)):
        raise BeliefcoverError('estimators needs a name for each. Give a dict such as {"mine": function, "IS": "is"}.')
    methods: dict[str, Method] = dict(estimators if isinstance(estimators, Mapping) else zip(names, names))
    sizes = list(dict.fromkeys(episodes)) if isinstance(episodes, Iterable) else [episodes]
    if not sizes or not isinstance(runs := plain(runs, "runs"), int) or runs < 1:
        raise BeliefcoverError("There is nothing to run. Give some episodes, and a whole number of runs from 1.")
    cases = {str(name): _problem(name, given, horizon, discount) for name, given in problems.items()}
    shared = {"seed": seed, "double_sample": double_sample, "keep_states": keep_states}
    tasks: list[Callable[[], Any]] = [
        partial(value, case.model, case.target, horizon=horizon, discount=case.discount, seed=seed)
        for case in cases.values()
    ]
    # Every case has its first run before any has its second, so that a fault shows early.
    for run, name, size in product(range(runs), cases, sizes):
        tasks.append(partial(_run, name, cases[name], methods, {"episodes": size, **shared}, run, intervals))
    report, found = _counter() if progress is True else progress, []
    with closing(_results(tasks, executor)) as results:
        for result in results:
            found.append(result)
            if report:
                report(len(found) / len(tasks))
    answers = [answer for result in found[len(cases) :] for answer in result]
    silent = {(run.estimator, run.problem): run.unavailable for run in answers if run.value is None}
    warn(
        f'"{one}" gave no value on some logs of "{on}", which its error leaves out. {why}'
        for (one, on), why in silent.items()
    )
    return Benchmark(dict(zip(cases, found)), answers)
