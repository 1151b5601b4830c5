//! Steps and times. Only their order is used, so that no spelling of them can change an answer.

use super::column::Column;
use super::labels::{Labels, sort_indices};
use super::number::Decimal;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::{SignedDuration, civil};
use std::borrow::Cow;
use std::collections::BTreeSet;

const DAY: f64 = 86_400.0;
pub const ORDER_REMEDY: &str =
    "The day or the month may be first. Give dates that begin with the year, such as 2024-03-01.";
const CENTURY: f64 = 36_525.0 * DAY;
/// Years of two digits end by this one. It is fixed, so that a file reads the same on any day.
const LAST_SHORT_YEAR: i16 = 2035;
/// With no gap of this many years among them, it is unclear where they begin.
const CLEAR_GAP: i16 = 5;
/// Dates that have one reading. Wherever points separate its parts, the day comes before the month.
const DATES: [&str; 15] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d%b%Y",
    "%d%b%y",
    "%d %b %y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"];
const CLOCKS: [&str; 6] = ["%I:%M:%S%.f %p", "%I:%M %p", "%I %p", "%H:%M:%S%.f", "%H:%M", "%H"];

/// A column of steps or times.
pub struct Times<'a> {
    /// For each row, a number or seconds, or NaN if it is unreadable. Dates such as 01/02/2024 have two readings.
    pub readings: Vec<Cow<'a, [f64]>>,
    /// Whether the column holds plain numbers, which may count steps.
    pub numeric: bool,
    /// Whether it holds times of day alone, which start again at midnight.
    pub undated: bool,
}

impl<'a> Times<'a> {
    /// `date` is a column of dates, which is used if `column` holds only the time of day.
    pub fn new(column: &'a Column, date: Option<&Column>, decimal: Decimal) -> Self {
        let numbers = column.to_numbers(decimal);
        if 2 * unreadable(&numbers) <= numbers.len() {
            return Self { readings: vec![numbers], numeric: true, undated: false };
        }
        let labels = column.to_labels();
        let clocks = labels.texts().all(|text| text.is_empty() || clock(text).is_some());
        let date = date.filter(|date| clocks && date.len() == column.len());
        let dates = date.map(Column::to_labels);
        // A spreadsheet may give its dates as numbers of days.
        let serials = date.map(|date| date.to_numbers(decimal)).filter(|days| are_stamps(days));
        let serials = serials.map(|days| Vec::from_iter(days.iter().map(|day| day * DAY)));
        let read = |formats: &[&str]| {
            let mut seconds = seconds(&labels, formats);
            if let Some(dates) = &dates {
                let days = serials.clone().unwrap_or_else(|| self::seconds(dates, formats));
                seconds.iter_mut().zip(days).for_each(|(time, day)| *time += day);
            }
            Cow::Owned(seconds)
        };
        let mut readings: Vec<Cow<[f64]>> = vec![read(&MONTH_FIRST)];
        let year_first = |text: &str| text.bytes().take(4).all(|byte| byte.is_ascii_digit());
        if !dates.as_ref().unwrap_or(&labels).texts().all(year_first) {
            readings.push(read(&DAY_FIRST));
            let fewest = unreadable(&readings[0]).min(unreadable(&readings[1]));
            readings.retain(|reading| unreadable(reading) == fewest);
        }
        Self { readings, numeric: false, undated: clocks && dates.is_none() }
    }

    pub fn all_readable(&self) -> bool {
        unreadable(&self.readings[0]) == 0
    }

    /// A reading whose order is that of every other, or that of the file. None if the order is in doubt.
    pub fn settled(&self) -> Option<&[f64]> {
        let [first, second] = &self.readings[..] else { return Some(&self.readings[0]) };
        let mut order = Vec::from_iter((0..first.len() as u32).filter(|&row| !first[row as usize].is_nan()));
        let is_sorted = |times: &[f64], order: &[u32]| {
            let times = || order.iter().map(|&row| times[row as usize]);
            times().is_sorted() || times().rev().is_sorted()
        };
        if let Some(times) = [first, second].into_iter().find(|times| is_sorted(times, &order)) {
            return Some(times);
        }
        sort_indices(&mut order, &|a, b| first[a].total_cmp(&first[b]));
        is_sorted(second, &order).then_some(first)
    }

    /// A reading under which every episode's readable rows are already in order.
    pub fn reading_in_order(&self, episodes: &Labels) -> Option<usize> {
        self.readings.iter().position(|times| {
            let mut latest = vec![f64::NEG_INFINITY; episodes.distinct()];
            let mut rows = episodes.codes.iter().zip(times.iter()).filter(|row| !row.1.is_nan());
            rows.all(|(&episode, &time)| std::mem::replace(&mut latest[episode as usize], time) <= time)
        })
    }
}

/// For times in order, the number that are earlier than each.
pub fn ranks(times: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut latest = (f64::NAN, 0);
    let rank = |(index, time): (usize, f64)| {
        latest = if time == latest.0 { latest } else { (time, index) };
        latest.1 as f64
    };
    times.enumerate().map(rank).collect()
}

/// Whether numbers could all be times of about this century: a spreadsheet's days, 20240301, or ticks since 1970.
pub fn are_stamps(numbers: &[f64]) -> bool {
    let ticks = [1.0, 1e3, 1e6, 1e9].map(|tick| 8e8 * tick..2.5e9 * tick);
    let mut ranges = [35_000.0..55_000.0, 19_950_101.0..20_500_101.0].into_iter().chain(ticks);
    ranges.any(|range| numbers.iter().all(|number| range.contains(number)))
}

pub fn is_date(text: &str) -> bool {
    timestamp(text, &MONTH_FIRST).or_else(|| timestamp(text, &DAY_FIRST)).is_some()
}

/// Each row's seconds since 1970, or NaN, with the month first or the day first: whichever reads more rows, or both.
pub fn date_readings(labels: &Labels) -> Vec<Vec<f64>> {
    let read = |formats: [&str; 4]| seconds_or(labels, &formats, |_| None);
    let mut readings = vec![read(MONTH_FIRST), read(DAY_FIRST)];
    let fewest = unreadable(&readings[0]).min(unreadable(&readings[1]));
    readings.retain(|reading| unreadable(reading) == fewest);
    readings
}

/// Whether years of two digits leave no gap to show where they begin.
pub fn spans_a_century(labels: &Labels) -> bool {
    let stamps = labels
        .texts()
        .filter_map(|text| timestamp(text, &MONTH_FIRST).or_else(|| timestamp(text, &DAY_FIRST)));
    last_short_year(stamps).is_some_and(|(_, gap)| gap < CLEAR_GAP)
}

/// The latest of the years that have two digits, and the widest gap among them. They are taken to end at that gap.
fn last_short_year(stamps: impl Iterator<Item = Timestamp>) -> Option<(i16, i16)> {
    let years: BTreeSet<i16> = stamps.filter_map(|stamp| stamp.short_year).collect();
    let following = years.iter().copied().skip(1).chain(years.first().map(|first| first + 100));
    let (gap, last) = years.iter().zip(following).map(|(&year, next)| (next - year, year)).max()?;
    Some((LAST_SHORT_YEAR - (LAST_SHORT_YEAR - last).rem_euclid(100), gap))
}

fn unreadable(numbers: &[f64]) -> usize {
    numbers.iter().filter(|number| number.is_nan()).count()
}

fn seconds(labels: &Labels, formats: &[&str]) -> Vec<f64> {
    seconds_or(labels, formats, duration)
}

fn seconds_or(labels: &Labels, formats: &[&str], otherwise: fn(&str) -> Option<f64>) -> Vec<f64> {
    let stamps: Vec<_> = labels.texts().map(|text| timestamp(text, formats)).collect();
    let last = last_short_year(stamps.iter().flatten().copied()).map_or(0, |found| found.0);
    let in_its_century = |Timestamp { seconds, short_year }| {
        seconds + CENTURY * f64::from(short_year.map_or(0, |year| (last - year).div_euclid(100)))
    };
    let mut stamps = stamps.into_iter();
    labels.map(|text| {
        stamps.next().flatten().map(in_its_century).or_else(|| otherwise(text)).unwrap_or(f64::NAN)
    })
}

#[derive(Clone, Copy)]
struct Timestamp {
    /// Since 1970.
    seconds: f64,
    /// The year as it was read, if it has only two digits.
    short_year: Option<i16>,
}

/// From a date with or without a time of day. `formats` says whether the day or the month is first.
fn timestamp(text: &str, formats: &[&str]) -> Option<Timestamp> {
    DATES.iter().chain(formats).find_map(|format| {
        let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let date = parsed.to_date().ok().filter(|date| date.year() >= 1000)?;
        let time = match text.get(length..)? {
            "" => 0.0,
            rest => clock(rest.strip_prefix(['T', ' ', ',', ':', '_'])?.trim_start())?,
        };
        Some(Timestamp {
            seconds: date.duration_since(civil::date(1970, 1, 1)).as_secs_f64() + time,
            short_year: format.ends_with("%y").then(|| date.year()),
        })
    })
}

/// Seconds since midnight, less any offset from UTC.
fn clock(text: &str) -> Option<f64> {
    CLOCKS.iter().find_map(|format| {
        let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let offset = match text.get(length..)?.trim().trim_matches(['U', 'T', 'C', 'G', 'M', 'Z', ' ']) {
            "" => 0,
            zone => {
                let parse = |format| BrokenDownTime::parse(format, zone).ok()?.offset();
                ["%:::z", "%z"].into_iter().find_map(parse)?.seconds()
            }
        };
        Some(parsed.to_time().ok()?.duration_since(civil::Time::midnight()).as_secs_f64() - f64::from(offset))
    })
}

/// Seconds, from `9:05`, `36:00:00`, `1h 30m`, `PT4H`, pandas' `0 days 04:00:00` or Python's `1 day, 4:00:00`.
fn duration(text: &str) -> Option<f64> {
    let (days, rest) = text.split_once(" day").unwrap_or(("0", text));
    let within = match rest.trim_start_matches(['s', ',', ' ', '+']) {
        "" if rest != text => 0.0,
        rest => clock(rest).or_else(|| Some(rest.parse::<SignedDuration>().ok()?.as_secs_f64()))?,
    };
    Some(DAY * f64::from(days.parse::<i32>().ok()?) + within)
}

#[test]
fn times_differ_by_the_seconds_between_them() {
    for (from, to, seconds) in [
        ("2024-02-28", "2024/3/1", 2.0 * DAY),
        ("2023-12-31 23:59:59", "2024-01-01T00:00:00.5Z", 1.5),
        ("2024-01-01T05:30:00+05:30", "2023-12-31 19:00 -05", 0.0),
        ("2024-01-01 01:00:00+0100", "2024-01-01 00:00:00.0000000 UTC", 0.0),
        ("2024-03-01", "02.03.2024 0:00", DAY),
        ("3/13/2024 9:05", "3/13/24 1:05 PM", 4.0 * 3600.0),
        ("13/3/2024", "1/4/2024", 19.0 * DAY),
        ("31 Jan 2024", "February 1, 2024", DAY),
        ("01-Mar-24", "02MAR2024:00:00:01", DAY + 1.0),
        ("11:05 AM", "12:05 pm", 3600.0),
        ("9:05", "36:05:00", 27.0 * 3600.0),
        ("0 days 04:00:00", "1 day, 4:00:00", DAY),
        ("-1 days +23:00:00", "2 days", 2.0 * DAY + 3600.0),
    ] {
        let column = Column::labels("time", [from, to]);
        for times in Times::new(&column, None, Decimal::Point).readings {
            assert_eq!(times[1] - times[0], seconds, "{from} to {to}");
        }
    }
}
