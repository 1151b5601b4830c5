//! Which estimators to run on a log: the default list, and the page's sweeps over windows and radii.

use super::estimators::{Estimator, FdvfOptions};
use super::input::PreparedLog;
use super::request::EvaluateRequest;
use crate::abstraction::Abstraction;
use crate::log::Log;
use crate::numeric::words::count;
use crate::policy::Policy;
use serde::Serialize;

/// A log with more rows has data for windows and covers whose tables would take minutes to solve, so it gets coarse ones.
const LARGE_LOG: usize = 200_000;
const PAIRS_OF_A_LARGE_LOG: f64 = 1100.0;
const RADIUS_OF_A_LARGE_LOG: f64 = 0.1;
/// A table is swept once for each step, so episodes longer than this get tables that are smaller in proportion.
const LONG_HORIZON: usize = 2000;
/// Choosing a radius filters the log dozens of times. It is not tried by default on a model with more states than the
/// first number, if the log's beliefs would hold more numbers than the second.
const COSTLY_COVER: [f64; 2] = [5e3, 1e7];
/// With more rows, the default list takes long enough that the page waits to be asked.
const QUICK_ROWS: usize = 400_000;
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

/// The default estimator, and one of each other family that suits the log. Each comes with any reason not to run it.
pub fn default_estimators(prepared: &PreparedLog) -> Vec<(Estimator, Option<String>)> {
    let (log, horizon) = (prepared.log, prepared.horizon);
    let affordable =
        affordable_window(prepared.names.observations.len(), prepared.names.actions.len(), horizon);
    let window =
        (log.rows() > LARGE_LOG || horizon > LONG_HORIZON).then(|| affordable.clamp(1, horizon) as u32);
    let abstraction = || window.map(|length| Abstraction::Window { length });
    // A table of the observations would ignore the covariates.
    let is_tabular = log.covariates.is_empty() && log.available.is_none();
    let mut list = [&[Estimator::Pooled {}][..], &IMPORTANCE_SAMPLING].concat();
    list.extend(is_tabular.then(|| Estimator::fqe(abstraction())));
    // With one step there is no memory to shorten.
    list.extend((horizon > 1).then(|| Estimator::windowed_is(None)));
    if is_tabular && horizon > 1 {
        list.push(Estimator::marginalized_is(abstraction()));
        list.push(Estimator::Fdvf(FdvfOptions { window, ..FdvfOptions::default() }));
    }
    let mut list: Vec<_> = list.into_iter().map(|estimator| (estimator, None)).collect();
    if let Some(states) = prepared.model.map(|model| model.states().len()).filter(|_| is_tabular) {
        let is_costly =
            states as f64 > COSTLY_COVER[0] && prepared.mean_support() * log.rows() as f64 > COSTLY_COVER[1];
        let why = format!(
            "Covering beliefs over {} is slow, so it is not done by default. To run it, name it in estimators.",
            count(states, "state")
        );
        let cover = Abstraction::Cover { centers: None, epsilon: window.and(Some(RADIUS_OF_A_LARGE_LOG)) };
        list.push((Estimator::fqe(Some(cover)), is_costly.then_some(why)));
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
    let affordable = affordable_window(log.observations().len(), log.actions().len(), horizon);
    let longest = if large { affordable.clamp(2, LONGEST_SWEPT) } else { LONGEST_SWEPT };
    // Only marginalised IS can do with the logged action's probability alone.
    let on = match request.target {
        Policy::Column { .. } => Estimator::marginalized_is,
        _ => Estimator::fqe,
    };
    let lengths = (1..=longest.min(horizon) as u32).filter(|_| horizon > 1 && log.covariates.is_empty());
    let radii = if large { SWEPT_RADII_OF_A_LARGE_LOG } else { SWEPT_RADII };
    EvaluationPlan {
        large,
        quick: IMPORTANCE_SAMPLING.to_vec(),
        windows: lengths.map(|length| on(Some(Abstraction::Window { length }))).collect(),
        radii: radii.iter().map(|&epsilon| on(Some(Abstraction::cover(epsilon)))).collect(),
    }
}
