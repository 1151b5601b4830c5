//! A model as a `.pomdp` file, or as an MDP file if the agent sees the state.

use crate::formats::Written;
use crate::formats::distributions::identity;
use crate::formats::rewards::rules_of;
use crate::formats::text::decimal;
use crate::model::{Model, SparseMatrix, numbered, to_dense};
use rustc_hash::FxHashSet;

/// A table of up to this many rows and columns is easier to read and edit as a matrix.
const MATRIX_SIDE: usize = 12;

/// Words that the solvers' parsers never take as names.
const RESERVED: &str = "discount values states actions observations T O R uniform identity reward cost start include exclude reset";

pub fn write(model: &Model) -> Written {
    let mut warnings = Vec::new();
    let seen = identity(model.states().len());
    let all_actions = 0..model.actions().len() as u32;
    let mdp = model.observations() == model.states()
        && model.first_emission() == Some(&seen)
        && all_actions.clone().all(|action| *model.emission(action) == seen);
    if !mdp && model.first_emission().is_some() {
        warnings.push(
            "A .pomdp file has no observation before the first action, so this model's is left out. JSON keeps it."
                .to_owned(),
        );
    }

    let mut text = format!("discount: {}\nvalues: reward\n", decimal(model.discount()));
    let mut declare = |list: &str, names: &[String]| {
        if names == numbered("", names.len()) {
            text += &format!("{list}: {}\n", names.len());
            return names.to_vec();
        }
        let legal = legal_names(names, &list[..1]);
        if legal != names {
            warnings.push(format!(
                "Some {list} were renamed, because a .pomdp file can't hold their names. JSON keeps them."
            ));
        }
        text += &format!("{list}: {}\n", legal.join(" "));
        legal
    };
    let states = declare("states", model.states());
    let actions = declare("actions", model.actions());
    let observations = if mdp { Vec::new() } else { declare("observations", model.observations()) };
    text += &format!("start: {}\n", row_text(&model.initial()));

    for (action, name) in all_actions.clone().zip(&actions) {
        table(&mut text, &format!("T: {name}"), model.transition(action), &states, &states);
    }
    for (action, name) in all_actions.zip(&actions).filter(|_| !mdp) {
        table(&mut text, &format!("O: {name}"), model.emission(action), &states, &observations);
    }
    text.push('\n');
    let axes = [&actions, &states, &states, &observations];
    for (cell, reward) in rules_of(model) {
        let named = cell.iter().zip(axes).take(if mdp { 3 } else { 4 });
        let words: Vec<_> =
            named.map(|(pick, names)| pick.map_or("*", |index| &names[index as usize])).collect();
        text += &format!("R: {} {}\n", words.join(" : "), decimal(reward));
    }
    Written::new(text, warnings)
}

fn row_text(row: &[f64]) -> String {
    row.iter().map(|&p| decimal(p)).collect::<Vec<_>>().join(" ")
}

fn table(text: &mut String, head: &str, matrix: &SparseMatrix, rows: &[String], columns: &[String]) {
    text.push('\n');
    if head.starts_with('T') && *matrix == identity(rows.len()) {
        *text += &format!("{head} identity\n");
    } else if rows.len().max(columns.len()) <= MATRIX_SIDE {
        *text += &format!("{head}\n");
        matrix.iter().for_each(|row| *text += &format!("{}\n", row_text(&to_dense(row, columns.len()))));
    } else {
        for (row, name) in matrix.iter().zip(rows) {
            for &(column, p) in row {
                *text += &format!("{head} : {name} : {} {}\n", columns[column as usize], decimal(p));
            }
        }
    }
}

/// Distinct names that begin with a letter and go on with letters, digits, `-` and `_`.
fn legal_names(names: &[String], prefix: &str) -> Vec<String> {
    let legal = |name: &String| {
        let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        let fits = plain.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && RESERVED.split(' ').all(|word| word != plain);
        if fits { plain } else { format!("{prefix}_{plain}") }
    };
    let legal: Vec<String> = names.iter().map(legal).collect();
    if legal.iter().collect::<FxHashSet<_>>().len() == names.len() {
        return legal;
    }
    legal.iter().enumerate().map(|(index, name)| format!("{name}_{index}")).collect()
}
