//! All methods on the same logs, against the true value.

use super::Subject;
use super::experiment::{Experiment, Place};
use crate::abstraction::Abstraction;
use crate::error::{Error, Result, in_range};
use crate::numeric::sort_by;
use crate::ope::{BellmanOptions, Estimator, FdvfOptions, Features};
use serde::Deserialize;

const RADII: [f64; 7] = [0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6];
const WINDOWS: u32 = 8;
/// The most places in a sweep of the horizon or of the episodes.
const PLACES: usize = 6;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Sweep {
    Horizon,
    Episodes,
    Epsilon,
    Window,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Contestant {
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
    DoubleSampling,
    AbstractDoubleSampling,
    Lstd,
    SingleSampling,
    Fdvf,
    TruncatedFdvf,
}

/// An `epsilon` or a `window_length` of 0 is chosen from the data.
#[derive(Clone, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct EstimatorsSettings {
    model: String,
    sweep: Sweep,
    horizon: u32,
    episodes: u32,
    epsilon: f64,
    window_length: u32,
    methods: Vec<Contestant>,
    features: Features,
    penalty: f64,
    runs: u32,
    seed: u32,
    /// The earlier values of the sweep, in place of the usual ones.
    #[serde(default)]
    places: Option<Vec<f64>>,
}

impl EstimatorsSettings {
    fn estimator(&self, contestant: Contestant) -> Estimator {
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
        match contestant {
            Contestant::Is => Estimator::Is {},
            Contestant::Wis => Estimator::Wis {},
            Contestant::Pdis => Estimator::Pdis {},
            Contestant::Wpdis => Estimator::Wpdis {},
            Contestant::TruncatedIs => Estimator::truncated_is(window),
            Contestant::DoublyRobust => Estimator::doubly_robust(windows),
            Contestant::WeightedDoublyRobust => {
                Estimator::DoublyRobust { abstraction: windows, weighted: Some(true) }
            }
            Contestant::MarginalizedWindow => Estimator::marginalized_is(windows),
            Contestant::MarginalizedCover => Estimator::marginalized_is(cover),
            Contestant::FqeHistory => Estimator::fqe(Some(Abstraction::History {})),
            Contestant::FqeWindow => Estimator::fqe(windows),
            Contestant::FqeCover => Estimator::fqe(cover),
            Contestant::DoubleSampling => Estimator::DoubleSampling(bellman),
            Contestant::AbstractDoubleSampling => {
                Estimator::DoubleSampling(BellmanOptions { at_centers: Some(true), ..bellman })
            }
            Contestant::Lstd => Estimator::Lstd(bellman),
            Contestant::SingleSampling => Estimator::SingleSampling(bellman),
            Contestant::Fdvf => Estimator::Fdvf(fdvf),
            Contestant::TruncatedFdvf => Estimator::Fdvf(FdvfOptions { truncated: Some(true), ..fdvf }),
        }
    }

    /// The setting that is swept, and the values that it takes. A horizon or a number of episodes is approached from below.
    fn sweep(&self) -> (f64, Vec<f64>) {
        let up_to = |last: u32, factor: f64, least: f64| {
            let earlier =
                (1..PLACES).rev().map(|step| libm::round(f64::from(last) / libm::pow(factor, step as f64)));
            (last.into(), earlier.filter(|&x| x >= least).collect::<Vec<_>>())
        };
        let (chosen, usual) = match self.sweep {
            Sweep::Horizon => up_to(self.horizon, 2.0, 1.0),
            Sweep::Episodes => up_to(self.episodes, 10f64.sqrt(), 10.0),
            Sweep::Epsilon => (if self.epsilon == 0.0 { RADII[3] } else { self.epsilon }, RADII.into()),
            Sweep::Window => (
                f64::from(if self.window_length == 0 { WINDOWS / 2 } else { self.window_length }),
                (1..=WINDOWS).map(f64::from).collect(),
            ),
        };
        let mut values = self.places.clone().unwrap_or(usual);
        values.push(chosen);
        sort_by(&mut values, f64::total_cmp);
        values.dedup();
        (chosen, values)
    }

    fn place(&self, x: f64) -> Place {
        let mut here = self.clone();
        match self.sweep {
            Sweep::Horizon => here.horizon = x as u32,
            Sweep::Episodes => here.episodes = x as u32,
            Sweep::Epsilon => here.epsilon = x,
            Sweep::Window => here.window_length = x as u32,
        }
        let estimators = self.methods.iter().map(|&contestant| here.estimator(contestant)).collect();
        Place { x, episodes: here.episodes, horizon: here.horizon, estimators }
    }
}

pub fn experiment<'a>(settings: &EstimatorsSettings, subject: &Subject<'a>) -> Result<Experiment<'a>> {
    in_range("runs", settings.runs.into(), 1.0, 1000.0)?;
    crate::limits::horizon(settings.horizon)?;
    if settings.methods.is_empty() {
        return Err(Error::request("methods is empty. Name at least one."));
    }
    let (problem, (chosen, values)) = (subject.or_preset(&settings.model)?, settings.sweep());
    Ok(Experiment {
        discount: problem.model.discount(),
        problem,
        focus: values.partition_point(|&x| x < chosen),
        places: values.into_iter().map(|x| settings.place(x)).collect(),
        runs: settings.runs,
        seed: settings.seed,
        infinite: false,
        per_step: settings.sweep == Sweep::Horizon,
        rate: None,
        budget: subject.budget(5e6),
    })
}
