//! All methods on the same logs, against the true value.

use super::Subject;
use super::experiment::{Experiment, SweepPoint};
use super::family::Family;
use crate::abstraction::Abstraction;
use crate::error::{Error, Result, in_range};
use crate::ope::{BellmanOptions, Estimator, FdvfOptions, Features};
use crate::presets::Workshop;
use serde::{Deserialize, Serialize};

const RADII: [f64; 7] = [0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6];
/// Equal bins have this radius when none is given.
const BIN_RADIUS: f64 = 0.1;
const MOST_BINS: f64 = 10_000.0;
const WINDOWS: u32 = 8;
/// The most points in a sweep of the horizon or of the episodes.
const POINTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Sweep {
    /// Only the chosen case, whose x is its number of episodes.
    None,
    Horizon,
    Episodes,
    Epsilon,
    Window,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Is,
    Wis,
    Pdis,
    Wpdis,
    TruncatedIs,
    DoublyRobust,
    WeightedDoublyRobust,
    MarginalizedWindow,
    MarginalizedCover,
    FqeHistory,
    FqeWindow,
    FqeCover,
    /// On equal bins of the line of beliefs, for two states.
    FqeBins,
    /// On beliefs that are fitted to the log: equal bins for two states, and otherwise a cover.
    FqeFitted,
    DoubleSampling,
    AbstractDoubleSampling,
    Lstd,
    SingleSampling,
    Fdvf,
    TruncatedFdvf,
}

/// Picks a model and its target from a [`Family`], when `model` names one.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct FamilyMember {
    pub mixing: f64,
    pub accuracy: f64,
    pub beta: f64,
    pub discount: f64,
}

impl Default for FamilyMember {
    fn default() -> Self {
        Self {
            mixing: Workshop::USUAL.mixing,
            accuracy: Workshop::USUAL.accuracy,
            beta: Workshop::BETA,
            discount: 1.0,
        }
    }
}

/// An `epsilon` or a `window_length` of 0 is chosen from the data.
#[derive(Clone, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct EstimatorsSettings {
    pub model: String,
    #[serde(flatten)]
    pub member: FamilyMember,
    pub sweep: Sweep,
    pub horizon: u32,
    pub episodes: u32,
    pub epsilon: f64,
    pub window_length: u32,
    pub methods: Vec<Method>,
    pub features: Features,
    pub penalty: f64,
    pub runs: u32,
    pub seed: u32,
    /// The other values of the swept setting, in place of the usual ones.
    #[serde(default, rename = "places")]
    pub sweep_values: Option<Vec<f64>>,
}

impl EstimatorsSettings {
    /// One point and no sweep, for a caller that fills in the rest.
    pub fn unswept() -> Self {
        Self {
            model: String::new(),
            member: FamilyMember::default(),
            sweep: Sweep::None,
            horizon: 1,
            episodes: 1,
            epsilon: 0.0,
            window_length: 0,
            methods: Vec::new(),
            features: Features::Tents,
            penalty: 0.0,
            runs: 1,
            seed: 0,
            sweep_values: None,
        }
    }

    /// For other than two states, equal bins give way to a cover of the logged beliefs.
    fn estimator(&self, method: Method, states: usize) -> Estimator {
        let (epsilon, window) = (
            Some(self.epsilon).filter(|&epsilon| epsilon != 0.0),
            Some(self.window_length).filter(|&window| window > 0),
        );
        let windows = window.map(|length| Abstraction::Window { length });
        let cover = Some(Abstraction::Cover { centers: None, epsilon });
        let bellman = BellmanOptions {
            epsilon,
            features: Some(self.features),
            penalty: Some(self.penalty),
            ..Default::default()
        };
        let fdvf = FdvfOptions { window, ..Default::default() };
        match method {
            Method::Is => Estimator::Is {},
            Method::Wis => Estimator::Wis {},
            Method::Pdis => Estimator::Pdis {},
            Method::Wpdis => Estimator::Wpdis {},
            Method::TruncatedIs => Estimator::windowed_is(window),
            Method::DoublyRobust => Estimator::doubly_robust(windows),
            Method::WeightedDoublyRobust => {
                Estimator::DoublyRobust { abstraction: windows, weighted: Some(true) }
            }
            Method::MarginalizedWindow => Estimator::marginalized_is(windows),
            Method::MarginalizedCover => Estimator::marginalized_is(cover),
            Method::FqeHistory => Estimator::fqe(Some(Abstraction::History {})),
            Method::FqeWindow => Estimator::fqe(windows),
            Method::FqeCover => Estimator::fqe(cover),
            Method::FqeBins | Method::FqeFitted if states == 2 => {
                let bins = libm::ceil(1.0 / epsilon.unwrap_or(BIN_RADIUS)).clamp(1.0, MOST_BINS);
                let center = |bin: u32| (f64::from(bin) + 0.5) / bins;
                let centers = (0..bins as u32).map(|bin| vec![center(bin), 1.0 - center(bin)]).collect();
                Estimator::fqe(Some(Abstraction::Cover { centers: Some(centers), epsilon: None }))
            }
            Method::FqeBins | Method::FqeFitted => Estimator::fqe(cover),
            Method::DoubleSampling => Estimator::DoubleSampling(bellman),
            Method::AbstractDoubleSampling => {
                Estimator::DoubleSampling(BellmanOptions { at_centers: Some(true), ..bellman })
            }
            Method::Lstd => Estimator::Lstd(bellman),
            Method::SingleSampling => Estimator::SingleSampling(bellman),
            Method::Fdvf => Estimator::Fdvf(fdvf),
            Method::TruncatedFdvf => Estimator::Fdvf(FdvfOptions { truncated: Some(true), ..fdvf }),
        }
    }

    /// The setting that is swept, and the values that it takes. A horizon or a number of episodes is approached from below.
    fn sweep(&self) -> (f64, Vec<f64>) {
        let up_to = |last: u32, factor: f64, least: f64| {
            let earlier =
                (1..POINTS).rev().map(|step| libm::round(f64::from(last) / libm::pow(factor, step as f64)));
            (last.into(), earlier.filter(|&x| x >= least).collect::<Vec<_>>())
        };
        let (chosen, usual) = match self.sweep {
            Sweep::None => (self.episodes.into(), Vec::new()),
            Sweep::Horizon => up_to(self.horizon, 2.0, 1.0),
            Sweep::Episodes => up_to(self.episodes, 10f64.sqrt(), 10.0),
            Sweep::Epsilon => (if self.epsilon == 0.0 { RADII[3] } else { self.epsilon }, RADII.into()),
            Sweep::Window => (
                f64::from(if self.window_length == 0 { WINDOWS / 2 } else { self.window_length }),
                (1..=WINDOWS).map(f64::from).collect(),
            ),
        };
        let mut values = self.sweep_values.clone().unwrap_or(usual);
        values.push(chosen);
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        (chosen, values)
    }

    fn point(&self, x: f64, states: usize) -> SweepPoint {
        let mut here = self.clone();
        match self.sweep {
            Sweep::Horizon => here.horizon = x as u32,
            Sweep::None | Sweep::Episodes => here.episodes = x as u32,
            Sweep::Epsilon => here.epsilon = x,
            Sweep::Window => here.window_length = x as u32,
        }
        let estimators = self.methods.iter().map(|&method| here.estimator(method, states)).collect();
        SweepPoint { x, episodes: here.episodes, horizon: here.horizon, estimators }
    }
}

pub fn experiment<'a>(settings: &EstimatorsSettings, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    in_range("runs", settings.runs.into(), 1.0, 1000.0)?;
    crate::limits::horizon(settings.horizon)?;
    if settings.methods.is_empty() {
        return Err(Error::request("methods is empty. Name at least one."));
    }
    let FamilyMember { mixing, accuracy, beta, discount } = settings.member;
    let problem = match Family::named(&settings.model) {
        Some(family) => subject.or_else(|| {
            let model =
                family.model(mixing, accuracy)?.with_discount(in_range("discount", discount, 0.0, 1.0)?);
            Ok((model, family.softmax(beta)))
        })?,
        None => subject.or_preset(&settings.model)?,
    };
    let ((chosen, values), states) = (settings.sweep(), problem.model.states().len());
    Ok(Experiment {
        discount: problem.model.discount(),
        problem,
        focus: values.partition_point(|&x| x < chosen),
        points: values.into_iter().map(|x| settings.point(x, states)).collect(),
        fitted: settings.methods.iter().position(|&method| method == Method::FqeFitted),
        runs: settings.runs,
        seed: settings.seed,
        infinite: false,
        per_step: settings.sweep == Sweep::Horizon,
        rate: None,
        budget: subject.budget(5e6),
    })
}
