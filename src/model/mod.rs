//! The POMDP, beliefs and their update, and histories.

mod arrays;
mod batch_filter;
mod belief;
mod belief_updates;
mod discount;
mod filter;
mod history;
mod likelihoods;
mod names;
mod pomdp;
mod reward;
mod sparse;
mod stability;

pub use arrays::ModelArrays;
pub use batch_filter::{BatchFilter, Steps, filter_for};
pub use belief::{BeliefUpdate, UpdateRequest, belief_from_dense, update_belief};
pub use belief_updates::update_beliefs;
pub use discount::{discounted_steps, effective_horizon};
pub use filter::Filter;
pub use history::{START, Window};
use likelihoods::Likelihoods;
pub use names::{NameIndex, Reference, indices_of, numbered};
pub use pomdp::{Model, ModelParts, ROW_TOLERANCE};
pub use reward::{LARGEST_REWARD, RewardTable};
pub use sparse::{Belief, Entry, SparseMatrix, dot, l1, to_dense, to_sparse};
pub use stability::Separation;
