//! Works out from the head of a delimited file what separates its fields, and where its header is.

use super::{HEAD, syntax, trim};
use crate::error::{Error, Result};
use crate::log::{LogOptions, is_known_name, is_number};
use csv::{Reader, ReaderBuilder, StringRecord, Terminator};
use std::io::Read;

const SEPARATORS: [u8; 5] = *b",\t;| ";
/// The header is looked for among this many rows.
const HEADER_ROWS: usize = 100;

pub struct Dialect {
    pub separator: u8,
    /// The rows begin after this line. It is 0 if there is no header.
    pub header_line: u32,
    /// Blank for a column that the header doesn't name.
    pub names: Vec<String>,
    pub warnings: Vec<String>,
}

/// A row's line, and its fields.
type Row = (u32, Vec<String>);

pub fn detect(head: &str, options: &LogOptions) -> Result<Dialect> {
    let separators = match options.separator {
        None => SEPARATORS.to_vec(),
        Some(given) if given.is_ascii() && !"\"\r\n".contains(given) => vec![given as u8],
        Some(given) => {
            return Err(Error::request(format!(
                "separator is {given:?}. Give one such as a comma, a semicolon or a tab."
            )));
        }
    };
    let (head, wanted) = (&head[..head.floor_char_boundary(HEAD)], options.columns.named());
    let dialects = separators.into_iter().filter_map(|separator| under(separator, head, &wanted));
    // Of equals, `max_by_key` takes the last.
    dialects.rev().max_by_key(|found| found.0).map(|found| found.1).ok_or_else(|| {
        syntax("No columns were found. Separate them with commas, tabs or semicolons, under a header that names them.")
    })
}

pub fn csv_reader<R: Read>(separator: u8, text: R) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).terminator(Terminator::Any(b'\n')).has_headers(false).flexible(true);
    builder.buffer_capacity(1 << 16).from_reader(text)
}

/// Adds a field to a row, as a person would read it. Runs of spaces align columns, and so count as one separator.
#[inline(always)]
pub fn push_field<'a>(row: &mut Vec<&'a str>, field: &'a str, separator: u8) {
    match field.as_bytes() {
        [b'('..=b'~'] | [b'('..=b'~', .., b'!'..=b'~'] => row.push(field),
        [] if separator == b' ' => {}
        _ => row.push(cleaned(field)),
    }
}

fn cleaned(field: &str) -> &str {
    let text = trim(field);
    match text.as_bytes() {
        // A space before the quotes hides them from the parser.
        [b'"', .., b'"'] if field.starts_with(' ') => &text[1..text.len() - 1],
        // The apostrophe that keeps a spreadsheet from running the text as a formula.
        [b'\'', b'=' | b'+' | b'-' | b'@', ..] => &text[1..],
        _ => text,
    }
}

fn first_rows(separator: u8, head: &str) -> Vec<Row> {
    let (mut reader, mut record, mut rows) =
        (csv_reader(separator, head.as_bytes()), StringRecord::new(), Vec::new());
    while rows.len() < HEADER_ROWS && reader.read_record(&mut record).unwrap_or(false) {
        let mut row = Vec::new();
        record.iter().for_each(|field| push_field(&mut row, field, separator));
        let row: Vec<String> = row.into_iter().map(str::to_owned).collect();
        rows.extend((filled(&row) > 0).then(|| (reader.position().line() as u32 - 1, row)));
    }
    rows
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|field| !field.is_empty()).count()
}

/// The dialect with this separator, after how well it fits: the names recognised, and then the rows of equal width.
fn under(separator: u8, head: &str, wanted: &[&str]) -> Option<((usize, usize), Dialect)> {
    let rows = first_rows(separator, head);
    let as_wide = |width: usize| rows.iter().filter(|row| row.1.len() == width).count();
    let width = rows.iter().map(|row| row.1.len()).max_by_key(|&width| (as_wide(width), width))?;
    let recognised = |row: usize| {
        let known = rows[row].1.iter().filter(|name| {
            is_known_name(name) || wanted.iter().any(|given| given.eq_ignore_ascii_case(name))
        });
        Some(known.count()).filter(|&count| count >= 2 && width >= 2).unwrap_or(0)
    };
    let names_rows = |header: usize| has_row_names(&rows[header..], separator, head);
    let could_be_header = |row: usize| {
        let fields = &rows[row].1;
        let commented = fields[0] == "#" && fields.len() == width + 1;
        (fields.len() == width || commented || names_rows(row)) && filled(fields) >= (width / 2 + 1).max(2)
    };
    let best = (0..rows.len()).rev().max_by_key(|&row| recognised(row)).filter(|&row| recognised(row) > 0);
    let header = best.or_else(|| (0..rows.len()).find(|&row| could_be_header(row)))?;

    let (line, mut names) = rows[header].clone();
    let mut warnings =
        Vec::from_iter((header > 0).then(|| format!("What stands above line {line} was passed over.")));
    let named = best.is_some() || 2 * names.iter().filter(|field| is_number(field)).count() < names.len();
    if !named {
        names.fill(String::new());
    } else if names[0] == "#" && names.len() > width {
        // NumPy writes the header as a comment.
        names.remove(0);
    } else if names_rows(header) {
        names.insert(0, "row name".to_owned());
        warnings.push(
            "The header is one field short, as R writes it, so each row's first field was taken as its name."
                .into(),
        );
    } else if let Some(name) =
        names[0].strip_prefix('#').filter(|name| !name.is_empty() && !wanted.contains(&names[0].as_str()))
    {
        names[0] = name.trim_start().to_owned();
    }
    Some((
        (recognised(header), as_wide(width)),
        Dialect { separator, header_line: line.saturating_sub(u32::from(!named)), names, warnings },
    ))
}

/// Whether every row after the first begins with a name of its own, for which the first has no field.
fn has_row_names(rows: &[Row], separator: u8, head: &str) -> bool {
    let Some(((line, header), rows)) = rows.split_first() else { return false };
    // The head may end within the last row.
    let rows = &rows[..rows.len() - usize::from(rows.len() > 2)];
    // Unquoted decimal commas also give every row a further field, so with commas the names must be quoted, as R's are.
    let quoted = || head.lines().nth(*line as usize).is_some_and(|row| row.starts_with('"'));
    rows.iter().all(|row| row.1.len() == header.len() + 1)
        && rows.iter().any(|row| !row.1[header.len()].is_empty())
        && (1..rows.len()).all(|row| rows[..row].iter().all(|other| other.1[0] != rows[row].1[0]))
        && (quoted() || (separator != b',' && rows.iter().all(|row| row.1[0].parse::<u32>().is_ok())))
}
