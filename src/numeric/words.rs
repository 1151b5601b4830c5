//! Numbers and names as they stand in a sentence.

use crate::quantity::Quantity;

const LONGEST_NAME: usize = 60;
const LONGEST_LIST: usize = 8;

/// To three digits, though a whole part is never cut: 0.953, 1,644, 2.1 × 10⁻⁹.
pub fn number(value: f64) -> String {
    if value.is_nan() { "unknown".into() } else { quantity(Quantity::exact(value)) }
}

pub fn quantity(quantity: Quantity) -> String {
    let sign = if quantity.sign < 0 { "−" } else { "" };
    let Some(log10) = quantity.log10 else {
        return format!("{sign}{}", if quantity.sign == 0 { "0" } else { "∞" });
    };
    let power = libm::floor(log10);
    if !(-4.0..9.0).contains(&power) {
        let (mantissa, power) = quantity.scientific(0.1);
        let raise = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10).unwrap_or(10) as usize).unwrap_or('⁻');
        let exponent: String = (power as i64).to_string().chars().map(raise).collect();
        return format!("{sign}{mantissa:.1} × 10{exponent}");
    }
    let mut text = format!("{:.*}", (2.0 - power).max(0.0) as usize, quantity.to_f64().abs());
    if text.contains('.') {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    } else {
        (1..text.len()).rev().skip(2).step_by(3).for_each(|index| text.insert(index, ','));
    }
    format!("{sign}{text}")
}

pub fn percent(share: f64) -> String {
    match 100.0 * share {
        small if small < 0.1 => "under 0.1%".into(),
        small if small < 9.95 => format!("{small:.1}%"),
        large if (99.5..100.0 - 1e-9).contains(&large) => "over 99%".into(),
        large => format!("{large:.0}%"),
    }
}

/// "1 step", "1,200 steps".
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as f64), if count == 1 { "" } else { "s" })
}

/// "the last observation", "the last 3 observations".
pub fn window(length: u32) -> String {
    match length {
        1 => "the last observation".into(),
        _ => format!("the last {length} observations and the actions between them"),
    }
}

/// The first few names, with an ellipsis for the rest.
pub fn listed(names: &[String]) -> String {
    names[..names.len().min(LONGEST_LIST)].join(", ") + if names.len() > LONGEST_LIST { ", …" } else { "" }
}

/// The first few labels, each quoted.
pub fn listed_labels(labels: &[String]) -> String {
    listed(&Vec::from_iter(labels.iter().take(LONGEST_LIST + 1).map(|label| quoted(label))))
}

/// All the items, with a conjunction before the last.
pub fn joined(items: &[String], conjunction: &str) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// In quotation marks, and cut short so that a message stays readable. A sentence must give a log's cell in this way and no
/// other, since that is how a report finds what to withhold.
pub fn quoted(name: &str) -> String {
    let shown: String = name.chars().take(LONGEST_NAME).collect();
    let more = if shown.len() < name.len() { "…" } else { "" };
    format!("\"{}{more}\"", shown.replace('"', "”").replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        let written = [0.0, 0.95330184, 1.0, 99.97, 1644.35, 2.5e6, -0.25, 2.12e-9].map(number);
        assert_eq!(written, ["0", "0.953", "1", "100", "1,644", "2,500,000", "−0.25", "2.1 × 10⁻⁹"]);
        assert_eq!(number(9.96e11), "1.0 × 10¹²");
    }
}
