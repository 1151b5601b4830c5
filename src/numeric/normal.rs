//! The standard normal distribution.

use std::f64::consts::{SQRT_2, TAU};

pub fn density(z: f64) -> f64 {
    libm::exp(-z * z / 2.0) / TAU.sqrt()
}

/// P(Z > z).
pub fn upper_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// The z with P(Z < z) = p, by Newton's method on the logarithm of the nearer tail, which is concave.
pub fn quantile(p: f64) -> f64 {
    let tail = p.min(1.0 - p);
    let mut z = (-2.0 * libm::log(2.0 * tail)).sqrt();
    for _ in 0..5 {
        let found = upper_tail(z);
        z += libm::log(found / tail) * found / density(z);
    }
    z.copysign(p - 0.5)
}

#[test]
fn quantiles_match_the_table() {
    for (p, z) in [(0.5, 0.0), (0.6, 0.253347), (0.975, 1.959964), (0.001, -3.090232), (1e-9, -5.997807)] {
        assert!((quantile(p) - z).abs() < 1e-6, "{p}");
    }
}
