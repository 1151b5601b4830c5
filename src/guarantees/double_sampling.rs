//! The guarantee for double sampling: Theorems 6 and 7, and Corollary 1.

use super::abstraction::Smoothness;
use super::bound::{BoundTerms, Condition, MetaTheorem, product};
use super::setup::Conventions;

#[derive(Clone, Copy, Debug)]
pub struct DoubleSamplingBound {
    pub smoothness: Smoothness,
    /// L_Q, of Assumption 5.
    pub class_lipschitz: f64,
    /// ln |F|.
    pub log_class: f64,
    /// The probability δ that the bound fails.
    pub failure: f64,
}

impl DoubleSamplingBound {
    /// With unmeasured constants: L_V and L_Q are R_max/(1 − γ), as Theorem 1 gives for the optimal value.
    /// `policy` is L_π, and the discount is below 1.
    pub fn conventional(reward_span: f64, discount: f64, policy: f64) -> Self {
        let steepest = reward_span / (1.0 - discount);
        Self {
            smoothness: Smoothness::discounted(reward_span, discount, policy, steepest),
            class_lipschitz: steepest,
            log_class: Conventions::USUAL.log_class,
            failure: Conventions::USUAL.failure,
        }
    }

    /// k = max(1, L_π/2). Acting at the centre moves f(b, π) by up to L_π·ε times half of f's range.
    fn policy_factor(&self) -> f64 {
        (self.smoothness.policy / 2.0).max(1.0)
    }

    /// L_φ⁽²⁾. It is as printed whenever L_π ≤ 2.
    pub fn theorem_6(&self) -> f64 {
        self.class_lipschitz + self.policy_factor() * self.smoothness.trivial()
    }

    /// Theorem 7 as a case of Theorem 3. L_E is as printed whenever L_π ≤ 2.
    pub fn meta(&self) -> MetaTheorem {
        let Smoothness { reward_span, discount, .. } = self.smoothness;
        let range = self.smoothness.trivial();
        let residual =
            (1.0 + discount) * self.class_lipschitz + reward_span + discount * self.policy_factor() * range;
        MetaTheorem {
            abstraction: self.smoothness.theorem_2() + self.theorem_6(),
            loss: 8.0 * range * residual,
            scale: 32f64.sqrt() * range * range,
            complexity: self.log_class + libm::log(2.0 / self.failure),
            rate: 0.5,
        }
    }

    /// The bound at one ε, where `coverage` is C_π(ε) and `samples` counts tuples. ε = 0 is the bound on histories.
    pub fn theorem_7(&self, epsilon: f64, coverage: f64, samples: f64) -> BoundTerms {
        self.meta().at(epsilon, coverage.sqrt() * self.smoothness.horizon, samples)
    }

    /// The ε at which the cover costs the loss as much as sampling does. If all rewards are equal, any ε will do: 2.
    pub fn corollary_1_epsilon(&self, samples: f64) -> f64 {
        let meta = self.meta();
        if meta.loss > 0.0 { meta.noise(samples) / meta.loss } else { 2.0 }
    }

    /// The bound, where `coverage` is C_π at [`Self::corollary_1_epsilon`].
    pub fn corollary_1(&self, coverage: f64, samples: f64) -> f64 {
        product(coverage.sqrt(), 2.0 * self.smoothness.horizon * (2.0 * self.meta().noise(samples)).sqrt())
    }

    /// n ≥ 8 R_max⁴ (L_φ/L_E)⁴ ln(2|F|/δ).
    pub fn corollary_1_condition(&self, samples: f64) -> Condition {
        let meta = self.meta();
        let ratio =
            if meta.loss > 0.0 { self.smoothness.reward_span * meta.abstraction / meta.loss } else { 0.0 };
        Condition::at_most("Corollary 1", 8.0 * libm::pow(ratio, 4.0) * meta.complexity, samples)
    }
}
