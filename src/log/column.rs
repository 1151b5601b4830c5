//! One named column of text or numbers, before it has a role.

use super::labels::{Labels, Texts};
use super::number::{Decimal, UNRECORDED, label_number, parse_flag, parse_number};
use crate::numeric::words::quoted;
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};

/// Whole numbers from here on are not all exact as doubles.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;

/// A named column, for [`log_from_columns`](crate::log_from_columns). Text or numbers can serve in any role.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    values: Values,
    /// Whether the column is known not to be needed, so that further values are discarded.
    pub(super) discarded: bool,
    /// A hash of the latest value that was discarded, or 0.
    pub(super) digest: u32,
    /// Whether its source says that its values are categories, even if they are numbers.
    pub(super) categorical: bool,
}

#[derive(Clone, Debug)]
enum Values {
    Text(Labels),
    Numbers(Numbers),
}

#[derive(Clone, Debug, Default)]
struct Numbers {
    /// NaN where a row has no number.
    numbers: Vec<f64>,
    /// How text that is added is read. Without it, text makes this a column of text.
    decimal: Option<Decimal>,
    /// Whether words such as "yes" and "F" stay text, as a covariate's must.
    keeps_words: bool,
    /// The rows that hold text and no number, and that text.
    text_rows: Vec<u32>,
    texts: Texts,
}

impl Column {
    /// A column of numbers. NaN is a missing value.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        let numbers = values.into_iter().map(Into::into).collect();
        Self { values: Values::Numbers(Numbers { numbers, ..Numbers::default() }), ..Self::new(name) }
    }

    /// A column of labels, such as names or ids. An empty one is a missing value.
    pub fn labels(name: impl Into<String>, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut column = Self::new(name);
        values.into_iter().for_each(|value| column.push(value.to_string().trim()));
        column
    }

    /// A column of labels, from each row's index among some names.
    #[doc(hidden)]
    pub fn coded(name: impl Into<String>, names: &[String], codes: &[u32]) -> Self {
        let labels = Labels::keyed(codes.iter().map(|&code| code.into()), |code| {
            names[code as usize].trim().to_owned()
        });
        Self { values: Values::Text(labels), ..Self::new(name) }
    }

    /// A column of a data frame or a Parquet file that was not worth reading.
    #[doc(hidden)]
    pub fn unread(name: impl Into<String>) -> Self {
        Self { discarded: true, ..Self::new(name) }
    }

    /// Says that the values are categories, even if they are numbers, as a data frame's categorical column does.
    pub fn into_categories(self) -> Self {
        Self { categorical: true, ..self }
    }

    /// An empty column, which holds numbers until it is given text.
    pub(crate) fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            values: Values::Numbers(Numbers::default()),
            discarded: false,
            digest: 0,
            categorical: false,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match &self.values {
            Values::Text(labels) => labels.codes.len(),
            Values::Numbers(held) => held.numbers.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, text: &str) {
        match &mut self.values {
            _ if self.discarded => self.digest = digest(text),
            Values::Text(labels) => labels.push(text),
            Values::Numbers(Numbers { numbers, decimal: Some(decimal), keeps_words, .. })
                if !(*keeps_words && text.starts_with(|c: char| c.is_ascii_alphabetic()))
                    && let Ok(number) = parse_number(text, *decimal) =>
            {
                numbers.push(number)
            }
            Values::Numbers(_) => self.push_other(text),
        }
    }

    /// Adds to a column of numbers something that it doesn't read as one.
    #[cold]
    fn push_other(&mut self, text: &str) {
        match &mut self.values {
            Values::Numbers(held) if text.is_empty() || held.decimal.is_some() => {
                if !text.is_empty() {
                    held.text_rows.push(held.numbers.len() as u32);
                    held.texts.push(text);
                }
                held.numbers.push(f64::NAN);
            }
            _ => {
                self.hold_as_text(0);
                self.push(text);
            }
        }
    }

    #[cfg(target_arch = "wasm32")]
    pub(crate) fn push_number(&mut self, number: f64) {
        match &mut self.values {
            Values::Text(labels) => labels.push(&spelled(number)),
            Values::Numbers(held) => held.numbers.push(number),
        }
    }

    /// Adds the value of an earlier row.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn push_again(&mut self, row: usize) {
        match &mut self.values {
            Values::Text(labels) => labels.codes.push(labels.codes[row]),
            Values::Numbers(held) => held.numbers.push(held.numbers[row]),
        }
    }

    /// Removes the rows from `rows` on, or adds blank rows up to there.
    pub(super) fn resize(&mut self, rows: usize) {
        (self.len()..if self.discarded { 0 } else { rows }).for_each(|_| self.push(""));
        match &mut self.values {
            Values::Text(labels) => labels.codes.truncate(rows),
            Values::Numbers(held) => held.numbers.truncate(rows),
        }
    }

    /// A column of these rows, which is blank where none is given.
    pub(super) fn at(&self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        let held = match &self.values {
            Values::Numbers(held) => held,
            Values::Text(labels) => {
                let keys = rows.map(|row| row.map_or(u64::MAX, |row| labels.codes[row].into()));
                let text = |key| u32::try_from(key).map_or("", |code| labels.text(code)).to_owned();
                return self.with(Values::Text(Labels::keyed(keys, text)));
            }
        };
        let mut taken =
            Numbers { decimal: held.decimal, keeps_words: held.keeps_words, ..Numbers::default() };
        for row in rows {
            if let Some(Ok(index)) = row.map(|row| held.text_rows.binary_search(&(row as u32))) {
                taken.text_rows.push(taken.numbers.len() as u32);
                taken.texts.push(held.texts.get(index));
            }
            taken.numbers.push(row.map_or(f64::NAN, |row| held.numbers[row]));
        }
        self.with(Values::Numbers(taken))
    }

    fn with(&self, values: Values) -> Self {
        Self { values, categorical: self.categorical, ..Self::new(&self.name) }
    }

    /// Puts [`UNRECORDED`] in place of these values, each of which is a text or a number in any spelling.
    pub(super) fn mark_unrecorded(&mut self, codes: &[String], decimal: Decimal) {
        let numbers: Vec<f64> = codes.iter().filter_map(|code| label_number(code)).collect();
        let is_code = |text: &str| {
            codes.iter().any(|code| code == text)
                || parse_number(text, decimal).is_ok_and(|number| numbers.contains(&number))
        };
        match &mut self.values {
            Values::Text(labels) => {
                let keys = labels.codes.iter().map(|&code| code.into());
                let text = |code| {
                    Some(labels.text(code as u32))
                        .filter(|text| !is_code(text))
                        .unwrap_or(UNRECORDED)
                        .to_owned()
                };
                *labels = Labels::keyed(keys, text);
            }
            Values::Numbers(held) => {
                let (rows, texts) = (std::mem::take(&mut held.text_rows), std::mem::take(&mut held.texts));
                for (row, number) in (0..).zip(&mut held.numbers) {
                    let own = rows.binary_search(&row).ok().map(|index| texts.get(index));
                    let is_marked = numbers.contains(number) || own.is_some_and(is_code);
                    if let Some(text) = if is_marked { Some(UNRECORDED) } else { own } {
                        *number = f64::NAN;
                        held.text_rows.push(row);
                        held.texts.push(text);
                    }
                }
            }
        }
    }

    /// A number that two rows share if their values are the same.
    #[inline]
    pub(super) fn key(&self, row: usize) -> u64 {
        match &self.values {
            Values::Text(labels) => labels.codes[row].into(),
            Values::Numbers(held) if held.numbers[row].is_nan() => !u64::from(digest(&self.text(row))),
            Values::Numbers(held) => held.numbers[row].to_bits(),
        }
    }

    /// "Column "x" is blank", to begin a message about a row.
    pub(super) fn cell(&self, row: usize) -> String {
        let text = self.text(row);
        format!(
            "Column {} is {}",
            quoted(&self.name),
            if text.is_empty() { "blank".into() } else { quoted(&text) }
        )
    }

    /// Keeps each row's text from now on, with room for `capacity` rows.
    pub(super) fn hold_as_text(&mut self, capacity: usize) {
        let mut labels = self.to_labels().into_owned();
        labels.codes.reserve_exact(capacity.saturating_sub(self.len()));
        self.values = Values::Text(labels);
    }

    /// Keeps each row's number from now on, which takes less time and memory than its text.
    pub(super) fn hold_as_numbers(&mut self, capacity: usize, decimal: Decimal, keeps_words: bool) {
        let labels = self.to_labels().into_owned();
        let numbers = Vec::with_capacity(capacity);
        self.values =
            Values::Numbers(Numbers { numbers, decimal: Some(decimal), keeps_words, ..Numbers::default() });
        labels.codes.iter().for_each(|&code| self.push(labels.text(code)));
    }

    /// One row's value as text. A missing one is empty.
    pub(crate) fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.values {
            Values::Text(labels) => labels.text(labels.codes[row]).into(),
            Values::Numbers(held) => match held.text_rows.binary_search(&(row as u32)) {
                Ok(index) => held.texts.get(index).into(),
                Err(_) => spelled(held.numbers[row]).into(),
            },
        }
    }

    /// The distinct values that were given as text.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        let labels = if let Values::Text(labels) = &self.values { Some(labels) } else { None };
        labels.into_iter().flat_map(Labels::texts)
    }

    /// Visits each value that is held as text, with a number of rows that have it.
    pub(super) fn for_each_text(&self, mut visit: impl FnMut(&str, usize)) {
        match &self.values {
            Values::Text(labels) => {
                let mut counts = vec![0; labels.distinct()];
                labels.codes.iter().for_each(|&code| counts[code as usize] += 1);
                labels
                    .texts()
                    .zip(counts)
                    .filter(|text| text.1 > 0)
                    .for_each(|(text, rows)| visit(text, rows));
            }
            Values::Numbers(held) => {
                (0..held.text_rows.len()).for_each(|index| visit(held.texts.get(index), 1))
            }
        }
    }

    pub(super) fn rows_held_as_numbers(&self) -> usize {
        match &self.values {
            Values::Text(_) => 0,
            Values::Numbers(held) => held.numbers.iter().filter(|number| !number.is_nan()).count(),
        }
    }

    /// Each row's number, or NaN if it has none.
    pub(super) fn to_numbers(&self, decimal: Decimal) -> Cow<'_, [f64]> {
        match &self.values {
            Values::Text(labels) => labels.map(|text| parse_number(text, decimal).unwrap_or(f64::NAN)).into(),
            Values::Numbers(Numbers { numbers, .. })
                if numbers.iter().fold(false, |any, number| any | number.is_infinite()) =>
            {
                numbers.iter().map(|&number| if number.is_finite() { number } else { f64::NAN }).collect()
            }
            Values::Numbers(held) => Cow::Borrowed(&held.numbers),
        }
    }

    pub(super) fn to_labels(&self) -> Cow<'_, Labels> {
        match &self.values {
            Values::Text(labels) => Cow::Borrowed(labels),
            Values::Numbers(held) if held.text_rows.is_empty() => {
                let keys = held.numbers.iter().map(|number| number.to_bits());
                Cow::Owned(Labels::keyed(keys, |bits| spelled(f64::from_bits(bits))))
            }
            Values::Numbers(_) => {
                Cow::Owned(Labels::keyed(0..self.len() as u64, |row| self.text(row as usize).into_owned()))
            }
        }
    }

    /// The labels, with the spellings of each joined.
    pub(super) fn unified(&self, decimal: Decimal) -> Cow<'_, Labels> {
        Labels::unified(self.to_labels(), decimal)
    }

    /// The same in one spelling, as actions are compared.
    pub(super) fn choices(&self, decimal: Decimal) -> Cow<'_, Labels> {
        Labels::in_one_spelling(self.unified(decimal))
    }

    /// Each row's flag, or None if it is neither true nor false.
    pub(super) fn flags(&self) -> Vec<Option<bool>> {
        self.to_labels().map(parse_flag)
    }
}

/// The same for several columns, as a hash.
pub(super) fn key_of(columns: &[&Column], row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    columns.iter().for_each(|column| hasher.write_u64(column.key(row)));
    hasher.finish()
}

pub(super) fn digest(text: &str) -> u32 {
    // FNV-1a, which is the same on every machine.
    text.bytes().fold(0, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619))
}

/// A number as a label. One too large to be exact has an exponent, so that it is never taken for a whole id.
fn spelled(number: f64) -> String {
    match number {
        _ if number.is_nan() => String::new(),
        _ if number.abs() >= EXACT_INTEGERS => format!("{number:E}"),
        _ => (number + 0.0).to_string(),
    }
}
