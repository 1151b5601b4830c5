//! 95% intervals from bootstrap replicates, widened for a small sample and for skew.
//!
//! The bootstrap can't draw an episode that the log lacks, so with rare or heavy-tailed rewards it is too narrow on one
//! side. Each end therefore allows for one more extreme episode, as the gamma intervals of Fay and Feuer (1997) do.

use super::bootstrap::Replicates;

const Z: f64 = 1.959964;
/// With fewer replicates the tails are too coarse for percentiles.
pub const FOR_PERCENTILES: usize = 400;
/// An event that was never seen may still have this mean count, at 97.5%: −ln 0.025.
const UNSEEN_EVENTS: f64 = 3.688879;

/// What an interval needs to know beyond the replicates.
#[derive(Clone, Copy, Default)]
pub struct Precision {
    /// How many equally weighted episodes the estimate is worth.
    pub episodes: f64,
    /// How many of them are independent: fewer, if they come in clusters.
    pub units: f64,
    /// How far below and above the estimate the return of one more extreme episode would lie.
    pub extremes: [f64; 2],
}

impl Precision {
    /// The same for the estimate less the mean return of all the log's `episodes`. An extreme episode moves both, and the
    /// estimate further, unless the target gives it no weight.
    pub fn of_difference(self, episodes: usize) -> Self {
        let shared = (self.episodes / episodes as f64).min(1.0);
        let (own, opposite, [down, up]) = (1.0 - shared, shared.min(1.0 - shared), self.extremes);
        Self { extremes: [(own * down).max(opposite * up), (own * up).max(opposite * down)], ..self }
    }

    pub fn interval(&self, replicates: &Replicates) -> Option<[f64; 2]> {
        let (estimate, mut values) = (replicates.estimate, replicates.finite()?);
        if values.len() < FOR_PERCENTILES {
            return self.symmetric_interval(replicates, Z);
        }
        values.sort_unstable_by(f64::total_cmp);
        let tail = values.len() / 40;
        let reaches = [estimate - values[tail - 1], values[values.len() - tail] - estimate];
        self.widened(estimate, reaches.map(|reach| reach.max(0.0) * student(Z, self.units) / Z))
    }

    /// So many standard errors on each side, in a large sample.
    pub fn symmetric_interval(&self, replicates: &Replicates, standard_errors: f64) -> Option<[f64; 2]> {
        let size = self.units.min(replicates.finite()?.len() as f64);
        self.widened(replicates.estimate, [student(standard_errors, size) * replicates.standard_error()?; 2])
    }

    fn widened(&self, estimate: f64, reaches: [f64; 2]) -> Option<[f64; 2]> {
        // The extreme episode's count is exponential: its mean adds to the estimate, and its spread to the noise.
        let [down, up] = [0, 1].map(|end| {
            let shift = self.extremes[end] / self.episodes;
            shift + libm::hypot(reaches[end], (UNSEEN_EVENTS - 1.0) * shift)
        });
        Some([estimate - down, estimate + up]).filter(|ends| ends.iter().all(|end| end.is_finite()))
    }
}

/// The least interval that holds both, if there is a second. None if either could not be made.
pub fn hull(first: Option<[f64; 2]>, second: Option<Option<[f64; 2]>>) -> Option<[f64; 2]> {
    let (first, second) = (first?, second.unwrap_or(first)?);
    Some([first[0].min(second[0]), first[1].max(second[1])])
}

/// The point of Student's distribution that matches the normal's `z`, with `size` − 1 degrees of freedom, by Fisher's expansion. The last factor corrects the
/// bootstrap's variance, which divides by n and not by n − 1.
fn student(z: f64, size: f64) -> f64 {
    let freedom = (size - 1.0).max(2.0);
    let (first, second) = (z * (z * z + 1.0) / 4.0, z * ((5.0 * z * z + 16.0) * z * z + 3.0) / 96.0);
    (z + first / freedom + second / (freedom * freedom)) * (1.0 + 1.0 / freedom).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widening_follows_students_table() {
        for (size, point) in [(10.0, 2.262), (31.0, 2.042), (121.0, 1.980)] {
            assert!((student(Z, size) / (size / (size - 1.0)).sqrt() - point).abs() < 0.005);
        }
    }
}
