//! A simulated log as CSV, with the target's probabilities beside the behaviour's, so that it can be evaluated alone.

use crate::error::Result;
use crate::figures::Subject;
use crate::formats::{Written, write_log};
use crate::policy::{Context, Recall, Tracker};
use crate::runtime::Progress;
use crate::simulation::{SimulateRequest, actor_on, simulate};

pub fn compute(request: &SimulateRequest, subject: &Subject, progress: Progress) -> Result<Written> {
    let model = subject.own_model()?;
    let mut log = simulate(model, request, progress.part(0.0, 0.4))?;
    let target = actor_on(model, &subject.target.clone().unwrap_or_default(), log.horizon())?;
    let mut tracker = Tracker::new(Some(model), &[&*target], Recall::default());
    let (mut context, mut chances) = (Context::default(), vec![0.0; model.actions().len()]);
    let mut column = Vec::with_capacity(log.rows());
    for (episode, rows) in log.spans().enumerate() {
        progress.part(0.4, 1.0).tick(episode, log.episodes());
        tracker.start(&mut context, log.observation[rows.start]);
        for row in rows.clone() {
            if row > rows.start {
                tracker.advance(&mut context, log.action[row - 1], log.observation[row]);
            }
            tracker.act(0, &context, &mut chances);
            column.push(chances[log.action[row] as usize]);
        }
    }
    log.columns.push(("target_prob".to_owned(), column));
    write_log(&log)
}
