//! Instances of modules: their place, their inputs and outputs, and the walk through all of them.

use std::path::{Component, Path};

use super::module_instance::ModuleInstance;
use super::scope::{ModuleId, Scope};
use super::{Error, Evaluator, Expanded, Expansion, Instance, Repeat, Value};
use crate::base::address::{Address, Key, is_local_source};
use crate::lang::load::{Definition, Kind, Node};
use crate::lang::syntax::{self, Expr, StepKind};

/// What listing a block costs, even one with no instance.
const STEPS_PER_BLOCK: usize = 4;

/// A path's names, with no `.` and with `..` only at the start.
fn cleaned(path: &Path) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if names.last().is_some_and(|last| last != "..") => {
                names.pop();
            }
            other => names.push(other.as_os_str().to_string_lossy().into_owned()),
        }
    }
    names
}

impl<'a> Evaluator<'a> {
    pub(super) fn enter(
        &mut self,
        parent: ModuleId,
        (call, node): (&'a Definition, &'a Node),
        key: Key,
        scope: Scope,
    ) -> Result<ModuleId, Error> {
        let parent = self.module(parent);
        let names = match call.get("source").and_then(Expr::as_str) {
            Some(source) if is_local_source(source) => {
                cleaned(&Path::new(&*parent.folder).join(source.replace('\\', "/")))
            }
            _ => {
                let root = cleaned(&self.module(Self::ROOT).node.module.folder);
                let own = cleaned(&node.module.folder);
                let shared =
                    root.iter().zip(&own).take_while(|(left, right)| left == right).count();
                let up = root.iter().skip(shared).map(|_| "..".to_owned());
                up.chain(own.into_iter().skip(shared)).collect()
            }
        };
        let instance = ModuleInstance {
            path: parent.address_of(call)?.with_key(key).steps().to_vec(),
            folder: if names.is_empty() { ".".into() } else { names.join("/").into() },
            unknown_loops: scope.unknown_loops,
            caller: Some((call, scope)),
            ..ModuleInstance::root(node)
        };
        self.modules.push(instance);
        Ok(ModuleId(self.modules.len() - 1))
    }

    /// What the caller passes for a variable.
    pub(super) fn input(&mut self, module: ModuleId, name: &str) -> Result<Option<Value>, Error> {
        let Some((call, scope)) = self.module(module).caller.clone() else {
            return Ok(self.inputs.variables.get(name).cloned());
        };
        call.get(name).map(|expr| self.passed(module, expr, &scope)).transpose()
    }

    pub(super) fn passed(
        &mut self,
        to: ModuleId,
        expr: &Expr,
        scope: &Scope,
    ) -> Result<Value, Error> {
        if let Some(value) = self.module(to).inputs.get(&std::ptr::from_ref(expr)) {
            return Ok(value.clone());
        }
        let value = self.argument(expr, scope)?;
        self.module_mut(to).inputs.insert(expr, value.clone());
        Ok(value)
    }

    pub(super) fn outputs(&mut self, module: ModuleId) -> Result<Value, Error> {
        let mut fields = Vec::new();
        for output in self.module(module).node.module.all(Kind::Output) {
            fields.push((output.name().into(), self.value_of(module, output)?));
        }
        Ok(Value::object(fields))
    }

    /// A reference to one output depends on that output alone, so two modules may feed each other.
    pub(super) fn through_call<'s>(
        &mut self,
        module: ModuleId,
        call: &'a Definition,
        steps: &'s [syntax::Step],
        scope: &Scope,
    ) -> Result<(Value, &'s [syntax::Step]), Error> {
        let repetition = self.repetition(module, call)?;
        let mut rest = steps;
        let key = match (repetition.repeat, rest.split_off_first().map(|step| &step.kind)) {
            (Repeat::Single, _) => {
                rest = steps;
                Some(Key::None)
            }
            (_, Some(StepKind::Index(key))) => {
                let key = self.expression(key, scope)?;
                let index = key.as_number().and_then(|index| index.to_usize()).map(Key::Index);
                index.or(key.as_str().map(|name| Key::Name(name.into()))).filter(|_| !key.sensitive)
            }
            (_, Some(StepKind::LegacyIndex(index))) => Some(Key::Index(*index)),
            (_, Some(StepKind::Attribute(name))) => Some(Key::Name(name.clone())),
            _ => None,
        };
        if let Some(&child) =
            key.and_then(|key| repetition.children.get(repetition.position(&key)?))
            && let Some(StepKind::Attribute(name)) = rest.split_off_first().map(|step| &step.kind)
        {
            let output = self.module(child).node.module.definition(&format!("output.{name}"));
            let missing = || Error::Invalid(format!("`{}` has no output `{name}`", call.address));
            return Ok((self.value_of(child, output.ok_or_else(missing)?)?, rest));
        }
        Ok((self.value_of(module, call)?, steps))
    }

    pub(super) fn expand_module(
        &mut self,
        module: ModuleId,
        expansion: &mut Expansion<'a>,
    ) -> Result<(), Error> {
        let node = self.module(module).node;
        let path = Address::new(&self.module(module).path, &[]);
        let prefix = path.map(|path| format!("{path}.")).unwrap_or_default();
        for definition in &node.module.definitions {
            match definition.kind {
                Kind::Resource | Kind::Data | Kind::Module => {
                    self.expand_block(module, definition, expansion)?;
                }
                Kind::Output => {
                    let value = self.value_of(module, definition)?;
                    expansion.outputs.insert(format!("{prefix}{}", definition.address), value);
                }
                Kind::Local => drop(self.value_of(module, definition)?),
                _ => {}
            }
        }
        Ok(())
    }

    fn expand_block(
        &mut self,
        module: ModuleId,
        definition: &'a Definition,
        expansion: &mut Expansion<'a>,
    ) -> Result<(), Error> {
        let cost = STEPS_PER_BLOCK + self.module(module).path.len();
        self.recovering(definition.header, &self.scope(module), |this| this.budget.spend(cost))?
            .ok();
        let repetition = self.repetition(module, definition)?;
        let arguments = self.arguments(module, definition)?;
        let instances = repetition.instances.iter().zip(arguments.iter());
        expansion.blocks.push(Expanded {
            address: self.module(module).address_of(definition)?,
            node: self.module(module).node,
            definition,
            unknown_keys: repetition.unknown_keys.clone(),
            instances: instances
                .map(|((key, _), arguments)| Instance {
                    key: key.clone(),
                    arguments: arguments.clone(),
                })
                .collect(),
        });
        for &child in &repetition.children {
            self.deeper(|this| this.expand_module(child, expansion))?;
        }
        Ok(())
    }
}
