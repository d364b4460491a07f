//! The value of an input variable: what is passed or its default, converted to its type.

use std::rc::Rc;

use super::scope::ModuleId;
use super::{Constraint, Error, Evaluator, Origin, Symbol, Value, constant};
use crate::config::Definition;

/// What all instances of a module share of one variable.
pub(super) struct Declared {
    constraint: Constraint,
    default: Option<Result<Value, Error>>,
    is_nullable: bool,
}

/// A setting such as `sensitive = true`.
pub(super) fn flag(block: &Definition, name: &str) -> Option<bool> {
    let value = constant(block.get(name)?).ok()?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

impl Evaluator<'_> {
    pub(super) fn variable(
        &mut self,
        module: ModuleId,
        variable: &Definition,
    ) -> Result<Value, Error> {
        let declared = self.declared(variable)?;
        let problem = |text: &str| Error::Invalid(format!("`{}` {text}", variable.address));
        let input = self.input(module, variable.name())?;
        match (input, &declared.default) {
            (Some(input), _) if declared.is_nullable || !input.is_null() => {
                self.budget.read(&input)?;
                match declared.constraint.apply(&input) {
                    Err(Error::Invalid(cause)) => {
                        Err(problem(&format!("has the wrong type: {cause}")))
                    }
                    converted => self.budget.admit(converted?),
                }
            }
            (_, Some(default)) => default.clone(),
            (Some(_), None) => Err(problem("must not be null")),
            (None, None) if module == Self::ROOT => {
                let origin = Origin::Variable(variable.name().to_owned());
                let symbol = Symbol::new(&variable.address, origin)
                    .with_type(declared.constraint.ty.clone());
                Ok(Symbol { is_not_null: !declared.is_nullable, ..symbol }.into())
            }
            (None, None) => Err(problem("has no default, and its caller passes no value")),
        }
    }

    fn declared(&mut self, variable: &Definition) -> Result<Rc<Declared>, Error> {
        if let Some(declared) = self.declared.get(&std::ptr::from_ref(variable)) {
            return Ok(declared.clone());
        }
        let constraint = Constraint::of(variable)?;
        let default = variable.get("default").map(|default| {
            let value = self.apart(|this| this.expression(default, &Default::default()))?;
            self.budget.admit(constraint.apply(&value)?)
        });
        let is_nullable = flag(variable, "nullable") != Some(false);
        let declared = Rc::new(Declared { constraint, default, is_nullable });
        self.declared.insert(variable, declared.clone());
        Ok(declared)
    }
}
