"""The Python half of benches/functions.mjs: `functions`, or `time SECONDS JOB...`."""

import inspect
import json
import math
import os
import sys
import time
import warnings
from functools import partial
from pathlib import Path

# Idle threads spin, which would count as our time.
os.environ.update(OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import numpy as np
import pandas as pd

import beliefcover as bc
from beliefcover._requests import camel_case, snake_case

warnings.simplefilter("ignore", bc.BeliefcoverWarning)


def call_of(job):
    """Reads what a job's call is given, and returns the call."""
    name, options, source = snake_case(job["name"]), job["options"], job.get("source")
    given = {snake_case(field): value for field, value in job["request"].items()}
    if name in ("read_log", "read_parquet_log"):
        return partial(bc.read_log, source, **options)
    if name == "log_from_columns":
        return partial(bc.log_from_columns, pd.DataFrame(job["request"]), **options)
    if "model" in job:
        given["model"] = bc.read_model(job["model"])
    if "log" in job:
        given["log"] = bc.read_log(job["log"], **options)
    if "beliefs" in given:
        given["beliefs"] = np.reshape(given["beliefs"], (-1, given.get("dimension") or len(given["model"].states)))
    if name == "update_belief":
        belief = np.asarray(given.get("beliefs", given.get("belief")))
        steps = (given[field] if belief.ndim == 1 else np.array(given[field]) for field in ("action", "observation"))
        return partial(bc.update_belief, given["model"], belief, *steps)
    if name == "report":
        return partial(bc.report, given["log"], bc.compare(**given))
    if name == "benchmark":
        problem = tuple(given.pop(field) for field in ("model", "behavior", "target"))
        return partial(bc.benchmark, {"scattered": problem}, ["wpdis", "fqe"], progress=False, **given)
    return partial(getattr(bc, name), *given.values(), source) if source else partial(getattr(bc, name), **given)


def least_seconds(path, allowed):
    try:
        call, least, spent = call_of(json.loads(Path(path).read_text())), math.inf, 0
        while spent < allowed:
            started = time.process_time()
            call()
            seconds = time.process_time() - started
            least, spent = min(least, seconds), spent + seconds
    except (TypeError, ValueError) as error:
        return repr(error)
    return least


match sys.argv[1:]:
    case ["functions"]:
        # A setting has no input to grow.
        names = [name for name in bc.__all__ if not name.startswith("set_")]
        public = [camel_case(name) for name in names if inspect.isroutine(getattr(bc, name))]
        # Here `read_log` reads Parquet too.
        print(json.dumps([*public, "readParquetLog"]))
    case ["time", seconds, *paths]:
        print(json.dumps([least_seconds(path, float(seconds)) for path in paths]))
