//! The last thing that a report passes through, since it is made to be sent: no id and no rare label gets past it.

use super::request::ReportRequest;
use crate::log::{Disclosure, Log, WITHHELD};
use serde_json::Value;

/// What the report may quote: besides the log's own safe names, those of the request, the file and the estimators.
fn disclosure(log: &Log, request: &ReportRequest) -> Disclosure {
    let mut disclosure = Disclosure::of(log);
    visit_texts(&request.request, "", &mut |_, text| disclosure.allow(text));
    visit_texts(&request.result, "", &mut |field, text| {
        if field == "label" {
            disclosure.allow(text);
        }
    });
    let in_title = request.title.iter().flat_map(|title| title.split('"'));
    in_title.chain(request.file.as_deref()).for_each(|text| disclosure.allow(text));
    disclosure
}

/// Visits each key and text, and each number that a rule looks for, with the field that holds it.
fn visit_texts(value: &Value, field: &str, visit: &mut dyn FnMut(&str, &str)) {
    match value {
        Value::String(text) => visit(field, text),
        Value::Number(number) if matches!(field, "is" | "oneOf") => {
            visit(field, &number.as_f64().unwrap_or_default().to_string())
        }
        Value::Array(items) => items.iter().for_each(|item| visit_texts(item, field, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, item)| {
            visit("", key);
            visit_texts(item, key, visit);
        }),
        _ => {}
    }
}

/// Works on the finished page, so that no section can go round it.
pub fn redacted(html: &str, summary: &str, log: &Log, request: &ReportRequest) -> (String, String) {
    let disclosure = &disclosure(log, request);
    // All text is escaped, so each of these is one tag and the text after it.
    let pieces = html.split_inclusive('<').map(|piece| {
        let Some((tag, text)) = piece.strip_suffix('<').and_then(|piece| piece.split_once('>')) else {
            return piece.to_owned();
        };
        let plain = ESCAPES.iter().rev().fold(text.to_owned(), |text, (raw, code)| text.replace(code, raw));
        let safe = match tag {
            "style" => return piece.to_owned(),
            "pre" if names_rare_label(&plain, disclosure) => STUDY_WITHHELD.to_owned(),
            "pre" => return piece.to_owned(),
            _ if is_name(tag) && disclosure.is_rare(&plain) => WITHHELD.to_owned(),
            _ => disclosure.redacted(&plain),
        };
        format!("{tag}>{}<", ESCAPES[..3].iter().fold(safe, |text, (raw, code)| text.replace(raw, code)))
    });
    // A row of the summary's table begins with a name.
    let line = |line: &str| match line.split_once("  ") {
        Some((name, rest)) if disclosure.is_rare(name) => format!("{WITHHELD}  {}", rest.trim_start()),
        _ => disclosure.redacted(line),
    };
    let lines: Vec<String> = summary.lines().map(line).collect();
    (pieces.collect(), lines.join("\n"))
}

const ESCAPES: [(&str, &str); 4] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
const STUDY_WITHHELD: &str = "This is withheld, since it names labels that few episodes share.";

/// Whether an element holds a name by itself, with no quotation marks.
fn is_name(tag: &str) -> bool {
    tag == "dt" || tag.starts_with("th scope")
}

fn names_rare_label(json: &str, disclosure: &Disclosure) -> bool {
    let mut found = false;
    let study = serde_json::from_str(json).unwrap_or_default();
    visit_texts(&study, "", &mut |_, text| found |= disclosure.is_rare(text));
    found
}
