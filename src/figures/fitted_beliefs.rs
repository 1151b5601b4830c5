//! What an estimator needs to run on beliefs that are fitted to its own log, in place of the true model's.

use super::subject::Problem;
use crate::error::Result;
use crate::learning::{FitRequest, fit_model};
use crate::log::Log;
use crate::model::Model;
use crate::policy::{AgentState, Memory, Policy, Tracker};
use crate::runtime::Progress;
use crate::simulation::compile_on;

/// The fit is given the true number of states, up to this many.
const MOST_STATES: usize = 8;
/// Enough to search on about 2,000 rows and then polish on 20,000. A map makes hundreds of fits.
const BUDGET: f64 = 2e8;

pub struct FittedBeliefs {
    /// The log, with the target's probability of each action in a column.
    pub log: Log,
    pub model: Model,
    /// The target, as those columns. Run on the fitted beliefs instead, it would be another policy.
    pub target: Policy,
}

impl FittedBeliefs {
    /// `log` was simulated from the problem's model.
    pub fn new(problem: &Problem, log: &Log, horizon: usize, seed: u32) -> Result<Self> {
        let (model, actions) = (&*problem.model, problem.model.actions());
        let compiled = compile_on(model, &problem.target, horizon)?;
        let mut tracker = Tracker::new(Some(model), &[&*compiled], Memory::default());
        let (mut agent_state, mut probabilities) = (AgentState::default(), vec![0.0; actions.len()]);
        let mut columns: Vec<_> = actions.iter().map(|action| (action.clone(), Vec::new())).collect();
        for rows in log.spans() {
            for row in rows.clone() {
                match row == rows.start {
                    true => tracker.start(&mut agent_state, log.observation[row]),
                    false => tracker.advance(&mut agent_state, log.action[row - 1], log.observation[row]),
                };
                tracker.act(0, &agent_state, &mut probabilities);
                columns
                    .iter_mut()
                    .zip(&probabilities)
                    .for_each(|(column, &probability)| column.1.push(probability));
            }
        }
        let request = FitRequest {
            states: Some(model.states().len().min(MOST_STATES) as u32),
            seed: Some(seed),
            budget: Some(BUDGET),
            ..FitRequest::default()
        };
        Ok(Self {
            model: fit_model(log, &request, Progress::none())?,
            log: Log { columns, second_samples: None, ..log.clone() },
            target: Policy::Columns {
                names: actions.iter().map(|action| (action.clone(), action.clone())).collect(),
            },
        })
    }
}
