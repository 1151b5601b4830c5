from distributed import Client, LocalCluster

import beliefcover as bc


def test_a_sweep_on_a_cluster_gives_what_it_does_in_one_process(trial):
    def from_age(age, log):
        return bc.evaluate(log, lambda table: table["age"] >= age, discount=1, estimators=["wis"])

    log, ages = bc.read_log(trial), [30, 50, 70]
    model, behavior, _ = bc.preset("tiger")
    run = {"episodes": 10, "horizon": 3, "seed": 1}
    machine = bc.preset("machine")._replace(target=bc.BeliefPolicy(lambda beliefs: 0.25 + beliefs / 2))
    methods = {"mean": lambda log, problem: log.to_frame().reward.sum() / log.episodes, "two": "double_sampling"}
    sweep = {"problems": {"machine": machine}, "estimators": methods, "episodes": [10, 30], "horizon": 3, "runs": 3}
    # The workers are processes, so everything that they take and give is pickled.
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        results = client.gather(client.map(from_age, ages, log=client.scatter(log)))
        simulated = client.submit(bc.simulate, model, behavior, **run).result()
        spread = bc.benchmark(**sweep, executor=client.get_executor())
    assert spread == bc.benchmark(**sweep)
    assert spread.to_frame().answered.tolist() == [3] * 4
    assert results == [from_age(age, log) for age in ages]
    assert max(results, key=lambda result: result.value) is results[1]
    assert simulated == bc.simulate(model, behavior, **run)
