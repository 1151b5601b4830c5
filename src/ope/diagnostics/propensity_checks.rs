//! The tests of the behaviour policy's probabilities, logged or estimated.

use super::check::Outcome::{NoInterval, Unsupported, Weak};
use super::check::{Check, CheckCode};
use super::weight_checks::LEAST_SIZE;
use crate::abstraction::Abstraction;
use crate::error::Result;
use crate::numeric::words::{count, number, percent, quoted, window};
use crate::numeric::{Sample, standard_score};
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::ope::input::prepared_log::{BINNED_CONFOUNDING, PreparedLog};

/// In standard errors.
const CLEARLY: f64 = 4.0;
/// A weaker trend in the logger's choices counts if the rewards clearly share it.
const SUSPECT: f64 = 2.0;
const SHARED: f64 = 2.5;
/// Ranges of the first action's probability in which its frequency is tested, where there are two actions.
const BANDS: [[f64; 2]; 5] = [[0.0, 1.0], [0.0, 0.25], [0.25, 0.5], [0.5, 0.75], [0.75, 1.0]];
/// Propensities in one state-action pair are the same within this factor, which allows for rounding.
const SAME_IN_WINDOW: f64 = 1.02;
/// The same in a ball of a cover, across which a policy that acts on beliefs changes a little.
const SAME_IN_BALL: f64 = 1.25;

/// The standard score of a sum with one term for each (episode, row), where only units are independent.
fn score(prepared: &PreparedLog, term: &dyn Fn(usize, usize) -> f64) -> f64 {
    let of_episode = |episode| prepared.rows(episode).map(|row| term(episode, row)).sum();
    standard_score(&prepared.sum_by_unit((0..prepared.log.episodes()).map(of_episode)))
}

pub fn missing(input: &EvaluationInput) -> Check {
    let episodes = input.log.episodes();
    let (outcome, rest) = if !input.target.is_complete() {
        (Unsupported, "Estimate them, or give the target's probability of every action.".into())
    } else if (episodes as f64) < LEAST_SIZE {
        (Unsupported, format!("Nothing else can be fitted to {}.", count(episodes, "episode")))
    } else {
        (Weak, "Only estimators that assume a short memory, or a model, can run.".into())
    };
    let text =
        format!("The log has no usable behaviour probabilities, so its episodes can't be weighted. {rest}");
    Check::finding(CheckCode::MissingPropensities, outcome, text)
}

pub fn estimated(prepared: &PreparedLog) -> Result<Check> {
    let source = match prepared.has_covariates() {
        true if prepared.log.covariates.is_empty() && prepared.log.binned => {
            "a logistic regression on the observations' numbers, as they were before binning".into()
        }
        true if prepared.log.covariates.is_empty() && prepared.design().follows_order => {
            "a logistic regression on the time, with which the logger changes".into()
        }
        true => "a logistic regression on the covariates".into(),
        false => format!(
            "how often the log takes each action after {}",
            window(prepared.window_propensities()?.window)
        ),
    };
    let text = format!(
        "The behaviour probabilities are estimates: {source}. If the logger used anything else, the weights are wrong."
    );
    Ok(Check::finding(CheckCode::EstimatedPropensities, Weak, text))
}

/// None unless the logged propensities contradict how often the actions are taken.
pub fn action_frequencies(prepared: &PreparedLog, propensities: &[f64]) -> Option<Check> {
    let names = prepared.log.actions();
    let (gap, finding) = if names.len() == 2 {
        of_two_actions(prepared, propensities)?
    } else {
        too_frequent(prepared, propensities)?
    };
    let remedy = match names.len() {
        2 => {
            " If the column is the probability of treatment, whichever action was taken, give it the role treatmentProbability."
        }
        _ => "",
    };
    Check::of(CheckCode::ActionFrequencies, gap, &[NoInterval.above(0.05), Unsupported.above(0.2)]).if_failed(|| {
        format!(
            "The behaviour probabilities don't fit the logged actions: {finding}. Each must be the probability of the action in its own row.{remedy}"
        )
    })
}

/// With two actions each row gives both probabilities, so the first action's frequency can be tested at each level of them.
fn of_two_actions(prepared: &PreparedLog, propensities: &[f64]) -> Option<(f64, String)> {
    let log = prepared.log;
    let taken = |row: usize| f64::from(log.action[row] == 0);
    let implied = |row: usize| (1.0 - taken(row) - propensities[row]).abs();
    let within = |[low, high]: [f64; 2], p: f64| low < p && p <= high;
    let mut sums = [[0.0; 4]; BANDS.len()];
    for (&action, &logged) in log.action.iter().zip(propensities) {
        // Arithmetic on the action's number, since a branch on it would be mispredicted in half the rows.
        let other = f64::from(action);
        let p = (other - logged).abs();
        let sums = &mut sums[BANDS[1..].iter().map(|band| usize::from(p > band[0])).sum::<usize>()];
        *sums = [sums[0] + 1.0, sums[1] + (1.0 - other), sums[2] + p, sums[3] + p * (1.0 - p)];
    }
    sums[0] = std::array::from_fn(|index| sums[1..].iter().map(|band| band[index]).sum());
    let misfit = |(band, [rows, found, expected, variance]): ([f64; 2], [f64; 4])| {
        let residual = |_, row| f64::from(within(band, implied(row))) * (taken(row) - implied(row));
        ((found - expected).abs() > CLEARLY * variance.sqrt() && score(prepared, &residual).abs() > CLEARLY).then(|| {
            let (action, among) = (quoted(&log.actions()[0]), count(rows as usize, "row"));
            let (found_share, expected_share) = (percent(found / rows), percent(expected / rows));
            (
                (found - expected).abs() / expected.min(rows - expected),
                format!("in {among} they imply that {action} is taken {expected_share} of the time, and it is taken {found_share}"),
            )
        })
    };
    BANDS.into_iter().zip(sums).filter_map(misfit).max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The mean of 1[A = a]/p is the share of rows in which a can be taken. It may fall short of 1, but can't pass it.
fn too_frequent(prepared: &PreparedLog, propensities: &[f64]) -> Option<(f64, String)> {
    let (log, rows) = (prepared.log, prepared.log.rows() as f64);
    let mut sums = vec![[0.0; 2]; log.actions().len()];
    for (&action, p) in log.action.iter().zip(propensities) {
        let [sum, squares] = sums[action as usize];
        sums[action as usize] = [sum + 1.0 / p, squares + 1.0 / (p * p)];
    }
    let excess = |[sum, squares]: [f64; 2]| (sum - rows) / (squares - 2.0 * sum + rows).max(1.0).sqrt();
    let worst = (0..sums.len()).max_by(|&a, &b| excess(sums[a]).total_cmp(&excess(sums[b])))?;
    let residual = |_, row: usize| f64::from(log.action[row] as usize == worst) / propensities[row] - 1.0;
    (excess(sums[worst]) > CLEARLY && score(prepared, &residual) > CLEARLY).then(|| {
        let (action, times) = (quoted(&log.actions()[worst]), sums[worst][0] / rows);
        (times - 1.0, format!("{action} is taken {} times as often as they allow", number(times)))
    })
}

/// Signs that the logger used something beyond what is adjusted for, in a log that doesn't give its probabilities.
pub fn hidden_confounding(input: &EvaluationInput) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    if input.has_covariates() {
        checks.extend(pooled_categories(input));
    } else {
        let check = Check::of(
            CheckCode::BinnedConfounder,
            input.dependence_on_bins()?,
            &[NoInterval.above(BINNED_CONFOUNDING)],
        );
        checks.extend(check.if_failed(|| {
            "The logger's choices depend on numbers that were put into bins, and its probabilities are not known. What varies within a bin can confound the estimate, so there is no interval.".into()
        }));
    }
    checks.extend(drift(input, input.estimated_propensities()?));
    Ok(checks)
}

/// None unless the regressions can't tell many rows' categories apart.
pub fn pooled_categories(prepared: &PreparedLog) -> Option<Check> {
    let text = format!(
        "{} has too many rare categories to adjust for. The logger may have used them, so there is no interval. Group them, or give the column the role cluster.",
        quoted(prepared.design().pooled.first()?)
    );
    Some(Check::finding(CheckCode::IgnoredCovariates, NoInterval, text))
}

/// Whether the logger comes to resemble the target more, or less, along the log's episodes or along their steps.
fn drift(input: &EvaluationInput, estimated: &[f64]) -> Option<Check> {
    let log = input.log;
    let position = |episode: usize| (2 * episode + 1) as f64 / log.episodes() as f64 - 1.0;
    let steps: f64 = log.spans().map(|rows| rows.len() as f64 * (rows.len() - 1) as f64 / 2.0).sum();
    let mean_reward = Sample::new(&log.reward).mean;
    let ratio = |row: usize| input.probability(row) / estimated[row];
    let mean_ratio = (0..log.rows()).map(ratio).sum::<f64>() / log.rows() as f64;
    // Rounding alone must not make a trend, where every ratio is the same.
    let surplus = |row| Some(ratio(row) - mean_ratio).filter(|gap| gap.abs() > 1e-9).unwrap_or(0.0);
    let surpluses: Vec<f64> = (0..log.rows()).map(surplus).collect();
    let test = |trend: &dyn Fn(usize, usize) -> f64, along: &str| {
        let of_logger = score(input, &|episode, row| trend(episode, row) * surpluses[row]);
        (of_logger.abs() > SUSPECT).then_some(())?;
        let of_rewards = score(input, &|episode, row| trend(episode, row) * (log.reward[row] - mean_reward));
        let threshold = if of_rewards.abs() > SHARED { SUSPECT } else { CLEARLY };
        Check::of(CheckCode::LoggerDrift, of_logger.abs(), &[NoInterval.above(threshold)]).if_failed(|| {
            format!(
                "The logger's choices drift {along}, and its probabilities are not known. Time can confound the estimate, so there is no interval."
            )
        })
    };
    // The first three Legendre polynomials.
    let shapes: [fn(f64) -> f64; 3] = [|x| x, |x| 3.0 * x * x - 1.0, |x| 5.0 * x * x * x - 3.0 * x];
    let over_episodes = "from the log's first episodes to its last, as in a roll-out or a sorted file";
    let step =
        |episode: usize, row: usize| (row - input.rows(episode).start) as f64 - steps / log.rows() as f64;
    // A regression has already adjusted for the step, and for the time if it is among its features.
    let shapes = if input.has_covariates() && input.design().follows_order { &[][..] } else { &shapes };
    (shapes.iter().find_map(|shape| test(&|episode, _| shape(position(episode)), over_episodes)))
        .or_else(|| (!input.has_covariates()).then(|| test(&step, "from step to step"))?)
}

/// None unless one state-action pair is logged with several propensities: then the logger used something that the
/// abstract state omits.
pub fn several_propensities(prepared: &PreparedLog, states: &AbstractStates) -> Option<Check> {
    let propensities = prepared.log.behavior_probability.as_ref()?;
    propensities.iter().any(|&p| p != propensities[0]).then_some(())?;
    let on_cover = matches!(states.abstraction, Abstraction::Cover { .. });
    let factor = if on_cover { SAME_IN_BALL } else { SAME_IN_WINDOW };
    let ratios = propensities
        .iter()
        .zip(prepared.means_in_pairs(&states.of_row, propensities))
        .map(|(p, mean)| p / mean);
    let share = ratios.filter(|ratio| !(1.0 / factor..=factor).contains(ratio)).count() as f64
        / propensities.len() as f64;
    Check::of(CheckCode::SeveralPropensities, share, &[NoInterval.above(0.01)]).if_failed(|| {
        format!(
            "The same {} and action are logged with several behaviour probabilities ({} of the rows differ from the rest). The logger used something that this estimator omits, which can confound it, so there is no interval.",
            if on_cover { "belief" } else { "observations" },
            percent(share)
        )
    })
}
