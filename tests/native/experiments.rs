//! The figures that set estimators and bounds against the truth.

use crate::support::{assert_close, named, parse};
use beliefcover::internal::{Subject, figure};
use beliefcover::{Progress, Quantity, Result};
use serde_json::{Value, json};

fn attempt(name: &str, mut settings: Value, changes: Value, subject: Subject) -> Result<Value> {
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Ok(serde_json::from_str(&figure(name, settings, subject, Progress::none())?).unwrap())
}

fn comparison_of(subject: Subject, changes: Value) -> Result<Value> {
    let opening = json!({
        "model": "machine", "sweep": "horizon", "horizon": 16, "episodes": 100, "epsilon": 0, "windowLength": 0,
        "methods": ["wpdis", "fdvf", "fqe-cover"], "features": "tents", "penalty": 0, "runs": 3, "seed": 1,
    });
    attempt("estimators", opening, changes, subject)
}

fn comparison(changes: Value) -> Value {
    comparison_of(Subject::default(), changes).unwrap()
}

fn guarantees(name: &str, changes: Value) -> Value {
    let opening = json!({
        "theorem": "7", "horizon": 20, "discount": 0.7, "mixing": 0.4, "beta": 2, "keep": 0.05, "seed": 1, "goal": 3,
        "logClass": 10, "failure": 0.05, "slack": 1000, "firstConstant": 1, "secondConstant": 1,
        "model": "ring", "norm": "linf", "ownDiscount": 0,
    });
    attempt(name, opening, changes, Subject::default()).unwrap()
}

fn number(figure: &Value) -> f64 {
    parse::<Quantity>(figure.clone()).to_f64()
}

fn heights(curve: &Value) -> Vec<f64> {
    curve.as_array().unwrap().iter().map(|point| number(&point["y"])).collect()
}

/// The bounds at n = 10^power.
fn at_power(data: &Value, power: f64) -> &Value {
    data["bySamples"].as_array().unwrap().iter().find(|at| at["power"] == power).unwrap()
}

fn best_sum(at: &Value) -> f64 {
    number(&at["abstractions"][at["best"].as_u64().unwrap() as usize]["bound"])
}

#[test]
fn parts_done_apart_sum_up_to_the_whole() {
    for sweep in ["horizon", "epsilon"] {
        let whole = comparison(json!({ "sweep": sweep }));
        let parts: Vec<_> = (0..whole["parts"].as_u64().unwrap())
            .map(|part| comparison(json!({ "sweep": sweep, "part": part })))
            .collect();
        assert_eq!(comparison(json!({ "sweep": sweep, "parts": parts })), whole);
        let early = comparison(json!({ "sweep": sweep, "parts": parts[..2] }));
        assert!(!heights(&early["methods"][1]["errors"]).is_empty(), "two parts give a first point");
    }
}

#[test]
fn the_error_is_the_root_mean_square_of_the_estimates_shown() {
    let found = comparison(json!({}));
    assert_close(number(&found["truth"]), 10.4925, 1e-3);
    for method in found["methods"].as_array().unwrap() {
        let estimates: Vec<f64> = parse(method["estimates"].clone());
        let error =
            (estimates.iter().map(|estimate| (estimate - number(&found["truth"])).powi(2)).sum::<f64>()
                / 3.0)
                .sqrt();
        assert_close(number(&method["error"]), error, 1e-12);
        assert_close(*heights(&method["errors"]).last().unwrap(), error / 16.0, 1e-12);
    }
}

#[test]
fn the_comparison_uses_the_users_model_and_both_policies() {
    let (wear, ring) = (named("wear"), named("A"));
    let subject = |behavior| Subject {
        model: Some(&wear.model),
        target: Some(wear.target.clone()),
        behavior,
        effort: None,
    };
    let settings = json!({ "sweep": "episodes", "horizon": 20, "methods": ["is"] });
    let [uniform, own] = [None, Some(wear.target.clone())]
        .map(|behavior| comparison_of(subject(behavior), settings.clone()).unwrap());
    assert_close(number(&own["truth"]), 12.45564, 1e-5);
    assert!(100.0 * heights(&own["importanceErrors"])[0] < heights(&uniform["importanceErrors"])[0]);
    let error = comparison_of(subject(Some(named("C").target)), settings).unwrap_err();
    assert!(error.message.contains("weights"), "{error}");
    let discounted =
        comparison_of(Subject { model: Some(&ring.model), ..Subject::default() }, json!({})).unwrap();
    assert_eq!(discounted["discount"], 0.9);
}

#[test]
fn the_sums_kept_do_not_grow_with_the_episodes() {
    let kept = |episodes: u32| {
        let methods = ["wpdis", "fqe-window", "fdvf", "double-sampling"];
        let found = comparison(
            json!({ "sweep": "window", "windowLength": 2, "features": "linear", "methods": methods, "episodes": episodes, "part": 2 }),
        );
        found["outcomes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|outcome| outcome["moments"].as_u64())
            .collect::<Vec<_>>()
    };
    assert_eq!(kept(1000), kept(10_000));
    assert!(kept(1000)[2].unwrap() < 1000);
}

#[test]
fn the_best_radius_is_interior_and_its_bound_holds_and_ignores_the_horizon() {
    let [short, long] = [20, 60].map(|horizon| guarantees("guarantees", json!({ "horizon": horizon })));
    let at = at_power(&short, 5.0);
    let along = |term: &str| -> Vec<f64> {
        at["abstractions"].as_array().unwrap().iter().map(|cover| number(&cover[term])).collect()
    };
    let (coverage, abstraction) = (along("coverage"), along("abstractionError"));
    assert!(coverage.is_sorted_by(|a, b| a >= b) && abstraction.is_sorted());
    let ends = [0, coverage.len() - 1].map(|index| number(&at["abstractions"][index]["bound"]));
    assert!(best_sum(at) < 0.9 * ends[0].min(ends[1]));
    assert!(
        best_sum(at) <= number(&at["corollary"]["bound"])
            && 10.0 * best_sum(at) < number(&at["histories"]["bound"])
    );
    let later = at_power(&long, 5.0);
    assert_close(best_sum(later) / best_sum(at), 1.0, 0.05);
    assert!(number(&later["histories"]["bound"]) > 1000.0 * number(&at["histories"]["bound"]));
    let errors = heights(&guarantees("guarantees-error", json!({}))["methods"][0]["errors"]);
    assert!(errors[4] < errors[0] / 3.0 && errors[4] < best_sum(at), "{errors:?}");
    // The n that is said to be needed lies between the last stop that misses the goal and the first that meets it.
    let power = (2.0 * number(&short["needed"][0]).log10()).ceil() / 2.0;
    assert!(best_sum(at_power(&short, power)) <= 3.0 && best_sum(at_power(&short, power - 0.5)) > 3.0);
}

#[test]
fn theorem_10_applies_where_the_model_forgets_too_slowly_for_theorem_9() {
    let met = |theorem: &str| {
        let found = guarantees("guarantees", json!({ "theorem": theorem, "horizon": 10 }));
        assert_eq!(at_power(&found, 5.0)["histories"]["coverage"]["basis"], "infinite");
        !at_power(&found, 5.0)["best"].is_null()
    };
    assert!(met("10") && !met("9"));
}

#[test]
fn the_three_steps_add_up_to_the_bound_of_the_guarantees_figure() {
    for theorem in ["7", "9", "10"] {
        let changes = json!({ "model": "workshop-2", "theorem": theorem, "horizon": 10, "power": 6 });
        let (pipeline, curve) = (guarantees("pipeline", changes.clone()), guarantees("guarantees", changes));
        let routes = pipeline["routes"].as_array().unwrap();
        assert!(routes.len() >= 5 && pipeline["best"] == at_power(&curve, 6.0)["best"]);
        for (index, route) in routes.iter().enumerate() {
            let bound = number(&at_power(&curve, 6.0)["abstractions"][index]["bound"]);
            let steps: f64 = route["steps"].as_array().unwrap().iter().map(number).sum();
            assert_close(steps / bound, 1.0, 1e-9);
            assert_eq!(
                number(&route["halves"][1]) == 0.0,
                theorem == "10",
                "only Theorem 10 leaves the model whole"
            );
        }
    }
}

#[test]
fn the_gap_of_an_abstraction_falls_with_its_radius_for_two_states_and_for_three() {
    let settings = json!({ "model": "B", "bins": 20, "sharpness": 1, "discount": 0.9, "sweep": true });
    let gaps = |subject| {
        let found = attempt("abstraction-error", settings.clone(), json!({}), subject).unwrap();
        let covers = found["covers"].as_array().unwrap();
        let chosen = &covers[found["chosen"].as_u64().unwrap() as usize]["theorem2"];
        let widest = covers.iter().map(|cover| number(&cover["theorem2"]["measured"])).fold(0.0, f64::max);
        [
            number(&covers[0]["theorem2"]["measured"]),
            number(&chosen["measured"]),
            widest,
            number(&chosen["bound"]),
        ]
    };
    let [finest, chosen, _, bound] = gaps(Subject::default());
    assert_close(bound, 11.4, 0.05);
    assert_close(chosen / finest, 10.0, 5.0);
    let three = named("C");
    let [finest, chosen, widest, bound] =
        gaps(Subject { model: Some(&three.model), target: Some(three.target.clone()), ..Subject::default() });
    assert!(finest < widest / 10.0 && chosen < bound, "{finest}, {chosen}, {widest}");
}

#[test]
fn a_gap_that_is_only_rounding_is_reported_as_zero() {
    let settings = json!({ "model": "B", "bins": 7, "sharpness": 0, "discount": 0.9 });
    let found = attempt("abstraction-error", settings, json!({}), Subject::default()).unwrap();
    assert_eq!(number(&found["covers"][0]["theorem12"]["measured"]), 0.0);
    let one_step =
        json!({ "model": "lock", "horizon": 1, "sweep": "episodes", "methods": ["wpdis", "fqe-window"] });
    let exact = comparison(one_step);
    assert!(number(&exact["methods"][0]["error"]) == 0.0 && exact["least"] == json!([0, 1]), "{exact}");
}

#[test]
fn methods_are_ranked_only_where_the_runs_tell_them_apart() {
    // No log opens the lock, so every estimate is 0.
    let methods = ["is", "wpdis", "fqe-history", "fqe-window"];
    let settings = |model| json!({ "model": model, "horizon": 32, "episodes": 50, "runs": 12, "sweep": "none", "methods": methods });
    let lock = comparison(settings("lock"));
    assert_eq!((&lock["least"], &lock["most"]), (&json!([0, 1, 2, 3]), &json!([])), "{lock}");
    let machine = comparison(settings("machine"));
    let first_error =
        |group: &str| number(&machine["methods"][machine[group][0].as_u64().unwrap() as usize]["error"]);
    let errors = (0..methods.len()).map(|method| number(&machine["methods"][method]["error"]));
    assert_eq!(first_error("least"), errors.fold(f64::INFINITY, f64::min));
    assert!(first_error("most") > first_error("least"));
}

#[test]
fn the_measured_errors_of_the_examples_fall_faster_than_the_papers_rates() {
    let settings = json!({ "model": "workshop", "blocks": 3, "horizon": 10, "epsilon": 0.1, "beta": 2, "accuracy": 0.6, "mixing": 0.4, "keep": 0.3, "seed": 1 });
    for (name, rate) in [("example-1-error", -0.125), ("example-2-error", -0.25)] {
        let found = attempt(name, settings.clone(), json!({}), Subject::default()).unwrap();
        let reference = heights(&found["reference"]);
        assert_close(reference[4] / reference[0], 100f64.powf(rate), 1e-9);
        assert!(number(&found["methods"][0]["slope"]) < rate, "{name}: {}", found["methods"][0]["slope"]);
    }
}
