//! The names that an expression can see.

use std::cell::RefCell;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::{Error, Value};

/// One instance of a module, within an [`super::Evaluator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub(super) usize);

/// What `count` or `each` means in one instance of a block.
#[derive(Clone, Debug)]
pub enum Binding {
    None,
    Count(Value),
    Each { key: Value, value: Value },
}

/// Results that no bound name went into, by the address of their syntax, and whether they may fail.
type Memo = RefCell<HashMap<*const (), (Result<Value, Error>, bool)>>;

/// A scope must not outlive the expressions that are evaluated in it.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// None where there are no references: in a constant or a template file.
    pub module: Option<ModuleId>,
    /// How many loops with unknown keys are around it. What fails in one may never be evaluated.
    pub unknown_loops: usize,
    pub memo: Rc<Memo>,
    innermost: Option<Rc<Bound>>,
}

struct Bound {
    name: CompactString,
    value: Value,
    level: usize,
    outer: Option<Rc<Bound>>,
}

impl Scope {
    pub fn new(module: ModuleId, unknown_loops: usize) -> Self {
        Self { module: Some(module), unknown_loops, ..Self::default() }
    }

    /// How many names are bound.
    pub fn level(&self) -> usize {
        self.innermost.as_ref().map_or(0, |bound| bound.level)
    }

    pub fn with(&self, name: &str, value: Value) -> Self {
        let (level, outer) = (self.level() + 1, self.innermost.clone());
        let bound = Bound { name: name.into(), value, level, outer };
        Self { innermost: Some(Rc::new(bound)), memo: self.memo.clone(), ..*self }
    }

    pub fn with_binding(&self, binding: &Binding) -> Self {
        match binding.clone() {
            Binding::None => self.clone(),
            Binding::Count(index) => self.with("count.index", index),
            Binding::Each { key, value } => self.with("each.key", key).with("each.value", value),
        }
    }

    pub fn in_unknown_loop(&self) -> Self {
        Self { unknown_loops: self.unknown_loops + 1, ..self.clone() }
    }

    /// A bound name's value, and its level.
    pub fn get(&self, name: &str) -> Option<(Value, usize)> {
        std::iter::successors(self.innermost.as_deref(), |bound| bound.outer.as_deref())
            .find(|bound| bound.name == name)
            .map(|bound| (bound.value.clone(), bound.level))
    }
}
