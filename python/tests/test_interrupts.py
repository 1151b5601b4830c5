"""Ctrl-C stops any call, and the user's functions run on the thread that made it."""

import _thread
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from conftest import UNIFORM

import beliefcover as bc
from beliefcover import _core

# Each would take minutes. The first two report no progress for most of that time.
ENDLESS = {
    "coverage": "bc.coverage(model, **pair, horizon=40, abstraction={'kind': 'cover', 'epsilon': 0.05}, budget=1e12)",
    "guarantees": "bc.guarantees(model, **pair, horizon=200, samples=1e6, budget=1e12)",
    "solve": "bc.solve(bc.preset('rockSample', size=7, rocks=8).model, seconds=600)",
    "benchmark": "bc.benchmark({'it': bc.preset('wear')}, ['pooled'], episodes=20_000, horizon=50, runs=1000)",
}
SCRIPT = """
import threading, beliefcover as bc
model, behavior, target = bc.preset("workshop")
pair = dict(behavior=behavior, target=target)
threading.Timer(0.3, lambda: print("working", flush=True)).start()
try:
    {}
except KeyboardInterrupt:
    [thread.join() for thread in threading.enumerate() if thread.daemon]
    print(bc.value(bc.preset("tiger").model, dict(kind="uniform"), horizon=1).basis)
"""


@pytest.mark.skipif(os.name != "posix", reason="It sends a signal.")
@pytest.mark.parametrize("name", ENDLESS)
def test_after_ctrl_c_the_work_ends_and_the_package_works(name):
    command = [sys.executable, "-c", SCRIPT.format(ENDLESS[name])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=30)[0], child.returncode) == ("exact\n", 0)
        finally:
            child.kill()


def test_a_call_that_never_looks_up_is_left_behind():
    released = threading.Event()

    def columns():
        _thread.interrupt_main()
        released.wait()
        yield from []

    with pytest.raises(KeyboardInterrupt):
        _core.log_from_columns(columns(), {})
    released.set()


def test_callbacks_run_on_the_callers_thread_and_may_call_the_package():
    model, threads = bc.preset("tiger").model, set()

    def policy(beliefs):
        threads.add(threading.current_thread())
        return np.eye(3)[bc.q_values(model, UNIFORM, beliefs, horizon=1).argmax(axis=1)]

    bc.simulate(
        model,
        bc.BeliefPolicy(policy),
        episodes=5,
        horizon=3,
        progress=lambda _: threads.add(threading.current_thread()),
    )
    assert threads == {threading.current_thread()}
