//! Logs as people save them: CSV and its relatives, and JSON. A file's rows become the columns of a table, and
//! [`crate::log`] gives those their meaning. The file is read a block at a time, and is never held whole.

mod blocks;
mod delimited;
mod dialect;
mod json;
mod write;

pub use write::write_log;

use super::foreign::refuse_text;
use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::log::{
    ColumnWarning, Log, LogColumns, LogOptions, Stage, Table, build, check_roles, guess, suggest,
};
use crate::runtime::Progress;
use blocks::{Fetch, File};
use delimited::DelimitedRows;
use json::JsonRows;
use serde::Serialize;

/// The format, and the columns worth keeping, are told from this many bytes of text.
const HEAD: usize = 1 << 18;
const PREVIEW_ROWS: usize = 6;

/// Reads CSV, TSV or JSON Lines with one row for each step. Columns that `options` doesn't name are guessed.
///
/// ```
/// # use beliefcover::{LogOptions, Progress, read_log};
/// let file = "user;t;action;reward;pscore\nann;1;call;1;0,5\nann;0;wait;0;0,5\nbo;0;call;0;0,25\n";
/// let log = read_log(file, &LogOptions::default(), Progress::none())?;
/// assert_eq!((log.episodes(), log.horizon()), (2, 2));
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn read_log(source: impl AsRef<[u8]>, options: &LogOptions, progress: Progress) -> Result<Log> {
    read_log_from(source.as_ref().len() as u64, &fetch_from(source.as_ref()), options, progress)
}

/// Reads a log of `size` bytes, which `fetch` supplies a block at a time.
pub fn read_log_from(size: u64, fetch: Fetch, options: &LogOptions, progress: Progress) -> Result<Log> {
    read_into(Table::default(), File::new(size, fetch)?, options, progress)
}

/// As [`read_log`], and the log remembers the file's row for each of its own.
pub fn read_log_with_rows(source: &[u8], options: &LogOptions, progress: Progress) -> Result<Log> {
    let mut table = Table::default();
    table.source.keeps_rows = true;
    read_into(table, File::new(source.len() as u64, &fetch_from(source))?, options, progress)
}

fn read_into(mut table: Table, file: File, options: &LogOptions, progress: Progress) -> Result<Log> {
    let head = file.head(HEAD)?;
    let mut rows = open(&file, &head, options, progress.part(0.0, 0.8), &mut table)?;
    if read_head(&mut *rows, &mut table)? {
        if table.source.separator.is_some() {
            check_roles(&table, options)?;
        }
        let expected = expected_rows(&file, &head, rows.position(), &table, progress.part(0.0, 0.0))?;
        table.narrow(options, expected)?;
        while rows.read(&mut table)? {}
    }
    drop(rows);
    let log = build(table, options, progress.part(0.8, 1.0))?;
    progress.report(1.0)?;
    Ok(log)
}

/// How a file would be read.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LogPreview {
    /// The character between fields; none for JSON.
    pub separator: Option<char>,
    /// The names of the file's columns.
    pub names: Vec<String>,
    /// Its first rows.
    pub rows: Vec<Vec<String>>,
    /// Every role, with its column as given or as guessed from the first rows, or with null.
    pub columns: LogColumns,
    /// The doubtful choices among those guesses.
    pub warnings: Vec<String>,
    /// The columns that would make good covariates, chosen or not. Of a wide table, those of the baseline.
    pub suggested_covariates: Vec<String>,
    /// A wide table's stages, each with the covariates that its columns' names suggest.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Stage[] | null"))]
    pub suggested_stages: Option<Vec<Stage>>,
    /// The columns, chosen as covariates or not, that were probably measured after the action.
    pub after_action: Vec<ColumnWarning>,
}

/// Shows how [`read_log`] would take a file. Anything over its first 256 KiB is enough, unless it is one JSON object.
pub fn preview_log(head: &[u8], options: &LogOptions) -> Result<LogPreview> {
    let fetch = fetch_from(head);
    let file = File::new(head.len() as u64, &fetch)?;
    let mut table = Table::default();
    let read =
        read_head(&mut *open(&file, &file.head(HEAD)?, options, Progress::none(), &mut table)?, &mut table);
    // The head may end within a row. Real faults are reported when the log is read.
    if table.rows == 0 {
        read?;
    }
    preview_table(&table, options)
}

/// Shows how a table would be taken.
pub fn preview_table(table: &Table, options: &LogOptions) -> Result<LogPreview> {
    let guess = guess(table, options)?;
    let suggestions = suggest(table, &guess.roles, guess.decimal);
    let row = |row| table.columns.iter().map(|column| column.text(row).into_owned()).collect();
    Ok(LogPreview {
        separator: table.source.separator,
        names: table.columns.iter().map(|column| column.name.clone()).collect(),
        rows: (0..table.rows.min(PREVIEW_ROWS)).map(row).collect(),
        columns: guess.roles,
        warnings: guess.warnings,
        suggested_covariates: suggestions.covariates,
        suggested_stages: suggestions.stages,
        after_action: suggestions.after_action,
    })
}

/// The reader of one format.
trait Rows {
    /// Adds the next row or the next few to the table. False at the end of the file.
    fn read(&mut self, table: &mut Table) -> Result<bool>;
    /// The number of bytes of text that have been read.
    fn position(&self) -> usize;
}

fn open<'a>(
    file: &File<'a>,
    head: &str,
    options: &'a LogOptions,
    progress: Progress<'a>,
    table: &mut Table,
) -> Result<Box<dyn Rows + 'a>> {
    refuse_text(head)?;
    let mut lines = head.lines().map(str::trim).filter(|line| !line.is_empty() && !is_remark(line));
    let first =
        lines.next().ok_or_else(|| syntax("The file is empty. Give a header, and one row for each step."))?;
    let in_array = first.strip_prefix('[').map(str::trim_start);
    Ok(
        match first.starts_with('{') || in_array.is_some_and(|rest| rest.is_empty() || rest.starts_with('{'))
        {
            true => Box::new(JsonRows::new(file, &options.columns, progress)?),
            false => {
                Box::new(DelimitedRows::new(file.blocks(progress), dialect::detect(head, options)?, table))
            }
        },
    )
}

/// A comment, or the fence around text that was copied from Markdown.
fn is_remark(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}

/// Returns whether more may follow.
fn read_head(rows: &mut dyn Rows, table: &mut Table) -> Result<bool> {
    while rows.position() < HEAD || table.rows == 0 {
        if !rows.read(table)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The room to give the columns, from the rows in the first `read` bytes. A file that may be past the limit has its line
/// ends or closing braces counted first, which is far quicker than reading it.
fn expected_rows<'a>(
    file: &File<'a>,
    head: &str,
    read: usize,
    table: &Table,
    progress: Progress<'a>,
) -> Result<usize> {
    let rows = table.rows as u64;
    let expected = (rows * file.text_size() / read as u64).max(rows);
    if let Some(head) = head.get(..read).filter(|_| expected > limits::ROWS.most / 2) {
        let mark = if table.source.separator.is_some() { b'\n' } else { b'}' };
        // Summed in bytes, so that it compiles to SIMD.
        let in_chunk =
            |chunk: &[u8]| chunk.iter().fold(0_u8, |sum, &byte| sum.wrapping_add((byte == mark).into()));
        let count =
            |text: &str| text.as_bytes().chunks(240).map(|chunk| u64::from(in_chunk(chunk))).sum::<u64>();
        let (in_head, mut marks) = (count(head).max(1), 0);
        for block in file.blocks(progress) {
            marks += count(&block?);
            limits::ROWS.check(marks * rows / in_head)?;
        }
    }
    Ok((expected + expected / 16).min(limits::ROWS.most) as usize)
}

fn fetch_from(bytes: &[u8]) -> impl Fn(usize, &mut [u8]) -> Result<()> {
    move |start, out| {
        out.copy_from_slice(&bytes[start..][..out.len()]);
        Ok(())
    }
}

fn syntax(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Syntax, message)
}

fn never_closed(what: &str, line: u32) -> Error {
    syntax(format!(
        "{what} that opens here is never closed. Close it, or remove the row if the file was cut short."
    ))
    .at_line(line)
}

/// A value without the spaces and invisible characters around it.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}'))
}
