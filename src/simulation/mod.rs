//! The simulator, and the beliefs that a policy reaches.

mod cohort;
mod episode;
mod reachable;
mod signature;
mod simulate;

pub use cohort::Cohort;
pub use episode::Episode;
pub use reachable::{Reachable, ReachableBeliefs, ReachableRequest, compile_on, reachable_beliefs};
pub use signature::{Interner, Signature};
pub use simulate::{SimulateRequest, simulate};
