//! The `.alpha` and `.pg` files of pomdp-solve.

use super::{action_name, misfit, vector};
use crate::error::{Error, Result};
use crate::formats::text::{content_lines, number, syntax, whole};
use crate::model::{Model, dot};
use crate::numeric::words::{listed, quoted};
use crate::occupancy::{implied_rewards, node_values};
use crate::policy::{AlphaVector, Graph, GraphNode, Policy};

/// Values within this of each other tie.
const TIE: f64 = 1e-9;
/// How far, relative to its size, a graph's value may be from what its vectors claim.
const AGREEMENT: f64 = 1e-3;
const FINITE_HORIZON: &str = "this looks like a finite-horizon solution, whose .pg file is not a controller";

/// An action, by index or by name, and then a number for each state, repeated. The numbers may begin on the action's line,
/// and may run over several lines.
pub fn alpha(model: &Model, text: &str) -> Result<Vec<AlphaVector>> {
    let count = model.states().len();
    let (mut lines, mut vectors) = (content_lines(text).peekable(), Vec::new());
    while let Some((line, head)) = lines.next() {
        // A name may hold spaces, as those of a flattened POMDPX model do.
        let named =
            |name: &str| model.actions().iter().position(|known| known == name).map(|index| index as u64);
        let (word, rest) =
            head.split_once(char::is_whitespace).filter(|_| named(head).is_none()).unwrap_or((head, ""));
        let action = whole(word).or_else(|| named(word)).ok_or_else(|| {
            let names = listed(model.actions());
            syntax(line, format!("Expected an action's index or its name ({names}), found {}.", quoted(word)))
        })?;
        let mut values = numbers(line, rest)?;
        let continues =
            |row: &str| whole(row).is_none() && row.split_whitespace().next().and_then(number).is_some();
        while let Some((line, row)) = lines.next_if(|(_, row)| {
            values.is_empty() || (rest.is_empty() && values.len() < count && continues(row))
        }) {
            values.extend(numbers(line, row)?);
        }
        if values.len() != count {
            let fact = format!("This vector has {} numbers, and the model has {count} states.", values.len());
            return Err(misfit(fact).at_line(line));
        }
        vectors.push(vector(model, action, values, None).map_err(|error| error.at_line(line))?);
    }
    Ok(vectors)
}

fn numbers(line: u32, row: &str) -> Result<Vec<f64>> {
    let refuse = |word| syntax(line, format!("Expected a number, found {}.", quoted(word)));
    row.split_whitespace().map(|word| number(word).ok_or_else(|| refuse(word))).collect()
}

fn node(model: &Model, index: usize, row: &str) -> Result<GraphNode> {
    let words: Vec<_> = row.split_whitespace().collect();
    let observations = model.observations().len();
    if words.len() != observations + 2 {
        let found = words.len().saturating_sub(2);
        return Err(misfit(format!(
            "This node has {found} successors, and the model has {observations} observations."
        )));
    }
    let parse = |word: &str| {
        let index = whole(word).and_then(|index| u32::try_from(index).ok());
        index.ok_or_else(|| syntax(0, format!("Expected a whole number, found {}.", quoted(word))))
    };
    if parse(words[0])? as usize != index {
        return Err(Error::policy(format!(
            "Expected node {index}, found {}. Number the nodes from 0, in order.",
            words[0]
        )));
    }
    let next =
        words[2..].iter().map(|&word| (!matches!(word, "-" | "X" | "x")).then(|| parse(word)).transpose());
    let action = action_name(model, parse(words[1])?.into())?;
    Ok(GraphNode::new(action, next.collect::<Result<_>>()?))
}

/// `node action next₀ …` on each line. It starts at the node that is best at the start belief.
pub fn graph(model: &Model, text: &str, vectors: Option<Vec<AlphaVector>>) -> Result<Policy> {
    let rows: Vec<_> = content_lines(text).collect();
    let read = |(index, &(line, row))| node(model, index, row).map_err(|error| error.at_line(line));
    let nodes: Vec<_> = rows.iter().enumerate().map(read).collect::<Result<_>>()?;
    let start_value = |values: &Vec<f64>| dot(model.initial_belief(), values);
    let finish = |mut nodes: Vec<GraphNode>, values: Vec<Vec<f64>>, start: usize, warnings| {
        nodes.iter_mut().zip(values).for_each(|(node, values)| node.values = Some(values));
        Ok(Policy::Graph { nodes, start: start as u32, warnings })
    };
    let dangling =
        nodes.iter().position(|node| node.next.iter().flatten().any(|&next| next as usize >= nodes.len()));

    let Some(vectors) = vectors else {
        if let Some(index) = dangling {
            let message = "This node leads to one that the file doesn't hold, as in a finite-horizon solution. Give the .alpha file.";
            return Err(Error::policy(message).at_line(rows[index].0));
        }
        return match node_values(model, &Graph::new(&nodes, 0, model)?, model.planning_discount()) {
            Some(values) => {
                let start = best(&values.iter().map(start_value).collect::<Vec<_>>());
                finish(nodes, values, start, Vec::new())
            }
            None => finish(
                nodes,
                Vec::new(),
                0,
                vec![
                    "The graph starts at node 0. Give its .alpha file too, to start at the best node.".into(),
                ],
            ),
        };
    };
    if vectors.len() != nodes.len()
        || vectors.iter().zip(&nodes).any(|(vector, node)| vector.action != node.action)
    {
        return Err(Error::policy(
            "The nodes are not those of the .alpha file. Give two files from the same run.",
        ));
    }
    let claims: Vec<f64> = vectors.iter().map(|vector| start_value(&vector.values)).collect();
    let start = best(&claims);
    let claimed: Vec<_> = vectors.iter().map(|vector| vector.values.clone()).collect();
    let (mismatch, causes) = if dangling.is_some() {
        ("The graph leads to nodes that it doesn't hold".to_owned(), FINITE_HORIZON.to_owned())
    } else if model.discount() == 1.0 {
        ("The model has no discount".to_owned(), FINITE_HORIZON.to_owned())
    } else {
        let (graph, claim) = (Graph::new(&nodes, 0, model)?, claims[start]);
        let differs = |values: &Vec<Vec<f64>>| {
            (start_value(&values[start]) - claim).abs() > AGREEMENT * claim.abs().max(1.0)
        };
        let Some(values) = node_values(model, &graph, model.discount()).filter(differs) else {
            return finish(nodes, claimed, start, Vec::new());
        };
        let found = start_value(&values[start]);
        let mismatch = format!("Running the graph is worth {found:.4}, and its vectors claim {claim:.4}");
        if is_controller(model, &graph, &claimed) {
            let warning =
                format!("{mismatch}, since they were solved for other rewards. The graph is run as it is.");
            return finish(nodes, values, start, vec![warning]);
        }
        (mismatch, format!("either the model has changed since it was solved, or {FINITE_HORIZON}"))
    };
    let warning = format!(
        "{mismatch}, so {causes}. The policy acts by the alpha vectors alone. To run a graph as it is, give only its .pg file."
    );
    Ok(Policy::AlphaVectors { vectors, warnings: vec![warning] })
}

/// Whether the values are the graph's own under some rewards: nodes that take the same action must imply the same ones.
/// A graph with no two such nodes shows nothing either way.
fn is_controller(model: &Model, graph: &Graph, values: &[Vec<f64>]) -> bool {
    let rewards = implied_rewards(model, graph, values);
    let size = rewards.iter().flatten().fold(0.0, |size: f64, reward| size.max(reward.abs()));
    let mut firsts = vec![None; model.actions().len()];
    let agree = graph.nodes.iter().zip(&rewards).all(|(node, own)| {
        let first: &Vec<f64> = firsts[node.0 as usize].get_or_insert(own);
        first.iter().zip(own).all(|(one, other)| (one - other).abs() <= AGREEMENT * size)
    });
    agree && firsts.iter().flatten().count() < rewards.len()
}

/// The first index that ties with the largest value.
fn best(values: &[f64]) -> usize {
    let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    values.iter().position(|&value| value >= top - TIE).unwrap_or(0)
}
