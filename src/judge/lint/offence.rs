//! What a rule of `lint` gives.

use super::Finding;
use crate::lang::load::Definition;
use crate::lang::syntax::Span;

/// A finding that has yet to be placed in its file.
pub struct Offence<'a> {
    pub definition: &'a Definition,
    /// The code to show.
    pub spans: Vec<Span>,
    pub finding: Finding,
}
