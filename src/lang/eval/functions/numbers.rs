//! Functions of numbers.

use std::cmp::Ordering;

use dashu_int::IBig;

use super::Host;
use super::signature::{Outcome, Stop, elements, invalid, list, number, text, whole, wrong_count};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Number, Type, Value};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;
const MOST_DIGITS: usize = 20_000;

fn only(arguments: &[Value]) -> Result<&Number, Stop> {
    arguments.first().map_or_else(wrong_count, number)
}

pub fn abs(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let number = only(arguments)?;
    Ok(if number.is_negative() { number.negate() } else { number.clone() }.into())
}

pub fn ceil(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    Ok(only(arguments)?.whole_toward(Ordering::Greater)?.into())
}

pub fn floor(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    Ok(only(arguments)?.whole_toward(Ordering::Less)?.into())
}

pub fn signum(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    Ok(Number::from(whole(value)?.signum()).into())
}

fn extreme(direction: Ordering, arguments: &[Value]) -> Outcome {
    let mut best = only(arguments)?;
    for argument in arguments {
        if number(argument)?.partial_cmp(best) == Some(direction) {
            best = number(argument)?;
        }
    }
    Ok(best.clone().into())
}

pub fn max(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    extreme(Ordering::Greater, arguments)
}

pub fn min(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    extreme(Ordering::Less, arguments)
}

pub fn sum(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let mut total: Option<Number> = None;
    for term in elements(source)? {
        let term = convert(term, &Type::Number)?;
        let term = number(&term)?;
        total = Some(total.map_or_else(|| Ok(term.clone()), |total| total.add(term))?);
    }
    total.map_or_else(|| invalid("the list is empty"), |total| Ok(total.into()))
}

pub fn range(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let numbers = arguments.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    let zero = Number::from(0_i64);
    let (start, end, step) = match numbers.as_slice() {
        [end] => (&zero, *end, None),
        [start, end] => (*start, *end, None),
        [start, end, step] => (*start, *end, Some(*step)),
        _ => return wrong_count(),
    };
    let step = step.cloned().unwrap_or(Number::from(if end < start { -1_i64 } else { 1 }));
    let onward = if step < zero { Ordering::Less } else { Ordering::Greater };
    if start.partial_cmp(end) == Some(onward) {
        return invalid("the step leads away from the end");
    }
    let (mut all, mut next) = (Vec::new(), start.clone());
    while end.partial_cmp(&next) == Some(onward) && next != *end {
        if all.len() == LONGEST_RANGE {
            return invalid("Terraform allows at most 1024 values");
        }
        all.push(next.clone().into());
        next = next.add(&step)?;
    }
    host.spend(all.len())?;
    Ok(list(Type::Number, all))
}

pub fn parseint(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [written, base] = arguments else { return wrong_count() };
    let (written, base) = (text(written)?, whole(base)?);
    let digits = written.strip_prefix(['+', '-']).unwrap_or(written);
    if !(2..=62).contains(&base) {
        return invalid("the base must be from 2 to 62");
    } else if digits.len() > MOST_DIGITS {
        return Err(Number::too_large().into());
    }
    let size = digits.chars().try_fold(IBig::ZERO, |size, digit| {
        // Capitals have their own values once the small letters run out.
        let offset = if base > 36 && digit.is_ascii_uppercase() { 26 } else { 0 };
        let digit = i64::from(digit.to_digit(36)? + offset);
        (digit < base).then(|| size * base + digit)
    });
    let Some(size) = size.filter(|_| !digits.is_empty()) else {
        return invalid("the string is not a whole number in that base");
    };
    Ok(Number::from_whole(if written.starts_with('-') { -size } else { size })?.into())
}

fn doubles(arguments: &[Value]) -> Result<(f64, f64), Stop> {
    let [left, right] = arguments else { return wrong_count() };
    let (left, right) = (number(left)?.to_f64(), number(right)?.to_f64());
    if left.is_finite() && right.is_finite() { Ok((left, right)) } else { Err(Stop::Unknown) }
}

pub fn pow(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let (base, power) = doubles(arguments)?;
    let size = match power.abs() {
        0.5 => base.sqrt(),
        // Go multiplies by squaring, and each step rounds.
        whole if whole.fract() == 0.0 && whole < 1e18 => {
            let (mut product, mut square) = (1.0, base);
            for bit in 0..u64::BITS {
                product *= if (whole as u64) >> bit & 1 == 1 { square } else { 1.0 };
                square *= square;
            }
            product
        }
        // The last digit depends on the processor that Terraform runs on.
        _ => return Err(Stop::Unknown),
    };
    let result = if power < 0.0 { size.recip() } else { size };
    if base != 0.0 && !result.is_nan() && !(result.is_normal() && size.is_normal()) {
        return Err(Stop::Unknown);
    }
    Ok(Number::from_f64(result)?.into())
}

pub fn log(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let (number, base) = doubles(arguments)?;
    Ok(Number::from_f64(natural_log(number) / natural_log(base))?.into())
}

/// By fdlibm's series, as in Go. `f64::ln` can differ in the last digit, which `ceil` would show.
fn natural_log(number: f64) -> f64 {
    const ODD_TERMS: [f64; 4] =
        [0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735];
    const EVEN_TERMS: [f64; 3] = [0.15313837699209373, 0.22222198432149784, 0.3999999999940942];
    const LN_2_HIGH: f64 = 0.6931471803691238;
    const LN_2_LOW: f64 = 1.9082149292705877e-10;
    if !number.is_normal() || number < 0.0 {
        return number.ln();
    }
    let (mut scaled, mut twos) = (number, 0.0);
    while scaled >= std::f64::consts::SQRT_2 {
        (scaled, twos) = (scaled / 2.0, twos + 1.0);
    }
    while scaled < std::f64::consts::FRAC_1_SQRT_2 {
        (scaled, twos) = (scaled * 2.0, twos - 1.0);
    }
    let offset = scaled - 1.0;
    let ratio = offset / (2.0 + offset);
    let square = ratio * ratio;
    let fourth = square * square;
    let series = |terms: &[f64]| terms.iter().fold(0.0, |sum, term| term + fourth * sum);
    let tail = square * series(&ODD_TERMS) + fourth * series(&EVEN_TERMS);
    let half = 0.5 * offset * offset;
    twos * LN_2_HIGH - ((half - (ratio * (half + tail) + twos * LN_2_LOW)) - offset)
}
