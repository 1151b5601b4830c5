//! Reading logs: the ways that files are saved, the guessing of roles, other tools' exports, and logs from arrays.

mod arrays;
mod covariates;
mod damaged;
mod exports;
mod files;
mod roles;
mod wide;

use beliefcover::{Error, Log, LogColumns, LogOptions, Progress, read_log, write_log};

fn try_read(file: impl AsRef<[u8]>, options: LogOptions) -> Result<Log, Error> {
    read_log(file, &options, Progress::none())
}

#[track_caller]
fn read(file: impl AsRef<[u8]>) -> Log {
    try_read(file, LogOptions::default()).unwrap()
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> Error {
    try_read(file, LogOptions::default()).unwrap_err()
}

fn roles() -> LogColumns {
    LogColumns::default()
}

fn read_as(file: impl AsRef<[u8]>, columns: LogColumns) -> Result<Log, Error> {
    try_read(file, LogOptions::default().with_columns(columns))
}

/// Everything about a log that an estimate depends on.
fn content(log: &Log) -> String {
    write_log(log).unwrap().text
}

fn lengths(log: &Log) -> Vec<usize> {
    log.spans().map(|rows| rows.len()).collect()
}

/// Asserts that one warning holds all of these words.
#[track_caller]
fn assert_warns(log: &Log, words: &[&str]) {
    let warns = |warning: &String| words.iter().all(|word| warning.contains(word));
    assert!(log.warnings().iter().any(warns), "{words:?} in {:#?}", log.warnings());
}

fn table(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(row).collect::<Vec<_>>().join("\n"))
}

/// One column of a log as it is written, if no cell holds a comma.
fn written_column(log: &Log, name: &str) -> Vec<String> {
    let text = content(log);
    let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let index = rows.next().unwrap().iter().position(|known| *known == name).unwrap();
    rows.map(|row| row[index].to_owned()).collect()
}
