//! What the names at the start of a reference stand for.

use super::module_instance::Slot;
use super::scope::{ModuleId, Scope};
use super::{Error, Evaluator, Origin, Symbol, Type, Value};
use crate::lang::load::{Definition, Kind};
use crate::lang::syntax::{Step, StepKind};

fn take_name<'s>(steps: &mut &'s [Step], after: &str) -> Result<&'s str, Error> {
    match steps.split_off_first().map(|step| &step.kind) {
        Some(StepKind::Attribute(name)) => Ok(name),
        _ => Err(Error::Invalid(format!("`{after}` is no variable here, and no whole reference"))),
    }
}

fn unknown_text(reference: &str, origin: Origin) -> Value {
    let symbol = Symbol::new(reference, origin).with_type(Type::String);
    Symbol { is_not_null: true, has_text: true, ..symbol }.into()
}

impl<'a> Evaluator<'a> {
    /// The value that a reference starts with, and the steps that remain.
    pub(super) fn reference<'s>(
        &mut self,
        first: &str,
        mut steps: &'s [Step],
        scope: &Scope,
    ) -> Result<(Value, &'s [Step]), Error> {
        if let Some(value) = self.bound(first, scope) {
            return Ok((value, steps));
        }
        let refused = || Error::Invalid(format!("`{first}` cannot be used here"));
        let module = scope.module.ok_or_else(refused)?;
        let first = if first == "resource" { take_name(&mut steps, first)? } else { first };
        let mut address = [first, take_name(&mut steps, first)?].join(".");
        if matches!(first, "data" | "ephemeral") {
            address = [&address, take_name(&mut steps, &address)?].join(".");
        }
        let found = match self.module(module).node.module.definition(&address) {
            Some(call) if call.kind == Kind::Module => {
                return self.through_call(module, call, steps, scope);
            }
            Some(definition) if definition.kind != Kind::Output => {
                Some(self.value_of(module, definition)?)
            }
            _ => self.bound(&address, scope).or_else(|| self.built_in(&address, module)),
        };
        Ok((found.ok_or_else(|| Error::Invalid(format!("`{address}` is not declared")))?, steps))
    }

    fn bound(&mut self, name: &str, scope: &Scope) -> Option<Value> {
        let (value, level) = scope.get(name)?;
        self.trail.outermost_read = Some(self.trail.outermost_read.unwrap_or(level).min(level));
        Some(value)
    }

    fn built_in(&self, reference: &str, module: ModuleId) -> Option<Value> {
        Some(match reference {
            "path.module" => Value::string(&self.module(module).folder),
            "path.root" => Value::string("."),
            "path.cwd" => unknown_text(reference, Origin::Other("the working directory".into())),
            "terraform.workspace" | "terraform.env" | "tofu.workspace" => {
                let given = self.inputs.workspace.as_deref().map(Value::string);
                given.unwrap_or_else(|| unknown_text("terraform.workspace", Origin::Workspace))
            }
            "terraform.applying" | "tofu.applying" => {
                let origin = Origin::Unstable(reference.into());
                Symbol::new(reference, origin).with_type(Type::Bool).into()
            }
            _ => return None,
        })
    }

    /// What a reference to a definition gives.
    pub(super) fn value_of(
        &mut self,
        module: ModuleId,
        of: &'a Definition,
    ) -> Result<Value, Error> {
        if let Some(value) = Slot::claim(&mut self.module_mut(module).values, of)? {
            return Ok(value);
        }
        let scope = self.scope(module);
        let result = self.recovering(of.header, &scope, |this| match of.kind {
            Kind::Variable => this.variable(module, of),
            Kind::Resource | Kind::Data | Kind::Module => this.block_value(module, of),
            Kind::Local | Kind::Output => {
                let value = of.get("value").ok_or_else(|| Error::invalid("`value` is missing"))?;
                let value = this.expression(value, &scope)?;
                if of.get("type").is_some() { this.typed(of, &value) } else { Ok(value) }
            }
            _ => {
                let address = this.module(module).address_of(of)?.to_string();
                Ok(Symbol::new(address, Origin::Other("an ephemeral value".into())).into())
            }
        });
        let is_secret = match of.kind {
            Kind::Variable | Kind::Output => ["sensitive", "ephemeral"]
                .iter()
                .any(|name| super::variables::flag(of, name) == Some(true)),
            kind => kind == Kind::Ephemeral,
        };
        let value = result.map(|result| result.unwrap_or_else(|symbol| symbol).marked(is_secret));
        Slot::fill(&mut self.module_mut(module).values, of, value)
    }
}
