//! Overlap diagnostics: what a log and a target show before any estimator runs.

use super::check::{Check, CheckCode, Level, Outcome, Verdict};
use super::positivity::{PropensityHistograms, positivity};
use super::reward_checks::RewardTail;
use super::unlogged::Unlogged;
use super::weight_checks::{self, WeightTests};
use super::weight_summary::{Diagnostics, last_weights};
use super::{input_checks, propensity_checks};
use crate::error::Result;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::returns::possible_returns;
use crate::ope::input::rule_matches::RuleMatches;
use crate::ope::input::weights::Weights;

/// Steps past those that hold all but this share of the discounting hardly count.
const NEGLIGIBLE: f64 = 0.01;

pub struct Overlap {
    pub diagnostics: Diagnostics,
    pub rules: Option<RuleMatches>,
    /// The tests behind the verdict, which are those of the per-decision estimators.
    pub checks: Vec<Check>,
    /// The same tests with no allowance for the discount, for estimators that weigh whole episodes.
    pub(super) of_whole_episodes: Vec<Check>,
    /// The tests that no assumption about memory can get around.
    pub(super) of_any_estimator: Vec<Check>,
    /// The tests of single ratios, for any estimator that uses them.
    pub(super) of_ratios: Vec<Check>,
    /// None without behaviour probabilities.
    pub(super) weight_tests: Option<WeightTests>,
    pub(super) reward_tail: RewardTail,
    pub(super) possible_returns: [f64; 2],
}

impl Overlap {
    pub fn new(input: &EvaluationInput) -> Result<Self> {
        let (log, ratios) = (input.log, input.ratios().ok());
        let (rules, reward_tail) = (RuleMatches::new(input)?, RewardTail::new(input));
        let (unlogged, unlogged_check) = Unlogged::find(input);
        let mut of_any_estimator = Vec::from_iter(unlogged_check);
        of_any_estimator
            .extend(rules.iter().filter_map(|rules| input_checks::unmatched_rows(rules, log.rows())));
        of_any_estimator.extend(input_checks::ambiguous_labels(input));
        of_any_estimator.extend(input_checks::censoring(input));
        of_any_estimator.extend(reward_tail.check(log.episodes() as f64));

        let mut of_ratios = Vec::new();
        match ratios.filter(|_| !input.estimates_propensities) {
            Some(ratios) => {
                of_ratios.extend(propensity_checks::action_frequencies(input, ratios.propensities))
            }
            None => {
                of_any_estimator.extend(propensity_checks::hidden_confounding(input)?);
                of_ratios.extend(ratios.map(|_| propensity_checks::estimated(input)).transpose()?);
            }
        }

        let mut propensities = None;
        if input.has_covariates() {
            propensities = PropensityHistograms::new(input);
            of_any_estimator.extend(positivity(input));
        }

        let mut diagnostics = Diagnostics { unlogged, propensities, ..Diagnostics::default() };
        let (mut checks, mut of_whole_episodes) = (vec![propensity_checks::missing(input)], Vec::new());
        let mut shared = [&of_any_estimator[..], &of_ratios].concat();
        shared.extend(input_checks::impossible_rows(input, input.target.uses_beliefs()));
        let weight_tests = ratios.map(|ratios| {
            let weights = Weights::new(ratios, None);
            let last = last_weights(&weights);
            let tests =
                WeightTests::new(ratios, &last, of_ratios.iter().any(|check| check.withholds_interval));
            shared.extend(weight_checks::clusters(input, last.iter().copied()));
            diagnostics.add_weights(&weights, last);
            shared.extend(reward_tail.check_for_target(&diagnostics));
            let steps = &diagnostics.by_step;
            of_whole_episodes = vec![tests.sample_size(steps, &diagnostics), tests.mean_weight(steps)];
            of_whole_episodes.extend(tests.last_weights(&diagnostics));
            checks =
                within_discount(input, &tests, &diagnostics).unwrap_or_else(|| of_whole_episodes.clone());
            of_ratios.extend(
                tests.faulty_probabilities.then(|| tests.mean_weight(&steps[..1])).filter(Check::fails),
            );
            tests
        });
        for list in [&mut checks, &mut of_whole_episodes] {
            list.extend_from_slice(&shared);
        }
        Ok(Self {
            diagnostics,
            rules,
            checks,
            of_whole_episodes,
            of_any_estimator,
            of_ratios,
            weight_tests,
            reward_tail,
            possible_returns: possible_returns(log, input.discount),
        })
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.checks)
    }

    /// Whether the weights pass every test.
    pub fn has_ample_weights(&self) -> bool {
        use CheckCode::{EffectiveSampleSize, HeaviestEpisode, MeanWeight, WeightTail};
        self.weight_tests.is_some()
            && ![EffectiveSampleSize, MeanWeight, HeaviestEpisode, WeightTail]
                .into_iter()
                .any(|code| self.failed(code))
    }

    /// Whether some assumption about memory could give an interval.
    pub fn allows_any_interval(&self) -> bool {
        !self.of_any_estimator.iter().any(|check| check.withholds_interval)
    }

    /// Whether nothing suggests that the propensities are wrong, or that the logger used something else.
    pub(super) fn trusts_propensities(&self) -> bool {
        use CheckCode::{ActionFrequencies, BinnedConfounder, IgnoredCovariates, LoggerDrift};
        ![ActionFrequencies, BinnedConfounder, IgnoredCovariates, LoggerDrift]
            .into_iter()
            .any(|code| self.failed(code))
    }

    /// What was doubtful in matching the target to the log.
    pub fn target_warnings(&self, input: &EvaluationInput) -> Vec<String> {
        let of_rules = self.rules.iter().flat_map(|rules| &rules.warnings);
        input.target_names.warnings.iter().chain(of_rules).cloned().collect()
    }

    pub(super) fn level(&self) -> Level {
        Level::worst(&self.checks)
    }

    pub(super) fn failed(&self, code: CheckCode) -> bool {
        self.checks.iter().any(|check| check.code == code && check.fails())
    }
}

/// Where the weights fail only after the discount has made rewards negligible, a per-decision estimate is weak, not unsupported.
fn within_discount(
    input: &EvaluationInput,
    tests: &WeightTests,
    diagnostics: &Diagnostics,
) -> Option<Vec<Check>> {
    let steps = &diagnostics.by_step;
    let counted = (1..steps.len()).find(|&step| libm::pow(input.discount, step as f64) <= NEGLIGIBLE)?;
    let (early, late) = steps.split_at(counted);
    let fails = |step| tests.step_level(step) == Level::Unsupported;
    (!early.iter().any(fails) && late.iter().any(fails)).then(|| {
        let text = format!(
            "The weights fail after step {counted}, where the discount leaves under 1% of the value."
        );
        let late = Check::finding(CheckCode::LateSteps, Outcome::Weak, text);
        vec![tests.sample_size(early, diagnostics), tests.mean_weight(early), late]
    })
}
