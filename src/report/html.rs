//! Blocks as a page. All their text is escaped here.

use super::blocks::{Block, Intervals, Lead, Row, Section};
use super::picture::Axis;
use crate::ope::{Check, Level};

const STYLE: &str = include_str!("report.css");
/// Longer code, such as a study that holds a model, is folded and so not printed.
const LONGEST_CODE: usize = 3000;

pub fn write(title: &str, sections: &[Section]) -> String {
    let sections = sections.iter().filter(|section| !section.blocks.is_empty());
    let body = each(sections, |Section { heading, blocks }| {
        format!("{}\n{}", tag("h2", heading), each(blocks, block))
    });
    // The last two classes keep a notebook from typesetting what lies between dollar signs.
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}
<style>
{STYLE}</style>
<article class="beliefcover-report tex2jax_ignore mathjax_ignore">
{}
{body}</article>
</html>
"#,
        tag("title", title),
        tag("h1", title)
    )
}

/// For an element's content. No user's text goes in an attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn tag(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

fn each<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| write(item) + "\n").collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Lead(lead) => lead_card(lead),
        Block::Paragraph(text) => tag("p", text),
        Block::List(items) => list(items),
        Block::Facts(facts) => {
            format!("<dl>\n{}</dl>", each(facts, |(term, fact)| tag("dt", term) + &tag("dd", fact)))
        }
        Block::Intervals(intervals) => figure(intervals),
        Block::Checks(checks) => format!("<ul class=\"checks\">\n{}</ul>", each(checks, check)),
        Block::Code(code) if code.len() > LONGEST_CODE => {
            format!(
                "<details><summary>Open it in the report's HTML file</summary>{}</details>",
                tag("pre", code)
            )
        }
        Block::Code(code) => tag("pre", code),
    }
}

fn list(items: &[String]) -> String {
    if items.is_empty() {
        String::new()
    } else {
        format!("<ul>\n{}</ul>", each(items, |item| tag("li", item)))
    }
}

fn lead_card(Lead { level, answer, trust, reasons }: &Lead) -> String {
    let answer = each(answer, |sentence| tag("p", sentence));
    format!(
        "<div class=\"lead {}\">\n{answer}<p>{}</p>{}</div>",
        level.word(),
        tag("b", trust),
        list(reasons)
    )
}

fn check(Check { name, level, text, .. }: &Check) -> String {
    let outcome = if *level == Level::Supported { "passed" } else { level.word() };
    let heading = tag("b", &format!("{name}: {outcome}."));
    format!(r#"<li class="{}">{heading} {}</li>"#, level.word(), escaped(text))
}

fn figure(intervals: &Intervals) -> String {
    let axis = Axis::new(intervals);
    let row = |row: &Row| {
        let [value, interval] = intervals.cells(row).map(|cell| tag("td", &cell));
        let class = if row.stands_out { r#" class="chosen""# } else { "" };
        let note =
            if row.note.is_empty() { String::new() } else { tag("small", &format!(" ({})", row.note)) };
        let label = escaped(&row.label) + &note;
        format!(
            r#"<tr{class}><th scope="row">{label}</th>{value}{interval}<td class="plot">{}</td></tr>"#,
            axis.row(row)
        )
    };
    format!(
        r#"<figure>
<table>
<thead><tr>{}<td class="plot"></td></tr></thead>
<tbody>
{}<tr aria-hidden="true"><td colspan="3"></td><td class="plot axis">{}</td></tr></tbody>
</table>
{}</figure>"#,
        [intervals.heading, "Estimate", &intervals.digits.heading()]
            .map(|heading| tag("th", heading))
            .concat(),
        each(&intervals.rows, row),
        axis.ticks(),
        tag("figcaption", &intervals.caption)
    )
}
