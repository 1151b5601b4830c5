//! The findings as plain text, for a terminal or a message.

use super::blocks::{Findings, Intervals, Row};

pub fn write(question: &str, findings: &Findings) -> String {
    let lead = &findings.lead;
    let (warnings, advice) = (findings.warnings.iter(), findings.advice.iter());
    let paragraphs = [
        vec![question.to_owned()],
        lead.answer.clone(),
        findings.figures.clone(),
        headed(&lead.trust, lead.reasons.iter()),
        if findings.warnings.is_empty() { Vec::new() } else { headed("Warnings:", warnings) },
        if findings.advice.is_empty() { Vec::new() } else { headed("For a firmer answer:", advice) },
    ];
    // A terminal would obey a control character in a user's name.
    let printable = |line: &String| line.replace(char::is_control, " ");
    let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
    let text = paragraphs.map(|lines| lines.iter().map(printable).collect::<Vec<_>>().join("\n"));
    text.collect::<Vec<_>>().join("\n\n")
}

fn headed<'a>(heading: &str, items: impl Iterator<Item = &'a String>) -> Vec<String> {
    std::iter::once(heading.into()).chain(items.map(|item| format!("- {item}"))).collect()
}

/// The rows, in aligned columns.
pub fn table(intervals: &Intervals) -> Vec<String> {
    let cells = |row: &Row| {
        let [value, interval] = intervals.cells(row);
        [row.label.clone(), value, interval, row.note.clone()]
    };
    let head = [intervals.heading, "Estimate", &intervals.digits.heading(), "Verdict"].map(String::from);
    let rows: Vec<[String; 4]> = std::iter::once(head).chain(intervals.rows.iter().map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    // Formatting panics on a width past 16 bits.
    let [first, second, third] = [0, 1, 2].map(|column| width(column).min(60));
    let line = |[label, value, interval, note]: &[String; 4]| {
        format!("{label:first$}  {value:>second$}  {interval:third$}  {note}")
    };
    rows.iter().map(line).collect()
}
