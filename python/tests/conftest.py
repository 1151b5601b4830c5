import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/samples"
UNIFORM = {"kind": "uniform"}


def in_node(script):
    """What a script returns, run on the npm package's exports as `api`."""
    program = f"""
        import {{ readFileSync }} from "node:fs";
        import init, * as api from "beliefcover";
        await init();
        const result = await (async () => {{ {script} }})();
        console.log(JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value)));
    """
    command = ["node", "--input-type=module", "--eval", program]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def as_json(result):
    return json.loads(json.dumps(result.to_dict(), default=np.ndarray.tolist))


@pytest.fixture
def trial():
    """A randomised trial of one step, in which treating helps from the age of 50."""
    rng, rows = np.random.default_rng(3), 600
    age, treated = rng.integers(20, 80, rows), rng.integers(2, size=rows)
    reward = treated * np.where(age >= 50, 1.0, -1.0) + rng.normal(0, 0.5, rows)
    return pd.DataFrame({"age": age, "action": treated, "reward": reward, "propensity": 0.5})
