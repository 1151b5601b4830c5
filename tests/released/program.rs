//! A program written against version 0.1.0 of the crate. It must go on compiling and passing unchanged.

use beliefcover::*;
use serde_json::{Value, json};

#[track_caller]
fn assert_close(found: Quantity, expected: &Value) {
    let expected = expected.as_f64().unwrap();
    assert!((found.to_f64() - expected).abs() <= 1e-8 * expected.abs(), "{found} is not {expected}");
}

/// What that version gave to program.ts, which makes the same calls.
fn recorded() -> Value {
    serde_json::from_str::<Value>(include_str!("program.json")).unwrap()["stable"].take()
}

fn worth(model: &Model, policy: Policy) -> Result<Quantity> {
    let mut request = ValueRequest::new(policy, Some(3));
    (request.discount, request.seed, request.budget) = (Some(0.9), Some(1), None);
    value(model, &request, Progress::to(&|_: f64| ()))
}

fn table() -> Policy {
    let rule = Rule::new(vec!["hear-left".into()], Probabilities::InOrder(vec![0.5, 0.0, 0.5]));
    Policy::Table { rules: vec![rule], otherwise: Some(Probabilities::InOrder(vec![0.6, 0.2, 0.2])) }
}

#[test]
fn presets_and_policies_keep_their_values() -> Result<()> {
    use PresetRequest::*;
    let presets = [
        Ring {
            blocks: Some(2),
            states: Some(4),
            mixing: Some(Mixing::ByAction([0.3, 0.1])),
            accuracy: Some(0.7),
        },
        Ring { blocks: None, states: None, mixing: Some(Mixing::Same(0.2)), accuracy: None },
        A {},
        B {},
        C { states: Some(6) },
        Machine {},
        Drift {},
        Wear {},
        Tiger {},
        Maze { slip: Some(0.1) },
        TMaze { length: Some(2) },
        Maintenance {},
        Tree { depth: Some(3) },
        Lock { length: Some(3) },
    ];
    for (index, request) in presets.iter().enumerate() {
        let Preset { model, target, .. } = preset(request)?;
        assert_close(worth(&model, target)?, &recorded()["presets"][index]);
    }
    // That version gave RockSample wrong rewards, so its value is not recorded.
    assert_eq!(preset(&RockSample { size: Some(2), rocks: Some(1) })?.model.discount(), 0.95);

    let weights = || vec![vec![1.0, 1.0], vec![0.0, 2.0], vec![2.0, 0.0]];
    let softmax = Policy::Softmax { weights: weights(), beta: 1.0 };
    let vectors = Policy::alpha_vectors(vec![
        AlphaVector::new("listen", vec![1.0, 1.0]),
        AlphaVector::new(2, vec![2.0, -9.0]),
    ]);
    let nodes =
        vec![GraphNode::new(Reference::Index(0), vec![Some(1), None]), GraphNode::new(2, vec![Some(0); 2])];
    let graph = Policy::graph(nodes, 0);
    let corners = Abstraction::Cover { centers: Some(vec![vec![1.0, 0.0], vec![0.0, 1.0]]), epsilon: None };
    let policies = [
        Policy::Uniform {},
        table(),
        softmax.clone(),
        vectors.clone(),
        graph.clone(),
        Policy::Leaky { weights: weights(), keep: 0.5, beta: 2.0 },
        Policy::Lifted { policy: Box::new(softmax), abstraction: corners },
        Policy::EpsilonGreedy { policy: Box::new(graph), epsilon: 0.1 },
        Policy::Boltzmann { policy: Box::new(vectors), beta: 0.5 },
    ];
    let tiger = preset(&Tiger {})?.model;
    for (index, policy) in policies.into_iter().enumerate() {
        assert_close(worth(&tiger, policy)?, &recorded()["policies"][index]);
    }
    Ok(())
}

#[test]
fn beliefs_coverage_and_solving_keep_their_results() -> Result<()> {
    let (Preset { model, behavior, target, .. }, quiet) =
        (preset(&PresetRequest::Tiger {})?, Progress::none());
    let BeliefUpdate { belief, probability, .. } =
        update_belief(&model, &UpdateRequest::new(model.initial(), "listen", 0))?;
    assert_eq!((belief.map(|belief| belief.len()), probability), (Some(model.states().len()), 0.5));

    let ReachableBeliefs { beliefs, dimension, basis, .. } =
        reachable_beliefs(&model, &ReachableRequest::new(Policy::default(), 3), quiet)?;
    let Cover { centers, assignment, radius, .. } = cover(&beliefs, dimension, 0.5, quiet)?;
    assert_eq!(
        json!([centers, assignment]),
        json!([recorded()["cover"]["centers"], recorded()["cover"]["assignment"]])
    );
    assert!(basis == Basis::Exact && radius <= 0.5);

    let mut request = CoverageRequest::new(behavior, target, 3, Abstraction::Window { length: 2 });
    request.fdvf = true;
    let found: Coverage = coverage(&model, &request, quiet)?;
    let Ratios { bellman, l2, linf, fdvf, .. } = found.r#abstract;
    for (row, found) in [("bellman", bellman), ("l2", l2), ("linf", linf)] {
        assert_close(found, &recorded()["coverage"][0]["abstract"][row]["value"]);
    }
    assert!(matches!(
        (fdvf, found.centers, found.cover_basis),
        (Some(FdvfRatio { step: 3, ratio: _, .. }), None, None)
    ));

    let mut request = SolveRequest::default();
    (request.method, request.seconds, request.discount) = (SolveMethod::Qmdp, Some(60.0), Some(0.9));
    let Solution { policy, lower, upper, converged: _, beliefs: _, work: _, .. } =
        solve(&model, &request, quiet)?;
    assert!((lower + 10.0).abs() < 1e-6 && (upper - 89.0).abs() < 1e-6);
    let mut request = WritePolicyRequest::default();
    request.format = PolicyFormat::Alpha;
    let Written { text, warnings, .. } = write_policy(&model, &policy, &request)?;
    assert_eq!((read_policy(&model, &[text])?, &warnings[..]), (policy.clone(), policy.warnings()));

    let Err(Error { code, message, line, .. }) = worth(&model, Policy::Column { name: "q".into() }) else {
        panic!()
    };
    assert!(
        matches!(code, ErrorCode::InvalidPolicy | ErrorCode::Unsupported)
            && !message.is_empty()
            && line.is_none()
    );
    Ok(())
}

#[test]
fn stored_models_and_policies_open_whole() -> Result<()> {
    let mut request = WriteModelRequest::default();
    request.format = ModelFormat::Json;
    let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    for stored in [include_str!("studies/dense.json"), include_str!("studies/sparse.json")] {
        assert_eq!(json(&write_model(&read_model(stored)?, &request)?.text), json(stored));
    }
    let wear = preset(&PresetRequest::Wear {})?;
    assert_eq!(read_model(include_str!("studies/dense.json"))?, wear.model);
    assert_eq!(read_policy(&wear.model, &[include_str!("studies/policy.json")])?, wear.target);
    Ok(())
}

#[test]
fn logs_are_read_evaluated_and_fitted() -> Result<()> {
    let (Preset { model, behavior, .. }, quiet) = (preset(&PresetRequest::Tiger {})?, Progress::none());
    let mut request = SimulateRequest::new(behavior, 300, 3);
    (request.seed, request.double_sample) = (Some(5), true);
    let drawn: Log = simulate(&model, &request, quiet)?;

    let mut options = LogOptions::default();
    (options.separator, options.decimal, options.drop_invalid) = (Some(','), Some('.'), false);
    let columns: &mut LogColumns = &mut options.columns;
    columns.action = Some(Some("action".to_owned()));
    columns.behavior_probability = Some(Some(NumberOrColumn::Column("behavior_prob".into())));
    columns.observation =
        Some(Some(ObservationColumns::One(ObservationColumn::Labels("observation".into()))));
    (columns.time, columns.done, columns.first, columns.behavior_log_probability) =
        (Some(None), None, None, None);
    (columns.episode, columns.step, columns.reward, columns.target_probability) = (None, None, None, None);
    (columns.terminated, columns.truncated) = (None, None);
    let log = read_log(write_log(&drawn)?.text, &options, quiet)?;
    assert_eq!(
        [log.episodes(), log.rows(), log.horizon(), log.actions().len(), log.observations().len()],
        [300, 900, 3, 3, 3]
    );
    let _: (Vec<String>, &[String], &[String]) = (log.columns(), log.warnings(), model.warnings());

    let (mut fdvf, mut bellman) = (FdvfOptions::default(), BellmanOptions::default());
    (fdvf.window, fdvf.truncated, fdvf.future, fdvf.reach) = (Some(1), None, None, None);
    (bellman.epsilon, bellman.features, bellman.at_centers) = (Some(0.5), Some(Features::Tents), None);
    let mut request = EvaluateRequest::new(table(), 0.9);
    (request.horizon, request.estimate_behavior, request.seed) = (Some(3), false, Some(2));
    request.estimators = Some(vec![
        Estimator::Is {},
        Estimator::Wis {},
        Estimator::Pdis {},
        Estimator::Wpdis {},
        Estimator::truncated_is(Some(1)),
        Estimator::fqe(Some(Abstraction::cover(0.5))),
        Estimator::doubly_robust(Some(Abstraction::History {})),
        Estimator::marginalized_is(None),
        Estimator::Fdvf(fdvf),
        Estimator::DoubleSampling(bellman.clone()),
        Estimator::Lstd(bellman.clone()),
        Estimator::SingleSampling(bellman),
    ]);
    let evaluation = evaluate(&drawn, Some(&model), &request, quiet)?;
    for (index, estimate) in evaluation.estimates[..4].iter().enumerate() {
        assert_close(estimate.value.unwrap(), &recorded()["estimates"][0][index]);
    }
    assert!(evaluation.estimates.iter().all(|estimate| estimate.unavailable.is_none()));
    read_every_field(evaluation);

    let (mut fitting, mut last) = (FitRequest::default(), LoggedBeliefsRequest::default());
    (fitting.states, fitting.discount, fitting.budget, last.last_only) =
        (Some(2), Some(0.9), Some(1e6), true);
    let fitted = fit_model(&log, &fitting, quiet)?;
    let LoggedBeliefs { beliefs, dimension, impossible_rows, .. } =
        logged_beliefs(&fitted, &log, &last, quiet)?;
    assert_eq!((beliefs.len(), dimension, impossible_rows, fitted.discount()), (600, 2, 0, 0.9));
    Ok(())
}

/// This compiles only while each field of an evaluation keeps its name and its type.
fn read_every_field(all: Evaluation) {
    type Interval = Option<[f64; 2]>;
    let _: (Quantity, Vec<String>) = (all.behavior_value, all.assumptions);
    let _: (Level, Vec<String>) = (all.verdict.level.max(Level::Weak), all.verdict.reasons);
    let _ = all
        .checks
        .into_iter()
        .map(|check: Check| -> (&'static str, Level, String) { (check.name, check.level, check.text) });
    let _ = all
        .advice
        .into_iter()
        .map(|one: Advice| -> (Remedy, Option<Quantity>, String) { (one.remedy, one.amount, one.text) });
    let _ = [Remedy::ShorterHorizon, Remedy::NearerTarget, Remedy::MoreEpisodes, Remedy::OtherLogging];
    if let Some(Headline { index, why, difference: Some(Difference { value, interval, .. }), .. }) =
        all.headline
    {
        let _: (usize, String, Quantity, Interval) = (index, why, value, interval);
    }
    for one in all.estimates {
        let Estimate { estimator, label, interval, noise, verdict, assumption, details, .. } = one;
        let _: (Estimator, String, [Interval; 2], Verdict, Option<String>) =
            (estimator, label, [interval, noise], verdict, assumption);
        let EstimatorDetails {
            epsilon,
            singleton_share,
            unvisited_mass,
            coverage,
            guard,
            shrinkage,
            stability,
            ..
        } = details;
        let _: [Option<f64>; 7] =
            [epsilon, singleton_share, unvisited_mass, coverage, guard, shrinkage, stability];
        let _: (Option<Abstraction>, Option<usize>, bool) =
            (details.abstraction, details.cells, details.clipped);
    }
    let found: Diagnostics = all.diagnostics;
    let _: [Option<f64>; 3] = [found.effective_sample_size, found.tail_shape, found.telling_episodes];
    let Unlogged { mass, places, .. } = found.unlogged;
    let _: [Option<Quantity>; 2] = [found.mean_weight, mass];
    let _ = found
        .by_step
        .iter()
        .map(|step: &StepWeights| -> (f64, Quantity) { (step.effective_sample_size, step.mean_weight) });
    let _ = found.heaviest_episode.map(|one: HeaviestEpisode| -> (String, f64) { (one.episode, one.share) });
    for UnloggedPlace { observation, action, probability, .. } in places {
        let _: ([Option<String>; 2], f64) = ([observation, action], probability);
    }
}
