//! Non-negative numbers with an unbounded exponent: the range of logarithms at the cost of doubles.

use crate::quantity::{Basis, Quantity};
use std::ops::{Add, AddAssign, Div, Mul};

/// 2²⁵⁶. Scaling by a power of two loses no bits.
const BLOCK: f64 = f64::from_bits((1023 + 256) << 52);
const LN_BLOCK: f64 = 256.0 * std::f64::consts::LN_2;
/// The mantissa stays from here to BLOCK times as much. Numbers near 1 are well inside, and so seldom need scaling.
const LEAST: f64 = f64::from_bits((1023 - 128) << 52);

/// `mantissa · BLOCK^blocks`, with the mantissa in one fixed range, so that the derived order is the numeric one.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Scaled {
    blocks: i32,
    mantissa: f64,
}

impl Scaled {
    pub const ZERO: Self = Self { blocks: i32::MIN / 4, mantissa: 0.0 };
    pub const ONE: Self = Self { blocks: 0, mantissa: 1.0 };

    /// From a finite number that is not negative.
    #[inline]
    pub fn new(value: f64) -> Self {
        Self::normal(value, 0)
    }

    #[inline]
    fn normal(mantissa: f64, blocks: i32) -> Self {
        if is_in_range(mantissa) { Self { blocks, mantissa } } else { Self::rescaled(mantissa, blocks) }
    }

    #[cold]
    fn rescaled(mut mantissa: f64, mut blocks: i32) -> Self {
        debug_assert!(mantissa.is_finite() && mantissa >= 0.0);
        if !(mantissa > 0.0 && mantissa < f64::INFINITY) {
            return Self::ZERO;
        }
        while mantissa < LEAST {
            (mantissa, blocks) = (mantissa * BLOCK, blocks - 1);
        }
        while mantissa >= LEAST * BLOCK {
            (mantissa, blocks) = (mantissa / BLOCK, blocks + 1);
        }
        Self { blocks, mantissa }
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    pub fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.blocks.cmp(&other.blocks).then(self.mantissa.total_cmp(&other.mantissa))
    }

    pub fn ln(self) -> f64 {
        libm::log(self.mantissa) + f64::from(self.blocks) * LN_BLOCK
    }

    /// The nearest double, which may be zero or infinite.
    #[inline]
    pub fn to_f64(self) -> f64 {
        if self.blocks == 0 {
            self.mantissa
        } else {
            libm::scalbn(self.mantissa, self.blocks.clamp(-8, 8) * 256)
        }
    }

    pub fn quantity(self, basis: Basis) -> Quantity {
        let value = self.to_f64();
        if value.is_normal() { Quantity::new(value, basis) } else { Quantity::from_ln(self.ln(), basis) }
    }
}

#[inline]
fn is_in_range(mantissa: f64) -> bool {
    (LEAST..LEAST * BLOCK).contains(&mantissa)
}

impl Add for Scaled {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (large, small) = if self.blocks >= other.blocks { (self, other) } else { (other, self) };
        match large.blocks - small.blocks {
            0 => Self::normal(large.mantissa + small.mantissa, large.blocks),
            1 => Self::normal(large.mantissa + small.mantissa / BLOCK, large.blocks),
            _ => large,
        }
    }
}

impl AddAssign for Scaled {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Scaled {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::normal(self.mantissa * other.mantissa, self.blocks + other.blocks)
    }
}

/// By a finite number that is not negative.
impl Mul<f64> for Scaled {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        let mantissa = self.mantissa * factor;
        if is_in_range(mantissa) { Self { mantissa, ..self } } else { self * Self::new(factor) }
    }
}

/// By a number that is not zero.
impl Div for Scaled {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::normal(self.mantissa / other.mantissa, self.blocks - other.blocks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_ratios_survive_far_below_the_range_of_a_double() {
        let tiny = (0..2000).fold(Scaled::ONE, |product, _| product * 0.1);
        assert!((tiny.quantity(Basis::Exact).log10.unwrap() + 2000.0).abs() < 1e-9);
        assert_eq!(tiny.quantity(Basis::Exact).value, None);
        assert!((((tiny + tiny * 0.5) / tiny).to_f64() - 1.5).abs() < 1e-15);
        assert!(Scaled::ZERO < tiny && tiny < Scaled::ONE);
        assert_eq!(Scaled::ZERO + tiny, tiny);
    }
}
