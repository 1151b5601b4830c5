//! How much hidden confounding would overturn a one-step answer (Chernozhukov et al., 2022).
//!
//! A variable that explains a share c_Y of the reward's residual variance, and a share c_W of the weights' second moment,
//! biases a difference by at most √(c_Y · c_W / (1 − c_W) · E δ² · E w²).

use crate::error::Result;
use crate::learning::features::Regressors;
use crate::learning::regression::Learners;
use crate::learning::spread_indices;
use crate::numeric::Sample;
use crate::numeric::words::{percent, quoted};
use crate::ope::inference::{Difference, Direction};
use crate::ope::input::{EvaluationInput, Place};
use crate::ope::nuisance::{CrossFit, Summary};
use crate::quantity::Quantity;
use crate::runtime::Progress;

const BOUNDS_DRAWN: usize = 25;
const ROWS_BENCHMARKED: usize = 20_000;
/// Covariates are screened by how much of the action and the reward so many bins of each explain.
const BINS: usize = 8;
const LEAST_PROPENSITY: f64 = 0.01;

/// What a confounder that the log omits could do to a difference between two policies.
#[apply(data!)]
#[derive(Default)]
pub struct Confounding {
    /// The finding, in words.
    pub text: String,
    /// The share c_Y = c_W at which the difference could be 0. None over several steps, where it is not defined.
    pub robustness_value: Option<Quantity>,
    /// The share at which its interval could reach 0.
    pub of_interval: Option<Quantity>,
    /// The same shares for the strongest covariate that was measured.
    pub benchmark: Option<Benchmark>,
    /// How far the difference could move, as the share grows.
    pub bounds: Vec<BiasBound>,
}

/// How much one covariate explains, beyond the others. These are estimates, from fits without trees.
#[apply(data!)]
pub struct Benchmark {
    /// The covariate's name.
    pub covariate: String,
    /// c_Y.
    pub of_reward: f64,
    /// c_W.
    pub of_weights: f64,
    /// The share c_Y = c_W that would allow the same bias.
    pub share: f64,
}

/// The least and the greatest that a difference could be, under a confounder with c_Y = c_W = `share`.
#[apply(data!)]
pub struct BiasBound {
    /// The share.
    pub share: f64,
    /// The estimate, less and plus the largest bias.
    pub value: [f64; 2],
    /// The interval, widened by as much.
    pub interval: [f64; 2],
}

/// The share c at which c² / (1 − c) is this.
fn share_for(strength: f64) -> f64 {
    2.0 / (1.0 + (1.0 + 4.0 / strength).sqrt())
}

/// The first target's probability of a row's action, less the second's. With no second, it is the logging policy, whose
/// probability is `propensity`.
fn weight(pair: [Option<&EvaluationInput>; 2], row: usize, propensity: f64) -> f64 {
    let [first, second] = pair.map(|input| input.map_or(1.0, |input| input.probability(row) / propensity));
    first - second
}

impl Confounding {
    /// `gap` is the first of the `pair` less the second, or less the logging policy. None if the propensities were logged.
    pub(crate) fn new(
        summary: &Summary,
        pair: [Option<&EvaluationInput>; 2],
        gap: &Difference,
    ) -> Result<Option<Self>> {
        let input = pair[0].filter(|input| input.estimates_propensities && gap.direction != Direction::Same);
        let Some((input, [low, high])) = input.zip(gap.interval) else { return Ok(None) };
        if input.horizon > 1 {
            let text = "Sensitivity to hidden confounding is defined only for single decisions, so there is no figure for this log.";
            return Ok(Some(Self { text: text.into(), ..Self::default() }));
        }
        let Some(values) = &input.fitted_values else { return Ok(None) };
        let (log, value) = (input.log, gap.value.to_f64());
        let mean = |term: &dyn Fn(usize) -> f64| {
            let weighted =
                |row: usize| input.sampling_weight(row) * input.censoring_weight(row) * term(row) * term(row);
            (0..log.rows()).map(weighted).sum::<f64>() / log.rows() as f64
        };
        let scale = mean(&|row| log.reward[row] - values.of_action[row])
            * mean(&|row| weight(pair, row, input.propensities[row]));
        if !scale.is_normal() {
            return Ok(None);
        }
        let [to_zero, to_reach] = [value, low.max(-high).max(0.0)].map(|gap| share_for(gap * gap / scale));
        let benchmark = Benchmark::new(summary, input, pair)?;
        let furthest =
            (1.5 * to_zero).max(benchmark.as_ref().map_or(0.0, |one| 1.2 * one.share)).clamp(0.05, 0.95);
        let bound = |index: usize| {
            let share = furthest * index as f64 / BOUNDS_DRAWN as f64;
            let bias = share * (scale / (1.0 - share)).sqrt();
            BiasBound { share, value: [value - bias, value + bias], interval: [low - bias, high + bias] }
        };
        let mut text = format!(
            "A hidden confounder could bring the difference to 0 if it explained {} of the remaining variance of both the reward and the importance weights. ",
            percent(to_zero)
        );
        text += &match to_reach > 0.0 {
            true => format!("With {}, the interval could reach 0.", percent(to_reach)),
            false => "The interval includes 0 even without one.".into(),
        };
        if let Some(Benchmark { covariate, of_reward, of_weights, .. }) = &benchmark {
            let (name, of_reward, of_weights) =
                (quoted(covariate), percent(*of_reward), percent(*of_weights));
            text += &format!(
                " For the strongest measured covariate, {name}, those two shares are estimated at {of_reward} and {of_weights}."
            );
        }
        let [robustness_value, of_interval] =
            [to_zero, to_reach].map(|share| Some(Quantity::estimate(share)));
        let bounds = (0..=BOUNDS_DRAWN).map(bound).collect();
        Ok(Some(Self { text, robustness_value, of_interval, benchmark, bounds }))
    }
}

impl Benchmark {
    fn new(
        summary: &Summary,
        input: &EvaluationInput,
        pair: [Option<&EvaluationInput>; 2],
    ) -> Result<Option<Self>> {
        let (log, actions) = (input.log, input.log.actions().len());
        let recorded =
            spread_indices(log.rows(), ROWS_BENCHMARKED).filter(|&row| input.censoring_weight(row) > 0.0);
        let places: Vec<Place> = recorded.map(|row| (row, row)).collect();
        let strength = |features: &std::ops::Range<usize>| {
            let of_feature = |feature: &Vec<f32>| {
                let explained = |outcome: &dyn Fn(usize) -> f64| explained(&places, feature, outcome);
                explained(&|row| log.reward[row]) * explained(&|row| input.probability(row))
            };
            summary.row[features.clone()].iter().map(of_feature).sum::<f64>()
        };
        let strongest =
            summary.covariates.iter().map(|one| (one, strength(&one.1))).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(((name, own), _)) = strongest.filter(|_| !places.is_empty()) else { return Ok(None) };
        // E δ² and E w², from these features.
        let squares = |regressors: &Regressors| -> Result<[f64; 2]> {
            let (fit, mut sums) =
                (CrossFit { prepared: input, regressors, learners: Learners::Smooth }, [0.0; 2]);
            let (taken, none) = (|row: usize| log.action[row] as usize, Progress::none());
            let reward = |(_, row): Place| log.reward[row];
            fit.regress((&places, &places), (actions, &reward), none, &mut |place, found| {
                let error = reward(place) - found[taken(place.1)];
                sums[0] += error * error;
            })?;
            fit.classify(&places, (actions, &|(_, row)| log.action[row]), none, &mut |(_, row), found| {
                let weight = weight(pair, row, found[taken(row)].max(LEAST_PROPENSITY));
                sums[1] += weight * weight;
            })?;
            Ok(sums)
        };
        let others = summary.row[..own.start].iter().chain(&summary.row[own.end..]);
        let (with, without) =
            (squares(&summary.regressors())?, squares(&Regressors::default().with(others))?);
        let [of_reward, of_weights] =
            [with[0] / without[0], without[1] / with[1]].map(|left| (1.0 - left).max(0.0));
        let share = share_for(of_reward * of_weights / (1.0 - of_weights));
        Ok(share.is_finite().then(|| Self { covariate: name.clone(), of_reward, of_weights, share }))
    }
}

/// The variance of an outcome's means within bins of a standardised feature.
fn explained(places: &[Place], feature: &[f32], outcome: &dyn Fn(usize) -> f64) -> f64 {
    let outcomes: Vec<f64> = places.iter().map(|place| outcome(place.1)).collect();
    let (mean, mut bins) = (Sample::new(&outcomes).mean, [[1e-9, 0.0]; BINS]);
    for (place, outcome) in places.iter().zip(outcomes) {
        let bin = &mut bins[((2.0 * feature[place.1] + BINS as f32 / 2.0) as usize).min(BINS - 1)];
        *bin = [bin[0] + 1.0, bin[1] + outcome - mean];
    }
    bins.iter().map(|[rows, sum]| sum * sum / rows).sum()
}
