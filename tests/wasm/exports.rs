//! The functions that JavaScript calls, given the values that JavaScript gives.

use beliefcover::internal::exports as api;
use js_sys::{Array, Float64Array, Function, JSON, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test as test;

/// The value of a JavaScript expression, in which `given` is the second argument.
fn js_with(expression: &str, given: &JsValue) -> JsValue {
    Function::new_with_args("given", &format!("return ({expression})")).call1(&JsValue::NULL, given).unwrap()
}

fn js(expression: &str) -> JsValue {
    js_with(expression, &JsValue::UNDEFINED)
}

fn get(value: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(value.clone(), |value, field| Reflect::get(&value, &field.into()).unwrap())
}

fn text(value: &JsValue) -> String {
    JSON::stringify(value).unwrap().into()
}

#[track_caller]
fn assert_number(value: &JsValue, path: &str, expected: f64) {
    crate::support::assert_close(get(value, path).as_f64().unwrap(), expected, 1e-6);
}

fn tiger() -> JsValue {
    get(&api::preset(&js("{ name: 'tiger' }")).unwrap(), "model")
}

fn uniform_log(model: &JsValue) -> JsValue {
    api::simulate(model, &js("{ policy: { kind: 'uniform' }, episodes: 40, horizon: 3 }"), None)
        .unwrap()
        .into()
}

#[test]
fn beliefs_are_updated_listed_and_covered() {
    let model = tiger();
    for belief in ["[0.5, 0.5]", "new Float64Array([0.5, 0.5])", "new Float32Array([0.5, 0.5])"] {
        let request = js(&format!("{{ belief: {belief}, action: 'listen', observation: 0 }}"));
        assert_number(&api::update_belief(&model, &request).unwrap(), "belief.0", 0.85);
    }
    let request = js("{ policy: { kind: 'uniform' }, horizon: 2, seed: undefined, unknown: undefined }");
    let reached = api::reachable_beliefs(&model, &request, None).unwrap();
    assert!(get(&reached, "beliefs").is_instance_of::<Float64Array>());
    // 0.5, 0.85 and 0.15 are 0.7 apart in L1.
    for (epsilon, centers) in [(0.6, "[0,1,2]"), (0.8, "[0]")] {
        let net =
            api::cover(&js_with(&format!("{{ ...given, epsilon: {epsilon} }}"), &reached), None).unwrap();
        assert_eq!(text(&get(&net, "centers")), centers);
    }
    let logged = api::logged_beliefs(&model, &js_with("{ log: given }", &uniform_log(&model)), None).unwrap();
    assert_number(&logged, "beliefs.length", 40.0 * 3.0 * 2.0);
}

#[test]
fn values_and_coverage_have_their_closed_forms() {
    let model = tiger();
    let worth = api::value(&model, &js("{ policy: { kind: 'uniform' }, horizon: 1 }"), None).unwrap();
    assert_number(&worth, "value", -91.0 / 3.0);
    let request = js("{ behavior: { kind: 'uniform' }, horizon: 3, abstraction: { kind: 'history' },
        target: { kind: 'table', rules: [], otherwise: new Uint8Array([1, 0, 0]) } }");
    assert_number(&api::coverage(&model, &request, None).unwrap(), "history.linf.value", 9.0);
    assert_number(&api::solve(&model, js("{ method: 'qmdp' }"), None).unwrap(), "upper", 189.0);
}

#[test]
fn the_solver_stops_by_the_hosts_clock() {
    let rocks = get(&api::preset(&js("{ name: 'rockSample', size: 5, rocks: 5 }")).unwrap(), "model");
    // With seconds and no budget, only the clock can end this.
    assert_eq!(
        get(&api::solve(&rocks, js("{ seconds: 0.02 }"), None).unwrap(), "converged").as_bool(),
        Some(false)
    );
}

#[test]
fn models_and_policies_are_read_back_from_text_and_bytes() {
    let model = tiger();
    let written = api::write_model(&model, JsValue::UNDEFINED).unwrap();
    for source in
        ["given.text", "new TextEncoder().encode(given.text)", "new TextEncoder().encode(given.text).buffer"]
    {
        let read = api::read_model(&js_with(source, &written)).unwrap().into();
        assert_eq!(text(&api::write_model(&read, JsValue::UNDEFINED).unwrap()), text(&written));
    }
    let policy = js("{ kind: 'epsilonGreedy', policy: { kind: 'uniform' }, epsilon: 0.25 }");
    let written = api::write_policy(&model, &policy, JsValue::UNDEFINED).unwrap();
    assert_eq!(text(&api::read_policy(&model, &get(&written, "text")).unwrap()), text(&policy));
}

#[test]
fn a_log_is_read_evaluated_written_and_fitted() {
    let csv = js(r"'action,reward,behavior_prob\né,1,0.5\nb,0,0.5\né,3,0.5\nb,0,0.5\n'");
    let log: JsValue = api::read_log(&csv, &JsValue::UNDEFINED, None).unwrap().into();
    assert_number(&log, "rows", 4.0);
    let request = js(
        "{ target: { kind: 'table', rules: [], otherwise: { é: 1 } }, discount: 1, estimators: [{ kind: 'is' }] }",
    );
    assert_number(&api::evaluate(&log, &request, None).unwrap(), "estimates.0.value.value", 2.0);
    assert!(get(&api::write_log(&log).unwrap(), "text").as_string().unwrap().contains(",é,3,"));
    let fitted = api::fit_model(&uniform_log(&tiger()), &js("{ states: 2 }"), None).unwrap().into();
    assert_number(&fitted, "states.length", 2.0);
}

#[test]
fn a_refusal_is_an_error_with_a_code_and_a_place() {
    let model = tiger();
    for (request, code, words) in [
        ("{ policy: { kind: 'uniform' }, horizn: 3 }", "invalidRequest", "no field \"horizn\""),
        ("{ policy: { kind: 'uniform' }, seed: NaN }", "invalidRequest", "seed holds NaN"),
        (
            "{ policy: { kind: 'softmax', weights: [new Float64Array([1 / 0])] } }",
            "invalidRequest",
            "weights holds",
        ),
        ("{ policy: () => 1 }", "invalidRequest", "policy is not plain data"),
        ("[1]", "invalidRequest", "not an object"),
        ("(given = {}, given.policy = given)", "limit", "levels of nesting"),
    ] {
        let error: JsValue = api::value(&model, &js(request), None).unwrap_err().into();
        assert!(error.is_instance_of::<js_sys::Error>() && get(&error, "code") == code, "{request}");
        assert!(get(&error, "message").as_string().unwrap().contains(words), "{error:?}");
    }
    let error =
        api::read_model(&js(r"'discount: 0.9\nstates: 2\nactions: 1\nobservations: 1\nT: fly identity'"));
    assert_number(&error.err().unwrap().into(), "line", 5.0);
    js_with("given.free()", &model);
    assert!(api::value(&model, &js("{}"), None).unwrap_err().message.contains("was freed"));
}

#[test]
fn a_callback_hears_rising_progress_and_cancels_by_throwing() {
    let (model, heard) = (tiger(), Array::new());
    let request = js("{ policy: { kind: 'uniform' }, episodes: 100, horizon: 3 }");
    let run = |callback| api::simulate(&model, &request, Some(js_with(callback, &heard).into()));
    assert!(run("(done) => given.push(done)").is_ok());
    let fractions = Float64Array::new(&heard).to_vec();
    assert!(fractions.len() > 10 && fractions.is_sorted() && fractions.ends_with(&[1.0]));
    assert_eq!(JsValue::from(run("() => { throw given }").err().unwrap()), JsValue::from(heard.clone()));
}

#[test]
fn fresh_seeds_differ() {
    let seeds: std::collections::BTreeSet<u32> = (0..10).map(|_| api::fresh_seed().unwrap()).collect();
    assert!(seeds.len() > 5 && seeds.iter().all(|&seed| seed < 1_000_000));
}
