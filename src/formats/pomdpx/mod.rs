//! POMDPX, the factored format of SARSOP, flattened.
//!
//! A state is x·|Y| + y, where x is the part that the agent sees. An observation is x·|O| + o.

mod factor;
mod product;
mod variables;

use super::rewards::with_rewards;
use super::text::number;
use super::xml::{self, Element};
use crate::error::Result;
use crate::limits;
use crate::model::{Entry, Model, ModelParts, RewardTable, START, SparseMatrix, to_dense};
use crate::numeric::words::quoted;
use factor::Factor;
use product::Product;
use std::cell::RefCell;
use variables::Role::{Action, After, Before, Observation};
use variables::{Role, Variables, joined};

const SECTIONS: [&str; 7] = [
    "Description",
    "Discount",
    "Variable",
    "InitialStateBelief",
    "StateTransitionFunction",
    "ObsFunction",
    "RewardFunction",
];

pub fn read(text: &str) -> Result<Model> {
    let text = xml::well_formed(text)?;
    let document = xml::parse(&text)?;
    let root = Element::root(&document);
    if root.name() != "pomdpx" {
        return Err(
            root.fault(format!("The file holds {}, not <pomdpx>. Give a model.", quoted(root.name())))
        );
    }
    root.allow_only(&SECTIONS)?;
    let discount = root.require("Discount")?;
    let discount = number(discount.word()?)
        .filter(|discount| (0.0..=1.0).contains(discount))
        .ok_or_else(|| discount.fault("<Discount> must be a number from 0 to 1."))?;
    let declarations = root.require("Variable")?;
    let variables = Variables::read(declarations)?;
    let (states, sensed, seen) =
        (variables.count(Before), variables.count(Observation), variables.seen_names());
    let hidden = states / seen.len().max(1) as u32;
    limits::ENTRIES
        .check(u64::from(states) * u64::from(variables.count(Action)))
        .and(limits::OBSERVATIONS.check(u64::from(states / hidden) * u64::from(sensed)))
        .map_err(|error| declarations.locate(error))?;

    let mut warnings = Vec::new();
    let initial = if root.get("InitialStateBelief")?.is_some() {
        let mut start = Product::read(root, "InitialStateBelief", &variables, &[Before])?;
        let initial = to_dense(start.row(&mut vec![0; variables.list.len()])?, states as usize);
        warnings.extend(start.warnings());
        initial
    } else {
        warnings.push("There is no <InitialStateBelief>. It was taken as uniform.".to_owned());
        vec![1.0 / f64::from(states); states as usize]
    };
    let mut moves = Product::read(root, "StateTransitionFunction", &variables, &[Action, Before, After])?;
    let mut sensors = Product::read(root, "ObsFunction", &variables, &[Action, After, Observation])?;
    let rewards = rewards(root, &variables)?;

    let transition = flatten(&mut moves, &variables, Before, &|_| 0)?;
    let emission = flatten(&mut sensors, &variables, After, &|state| state / hidden * sensed)?;
    warnings.extend(moves.warnings().chain(sensors.warnings()));
    let sensed_names = variables.names(Observation);
    let mut observations = joined(seen.clone(), &sensed_names);
    let first_emission = if observations.is_empty() {
        // The format allows an agent that sees nothing.
        observations.push("(none)".to_owned());
        None
    } else {
        first_emission(&initial, &seen, !sensed_names.is_empty(), &mut observations)
    };
    let parts = ModelParts {
        states: variables.names(Before),
        actions: variables.names(Action),
        observations,
        discount,
        initial,
        transition,
        emission,
        first_emission,
        reward: RewardTable::ByAction(Vec::new()),
        warnings,
    };

    let mut parents = rewards.iter().flat_map(|factor| &factor.parents);
    let by_outcome = parents.any(|parent| matches!(variables.list[parent.0].role, After | Observation));
    let working = RefCell::new((rewards, vec![0; variables.list.len()], [u32::MAX; 4]));
    with_rewards(parts, by_outcome, &|state, action, next, observation| {
        let (factors, values, assigned) = &mut *working.borrow_mut();
        for (role, index) in [(Before, state), (Action, action), (After, next), (Observation, observation)] {
            if std::mem::replace(&mut assigned[role as usize], index) != index {
                variables.assign(role, index, values);
            }
        }
        factors.iter_mut().fold(0.0, |sum, factor| sum + factor.reward(values))
    })
}

fn rewards<'a>(root: Element<'a>, variables: &Variables) -> Result<Vec<Factor<'a>>> {
    let section = root.require("RewardFunction")?;
    section.allow_only(&["Func"])?;
    limits::VARIABLES.check(section.children().count() as u64).map_err(|error| section.locate(error))?;
    let roles = [Action, Before, After, Observation];
    section.children().map(|element| Factor::read(element, variables, section.name(), None, &roles)).collect()
}

/// A matrix for each action, with rows by `role`. `shift` is added to the columns of a row.
fn flatten(
    product: &mut Product,
    variables: &Variables,
    role: Role,
    shift: &dyn Fn(u32) -> u32,
) -> Result<Vec<SparseMatrix>> {
    let (mut tables, mut values, mut stored) = (Vec::new(), vec![0; variables.list.len()], 0);
    for action in 0..variables.count(Action) {
        variables.assign(Action, action, &mut values);
        let mut table = SparseMatrix::default();
        for state in 0..variables.count(role) {
            variables.assign(role, state, &mut values);
            let shift = shift(state);
            table.push_row(product.row(&mut values)?.iter().map(|&(column, p): &Entry| (column + shift, p)));
            limits::ENTRIES.check(stored + table.stored() as u64)?;
        }
        stored += table.stored() as u64;
        tables.push(table);
    }
    Ok(tables)
}

/// The agent sees x at the start too, before any `ObsVar` has a value. That needs a further observation for each x that can
/// come first, unless only one can, or there is no `ObsVar`.
fn first_emission(
    initial: &[f64],
    seen: &[String],
    has_sensors: bool,
    observations: &mut Vec<String>,
) -> Option<SparseMatrix> {
    let blocks = initial.chunks(initial.len() / seen.len().max(1));
    let possible: Vec<bool> = blocks.clone().map(|block| block.iter().any(|&p| p > 0.0)).collect();
    if has_sensors && possible.iter().filter(|&&possible| possible).count() == 1 {
        return None;
    }
    let mut table = SparseMatrix::default();
    for (x, block) in blocks.enumerate() {
        if has_sensors && possible[x] {
            observations.push(format!("{} {START}", seen[x]));
        }
        table.push_row([(if has_sensors { observations.len() - 1 } else { x } as u32, 1.0)]);
        table.repeat_row(block.len() - 1);
    }
    Some(table)
}
