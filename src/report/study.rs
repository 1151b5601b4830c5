//! The study file that repeats a result. docs/command.md gives the format.

use super::blocks::Block;
use super::request::{Outcome, ReportRequest};
use crate::error::Result;
use crate::formats::{WriteModelRequest, write_model};
use crate::log::Log;
use crate::model::Model;
use crate::numeric::words::quoted;
use crate::runtime::request::encode;
use serde_json::{Value, json};

pub fn blocks(
    log: &Log,
    model: Option<&Model>,
    given: &ReportRequest,
    outcome: &Outcome,
) -> Result<Vec<Block>> {
    let (call, request) = call(given, outcome)?;
    let version = format!("beliefcover {}", env!("CARGO_PKG_VERSION"));
    let Some(file) = &given.file else {
        let text = format!(
            "No file was named for the log, so there is no study that repeats this. It was made by {version}, from this request to {call}:"
        );
        return Ok(vec![Block::Paragraph(text), Block::Code(request)]);
    };
    let mut fields =
        vec![("version", "1".into()), ("call", encode(&call)?), ("log", source(log, file, given))];
    if let Some(model) = model {
        fields.push(("model", write_model(model, &WriteModelRequest::default())?.text.trim_end().into()));
    }
    fields.push(("request", request));
    let text = format!(
        "This was made by {version}. Save the study below as study.json, in the folder that holds {}, and run: beliefcover run study.json",
        quoted(file)
    );
    Ok(vec![Block::Paragraph(text), Block::Code(object(fields))])
}

/// A JSON object with a line for each field. Pretty-printing would give a line to each number of a model.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let line = |(name, value): (&str, String)| format!("  {}: {}", json!(name), value.replace('\n', "\n  "));
    format!("{{\n{}\n}}", fields.into_iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// The fields of an object, by name, less those that are null or false, as their defaults are.
fn settings(object: &Value) -> impl Iterator<Item = (&str, String)> {
    let fields: std::collections::BTreeMap<_, _> = object.as_object().into_iter().flatten().collect();
    let chosen = fields.into_iter().filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)));
    chosen.map(|(name, value)| (name.as_str(), value.to_string()))
}

fn source(log: &Log, file: &str, given: &ReportRequest) -> String {
    let roles = || log.options.clone().with_columns(log.roles().clone());
    let mut options = json!(given.options.clone().unwrap_or_else(roles));
    options["split"] = json!(given.split);
    let fields: Vec<_> = settings(&options).filter(|(_, value)| value != "{}").collect();
    let path = json!(file).to_string();
    if fields.is_empty() { path } else { object(std::iter::once(("path", path)).chain(fields)) }
}

/// The function's name, and its request.
fn call(given: &ReportRequest, outcome: &Outcome) -> Result<(&'static str, String)> {
    let (call, targets) = match outcome {
        Outcome::One(request, _) => ("evaluate", ("target", encode(&request.target)?)),
        Outcome::Several(..) => {
            let named = outcome.targets().into_iter().map(|(name, policy)| Ok((name, encode(policy)?)));
            ("compare", ("targets", object(named.collect::<Result<Vec<_>>>()?)))
        }
    };
    let others: Vec<_> = settings(&given.request).filter(|(name, _)| *name != targets.0).collect();
    Ok((call, object(std::iter::once(targets).chain(others))))
}
