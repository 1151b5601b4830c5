//! Numbers, flags and missing values, as programs and spreadsheets write them.

/// What stands in a cell whose value the user has listed as missing.
pub const UNRECORDED: &str = "(not recorded)";

/// What stands for bytes that are not in the encoding of the rest of their file. It is no character, so no text holds it.
pub const UNDECODABLE: &str = "\u{fdd0}";

/// The decimal mark of a log's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
    /// Nothing shows the mark. 1.250 is read with a decimal point, and 1,250 is ambiguous.
    LikelyPoint,
    /// Nothing shows the mark, and semicolons hint at a comma. 1.250 is ambiguous too.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreadable {
    NotANumber,
    /// Its one mark may be the decimal mark, or may separate thousands.
    Ambiguous,
}

impl Decimal {
    /// The mark that these values show, if any does and they agree.
    pub fn shown_by<'a>(values: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut point, mut comma) = (false, false);
        for value in values.filter(|value| parse_number(value, Self::Point).is_ok()) {
            let digits = value.trim_matches(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
            point |= digits.contains('.') && !is_grouped(digits, '.', ',');
            comma |= digits.contains(',') && !is_grouped(digits, ',', '.');
        }
        (point != comma).then_some(if point { Self::Point } else { Self::Comma })
    }
}

/// A finite number.
#[inline(always)]
pub fn parse_number(text: &str, decimal: Decimal) -> Result<f64, Unreadable> {
    // Steps and rewards are mostly one or two digits.
    match *text.as_bytes() {
        [units @ b'0'..=b'9'] => Ok(f64::from(units - b'0')),
        [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => Ok(f64::from(10 * (tens - b'0') + (units - b'0'))),
        [] => Err(Unreadable::NotANumber),
        _ => longer(text, decimal),
    }
}

fn longer(text: &str, decimal: Decimal) -> Result<f64, Unreadable> {
    let number = match decimal {
        Decimal::Point | Decimal::LikelyPoint => plain(text),
        _ if text.contains('.') => None,
        Decimal::Comma => plain(&text.replace(',', ".")),
        Decimal::Unknown => plain(text),
    };
    number.map_or_else(|| formatted(text, decimal), Ok)
}

pub fn is_number(text: &str) -> bool {
    parse_number(text, Decimal::LikelyPoint).is_ok()
}

/// The number that a label spells, such as 2.0, or 1 for true. "F" and "no" spell none.
pub fn label_number(text: &str) -> Option<f64> {
    plain(text).or_else(|| truth(text))
}

/// 1 for true and 0 for false, in any letter case.
pub fn truth(text: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|index| index as f64)
}

/// Whether a number has a comma that can only be a decimal mark.
pub fn shows_comma(text: &str) -> bool {
    text.contains(',') && Decimal::shown_by([text].into_iter()) == Some(Decimal::Comma)
}

#[inline]
fn plain(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A number as a spreadsheet shows it: with a currency, a percent sign, thousands, or brackets for a minus sign.
fn formatted(text: &str, decimal: Decimal) -> Result<f64, Unreadable> {
    if let Some(inner) = unboxed(text) {
        return plain(inner).or_else(|| word_flag(inner)).ok_or(Unreadable::NotANumber);
    }
    if let Some(flag) = word_flag(text) {
        return Ok(flag);
    }
    let text = text.replace(['−', '–'], "-").replace(['$', '€', '£', '¥'], "");
    let text = text.trim();
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or(text.strip_prefix('-')).or(text.strip_suffix('-'));
    let text = negative.or(text.strip_prefix('+')).unwrap_or(text).trim();
    let (text, exponent) = text.strip_suffix('%').map_or((text, ""), |rest| (rest.trim_end(), "e-2"));
    let spaced = text.replace(['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'], " ");
    let (commas, points) = (is_grouped(text, ',', '.'), is_grouped(text, '.', ','));
    let several_marks = text.matches([',', '.']).count() > 1;
    let digits = if is_grouped(&spaced, ' ', '.') || is_grouped(&spaced, ' ', ',') {
        spaced.replace(' ', "")
    } else if commas && (decimal == Decimal::Point || several_marks) {
        text.replace(',', "")
    } else if points && (decimal == Decimal::Comma || several_marks) {
        text.replace('.', "")
    } else if (commas && decimal != Decimal::Comma) || (points && decimal == Decimal::Unknown) {
        return Err(Unreadable::Ambiguous);
    } else {
        text.to_owned()
    };
    let number = plain(&(digits.replace(',', ".") + exponent)).filter(|_| !digits.starts_with(['-', '+']));
    number.map(|number| if negative.is_some() { -number } else { number }).ok_or(Unreadable::NotANumber)
}

/// The inside of `[3.]`, `array([3.], dtype=float32)`, `tensor(3.)` or `np.float64(3.0)`, as Python prints one value.
fn unboxed(text: &str) -> Option<&str> {
    let call = text.strip_suffix(')').and_then(|text| text.split_once('('));
    let call = call.filter(|(name, _)| matches!(*name, "array" | "tensor") || name.starts_with("np."));
    let inner = call.map(|call| call.1).or((text.starts_with('[') && text.ends_with(']')).then_some(text))?;
    Some(inner.split(", dtype").next()?.trim_matches(['[', ']', ' ']))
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

/// 1 for true and 0 for false, in the languages of the commonest spreadsheets.
fn word_flag(text: &str) -> Option<f64> {
    let among = |words: [&str; 7]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let yes = among(["true", "t", "yes", "y", "wahr", "vrai", "verdadero"]);
    (yes || among(["false", "f", "no", "n", "falsch", "faux", "falso"])).then_some(f64::from(yes))
}

/// A blank is false, since many logs mark only the rows where a flag is set.
pub fn parse_flag(text: &str) -> Option<bool> {
    let number = if text.is_empty() { 0.0 } else { parse_number(text, Decimal::LikelyPoint).ok()? };
    (number == 0.0 || number == 1.0).then_some(number == 1.0)
}

/// Single precision can round a probability of 1 to just above it.
pub fn is_probability(number: f64) -> bool {
    (0.0..=1.0 + 1e-6).contains(&number)
}

/// How R, pandas, spreadsheets and databases write a missing label. "None" and "Nan" are real actions and names.
pub fn is_missing_label(text: &str) -> bool {
    matches!(text, "" | "NA" | "N/A" | "#N/A" | "NaN" | "nan" | "NULL" | "<NA>" | "NaT" | "\\N")
}

/// The same for an id or a number, which fewer words can be.
pub fn is_missing(text: &str) -> bool {
    is_missing_label(text)
        || matches!(text, "na" | "n/a" | "NAN" | "null" | "Null" | "None" | "missing" | "." | "#NULL!" | UNRECORDED)
        // Stata and SAS have .a to .z, for the reasons that a value is missing.
        || matches!(text.as_bytes(), [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'])
}

/// The same for a covariate's category, which may well be "None".
pub fn is_missing_category(text: &str) -> bool {
    is_missing(text) && !matches!(text, "None" | "missing")
}

/// Tells which of a column's labels are missing. Among codes such as EU and APAC, NA is one more.
pub fn missing_among<'a>(labels: impl Iterator<Item = &'a str>) -> impl Fn(&str) -> bool + 'static {
    let is_code =
        |label: &str| (2..=5).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_answer = |label: &str| word_flag(label).is_some();
    let mut others = labels.filter(|label| !is_missing_category(label) && !label.starts_with('(')).peekable();
    let na_is_code = others.peek().is_some() && others.all(|label| is_code(label) && !is_answer(label));
    move |label: &str| is_missing_category(label) && !(na_is_code && label == "NA")
}

/// The same for a number, which a spreadsheet may also give as a dash or an error.
pub fn is_missing_number(text: &str) -> bool {
    const WORDS: [&str; 13] =
        ["nan", "na", "n/a", "null", "none", "missing", "?", "-", "--", "–", "#DIV/0!", "#VALUE!", "#NUM!"];
    is_missing(text) || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

#[test]
fn spreadsheet_spellings_are_read_and_doubtful_ones_refused() {
    use {Decimal::*, Unreadable::*};
    for (text, decimal, expected) in [
        ("0,125", LikelyPoint, Ok(0.125)),
        ("1,234", LikelyPoint, Err(Ambiguous)),
        ("1.234", LikelyPoint, Ok(1.234)),
        ("1.234", Unknown, Err(Ambiguous)),
        ("0.234", Unknown, Ok(0.234)),
        ("1,234", Point, Ok(1234.0)),
        ("1,234", Comma, Ok(1.234)),
        ("1.234", Comma, Ok(1234.0)),
        ("1.234,5", Unknown, Ok(1234.5)),
        ("1 234,5", Comma, Ok(1234.5)),
        ("1,5E-03", Comma, Ok(0.0015)),
        ("12.3%", Point, Ok(0.123)),
        ("($1,200.50)", Unknown, Ok(-1200.5)),
        ("−2", Point, Ok(-2.0)),
        ("TRUE", Point, Ok(1.0)),
        ("[-3.]", Point, Ok(-3.0)),
        ("[ True]", Point, Ok(1.0)),
        ("array([0.5], dtype=float32)", Point, Ok(0.5)),
        ("[1,2]", Comma, Err(NotANumber)),
        ("1 2", Point, Err(NotANumber)),
        ("--1", Point, Err(NotANumber)),
        ("nan", Point, Err(NotANumber)),
        ("1e999", Point, Err(NotANumber)),
        (".", Point, Err(NotANumber)),
        ("", Point, Err(NotANumber)),
    ] {
        assert_eq!(parse_number(text, decimal), expected, "{text}");
    }
}
