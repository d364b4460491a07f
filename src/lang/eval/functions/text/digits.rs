//! Writes a number as Go's `%e`, `%f` and `%g` do.

use dashu_int::IBig;

use super::call::{TextOutcome, TextStop};
use crate::lang::eval::Number;
use crate::lang::eval::float::Float;

/// `0.digits` times ten to the power `point`. The digits neither start nor end with a zero.
struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

pub fn signed(text: &str) -> (&'static str, &str) {
    text.strip_prefix('-').map_or(("", text), |rest| ("-", rest))
}

/// The sign and the rest. With no precision, the digits are the fewest that identify the number.
pub fn float(
    number: &Number,
    letter: char,
    precision: Option<usize>,
) -> TextOutcome<(&'static str, String)> {
    let Float { mantissa, exponent } = number.float().ok_or(TextStop::Inexact)?;
    let shortest = number.to_string();
    let (sign, shortest) = signed(&shortest);
    let e = if letter.is_ascii_uppercase() { 'E' } else { 'e' };
    let Some(precision) = precision.map(usize::cast_signed) else {
        let (whole, fraction) = shortest.split_once('.').unwrap_or((shortest, ""));
        let decimal = Decimal::new(&format!("{whole}{fraction}"), fraction.len());
        return Ok((sign, decimal.compact(6, e)));
    };
    // A binary fraction has a finite decimal form, which decides how a half is rounded.
    let places = exponent.min(0).unsigned_abs();
    let scaled = (mantissa << exponent.max(0).unsigned_abs()) * IBig::from(5).pow(places);
    let exact = Decimal::new(signed(&scaled.to_string()).1, places);
    let text = match letter {
        'f' => exact.rounded(exact.point + precision).fixed(precision),
        'e' | 'E' => exact.rounded(precision + 1).scientific(precision, e),
        _ => exact.rounded(precision.max(1)).compact(precision.max(1), e),
    };
    Ok((sign, text))
}

impl Decimal {
    fn new(digits: &str, places: usize) -> Self {
        let digits = digits.trim_start_matches('0');
        let point =
            if digits.is_empty() { 1 } else { digits.len().cast_signed() - places.cast_signed() };
        Self { digits: digits.trim_end_matches('0').into(), point }
    }

    fn digit(&self, position: isize) -> u8 {
        let digit = usize::try_from(position).ok().and_then(|position| self.digits.get(position));
        digit.copied().unwrap_or(b'0')
    }

    fn span(&self, positions: std::ops::Range<isize>) -> String {
        positions.map(|position| char::from(self.digit(position))).collect()
    }

    /// To `count` digits. A half goes to the even side.
    fn rounded(&self, count: isize) -> Self {
        let (mut digits, mut point) = (self.digits.clone(), self.point);
        let is_half = self.digit(count) == b'5' && count + 1 == digits.len().cast_signed();
        let goes_up =
            if is_half { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= b'5' };
        digits.truncate(count.max(0).unsigned_abs());
        let dropped = if goes_up { b'9' } else { b'0' };
        while digits.pop_if(|digit| *digit == dropped).is_some() {}
        match digits.last_mut() {
            _ if !goes_up => {}
            Some(digit) => *digit += 1,
            None => (digits, point) = (vec![b'1'], point + 1),
        }
        Self { digits, point }
    }

    fn fixed(&self, places: isize) -> String {
        let whole = self.span((self.point - 1).min(0)..self.point);
        let dot = if places > 0 { "." } else { "" };
        format!("{whole}{dot}{}", self.span(self.point..self.point + places))
    }

    fn scientific(&self, places: isize, e: char) -> String {
        let dot = if places > 0 { "." } else { "" };
        format!("{}{dot}{}{e}{:+03}", self.span(0..1), self.span(1..places + 1), self.point - 1)
    }

    /// With an exponent only if that is below -4, or `limit` or more.
    fn compact(&self, limit: isize, e: char) -> String {
        let count = self.digits.len().cast_signed();
        if (-4..limit).contains(&(self.point - 1)) {
            self.fixed(count - self.point)
        } else {
            self.scientific(count - 1, e)
        }
    }
}
