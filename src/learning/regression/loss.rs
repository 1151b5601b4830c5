//! What a learner minimises.

use super::examples::Examples;

const LEAST_PROBABILITY: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Squared,
    /// Outcomes are 0 or 1, and scores are log odds.
    Logistic,
}

pub fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
    libm::log(probability / (1.0 - probability))
}

pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

impl Loss {
    /// The descent and the curvature.
    #[inline]
    pub fn derivatives(self, outcome: f64, score: f64) -> [f64; 2] {
        match self {
            Self::Squared => [outcome - score, 1.0],
            Self::Logistic => {
                let p = probability(score);
                [outcome - p, p * (1.0 - p)]
            }
        }
    }

    pub fn total(self, examples: &Examples, outcomes: &[f64], scores: &[f64]) -> f64 {
        let loss = |outcome: f64, score: f64| match self {
            Self::Squared => (outcome - score) * (outcome - score),
            Self::Logistic => libm::log1p(libm::exp((1.0 - 2.0 * outcome) * score)),
        };
        let rows = outcomes.iter().zip(scores).zip(&examples.weights);
        rows.map(|((&outcome, &score), weight)| weight * loss(outcome, score)).sum()
    }
}
