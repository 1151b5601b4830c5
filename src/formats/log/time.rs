//! Timestamps, which only have to put rows in order.

/// Seconds since a fixed day, from `2024-03-01`, `2024/3/1 9:05`, `2024-03-01T09:05:07.25+01:00` and the like.
/// 01.03.2024 has the day first wherever it is written so, but 01/02/2024 has two readings and is refused.
pub fn parse_time(field: &[u8]) -> Option<f64> {
    let text = str::from_utf8(field).ok()?;
    let (date, clock) = text.split_once(['T', ' ']).unwrap_or((text, "0:0"));
    let mut parts = date.split(['-', '/', '.']).map(|part| part.parse::<u16>().ok().map(i32::from));
    let (mut year, month, mut day) = (parts.next()??, parts.next()??, parts.next()??);
    if day >= 1000 && !date.contains(['-', '/']) {
        (year, day) = (day, year);
    }
    if year < 1000 || !(1..=12).contains(&month) || !(1..=31).contains(&day) || parts.next().is_some() {
        return None;
    }
    // Counting from March puts the leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * (year - 2000) + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let clock = clock.trim_end_matches("UTC").trim_end_matches(['Z', ' ']);
    let (clock, zone) = clock.split_at(clock.find(['+', '-']).unwrap_or(clock.len()));
    let offset = match zone.replace(':', "").as_str() {
        "" => 0,
        hours if hours.len() <= 3 => 60 * i32::from(hours.parse::<i8>().ok()?),
        both => both.parse::<i16>().ok().map(|both| i32::from(both / 100 * 60 + both % 100))?,
    };
    let mut seconds = 86_400.0 * f64::from(days) - 60.0 * f64::from(offset);
    for (part, unit) in clock.trim_end().splitn(3, ':').zip([3600.0, 60.0, 1.0]) {
        seconds += unit * part.parse::<f64>().ok().filter(|count| (0.0..61.0).contains(count))?;
    }
    Some(seconds)
}

#[test]
fn times_differ_by_the_seconds_between_them() {
    let between =
        |from: &str, to: &str| parse_time(to.as_bytes()).unwrap() - parse_time(from.as_bytes()).unwrap();
    assert_eq!(between("2024-02-28", "2024/3/1"), 2.0 * 86_400.0);
    assert_eq!(between("2023-12-31 23:59:59", "2024-01-01T00:00:00.5Z"), 1.5);
    assert_eq!(between("2024-01-01T05:30:00+05:30", "2023-12-31 19:00 -05"), 0.0);
    assert_eq!(between("2024-03-01", "02.03.2024 0:00"), 86_400.0);
    assert_eq!(parse_time(b"01/02/2024"), None);
}
