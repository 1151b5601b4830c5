//! The parts of an experiment, and their summary.

use super::curve::Curve;
use super::experiment::Experiment;
use crate::abstraction::Abstraction;
use crate::numeric::Sample;
use crate::numeric::sort_by;
use crate::ope::{EstimatorDetails, Fit};
use crate::quantity::{Basis, Quantity};
use serde::{Deserialize, Serialize};

/// What one estimator made of one log.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Outcome {
    value: Option<f64>,
    unavailable: Option<String>,
    epsilon: Option<f64>,
    window: Option<u32>,
    guard: Option<f64>,
    stability: Option<f64>,
    /// How many sums the estimator kept of the episodes.
    moments: usize,
}

impl Outcome {
    pub fn new(fit: &Fit) -> Self {
        let Fit { value, details, .. } = fit;
        let window =
            if let Some(Abstraction::Window { length }) = details.abstraction { Some(length) } else { None };
        let EstimatorDetails { epsilon, guard, stability, .. } = *details;
        let value = Some(value.to_f64()).filter(|value| value.is_finite());
        Self { value, unavailable: None, epsilon, window, guard, stability, moments: fit.moments() }
    }

    pub fn unavailable(what: String) -> Self {
        Self { unavailable: Some(what), ..Self::default() }
    }
}

/// The true value at one place, or one run there. The page only passes these back.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub place: usize,
    pub run: Option<u32>,
    pub truth: Option<Quantity>,
    /// The true error of importance sampling on one episode.
    pub importance_error: Option<Quantity>,
    /// By method; none for one that another place runs.
    pub outcomes: Vec<Option<Outcome>>,
}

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
    /// What the method needs, if it could not run somewhere.
    unavailable: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Measured {
    /// The number of parts in the whole experiment.
    parts: usize,
    places: Vec<f64>,
    focus: f64,
    discount: f64,
    /// The true value at each place, and at the focus.
    truths: Curve,
    truth: Option<Quantity>,
    /// The true error of importance sampling, if that is among the methods.
    importance_errors: Curve,
    reference: Curve,
    methods: Vec<MeasuredMethod>,
    /// The methods that have an error at the focus, least first.
    ranking: Vec<usize>,
}

fn root_mean_square(estimates: &[f64], truth: f64, unit: f64) -> Option<Quantity> {
    let errors = estimates.iter().map(|estimate| (estimate - truth) / unit);
    let squares = Sample::new(&errors.map(|error| error * error).collect::<Vec<_>>());
    let root = squares.mean.sqrt();
    root.is_finite()
        .then(|| Quantity::estimate(root).with_standard_error(squares.standard_error() / (2.0 * root)))
}

impl Measured {
    pub fn new(experiment: &Experiment, parts: &[Part], total: usize) -> Self {
        let Experiment { places, focus, .. } = experiment;
        let known = |place| {
            parts.iter().find(|part| part.run.is_none() && part.place == experiment.truth_source(place))
        };
        let truths: Vec<Option<Quantity>> = (0..places.len()).map(|place| known(place)?.truth).collect();
        let (mut true_values, mut importance_errors) = (Curve::default(), Curve::default());
        for (index, place) in places.iter().enumerate() {
            let ln_unit = libm::log(experiment.unit(index) * f64::from(place.episodes).sqrt());
            let error = known(index).and_then(|part| part.importance_error);
            importance_errors
                .push_some(place.x, error.map(|error| Quantity::from_ln(error.ln() - ln_unit, error.basis)));
            true_values.push_some(place.x, truths[index]);
        }
        let methods: Vec<_> = (0..experiment.methods())
            .map(|method| MeasuredMethod::new(experiment, parts, &truths, method))
            .collect();
        let mut ranking: Vec<usize> =
            (0..methods.len()).filter(|&method| methods[method].error.is_some()).collect();
        let error = |method: &usize| methods[*method].error.map_or(0.0, Quantity::to_f64);
        sort_by(&mut ranking, |a, b| error(a).total_cmp(&error(b)));
        Self {
            parts: total,
            places: places.iter().map(|place| place.x).collect(),
            focus: places[*focus].x,
            discount: experiment.discount,
            truths: true_values,
            truth: truths[*focus],
            importance_errors,
            reference: methods.first().map(|method| experiment.reference(&method.errors)).unwrap_or_default(),
            methods,
            ranking,
        }
    }
}

impl MeasuredMethod {
    fn new(experiment: &Experiment, parts: &[Part], truths: &[Option<Quantity>], method: usize) -> Self {
        let outcomes = |place: usize| {
            let source = experiment.source(place, method);
            parts
                .iter()
                .filter(move |part| part.place == source)
                .filter_map(|part| part.outcomes.get(method)?.as_ref())
        };
        let estimates = |place| outcomes(place).filter_map(|outcome| outcome.value).collect::<Vec<_>>();
        let error = |place: usize, unit| root_mean_square(&estimates(place), truths[place]?.to_f64(), unit);
        let mut errors = Curve::default();
        for (index, place) in experiment.places.iter().enumerate() {
            errors.push_some(place.x, error(index, experiment.unit(index)));
        }
        let at_focus = estimates(experiment.focus);
        let sample = Sample::new(&at_focus);
        Self {
            slope: errors.log_slope(|_| true).map(|slope| Quantity::new(slope, Basis::Estimate)),
            errors,
            mean: sample.mean.is_finite().then(|| sample.estimate()),
            error: error(experiment.focus, 1.0),
            estimates: at_focus,
            first: outcomes(experiment.focus).next().cloned(),
            unavailable: (0..truths.len()).flat_map(outcomes).find_map(|outcome| outcome.unavailable.clone()),
        }
    }
}
