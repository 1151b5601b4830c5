//! The true Q of a policy, at any beliefs.

use super::value::{Valuation, ValueRequest};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Filter, Model, belief_from_dense};
use crate::policy::with_functions;
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{Interner, Signature};

/// The values share this many budgets, but each gets at least this share of one.
const BUDGETS: f64 = 10.0;
const LEAST_SHARE: f64 = 0.005;

/// Q(b, a) for each row of `beliefs` and each action: the value of taking the action, and then following the policy. The
/// request's horizon counts that first step. The policy may remember the belief or the last observation, and no more.
///
/// ```
/// use beliefcover::{Policy, PresetRequest, Progress, ValueRequest, preset, q_values};
///
/// let (tiger, request) = (preset(&PresetRequest::Tiger {})?, ValueRequest::new(Policy::Uniform {}, Some(1)));
/// let q = q_values(&tiger.model, &[0.5, 0.5], &request, Progress::none())?;
/// assert_eq!(q.iter().map(|q| q.to_f64()).collect::<Vec<_>>(), [-1.0, -45.0, -45.0]);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn q_values(
    model: &Model,
    beliefs: &[f64],
    request: &ValueRequest,
    progress: Progress,
) -> Result<Vec<Quantity>> {
    let (states, actions) = (model.states().len(), model.actions().len());
    limits::ENTRIES.check(beliefs.len().div_ceil(states) as u64 * actions as u64)?;
    let (mut known, mut distinct, mut of_row) = (Interner::default(), Vec::new(), Vec::new());
    for (row, dense) in beliefs.chunks(states).enumerate() {
        let belief =
            belief_from_dense(dense, states).map_err(|error| error.within(&format!("beliefs[{row}]")))?;
        let (index, is_new) = known.intern(Signature::default().belief(&belief));
        distinct.extend(is_new.then_some(belief));
        of_row.push(index as usize);
    }
    with_functions(|| {
        let (whole, compiled) = Valuation::requested(model, request)?;
        let memory = compiled.memory_needed();
        if memory.window > 1 || memory.memory > 0 {
            return Err(Error::policy(
                "This policy remembers more than the belief and the last observation, so a belief does not decide its Q. Give one that acts on those.",
            ));
        }
        let count = distinct.len() * actions;
        let budget: Budget = whole.budget.share((BUDGETS / count as f64).clamp(LEAST_SHARE, 1.0));
        let rest = Valuation { horizon: whole.horizon.map(|steps| steps - 1), budget, ..whole };
        let (mut filter, mut shifted, mut found) = (Filter::new(model), model.clone(), Vec::new());
        for action in 0..actions as u32 {
            for belief in &distinct {
                progress.report(found.len() as f64 / count as f64)?;
                let reward = belief.iter().map(|&(state, mass)| mass * model.rewards(state)[action as usize]);
                let mut predicted = Vec::new();
                filter.predict(belief, action, &mut predicted);
                shifted.begin_after(action, predicted);
                let later = match rest.horizon {
                    Some(0) => Quantity::exact(0.0),
                    _ => rest.value(&shifted, &*compiled, Progress::none())?,
                };
                let q = Quantity::new(reward.sum::<f64>() + whole.discount * later.to_f64(), later.basis);
                found.push(Quantity {
                    standard_error: later.standard_error.map(|error| whole.discount * error),
                    ..q
                });
            }
        }
        progress.report(1.0)?;
        let row = |&index: &usize| found[index..].iter().step_by(distinct.len()).copied();
        Ok(of_row.iter().flat_map(row).collect())
    })
}
