//! Works out the study behind a log, once its columns have their roles: who was assigned and how often, what the outcome
//! is, whom a row stands for, and who is missing.
//!
//! Where the file has one sensible reading, that is taken. Where it has two that give different answers, reading stops with
//! a question, whose choices each set an option. Nothing is inferred from what chance could well have produced.

mod assignment;
mod clusters;
mod confounders;
mod duplicates;
mod ends;
mod evidence;
mod outcome;
mod periods;
mod probabilities;
mod question;
mod reading;
mod sentence;
mod weights;

pub use assignment::with_arm_on_every_row;
pub use duplicates::Copies;
pub use outcome::{Growth, ask_about_blanks, counts_once, drops_blanks, mark_codes};
pub use question::Asker;
pub use reading::Reading;
pub use weights::is_drop_rate;

use super::Log;
use crate::error::Result;

/// The log must have `table_rows`, and NaN for each reward that is missing.
pub fn work_out(mut log: Log, reading: &Reading) -> Result<Log> {
    let once = !reading.is_wide && assignment::is_once(&log, reading)?;
    reading.asker.go_on()?;
    outcome::settle(&mut log, reading, once)?;
    ends::settle(&mut log, reading, once)?;
    if once {
        log = assignment::one_decision_each(log, reading)?;
    }
    reading.asker.go_on()?;
    log = outcome::cut_at_unrecorded(log);
    log = weights::apply(log, reading)?;
    clusters::find(&mut log, reading)?;
    if !periods::stratify(&mut log, reading) {
        confounders::check(&log, reading)?;
        probabilities::check(&mut log, reading)?;
    }
    Ok(log)
}
