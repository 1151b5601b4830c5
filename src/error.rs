//! The one error type of the crate.

use serde::Serialize;
use std::fmt;

/// The result of any call that takes input.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "internal-python", derive(serde::Deserialize))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ErrorCode {
    /// A file can't be read as its format.
    Syntax,
    /// A model's tables don't describe a POMDP.
    InvalidModel,
    /// A policy is malformed, or doesn't fit the model or log.
    InvalidPolicy,
    /// A log's rows don't describe episodes.
    InvalidLog,
    /// An argument is missing, unknown or out of range.
    InvalidRequest,
    /// The input is well formed, but asks for a feature that is not implemented.
    Unsupported,
    /// The input is past one of the stated limits.
    Limit,
    /// The progress callback stopped the call.
    Cancelled,
}

/// Why a call was refused: where the input is wrong, and how to correct it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "internal-python", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Error {
    /// The kind of error.
    pub code: ErrorCode,
    /// What is wrong and what to change.
    pub message: String,
    /// The line at fault, counted from 1, when the input is a file.
    pub line: Option<u32>,
    /// Is given if a log can be read in ways that give different answers, and only the caller knows which is meant.
    pub question: Option<Box<Question>>,
}

/// The readings of a log among which its owner must choose.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "internal-python", derive(serde::Deserialize))]
#[non_exhaustive]
pub struct Question {
    /// What is asked, such as `blankOutcome`. docs/logs.md lists them.
    pub code: String,
    /// The answers.
    pub choices: Vec<Choice>,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "internal-python", derive(serde::Deserialize))]
#[non_exhaustive]
pub struct Choice {
    /// The answer in words.
    pub label: String,
    /// All the options with which to read the file again.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "LogOptions"))]
    pub(crate) options: serde_json::Value,
    /// Those of the options that this answer sets.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "LogOptions"))]
    pub changes: serde_json::Value,
}

impl Error {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), line: None, question: None }
    }

    pub(crate) fn request(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    pub(crate) fn model(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidModel, message)
    }

    pub(crate) fn policy(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidPolicy, message)
    }

    pub(crate) fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the part of the request that the message is about.
    pub(crate) fn within(self, part: &str) -> Self {
        Self { message: format!("{part}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "Line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Refuses a number outside `low..=high`, NaN included.
pub(crate) fn in_range(name: &str, value: f64, low: f64, high: f64) -> Result<f64> {
    if value >= low && value <= high {
        return Ok(value);
    }
    Err(Error::request(format!("{name} is {value}. Give a number from {low} to {high}.")))
}
