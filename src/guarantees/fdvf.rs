//! The guarantees for future-dependent value functions: Theorems 8, 9 and 10, and Corollary 2.

use super::abstraction::Smoothness;
use super::bound::{BoundTerms, Condition, MetaTheorem, product};
use std::f64::consts::E;

/// What the analysis abstracts.
#[derive(Clone, Copy, Debug)]
pub enum Pipeline {
    /// Theorem 9: the model and the policies. It takes min P(o | τ).
    ModelAndPolicy { least_observation: f64 },
    /// Theorem 10: the policies alone. It leaves c₁ and c₂ unnamed.
    PolicyOnly { constants: [f64; 2] },
}

#[derive(Clone, Copy, Debug)]
pub struct FdvfBound {
    pub pipeline: Pipeline,
    /// With a discount of 1, and H as its horizon.
    pub smoothness: Smoothness,
    /// ‖V‖∞ and ‖Θ‖∞.
    pub value_bound: f64,
    pub critic_bound: f64,
    /// C_μ, the largest ratio of one step.
    pub largest_ratio: f64,
    /// min π_b(a | τ).
    pub least_action: f64,
    /// ln(|V||Θ|).
    pub log_classes: f64,
    /// The probability δ that the bound fails.
    pub failure: f64,
    /// The constant C of Condition 3.
    pub slack: f64,
}

impl FdvfBound {
    /// The uniform constant c, from Equation 82 with ‖w‖∞ ≤ e.
    pub fn constant(&self) -> f64 {
        E * (1406.0 + (80707.0 + 29.0 * self.slack).sqrt())
    }

    /// C_V, of Definition 2.
    pub fn class_bound(&self) -> f64 {
        (self.value_bound + 1.0).max(self.critic_bound)
    }

    /// L_π / min π_b.
    fn relative_lipschitz(&self) -> f64 {
        product(self.smoothness.policy, 1.0 / self.least_action)
    }

    /// The theorem as a case of Theorem 3. The logarithm is ln(4|V||Θ|/δ), as in Equation 82.
    pub fn meta(&self) -> MetaTheorem {
        let Smoothness { horizon, .. } = self.smoothness;
        let (ratio, both) = (self.largest_ratio, self.value_bound * self.critic_bound);
        let largest = (ratio * both).max(self.critic_bound * self.critic_bound / 2.0);
        let (ratios, data, abstraction) = match self.pipeline {
            Pipeline::ModelAndPolicy { least_observation } => (
                2.0 * self.relative_lipschitz(),
                3.0 * self.relative_lipschitz().max(1.0 / least_observation),
                self.smoothness.theorem_2(),
            ),
            Pipeline::PolicyOnly { constants: [first, second] } => (
                first * self.relative_lipschitz(),
                second * self.relative_lipschitz(),
                self.smoothness.theorem_12(),
            ),
        };
        MetaTheorem {
            // Theorem 8: L_φ⁽²⁾ = ‖V‖∞.
            abstraction: abstraction + self.value_bound,
            loss: 3.0
                * horizon
                * (product(ratios, (ratio + 1.0) * both) + ratio * both + product(data, horizon * largest)),
            scale: self.constant() * horizon * self.class_bound() * self.class_bound() * ratio,
            complexity: self.log_classes + libm::log(4.0 / self.failure),
            rate: 1.0,
        }
    }

    /// The bound at one ε, where `coverage` is the FDVF ratio (not its square) and `samples` counts episodes.
    pub fn at(&self, epsilon: f64, coverage: f64, samples: f64) -> BoundTerms {
        self.meta().at(epsilon, self.smoothness.horizon.sqrt() * coverage, samples)
    }

    /// Conditions 1, 2 and 3 for Theorem 9; 2′ and 3 for Theorem 10.
    pub fn conditions(&self, epsilon: f64, samples: f64) -> Vec<Condition> {
        let (policy, horizon) = (product(self.relative_lipschitz(), epsilon), self.smoothness.horizon);
        let third = Condition::at_most(
            "Condition 3",
            product(self.meta().loss, epsilon),
            self.condition_3_limit(samples),
        );
        match self.pipeline {
            Pipeline::ModelAndPolicy { least_observation } => vec![
                Condition::at_most("Condition 1", policy, 0.5),
                Condition::at_most(
                    "Condition 2",
                    horizon * policy.max(product(epsilon, 1.0 / least_observation)),
                    1.0,
                ),
                third,
            ],
            Pipeline::PolicyOnly { .. } => {
                vec![Condition::at_most("Condition 2′", horizon * policy, 1.0), third]
            }
        }
    }

    /// The right side of Condition 3.
    fn condition_3_limit(&self, samples: f64) -> f64 {
        self.meta().noise(samples) * E * self.slack / (2.0 * self.constant())
    }

    /// Corollary 2's choice: the largest ε that Condition 3 allows.
    pub fn corollary_2_epsilon(&self, samples: f64) -> f64 {
        let loss = self.meta().loss;
        if loss > 0.0 { self.condition_3_limit(samples) / loss } else { 2.0 }
    }

    /// The bound, where `coverage` is the FDVF ratio at [`Self::corollary_2_epsilon`]. Its constant is c + eC/2, which absorbs
    /// L_E·ε. L_φ·ε falls as 1/n, and the corollary drops it for n large enough.
    pub fn corollary_2(&self, coverage: f64, samples: f64) -> f64 {
        product(
            coverage,
            (self.smoothness.horizon * (self.meta().noise(samples) + self.condition_3_limit(samples))).sqrt(),
        )
    }
}
