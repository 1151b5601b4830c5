import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

os.environ["MPLBACKEND"] = "agg"

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/samples"
UNIFORM = {"kind": "uniform"}
PROMPT_ROLES = {"episode": "user", "covariates": ["mood"], "available": "free", "treatmentProbability": 0.6}


def in_javascript(script, host="node"):
    """What a script returns, run on the npm package's exports as `api`, in "node" or a "browser"."""
    command = ["node", ROOT / "python/tests/javascript.mjs", host]
    return json.loads(subprocess.run(command, input=script.encode(), stdout=subprocess.PIPE, check=True).stdout)


def as_json(result):
    return json.loads(json.dumps(result.to_dict(), default=np.ndarray.tolist))


@pytest.fixture
def trial():
    """A randomised trial of one step, in which treating helps from the age of 50."""
    rng, rows = np.random.default_rng(3), 600
    age, treated = rng.integers(20, 80, rows), rng.integers(2, size=rows)
    reward = treated * np.where(age >= 50, 1.0, -1.0) + rng.normal(0, 0.5, rows)
    return pd.DataFrame({"age": age, "action": treated, "reward": reward, "propensity": 0.5})


@pytest.fixture
def prompts():
    """A micro-randomised trial of 40 people for 25 steps. A prompt adds 1 to its own step's reward only."""
    rng, rows = np.random.default_rng(4), np.arange(1000)
    mood, free = rng.normal(size=1000).round(3), rng.random(1000) < 0.8
    sent = (free & (rng.random(1000) < 0.6)).astype(int)
    reward = (mood + sent + rng.normal(0, 0.5, 1000)).round(3)
    table = {"user": rows // 25, "step": rows % 25, "mood": mood, "free": free, "action": sent, "reward": reward}
    return pd.DataFrame(table)
