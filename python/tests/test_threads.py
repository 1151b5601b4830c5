import multiprocessing
import sys

import pytest

import beliefcover as bc


def answer():
    wear = bc.preset("wear")
    log = bc.simulate(wear.model, wear.behavior, episodes=200, horizon=12)
    return bc.evaluate(log, wear.target, discount=1, estimators=[{"kind": "pooled"}]).interval


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_any_number_of_threads_gives_one_answer_even_in_a_forked_process():
    bc.set_threads(1)
    alone = answer()
    bc.set_threads(3)
    assert answer() == alone
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answer).get(timeout=60) == alone
    bc.set_threads()


def test_a_bad_number_of_threads_is_refused():
    with pytest.raises(ValueError, match="threads is 0"):
        bc.set_threads(0)
