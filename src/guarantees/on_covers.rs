//! Theorem 7 on a given model: its constants, and coverage on covers and on histories, in both norms.

use super::abstraction::Smoothness;
use super::analysis::{Analysis, Candidate, Formula, constant};
use super::covers::{Covers, FINEST};
use super::double_sampling::DoubleSamplingBound;
use super::line::LineValues;
use super::line_occupancy::{BinnedCoverage, LineOccupancy, ln_second_moments};
use super::policies::{Stability, acts_on_beliefs};
use super::setup::Setup;
use crate::abstraction::Bins;
use crate::coverage::Comparison;
use crate::error::{Error, Result, in_range};
use crate::model::discounted_steps;
use crate::numeric::words::number;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;

/// The line of beliefs is cut into 2ᵏ cells, for the largest k in this range that the budget allows.
const CELL_POWERS: [f64; 2] = [8.0, 16.0];
/// The narrowest bin holds 2² cells.
const NARROWEST: u32 = 2;
const VALUE_INTERVALS: usize = 1_000;

/// What is measured on covers.
struct Measured {
    stability: Stability,
    smoothness: Smoothness,
    q_lipschitz: f64,
    abstractions: Vec<Candidate>,
    notes: Vec<String>,
}

pub(super) fn analyse(setup: &Setup, comparison: Comparison, progress: Progress) -> Result<Analysis> {
    let model = setup.model;
    if model.discount() == 1.0 {
        return Err(Error::request("Theorem 7 needs a discount below 1. Give one, or use Theorem 9 or 10."));
    }
    in_range("discount", model.discount(), 0.001, 0.999)?;
    let stability = Stability::of(model, setup.target, comparison.target);
    let on_a_line =
        model.states().len() == 2 && stability.failure().is_none() && acts_on_beliefs(comparison.behavior);
    let Measured { stability, smoothness, q_lipschitz, abstractions, mut notes } = match on_a_line {
        true => on_line(setup, &comparison, progress.part(0.0, 0.8))?,
        false => on_nets(setup, &comparison, stability, progress.part(0.0, 0.8))?,
    };
    let (histories, growth) = on_histories(setup.horizon, &comparison, on_a_line, progress.part(0.8, 1.0))?;
    if histories.coverage.basis == Basis::Infinite {
        notes.push(
            "The target takes an action that the behaviour policy never takes after the same history, so coverage on \
             histories is infinite."
                .into(),
        );
    }
    let formula = DoubleSamplingBound {
        smoothness,
        class_lipschitz: q_lipschitz,
        log_class: setup.conventions.log_class,
        failure: setup.conventions.failure,
    };
    let mut constants = vec![
        constant("R_max", "span of the rewards", Quantity::exact(smoothness.reward_span)),
        constant("gamma", "discount", Quantity::exact(smoothness.discount)),
        constant("L_pi", "Lipschitz constant of the target", stability.constant()),
    ];
    if !abstractions.is_empty() {
        constants.extend([
            constant("L_V", "slope of the true value, as a substitute", Quantity::estimate(smoothness.value)),
            constant("L_Q", "slope of the true action values", Quantity::estimate(q_lipschitz)),
            constant(
                "L_phi",
                "what a unit of ε costs the value",
                Quantity::estimate(formula.meta().abstraction),
            ),
            constant("L_E", "what a unit of ε costs the loss", Quantity::estimate(formula.meta().loss)),
        ]);
    }
    constants.extend(
        growth.map(|growth| constant("lambda", "growth of the mean squared weight in a step", growth)),
    );
    Ok(Analysis {
        formula: Formula::DoubleSampling(formula),
        abstractions,
        histories,
        growth,
        constants,
        notes,
    })
}

/// Two states: very fine covers are affordable.
fn on_line(setup: &Setup, comparison: &Comparison, progress: Progress) -> Result<Measured> {
    let Setup { model, horizon, .. } = *setup;
    let LineValues { stability, smoothness, q_lipschitz, .. } =
        LineValues::new(model, setup.target, model.discount(), VALUE_INTERVALS)?;
    let cell_work = horizon as f64 * model.actions().len() as f64 * model.observations().len() as f64;
    let power = libm::log2(setup.budget.left() / cell_work).clamp(CELL_POWERS[0], CELL_POWERS[1]) as u32;
    let occupancy = LineOccupancy::new(comparison, horizon, 1 << power, progress)?;
    let mut least = BinnedCoverage { bins: 0, linf: f64::INFINITY, l2: f64::INFINITY };
    let cover = |width: u32| {
        // A finer cover is a cover at this radius too, so coverage need never rise with ε.
        let found = occupancy.cover(1 << width);
        least = BinnedCoverage {
            l2: found.l2.min(least.l2),
            ..if found.linf <= least.linf { found } else { least }
        };
        Candidate {
            epsilon: f64::from(1 << width) / f64::from(1 << power),
            size: Some(least.bins),
            coverage: Quantity::estimate(least.linf),
            l2_coverage: Some(Quantity::estimate(least.l2)),
        }
    };
    let abstractions = (NARROWEST..=power).map(cover).collect();
    Ok(Measured { stability, smoothness, q_lipschitz, abstractions, notes: Vec::new() })
}

/// Any model: covers of the reachable beliefs, as fine as the budget allows.
fn on_nets(
    setup: &Setup,
    comparison: &Comparison,
    stability: Stability,
    progress: Progress,
) -> Result<Measured> {
    let Setup { model, horizon, seed, budget, .. } = *setup;
    let covers = Covers::new(model, horizon, seed, budget)?;
    let stability = stability.on_reachable(model, comparison.target, &covers.reachable);
    if let Some(failure) = stability.failure() {
        let (low, high) = model.reward_range();
        let smoothness = Smoothness::discounted(high - low, model.discount(), f64::INFINITY, f64::INFINITY);
        let (abstractions, notes) = (Vec::new(), vec![failure.into()]);
        return Ok(Measured { stability, smoothness, q_lipschitz: f64::INFINITY, abstractions, notes });
    }
    let slopes = covers.slopes(comparison.target, stability.constant().to_f64(), model.discount());
    let mut bins: Vec<_> = covers.nets.iter().map(|(_, centers)| Bins::Cover(centers.clone())).collect();
    let ratios = Comparison { budget: budget.share(1.0 / bins.len() as f64), ..*comparison }.ratios_on_each(
        &mut bins,
        &[horizon],
        progress,
    )?;
    let mut abstractions: Vec<_> = (covers.nets.iter().zip(ratios))
        .map(|((epsilon, centers), ratios)| Candidate {
            epsilon: *epsilon,
            size: Some(centers.len()),
            coverage: ratios[0].1.bellman,
            l2_coverage: ratios[0].1.bellman_l2,
        })
        .collect();
    let mut finest = abstractions[abstractions.len() - 1];
    while covers.is_complete() && finest.epsilon > libm::exp2(-f64::from(FINEST)) {
        finest.epsilon /= 2.0;
        abstractions.push(finest);
    }
    abstractions.reverse();

    let mut notes = vec![slopes.note().to_owned()];
    if !covers.is_complete() {
        notes.push(format!(
            "Covers finer than ε = {} have too many balls to compute.",
            number(finest.epsilon)
        ));
    }
    if covers.reachable.basis() != Basis::Exact {
        notes.push("The covers are of a sample of the reachable beliefs.".into());
    }
    if abstractions.iter().any(|each| each.coverage.basis == Basis::AtLeast) {
        notes.push("Sampling gives only a lower bound on some covers' coverage, so the theorem's figure may be larger.".into());
    }
    if stability.constant().basis == Basis::AtLeast {
        notes.push("The target jumps between actions, so its Lipschitz constant holds only for the beliefs reached within the horizon.".into());
    }
    Ok(Measured {
        stability,
        smoothness: slopes.smoothness,
        q_lipschitz: slopes.q_lipschitz,
        abstractions,
        notes,
    })
}

/// Coverage with no abstraction, and λ. The L2 figure is Σ w_h E_b[ρ_h²], with weights w_h ∝ γ^(h−1) that sum to 1.
fn on_histories(
    horizon: usize,
    comparison: &Comparison,
    on_a_line: bool,
    progress: Progress,
) -> Result<(Candidate, Option<Quantity>)> {
    let (coverage, moments): (_, Vec<_>) = if on_a_line {
        let quick = Comparison { budget: comparison.budget.share(0.05), ..*comparison };
        let coverage = quick.on_histories(&[horizon], progress)?[0].bellman;
        let moment = |ln| {
            if coverage == Quantity::INFINITE { coverage } else { Quantity::from_ln(ln, Basis::Estimate) }
        };
        (coverage, ln_second_moments(comparison, horizon).into_iter().map(moment).collect())
    } else {
        // Table 1's L2 row at step h + 1 is the mean square of the first h ratios.
        let horizons: Vec<_> = (1..=horizon + 1).collect();
        let ratios = Comparison { budget: comparison.budget.share(0.5), ..*comparison }
            .on_histories(&horizons, progress)?;
        (ratios[horizon - 1].bellman, ratios[1..].iter().map(|ratios| ratios.l2).collect())
    };
    let (last, discount) = (moments[horizon - 1], comparison.model.discount());
    let histories = |l2| Candidate { epsilon: 0.0, size: None, coverage, l2_coverage: Some(l2) };
    if last.basis == Basis::Infinite {
        return Ok((histories(last), None));
    }
    let basis = Basis::rising_with(moments.iter().map(|moment| moment.basis));
    let terms =
        moments.iter().enumerate().map(|(step, moment)| moment.ln() + step as f64 * libm::log(discount));
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    let mean = terms.map(|term| libm::exp(term - top)).sum::<f64>() / discounted_steps(discount, horizon);
    // Over the later half, since one step of a sampled moment is noisy.
    let half = horizon / 2;
    let before = half.checked_sub(1).map_or(0.0, |step| moments[step].ln());
    let growth = Quantity::from_ln((last.ln() - before) / (horizon - half) as f64, Basis::Estimate);
    Ok((histories(Quantity::from_ln(top + libm::log(mean), basis)), Some(growth)))
}
