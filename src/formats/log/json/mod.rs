//! Reads the rows of a JSON log. `{"obs": {"x": 1}}` fills the column `obs.x`, and `{"obs": [1]}` the column `obs.0`.
//!
//! An object is one row, or a batch of rows with a list for each key: a line from RLlib or Minari, or a whole data frame.

mod objects;

use super::blocks::File;
use super::{HEAD, Rows, syntax, trim};
use crate::error::Result;
use crate::limits;
use crate::log::{
    LogColumns, MOST_COLUMNS, Table, is_action_name, is_end_flag, is_known_name, is_reward_name, is_step_name,
};
use crate::numeric::words::quoted;
use crate::runtime::Progress;
use objects::{Object, Objects, unquote};
use serde_json::value::RawValue;
use std::borrow::Cow;

pub struct JsonRows<'a> {
    objects: Objects<'a>,
    given: &'a LogColumns,
    batched: bool,
    path: String,
}

impl<'a> JsonRows<'a> {
    pub fn new(file: &File<'a>, given: &'a LogColumns, progress: Progress<'a>) -> Result<Self> {
        // One step may hold lists of one, so any line of the head may be the first to show a batch.
        let (mut head, mut batched) = (Objects::new(file.blocks(Progress::none())), false);
        while !batched && head.position < HEAD {
            let is_batch = |object: Object, _| {
                refuse_other_layouts(&object).map(|()| {
                    rows_of(&object, given)
                        .is_some_and(|(key, rows)| rows.values.len() > 1 || key.ends_with('s'))
                })
            };
            // Faults of syntax are reported when the rows are read.
            let Ok(Some(found)) = head.next(is_batch) else { break };
            batched = found?;
        }
        Ok(Self { objects: Objects::new(file.blocks(progress)), given, batched, path: String::new() })
    }
}

impl Rows for JsonRows<'_> {
    fn read(&mut self, table: &mut Table) -> Result<bool> {
        let Self { objects, given, batched, path } = self;
        let read = objects.next(|object, line| {
            let done = match batched.then(|| rows_of(&object, given)).flatten() {
                Some((key, rows)) => read_batch(&object, (key, &rows), given, table, line),
                None => (object.0.iter().try_for_each(|(key, value)| put(table, path, key, value, 1)))
                    .and_then(|()| table.end_keyed_row(Some(line))),
            };
            done.map_err(|error| error.at_line(line))
        })?;
        read.transpose().map(|read| read.is_some())
    }

    fn position(&self) -> usize {
        self.objects.position
    }
}

/// Gives the present row a value, under `path` and then `key`.
fn put(table: &mut Table, path: &mut String, key: &str, json: &str, depth: u64) -> Result<()> {
    let length = path.len();
    path.extend([if length > 0 { "." } else { "" }, key]);
    if let Some(list) = List::parse(json) {
        limits::NESTING.check(depth + 1)?;
        for (index, value) in list.values.iter().take(MOST_COLUMNS).enumerate() {
            let key = list.keys.get(index).cloned().unwrap_or_else(|| index.to_string().into());
            put(table, path, &key, value, depth + 1)?;
        }
    } else if let Some(column) = table.column_for(path) {
        column.push(trim(&unquote(if json == "null" { "" } else { json })));
    }
    path.truncate(length);
    Ok(())
}

/// The items of an array, or the values of an object with their keys.
struct List<'a> {
    keys: Vec<Cow<'a, str>>,
    values: Vec<&'a str>,
}

impl<'a> List<'a> {
    fn parse(json: &'a str) -> Option<Self> {
        if json.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            return Some(Self { keys: Vec::new(), values: items.into_iter().map(RawValue::get).collect() });
        }
        let (keys, values) = Object::parse(json)?.0.into_iter().unzip();
        Some(Self { keys, values })
    }
}

/// If the object is a batch, a list that has one item for each of its rows, and that list's key.
fn rows_of<'a>(object: &'a Object, given: &LogColumns) -> Option<(&'a str, List<'a>)> {
    let find =
        |is_role: fn(&str, &LogColumns) -> bool| object.0.iter().find(|entry| is_role(&entry.0, given));
    let (reward, action) = (find(is_reward_name), find(is_action_name));
    let is_list = |json: &str| json.starts_with(['[', '{']);
    let (key, rows) = match reward {
        Some(reward) => {
            Some(reward).filter(|_| is_list(reward.1) && action.is_none_or(|action| is_list(action.1)))?
        }
        None => object.0.iter().find(|entry| holds_steps(entry.1, given)).or_else(|| {
            object.0.first().filter(|_| object.0.len() > 1 && object.0.iter().all(|entry| is_list(entry.1)))
        })?,
    };
    let rows = List::parse(rows)?;
    // pandas writes a column as an object, with the rows' index as its keys.
    let shares_keys =
        |entry: &(Cow<str>, &str)| List::parse(entry.1).is_some_and(|other| other.keys == rows.keys);
    let indexed =
        || rows.keys.iter().all(|key| key.parse::<i64>().is_ok()) && object.0.iter().all(shares_keys);
    (rows.keys.is_empty() || indexed()).then_some((&**key, rows))
}

/// Whether a value is an array of objects that each hold a reward.
fn holds_steps(json: &str, given: &LogColumns) -> bool {
    let first = json.starts_with('[').then(|| List::parse(json)?.values.first().copied()).flatten();
    first
        .and_then(Object::parse)
        .is_some_and(|step| step.0.iter().any(|entry| is_reward_name(&entry.0, given)))
}

fn read_batch(
    object: &Object,
    (rows_key, rows): (&str, &List),
    given: &LogColumns,
    table: &mut Table,
    line: u32,
) -> Result<()> {
    let count = rows.values.len();
    // Each column's name, with a value for each row or one for all.
    let mut columns: Vec<(String, Vec<&str>)> = Vec::new();
    let mut waiting: Vec<_> = object.0.iter().rev().map(|(key, json)| (key.to_string(), *json, 1)).collect();
    while let Some((key, json, depth)) = waiting.pop() {
        limits::NESTING.check(depth)?;
        match List::parse(json) {
            None if count > 1 && is_step_name(&key) => {
                return Err(syntax(format!(
                    "This line has one {} and {count} rewards, as if from parallel environments. \
                    Give a line for each step of each, with the id of its episode.",
                    quoted(&key)
                )));
            }
            None if is_end_flag(&key) => {
                columns.push((key, [vec!["null"; count.saturating_sub(1)], vec![json]].concat()))
            }
            None => columns.push((key, vec![json; count])),
            Some(List { keys, values }) if keys != rows.keys => {
                waiting.extend(
                    keys.iter()
                        .zip(values)
                        .rev()
                        .map(|(inner, json)| (format!("{key}.{inner}"), json, depth + 1)),
                );
            }
            Some(list) if key == rows_key && holds_steps(json, given) => {
                columns.push((String::new(), list.values))
            }
            // The observations may end with the one after the last step.
            Some(list)
                if list.values.len() == count
                    || (list.values.len() == count + 1 && !is_action_name(&key, given)) =>
            {
                columns.push((key, list.values));
            }
            Some(list)
                if !list.values.is_empty()
                    && (is_known_name(&key)
                        || given.named().iter().any(|name| name.eq_ignore_ascii_case(&key))) =>
            {
                let (key, other, length) = (quoted(&key), quoted(rows_key), list.values.len());
                return Err(syntax(format!(
                    "{key} has {length} values, and {other} has {count}. Give one of each for every step."
                )));
            }
            Some(_) => {}
        }
    }
    table.source.batches.push(table.rows as u32);
    let mut path = String::new();
    for row in 0..count {
        columns.iter().try_for_each(|(key, values)| put(table, &mut path, key, values[row], 1))?;
        table.end_keyed_row(Some(line))?;
    }
    Ok(())
}

/// pandas' other ways of writing a frame as JSON.
fn refuse_other_layouts(object: &Object) -> Result<()> {
    let has = |key: &str| object.0.iter().any(|entry| entry.0 == key && entry.1.starts_with('['));
    let by_index = object.0.len() > 1
        && object.0.iter().all(|entry| entry.0.parse::<u64>().is_ok() && entry.1.starts_with('{'));
    match (has("columns") && has("data")) || by_index {
        true => Err(syntax(
            "This JSON is not a list of steps. In pandas, write it with to_json(orient=\"records\", lines=True).",
        )),
        false => Ok(()),
    }
}
