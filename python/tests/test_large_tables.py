"""Columns that have no role are not converted, and limits are checked before anything is loaded."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import in_javascript

import beliefcover as bc

pytestmark = pytest.mark.filterwarnings("ignore::beliefcover.BeliefcoverWarning")

ROWS = 600
EVEN = {"behavior_probability": 0.5}


def parquet(table, folder):
    pq.write_table(table, folder / "log.parquet")
    return folder / "log.parquet"


FORMS = {
    "arrow": lambda table, _: table,
    "pandas": lambda table, _: table.to_pandas(),
    "polars": lambda table, _: pl.from_arrow(table),
    "parquet": parquet,
}


def study():
    random = np.random.default_rng(1)
    prompt = random.integers(2, size=ROWS)
    action = (random.random(ROWS) < 0.2 + 0.6 * prompt).astype(int)
    return pa.table(
        {
            "action": action,
            "reward": 2 * prompt + random.normal(size=ROWS),
            "embedding": pa.FixedSizeListArray.from_arrays(random.random(ROWS * 64, np.float32), 64),
            "essay": [f"{row} {'word ' * 60}" for row in range(ROWS)],
            "prompt": pa.DictionaryArray.from_arrays(prompt.astype("int32"), ["a" * 2000, "b" * 2000]),
        }
    )


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_bulky_column_is_read_only_if_it_has_a_role_or_may_be_a_covariate(form, tmp_path):
    source = form(study(), tmp_path)
    log = bc.read_log(source, EVEN)
    assert log.columns == []
    for name in ["embedding", "essay"]:
        with pytest.raises(bc.BeliefcoverError, match="was not kept"):
            bc.evaluate(log, {"kind": "column", "name": name}, discount=1)
    assert bc.read_log(source, {**EVEN, "covariates": ["embedding.3"]}).covariates == ["embedding.3"]
    with pytest.raises(bc.BeliefcoverError, match='"prompt" predicts both'):
        bc.read_log(source)


@pytest.mark.parametrize("differs", [False, True])
def test_rows_are_copies_only_if_the_unread_columns_agree(differs, tmp_path):
    users = np.arange(400) // 2
    essays = [f"{row if differs else user} {'word ' * 60}" for row, user in enumerate(users)]
    frame = pd.DataFrame({"user": users, "arm": users % 2, "reward": users * 7 % 31, "essay": essays})
    path = tmp_path / "log.parquet"
    frame.to_parquet(path, use_dictionary=False)
    options = {"duplicates": "drop", "outcome": "total"}
    expected = frame["reward"].sum() / (1 if differs else 2)
    for source in [frame, path]:
        assert bc.read_log(source, **options).to_frame()["reward"].sum() == expected
    script = f"return (await api.readParquetLog(readFileSync({str(path)!r}), {options})).warnings.join()"
    assert ("Exact copies" in in_javascript(script)) != differs


PAST_LIMITS = """
import itertools, resource, sys
import beliefcover as bc, numpy as np, pyarrow as pa, pyarrow.parquet as pq

folder, batch = sys.argv[1], pa.record_batch({"action": np.zeros(10**6, "int8"), "reward": np.zeros(10**6, "int8")})
with pq.ParquetWriter(f"{folder}/rows.parquet", batch.schema) as writer:
    for _ in range(21):
        writer.write(batch)
with open(f"{folder}/large.csv", "wb") as file:
    file.truncate(5 * 10**9)
circle, huge = [], np.broadcast_to(0.0, 10**10)
circle.append(circle)
log = bc.read_log({"action": [0, 1], "reward": [0, 1]})
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for call in [
    lambda: bc.read_log(f"{folder}/rows.parquet"),
    lambda: bc.read_log(f"{folder}/large.csv"),
    lambda: bc.read_model(f"{folder}/large.csv"),
    lambda: bc.read_log({"action": huge, "reward": range(10**10)}),
    lambda: bc.read_log(pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))),
    lambda: bc.read_log({"action": [circle], "reward": [1]}),
    lambda: bc.read_log({"action": [0], "reward": [1]}, missing=circle),
    lambda: bc.read_log({"action": [0], "reward": [1]}, missing=huge),
    lambda: bc.read_log({"action": [0], "reward": [1], "n": [10**9]}, {"count": "n"}),
    lambda: bc.read_model("discount: 1\\nstates: 900000 actions: 9 observations: 2 T: * uniform O: * uniform"),
    lambda: log.select(range(10**10)),
]:
    try:
        call()
    except bc.BeliefcoverError as error:
        print(error.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_input_past_a_limit_is_refused_within_a_little_memory(tmp_path):
    ran = subprocess.run([sys.executable, "-c", PAST_LIMITS, tmp_path], capture_output=True, text=True, check=False)
    assert ran.stdout.split() == ["limit"] * 11, ran.stderr
