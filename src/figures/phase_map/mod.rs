//! Two maps of where covers win: one of bounds, and one of measured errors.
//!
//! Each is cut into parts that any worker can do, in any order. The page gathers them and asks for a summary.

pub mod bounds;
pub mod errors;

use crate::error::{Error, Result};
use crate::runtime::Progress;
use crate::runtime::request::{decode, encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The settings of a map, which know how to compute it.
pub trait Map: DeserializeOwned {
    type Part: Serialize + DeserializeOwned;
    type Summary: Serialize;

    fn parts(&self) -> Result<usize>;
    fn part(&self, index: usize) -> Result<Self::Part>;
    fn summary(&self, parts: &[Self::Part]) -> Result<Self::Summary>;
}

/// What the page asks for: one part, or the summary of some. With neither, all of it is done at once.
#[derive(Deserialize)]
struct Stage<Part> {
    part: Option<usize>,
    parts: Option<Vec<Part>>,
}

pub fn answer<M: Map>(settings: Value, progress: Progress) -> Result<String> {
    let map: M = decode(settings.clone())?;
    let count = map.parts()?;
    let parts = match decode(settings)? {
        Stage { part: Some(part), .. } if part < count => return encode(&map.part(part)?),
        Stage { part: Some(part), .. } => {
            return Err(Error::request(format!("part is {part}. Give less than {count}.")));
        }
        Stage { parts: Some(parts), .. } => parts,
        _ => (0..count)
            .map(|part| progress.tick(part, count).and_then(|()| map.part(part)))
            .collect::<Result<_>>()?,
    };
    encode(&map.summary(&parts)?)
}
