//! Reads a log whole or in chunks, and previews one from its head.

use super::encoding::Decoder;
use super::episodes::assemble;
use super::layout::{Layout, Splitter};
use super::options::{LogColumns, LogOptions};
use super::table::Table;
use crate::data::Log;
use crate::error::Result;
use crate::limits;
use crate::work::Progress;
use serde::Serialize;

/// The layout and the columns are guessed from this many bytes.
const HEAD: usize = 1 << 18;
const CHUNK: usize = 1 << 20;
const PREVIEW_ROWS: usize = 6;

/// Reads CSV, TSV or JSON Lines with one row for each step. Columns that `options` doesn't name are guessed.
///
/// ```
/// # use beliefcover::{LogOptions, Progress, read_log};
/// let file = "user;t;action;reward;pscore\nann;1;call;1;0,5\nann;0;wait;0;0,5\nbo;0;call;0;0,25\n";
/// let log = read_log(file.as_bytes(), &LogOptions::default(), Progress::none())?;
/// assert_eq!((log.episodes(), log.horizon()), (2, 2));
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn read_log(source: &[u8], options: &LogOptions, progress: Progress) -> Result<Log> {
    let mut reader = LogReader::new(options.clone(), source.len() as u64)?;
    reader.counted = count_rows(source, options)?;
    for (index, chunk) in source.chunks(CHUNK).enumerate() {
        progress.report((index * CHUNK) as f64 / source.len() as f64);
        reader.push(chunk)?;
    }
    reader.finish().inspect(|_| progress.report(1.0))
}

/// The rows of a delimited file whose head suggests that it is near the limit. Others are not worth counting.
fn count_rows(source: &[u8], options: &LogOptions) -> Result<Option<u64>> {
    let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count() as u64;
    let head = &source[..source.len().min(HEAD)];
    if lines(head) * source.len() as u64 <= limits::ROWS.most / 2 * head.len() as u64 {
        return Ok(None);
    }
    let (layout, filled) = inspect(source, options)?;
    let rows = (lines(source) * filled as u64 / lines(head)).saturating_sub(layout.header_line.into());
    Ok(layout.separator.map(|_| rows))
}

/// Reads a log from chunks, which may be cut anywhere, without holding the file.
pub struct LogReader {
    options: LogOptions,
    size: u64,
    /// The number of rows, if they were counted beforehand.
    counted: Option<u64>,
    head: Vec<u8>,
    stream: Option<Stream>,
}

struct Stream {
    decoder: Decoder,
    splitter: Splitter,
    table: Table,
    warnings: Vec<String>,
}

impl Stream {
    fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.splitter.feed(&self.decoder.decode(chunk), &mut |record| self.table.take(record))
    }
}

impl LogReader {
    /// `size` is the file's length in bytes, from which the columns are given their room at once.
    pub fn new(options: LogOptions, size: u64) -> Result<Self> {
        limits::FILE_BYTES.check(size)?;
        Ok(Self { options, size, counted: None, head: Vec::new(), stream: None })
    }

    /// Takes the next bytes of the file.
    pub fn push(&mut self, chunk: &[u8]) -> Result<()> {
        if let Some(stream) = &mut self.stream {
            return stream.push(chunk);
        }
        self.head.extend_from_slice(chunk);
        if self.head.len() > HEAD {
            self.stream = Some(self.begin()?);
        }
        Ok(())
    }

    /// The log, once every chunk has been taken.
    pub fn finish(mut self) -> Result<Log> {
        let Stream { mut splitter, mut table, warnings, .. } =
            self.stream.take().map_or_else(|| self.begin(), Ok)?;
        splitter.finish(&mut |record| table.take(record))?;
        assemble(table, warnings)
    }

    fn begin(&mut self) -> Result<Stream> {
        let bytes = std::mem::take(&mut self.head);
        let head = &bytes[..bytes.len().min(HEAD)];
        let (layout, lines) = inspect(&bytes, &self.options)?;
        let expected = (lines as u64 + 1) * self.size.max(head.len() as u64) / head.len().max(1) as u64;
        // The head is only a guide, so without a count there is a wide margin. The table checks again as it grows.
        let surely = layout.separator.is_some() && expected > 2 * limits::ROWS.most;
        limits::ROWS.check(self.counted.unwrap_or(if surely { expected } else { 0 }))?;
        let capacity = (expected + expected / 16).min(limits::ROWS.most) as usize;
        let table = Table::new(&layout, &self.options.columns.completed(&layout), &self.options, capacity)?;
        let title = layout
            .has_title
            .then(|| format!("What stands above line {} was passed over.", layout.header_line));
        let warnings = title.into_iter().collect();
        let mut stream =
            Stream { decoder: Decoder::detect(head)?, splitter: layout.splitter(), table, warnings };
        stream.push(&bytes)?;
        Ok(stream)
    }
}

/// The layout that the head of these bytes shows, and the number of lines in the head that are not blank.
fn inspect(bytes: &[u8], options: &LogOptions) -> Result<(Layout, usize)> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let text = Decoder::detect(head)?.decode(head);
    let layout = Layout::detect(&text, bytes.len() <= HEAD, options.separator, &options.columns.named())?;
    let row_end = if layout.separator.is_some() { b'\n' } else { b'}' };
    Ok((
        layout,
        text.split(|&byte| byte == row_end).skip(1).filter(|row| !row.trim_ascii().is_empty()).count(),
    ))
}

/// How a file would be read.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct LogPreview {
    /// The character between fields; none for JSON.
    pub separator: Option<char>,
    /// The names of the file's columns.
    pub names: Vec<String>,
    /// Its first rows.
    pub rows: Vec<Vec<String>>,
    /// Every role, with its column as given or guessed, or with null.
    pub columns: LogColumns,
}

/// Shows how [`read_log`] would take a file. The first megabyte of it is enough.
pub fn preview_log(head: &[u8], options: &LogOptions) -> Result<LogPreview> {
    let (mut layout, _) = inspect(head, options)?;
    let columns = options.columns.completed(&layout);
    layout.sample.truncate(PREVIEW_ROWS);
    Ok(LogPreview {
        separator: layout.separator.map(char::from),
        names: layout.names,
        rows: layout.sample,
        columns,
    })
}
