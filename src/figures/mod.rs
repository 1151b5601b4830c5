//! One function for each figure of the page, from its settings to its data. None of this is public API.

mod abstraction_error;
mod belief_update;
mod curve;
mod estimators;
mod example_1;
mod example_2;
mod example_3;
mod experiment;
mod family;
mod fdvf;
mod fitted_beliefs;
mod guarantees;
mod histories;
mod limits;
mod outcome;
mod phase_map;
mod pipeline;
mod projection;
mod subject;
mod table_1;
mod tally;
mod trend;
mod weights;
mod workbench;

pub use projection::place_beliefs;
pub use subject::Subject;
pub use workbench::model_view;

use crate::error::{Error, Result};
use crate::runtime::Progress;
use crate::runtime::request::decode;
use experiment::Experiment;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The share of its usual work that a figure gets while a slider moves.
const ROUGH: f64 = 0.03;

/// The data of the figure of this name, as JSON.
pub fn figure(name: &str, settings: Value, mut subject: Subject, progress: Progress) -> Result<String> {
    if settings["rough"] == true {
        subject.effort = Some(ROUGH);
    }
    let call = Call { settings, subject, progress };
    match name {
        "histories" => call.run(histories::compute),
        "belief-update" => call.run(belief_update::compute),
        "weights" => call.run(weights::compute),
        "table-1" => call.run(table_1::compute),
        "example-1" => call.run(example_1::compute),
        "example-1-picture" => call.run(example_1::picture),
        "example-1-slopes" => call.run(example_1::slopes),
        "example-1-rings" => call.run(example_1::rings),
        "example-1-error" => call.measure(example_1::experiment),
        "example-2" => call.run(example_2::compute),
        "example-2-tapes" => call.run(example_2::tapes),
        "example-2-error" => call.measure(example_2::experiment),
        "example-3" => call.run(example_3::compute),
        "fdvf" => call.run(fdvf::compute),
        "abstraction-error" => call.run(abstraction_error::compute),
        "pipeline" => call.run(pipeline::compute),
        "guarantees" => call.run(guarantees::compute),
        "guarantees-error" => call.measure(guarantees::experiment),
        "estimators" => call.measure(estimators::experiment),
        "phase-map-bounds" => phase_map::answer::<phase_map::bounds::BoundsSettings>(call.settings, progress),
        "phase-map-errors" => phase_map::answer::<phase_map::errors::ErrorsSettings>(call.settings, progress),
        "limits" => call.run(limits::compute),
        _ => Err(Error::request(format!("There is no figure \"{name}\"."))),
    }
}

struct Call<'a> {
    settings: Value,
    subject: Subject<'a>,
    progress: Progress<'a>,
}

impl<'a> Call<'a> {
    fn measure<S: DeserializeOwned>(
        self,
        plan: fn(&S, &Subject<'a>) -> Result<Experiment<'a>>,
    ) -> Result<String> {
        plan(&decode(self.settings.clone())?, &self.subject)?.answer(decode(self.settings)?, self.progress)
    }

    fn run<S: DeserializeOwned, D: Serialize>(
        self,
        compute: fn(&S, &Subject, Progress) -> Result<D>,
    ) -> Result<String> {
        crate::runtime::request::encode(&compute(&decode(self.settings)?, &self.subject, self.progress)?)
    }
}
