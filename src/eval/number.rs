//! Terraform's numbers: binary floats of 512 bits.

use std::fmt;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Number(i64);

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self(whole)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
