//! SARSOP's `.policy`. `obsValue` is x, the part of the state that the agent sees, and a vector spans the rest.

use super::{misfit, vector};
use crate::error::Result;
use crate::formats::xml::{self, Element};
use crate::limits;
use crate::model::Model;
use crate::policy::AlphaVector;

pub fn read(model: &Model, text: &str) -> Result<Vec<AlphaVector>> {
    let text = xml::well_formed(text)?;
    let document = xml::parse(&text)?;
    let list = Element::root(&document).require("AlphaVector")?;
    list.allow_only(&["Vector", "SparseVector"])?;
    let (length, seen) = (list.count_attribute("vectorLength")?, list.count_attribute("numObsValue")?);
    let (states, count) = (model.states().len() as u64, list.children().count() as u64);
    if length.saturating_mul(seen) != states {
        let span = if seen == 1 { length.to_string() } else { format!("{seen} × {length}") };
        return Err(
            list.locate(misfit(format!("The vectors span {span} states, and the model has {states}.")))
        );
    }
    let stated = list.attribute("numVectors").map(|_| list.count_attribute("numVectors")).transpose()?;
    if count == 0 || stated.is_some_and(|stated| stated != count) {
        let stated = stated.unwrap_or(1).max(1);
        return Err(
            list.fault(format!("Expected {stated} vectors, found {count}. Check that the file is whole."))
        );
    }
    limits::ENTRIES.check(count * length).map_err(|error| list.locate(error))?;
    let read = |element: Element| {
        let x = element.count_attribute("obsValue")?;
        if x >= seen {
            return Err(element.fault(format!("obsValue is {x}. Give a number below numObsValue, {seen}.")));
        }
        let values = if element.name() == "Vector" { element.numbers()? } else { sparse(element, length)? };
        let states = ((x * length) as u32..((x + 1) * length) as u32).collect();
        vector(model, element.count_attribute("action")?, values, Some(states))
    };
    list.children().map(|element| read(element).map_err(|error| element.locate(error))).collect()
}

fn sparse(element: Element, length: u64) -> Result<Vec<f64>> {
    element.allow_only(&["Entry"])?;
    let mut values = vec![0.0; length as usize];
    for entry in element.children() {
        match entry.numbers()?[..] {
            [index, value] if (index as u64) < length && index as u64 as f64 == index => {
                values[index as usize] = value
            }
            _ => return Err(entry.fault(format!("<Entry> must hold an index below {length} and a value."))),
        }
    }
    Ok(values)
}
