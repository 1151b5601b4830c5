//! Memory-based future-dependent value functions (Uehara et al.; Section 5.2 of the paper).
//!
//! This is the min-max problem with linear classes, in closed form. V_h(z, f) = c(z, o) + δ(z, f), where z is the memory
//! before o_h and f the future from o_h. c is importance-weighted FQE, and δ, which is shrunk towards 0, makes the residual
//! μ·(r + γV_{h+1}) − V_h vanish given each instrument g, a longer stretch of the past.

mod numeric;
mod segments;
mod shrinkage;
mod stage;

use super::fqe::Fqe;
use super::method::{EstimatorDetails, Method, check_work, moments};
use super::rows::Rows;
use crate::abstraction::{Abstraction, window_length};
use crate::error::{Result, in_range};
use crate::limits::MOMENTS;
use crate::ope::input::{AbstractStates, EvaluationInput, Target};
use crate::quantity::Quantity;
use crate::runtime::Progress;
use numeric::{NumericFdvf, Spans};
use segments::{Segments, Shape};
use shrinkage::{Backups, least_stable};
use stage::{Stage, Symbols, Values};

/// An automatic window has no more (window, action) pairs than this. Each becomes many equations, solved for every group of the jackknife.
const AUTOMATIC_PAIRS: usize = 2_000;
const NUMERIC_FUTURE: u32 = 3;
/// The most that `future` and `reach` may be.
const FURTHEST: f64 = 20.0;

/// The settings of FDVF.
#[apply(data!)]
#[derive(Default)]
#[serde(deny_unknown_fields)]
pub struct FdvfOptions {
    /// The memory T, in observations. The default is chosen from the data, or for numbers is a fading summary of the past.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u32>,
    /// Whether the target itself is cut to the window, as in Theorem 10. The default is false: the full ratio.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub truncated: Option<bool>,
    /// The observations in a future, M. More than 1 needs a behaviour policy that fits in the window. The default is 1,
    /// or for numbers a quarter of the horizon, up to 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub future: Option<u32>,
    /// The steps by which the instrument reaches further back than the memory. The default is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<u32>,
    /// The shrinkage λ towards importance-weighted FQE, in rows of data. The default is 10, or more if the backups diverge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrinkage: Option<f64>,
    /// Whether all steps share their transitions, as in a stationary system. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pooled: Option<bool>,
}

impl FdvfOptions {
    pub(super) fn method<'r>(&self, input: &'r EvaluationInput<'r>) -> Result<Box<dyn Method + 'r>> {
        if !self.reads_numbers(input) {
            return Ok(Box::new(Fdvf::new(input, self)?));
        }
        let future =
            steps("future", self.future.or(Some(NUMERIC_FUTURE.min(input.horizon as u32 / 4).max(1))), 1.0)?;
        let spans = Spans {
            window: self.window.map(|length| steps("window", Some(length), 1.0)).transpose()?,
            reach: steps("reach", self.reach, 0.0)?,
            future: future.min(input.horizon - 1),
        };
        Ok(Box::new(NumericFdvf::new(input, spans, self.given_shrinkage()?)?))
    }

    /// Covariates, and numbers that were binned unless a window of those bins is asked for. Only symbols can be cut to a
    /// window, or solved step by step.
    fn reads_numbers(&self, input: &EvaluationInput) -> bool {
        let has_numbers = !input.log.covariates.is_empty() || (input.log.binned && self.window.is_none());
        has_numbers && input.horizon > 1 && self.truncated != Some(true) && self.pooled != Some(false)
    }

    fn given_shrinkage(&self) -> Result<Option<f64>> {
        self.shrinkage.map(|given| in_range("shrinkage", given, 0.0, 1e12)).transpose()
    }
}

fn steps(name: &str, steps: Option<u32>, least: f64) -> Result<usize> {
    Ok(in_range(name, steps.unwrap_or(1).into(), least, FURTHEST)? as usize)
}

/// Each distinct segment of an episode has three moments: its number, Σμ and Σμr.
struct Fdvf<'r> {
    input: &'r EvaluationInput<'r>,
    /// The target as Theorem 10 truncates it, in place of the input's own.
    truncated: Option<Target<'r>>,
    /// None to raise the shrinkage as far as needed.
    shrinkage: Option<f64>,
    segment_of_row: Vec<u32>,
    segments: Segments,
    /// From the last step backwards. The final one serves all earlier steps too.
    stages: Vec<Stage>,
    symbols: Symbols,
    details: EstimatorDetails,
}

impl<'r> Fdvf<'r> {
    fn new(input: &'r EvaluationInput<'r>, options: &FdvfOptions) -> Result<Self> {
        let (horizon, shrinkage) = (input.horizon, options.given_shrinkage()?);
        let states = match options.window {
            Some(length) => AbstractStates::new(input, Some(&Abstraction::Window { length }))?,
            None => AbstractStates::window_within(input, AUTOMATIC_PAIRS)?,
        };
        let Abstraction::Window { length } = states.abstraction else {
            unreachable!("a window was asked for")
        };
        let shape = Shape {
            window: window_length(length)?.min(horizon),
            reach: steps("reach", options.reach, 0.0)?,
            future: steps("future", options.future, 1.0)?,
            pooled: options.pooled.unwrap_or(true),
        };
        let truncated = options.truncated.unwrap_or(false).then(|| {
            Target::new(input, &input.target_names, &input.policy.lifted(states.abstraction.clone()))
        });
        let (truncated, details) = (truncated.transpose()?, support(input, states)?);
        let (segments, segment_of_row) = Segments::new(input, shape)?;
        let mut symbols = Symbols::default();
        // Futures are shorter within M steps of the end, so each of those steps needs its own equations.
        let distinct = if shape.pooled { horizon.min(shape.future + 1) } else { horizon };
        let mut size = 0;
        let stages = (0..distinct)
            .map(|later| {
                let stage = Stage::new(&segments, horizon - 1 - later, later, &mut symbols);
                size = MOMENTS.check(size as u64 + stage.size())?;
                Ok(stage)
            })
            .collect::<Result<_>>()?;
        Ok(Self { input, truncated, shrinkage, segment_of_row, segments, stages, symbols, details })
    }

    /// The estimate; none if the backups diverge and `checked` is set. `visit` is shown V at each step, from the last.
    fn back_up(
        &self,
        moments: &[[f64; 3]],
        shrinkage: f64,
        checked: bool,
        visit: &mut dyn FnMut(&Values),
    ) -> Option<f64> {
        let input = self.input;
        let (mut values, mut later) = (Values::new(&self.symbols), Values::new(&self.symbols));
        let mut backups = Backups::new(input, checked);
        for (index, stage) in self.stages.iter().enumerate() {
            let factors = stage.factor(moments, shrinkage);
            let steps = if index + 1 == self.stages.len() { input.horizon - index } else { 1 };
            for _ in 0..steps {
                stage.back_up(moments, &factors, input.discount, &later, &mut values);
                std::mem::swap(&mut values, &mut later);
                visit(&later);
                // Without pooling this is NaN until the first step, and so divergence is not checked.
                backups.record(stage.mean_at_start(moments, &later))?;
            }
        }
        Some(backups.estimate)
    }
}

/// FDVF is shrunk towards FQE on the same windows, and needs data wherever that does.
fn support(input: &EvaluationInput, states: AbstractStates) -> Result<EstimatorDetails> {
    if !input.target.is_complete() {
        return Ok(EstimatorDetails::of_states(&states, input));
    }
    let fqe = Fqe::new(input, states)?;
    check_work(&fqe)?;
    Ok(fqe.support(&moments(&fqe, input, Progress::none())?))
}

impl Method for Fdvf<'_> {
    fn size(&self) -> usize {
        3 * self.segments.len()
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        let (input, (moments, _)) = (self.input, moments.as_chunks_mut::<3>());
        let target = self.truncated.as_ref().unwrap_or(&input.target);
        for row in input.rows(episode) {
            let count = count * input.transition_weight(row);
            let ratio = count * (target.probability(row, input.action(row)) / input.propensities[row]);
            let sums = &mut moments[self.segment_of_row[row] as usize];
            *sums = [sums[0] + count, sums[1] + ratio, sums[2] + ratio * input.log.reward[row]];
        }
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        let (moments, _) = moments.as_chunks::<3>();
        if !moments.iter().any(|sums| sums[1] > 0.0) {
            return None;
        }
        let (shrinkage, estimate) = least_stable(self.shrinkage, |shrinkage, checked| {
            self.back_up(moments, shrinkage, checked, &mut |_| {})
        })?;
        *details = EstimatorDetails { shrinkage: Some(shrinkage), ..self.details.clone() };
        details.clip(estimate, self.input.value_range(false))
    }

    fn rows(&self, moments: &[f64]) -> Option<Rows> {
        let (input, mut details) = (self.input, EstimatorDetails::default());
        self.explain(moments, &mut details)?;
        let (mut fitted, mut of_segment) = (vec![0.0; input.log.rows()], vec![0.0; self.segments.len()]);
        let mut step = input.horizon;
        self.back_up(moments.as_chunks().0, details.shrinkage?, false, &mut |values| {
            step -= 1;
            let observations = self.segments.shape.future.min(input.horizon - step);
            for (number, segment) in self.segments.at_step(step) {
                of_segment[number as usize] = values.of(&self.symbols, segment, observations);
            }
            for row in input.log.spans().filter_map(|mut rows| rows.nth(step)) {
                fitted[row] = of_segment[self.segment_of_row[row] as usize];
            }
        })?;
        Some(Rows { fitted_v: Some(fitted), ..Rows::new(input, None, None) })
    }

    fn work(&self) -> f64 {
        let repeats = (self.input.horizon - self.stages.len()) as f64;
        let once: f64 = self.stages.iter().map(Stage::work).sum();
        once + repeats * self.stages.last().map_or(0.0, |stage| 8.0 * stage.size() as f64)
    }
}
