//! `formatdate`, `timeadd` and `timecmp`.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use regex::Regex;

use super::call::{TextCall, TextOutcome, TextStop, invalid, string};
use crate::lang::eval::Number;

static RFC_3339: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r"(?-u)^(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))$",
    )
});

pub struct Time {
    local: DateTime,
    minutes_east: i32,
}

impl Time {
    /// Reads a date and a time to the second, an optional fraction, and an optional offset from
    /// the groups of a pattern, in that order.
    pub fn from_groups(found: &regex::Captures) -> Option<Self> {
        let text = |group| found.get(group).map_or("0", |found| found.as_str());
        let small = |group| text(group).parse::<i8>().ok();
        let nanoseconds = format!("{:0<9.9}", text(7)).parse().ok()?;
        let (year, month, day) = (text(1).parse().ok()?, small(2)?, small(3)?);
        let local = DateTime::new(year, month, day, small(4)?, small(5)?, small(6)?, nanoseconds);
        let minutes = i32::from(small(9)?) * 60 + i32::from(small(10)?);
        Some(Self {
            local: local.ok()?,
            minutes_east: if text(8) == "-" { -minutes } else { minutes },
        })
    }

    fn parse(text: &str) -> TextOutcome<Self> {
        let malformed = || invalid("not a timestamp in the form of RFC 3339");
        let found = RFC_3339.as_ref().ok().and_then(|regex| regex.captures(text));
        let found = found.ok_or_else(malformed)?;
        let group = |group| found.get(group).map_or("", |found| found.as_str());
        // Some functions and versions take these forms, and others refuse them.
        if group(4).len() < 2 || text.contains(',') || group(9) > "23" || group(10) > "59" {
            return Err(TextStop::Inexact);
        }
        Self::from_groups(&found).ok_or_else(malformed)
    }

    pub fn to_rfc_3339(&self) -> String {
        format!("{}{}", self.local.strftime("%Y-%m-%dT%H:%M:%S"), self.zone("Z", ":"))
    }

    fn zone(&self, utc: &str, separator: &str) -> String {
        let sign = if self.minutes_east < 0 { '-' } else { '+' };
        match self.minutes_east.abs() {
            0 => utc.into(),
            minutes => format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60),
        }
    }

    fn field(&self, verb: &str) -> TextOutcome<String> {
        let directive = match verb {
            "YYYY" => "%Y",
            "YY" => return Ok(format!("{:02}", self.local.year() % 100)),
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            "ZZZZZ" => return Ok(self.zone("+00:00", ":")),
            "ZZZZ" => return Ok(self.zone("+0000", "")),
            "ZZZ" => return Ok(self.zone("UTC", "")),
            "Z" => return Ok(self.zone("Z", ":")),
            _ => return Err(invalid("the format has an unknown verb")),
        };
        Ok(self.local.strftime(directive).to_string())
    }
}

pub fn format(call: &mut TextCall) -> TextOutcome {
    let (layout, time) = (call.text(0)?, Time::parse(call.text(1)?)?);
    let mut characters = layout.chars().peekable();
    let (mut text, mut is_quoted) = (String::new(), false);
    while let Some(character) = characters.next() {
        if character == '\'' && characters.next_if_eq(&'\'').is_none() {
            is_quoted = !is_quoted;
        } else if is_quoted || !character.is_ascii_alphabetic() {
            text.push(character);
        } else {
            let mut verb = character.to_string();
            verb.extend(std::iter::from_fn(|| characters.next_if_eq(&character)));
            text += &time.field(&verb)?;
        }
    }
    match is_quoted {
        // Terraform takes a last doubled quote as the end of the quoted text.
        true if layout.ends_with("''") => Err(TextStop::Inexact),
        true => Err(invalid("a quote in the format is not closed")),
        false => string(text),
    }
}

pub fn add(call: &mut TextCall) -> TextOutcome {
    let (duration, time) = (call.text(1)?, Time::parse(call.text(0)?)?);
    let nanoseconds = nanoseconds(duration).ok_or_else(|| invalid("not a valid duration"))?;
    let local = time.local.checked_add(SignedDuration::from_nanos(nanoseconds)).ok();
    let local = local.filter(|local| local.year() >= 0).ok_or(TextStop::Inexact)?;
    string(Time { local, ..time }.to_rfc_3339())
}

pub fn compare(call: &mut TextCall) -> TextOutcome {
    let (first, second) = (Time::parse(call.text(0)?)?, Time::parse(call.text(1)?)?);
    let offset =
        SignedDuration::from_secs(i64::from(first.minutes_east - second.minutes_east) * 60);
    Ok(Number::from(first.local.duration_since(second.local).cmp(&offset) as i64).into())
}

/// Reads a duration such as `-1h30.5m`.
fn nanoseconds(duration: &str) -> Option<i64> {
    let mut rest = duration.strip_prefix(['-', '+']).unwrap_or(duration);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_i128;
    loop {
        let (amount, after) = rest.split_at_checked(rest.find(|next| !is_numeric(next))?)?;
        let (unit, after) =
            after.split_at_checked(after.find(is_numeric).unwrap_or(after.len()))?;
        let unit: i64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        amount.parse::<f64>().ok()?;
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let fraction = fraction.get(..18).unwrap_or(fraction);
        let scale = 10_f64.powi(i32::try_from(fraction.len()).ok()?);
        let part = fraction.parse::<f64>().unwrap_or(0.0) * (unit as f64 / scale);
        let whole: u64 = format!("0{whole}").parse().ok()?;
        total = total.checked_add(i128::from(whole) * i128::from(unit) + part as i128)?;
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if duration.starts_with('-') { -total } else { total }).ok();
        }
    }
}
