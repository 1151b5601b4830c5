//! Importance sampling: by episode or by decision, plain or weighted, with all of the ratios or the latest few.

use super::method::{EstimatorDetails, Method, finite};
use crate::abstraction::Abstraction;
use crate::numeric::Scaled;
use crate::ope::input::weights::Weights;
use crate::quantity::{Basis, Quantity};
use std::borrow::Cow;

/// IS, mean(ρ_H G), and WIS, Σρ_H G / Σρ_H. The moments are n, Σρ_H and Σρ_H G.
pub struct ByEpisode<'r> {
    pub weights: Weights<'r>,
    pub weighted: bool,
}

impl Method for ByEpisode<'_> {
    fn size(&self) -> usize {
        3
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let input = self.weights.ratios.input;
        let weight = count * self.weights.relative(input.horizon - 1, self.weights.last(episode));
        moments[0] += count;
        moments[1] += weight;
        moments[2] += weight * input.episode_return(episode);
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        if self.weighted {
            return finite(moments[2] / moments[1]);
        }
        let mut sum = SignedSum::ZERO;
        sum.add(moments[2] / moments[0], *self.weights.units.last()?)?;
        Some(sum.quantity())
    }
}

/// PDIS, Σ_h mean(ρ_h r_h), and WPDIS, Σ_h Σρ_h r_h / Σρ_h.
///
/// The moments are n and the sum of the baselines; then for each step Σρ r, Σρ, and Σρ of the episodes that have just ended.
pub struct ByDecision<'r> {
    weights: Weights<'r>,
    weighted: bool,
    /// What is weighted, for each row.
    terms: Cow<'r, [f64]>,
    /// What is added unweighted, for each episode; empty for nothing.
    baselines: Vec<f64>,
}

impl<'r> ByDecision<'r> {
    pub fn new(weights: Weights<'r>, weighted: bool) -> Self {
        Self {
            terms: Cow::Borrowed(&weights.ratios.input.log.reward),
            weights,
            weighted,
            baselines: Vec::new(),
        }
    }

    /// Weighs `terms` in place of the rewards, and adds the mean of `baselines`.
    pub fn with_control(self, terms: Vec<f64>, baselines: Vec<f64>) -> Self {
        Self { terms: Cow::Owned(terms), baselines, ..self }
    }
}

impl Method for ByDecision<'_> {
    fn size(&self) -> usize {
        2 + 3 * self.weights.units.len()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        moments[0] += count;
        moments[1] += count * self.baselines.get(episode).unwrap_or(&0.0);
        let terms = &self.terms[self.weights.ratios.input.rows(episode)];
        let (steps, _) = moments[2..].as_chunks_mut::<3>();
        let (step, kept) = self.weights.shares(episode, |step, share| {
            let weight = count * share;
            steps[step][0] += weight * terms.get(step).unwrap_or(&0.0);
            steps[step][1] += weight;
        });
        if let Some(sums) = steps.get_mut(step) {
            sums[2] += count * self.weights.relative(step, kept);
        }
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        let (episodes, (steps, _)) = (moments[0], moments[2..].as_chunks::<3>());
        let (mut sum, mut discount, mut ended) = (SignedSum::ZERO, Scaled::ONE, Scaled::ZERO);
        sum.add(moments[1] / episodes, Scaled::ONE)?;
        for (step, (&[terms, running, ending], &unit)) in steps.iter().zip(&self.weights.units).enumerate() {
            if self.weighted {
                ended += unit * ending;
                let total = running + self.weights.relative(step, ended);
                // A later step that no episode reaches adds nothing, but with no weight at all there is no estimate.
                if total > 0.0 || (step == 0 && self.baselines.is_empty()) {
                    sum.add(terms / total, discount)?;
                }
            } else {
                sum.add(terms / episodes, discount * unit)?;
            }
            discount = discount * self.weights.ratios.input.discount;
        }
        Some(sum.quantity())
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        details.abstraction = self.weights.memory.map(|length| Abstraction::Window { length: length as u32 });
        self.solve(moments)
    }

    fn work(&self) -> (f64, f64) {
        (20.0, 10.0 * self.size() as f64)
    }
}

/// A sum of terms of either sign and any size: the gains, and the losses.
struct SignedSum([Scaled; 2]);

impl SignedSum {
    const ZERO: Self = Self([Scaled::ZERO; 2]);

    /// None if the term is not a finite number.
    fn add(&mut self, term: f64, unit: Scaled) -> Option<()> {
        term.is_finite().then(|| self.0[usize::from(term < 0.0)] += Scaled::new(term.abs()) * unit)
    }

    fn quantity(&self) -> Quantity {
        let [gains, losses] = self.0;
        let (large, small) = if gains >= losses { (gains, losses) } else { (losses, gains) };
        let size = if small.is_zero() { large } else { large * (1.0 - (small / large).to_f64()) };
        let size = size.quantity(Basis::Estimate);
        if gains >= losses { size } else { size.negated() }
    }
}
