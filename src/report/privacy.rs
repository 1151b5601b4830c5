//! The last thing that a report passes through, since it is made to be sent: no id and no rare label gets past it.

use super::request::ReportRequest;
use crate::log::{Disclosure, Log, WITHHELD};
use serde_json::Value;

const STUDY_WITHHELD: &str = "This is withheld, since it names labels that few episodes share.";

pub struct Redactor(Disclosure);

impl Redactor {
    /// Besides the log's own safe names, the report may quote those of the request, the file and the estimators.
    pub fn new(log: &Log, request: &ReportRequest) -> Self {
        let mut disclosure = Disclosure::of(log);
        visit_tests(&request.request, &mut |column, label| disclosure.look_for(log, column, label));
        visit_texts(&request.request, "", &mut |_, text| disclosure.allow(text));
        visit_texts(&request.result, "", &mut |field, text| {
            if field == "label" {
                disclosure.allow(text);
            }
        });
        let in_title = request.title.iter().flat_map(|title| title.split('"'));
        in_title.chain(request.file.as_deref()).for_each(|text| disclosure.allow(text));
        Self(disclosure)
    }

    /// Sentences, in which names are quoted.
    pub fn text(&self, text: &str) -> String {
        self.0.redacted(text)
    }

    /// What may be a name by itself, with no quotation marks.
    pub fn name(&self, name: &str) -> String {
        if self.0.is_rare(name) { WITHHELD.to_owned() } else { self.text(name) }
    }

    /// A study is shown whole or not at all.
    pub fn study<'a>(&self, json: &'a str) -> &'a str {
        let mut names_rare_label = false;
        let study = serde_json::from_str(json).unwrap_or_default();
        visit_texts(&study, "", &mut |_, text| names_rare_label |= self.0.is_rare(text));
        if names_rare_label { STUDY_WITHHELD } else { json }
    }

    pub fn summary(&self, summary: &str) -> String {
        // A row of the summary's table begins with a name.
        let line = |line: &str| match line.split_once("  ") {
            Some((name, rest)) if self.0.is_rare(name) => format!("{WITHHELD}  {}", rest.trim_start()),
            _ => self.text(line),
        };
        summary.lines().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Visits each label that a rule looks for, with the name of its column. That of a table's window is blank.
fn visit_tests(value: &Value, visit: &mut dyn FnMut(&str, &str)) {
    for (column, test) in value["when"].as_object().into_iter().flatten() {
        visit_texts(test, "", &mut |field, label| {
            if matches!(field, "is" | "oneOf") {
                visit(column, label);
            }
        });
    }
    value["window"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .for_each(|label| visit("", label));
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(value.as_array().into_iter().flatten()).for_each(|inner| visit_tests(inner, visit));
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
