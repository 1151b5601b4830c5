//! How far an abstraction moves the value: Theorems 2, 11 and 12.
//!
//! ε is the radius of the cover when p_x sits at the centre. For any other p_x, pass the diameter.

use crate::quantity::{Basis, Quantity};

/// Assumptions 1 and 2, with the scale of the problem.
#[derive(Clone, Copy, Debug)]
pub struct Smoothness {
    /// R_max, the span of the rewards.
    pub reward_span: f64,
    pub discount: f64,
    /// 1/(1 − γ), or H for a finite horizon (Remark 3).
    pub horizon: f64,
    /// L_π.
    pub policy: f64,
    /// L_V.
    pub value: f64,
}

impl Smoothness {
    /// For the infinite sum, with a discount below 1.
    pub fn discounted(reward_span: f64, discount: f64, policy: f64, value: f64) -> Self {
        Self { reward_span, discount, horizon: 1.0 / (1.0 - discount), policy, value }
    }

    /// R_max/(1 − γ), which bounds the error of any estimate that is a possible value.
    pub fn trivial(&self) -> f64 {
        self.reward_span * self.horizon
    }

    /// The same, labelled as an upper bound.
    pub fn trivial_bound(&self) -> Quantity {
        Quantity::new(self.trivial(), Basis::AtMost)
    }

    /// Per unit of ε, between the lifted policy's value and the abstract MDP's.
    pub fn theorem_11(&self) -> f64 {
        (self.reward_span + 2.0 * self.value + self.trivial()) * self.horizon
    }

    /// Per unit of ε, between the values of the policy and of the lifted policy.
    pub fn theorem_12(&self) -> f64 {
        self.policy * self.trivial() * (1.0 + self.discount * self.horizon)
    }

    /// L_φ⁽¹⁾: per unit of ε, between the policy's value and the abstract MDP's.
    pub fn theorem_2(&self) -> f64 {
        self.theorem_11() + self.theorem_12()
    }

    /// Our own shorter bound on the same gap. With p_x at the centre, the abstract MDP moves each belief by at most ε
    /// and then acts truly, so each step costs at most Lip(V^π)·ε.
    pub fn at_centers(&self) -> f64 {
        self.value * self.horizon
    }
}
