//! Products of ratios, ρ_h = μ₁ ⋯ μ_h, which may be far outside the range of a double.

use super::evaluation_input::{ImportanceRatios, Products};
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
    pub ratios: ImportanceRatios<'r>,
    /// How many of the latest ratios a weight holds; none for all of them.
    pub memory: Option<usize>,
    /// For each step the largest weight, or 1 if all are 0. Sums are kept in these units.
    pub units: Vec<Scaled>,
    products: Option<&'r Products>,
}

impl<'r> Weights<'r> {
    pub fn new(ratios: ImportanceRatios<'r>, memory: Option<usize>) -> Self {
        if memory.is_some() {
            return Self::walked(ratios, memory, |_| {}).0;
        }
        let products = ratios.products.get_or_init(|| Self::products(ratios));
        Self { ratios, memory, units: products.units.clone(), products: Some(products) }
    }

    fn products(ratios: ImportanceRatios<'r>) -> Products {
        let (log, mut are_plain) = (ratios.input.log, true);
        let mut shares = Vec::with_capacity(log.rows());
        let (weights, lasts) = Self::walked(ratios, None, |weight| {
            are_plain &= weight.is_plain();
            shares.push(weight.to_f64());
        });
        // Where doubles hold every weight, a second walk is not needed.
        are_plain &= weights.units.iter().all(|unit| unit.is_plain());
        let units: Vec<f64> = weights.units.iter().map(|unit| unit.to_f64()).collect();
        for (episode, rows) in log.spans().enumerate() {
            let shares = &mut shares[rows];
            match are_plain {
                true => shares.iter_mut().zip(&units).for_each(|(share, unit)| *share /= unit),
                false => _ = weights.shares(episode, |step, share| shares[step] = share),
            }
        }
        Products { lasts, shares, units: weights.units }
    }

    /// Visits every weight, and also returns the one that each episode keeps.
    fn walked(
        ratios: ImportanceRatios<'r>,
        memory: Option<usize>,
        mut visit: impl FnMut(Scaled),
    ) -> (Self, Vec<Scaled>) {
        let horizon = ratios.input.horizon;
        let mut weights = Self { ratios, memory, units: Vec::new(), products: None };
        let (mut tops, mut ended) = (vec![Scaled::ZERO; horizon], vec![Scaled::ZERO; horizon + 1]);
        let lasts = (0..ratios.input.log.episodes()).map(|episode| {
            let (step, last) = weights.walk(episode, |step, weight| {
                if weight > tops[step] {
                    tops[step] = weight;
                }
                visit(weight);
            });
            ended[step] = ended[step].max(last);
            last
        });
        let lasts = lasts.collect();
        let mut kept = Scaled::ZERO;
        for (top, &ended) in tops.iter_mut().zip(&ended) {
            kept = kept.max(ended);
            *top = Some(top.max(kept)).filter(|top| !top.is_zero()).unwrap_or(Scaled::ONE);
        }
        weights.units = tops;
        (weights, lasts)
    }

    /// Keeps as many ratios as leave an effective sample size of 2√n, on average over the steps. So both the bias and the
    /// variance fall as the data grows.
    pub fn longest_affordable(ratios: ImportanceRatios<'r>) -> Self {
        let horizon = ratios.input.horizon;
        let needed = 2.0 * (ratios.input.log.episodes() as f64).sqrt();
        let affordable = |memory: &usize| {
            let sums = Self::new(ratios, Some(*memory)).sums_by_step();
            horizon as f64 / sums.into_iter().map(|sums| 1.0 / effective_size(sums)).sum::<f64>() >= needed
        };
        Self::new(ratios, (2..=LONGEST_MEMORY.min(horizon)).take_while(affordable).last().or(Some(1)))
    }

    /// Visits an episode's weight at each step from 0 for as long as it changes. Returns the next step, and the weight that
    /// the episode keeps from then on. An episode that has terminated has ratios of 1, and one that is censored has a weight of 0.
    #[inline(never)]
    fn walk(&self, episode: usize, mut visit: impl FnMut(usize, Scaled)) -> (usize, Scaled) {
        let input = self.ratios.input;
        let rows = input.rows(episode);
        let mut product = Scaled::ONE;
        let Some(memory) = self.memory else {
            self.ratios.each(rows.clone(), |step, ratio| {
                product = product * ratio;
                visit(step, product);
                if let Some(censoring) = &input.censoring {
                    product = product * censoring[rows.start + step];
                }
            });
            return (rows.len(), product);
        };
        // Zeros are counted apart, since they can't be divided out again.
        let mut zeros = 0;
        // Censoring weights never leave the window.
        let mut uncensored = Scaled::ONE;
        let steps = self.ratios.input.horizon.min(rows.len() + memory);
        for step in 0..steps {
            match rows.clone().nth(step).map(|row| self.ratios.at(row)) {
                Some(0.0) => zeros += 1,
                Some(ratio) => product = product * ratio,
                None => {}
            }
            match step.checked_sub(memory).map(|old| self.ratios.at(rows.start + old)) {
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

    /// The same walk, with each weight as a share of its step's largest.
    #[inline]
    pub fn shares(&self, episode: usize, mut visit: impl FnMut(usize, f64)) -> (usize, Scaled) {
        let Some(products) = self.products else {
            return self.walk(episode, |step, weight| visit(step, self.relative(step, weight)));
        };
        let shares = &products.shares[self.ratios.input.rows(episode)];
        shares.iter().enumerate().for_each(|(step, &share)| visit(step, share));
        (shares.len(), products.lasts[episode])
    }

    /// A weight at a step, as a share of that step's largest.
    #[inline]
    pub fn relative(&self, step: usize, weight: Scaled) -> f64 {
        (weight / self.units[step]).to_f64()
    }

    /// The weight that an episode ends with.
    pub fn last(&self, episode: usize) -> Scaled {
        self.shares(episode, |_, _| {}).1
    }

    /// Σρ and Σρ² at each step, over all episodes, whether or not they have ended.
    pub fn sums_by_step(&self) -> Vec<[Scaled; 2]> {
        let add = |sums: &mut [Scaled; 2], more: [Scaled; 2]| *sums = [sums[0] + more[0], sums[1] + more[1]];
        let mut running = vec![[0.0; 2]; self.units.len()];
        let mut ended = vec![[Scaled::ZERO; 2]; self.units.len() + 1];
        for episode in 0..self.ratios.input.log.episodes() {
            let count = self.ratios.input.sampling_weight(episode);
            let (step, last) = self.shares(episode, |step, share| {
                running[step] =
                    [running[step][0] + count * share, running[step][1] + count * count * share * share];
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
