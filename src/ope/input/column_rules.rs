//! Applies a policy's rules to the columns of a log.

use crate::error::{Error, Result};
use crate::log::{Log, MISSING, Values, fold_label, is_missing_label, label_number};
use crate::numeric::words::{count, listed_labels, quoted};
use crate::policy::{ColumnRule, ColumnTest, ColumnValue};

pub struct AppliedRules {
    /// For each row, the index of the first rule that holds, or the number of rules if none does.
    pub of_row: Vec<u32>,
    pub warnings: Vec<String>,
    /// Whether some rule names a category that its column lacks, which may be a misspelling.
    pub has_unknown_label: bool,
}

/// How a row fares in a rule. The worst of its tests decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Holds,
    /// A value that the rule tests is missing.
    Unknown,
    Fails,
}

impl Outcome {
    fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

impl AppliedRules {
    pub fn new(log: &Log, rules: &[ColumnRule]) -> Result<Self> {
        let unmatched = rules.len() as u32;
        let mut applied =
            Self { of_row: vec![unmatched; log.rows()], warnings: Vec::new(), has_unknown_label: false };
        for (index, rule) in rules.iter().enumerate() {
            let mut outcomes: Vec<Outcome> =
                applied.of_row.iter().map(|&rule| Outcome::of(rule == unmatched)).collect();
            for (name, test) in &rule.when {
                let within = |error: Error| error.within(&format!("rules[{index}]"));
                applied.apply(log, name, test, &mut outcomes).map_err(within)?;
            }
            let held = applied.of_row.iter_mut().zip(&outcomes).filter(|pair| *pair.1 == Outcome::Holds);
            held.for_each(|(rule, _)| *rule = index as u32);
            let unknown = outcomes.iter().filter(|&&outcome| outcome == Outcome::Unknown).count();
            applied.warnings.extend((unknown > 0).then(|| {
                format!(
                    "Rule {} tests a value that is missing in {}. The rule does not hold there, so a later one decides.",
                    index + 1,
                    count(unknown, "row")
                )
            }));
        }
        Ok(applied)
    }

    fn apply(&mut self, log: &Log, name: &str, test: &ColumnTest, outcomes: &mut [Outcome]) -> Result<()> {
        if *test == ColumnTest::default() {
            return Err(Error::policy(format!(
                "the test of {} is empty. Give is, oneOf, above, atLeast, below, atMost or missing.",
                quoted(name)
            )));
        }
        let lists = || test.is.iter().map(std::slice::from_ref).chain(test.one_of.as_deref());
        let if_missing = test.missing.map_or(Outcome::Unknown, Outcome::of);
        let if_known = |holds: bool| Outcome::of(holds && test.missing != Some(true));
        match &*log.values(name)? {
            // An empty column is of neither kind.
            Values::Numbers(numbers) if numbers.iter().all(|number| number.is_nan()) => {
                outcomes.iter_mut().for_each(|outcome| *outcome = (*outcome).max(if_missing));
            }
            Values::Numbers(numbers) => {
                let parse = |list: &[ColumnValue]| list.iter().map(|value| as_number(name, value)).collect();
                let lists = lists().map(parse).collect::<Result<Vec<Vec<f64>>>>()?;
                for (outcome, &number) in outcomes.iter_mut().zip(numbers) {
                    let holds = test.bounds_hold(number) && lists.iter().all(|list| list.contains(&number));
                    *outcome = (*outcome).max(if number.is_nan() { if_missing } else { if_known(holds) });
                }
            }
            Values::Categories { names, codes } => {
                let mut holds = within_bounds(name, test, names)?;
                // Where NA was read as missing, a rule that looks for it means those rows; and the other way round.
                let is_mark = |value: &ColumnValue| {
                    let text = value.to_string();
                    is_missing_label(&text) && !names.contains(&text) && codes.contains(&MISSING)
                };
                for list in lists() {
                    let labels = list.iter().filter(|value| !is_mark(value));
                    let named: Vec<usize> =
                        labels.flat_map(|value| self.categories(name, value, names)).collect();
                    (0..).zip(&mut holds).for_each(|(code, holds)| *holds &= named.contains(&code));
                }
                let if_missing = if lists().flatten().any(is_mark) { Outcome::Holds } else { if_missing };
                for (outcome, &code) in outcomes.iter_mut().zip(codes) {
                    let found = match holds.get(code as usize) {
                        Some(&holds)
                            if !(test.missing.is_some() && is_missing_label(&names[code as usize])) =>
                        {
                            if_known(holds)
                        }
                        _ => if_missing,
                    };
                    *outcome = (*outcome).max(found);
                }
            }
        }
        Ok(())
    }

    /// The categories that a value names: exactly, or else in another spelling or as the same number.
    fn categories(&mut self, column: &str, value: &ColumnValue, names: &[String]) -> Vec<usize> {
        let text = value.to_string();
        let (lower, number) = (fold_label(text.trim()), label_number(&text));
        let alike = |name: &str| {
            fold_label(name.trim()) == lower || (number.is_some() && label_number(name) == number)
        };
        let found: Vec<usize> = match names.iter().position(|name| *name == text) {
            Some(code) => vec![code],
            None => (0..names.len()).filter(|&code| alike(&names[code])).collect(),
        };
        if found.is_empty() {
            self.has_unknown_label = true;
            self.warnings.push(format!(
                "A rule looks for {} in {}, which never holds it. Its categories are {}.",
                quoted(&text),
                quoted(column),
                listed_labels(names)
            ));
        }
        found
    }
}

fn as_number(column: &str, value: &ColumnValue) -> Result<f64> {
    let text = value.to_string();
    label_number(&text).ok_or_else(|| {
        let (column, text) = (quoted(column), quoted(&text));
        Error::policy(format!("{column} holds numbers, and the rule looks for {text}. Give a number."))
    })
}

/// For each category, whether it is within a test's bounds. Only categories that are numbers have an order.
fn within_bounds(column: &str, test: &ColumnTest, names: &[String]) -> Result<Vec<bool>> {
    let holds = |name: &String| match test.has_bounds() {
        true => label_number(name).map(|number| test.bounds_hold(number)),
        false => Some(true),
    };
    names.iter().map(holds).collect::<Option<_>>().ok_or_else(|| {
        Error::policy(format!(
            "{} holds categories ({}), which have no order. Test it with is or oneOf.",
            quoted(column),
            listed_labels(names)
        ))
    })
}
