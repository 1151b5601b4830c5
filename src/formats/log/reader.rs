//! Reads a log a chunk at a time, and previews one from its head.

use super::encoding::Decoder;
use super::episodes::assemble;
use super::layout::Layout;
use super::options::{LogColumns, LogOptions};
use super::table::Table;
use crate::error::Result;
use crate::limits;
use crate::log::Log;
use crate::runtime::Progress;
use serde::Serialize;
use std::borrow::Cow;

/// The layout and the columns are guessed from this many bytes.
const HEAD: usize = 1 << 18;
const CHUNK: usize = 1 << 20;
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
    let source = source.as_ref();
    let fetch = |start: usize, out: &mut [u8]| {
        out.copy_from_slice(&source[start..][..out.len()]);
        Ok(())
    };
    read_log_from(source.len() as u64, &fetch, options, progress)
}

/// Fills a buffer with a file's bytes, from a place on.
pub type Fetch<'a> = &'a dyn Fn(usize, &mut [u8]) -> Result<()>;

/// Reads a log of `size` bytes a chunk at a time, without holding the file.
pub fn read_log_from(size: u64, fetch: Fetch, options: &LogOptions, progress: Progress) -> Result<Log> {
    File { size: limits::FILE_BYTES.check(size)?, fetch, chunk: CHUNK }.read(options, progress)
}

pub(super) struct File<'a> {
    pub size: usize,
    pub fetch: Fetch<'a>,
    /// The bytes to fetch at once. Chunks may be cut anywhere.
    pub chunk: usize,
}

impl File<'_> {
    pub fn read(&self, options: &LogOptions, progress: Progress) -> Result<Log> {
        let mut start = vec![0; self.size.min(HEAD + 1)];
        (self.fetch)(0, &mut start)?;
        let head = Head::new(&start, options)?;
        let (layout, capacity) = (&head.layout, self.expected_rows(&head)?);
        let mut table = Table::new(layout, &options.columns.completed(layout), options, capacity)?;
        let mut splitter = layout.splitter();
        self.scan(&head, progress, &mut |text| splitter.feed(text, &mut |record| table.take(record)))?;
        splitter.finish(&mut |record| table.take(record))?;
        let title = layout
            .has_title
            .then(|| format!("What stands above line {} was passed over.", layout.header_line));
        let log = assemble(table, title.into_iter().collect())?;
        progress.report(1.0)?;
        Ok(log)
    }

    /// Hands on the file's text, a chunk at a time.
    fn scan(&self, head: &Head, progress: Progress, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut decoder, mut chunk) = (head.decoder.clone(), vec![0; self.chunk.min(self.size)]);
        for start in (0..self.size).step_by(self.chunk) {
            progress.report(start as f64 / self.size as f64)?;
            chunk.truncate(self.size - start);
            (self.fetch)(start, &mut chunk)?;
            take(&decoder.decode(&chunk))?;
        }
        Ok(())
    }

    /// The room to give the columns. A file that may be past the limit is counted first, which is far quicker than
    /// reading it. The table checks again as it grows, in case the head was no guide.
    fn expected_rows(&self, head: &Head) -> Result<usize> {
        let mut rows = 0;
        // Faults are reported when the rows are read.
        _ = head.layout.splitter().feed(&head.text, &mut |record| {
            rows += u64::from(record.filled() > 0);
            Ok(())
        });
        let expected = (rows + 1) * self.size as u64 / self.size.min(HEAD) as u64;
        if expected > limits::ROWS.most / 2 {
            let mark = if head.layout.separator.is_some() { b'\n' } else { b'}' };
            let (marks_in_head, mut marks) = (count(&head.text, mark).max(rows), 0);
            self.scan(head, Progress::none(), &mut |text| {
                marks += count(text, mark);
                let counted = (marks * rows / marks_in_head).saturating_sub(head.layout.header_line.into());
                limits::ROWS.check(counted).map(drop)
            })?;
        }
        Ok((expected + expected / 16).min(limits::ROWS.most) as usize)
    }
}

/// Summed in bytes, so that it compiles to SIMD.
fn count(text: &[u8], mark: u8) -> u64 {
    let in_block =
        |block: &[u8]| block.iter().fold(0u8, |sum, &byte| sum.wrapping_add((byte == mark).into()));
    text.chunks(240).map(|block| u64::from(in_block(block))).sum()
}

/// What the first bytes of a file show.
struct Head<'a> {
    decoder: Decoder,
    text: Cow<'a, [u8]>,
    layout: Layout,
}

impl<'a> Head<'a> {
    /// `start` is all of the file, or more than [`HEAD`] bytes of it.
    fn new(start: &'a [u8], options: &LogOptions) -> Result<Self> {
        let bytes = &start[..start.len().min(HEAD)];
        let decoder = Decoder::detect(bytes)?;
        let text = decoder.clone().decode(bytes);
        let layout = Layout::detect(&text, start.len() <= HEAD, options.separator, &options.columns.named())?;
        Ok(Self { decoder, text, layout })
    }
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

/// Shows how [`read_log`] would take a file. Anything over its first 256 KiB is enough.
pub fn preview_log(head: &[u8], options: &LogOptions) -> Result<LogPreview> {
    let mut layout = Head::new(head, options)?.layout;
    let columns = options.columns.completed(&layout);
    layout.sample.truncate(PREVIEW_ROWS);
    Ok(LogPreview {
        separator: layout.separator.map(char::from),
        names: layout.names,
        rows: layout.sample,
        columns,
    })
}
