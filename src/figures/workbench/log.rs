//! A simulated log as CSV, with the target's probabilities beside the behaviour's, so that it can be evaluated alone.

use crate::error::Result;
use crate::figures::Subject;
use crate::formats::{Written, write_log};
use crate::policy::{AgentState, Memory, Tracker};
use crate::runtime::Progress;
use crate::simulation::{SimulateRequest, compile_on, simulate};

pub fn compute(request: &SimulateRequest, subject: &Subject, progress: Progress) -> Result<Written> {
    let model = subject.own_model()?;
    let mut log = simulate(model, request, progress.part(0.0, 0.4))?;
    let target = compile_on(model, &subject.target.clone().unwrap_or_default(), log.horizon())?;
    let mut tracker = Tracker::new(Some(model), &[&*target], Memory::default());
    let (mut agent_state, mut probabilities) = (AgentState::default(), vec![0.0; model.actions().len()]);
    let mut column = Vec::with_capacity(log.rows());
    for (episode, rows) in log.spans().enumerate() {
        progress.part(0.4, 1.0).tick(episode, log.episodes())?;
        tracker.start(&mut agent_state, log.observation[rows.start]);
        for row in rows.clone() {
            if row > rows.start {
                tracker.advance(&mut agent_state, log.action[row - 1], log.observation[row]);
            }
            tracker.act(0, &agent_state, &mut probabilities);
            column.push(probabilities[log.action[row] as usize]);
        }
    }
    log.columns.push(("target_prob".to_owned(), column));
    write_log(&log)
}
