//! One function for each figure of the page, from its settings to its data. None of this is public API.

mod curve;
mod example_3;
mod subject;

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
        "example-3" => call.run(example_3::compute),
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
