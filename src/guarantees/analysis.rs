//! One theorem on one problem: its constants, the coverage at each ε that can be computed, and the bounds that follow.

use super::abstraction::Smoothness;
use super::bound::{BoundTerms, Condition, product};
use super::double_sampling::DoubleSamplingBound;
use super::fdvf::{FdvfBound, Pipeline};
use crate::quantity::{Basis, Quantity};
use serde::{Deserialize, Serialize};

/// One of the numbers that a bound is made of.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Constant {
    /// The paper's symbol in plain text, such as `L_pi`. It stays the same between releases.
    pub name: &'static str,
    /// What it is, in words.
    pub meaning: &'static str,
    /// Its value, which says whether it is exact, an estimate or a bound.
    pub value: Quantity,
}

pub(super) fn constant(name: &'static str, meaning: &'static str, value: Quantity) -> Constant {
    Constant { name, meaning, value }
}

/// A theorem's bound on the estimator's error, for one abstraction or for none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Guarantee {
    /// The radius of the cover, or how much a window forgets. It is 0 on histories.
    pub epsilon: f64,
    /// The number of balls, or the length of the window. None on histories.
    pub size: Option<usize>,
    /// The L∞ coverage for Theorem 7, and the FDVF ratio for Theorems 9 and 10.
    pub coverage: Quantity,
    /// The bound as the paper states it.
    pub bound: Quantity,
    /// The L2 coverage, where it is computed. Theorem 7's proof allows it in place of L∞.
    pub l2_coverage: Option<Quantity>,
    /// Theorem 7 with that coverage.
    pub l2_bound: Option<Quantity>,
    /// The part of the bound that the abstraction itself costs: Theorem 2's bound, or for Theorem 10, Theorem 12's.
    pub abstraction_error: Quantity,
    /// A proven bound on that same error, for two states and 1/ε equal bins.
    pub certificate: Option<Quantity>,
    /// What the theorem asks of ε. The bound holds only if all are met.
    pub conditions: Vec<Condition>,
}

impl Guarantee {
    /// Whether the bound is finite and its conditions are met.
    pub(crate) fn applies(&self) -> bool {
        self.bound.basis != Basis::Infinite && self.conditions.iter().all(|condition| condition.met)
    }
}

/// The index of the least bound among those that `keep` accepts (Lemma 3); the first, in a tie.
pub fn best_guarantee(all: &[Guarantee], keep: impl Fn(&Guarantee) -> bool) -> Option<usize> {
    (0..all.len())
        .filter(|&index| keep(&all[index]))
        .min_by(|&a, &b| all[a].bound.ln().total_cmp(&all[b].bound.ln()))
}

/// A cover, a window, or the histories themselves.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub epsilon: f64,
    pub size: Option<usize>,
    pub coverage: Quantity,
    pub l2_coverage: Option<Quantity>,
}

/// How Theorem 7 measures coverage: by the mean squared ratio, which its proof allows, or by the largest, as printed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Norm {
    L2,
    Linf,
}

pub(super) enum Formula {
    DoubleSampling(DoubleSamplingBound),
    Fdvf(FdvfBound),
}

/// The bound of Theorem 3, leg by leg of the paper's Figure 1.
pub struct Legs {
    /// Step 1: abstracting the policy (Theorem 12), and then the model (Theorem 11).
    pub policy: Quantity,
    pub model: Quantity,
    /// Step 2, the estimation error in the abstract system: the part that remains if L_E is 0, and the rest.
    pub sampling: Quantity,
    pub loss: Quantity,
    /// Step 3: from the abstract estimate to the real one (Theorem 6 or 8).
    pub transfer: Quantity,
}

pub struct Analysis {
    pub(super) formula: Formula,
    /// Finest first. Empty if the theorem's assumptions fail.
    pub abstractions: Vec<Candidate>,
    pub histories: Candidate,
    /// For Theorem 7, λ: the factor by which the mean squared importance weight grows in the last step.
    pub growth: Option<Quantity>,
    pub constants: Vec<Constant>,
    /// What could not be computed or was assumed, in sentences.
    pub notes: Vec<String>,
}

impl Analysis {
    /// With this norm as the only one, on histories and on covers alike, so that no bound is set against one in the other.
    pub fn in_norm(mut self, norm: Norm) -> Self {
        for each in self.abstractions.iter_mut().chain([&mut self.histories]) {
            each.coverage = each.l2_coverage.take().filter(|_| norm == Norm::L2).unwrap_or(each.coverage);
        }
        self
    }

    fn smoothness(&self) -> Smoothness {
        match &self.formula {
            Formula::DoubleSampling(formula) => formula.smoothness,
            Formula::Fdvf(formula) => formula.smoothness,
        }
    }

    /// The range of possible values, which bounds the error of any guess within it.
    pub fn trivial(&self) -> Quantity {
        self.smoothness().trivial_bound()
    }

    fn terms(&self, epsilon: f64, coverage: f64, samples: f64) -> BoundTerms {
        match &self.formula {
            Formula::DoubleSampling(formula) => formula.theorem_7(epsilon, coverage, samples),
            Formula::Fdvf(formula) => formula.at(epsilon, coverage, samples),
        }
    }

    /// The bound for one coverage figure. It is a proven bound only if nothing in it is estimated: on histories, where
    /// Theorem 7 needs no Lipschitz constant, and with exact coverage.
    pub fn bound(&self, epsilon: f64, coverage: Quantity, samples: f64) -> Quantity {
        if epsilon > 0.0 {
            return Quantity::estimate(self.terms(epsilon, coverage.to_f64(), samples).total());
        }
        let (power, basis) = match &self.formula {
            Formula::DoubleSampling(_) => (0.5, Basis::rising_with([Basis::AtMost, coverage.basis])),
            Formula::Fdvf(_) => (1.0, Basis::Estimate),
        };
        // In logarithms, since coverage on histories can pass the range of a double.
        Quantity::from_ln(libm::log(self.terms(0.0, 1.0, samples).total()) + power * coverage.ln(), basis)
    }

    /// What a unit of ε costs in the two halves of step 1, and in step 3.
    fn prices(&self) -> [f64; 3] {
        let smoothness = self.smoothness();
        let (model, transfer) = match &self.formula {
            Formula::DoubleSampling(formula) => (smoothness.theorem_11(), formula.theorem_6()),
            Formula::Fdvf(FdvfBound { pipeline: Pipeline::PolicyOnly { .. }, value_bound, .. }) => {
                (0.0, *value_bound)
            }
            Formula::Fdvf(FdvfBound { value_bound, .. }) => (smoothness.theorem_11(), *value_bound),
        };
        [smoothness.theorem_12(), model, transfer]
    }

    /// With no abstraction the cost is exactly nothing. Otherwise it rests on measured slopes.
    fn cost(price: f64, epsilon: f64) -> Quantity {
        let cost = product(price, epsilon);
        if cost == 0.0 { Quantity::exact(0.0) } else { Quantity::estimate(cost) }
    }

    pub fn legs(&self, &Candidate { epsilon, coverage, .. }: &Candidate, samples: f64) -> Legs {
        let [policy, model, transfer] = self.prices().map(|price| Self::cost(price, epsilon));
        let loss = self.terms(epsilon, coverage.to_f64(), samples).loss;
        Legs {
            policy,
            model,
            sampling: self.bound(0.0, coverage, samples),
            loss: Self::cost(loss, 1.0),
            transfer,
        }
    }

    pub fn guarantee(&self, candidate: &Candidate, samples: f64) -> Guarantee {
        let (Candidate { epsilon, size, coverage, l2_coverage }, [policy, model, _]) =
            (*candidate, self.prices());
        Guarantee {
            epsilon,
            size,
            coverage,
            bound: self.bound(epsilon, coverage, samples),
            l2_coverage,
            l2_bound: l2_coverage.map(|coverage| self.bound(epsilon, coverage, samples)),
            abstraction_error: Self::cost(policy + model, epsilon),
            certificate: None,
            conditions: match (&self.formula, size) {
                (Formula::Fdvf(formula), Some(_)) => formula.conditions(epsilon, samples),
                _ => Vec::new(),
            },
        }
    }

    /// One for each abstraction.
    pub fn guarantees(&self, samples: f64) -> Vec<Guarantee> {
        self.abstractions.iter().map(|candidate| self.guarantee(candidate, samples)).collect()
    }

    /// The least bound over the abstractions, with the conditions set aside.
    pub fn least_bound(&self, samples: f64) -> f64 {
        let bound = |each: &Candidate| self.terms(each.epsilon, each.coverage.to_f64(), samples).total();
        self.abstractions.iter().map(bound).fold(f64::INFINITY, f64::min)
    }

    /// The ε of Corollary 1 or 2, its bound, and Corollary 1's condition on n. It takes the coarsest abstraction that is
    /// fine enough, or else histories. None if one of the constants is infinite.
    pub fn corollary(&self, samples: f64) -> Option<(f64, f64, Option<Condition>)> {
        let coverage = |epsilon: f64| {
            let fine_enough = self.abstractions.iter().rfind(|each| each.epsilon <= epsilon);
            fine_enough.unwrap_or(&self.histories).coverage.to_f64()
        };
        self.terms(1.0, 1.0, samples).total().is_finite().then(|| match &self.formula {
            Formula::DoubleSampling(formula) => {
                let epsilon = formula.corollary_1_epsilon(samples);
                let condition = formula.corollary_1_condition(samples);
                (epsilon, formula.corollary_1(coverage(epsilon), samples), Some(condition))
            }
            Formula::Fdvf(formula) => {
                let epsilon = formula.corollary_2_epsilon(samples);
                (epsilon, formula.corollary_2(coverage(epsilon), samples), None)
            }
        })
    }
}
