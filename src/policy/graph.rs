//! Finite-state controllers.

use super::compiled::{CompiledPolicy, Memory, View};
use crate::error::{Error, Result};
use crate::model::{Model, Reference};

/// A node of a policy graph.
#[apply(data!)]
#[serde(deny_unknown_fields)]
pub struct GraphNode {
    /// What to do here.
    pub action: Reference,
    /// For each observation, the next node. With none, the controller stays where it is.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "(number | null)[]"))]
    pub next: Vec<Option<u32>>,
    /// The node's alpha vector, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
}

impl GraphNode {
    /// A node whose values are not known.
    pub fn new(action: impl Into<Reference>, next: Vec<Option<u32>>) -> Self {
        Self { action: action.into(), next, values: None }
    }
}

pub struct Graph {
    start: u32,
    /// The action of each node, and its next node for each observation.
    pub nodes: Vec<(u32, Vec<u32>)>,
}

impl Graph {
    pub fn new(nodes: &[GraphNode], start: u32, model: &Model) -> Result<Self> {
        let (count, observations) = (nodes.len(), model.observations().len());
        let exists = |node: u32| {
            let message = || format!("there is no node {node}. Give an index below {count}.");
            Some(node).filter(|&node| (node as usize) < count).ok_or_else(|| Error::policy(message()))
        };
        let resolve = |index: u32, node: &GraphNode| {
            if node.next.len() != observations {
                let found = node.next.len();
                return Err(Error::policy(format!(
                    "next has {found} items. Give {observations}: one for each observation."
                )));
            }
            let next = node.next.iter().map(|next| exists(next.unwrap_or(index))).collect::<Result<_>>()?;
            Ok((node.action.resolve(model.actions(), "action")?, next))
        };
        let nodes = (0..).zip(nodes).map(|(index, node)| {
            resolve(index, node).map_err(|error| error.within(&format!("nodes[{index}]")))
        });
        Ok(Self {
            nodes: nodes.collect::<Result<_>>()?,
            start: exists(start).map_err(|error| error.within("start"))?,
        })
    }
}

impl CompiledPolicy for Graph {
    fn memory_needed(&self) -> Memory {
        Memory { memory: 1, discrete: true, ..Memory::default() }
    }

    fn remember(&self, node: &mut [f64], action: Option<u32>, observation: u32) {
        node[0] = match action {
            None => self.start.into(),
            Some(_) => {
                self.nodes[node[0] as usize].1.get(observation as usize).map_or(node[0], |&next| next.into())
            }
        };
    }

    fn act(&self, view: View, out: &mut [f64]) {
        out.fill(0.0);
        out[self.nodes[view.memory[0] as usize].0 as usize] = 1.0;
    }
}
