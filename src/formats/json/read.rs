//! Reads a JSON model, whose tables are nested arrays or lists of sparse entries.

use super::node::Node;
use super::{EMISSION, FIRST_EMISSION, INITIAL, REWARD, TRANSITION, VERSION};
use crate::error::{Error, Result};
use crate::formats::axis::{Axis, Pick};
use crate::formats::distributions::{Distributions, Finished, Row, probability, sums_to_one};
use crate::formats::rewards::RewardRules;
use crate::formats::text::{line_at, whole};
use crate::model::{Model, ModelParts, RewardTable, to_sparse};

const FIELDS: [&str; 10] = [
    "version",
    "states",
    "actions",
    "observations",
    "discount",
    "initial",
    "transition",
    "emission",
    "firstEmission",
    "reward",
];

/// Is called with a cell or row of a table, its value, and the JSON that gives it.
type Visit<'a, T> = &'a mut dyn FnMut(&[Pick], T, Node) -> Result<()>;

pub fn read(text: &str) -> Result<Model> {
    let root = Node::parse(text)?;
    let fields = root.fields()?;
    fields.require_version(VERSION)?;
    fields.allow_only(&FIELDS)?;
    let states = axis(fields.require("states")?, "state")?;
    let actions = axis(fields.require("actions")?, "action")?;
    let observations = axis(fields.require("observations")?, "observation")?;
    let discount = fields.require("discount")?;
    if !(0.0..=1.0).contains(&discount.number()?) {
        return Err(discount.expected("a discount from 0 to 1"));
    }

    let initial = initial(fields.require("initial")?, &states)?;
    let transition =
        distributions(fields.require("transition")?, &TRANSITION, &[&actions, &states, &states])?;
    let emission =
        distributions(fields.require("emission")?, &EMISSION, &[&actions, &states, &observations])?;
    let first = fields
        .get("firstEmission")
        .map(|node| distributions(node, &FIRST_EMISSION, &[&states, &observations]));
    let first = first.transpose()?;
    let rewards = rewards(fields.require("reward")?, [&actions, &states, &states, &observations])?;

    // Positions in these tables are offsets, because counting lines for each entry would be quadratic.
    let with_line =
        |error: Error| Error { line: error.line.map(|offset| line_at(text, offset as usize)), ..error };
    let finished = |table: Distributions, count| table.finished(count, states.len()).map_err(with_line);
    let build = |table: Finished, name, actions| table.build(name, actions, &states).map_err(with_line);
    let emission = finished(emission, actions.len())?;
    rewards.complete(ModelParts {
        transition: build(finished(transition, actions.len())?, "transition", Some(&actions))?,
        emission: build(emission, "emission", Some(&actions))?,
        first_emission: first
            .map(|table| build(finished(table, 1)?, "firstEmission", None))
            .transpose()?
            .and_then(|mut one| one.pop()),
        states: states.into_names(),
        actions: actions.into_names(),
        observations: observations.into_names(),
        discount: discount.number()?,
        initial,
        reward: RewardTable::ByAction(Vec::new()),
        warnings: Vec::new(),
    })
}

fn axis(node: Node, what: &str) -> Result<Axis> {
    if let Some(count) = whole(node.raw) {
        return Axis::counted(what, count).map_err(|error| node.locate(error));
    }
    let mut axis = Axis::new(what);
    for item in node.items()? {
        let name = item.text().ok_or_else(|| item.expected("a name in quotation marks"))?;
        axis.push(&name).map_err(|error| item.locate(error))?;
    }
    axis.finished().map_err(|error| node.locate(error))
}

fn is_sparse(table: Node) -> bool {
    table.raw.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']))
}

/// Visits each sparse entry's cell and number. A field that is left out means every item of its axis.
fn entries(table: Node, keys: &[&str], axes: &[&Axis], value: &str, each: Visit<f64>) -> Result<()> {
    let known = [keys, &[value]].concat();
    for entry in table.items()? {
        let fields = entry.fields()?;
        fields.allow_only(&known)?;
        let pick = |(key, axis): (&&str, &&Axis)| {
            let Some(node) = fields.get(key) else { return Ok(None) };
            let index = node.text().map_or_else(|| axis.index(node.raw), |name| axis.resolve(&name));
            index.map(Some).map_err(|error| node.locate(error))
        };
        let cell = keys.iter().zip(axes).map(pick).collect::<Result<Vec<_>>>()?;
        each(&cell, fields.require(value)?.number()?, entry).map_err(|error| entry.locate(error))?;
    }
    Ok(())
}

/// Visits each innermost row of nested arrays, with the indices that lead to it.
fn rows(table: Node, axes: &[&Axis], path: &mut Vec<Pick>, each: Visit<Vec<f64>>) -> Result<()> {
    let (items, count) = (table.items()?, axes[0].len());
    if items.len() != count {
        let message =
            format!("Expected {count} items (one for each {}), found {}.", axes[0].what, items.len());
        return Err(table.locate(Error::model(message)));
    }
    if axes.len() == 1 {
        let row = items.iter().map(|item| item.number()).collect::<Result<_>>()?;
        return each(path, row, table).map_err(|error| table.locate(error));
    }
    for (index, item) in (0..).zip(items) {
        path.push(Some(index));
        rows(item, &axes[1..], path, each)?;
        path.pop();
    }
    Ok(())
}

fn initial(table: Node, states: &Axis) -> Result<Vec<f64>> {
    let mut belief = Vec::new();
    if is_sparse(table) {
        let mut given = vec![None; states.len()];
        let mut otherwise = (0, 0.0);
        entries(table, &INITIAL, &[states], "probability", &mut |cell, p, entry| {
            let write = (entry.offset(), probability(p)?);
            match cell[0] {
                Some(state) => given[state as usize] = Some(write),
                None => otherwise = write,
            }
            Ok(())
        })?;
        belief.extend(
            given.iter().map(|write| write.filter(|write| write.0 > otherwise.0).unwrap_or(otherwise).1),
        );
    } else {
        rows(table, &[states], &mut Vec::new(), &mut |_, row, _| {
            row.into_iter().map(probability).collect::<Result<_>>().map(|row| belief = row)
        })?;
    }
    sums_to_one(belief.iter().sum(), || "initial".to_owned()).map_err(|error| table.locate(error))?;
    Ok(belief)
}

fn distributions(table: Node, keys: &[&str], axes: &[&Axis]) -> Result<Distributions> {
    let last = axes.len() - 1;
    let mut found = Distributions::new(axes[last].len());
    let row_of = |cell: &[Pick]| if last == 2 { (cell[0], cell[1]) } else { (None, cell[0]) };
    if is_sparse(table) {
        entries(table, keys, axes, "probability", &mut |cell, p, entry| {
            found.set_cell(row_of(cell), cell[last], probability(p)?, entry.offset())
        })?;
    } else {
        rows(table, axes, &mut Vec::new(), &mut |path, row, node| {
            row.iter().try_for_each(|&p| probability(p).map(drop))?;
            found.set_row(row_of(path), Row::Entries(to_sparse(&row)), node.offset())
        })?;
    }
    Ok(found)
}

fn rewards(table: Node, axes: [&Axis; 4]) -> Result<RewardRules> {
    let mut rules = RewardRules::default();
    if is_sparse(table) {
        entries(table, &REWARD, &axes, "reward", &mut |cell, reward, _| {
            rules.set([cell[0], cell[1], cell[2], cell[3]], reward)
        })?;
    } else {
        rows(table, &[axes[1], axes[0]], &mut Vec::new(), &mut |state, row, _| {
            (0..)
                .zip(row)
                .try_for_each(|(action, reward)| rules.set([Some(action), state[0], None, None], reward))
        })?;
    }
    Ok(rules)
}
