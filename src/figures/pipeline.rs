//! The paper's Figures 1 and 2: the three steps of Theorem 3, and what each costs at each ε.

use super::Subject;
use super::guarantees::GuaranteesProblem;
use crate::error::{Result, in_range};
use crate::guarantees::{Constant, Conventions, Guarantee, best_guarantee};
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PipelineSettings {
    #[serde(flatten)]
    problem: GuaranteesProblem,
    /// n is ten to this power.
    power: f64,
}

/// The way round the square, for one abstraction.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Route {
    guarantee: Guarantee,
    /// Whether the bound is finite and its conditions are met.
    applies: bool,
    /// The bounds of steps 1, 2 and 3.
    steps: [Quantity; 3],
    /// The two halves of step 1: the policy's (Theorem 12) and the model's (Theorem 11).
    halves: [Quantity; 2],
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PipelineData {
    /// Finest first.
    routes: Vec<Route>,
    /// The index of the least bound among those that apply.
    best: Option<usize>,
    /// The direct route: the bound with no abstraction.
    direct: Quantity,
    trivial: Quantity,
    samples: f64,
    constants: Vec<Constant>,
    notes: Vec<String>,
}

pub fn compute(settings: &PipelineSettings, subject: &Subject, progress: Progress) -> Result<PipelineData> {
    let samples = libm::round(libm::exp10(in_range("power", settings.power, 0.0, 30.0)?));
    let analysis = settings.problem.analyse(subject, Conventions::USUAL, 1.0, progress)?;
    let guarantees = analysis.guarantees(samples);
    let best = best_guarantee(&guarantees, Guarantee::applies);
    let route = |(guarantee, candidate): (Guarantee, _)| {
        let legs = analysis.legs(candidate, samples);
        let estimation = Quantity::estimate(legs.sampling.to_f64() + legs.loss.to_f64());
        Route {
            applies: guarantee.applies(),
            steps: [guarantee.abstraction_error, estimation, legs.transfer],
            halves: [legs.policy, legs.model],
            guarantee,
        }
    };
    Ok(PipelineData {
        routes: guarantees.into_iter().zip(&analysis.abstractions).map(route).collect(),
        best,
        direct: analysis.guarantee(&analysis.histories, samples).bound,
        trivial: analysis.trivial(),
        samples,
        constants: analysis.constants,
        notes: analysis.notes,
    })
}
