//! The tests of importance weights.

use super::check::Outcome::{NoInterval, Unsupported, Weak};
use super::check::{Check, CheckCode, Level};
use super::weight_summary::{Diagnostics, StepWeights};
use crate::numeric::words::{count, number, percent, quantity, quoted};
use crate::numeric::{Sample, effective_count, standard_score};
use crate::ope::input::evaluation_input::ImportanceRatios;
use crate::ope::input::prepared_log::PreparedLog;

/// Effective sample sizes: under the first an estimate is unsupported, under the second it has no interval, and under the
/// third it is weak.
pub const LEAST_SIZE: f64 = 10.0;
pub const SIZE_FOR_INTERVAL: f64 = 30.0;
pub const AMPLE_SIZE: f64 = 100.0;
/// Weights are even if the largest is at most this many times that of an equal sample of the same effective size.
const EVEN: f64 = 1.5;
const HEAVY_TAIL: f64 = 0.7;
/// A tail can't matter while the heaviest episode holds less than this, or less than ten episodes' equal share.
const SLIGHT_SHARE: f64 = 0.005;
/// A mean weight is wrong if it is further from 1 than both this and `CLEARLY` standard errors.
const MEAN_TOLERANCE: f64 = 0.05;
const CLEARLY: f64 = 4.0;
const FEWEST_CLUSTERS: f64 = 5.0;

/// What the tests of the weights need to know of the log as a whole.
#[derive(Clone, Copy)]
pub struct WeightTests {
    episodes: f64,
    /// Whether episodes have one step, so that a weight is a single ratio and not a product.
    one_step: bool,
    /// How many times clustering multiplies the variance of the mean weight.
    design_effect: f64,
    /// Whether the probabilities themselves are at fault, and not the sample.
    pub faulty_probabilities: bool,
}

impl WeightTests {
    /// `last` holds each episode's last weight.
    pub fn new(ratios: ImportanceRatios, last: &[f64], contradicted: bool) -> Self {
        let (input, mean) = (ratios.input, Sample::new(last).mean);
        let centered = || last.iter().map(|weight| weight - mean);
        let by_cluster: f64 = input.sum_by_unit(centered()).iter().map(|sum| sum * sum).sum();
        Self {
            episodes: last.len() as f64,
            one_step: input.horizon == 1,
            design_effect: (by_cluster / centered().map(|gap| gap * gap).sum::<f64>()).max(1.0),
            faulty_probabilities: contradicted || single_ratios_are_off(ratios),
        }
    }

    pub fn step_level(&self, step: &StepWeights) -> Level {
        size_check(step.effective_sample_size, SIZE_FOR_INTERVAL).level.max(self.mean_check(step).level)
    }

    fn mean_check(&self, step: &StepWeights) -> Check {
        let mean = step.mean_weight.to_f64();
        let variance = (1.0 / step.effective_sample_size - 1.0 / self.episodes).max(0.0);
        let error = Some(mean * (self.design_effect * variance).sqrt()).filter(|error| error.is_finite());
        let errors = |count: f64| count * error.unwrap_or(0.0);
        // A product's standard error misses the heavy episodes that the log lacks, so it excuses no large gap.
        let large = if self.one_step { errors(3.0).max(0.2) } else { 0.2 };
        let allowed = errors(CLEARLY).max(MEAN_TOLERANCE).min(large);
        let near_one = |gap: f64| [1.0 - gap, 1.0 + gap];
        let thresholds = [
            Weak.outside(near_one(allowed.min(0.2))),
            NoInterval.outside(near_one(allowed)),
            Unsupported.outside([0.5, 2.0]),
        ];
        Check::of(CheckCode::MeanWeight, mean, &thresholds)
    }

    /// The worst step decides, and the last of equally bad ones.
    pub fn mean_weight(&self, steps: &[StepWeights]) -> Check {
        let severity = |&index: &usize| {
            let check = self.mean_check(&steps[index]);
            (check.level, check.withholds_interval)
        };
        let index = (0..steps.len()).max_by_key(severity).unwrap_or(0);
        let (check, mean) = (self.mean_check(&steps[index]), steps[index].mean_weight);
        let at = if index + 1 < steps.len() { format!(" at step {}", index + 1) } else { String::new() };
        let meaning = match (mean.to_f64() < 1.0, self.faulty_probabilities) {
            _ if !check.fails() => "close to the 1 that it should be.",
            _ if !check.withholds_interval => {
                "and should be 1. In so small a sample, chance can explain that."
            }
            (true, false) => {
                "and should be 1. The log lacks many of the episodes that the target would produce."
            }
            (false, false) => "and should be 1. A few episodes count for too much.",
            (true, true) => {
                "and should be 1. The target takes actions that the logger never does, or a column of probabilities is wrong."
            }
            (false, true) => {
                "and should be 1. The behaviour probabilities are too small or the target's too large, or the target was learned on this log."
            }
        };
        check.saying(format!("The mean weight{at} is {}, {meaning}", quantity(mean)))
    }

    /// The worst step decides.
    pub fn sample_size(&self, steps: &[StepWeights], diagnostics: &Diagnostics) -> Check {
        let sizes = || steps.iter().map(|step| step.effective_sample_size);
        let least = sizes().fold(f64::INFINITY, f64::min);
        // Single ratios that are even select a plain subsample, for which an interval holds at a smaller size.
        let even =
            diagnostics.heaviest_episode.as_ref().is_some_and(|heaviest| heaviest.share * least <= EVEN);
        let check = size_check(least, if self.one_step && even { LEAST_SIZE } else { SIZE_FOR_INTERVAL });
        let step = |index: Option<usize>| 1 + index.unwrap_or(0);
        let at = match steps.len() {
            1 => String::new(),
            _ => format!(" at step {}", step(sizes().position(|size| size == least))),
        };
        let mut text = format!(
            "The effective sample size is {}{at}: the log's {} are worth that many of the target's own.",
            number(least),
            count(self.episodes as usize, "episode")
        );
        let bar = if check.level == Level::Unsupported { LEAST_SIZE } else { AMPLE_SIZE };
        text += &match sizes().position(|size| size < bar) {
            None => " That is enough.".into(),
            Some(0) => format!(" That is under {bar}."),
            first => format!(" It falls under {bar} at step {}.", step(first)),
        };
        if check.level == Level::Weak && check.withholds_interval {
            text += " With so few, an interval would be too narrow.";
        }
        check.saying(text)
    }

    /// The tests of the weights that whole episodes end with.
    pub fn last_weights(&self, diagnostics: &Diagnostics) -> Vec<Check> {
        let Some(heaviest) = &diagnostics.heaviest_episode else {
            let text =
                "Every episode takes an action that the target never would, so all the weights end at 0.";
            return vec![Check::finding(CheckCode::HeaviestEpisode, Unsupported, text)];
        };
        let (episode, share) = (quoted(&heaviest.episode), heaviest.share);
        let mut checks = vec![
            Check::of(CheckCode::HeaviestEpisode, share, &[Weak.above(0.05), Unsupported.above(0.5)]).saying(
                format!("The heaviest episode, {episode}, carries {} of the weight.", percent(share)),
            ),
        ];
        if let Some(shape) = diagnostics.tail_shape {
            let matters = share > SLIGHT_SHARE.max(10.0 / self.episodes);
            let meaning = match (shape > HEAVY_TAIL, matters) {
                (true, true) => {
                    "over 0.7. Episodes heavier than any here are likely, and would move the estimate"
                }
                (true, false) => "but even the largest are small",
                (false, _) => "under the 0.7 at which rare episodes take over",
            };
            checks.push(
                Check::of(CheckCode::WeightTail, shape, matters.then(|| Weak.above(HEAVY_TAIL)).as_slice())
                    .saying(format!("The tail of the weights has a Pareto shape of {shape:.2}, {meaning}.")),
            );
        }
        checks
    }
}

fn size_check(size: f64, for_interval: f64) -> Check {
    let thresholds = [Weak.below(AMPLE_SIZE), NoInterval.below(for_interval), Unsupported.below(LEAST_SIZE)];
    Check::of(CheckCode::EffectiveSampleSize, size, &thresholds)
}

/// Whether single ratios clearly don't average 1. Products may miss 1 through a heavy tail alone; so may single ratios, if
/// a few of them hold most of the variance.
fn single_ratios_are_off(ratios: ImportanceRatios) -> bool {
    let log = ratios.input.log;
    let gaps = ratios.input.sum_by_unit(log.spans().map(|rows| {
        let mut gap = 0.0;
        ratios.each(rows, |_, ratio| gap += ratio - 1.0);
        gap
    }));
    let squares = (0..log.rows()).map(|row| ratios.at(row) * ratios.at(row));
    standard_score(&gaps).abs() > CLEARLY
        && gaps.iter().sum::<f64>().abs() > MEAN_TOLERANCE / ratios.input.horizon as f64 * log.rows() as f64
        && !(f64::MIN_POSITIVE..SIZE_FOR_INTERVAL).contains(&effective_count(squares))
}

/// None if the log has no clusters. `weights` has one number for each episode.
pub fn clusters(prepared: &PreparedLog, weights: impl Iterator<Item = f64>) -> Option<Check> {
    (prepared.units < prepared.log.episodes()).then_some(())?;
    let effective = effective_count(prepared.sum_by_unit(weights));
    let thresholds = [Weak.below(SIZE_FOR_INTERVAL), Unsupported.below(FEWEST_CLUSTERS)];
    let check = Check::of(CheckCode::Clusters, effective, &thresholds);
    let meaning = if check.fails() { "That is few" } else { "That is enough" };
    Some(check.saying(format!(
        "Episodes are resampled by cluster. The log has {}, which count as {} when weighted for the target. {meaning}.",
        count(prepared.units, "cluster"),
        number(effective)
    )))
}
