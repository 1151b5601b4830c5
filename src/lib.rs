//! Belief updates, covers of belief space and off-policy evaluation for POMDPs.
