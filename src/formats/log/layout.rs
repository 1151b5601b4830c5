//! Works out from a file's head how it is divided, and where its header is.

use super::delimited::Delimited;
use super::guess::is_known_name;
use super::json_lines::JsonLines;
use super::number::{Decimal, parse_number};
use super::record::{Record, Sink};
use super::syntax;
use crate::error::{Error, Result};

const SEPARATORS: [u8; 5] = *b",\t;| ";
/// The header is looked for among this many rows.
const HEADER_ROWS: usize = 100;
/// Guesses rest on this many rows.
const SAMPLE_ROWS: usize = 1000;

pub struct Layout {
    /// None for JSON.
    pub separator: Option<u8>,
    /// The rows begin after this line. It is 0 if there is no header.
    pub header_line: u32,
    /// Whether anything but blank lines stands above the header.
    pub has_title: bool,
    pub names: Vec<String>,
    /// The first rows.
    pub sample: Vec<Vec<String>>,
}

pub enum Splitter {
    Delimited(Delimited),
    Json(Box<JsonLines>),
}

impl Splitter {
    pub fn feed(&mut self, text: &[u8], sink: Sink) -> Result<()> {
        match self {
            Self::Delimited(splitter) => splitter.feed(text, sink),
            Self::Json(splitter) => splitter.feed(text, sink),
        }
    }

    pub fn finish(&mut self, sink: Sink) -> Result<()> {
        match self {
            Self::Delimited(splitter) => splitter.finish(sink),
            Self::Json(splitter) => splitter.finish(),
        }
    }
}

impl Layout {
    /// `whole` says whether the head is all of the file. `wanted` are the names that the caller has given to roles.
    pub fn detect(head: &[u8], whole: bool, separator: Option<char>, wanted: &[&str]) -> Result<Self> {
        let is_remark = |line: &[u8]| line.is_empty() || line.starts_with(b"#") || line.starts_with(b"//");
        let first = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).find(|line| !is_remark(line));
        let first =
            first.ok_or_else(|| syntax("The file is empty. Give a header, and one row for each step."))?;
        if first[0] == b'{' || (first[0] == b'[' && matches!(first[1..].trim_ascii(), [] | [b'{', ..])) {
            return Self::of_json(head, whole);
        }
        let given = separator.map(|separator| {
            u8::try_from(separator)
                .ok()
                .filter(|byte| byte.is_ascii() && !b"\"\r\n".contains(byte))
                .ok_or_else(|| {
                    Error::request(format!(
                        "separator is {separator:?}. Give one such as a comma, a semicolon or a tab."
                    ))
                })
        });
        let given = given.transpose()?;
        let candidates = if given.is_some() { given.as_slice() } else { &SEPARATORS };
        let layouts =
            candidates.iter().filter_map(|&separator| Self::of_table(head, whole, separator, wanted));
        // Of equals, `max_by_key` takes the last.
        layouts.rev().max_by_key(|found| found.0).map(|found| found.1).ok_or_else(|| {
            syntax("No columns were found. Separate them with commas, tabs or semicolons, under a header that names them.")
        })
    }

    pub fn splitter(&self) -> Splitter {
        match self.separator {
            Some(separator) => Splitter::Delimited(Delimited::new(separator)),
            None => Splitter::Json(Box::new(JsonLines::new(self.names.clone()))),
        }
    }

    fn of_json(head: &[u8], whole: bool) -> Result<Self> {
        let mut splitter = JsonLines::new(Vec::new());
        let mut sample = Vec::new();
        splitter.feed(head, &mut |record| {
            if sample.len() < SAMPLE_ROWS {
                sample.push(record.texts());
            }
            Ok(())
        })?;
        if whole {
            splitter.finish()?;
        }
        let names = splitter.into_names();
        if names.is_empty() || (sample.len() == 1 && names.iter().any(|name| name.contains(".0."))) {
            return Err(syntax(
                "This JSON is not a list of steps. Give one object for each step, on lines of their own or in one array.",
            ));
        }
        Ok(Self { separator: None, header_line: 0, has_title: false, names, sample })
    }

    /// The layout under this separator, after how well it fits: the names recognised, then the rows of equal width.
    fn of_table(head: &[u8], whole: bool, separator: u8, wanted: &[&str]) -> Option<((usize, usize), Self)> {
        let mut rows: Vec<(u32, Vec<String>)> = Vec::new();
        let mut keep = |record: Record| {
            if record.filled() > 0 {
                rows.push((record.line, record.texts()));
            }
            if rows.len() < SAMPLE_ROWS { Ok(()) } else { Err(syntax("")) }
        };
        // Faults are reported when the rows are read.
        let mut splitter = Delimited::new(separator);
        _ = splitter
            .feed(head, &mut keep)
            .and_then(|()| if whole { splitter.finish(&mut keep) } else { Ok(()) });

        let top = &rows[..rows.len().min(HEADER_ROWS)];
        let as_wide = |width: usize| top.iter().filter(|row| row.1.len() == width).count();
        let width = top.iter().map(|row| row.1.len()).max_by_key(|&width| (as_wide(width), width))?;
        let recognised = |names: &[String]| {
            let known = names.iter().filter(|name| is_known_name(name) || wanted.contains(&name.as_str()));
            Some(known.count()).filter(|&count| count >= 2 && width >= 2).unwrap_or(0)
        };
        let filled = |row: &[String]| row.iter().filter(|field| !field.is_empty()).count();
        let best = (0..top.len()).rev().max_by_key(|&row| recognised(&top[row].1))?;
        let header = match recognised(&top[best].1) {
            0 => {
                top.iter().position(|row| row.1.len() == width && filled(&row.1) >= (width / 2 + 1).max(2))?
            }
            _ => best,
        };
        let fit = (recognised(&top[header].1), as_wide(width));

        let (line, first) = &rows[header];
        let numbers =
            first.iter().filter(|field| parse_number(field.as_bytes(), Decimal::Unknown).is_ok()).count();
        let named = fit.0 > 0 || 2 * numbers < first.len();
        let name = |(place, field): (usize, &String)| {
            if named && !field.is_empty() { field.clone() } else { format!("column {}", place + 1) }
        };
        let (names, header_line) = (first.iter().enumerate().map(name).collect(), line - u32::from(!named));
        let sample = rows.drain(header + usize::from(named)..).map(|row| row.1).collect();
        Some((fit, Self { separator: Some(separator), header_line, has_title: header > 0, names, sample }))
    }

    /// The sample's values in one column, without blanks.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample
            .iter()
            .filter_map(move |row| row.get(column))
            .map(String::as_str)
            .filter(|v| !v.is_empty())
    }
}
