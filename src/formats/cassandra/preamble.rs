//! The statements of a `.pomdp` file other than its tables.

use super::tokens::Tokens;
use crate::error::{Error, Result};
use crate::formats::axis::Axis;
use crate::formats::distributions::{probability, sums_to_one};
use crate::formats::text::{Warnings, number, syntax, whole};
use crate::numeric::words::quoted;

#[derive(Default)]
pub struct Preamble<'a> {
    pub discount: Option<f64>,
    pub costs: bool,
    pub states: Option<Axis>,
    pub actions: Option<Axis>,
    pub observations: Option<Axis>,
    /// The keyword, line and words of the start belief, which may come before the states that it names.
    start: Option<(&'a str, u32, Tokens<'a>)>,
    seen: Vec<&'a str>,
    pub warnings: Warnings,
}

impl<'a> Preamble<'a> {
    /// Reads the statement whose keyword was just taken.
    pub fn statement(&mut self, keyword: &'a str, line: u32, tokens: &mut Tokens<'a>) -> Result<()> {
        let subject = if matches!(keyword, "include" | "exclude") { "start" } else { keyword };
        if self.seen.contains(&subject) {
            return Err(syntax(line, format!("\"{subject}:\" is given twice. Keep one.")));
        }
        self.seen.push(subject);
        match subject {
            "discount" => {
                let discount = tokens.number().ok_or_else(|| tokens.expected("a discount from 0 to 1"))?;
                if !(0.0..=1.0).contains(&discount) {
                    let message = format!("The discount is {discount}. Give a number from 0 to 1.");
                    return Err(Error::model(message).at_line(line));
                }
                self.discount = Some(discount);
            }
            "values" => {
                if matches!(tokens.word, "rewards" | "costs") {
                    self.warnings.add(
                        line,
                        "\"values:\" takes \"reward\" or \"cost\". The plural was read as the singular.",
                    );
                } else if !matches!(tokens.word, "reward" | "cost") {
                    return Err(tokens.expected("\"reward\" or \"cost\""));
                }
                self.costs = tokens.take().starts_with("cost");
            }
            "states" => self.states = Some(self.axis("state", line, tokens)?),
            "actions" => self.actions = Some(self.axis("action", line, tokens)?),
            "observations" => self.observations = Some(self.axis("observation", line, tokens)?),
            "start" => {
                self.start = Some((keyword, line, tokens.clone()));
                while !tokens.at_statement() {
                    tokens.take();
                }
            }
            _ => {
                let known = "discount, values, states, actions, observations, start, T, O and R";
                let keyword = quoted(&format!("{keyword}:"));
                return Err(syntax(
                    line,
                    format!("{keyword} is not part of the .pomdp format. Its keywords are {known}."),
                ));
            }
        }
        Ok(())
    }

    fn axis(&mut self, what: &str, line: u32, tokens: &mut Tokens) -> Result<Axis> {
        let mut ahead = tokens.clone();
        let count = whole(ahead.take());
        // Words on later lines are more likely a mistyped statement than names that follow a number.
        if let Some(count) = count.filter(|_| ahead.at_statement() || ahead.line > tokens.line) {
            *tokens = ahead;
            return Axis::counted(what, count).map_err(|error| error.at_line(line));
        }
        let mut axis = Axis::new(what);
        while !tokens.at_statement() {
            if matches!(tokens.word, "*" | ":")
                || (number(tokens.word).is_some() && whole(tokens.word).is_none())
            {
                return Err(tokens.expected(&format!("a count of {what}s, or their names")));
            }
            if whole(tokens.word).is_some() {
                self.warnings.add(
                    tokens.line,
                    "A number is used as a name. Where it appears it means that name, not an index.",
                );
            }
            axis.push(tokens.word).map_err(|error| error.at_line(tokens.line))?;
            tokens.take();
        }
        axis.finished().map_err(|error| error.at_line(line))
    }

    /// The start belief, if a statement has given one since this was last asked.
    pub fn take_start(&mut self, states: &Axis) -> Result<Option<Vec<f64>>> {
        let Some((keyword, line, mut tokens)) = self.start.take() else { return Ok(None) };
        let mut ahead = tokens.clone();
        let first = ahead.take();
        let alone = ahead.at_statement();
        let mut belief = vec![0.0; states.len()];
        if keyword == "start" {
            if first == "uniform" && alone && !states.has_name(first) {
                return Ok(Some(vec![1.0 / states.len() as f64; states.len()]));
            }
            let index = alone && whole(first).is_some() && !(states.len() == 1 && first == "1");
            if !index && tokens.clone().number().is_some() {
                let shape = || "one for each state".to_owned();
                tokens.numbers(states.len() as u64, &shape, line, &mut |state, p, _| {
                    probability(p).map(|p| belief[state as usize] = p)
                })?;
                sums_to_one(belief.iter().sum(), || "the start belief".to_owned())
                    .map_err(|error| error.at_line(line))?;
                return Ok(Some(belief));
            }
            if index && self.observations.is_some() {
                self.warnings.add(
                    line,
                    "\"start:\" with one whole number was read as the index of the only start state.",
                );
            } else if !alone && !tokens.at_statement() {
                self.warnings.add(line, "\"start:\" with several names was read as \"start include:\".");
            }
        }
        while !tokens.at_statement() {
            if tokens.word == "*" {
                belief.fill(1.0);
            } else {
                belief[states.resolve(tokens.word).map_err(|error| error.at_line(tokens.line))? as usize] =
                    1.0;
            }
            tokens.take();
        }
        if keyword == "exclude" {
            belief.iter_mut().for_each(|listed| *listed = 1.0 - *listed);
        }
        let count: f64 = belief.iter().sum();
        if count == 0.0 {
            return Err(Error::model("The start belief holds no state. Leave it at least one.").at_line(line));
        }
        Ok(Some(belief.iter().map(|listed| listed / count).collect()))
    }
}
