//! Marginalised importance sampling (Xie, Ma and Wang), on the keys of any abstraction.
//!
//! ω_h ∝ μ_h × the mean of ω_{h−1} over the episodes with the same key at h, normalised at each step.

use super::method::{EstimatorDetails, Method, finite};
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::ImportanceRatios;
use crate::quantity::Quantity;
use rustc_hash::FxHashMap;

/// In place of a next key.
const ENDED: u32 = u32::MAX;

/// A link is the rows that go from one key to another at one step. Its moments are their number, Σμ, Σμr and Σμ².
pub struct Marginalized<'r> {
    ratios: ImportanceRatios<'r>,
    /// (key, next key), step by step.
    links: Vec<(u32, u32)>,
    /// The first link of each step, and then their number.
    steps: Vec<usize>,
    link_of_row: Vec<u32>,
    keys: usize,
    details: EstimatorDetails,
}

impl<'r> Marginalized<'r> {
    pub fn new(ratios: ImportanceRatios<'r>, keys: AbstractStates) -> Self {
        let input = ratios.input;
        let keys = keys.by_step(input);
        let (mut links, mut steps, mut link_of_row) = (Vec::new(), vec![0], vec![0; input.log.rows()]);
        for step in 0..input.horizon {
            let mut known = FxHashMap::default();
            for (episode, row) in input.at_step(step) {
                let next = if row + 1 < input.rows(episode).end { keys.of_row[row + 1] } else { ENDED };
                let link = (keys.of_row[row], next);
                link_of_row[row] = *known.entry(link).or_insert_with(|| {
                    links.push(link);
                    links.len() as u32 - 1
                });
            }
            steps.push(links.len());
        }
        Self { ratios, links, steps, link_of_row, keys: keys.count, details: keys.details(input) }
    }

    /// The estimate, and the largest over the steps of n Σω², which is 1 on the target's own data.
    fn forward(&self, moments: &[f64]) -> (f64, f64) {
        let (moments, _) = moments.as_chunks::<4>();
        let (mut mass, mut counts) = (vec![0.0; self.keys], vec![0.0; self.keys]);
        self.links.iter().zip(moments).for_each(|(link, sums)| counts[link.0 as usize] += sums[0]);
        let mut episodes = 0.0;
        for (link, sums) in self.links.iter().zip(moments).take(self.steps[1]) {
            mass[link.0 as usize] += sums[0];
            episodes += sums[0];
        }
        let (mut value, mut discount, mut ended, mut coverage) = (0.0, 1.0, 0.0, 0.0_f64);
        for (step, bounds) in self.steps.windows(2).enumerate() {
            let links = (bounds[0]..bounds[1]).filter(|&link| moments[link][0] > 0.0);
            let links = links.map(|link| (self.links[link].0 as usize, self.links[link].1, moments[link]));
            let total =
                links.clone().fold(ended, |sum, (key, _, sums)| sum + mass[key] / counts[key] * sums[1]);
            if total == 0.0 {
                return (if step == 0 { f64::NAN } else { value }, coverage);
            }
            ended /= total;
            let mut squares = 0.0;
            for (key, next, [_, ratios, rewards, ratios_squared]) in links {
                let weight = mass[key] / counts[key] / total;
                value += discount * weight * rewards;
                squares += weight * weight * ratios_squared;
                *mass.get_mut(next as usize).unwrap_or(&mut ended) += weight * ratios;
            }
            coverage = coverage.max(episodes * squares);
            discount *= self.ratios.input.discount;
        }
        (value, coverage)
    }
}

impl Method for Marginalized<'_> {
    fn size(&self) -> usize {
        4 * self.links.len()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let (moments, _) = moments.as_chunks_mut::<4>();
        for row in self.ratios.input.rows(episode) {
            let (ratio, reward) = (self.ratios.at(row), self.ratios.input.log.reward[row]);
            let sums = moments[self.link_of_row[row] as usize].iter_mut();
            sums.zip([1.0, ratio, ratio * reward, ratio * ratio])
                .for_each(|(sum, term)| *sum += count * term);
        }
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        finite(self.forward(moments).0)
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        let (value, coverage) = self.forward(moments);
        let coverage = Some(coverage).filter(|coverage| coverage.is_finite());
        *details = EstimatorDetails { coverage, ..self.details.clone() };
        finite(value)
    }

    fn work(&self) -> (f64, f64) {
        (15.0, 4.0 * self.size() as f64)
    }
}
