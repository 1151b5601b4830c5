//! Columns of text, held as a code for each row and each distinct text once.

use super::number::{Decimal, is_missing_category, parse_number};
use crate::error::Result;
use crate::runtime::Progress;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};
use std::hash::BuildHasher;
use unicode_normalization::UnicodeNormalization;

/// The name of a blank label.
pub const BLANK: &str = "(blank)";

/// Many short texts in one allocation.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start as usize..self.ends[index] as usize]
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// For each row, the index of its text. Texts are numbered in order of first appearance.
    pub codes: Vec<u32>,
    texts: Texts,
    index: HashTable<u32>,
    /// Short texts that were met lately, packed, with their codes. Most rows are found here, without a search.
    recent: Box<[(u64, u32); 32]>,
}

impl Labels {
    /// The number of distinct texts.
    pub fn distinct(&self) -> usize {
        self.texts.len()
    }

    pub fn text(&self, code: u32) -> &str {
        self.texts.get(code as usize)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.distinct()).map(|code| self.texts.get(code))
    }

    /// A value for each row, worked out once for each distinct text.
    pub fn map<T: Copy>(&self, value: impl FnMut(&str) -> T) -> Vec<T> {
        let values: Vec<T> = self.texts().map(value).collect();
        self.codes.iter().map(|&code| values[code as usize]).collect()
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        let key = packed(text.as_bytes());
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize;
        if key == 0 || self.recent[slot].0 != key {
            self.recent[slot] = (key, self.code(text));
        }
        self.codes.push(self.recent[slot].1);
    }

    /// The code of a text, which is added if it is new.
    pub fn code(&mut self, text: &str) -> u32 {
        if let Some(code) = self.find(text) {
            return code;
        }
        let Self { texts, index, .. } = self;
        let hash = FxBuildHasher.hash_one(text);
        let code = texts.len() as u32;
        texts.push(text);
        index.insert_unique(hash, code, |&code| FxBuildHasher.hash_one(texts.get(code as usize)));
        code
    }

    /// Labels for rows that have keys. `name` is called once for each distinct key.
    pub fn keyed(keys: impl Iterator<Item = u64>, name: impl Fn(u64) -> String) -> Self {
        let (mut labels, mut known) = (Self::default(), FxHashMap::default());
        labels.codes = keys.map(|key| *known.entry(key).or_insert_with(|| labels.code(&name(key)))).collect();
        labels
    }

    /// Joins the spellings of one label. 2.0 becomes 2, since data frames turn whole numbers into
    /// decimals. Accents are composed, and a no-break space is an ordinary one if the column has both spellings.
    pub fn unified(labels: Cow<Self>, decimal: Decimal) -> Cow<Self> {
        let marks: &[char] = if decimal == Decimal::Comma { &['.', ','] } else { &['.'] };
        if labels.texts().all(|text| text.is_ascii() && !text.contains(marks)) {
            return labels;
        }
        let number = |text: &str| text.replace(marks, ".").parse::<f64>().ok();
        // Beside a version such as 1.0b, 1.0 is no number either.
        let numeric = labels
            .texts()
            .all(|text| !text.starts_with(|c: char| c.is_ascii_digit()) || number(text).is_some());
        let whole = |text: &str| {
            let padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            let number = number(text).filter(|number| number.fract() == 0.0 && number.abs() < 1e15)?;
            (text.contains(marks) && !padded && parse_number(text, decimal) == Ok(number))
                .then_some(number as i64)
        };
        let mut unified = Self::default();
        let code = |text: &str| {
            let spaced = text.replace(['\u{a0}', '\u{202f}'], " ");
            let has_both = spaced != text && labels.find(&spaced).is_some();
            unified.code(&match numeric.then(|| whole(text)).flatten() {
                Some(whole) => whole.to_string(),
                None => if has_both { &spaced } else { text }.nfc().collect(),
            })
        };
        unified.codes = labels.map(code);
        Cow::Owned(unified)
    }

    /// Joins the labels that [`fold_label`] makes alike, under the commonest spelling.
    pub fn in_one_spelling(labels: Cow<Self>) -> Cow<Self> {
        let mut folded = Self::default();
        let groups: Vec<usize> = labels.texts().map(|text| folded.code(&fold_label(text)) as usize).collect();
        if folded.distinct() == labels.distinct() {
            return labels;
        }
        let (mut rows, mut commonest) =
            (vec![0; labels.distinct()], vec![(0, Reverse("")); folded.distinct()]);
        labels.codes.iter().for_each(|&code| rows[code as usize] += 1);
        for ((text, &group), rows) in labels.texts().zip(&groups).zip(rows) {
            commonest[group] = commonest[group].max((rows + 1, Reverse(text)));
        }
        let keys = labels.codes.iter().map(|&code| groups[code as usize] as u64);
        Cow::Owned(Self::keyed(keys, |group| commonest[group as usize].1.0.to_owned()))
    }

    #[inline]
    pub fn find(&self, text: &str) -> Option<u32> {
        self.index.find(FxBuildHasher.hash_one(text), |&code| self.text(code) == text).copied()
    }

    /// The names that some rows have, in order (numbers by size, then text), and each of those rows' index among them.
    /// So the result doesn't depend on the order of the rows.
    pub fn sorted(&self, rows: &[u32]) -> (Vec<String>, Vec<u32>) {
        let name = |code: usize| Some(self.texts.get(code)).filter(|text| !text.is_empty()).unwrap_or(BLANK);
        let size = |code: usize| self.texts.get(code).parse().unwrap_or(f64::INFINITY);
        let sizes: Vec<f64> = (0..self.distinct()).map(size).collect();
        let mut codes: Vec<u32> = rows.iter().map(|&row| self.codes[row as usize]).collect();
        let order = renumber(&mut codes, self.distinct(), &|a, b| {
            sizes[a].total_cmp(&sizes[b]).then_with(|| name(a).cmp(name(b)))
        });
        (order.into_iter().map(|code| name(code as usize).to_owned()).collect(), codes)
    }
}

/// A text of up to seven bytes as one number, after its length. A longer or an empty text gives 0.
#[inline(always)]
fn packed(text: &[u8]) -> u64 {
    if text.len() > 7 {
        0
    } else {
        text.iter().fold(text.len() as u64, |key, &byte| key << 8 | u64::from(byte))
    }
}

/// Replaces codes below `count` by their ranks among the codes in use, and returns those in order.
pub fn renumber(codes: &mut [u32], count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let mut ranks = vec![0; count];
    codes.iter().for_each(|&code| ranks[code as usize] = 1);
    let mut order: Vec<u32> = (0..count as u32).filter(|&code| ranks[code as usize] == 1).collect();
    sort_indices(&mut order, compare);
    (0..).zip(&order).for_each(|(rank, &code)| ranks[code as usize] = rank);
    codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
    order
}

/// Sorts indices by the items that they refer to, and ties by index. It is not generic, to keep the WebAssembly small.
pub fn sort_indices(indices: &mut [u32], compare: &dyn Fn(usize, usize) -> Ordering) {
    indices.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
}

/// The same in parts, between which the work can be cancelled.
pub fn sort_many(
    indices: &mut [u32],
    compare: &dyn Fn(usize, usize) -> Ordering,
    progress: Progress,
) -> Result<()> {
    progress.report(0.0)?;
    let order = |&a: &u32, &b: &u32| compare(a as usize, b as usize).then(a.cmp(&b));
    if indices.len() <= 1 << 18 || indices.is_sorted_by(|a, b| order(a, b).is_le()) {
        sort_indices(indices, compare);
        return Ok(());
    }
    let (before, _, after) = indices.select_nth_unstable_by(indices.len() / 2, order);
    [before, after].into_iter().try_for_each(|half| sort_many(half, compare, progress))
}

/// What a label's spellings have in common, whatever their case, the width of their letters, or a full stop after the last.
/// Case is all that tells the genotypes AA, Aa and aa apart, or the name Nan from a missing value, so those keep it.
pub fn fold_label(label: &str) -> String {
    let is_genotype = matches!(label.as_bytes(), [first, second] if first.is_ascii_alphabetic() && first.eq_ignore_ascii_case(second));
    if is_genotype || is_missing_category(label) {
        return format!("\0{label}");
    }
    // NFKC would also join x² with x2, so it is kept to Unicode's block of wide and narrow forms.
    let is_of_width = |letter: char| matches!(letter, '\u{3000}' | '\u{ff00}'..='\u{ffef}');
    let folded = match label.contains(is_of_width) {
        true => label.nfkc().collect::<String>().to_lowercase(),
        false => label.to_lowercase(),
    };
    folded
        .strip_suffix('.')
        .filter(|rest| rest.ends_with(char::is_alphanumeric))
        .map(Into::into)
        .unwrap_or(folded)
}
