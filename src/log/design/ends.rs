//! Whether the shorter episodes ended or were cut off, where no flag says so and the answer turns on it.

use super::evidence::{CLEAR_SCORE, SEVERAL};
use super::question::Asker;
use super::reading::Reading;
use crate::error::Result;
use crate::log::Log;
use crate::log::options::{Ends, set};
use crate::numeric::words::quoted;
use crate::runtime::Progress;
use serde_json::json;

/// A mean, with what its standard error needs.
#[derive(Clone, Copy, Default)]
struct Mean {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Mean {
    fn add(&mut self, value: f64) {
        *self =
            Self { count: self.count + 1.0, sum: self.sum + value, squares: self.squares + value * value };
    }

    fn value(self) -> f64 {
        self.sum / self.count
    }

    fn variance(self) -> f64 {
        (self.squares / self.count - self.value() * self.value()).max(0.0) / self.count
    }

    /// How far it is above another, in standard errors.
    fn lead(self, other: Self) -> f64 {
        (self.value() - other.value()) / (self.variance() + other.variance()).sqrt().max(f64::MIN_POSITIVE)
    }
}

pub fn settle(log: &mut Log, reading: &Reading, once: bool) -> Result<()> {
    if reading.is_wide || log.roles.has_end_flags() {
        return Ok(());
    }
    // An agent that logs its own probability at each step logs its episodes to their end.
    let varies = |all: &[f64]| all.iter().any(|&probability| probability != all[0]);
    let is_an_agents =
        !once && log.behavior_column.is_some() && log.behavior_probabilities().is_some_and(varies);
    match reading.options().ends {
        Some(Ends::Truncated) => log.terminated.fill(false),
        Some(_) => {}
        None if !is_an_agents && log.terminated.contains(&true) && pays_before_the_end(log) => {
            compare_actions(log, reading, once)?;
            log.assumes_ends = !once;
        }
        None => {}
    }
    Ok(())
}

/// If not, an episode that was cut off would have had no outcome.
fn pays_before_the_end(log: &Log) -> bool {
    log.spans().any(|rows| log.reward[rows.start..rows.end - 1].iter().any(|reward| reward.abs() > 0.0))
}

/// If short episodes ended, an action is worth its reward for as long as it keeps them going. If they were cut off, it is
/// worth its reward at every step.
fn compare_actions(log: &Log, reading: &Reading, once: bool) -> Result<()> {
    let horizon = log.horizon();
    let (mut rewards, mut going_on) =
        (vec![Mean::default(); log.actions().len()], vec![Mean::default(); log.actions().len()]);
    for rows in log.spans() {
        for row in rows.clone().filter(|&row| !log.reward[row].is_nan()) {
            let (action, goes_on) = (log.action[row] as usize, row + 1 < rows.end);
            rewards[action].add(log.reward[row]);
            if row + 1 - rows.start < horizon {
                going_on[action].add(f64::from(goes_on));
            }
        }
    }
    let total = |action: usize| {
        let steps = (1..horizon).fold(1.0, |steps, _| 1.0 + going_on[action].value() * steps);
        rewards[action].value() * steps
    };
    let common = || (0..rewards.len()).filter(|&action| going_on[action].count >= (2 * SEVERAL) as f64);
    let Some(best) = common().max_by(|&a, &b| total(a).total_cmp(&total(b))) else {
        return Ok(());
    };
    // Where a user's visits are not numbered and often pay nothing, more of them are a result. The rival must then be clearly better.
    let often_pays_nothing =
        4 * log.reward.iter().filter(|reward| **reward == 0.0 || reward.is_nan()).count() > log.rows();
    let least_lead =
        if once && set(&log.roles.step).is_none() && often_pays_nothing { -CLEAR_SCORE } else { 2.0 };
    let is_rival = |&other: &usize| {
        let longer = going_on[best].lead(going_on[other]) * rewards[other].value().signum();
        let pays = rewards[other].value().abs() > CLEAR_SCORE * rewards[other].variance().sqrt();
        pays && longer > CLEAR_SCORE && rewards[best].lead(rewards[other]) < least_lead
    };
    let Some(rival) = common().find(is_rival) else { return Ok(()) };
    ask(reading.asker, &quoted(&log.actions()[best]), &quoted(&log.actions()[rival]))
}

fn ask(asker: Asker, better: &str, worse: &str) -> Result<()> {
    let cause = format!(
        "Episodes differ in length, and no column says why. If the short ones ended, {better} earns more than {worse}; \
        if they were cut off, it may not. Did they really end?"
    );
    let choices = vec![
        ("Yes: they ended, and earned no more".into(), json!({ "ends": "terminated" })),
        ("No: they were cut off, or dropped out".into(), json!({ "ends": "truncated" })),
    ];
    asker.ask("shortEpisodes", cause, choices)
}

impl Log {
    /// The other reading of a log whose short episodes were only assumed to have ended.
    pub(crate) fn if_cut_off(&self) -> Option<Self> {
        let cut = || Self { terminated: vec![false; self.episodes()], assumes_ends: false, ..self.clone() };
        self.assumes_ends.then(cut)
    }

    /// Fails with the question that tells the two readings apart.
    pub(crate) fn ask_about_ends(&self, better: &str, worse: &str) -> Result<()> {
        let options = &self.options.clone().with_columns(self.roles.clone());
        ask(Asker { options, is_quiet: false, progress: Progress::none() }, better, worse)
    }
}
