//! The summary of an experiment's parts.

use super::curve::Curve;
use super::experiment::Experiment;
use super::outcome::{Needs, Outcome, Part};
use crate::benchmark::{ROUNDING, root_mean_square};
use crate::error::{Error, Result};
use crate::numeric::Sample;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MeasuredMethod {
    /// The root mean square error over the runs so far, with its standard error.
    errors: Curve,
    /// The slope of that curve on log axes.
    slope: Option<Quantity>,
    /// At the focus: each run's estimate, their mean and their error, and the first run in full.
    estimates: Vec<f64>,
    mean: Option<Quantity>,
    error: Option<Quantity>,
    first: Option<Outcome>,
    needs: Needs,
    /// Why it could not run, if that happened at any point.
    unavailable: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Measured {
    /// The number of parts in the whole experiment.
    parts: usize,
    /// The values of the swept setting, and the one at which single runs are shown.
    points: Vec<f64>,
    focus: f64,
    horizon: u32,
    episodes: u32,
    discount: f64,
    /// The true value at each point, and at the focus.
    truths: Curve,
    truth: Option<Quantity>,
    /// The true error of importance sampling, if that is among the methods.
    importance_errors: Curve,
    reference: Curve,
    methods: Vec<MeasuredMethod>,
    /// The method with the least error at the focus, and then those that the runs can't tell from it.
    least: Vec<usize>,
    /// Likewise for the most error, among the other methods.
    most: Vec<usize>,
}

/// Whether the mean difference between two methods' absolute errors, on the same logs, is within two standard errors of 0.
pub fn too_close(first: &[f64], second: &[f64], truth: f64) -> bool {
    let error = |estimate: &f64| (estimate - truth).abs();
    let differences: Vec<_> = first.iter().zip(second).map(|(x, y)| error(x) - error(y)).collect();
    let (sample, rounding) = (Sample::new(&differences), ROUNDING * truth.abs());
    differences.len() < 2 || sample.mean.abs() <= 2.0 * sample.standard_error() + rounding
}

/// What the page asks for: one part, or the summary of some. With neither, all of it is done at once.
#[derive(Deserialize)]
pub struct Stage {
    part: Option<usize>,
    parts: Option<Vec<Part>>,
}

impl Experiment<'_> {
    pub fn answer(&self, stage: Stage, progress: Progress) -> Result<String> {
        let tasks = self.tasks();
        let parts = match stage {
            Stage { part: Some(part), .. } => {
                let missing = || Error::request(format!("part is {part}. Give less than {}.", tasks.len()));
                return crate::runtime::request::encode(&self.part(*tasks.get(part).ok_or_else(missing)?)?);
            }
            Stage { parts: Some(mut parts), .. } => {
                // The page keeps its parts when the number of runs changes.
                parts.retain(|part| part.run.is_none_or(|run| run < self.runs));
                parts
            }
            _ => {
                let each = |(done, &task)| {
                    progress.tick(done, tasks.len())?;
                    self.part(task)
                };
                tasks.iter().enumerate().map(each).collect::<Result<_>>()?
            }
        };
        crate::runtime::request::encode(&Measured::new(self, &parts, tasks.len()))
    }
}

impl Measured {
    pub fn new(experiment: &Experiment, parts: &[Part], total: usize) -> Self {
        let Experiment { points, focus, .. } = experiment;
        let known = |point| {
            parts.iter().find(|part| part.run.is_none() && part.point == experiment.truth_source(point))
        };
        let truths: Vec<Option<Quantity>> = (0..points.len()).map(|point| known(point)?.truth).collect();
        let (mut true_values, mut importance_errors) = (Curve::default(), Curve::default());
        for (index, point) in points.iter().enumerate() {
            let ln_unit = libm::log(experiment.unit(index) * f64::from(point.episodes).sqrt());
            let error = known(index).and_then(|part| part.importance_error);
            importance_errors
                .push_some(point.x, error.map(|error| Quantity::from_ln(error.ln() - ln_unit, error.basis)));
            true_values.push_some(point.x, truths[index]);
        }
        let methods: Vec<_> = (0..experiment.methods())
            .map(|method| MeasuredMethod::new(experiment, parts, &truths, method))
            .collect();
        let mut ranking: Vec<usize> =
            (0..methods.len()).filter(|&method| methods[method].error.is_some()).collect();
        let error = |method: &usize| methods[*method].error.map_or(0.0, Quantity::to_f64);
        ranking.sort_by(|a, b| error(a).total_cmp(&error(b)));
        let mut take_ties = || {
            let (Some(&first), Some(truth)) = (ranking.first(), truths[*focus]) else { return Vec::new() };
            let is_tied = |&other: &usize| {
                other == first
                    || too_close(&methods[first].estimates, &methods[other].estimates, truth.to_f64())
            };
            let tied;
            (tied, ranking) = ranking.iter().copied().partition(is_tied);
            ranking.reverse();
            tied
        };
        let (least, most) = (take_ties(), take_ties());
        Self {
            least,
            most,
            parts: total,
            points: points.iter().map(|point| point.x).collect(),
            focus: points[*focus].x,
            horizon: points[*focus].horizon,
            episodes: points[*focus].episodes,
            discount: experiment.discount,
            truths: true_values,
            truth: truths[*focus],
            importance_errors,
            reference: methods.first().map(|method| experiment.reference(&method.errors)).unwrap_or_default(),
            methods,
        }
    }
}

impl MeasuredMethod {
    fn new(experiment: &Experiment, parts: &[Part], truths: &[Option<Quantity>], method: usize) -> Self {
        let outcomes = |point: usize| {
            let source = experiment.source(point, method);
            parts
                .iter()
                .filter(move |part| part.point == source)
                .filter_map(|part| part.outcomes.get(method)?.as_ref())
        };
        let estimates = |point| outcomes(point).filter_map(|outcome| outcome.value).collect::<Vec<_>>();
        let error = |point: usize, unit| root_mean_square(&estimates(point), truths[point]?.to_f64(), unit);
        let mut errors = Curve::default();
        for (index, point) in experiment.points.iter().enumerate() {
            errors.push_some(point.x, error(index, experiment.unit(index)));
        }
        let at_focus = estimates(experiment.focus);
        let sample = Sample::new(&at_focus);
        Self {
            slope: errors.log_slope(|_| true).map(|slope| Quantity::new(slope, Basis::Estimate)),
            errors,
            mean: sample.mean.is_finite().then(|| sample.estimate()),
            error: error(experiment.focus, 1.0),
            needs: experiment.needs(method),
            estimates: at_focus,
            first: outcomes(experiment.focus).next().cloned(),
            unavailable: (0..truths.len()).flat_map(outcomes).find_map(|outcome| outcome.unavailable.clone()),
        }
    }
}
