//! The parameters of the model, the counts that they are estimated from, and the likelihood of one row.

use super::gaussian::{GaussianSums, Gaussians, Marginal};
use super::measurements::{Batch, Measurements, NO_CELL};
use super::table::Table;
use crate::numeric::vector::{add_outer, add_scaled, exponentiate, normalize};

/// The weight of the priors of the first state and of each action's transitions, in rows of data.
const PRIOR: f64 = 0.3;

#[derive(Clone)]
pub struct Parameters {
    pub states: usize,
    pub initial: Vec<f64>,
    /// Its contexts are the actions, and its outcomes the next states.
    pub transitions: Table,
    /// One for each categorical column.
    pub tables: Vec<Table>,
    pub gaussians: Gaussians,
}

/// Expected counts, laid out as the parameters are.
pub struct Counts {
    pub initial: Vec<f64>,
    pub transitions: Table,
    tables: Vec<Table>,
    gaussians: GaussianSums,
}

impl Counts {
    pub fn new(measurements: &Measurements, batch: &Batch, states: usize) -> Self {
        let (actions, columns) = (measurements.log.actions().len(), measurements.categorical.iter());
        Self {
            initial: vec![PRIOR / states as f64; states],
            transitions: Table::zeros(actions, states, states),
            tables: columns.map(|one| Table::zeros(one.contexts, one.labels.len(), states)).collect(),
            gaussians: GaussianSums::new(batch, actions, states),
        }
    }

    #[inline]
    pub fn add_transition(&mut self, action: usize, from: &[f64], to: &[f64]) {
        add_outer(&mut self.transitions.numbers[action * from.len() * to.len()..], 1.0, to, from);
    }

    /// Counts what a row emitted, given the probability of each state there.
    #[inline]
    pub fn add_emissions(&mut self, batch: &Batch, row: usize, posterior: &[f64]) {
        let cells = &batch.cells[row * self.tables.len()..];
        for (table, &cell) in self.tables.iter_mut().zip(cells).filter(|pair| *pair.1 != NO_CELL) {
            add_scaled(table.cell_mut(cell as usize), 1.0, posterior);
        }
        self.gaussians.add(batch, row, posterior);
    }

    /// EM's M step.
    pub fn parameters(self, measurements: &Measurements, batch: &Batch, moments: &[f64]) -> Parameters {
        let Self { mut initial, mut transitions, mut tables, gaussians } = self;
        normalize(&mut initial);
        transitions.normalize(PRIOR);
        for (table, column) in tables.iter_mut().zip(&measurements.categorical) {
            table.normalize(column.prior);
        }
        let gaussians = gaussians.parameters(batch, moments);
        Parameters { states: initial.len(), initial, transitions, tables, gaussians }
    }
}

/// Which of a row's emissions to weigh: those that were seen before its action, those that followed it, or both.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Before,
    After,
    Both,
}

impl Parameters {
    /// Writes a row's likelihood in each state, up to a factor whose logarithm it returns.
    #[inline]
    pub fn likelihoods(
        &self,
        batch: &Batch,
        marginals: &[Marginal],
        row: usize,
        seen: Seen,
        out: &mut [f64],
    ) -> f64 {
        let mut ln = 0.0;
        if batch.width == 0 && batch.rewards.is_empty() {
            out.fill(1.0);
        } else {
            match seen {
                Seen::After => out.fill(0.0),
                _ => self.gaussians.of_columns(batch, marginals, row, out),
            }
            if seen != Seen::Before {
                self.gaussians.add_reward(batch, row, out);
            }
            ln = exponentiate(out);
        }
        let columns = match seen {
            Seen::Before => 0..batch.before_acting,
            Seen::After => batch.before_acting..self.tables.len(),
            Seen::Both => 0..self.tables.len(),
        };
        let cells = &batch.cells[row * self.tables.len() + columns.start..];
        for (table, &cell) in self.tables[columns].iter().zip(cells).filter(|pair| *pair.1 != NO_CELL) {
            out.iter_mut().zip(table.cell(cell as usize)).for_each(|(out, probability)| *out *= probability);
        }
        // A row that no state explains must not end the filter.
        out.iter_mut().for_each(|likelihood| *likelihood += 1e-150);
        ln
    }
}
