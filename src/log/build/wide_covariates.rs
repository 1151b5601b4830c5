//! The covariates of a wide table that become known after its first stage. They are held once for each episode.

use super::covariates::{check, covariate};
use super::roles::Position;
use super::rows::Rows;
use crate::error::Result;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::covariates::Covariate;
use crate::log::kinds::Kind;
use crate::log::number::Decimal;
use crate::log::screen::{self, Findings};
use crate::log::table::Source;
use crate::runtime::Progress;

pub struct Later {
    /// With a row for each of the wide table's.
    pub column: Column,
    kind: Kind,
    /// The index of the stage from which it is known.
    stage: usize,
    warnings: Vec<String>,
}

impl Later {
    /// `reached` holds each row's number of stages. None if some value is a fault, which the builder must then place.
    pub fn new(
        column: &Column,
        is_categorical: bool,
        stage: usize,
        reached: &[usize],
        decimal: Decimal,
    ) -> Option<Self> {
        let column = column.at((0..reached.len()).map(|row| (reached[row] > stage).then_some(row)));
        let mut rows = Rows::new(Source::default(), reached.len(), Position::default(), decimal, false);
        let kind = check(&mut rows, &column, is_categorical).ok().filter(|_| rows.first_fault.is_none())?;
        Some(Self { column, kind, stage, warnings: rows.source.warnings })
    }
}

/// Gives them to the log, and screens each against the step at which it became known.
pub fn add(
    log: &mut Log,
    later: Vec<Later>,
    returns: &[f64],
    decimal: Decimal,
    findings: &mut Findings,
    progress: Progress,
) -> Result<()> {
    let first = log.covariates.len();
    for Later { column, kind, stage, warnings } in later {
        progress.report(0.0)?;
        let table_rows = log.table_rows.as_deref().unwrap_or_default();
        let own =
            column.at(log.spans().map(|rows| (rows.len() > stage).then(|| table_rows[rows.start] as usize)));
        log.warnings.extend(warnings);
        let made = covariate(&own, kind, &Vec::from_iter(0..own.len() as u32), decimal, &mut log.warnings);
        log.covariates.push(Covariate { known_from: Some(stage), ..made });
    }
    let stages: std::collections::BTreeSet<_> =
        log.covariates[first..].iter().filter_map(|one| one.known_from).collect();
    for stage in stages {
        let episodes = Vec::from_iter((0..log.episodes()).filter(|&episode| log.span(episode).len() > stage));
        let step = one_step(log, stage, &episodes);
        let returns = Vec::from_iter(episodes.iter().map(|&episode| returns[episode]));
        screen::by_values(&step, &returns, findings, progress)?;
        screen::defects(&step, findings, progress)?;
    }
    Ok(())
}

/// A log of one step of these episodes, with the covariates that became known there.
fn one_step(log: &Log, step: usize, episodes: &[usize]) -> Log {
    let rows = || episodes.iter().map(|&episode| log.span(episode).start + step);
    let own = log.covariates.iter().filter(|covariate| covariate.known_from == Some(step));
    Log {
        starts: (0..=episodes.len() as u32).collect(),
        terminated: vec![false; episodes.len()],
        action_names: log.action_names.clone(),
        action: rows().map(|row| log.action[row]).collect(),
        reward: rows().map(|row| log.reward[row]).collect(),
        behavior_probability: log.behavior_probabilities().map(|all| rows().map(|row| all[row]).collect()),
        covariates: own
            .map(|covariate| Covariate { known_from: None, ..covariate.at(episodes, &[]) })
            .collect(),
        ..Log::blank()
    }
}
