//! One step of Bayes' filter on many beliefs. Those that share an action are predicted side by side.

use super::filter::Filter;
use super::names::Reference;
use super::pomdp::{Model, ROW_TOLERANCE};
use super::sparse::{Belief, Entry, SparseMatrix};
use crate::error::{Error, Result};
use crate::runtime::Progress;

/// So many sums fit in the SIMD registers.
const LANES: usize = 16;

/// One step of Bayes' filter on each row of `beliefs`, in place. Returns the probability of each row's observation.
/// Where that is 0, the row becomes zeros.
///
/// `actions` and `observations` each hold an index for every row, or one for all.
///
/// ```
/// use beliefcover::{PresetRequest, Progress, preset, update_beliefs};
///
/// let (tiger, mut beliefs) = (preset(&PresetRequest::Tiger {})?.model, [0.5, 0.5, 1.0, 0.0]);
/// assert_eq!(update_beliefs(&tiger, &mut beliefs, &[0], &[0], Progress::none())?, [0.5, 0.85]);
/// assert_eq!(beliefs[2..], [1.0, 0.0]);
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn update_beliefs(
    model: &Model,
    beliefs: &mut [f64],
    actions: &[u32],
    observations: &[u32],
    progress: Progress,
) -> Result<Vec<f64>> {
    let states = model.states().len();
    let rows = beliefs.len() / states;
    if rows * states != beliefs.len() {
        let message = format!("it has {} numbers. Give {states} for each belief.", beliefs.len());
        return Err(Error::request(message).within("beliefs"));
    }
    check_indices(actions, rows, model.actions(), "action")?;
    check_indices(observations, rows, model.observations(), "observation")?;
    let place = |row| if rows == 1 { "belief".to_owned() } else { format!("beliefs[{row}]") };
    let totals = beliefs.chunks_exact(states).enumerate();
    let totals = totals.map(|(row, belief)| checked_total(belief).map_err(|error| error.within(&place(row))));
    let probabilities = totals.collect::<Result<_>>()?;

    let mut batch = Batch { model, states, beliefs, observations, probabilities };
    let mut groups: Vec<Group> = model.actions().iter().map(|_| Group::default()).collect();
    let (mut weights, mut predicted) = (Vec::new(), Vec::new());
    for row in 0..rows {
        let action = actions[row.min(actions.len() - 1)];
        let Group { waiting, incoming } = &mut groups[action as usize];
        waiting.push(row);
        if waiting.len() == LANES {
            progress.report(row as f64 / rows as f64)?;
            let incoming = incoming.get_or_insert_with(|| Incoming::new(model.transition(action)));
            incoming.predict(waiting.iter().map(|&row| batch.row_of(row)), &mut weights, &mut predicted);
            for (lane, row) in waiting.drain(..).enumerate() {
                batch.correct(row, action, predicted.iter().map(|masses| masses[lane]));
            }
        }
    }
    let (mut filter, mut before, mut after) = (Filter::new(model), Belief::new(), Belief::new());
    for (action, group) in (0..).zip(groups) {
        for row in group.waiting {
            before.clear();
            before.extend((0..).zip(batch.row_of(row).iter().copied()).filter(|entry| entry.1 != 0.0));
            filter.predict(&before, action, &mut after);
            let mut entries = after.iter().peekable();
            let mass = |state| entries.next_if(|entry| entry.0 == state).map_or(0.0, |entry| entry.1);
            batch.correct(row, action, (0..states as u32).map(mass));
        }
    }
    Ok(batch.probabilities)
}

/// The sum of a user's belief, which must be a distribution.
pub(super) fn checked_total(belief: &[f64]) -> Result<f64> {
    let mut total = 0.0;
    for p in belief {
        if !(0.0..=1.0 + ROW_TOLERANCE).contains(p) {
            return Err(Error::request(format!("{p} is not a probability. Give numbers from 0 to 1.")));
        }
        total += p;
    }
    if (total - 1.0).abs() > ROW_TOLERANCE {
        return Err(Error::request(format!("the probabilities sum to {total:.6}. Make them sum to 1.")));
    }
    Ok(total)
}

fn check_indices(indices: &[u32], rows: usize, names: &[String], what: &str) -> Result<()> {
    if indices.len() != 1 && indices.len() != rows {
        let count = indices.len();
        return Err(Error::request(format!(
            "{what} has {count} items. Give one, or one for each of {rows} beliefs."
        )));
    }
    indices.iter().max().map_or(Ok(()), |&largest| Reference::Index(largest).resolve(names, what).map(drop))
}

struct Batch<'a> {
    model: &'a Model,
    states: usize,
    beliefs: &'a mut [f64],
    observations: &'a [u32],
    /// Until a row is updated, this holds its sum.
    probabilities: Vec<f64>,
}

impl Batch<'_> {
    fn row_of(&self, row: usize) -> &[f64] {
        &self.beliefs[row * self.states..][..self.states]
    }

    /// Replaces a row with its posterior, given its prediction.
    #[inline]
    fn correct(&mut self, row: usize, action: u32, predicted: impl Iterator<Item = f64>) {
        let observation = self.observations[row.min(self.observations.len() - 1)];
        let belief = &mut self.beliefs[row * self.states..][..self.states];
        let mut total = 0.0;
        let mut write = |cell: &mut f64, joint: f64| (*cell, total) = (joint, total + joint);
        if let Some(table) = self.model.likelihoods() {
            let cells = belief.iter_mut().zip(predicted).zip(table.get(action, observation));
            cells.for_each(|((cell, mass), likelihood)| write(cell, mass * likelihood));
        } else {
            let emission = self.model.emission(action);
            for (state, (cell, mass)) in belief.iter_mut().zip(predicted).enumerate() {
                write(cell, if mass > 0.0 { mass * emission.get(state, observation) } else { 0.0 });
            }
        }
        if total > 0.0 {
            belief.iter_mut().for_each(|cell| *cell /= total);
        }
        self.probabilities[row] = total / self.probabilities[row];
    }
}

/// The rows that take one action.
#[derive(Default)]
struct Group {
    waiting: Vec<usize>,
    incoming: Option<Incoming>,
}

/// An action's transitions by next state. It sums in the order that [`Filter`] does, so a row's bits don't depend on its batch.
struct Incoming {
    /// For each state, the first of those that share its transitions.
    leaders: Vec<u32>,
    sources: Vec<Vec<Entry>>,
}

impl Incoming {
    fn new(transition: &SparseMatrix) -> Self {
        let (mut leaders, mut sources) = (Vec::new(), vec![Vec::new(); transition.rows()]);
        for (state, row) in (0..).zip(transition.iter()) {
            let leader = leaders.last().copied().filter(|&leader| transition.shares_row(leader, state));
            if leader.is_none() {
                row.iter().for_each(|&(next, p)| sources[next as usize].push((state, p)));
            }
            leaders.push(leader.unwrap_or(state));
        }
        Self { leaders, sources }
    }

    fn predict<'b>(
        &self,
        beliefs: impl Iterator<Item = &'b [f64]>,
        weights: &mut Vec<[f64; LANES]>,
        predicted: &mut Vec<[f64; LANES]>,
    ) {
        weights.clear();
        weights.resize(self.leaders.len(), [0.0; LANES]);
        for (lane, belief) in (0..LANES).zip(beliefs) {
            self.leaders
                .iter()
                .zip(belief)
                .for_each(|(&leader, mass)| weights[leader as usize][lane] += mass);
        }
        predicted.clear();
        predicted.extend(self.sources.iter().map(|sources| {
            let mut sums = [0.0; LANES];
            for &(state, p) in sources {
                sums.iter_mut().zip(&weights[state as usize]).for_each(|(sum, weight)| *sum += weight * p);
            }
            sums
        }));
    }
}
