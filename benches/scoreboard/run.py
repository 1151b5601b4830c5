"""Scores the default `compare` against the best peer on each problem, and prints a table as JSON.

docs/evidence.md gives the method.
"""

import argparse
import json
import os
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import numpy as np

import beliefcover as bc
from peers import PEERS, Panel
from problem import covariates

# What a run with no interval scores, and the number of steps from which an episode is long.
SILENCE, LONG = 3, 7


def ours(frame, problem):
    names = covariates(frame)
    log = bc.read_log(frame, columns={"covariates": names} if names else {})
    contrast = bc.compare(log, dict(zip(("first", "second"), problem.targets)), discount=1).contrasts[0]
    return contrast.value, contrast.interval


def run(peer, problem, seed):
    """[truth, estimate, low, high, CPU seconds], with NaN where there is no answer."""
    frame, truth = problem.draw(seed)
    start = time.process_time()
    value, interval = PEERS[peer](Panel(frame, problem)) if peer else ours(frame, problem)
    seconds = time.process_time() - start
    return [
        float(number) for number in (truth, np.nan if value is None else value, *(interval or [np.nan] * 2), seconds)
    ]


def measure(runs):
    truth, estimate, low, high, seconds = np.array(runs).T
    return {
        "scores": high - low + 40 * np.maximum(0, np.maximum(low - truth, truth - high)),
        "rmse": np.nanmean((estimate - truth) ** 2) ** 0.5,
        "held": ((low <= truth) & (truth <= high)).sum(),
        "seconds": seconds.mean(),
    }


def judge(problem, seeds, kept):
    """The best peer; and our score, RMSE, intervals held and given, runs and time."""
    peers = {}
    for peer in PEERS:
        runs = kept.setdefault(f"{problem.name}/{peer}", {})
        runs.update({str(seed): run(peer, problem, seed) for seed in seeds if str(seed) not in runs})
        peers[peer] = measure([runs[str(seed)] for seed in seeds])
    best = min(peers, key=lambda peer: peers[peer]["scores"].mean())
    found = measure([run(None, problem, seed) for seed in seeds])
    score = np.nan_to_num(found["scores"] / peers[best]["scores"].mean(), nan=SILENCE).mean()
    rmse = found["rmse"] / min(peer["rmse"] for peer in peers.values())
    # The peer is timed afresh, so that the ratio is from one run.
    cost = found["seconds"] / run("dr-trees", problem, seeds[0])[-1]
    return best, [score, rmse, found["held"], np.isfinite(found["scores"]).sum(), len(seeds), cost]


def cells(figures):
    """Geometric means of the ratios, and sums of the counts."""
    ratios, counts = np.exp(np.log(figures[:, [0, 1, 5]]).mean(0)), figures[:, 2:5].sum(0)
    score, rmse, cost = (f"{ratio:.2f}" for ratio in ratios)
    return [score, rmse, *map(int, counts), cost]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the problems whose names hold one of these")
    parser.add_argument("--set", default="problems", choices=["problems", "practice", "held_out", "drawn"])
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 20], metavar=("FIRST", "LAST"))
    parser.add_argument("--peers", type=Path, required=True, help="a JSON file that keeps the peers' runs")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    kept = json.loads(given.peers.read_text()) if given.peers.exists() else {}
    problems = import_module(given.set).PROBLEMS
    problems = [one for one in problems if not given.names or any(name in one.name for name in given.names)]
    rows, figures = [], []
    for problem in problems:
        seeds = range(given.seeds[0], given.seeds[1] + 1)[: getattr(problem, "files", None)]
        best, found = judge(problem, seeds, kept)
        given.peers.write_text(json.dumps(kept))
        figures.append(found)
        rows.append([problem.name, f"`{best}`", *cells(np.array([found]))])
        print(*rows[-1], file=sys.stderr)
    is_long = np.array([problem.horizon >= LONG for problem in problems])
    for name, among in [("Short episodes", ~is_long), ("Long episodes", is_long), ("All", is_long | True)]:
        if among.any():
            rows.append([f"**{name}**", "", *cells(np.array(figures)[among])])
    print(json.dumps({"set": given.set, "rows": rows}))


if __name__ == "__main__":
    main()
