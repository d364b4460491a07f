//! One block with its instances.

use std::rc::Rc;

use super::{Fields, Symbol};
use crate::base::address::{Address, Key};
use crate::lang::load::{Definition, Node};

pub struct Expanded<'a> {
    /// With the keys of its modules, and none of its own.
    pub address: Address,
    /// The module that holds it.
    pub node: &'a Node,
    pub definition: &'a Definition,
    /// Why the keys are unknown. There is then one instance, under [`Key::Unknown`].
    pub unknown_keys: Option<Rc<Symbol>>,
    pub instances: Vec<Instance>,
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
