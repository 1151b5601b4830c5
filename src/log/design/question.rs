//! The one way to ask the user which of several readings of a file is meant.

use crate::error::{Choice, Error, Question, Result};
use crate::log::invalid;
use crate::log::options::LogOptions;
use crate::runtime::Progress;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Asker<'a> {
    /// As the user gave them.
    pub options: &'a LogOptions,
    /// A trial reading of a file's first rows asks nothing, and goes on as the file literally stands.
    pub is_quiet: bool,
    pub progress: Progress<'a>,
}

impl Asker<'_> {
    /// Fails if the user has cancelled the reading.
    pub fn go_on(self) -> Result<()> {
        self.progress.report(0.0)
    }

    /// Stops the reading. Each choice is a label, and what it changes in the options.
    pub(super) fn ask(self, code: &str, cause: String, choices: Vec<(String, Value)>) -> Result<()> {
        if self.is_quiet {
            return Ok(());
        }
        let lines = choices.iter().map(|(label, changes)| format!("\n- {label}: {changes}"));
        let message = cause + &lines.collect::<String>();
        let choice = |(label, changes): (String, Value)| {
            let mut options = json!(self.options);
            for (name, value) in changes.as_object().into_iter().flatten() {
                match value.as_object() {
                    Some(roles) => {
                        roles.iter().for_each(|(role, column)| options[name][role] = column.clone())
                    }
                    None => options[name] = value.clone(),
                }
            }
            Choice { label, options, changes }
        };
        let question = Question { code: code.to_owned(), choices: choices.into_iter().map(choice).collect() };
        Err(Error { question: Some(Box::new(question)), ..invalid(message) })
    }

    /// The change that says that these columns have no part in the design.
    pub(super) fn ignoring(self, names: &[&str]) -> Value {
        let all = self.options.ignore.iter().map(String::as_str).chain(names.iter().copied());
        json!({ "ignore": all.collect::<Vec<_>>() })
    }
}

impl Choice {
    /// All the options with which to read the file again.
    pub fn options(&self) -> LogOptions {
        serde_json::from_value(self.options.clone()).unwrap_or_default()
    }
}
