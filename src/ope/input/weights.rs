//! Products of ratios, ρ_h = μ₁ ⋯ μ_h, which may be far outside the range of a double.

use super::evaluation_input::EvaluationInput;
use crate::numeric::Scaled;

/// The longest memory that is chosen automatically.
const LONGEST_MEMORY: usize = 16;

/// (Σρ)² / Σρ², from those two sums.
pub fn effective_size([sum, squares]: [Scaled; 2]) -> f64 {
    if squares.is_zero() { 0.0 } else { (sum * sum / squares).to_f64() }
}

/// The least of those, over some steps.
pub fn least_effective_size(steps: &[[Scaled; 2]]) -> f64 {
    steps.iter().copied().map(effective_size).fold(f64::INFINITY, f64::min)
}

pub struct Weights<'r> {
    pub input: &'r EvaluationInput<'r>,
    /// How many of the latest ratios a weight holds; none for all of them.
    pub memory: Option<usize>,
    /// For each step the largest weight, or 1 if all are 0. Sums are kept in these units.
    pub units: Vec<Scaled>,
    /// Σρ and Σρ² at each step, over all episodes, whether or not they have ended.
    pub sums: Vec<[Scaled; 2]>,
}

impl<'r> Weights<'r> {
    /// The weights that hold all of their ratios. Most estimators read them, so the input keeps their units and sums.
    pub fn whole(input: &'r EvaluationInput<'r>) -> Self {
        let walked = || {
            let Self { units, sums, .. } = Self::new(input, None);
            (units, sums)
        };
        let (units, sums) = input.whole_weights.get_or_init(walked).clone();
        Self { input, memory: None, units, sums }
    }

    pub fn new(input: &'r EvaluationInput<'r>, memory: Option<usize>) -> Self {
        let mut weights = Self { input, memory, units: Vec::new(), sums: Vec::new() };
        let (mut units, mut ended) =
            (vec![Scaled::ZERO; input.horizon], vec![Scaled::ZERO; input.horizon + 1]);
        for episode in 0..input.log.episodes() {
            let (step, last) = weights.walk(episode, |step, weight| units[step] = units[step].max(weight));
            ended[step] = ended[step].max(last);
        }
        let mut kept = Scaled::ZERO;
        for (unit, ended) in units.iter_mut().zip(ended) {
            kept = kept.max(ended);
            *unit = Some(unit.max(kept)).filter(|unit| !unit.is_zero()).unwrap_or(Scaled::ONE);
        }
        weights.units = units;
        Self { sums: weights.sums_by_step(), ..weights }
    }

    /// Keeps as many ratios as leave an effective sample size of 2√n, on average over the steps. So both the bias and the
    /// variance fall as the data grows.
    pub fn longest_affordable(input: &'r EvaluationInput<'r>) -> Self {
        let (horizon, needed) = (input.horizon, 2.0 * (input.log.episodes() as f64).sqrt());
        let is_affordable = |weights: &Self| {
            horizon as f64 / weights.sums.iter().map(|&sums| 1.0 / effective_size(sums)).sum::<f64>()
                >= needed
        };
        let longer = (2..=LONGEST_MEMORY.min(horizon)).map(|memory| Self::new(input, Some(memory)));
        longer.take_while(is_affordable).last().unwrap_or_else(|| Self::new(input, Some(1)))
    }

    /// Visits an episode's weight at each step from 0 for as long as it changes. Returns the next step, and the weight that
    /// the episode keeps from then on. An episode that has terminated has ratios of 1, and one that is censored has a weight of 0.
    pub fn walk(&self, episode: usize, mut visit: impl FnMut(usize, Scaled)) -> (usize, Scaled) {
        let (input, rows, mut product) = (self.input, self.input.rows(episode), Scaled::ONE);
        let Some(memory) = self.memory else {
            for (step, row) in rows.clone().enumerate() {
                product = product * input.ratio(row);
                visit(step, product);
                if let Some(censoring) = &input.censoring {
                    product = product * censoring[row];
                }
            }
            return (rows.len(), product);
        };
        // Zeros are counted apart, since they can't be divided out again. Censoring weights never leave the window.
        let (mut zeros, mut uncensored, steps) = (0, Scaled::ONE, input.horizon.min(rows.len() + memory));
        for step in 0..steps {
            match rows.clone().nth(step).map(|row| input.ratio(row)) {
                Some(0.0) => zeros += 1,
                Some(ratio) => product = product * ratio,
                None => {}
            }
            match step.checked_sub(memory).map(|old| input.ratio(rows.start + old)) {
                Some(0.0) => zeros -= 1,
                Some(ratio) => product = product / Scaled::new(ratio),
                None => {}
            }
            visit(step, if zeros > 0 { Scaled::ZERO } else { product * uncensored });
            if input.censoring.is_some() && step < rows.len() {
                uncensored = uncensored * input.censoring_weight(rows.start + step);
            }
        }
        (steps, uncensored)
    }

    /// The weight that an episode ends with.
    pub fn last(&self, episode: usize) -> Scaled {
        self.walk(episode, |_, _| {}).1
    }

    /// A weight at a step, as a share of that step's largest.
    #[inline]
    pub fn relative(&self, step: usize, weight: Scaled) -> f64 {
        (weight / self.units[step]).to_f64()
    }

    fn sums_by_step(&self) -> Vec<[Scaled; 2]> {
        let add = |sums: &mut [Scaled; 2], more: [Scaled; 2]| *sums = [sums[0] + more[0], sums[1] + more[1]];
        let mut running = vec![[0.0; 2]; self.units.len()];
        let mut ended = vec![[Scaled::ZERO; 2]; self.units.len() + 1];
        for episode in 0..self.input.log.episodes() {
            let count = self.input.sampling_weight(episode);
            let (step, last) = self.walk(episode, |step, weight| {
                let (share, [sum, squares]) = (self.relative(step, weight), running[step]);
                running[step] = [sum + count * share, squares + count * count * share * share];
            });
            add(&mut ended[step], [last * count, last * last * (count * count)]);
        }
        let mut kept = [Scaled::ZERO; 2];
        let steps = running.iter().zip(&self.units).zip(ended).map(|((&[sum, squares], &unit), ended)| {
            add(&mut kept, ended);
            [unit * sum + kept[0], unit * unit * squares + kept[1]]
        });
        steps.collect()
    }
}
