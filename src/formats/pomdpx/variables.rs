//! The variables of a POMDPX file, and how each contributes to a flat index.

use crate::error::{Error, Result};
use crate::formats::axis::Axis;
use crate::formats::text::whole;
use crate::formats::xml::Element;
use crate::limits::{self, Limit};
use crate::numeric::words::quoted;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Action,
    /// A state variable before the move.
    Before,
    After,
    Observation,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub role: Role,
    pub values: Axis,
    /// What one step of this variable adds to its role's flat index.
    pub stride: u32,
    seen: bool,
}

/// A variable's id is its index in this list. Within a role, the one that changes slowest in the flat index comes first.
pub struct Variables<'a> {
    pub list: Vec<Variable<'a>>,
    /// The number of joint values, by role.
    counts: [u32; 4],
}

impl<'a> Variables<'a> {
    pub fn read(section: Element<'a>) -> Result<Self> {
        section.allow_only(&["StateVar", "ObsVar", "ActionVar", "RewardVar"])?;
        let mut variables = Self { list: Vec::new(), counts: [1; 4] };
        for element in section.children() {
            let declared: &[_] = match element.name() {
                "StateVar" => &[
                    ("vnamePrev", Role::Before, "s", limits::STATES),
                    ("vnameCurr", Role::After, "s", limits::STATES),
                ],
                "ObsVar" => &[("vname", Role::Observation, "o", limits::OBSERVATIONS)],
                "ActionVar" => &[("vname", Role::Action, "a", limits::ACTIONS)],
                _ => &[],
            };
            for &(attribute, role, prefix, limit) in declared {
                let name = element.require_attribute(attribute)?;
                variables
                    .declare(element, name, role, prefix, limit)
                    .map_err(|error| element.locate(error))?;
            }
        }
        for (role, tag) in [(Role::Before, "StateVar"), (Role::Action, "ActionVar")] {
            if variables.of(role).next().is_none() {
                return Err(section.fault(format!("<Variable> has no <{tag}>. Add one.")));
            }
        }
        variables.list.sort_by_key(|variable| !variable.seen);
        let mut strides = [1; 4];
        for variable in variables.list.iter_mut().rev() {
            variable.stride = strides[variable.role as usize];
            strides[variable.role as usize] *= variable.values.len() as u32;
        }
        Ok(variables)
    }

    fn declare(
        &mut self,
        element: Element,
        name: &'a str,
        role: Role,
        prefix: &str,
        limit: Limit,
    ) -> Result<()> {
        limits::VARIABLES.check(self.list.len() as u64 + 1)?;
        if self.list.iter().any(|known| known.name == name) {
            return Err(Error::model(format!("Two variables are called {}. Rename one.", quoted(name))));
        }
        let seen = match element.attribute("fullyObs").map(str::to_ascii_lowercase).as_deref() {
            None | Some("false" | "0") => false,
            Some("true" | "1") => true,
            Some(other) => {
                return Err(element.fault(format!("fullyObs is {}. Give true or false.", quoted(other))));
            }
        };
        let mut values = Axis::new(&format!("{name} value"));
        match (element.get("ValueEnum")?, element.get("NumValues")?) {
            (Some(names), None) => names.words().try_for_each(|word| values.push(word))?,
            (None, Some(count)) => {
                let size =
                    whole(count.word()?).ok_or_else(|| count.fault("<NumValues> must be a whole number."))?;
                (0..limit.check(size)?).try_for_each(|index| values.push(&format!("{prefix}{index}")))?;
            }
            _ => {
                return Err(
                    element.fault(format!("Give {} either <ValueEnum> or <NumValues>.", quoted(name)))
                );
            }
        }
        let values = values.finished()?;
        let count = &mut self.counts[role as usize];
        *count = limit.check(u64::from(*count) * values.len() as u64)? as u32;
        self.list.push(Variable { name, role, values, stride: 0, seen });
        Ok(())
    }

    pub fn of(&self, role: Role) -> impl Iterator<Item = (usize, &Variable<'a>)> {
        self.list.iter().enumerate().filter(move |(_, variable)| variable.role == role)
    }

    pub fn count(&self, role: Role) -> u32 {
        self.counts[role as usize]
    }

    /// The variable of this name, which must have one of the roles that `within` allows.
    pub fn find(&self, name: &str, roles: &[Role], within: &str) -> Result<usize> {
        let allowed = || self.list.iter().enumerate().filter(|(_, variable)| roles.contains(&variable.role));
        allowed().find(|(_, variable)| variable.name == name).map(|(id, _)| id).ok_or_else(|| {
            let names: Vec<_> = allowed().take(12).map(|(_, variable)| variable.name).collect();
            Error::model(format!(
                "{} can't stand here in <{within}>. Use: {}.",
                quoted(name),
                names.join(", ")
            ))
        })
    }

    /// Sets the values of one role's variables from their flat index.
    pub fn assign(&self, role: Role, index: u32, values: &mut [u32]) {
        self.of(role).for_each(|(id, variable)| values[id] = variable.value_in(index));
    }

    /// The names of the joint values of a role.
    pub fn names(&self, role: Role) -> Vec<String> {
        joint_names(self.of(role).map(|(_, variable)| variable))
    }

    /// The names of the joint values of the state variables that the agent sees. None if it sees none.
    pub fn seen_names(&self) -> Vec<String> {
        joint_names(self.of(Role::Before).map(|(_, variable)| variable).filter(|variable| variable.seen))
    }
}

impl Variable<'_> {
    #[inline]
    pub fn value_in(&self, index: u32) -> u32 {
        index / self.stride % self.values.len() as u32
    }
}

/// No value's name holds a space, so names joined by spaces are distinct.
pub fn joined(slow: Vec<String>, fast: &[String]) -> Vec<String> {
    match (slow.len(), fast.len()) {
        (0, _) => fast.to_vec(),
        (_, 0) => slow,
        _ => slow
            .iter()
            .flat_map(|first| fast.iter().map(move |second| [first, " ", second].concat()))
            .collect(),
    }
}

fn joint_names<'a>(variables: impl Iterator<Item = &'a Variable<'a>>) -> Vec<String> {
    variables.fold(Vec::new(), |names, variable| joined(names, &variable.values.clone().into_names()))
}
