//! Why an expression has no value.

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// Terraform fails too, so `try` catches it. The text never quotes a value.
    Invalid(String),
    /// One of guard's own limits, or a file that it cannot parse. That ends the evaluation.
    Limit(String),
}

impl Error {
    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }
}
