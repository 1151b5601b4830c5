//! The older `.policy` of ZMDP and SARSOP: `{ planes => [ { action => …, entries => [i, v, …] } ] }`.
//!
//! A plane applies only to beliefs that lie within its entries.

use super::{misfit, vector};
use crate::error::Result;
use crate::formats::text::{content_lines, number, syntax, whole};
use crate::model::Model;
use crate::numeric::words::quoted;
use crate::policy::AlphaVector;

struct Plane {
    line: u32,
    action: u64,
    /// x, the part of the state that the agent sees.
    seen: u64,
    entries: Vec<(u64, f64)>,
}

/// Words with their lines. Brackets stand alone, and other punctuation means nothing.
fn words(text: &str) -> impl Iterator<Item = (u32, &str)> {
    content_lines(text).flat_map(|(line, row)| {
        let pieces = row.split(|letter: char| letter.is_whitespace() || ",=>{}[".contains(letter));
        let words = pieces.flat_map(|piece| piece.split_inclusive(']')).flat_map(|piece| {
            let word = piece.trim_end_matches(']');
            [word, &piece[word.len()..]]
        });
        words.filter(|word| !word.is_empty()).map(move |word| (line, word))
    })
}

fn parse(text: &str) -> Result<Vec<Plane>> {
    let end = (content_lines(text).last().map_or(1, |last| last.0), "");
    let expected = |what: &str, (line, word): (u32, &str)| {
        let found = if word.is_empty() { "the end of the file".to_owned() } else { quoted(word) };
        syntax(line, format!("Expected {what}, found {found}."))
    };
    let count = |found: (u32, &str)| whole(found.1).ok_or_else(|| expected("a whole number", found));
    let mut words = words(text).peekable();
    let (mut planes, mut stated, mut action, mut seen) = (Vec::new(), None, None, 0);
    while let Some((line, word)) = words.next() {
        match word {
            "numPlanes" => stated = Some(count(words.next().unwrap_or(end))?),
            "action" => action = Some(count(words.next().unwrap_or(end))?),
            "val" => seen = count(words.next().unwrap_or(end))?,
            "entries" => {
                let action = action
                    .take()
                    .ok_or_else(|| expected("\"action\" before a plane's entries", (line, word)))?;
                let mut entries = Vec::new();
                while words.next_if(|next| next.1 == "]").is_none() {
                    let (index, value) = (count(words.next().unwrap_or(end))?, words.next().unwrap_or(end));
                    entries.push((index, number(value.1).ok_or_else(|| expected("a number", value))?));
                }
                planes.push(Plane { line, action, seen: std::mem::take(&mut seen), entries });
            }
            _ => {}
        }
    }
    if planes.is_empty() || stated.is_some_and(|stated| stated != planes.len() as u64) {
        let (stated, found) = (stated.unwrap_or(1).max(1), planes.len());
        return Err(syntax(
            end.0,
            format!("Expected {stated} planes, found {found}. Check that the file is whole."),
        ));
    }
    Ok(planes)
}

pub fn read(model: &Model, text: &str) -> Result<Vec<AlphaVector>> {
    let planes = parse(text)?;
    let states = model.states().len() as u64;
    // The solver gives every x at least one plane.
    let seen = planes.iter().map(|plane| plane.seen.saturating_add(1)).max().unwrap_or(1);
    let length = states / seen;
    let read = |plane: &Plane| {
        if length * seen != states || plane.entries.iter().any(|entry| entry.0 >= length) {
            return Err(misfit(format!("This plane doesn't fit the model's {states} states.")));
        }
        let (states, values) =
            plane.entries.iter().map(|&(y, value)| ((plane.seen * length + y) as u32, value)).unzip();
        vector(model, plane.action, values, Some(states))
    };
    planes.iter().map(|plane| read(plane).map_err(|error| error.at_line(plane.line))).collect()
}
