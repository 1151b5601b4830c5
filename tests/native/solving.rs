use crate::support::{assert_close, named, public_data, sample};
use beliefcover::models::SolveMethod;
use beliefcover::{
    Model, Policy, PresetRequest, Progress, Solution, SolveRequest, UpdateRequest, ValueRequest, preset,
    read_model, solve, update_belief, value,
};
use serde_json::{Value, json};

fn solved(model: &Model, request: SolveRequest) -> Solution {
    solve(model, &request, Progress::none()).unwrap()
}

fn within(budget: f64) -> SolveRequest {
    SolveRequest::default().with_budget(budget)
}

fn built(request: PresetRequest) -> Model {
    preset(&request).unwrap().model
}

/// The default budget stands in for a second, of which it takes about a fifth.
#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn bounds_agree_with_sarsop_on_every_public_model_that_it_solved() {
    let corpus = public_data("corpus");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("expected.json")).unwrap()).unwrap();
    for entry in expected["models"].as_array().unwrap().iter().filter(|entry| entry["sarsop"].is_object()) {
        let file = entry["file"].as_str().unwrap();
        let model = read_model(std::fs::read(corpus.join(file)).unwrap()).unwrap();
        let Solution { lower, upper, .. } = solved(&model, SolveRequest::default());
        let [low, high] = ["lower", "upper"].map(|bound| entry["sarsop"][bound].as_f64().unwrap());
        // SARSOP prints six digits.
        let rounding = 1e-5 * low.abs();
        assert!(lower <= high + rounding && upper >= low - rounding, "{file}: {lower} to {upper}");
        assert!(model.states().len() > 20 || lower >= low - 0.01 * low.abs().max(1.0), "{file}: {lower}");
    }
}

#[test]
fn small_problems_are_solved_to_their_known_values_by_a_policy_that_earns_them() {
    for (model, optimum) in [
        (read_model(sample("kiln.pomdp")).unwrap(), 8.0),
        (built(PresetRequest::TMaze { length: Some(7) }), 4.0 * 0.98f64.powi(7)),
        // Large enough to be split into blocks.
        (built(PresetRequest::TMaze { length: Some(60) }), 4.0 * 0.98f64.powi(60)),
        // These two are pomdp-solve's, by incremental pruning.
        (named("tiger").model, 19.3713684),
        (named("maze").model, 3.4862068),
    ] {
        let Solution { policy, lower, upper, converged, .. } = solved(&model, SolveRequest::default());
        assert!(converged && lower <= optimum + 1e-6 && optimum - 1e-6 <= upper, "{lower} to {upper}");
        let earned = value(&model, &ValueRequest::new(policy, None), Progress::none()).unwrap();
        assert_close(earned.to_f64(), optimum, 1e-6);
    }
}

#[test]
fn more_work_never_loosens_the_bounds() {
    let model = named("rockSample").model;
    let runs = [1.0, 1e4, 1e5, 1e6, 1e7].map(|budget| solved(&model, within(budget)));
    assert!(runs.is_sorted_by(|a, b| a.lower <= b.lower && b.upper <= a.upper));
    assert!(runs[4].lower > 1.5 * runs[1].lower);
    let earned = value(&model, &ValueRequest::new(runs[4].policy.clone(), None), Progress::none()).unwrap();
    assert!(earned.to_f64() + 3.0 * earned.standard_error.unwrap_or(1e-6) >= runs[4].lower);
}

#[test]
fn a_timed_run_is_repeated_by_its_work() {
    for model in [named("maintenance").model, named("rockSample").model, named("tMaze").model] {
        let timed = solved(&model, SolveRequest::default().with_seconds(0.02).with_seed(3));
        assert_eq!(solved(&model, within(timed.work).with_seed(3)), timed);
    }
}

#[test]
fn qmdp_has_its_closed_form_on_tiger() {
    // Seeing the tiger earns 10 a step, and listening for ever costs 1 a step.
    let Solution { policy, lower, upper, .. } =
        solved(&named("tiger").model, SolveRequest::default().with_method(SolveMethod::Qmdp));
    assert_close(lower, -20.0, 1e-6);
    assert_close(upper, -1.0 + 0.95 * 200.0, 1e-6);
    assert_close(json!(policy)["vectors"][1]["values"][0].as_f64().unwrap(), -100.0 + 0.95 * 200.0, 1e-6);
}

#[test]
fn an_undiscounted_model_needs_a_discount() {
    let model = named("machine").model;
    assert!(
        solve(&model, &Default::default(), Progress::none())
            .unwrap_err()
            .message
            .contains("discount below 1")
    );
    assert_close(
        solved(&model, SolveRequest::default().with_discount(0.0)).upper,
        0.5 * 0.8 + 0.5 * 0.2,
        1e-12,
    );
}

#[test]
fn theorem_1_holds_for_every_pair_of_beliefs() {
    // A vector's slope in L1 is half its span, and the envelope is no steeper than its steepest vector.
    for (name, reward_span) in
        [("tiger", 110.0), ("maze", 1.0), ("maintenance", 3.4025), ("rockSample", 110.0)]
    {
        let model = named(name).model;
        let Policy::AlphaVectors { vectors, .. } = solved(&model, within(3e6)).policy else { panic!() };
        for values in vectors.iter().map(|vector| &vector.values) {
            let span = values.iter().copied().fold(f64::MIN, f64::max)
                - values.iter().copied().fold(f64::MAX, f64::min);
            assert!(span / 2.0 <= reward_span / (1.0 - model.discount()), "{name}");
        }
    }
}

#[test]
fn the_gallery_has_the_published_figures() {
    let step = |model: &Model, action: &str, observation: &str| {
        update_belief(model, &UpdateRequest::new(model.initial(), action, observation)).unwrap()
    };
    assert_close(step(&named("maintenance").model, "examine", "sound").probability, 0.9025, 1e-12);

    let rocks = built(PresetRequest::RockSample { size: Some(7), rocks: Some(8) });
    assert_eq!((rocks.states().len(), rocks.actions().len()), (12_545, 13));
    // Rock 3 is six cells east of the start.
    let belief = step(&rocks, "check-3", "x0y3-good").belief.unwrap();
    let good = rocks.states().iter().zip(belief).filter(|(name, _)| name.get(8..9) == Some("G"));
    assert_close(good.map(|(_, p)| p).sum(), (1.0 + 0.5f64.powf(6.0 / 20.0)) / 2.0, 1e-12);
    assert!(preset(&PresetRequest::RockSample { size: Some(100), rocks: Some(16) }).is_err());
}
