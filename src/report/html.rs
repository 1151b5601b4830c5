//! Blocks as a page. Each text is redacted on its way in, so that no section can go round that.

use super::blocks::{Block, Intervals, Lead, Section};
use super::picture::Axis;
use super::privacy::Redactor;
use crate::ope::{Check, Level};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("report.css");
/// Longer code, such as a study that holds a model, is folded and so not printed.
const LONGEST_CODE: usize = 3000;

pub fn write(title: &str, sections: &[Section], safe: &Redactor) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (safe.text(title)) }
            style { (PreEscaped(STYLE)) }
            // The last two classes keep a notebook from typesetting what lies between dollar signs.
            article.beliefcover-report.tex2jax_ignore.mathjax_ignore {
                h1 { (safe.text(title)) }
                @for section in sections.iter().filter(|section| !section.blocks.is_empty()) {
                    h2 { (section.heading) }
                    @for each in &section.blocks { (block(each, safe)) }
                }
            }
        }
    };
    page.into_string()
}

fn block(block: &Block, safe: &Redactor) -> Markup {
    html! {
        @match block {
            Block::Lead(Lead { level, answer, trust, reasons }) => div.lead.(level.word()) {
                @for sentence in answer { p { (safe.text(sentence)) } }
                p { b { (safe.text(trust)) } }
                (list(reasons, safe))
            }
            Block::Paragraph(text) => p { (safe.text(text)) }
            Block::List(items) => (list(items, safe)),
            Block::Facts(facts) => dl {
                @for (term, fact) in facts { dt { (safe.name(term)) } dd { (safe.text(fact)) } }
            }
            Block::Intervals(intervals) => (figure(intervals, safe)),
            Block::Checks(checks) => ul.checks { @for each in checks { (check(each, safe)) } }
            Block::Code(code) if code.len() > LONGEST_CODE => details {
                summary { "Open it in the report's HTML file" }
                pre { (safe.study(code)) }
            }
            Block::Code(code) => pre { (safe.study(code)) }
        }
    }
}

fn list(items: &[String], safe: &Redactor) -> Markup {
    html! { @if !items.is_empty() { ul { @for item in items { li { (safe.text(item)) } } } } }
}

fn check(Check { name, level, text, .. }: &Check, safe: &Redactor) -> Markup {
    let outcome = if *level == Level::Supported { "passed" } else { level.word() };
    html! { li.(level.word()) { b { (safe.text(name)) ": " (outcome) "." } " " (safe.text(text)) } }
}

fn figure(intervals: &Intervals, safe: &Redactor) -> Markup {
    let axis = Axis::new(intervals);
    html! {
        figure {
            table {
                thead {
                    tr { th { (intervals.heading) } th { "Estimate" } th { (intervals.digits.heading()) } td.plot {} }
                }
                tbody {
                    @for row in &intervals.rows {
                        tr class=[row.stands_out.then_some("chosen")] {
                            th scope="row" {
                                (safe.name(&row.label))
                                @if !row.note.is_empty() { small { " (" (safe.text(&row.note)) ")" } }
                            }
                            @for cell in intervals.cells(row) { td { (cell) } }
                            td.plot { (axis.row(row)) }
                        }
                    }
                    tr aria-hidden="true" { td colspan="3" {} td.plot.axis { (axis.ticks()) } }
                }
            }
            figcaption { (safe.text(&intervals.caption)) }
        }
    }
}
