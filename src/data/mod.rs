//! Episodes: the columnar log, the simulator, and the beliefs that a policy reaches.

mod episode;
mod log;
mod reachable;
mod signature;
mod simulate;
mod tabulate;

pub use episode::Episode;
pub use log::{Log, SecondSamples, Texts};
pub use reachable::{Reachable, ReachableBeliefs, ReachableRequest, actor_on, reachable_beliefs};
pub use signature::{Interner, Signature};
pub use simulate::{SimulateRequest, simulate};
pub use tabulate::{column_table, logged_table};
