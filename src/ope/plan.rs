//! Which estimators to run on a log: the default list, and the page's sweeps over windows and radii.

use super::estimators::fdvf::FdvfOptions;
use super::estimators::list::Estimator;
use super::estimators::method::EstimatorDetails;
use super::inference::bootstrap::LARGE_LOG;
use super::input::design::MOST_CATEGORIES;
use super::input::evaluation_input::EvaluationInput;
use super::input::memory::MemoryLevel;
use super::request::EvaluateRequest;
use crate::abstraction::Abstraction;
use crate::log::Log;
use crate::numeric::words::count;
use crate::policy::Policy;
use serde::Serialize;

/// A large log has data for windows and covers whose tables would take minutes to resample, so it gets coarse ones.
const PAIRS_OF_A_LARGE_LOG: f64 = 1100.0;
const RADIUS_OF_A_LARGE_LOG: f64 = 0.1;
/// A table is swept once for each step, so episodes longer than this get tables that are smaller in proportion.
const LONG_HORIZON: usize = 2000;
/// Choosing a radius filters the log dozens of times. It is not tried by default on a model with more states than the
/// first number, if the log's beliefs would hold more numbers than the second.
const COSTLY_COVER: [f64; 2] = [5e3, 1e7];
/// With more rows, the default list takes long enough that the page waits to be asked.
const QUICK_ROWS: usize = 400_000;
const FEWEST_UNITS: usize = 10;
const LONGEST_SWEPT: usize = 8;
const SWEPT_RADII: &[f64] = &[0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0];
const SWEPT_RADII_OF_A_LARGE_LOG: &[f64] = &[0.1, 0.2, 0.5, 1.0];
const IMPORTANCE_SAMPLING: [Estimator; 4] =
    [Estimator::Is {}, Estimator::Wis {}, Estimator::Pdis {}, Estimator::Wpdis {}];

/// The longest window whose table stays small.
fn affordable_window(observations: usize, actions: usize, horizon: usize) -> usize {
    let pairs = (observations as f64 * actions as f64).max(2.0);
    let most = PAIRS_OF_A_LARGE_LOG * (LONG_HORIZON as f64 / horizon as f64).min(1.0);
    (libm::log(most) / libm::log(pairs)) as usize
}

/// Why an estimator of the default list is not run, if it would take far longer than all the others.
pub fn too_costly(input: &EvaluationInput, estimator: &Estimator) -> Option<String> {
    let Estimator::Fqe { abstraction: Some(Abstraction::Cover { .. }), .. } = estimator else { return None };
    let states = input.model?.states().len();
    let is_dense = || input.mean_support() * input.log.rows() as f64 > COSTLY_COVER[1];
    (states as f64 > COSTLY_COVER[0] && is_dense()).then(|| {
        format!("Covering beliefs over {} is slow, so it is not done by default. To run it, name it in estimators.", count(states, "state"))
    })
}

/// One estimator of each family. Those that can't run stay in the list, since each then says what it needs.
pub fn default_estimators(input: &EvaluationInput) -> Vec<Estimator> {
    if !input.has_covariates() {
        return tabular_estimators(input);
    }
    let mut list = match input.log.covariates.is_empty() && input.log.available.is_none() {
        true => tabular_estimators(input),
        false => IMPORTANCE_SAMPLING
            .into_iter()
            .chain([Estimator::doubly_robust(None).with_weighted(true)])
            .collect(),
    };
    list.extend(if input.is_staged() { vec![Estimator::linear_fqe(None)] } else { ladder(input) });
    list
}

/// The immediate effect, and linear FQE with ever more memory. Too few episodes for any verdict get no beliefs fitted.
fn ladder(input: &EvaluationInput) -> Vec<Estimator> {
    let levels = MemoryLevel::ALL.into_iter().take(if input.units < FEWEST_UNITS { 1 } else { usize::MAX });
    std::iter::once(Estimator::windowed_is(Some(1)))
        .chain(levels.map(|memory| Estimator::linear_fqe(Some(memory))))
        .collect()
}

/// What to add to the default list of a log without covariates, if none of it earns an interval.
pub fn last_resort(input: &EvaluationInput) -> Vec<Estimator> {
    let is_apt = !input.has_covariates()
        && !input.is_staged()
        && input.model.is_none()
        && input.units >= FEWEST_UNITS
        && input.target.is_complete()
        && input.log.observations().len() <= MOST_CATEGORIES;
    if is_apt { ladder(input) } else { Vec::new() }
}

/// What `compare` tries, in the order of the headline.
pub fn comparison_candidates(input: &EvaluationInput, has_ample_weights: bool) -> Vec<Estimator> {
    let leading = [MemoryLevel::Short, MemoryLevel::Long].map(|memory| Estimator::linear_fqe(Some(memory)));
    let mut list = default_estimators(input);
    let merit = |estimator: &Estimator| {
        let mut details = EstimatorDetails::default();
        match estimator {
            Estimator::LinearFqe { memory } => details.memory = memory.or(Some(MemoryLevel::Row)),
            Estimator::Fqe { abstraction: Some(Abstraction::Cover { .. }), .. } => {
                details.epsilon = Some(0.0)
            }
            _ => {}
        }
        (has_ample_weights || !leading.contains(estimator), estimator.definition().merit(&details).0)
    };
    // These are never better than weighted per-decision IS.
    list.retain(|estimator| {
        !IMPORTANCE_SAMPLING[..3].contains(estimator) && too_costly(input, estimator).is_none()
    });
    list.sort_by_key(merit);
    list.extend(last_resort(input).into_iter().filter(|estimator| leading.contains(estimator)));
    list
}

fn tabular_estimators(input: &EvaluationInput) -> Vec<Estimator> {
    let affordable =
        affordable_window(input.names.observations.len(), input.names.actions.len(), input.horizon);
    let is_large = input.log.rows() > LARGE_LOG;
    let window =
        (is_large || input.horizon > LONG_HORIZON).then(|| affordable.clamp(1, input.horizon) as u32);
    let abstraction = || window.map(|length| Abstraction::Window { length });
    let mut list = IMPORTANCE_SAMPLING.to_vec();
    list.extend([Estimator::doubly_robust(abstraction()).with_weighted(true), Estimator::fqe(abstraction())]);
    // With one step there is no memory to shorten.
    if input.horizon > 1 {
        list.push(Estimator::truncated_is(None));
        list.push(Estimator::marginalized_is(abstraction()));
        list.push(Estimator::Fdvf(FdvfOptions { window, ..FdvfOptions::default() }));
    }
    if input.model.is_some() {
        let epsilon = window.and(Some(RADIUS_OF_A_LARGE_LOG));
        list.push(Estimator::fqe(Some(Abstraction::Cover { centers: None, epsilon })));
    }
    list
}

/// What the log workbench runs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct EvaluationPlan {
    /// Whether the default list and the sweeps should wait until they are asked for.
    pub large: bool,
    /// What to run at once on a large log.
    pub quick: Vec<Estimator>,
    /// One estimator on windows of rising length. Empty if episodes have one step, or the log has covariates.
    pub windows: Vec<Estimator>,
    /// One estimator on covers of rising radius.
    pub radii: Vec<Estimator>,
}

/// Plans the estimators for a log and a request, whose own `estimators` are ignored.
pub fn plan_evaluation(log: &Log, request: &EvaluateRequest) -> EvaluationPlan {
    let large = log.rows() > QUICK_ROWS;
    let horizon = log.horizon().min(request.horizon.map_or(usize::MAX, |steps| steps as usize));
    let longest = match large {
        true => {
            affordable_window(log.observations().len(), log.actions().len(), horizon).clamp(2, LONGEST_SWEPT)
        }
        false => LONGEST_SWEPT,
    };
    // Only marginalised IS can do with the logged action's probability alone.
    let is_column = matches!(request.target, Policy::Column { .. });
    let on = |abstraction| {
        if is_column {
            Estimator::marginalized_is(Some(abstraction))
        } else {
            Estimator::fqe(Some(abstraction))
        }
    };
    let on_window = |length: usize| on(Abstraction::Window { length: length as u32 });
    let has_propensities =
        log.behavior_probability.is_some() || request.estimate_behavior || !log.covariates.is_empty();
    let radii = if large { SWEPT_RADII_OF_A_LARGE_LOG } else { SWEPT_RADII };
    EvaluationPlan {
        large,
        quick: if has_propensities { IMPORTANCE_SAMPLING.to_vec() } else { vec![on_window(1)] },
        windows: (1..=longest.min(horizon))
            .filter(|_| horizon > 1 && log.covariates.is_empty())
            .map(on_window)
            .collect(),
        radii: radii.iter().map(|&epsilon| on(Abstraction::cover(epsilon))).collect(),
    }
}
