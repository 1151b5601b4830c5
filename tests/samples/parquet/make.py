"""Writes one simulated log into the current folder: as CSV, and as the Parquet of pandas, Polars and Spark."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

USERS, STEPS = 60, 3


def visits():
    """The rows are shuffled. Ids differ only past a double's digits, and a user's times only in their microseconds."""
    rng, rows = np.random.default_rng(1), USERS * STEPS
    user, step = np.divmod(np.arange(rows), STEPS)
    # The clocks of New York go back during these hours.
    time = pd.Timestamp("2024-11-03 05:00", tz="UTC") + pd.to_timedelta(user * 120_000_000 + step * 10, "us")
    called = rng.random(rows) < 0.7
    frame = pd.DataFrame(
        {
            "user_id": 2**62 + user,
            "timestamp": time.tz_convert("America/New_York"),
            "observation": pd.Series(rng.integers(3, size=rows), dtype="Int64").mask(rng.random(rows) < 0.1),
            "action": pd.Categorical(np.where(called, "call", "wait"), categories=["wait", "never", "call"]),
            "reward": rng.normal(called, 1).astype(np.float32),
            "propensity": np.where(called, 0.7, 0.3).astype(np.float32),
            "terminated": step == STEPS - 1,
        }
    )
    return frame.sample(frac=1, random_state=1)


if __name__ == "__main__":
    frame = visits()
    frame.to_csv("visits.csv", index=False)
    frame.to_parquet("pandas.parquet")
    pl.from_pandas(frame).write_parquet("polars.parquet")
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    pq.write_table(table, "spark.parquet", flavor="spark", compression="gzip", row_group_size=70)
