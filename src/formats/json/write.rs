//! Writes a JSON model with one row or entry on each line, so that it can be read and edited.

use super::{EMISSION, FIRST_EMISSION, REWARD, TRANSITION, VERSION};
use crate::formats::axis::Pick;
use crate::formats::rewards::rules_of;
use crate::formats::text::decimal;
use crate::model::{Model, SparseMatrix, to_dense};

/// An entry takes about as much text as this many numbers of a dense row.
const ENTRY_COST: u64 = 12;

pub fn write(model: &Model) -> String {
    let (states, observations) = (model.states().len(), model.observations().len());
    let actions = 0..model.actions().len() as u32;
    let names = |list: &[String]| serde_json::to_string(list).unwrap_or_default();
    let transition: Vec<_> = actions.clone().map(|action| model.transition(action)).collect();
    let emission: Vec<_> = actions.map(|action| model.emission(action)).collect();
    let mut fields = vec![
        ("version", VERSION.to_string()),
        ("states", names(model.states())),
        ("actions", names(model.actions())),
        ("observations", names(model.observations())),
        ("discount", decimal(model.discount())),
        ("initial", row(&model.initial())),
        ("transition", table(&transition, states, &TRANSITION)),
        ("emission", table(&emission, observations, &EMISSION)),
    ];
    fields.extend(
        model.first_emission().map(|first| ("firstEmission", table(&[first], observations, &FIRST_EMISSION))),
    );
    fields.push(("reward", rewards(model)));
    let lines: Vec<_> = fields.iter().map(|(name, value)| format!("  \"{name}\": {value}")).collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

fn row(numbers: &[f64]) -> String {
    format!("[{}]", numbers.iter().map(|&number| decimal(number)).collect::<Vec<_>>().join(", "))
}

/// An array with one item on each line, at this depth of nesting.
fn lines(depth: usize, items: &mut dyn Iterator<Item = String>) -> String {
    let indent = "  ".repeat(depth);
    let mut text = String::from("[");
    for item in items {
        text += &format!("{}\n{indent}  {item}", if text.len() > 1 { "," } else { "" });
    }
    text + "\n" + &indent + "]"
}

fn entry(keys: &[&str], cell: &[Pick], name: &str, value: f64) -> String {
    let named =
        keys.iter().zip(cell).filter_map(|(key, pick)| pick.map(|index| format!("\"{key}\": {index}, ")));
    format!("{{{}\"{name}\": {}}}", named.collect::<String>(), decimal(value))
}

fn table(matrices: &[&SparseMatrix], columns: usize, keys: &[&str]) -> String {
    let all_rows = || matrices.iter().flat_map(|matrix| matrix.iter());
    if all_rows().count() as u64 * columns as u64
        > ENTRY_COST * all_rows().map(|row| row.len() as u64).sum::<u64>()
    {
        let cells = (0..).zip(matrices).flat_map(|(action, matrix)| {
            (0..).zip(matrix.iter()).flat_map(move |(state, row)| {
                row.iter().map(move |&(column, p)| ([action, state, column].map(Some), p))
            })
        });
        return lines(1, &mut cells.map(|(cell, p)| entry(keys, &cell[3 - keys.len()..], "probability", p)));
    }
    let dense = |depth, matrix: &SparseMatrix| {
        lines(depth, &mut matrix.iter().map(|entries| row(&to_dense(entries, columns))))
    };
    if keys.len() == 2 {
        return dense(1, matrices[0]);
    }
    lines(1, &mut matrices.iter().map(|matrix| dense(2, matrix)))
}

fn rewards(model: &Model) -> String {
    let (states, actions) = (0..model.states().len() as u32, 0..model.actions().len() as u32);
    if states
        .clone()
        .any(|state| actions.clone().any(|action| model.outcome_rewards(state, action).is_some()))
    {
        return lines(
            1,
            &mut rules_of(model).iter().map(|(cell, reward)| entry(&REWARD, cell, "reward", *reward)),
        );
    }
    lines(1, &mut states.map(|state| row(model.rewards(state))))
}
