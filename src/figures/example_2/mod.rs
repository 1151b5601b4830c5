//! Example 2: when the past fades quickly a short window will do, and coverage grows only with its length.

mod race;
mod settings;
mod tapes;

pub use tapes::tapes;

use super::Subject;
use super::curve::Curve;
use super::experiment::Experiment;
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{Comparison, Forgetting, beliefs_are_one_hot, policy_diameter};
use crate::error::{Result, in_range};
use crate::ope::{Estimator, FdvfOptions};
use crate::policy::{CompiledPolicy, Policy};
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::{Reachable, compile_on};
use race::{Fading, Race};
use serde::Serialize;
use settings::Example2Settings;

/// The longest window whose diameter is found, and the longest whose coverage is.
const LONGEST: usize = 16;
const LONGEST_COVERED: u32 = 5;
/// The FDVF ratio is taken at this step, or at the deepest before it that the budget allows.
const RATIO_STEP: usize = 8;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Example2Data {
    /// Diameters of a window's bin against T: of beliefs from above and below, and of the policy from above.
    upper: Curve,
    lower: Curve,
    policy: Curve,
    /// T(ε) for the model and for the policy: from above if a window of at most 16 is known to reach ε, and otherwise
    /// from below, if anything is known.
    model_window: Option<Quantity>,
    policy_window: Option<Quantity>,
    /// The lifted target's L∞ on windows against T, and the target's own on histories.
    coverage: Curve,
    history_coverage: Quantity,
    /// The lifted target's FDVF ratio against T, at this step.
    ratio: Curve,
    ratio_step: u32,
    /// Its square, to which the data that Theorem 10 asks for is proportional.
    cost: Curve,
    /// Whether L∞ equals the square of that ratio by the paper's hypothesis.
    one_hot: bool,
    fading: Fading,
    /// Fading against the growth of L∞, and against that of the ratio's square, which is what Theorem 10 uses.
    races: [Race; 2],
}

/// The shortest window that a bound from above shows to be enough.
fn enough(upper: &Curve, epsilon: f64) -> Option<Quantity> {
    let point = upper.0.iter().find(|point| point.y.to_f64() <= epsilon)?;
    Some(Quantity::new(point.x, Basis::AtMost))
}

/// One more than the longest window that a bound from below shows to be too short.
fn needed(lower: &Curve, epsilon: f64) -> Option<Quantity> {
    let point = lower.0.iter().rfind(|point| point.y.to_f64() > epsilon)?;
    Some(Quantity::new(point.x + 1.0, Basis::AtLeast))
}

/// The ratio for each length of window, all at one step. A window as long as the history is left out: its ratio is the
/// history's, whatever the length.
fn fdvf_ratios(
    comparison: Comparison,
    lifted: &[Box<dyn CompiledPolicy + '_>],
    horizon: usize,
) -> (Curve, u32) {
    let at = |index: usize, step: usize| {
        Comparison { target: &*lifted[index], ..comparison }.fdvf(&Bins::window(index + 1), step)[1]
    };
    // The longest window costs the most, so it fixes the step.
    let last = lifted.len() - 1;
    let longest = at(last, horizon.min(RATIO_STEP));
    let step = longest.step as usize;
    let found = (0..lifted.len().min(step - 1))
        .map(|index| (index, if index == last { longest } else { at(index, step) }));
    let curve = found.filter(|(_, found)| found.step == longest.step);
    (curve.map(|(index, found)| ((index + 1) as f64, found.ratio)).collect(), longest.step)
}

pub fn compute(settings: &Example2Settings, subject: &Subject, progress: Progress) -> Result<Example2Data> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 1000.0)? as usize;
    let problem = settings.problem(subject)?;
    let (model, seed, budget) = (&*problem.model, settings.seed, subject.budget(2e6));
    let compile = |policy: &Policy| compile_on(model, policy, horizon);
    let target = compile(&problem.target).map_err(|error| error.within("target"))?;
    let behavior = compile(&problem.behavior).map_err(|error| error.within("behavior"))?;
    let reachable = Reachable::by_any_policy(model, LONGEST, seed, budget.share(0.4))?;
    let forgetting = Forgetting::new(model, &reachable, LONGEST, budget);
    let diameter =
        |(length, &beliefs): (usize, &Quantity)| policy_diameter(&problem.target, &*target, length, beliefs);
    let policy = Curve::by_step((1..).zip(&forgetting.upper).map(diameter));
    let fading = Fading::new(&problem.target, &*target, &forgetting);

    let comparison =
        Comparison { model, target: &*target, behavior: &*behavior, seed, budget: budget.share(0.75) };
    let lift = |length| compile(&problem.target.lifted(Abstraction::Window { length }));
    let lifted = (1..=LONGEST_COVERED.min(settings.horizon)).map(lift).collect::<Result<Vec<_>>>()?;
    let mut coverage = Curve::default();
    for (length, target) in (1..).zip(&lifted) {
        progress.report(0.7 * length as f64 / lifted.len() as f64)?;
        let on_window = Comparison { target: &**target, ..comparison };
        let found = on_window.ratios(&mut Bins::window(length), &[horizon], Progress::none())?;
        coverage.push(length as f64, found[0].1.linf);
    }
    let (ratio, ratio_step) =
        fdvf_ratios(Comparison { budget: subject.budget(6e6), ..comparison }, &lifted, horizon);
    let squares: Curve = ratio.0.iter().map(|point| (point.x, point.y.to_the(2.0))).collect();
    let (upper, lower) = (Curve::by_step(forgetting.upper), Curve::by_step(forgetting.lower));
    Ok(Example2Data {
        model_window: enough(&upper, settings.epsilon).or_else(|| needed(&lower, settings.epsilon)),
        policy_window: enough(&policy, settings.epsilon),
        upper,
        lower,
        policy,
        races: [&coverage, &squares].map(|cost| Race::new(cost, fading)),
        coverage,
        history_coverage: comparison.on_histories(&[horizon], progress.part(0.85, 1.0))?[0].linf,
        ratio,
        ratio_step,
        cost: squares,
        one_hot: beliefs_are_one_hot(model),
        fading,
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
