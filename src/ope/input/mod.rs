//! What estimators read: a prepared log, a target's probabilities on it, abstract states and importance weights.
//! Nothing here is fitted.

pub mod abstract_states;
pub mod column_rules;
pub mod evaluation_input;
pub mod fitted_values;
pub mod logged_beliefs;
pub mod needs;
pub mod prepared_log;
pub mod returns;
pub mod rule_matches;
pub mod target;
pub mod target_names;
pub mod vocabulary;
pub mod weights;
