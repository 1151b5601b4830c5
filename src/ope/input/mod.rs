//! What estimators read: a prepared log, a target's probabilities on it, abstract states and importance weights.
//! Nothing here is fitted.

mod abstract_states;
mod column_rules;
mod evaluation_input;
mod fitted_values;
mod logged_beliefs;
mod needs;
mod prepared_log;
mod returns;
mod rule_matches;
mod target;
mod target_names;
mod vocabulary;
mod weights;

pub use abstract_states::{AbstractStates, RADII};
pub use evaluation_input::EvaluationInput;
pub use fitted_values::FittedValues;
#[cfg(target_arch = "wasm32")]
pub use logged_beliefs::follow_log;
pub use logged_beliefs::{
    LoggedBeliefs, LoggedBeliefsRequest, fill_beliefs, logged_belief_count, logged_beliefs,
};
pub use needs::{Need, is_unavailable, needs};
pub use prepared_log::{Behavior, LogCursor, Place, PreparedLog};
pub use returns::{logged_returns, possible_returns, range};
pub use rule_matches::{RuleMatches, count_rules};
pub use target::Target;
pub use weights::{Weights, effective_size, least_effective_size};
