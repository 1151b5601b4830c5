//! The joint distribution of one role's variables, as the product of a section's factors.

use super::factor::Factor;
use super::variables::{Role, Variables};
use crate::error::Result;
use crate::formats::xml::Element;
use crate::limits;
use crate::model::Entry;
use crate::numeric::words::quoted;

struct Term<'a> {
    factor: Factor<'a>,
    stride: u32,
    /// The parents whose values earlier terms choose.
    earlier: Vec<usize>,
}

pub struct Product<'a> {
    variables: &'a Variables<'a>,
    /// Each after its parents.
    terms: Vec<Term<'a>>,
    joint: Vec<Entry>,
    scratch: Vec<Entry>,
    work: u64,
}

impl<'a> Product<'a> {
    /// `roles` are those that parents may have, and the last is that of the variables whose distribution this is.
    pub fn read(root: Element<'a>, tag: &str, variables: &'a Variables<'a>, roles: &[Role]) -> Result<Self> {
        let own = roles[roles.len() - 1];
        let mut product =
            Self { variables, terms: Vec::new(), joint: Vec::new(), scratch: Vec::new(), work: 0 };
        if variables.of(own).next().is_none() && root.get(tag)?.is_none() {
            return Ok(product);
        }
        let section = root.require(tag)?;
        section.allow_only(&["CondProb"])?;
        let mut waiting: Vec<Factor> = Vec::new();
        for element in section.children() {
            let factor = Factor::read(element, variables, tag, Some(own), roles)?;
            if waiting.iter().any(|other| other.variable == factor.variable) {
                return Err(element.fault("An earlier <CondProb> has the same <Var>. Merge the two."));
            }
            waiting.push(factor);
        }
        let is_waiting = |waiting: &[Factor], id| waiting.iter().any(|factor| factor.variable == Some(id));
        if let Some((_, missing)) = variables.of(own).find(|&(id, _)| !is_waiting(&waiting, id)) {
            return Err(
                section.fault(format!("<{tag}> has no <CondProb> for {}. Add one.", quoted(missing.name)))
            );
        }
        while let Some(first) = waiting.first() {
            let ready = waiting
                .iter()
                .position(|factor| factor.parents.iter().all(|parent| !is_waiting(&waiting, parent.0)))
                .ok_or_else(|| {
                    first.element.fault("The parents here depend on each other in a circle. Break it.")
                })?;
            let factor = waiting.remove(ready);
            let parents = factor.parents.iter().map(|parent| parent.0);
            product.terms.push(Term {
                stride: factor.variable.map_or(0, |id| variables.list[id].stride),
                earlier: parents.filter(|&id| variables.list[id].role == own).collect(),
                factor,
            });
        }
        Ok(product)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.terms.iter().filter_map(|term| term.factor.warning.clone())
    }

    /// The distribution of the flat index, given the values of the other roles.
    pub fn row(&mut self, values: &mut [u32]) -> Result<&[Entry]> {
        self.joint.clear();
        self.joint.push((0, 1.0));
        for Term { factor, stride, earlier } in &mut self.terms {
            self.scratch.clear();
            for &(index, p) in &self.joint {
                earlier.iter().for_each(|&id| values[id] = self.variables.list[id].value_in(index));
                for &(value, q) in factor.row(values, self.variables, &mut self.work)? {
                    self.scratch.push((index + value * *stride, p * q));
                }
            }
            std::mem::swap(&mut self.joint, &mut self.scratch);
            self.work += self.joint.len() as u64;
        }
        limits::FLATTENING.check(self.work)?;
        self.joint.sort_unstable_by_key(|entry| entry.0);
        Ok(&self.joint)
    }
}
