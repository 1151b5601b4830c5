//! Which estimators to run on a log: the default list, and the page's sweeps over windows and radii.

use super::estimators::fdvf::FdvfOptions;
use super::estimators::list::Estimator;
use super::inference::bootstrap::LARGE_LOG;
use super::input::evaluation_input::EvaluationInput;
use super::request::EvaluateRequest;
use crate::abstraction::Abstraction;
use crate::log::Log;
use crate::policy::Policy;
use serde::Serialize;

/// A large log has data for windows and covers whose tables would take minutes to resample, so it gets coarse ones.
const PAIRS_OF_A_LARGE_LOG: f64 = 1100.0;
const RADIUS_OF_A_LARGE_LOG: f64 = 0.1;
/// With more rows, the default list takes long enough that the page waits to be asked.
const QUICK_ROWS: usize = 400_000;
const LONGEST_SWEPT: usize = 8;
const SWEPT_RADII: &[f64] = &[0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0];
const SWEPT_RADII_OF_A_LARGE_LOG: &[f64] = &[0.1, 0.2, 0.5, 1.0];
const IMPORTANCE_SAMPLING: [Estimator; 4] =
    [Estimator::Is {}, Estimator::Wis {}, Estimator::Pdis {}, Estimator::Wpdis {}];

/// The longest window whose table stays small.
fn affordable_window(observations: usize, actions: usize) -> usize {
    let pairs = (observations as f64 * actions as f64).max(2.0);
    (libm::log(PAIRS_OF_A_LARGE_LOG) / libm::log(pairs)) as usize
}

/// One estimator of each family. Those that can't run stay in the list, since each then says what it needs.
pub fn default_estimators(input: &EvaluationInput) -> Vec<Estimator> {
    let affordable = affordable_window(input.names.observations.len(), input.names.actions.len());
    let window = (input.log.rows() > LARGE_LOG).then(|| affordable.clamp(1, input.horizon) as u32);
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
    /// One estimator on windows of rising length. Empty if episodes have one step.
    pub windows: Vec<Estimator>,
    /// One estimator on covers of rising radius.
    pub radii: Vec<Estimator>,
}

/// Plans the estimators for a log and a request, whose own `estimators` are ignored.
pub fn plan_evaluation(log: &Log, request: &EvaluateRequest) -> EvaluationPlan {
    let large = log.rows() > QUICK_ROWS;
    let horizon = log.horizon().min(request.horizon.map_or(usize::MAX, |steps| steps as usize));
    let longest = match large {
        true => affordable_window(log.observations().len(), log.actions().len()).clamp(2, LONGEST_SWEPT),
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
    let has_propensities = log.behavior_probability.is_some() || request.estimate_behavior;
    let radii = if large { SWEPT_RADII_OF_A_LARGE_LOG } else { SWEPT_RADII };
    EvaluationPlan {
        large,
        quick: if has_propensities { IMPORTANCE_SAMPLING.to_vec() } else { vec![on_window(1)] },
        windows: (1..=longest.min(horizon)).filter(|_| horizon > 1).map(on_window).collect(),
        radii: radii.iter().map(|&epsilon| on(Abstraction::cover(epsilon))).collect(),
    }
}
