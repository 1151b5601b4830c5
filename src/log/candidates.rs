//! Which of a table's unused columns could be covariates, and from which stage on.

use super::column::Column;
use super::kinds::Kind;
use super::names::{self, OUTCOME_STEMS, is_among, is_id_name, numbered};
use super::number::Decimal;
use super::options::{LogColumns, Stage};
use super::table::Table;

/// Words that make the number in a name a time of measurement.
const TIME_WORDS: [&str; 7] = ["month", "week", "wk", "day", "year", "visit", "wave"];
/// Text with more categories than this is not suggested.
const MOST_CATEGORIES: usize = 50;

/// Whether a column is neither an id, a policy's probabilities, a flag of an episode's end, an outcome, nor free text.
pub fn is_plain(column: &Column, decimal: Decimal) -> bool {
    let name = names::plain(&column.name);
    let is_free_text =
        Kind::of(column, decimal) == Kind::Categories && column.to_labels().distinct() > MOST_CATEGORIES;
    let is_probability =
        ["prob", "probability", "logp"].iter().any(|end| name.ends_with(end)) || name.starts_with("target");
    let is_role = is_among(&name, &names::ENDS)
        || is_among(&name, &[names::EPISODE, names::USER, names::REWARD, names::RESULTS, names::BEHAVIOR]);
    !(is_free_text || is_probability || is_role || is_id_name(&column.name))
}

/// The first stage at which a column is known: as given, or as its name suggests. None if its name leaves that open.
pub fn stage_of(name: &str, table: &Table, roles: &LogColumns) -> Option<usize> {
    let stages = roles.stage_list();
    if stages.is_empty() || roles.covariate_names().contains(&name) {
        return Some(roles.first_stage_of(name));
    }
    if let Some(index) = stages.iter().position(|stage| stage.outcome() == Some(name)) {
        return Some(index + 1);
    }
    let Some((stem, number)) = numbered(name) else { return Some(0) };
    let series =
        table.columns.iter().filter_map(|column| numbered(&column.name)).filter(|other| other.0 == stem);
    let series: Vec<u32> = series.map(|other| other.1).collect();
    if TIME_WORDS.iter().any(|word| stem.contains(word)) {
        // With one follow-up for each stage, each is taken to come after its stage.
        let until = |last: u32| series.iter().filter(|&&time| time > 0 && time <= last).count();
        return (number == 0 || until(u32::MAX) == stages.len()).then(|| until(number));
    }
    let stage_numbered = |number: u32| {
        let own = |(stage, count): (&Stage, u32)| numbered(&stage.action).map_or(count, |name| name.1);
        stages.iter().zip(1..).map(own).position(|own| own == number)
    };
    match series.iter().all(|&number| number == 0 || stage_numbered(number).is_some()) {
        true if is_among(&stem, &[OUTCOME_STEMS, "response responder resp"]) => {
            Some(stage_numbered(number).map_or(0, |stage| stage + 1))
        }
        true => Some(stage_numbered(number).unwrap_or(0)),
        // Such as O11, O12 and O21, in which one digit is the stage.
        false if series.len() > 1 && series.iter().all(|&number| number > 10) => None,
        false => Some(0),
    }
}
