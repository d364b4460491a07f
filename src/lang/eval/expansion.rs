//! What goes into an evaluation, and the blocks and instances that come out.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Doubts, Fields, Providers, Symbol, Value};
use crate::base::address::{Address, Key};
use crate::base::failure::Failure;
use crate::lang::load::{Definition, Node};

#[derive(Clone, Default)]
pub struct Inputs {
    /// The root module's variables by name, not yet converted to their types. One that is absent
    /// takes its default, or else is a symbol.
    pub variables: BTreeMap<String, Value>,
    /// Nothing if it is unknown.
    pub workspace: Option<String>,
    /// Where each object that has moved was before. Its symbols keep that name.
    pub former: BTreeMap<Address, Address>,
    pub states: Option<std::sync::Arc<dyn super::States>>,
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

pub struct Expanded<'a> {
    /// With the keys of its modules, and none of its own.
    pub address: Address,
    /// The module that holds it.
    pub node: &'a Node,
    pub definition: &'a Definition,
    /// Why the keys are unknown. There is then one instance, under [`Key::Unknown`].
    pub unknown_keys: Option<Rc<Symbol>>,
    pub instances: Vec<Instance>,
    pub providers: Providers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repeat {
    /// Also under OpenTofu's `enabled`, which may leave it no instance.
    Single,
    Count,
    ForEach,
}

pub struct Instance {
    pub key: Key,
    /// All that the block sets, without meta-arguments. The nested blocks of one type, `dynamic`
    /// ones too, are a tuple of objects.
    pub arguments: Rc<Fields>,
}
