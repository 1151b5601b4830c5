//! Numbers and flags as programs and spreadsheets write them.

use super::record::decode_field;

/// The file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreadable {
    NotANumber,
    /// Such as 1,234 in a file that shows its decimal mark nowhere else.
    Ambiguous,
}

const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

impl Decimal {
    /// The mark that these values show, if they agree.
    pub fn shown_by(values: &mut dyn Iterator<Item = &str>) -> Self {
        let (mut point, mut comma) = (false, false);
        for value in values.filter(|value| parse_number(value.as_bytes(), Self::Point).is_ok()) {
            let digits = value.trim_matches(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
            point |= digits.contains('.') && !is_grouped(digits, '.', ',');
            comma |= digits.contains(',') && !is_grouped(digits, ',', '.');
        }
        match (point, comma) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            _ => Self::Unknown,
        }
    }
}

/// A finite number, rounded correctly.
#[inline]
pub fn parse_number(field: &[u8], decimal: Decimal) -> Result<f64, Unreadable> {
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    short_decimal(field, mark).map_or_else(|| any_number(field, decimal), Ok)
}

/// Up to 15 digits are exact in a double, as is their power of ten, so one division rounds correctly.
#[inline]
fn short_decimal(field: &[u8], mark: u8) -> Option<f64> {
    let (sign, digits) = match field {
        [digit @ b'0'..=b'9'] => return Some(f64::from(digit - b'0')),
        [b'-', digits @ ..] => (-1.0, digits),
        _ => (1.0, field),
    };
    if !(1..=15).contains(&digits.len()) {
        return None;
    }
    let (mut whole, mut places) = (0i64, None);
    for (place, &byte) in digits.iter().enumerate() {
        if byte.is_ascii_digit() {
            whole = 10 * whole + i64::from(byte - b'0');
        } else if byte == mark && places.is_none() && digits.len() > 1 {
            places = Some(digits.len() - place - 1);
        } else {
            return None;
        }
    }
    Some(sign * whole as f64 / POWERS_OF_TEN[places.unwrap_or(0)])
}

fn any_number(field: &[u8], decimal: Decimal) -> Result<f64, Unreadable> {
    let plain = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    if decimal != Decimal::Comma
        && let Some(number) = str::from_utf8(field).ok().and_then(plain)
    {
        return Ok(number);
    }
    if let Some(flag) = word_flag(field) {
        return Ok(f64::from(u8::from(flag)));
    }
    let text = decode_field(field).replace(['−', '–'], "-").replace(['$', '€', '£', '¥'], "");
    let text = text.trim();
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or(text.strip_prefix('-')).or(text.strip_suffix('-'));
    let text = negative.or(text.strip_prefix('+')).unwrap_or(text).trim();
    let (text, exponent) = text.strip_suffix('%').map_or((text, ""), |rest| (rest.trim_end(), "e-2"));
    let spaced = text.replace(['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'], " ");
    let digits = if is_grouped(&spaced, ' ', '.') || is_grouped(&spaced, ' ', ',') {
        spaced.replace(' ', "")
    } else if is_grouped(text, ',', '.')
        && (decimal == Decimal::Point || text.matches([',', '.']).count() > 1)
    {
        text.replace(',', "")
    } else if is_grouped(text, '.', ',')
        && (decimal == Decimal::Comma || text.matches([',', '.']).count() > 1)
    {
        text.replace('.', "")
    } else if is_grouped(text, ',', '.') && decimal == Decimal::Unknown {
        return Err(Unreadable::Ambiguous);
    } else {
        text.to_owned()
    };
    let number = plain(&(digits.replace(',', ".") + exponent)).filter(|_| !digits.starts_with(['-', '+']));
    number.map(|number| if negative.is_some() { -number } else { number }).ok_or(Unreadable::NotANumber)
}

/// Whether `separator` divides the digits before any `mark` into thousands.
fn is_grouped(text: &str, separator: char, mark: char) -> bool {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    whole.split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && digits(fraction)
            && rest.split(separator).all(|group| group.len() == 3 && digits(group))
    })
}

/// True or false. A blank is false, since many logs mark only the rows where a flag is set.
#[inline]
pub fn parse_flag(field: &[u8]) -> Option<bool> {
    match field {
        b"" | b"0" => Some(false),
        b"1" => Some(true),
        _ => parse_number(field, Decimal::Unknown).ok().filter(|&n| n == 0.0 || n == 1.0).map(|n| n == 1.0),
    }
}

fn word_flag(field: &[u8]) -> Option<bool> {
    let among = |words: [&str; 7]| words.iter().any(|word| field.eq_ignore_ascii_case(word.as_bytes()));
    let yes = among(["true", "t", "yes", "y", "wahr", "vrai", "verdadero"]);
    (yes || among(["false", "f", "no", "n", "falsch", "faux", "falso"])).then_some(yes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn the_quick_path_rounds_as_the_standard_library_does() {
        let mut rng = Rng::new(1);
        for _ in 0..20_000 {
            let text = format!("{:.*}", rng.below(18), (rng.uniform() - 0.5) * POWERS_OF_TEN[rng.below(9)]);
            assert_eq!(parse_number(text.as_bytes(), Decimal::Point), Ok(text.parse().unwrap()), "{text}");
        }
    }

    #[test]
    fn spreadsheet_spellings_are_read_and_doubtful_ones_refused() {
        use {Decimal::*, Unreadable::*};
        for (text, decimal, expected) in [
            ("0,125", Unknown, Ok(0.125)),
            ("1,234", Unknown, Err(Ambiguous)),
            ("1,234", Point, Ok(1234.0)),
            ("1,234", Comma, Ok(1.234)),
            ("1.234,5", Unknown, Ok(1234.5)),
            ("1 234,5", Comma, Ok(1234.5)),
            ("1,5E-03", Comma, Ok(0.0015)),
            ("12.3%", Point, Ok(0.123)),
            ("($1,200.50)", Unknown, Ok(-1200.5)),
            ("−2", Point, Ok(-2.0)),
            ("TRUE", Point, Ok(1.0)),
            ("1 2", Point, Err(NotANumber)),
            ("--1", Point, Err(NotANumber)),
            ("nan", Point, Err(NotANumber)),
            ("1e999", Point, Err(NotANumber)),
            (".", Point, Err(NotANumber)),
            ("", Point, Err(NotANumber)),
        ] {
            assert_eq!(parse_number(text.as_bytes(), decimal), expected, "{text}");
        }
    }
}
