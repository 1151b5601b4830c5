"""Reading a log."""

import pandas as pd


def csv_contenders(job):
    def summary(log):
        episodes = log["episode"].nunique()
        return [len(log), episodes, log["reward"].sum() / episodes]

    # Naming the categories' type is quicker than leaving pandas to make strings.
    types = {"observation": "category", "action": "category"}
    return {
        "pandas": lambda: pd.read_csv(job["log"]),
        "pandas, given types": lambda: pd.read_csv(job["log"], dtype=types),
    }, summary
