//! A policy as JSON, or as the files of pomdp-solve.

use super::VERSION;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::Written;
use crate::formats::text::decimal;
use crate::limits;
use crate::model::Model;
use crate::policy::{Policy, envelope};
use crate::runtime::request;
use crate::simulation::compile_on;
use serde::Deserialize;

/// A format that policies can be written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PolicyFormat {
    /// The project's own, which loses nothing.
    #[default]
    Json,
    /// pomdp-solve's alpha vectors.
    Alpha,
    /// pomdp-solve's policy graph.
    Pg,
}

/// How to write a policy.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WritePolicyRequest {
    /// The default is JSON.
    #[serde(default)]
    pub format: PolicyFormat,
}

/// Writes a policy for a model, and says what the format could not hold.
pub fn write_policy(model: &Model, policy: &Policy, request: &WritePolicyRequest) -> Result<Written> {
    compile_on(model, policy, 1).map_err(|error| error.within("policy"))?;
    let (core, mut warnings) = (policy.unsoftened(), Vec::new());
    let text = match request.format {
        PolicyFormat::Json => {
            let text = format!("{{\"version\": {VERSION}, \"policy\": {}}}\n", request::encode(policy)?);
            return Ok(Written::new(text, warnings));
        }
        PolicyFormat::Alpha => alpha(model, core, &mut warnings)?,
        PolicyFormat::Pg => graph(model, core, &mut warnings)?,
    };
    if !std::ptr::eq(core, policy) || matches!(core, Policy::Softmax { .. }) {
        warnings.push(
            "This file can't hold random choices, so it gives the greedy policy. JSON keeps them.".into(),
        );
    }
    Ok(Written::new(text, warnings))
}

fn alpha(model: &Model, policy: &Policy, warnings: &mut Vec<String>) -> Result<String> {
    let vectors = policy.vectors(model).ok_or_else(|| cannot("alpha vectors"))?;
    let count = model.states().len();
    limits::ENTRIES.check(vectors.len() as u64 * count as u64)?;
    // Below every real value, so that a vector never wins outside its own states.
    let floor = envelope(&vectors, model)?.floor();
    let filler = libm::floor(floor - 1.0 - floor.abs() * 1e-6);
    if vectors.iter().any(|vector| vector.values.len() < count) {
        warnings.push(format!(
            "Some vectors apply to only some of the states. An .alpha file can't say so, and has {} at the others. JSON keeps them.",
            decimal(filler)
        ));
    }
    if matches!(policy, Policy::Graph { .. }) {
        warnings
            .push("An .alpha file holds a graph's values, but not its edges. Write the .pg file too.".into());
    }
    let mut text = String::new();
    for vector in vectors.iter() {
        let mut row = vec![filler; count];
        for (index, &value) in vector.values.iter().enumerate() {
            row[vector.states.as_ref().map_or(index, |states| states[index] as usize)] = value;
        }
        let row: Vec<_> = row.into_iter().map(decimal).collect();
        text += &format!("{}\n{}\n\n", vector.check(model)?, row.join(" "));
    }
    Ok(text)
}

fn graph(model: &Model, policy: &Policy, warnings: &mut Vec<String>) -> Result<String> {
    let Policy::Graph { nodes, start, .. } = policy else { return Err(cannot("graph")) };
    let mut text = String::new();
    for (index, node) in nodes.iter().enumerate() {
        let next: Vec<_> =
            node.next.iter().map(|next| next.map_or("-".to_owned(), |next| next.to_string())).collect();
        text += &format!("{index} {}  {}\n", node.action.resolve(model.actions(), "action")?, next.join(" "));
    }
    if !matches!(super::pomdp_solve::graph(model, &text, None)?, Policy::Graph { start: read, .. } if read == *start)
    {
        warnings.push(format!(
            "A .pg file starts at its best node, and this graph at node {start}. JSON keeps that."
        ));
    }
    Ok(text)
}

fn cannot(what: &str) -> Error {
    Error::new(
        ErrorCode::Unsupported,
        format!("This policy has no {what} to write. Use the format \"json\"."),
    )
}
