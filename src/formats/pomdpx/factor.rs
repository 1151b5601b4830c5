//! One `CondProb` or `Func`: a table whose wildcards are never expanded, and whose rows are worked out on demand.

use super::variables::{Role, Variables};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::distributions::{probability, sums_to_one};
use crate::formats::xml::Element;
use crate::limits;
use crate::model::{Entry, ROW_TOLERANCE};
use crate::numeric::words::quoted;
use rustc_hash::FxHashMap;

/// A factor with at most this many rows remembers those that it has worked out.
const REMEMBERED_ROWS: u64 = 1 << 16;
/// Scripts that write POMDPX often round to four digits, so a row may miss 1 by this much, with a warning.
const ROUNDING: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Value(u32),
    /// `*`: the same number for every value.
    Any,
    /// `-`: a number for each value.
    Each,
}

enum Numbers {
    List(Vec<f64>),
    /// Ones on the diagonal of a square of this side.
    Identity(u64),
    Constant(f64),
}

/// An `Entry` of the file.
struct Rule<'a> {
    element: Element<'a>,
    /// The parents marked `-`.
    enumerated: Vec<Digit>,
    own: Token,
    numbers: Numbers,
}

/// A variable's id and its number of values.
type Digit = (usize, u64);

/// A set of parents that some rules name the values of, and those rules by those values.
type Pattern = (Vec<Digit>, FxHashMap<u64, Vec<u32>>);

#[inline]
fn index(digits: &[Digit], values: &[u32]) -> u64 {
    digits.iter().fold(0, |index, &(id, size)| index * size + u64::from(values[id]))
}

pub struct Factor<'a> {
    pub element: Element<'a>,
    /// The variable that it gives the distribution of. A reward has none, and its rows have one column.
    pub variable: Option<usize>,
    pub parents: Vec<Digit>,
    /// About the first row that was rescaled by more than the usual tolerance.
    pub warning: Option<String>,
    width: u64,
    rules: Vec<Rule<'a>>,
    patterns: Vec<Pattern>,
    /// Spans of `entries` by row. Empty if the rows are too many to remember.
    spans: Vec<(u32, u32)>,
    entries: Vec<Entry>,
    matching: Vec<u32>,
    writes: Vec<Entry>,
}

impl<'a> Factor<'a> {
    /// `own` is the role of its variable, and `roles` those that its parents may have.
    pub fn read(
        element: Element<'a>,
        variables: &Variables,
        section: &str,
        own: Option<Role>,
        roles: &[Role],
    ) -> Result<Self> {
        element.allow_only(&["Var", "Parent", "Parameter"])?;
        let name = element.require("Var")?;
        let find = |role| variables.find(name.word()?, &[role], section).map_err(|error| name.locate(error));
        let variable = own.map(find).transpose()?;
        let size = |id: usize| variables.list[id].values.len() as u64;
        let mut parents: Vec<Digit> = Vec::new();
        if let Some(list) = element.get("Parent")? {
            for word in list.words().filter(|&word| word != "null") {
                let id = variables.find(word, roles, section).map_err(|error| list.locate(error))?;
                if parents.iter().any(|parent| parent.0 == id) {
                    return Err(list.fault(format!("The parent {} is listed twice. Keep one.", quoted(word))));
                }
                parents.push((id, size(id)));
            }
        }
        let rows = parents.iter().fold(1, |rows: u64, parent| rows.saturating_mul(parent.1));
        let width = variable.map_or(1, size);
        limits::FACTOR_CELLS.check(rows.saturating_mul(width)).map_err(|error| element.locate(error))?;
        let mut factor = Self {
            element,
            variable,
            parents,
            warning: None,
            width,
            rules: Vec::new(),
            patterns: Vec::new(),
            spans: vec![(0, 0); if rows <= REMEMBERED_ROWS && own.is_some() { rows as usize } else { 0 }],
            entries: Vec::new(),
            matching: Vec::new(),
            writes: Vec::new(),
        };
        let parameter = element.require("Parameter")?;
        if let Some(kind) = parameter.attribute("type").filter(|kind| !kind.eq_ignore_ascii_case("TBL")) {
            let message = format!(
                "A parameter of type {} is not read: decision diagrams (DD) are not supported. Write it as a table, with type=\"TBL\".",
                quoted(kind)
            );
            return Err(parameter.locate(Error::new(ErrorCode::Unsupported, message)));
        }
        parameter.allow_only(&["Entry"])?;
        for entry in parameter.children() {
            factor.add(entry, variables).map_err(|error| entry.locate(error))?;
        }
        Ok(factor)
    }

    fn tokens(&self, instance: Element, variables: &Variables) -> Result<Vec<Token>> {
        let ids: Vec<_> = self.parents.iter().map(|parent| parent.0).chain(self.variable).collect();
        let found = instance.words().count();
        if found != ids.len() {
            let names: Vec<_> = ids.iter().map(|&id| variables.list[id].name).collect();
            let (count, names) = (names.len(), names.join(", "));
            return Err(
                instance.fault(format!("Expected {count} words in <Instance> ({names}), found {found}."))
            );
        }
        let token = |(word, id): (&str, usize)| match word {
            "*" => Ok(Token::Any),
            "-" => Ok(Token::Each),
            _ => variables.list[id].values.resolve(word).map(Token::Value),
        };
        instance.words().zip(ids).map(token).collect::<Result<_>>().map_err(|error| instance.locate(error))
    }

    fn add(&mut self, element: Element<'a>, variables: &Variables) -> Result<()> {
        let tokens = self.tokens(element.require("Instance")?, variables)?;
        let own = tokens.get(self.parents.len()).copied().unwrap_or(Token::Any);
        let (mut named, mut enumerated, mut key) = (Vec::new(), Vec::new(), 0);
        for (&parent, &token) in self.parents.iter().zip(&tokens) {
            match token {
                Token::Value(value) => {
                    named.push(parent);
                    key = key * parent.1 + u64::from(value);
                }
                Token::Each => enumerated.push(parent),
                Token::Any => {}
            }
        }
        let sides: Vec<_> = enumerated
            .iter()
            .map(|parent| parent.1)
            .chain((own == Token::Each).then_some(self.width))
            .collect();
        let table = element.require(if self.variable.is_some() { "ProbTable" } else { "ValueTable" })?;
        let numbers = self.numbers(table, &sides).map_err(|error| table.locate(error))?;

        let pattern = self.patterns.iter().position(|pattern| pattern.0 == named).unwrap_or_else(|| {
            self.patterns.push((named, FxHashMap::default()));
            self.patterns.len() - 1
        });
        limits::VARIABLES.check(self.patterns.len() as u64)?;
        let rules = self.patterns[pattern].1.entry(key).or_default();
        if !matches!(own, Token::Value(_)) {
            rules.clear();
        }
        rules.push(self.rules.len() as u32);
        self.rules.push(Rule { element, enumerated, own, numbers });
        Ok(())
    }

    /// `sides` holds the number of values of each variable marked `-`.
    fn numbers(&self, table: Element, sides: &[u64]) -> Result<Numbers> {
        let count: u64 = sides.iter().product();
        let mut words = table.words();
        match (words.next(), words.next(), sides.last()) {
            (Some("uniform"), None, _) if self.variable.is_some() => {
                return Ok(Numbers::Constant(1.0 / self.width as f64));
            }
            (Some("identity"), None, Some(&side)) if side * side == count => {
                return Ok(Numbers::Identity(side));
            }
            (Some("identity"), None, _) => {
                return Err(
                    table.fault("\"identity\" needs a square. Mark two variables of equal size with -.")
                );
            }
            _ => {}
        }
        let numbers = table.numbers()?;
        if numbers.len() as u64 != count {
            let found = numbers.len();
            return Err(table.fault(format!(
                "Expected {count} in all (a number for each joint value of the variables marked -), found {found}."
            )));
        }
        if self.variable.is_some() {
            numbers.iter().try_for_each(|&p| probability(p).map(drop))?;
        }
        Ok(Numbers::List(numbers))
    }

    /// Writes the row for these values of the parents to `writes`, and returns the work done.
    fn resolve(&mut self, values: &[u32]) -> u64 {
        self.matching.clear();
        for (named, rules) in &self.patterns {
            self.matching.extend(rules.get(&index(named, values)).into_iter().flatten());
        }
        self.matching.sort_unstable();
        let whole_row = |&rule: &u32| !matches!(self.rules[rule as usize].own, Token::Value(_));
        let first = self.matching.iter().rposition(whole_row).unwrap_or(0);
        self.writes.clear();
        for rule in self.matching[first..].iter().map(|&rule| &self.rules[rule as usize]) {
            let (start, columns) = (index(&rule.enumerated, values), 0..self.width as u32);
            let number = |cell: u64| match rule.numbers {
                Numbers::List(ref numbers) => numbers[cell as usize],
                Numbers::Identity(side) => f64::from(cell / side == cell % side),
                Numbers::Constant(number) => number,
            };
            match (rule.own, &rule.numbers) {
                (Token::Value(column), _) => self.writes.push((column, number(start))),
                (Token::Each, Numbers::Identity(_)) => self.writes.push((start as u32, 1.0)),
                (Token::Each, _) => {
                    self.writes.extend(
                        columns.map(|column| (column, number(start * self.width + u64::from(column)))),
                    );
                }
                (Token::Any, _) if number(start) == 0.0 => {}
                (Token::Any, _) => self.writes.extend(columns.map(|column| (column, number(start)))),
            }
        }
        let work = self.patterns.len() + self.matching.len() + self.writes.len();
        if self.matching.len() > first + 1 {
            // The sort is stable, so the last write to a column stays first.
            self.writes.reverse();
            self.writes.sort_by_key(|write| write.0);
            self.writes.dedup_by_key(|write| write.0);
        }
        self.writes.retain(|write| write.1 != 0.0);
        work as u64
    }

    pub fn reward(&mut self, values: &[u32]) -> f64 {
        self.resolve(values);
        self.writes.first().map_or(0.0, |write| write.1)
    }

    /// The distribution of the variable, given these values of its parents.
    #[inline]
    pub fn row(&mut self, values: &[u32], variables: &Variables, work: &mut u64) -> Result<&[Entry]> {
        if self.spans.is_empty() {
            self.distribution(values, variables, work)?;
            return Ok(&self.writes);
        }
        let row = index(&self.parents, values) as usize;
        if self.spans[row].1 == 0 {
            self.distribution(values, variables, work)?;
            let end = limits::ENTRIES.check((self.entries.len() + self.writes.len()) as u64)?;
            self.spans[row] = (self.entries.len() as u32, end as u32);
            self.entries.extend(&self.writes);
        }
        Ok(&self.entries[self.spans[row].0 as usize..self.spans[row].1 as usize])
    }

    fn distribution(&mut self, values: &[u32], variables: &Variables, work: &mut u64) -> Result<()> {
        *work += self.resolve(values);
        let sum: f64 = self.writes.iter().map(|write| write.1).sum();
        let last = self.matching.last().map_or(self.element, |&rule| self.rules[rule as usize].element);
        if (sum - 1.0).abs() > ROUNDING {
            sums_to_one(sum, || self.describe(values, variables)).map_err(|error| last.locate(error))?;
        } else if (sum - 1.0).abs() > ROW_TOLERANCE && self.warning.is_none() {
            let (line, row) = (last.line(), self.describe(values, variables));
            self.warning = Some(format!(
                "Line {line}: The probabilities of {row} sum to {sum:.5}. Rows like this were rescaled to sum to 1."
            ));
        }
        if (sum - 1.0).abs() > 1e-14 {
            self.writes.iter_mut().for_each(|write| write.1 /= sum);
        }
        Ok(())
    }

    fn describe(&self, values: &[u32], variables: &Variables) -> String {
        let given = self.parents.iter().map(|&(id, _)| {
            let parent = &variables.list[id];
            format!("{} = {}", parent.name, parent.values.name(values[id] as usize))
        });
        let name = self.variable.map_or("", |id| variables.list[id].name);
        match given.collect::<Vec<_>>().join(", ").as_str() {
            "" => name.to_owned(),
            given => format!("{name}, given {given},"),
        }
    }
}
