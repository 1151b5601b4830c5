//! A policy that is the caller's own code, such as a neural network. It is asked about many histories at once.

use super::compiled::{CompiledPolicy, Domain, Memory, View};
use super::slope::steepest_slope;
use crate::error::{Error, Result};
use crate::model::Entry;
use crate::numeric::words::number;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// The most rows in a batch, and the most numbers.
const MOST_ROWS: usize = 4096;
const MOST_NUMBERS: usize = 1 << 22;
/// Sums in single precision miss 1 by less than the first. One that misses by less than the second is left as it is.
const TOLERANCE: [f64; 2] = [1e-4, 1e-12];
/// An error shows this many numbers of a row.
const SHOWN: usize = 12;

/// What a [`PolicyFunction`] is shown of each history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyInput {
    /// A row is a belief: the probability of each state.
    Beliefs,
    /// A row is the indices of the first observation, the first action, and so on up to the latest observation. The rows
    /// of one batch are equally long. A model that emits nothing at first starts with one more than its last index.
    Histories,
}

/// A policy as code. It must give the same answer whenever it is given the same row.
///
/// ```
/// use beliefcover::policies::{PolicyFunction, PolicyInput};
/// use beliefcover::{Policy, PresetRequest, Progress, ValueRequest, preset, value};
///
/// struct Listen;
/// impl PolicyFunction for Listen {
///     fn input(&self) -> PolicyInput {
///         PolicyInput::Beliefs
///     }
///     fn probabilities(&self, rows: &[f64], width: usize) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
///         Ok(rows.chunks(width).flat_map(|_| [1.0, 0.0, 0.0]).collect())
///     }
/// }
///
/// let (tiger, request) = (preset(&PresetRequest::Tiger {})?, ValueRequest::new(Policy::function(Listen), Some(1)));
/// assert_eq!(value(&tiger.model, &request, Progress::none())?.to_f64(), -1.0);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub trait PolicyFunction: Send + Sync {
    /// What the rows are.
    fn input(&self) -> PolicyInput;

    /// For each row of `width` numbers, the probability of each action, row after row. An error ends the call.
    fn probabilities(&self, rows: &[f64], width: usize) -> Answer;
}

type Answer = std::result::Result<Vec<f64>, Box<dyn std::error::Error>>;

/// A shared [`PolicyFunction`]. Make one with [`Policy::function`](crate::Policy::function).
#[derive(Clone, Default)]
pub struct Function(pub(super) Option<Arc<dyn PolicyFunction>>);

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Function")
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().zip(other.0.as_ref()).is_some_and(|(one, other)| Arc::ptr_eq(one, other))
    }
}

/// The first failure of any function in a call.
type Failure = Rc<OnceCell<Error>>;

thread_local! {
    static FAILURE: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// Runs a call that may use functions. Acting can't fail, so a function that fails is no longer called, and its error
/// replaces the result here. A function compiles only in such a call, so no failure is lost.
pub fn with_functions<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    let failure = Failure::default();
    let outer = FAILURE.replace(Some(failure.clone()));
    let result = call();
    FAILURE.set(outer);
    failure.get().cloned().map_or(result, Err)
}

/// Answers that were asked for ahead, in the order in which they will be needed.
#[derive(Default)]
struct Prepared {
    /// The beliefs or the histories, end to end, with where each ends.
    entries: Vec<Entry>,
    symbols: Vec<u32>,
    ends: Vec<[usize; 2]>,
    probabilities: Vec<f64>,
    next: usize,
}

impl Prepared {
    fn row(&self, index: usize) -> (&[Entry], &[u32]) {
        let (from, to) = (index.checked_sub(1).map_or([0; 2], |before| self.ends[before]), self.ends[index]);
        (&self.entries[from[0]..to[0]], &self.symbols[from[1]..to[1]])
    }
}

pub struct CompiledFunction {
    function: Arc<dyn PolicyFunction>,
    input: PolicyInput,
    states: usize,
    actions: usize,
    failure: Failure,
    prepared: RefCell<Prepared>,
    slope: OnceCell<f64>,
    work: Cell<usize>,
}

impl CompiledFunction {
    pub fn new(function: &Function, domain: Domain) -> Result<Self> {
        let (function, failure) =
            function.0.clone().zip(FAILURE.with_borrow(Clone::clone)).ok_or_else(|| {
                Error::policy(
                    "A function can't be used here, nor written to a file. Give a policy that is data.",
                )
            })?;
        let states = match function.input() {
            PolicyInput::Beliefs => domain.require_model("This function")?.states().len(),
            PolicyInput::Histories => 0,
        };
        let (input, actions, (prepared, slope, work)) =
            (function.input(), domain.actions.len(), Default::default());
        Ok(Self { function, input, states, actions, failure, prepared, slope, work })
    }

    fn ask_about(&self, views: &mut dyn Iterator<Item = View>, all: &mut Prepared) {
        all.entries.clear();
        all.symbols.clear();
        all.ends.clear();
        all.probabilities.clear();
        all.next = 0;
        for view in views {
            match self.input {
                PolicyInput::Beliefs => all.entries.extend_from_slice(view.belief),
                PolicyInput::Histories => all.symbols.extend_from_slice(view.window.symbols()),
            }
            all.ends.push([all.entries.len(), all.symbols.len()]);
        }
        // Histories of one length go together, wherever they stand.
        let mut by_length: Vec<Vec<usize>> = Vec::new();
        for row in 0..all.ends.len() {
            let length = all.row(row).1.len();
            by_length.resize_with(by_length.len().max(length + 1), Vec::new);
            by_length[length].push(row);
        }
        all.probabilities.resize(all.ends.len() * self.actions, 0.0);
        let mut rows = Vec::new();
        for (length, alike) in by_length.iter().enumerate() {
            let width = self.states + length;
            for batch in alike.chunks(batch_of(width)) {
                rows.clear();
                rows.resize(batch.len() * width, 0.0);
                for (&row, out) in batch.iter().zip(rows.chunks_exact_mut(width)) {
                    let (belief, history) = all.row(row);
                    belief.iter().for_each(|&(state, mass)| out[state as usize] = mass);
                    out.iter_mut().zip(history).for_each(|(out, &symbol)| *out = symbol.into());
                }
                for (&row, answer) in batch.iter().zip(self.ask(&rows, width).chunks_exact(self.actions)) {
                    all.probabilities[row * self.actions..][..self.actions].copy_from_slice(answer);
                }
            }
        }
    }

    /// Uniform once any function has failed.
    fn ask(&self, rows: &[f64], width: usize) -> Vec<f64> {
        self.work.set(self.work.get().wrapping_add(rows.len() / width * (width / 16)));
        if self.failure.get().is_none() {
            match self.checked(rows, width) {
                Ok(probabilities) => return probabilities,
                Err(fault) => _ = self.failure.set(Error::policy(format!("The policy's function {fault}"))),
            }
        }
        vec![1.0 / self.actions as f64; rows.len() / width * self.actions]
    }

    fn checked(&self, rows: &[f64], width: usize) -> std::result::Result<Vec<f64>, String> {
        let (count, actions) = (rows.len() / width, self.actions);
        let mut all = self.function.probabilities(rows, width).map_err(|error| format!("failed: {error}"))?;
        if all.len() != count * actions {
            return Err(format!(
                "returned {} numbers for {count} rows. Return {count} rows of {actions}: a probability for each action.",
                all.len()
            ));
        }
        for (index, row) in all.chunks_exact_mut(actions).enumerate() {
            let sum: f64 = row.iter().sum();
            if !(row.iter().all(|&p| p >= 0.0) && (sum - 1.0).abs() <= TOLERANCE[0]) {
                let what = if self.input == PolicyInput::Beliefs { "belief" } else { "history" };
                return Err(format!(
                    "returned {} in row {} (index {index}) of its batch, for the {what} {}. Return probabilities, which are at least 0 and sum to 1.",
                    listed(row),
                    index + 1,
                    listed(&rows[index * width..][..width])
                ));
            }
            if (sum - 1.0).abs() > TOLERANCE[1] {
                row.iter_mut().for_each(|p| *p /= sum);
            }
        }
        Ok(all)
    }
}

/// How many rows of this width make a batch.
fn batch_of(width: usize) -> usize {
    (MOST_NUMBERS / width.max(1)).clamp(1, MOST_ROWS)
}

fn listed(numbers: &[f64]) -> String {
    let shown = |&x: &f64| if x.fract() == 0.0 || !x.is_finite() { x.to_string() } else { number(x) };
    let shown: Vec<String> = numbers.iter().take(SHOWN).map(shown).collect();
    format!("[{}{}]", shown.join(", "), if numbers.len() > SHOWN { ", …" } else { "" })
}

impl CompiledPolicy for CompiledFunction {
    fn memory_needed(&self) -> Memory {
        if self.input == PolicyInput::Beliefs { Memory::BELIEF } else { Memory::HISTORY }
    }

    fn batch(&self) -> usize {
        batch_of(self.states)
    }

    fn prepare(&self, views: &mut dyn Iterator<Item = View>) {
        self.ask_about(views, &mut self.prepared.borrow_mut());
    }

    fn act(&self, view: View, out: &mut [f64]) {
        let mut prepared = self.prepared.borrow_mut();
        let next = prepared.next;
        // Comparing the empty half too would double the time of a simulation.
        let is_next = next < prepared.ends.len()
            && match self.input {
                PolicyInput::Beliefs => prepared.row(next).0 == view.belief,
                PolicyInput::Histories => prepared.row(next).1 == view.window.symbols(),
            };
        if is_next {
            prepared.next += 1;
            return out.copy_from_slice(&prepared.probabilities[next * self.actions..][..self.actions]);
        }
        let mut alone = Prepared::default();
        self.ask_about(&mut std::iter::once(view), &mut alone);
        out.copy_from_slice(&alone.probabilities);
    }

    fn measured_slope(&self) -> Option<f64> {
        let measure = || steepest_slope(self.states, self.actions, &|rows| self.ask(rows, self.states));
        (self.input == PolicyInput::Beliefs).then(|| *self.slope.get_or_init(measure))
    }

    fn work_per_state(&self) -> usize {
        self.actions
    }

    fn take_work(&self) -> usize {
        self.work.take()
    }
}
