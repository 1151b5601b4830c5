//! What a report is made of. Every string here is plain text.

use super::digits::{Digits, Interval};
use crate::ope::{Check, Level, Verdict};
use crate::quantity::Quantity;

/// What a result says.
pub struct Findings {
    pub title: &'static str,
    pub lead: Lead,
    /// The pictures and remarks under the lead.
    pub details: Vec<Block>,
    /// Lines that the summary has in place of the pictures.
    pub figures: Vec<String>,
    pub checks: Vec<Block>,
    pub advice: Vec<String>,
    pub warnings: Vec<String>,
    pub assumptions: Vec<String>,
}

impl Lead {
    pub fn new(answer: Vec<String>, verdict: &Verdict, trust: &str) -> Self {
        let (level, word) = (verdict.level, verdict.level.word());
        let trust = format!("{}{}. {trust}", word[..1].to_uppercase(), &word[1..]);
        Self {
            level,
            answer,
            trust,
            reasons: if level == Level::Supported { Vec::new() } else { verdict.reasons.clone() },
        }
    }
}

/// The answer, and how far to trust it.
pub struct Lead {
    pub level: Level,
    pub answer: Vec<String>,
    pub trust: String,
    pub reasons: Vec<String>,
}

pub struct Section {
    pub heading: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Lead(Lead),
    Paragraph(String),
    List(Vec<String>),
    /// Terms, each with what there is to say of it.
    Facts(Vec<(String, String)>),
    Intervals(Intervals),
    Checks(Vec<Check>),
    Code(String),
}

/// Estimates on one axis.
pub struct Intervals {
    pub caption: String,
    /// What a row is.
    pub heading: &'static str,
    pub rows: Vec<Row>,
    /// Where the dashed line is.
    pub reference: Option<f64>,
    pub digits: Digits,
}

#[derive(Default)]
pub struct Row {
    pub label: String,
    pub note: String,
    pub value: Option<Quantity>,
    pub interval: Interval,
    pub stands_out: bool,
}

impl Section {
    /// Leaves out lists that are empty.
    pub fn new(heading: &'static str, mut blocks: Vec<Block>) -> Self {
        blocks.retain(|block| !matches!(block, Block::List(items) if items.is_empty()));
        Self { heading, blocks }
    }
}

impl Intervals {
    /// A row's estimate and its interval, as text.
    pub fn cells(&self, row: &Row) -> [String; 2] {
        [
            row.value.map_or("none".into(), |value| self.digits.quantity(value)),
            row.interval.map_or("none".into(), |interval| self.digits.range(interval)),
        ]
    }
}
