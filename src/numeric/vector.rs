//! Products of dense vectors. Their order of summation is fixed, so they give the same bits with or without SIMD.

#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let ((left, left_rest), (right, right_rest)) =
        (left[..length].as_chunks::<4>(), right[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    let rest = left_rest.iter().zip(right_rest).fold(0.0, |sum, (a, b)| sum + a * b);
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// sums += scale · terms.
#[inline]
pub fn add_scaled(sums: &mut [f64], scale: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

/// matrix += scale · left rightᵀ, for a row-major matrix.
#[inline]
pub fn add_outer(matrix: &mut [f64], scale: f64, left: &[f64], right: &[f64]) {
    for (row, &factor) in matrix.chunks_exact_mut(right.len()).zip(left) {
        if factor != 0.0 {
            add_scaled(row, scale * factor, right);
        }
    }
}

/// matrix · vector, for a row-major matrix.
pub fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix.chunks_exact(vector.len()).map(|row| dot(row, vector)).collect()
}

/// out = matrixᵀ · vector, for a row-major matrix.
#[inline]
pub fn transposed_times(matrix: &[f64], vector: &[f64], out: &mut [f64]) {
    out.fill(0.0);
    for (row, &factor) in matrix.chunks_exact(out.len()).zip(vector) {
        if factor != 0.0 {
            add_scaled(out, factor, row);
        }
    }
}

/// Scales weights to sum to 1, and returns their sum.
#[inline]
pub fn normalize(weights: &mut [f64]) -> f64 {
    let sum: f64 = weights.iter().sum();
    let inverse = 1.0 / sum;
    weights.iter_mut().for_each(|weight| *weight *= inverse);
    sum
}

/// Replaces logarithms by their exponentials, scaled so that the largest is 1. Returns the logarithm of that scale.
#[inline]
pub fn exponentiate(logarithms: &mut [f64]) -> f64 {
    let top = logarithms.iter().fold(f64::NEG_INFINITY, |top, &next| if next > top { next } else { top });
    logarithms
        .iter_mut()
        .for_each(|value| *value = if *value == top { 1.0 } else { libm::exp(*value - top) });
    top
}
