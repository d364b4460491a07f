//! Exact binary fractions, rounded and printed the way Go's `big.Float` does it for Terraform.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// `mantissa` times two to the power of `exponent`.
#[derive(Clone, Debug)]
pub struct Float {
    pub mantissa: IBig,
    pub exponent: isize,
}

impl Float {
    pub fn whole(mantissa: impl Into<IBig>) -> Self {
        Self { mantissa: mantissa.into(), exponent: 0 }
    }

    pub fn is_negative(&self) -> bool {
        self.mantissa < IBig::ZERO
    }

    pub fn bits(&self) -> usize {
        (&self.mantissa).unsigned_abs().bit_len()
    }

    fn signed(&self, size: UBig) -> IBig {
        if self.is_negative() { -IBig::from(size) } else { size.into() }
    }

    pub fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, exponent: self.exponent }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |term: &Self| &term.mantissa << term.exponent.abs_diff(exponent);
        Self { mantissa: aligned(self) + aligned(other), exponent }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self {
            mantissa: &self.mantissa * &other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Close enough to round rightly to `precision` bits. The divisor is not zero.
    pub fn over(&self, divisor: &Self, precision: usize) -> Self {
        let shift = precision + divisor.bits() + 2;
        let (quotient, rest) = (&self.mantissa << shift).div_rem(&divisor.mantissa);
        let nudge = if rest.is_zero() { IBig::ZERO } else { quotient.signum() };
        let exponent = self.exponent - divisor.exponent - shift as isize - 1;
        Self { mantissa: (quotient << 1) + nudge, exponent }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.plus(&other.negated()).mantissa.cmp(&IBig::ZERO)
    }

    /// Toward zero.
    pub fn truncated(&self) -> IBig {
        let (size, shift) = ((&self.mantissa).unsigned_abs(), self.exponent.unsigned_abs());
        self.signed(if self.exponent < 0 { size >> shift } else { size << shift })
    }

    /// To the nearest, with ties to even. The mantissa comes out odd, unless it is zero.
    pub fn rounded(&self, precision: usize) -> Self {
        let size = (&self.mantissa).unsigned_abs();
        let Some(zeros) = size.trailing_zeros() else { return Self::whole(0) };
        let excess = size.bit_len().saturating_sub(precision);
        let mut kept = &size >> excess;
        if excess > 0 && size.bit(excess - 1) && (zeros < excess - 1 || kept.bit(0)) {
            kept += UBig::ONE;
        }
        let zeros = kept.trailing_zeros().unwrap_or(0);
        let exponent = self.exponent + (excess + zeros) as isize;
        Self { mantissa: self.signed(kept >> zeros), exponent }
    }

    /// The fewest digits that tell it from its neighbours at this precision.
    pub fn shortest(&self, precision: usize) -> Decimal {
        let shift = (precision + 1).saturating_sub(self.bits()).max(1);
        let size = (&self.mantissa).unsigned_abs() << shift;
        let exponent = self.exponent - shift as isize;
        let exact = Decimal::of(&size, exponent);
        if size.is_zero() {
            return exact;
        }
        let lower = Decimal::of(&(&size - UBig::ONE), exponent);
        let upper = Decimal::of(&(&size + UBig::ONE), exponent);
        let owns_bounds = !size.bit(1);
        for kept in 1..=exact.digits.len() {
            let [low, digit, high] = [&lower, &exact, &upper].map(|bound| bound.digit(kept - 1));
            let may_fall = low != digit || owns_bounds && kept == lower.digits.len();
            let may_rise =
                digit != high && (owns_bounds || digit + 1 < high || kept < upper.digits.len());
            if may_fall && may_rise {
                return exact.rounded(kept);
            } else if may_fall || may_rise {
                return exact.cut(kept, may_rise);
            }
        }
        exact
    }

    pub fn decimal(&self) -> Decimal {
        Decimal::of(&(&self.mantissa).unsigned_abs(), self.exponent)
    }
}

/// A number without its sign. Zero has no digits.
pub struct Decimal {
    /// With no zeros at the end.
    pub digits: String,
    /// How many digits stand before the decimal point.
    pub point: isize,
}

impl Decimal {
    fn of(size: &UBig, exponent: isize) -> Self {
        let shift = exponent.unsigned_abs();
        let scaled = if exponent < 0 { size * UBig::from(5u8).pow(shift) } else { size << shift };
        let digits = scaled.to_string();
        let point = if size.is_zero() { 0 } else { digits.len() as isize + exponent.min(0) };
        Self { digits: digits.trim_end_matches('0').into(), point }
    }

    fn digit(&self, position: usize) -> u8 {
        self.digits.as_bytes().get(position).map_or(0, |digit| digit - b'0')
    }

    /// To `kept` digits, with ties to even.
    pub fn rounded(self, kept: usize) -> Self {
        let is_tie = self.digit(kept) == 5 && kept + 1 == self.digits.len();
        let rises =
            if is_tie { kept > 0 && self.digit(kept - 1) % 2 == 1 } else { self.digit(kept) >= 5 };
        self.cut(kept, rises)
    }

    fn cut(self, kept: usize, rises: bool) -> Self {
        let Some(start) = self.digits.get(..kept).filter(|_| kept < self.digits.len()) else {
            return self;
        };
        let mut digits = start.trim_end_matches(if rises { '9' } else { '0' }).to_owned();
        if rises {
            let Some(last) = digits.pop() else {
                return Self { digits: "1".into(), point: self.point + 1 };
            };
            digits.push(char::from(last as u8 + 1));
        }
        Self { digits, point: self.point }
    }

    /// Such as `0.00015`.
    pub fn plain(&self) -> String {
        let width = self.point.unsigned_abs();
        match self.digits.split_at_checked(width) {
            _ if self.digits.is_empty() => "0".into(),
            _ if self.point <= 0 => format!("0.{}{}", "0".repeat(width), self.digits),
            Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
            _ => self.digits.clone() + &"0".repeat(width - self.digits.len()),
        }
    }

    /// Such as `1.5e-04`.
    pub fn scientific(&self) -> String {
        let Some((first, rest)) = self.digits.split_at_checked(1) else { return "0e+00".into() };
        format!("{first}{}{rest}e{:+03}", if rest.is_empty() { "" } else { "." }, self.point - 1)
    }
}
