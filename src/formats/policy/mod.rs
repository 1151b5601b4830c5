//! Policies in and out, in whichever format.

mod planes;
mod pomdp_solve;
mod sarsop;
mod write;

pub use write::{PolicyFormat, WritePolicyRequest, write_policy};

use super::json::Node;
use super::text::{decode, json_fault};
use super::{FileKind, kind_of};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Model;
use crate::policy::{AlphaVector, Policy};
use crate::runtime::request;
use crate::simulation::compile_on;
use std::borrow::Cow;

const VERSION: u32 = 1;

/// Reads a policy for a model: an `.alpha` file, a `.pg` file, both of those, SARSOP's `.policy`, or JSON.
/// Formats are told by content.
///
/// ```
/// use beliefcover::{PresetRequest, preset, read_policy};
///
/// let tiger = preset(&PresetRequest::Tiger {})?.model;
/// let policy = read_policy(&tiger, &["0\n19.4 19.4\n\n1\n-81.6 28.4\n\n2\n28.4 -81.6"])?;
/// assert!(policy.warnings().is_empty());
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn read_policy(model: &Model, sources: &[impl AsRef<[u8]>]) -> Result<Policy> {
    let texts: Vec<Cow<str>> = sources.iter().map(|source| decode(source.as_ref())).collect::<Result<_>>()?;
    let files: Vec<_> = texts.iter().map(|text| (kind_of(text), &**text)).collect();
    match files[..] {
        [(FileKind::Alpha, alpha), (FileKind::Graph, graph)]
        | [(FileKind::Graph, graph), (FileKind::Alpha, alpha)] => {
            let vectors =
                pomdp_solve::alpha(model, alpha).map_err(|error| error.within("In the .alpha file"))?;
            pomdp_solve::graph(model, graph, Some(vectors)).map_err(|error| error.within("In the .pg file"))
        }
        [(FileKind::Alpha, text)] => pomdp_solve::alpha(model, text).map(Policy::alpha_vectors),
        // Vectors of whole numbers, each on its action's line, look like a graph.
        [(FileKind::Graph, text)] => pomdp_solve::graph(model, text, None).or_else(|error| {
            let warnings =
                vec!["This is no policy graph for the model, so it was read as alpha vectors.".to_owned()];
            pomdp_solve::alpha(model, text)
                .map(|vectors| Policy::AlphaVectors { vectors, warnings })
                .or(Err(error))
        }),
        [(FileKind::Sarsop, text)] => sarsop::read(model, text).map(Policy::alpha_vectors),
        [(FileKind::Planes, text)] => planes::read(model, text).map(Policy::alpha_vectors),
        [(FileKind::JsonPolicy | FileKind::JsonModel, text)] => json(model, text),
        [_] => Err(Error::new(
            ErrorCode::Syntax,
            "This is not a policy. Give an .alpha, .pg, .policy or JSON file.",
        )),
        _ => {
            Err(Error::policy("These files don't make one policy. Give one file, or an .alpha with its .pg."))
        }
    }
}

/// `{ "version": 1, "policy": … }`, or the policy alone.
fn json(model: &Model, text: &str) -> Result<Policy> {
    let mut node = Node::parse(text)?;
    let fields = node.fields()?;
    if fields.get("states").is_some() {
        return Err(Error::policy(
            "This is a model, not a policy. Give an .alpha, .pg, .policy or JSON policy.",
        ));
    }
    if let Some(inner) = fields.get("policy").filter(|_| fields.get("kind").is_none()) {
        fields.require_version(VERSION)?;
        fields.allow_only(&["version", "policy"])?;
        node = inner;
    }
    let value = serde_json::from_str(node.raw).map_err(|error| Error::policy(json_fault(&error) + "."));
    let policy: Policy =
        value.and_then(request::decode).map_err(|error| node.locate(Error::policy(error.message)))?;
    compile_on(model, &policy, 1).map_err(|error| node.locate(error))?;
    Ok(policy)
}

/// A vector as a solver's file gives it, checked against the model.
fn vector(model: &Model, action: u64, values: Vec<f64>, states: Option<Vec<u32>>) -> Result<AlphaVector> {
    let states = states.filter(|states| !states.iter().copied().eq(0..model.states().len() as u32));
    let vector = AlphaVector { action: action_name(model, action)?.into(), values, states };
    vector.check(model).map_err(|error| error.within("In this vector"))?;
    Ok(vector)
}

fn action_name(model: &Model, index: u64) -> Result<&str> {
    let count = model.actions().len();
    model
        .actions()
        .get(index.min(count as u64) as usize)
        .map(String::as_str)
        .ok_or_else(|| misfit(format!("There is no action {index}: the model has {count}, numbered from 0.")))
}

fn misfit(fact: String) -> Error {
    Error::policy(format!("{fact} Check that this policy was solved for this model."))
}
