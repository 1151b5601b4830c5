//! The form that all of the paper's guarantees share (Theorem 3), and the amount of data that a bound needs.

use serde::Serialize;

/// A bound at one ε, in its three parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundTerms {
    /// What the bound would be if ε cost nothing. It falls as ε grows, because coverage does.
    pub coverage: f64,
    /// What L_E·ε adds under the root.
    pub loss: f64,
    /// L_φ·ε.
    pub abstraction: f64,
}

impl BoundTerms {
    pub fn total(&self) -> f64 {
        self.coverage + self.loss + self.abstraction
    }
}

/// A hypothesis of a theorem, as `left ≤ right`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Condition {
    /// The paper's name for it, such as "Condition 3".
    pub name: &'static str,
    /// The side that must be smaller.
    pub left: crate::Quantity,
    /// The side that must be larger.
    pub right: crate::Quantity,
    /// Whether it holds.
    pub met: bool,
}

impl Condition {
    pub(super) fn at_most(name: &'static str, left: f64, right: f64) -> Self {
        let [shown_left, shown_right] = [left, right].map(crate::Quantity::estimate);
        Self { name, left: shown_left, right: shown_right, met: left <= right * (1.0 + 1e-12) }
    }
}

/// Theorem 3: L_φ·ε + C·√(scale·(complexity/n)^α + L_E·ε). As in Lemma 3, L_φ is multiplied by ε.
#[derive(Clone, Copy, Debug)]
pub struct MetaTheorem {
    /// L_φ.
    pub abstraction: f64,
    /// L_E.
    pub loss: f64,
    pub scale: f64,
    /// The logarithm of the size of the function class over δ.
    pub complexity: f64,
    /// α.
    pub rate: f64,
}

impl MetaTheorem {
    /// The sampling error of the loss, from `samples` samples.
    pub fn noise(&self, samples: f64) -> f64 {
        self.scale * libm::pow(self.complexity / samples, self.rate)
    }

    /// `coverage` is the factor C, which may be infinite.
    pub fn at(&self, epsilon: f64, coverage: f64, samples: f64) -> BoundTerms {
        let noise = self.noise(samples);
        let with_loss = noise + product(self.loss, epsilon);
        let excess = if with_loss > noise { with_loss.sqrt() - noise.sqrt() } else { 0.0 };
        BoundTerms {
            coverage: product(coverage, noise.sqrt()),
            loss: product(coverage, excess),
            abstraction: product(self.abstraction, epsilon),
        }
    }
}

/// A product in which 0·∞ = 0, because at ε = 0 the Lipschitz constants need not be finite.
pub(super) fn product(first: f64, second: f64) -> f64 {
    if first == 0.0 || second == 0.0 { 0.0 } else { first * second }
}

/// The least n at which a bound that falls with n is at most `error`. None if no n up to 10³⁰⁰ will do.
pub fn samples_needed(error: f64, bound: &dyn Fn(f64) -> f64) -> Option<f64> {
    let (mut low, mut high) = (0.0, 300.0);
    let suffices = |log10: f64| bound(libm::exp10(log10)) <= error;
    if !suffices(high) {
        return None;
    }
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *(if suffices(middle) { &mut high } else { &mut low }) = middle;
    }
    Some(if suffices(0.0) { 1.0 } else { libm::ceil(libm::exp10(high)) })
}
