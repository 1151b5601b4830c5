"""Times the peers on one job, given as JSON. Without a job, prints their versions."""

import json
import os
import platform
import sys
import time

# The libraries read these as they load.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["VECLIB_MAXIMUM_THREADS"] = "1"

import faiss
import numpy
import pandas
import scipy

import covering
import filtering
import logs

# Each loads a job's data, and returns its contenders by name. Only a contender's call is timed.
JOBS = {
    "cover": covering.contenders,
    "filter": filtering.contenders,
    "importance": logs.importance_contenders,
    "csv": logs.csv_contenders,
}


def timed(call):
    started = time.process_time()
    result = call()
    return time.process_time() - started, result


def race(job):
    contenders, to_numbers = JOBS[job["kind"]](job)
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
    libraries = {"NumPy": numpy, "SciPy": scipy, "pandas": pandas, "faiss": faiss}
    versions = (f"{name} {library.__version__}" for name, library in libraries.items())
    print(f"Python {platform.python_version()}", *versions, sep=", ")
