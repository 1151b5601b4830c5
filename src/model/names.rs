//! Names of states, actions and observations, and references to them.

use crate::error::{Error, Result};
use crate::numeric::words::listed;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A state, action or observation, by name or by index from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "expected a name, or an index from 0")]
#[non_exhaustive]
pub enum Reference {
    /// An index into the model's list, from 0.
    Index(u32),
    /// A name in the model's list.
    Name(String),
}

impl From<&str> for Reference {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<u32> for Reference {
    fn from(index: u32) -> Self {
        Self::Index(index)
    }
}

impl Reference {
    /// The index in `names`, where `what` is "action", "observation" or "state".
    pub(crate) fn resolve(&self, names: &[String], what: &str) -> Result<u32> {
        match self {
            Self::Index(index) if (*index as usize) < names.len() => Ok(*index),
            Self::Index(index) => Err(Error::request(format!(
                "There is no {what} {index}. Give a name, or an index below {}.",
                names.len()
            ))),
            Self::Name(name) => names
                .iter()
                .position(|known| known == name)
                .map(|i| i as u32)
                .ok_or_else(|| unknown(name, names, what)),
        }
    }
}

/// The index in `names` of each reference.
pub fn indices_of(references: &[Reference], names: &[String], what: &str) -> Result<Vec<u32>> {
    let index = NameIndex::new(if references.len() > 1 { names } else { &[] }, what);
    let find = |reference: &Reference| match reference {
        Reference::Name(name) if references.len() > 1 => index.require(name),
        _ => reference.resolve(names, what),
    };
    references.iter().map(find).collect()
}

/// A hash index of a list of names, for many look-ups.
pub struct NameIndex<'a> {
    names: &'a [String],
    indices: FxHashMap<&'a str, u32>,
    what: &'a str,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: &'a [String], what: &'a str) -> Self {
        Self { names, indices: names.iter().map(String::as_str).zip(0..).collect(), what }
    }

    pub fn get(&self, name: &str) -> Option<u32> {
        self.indices.get(name).copied()
    }

    pub fn require(&self, name: &str) -> Result<u32> {
        self.get(name).ok_or_else(|| unknown(name, self.names, self.what))
    }

    /// A name that the list holds twice.
    pub fn repeated(&self) -> Option<&'a str> {
        self.names
            .iter()
            .zip(0..)
            .find(|&(name, index)| self.get(name) != Some(index))
            .map(|(name, _)| name.as_str())
    }
}

fn unknown(name: &str, names: &[String], what: &str) -> Error {
    let remedy = match names.iter().find(|other| other.eq_ignore_ascii_case(name)) {
        Some(near) => format!("Names are case-sensitive: write \"{near}\"."),
        None => format!("Use one of: {}.", listed(names)),
    };
    Error::request(format!("There is no {what} \"{name}\". {remedy}"))
}

/// `s0`, `s1`, … for the prefix `s`.
pub fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}
