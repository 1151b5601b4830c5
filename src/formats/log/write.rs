//! Writes a log as CSV that [`read_log`](super::read_log) reads back.

use crate::error::Result;
use crate::formats::Written;
use crate::limits;
use crate::log::{Log, is_known_name, is_target_name};
use std::fmt::Write;

/// A log as CSV, one row for each step. Costs are written as rewards, and every propensity as that of the logged action.
pub fn write_log(log: &Log) -> Result<Written> {
    let cells = |names: &[String]| names.iter().map(|name| cell(name)).collect::<Vec<_>>();
    let (observations, actions) = (cells(log.observations()), cells(log.actions()));
    let behavior = log.behavior_probability.iter().map(|values| ("behavior_prob", values));
    let mut text = "episode,step,observation,action,reward,terminated,truncated".to_owned();
    if log.clusters.is_some() {
        text += ",cluster";
    }
    // A column with a role's name could take that role when the file is read.
    let is_taken = |name: &str| is_known_name(name) && !is_target_name(name);
    let (clashing, spares): (Vec<_>, Vec<_>) = log.columns.iter().partition(|column| is_taken(&column.0));
    let numbers: Vec<_> =
        behavior.chain(spares.iter().map(|(name, values)| (name.as_str(), values))).collect();
    limits::WRITTEN_CELLS.check(log.rows() as u64 * (text.split(',').count() + numbers.len()) as u64)?;
    numbers.iter().for_each(|(name, _)| text += &format!(",{}", cell(name)));
    for (episode, rows) in log.spans().enumerate() {
        let id = cell(&log.episode_name(episode));
        let cluster = log.clusters().map(|clusters| log.cluster_ids.get(clusters[episode] as usize));
        let cluster = cluster.map_or_else(String::new, |name| format!(",{}", cell(name)));
        for (step, row) in rows.clone().enumerate() {
            let (observation, action) = (log.observation[row] as usize, log.action[row] as usize);
            let end = match (row + 1 == rows.end, log.terminated[episode]) {
                (false, _) => "0,0",
                (true, true) => "1,0",
                (true, false) => "0,1",
            };
            _ = write!(
                text,
                "\n{id},{step},{},{},{},{end}{cluster}",
                observations[observation], actions[action], log.reward[row]
            );
            numbers.iter().for_each(|(_, values)| _ = write!(text, ",{}", values[row]));
        }
    }
    text.push('\n');
    let mut warnings = Vec::new();
    if log.second_samples.is_some() {
        warnings.push(
            "The second samples are not written, so double sampling can't run on this file.".to_owned(),
        );
    }
    if let Some((name, _)) = log.unkept_columns.first() {
        warnings.push(format!("Columns that were not kept, such as \"{name}\", are not written."));
    }
    if let Some((name, _)) = clashing.first() {
        warnings.push(format!(
            "The column \"{name}\" is not written, because its name would give it another role."
        ));
    }
    Ok(Written { text, warnings })
}

/// Quotes a name where CSV needs it, and puts an apostrophe before one that a spreadsheet would run as a formula.
fn cell(name: &str) -> String {
    let formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && !name.parse::<f64>().is_ok_and(f64::is_finite);
    let name = format!("{}{name}", if formula { "'" } else { "" });
    if name.contains([',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name
    }
}
