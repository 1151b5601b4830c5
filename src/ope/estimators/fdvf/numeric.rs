//! FDVF on numbers. V is linear in features of the row, its past and the next few rows, and the instruments are features
//! of the past alone.
//!
//! As with symbols, V = c + δ. With x the row and its past, v those and the future, g the instruments and y = r + γV′:
//! c is the regression of y on x, weighted by μ, and δ solves (NᵀD⁻¹N + λ·mean(vvᵀ)) δ = NᵀD⁻¹ Σ g μ(y − c), where
//! N = Σ gvᵀ and D = Σ ggᵀ. All steps share these sums, so each backup is one product with the same matrix.

use super::shrinkage::{Backups, least_stable};
use crate::error::Result;
use crate::learning::features::{Feature, of_categories, standardized};
use crate::numeric::pairs;
use crate::numeric::vector::{add_outer, add_scaled, dot};
use crate::ope::estimators::method::{EstimatorDetails, Method};
use crate::ope::estimators::rows::Rows;
use crate::ope::input::EvaluationInput;
use crate::ope::nuisance::{ACTIONS_REMEMBERED, Summary};
use crate::quantity::Quantity;
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// The most features of a row that are used, the most whose past and future are, and the most that are multiplied together.
const MOST_FEATURES: [usize; 3] = [40, 6, 4];
/// A number's function may bend at these many standard deviations from its mean, and its products level off at the last.
const KNOTS: [f32; 3] = [-0.8, 0.0, 0.8];
const LEVEL: f32 = 2.5;
/// In rows. It keeps repeated features solvable.
const RIDGE: f64 = 0.1;

/// A feature, read this many rows later. It is 0 outside the episode.
#[derive(Clone, Copy)]
struct Term {
    feature: usize,
    later: isize,
}

#[derive(Default)]
struct Features(Vec<Feature>);

impl Features {
    fn add(&mut self, features: impl IntoIterator<Item = Feature>) -> Range<usize> {
        let first = self.0.len();
        self.0.extend(features);
        first..self.0.len()
    }

    fn write(&self, terms: &[Term], row: usize, episode: &Range<usize>, out: &mut [f64]) {
        for (out, term) in out.iter_mut().zip(terms) {
            let at = row.wrapping_add_signed(term.later);
            let is_inside = episode.contains(&at) && episode.contains(&row);
            *out = if is_inside { self.0[term.feature][at].into() } else { 0.0 };
        }
    }
}

fn terms(groups: &[&Range<usize>], offsets: impl IntoIterator<Item = isize>) -> Vec<Term> {
    let features = || groups.iter().flat_map(|&group| group.clone());
    offsets.into_iter().flat_map(|later| features().map(move |feature| Term { feature, later })).collect()
}

fn product(first: &Feature, second: &Feature) -> Feature {
    first.iter().zip(second).map(|(x, y)| x.clamp(-LEVEL, LEVEL) * y.clamp(-LEVEL, LEVEL)).collect()
}

/// Hinges of each number, and products of the first few.
fn curves(features: &[Feature]) -> Vec<Feature> {
    let numbers: Vec<_> = features.iter().filter(|all| all.iter().any(|&x| x != 0.0 && x != 1.0)).collect();
    let hinges =
        numbers.iter().flat_map(|all| KNOTS.map(|knot| all.iter().map(|x| (x - knot).max(0.0)).collect()));
    let pairs = pairs(numbers.len().min(MOST_FEATURES[2]));
    hinges.chain(pairs.map(|(i, j)| product(numbers[i], numbers[j]))).collect()
}

/// In rows: the memory, or none for the summary's past; how much further back the instruments reach; and the future.
pub struct Spans {
    pub window: Option<usize>,
    pub reach: usize,
    pub future: usize,
}

pub struct NumericFdvf<'r> {
    input: &'r EvaluationInput<'r>,
    shrinkage: Option<f64>,
    features: Features,
    /// The terms of v, of which the first `base` are x; and those of g.
    value: Vec<Term>,
    base: usize,
    instruments: Vec<Term>,
    future: usize,
}

impl<'r> NumericFdvf<'r> {
    pub fn new(input: &'r EvaluationInput<'r>, spans: Spans, shrinkage: Option<f64>) -> Result<Self> {
        let (log, mut all) = (input.log, Features::default());
        let Summary { row, remembered, actions, trends, .. } =
            Summary::new(log, input.has_estimated_propensities);
        let chosen = &remembered[..remembered.len().min(MOST_FEATURES[1])];
        let moving: Vec<Feature> = chosen.iter().map(|&index| row[index].clone()).collect();
        let taken = of_categories(&log.action, ACTIONS_REMEMBERED).0;
        let one = all.add([vec![1.0; log.rows()]]);
        let effects =
            all.add(taken.iter().flat_map(|action| moving.iter().map(|feature| product(action, feature))));
        let (curved, moving) = (all.add(curves(&moving)), all.add(moving));
        let others = row.into_iter().enumerate().filter(|(index, _)| !chosen.contains(index));
        let others = all.add(others.map(|other| other.1).take(MOST_FEATURES[0]));
        let (taken, reward) = (all.add(taken), all.add(standardized(&log.reward)));
        let past = actions.into_iter().chain(trends).filter(|_| spans.window.is_none());
        let past = all.add(past.take(MOST_FEATURES[0]));

        let (now, step) = ([&moving, &curved, &others, &past], [&one, &moving, &taken, &reward]);
        let memory = spans.window.map_or(0, |window| window as isize - 1);
        let (future, furthest) = (spans.future as isize, memory + 1 + spans.reach as isize);
        let base = [terms(&[&one], [0]), terms(&now, [0]), terms(&step, -memory..0)].concat();
        let ahead = [terms(&[&taken, &reward], 0..future - 1), terms(&[&one, &moving], 1..future)].concat();
        // A feature that never changes is known before the first row too, so it instruments itself.
        let is_fixed = |term: &Term| {
            log.spans().all(|rows| all.0[term.feature][rows].windows(2).all(|two| two[0] == two[1]))
        };
        let (fixed, changing): (Vec<_>, Vec<_>) = terms(&[&others], [0]).into_iter().partition(is_fixed);
        let changing = changing.into_iter().map(|term| Term { later: -1, ..term }).collect();
        let latest = terms(&[&curved, &past, &effects], [-1]);
        let instruments = [terms(&[&one], [0]), fixed, changing, latest, terms(&step, -furthest..0)].concat();
        let (value, base) = ([&base[..], &ahead].concat(), base.len());
        Ok(Self { input, shrinkage, features: all, value, base, instruments, future: spans.future })
    }

    /// The widths of x, v and g.
    fn widths(&self) -> [usize; 3] {
        [self.base, self.value.len(), self.instruments.len()]
    }

    /// The moments are Σμ (g, x)(x, v′, r)ᵀ, then Σ (g, v)(g, v)ᵀ, then Σv over first rows.
    fn sizes(&self) -> [usize; 3] {
        let [x, v, g] = self.widths();
        [(g + x) * (x + v + 1), (g + v) * (g + v), v]
    }

    /// How much a row counts, if it needs to see this many more. Whether the horizon hides them goes by the step alone:
    /// keeping those episodes that ended in time would select on the outcome.
    fn weight(&self, episode: usize, row: usize, ahead: usize) -> f64 {
        let (input, rows) = (self.input, self.input.rows(episode));
        if row - rows.start + ahead >= input.horizon
            || (row + ahead >= rows.end && !input.log.terminated[episode])
        {
            return 0.0;
        }
        (row..rows.end.min(row + ahead)).map(|row| input.censoring_weight(row)).product()
    }

    /// The shrinkage, and the fit that it gives.
    fn fit(&self, moments: &[f64]) -> Option<(f64, Fit)> {
        let (input, [x, v, g], [first, second, _]) = (self.input, self.widths(), self.sizes());
        let weighted = DMatrix::from_row_slice(g + x, x + v + 1, &moments[..first]);
        let plain = DMatrix::from_row_slice(g + v, g + v, &moments[first..first + second]);
        let start = DVector::from_column_slice(&moments[first + second..]) / moments[first + second];
        if !(weighted[(g, 0)] > 0.0 && start[0].is_finite()) {
            return None;
        }
        // Each of these maps (γθ′, 1), where θ′ are the weights of V′, to some weights or sums.
        let base = ridged(weighted.view((g, 0), (x, x)).into())
            .cholesky()?
            .solve(&weighted.view((g, x), (x, v + 1)));
        let residuals = weighted.view((0, x), (g, v + 1)) - weighted.view((0, 0), (g, x)) * &base;
        let crossed = plain.view((0, g), (g, v));
        let projection = ridged(plain.view((0, 0), (g, g)).into()).cholesky()?.solve(&crossed).transpose();
        let (normal, right, rows) = (&projection * crossed, &projection * residuals, plain[(0, 0)]);
        let spread = ridged(plain.view((g, g), (v, v)).into()) / rows;
        least_stable(self.shrinkage, |shrinkage, checked| {
            let mut backup = (&normal + &spread * shrinkage.max(1e-6)).cholesky()?.solve(&right);
            let mut top = backup.rows_mut(0, x);
            top += &base;
            let (mut backups, mut weights) = (Backups::new(input, checked), vec![DVector::zeros(v)]);
            for later in 0..input.horizon {
                weights.push(backup.columns(0, v) * &weights[later] * input.discount + backup.column(v));
                backups.record(start.dot(&weights[later + 1]))?;
            }
            Some(Fit { estimate: backups.estimate, weights })
        })
    }
}

struct Fit {
    estimate: f64,
    /// The weights of V, by the number of steps left.
    weights: Vec<DVector<f64>>,
}

fn ridged(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let ridge = DVector::from_fn(matrix.nrows(), |index, _| if index == 0 { 1e-9 } else { RIDGE });
    matrix + DMatrix::from_diagonal(&ridge)
}

impl Method for NumericFdvf<'_> {
    fn size(&self) -> usize {
        self.sizes().iter().sum()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let (input, [x, v, g], [first, second, _]) = (self.input, self.widths(), self.sizes());
        let (weighted, rest) = moments.split_at_mut(first);
        let (plain, starts) = rest.split_at_mut(second);
        let (rows, mut here, mut onward) = (input.rows(episode), vec![0.0; g + v], vec![0.0; x + v + 1]);
        self.features.write(&self.value, rows.start, &rows, &mut onward[x..]);
        add_scaled(starts, count * self.weight(episode, rows.start, self.future - 1), &onward[x..x + v]);
        for row in rows.clone() {
            self.features.write(&self.instruments, row, &rows, &mut here);
            here[g..].copy_from_slice(&onward[x..x + v]);
            onward[..x].copy_from_slice(&here[g..g + x]);
            self.features.write(&self.value, row + 1, &rows, &mut onward[x..]);
            onward[x + v] = input.log.reward[row];
            let weight = count * self.weight(episode, row, self.future);
            if weight != 0.0 {
                add_outer(weighted, weight * input.ratio(row), &here[..g + x], &onward);
                add_outer(plain, weight, &here, &here);
            }
        }
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        let (shrinkage, fit) = self.fit(moments)?;
        let cells = Some(self.value.len());
        *details = EstimatorDetails { shrinkage: Some(shrinkage), cells, ..EstimatorDetails::default() };
        details.clip(fit.estimate, self.input.value_range(false))
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let (input, (_, fit)) = (self.input, self.fit(moments)?);
        let (mut fitted, mut features) = (Vec::new(), vec![0.0; self.value.len()]);
        for rows in input.log.spans() {
            for (row, weights) in rows.clone().zip(fit.weights.iter().rev()) {
                self.features.write(&self.value, row, &rows, &mut features);
                fitted.push(dot(&features, weights.as_slice()));
            }
        }
        Some(Rows { fitted_v: Some(fitted), ..Rows::new(input, None, None) })
    }

    fn work(&self) -> f64 {
        let [_, v, g] = self.widths().map(|width| width as f64);
        (v + g) * (v + g) * (v + g) + v * v * self.input.horizon as f64
    }
}
