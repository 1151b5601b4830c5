//! How heavy the tail of the weights is: the shape k of a generalised Pareto distribution, fitted to the largest of them by the
//! method of Zhang and Stephens (2009), as in Pareto smoothed importance sampling (Vehtari et al., 2024).

const SHORTEST_TAIL: usize = 10;
const GRID: usize = 40;
/// Weights this close are the same product, multiplied in another order.
const ROUNDING: f64 = 1e-9;

/// None if there are too few weights, or if they take too few values to have a tail. Reorders the weights.
pub fn pareto_shape(weights: &mut [f64]) -> Option<f64> {
    let length = (weights.len() / 5).min((3.0 * (weights.len() as f64).sqrt()) as usize);
    if length < SHORTEST_TAIL {
        return None;
    }
    let (_, &mut threshold, tail) =
        weights.select_nth_unstable_by(weights.len() - length - 1, f64::total_cmp);
    tail.sort_unstable_by(f64::total_cmp);
    let above = tail.iter().filter(|&&weight| weight > threshold * (1.0 + ROUNDING));
    let excess: Vec<f64> = above.map(|weight| weight - threshold).collect();
    if excess.windows(2).filter(|pair| pair[1] > pair[0] * (1.0 + ROUNDING)).count() < SHORTEST_TAIL / 2 {
        return None;
    }
    let (size, largest, quartile) = (excess.len() as f64, excess[excess.len() - 1], excess[excess.len() / 4]);
    let shape = |theta: f64| excess.iter().map(|excess| libm::log1p(-theta * excess)).sum::<f64>() / size;
    let grid = (1..=GRID).map(|index| {
        let theta = 1.0 / largest + (1.0 - (GRID as f64 / (index as f64 - 0.5)).sqrt()) / (3.0 * quartile);
        let shape = shape(theta);
        (theta, size * (libm::log(-theta / shape) - shape - 1.0))
    });
    let grid: Vec<(f64, f64)> = grid.filter(|point| point.1.is_finite()).collect();
    let peak = grid.iter().fold(f64::NEG_INFINITY, |peak, point| peak.max(point.1));
    let (sum, total) = grid.iter().fold((0.0, 0.0), |(sum, total), &(theta, likelihood)| {
        let weight = libm::exp(likelihood - peak);
        (sum + theta * weight, total + weight)
    });
    // A prior of ten weights of shape ½ keeps the estimate from a short tail stable.
    Some((size * shape(sum / total) + 5.0) / (size + 10.0)).filter(|shape| shape.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_of_a_pareto_distribution_is_recovered_from_its_quantiles() {
        for shape in [0.2, 0.5, 0.9] {
            let mut weights: Vec<f64> =
                (0..40_000).map(|i| libm::pow((i as f64 + 0.5) / 4e4, -shape)).collect();
            assert!((pareto_shape(&mut weights).unwrap() - shape).abs() < 0.02);
        }
        assert_eq!(pareto_shape(&mut [0.5, 2.0].repeat(500)), None);
    }
}
