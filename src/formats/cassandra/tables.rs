//! The `T:`, `O:` and `R:` statements of a `.pomdp` file, and the model that they add up to.

use super::preamble::Preamble;
use super::tokens::Tokens;
use crate::error::Result;
use crate::formats::axis::{Axis, Pick};
use crate::formats::distributions::{Distributions, Row, identity, probability};
use crate::formats::rewards::RewardRules;
use crate::formats::text::syntax;
use crate::model::{Model, ModelParts, RewardTable, to_sparse};

struct Reader<'a> {
    tokens: Tokens<'a>,
    preamble: Preamble<'a>,
    /// The line of the statement being read.
    line: u32,
    initial: Vec<f64>,
}

pub fn read(text: &str) -> Result<Model> {
    let (mut tokens, mut preamble) = (Tokens::new(text), Preamble::default());
    while !(matches!(tokens.word, "" | "T" | "O" | "R") && tokens.at_statement()) {
        let line = tokens.line;
        preamble.statement(tokens.keyword()?, line, &mut tokens)?;
    }
    let missing = |list| {
        syntax(
            tokens.line,
            format!("There is no \"{list}:\" before the tables. Add it, with a count or names."),
        )
    };
    let states = preamble.states.take().ok_or_else(|| missing("states"))?;
    let actions = preamble.actions.take().ok_or_else(|| missing("actions"))?;
    let observations = preamble.observations.clone();
    let initial =
        preamble.take_start(&states)?.unwrap_or_else(|| vec![1.0 / states.len() as f64; states.len()]);

    let mut reader = Reader { tokens, preamble, line: 1, initial };
    let mut transition = Distributions::new(states.len());
    let mut emission = Distributions::new(observations.as_ref().map_or(0, Axis::len));
    let mut rewards = RewardRules::default();
    while !reader.tokens.word.is_empty() {
        let line = reader.tokens.line;
        reader.line = line;
        match (reader.tokens.keyword()?, &observations) {
            ("T", _) => reader.distribution(&mut transition, [&actions, &states, &states])?,
            ("O", Some(observations)) => {
                reader.distribution(&mut emission, [&actions, &states, observations])?
            }
            ("O", None) => {
                return Err(syntax(line, "\"O:\" needs \"observations:\" before the tables. Add it."));
            }
            ("R", Some(observations)) => {
                reader.reward(&mut rewards, &[&actions, &states, &states, observations])?
            }
            ("R", None) => reader.reward(&mut rewards, &[&actions, &states, &states])?,
            (list @ ("states" | "actions" | "observations" | "values"), _) => {
                return Err(syntax(
                    line,
                    format!("\"{list}:\" comes after a table. Give it once, before the tables."),
                ));
            }
            (keyword, _) => {
                reader.preamble.statement(keyword, line, &mut reader.tokens)?;
                if let Some(start) = reader.preamble.take_start(&states)? {
                    reader.initial = start;
                }
            }
        }
    }

    let emission =
        observations.as_ref().map(|_| emission.finished(actions.len(), states.len())).transpose()?;
    let transition = transition.finished(actions.len(), states.len())?.build("T", Some(&actions), &states)?;
    let (emission, first_emission) = match emission {
        Some(emission) => (emission.build("O", Some(&actions), &states)?, None),
        None => (vec![identity(states.len()); actions.len()], Some(identity(states.len()))),
    };
    let Preamble { discount, mut warnings, .. } = reader.preamble;
    if let Some(line) = reader.tokens.bare_point {
        warnings.add(
            line,
            "A number has no digit before its point, which some solvers refuse. It was read as 0.x.",
        );
    }
    let mut warnings = warnings.into_list();
    if discount.is_none() {
        warnings.push("There is no \"discount:\". It was taken as 1.".to_owned());
    }
    rewards.complete(ModelParts {
        observations: observations.unwrap_or_else(|| states.clone()).into_names(),
        states: states.into_names(),
        actions: actions.into_names(),
        discount: discount.unwrap_or(1.0),
        initial: reader.initial,
        transition,
        emission,
        first_emission,
        reward: RewardTable::ByAction(Vec::new()),
        warnings,
    })
}

/// What the numbers after the named axes range over, for a message.
fn shape(open: &[&Axis]) -> String {
    match open {
        [] => "the statement names one cell".to_owned(),
        [columns] => format!("one for each {}", columns.what),
        [rows, columns, ..] => format!("{} rows of {}", rows.len(), columns.len()),
    }
}

impl Reader<'_> {
    /// Reads `a : s : …` for as many axes as the statement names, and returns that number too.
    fn picks(&mut self, axes: &[&Axis]) -> Result<([Pick; 4], usize)> {
        let (mut picks, mut named) = ([None; 4], 0);
        while named == 0 || (named < axes.len() && self.tokens.eat(":")) {
            let Tokens { word, line, .. } = self.tokens;
            if matches!(word, "" | ":") {
                return Err(self
                    .tokens
                    .expected(&format!("the {}'s name, its index or *", axes[named].what)));
            }
            if word != "*" {
                picks[named] = Some(axes[named].resolve(word).map_err(|error| error.at_line(line))?);
            }
            self.tokens.take();
            named += 1;
        }
        Ok((picks, named))
    }

    fn pass_colon(&mut self) {
        if self.tokens.eat(":") {
            self.preamble.warnings.add(self.line, "A colon stands before a value. It was passed over.");
        }
    }

    fn numbers(&mut self, open: &[&Axis], each: &mut dyn FnMut(u64, f64, u32) -> Result<()>) -> Result<()> {
        let count = open.iter().map(|axis| axis.len() as u64).product();
        self.tokens.numbers(count, &|| shape(open), self.line, each)
    }

    fn distribution(&mut self, table: &mut Distributions, axes: [&Axis; 3]) -> Result<()> {
        let ([action, state, column, _], named) = self.picks(&axes)?;
        if named == 3 {
            self.pass_colon();
            return self.numbers(&[], &mut |_, p, line| {
                table.set_cell((action, state), column, probability(p)?, line)
            });
        }
        let square = axes[1].len() == axes[2].len();
        let row = match self.tokens.word {
            "uniform" => Some(table.uniform()),
            "identity" if square => Some(Row::Identity),
            "reset" if axes[2].what == "state" => Some(Row::Entries(to_sparse(&self.initial))),
            _ => None,
        };
        if let Some(row) = row {
            self.tokens.take();
            return table.set_row((action, state), row, self.line).map_err(|error| error.at_line(self.line));
        }
        let (width, mut entries) = (axes[2].len() as u64, Vec::new());
        self.numbers(&axes[named..], &mut |index, p, line| {
            if probability(p)? != 0.0 {
                entries.push(((index % width) as u32, p));
            }
            if index % width + 1 < width {
                return Ok(());
            }
            let state = if named == 2 { state } else { Some((index / width) as u32) };
            table.set_row((action, state), Row::Entries(std::mem::take(&mut entries)), line)
        })
    }

    fn reward(&mut self, rewards: &mut RewardRules, axes: &[&Axis]) -> Result<()> {
        let (mut cell, named) = self.picks(axes)?;
        if named + 2 < axes.len() {
            return Err(self
                .tokens
                .expected("a colon and a state: in a POMDP, \"R:\" names at least an action and a state"));
        }
        let mut ahead = self.tokens.clone();
        if axes.len() == 3 && ahead.eat(":") && ahead.eat("*") {
            self.tokens = ahead;
            self.preamble
                .warnings
                .add(self.line, "An MDP's \"R:\" has no observation field. Its fourth * was passed over.");
        }
        self.pass_colon();
        let sign = if self.preamble.costs { -1.0 } else { 1.0 };
        self.numbers(&axes[named..], &mut |mut index, value, _| {
            for (pick, axis) in cell.iter_mut().zip(axes).skip(named).rev() {
                *pick = Some((index % axis.len() as u64) as u32);
                index /= axis.len() as u64;
            }
            rewards.set(cell, sign * value + 0.0)
        })
    }
}
