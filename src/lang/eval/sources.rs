//! Loads a configuration whose calls compute their `source` or `version` from variables.

use std::path::Path;
use std::sync::Arc;

use super::convert::convert;
use super::inputs::{self, Assignment};
use super::{Error, Evaluator, Inputs, Type, Value};
use crate::base::address::Key;
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::lang::load::{Callee, Computed, Configuration, Files, Overrides};

/// Use it inside [`super::with_deep_stack`].
pub fn load(
    files: Arc<dyn Files>,
    folder: &Path,
    overrides: Overrides,
    assignments: &[Assignment],
) -> Result<Configuration, Failure> {
    let (mut values, mut steps): (Option<Inputs>, usize) = (None, 0);
    Configuration::load_with(files, folder, overrides, &mut |computed| {
        let configuration = computed.configuration();
        let values = match &mut values {
            Some(values) => values,
            unread => unread.insert(inputs::read(&configuration, assignments)?),
        };
        let mut evaluator = Evaluator::new(&configuration, values);
        // One limit holds for all the calls together.
        evaluator.budget.steps = steps;
        let result = evaluator.computed(computed);
        steps = evaluator.budget.steps;
        match result {
            Ok(value) if value.sensitive => Ok(None),
            Ok(value) if value.is_null() => Ok(Some(String::new())),
            Ok(value) => Ok(value.as_str().map(str::to_owned)),
            Err(Error::Invalid(_)) => Ok(None),
            Err(Error::Limit(cause)) => Err(Failure::of(shown(folder), cause)),
        }
    })
}

impl Evaluator<'_> {
    /// All instances of a call have one source, so `count` and `for_each` play no part.
    fn computed(&mut self, computed: &Computed<'_>) -> Result<Value, Error> {
        let mut module = Self::ROOT;
        for (_, name) in computed.calls {
            let node = self.module(module).node;
            let call = node.module.definition(&format!("module.{name}"));
            if let Some(callee) = call.zip(node.calls.get(name).and_then(Callee::node)) {
                module = self.enter(module, callee, Key::None, self.scope(module))?;
            }
        }
        convert(&self.expression(computed.expr, &self.scope(module))?, &Type::String)
    }
}
