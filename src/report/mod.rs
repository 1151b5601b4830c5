//! A result as a page for a colleague, and as a few lines of text. Nothing here estimates.
//!
//! `question`, `evaluation`, `comparison`, `data` and `study` say things as plain text in `blocks`. Only `html` and `picture`
//! write markup, and `html` passes all of that text through `privacy`.

mod blocks;
mod comparison;
mod data;
mod digits;
mod evaluation;
mod html;
mod picture;
mod privacy;
mod question;
mod request;
mod study;
mod summary;

pub use request::{ReportRequest, SplitChoice, SplitPart};

use crate::error::Result;
use crate::log::Log;
use crate::model::Model;
use blocks::{Block, Section};
use request::Outcome;
use serde::Serialize;

/// What [`report`] writes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Report {
    /// A whole page, with no script and no outside request. Its styles apply only to itself, so a notebook can show it.
    pub html: String,
    /// The answer, how far to trust it and what to do next, as plain text.
    pub summary: String,
}

/// Writes up the result of [`evaluate`](crate::evaluate) or [`compare`](crate::compare), given the same log and model.
/// It holds no id, and no label that few episodes share. The wording and the markup may change in any release.
///
/// ```
/// use beliefcover::{EvaluateRequest, PresetRequest, Progress, ReportRequest, SimulateRequest};
/// use beliefcover::{evaluate, preset, report, simulate};
///
/// let wear = preset(&PresetRequest::Wear {})?;
/// let log = simulate(&wear.model, &SimulateRequest::new(wear.behavior, 2000, 3), Progress::none())?;
/// let request = EvaluateRequest::new(wear.target, 1.0);
/// let result = evaluate(&log, None, &request, Progress::none())?;
/// let written = report(&log, None, &ReportRequest::of_evaluation(&request, &result).with_title("Repairs"))?;
/// assert!(written.html.contains("<h1>Repairs</h1>") && written.summary.contains("95% interval"));
/// # Ok::<(), beliefcover::Error>(())
/// ```
pub fn report(log: &Log, model: Option<&Model>, request: &ReportRequest) -> Result<Report> {
    let outcome = request.outcome(log)?;
    let findings = match &outcome {
        Outcome::One(_, result) => evaluation::findings(result)?,
        Outcome::Several(_, result) => comparison::findings(result),
    };
    let title = request.title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or(findings.title);
    let question = question::sentence(&outcome, log);
    let summary = summary::write(&question, &findings);
    let mut answer = vec![Block::Lead(findings.lead)];
    answer.extend(findings.details);
    let sections = [
        Section::new("The question", question::blocks(&question, &outcome, model.is_some())),
        Section::new("The study", vec![Block::Paragraph(log.study())]),
        Section::new("The answer", answer),
        Section::new("What would give a firmer answer", vec![Block::List(findings.advice)]),
        Section::new("The data", vec![Block::Facts(data::facts(log, request))]),
        Section::new("Warnings", vec![Block::List([log.warnings(), &findings.warnings].concat())]),
        Section::new("The checks", findings.checks),
        Section::new("The assumptions", vec![Block::List(findings.assumptions)]),
        Section::new("To repeat it", study::blocks(log, model, request, &outcome)?),
    ];
    let redactor = privacy::Redactor::new(log, request);
    Ok(Report { html: html::write(title, &sections, &redactor), summary: redactor.summary(&summary) })
}
