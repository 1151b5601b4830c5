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

/// The most digits that are read without the standard library.
const DIGITS: usize = 19;
const POWERS_OF_TEN: [i64; DIGITS] = {
    let (mut powers, mut place) = ([1; DIGITS], 1);
    while place < DIGITS {
        (powers[place], place) = (10 * powers[place - 1], place + 1);
    }
    powers
};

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
#[inline(always)]
pub fn parse_number(field: &[u8], decimal: Decimal) -> Result<f64, Unreadable> {
    if let [digit @ b'0'..=b'9'] = field {
        return Ok(f64::from(digit - b'0'));
    }
    let mark = if decimal == Decimal::Comma { b',' } else { b'.' };
    short_decimal(field, mark).map_or_else(|| any_number(field, decimal), Ok)
}

/// Digits with at most one mark, and perhaps a minus sign.
fn short_decimal(field: &[u8], mark: u8) -> Option<f64> {
    let (sign, text) = field.strip_prefix(b"-").map_or((1.0, field), |rest| (-1.0, rest));
    let (mut whole, mut point) = (0i64, text.len());
    for (place, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() {
            whole = whole.wrapping_mul(10).wrapping_add(i64::from(byte - b'0'));
        } else if byte == mark && point == text.len() {
            point = place;
        } else {
            return None;
        }
    }
    // Nineteen digits that overflow come out negative.
    if !(1..=DIGITS).contains(&(text.len() - usize::from(point < text.len()))) || whole < 0 {
        return None;
    }
    Some(sign * quotient(whole, *POWERS_OF_TEN.get(text.len().saturating_sub(point + 1))?)?)
}

/// The double nearest to `whole / power`, unless that is a close call.
#[inline]
fn quotient(whole: i64, power: i64) -> Option<f64> {
    // Under 2⁵³ both are exact, so that one division rounds correctly.
    let guess = whole as f64 / power as f64;
    if whole < 1 << 53 {
        return Some(guess);
    }
    // The guess, mantissa / 2^shift, is off by under two units. So the remainder is small, and is exact although it wraps.
    let (bits, first) = (guess.to_bits(), 1 << 52);
    let (mantissa, shift) = ((bits as i64 & (first - 1)) + first, 1075u32.checked_sub((bits >> 52) as u32)?);
    let remainder = whole.unbounded_shl(shift).wrapping_sub(mantissa.wrapping_mul(power));
    let units = i64::from(2 * remainder > power) - i64::from(2 * remainder < -power);
    let settled =
        2 * (remainder - units * power).abs() < power && (first + 2..2 * first - 2).contains(&mantissa);
    settled.then(|| f64::from_bits(bits.wrapping_add_signed(units)))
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
    use crate::numeric::Rng;

    #[test]
    fn the_quick_path_rounds_as_the_standard_library_does() {
        let mut rng = Rng::new(1);
        for _ in 0..200_000 {
            let text = format!(
                "{:.*}",
                rng.below(21),
                (rng.uniform() - 0.5) * POWERS_OF_TEN[rng.below(DIGITS)] as f64
            );
            // Digits that no double prints too, among which are ties.
            let text = if rng.below(2) == 0 {
                text
            } else {
                format!("{}{}", &text[..text.len() - 1], rng.below(1000))
            };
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
