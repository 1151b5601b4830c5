//! One function for each figure of the page, from its settings to its data. None of this is public API.

mod belief_update;
mod curve;
mod example_1;
mod example_2;
mod example_3;
mod histories;
mod limits;
mod projection;
mod subject;
mod table_1;
mod weights;

pub use subject::Subject;

use crate::error::{Error, Result};
use crate::request::decode;
use crate::work::Progress;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The data of the figure of this name, as JSON.
pub fn figure(name: &str, settings: Value, subject: Subject, progress: Progress) -> Result<String> {
    let call = Call { settings, subject, progress };
    match name {
        "histories" => call.run(histories::compute),
        "belief-update" => call.run(belief_update::compute),
        "weights" => call.run(weights::compute),
        "table-1" => call.run(table_1::compute),
        "example-1" => call.run(example_1::compute),
        "example-1-rings" => call.run(example_1::rings),
        "example-2" => call.run(example_2::compute),
        "example-3" => call.run(example_3::compute),
        "limits" => call.run(limits::compute),
        _ => Err(Error::request(format!("There is no figure \"{name}\"."))),
    }
}

struct Call<'a> {
    settings: Value,
    subject: Subject<'a>,
    progress: Progress<'a>,
}

impl Call<'_> {
    fn run<S: DeserializeOwned, D: Serialize>(
        self,
        compute: fn(&S, &Subject, Progress) -> Result<D>,
    ) -> Result<String> {
        crate::request::encode(&compute(&decode(self.settings)?, &self.subject, self.progress)?)
    }
}
