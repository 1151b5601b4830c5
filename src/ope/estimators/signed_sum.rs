//! A sum of terms of either sign and any size.

use crate::numeric::Scaled;
use crate::quantity::{Basis, Quantity};

/// The positive terms, and the negative ones.
pub struct SignedSum([Scaled; 2]);

impl SignedSum {
    pub const ZERO: Self = Self([Scaled::ZERO; 2]);

    /// None if the term is not a finite number.
    pub fn add(&mut self, term: f64, unit: Scaled) -> Option<()> {
        term.is_finite().then(|| self.0[usize::from(term < 0.0)] += Scaled::new(term.abs()) * unit)
    }

    pub fn quantity(&self) -> Quantity {
        let [gains, losses] = self.0;
        let (large, small) = if gains >= losses { (gains, losses) } else { (losses, gains) };
        let size = if small.is_zero() { large } else { large * (1.0 - (small / large).to_f64()) };
        let size = size.quantity(Basis::Estimate);
        if gains >= losses { size } else { size.negated() }
    }
}
