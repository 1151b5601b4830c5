//! Sizes past which input is refused, before anything is allocated for it.

use crate::error::{Error, ErrorCode, Result};

/// The largest count of something that the crate accepts.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The count.
    pub most: u64,
    /// What is counted.
    pub what: &'static str,
}

/// For any file.
pub const FILE_BYTES: Limit = Limit { most: 1_000_000_000, what: "bytes in a file" };
pub const STATES: Limit = Limit { most: 1_000_000, what: "states" };
pub const ACTIONS: Limit = Limit { most: 10_000, what: "actions" };
pub const OBSERVATIONS: Limit = Limit { most: 1_000_000, what: "observations" };
pub const ENTRIES: Limit = Limit { most: 30_000_000, what: "non-zero entries" };
/// For a log.
pub const ROWS: Limit = Limit { most: 20_000_000, what: "rows" };
pub const COVARIATES: Limit = Limit { most: 100, what: "covariates" };
pub const HORIZON: Limit = Limit { most: 100_000, what: "steps of horizon" };
pub const WINDOW: Limit = Limit { most: 1_000, what: "observations in a window" };
pub const WINDOW_SYMBOLS: Limit = Limit { most: 100_000_000, what: "symbols in distinct windows" };
/// A file is written as one string, and a JavaScript string holds at most about 500 MB.
pub const WRITTEN_ENTRIES: Limit = Limit { most: 3_000_000, what: "non-zero entries in a written model" };
pub const WRITTEN_CELLS: Limit = Limit { most: 50_000_000, what: "cells in a written log" };
pub const NESTING: Limit = Limit { most: 64, what: "levels of nesting" };
pub const COVER_CELLS: Limit = Limit { most: 200_000_000, what: "coordinates of beliefs" };
pub const ESTIMATORS: Limit = Limit { most: 1_000, what: "estimators in one request" };
pub const TARGETS: Limit = Limit { most: 50, what: "targets in one comparison" };
pub const FITTED_STATES: Limit = Limit { most: 64, what: "states in a fitted model" };
pub const FITTED_CELLS: Limit = Limit { most: 2_000_000, what: "probabilities in a fitted model" };
pub const VARIABLES: Limit = Limit { most: 256, what: "variables, reward terms or patterns of wildcards" };
pub const FACTOR_CELLS: Limit = Limit { most: 1 << 60, what: "cells in one table" };
pub const FLATTENING: Limit = Limit { most: 1_000_000_000, what: "steps to flatten" };
pub const MOMENTS: Limit = Limit { most: 40_000_000, what: "moments" };
pub const TARGET_PROBABILITIES: Limit =
    Limit { most: 60_000_000, what: "probabilities of the target's actions" };
/// Past this, the search for the nearest centre would take minutes.
pub const LOG_CENTERS: Limit = Limit { most: 20_000, what: "centres in a cover of a log" };
/// Solving the linear system takes time cubic in this number.
pub const WEIGHTS: Limit = Limit { most: 1_200, what: "weights, one for each feature and action" };

impl Limit {
    /// Returns the count if it is within the limit. It is taken as 64 bits so that products can't overflow in WebAssembly.
    pub fn check(self, count: u64) -> Result<usize> {
        if count <= self.most {
            return Ok(count as usize);
        }
        let Self { most, what } = self;
        Err(Error::new(
            ErrorCode::Limit,
            format!("This needs at least {count} {what}, and the limit is {most}. Use fewer."),
        ))
    }
}

/// A horizon of at least one step, within the limit.
pub fn horizon(steps: u32) -> Result<usize> {
    if steps == 0 {
        return Err(Error::request("horizon is 0. Give at least 1 step."));
    }
    HORIZON.check(steps.into())
}
