//! Every number that decides a verdict, an interval or a rung, with its reason.
//!
//! `npm run bench -- calibration` and `npm run bench -- scoreboard` test them against true values.

use crate::numeric::normal;

/// A finding is significant if chance would give it, in any of the places looked at, less often than this. Several tests
/// run on every log, and a false alarm can cost the interval.
const SIGNIFICANCE: f64 = 0.001;

/// The standard errors beyond which the largest of so many statistics is significant.
pub fn significant(looks: usize) -> f64 {
    normal::quantile(1.0 - SIGNIFICANCE / 2.0 / looks.max(1) as f64)
}

/// Two estimates this many standard errors apart, as chance puts them once in 50 times, are both held by the interval.
pub const SUSPICIOUS: f64 = 2.33;

/// The prior of the ladder's biases was fitted to simulations, of which 350 systems were drawn at random. Its optimum is
/// flat: what helps where effects last costs width where they don't.
///
/// Before the ladder is seen, the bias that a step removes is as likely to be under this share of the step's noise as over,
/// for a target that stays among the log's states.
pub const USUAL_BIAS: f64 = 0.15;
/// A noisy step is no sign of a large bias. So its noise counts for at most this many of the lowest rung's standard errors.
pub const LARGEST_NOISE: f64 = 2.0;
/// The variance of some steps' biases, over the others'. Trends add so little noise that even a small bias stands out from it.
pub const TRENDS_BIAS: f64 = 100.0;
/// An effect that lasts a little is the commonest thing that a summary misses.
pub const LASTING_BIAS: f64 = 6.0;
/// This one grows with the fourth power of the target's distance from the log's states.
pub const CURVED_BIAS: f64 = 0.4;
/// The part of a step's bias that it shares with the others, over its own, for each squared standard deviation that the
/// target moves the mean state.
pub const SHARED_BIAS: f64 = 0.2;
/// The most that this may be. The two steps that undo one lasting effect always share as much.
pub const MOST_SHARED: f64 = 2.0;
/// A target whose mean state lies the first number of standard deviations from the log's gets a curved Q too. At the
/// second, it goes where the log has few rows.
pub const FAR: [f64; 2] = [1.0, 1.5];
/// Weights that are worth fewer episodes lack their heaviest, and drift back to the logger. So they can't test Q, and a
/// target that goes far needs this many for an interval.
pub const EPISODES_TO_TEST: f64 = 30.0;
/// A pooled estimate's noise is larger by this factor. The scores take the beliefs and the learned features as given, and in
/// simulations the estimates vary about a tenth more than they say.
pub const FITTED_FEATURES: f64 = 1.1;

/// With estimated propensities, the answer goes past the step from a linear Q to the full one by up to this many standard errors
/// for each of the step's. In simulations of 300 to 20,000 rows, that is about the bias that is left.
pub const MOVE_PAST_STEP: f64 = 0.4;
/// It goes less far than this, so that with a right Q and wrong weights the answer still converges.
pub const FURTHEST_MOVE: f64 = 1.5;
/// The standard deviation of that move's error, as a share of it.
pub const DOUBTED_MOVE: f64 = 0.7;

/// With fewer effective episodes, their spread says too little of the estimate's error for an interval.
pub const LEAST_EPISODES: f64 = 10.0;
/// With fewer, an interval leans on Student's correction and on there being no heavier episode to come.
pub const AMPLE_EPISODES: f64 = 100.0;
/// The same two for clusters. Each is a mean of many episodes, and so is nearer to normal.
pub const LEAST_CLUSTERS: f64 = 5.0;
pub const AMPLE_CLUSTERS: f64 = 30.0;
/// A step of the ladder can't lie more standard errors from 0 than the root of the number of events behind it. With fewer
/// than this, no bias could stand out, so the rung that assumes least answers.
pub const EVENTS_TO_TEST: f64 = 5.0;
/// With fewer effective events, one more would move the estimate by a twentieth.
pub const AMPLE_EVENTS: f64 = 20.0;
/// The spacing of this many of the largest errors measures the tail. Fewer would be noisy, and more would reach the bulk.
pub const TAIL: usize = 5;

/// A share, or a relative gap, under this is about as small as the rounding of probabilities, and is let pass.
pub const SLIGHT: f64 = 0.05;
/// Columns are often rounded to two decimals, which can hide this much of a target's probability.
pub const ROUNDING: f64 = 0.005;
/// A ratio this near 1 is the logger's own probability, rounded to three decimals.
pub const SAME_RATIO: f64 = 2e-3;
/// Steps past those that hold all but this share of the discounting hardly count, so their weights are not checked.
pub const NEGLIGIBLE: f64 = 0.01;

/// Estimated propensities shrink towards the usual ones, so their mean weight may miss 1 by this much.
pub const ESTIMATED_MEAN_WEIGHT: f64 = 0.2;

/// There is no interval if an episode of the target is more likely than this to meet an action that is never logged there.
/// Nothing bounds what that action earns.
pub const UNLOGGED: f64 = 0.01;
/// What a log lacks, such as an action, is missing by more than chance if it was expected this often.
pub const EXPECTED_CASES: f64 = 5.0;

/// An action is remote where the logger gives it under the first share of its usual probability. In a small log that may rise
/// to the second, since such rows would hold few examples of it.
pub const REMOTE: [f64; 2] = [0.02, 0.1];
/// With this many examples of remote actions, the log shows what they earn.
pub const REMOTE_EXAMPLES: f64 = 30.0;
/// The target must also take it this many times as often, since small weights extrapolate little.
pub const REMOTE_RATIO: f64 = 10.0;
/// The shares of the target's choices that may be remote: for a supported verdict, and for an interval. What they earn is
/// extrapolated, and no score shows the error in that.
pub const REMOTE_CHOICES: [f64; 2] = [0.03, 0.1];
