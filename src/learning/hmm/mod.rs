//! Hidden Markov models with actions as inputs, and with categorical and Gaussian emissions.
//!
//! One EM and one search for the number of states serve both `fit_model`, which makes a POMDP of a log's observations,
//! and the beliefs that summarise a log's measurements.

mod beliefs;
mod em;
mod fit_model;
mod gaussian;
mod measurements;
mod parameters;
mod pomdp;
mod profile;
mod search;
mod table;

pub use beliefs::{FittedBeliefs, em_rounds};
pub use fit_model::{FitReport, FitRequest, fit_and_report, fit_model};
pub use profile::{ColumnProfile, StateProfile};
