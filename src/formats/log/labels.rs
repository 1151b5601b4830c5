//! Numbers the distinct texts of a column.

use super::record::decode_field;
use crate::log::Texts;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::cmp::Ordering;
use std::hash::BuildHasher;

/// Whole numbers below this are found without hashing.
const SMALL: usize = 1000;
const RECENT: usize = 256;

/// A short text's length, and its two ends, which may overlap.
type Packed = (usize, u64, u64);

#[inline]
fn pack(text: &[u8]) -> Option<Packed> {
    let (first, last) = match text.len() {
        1..4 => (u64::from(text[0]) << 8 | u64::from(text[text.len() / 2]), text[text.len() - 1].into()),
        4..8 => {
            (u32::from_le_bytes(*text.first_chunk()?).into(), u32::from_le_bytes(*text.last_chunk()?).into())
        }
        8..=16 => (u64::from_le_bytes(*text.first_chunk()?), u64::from_le_bytes(*text.last_chunk()?)),
        _ => return None,
    };
    Some((text.len(), first, last))
}

pub struct Labels {
    texts: Texts,
    places: HashTable<u32>,
    small: Vec<u32>,
    /// Texts of up to 16 bytes that were met lately, each with its label.
    recent: Vec<(Packed, u32)>,
}

impl Labels {
    pub fn new() -> Self {
        Self {
            texts: Texts::default(),
            places: HashTable::new(),
            small: vec![u32::MAX; SMALL],
            recent: vec![((usize::MAX, 0, 0), 0); RECENT],
        }
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn get(&self, label: u32) -> &[u8] {
        self.texts.get(label as usize)
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> u32 {
        let digit = |byte: u8| usize::from(byte - b'0');
        let small = match *text {
            [a @ b'0'..=b'9'] => digit(a),
            [a @ b'1'..=b'9', b @ b'0'..=b'9'] => 10 * digit(a) + digit(b),
            [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => 100 * digit(a) + 10 * digit(b) + digit(c),
            _ => return self.memory_needed(text),
        };
        if self.small[small] == u32::MAX {
            self.small[small] = self.look_up(text);
        }
        self.small[small]
    }

    #[inline]
    fn memory_needed(&mut self, text: &[u8]) -> u32 {
        let Some(packed) = pack(text) else { return self.look_up(text) };
        let slot = ((packed.1 ^ packed.2.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
            % RECENT;
        if self.recent[slot].0 != packed {
            self.recent[slot] = (packed, self.look_up(text));
        }
        self.recent[slot].1
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8]) -> u32 {
        let Self { texts, places, .. } = self;
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&label) = places.find(hash, |&label| texts.get(label as usize) == text) {
            return label;
        }
        let label = texts.len() as u32;
        texts.push(text);
        places.insert_unique(hash, label, |&label| FxBuildHasher.hash_one(texts.get(label as usize)));
        label
    }

    pub fn into_texts(self) -> Texts {
        self.texts
    }

    /// The name of each label. `2.0` is named `2`, as data frames turn whole numbers into decimals unasked.
    pub fn names(&self) -> Vec<String> {
        let name = |label| {
            let text = decode_field(self.get(label));
            match text.replace(',', ".").parse::<f64>() {
                _ if text.is_empty() => BLANK.to_owned(),
                Ok(number) if is_whole_in_disguise(&text, number) => (number as i64).to_string(),
                _ => text,
            }
        };
        (0..self.len() as u32).map(name).collect()
    }
}

/// The name of a missing observation.
pub const BLANK: &str = "(blank)";

fn is_whole_in_disguise(text: &str, number: f64) -> bool {
    let decimal = text.contains('.') || (text.contains(',') && !text.ends_with(",000"));
    decimal && number.fract() == 0.0 && number.abs() < 1e15
}

/// Renumbers `rows` so that the names in use are distinct and in order: numbers by size, and then text.
/// The result then doesn't depend on the order of the file's rows.
pub fn sort_names(names: Vec<String>, rows: &mut [u32]) -> Vec<String> {
    let mut used = vec![false; names.len()];
    rows.iter().for_each(|&label| used[label as usize] = true);
    let sizes: Vec<f64> = names.iter().map(|name| name.parse().unwrap_or(f64::INFINITY)).collect();
    let mut order: Vec<u32> = (0..names.len() as u32).filter(|&label| used[label as usize]).collect();
    sort_indices(&mut order, &|a, b| sizes[a].total_cmp(&sizes[b]).then_with(|| names[a].cmp(&names[b])));
    let (mut sorted, mut places) = (Vec::<String>::new(), vec![0; names.len()]);
    for label in order {
        if sorted.last() != Some(&names[label as usize]) {
            sorted.push(names[label as usize].clone());
        }
        places[label as usize] = sorted.len() as u32 - 1;
    }
    rows.iter_mut().for_each(|label| *label = places[*label as usize]);
    sorted
}

/// Sorts places by what stands there, and equals by place. One copy of the sort serves every caller.
pub fn sort_indices(places: &mut [u32], compare: &dyn Fn(usize, usize) -> Ordering) {
    places.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
}
