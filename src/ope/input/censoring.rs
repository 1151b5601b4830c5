//! Inverse probability of censoring weights, for episodes that the log cuts off before the horizon.
//!
//! The hazard of a cut is Kaplan and Meier's for the step. If the log shows that it also depends on the last row
//! (its observation, its action, and whether its reward is above the mean), it is scaled for each such stratum.

use crate::log::Log;
use crate::numeric::{Sample, standard_score};
use rustc_hash::FxHashMap;

/// Keeps the weights finite in a stratum that is nearly always cut off.
const LARGEST_HAZARD: f64 = 0.99;
/// Strata get hazards of their own when Pearson's statistic is this many standard deviations above its mean.
const SIGNIFICANT: f64 = 2.5;
/// Each stratum's ratio of cuts to expected cuts is shrunk towards 1 by this many made-up cuts.
const PRIOR_CUTS: f64 = 1.0;

pub struct Censoring {
    /// How many episodes are cut off.
    pub episodes: usize,
    /// For each row: 0 if its episode is cut off there, and otherwise 1 / P(not cut off there).
    pub weights: Vec<f64>,
    /// Whether the hazard depends on the last row, and not only on the step.
    pub stratified: bool,
    /// How strongly an episode's rewards so far still predict a cut, in standard errors.
    pub dependence_on_rewards: f64,
}

/// A row after which the log could have cut its episode off.
#[derive(Clone, Copy)]
struct AtRisk {
    row: usize,
    step: usize,
    cut: bool,
}

impl Censoring {
    pub fn new(log: &Log) -> Option<Self> {
        let horizon = log.horizon();
        let ends = || log.spans().zip(&log.terminated);
        let episodes = ends().filter(|(rows, terminated)| !**terminated && rows.len() < horizon).count();
        if episodes == 0 {
            return None;
        }
        let at_risk = || {
            ends().flat_map(move |(rows, &terminated)| {
                let steps = 0..(rows.len() - usize::from(terminated)).min(horizon - 1);
                steps.map(move |step| AtRisk { row: rows.start + step, step, cut: step + 1 == rows.len() })
            })
        };
        // The rows, the cuts and the sum of rewards at each step.
        let mut by_step = vec![[0.0; 3]; horizon];
        for AtRisk { row, step, cut } in at_risk() {
            let [rows, cuts, rewards] = by_step[step];
            by_step[step] = [rows + 1.0, cuts + f64::from(cut), rewards + log.reward[row]];
        }
        let step_hazard = |step: usize| by_step[step][1] / by_step[step][0];

        let mean_reward = Sample::new(&log.reward).mean;
        let stratum = |row: usize| (log.observation[row], log.action[row], log.reward[row] > mean_reward);
        // The cuts in each stratum, with their expectation and variance if only the step mattered.
        let (mut index_of, mut strata) = (FxHashMap::default(), Vec::<[f64; 3]>::new());
        for AtRisk { row, step, cut } in at_risk() {
            let index = *index_of.entry(stratum(row)).or_insert(strata.len());
            strata.resize(strata.len().max(index + 1), [0.0; 3]);
            let ([cuts, expected, variance], hazard) = (strata[index], step_hazard(step));
            strata[index] = [cuts + f64::from(cut), expected + hazard, variance + hazard * (1.0 - hazard)];
        }
        let stratified = differ(&strata);
        let hazard = |AtRisk { row, step, .. }| {
            if !stratified {
                return step_hazard(step);
            }
            let [cuts, expected, _] = strata[index_of[&stratum(row)]];
            (step_hazard(step) * (cuts + PRIOR_CUTS) / (expected + PRIOR_CUTS)).min(LARGEST_HAZARD)
        };

        let (mut weights, mut scores, mut surplus) = (vec![1.0; log.rows()], Vec::new(), 0.0);
        for risk @ AtRisk { row, step, cut } in at_risk() {
            if step == 0 {
                surplus = 0.0;
                scores.push(0.0);
            }
            weights[row] = if cut { 0.0 } else { 1.0 / (1.0 - hazard(risk)) };
            surplus += log.reward[row] - by_step[step][2] / by_step[step][0];
            *scores.last_mut()? += (f64::from(cut) - hazard(risk)) * surplus / (step + 1) as f64;
        }
        Some(Self { episodes, weights, stratified, dependence_on_rewards: standard_score(&scores).abs() })
    }
}

/// Pearson's test, on the strata that are large enough for it.
fn differ(strata: &[[f64; 3]]) -> bool {
    let tested = strata.iter().filter(|stratum| stratum[2] >= 1.0);
    let statistic: f64 = tested
        .clone()
        .map(|[cuts, expected, variance]| (cuts - expected) * (cuts - expected) / variance)
        .sum();
    let freedom = tested.count() as f64 - 1.0;
    freedom > 0.0 && statistic > freedom + SIGNIFICANT * (2.0 * freedom).sqrt()
}
