//! A list of names that a file declares and then refers to.

use super::text::whole;
use crate::error::{Error, Result};
use crate::limits::{self, Limit};
use crate::model::numbered;
use crate::numeric::words::quoted;
use crate::runtime::make_room;
use rustc_hash::FxHashMap;

/// One item of an axis, or with `None` every item.
pub type Pick = Option<u32>;

#[derive(Clone)]
pub struct Axis {
    /// "state", "action", …, for messages.
    pub what: String,
    count: usize,
    /// Empty if the file gave only a count: the names are then the indices.
    names: Vec<String>,
    indices: FxHashMap<String, u32>,
}

impl Axis {
    pub fn new(what: &str) -> Self {
        Self { what: what.to_owned(), count: 0, names: Vec::new(), indices: FxHashMap::default() }
    }

    fn limit(&self) -> Limit {
        match self.what.as_str() {
            "action" => limits::ACTIONS,
            "observation" => limits::OBSERVATIONS,
            _ => limits::STATES,
        }
    }

    pub fn counted(what: &str, count: u64) -> Result<Self> {
        let axis = Self::new(what);
        Self { count: axis.limit().check(count)?, ..axis }.finished()
    }

    pub fn push(&mut self, name: &str) -> Result<()> {
        self.count = self.limit().check(self.count as u64 + 1)?;
        make_room();
        if self.indices.insert(name.to_owned(), self.names.len() as u32).is_some() {
            let (what, name) = (&self.what, quoted(name));
            return Err(Error::model(format!(
                "The {what} {name} is listed twice. Give each a name of its own."
            )));
        }
        self.names.push(name.to_owned());
        Ok(())
    }

    pub fn finished(self) -> Result<Self> {
        if self.count == 0 {
            return Err(Error::model(format!("No {} is listed. Give at least one.", self.what)));
        }
        Ok(self)
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn name(&self, index: usize) -> String {
        self.names.get(index).cloned().unwrap_or_else(|| index.to_string())
    }

    pub fn into_names(self) -> Vec<String> {
        if self.names.is_empty() { numbered("", self.count) } else { self.names }
    }

    pub fn has_name(&self, word: &str) -> bool {
        self.indices.contains_key(word)
    }

    /// The index of a word: a name, or else a number from 0.
    pub fn resolve(&self, word: &str) -> Result<u32> {
        self.indices.get(word).map_or_else(|| self.index(word), |&index| Ok(index))
    }

    pub fn index(&self, word: &str) -> Result<u32> {
        let index = whole(word).filter(|&index| index < self.count as u64);
        index.map(|index| index as u32).ok_or_else(|| self.unknown(word))
    }

    fn unknown(&self, word: &str) -> Error {
        let remedy = match self.names.iter().find(|name| name.eq_ignore_ascii_case(word)) {
            Some(near) => format!("Names are case-sensitive: write {}.", quoted(near)),
            None if self.names.is_empty() => format!("Give an index from 0 to {}.", self.count - 1),
            None => {
                let shown: Vec<_> = self.names.iter().take(6).map(|name| quoted(name)).collect();
                let more = if self.count > shown.len() { ", …" } else { "" };
                format!("Use one of {}{more}, or an index below {}.", shown.join(", "), self.count)
            }
        };
        Error::model(format!("There is no {} {}. {remedy}", self.what, quoted(word)))
    }
}
