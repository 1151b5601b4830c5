//! Example 2: when the past fades quickly a short window will do, and coverage grows only with its length.

use super::Subject;
use super::curve::Curve;
use super::experiment::Experiment;
use super::subject::Problem;
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{Comparison, Forgetting, policy_diameter};
use crate::error::{Result, in_range};
use crate::ope::{Estimator, FdvfOptions};
use crate::presets::Ring;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::{Reachable, compile_on};
use serde::{Deserialize, Serialize};

/// The longest window whose diameter is found, and the longest whose coverage is.
const LONGEST: usize = 16;
const LONGEST_COVERED: u32 = 5;

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Example2Settings {
    mixing: f64,
    keep: f64,
    epsilon: f64,
    beta: f64,
    accuracy: f64,
    horizon: u32,
    seed: u32,
}

impl Example2Settings {
    fn problem<'a>(&self, subject: &Subject<'a>) -> Result<Problem<'a>> {
        let ring = Ring { mixing: [self.mixing; 2], accuracy: self.accuracy, ..Ring::A };
        subject.or_else(|| Ok((ring.model()?, ring.leaky(self.keep, self.beta))))
    }
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example2Data {
    /// Diameters of a window's bin against T: of beliefs from above and below, and of the policy.
    upper: Curve,
    lower: Curve,
    policy: Curve,
    /// T(ε) for the model and for the policy, if a window of at most 16 reaches ε.
    model_window: Option<Quantity>,
    policy_window: Option<Quantity>,
    /// The lifted target's L∞ on windows against T, and the target's own on histories.
    coverage: Curve,
    history_coverage: Quantity,
    /// For each further observation kept: the factor g on coverage, and the factor on the policy's diameter.
    growth: Option<Quantity>,
    fading: Option<Quantity>,
    /// (1 − ln g / ln(1/fading))/2: the error falls as n to minus this. None if it doesn't fall.
    rate: Option<Quantity>,
}

fn window_for(diameters: &Curve, epsilon: f64) -> Option<Quantity> {
    let point = diameters.0.iter().find(|point| point.y.to_f64() <= epsilon)?;
    Some(Quantity::new(
        point.x,
        if point.y.basis == Basis::Estimate { Basis::Estimate } else { Basis::AtMost },
    ))
}

pub fn compute(settings: &Example2Settings, subject: &Subject, progress: Progress) -> Result<Example2Data> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 1000.0)? as usize;
    let problem = settings.problem(subject)?;
    let (model, seed, budget) = (&*problem.model, settings.seed, subject.budget(2e6));
    let reachable = Reachable::by_any_policy(model, LONGEST, seed, budget.share(0.4))?;
    let forgetting = Forgetting::new(model, &reachable, LONGEST, budget);
    let target = compile_on(model, &problem.target, horizon).map_err(|error| error.within("target"))?;
    let behavior = compile_on(model, &problem.behavior, horizon).map_err(|error| error.within("behavior"))?;
    let diameter =
        |(length, &beliefs): (usize, &Quantity)| policy_diameter(&problem.target, &*target, length, beliefs);
    let policy = Curve::by_step((1..).zip(&forgetting.upper).map(diameter));

    let comparison =
        Comparison { model, target: &*target, behavior: &*behavior, seed, budget: budget.share(0.5) };
    let mut coverage = Curve::default();
    for length in 1..=LONGEST_COVERED.min(settings.horizon) {
        progress.report(f64::from(length) / f64::from(LONGEST_COVERED + 2))?;
        let lifted = compile_on(model, &problem.target.lifted(Abstraction::Window { length }), horizon)?;
        let found = Comparison { target: &*lifted, ..comparison }.ratios(
            &mut Bins::window(length as usize),
            &[horizon],
            Progress::none(),
        )?;
        coverage.push(length.into(), found[0].1.linf);
    }
    let growth = coverage.growth(0.0);
    let finite_memory = policy.0[LONGEST - 1].y.sign == 0;
    let fading = policy.growth(0.5).map(|fading| fading.labelled(Basis::Estimate));
    let rate = match (growth, fading) {
        (Some(_), _) if finite_memory => Some(0.5),
        (Some(growth), Some(fading)) if fading.ln() < -1e-9 => {
            Some((1.0 + growth.ln().max(0.0) / fading.ln()) / 2.0)
        }
        _ => None,
    };
    let upper = Curve::by_step(forgetting.upper);
    Ok(Example2Data {
        model_window: window_for(&upper, settings.epsilon),
        policy_window: window_for(&policy, settings.epsilon),
        upper,
        lower: Curve::by_step(forgetting.lower),
        policy,
        coverage,
        history_coverage: comparison.on_histories(&[horizon], progress.part(0.85, 1.0))?[0].linf,
        growth,
        fading,
        rate: rate.filter(|&rate| rate > 0.0).map(Quantity::estimate),
    })
}

/// FDVF's measured error, with its own choice of window, beside the paper's rate.
pub fn experiment<'a>(settings: &Example2Settings, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    let (problem, estimator) = (settings.problem(subject)?, Estimator::Fdvf(FdvfOptions::default()));
    let experiment = Experiment::against_episodes(
        problem,
        estimator,
        &[30, 100, 300, 1000, 3000],
        settings.horizon,
        settings.seed,
    );
    Ok(Experiment { rate: Some(-1.0 / 4.0), ..experiment })
}
