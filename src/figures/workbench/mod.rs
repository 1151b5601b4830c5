//! The views of a user's model that only the workbench shows. They are kept apart so that embedded figures stay light.

mod episode;
mod glance;
mod heat_map;
mod log;
mod stability;

use super::{Call, Subject};
use crate::error::{Error, Result};
use crate::runtime::Progress;
use serde_json::Value;

/// The data of the view of this name, as JSON.
pub fn model_view(name: &str, settings: Value, subject: Subject, progress: Progress) -> Result<String> {
    let call = Call { settings, subject, progress };
    match name {
        "summary" => call.run(glance::summary),
        "tables" => call.run(glance::tables),
        "episode" => call.run(episode::compute),
        "stability" => call.run(stability::compute),
        "log" => call.run(log::compute),
        _ => Err(Error::request(format!("There is no view \"{name}\"."))),
    }
}
