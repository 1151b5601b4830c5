//! What estimators read: a prepared log, a target's probabilities on it, abstract states, features and importance weights.

pub mod abstract_states;
pub mod action_probabilities;
mod behavior;
pub mod censoring;
pub mod column_rules;
pub mod design;
pub mod evaluation_input;
pub mod fitted_values;
mod linear_fit;
pub mod linear_q;
pub mod logged_beliefs;
pub mod memory;
pub mod needs;
pub mod prepared_log;
pub mod propensities;
pub mod returns;
pub mod rule_matches;
pub mod target;
pub mod target_names;
pub mod vocabulary;
pub mod weights;
