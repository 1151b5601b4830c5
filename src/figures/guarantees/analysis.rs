//! One theorem on one problem: its constants, and the coverage at each ε that can be computed.

use super::{GuaranteesSettings, Theorem};
use crate::abstraction::{Abstraction, Bins};
use crate::coverage::{Comparison, Forgetting, LineOccupancy, policy_diameter};
use crate::error::Result;
use crate::figures::subject::Problem;
use crate::guarantees::{
    BoundTerms, Condition, DoubleSamplingBound, FdvfBound, LineValues, Pipeline, Smoothness,
};
use crate::model::Filter;
use crate::quantity::{Basis, Quantity};
use crate::runtime::{Budget, Progress};
use crate::simulation::{Reachable, compile_on};
use serde::Serialize;

/// The line of beliefs is cut into 2¹⁶ cells, and the narrowest bin holds 2² of them.
const CELLS: u32 = 16;
const NARROWEST: u32 = 2;
const LONGEST_WINDOW: usize = 5;
/// The FDVF ratio needs every history, so it is found at this step.
const RATIO_STEP: usize = 8;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Constant {
    name: &'static str,
    value: Quantity,
}

fn constant(name: &'static str, value: f64, basis: Basis) -> Constant {
    Constant { name, value: Quantity::new(value, basis) }
}

/// A cover or a window.
pub struct Candidate {
    pub epsilon: f64,
    /// The number of bins, or the window's length.
    pub size: usize,
    pub coverage: Quantity,
}

enum Bound {
    DoubleSampling(DoubleSamplingBound),
    Fdvf(FdvfBound),
}

pub struct Analysis {
    bound: Bound,
    /// Finest first.
    pub abstractions: Vec<Candidate>,
    /// The coverage with no abstraction.
    pub history: Quantity,
    pub constants: Vec<Constant>,
}

impl Analysis {
    pub fn new(settings: &GuaranteesSettings, problem: &Problem) -> Result<Self> {
        let (model, horizon) = (&*problem.model, settings.problem.horizon as usize);
        let (target, behavior) =
            (compile_on(model, &problem.target, horizon)?, compile_on(model, &problem.behavior, horizon)?);
        let (seed, budget) = (settings.problem.seed, Budget::new(2e6));
        let comparison = Comparison { model, target: &*target, behavior: &*behavior, seed, budget };
        match settings.problem.theorem {
            Theorem::Seven => Self::on_covers(settings, problem, comparison),
            _ => Self::on_windows(settings, problem, Comparison { budget: Budget::new(4e7), ..comparison }),
        }
    }

    fn on_covers(settings: &GuaranteesSettings, problem: &Problem, comparison: Comparison) -> Result<Self> {
        let (model, horizon) = (comparison.model, settings.problem.horizon as usize);
        let LineValues { smoothness, q_lipschitz, .. } =
            LineValues::new(model, &problem.target, model.discount(), 1000)?;
        let bound = DoubleSamplingBound {
            smoothness,
            class_lipschitz: q_lipschitz,
            log_class: settings.log_class,
            failure: settings.failure,
        };
        let occupancy = LineOccupancy::new(&comparison, horizon, 1 << CELLS);
        let mut least = (0, f64::INFINITY);
        let cover = |power: u32| {
            // A finer cover is a cover at this radius too, so coverage need never rise with ε.
            let found = occupancy.cover(1 << power);
            least = if found.1 <= least.1 { found } else { least };
            Candidate {
                epsilon: f64::from(1 << power) / f64::from(1 << CELLS),
                size: least.0,
                coverage: Quantity::estimate(least.1),
            }
        };
        Ok(Self {
            abstractions: (NARROWEST..=CELLS).map(cover).collect(),
            history: comparison.on_histories(&[horizon], Progress::none())?[0].bellman,
            constants: vec![
                constant("rewardSpan", smoothness.reward_span, Basis::Exact),
                constant("policy", smoothness.policy, Basis::AtMost),
                constant("value", smoothness.value, Basis::Estimate),
                constant("class", q_lipschitz, Basis::Estimate),
                constant("abstraction", bound.meta().abstraction, Basis::Estimate),
                constant("loss", bound.meta().loss, Basis::Estimate),
            ],
            bound: Bound::DoubleSampling(bound),
        })
    }

    /// The policy's memory of what came before a window has faded to keepᵀ, which serves as its ε.
    fn on_windows(settings: &GuaranteesSettings, problem: &Problem, comparison: Comparison) -> Result<Self> {
        let (model, horizon) = (comparison.model, settings.problem.horizon as usize);
        let reachable = Reachable::by_any_policy(model, LONGEST_WINDOW, comparison.seed, comparison.budget)?;
        let diameters = Forgetting::new(model, &reachable, LONGEST_WINDOW, comparison.budget).upper;
        let both = settings.problem.theorem == Theorem::Nine;
        let (mut abstractions, mut policy, mut history, mut step) =
            (Vec::new(), 0.0_f64, Quantity::INFINITE, 0);
        for size in (1..=LONGEST_WINDOW).rev() {
            let (faded, beliefs) = (libm::pow(settings.problem.keep, size as f64), diameters[size - 1]);
            policy = policy
                .max(policy_diameter(&problem.target, comparison.target, size, beliefs).to_f64() / faded);
            let lifted = compile_on(
                model,
                &problem.target.lifted(Abstraction::Window { length: size as u32 }),
                horizon,
            )?;
            let [whole, binned] = Comparison { target: &*lifted, ..comparison }
                .fdvf(&Bins::window(size), RATIO_STEP.min(horizon));
            (history, step) = (whole.ratio, binned.step);
            abstractions.push(Candidate {
                epsilon: if both { faded.max(beliefs.to_f64()) } else { faded },
                size,
                coverage: binned.ratio,
            });
        }
        // No history makes an observation rarer than some state does.
        let mut filter = Filter::new(model);
        let mut probabilities = filter.starts();
        (0..4).for_each(|pair| probabilities.extend(filter.successors(&[(pair / 2, 1.0)], pair % 2)));
        let least_observation = probabilities.iter().fold(1.0, |least, outcome| outcome.1.min(least));
        let (low, high) = model.reward_range();
        let range = (high - low) * horizon as f64;
        let least_action = 1.0 / model.actions().len() as f64;
        let bound = FdvfBound {
            pipeline: match both {
                true => Pipeline::ModelAndPolicy { least_observation },
                false => {
                    Pipeline::PolicyOnly { constants: [settings.first_constant, settings.second_constant] }
                }
            },
            smoothness: Smoothness {
                reward_span: high - low,
                discount: 1.0,
                horizon: horizon as f64,
                policy,
                value: range,
            },
            value_bound: range,
            critic_bound: range,
            // The two logits are never more than β apart.
            largest_ratio: 1.0 / (1.0 + libm::exp(-settings.problem.beta.abs())) / least_action,
            least_action,
            log_classes: settings.log_class,
            failure: settings.failure,
            slack: settings.slack,
        };
        let mut constants = vec![
            constant("rewardSpan", high - low, Basis::Exact),
            constant("policy", policy, Basis::AtMost),
            constant("norms", range, Basis::Estimate),
            constant("ratio", bound.largest_ratio, Basis::AtMost),
            constant("leastAction", least_action, Basis::Exact),
            constant("uniform", bound.constant(), Basis::Exact),
            constant("abstraction", bound.meta().abstraction, Basis::Estimate),
            constant("loss", bound.meta().loss, Basis::Estimate),
            constant("step", step.into(), Basis::Exact),
        ];
        if both {
            constants.push(constant("assumedValue", range, Basis::Estimate));
            constants.push(constant("leastObservation", least_observation, Basis::AtLeast));
        }
        Ok(Self { bound: Bound::Fdvf(bound), abstractions, history, constants })
    }

    pub fn trivial(&self) -> f64 {
        match &self.bound {
            Bound::DoubleSampling(bound) => bound.smoothness.trivial(),
            Bound::Fdvf(bound) => bound.smoothness.trivial(),
        }
    }

    fn terms(&self, epsilon: f64, coverage: Quantity, samples: f64) -> BoundTerms {
        match &self.bound {
            Bound::DoubleSampling(bound) => bound.theorem_7(epsilon, coverage.to_f64(), samples),
            Bound::Fdvf(bound) => bound.at(epsilon, coverage.to_f64(), samples),
        }
    }

    pub fn sweep(&self, samples: f64) -> impl Iterator<Item = BoundTerms> + '_ {
        self.abstractions.iter().map(move |each| self.terms(each.epsilon, each.coverage, samples))
    }

    pub fn on_histories(&self, samples: f64) -> f64 {
        self.terms(0.0, self.history, samples).total()
    }

    pub fn conditions(&self, epsilon: f64, samples: f64) -> Vec<Condition> {
        match &self.bound {
            Bound::DoubleSampling(_) => Vec::new(),
            Bound::Fdvf(bound) => bound.conditions(epsilon, samples),
        }
    }

    /// The corollary's ε, its bound and its condition on n. It takes the coarsest abstraction that is fine enough, or none.
    pub fn corollary(&self, samples: f64) -> (f64, f64, Option<Condition>) {
        let coverage = |epsilon: f64| {
            self.abstractions
                .iter()
                .rfind(|each| each.epsilon <= epsilon)
                .map_or(self.history, |each| each.coverage)
                .to_f64()
        };
        match &self.bound {
            Bound::DoubleSampling(bound) => {
                let epsilon = bound.corollary_1_epsilon(samples);
                (
                    epsilon,
                    bound.corollary_1(coverage(epsilon), samples),
                    Some(bound.corollary_1_condition(samples)),
                )
            }
            Bound::Fdvf(bound) => {
                let epsilon = bound.corollary_2_epsilon(samples);
                (epsilon, bound.corollary_2(coverage(epsilon), samples), None)
            }
        }
    }
}
