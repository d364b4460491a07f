//! The values that go into and out of a module, converted to their declared types.

use std::rc::Rc;

use super::constraint::Declaration;
use super::scope::ModuleId;
use super::{Constraint, Error, Evaluator, Origin, Symbol, Value, constant};
use crate::lang::load::Definition;
use crate::lang::syntax::Body;

/// A setting such as `sensitive = true`.
pub(super) fn flag(block: &Definition, name: &str) -> Option<bool> {
    let value = constant(block.get(name)?).ok()?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

fn problem(block: &Definition, text: &str) -> Error {
    Error::Invalid(format!("`{}` {text}", block.address))
}

impl Evaluator<'_> {
    pub(super) fn variable(
        &mut self,
        module: ModuleId,
        variable: &Definition,
    ) -> Result<Value, Error> {
        let declared = self.declared(variable)?;
        let input = self.input(module, variable.name())?;
        match (input, &declared.default) {
            (Some(input), _) if declared.is_nullable || !input.is_null() => {
                self.typed(variable, &input)
            }
            (_, Some(default)) => default.clone(),
            (Some(_), None) => Err(problem(variable, "must not be null")),
            (None, None) if module == Self::ROOT => {
                let origin = Origin::Variable(variable.name().to_owned());
                let symbol =
                    Symbol::leaf(super::term::Node::Variable(variable.address.to_string()), origin)
                        .with_type(declared.constraint.ty.clone());
                Ok(Symbol { is_not_null: !declared.is_nullable, ..symbol }.into())
            }
            (None, None) => {
                Err(problem(variable, "has no default, and its caller passes no value"))
            }
        }
    }

    /// Converts the value of a variable or an output.
    pub(super) fn typed(&mut self, block: &Definition, value: &Value) -> Result<Value, Error> {
        self.budget.read(value)?;
        match self.declared(block)?.apply(value) {
            Err(Error::Invalid(cause)) => {
                Err(problem(block, &format!("has the wrong type: {cause}")))
            }
            converted => self.budget.admit(converted?),
        }
    }

    fn declared(&mut self, block: &Definition) -> Result<Rc<Declaration>, Error> {
        if let Some(declared) = self.declared.get(&std::ptr::from_ref(block)) {
            return Ok(declared.clone());
        }
        let (first, overrides) = block.declarations.split_first().unwrap_or((&block.body, &[]));
        let constraint = Constraint::declared_in(first)?;
        let mut declared = Declaration {
            default: self.default_in(first, &constraint),
            constraint,
            replaced: None,
            is_nullable: flag(block, "nullable") != Some(false),
        };
        // Terraform converts the default after each file, so a set stays sorted as a list.
        for body in overrides {
            let own = Constraint::declared_in(body)?;
            let default = self.default_in(body, &own).or(declared.default.take());
            if own.is_declared {
                let earlier = std::mem::replace(&mut declared.constraint, own.without_defaults());
                declared.replaced.get_or_insert(earlier);
            }
            let convert = |value| self.budget.admit(declared.constraint.apply(&value)?);
            declared.default = default.map(|default| default.and_then(convert));
        }
        if let (Some(Ok(default)), Some(_)) = (&declared.default, &declared.replaced) {
            declared.default = Some(declared.apply(default));
        }
        let declared = Rc::new(declared);
        self.declared.insert(block, declared.clone());
        Ok(declared)
    }

    fn default_in(&mut self, body: &Body, constraint: &Constraint) -> Option<Result<Value, Error>> {
        body.get("default").map(|default| {
            let value = self.apart(|this| this.expression(default, &Default::default()))?;
            self.budget.admit(constraint.apply(&value)?)
        })
    }
}
