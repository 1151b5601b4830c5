"""Python has each of JavaScript's functions, and they give the same bits."""

import json

import numpy as np
import pytest
from conftest import PROMPT_ROLES, SAMPLES, as_json, in_javascript

import beliefcover as bc
from beliefcover._requests import snake_case


def test_every_function_has_a_twin_with_a_docstring():
    # read_log opens Parquet itself.
    names = {snake_case(name) for name in in_javascript("return Object.keys(api)")}
    names -= {"default", "read_parquet", "read_parquet_log"}
    research = {"action_probabilities", "benchmark", "covering_numbers", "forgetting", "q_values"}
    assert names | research | {"set_threads"} == {name for name in bc.__all__ if name[0].islower()}
    assert [name for name in bc.__all__ if not getattr(bc, name).__doc__] == []
    assert bc.__version__ == in_javascript('return JSON.parse(readFileSync("package.json")).version')


@pytest.mark.parametrize("host", ["node", "browser"])
def test_the_same_seed_gives_the_same_bits(host):
    script = """
        const { model, behavior, target } = api.preset({ name: "ring", states: 6 });
        const log = api.simulate(model, { policy: behavior, episodes: 200, horizon: 5, seed: 7, doubleSample: true });
        const reached = api.reachableBeliefs(model, { policy: behavior, horizon: 4 });
        const both = { behavior, target, horizon: 4 };
        const { training, heldOut } = api.splitLog(log, { seed: 2, share: 0.3 });
        return [
            api.writeLog(log), api.writeLog(training), api.writeLog(heldOut),
            api.evaluate(log, { target, discount: 0.9, model, seed: 3 }),
            api.writeModel(api.fitModel(log, { states: 2, seed: 4, budget: 1e7 })),
            api.updateBelief(model, { belief: model.initial, action: 1, observation: model.observations[0] }),
            api.cover({ ...reached, epsilon: 0.2 }),
            api.coverage(model, { ...both, abstraction: { kind: "cover", epsilon: 0.3 }, fdvf: true }),
            api.guarantees(model, { ...both, samples: 1e6, logClass: 5, budget: 1e5 }),
            api.value(model, { policy: target, horizon: 30, budget: 1e5, seed: 5 }),
            api.solve(model, { budget: 1e5 }),
            api.writePolicy(model, target),
            reached.beliefs, api.loggedBeliefs(model, { log }).beliefs,
        ];
    """
    expected = in_javascript(script, host)
    model, behavior, target = bc.preset("ring", states=6)
    log = bc.simulate(model, behavior, episodes=200, horizon=5, seed=7, double_sample=True)
    reached = bc.reachable_beliefs(model, behavior, horizon=4)
    both = {"behavior": behavior, "target": target, "horizon": 4}
    results = [
        *map(bc.write_log, [log, *bc.split_log(log, seed=2, share=0.3)]),
        bc.evaluate(log, target, discount=0.9, model=model, seed=3),
        bc.write_model(bc.fit_model(log, states=2, seed=4, budget=1e7)),
        bc.update_belief(model, model.initial, np.int64(1), model.observations[0]),
        bc.cover(reached, 0.2),
        bc.coverage(model, **both, abstraction={"kind": "cover", "epsilon": 0.3}, fdvf=True),
        bc.guarantees(model, **both, samples=1e6, log_class=5, budget=1e5),
        bc.value(model, target, horizon=30, budget=1e5, seed=5),
        bc.solve(model, budget=1e5),
        bc.write_policy(model, target),
    ]
    beliefs = [found.beliefs.ravel().tolist() for found in [reached, bc.logged_beliefs(model, log)]]
    for found, wanted in zip([*map(as_json, results), *beliefs], expected, strict=True):
        assert found == wanted


@pytest.mark.parametrize("host", ["node", "browser"])
def test_a_frame_with_covariates_gives_the_bits_that_its_csv_does(prompts, host):
    rule = {"when": {"mood": {"below": 0}}, "probabilities": {"1": 1}}
    when_low = {"kind": "rules", "rules": [rule], "otherwise": {"0": 1}}
    targets = {"when low": when_low, "oftener": {"kind": "tilted", "odds": {"1": 2}}}
    script = f"""
        const log = api.readLog({json.dumps(prompts.to_csv(index=False))}, {{ columns: {PROMPT_ROLES} }});
        const [targets, settings] = [{targets}, {{ discount: 1, seed: 2, hiddenStates: 2 }}];
        const evaluation = api.evaluate(log, {{ target: targets.oftener, ...settings }});
        const request = {{ targets, ...settings }};
        const result = api.compare(log, request);
        const source = {{ file: "prompts.csv", options: {{ columns: {PROMPT_ROLES}, dropInvalid: true }} }};
        return [evaluation, result, api.report(log, {{ request, result, title: "Prompts", ...source }})];
    """
    log, settings = bc.read_log(prompts, PROMPT_ROLES), {"discount": 1, "seed": 2, "hidden_states": 2}
    results = [bc.evaluate(log, targets["oftener"], **settings), bc.compare(log, targets, **settings)]
    source = {"file": "logs/prompts.csv", "options": {"columns": PROMPT_ROLES, "drop_invalid": True}}
    results.append(bc.report(log, results[1], title="Prompts", **source))
    assert list(map(as_json, results)) == in_javascript(script, host)


def test_files_give_the_model_and_the_policy_that_they_do_in_javascript():
    paths = [str(SAMPLES / f"kiln.{ending}") for ending in ["pomdp", "alpha", "pg"]]
    model = bc.read_model(paths[0])
    assert [bc.write_model(model, format="pomdp").text, bc.read_policy(model, paths[1:])] == in_javascript(f"""
        const [file, ...policy] = {paths}.map((path) => readFileSync(path));
        const model = api.readModel(file);
        return [api.writeModel(model, {{ format: "pomdp" }}).text, api.readPolicy(model, policy)];
    """)
