"""Times the peers on one job, given as JSON. Without a job, prints their versions."""

import json
import os
import platform
import sys
import time
from importlib.metadata import version
from pkgutil import resolve_name

# The libraries read these as they load.
for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["VECLIB_MAXIMUM_THREADS"] = "1"

import numpy

# Each function loads a job's data, and returns its contenders by name. Only a contender's call is timed.
# A job imports only its own module, since some take seconds to load.
PEERS = {
    "cover": "covering.contenders",
    "filter": "filtering.contenders",
    "update": "filtering.update_contenders",
    "simulate": "ours.built_in_contenders",
    "csv": "logs.csv_contenders",
    "em": "learning.em_contenders",
}
OURS = {"filter": "ours.filter_contenders", "update": "ours.update_contenders", "simulate": "ours.function_contenders"}


def timed(call):
    started = time.process_time()
    result = call()
    return time.process_time() - started, result


def race(job):
    contenders, to_numbers = resolve_name((OURS if job.get("ours") else PEERS)[job["kind"]])(job)
    contenders = {name: contenders[name] for name in job.get("only", contenders)}
    results = []
    for index, (name, call) in enumerate(contenders.items()):
        seconds, answer = timed(call)
        file = os.path.join(job["folder"], f"peer-{index}.f64")
        numpy.asarray(to_numbers(answer), dtype=float).tofile(file)
        results.append({"name": name, "seconds": seconds, "file": file})
    # One that took over twice as long as another can't win, so it is not run again.
    fastest = min(result["seconds"] for result in results)
    for result in results:
        times = [result["seconds"]]
        while min(times) <= 2 * fastest and (
            len(times) < job["repeats"]["runs"] or sum(times) < job["repeats"]["seconds"]
        ):
            times.append(timed(contenders[result["name"]])[0])
        result["seconds"] = min(times)
    return results


if len(sys.argv) > 1:
    print(json.dumps(race(json.loads(sys.argv[1]))))
else:
    libraries = ["NumPy", "SciPy", "pandas", "faiss-cpu", "scikit-learn", "hmmlearn"]
    print(f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in libraries), sep=", ")
