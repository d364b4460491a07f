//! Terraform's numbers: binary floats, of 512 bits when they are written in the code.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use dashu_int::IBig;

use super::Error;
use super::float::Float;

const WRITTEN_BITS: usize = 512;
/// Terraform gives counts and indexes fewer bits, which shows when one divides another.
const COUNTED_BITS: usize = 64;
const DOUBLE_BITS: usize = 53;
/// A little over `1e4900`.
const LARGEST_EXPONENT: usize = 16_384;
const MOST_DIGITS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Number {
    form: Form,
    precision: usize,
}

#[derive(Clone, Debug)]
enum Form {
    Small(i64),
    Large(Rc<Float>),
    /// An infinity, or minus zero.
    Special(f64),
}

impl Number {
    /// None also for a number beyond guard's limits, which [`Self::read`] tells apart.
    pub fn parse(text: &str) -> Option<Self> {
        Self::read(text).ok()
    }

    pub fn read(text: &str) -> Result<Self, Error> {
        if let Some(whole) = text.parse().ok().filter(|&whole| whole != 0 || text == "0") {
            return Ok(Self { form: Form::Small(whole), precision: WRITTEN_BITS });
        }
        let invalid = || Error::invalid("a number is required");
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let signed = |size: Self| if text.starts_with('-') { size.negate() } else { size };
        if matches!(unsigned, "Inf" | "inf") {
            return Self::special(f64::INFINITY, WRITTEN_BITS).map(signed);
        }
        let (digits, power) = unsigned.split_once(['e', 'E', 'p', 'P']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        let power: isize = power.parse().map_err(|_| invalid())?;
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(invalid());
        } else if digits.len() > MOST_DIGITS || power.unsigned_abs() > LARGEST_EXPONENT {
            return Err(Self::too_large());
        }
        let (twos, tens) = if unsigned.contains(['p', 'P']) { (power, 0) } else { (0, power) };
        let tens = tens - fraction.len() as isize;
        let float = Float { mantissa: digits.parse().map_err(|_| invalid())?, exponent: twos };
        let scale = Float::whole(IBig::from(10).pow(tens.unsigned_abs()));
        let exact = if tens < 0 { float.over(&scale, WRITTEN_BITS) } else { float.times(&scale) };
        Self::rounded(&exact, WRITTEN_BITS).map(signed)
    }

    pub fn too_large() -> Error {
        Error::Limit("a number has more than 4,900 digits before or after its point".into())
    }

    pub fn from_whole(whole: IBig) -> Result<Self, Error> {
        let float = Float::whole(whole);
        Self::rounded(&float, float.bits().max(COUNTED_BITS))
    }

    pub fn from_f64(double: f64) -> Result<Self, Error> {
        if double == 0.0 || !double.is_finite() {
            return Self::special(double, DOUBLE_BITS);
        }
        let (biased, fraction) = (double.to_bits() >> 52 & 0x7ff, double.to_bits() << 12 >> 12);
        let mantissa = IBig::from(fraction | u64::from(biased > 0) << 52);
        let size = Float { mantissa, exponent: biased.max(1) as isize - 1075 };
        Self::rounded(&if double < 0.0 { size.negated() } else { size }, DOUBLE_BITS)
    }

    fn rounded(exact: &Float, precision: usize) -> Result<Self, Error> {
        let float = exact.rounded(precision);
        if (float.exponent + float.bits() as isize).unsigned_abs() > LARGEST_EXPONENT {
            return Err(Self::too_large());
        }
        let small = i64::try_from(float.truncated()).ok().filter(|_| float.exponent >= 0);
        Ok(Self { form: small.map_or_else(|| Form::Large(float.into()), Form::Small), precision })
    }

    /// From a zero, an infinity or NaN.
    fn special(double: f64, precision: usize) -> Result<Self, Error> {
        if double.is_nan() {
            return Err(Error::invalid("the result is not a number"));
        }
        let form = if double.to_bits() == 0 { Form::Small(0) } else { Form::Special(double) };
        Ok(Self { form, precision })
    }

    /// Its exact value. None for an infinity.
    pub fn float(&self) -> Option<Float> {
        match &self.form {
            Form::Small(whole) => Some(Float::whole(*whole)),
            Form::Large(float) => Some(Float::clone(float)),
            Form::Special(double) => double.is_finite().then(|| Float::whole(0)),
        }
    }

    /// Stands in for it where only signs, zeros and infinities matter.
    fn outline(&self) -> f64 {
        match &self.form {
            Form::Small(whole) => whole.signum() as f64,
            Form::Large(float) if float.is_negative() => -1.0,
            Form::Large(_) => 1.0,
            Form::Special(double) => *double,
        }
    }

    /// Minus zero counts.
    pub fn is_negative(&self) -> bool {
        self.outline().is_sign_negative()
    }

    pub fn to_i64(&self) -> Option<i64> {
        match self.form {
            Form::Small(whole) => Some(whole),
            _ => (self.outline() == 0.0).then_some(0),
        }
    }

    pub fn to_usize(&self) -> Option<usize> {
        self.to_i64()?.try_into().ok()
    }

    pub fn to_whole(&self) -> Option<IBig> {
        self.float().filter(|float| float.exponent >= 0).map(|float| float.truncated())
    }

    pub fn to_f64(&self) -> f64 {
        let Some(float) = self.float() else { return self.outline() };
        let size = float.decimal().scientific().parse().unwrap_or(f64::NAN);
        size.copysign(self.outline())
    }

    /// The next whole number above or below.
    pub fn whole_toward(&self, direction: Ordering) -> Result<Self, Error> {
        let Some(float) = self.float() else { return Ok(self.clone()) };
        let mut whole = float.truncated();
        if float.compare(&Float::whole(whole.clone())) == direction {
            whole += IBig::from(direction as i8);
        }
        Self::rounded(&Float::whole(whole), self.precision)
    }

    pub fn negate(&self) -> Self {
        let form = match &self.form {
            Form::Small(0) => Form::Special(-0.0),
            Form::Small(i64::MIN) => {
                Form::Large(Float { mantissa: IBig::ONE, exponent: 63 }.into())
            }
            Form::Small(whole) => Form::Small(-whole),
            Form::Large(float) => {
                return Self::rounded(&float.negated(), self.precision).unwrap_or(self.clone());
            }
            Form::Special(double) if *double == 0.0 => Form::Small(0),
            Form::Special(double) => Form::Special(-double),
        };
        Self { form, precision: self.precision }
    }

    /// The fast path, for small whole operands with a small whole result.
    fn small(&self, other: &Self, operate: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let (Form::Small(left), Form::Small(right)) = (&self.form, &other.form) else {
            return None;
        };
        let precision = self.precision.max(other.precision);
        let whole = operate(*left, *right).filter(|_| precision >= COUNTED_BITS)?;
        Some(Self { form: Form::Small(whole), precision })
    }

    /// None if either is zero or infinite.
    fn both_ordinary(&self, other: &Self) -> Option<(Float, Float)> {
        self.float().zip(other.float()).filter(|_| self.outline() * other.outline() != 0.0)
    }

    pub fn add(&self, other: &Self) -> Result<Self, Error> {
        if let Some(sum) = self.small(other, i64::checked_add) {
            return Ok(sum);
        }
        let precision = self.precision.max(other.precision);
        match self.float().zip(other.float()) {
            Some((left, right)) if self.outline() != 0.0 || other.outline() != 0.0 => {
                Self::rounded(&left.plus(&right), precision)
            }
            _ => Self::special(self.outline() + other.outline(), precision),
        }
    }

    pub fn subtract(&self, other: &Self) -> Result<Self, Error> {
        self.small(other, i64::checked_sub).map_or_else(|| self.add(&other.negate()), Ok)
    }

    pub fn multiply(&self, other: &Self) -> Result<Self, Error> {
        let nonzero = |left: i64, right| left.checked_mul(right).filter(|&product| product != 0);
        if let Some(product) = self.small(other, nonzero) {
            return Ok(product);
        }
        let precision = self.precision.max(other.precision);
        let Some((left, right)) = self.both_ordinary(other) else {
            return Self::special(self.outline() * other.outline(), precision);
        };
        let product = left.times(&right).rounded(WRITTEN_BITS);
        Self::rounded(&product, precision.max(product.bits()))
    }

    pub fn divide(&self, other: &Self) -> Result<Self, Error> {
        let precision = self.precision.max(other.precision);
        match self.both_ordinary(other) {
            Some((left, right)) => Self::rounded(&left.over(&right, precision), precision),
            None => Self::special(self.outline() / other.outline(), precision),
        }
    }

    pub fn modulo(&self, other: &Self) -> Result<Self, Error> {
        let precision = self.precision;
        if let Some(rest) = self.small(other, i64::checked_rem) {
            return Ok(Self { precision, ..rest });
        }
        if other.outline() == 0.0 {
            return Ok(self.clone());
        }
        let ratio = self.divide(other)?;
        let [Some(left), Some(right), Some(ratio)] = [self, other, &ratio].map(Self::float) else {
            return Err(Error::invalid("an infinity has no remainder"));
        };
        if self.outline() == 0.0 {
            return Self::special(self.outline() - 0.0 * other.outline(), precision);
        }
        let taken = Float::whole(ratio.truncated()).rounded(precision).times(&right);
        Self::rounded(&left.plus(&taken.rounded(precision).negated()), precision)
    }

    /// The same text for equal numbers, and for no others.
    pub fn fingerprint(&self) -> String {
        self.to_whole().map_or_else(|| self.to_string(), |whole| whole.to_string())
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self { form: Form::Small(whole), precision: COUNTED_BITS }
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }
}

/// As in Terraform, fractions are equal when they print alike.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self.to_i64(), other.to_i64()) {
            (None, None) => self.fingerprint() == other.fingerprint(),
            (left, right) => left == right,
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if let (Some(left), Some(right)) = (self.to_i64(), other.to_i64()) {
            return Some(left.cmp(&right));
        }
        match self.float().zip(other.float()) {
            Some((left, right)) => Some(left.compare(&right)),
            None => self.outline().partial_cmp(&other.outline()),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        match (&self.form, self.float()) {
            (Form::Small(whole), _) if self.precision >= COUNTED_BITS => whole.fmt(f),
            (_, Some(float)) => write!(
                f,
                "{sign}{}",
                float.rounded(self.precision).shortest(self.precision).plain()
            ),
            (_, None) => f.write_str(if self.is_negative() { "-Inf" } else { "+Inf" }),
        }
    }
}
