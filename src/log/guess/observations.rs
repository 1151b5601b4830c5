//! Guesses the columns of the observation, and keeps out of it what was seen only after acting.

use super::Guesser;
use crate::log::column::Column;
use crate::log::names::{OBSERVATION, is_part_of, is_predecessor, is_successor};
use crate::log::number::{Decimal, is_missing, parse_number};
use crate::log::options::{ObservationColumn, ObservationColumns};
use crate::numeric::words::quoted;

/// Guesses about values rest on this many rows, so that a preview agrees with the log.
const SAMPLE_ROWS: usize = 1000;
/// A column with more distinct fractions than this is a measurement, to be binned.
const MOST_LEVELS: usize = 20;
const DEFAULT_BINS: u32 = 4;
/// An LZ4 frame's first bytes, in base64.
const PACKED: &str = "BCJNG";

impl<'a> Guesser<'a> {
    pub(super) fn observations(&mut self) {
        if self.given.observation.is_none() {
            let mut columns = self.observation_columns();
            columns.iter_mut().for_each(|column| *column = self.before_acting(column));
            self.warn_of_successor(&columns);
            columns.retain(|column| !self.warn_if_packed(column, "it was not used"));
            let columns: Vec<_> = columns.into_iter().map(|column| self.binned_if_measured(column)).collect();
            self.roles.observation =
                Some((!columns.is_empty()).then_some(ObservationColumns::Several(columns)));
        }
        for column in self.given.observed().iter().filter_map(|given| self.table.column(given.name())) {
            self.warn_if_packed(column, "equal observations may count as different");
        }
    }

    /// One column with a known name, or else all those that share a known stem.
    fn observation_columns(&mut self) -> Vec<&'a Column> {
        let names: Vec<&str> = self.table.columns.iter().map(|column| column.name.as_str()).collect();
        let mut whole = self.candidates(&[OBSERVATION]);
        whole.retain(|column| !is_successor(&column.name, &names));
        let free = self.free();
        let parts = |stem| free.iter().copied().filter(move |column| is_part_of(&column.name, stem));
        if !whole.is_empty() {
            self.choose("observation", &whole);
            return vec![whole[0]];
        }
        let groups =
            OBSERVATION.split(' ').map(|stem| parts(stem).partition(|part| is_successor(&part.name, &names)));
        let mut groups = groups.filter(|(_, parts): &(Vec<_>, Vec<_>)| !parts.is_empty());
        let (successors, mut chosen) = groups.next().unwrap_or_default();
        let rivals: Vec<_> =
            chosen.first().copied().into_iter().chain(groups.map(|group| group.1[0])).collect();
        self.choose("observation, with the columns named like it", &rivals);
        if let Some(successor) = successors.first() {
            let name = quoted(&successor.name);
            self.warnings
                .push(format!("{name} was taken as what followed the action, so it is not observed."));
        }
        // Whether `obs_prev_x` or `obs_x` is observed is settled for each pair.
        let all = chosen.clone();
        chosen.retain(|column| !all.iter().any(|other| is_predecessor(&column.name, &other.name)));
        chosen
    }

    /// With `prev_obs` beside it, `obs` is what the step returned. But a `prev_obs` with gaps is only a lagged copy.
    fn before_acting(&mut self, column: &'a Column) -> &'a Column {
        self.considered.push(&column.name);
        let Some(earlier) = self.free().into_iter().find(|other| is_predecessor(&other.name, &column.name))
        else {
            return column;
        };
        self.considered.push(&earlier.name);
        let gaps = |column: &Column| sample(column).filter(|&row| is_missing(&column.text(row))).count();
        let (chosen, other) = if gaps(earlier) > gaps(column) + 1 || is_missing(&first(earlier)) {
            (column, earlier)
        } else {
            (earlier, column)
        };
        let (name, other) = (quoted(&chosen.name), quoted(&other.name));
        self.warnings.push(format!(
            "{name} was taken as what was seen before acting, and not {other}. If that is wrong, name the observation."
        ));
        chosen
    }

    /// Warns if one observed column always holds another's value from the next row.
    fn warn_of_successor(&mut self, columns: &[&Column]) {
        let ids = self.column(&self.roles.episode);
        let follows = |later: &Column, present: &Column| {
            let Some(ids) = ids else { return false };
            let rows = || sample(present).skip(1).filter(|&row| ids.text(row) == ids.text(row - 1));
            rows().all(|row| later.text(row - 1) == present.text(row))
                && rows().filter(|&row| present.text(row) != present.text(row - 1)).count() >= 5
        };
        let few = &columns[..columns.len().min(32)];
        let pair =
            few.iter().find_map(|later| Some((later, few.iter().find(|present| follows(later, present))?)));
        if let Some((later, present)) = pair {
            let (later, present) = (quoted(&later.name), quoted(&present.name));
            self.warnings.push(format!(
                "{later} always equals the next row's {present}. If it was seen only after acting, leave it out of the observation."
            ));
        }
    }

    fn warn_if_packed(&mut self, column: &Column, outcome: &str) -> bool {
        let packed = first(column).starts_with(PACKED);
        if packed {
            self.warnings.push(format!(
                "{} is compressed, as RLlib writes it, so {outcome}. Write the log with output_compress_columns=[].",
                quoted(&column.name)
            ));
        }
        packed
    }

    fn binned_if_measured(&self, column: &Column) -> ObservationColumn {
        // "3,4" is more likely a pair than a fraction, unless the file has, or may have, decimal commas.
        let commas = self.decimal == Decimal::Comma
            || (self.decimal != Decimal::Point && matches!(self.table.source.separator, Some(';' | '\t')));
        let number = |row| match column.text(row) {
            text if text.contains(',') && !commas => None,
            text => parse_number(&text.replace(',', "."), Decimal::Point).ok(),
        };
        let mut levels = Vec::new();
        for fraction in sample(column).filter_map(number).filter(|number| number.fract() != 0.0) {
            if !levels.contains(&fraction) {
                levels.push(fraction);
            }
            if levels.len() > MOST_LEVELS && !column.categorical {
                return ObservationColumn::Quantiles { name: column.name.clone(), bins: DEFAULT_BINS };
            }
        }
        ObservationColumn::Labels(column.name.clone())
    }
}

fn sample(column: &Column) -> std::ops::Range<usize> {
    0..column.len().min(SAMPLE_ROWS)
}

fn first(column: &Column) -> String {
    sample(column).next().map_or_else(String::new, |row| column.text(row).into_owned())
}
