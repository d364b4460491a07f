//! What goes into an evaluation, and what comes out.

use std::collections::BTreeMap;

use super::expanded::Expanded;
use super::{Doubts, Value};
use crate::base::address::Address;
use crate::base::failure::Failure;

#[derive(Clone, Default)]
pub struct Inputs {
    /// The root module's variables by name, not yet converted to their types. One that is absent
    /// takes its default, or else is a symbol.
    pub variables: BTreeMap<String, Value>,
    /// Nothing if it is unknown.
    pub workspace: Option<String>,
    /// Where each object that has moved was before. Its symbols keep that name.
    pub former: BTreeMap<Address, Address>,
}

#[derive(Default)]
pub struct Expansion<'a> {
    /// Each resource, data source and module call, once for each instance of its module. A call
    /// comes before what is inside it.
    pub blocks: Vec<Expanded<'a>>,
    /// By their whole address, such as `output.id` or `module.a[0].output.id`.
    pub outputs: BTreeMap<String, Value>,
    /// Where Terraform would fail too. Each such value became a symbol.
    pub errors: Vec<Failure>,
    pub doubts: Doubts,
}
