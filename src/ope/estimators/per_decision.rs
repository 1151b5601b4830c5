//! Per-decision importance sampling: PDIS, Σ_h mean(ρ_h r_h), and weighted PDIS, Σ_h Σρ_h r_h / Σρ_h.

use super::fqe::Fqe;
use super::method::{EstimatorDetails, Method};
use super::rows::Rows;
use super::signed_sum::SignedSum;
use crate::abstraction::{Abstraction, window_length};
use crate::error::Result;
use crate::numeric::Scaled;
use crate::ope::input::{EvaluationInput, FittedValues, Place, PreparedLog, Weights, least_effective_size};
use crate::quantity::Quantity;
use std::borrow::Cow;

/// The moments are n and the sum of the baselines; then for each step Σρ r, Σρ, and Σρ of the episodes that have just ended.
pub struct ByDecision<'r> {
    weights: Weights<'r>,
    weighted: bool,
    /// What is weighted, for each row.
    terms: Cow<'r, [f64]>,
    /// What is added unweighted, for each episode; empty for nothing.
    baselines: Vec<f64>,
    /// The fitted values, if rows are kept.
    values: Option<FittedValues>,
    details: EstimatorDetails,
}

impl<'r> ByDecision<'r> {
    pub fn new(weights: Weights<'r>, weighted: bool) -> Self {
        let abstraction = weights.memory.map(|length| Abstraction::Window { length: length as u32 });
        let (terms, details) =
            (&weights.input.log.reward, EstimatorDetails { abstraction, ..Default::default() });
        Self { terms: terms.into(), weights, weighted, baselines: Vec::new(), values: None, details }
    }

    /// Windowed IS (Hu and Wager): each reward keeps only the latest ratios. Their number is chosen unless it is given.
    pub fn windowed(input: &'r EvaluationInput<'r>, window: Option<u32>, weighted: bool) -> Result<Self> {
        let given = window.map(window_length).transpose()?.map(|length| Weights::new(input, Some(length)));
        Ok(Self::new(given.unwrap_or_else(|| Weights::longest_affordable(input)), weighted))
    }

    /// Doubly robust estimation (Jiang and Li; Thomas and Brunskill), with Q fitted on other random folds. In the weighted
    /// form too, Σ_h [ρ_h (r_h − Q_h) + ρ_{h−1} V_h] regroups as V₁ + Σ_h ρ_h (r_h − Q_h + γ V_{h+1}).
    pub fn doubly_robust(self, abstraction: Option<&Abstraction>) -> Result<Self> {
        let input = self.weights.input;
        let (values, details) = match input.fitted_values.as_ref().filter(|_| abstraction.is_none()) {
            Some(fitted) => (fitted.clone(), EstimatorDetails::default()),
            None => {
                Fqe::on(input, abstraction, None, None).and_then(|fqe| Ok((fqe.cross_fit()?, fqe.details)))?
            }
        };
        let error =
            |place: Place| input.censoring_weight(place.1) * values.error(input, input.discount, place);
        let terms = input.places().map(error).collect();
        let baselines = input.log.spans().map(|rows| values.of_history[rows.start]).collect();
        Ok(Self { terms, baselines, values: input.keeps_rows.then_some(values), details, ..self })
    }

    /// What multiplies each row's term.
    fn weights_by_row(&self, moments: &[f64]) -> Vec<f64> {
        let (input, mut ended) = (self.weights.input, Scaled::ZERO);
        let steps = moments[2..].as_chunks::<3>().0.iter().zip(&self.weights.units).enumerate();
        let scale = |(step, (&[_, running, ending], &unit)): (usize, (&[f64; 3], &Scaled))| {
            ended += unit * ending;
            let total = running + self.weights.relative(step, ended);
            if self.weighted && total > 0.0 { Scaled::new(moments[0]) / Scaled::new(total) } else { unit }
        };
        let (scales, mut all): (Vec<Scaled>, _) = (steps.map(scale).collect(), vec![0.0; input.log.rows()]);
        for (episode, rows) in input.log.spans().enumerate() {
            self.weights.walk(episode, |step, weight| {
                if let Some(row) = rows.clone().nth(step) {
                    let followed = if self.values.is_some() { input.censoring_weight(row) } else { 1.0 };
                    let share = self.weights.relative(step, weight) * followed;
                    all[row] = (scales[step] * (share * input.sampling_weight(episode))).to_f64();
                }
            });
        }
        all
    }
}

impl Method for ByDecision<'_> {
    fn size(&self) -> usize {
        2 + 3 * self.weights.units.len()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        moments[0] += count;
        moments[1] += count * self.baselines.get(episode).unwrap_or(&0.0);
        let terms = &self.terms[self.weights.input.rows(episode)];
        let (steps, _) = moments[2..].as_chunks_mut::<3>();
        let (step, kept) = self.weights.walk(episode, |step, weight| {
            let weight = count * self.weights.relative(step, weight);
            steps[step][0] += weight * terms.get(step).unwrap_or(&0.0);
            steps[step][1] += weight;
        });
        if let Some(sums) = steps.get_mut(step) {
            sums[2] += count * self.weights.relative(step, kept);
        }
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        details.clone_from(&self.details);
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
            discount = discount * self.weights.input.discount;
        }
        Some(sum.quantity())
    }

    fn effective_size(&self, _: &PreparedLog, _: &EstimatorDetails) -> f64 {
        least_effective_size(&self.weights.sums[..self.weights.input.counted_steps()])
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        Some(Rows::new(self.weights.input, Some(self.weights_by_row(moments)), self.values.clone()))
    }

    fn work(&self) -> f64 {
        10.0 * self.size() as f64
    }
}
