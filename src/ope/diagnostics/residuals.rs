//! Tests an estimator's assumption against the log.
//!
//! If a key holds all that matters, then among the rows of one (key, action) cell nothing else predicts the next rewards.
//! Two things are tried: how much the older actions resemble the target's, which is what would bias the estimate, and the
//! step, since steps are pooled.

use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use rustc_hash::FxHashMap;

/// The share of the older actions' trace that survives a step.
const KEEP: f64 = 0.8;
/// A larger ratio would let one row decide.
const LARGEST_RATIO: f64 = 5.0;
/// Rows this near each other in an episode are not taken as independent.
const BLOCK: usize = 40;
const STANDARD_ERRORS: f64 = 2.5;

/// What predicts rewards, although the assumption says that it shouldn't.
#[derive(Clone, Copy, PartialEq)]
pub enum Predictor {
    OlderActions,
    Step,
}

/// Without keys, all rows form one cell and the step is not tried. Actions count as older after `lag` steps.
pub fn markov_test(input: &EvaluationInput, keys: Option<&AbstractStates>, lag: usize) -> Option<Predictor> {
    let mut cells: FxHashMap<(u32, u32), u32> = FxHashMap::default();
    let (mut sums, mut place_of_row) = (Vec::<[f64; 4]>::new(), vec![0; input.log.rows()]);
    let cell = |row: usize| keys.map_or((0, 0), |keys| (keys.of_row[row], input.action(row)));
    each_row(input, lag, &mut |row, _, terms| {
        place_of_row[row] = *cells.entry(cell(row)).or_insert(sums.len() as u32);
        let index = place_of_row[row] as usize;
        sums.resize(sums.len().max(index + 1), [0.0; 4]);
        sums[index].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    });
    let (mut block, mut totals, mut squares, mut scale) = ([0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2]);
    each_row(input, lag, &mut |row, step, terms| {
        let sums = sums[place_of_row[row] as usize];
        let centered = |term: usize| terms[term] - sums[term] / sums[0];
        for tried in 0..2 {
            if step % BLOCK == 0 {
                squares[tried] += block[tried] * block[tried];
                block[tried] = 0.0;
            }
            let product = centered(1) * centered(2 + tried);
            block[tried] += product;
            totals[tried] += product;
            scale[tried] += (terms[1] * terms[2 + tried]).abs();
        }
    });
    let predicts = |tried: usize| {
        let error = (squares[tried] + block[tried] * block[tried]).sqrt();
        totals[tried].abs() > STANDARD_ERRORS * error + 1e-9 * scale[tried]
    };
    let step = (keys.is_some() && predicts(1)).then_some(Predictor::Step);
    predicts(0).then_some(Predictor::OlderActions).or(step)
}

/// Visits each row whose next two rewards are known, with its step and [1, those rewards, the trace, the step].
fn each_row(input: &EvaluationInput, lag: usize, visit: &mut dyn FnMut(usize, usize, [f64; 4])) {
    let (log, ratios) = (input.log, input.ratios().ok());
    let uniform = input.names.actions.len() as f64;
    let likeness = |row| ratios.map_or_else(|| uniform * input.probability(row), |ratios| ratios.at(row));
    for (rows, &terminated) in log.spans().zip(&log.terminated) {
        let mut trace = 0.0;
        for (step, row) in (rows.start..rows.end - usize::from(!terminated)).enumerate() {
            if step >= lag {
                trace = KEEP * trace + likeness(row - lag).min(LARGEST_RATIO) - 1.0;
            }
            let next = if row + 1 < rows.end { log.reward[row + 1] } else { 0.0 };
            visit(row, step, [1.0, log.reward[row] + next, trace, step as f64]);
        }
    }
}
