//! Fitted Q evaluation on the keys of any abstraction.
//!
//! Q_h(x, a) is the cell's mean of r + γ Σ π_e(a′ | true history) Q_{h+1}(x′, a′). A cell with no data takes the mean over
//! all rows. A log has no observation after an episode's last row, so a row that was cut off counts only at the last step.

use super::method::{EstimatorDetails, Method, finite};
use crate::error::Result;
use crate::limits::MOMENTS;
use crate::ope::input::abstract_states::AbstractStates;
use crate::ope::input::evaluation_input::EvaluationInput;
use crate::quantity::Quantity;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// In place of a next key.
const TERMINATED: u32 = u32::MAX;
const CUT_OFF: u32 = u32::MAX - 1;
/// In place of a cell, for the move into an episode's first key.
const START: u32 = u32::MAX;

/// The rows that go from one cell to one key. Its moments are their number, Σr, and Σπ_e for each cell of that key.
#[derive(Clone, Copy)]
struct Link {
    cell: u32,
    next: u32,
    moments: u32,
}

pub struct Fqe<'r> {
    input: &'r EvaluationInput<'r>,
    /// The first cell of each key, and then the number of cells.
    first_cell: Vec<u32>,
    /// The action of each cell.
    actions: Vec<u32>,
    /// The starts come first.
    links: Vec<Link>,
    starts: usize,
    link_of_row: Vec<u32>,
    start_of_episode: Vec<u32>,
    /// The links and the cells of each step, or one pair for all steps.
    layers: Vec<(Range<usize>, Range<usize>)>,
    size: usize,
    pub details: EstimatorDetails,
}

/// Q at one step.
#[derive(Clone)]
pub struct Values {
    by_cell: Vec<f64>,
    /// What a cell with no data is worth.
    mean: f64,
}

impl<'r> Fqe<'r> {
    /// Steps are pooled unless the keys tell them apart.
    pub fn new(input: &'r EvaluationInput<'r>, keys: AbstractStates) -> Result<Self> {
        let cells = keys.cells(input);
        let mut first_cell = vec![0; keys.count + 1];
        cells.iter().for_each(|&((key, _), _)| first_cell[key as usize + 1] += 1);
        (0..keys.count).for_each(|key| first_cell[key + 1] += first_cell[key]);
        let mut fqe = Self {
            input,
            first_cell,
            actions: cells.into_iter().map(|((_, action), _)| action).collect(),
            links: Vec::new(),
            starts: 0,
            link_of_row: vec![0; input.log.rows()],
            start_of_episode: Vec::new(),
            layers: Vec::new(),
            size: 0,
            details: keys.details(input),
        };
        let mut known = FxHashMap::default();
        for rows in input.log.spans() {
            let start = fqe.link(&mut known, START, keys.of_row[rows.start])?;
            fqe.start_of_episode.push(start);
        }
        fqe.starts = fqe.links.len();
        if keys.steps.is_empty() {
            for (episode, rows) in input.log.spans().enumerate() {
                rows.into_iter().try_for_each(|row| fqe.link_row(&mut known, &keys, episode, row))?;
            }
            fqe.layers.push((fqe.starts..fqe.links.len(), 0..fqe.actions.len()));
        }
        for (step, bounds) in keys.steps.windows(2).enumerate() {
            let first = fqe.links.len();
            known = FxHashMap::default();
            input
                .at_step(step)
                .try_for_each(|(episode, row)| fqe.link_row(&mut known, &keys, episode, row))?;
            let [from, to] = [bounds[0], bounds[1]].map(|key| fqe.first_cell[key as usize] as usize);
            fqe.layers.push((first..fqe.links.len(), from..to));
        }
        Ok(fqe)
    }

    fn link_row(
        &mut self,
        known: &mut FxHashMap<(u32, u32), u32>,
        keys: &AbstractStates,
        episode: usize,
        row: usize,
    ) -> Result<()> {
        let (cells, action) = (self.cells(keys.of_row[row]), self.input.action(row));
        let cell = cells.start + self.actions[cells].partition_point(|&other| other < action);
        let end = if self.input.log.terminated[episode] { TERMINATED } else { CUT_OFF };
        let next = if row + 1 < self.input.rows(episode).end { keys.of_row[row + 1] } else { end };
        self.link_of_row[row] = self.link(known, cell as u32, next)?;
        Ok(())
    }

    fn link(&mut self, known: &mut FxHashMap<(u32, u32), u32>, cell: u32, next: u32) -> Result<u32> {
        let index = *known.entry((cell, next)).or_insert(self.links.len() as u32);
        if index as usize == self.links.len() {
            self.links.push(Link { cell, next, moments: self.size as u32 });
            self.size = MOMENTS.check((self.size + 2 + self.cells(next).len()) as u64)?;
        }
        Ok(index)
    }

    #[inline]
    fn cells(&self, key: u32) -> Range<usize> {
        if key >= CUT_OFF {
            return 0..0;
        }
        self.first_cell[key as usize] as usize..self.first_cell[key as usize + 1] as usize
    }

    /// The links that count at a step, and its cells.
    fn layer(&self, step: usize) -> (impl Iterator<Item = &Link> + Clone, Range<usize>) {
        let (links, cells) = self.layers[step.min(self.layers.len() - 1)].clone();
        let last = step + 1 == self.input.horizon;
        (self.links[links].iter().filter(move |link| last || link.next != CUT_OFF), cells)
    }

    /// Σ V(next history) over a link's rows.
    #[inline]
    fn onward(&self, link: &Link, moments: &[f64], values: &Values) -> f64 {
        if link.next >= CUT_OFF {
            return 0.0;
        }
        let moments = &moments[link.moments as usize..];
        let gains = moments[2..].iter().zip(&values.by_cell[self.cells(link.next)]);
        gains.fold(moments[0] * values.mean, |sum, (mass, value)| sum + mass * (value - values.mean))
    }

    /// Shows Q at each step from the last to the first, and returns the estimate.
    pub fn backward(&self, moments: &[f64], visit: &mut dyn FnMut(usize, &Values)) -> f64 {
        let mut values = Values { by_cell: vec![0.0; self.actions.len()], mean: 0.0 };
        let (mut later, mut counts) = (values.clone(), values.by_cell.clone());
        for step in (0..self.input.horizon).rev() {
            let (links, cells) = self.layer(step);
            values.by_cell[cells.clone()].fill(0.0);
            counts[cells.clone()].fill(0.0);
            let (mut total, mut rows) = (0.0, 0.0);
            for link in links {
                let (count, rewards) = (moments[link.moments as usize], moments[link.moments as usize + 1]);
                let sum = rewards + self.input.discount * self.onward(link, moments, &later);
                values.by_cell[link.cell as usize] += sum;
                counts[link.cell as usize] += count;
                (total, rows) = (total + sum, rows + count);
            }
            values.mean = if rows > 0.0 { total / rows } else { 0.0 };
            for cell in cells {
                values.by_cell[cell] =
                    if counts[cell] > 0.0 { values.by_cell[cell] / counts[cell] } else { values.mean };
            }
            visit(step, &values);
            std::mem::swap(&mut values, &mut later);
        }
        let total: f64 =
            self.links[..self.starts].iter().map(|link| self.onward(link, moments, &later)).sum();
        total / self.episodes(moments)
    }

    fn episodes(&self, moments: &[f64]) -> f64 {
        self.links[..self.starts].iter().map(|link| moments[link.moments as usize]).sum()
    }

    /// The link that leads into a row.
    #[inline]
    fn entering(&self, episode: usize, row: usize) -> Link {
        let first = row == self.input.rows(episode).start;
        self.links[if first { self.start_of_episode[episode] } else { self.link_of_row[row - 1] } as usize]
    }

    /// Q of a row's logged action, and V of its history.
    pub fn at_row(&self, episode: usize, row: usize, values: &Values) -> (f64, f64) {
        let gain = |cell: usize| {
            self.input.target.probability(row, self.actions[cell]) * (values.by_cell[cell] - values.mean)
        };
        let gains: f64 = self.cells(self.entering(episode, row).next).map(gain).sum();
        (values.by_cell[self.links[self.link_of_row[row] as usize].cell as usize], values.mean + gains)
    }

    /// How well the data covers where the target goes.
    pub fn support(&self, moments: &[f64]) -> EstimatorDetails {
        let (unvisited, coverage) = self.forward(moments);
        let coverage = Some(coverage).filter(|&coverage| coverage > 0.0);
        EstimatorDetails { unvisited_mass: Some(unvisited), coverage, ..self.details.clone() }
    }

    /// Pushes the target through the fitted moves. Returns the unvisited mass and the coverage.
    fn forward(&self, moments: &[f64]) -> (f64, f64) {
        let zeros = || vec![0.0; self.actions.len()];
        let (mut mass, mut next, mut counts, mut occupancy) = (zeros(), zeros(), zeros(), zeros());
        // Returns the mass that goes to actions never logged at the next key.
        let spread = |link: &Link, share: f64, next: &mut [f64]| {
            let moments = &moments[link.moments as usize..];
            let mut left = if link.next < CUT_OFF { moments[0] } else { 0.0 };
            for (next, probability) in next[self.cells(link.next)].iter_mut().zip(&moments[2..]) {
                *next += share * probability;
                left -= probability;
            }
            share * left.max(0.0)
        };
        let share = 1.0 / self.episodes(moments);
        let mut lost: f64 = self.links[..self.starts].iter().map(|link| spread(link, share, &mut mass)).sum();
        let (mut guessed, mut known, mut weight) = (0.0, 0.0, 1.0);
        for step in 0..self.input.horizon {
            let (links, cells) = self.layer(step);
            counts[cells.clone()].fill(0.0);
            links.clone().for_each(|link| counts[link.cell as usize] += moments[link.moments as usize]);
            for cell in cells.clone() {
                if counts[cell] > 0.0 {
                    occupancy[cell] += weight * mass[cell];
                    known += weight * mass[cell];
                } else {
                    lost += mass[cell];
                }
            }
            guessed += weight * lost;
            for link in links.filter(|link| counts[link.cell as usize] > 0.0) {
                lost += spread(link, mass[link.cell as usize] / counts[link.cell as usize], &mut next);
            }
            mass[cells].fill(0.0);
            std::mem::swap(&mut mass, &mut next);
            weight *= self.input.discount;
        }
        let rows: f64 = counts.iter().sum();
        let ratios = occupancy.iter().zip(&counts).filter(|cell| *cell.0 > 0.0);
        let coverage =
            ratios.fold(0.0, |sum, (mass, count)| sum + (mass / known) * (mass / known) * rows / count);
        (guessed / (guessed + known), coverage)
    }
}

impl Method for Fqe<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        moments[self.links[self.start_of_episode[episode] as usize].moments as usize] += count;
        for row in self.input.rows(episode) {
            let entering = self.entering(episode, row);
            let masses = &mut moments[entering.moments as usize + 2..];
            for (mass, &action) in masses.iter_mut().zip(&self.actions[self.cells(entering.next)]) {
                *mass += count * self.input.target.probability(row, action);
            }
            let leaving = self.links[self.link_of_row[row] as usize].moments as usize;
            moments[leaving] += count;
            moments[leaving + 1] += count * self.input.log.reward[row];
        }
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        finite(self.backward(moments, &mut |_, _| {}))
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        *details = self.support(moments);
        self.solve(moments)
    }

    fn work(&self) -> (f64, f64) {
        let passes = self.input.horizon / self.layers.len();
        (10.0 + 2.0 * self.input.names.actions.len() as f64, 2.0 * self.size as f64 * passes as f64)
    }
}
