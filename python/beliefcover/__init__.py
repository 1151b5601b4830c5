"""Off-policy evaluation from logs, with belief updates and covers of belief space for POMDPs.

    log = beliefcover.read_log(frame, columns={"covariates": ["age"]})
    result = beliefcover.evaluate(log, target=policy, discount=1)
    result.value, result.interval, result.verdict

Every number comes from the Rust core that also serves the page and Node, so a seed gives the same bits in all three.
"""

from ._beliefs import (
    cover,
    coverage,
    guarantees,
    logged_beliefs,
    reachable_beliefs,
    simulate,
    solve,
    update_belief,
    value,
)
from ._benchmark import Benchmark, benchmark
from ._calls import guard_the_core as _guard_the_core
from ._calls import set_threads
from ._core import VERSION as __version__
from ._errors import BeliefcoverError, BeliefcoverWarning
from ._evaluation import compare, evaluate, report
from ._findings import Comparison, Estimate, Evaluation, Report
from ._logs import Log, log_from_columns, read_log, split_log, write_log
from ._models import Model, fit_model, preset, read_model, read_policy, write_model, write_policy
from ._policies import BeliefPolicy, HistoryPolicy
from ._research import action_probabilities, covering_numbers, forgetting, q_values
from ._results import Quantity, Verdict

_guard_the_core()

__all__ = [
    "BeliefPolicy",
    "BeliefcoverError",
    "BeliefcoverWarning",
    "Benchmark",
    "Comparison",
    "Estimate",
    "Evaluation",
    "HistoryPolicy",
    "Log",
    "Model",
    "Quantity",
    "Report",
    "Verdict",
    "__version__",
    "action_probabilities",
    "benchmark",
    "compare",
    "cover",
    "coverage",
    "covering_numbers",
    "evaluate",
    "fit_model",
    "forgetting",
    "guarantees",
    "log_from_columns",
    "logged_beliefs",
    "preset",
    "q_values",
    "reachable_beliefs",
    "read_log",
    "read_model",
    "read_policy",
    "report",
    "set_threads",
    "simulate",
    "solve",
    "split_log",
    "update_belief",
    "value",
    "write_log",
    "write_model",
    "write_policy",
]
