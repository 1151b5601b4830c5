//! An estimate with each unit's part in its error, and the interval that follows.

use crate::numeric::vector::{add_scaled, dot};
use crate::numeric::{Sample, effective_count, normal};
use crate::ope::input::{PreparedLog, range};
use crate::ope::thresholds::TAIL;
use crate::quantity::Quantity;

const BIAS_TERMS: usize = 256;

#[derive(Clone)]
pub struct Scores {
    pub value: f64,
    /// For each unit, or for each of a power of two of groups of them, its part in the error. They sum to 0.
    terms: Vec<f64>,
    /// How many equally weighted, independent units the estimate rests on.
    pub size: f64,
    /// How far down and up one more extreme unit would move the estimate, beyond what the terms allow for.
    extremes: [f64; 2],
    /// Further terms, for a bias that the log can't rule out. They are independent of the others.
    bias: Vec<f64>,
}

/// How far below and above 0 one more extreme unit's error would lie. The log's own extremes are moved outwards by the mean
/// excess of its most extreme few: that is 0 for a bounded reward such as a click, and large for revenue.
///
/// It looks at the whole log, since a large reward that fell to another action shows what the target's episodes may lack.
pub fn extremes(prepared: &PreparedLog, errors: &[f64]) -> [f64; 2] {
    let mean = Sample::new(errors).mean;
    let per_episode = prepared.units as f64 / errors.len() as f64;
    tails(prepared.sum_by_unit(errors.iter().map(|error| error - mean))).map(|tail| per_episode * tail)
}

fn tails(mut gaps: Vec<f64>) -> [f64; 2] {
    [(); 2].map(|()| {
        gaps.iter_mut().for_each(|gap| *gap = -*gap);
        let Some(index) = gaps.len().checked_sub(TAIL + 1) else { return 0.0 };
        let (_, &mut threshold, tail) = gaps.select_nth_unstable_by(index, f64::total_cmp);
        let excess = tail.iter().map(|gap| gap - threshold).sum::<f64>() / TAIL as f64;
        range(tail.iter().copied())[1] + excess
    })
}

impl Scores {
    pub fn new(value: f64, mut terms: Vec<f64>, size: f64) -> Self {
        let mean = Sample::new(&terms).mean;
        terms.iter_mut().for_each(|term| *term -= mean);
        Self { value, terms, size, extremes: [0.0; 2], bias: Vec::new() }
    }

    /// Allows for the part of [`extremes`] that lies past the largest of as many normal errors as the log has units.
    pub fn with_extremes(self, extremes: [f64; 2], units: usize) -> Self {
        let normal = self.standard_error() * (2.0 * libm::log(units as f64) * self.size).sqrt();
        let beyond = |end: usize| self.extremes[end].max((extremes[end] - normal) / self.size.max(1.0));
        Self { extremes: [0, 1].map(beyond), ..self }
    }

    /// The same, with the extremes of its own terms. A regression that is carried far rests on the few units that went
    /// furthest, and a log that lacks them has both a shifted estimate and a small standard error.
    pub fn with_own_extremes(self) -> Self {
        let (extremes, units) = (tails(self.terms.clone()).map(|tail| tail * self.size), self.terms.len());
        self.with_extremes(extremes, units)
    }

    /// Allows for a bias with this standard deviation. Those of two estimates are correlated as the noise of their `gaps`
    /// from the logger is, so they cancel between like targets, and add up between opposite ones.
    pub fn with_bias(self, spread: f64, gap: &Self) -> Self {
        let terms = gap.grouped(BIAS_TERMS);
        let scale = Some(spread / dot(&terms, &terms).sqrt()).filter(|scale| scale.is_finite());
        Self { bias: terms.iter().map(|term| scale.unwrap_or(0.0) * term).collect(), ..self }
    }

    pub fn without_bias(&self) -> Self {
        Self { bias: Vec::new(), ..self.clone() }
    }

    pub fn add_scaled(&mut self, share: f64, other: &Self) {
        self.value += share * other.value;
        add_scaled(&mut self.terms, share, &other.terms);
    }

    pub fn standard_error(&self) -> f64 {
        (Sample::new(&self.terms).variance * self.terms.len() as f64 + dot(&self.bias, &self.bias)).sqrt()
    }

    pub fn estimate(&self) -> Quantity {
        Quantity::estimate(self.value).with_standard_error(self.standard_error())
    }

    /// The terms in at most so many groups. Units are numbered at random, so these are random too.
    pub fn grouped(&self, groups: usize) -> Vec<f64> {
        let mut sums = vec![0.0; groups.min(self.terms.len())];
        self.terms.chunks(groups).for_each(|terms| add_scaled(&mut sums, 1.0, terms));
        sums
    }

    /// The paired difference. Its size is Welch's, and extremes that are as likely on either side cancel.
    pub fn minus(&self, other: &Self) -> Self {
        let groups = self.terms.len().min(other.terms.len());
        let terms = self.grouped(groups).iter().zip(other.grouped(groups)).map(|(a, b)| a - b).collect();
        let [ours, theirs] = [self, other].map(|scores| scores.standard_error() * scores.standard_error());
        let share = ours / (ours + theirs);
        let welch = 1.0 / (share * share / self.size + (1.0 - share) * (1.0 - share) / other.size);
        let [down, up] = [0, 1].map(|end| self.extremes[end] - other.extremes[end]);
        let mut bias = self.bias.clone();
        bias.resize(bias.len().max(other.bias.len()), 0.0);
        add_scaled(&mut bias, -1.0, &other.bias);
        Self {
            value: self.value - other.value,
            terms,
            bias,
            size: welch.max(self.size.min(other.size)),
            extremes: [down.max(-up).max(0.0), up.max(-down).max(0.0)],
        }
    }

    /// How many standard errors it lies from 0, as a point of the normal distribution would. Differences that are no
    /// larger than the rounding of numbers of this `scale` count as none.
    pub fn standard_score(&self, scale: f64) -> f64 {
        let (t, freedom) = (self.value / (self.standard_error() + 1e-9 * scale.abs()), self.freedom());
        // Wallace's (1959) approximation.
        let z =
            (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0) * (freedom * libm::log1p(t * t / freedom)).sqrt();
        if z.is_nan() { 0.0 } else { z.copysign(t) }
    }

    fn freedom(&self) -> f64 {
        (self.size.min(self.terms.len() as f64) - 1.0).max(2.0)
    }

    /// `z` standard errors on each side in a large sample. It is widened as Student's is, and for one more extreme unit
    /// as Fay and Feuer's (1997) gamma interval is.
    pub fn interval(&self, z: f64) -> Option<[f64; 2]> {
        let (reach, unseen) =
            (student(z, self.freedom()) * self.standard_error(), -libm::log(normal::upper_tail(z)));
        // The extreme unit's count is exponential: its mean adds to the estimate, and its spread to the noise.
        let [down, up] = self.extremes.map(|shift| shift + libm::hypot(reach, (unseen - 1.0) * shift));
        Some([self.value - down, self.value + up]).filter(|ends| ends.iter().all(|end| end.is_finite()))
    }
}

/// An estimate, and perhaps a safer one whose interval its own must hold.
#[derive(Clone)]
pub struct Guarded {
    pub scores: Scores,
    pub safer: Option<Scores>,
}

impl From<Scores> for Guarded {
    fn from(scores: Scores) -> Self {
        Self { scores, safer: None }
    }
}

impl Guarded {
    pub fn minus(&self, other: &Self) -> Self {
        let [ours, theirs] = [self, other].map(|one| one.safer.as_ref().unwrap_or(&one.scores));
        let safer = (self.safer.is_some() || other.safer.is_some()).then(|| ours.minus(theirs));
        Self { scores: self.scores.minus(&other.scores), safer }
    }

    pub fn interval(&self, z: f64) -> Option<[f64; 2]> {
        let own = self.scores.interval(z)?;
        let [low, high] = self.safer.as_ref().map_or(Some(own), |safer| safer.interval(z))?;
        Some([low.min(own[0]), high.max(own[1])])
    }
}

/// How many equally weighted units some weights, one for each episode, are worth.
pub fn effective_units(prepared: &PreparedLog, weights: impl Iterator<Item = f64>) -> f64 {
    effective_count(prepared.sum_by_unit(weights))
}

/// The point of Student's distribution that matches the normal's `z`, by Fisher's expansion. statrs gives other bits
/// in Python than in WebAssembly, since NumPy's binding switches it to the platform's `ln`.
fn student(z: f64, freedom: f64) -> f64 {
    let square = z * z;
    let terms = [
        (square + 1.0) / 4.0,
        ((5.0 * square + 16.0) * square + 3.0) / 96.0,
        (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
    ];
    z * (1.0 + terms.iter().rfold(0.0, |later, term| (term + later) / freedom))
}

#[test]
fn the_widening_follows_students_table() {
    for (freedom, point) in [(4.0, 2.776), (9.0, 2.262), (30.0, 2.042), (120.0, 1.980)] {
        assert!((student(1.959964, freedom) - point).abs() < 0.01);
    }
}

#[test]
fn a_few_far_units_widen_an_interval_on_their_own_side() {
    let scores = |far: f64| {
        let normal = (0..300).map(|rank| normal::quantile((f64::from(rank) + 0.5) / 300.0));
        Scores::new(0.0, normal.chain([far, far / 2.0]).collect(), 302.0)
    };
    let growth = |far| {
        let [plain, own] =
            [scores(far), scores(far).with_own_extremes()].map(|one| one.interval(1.96).unwrap());
        [own[0] / plain[0], own[1] / plain[1]]
    };
    assert!(growth(0.0).iter().all(|&ratio| ratio < 1.01), "{:?}", growth(0.0));
    assert!(growth(-10.0)[0] > 1.3 && growth(-10.0)[1] < 1.01, "{:?}", growth(-10.0));
}
