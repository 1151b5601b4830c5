//! What estimators read: a prepared log, a target's probabilities on it, abstract states and importance weights.

pub mod abstract_states;
pub mod evaluation_input;
pub mod logged_beliefs;
pub mod prepared_log;
pub mod propensities;
pub mod target;
pub mod vocabulary;
pub mod weights;
