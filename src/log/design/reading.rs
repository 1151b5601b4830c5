//! What is known of a file besides its log, while the study is worked out.

use super::question::Asker;
use crate::log::Log;
use crate::log::column::Column;
use crate::log::number::Decimal;
use crate::log::options::{LogColumns, LogOptions, set};
use crate::log::table::Source;
use std::rc::Rc;

pub struct Reading<'a> {
    pub asker: Asker<'a>,
    pub source: &'a Source,
    pub decimal: Decimal,
    /// Whether the rows were made from the stages of a wide table, whose outcomes are settled already.
    pub is_wide: bool,
    /// Whether each episode gave its arm on one row only, as a trial with scheduled events does.
    pub has_events: bool,
    pub reward: Rc<Column>,
    pub time: Option<Rc<Column>>,
    pub count: Option<Rc<Column>>,
    pub weight: Option<Rc<Column>>,
    pub strata: Option<Rc<Column>>,
    pub covariates: Vec<Rc<Column>>,
    /// The columns with no role that are held whole.
    pub unused: Vec<Rc<Column>>,
}

impl Reading<'_> {
    pub(super) fn options(&self) -> &LogOptions {
        self.asker.options
    }

    /// Those of these columns that the user has not said to ignore.
    pub(super) fn open<'c>(&self, columns: impl IntoIterator<Item = &'c Rc<Column>>) -> Vec<&'c Column> {
        let is_ignored =
            |name: &str| self.options().ignore.iter().any(|other| other.eq_ignore_ascii_case(name));
        columns.into_iter().map(|column| &**column).filter(|column| !is_ignored(&column.name)).collect()
    }
}

/// The table's row for one of the log's.
pub fn table_row(log: &Log, row: usize) -> usize {
    log.table_rows.as_ref().map_or(row, |rows| rows[row] as usize)
}

/// The table's row for the first step of each episode.
pub fn first_rows(log: &Log) -> Vec<usize> {
    log.spans().map(|rows| table_row(log, rows.start)).collect()
}

impl LogColumns {
    /// Whether the file marks where or how its episodes end, as those of reinforcement learning do.
    pub(in crate::log) fn has_end_flags(&self) -> bool {
        [&self.terminated, &self.truncated, &self.done, &self.closing]
            .into_iter()
            .any(|role| set(role).is_some())
    }
}
