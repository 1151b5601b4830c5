//! What a learner minimises.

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
}

/// What is to be predicted, with each row's weight.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub outcomes: &'a [f64],
    pub weights: &'a [f64],
    pub loss: Loss,
}

impl Problem<'_> {
    #[inline]
    pub fn derivatives(self, row: usize, score: f64) -> [f64; 2] {
        self.loss.derivatives(self.outcomes[row], score).map(|sum| self.weights[row] * sum)
    }

    pub fn total(self, scores: &[f64]) -> f64 {
        let loss = |outcome: f64, score: f64| match self.loss {
            Loss::Squared => (outcome - score) * (outcome - score),
            Loss::Logistic => libm::log1p(libm::exp((1.0 - 2.0 * outcome) * score)),
        };
        let rows = self.outcomes.iter().zip(scores).zip(self.weights);
        rows.map(|((&outcome, &score), weight)| weight * loss(outcome, score)).sum()
    }
}
