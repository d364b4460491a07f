//! One instance of a module, and what has been worked out in it.

use std::rc::Rc;

use foldhash::HashMap;

use super::scope::{Binding, ModuleId, Scope};
use super::{Error, Fields, Repeat, Symbol, Value};
use crate::base::address::{Address, Key, Step};
use crate::lang::load::{Definition, Node};
use crate::lang::syntax::Expr;

pub struct Repetition {
    pub repeat: Repeat,
    pub unknown_keys: Option<Rc<Symbol>>,
    /// In the order of their keys.
    pub instances: Vec<(Key, Binding)>,
    /// For a call of a module that is on disk, one for each instance.
    pub children: Vec<ModuleId>,
}

impl Repetition {
    pub fn position(&self, key: &Key) -> Option<usize> {
        self.instances.binary_search_by(|(own, _)| own.cmp(key)).ok()
    }

    pub(super) fn scopes(&self, outer: Scope) -> impl Iterator<Item = Scope> {
        let outer = if self.unknown_keys.is_some() { outer.in_unknown_loop() } else { outer };
        self.instances.iter().map(move |(_, binding)| outer.with_binding(binding))
    }
}

pub(super) struct ModuleInstance<'a> {
    pub node: &'a Node,
    pub path: Vec<Step>,
    /// `path.module`
    pub folder: Rc<str>,
    /// The call, and the scope of its arguments.
    pub caller: Option<(&'a Definition, Scope)>,
    pub unknown_loops: usize,
    pub values: Slots<Value>,
    pub repetitions: Slots<Rc<Repetition>>,
    pub arguments: Slots<Rc<[Rc<Fields>]>>,
    pub(super) inputs: HashMap<*const Expr, Value>,
}

impl<'a> ModuleInstance<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self {
            node,
            path: Vec::new(),
            folder: ".".into(),
            caller: None,
            unknown_loops: 0,
            values: Slots::default(),
            repetitions: Slots::default(),
            arguments: Slots::default(),
            inputs: HashMap::default(),
        }
    }

    pub fn address_of(&self, block: &Definition) -> Result<Address, Error> {
        let step = Step { block: block.address.as_str().into(), key: Key::None };
        Address::new(&self.path, &[step]).ok_or_else(|| Error::invalid("a block has no address"))
    }
}

pub(super) type Slots<T> = HashMap<*const Definition, Slot<T>>;

/// Holds what is worked out once for a definition.
pub(super) enum Slot<T> {
    Started,
    Done(T),
}

impl<T: Clone> Slot<T> {
    /// None means that the caller is to work it out, and then call [`Self::fill`].
    pub fn claim(slots: &mut Slots<T>, of: &Definition) -> Result<Option<T>, Error> {
        match slots.get(&std::ptr::from_ref(of)) {
            Some(Self::Done(done)) => Ok(Some(done.clone())),
            Some(Self::Started) => {
                Err(Error::Invalid(format!("`{}` depends on itself", of.address)))
            }
            None => {
                slots.insert(of, Self::Started);
                Ok(None)
            }
        }
    }

    pub fn fill(
        slots: &mut Slots<T>,
        of: &Definition,
        result: Result<T, Error>,
    ) -> Result<T, Error> {
        match &result {
            Ok(done) => slots.insert(of, Self::Done(done.clone())),
            Err(_) => slots.remove(&std::ptr::from_ref(of)),
        };
        result
    }
}
